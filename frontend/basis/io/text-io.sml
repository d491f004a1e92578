signature TEXT_IO =
sig
  structure StreamIO : TEXT_STREAM_IO
    where type reader = TextPrimIO.reader
    where type writer = TextPrimIO.writer
    where type pos = TextPrimIO.pos
  include IMPERATIVE_OPERATIONS
    where type vector = StreamIO.vector
    where type elem = StreamIO.elem

  val mkInstream : StreamIO.instream -> instream
  val getInstream : instream -> StreamIO.instream
  val setInstream : instream * StreamIO.instream -> unit
  val mkOutstream : StreamIO.outstream -> outstream
  val getOutstream : outstream -> StreamIO.outstream
  val setOutstream : outstream * StreamIO.outstream -> unit
  val getPosOut : outstream -> StreamIO.out_pos
  val setPosOut : outstream * StreamIO.out_pos -> unit

  val inputLine : instream -> string option
  val outputSubstr : outstream * Substring.substring -> unit
  val openIn : string -> instream
  val openOut : string -> outstream
  val openAppend : string -> outstream
  val openString : string -> instream
  val stdIn : instream
  val stdOut : outstream
  val stdErr : outstream
  val print : string -> unit
  val scanStream :
    ((char, StreamIO.instream) StringCvt.reader -> ('a, StreamIO.instream) StringCvt.reader)
    -> instream -> 'a option
end

structure TextIO :> TEXT_IO =
struct
  open TextFiles

  structure StreamIO =
  struct
    open StreamIO
    fun inputLine stream = inputLineEndingWith "\n" stream
    val outputSubstr = outputSlice
  end

  val inputLine = FileInput.inputLine
  val openString = FileInput.openString
  val stdIn = FileInput.stdIn
  val stdOut = FileOutput.stdOut
  val stdErr = FileOutput.stdErr
  val print = FileOutput.print

  fun outputSubstr (stream, text) = output (stream, VectorSlice.vector text)

  fun scanStream scan stream =
    FileInput.exclusively (stream, fn () =>
      case scan StreamIO.input1 (getInstream stream) of
        SOME (value, rest) => (setInstream (stream, rest); SOME value)
      | NONE => NONE)
end
