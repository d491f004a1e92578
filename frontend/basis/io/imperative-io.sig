signature IMPERATIVE_IO =
sig
  structure StreamIO : STREAM_IO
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
end
