val bits = map valOf [C_Char.precision, C_Short.precision, C_Int.precision, C_Long.precision]
val size : C_Size.t = C_Size.fromInt ~1
val () = print (String.concatWith " " (map Int.toString bits @ [C_Size.toString size]) ^ "\n")

structure Width = C_SLong_ChooseIntN (
  type 'a t = string val fInt8 = "8" val fInt16 = "16" val fInt32 = "32" val fInt64 = "64")
structure Bits = C_Float_ChooseRealN (type 'a t = 'a -> string val fReal32 = Real32.toString val fReal64 = Real64.toString)
val far = C_Pointer.add (C_Pointer.null, 24)
val () = print (concat [Width.f, " ", Bits.f 0.5, " ", C_Ptrdiff.toString (C_Pointer.diff (C_Pointer.sub (far, 8), far)), "\n"])
