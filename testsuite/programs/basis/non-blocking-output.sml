(* test: native *)
(* test: no-stress *)
(* What a stream accepts arrives once and in order, although its descriptor keeps refusing. *)

fun say words = print (String.concatWith " " words ^ "\n")
fun nonBlocking fd = Posix.IO.setfl (fd, Posix.IO.O.nonblock)
fun piece size n = CharVector.tabulate (size, fn i => if i mod 50 = 49 then #"\n" else chr (33 + (n + i) mod 90))

fun readAll (fd, pieces) =
  case Byte.bytesToString (Posix.IO.readVec (fd, 30000)) handle OS.SysErr _ => "" of
    "" => pieces
  | text => readAll (fd, text :: pieces)

(* The pipe is emptied only when an operation fails, and the operation is then repeated. *)
fun trial (label, prepare) size =
  let
    val {infd, outfd} = Posix.IO.pipe ()
    val out = (app nonBlocking [infd, outfd]; MLton.TextIO.newOut (outfd, "<pipe>"))
    val (received, refusals) = (ref [], ref 0)
    fun insist action =
      action ()
      handle IO.Io {cause = OS.SysErr _, ...} =>
        (refusals := !refusals + 1; received := readAll (infd, !received); insist action)
    val pieces = List.tabulate (600000 div size, piece size)
  in
    prepare out;
    app (fn text => insist (fn () => TextIO.output (out, text))) pieces;
    insist (fn () => TextIO.closeOut out);
    say [ label, Int.toString size, if !refusals > 0 then "refused" else "never refused"
        , if concat (rev (readAll (infd, !received))) = concat pieces then "whole" else "damaged" ];
    Posix.IO.close infd
  end

fun buffered mode out = TextIO.StreamIO.setBufferMode (TextIO.getOutstream out, mode)
val kinds =
  [ ("plain", ignore), ("block", buffered IO.BLOCK_BUF), ("line", buffered IO.LINE_BUF)
  , ("unbuffered", buffered IO.NO_BUF) ]
val () = app (fn kind => app (trial kind) [100, 7000, 200000]) kinds

(* Exit waits for room, and so does standard output at any time. *)
fun inChild (label, write) =
  let val ({infd, outfd}, text) = (Posix.IO.pipe (), piece 300000 0)
  in
    case Posix.Process.fork () of
      NONE => (nonBlocking outfd; write (outfd, text); OS.Process.exit OS.Process.success)
    | SOME _ =>
        let
          val received = (Posix.IO.close outfd; concat (rev (readAll (infd, []))))
          val succeeded = #2 (Posix.Process.wait ()) = Posix.Process.W_EXITED
        in
          say [label, if received = text then "whole" else "damaged", Bool.toString succeeded]
        end
  end

fun viaStream prepare (fd, text) =
  let val out = MLton.TextIO.newOut (fd, "<pipe>") in prepare out; TextIO.output (out, text) end

fun viaPrint prepare (fd, text) =
  ( Posix.IO.dup2 {old = fd, new = Posix.FileSys.stdout}
  ; prepare TextIO.stdOut
  ; app (print o str) (explode (substring (text, 0, 100)))
  ; print (String.extract (text, 100, NONE))
  )

val () = inChild ("plain at exit", viaStream ignore)
val () = inChild ("functional at exit", viaStream (buffered IO.BLOCK_BUF))
val () = inChild ("print", viaPrint ignore)
val () = inChild ("functional print", viaPrint (buffered IO.BLOCK_BUF))
