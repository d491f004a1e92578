(* Joins the plain streams of `FileInput` and `FileOutput` to the stack of functional streams. The
   result is most of `TextIO` or of `BinIO`, whose vectors are strings underneath. *)

functor FileStreams (
  structure Elements : STREAM_ELEMENTS
  val vectorRange : Elements.PrimIO.vector_slice -> string * int64 * int64
  val arrayRange : Elements.PrimIO.array_slice -> char array * int64 * int64) =
struct
  structure StreamIO = Streams (Elements)
  structure Cells = Imperative (StreamIO)
  structure Descriptors = DescriptorIO (
    structure PrimIO = Elements.PrimIO
    val vectorRange = vectorRange
    val arrayRange = arrayRange)

  type vector = StreamIO.vector
  type elem = StreamIO.elem
  type instream = FileInput.instream
  type outstream = FileOutput.outstream

  val toVector = Descriptors.toVector
  val toString = _prim "identity" : vector -> string
  val toChar = _prim "identity" : elem -> char

  val openIn = FileInput.openIn
  val canInput = FileInput.canInput
  val closeIn = FileInput.closeIn
  val endOfStream = FileInput.endOfStream
  fun input stream = toVector (FileInput.input stream)
  fun inputN (stream, n) = toVector (FileInput.inputN (stream, n))
  fun inputAll stream = toVector (FileInput.inputAll stream)

  val toElement = _prim "identity" : char option -> elem option
  (*@inline*)
  fun input1 stream = toElement (FileInput.input1 stream)
  (*@inline*)
  fun lookahead stream = toElement (FileInput.lookahead stream)

  val openOut = FileOutput.openOut
  val openAppend = FileOutput.openAppend
  val flushOut = FileOutput.flushOut
  val closeOut = FileOutput.closeOut
  fun output (stream, vector) = FileOutput.output (stream, toString vector)
  fun output1 (stream, x) = FileOutput.output1 (stream, toChar x)

  (* How a redirection carries its functional stream. *)
  exception InputCell of Cells.instream
  exception OutputCell of Cells.outstream

  fun inputRedirection functional : FileInput.redirection =
    let
      val cell = Cells.mkInstream functional
      fun inputLine () =
        case StreamIO.inputLineEndingWith (toVector "\n") (Cells.getInstream cell) of
          SOME (line, rest) => (Cells.setInstream (cell, rest); SOME (toString line))
        | NONE => NONE
    in
      { input = fn () => toString (Cells.input cell)
      , input1 = fn () => Option.map toChar (Cells.input1 cell)
      , inputN = fn n => toString (Cells.inputN (cell, n))
      , inputAll = fn () => toString (Cells.inputAll cell)
      , inputLine = inputLine
      , canInput = fn n => Cells.canInput (cell, n)
      , lookahead = fn () => Option.map toChar (Cells.lookahead cell)
      , close = fn () => Cells.closeIn cell
      , stream = InputCell cell }
    end

  fun outputRedirection functional : FileOutput.redirection =
    let val cell = Cells.mkOutstream functional
    in
      { write = fn text => Cells.output (cell, toVector text)
      , flush = fn () => Cells.flushOut cell
      , close = fn () => Cells.closeOut cell
      , stream = OutputCell cell }
    end

  fun mkInstream functional = FileInput.fromRedirection (inputRedirection functional)
  fun mkOutstream functional = FileOutput.fromRedirection (outputRedirection functional)

  fun setInstream (stream as FileInput.Instream {state, ...}, functional) =
    FileInput.exclusively (stream, fn () =>
      case !state of
        FileInput.Redirected {stream = InputCell cell, ...} => Cells.setInstream (cell, functional)
      | _ => FileInput.redirect (stream, inputRedirection functional))

  fun setOutstream (stream as FileOutput.Outstream {state, ...}, functional) =
    FileOutput.exclusively (stream, fn () =>
      case !state of
        FileOutput.Redirected {stream = OutputCell cell, ...} => Cells.setOutstream (cell, functional)
      | _ => FileOutput.redirect (stream, outputRedirection functional))

  (* The functional stream that goes on from where a plain one is. *)
  fun continueInput (stream as FileInput.Instream {name, descriptor, state, ...}) =
    let
      val unread = FileInput.takeBuffered stream
      fun onDescriptor atEnd =
        StreamIO.resume
          { reader = Descriptors.reader {descriptor = descriptor, name = name, blockingMode = true}
          , data = toVector unread
          , position =
              Option.map (fn offset => Descriptors.toPosition (offset - RawString.length unread))
                (Descriptors.offset descriptor)
          , atEnd = atEnd }
    in
      case !state of
        FileInput.Open => onDescriptor false
      | FileInput.AtEnd => onDescriptor true
      | _ => StreamIO.mkInstream (Elements.PrimIO.nullRd (), toVector unread)
    end

  fun continueOutput (stream as FileOutput.Outstream {name, descriptor, ...}) =
    case FileOutput.bufferMode stream of
      SOME mode =>
        let
          val file = FileOutput.fromDescriptor (descriptor, name)
          val hasLines = Elements.isNewline ((_prim "identity" : char -> elem) #"\n")
          fun effective IO.LINE_BUF = if hasLines then IO.LINE_BUF else IO.BLOCK_BUF
            | effective mode = mode
        in
          StreamIO.overPlain
            ( Descriptors.writer
                { descriptor = descriptor, name = name, blockingMode = true
                , chunkSize = Descriptors.chunkSize }
            , mode
            , { file = file, output = fn vector => output (file, vector)
              , output1 = fn x => output1 (file, x)
              , setBufferMode = fn mode => FileOutput.setBufferMode (file, effective mode) } )
        end
    | NONE =>
        let val closed = StreamIO.mkOutstream (Elements.PrimIO.nullWr (), IO.NO_BUF)
        in StreamIO.closeOut closed; closed
        end

  fun getInstream (stream as FileInput.Instream {state, ...}) =
    FileInput.exclusively (stream, fn () =>
      case !state of
        FileInput.Redirected {stream = InputCell cell, ...} => Cells.getInstream cell
      | _ =>
          let val functional = continueInput stream
          in setInstream (stream, functional); functional
          end)

  fun getOutstream (stream as FileOutput.Outstream {state, ...}) =
    FileOutput.exclusively (stream, fn () =>
      case !state of
        FileOutput.Redirected {stream = OutputCell cell, ...} => Cells.getOutstream cell
      | _ =>
          let val functional = continueOutput stream
          in setOutstream (stream, functional); functional
          end)

  fun getPosOut stream = StreamIO.getPosOut (getOutstream stream)
  fun setPosOut (stream, position) = setOutstream (stream, StreamIO.setPosOut position)

  (* The descriptor under a stream, for `MLton.TextIO`. *)
  fun required (SOME (Descriptor.IODesc descriptor), _) = descriptor
    | required (NONE, function) =
        raise IO.Io {name = "<stream>", function = function, cause = Fail "no file descriptor"}

  fun inputDescriptor (stream as FileInput.Instream {descriptor, state, ...}) =
    case !state of
      FileInput.Open => descriptor
    | FileInput.AtEnd => descriptor
    | _ => required (StreamIO.inputDescriptor (getInstream stream), "inFd")

  fun outputDescriptor (stream as FileOutput.Outstream {descriptor, ...}) =
    case FileOutput.bufferMode stream of
      SOME _ => descriptor
    | NONE => required (StreamIO.outputDescriptor (getOutstream stream), "outFd")
end
