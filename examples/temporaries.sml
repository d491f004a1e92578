(* Each round makes a table and two strings, two megabytes in all, and needs no collection to free
   them. The argument is the number of rounds. *)

exception Exact

(* The most that some of the weights add up to within a limit. An exact fit ends the search. *)
fun pack (weights, limit) =
  let
    val best = Array.array (limit + 1, 0)
    fun add (weight, room) =
      if room < weight then ()
      else
        let val taken = weight + Array.sub (best, room - weight)
        in Array.update (best, room, Int.max (Array.sub (best, room), taken)); add (weight, room - 1)
        end
    fun each [] = Array.sub (best, limit)
      | each (weight :: rest) =
          (add (weight, limit); if Array.sub (best, limit) = limit then raise Exact else each rest)
  in
    each weights
  end

(* At how many places a text agrees with itself, shifted and in capitals. *)
fun agreement (text, shift) =
  let
    val doubled = text ^ text
    val shifted = CharVector.tabulate (size text, fn i => Char.toUpper (String.sub (doubled, i + shift)))
  in
    CharVector.foldli (fn (i, c, n) => if c = String.sub (shifted, i) then n + 1 else n) 0 text
    + ord (String.sub (shifted, shift))
  end

val text = CharVector.tabulate (350000, fn i => chr (65 + i * i mod 58))
val rounds = case CommandLine.arguments () of [given] => valOf (Int.fromString given) | _ => 100

fun round number =
  (pack ([70001, 50000], 120000 + number mod 2) handle Exact => 0) + agreement (text, number mod 1000)

fun total (number, sum) = if number = rounds then sum else total (number + 1, sum + round number)
val () = print (Int.toString (total (0, 0)) ^ "\n")
