(* test: native *)
(* test: annotation allowFFI true *)
(* Speeds and flags survive a trip through a terminal. *)

open Posix.TTY
val fd = Posix.FileSys.openf ("/dev/ptmx", Posix.FileSys.O_RDWR, Posix.FileSys.O.noctty)

(* The rates in baud, from the kernel's `struct termios2`. *)
fun rates () =
  let val settings = Array.array (11, 0 : Int32.int)
  in
    ignore ((_import "ioctl" : Word32.word * Word64.word * Int32.int array -> Int32.int;)
      (Word32.fromLarge (Posix.FileSys.fdToWord fd), 0wx802C542A (* TCGETS2 *), settings));
    map (fn i => Int32.toString (Array.sub (settings, i))) [9, 10]
  end

fun trial (input, output) =
  let
    val () = TC.setattr (fd, TC.sadrain, CF.setispeed (CF.setospeed (TC.getattr fd, output), input))
    val now = TC.getattr fd
  in
    print (String.concatWith " " (Bool.toString (CF.getispeed now = input andalso CF.getospeed now = output) :: rates ()) ^ "\n")
  end
  handle OS.SysErr (text, _) => print (text ^ "\n")
val () = app trial [(b9600, b9600), (b300, b38400), (b50, b50), (b50, wordToSpeed 0w9600)]

val {iflag, oflag, cflag, lflag, cc, ispeed, ospeed} = fieldsOf (TC.getattr fd)
val () = TC.setattr (fd, TC.sanow, termios
  { iflag = iflag, oflag = oflag, cflag = cflag, lflag = L.clear (L.echo, lflag)
  , cc = V.update (cc, [(V.eof, #"x")]), ispeed = ispeed, ospeed = ospeed })
val now = TC.getattr fd
val () = print (concat [Bool.toString (L.anySet (L.echo, getlflag now)), " ", str (V.sub (getcc now, V.eof)), "\n"])
