signature DEBUG =
sig
  val show : 'a -> string
end

structure Debug : DEBUG =
struct
  val limits : ValueText.limits = {depth = 64, elements = 200, characters = 2000, length = 10000}

  fun text view = ValueText.layOut (ValueText.render (limits, view), 0, 80)

  fun show (value : 'a) = text ((_prim "value.view" : 'a -> ValueText.view) value)
end
