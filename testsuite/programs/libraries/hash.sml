(* Hash tables against arrays, and the hash values and orders that programs depend on. *)

local
  (* A poor hash makes long chains. *)
  val table = HashTable.mkTable (fn k => Word.fromInt (k div 3), op =) (0, Domain)
  val model : int option array = Array.array (150, NONE)
  fun set (k, v) = Array.update (model, k, v)
  fun step () =
    let
      val (k, v) = (below 150, below 100)
      val old = Array.sub (model, k)
    in
      equal "find" (HashTable.find table k, old);
      case below 5 of
        0 => (equal "findAndRemove" (HashTable.findAndRemove table k, old); set (k, NONE))
      | 1 => (HashTable.insertWith op - table (k, v); set (k, SOME (getOpt (old, 2 * v) - v)))
      | _ => (HashTable.insert table (k, v); set (k, SOME v))
    end
  fun compare table =
    let val entries = Array.foldri (fn (k, SOME v, rest) => (k, v) :: rest | (_, NONE, rest) => rest) [] model
    in
      equal "contents"
        ( (insertionSort #1 (HashTable.listItemsi table), HashTable.numItems table)
        , (entries, length entries) )
    end
  fun round () =
    let
      val copy = (times (120, step); HashTable.copy table)
    in
      HashTable.modify (fn v => v + 1) table;
      compare copy;
      Array.modify (Option.map (fn v => v + 1)) model;
      compare table;
      HashTable.filter isOdd table;
      Array.modify (Option.mapPartial (Option.filter isOdd)) model;
      compare table
    end
in
  val () = times (4, round)
  val () = equal "lookup" (raised (fn () => HashTable.lookup table 999), "Domain")
  val () =
    ( HashTable.clear table
    ; equal "clear" ((HashTable.listItems table, HashTable.numItems table), ([], 0)) )
  val () = report "tables"
end

local
  structure Key = struct type hash_key = int val hashVal = Word.fromInt fun sameKey (a : int, b) = a = b end
  structure Set = HashSetFn (Key)
  structure Two = Hash2TableFn (structure Key1 = Key structure Key2 = Key)
  val keys = [1, 33, 65, 2, 34, 0, 33]
  val table = IntHashTable.mkTable (1, Empty)
  val set = Set.mkFromList keys
  val two = Two.mkTable (1, Empty)
in
  val () = app (fn k => IntHashTable.insert table (k, k)) keys
  val () = say ("listed " ^ ints (IntHashTable.listItems table))
  val () = say ("visited " ^ ints (visited (fn f => IntHashTable.app f table)))
  val () = app (fn k => IntHashTable.insert table (16 * k, k)) (upTo 27)
  val () = say ("grown " ^ ints (IntHashTable.listItems table))

  val () = say ("set " ^ ints (Set.toList set))
  val () =
    equal "delete"
      ((Set.delete (set, 33), Set.delete (set, 33), Set.numItems set), (true, false, 5))
  val () = equal "find" (Set.find (fn k => k > 60) set, SOME 65)
  val () = check "isSubset" (Set.isSubset (#1 (Set.partition isOdd set), set))
  val () = check "not isSubset" (not (Set.isSubset (Set.mkSingleton 33, set)))

  val () = app (Two.insert two) [(1, 10, "a"), (2, 20, "b"), (3, 30, "c"), (1, 20, "d")]
  val () = equal "both keys" (Two.listItemsi two, [(1, 20, "d"), (3, 30, "c")])
  val () = equal "stale keys" ((Two.find2 two 10, Two.find1 two 2), (NONE, NONE))
  val () = equal "map" (Two.lookup2 (Two.map size two) 30, 1)
  val () = equal "remove" ((Two.remove2 two 30, Two.inDomain1 two 3), ("c", false))
  val () = report "sets and tables with two keys"
end

local
  structure Keywords =
    KeywordFn
      (type token = string type pos = unit
       fun ident (name, (), ()) = Atom.toString name
       val keywords = [("if", fn _ => "IF")])
  val atoms = map (Atom.atom o Int.toString) (upTo 80)
in
  val () =
    equal "FNV-1a"
      (CharVector.foldl FNVHash.hashChar FNVHash.offsetBasis "foobar", 0wx85944171F73967E8)
  val () = equal "hashString" (HashString.hashString "a", Word.fromLarge 0wxAF63DC4C8601EC8C)
  val () =
    check "atom'"
      (Atom.same (Atom.atom' (Substring.extract ("x17", 1, NONE)), List.nth (atoms, 17)))
  val () = check "distinct atoms" (not (Atom.same (hd atoms, List.last atoms)))
  val () = equal "AtomSet" (AtomSet.numItems (AtomSet.fromList (atoms @ atoms)), 80)
  val () =
    equal "keywords" (map (fn word => Keywords.keyword (word, (), ())) ["if", "it"], ["IF", "it"])
  val () = equal "PrimeSizes" (map PrimeSizes.pick [0, 12, 1000, 9999999], [11, 13, 1031, 2097169])
  val () = report "atoms"
end
