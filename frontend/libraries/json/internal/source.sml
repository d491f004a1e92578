signature JSON_SOURCE =
sig
  type source

  val openStream : TextIO.instream -> source
  val openFile : string -> source
  val openString : string -> source
  val close : source -> unit
end

structure JSONSource =
struct
  (* `owns` says whether closing the source closes the stream. *)
  datatype source =
    Source of {stream : TextIO.instream, owns : bool, line : int ref, isClosed : bool ref}

  fun new owns stream = Source {stream = stream, owns = owns, line = ref 1, isClosed = ref false}

  val openStream = new false
  val openFile = new true o TextIO.openIn
  val openString = new true o TextIO.openString

  fun close (Source {stream, owns, isClosed, ...}) =
    (isClosed := true; if owns then TextIO.closeIn stream else ())

  fun withFile (path, f) =
    let val source = openFile path
    in (f source handle error => (close source; raise error)) before close source end
end
