(* List and ListPair, and the order in which they apply their arguments. *)

fun show label text = print (label ^ ": " ^ (text () handle e => "raises " ^ exnName e) ^ "\n")
fun ints list = "[" ^ String.concatWith "," (map Int.toString list) ^ "]"
fun visits run =
  let val seen = ref [] in ignore (run (fn n => seen := n :: !seen)); ints (rev (!seen)) end
val three = [1, 2, 3]

val () = show "take all" (fn () => ints (List.take (three, 3)))
val () = show "take too many" (fn () => ints (List.take (three, 4)))
val () = show "drop negative" (fn () => ints (List.drop (three, ~1)))
val () = show "nth past the end" (fn () => ints [List.nth (three, 3)])
val () = show "last of none" (fn () => ints [List.last []])
val () = show "tabulate negative" (fn () => ints (List.tabulate (~1, fn i => i)))
val () = show "concat" (fn () =>
  ints (List.concat [[], three, [], [4]] @ List.revAppend (three, [0])))
val () = show "partition" (fn () =>
  let val (odd, even) = List.partition (fn n => n mod 2 = 1) three in ints odd ^ ints even end)
val () = show "collate" (fn () => Bool.toString (List.collate Int.compare ([1, 2], three) = LESS))

val () = show "map visits" (fn () => visits (fn see => map see three))
val () = show "filter visits" (fn () =>
  visits (fn see => List.filter (fn n => (see n; true)) three))
val () = show "mapPartial visits" (fn () => visits (fn see => List.mapPartial (SOME o see) three))
val () = show "tabulate visits" (fn () => visits (fn see => List.tabulate (3, see)))
val () = show "foldr visits" (fn () => visits (fn see => foldr (fn (n, ()) => see n) () three))
val () = show "exists stops" (fn () =>
  visits (fn see => List.exists (fn n => (see n; n = 2)) three))

val () = show "zip drops the excess" (fn () => ints (map op + (ListPair.zip (three, [10, 20]))))
val () = show "zipEq" (fn () => ints (map op + (ListPair.zipEq (three, [10, 20]))))
val () = show "appEq acts before it objects" (fn () =>
  visits (fn see => ListPair.appEq (see o op +) (three, [10, 20]) handle ListPair.UnequalLengths => see 0))
val () = show "allEq" (fn () => Bool.toString (ListPair.allEq op = (three, [1, 2])))
val () = show "unzip" (fn () =>
  let val (a, b) = ListPair.unzip [(1, 2), (3, 4)] in ints a ^ ints b end)
