structure JSONBufferPrinter =
  JSONOutput (type outstream = CharBuffer.buf val output = CharBuffer.addVec)
