(* Matches regular expressions by their derivatives: pattern matching and polymorphic equality. *)
datatype regex = Never | Blank | Letter of char | Then of regex * regex | Or of regex * regex | Star of regex

fun followedBy (Never, _) = Never
  | followedBy (Blank, r) = r
  | followedBy (Then (a, b), c) = Then (a, followedBy (b, c))
  | followedBy pair = Then pair

fun offers (Or (a, b), r) = a = r orelse offers (b, r)
  | offers (a, r) = a = r

fun either (Never, r) = r
  | either (r, Never) = r
  | either (Or (a, b), c) = either (a, either (b, c))
  | either (a, b) = if offers (b, a) then b else Or (a, b)

fun accepts Blank = true
  | accepts (Star _) = true
  | accepts (Then (a, b)) = accepts a andalso accepts b
  | accepts (Or (a, b)) = accepts a orelse accepts b
  | accepts _ = false

fun derive (c, Letter d) = if c = d then Blank else Never
  | derive (c, Then (a, b)) =
      either (followedBy (derive (c, a), b), if accepts a then derive (c, b) else Never)
  | derive (c, Or (a, b)) = either (derive (c, a), derive (c, b))
  | derive (c, star as Star r) = followedBy (derive (c, r), star)
  | derive _ = Never

val seed = ref 1
fun random bound = (seed := (!seed * 1021 + 24631) mod 1000003; !seed mod bound)

fun main texts =
  let
    val any = Or (Letter #"a", Letter #"b")
    val tenthFromLast = Then (Star any, Then (Letter #"a", foldl Then any (List.tabulate (8, fn _ => any))))
    fun text _ = CharVector.tabulate (200, fn _ => if random 7 < 3 then #"a" else #"b")
    val matching = List.filter (accepts o CharVector.foldl derive tenthFromLast) (List.tabulate (texts, text))
  in
    print (Int.toString (length matching) ^ "\n")
  end

val () = main 5000
