(* A substitution cipher by arithmetic on character codes, and a count of vowels. *)
fun show n = print (Int.toString n ^ "\n")
val text = CharVector.tabulate (10007, fn i => chr (32 + i * 31 mod 95))

fun turn c =
  if Char.isLower c then chr ((ord c - ord #"a" + 13) mod 26 + ord #"a")
  else if c = #" " then #"_"
  else c
fun isVowel #"a" = true | isVowel #"e" = true | isVowel #"i" = true
  | isVowel #"o" = true | isVowel #"u" = true | isVowel _ = false

fun main () =
  let
    fun rounds (0, _, total) = total
      | rounds (r, s, total) =
          rounds (r - 1, String.map turn s, CharVector.foldl (fn (c, n) => if isVowel c then n + 1 else n) total s)
  in
    show (rounds (80000, text, 0))
  end

val () = main ()
