signature PP_TOKEN =
sig
  type token
  type style

  val string : token -> string
  val style : token -> style
  val size : token -> int
end

structure StringToken : PP_TOKEN =
struct
  type token = string
  type style = unit

  fun string token = token
  fun style _ = ()
  val size = String.size
end
