(* Words: wrapping, shifts by any count, conversions and text. *)

fun attempt text = text () handle e => exnName e
fun line words = print (String.concatWith " " words ^ "\n")

functor Edges (W : WORD) =
struct
  val (one, ones, width) = (W.fromInt 1, W.fromInt ~1, Word.fromInt W.wordSize)
  val top = W.<< (one, width - 0w1)
  val () =
    line
      (Int.toString W.wordSize ^ " bits:"
       :: map W.toString
            [ ones, W.+ (ones, one), W.* (ones, ones), W.~ one, W.notb top, W.<< (ones, width)
            , W.>> (ones, width), W.~>> (top, 0w1000), W.~>> (top, 0w1), W.div (ones, top) ]
       @ [ Int.toString (W.toIntX ones), IntInf.toString (W.toLargeIntX top)
         , LargeWord.toString (W.toLargeX top), attempt (fn () => Int.toString (W.toInt ones))
         , attempt (fn () => W.toString (valOf (W.fromString (IntInf.fmt StringCvt.HEX (W.toLargeInt ones + 1))))) ])
end

structure A = Edges (Word1) and B = Edges (Word5) and C = Edges (Word8) and D = Edges (Word16)
and E = Edges (Word31) and F = Edges (Word32) and G = Edges (Word64)

fun scan radix text =
  case Word.scan radix Substring.getc (Substring.full text) of
    SOME (w, rest) => Word.fmt StringCvt.DEC w ^ "|" ^ Substring.string rest
  | NONE => "NONE"

val () = line (map (scan StringCvt.HEX) ["0wx1F", "0X1f", "0w1", "0wx", " ff", "~1"])
val () = line (map (scan StringCvt.DEC) ["0w12", "0wx1", "0w"])
