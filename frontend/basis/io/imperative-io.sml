functor ImperativeIO (
  structure StreamIO : STREAM_IO
  structure Vector : MONO_VECTOR
  structure Array : MONO_ARRAY
  sharing type StreamIO.elem = Vector.elem = Array.elem
  sharing type StreamIO.vector = Vector.vector = Array.vector) : IMPERATIVE_IO =
  Imperative (StreamIO)
