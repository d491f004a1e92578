(* test: native *)
(* test: arguments one two *)
(* CommandLine, Posix.ProcEnv and Posix.SysDB. *)

open Posix.ProcEnv

fun show label text =
  print (label ^ ": " ^ (text () handle OS.SysErr (_, SOME error) => OS.errorName error) ^ "\n")

val () = show "arguments" (fn () => String.concatWith "," (CommandLine.arguments ()))
val () = MLton.ProcEnv.setenv {name = "FLINT_TEST", value = "a=b"}
val () = show "getEnv" (fn () =>
  valOf (OS.Process.getEnv "FLINT_TEST") ^ " " ^ getOpt (getenv "FLINT_TES", "unset"))
val () = show "environ" (fn () =>
  Bool.toString (List.exists (fn entry => entry = "FLINT_TEST=a=b") (environ ())))
val () = show "uname" (fn () => #2 (valOf (List.find (fn (key, _) => key = "sysname") (uname ()))))
val () = show "page size" (fn () => SysWord.fmt StringCvt.DEC (sysconf "PAGESIZE"))
val () = show "an unknown variable" (fn () => SysWord.toString (sysconf "NONSENSE"))
val () = show "processes" (fn () => Bool.toString (getpid () <> getppid ()))
val () = show "user 0" (fn () => Posix.SysDB.Passwd.name (Posix.SysDB.getpwuid (wordToUid 0w0)))
val () = show "group root" (fn () =>
  SysWord.toString (gidToWord (Posix.SysDB.Group.gid (Posix.SysDB.getgrnam "root"))))
