structure V : VECTOR = Vector
structure A : ARRAY = Array
structure B : MONO_ARRAY = Word8Array
fun say words = print (String.concatWith " " words ^ "\n")
fun indexed (i, x, rest) = (Int.toString i ^ "=" ^ Int.toString x) :: rest

val numbers = Array.tabulate (5, fn i => 10 * i)
val () = (Array.modifyi op + (numbers, 3, NONE); Array.copy {src = numbers, si = 3, len = SOME 1, dst = numbers, di = 0})
val () = say (Array.foldri indexed [] (numbers, 0, NONE))
val () = say (Vector.foldli indexed [] (Vector.mapi #1 (Array.extract (numbers, 1, NONE), 1, SOME 2), 1, NONE))
val () = say [CharVector.extract ("draft", 1, SOME 3), Substring.string (Substring.all "whole")]
val () = say [TextIO.inputLine (TextIO.openString "") ^ "end", OS.Path.mkAbsolute ("b", "/a")]
val () = say [case Real.class (0.0 / 0.0) of IEEEReal.NAN _ => "nan" | _ => "other", IEEEReal.toString (Real.toDecimal 1.5)]
val () = say (SML90.explode (SML90.implode ["9", SML90.chr (SML90.ord "0")]))
val () = say [Bool.toString (Posix.FileSys.S.wordTo 0w256 = Posix.FileSys.S.irusr)]
