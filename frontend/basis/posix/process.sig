signature POSIX_PROCESS =
sig
  eqtype signal
  eqtype pid

  val wordToPid : word64 -> pid
  val pidToWord : pid -> word64

  val fork : unit -> pid option
  val exec : string * string list -> 'a
  val exece : string * string list * string list -> 'a
  val execp : string * string list -> 'a

  datatype waitpid_arg = W_ANY_CHILD | W_CHILD of pid | W_SAME_GROUP | W_GROUP of pid
  datatype exit_status =
    W_EXITED | W_EXITSTATUS of word8 | W_SIGNALED of signal | W_STOPPED of signal

  val fromStatus : OS.Process.status -> exit_status

  structure W :
  sig
    include BIT_FLAGS
    val untraced : flags
  end

  val wait : unit -> pid * exit_status
  val waitpid : waitpid_arg * W.flags list -> pid * exit_status
  val waitpid_nh : waitpid_arg * W.flags list -> (pid * exit_status) option
  val exit : word8 -> 'a

  datatype killpid_arg = K_PROC of pid | K_SAME_GROUP | K_GROUP of pid

  val kill : killpid_arg * signal -> unit
  val alarm : Time.time -> Time.time
  val pause : unit -> unit
  val sleep : Time.time -> Time.time
end
