structure JSONStreamPrinter = JSONOutput (TextIO)

structure JSONPrinter :
sig
  val print : TextIO.outstream * JSON.value -> unit
  val print' : {strm : TextIO.outstream, pretty : bool} -> JSON.value -> unit
end =
struct
  fun print' target json =
    let val printer = JSONStreamPrinter.new' target
    in JSONStreamPrinter.value (printer, json); JSONStreamPrinter.close printer end

  fun print (stream, json) = print' {strm = stream, pretty = false} json
end
