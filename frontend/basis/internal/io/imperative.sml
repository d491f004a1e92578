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
  fun current (Outstream cell) = !cell
  fun flushOut stream = StreamIO.flushOut (current stream)
  fun getOutstream stream = (flushOut stream; current stream)
  fun setOutstream (stream as Outstream cell, next) = (flushOut stream; cell := next)

  fun advance read (Instream cell) =
    let val (result, rest) = read (!cell) in cell := rest; result end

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
  fun endOfStream stream = StreamIO.endOfStream (getInstream stream)

  (* A closed functional stream still gives what it had read, and a closed imperative one must not. *)
  fun closeIn stream =
    let fun discard () = (ignore (inputAll stream); if endOfStream stream then () else discard ())
    in StreamIO.closeIn (getInstream stream); discard ()
    end

  fun output (stream, vector) = StreamIO.output (current stream, vector)
  fun output1 (stream, x) = StreamIO.output1 (current stream, x)
  fun closeOut stream = StreamIO.closeOut (current stream)
  fun getPosOut stream = StreamIO.getPosOut (current stream)
  fun setPosOut (stream, position) = setOutstream (stream, StreamIO.setPosOut position)
end
