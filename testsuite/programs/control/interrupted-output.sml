(* test: native *)
(* test: no-stress *)
(* A signal's handler may write to a stream, or exit, while that stream is being flushed. *)

fun say words = print (String.concatWith " " words ^ "\n")
fun onAlarm f = MLton.Signal.setHandler (Posix.Signal.alrm, MLton.Signal.Handler.simple f)
fun every time = MLton.Itimer.set (MLton.Itimer.Real, {interval = time, value = time})
fun functional out = ignore (TextIO.getOutstream out)
fun numbers count = List.tabulate (count, fn n => Int.toString n ^ " ")

(* The child writes to a pipe, which the parent reads only once the child has sent it a byte. *)
fun fromChild (prepare, write) =
  let val (data, go) = (Posix.IO.pipe (), Posix.IO.pipe ())
  in
    case Posix.Process.fork () of
      NONE =>
        let
          val out = MLton.TextIO.newOut (#outfd data, "<pipe>")
          fun release () = ignore (Posix.IO.writeVec (#outfd go, Word8VectorSlice.full (Byte.stringToBytes "!")))
        in
          prepare out;
          write (out, release);
          OS.Process.exit OS.Process.success
        end
    | SOME _ =>
        ( Posix.IO.close (#outfd data)
        ; ignore (Posix.IO.readVec (#infd go, 1))
        ; TextIO.inputAll (MLton.TextIO.newIn (#infd data, "<pipe>")) before ignore (Posix.Process.wait ())
        )
  end

(* Each tick adds a star, and the last word says how many there were. *)
fun withStars (out, release) =
  let val stars = ref 0
  in
    onAlarm (fn () =>
      ( stars := !stars + 1
      ; TextIO.output (out, "*")
      ; if !stars mod 2 = 0 then TextIO.flushOut out else ()
      ));
    release ();
    every (Time.fromMicroseconds 200);
    app (fn text => TextIO.output (out, text)) (numbers 200000);
    MLton.Signal.setHandler (Posix.Signal.alrm, MLton.Signal.Handler.ignore);
    TextIO.output (out, Int.toString (!stars))
  end

fun checkStars text =
  let val pieces = String.fields (fn c => c = #"*") text
  in concat pieces = concat (numbers 200000) ^ Int.toString (length pieces - 1)
  end

(* The handler exits when the program has made no progress for a tick, so it is stuck in a flush. *)
fun exiting (out, release) =
  let val (accepted, seen) = (ref 0, ref ~1)
  in
    onAlarm (fn () =>
      if !seen = !accepted then
        ( release ()
        ; TextIO.output (out, "|" ^ Int.toString (!accepted))
        ; OS.Process.exit OS.Process.success
        )
      else seen := !accepted);
    every (Time.fromMilliseconds 10);
    app (fn text => (TextIO.output (out, text); accepted := !accepted + 1)) (numbers 200000)
  end

(* The output in progress may have been accepted, and not yet counted. *)
fun checkExit text =
  case String.fields (fn c => c = #"|") text of
    [written, count] =>
      List.exists (fn more => written = concat (numbers (valOf (Int.fromString count) + more))) [0, 1]
  | _ => false

fun trial (label, prepare) =
  say [ label, Bool.toString (checkStars (fromChild (prepare, withStars)))
      , Bool.toString (checkExit (fromChild (prepare, exiting))) ]
val () = app trial [("plain", ignore), ("functional", functional)]

(* A writer that takes two characters at a time, and is interrupted in the first. *)
val (taken, isFirst) = (ref "", ref true)
fun take slice =
  let val part = Substring.slice (slice, 0, SOME (Int.min (2, Substring.size slice)))
  in
    taken := !taken ^ Substring.string part;
    if !isFirst then
      (isFirst := false; Posix.Process.kill (Posix.Process.K_PROC (Posix.ProcEnv.getpid ()), Posix.Signal.alrm))
    else ();
    Substring.size part
  end
val stream =
  TextIO.StreamIO.mkOutstream
    ( TextPrimIO.WR
        { name = "<slow>", chunkSize = 16, writeVec = SOME take, writeArr = NONE, writeVecNB = NONE
        , writeArrNB = NONE, block = NONE, canOutput = NONE, getPos = NONE, setPos = NONE
        , endPos = NONE, verifyPos = NONE, close = ignore, ioDesc = NONE }
    , IO.BLOCK_BUF )
val () = onAlarm (fn () => (TextIO.StreamIO.output (stream, "123"); TextIO.StreamIO.flushOut stream))
val () = (TextIO.StreamIO.output (stream, "abcdefg"); TextIO.StreamIO.flushOut stream; say [!taken])
