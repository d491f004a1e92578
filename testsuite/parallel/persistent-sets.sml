(* Allocates and keeps much: unites treaps of scattered keys, and keeps every version of the union. *)

datatype set = Empty | Node of {left : set, key : int, right : set}

fun scramble i =
  let val x = Word.fromInt i * 0wx9E3779B97F4A7C15
  in Word.toInt (Word.>> (Word.xorb (x, Word.>> (x, 0w31)) * 0wxD6E8FEB86659FD93, 0w24))
  end

(* The keys below the pivot, and those above it. *)
fun split (Empty, _) = (Empty, Empty)
  | split (Node {left, key, right}, pivot) =
      if key < pivot then
        let val (below, above) = split (right, pivot) in (Node {left = left, key = key, right = below}, above) end
      else if key > pivot then
        let val (below, above) = split (left, pivot) in (below, Node {left = above, key = key, right = right}) end
      else (left, right)

fun both (isWorthwhile, left, right) = if isWorthwhile then ForkJoin.par (left, right) else (left (), right ())

(* It forks in the first so many levels. *)
fun union (_, Empty, set) = set
  | union (_, set, Empty) = set
  | union (levels, one as Node {left, key, right}, other as Node {key = rival, ...}) =
      if scramble key < scramble rival then union (levels, other, one)
      else
        let
          val (below, above) = split (other, key)
          val (left, right) =
            both (levels > 0, fn () => union (levels - 1, left, below), fn () => union (levels - 1, right, above))
        in
          Node {left = left, key = key, right = right}
        end

(* A set of two to the power of `levels` keys. *)
fun scattered (0, seed) = Node {left = Empty, key = scramble seed, right = Empty}
  | scattered (levels, seed) =
      let
        val (a, b) = both (levels > 6, fn () => scattered (levels - 1, 2 * seed), fn () => scattered (levels - 1, 2 * seed + 1))
      in
        union (levels - 6, a, b)
      end

fun least (Empty, sofar) = sofar
  | least (Node {left, key, ...}, _) = least (left, key)

val versions =
  foldl (fn (seed, older) => union (8, hd older, scattered (13, seed)) :: older) [Empty] (List.tabulate (70, fn i => i))
val () = print (Int.toString (foldl (fn (set, sum) => sum + least (set, 0)) 0 versions) ^ "\n")
