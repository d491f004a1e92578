(* Tells the runtime of output that is lost, or would be if the program ended at once. However the
   program ends, the runtime prints each notice that is posted, and makes the status 1. *)

structure LostOutput =
struct
  (* One of the runtime's buffers, whose text is pending while it is posted. *)
  datatype notice = Notice of {buffer : char array, length : int64}

  fun notice (name, reason) =
    let
      val text = RawString.concat ["cannot write to ", name, " at exit: ", reason, "\n"]
      val length = RawString.length text
      val buffer = (_prim "sys.buffer_open" : int64 * int64 -> char array) (~1, length)
    in
      RawString.copy (buffer, 8, text, 0, length);
      Notice {buffer = buffer, length = length}
    end

  fun post (Notice {buffer, length}) = FileOutput.setPending (buffer, length)
  fun withdraw (Notice {buffer, ...}) = FileOutput.setPending (buffer, 0)

  fun reason (SystemError.SysErr (text, _)) = text
    | reason (IO.Io {cause, ...}) = reason cause
    | reason cause = ExceptionText.message cause handle _ => ExceptionText.name cause

  fun report (name, cause) = post (notice (name, reason cause))

  fun flushes function =
    function = "flushOut" orelse function = "closeOut" orelse function = "getWriter"
    orelse function = "setBufferMode" orelse function = "getPosOut" orelse function = "setPosOut"

  (* Whether some output will never arrive, if this operation fails and is not repeated. *)
  fun isLoss ("output", _) = true
    | isLoss ("output1", _) = true
    | isLoss (_, IO.ClosedStream) = false
    | isLoss (_, IO.RandomAccessNotSupported) = false
    | isLoss (function, cause) = flushes function andalso not (Descriptor.isTransient cause)

  (* An exception that escapes an action at exit is ignored, but a loss of output must not be. *)
  fun atExit action =
    Finish.atExit (fn () =>
      action ()
      handle IO.Io {name, function, cause} => if isLoss (function, cause) then report (name, cause) else ())
end
