(* Everyday data whose refs become mutable fields. *)
fun show n = print (Int.toString n ^ "\n")
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun increment r = r := !r + 1

structure Sets = struct
  datatype 'a set = Set of {parent : 'a set option ref, rank : int ref, value : 'a}
  fun new value = Set {parent = ref NONE, rank = ref 0, value = value}
  fun find (set as Set {parent, ...}) =
    case !parent of NONE => set | SOME above => let val root = find above in parent := SOME root; root end
  fun same (a, b) = let val (Set a, Set b) = (find a, find b) in #rank a = #rank b end
  fun union (a, b) =
    let val (a as Set one, b as Set other) = (find a, find b) in
      if #rank one = #rank other then ()
      else if !(#rank one) < !(#rank other) then #parent one := SOME b
      else (#parent other := SOME a; if !(#rank one) = !(#rank other) then increment (#rank one) else ())
    end
  fun value set = let val Set {value, ...} = find set in value end
end
val sets = Vector.tabulate (100, Sets.new)
val () = for (0, 93) (fn i => Sets.union (Vector.sub (sets, i), Vector.sub (sets, i + 7)))
val () = show (Vector.foldl (fn (set, sum) => sum + Sets.value set) 0 sets)
val () = show (Vector.foldl (fn (set, n) => if Sets.same (set, Vector.sub (sets, 3)) then n + 1 else n) 0 sets)

structure Ring = struct
  datatype node = Nil | Node of {previous : node ref, next : node ref, name : string}
  fun single name =
    let
      val (previous, next) = (ref Nil, ref Nil)
      val node = Node {previous = previous, next = next, name = name}
    in previous := node; next := node; node end
  fun link (a as Node {next, ...}, b as Node {previous, ...}) = (next := b; previous := a)
    | link _ = ()
  fun next (Node {next, ...}) = !next | next Nil = Nil
  fun insert (node, name) = let val new = single name in link (new, next node); link (node, new); new end
  fun remove (Node {previous, next, ...}) = (link (!previous, !next); !next) | remove Nil = Nil
  fun name (Node {name, ...}) = name | name Nil = ""
end
fun survivor node = if Ring.next node = node then node else survivor (Ring.remove (Ring.next (Ring.next node)))
val last = foldl (fn (i, node) => Ring.insert (node, Int.toString i)) (Ring.single "1") (List.tabulate (40, fn i => i + 2))
val () = print (Ring.name (survivor (Ring.next last)) ^ "\n")

structure Queue = struct
  type 'a queue = {front : 'a list ref, back : 'a list ref, size : int ref}
  fun new () : 'a queue = {front = ref [], back = ref [], size = ref 0}
  fun push ({back, size, ...} : 'a queue, x) = (back := x :: !back; increment size)
  fun pop (queue as {front, back, size} : 'a queue) =
    case (!front, !back) of
      (x :: rest, _) => (front := rest; size := !size - 1; SOME x)
    | ([], []) => NONE
    | ([], items) => (front := rev items; back := []; pop queue)
end
val queues : int Queue.queue vector = Vector.tabulate (3, fn _ => Queue.new ())
val () = for (0, 1000) (fn i => Queue.push (Vector.sub (queues, i mod 3), i))
val () = for (0, 100) (fn _ => Option.app (fn x => Queue.push (Vector.sub (queues, 1), x)) (Queue.pop (Vector.sub (queues, 0))))
val () = Vector.app (fn queue => (show (!(#size queue)); show (valOf (Queue.pop queue)))) queues

structure Table = struct
  datatype bucket = Empty | Entry of string * int ref * bucket ref
  type table = {buckets : bucket array ref, count : int ref}
  fun new () : table = {buckets = ref (Array.array (2, Empty)), count = ref 0}
  fun index (buckets, key) = CharVector.foldl (fn (c, h) => (31 * h + ord c) mod 65521) 0 key mod Array.length buckets
  fun move (_, Empty) = ()
    | move (larger, entry as Entry (key, _, next)) =
        let val (rest, i) = (!next, index (larger, key))
        in next := Array.sub (larger, i); Array.update (larger, i, entry); move (larger, rest) end
  fun grow ({buckets, ...} : table) =
    let val larger = Array.array (2 * Array.length (!buckets), Empty)
    in Array.app (fn bucket => move (larger, bucket)) (!buckets); buckets := larger end
  fun tally (table as {buckets, count} : table, key) =
    let
      val i = index (!buckets, key)
      fun search (Entry (other, uses, next)) = if key = other then (increment uses; !uses) else search (!next)
        | search Empty =
            (Array.update (!buckets, i, Entry (key, ref 1, ref (Array.sub (!buckets, i))));
             increment count;
             if !count > Array.length (!buckets) then grow table else ();
             1)
    in search (Array.sub (!buckets, i)) end
end
val tables = List.tabulate (2, fn _ => Table.new ())
val () = app (fn table => (for (0, 500) (fn i => ignore (Table.tally (table, Int.toString (i * i mod 101))));
                           show (!(#count table)); show (Table.tally (table, "4")))) tables

val counters = Vector.tabulate (5, fn i => ref (real i))
val () = for (0, 50) (fn i => let val counter = Vector.sub (counters, i mod 5) in counter := !counter + 0.5 end)
val () = show (floor (Vector.foldl (fn (counter, sum) => sum + !counter) 0.0 counters))
val () = (Vector.sub (counters, 5); ()) handle Subscript => print "Subscript\n"
