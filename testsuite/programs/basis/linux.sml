(* test: native *)
(* Files that the kernel generates, abstract socket addresses, and the names of limits. *)

fun show label f = print (label ^ ": " ^ (f () handle OS.SysErr (text, _) => text) ^ "\n")

fun avail path =
  let val (TextPrimIO.RD {avail, ...}, _) = TextIO.StreamIO.getReader (TextIO.getInstream (TextIO.openIn path))
  in case avail () of SOME n => Int.toString n | NONE => "unknown"
  end
fun create (path, text) = let val out = TextIO.openOut path in TextIO.output (out, text); TextIO.closeOut out end
val () = app create [("empty", ""), ("short", "abc")]
val () = app (fn path => show path (fn () => avail path))
  ["/proc/self/status", "/proc/self/cmdline", "/proc/cpuinfo", "empty", "short"]

val name = "\000flint\000" ^ SysWord.toString (Posix.Process.pidToWord (Posix.ProcEnv.getpid ()))
val server : Socket.passive UnixSock.stream_sock = UnixSock.Strm.socket ()
val client : Socket.active UnixSock.stream_sock = UnixSock.Strm.socket ()
val () = (Socket.bind (server, UnixSock.toAddr name); Socket.listen (server, 1); Socket.connect (client, UnixSock.toAddr name))
val () = show "abstract" (fn () => Bool.toString (UnixSock.fromAddr (Socket.Ctl.getPeerName client) = name))
val () = show "same" (fn () => Bool.toString (Socket.sameAddr (Socket.Ctl.getSockName server, UnixSock.toAddr name)))
val () = show "unnamed" (fn () => UnixSock.fromAddr (#2 (Socket.accept server)))
val () = app (fn n => show (Int.toString n ^ " bytes") (fn () =>
  Int.toString (size (UnixSock.fromAddr (UnixSock.toAddr (CharVector.tabulate (n, fn _ => #"\000"))))))) [108, 109]

val () = app (fn name => show name (fn () => SysWord.fmt StringCvt.DEC (Posix.ProcEnv.sysconf name)))
  ["BC_BASE_MAX", "RE_DUP_MAX", "THREAD_KEYS_MAX", "MQ_PRIO_MAX", "NO_SUCH_NAME"]
val () = show "2_SYMLINKS" (fn () => SysWord.toString (valOf (Posix.FileSys.pathconf (".", "2_SYMLINKS"))))
