(* Functional streams, readers and writers, and redirection. *)

structure S = TextIO.StreamIO

fun show label text = print (label ^ ": " ^ (text () handle e => exnMessage e) ^ "\n")
fun quoted texts = String.concatWith " " (map (fn text => "\"" ^ String.toString text ^ "\"") texts)

(* Gives these chunks in turn. An empty one is an end of file, after which more can come. *)
fun reader chunks =
  let
    val left = ref chunks
    fun next _ = case !left of [] => "" | chunk :: rest => (left := rest; chunk)
  in
    TextPrimIO.RD
      { name = "chunks", chunkSize = 4, readVec = SOME next, readArr = NONE, readVecNB = NONE, readArrNB = NONE
      , block = NONE, canInput = NONE, avail = fn () => NONE, getPos = NONE, setPos = NONE, endPos = NONE
      , verifyPos = NONE, close = ignore, ioDesc = NONE }
  end

val start = S.mkInstream (reader ["ab", "c\nd", "", "ef"], "0")
val (all, afterEnd) = S.inputAll start

val () = show "inputAll stops at each end" (fn () => quoted [all, #1 (S.inputAll afterEnd)])
val () = show "reading again gives the same" (fn () =>
  quoted [#1 (S.inputN (start, 4)), #1 (valOf (S.inputLine start))])
val () = show "input1 cannot pass an end" (fn () =>
  Bool.toString (isSome (S.input1 (#2 (S.inputN (start, 6))))))
val () = show "no positions" (fn () => (ignore (S.filePosIn start); "has one"))
val () = show "getReader" (fn () =>
  quoted [#2 (S.getReader (#2 (S.inputN (S.mkInstream (reader ["abc"], ""), 1))))])

(* Takes at most three characters at a time, and logs them. *)
val log = ref []
val writer =
  let
    fun write slice =
      let val part = Substring.slice (slice, 0, SOME (Int.min (3, Substring.size slice)))
      in log := Substring.string part :: !log; Substring.size part
      end
  in
    TextPrimIO.WR
      { name = "log", chunkSize = 8, writeVec = SOME write, writeArr = NONE, writeVecNB = NONE, writeArrNB = NONE
      , block = NONE, canOutput = NONE, getPos = NONE, setPos = NONE, endPos = NONE, verifyPos = NONE
      , close = ignore, ioDesc = NONE }
  end

fun written action = (action (); quoted (rev (!log)) before log := [])
val out = S.mkOutstream (writer, IO.BLOCK_BUF)

val () = show "buffered" (fn () => written (fn () => S.output (out, "ab\ncd")))
val () = show "flushed in parts" (fn () => written (fn () => S.flushOut out))
val () = show "by lines" (fn () =>
  written (fn () => (S.setBufferMode (out, IO.LINE_BUF); S.output1 (out, #"x"); S.output1 (out, #"\n"); S.output1 (out, #"y"))))

val imperative = TextIO.mkOutstream out
val () = show "getOutstream flushes" (fn () =>
  written (fn () => ignore (TextIO.getOutstream imperative)))

val saved = TextIO.getOutstream TextIO.stdOut
val () = show "setOutstream flushes" (fn () =>
  written (fn () =>
    (TextIO.setOutstream (TextIO.stdOut, out); TextIO.output (TextIO.stdOut, "z"); TextIO.setOutstream (TextIO.stdOut, saved))))
val () = show "a terminated stream" (fn () =>
  (ignore (S.getWriter out); S.output (out, "x"); "written"))

(* The end of the program flushes a functional stream too. *)
val () = S.output (saved, "the end\n")
