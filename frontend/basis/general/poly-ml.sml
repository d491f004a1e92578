(* Poly/ML's names for `Debug.show`, and for printing what it gives. *)

structure PolyML =
struct
  val makestring = Debug.show
  fun print value = (TextIO.print (RawString.append (Debug.show value, "\n")); value)
end
