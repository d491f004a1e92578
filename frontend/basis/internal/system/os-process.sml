structure OSProcess =
struct
  (* As `waitpid` reports it: a signal in the low seven bits, or else an exit code in the next byte. *)
  datatype status = Status of int32

  val success = Status 0
  val failure = Status 0x100
  fun isSuccess status = status = success

  (* A process cannot exit with the status of one that was killed, so that becomes a failure. *)
  fun exitCode (Status status) = if status mod 0x100 = 0 then status div 0x100 else 1

  fun system command =
    Status (Libc.check ((_import "system" : string -> int32;) (Libc.terminated command)))

  val atExit = LostOutput.atExit
  val getEnv = Environment.find
  fun sleep time = if Time.> (time, Time.zeroTime) then CTime.sleepUntil (CTime.deadline time) else ()

  (* The calls before these do not return, but their types do not say so. *)
  fun exit status = (Finish.exit (Libc.widen (exitCode status)); raise Fail "exit")
  fun exitAtOnce code = ((_import "_exit" : int32 -> unit;) code; raise Fail "exit")
  fun terminate status = exitAtOnce (exitCode status)
end
