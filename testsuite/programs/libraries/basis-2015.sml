(* The additions, on the same types as the Basis's. *)

fun countdown n = if n = 0 then NONE else SOME (n, n - 1)
val () =
  equal "unfold" ((List.unfoldl countdown 3, List.unfoldr countdown 3), ([3, 2, 1], [1, 2, 3]))
val () = equal "mapi" ((List.mapi op + [5, 5], List.revMapi op + [5, 5]), ([5, 6], [6, 5]))
val () =
  equal "mapPartiali"
    (List.mapPartiali (fn (i, x) => Option.filter (fn _ => isOdd i) x) [7, 8, 9], [8])
val () = equal "foldri" (List.foldri (fn (i, x, rest) => i :: x :: rest) [] [7, 8], [0, 7, 1, 8])
val () = equal "findi" (List.findi (isOdd o #2) [2, 3, 5], SOME (1, 3))
val () = equal "reduce" (map (List.reduce Int.max 0) [[], [~2, ~1]], [0, ~1])
val () = equal "concatMap" (List.concatMap upTo [1, 2], [0, 0, 1])
val () =
  equal "splitAt"
    ((List.splitAt ([1, 2, 3], 1), List.update ([1, 2], 1, 9)), (([1], [2, 3]), [1, 9]))
val () = equal "update" (raised (fn () => List.update ([1], 1, 0)), "Subscript")
val () = equal "pairs" (ListPair.mapi (fn (i, x, y) => i + x * y) ([2, 3], [4, 5, 6]), [8, 16])
val () = equal "unequal" (raised (fn () => ListPair.appiEq ignore ([1], [])), "UnequalLengths")
val () = equal "unzipMap" (ListPair.unzipMap (fn x => (x, ~x)) [1], ([1], [~1]))
val () = equal "Option" ((Option.isNone NONE, Option.fold op + 1 (SOME 2)), (true, 3))
val () =
  equal "String"
    ( [String.rev "abc", String.implodeRev [#"a", #"b"], String.concatWithMap "," Int.toString [1, 2]]
    , ["cba", "ba", "1,2"] )
val () =
  equal "Vector" (Vector.toList (Vector.prepend (0, Vector.append (vector [1], 2))), [0, 1, 2])
val () = equal "Array" (Array.toList (Array.fromVector (vector [1, 2])), [1, 2])
val () =
  equal "CharArray"
    (CharVector.append (CharArray.toVector (CharArray.fromVector "ab"), #"c"), "abc")
val () =
  equal "Either"
    (Either.partition [Either.INL 1, Either.mapRight size (Either.INR "ab")], ([1], [2]))
val () = equal "Fn" (Fn.repeat 3 (Fn.curry (Fn.flip op -) 1) 10, 7)

val (one, other) = (ref 1, ref 2)
val () = (Ref.swap (one, other); equal "Ref" ((Ref.exchange (one, 0), !one, !other), (2, 0, 1)))

val buffer = CharBuffer.new 1
val () =
  ( CharBuffer.addVec (buffer, "abc"); CharBuffer.add1 (buffer, #"d")
  ; CharBuffer.addSlice (buffer, Substring.extract ("xe", 1, NONE)) )
val () =
  equal "CharBuffer"
    ( (CharBuffer.contents buffer, raised (fn () => CharBuffer.sub (buffer, 5)))
    , ("abcde", "Subscript") )

structure Matches : sig structure A : MONO_ARRAY structure V : MONO_VECTOR end =
  struct structure A = Real64Array structure V = Word8Vector end
val () = report "Basis 2015"
