signature DEBUG =
sig
  val show : 'a -> string
end

structure Debug : DEBUG =
struct
  val limits : ValueText.limits = {depth = 64, elements = 200, characters = 2000, length = 10000}

  fun show (value : 'a) = ValueText.render (limits, (_prim "value.view" : 'a -> ValueText.view) value)
end
