(* The parts of MLton, Unsafe and SMLofNJ that do not depend on how values are laid out. *) (* test: whole *)

fun show label text = print (label ^ ": " ^ (text () handle e => "raises " ^ exnMessage e) ^ "\n")
fun words f list = String.concatWith " " (map f list)
fun ints v = words Int.toString (Vector.foldr op :: [] v)

val (cell, list) = (ref 1, List.tabulate (3, fn i => i))
val () = show "eq" (fn () =>
  words Bool.toString
    [ MLton.eq (cell, cell), MLton.eq (cell, ref 1), MLton.eq (list, list), MLton.eq (list, tl list)
    , MLton.eq (2, length (tl list)), MLton.eq (0.0, ~0.0), MLton.eq ((1, hd list), (2, hd list)) ])

val () = show "unfoldi" (fn () =>
  let val (v, last) = MLton.Vector.unfoldi (4, 1, fn (i, n) => (i + n, 2 * n)) in ints v ^ " then " ^ Int.toString last end)

val {done, sub, update} = MLton.Vector.create 2
val () = show "create: a gap" (fn () => (update (1, 0); "allowed"))
val () = show "create: too soon" (fn () => (update (0, 5); ints (done ())))
val () = show "create" (fn () => (update (1, sub 0 + 1); ints (done ())))
val () = show "create: too late" (fn () => (update (0, 0); "allowed"))

val () = show "toPoly shares" (fn () =>
  let val bytes = Word8Array.array (1, 0w1)
  in
    Array.update (MLton.Word8Array.toPoly bytes, 0, 0w2);
    Word8.toString (Word8Array.sub (bytes, 0))
  end)
val () = show "rotations" (fn () =>
  words Word32.toString (map (fn n => MLton.Word32.rol (0wx80000001, n)) [0w0, 0w1, 0w33] @ [MLton.Word32.ror (0w3, 0w1)]))
val () = show "bswap" (fn () =>
  Word16.toString (MLton.Word16.bswap 0wx1234) ^ " " ^ Word64.toString (MLton.Word64.bswap 0wx1234))
val () = show "casts" (fn () =>
  Word32.toString (MLton.Real32.castToWord 1.0) ^ " " ^ Real.toString
    (MLton.Real.fromLargeWord 0wxFFFFFFFFFFFFFFFF))
val () = show "toWord" (fn () => Word.toString (MLton.Real.toWord IEEEReal.TO_NEAREST ~1.0))

structure I = MLton.IntInf
val big = ~ (IntInf.pow (2, 64)) - 5
val () = show "gcd" (fn () =>
  words IntInf.toString [I.gcd (~12, 18), I.gcd (0, 0), I.gcd (big * 3, big * 5)])
val () = show "rep" (fn () =>
  case I.rep big of
    I.Big v => words Word64.toString (Vector.foldr op :: [] v)
  | I.Small _ => "small")
val () = show "fromRep" (fn () =>
  words Bool.toString [I.fromRep (I.rep big) = SOME big, isSome (I.fromRep (I.Big (Vector.fromList [0w0, 0w3])))])

exception Custom of int
val () = MLton.Exn.addExnMessager (fn Custom n => SOME ("custom " ^ Int.toString n) | _ => NONE)
val () = show "messager" (fn () => raise Custom 4)
val () = show "platform" (fn () =>
  let open MLton.Platform in Arch.toString Arch.host ^ " " ^ Bool.toString (OS.fromString "linux" = SOME OS.host) end)
val () = show "random" (fn () =>
  (MLton.Random.srand 0w1; Word.fmt StringCvt.DEC (MLton.Random.rand ())))
val () = show "profile" (fn () =>
  MLton.Profile.withData (MLton.Profile.Data.malloc (), fn () => Bool.toString MLton.Profile.isOn))
val () = show "unsafe" (fn () =>
  let val array = Unsafe.CharArray.create 2
  in
    Unsafe.CharArray.update (array, 0, Unsafe.CharVector.sub ("abc", 2));
    Unsafe.CharArray.update (array, 1, Unsafe.Vector.sub (vector [#"d"], 0));
    CharArray.vector array
  end)
val () = show "SMLofNJ" (fn () =>
  SMLofNJ.SysInfo.getOSName () ^ " " ^ Bool.toString (SMLofNJ.exportML "image"))

val () =
  MLton.Exn.setTopLevelHandler (fn e =>
    (print ("at the top: " ^ exnName e ^ "\n"); OS.Process.exit OS.Process.success))
val () = raise Empty
