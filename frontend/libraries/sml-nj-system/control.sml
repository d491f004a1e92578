(* The settings of SML/NJ's prompt, which programs often change as they start. Only `out` has an
   effect in a program that has no prompt. *)
structure Control =
struct
  structure Print =
  struct
    val printDepth = ref 5
    val printLength = ref 16
    val stringDepth = ref 70
    val intinfDepth = ref 70
    val linewidth = ref 79
    val signatures = ref 2
    val printLoop = ref true
    val printOpens = ref true

    val out = ref {say = print, flush = fn () => TextIO.flushOut TextIO.stdOut}
    fun say text = #say (!out) text
    fun flush () = #flush (!out) ()
  end

  val polyEqWarn = ref true
  val printWarnings = ref true
end

structure Compiler = struct structure Control = Control end
