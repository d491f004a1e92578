(* Imperative streams as cells that hold functional ones. *)

functor Imperative (Functional : STREAM_IO) : IMPERATIVE_IO =
struct
  structure StreamIO = Functional

  type vector = StreamIO.vector
  type elem = StreamIO.elem

  datatype instream = Instream of StreamIO.instream ref
  datatype outstream = Outstream of StreamIO.outstream ref

  fun mkInstream stream = Instream (ref stream)
  fun getInstream (Instream cell) = !cell
  fun setInstream (Instream cell, stream) = cell := stream
  fun mkOutstream stream = Outstream (ref stream)
  fun getOutstream (Outstream cell) = !cell
  fun setOutstream (Outstream cell, stream) = cell := stream

  fun advance read (Instream cell) = let val (result, rest) = read (!cell) in cell := rest; result end

  fun input stream = advance StreamIO.input stream
  fun inputN (stream, n) = advance (fn current => StreamIO.inputN (current, n)) stream
  fun inputAll stream = advance StreamIO.inputAll stream

  (* At an end of file, `input` is what moves past it. *)
  fun input1 (stream as Instream cell) =
    case StreamIO.input1 (!cell) of
      SOME (x, rest) => (cell := rest; SOME x)
    | NONE => (ignore (input stream); NONE)

  fun lookahead stream = Option.map #1 (StreamIO.input1 (getInstream stream))
  fun canInput (stream, n) = StreamIO.canInput (getInstream stream, n)
  fun closeIn stream = StreamIO.closeIn (getInstream stream)
  fun endOfStream stream = StreamIO.endOfStream (getInstream stream)

  fun output (stream, vector) = StreamIO.output (getOutstream stream, vector)
  fun output1 (stream, x) = StreamIO.output1 (getOutstream stream, x)
  fun flushOut stream = StreamIO.flushOut (getOutstream stream)
  fun closeOut stream = StreamIO.closeOut (getOutstream stream)
  fun getPosOut stream = StreamIO.getPosOut (getOutstream stream)
  fun setPosOut (stream, position) = setOutstream (stream, StreamIO.setPosOut position)
end
