(* Byte, PackWord and PackReal. *)

fun attempt text = text () handle e => exnName e
fun line words = print (String.concatWith " " words ^ "\n")
fun hexadecimal bytes =
  Word8Vector.foldr (fn (b, rest) => StringCvt.padLeft #"0" 2 (Word8.toString b) ^ rest) "" bytes

val bytes = Byte.stringToBytes "\001\002\003\004\133\134\135\136\009"
fun read sub i = attempt (fn () => LargeWord.toString (sub (bytes, i)))

val () =
  line
    [ read PackWord16Big.subVec 1, read PackWord16Little.subVec 1, read PackWord16Big.subVecX 2
    , read PackWord16Big.subVec 4 ]
val () =
  line
    [ read PackWord32Big.subVec 1, read PackWord32Little.subVecX 1, read PackWord32Big.subVec 2
    , read PackWord32Big.subVec ~1 ]
val () =
  line
    [ read PackWord64Big.subVec 0, read PackWord64Little.subVec 0
    , read PackWord64Big.subVec (valOf Int.maxInt) ]

val array = Word8Array.array (8, 0w0)
val () = PackWord32Big.update (array, 1, 0wx1122334455)
val () = Byte.packString (array, 1, Substring.extract ("xAB", 1, NONE))
val () =
  line
    [ hexadecimal (Word8Array.vector array)
    , Byte.unpackString (Word8ArraySlice.slice (array, 1, SOME 2)) ]

val () =
  line
    (map hexadecimal
       [PackRealBig.toBytes 1.5, PackRealLittle.toBytes ~2.0, PackReal32Big.toBytes 1.5])
val () =
  line
    [ Real.toString (PackRealBig.fromBytes (PackRealBig.toBytes 0.1))
    , attempt (fn () => Real.toString (PackRealBig.fromBytes (PackReal32Big.toBytes 1.0))) ]
