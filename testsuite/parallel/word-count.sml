(* Counts the words of many pages. Each task fills a table of its own, and tables are merged. *)

val (pages, pageSize, buckets) = (448, 60000, 1024)

fun scramble i =
  let val x = Word.fromInt i * 0wx9E3779B97F4A7C15
  in Word.toInt (Word.>> (Word.xorb (x, Word.>> (x, 0w31)) * 0wxD6E8FEB86659FD93, 0w40))
  end

(* Every eighth character is a space, and so are a third of the others. *)
fun page n =
  CharVector.tabulate (pageSize, fn i =>
    if i mod 8 = 0 then #" " else String.sub ("eta ", Int.min (3, scramble (n * pageSize + i) mod 9 div 2)))

fun bucket word = Word.toInt (CharVector.foldl (fn (c, h) => h * 0w33 + Word.fromInt (ord c)) 0w0 word mod Word.fromInt buckets)

fun add table (word, count) =
  let val i = bucket word
  in
    case List.find (fn (other, _) => other = word) (Array.sub (table, i)) of
      SOME (_, total) => total := !total + count
    | NONE => Array.update (table, i, (word, ref count) :: Array.sub (table, i))
  end

fun tally (low, high) =
  if high - low = 1 then
    let val table = Array.array (buckets, [])
    in app (fn word => add table (word, 1)) (String.tokens Char.isSpace (page low)); table
    end
  else
    let
      val middle = (low + high) div 2
      val (table, other) = ForkJoin.par (fn () => tally (low, middle), fn () => tally (middle, high))
    in
      Array.app (app (fn (word, count) => add table (word, !count))) other;
      table
    end

val entries = Array.foldl op@ [] (tally (0, pages))
val words = foldl (fn ((_, count), sum) => sum + !count) 0 entries
val () = print (Int.toString words ^ " words, " ^ Int.toString (length entries) ^ " different\n")
