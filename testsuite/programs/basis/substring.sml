(* Substrings, shown with their place in the underlying string. *)

open Substring

fun place s = let val (_, start, _) = base s in "\"" ^ string s ^ "\"@" ^ Int.toString start end
fun show label compute =
  print
    (label ^ ": " ^ (String.concatWith " " (List.map place (compute ())) handle e => "raises " ^ exnName e) ^ "\n")
fun both (left, right) = [left, right]

val text = "<<one two  three>>"
val inner = substring (text, 2, 14)

val () = show "trim" (fn () => [triml 4 inner, trimr 100 inner, triml 100 inner])
val () = show "negative trim" (fn () => (ignore (triml ~1); []))
val () = show "slice" (fn () => [slice (inner, 4, SOME 3), slice (inner, 14, NONE)])
val () = show "slice stays inside" (fn () => [slice (inner, 13, SOME 2)])
val () = show "splitl" (fn () => both (splitl Char.isAlpha inner))
val () = show "splitr" (fn () => both (splitr Char.isAlpha inner))
val () = show "splitAt" (fn () => both (splitAt (inner, 15)))
val () = show "position" (fn () => both (position "t" inner))
val () = show "position outside" (fn () => both (position "e>" inner))
val () = show "tokens" (fn () => tokens Char.isSpace inner)
val () = show "fields" (fn () => fields Char.isSpace inner)
val () = show "span" (fn () => [span (takel Char.isAlpha inner, taker Char.isAlpha inner)])
val () = show "span backwards" (fn () =>
  [span (taker Char.isAlpha inner, takel Char.isAlpha inner)])
val () = show "concatWith" (fn () => [full (concatWith "+" (tokens Char.isSpace inner))])
val () =
  print
    (Bool.toString (compare (trimr 11 inner, full "one") = EQUAL andalso compare (inner, full "one") = GREATER) ^ "\n")
