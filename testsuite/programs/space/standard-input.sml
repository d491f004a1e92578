(* test: native *) (* test: no-stress *) (* test: runtime max-heap 8m *) (* test: whole *)
(* `TextIO.stdIn` holds the start of its functional stream, which must go once nothing reads it. *)
val () = Posix.IO.dup2
  { old = Posix.FileSys.openf ("/dev/zero", Posix.FileSys.O_RDONLY, Posix.FileSys.O.flags [])
  , new = Posix.FileSys.stdin }

fun count (stream, total) =
  if total >= 40000000 then total
  else let val (text, rest) = TextIO.StreamIO.inputN (stream, 10000) in count (rest, total + size text) end

fun main [] = print (Int.toString (count (TextIO.getInstream TextIO.stdIn, 0)) ^ "\n")
  | main (_ :: rest) = (main rest; main rest)
val () = main (CommandLine.arguments ())
