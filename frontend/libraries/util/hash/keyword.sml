functor KeywordFn
  (type token
   type pos
   val ident : Atom.atom * pos * pos -> token
   val keywords : (string * (pos * pos -> token)) list) :
sig
  type token
  type pos
  val keyword : string * pos * pos -> token
end =
struct
  type token = token
  type pos = pos

  val table : (pos * pos -> token) AtomTable.hash_table =
    AtomTable.mkTable (length keywords, LibBase.NotFound)
  val () = app (fn (text, make) => AtomTable.insert table (Atom.atom text, make)) keywords

  fun keyword (text, left, right) =
    let
      val name = Atom.atom text
    in
      case AtomTable.find table name of
        SOME make => make (left, right)
      | NONE => ident (name, left, right)
    end
end
