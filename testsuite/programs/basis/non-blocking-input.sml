(* test: native *)
(* A read that fails half-way loses nothing that the operation had already taken. *)

val {infd, outfd} = Posix.IO.pipe ()
val input = (Posix.IO.setfl (infd, Posix.IO.O.nonblock); MLton.TextIO.newIn (infd, "<pipe>"))
fun send text = ignore (Posix.IO.writeVec (outfd, Word8VectorSlice.full (Byte.stringToBytes text)))
fun show read = print ((String.toString (read input) handle IO.Io _ => "would block") ^ "\n")
val line = valOf o TextIO.inputLine

val () = (send "one "; show line; send "two "; show line; send "three\nfo"; show line)
val () = (show (fn input => TextIO.inputN (input, 4)); send "ur"; show (fn input => TextIO.inputN (input, 4)))
val () = (send (CharVector.tabulate (40000, fn _ => #"x")); show TextIO.inputAll; Posix.IO.close outfd)
val () = show (Int.toString o size o #1 o TextIO.StreamIO.inputAll o TextIO.getInstream)
