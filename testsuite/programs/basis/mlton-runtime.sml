(* test: native *)
(* What MLton tells of the heap and the process. *)

structure Statistics = MLton.GC.Statistics

fun show label truths =
  print (label ^ ": " ^ String.concatWith " " (map Bool.toString truths) ^ "\n")

(* The compiler cannot know this, so what depends on it is on the heap. *)
val n = 1000 + length (CommandLine.arguments ())
val text = CharVector.tabulate (n, fn _ => #"x")
datatype chain = Link of string * chain option ref
val cycle as Link (_, next) = Link (text, ref NONE)
val () = next := SOME cycle

val () = print (IntInf.toString (MLton.size text) ^ " " ^ IntInf.toString (MLton.size n) ^ "\n")
val () =
  show "sharing counts once"
    [MLton.size [text, text, text] < 1200, MLton.size [text, text ^ "."] > 2000]
val () =
  show "a cycle ends"
    [ MLton.size cycle > 1000, MLton.size cycle < 1200
    , case !next of SOME (Link (found, _)) => found = text | NONE => false ]

val collections = Statistics.numCopyingGCs ()
val () = MLton.GC.collect ()
val () =
  show "statistics"
    [ Statistics.numCopyingGCs () > collections, Statistics.lastBytesLive () > 1000
    , Statistics.maxBytesLive () >= Statistics.lastBytesLive (), Statistics.bytesAllocated () > 2000, size text = n ]

val {self, children, ...} = MLton.Rusage.rusage ()
val () = show "rusage" [Time.>= (#utime self, Time.zeroTime), #utime children = Time.zeroTime]

local open MLton.Rlimit in
  val () = set (coreFileSize, {hard = #hard (get coreFileSize), soft = RLim.castFromSysWord 0w0})
  val () = show "rlimit" [RLim.castToSysWord (#soft (get coreFileSize)) = 0w0]
end

val (name, out) = MLton.TextIO.mkstemps {prefix = "scratch", suffix = ".txt"}
val () = (TextIO.output (out, "abc"); TextIO.flushOut out)
val () =
  show "mkstemps"
    [ String.isSuffix ".txt" name
    , Posix.FileSys.ST.size (Posix.FileSys.fstat (MLton.TextIO.outFd out)) = 3 ]

val stream =
  MLton.TextIO.newIn
    (Posix.FileSys.openf (name, Posix.FileSys.O_RDONLY, Posix.FileSys.O.flags []), name)
val () = show "newIn" [TextIO.inputAll stream = "abc"]
val () = OS.FileSys.remove name

val pointer = MLton.Pointer.add (MLton.Pointer.null, 0w24)
val () =
  show "pointers"
    [MLton.Pointer.diff (MLton.Pointer.sub (pointer, MLton.Pointer.sizeofPointer), MLton.Pointer.null) = 0w16]
