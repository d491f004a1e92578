(* Chains of sequence functions give what they would one at a time: the same value, the same exception,
   and the same effects in the same order. *)

infix |>
fun x |> f = f x

val zero = length (CommandLine.arguments ())
val huge = valOf Int.maxInt
val log = ref ([] : int list)
fun note x = (log := x :: !log; x)

fun ints xs = "[" ^ String.concatWith "," (map Int.toString xs) ^ "]"
fun vector v = "#" ^ ints (Vector.foldr op:: [] v)
fun option NONE = "NONE"
  | option (SOME x) = Int.toString x
val (int, bool) = (Int.toString, Bool.toString)

fun test name show chain =
  let val result = show (chain ()) handle e => "raises " ^ exnName e
  in print (name ^ ": " ^ result ^ (if null (!log) then "" else " after " ^ ints (rev (!log))) ^ "\n"); log := []
  end

fun odd x = x mod 2 = 1
fun square x = x * x
fun upTo n = List.tabulate (n + zero, fn i => i)
fun sum xs = foldl op+ 0 xs
val digits = [3, 1, 4, 1, 5 + zero, 9, 2, 6]

(* Each source and each sink. *)
val () = test "count" int (fn () => foldl op+ 0 (map square (List.filter odd (List.tabulate (10, fn i => i + 1)))))
val () = test "empty" int (fn () => foldl op+ 7 (map square (upTo 0)))
val () = test "pipe" int (fn () => upTo 6 |> List.filter odd |> map square |> sum)
val () = test "compose" ints (fn () => (map square o List.filter odd o map (fn x => x + 1)) digits)
val () = test "values" int (fn () => let val a = upTo 5 val b = map square a in length (List.filter odd b) end)
val () = test "partial" ints (fn () => rev (List.mapPartial (fn x => if odd x then SOME (~x) else NONE) digits))
val () = test "append" ints (fn () => map square (digits @ [7]) @ map ~ ([] @ [8]) @ List.filter odd ([1, 2] @ []))
val () = test "concat" int (fn () => foldl op- 0 (List.filter odd (List.concat (map upTo [2, 0, 4]))))
val () = test "foldr" ints (fn () => foldr op:: [] (List.filter odd (map square (upTo 6))))
val () = test "foldr of a list" int (fn () => foldr op- 0 (map square digits))
val () = test "vectors" vector (fn () => Vector.mapi op+ (Vector.map square (Vector.tabulate (4, fn i => i))))
val () = test "positions" ints (fn () => Vector.foldri (fn (i, x, s) => i :: x :: s) [] (Vector.tabulate (3, square)))
val () = test "no positions" int (fn () => Vector.foldli (fn (i, x, s) => i * x + s) 0 (Vector.fromList (List.filter odd digits)))
val () = test "shortened" vector (fn () => Vector.fromList (List.filter odd digits))
val () = test "array" int (fn () => Array.foldl op+ 0 (Array.tabulate (5, square)))
val () = test "text" String.toString (fn () => implode (map Char.toUpper (List.filter Char.isAlpha (explode "a-b c"))))
val () = test "no text" String.toString (fn () => implode (List.filter Char.isDigit (explode "abc")))
val () = test "characters" int (fn () => CharVector.foldl (fn (c, n) => n + ord c) 0 (String.map Char.toUpper "ab"))
val () = test "find" option (fn () => List.find (fn x => x > 10) (map square digits))
val () = test "all" bool (fn () => List.all odd (List.filter (fn x => x < 4) digits))

(* Which exception comes first. *)
val () = test "negative" int (fn () => sum (List.tabulate (zero - 1, note)))
val () = test "too long" int (fn () => Vector.foldl op+ 0 (Vector.tabulate (Vector.maxLen + 1 + zero, fn i => i)))
val () = test "size first" int (fn () => upTo ~1 |> foldl op+ (huge + 1 + zero))
val () = test "overflow" int (fn () => sum (map (fn x => x * huge) (upTo 4)))
val () = test "div first" int (fn () => sum (map (fn x => huge + x) (map (fn x => 5 mod (x - 9)) digits)))
val () = test "overflow first" int (fn () => length (map (fn x => 1 mod (x - x)) (map (fn x => huge - 8 + x) digits)))
val () = test "past the answer" bool (fn () => List.exists odd (map (fn x => huge - 8 + x) digits))
val () = test "unused" int (fn () => length (map (fn x => 1 div (x - 2)) digits))
val () = test "backwards" int (fn () => foldr (fn (x, _) => x) 0 (map (fn x => x * huge div (x - 1)) (upTo 3)))
val () = test "subscript first" int (fn () => sum (List.tabulate (9, fn i => huge div 2 + List.nth (digits, i))))
val () = test "no subscript" int (fn () => sum (List.tabulate (8, fn i => huge div 2 + List.nth (digits, i))))
val () = test "first of three" int (fn () =>
  upTo 5 |> map (fn x => if x = 4 then raise Empty else x) |> map (fn x => 6 mod (x - 3)) |> map (fn x => x - huge - 2) |> sum)
val () = test "second of three" int (fn () =>
  upTo 4 |> map (fn x => if x = 4 then raise Empty else x) |> map (fn x => 6 mod (x - 3)) |> map (fn x => x - huge - 2) |> sum)
val () = test "div from the left" int (fn () => foldr op+ huge (map (fn x => 7 mod x) (upTo 3)))
fun spin x : int = spin x
val () = test "before a loop" ints (fn () => map spin (map (fn x => huge - 8 + x) digits))

(* The order of effects. *)
val () = test "two writers" ints (fn () => map (note o ~) (map note (upTo 3)))
val () = test "writes, then raises" int (fn () => sum (map (fn x => x * huge) (map note (upTo 4))))
val () = test "raises, then writes" ints (fn () => map note (map (fn x => x * huge) (upTo 4)))
val () = test "reads" ints (fn () => map note (map (fn _ => length (!log)) (upTo 3)))
val () = test "between" int (fn () => let val a = map (fn _ => length (!log)) digits in note 1; sum a end)
val () = test "writes past the answer" bool (fn () => List.exists odd (map note (upTo 4)))
val () = test "tests up to the answer" option (fn () => List.find (odd o note) (map (fn x => x div 2) (upTo 6)))
val () = test "writes from the left" ints (fn () => foldr op:: [] (map note (upTo 3)))
val () = test "folds from the right" ints (fn () => foldr (fn (x, s) => note x :: s) [] (upTo 3))
val () = test "an array changes" int (fn () =>
  let val a = Array.array (3, 1)
  in foldl (fn (x, s) => (Array.update (a, 2, 5); x + s)) 0 (List.tabulate (3, fn i => Array.sub (a, i)))
  end)
