(* test: native *)
(* Child processes, through OS.Process, Posix.Process, Unix and MLton.Process. *)

open Posix.Process
structure M = MLton.Process

fun show label text =
  print (label ^ ": " ^ (text () handle OS.SysErr (_, SOME error) => OS.errorName error) ^ "\n")
fun status W_EXITED = "exited"
  | status (W_EXITSTATUS code) = "exited with " ^ Word8.fmt StringCvt.DEC code
  | status (W_SIGNALED signal) =
      "killed by " ^ SysWord.fmt StringCvt.DEC (Posix.Signal.toWord signal)
  | status (W_STOPPED _) = "stopped"
fun await child = status (#2 (waitpid (W_CHILD child, [W.untraced])))
fun forked action = case fork () of SOME child => child | NONE => (action (); exit 0w0)

val () = show "system" (fn () => status (fromStatus (OS.Process.system "exit 3")))
val () = show "exece" (fn () =>
  await (forked (fn () => exece ("/bin/sh", ["sh", "-c", "exit $CODE"], ["CODE=7"]))))
val () = show "exec fails" (fn () => exec ("./no-such-program", []))

val sleeper = forked (fn () => ignore (sleep (Time.fromSeconds 60)))
val () = show "not yet" (fn () => Bool.toString (isSome (waitpid_nh (W_CHILD sleeper, []))))
val () = show "stop" (fn () => (kill (K_PROC sleeper, Posix.Signal.stop); await sleeper))
val () = show "kill" (fn () => (kill (K_PROC sleeper, Posix.Signal.kill); await sleeper))
val () = show "no children" (fn () => status (#2 (wait ())))

(* The second child must not inherit the first one's pipe, or the first never sees the end of it. *)
val (first, second) = (Unix.execute ("/bin/cat", []), Unix.execute ("/bin/cat", []))
  : (TextIO.instream, TextIO.outstream) Unix.proc * (BinIO.instream, BinIO.outstream) Unix.proc
val () = show "a filter" (fn () =>
  let val (from, to) = Unix.streamsOf first
  in TextIO.output (to, "round trip"); TextIO.closeOut to; TextIO.inputAll from
  end)
val () = show "reap, twice" (fn () =>
  String.concatWith " "
    (map (status o fromStatus) [Unix.reap first, Unix.reap first, Unix.reap second]))
val () = show "execute fails" (fn () =>
  status (fromStatus (Unix.reap (Unix.execute ("./no-such-program", [])))))

fun shell (command, stdin, stdout) =
  M.create
    { path = "/bin/sh", args = ["-c", command], env = NONE, stdin = stdin, stdout = stdout
    , stderr = M.Param.null }
val () = show "a pipeline" (fn () =>
  let
    val source = shell ("echo 20; echo noise >&2", M.Param.null, M.Param.pipe)
    val sink = shell ("read n; printf $((n + 1))", M.Param.child (M.getStdout source), M.Param.pipe)
  in
    String.concatWith " "
      [ TextIO.inputAll (M.Child.textIn (M.getStdout sink)), status (M.reap source)
      , status (M.reap sink) ]
  end)
val () = show "spawnp" (fn () => await (M.spawnp {file = "sh", args = ["sh", "-c", "exit 5"]}))
