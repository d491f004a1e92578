(* Splits text into words and counts them in a growing hash table: strings and mutation. *)
val seed = ref 1
fun random bound = (seed := (!seed * 1021 + 24631) mod 1000003; !seed mod bound)

val syllables = Vector.fromList ["ka", "lo", "mi", "ren", "sha", "tu", "vex", "on", "ib", "que", "dra"]
fun word () = concat (List.tabulate (1 + random 5, fn _ => Vector.sub (syllables, random 11)))
fun line () = String.concatWith " " (List.tabulate (12, fn _ => word ())) ^ ".\n"

fun hash text = CharVector.foldl (fn (c, h) => (h * 33 + ord c) mod 16777213) 5381 text

val buckets : (string * int ref) list array ref = ref (Array.array (16, []))
val entries = ref 0

fun add table (entry as (key, _)) =
  let val slot = hash key mod Array.length table
  in Array.update (table, slot, entry :: Array.sub (table, slot))
  end

fun grow () =
  let val larger = Array.array (2 * Array.length (!buckets), [])
  in Array.app (app (add larger)) (!buckets); buckets := larger
  end

fun count key =
  case List.find (fn (other, _) => other = key)
         (Array.sub (!buckets, hash key mod Array.length (!buckets))) of
    SOME (_, times) => times := !times + 1
  | NONE =>
      ( add (!buckets) (key, ref 1)
      ; entries := !entries + 1
      ; if !entries > Array.length (!buckets) then grow () else () )

fun main pages =
  let
    fun page _ =
      app (count o String.map Char.toUpper)
        (String.tokens (not o Char.isAlpha) (concat (List.tabulate (50, fn _ => line ()))))
    fun commoner ((key, ref times), best as (bestKey, most)) =
      if times > most orelse times = most andalso key < bestKey then (key, times) else best
    val () = app page (List.tabulate (pages, fn i => i))
    val (key, times) = Array.foldl (fn (bucket, best) => foldl commoner best bucket) ("", 0) (!buckets)
  in
    print (concat [Int.toString (!entries), " ", key, " ", Int.toString times, "\n"])
  end

val () = main 4000
