(* How a program ends. The compiler calls `normally` after the last declaration, and `uncaught` on an
   exception that escapes. Every program contains this code, so it uses little else. *)

structure Finish =
struct
  (* What `OS.Process.atExit` registered, newest first. *)
  val actions : (unit -> unit) list ref = ref []
  val exiting = ref false

  (* Flushes the streams over the program's own writers. The runtime flushes all others, and reports
     what is lost. *)
  val flushStreams : (unit -> unit) ref = ref (fn () => ())

  (* A task that exits keeps this, so that no other can. *)
  val lock : Exclusion.lock = ref 0

  fun atExit action =
    Exclusion.during (lock, fn () => if !exiting then () else actions := action :: !actions)

  (* Each action is removed before it runs, so one that calls `exit` does not run again. *)
  fun runActions () =
    case !actions of
      [] => ()
    | action :: rest => (actions := rest; action () handle _ => (); runActions ())

  (* What C's `atexit` registered can call the program back only from within an `_import`. *)
  fun stop status : unit =
    ( !flushStreams ()
    ; if Program.exportsFunctions () then
        (_import "exit" : int32 -> unit;) ((_prim "sext" : int64 -> int32) status)
      else ()
    ; (_prim "sys.exit" : int64 -> unit) status
    )

  fun exit status = (Exclusion.keep lock; exiting := true; runActions (); stop status)

  fun normally () = exit 0

  fun complain text =
    ignore
      ((_prim "sys.write_string" : int64 * string * int64 * int64 -> int64)
         (2, text, 0, RawString.length text))

  (* The line that shows an exception's argument, if the program has `ExceptionArgument`. *)
  val argument : (exn -> string) ref = ref (fn _ => "")

  fun describe exn =
    let
      val message = ExceptionText.message exn handle _ => ExceptionText.name exn
      val backtrace = (_prim "exn.backtrace" : exn * int64 -> string) (exn, 0)
    in
      complain (RawString.concat ["unhandled exception: ", message, "\n", !argument exn, backtrace])
    end

  fun report exn = (describe exn; exit 1)

  (* What `MLton.Exn.setTopLevelHandler` put in the place of `report`. It should not return. *)
  val handler : (exn -> unit) option ref = ref NONE

  fun uncaught exn =
    case !handler of
      NONE => report exn
    | SOME handler => ((handler exn; exit 1) handle other => report other)
end
