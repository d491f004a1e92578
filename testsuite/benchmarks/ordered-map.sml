(* A persistent red-black tree from a functor, used with integer keys and with pairs. *)
functor OrderedMap (type key val compare : key * key -> order) =
struct
  datatype colour = Red | Black
  datatype 'a map = Empty | Tree of colour * 'a map * (key * 'a) * 'a map

  fun rotated (a, x, b, y, c, z, d) = Tree (Red, Tree (Black, a, x, b), y, Tree (Black, c, z, d))

  fun balance (Black, Tree (Red, Tree (Red, a, x, b), y, c), z, d) = rotated (a, x, b, y, c, z, d)
    | balance (Black, Tree (Red, a, x, Tree (Red, b, y, c)), z, d) = rotated (a, x, b, y, c, z, d)
    | balance (Black, a, x, Tree (Red, Tree (Red, b, y, c), z, d)) = rotated (a, x, b, y, c, z, d)
    | balance (Black, a, x, Tree (Red, b, y, Tree (Red, c, z, d))) = rotated (a, x, b, y, c, z, d)
    | balance parts = Tree parts

  fun insert (map, key, value) =
    let
      fun into Empty = Tree (Red, Empty, (key, value), Empty)
        | into (Tree (colour, left, entry as (here, _), right)) =
            case compare (key, here) of
              LESS => balance (colour, into left, entry, right)
            | GREATER => balance (colour, left, entry, into right)
            | EQUAL => Tree (colour, left, (key, value), right)
    in
      case into map of
        Tree (_, left, entry, right) => Tree (Black, left, entry, right)
      | Empty => Empty
    end

  fun find (Empty, _) = NONE
    | find (Tree (_, left, (here, value), right), key) =
        case compare (key, here) of
          LESS => find (left, key)
        | GREATER => find (right, key)
        | EQUAL => SOME value

  fun fold _ result Empty = result
    | fold f result (Tree (_, left, entry, right)) = fold f (f (entry, fold f result left)) right
end

structure IntMap = OrderedMap (type key = int val compare = Int.compare)
structure PairMap = OrderedMap
  (type key = int * int
   fun compare ((a, b), (c, d)) = case Int.compare (a, c) of EQUAL => Int.compare (b, d) | o' => o')

val seed = ref 1
fun random bound = (seed := (!seed * 1021 + 24631) mod 1000003; !seed mod bound)

fun tally (0, singles, pairs) = (singles, pairs)
  | tally (n, singles, pairs) =
      let
        val key = random 200000
        val pair = (key mod 97, random 53)
        val count = 1 + getOpt (IntMap.find (singles, key), 0)
      in
        tally (n - 1, IntMap.insert (singles, key, count), PairMap.insert (pairs, pair, count))
      end

fun main steps =
  let
    val (singles, pairs) = tally (steps, IntMap.Empty, PairMap.Empty)
    fun digest ((_, count), sum) = (sum * 31 + count) mod 1000003
  in
    print (Int.toString (IntMap.fold digest 0 singles) ^ " ");
    print (Int.toString (PairMap.fold digest 0 pairs) ^ "\n")
  end

val () = main 700000
