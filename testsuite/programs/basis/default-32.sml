(* test: flags --default-type int32,word32 *)
(* The library under other default types: what is out of range raises the same exceptions. *)

fun attempt text = text () handle e => exnName e
fun line words = print (String.concatWith " " words ^ "\n")

val huge = 0x7FFFFFFF
val beyond = (huge * huge * huge) handle Overflow => huge

val () =
  line
    [ attempt (fn () => Int.toString (valOf Int.precision)), Int.toString Word.wordSize
    , Int.toString Real.precision ]
val () =
  line
    (map attempt
       [ fn () => Int.toString (huge + 1)
       , fn () => Int.toString (Word.toInt 0wxFFFFFFFF)
       , fn () => Int.toString (floor 4294967296.0) ])
val () =
  line
    [ Word.toString (Word.fromInt ~1), Word64.toString (Word64.fromInt ~1)
    , Int.toString (Word8.toIntX 0wxFF) ]
val () =
  line (map attempt
          [ fn () => str (String.sub ("abc", beyond)), fn () => substring ("abc", 1, beyond)
          , fn () => substring ("abc", beyond, beyond), fn () => str (chr beyond)
          , fn () => hd (List.drop (["a"], beyond))
          , fn () => Array.sub (Array.array (~beyond, ""), 0) ])
val () = line [Real.fmt StringCvt.EXACT (real 16777217), Time.toString (Time.fromReal 1.5)]
