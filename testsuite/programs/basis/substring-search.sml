(* `Substring.position` against the definition, on texts that nearly match for a long time. *)
fun naive (pattern, text) =
  let
    fun from i =
      if i + size pattern > size text then size text
      else if String.substring (text, i, size pattern) = pattern then i
      else from (i + 1)
  in
    from 0
  end

val seed = ref 1
fun random bound = (seed := (!seed * 1021 + 24631) mod 1000003; !seed mod bound)

(* A short word over and over, with a slip now and then. *)
fun repeated (word, length, slips) =
  CharVector.tabulate (length, fn i =>
    if random slips = 0 then chr (ord #"a" + random 3) else String.sub (word, i mod size word))

val (found, missed, wrong) = (ref 0, ref 0, ref 0)

fun trial _ =
  let
    val word = CharVector.tabulate (1 + random 6, fn _ => chr (ord #"a" + random 2))
    val text = repeated (word, 70, 12)
    val pattern =
      if random 2 = 0 then repeated (word, 9 + random 12, 16)
      else String.substring (text, random 50, 9 + random 12)
    val (passed, _) = Substring.position pattern (Substring.extract ("abab" ^ text, 4, NONE))
    val tally =
      if Substring.size passed <> naive (pattern, text) then wrong
      else if String.isSubstring pattern text then found
      else missed
  in
    tally := !tally + 1
  end

val () = List.app trial (List.tabulate (600, fn i => i))
val () = print (Int.toString (!wrong) ^ " wrong\n")
val () = print (Bool.toString (!found > 300 andalso !missed > 50) ^ "\n")
