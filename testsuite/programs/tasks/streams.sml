(* test: runtime procs 4 force-steals *)
(* test: no-stress *)
(* Tasks share streams. No line is torn, lost or read twice. *)
val tasks = 2000
fun line i = Int.toString i ^ " " ^ Real.toString (real i / 8.0) ^ " " ^ IntInf.toString (IntInf.pow (7, i mod 90)) ^ "\n"

fun check (name, file, open') =
  let
    val (input, seen) = (open' file, Array.array (tasks, 0))
    fun note text =
      case Int.fromString text of
        SOME i => if text = line i then ignore (MLton.Parallel.arrayFetchAndAdd (seen, i) 1) else ()
      | NONE => ()
  in
    ForkJoin.parfor 20 (0, tasks + 50) (fn _ => Option.app note (TextIO.inputLine input));
    print (name ^ " " ^ Bool.toString (Array.all (fn n => n = 1) seen) ^ "\n")
  end

fun fill output = (ForkJoin.parfor 20 (0, tasks) (fn i => TextIO.output (output, line i)); TextIO.closeOut output)

val () = (fill (TextIO.openOut "plain"); check ("plain", "plain", TextIO.openIn))

val pieces = ref []
fun take slice = (pieces := CharVectorSlice.vector slice :: !pieces; CharVectorSlice.length slice)
val writer = TextPrimIO.WR
  { name = "own", chunkSize = 100, writeVec = SOME take, writeArr = NONE, writeVecNB = NONE, writeArrNB = NONE
  , block = NONE, canOutput = NONE, getPos = NONE, setPos = NONE, endPos = NONE, verifyPos = NONE
  , close = fn () => (), ioDesc = NONE }
val () = fill (TextIO.mkOutstream (TextIO.StreamIO.mkOutstream (writer, IO.BLOCK_BUF)))
val () = check ("own", concat (rev (!pieces)), TextIO.openString)
val () = check ("functional", "plain", TextIO.mkInstream o TextIO.getInstream o TextIO.openIn)

val numbers = TextIO.openString (String.concatWith " " (List.tabulate (tasks, Int.toString)))
fun scan _ = getOpt (TextIO.scanStream (Int.scan StringCvt.DEC) numbers, 0)
val () = print ("scanned " ^ Int.toString (ForkJoin.reducem op+ 0 (0, tasks + 50) scan) ^ "\n")

val () = ForkJoin.parfor 1 (0, 60) (fn _ => TextIO.output1 (TextIO.stdOut, #"."))
val () = ForkJoin.parfor 1 (0, 4) (fn _ => print "\nwhole")
val () = print "\n"

(* A directory is closed once, however many tasks try. *)
fun shareDirectory _ =
  let val stream = OS.FileSys.openDir "."
  in
    ForkJoin.parfor 1 (0, 4) (fn i =>
      (if i < 2 then ignore (OS.FileSys.readDir stream) else OS.FileSys.closeDir stream) handle OS.SysErr _ => ())
  end
val () = List.app shareDirectory (List.tabulate (100, fn i => i))
