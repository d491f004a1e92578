(* `Debug.show` has slices by their elements, and nothing of the library's other representations. *)
fun see value = print (Debug.show value ^ "\n")
val () = see (Substring.substring ("secret text", 7, 4), Substring.full "")
val () = see (VectorSlice.slice (Vector.fromList [1, 2, 3], 1, SOME 1), ArraySlice.slice (Array.fromList [1, 2, 3], 1, NONE))
val () = see (Word8VectorSlice.slice (Byte.stringToBytes "ab", 1, NONE), CharArraySlice.full (CharArray.array (1, #"x")))
val () = see (OS.Process.success, Posix.Signal.int, Posix.FileSys.stdin, TextIO.stdOut, Array2.array (1, 1, 0))
val () = see (Date.Jan, IEEEReal.TO_ZERO, StringCvt.FIX (SOME 2), Posix.Process.W_EXITED, OS.FileSys.A_READ, IO.NO_BUF)
datatype slice = Slice of string * int * int
val () = see (Slice ("mine", 1, 2))
