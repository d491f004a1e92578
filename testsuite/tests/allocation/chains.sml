(* The same sum of the first `n` numbers' odd squares, written in several ways. *)
infix |>
fun x |> f = f x
fun odd x = x mod 2 = 1
fun square x = x * x
fun upTo n = List.tabulate (n, fn i => i + 1)
fun sum xs = foldl op+ 0 xs

val nested = foldl op+ 0 (map square (List.filter odd (List.tabulate (n, fn i => i + 1))))
val piped = upTo n |> List.filter odd |> map square |> sum
val composed = (sum o map square o List.filter odd o upTo) n
val named =
  let
    val numbers = Vector.tabulate (n, fn i => i + 1)
    val squares = Vector.map (fn x => if odd x then square x else 0) numbers
  in
    Vector.foldr op+ 0 squares
  end

val k = (n + 1) div 2
val expected = k * (4 * k * k - 1) div 3
val () = print (if List.all (fn it => it = expected) [nested, piped, composed, named] then "ok\n" else "wrong\n")
