(* Functional streams, with the few extra operations that `TextIO` and `BinIO` need. *)

functor Streams (Elements : STREAM_ELEMENTS) =
struct
  type elem = Elements.PrimIO.elem
  type vector = Elements.PrimIO.vector
  type reader = Elements.PrimIO.reader
  type writer = Elements.PrimIO.writer
  type pos = Elements.PrimIO.pos

  structure Input = InputStreams (Elements)
  structure Output = OutputStreams (Elements)
  open Input Output
end
