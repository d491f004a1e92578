(* In 1997 an empty line marked the end, and `StreamIO.inputAll` gave no stream back. *)

structure IO = struct open IO exception TerminatedStream end

structure TextIO =
struct
  open TextIO
  val inputLine = fn stream => getOpt (inputLine stream, "")

  structure StreamIO =
  struct
    open StreamIO
    val inputAll = fn stream => #1 (inputAll stream)
    val inputLine = fn stream => getOpt (inputLine stream, ("", stream))
  end
end

structure BinIO =
struct
  open BinIO
  structure StreamIO = struct open StreamIO val inputAll = fn stream => #1 (inputAll stream) end
end
