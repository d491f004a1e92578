structure PosixProcess =
struct
  open PosixTypes Libc

  fun wordToPid word = Pid (fromWord word)
  fun pidToWord (Pid process) = toWord process

  fun fork () =
    case check ((_import "fork" : unit -> int32;) ()) of 0 => NONE | child => SOME (Pid child)

  (* The call returns only if it has failed. *)
  fun replace (call : string * record -> int32) (path, arguments) =
    withStrings (arguments, fn arguments => (ignore (call (terminated path, arguments)); fail ()))

  fun exec command = replace (_import "execv" : string * record -> int32;) command
  fun execp command = replace (_import "execvp" : string * record -> int32;) command

  fun exece (path, arguments, environment) =
    withStrings (environment, fn environment =>
      let val execve = _import "execve" : string * record * record -> int32;
      in replace (fn (path, arguments) => execve (path, arguments, environment)) (path, arguments)
      end)

  datatype waitpid_arg = W_ANY_CHILD | W_CHILD of pid | W_SAME_GROUP | W_GROUP of pid
  datatype exit_status =
    W_EXITED | W_EXITSTATUS of word8 | W_SIGNALED of signal | W_STOPPED of signal

  fun fromStatus (OSProcess.Status status) =
    case (andb (status, 0x7F), andb (status div 0x100, 0xFF)) of
      (0, 0) => W_EXITED
    | (0, code) => W_EXITSTATUS ((_prim "zext" : int32 -> word8) code)
    | (0x7F, signal) => W_STOPPED (Signal signal)
    | (signal, _) => W_SIGNALED (Signal signal)

  structure W =
  struct
    structure Bits = BitFlags (val all : int32 = 0x2)
    open Bits
    val untraced = Flags 0x2
  end

  (* The process is zero if `options` says not to wait, and no child is ready. *)
  fun await (children, options) =
    let
      val status = record 4
      val target =
        case children of
          W_ANY_CHILD => ~1
        | W_CHILD (Pid child) => child
        | W_SAME_GROUP => 0
        | W_GROUP (Pid group) => ~group
      val waitpid = _import "waitpid" : int32 * record * int32 -> int32;
      val process = retry (fn () => waitpid (target, status, options))
    in
      (Pid process, OSProcess.Status (get32 (status, 0)))
    end

  fun waitpid (children, flags) =
    let val (process, status) = await (children, W.bits (W.flags flags))
    in (process, fromStatus status)
    end

  fun wait () = waitpid (W_ANY_CHILD, [])

  fun waitpid_nh (children, flags) =
    case waitpid (children, W.Flags 0x1 (* WNOHANG *) :: flags) of
      (Pid 0, _) => NONE
    | result => SOME result

  fun exit code = OSProcess.exitAtOnce ((_prim "zext" : word8 -> int32) code)

  datatype killpid_arg = K_PROC of pid | K_SAME_GROUP | K_GROUP of pid

  fun kill (victims, Signal signal) =
    let
      val target =
        case victims of
          K_PROC (Pid process) => process
        | K_SAME_GROUP => 0
        | K_GROUP (Pid group) => ~group
    in
      succeed ((_import "kill" : int32 * int32 -> int32;) (target, signal))
    end

  fun alarm time =
    let val seconds = CTime.toSeconds time
    in
      if seconds < 0 orelse seconds > 0x7FFFFFFF then invalid ()
      else CTime.fromSeconds (widen ((_import "alarm" : int32 -> int32;) (truncate seconds)))
    end

  fun pause () = ignore ((_import "pause" : unit -> int32;) ())
  val sleep = CTime.sleep
end
