(* Binary files, and positions in them. *)

fun show label text = print (label ^ ": " ^ text ^ "\n")
val (bytes, text) = (Byte.stringToBytes, String.toString o Byte.bytesToString)

val out = BinIO.openOut "bin-io.tmp"
val () = BinIO.output (out, bytes "\000\255")
val mark = BinIO.getPosOut out
val () = BinIO.output (out, bytes "????\r\n")
val () = (BinIO.setPosOut (out, mark); BinIO.output1 (out, 0wx41); BinIO.closeOut out)
val () = show "marked" (Position.toString (BinIO.StreamIO.filePosOut mark))

val stream = BinIO.openIn "bin-io.tmp"
val () = show "first" (text (BinIO.inputN (stream, 3)))

val functional = BinIO.getInstream stream
val () = show "position" (Position.toString (BinIO.StreamIO.filePosIn functional))

val (reader as BinPrimIO.RD {setPos, endPos, ...}, unread) = BinIO.StreamIO.getReader functional
val () = show "unread" (text unread)
val () = show "size" (Position.toString (valOf endPos ()))
val () = (valOf setPos 1; BinIO.setInstream (stream, BinIO.StreamIO.mkInstream (reader, bytes "")))
val () = show "again" (text (BinIO.inputAll stream))
val () = BinIO.closeIn stream
