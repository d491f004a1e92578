(* test: native *)
(* Posix.IO, Posix.Error, Posix.TTY, flags, and polling. *)

open Posix.IO
structure P = Posix.FileSys

fun show label text =
  print
    (label ^ ": " ^ (text () handle OS.SysErr (_, SOME error) => Posix.Error.errorName error) ^ "\n")
fun truths list = String.concatWith " " (map Bool.toString list)
fun write (fd, text) =
  ignore (writeVec (fd, Word8VectorSlice.slice (Byte.stringToBytes ("." ^ text), 1, NONE)))
fun read fd = Byte.bytesToString (readVec (fd, 100))

val {infd, outfd} = pipe ()
fun isReadable () =
  not
    (null
       (OS.IO.poll ([OS.IO.pollIn (valOf (OS.IO.pollDesc (P.fdToIOD infd)))], SOME Time.zeroTime)))

val () = show "poll" (fn () => truths [isReadable (), (write (outfd, "hello"); isReadable ())])
val () = show "through a copy" (fn () => let val copy = dup infd in read copy before close copy end)
val () = show "would block" (fn () => (setfl (infd, O.nonblock); read infd))
val () = show "getfl" (fn () =>
  let val (flags, mode) = getfl infd in truths [flags = O.nonblock, mode = O_RDONLY] end)
val () = show "cloexec" (fn () =>
  truths [getfd infd = FD.cloexec, (setfd (infd, FD.cloexec); getfd infd = FD.cloexec)])
val () = show "a pipe has no position" (fn () => Position.toString (lseek (infd, 0, SEEK_CUR)))
val () = show "a pipe is no terminal" (fn () => (ignore (Posix.TTY.TC.getattr infd); "it is"))

val stream =
  TextIO.mkInstream
    (TextIO.StreamIO.mkInstream (mkTextReader {fd = infd, name = "pipe", initBlkMode = false}, ""))
val () = show "canInput" (fn () => truths [isSome (TextIO.canInput (stream, 1))])
val () = show "as a stream" (fn () => (write (outfd, "last"); close outfd; TextIO.inputAll stream))
val () = show "closed twice" (fn () => (close outfd; "done"))

val file = P.createf ("posix-io.tmp", O_RDWR, P.O.trunc, P.S.irwxu)
val () = show "lseek" (fn () =>
  (write (file, "abcdef"); ignore (lseek (file, ~2, SEEK_END)); read file))

val lock = FLock.flock {ltype = F_WRLCK, whence = SEEK_SET, start = 1, len = 2, pid = NONE}
val _ = setlk (file, lock)
val parent = Posix.ProcEnv.getpid ()
val () =
  case Posix.Process.fork () of
    SOME _ => ignore (Posix.Process.wait ())
  | NONE =>
      let val found = getlk (file, lock)
      in
        show "locked" (fn () => truths [FLock.pid found = SOME parent, FLock.len found = 2]);
        Posix.Process.exit 0w0
      end

val () = show "flags" (fn () =>
  let open P.S
  in
    truths
      [ allSet (irusr, irwxu), anySet (irwxg, irwxu), clear (iwusr, irwxu) = flags [irusr, ixusr]
      , intersect [] = all, fromWord 0wxFFFFF = all ]
  end)
val () = show "errors" (fn () =>
  String.concatWith " " [Posix.Error.errorName Posix.Error.toobig, Posix.Error.errorMsg (valOf (OS.syserror "noent"))])
val () = show "control characters" (fn () =>
  let open Posix.TTY.V in Char.toString (sub (update (cc [(eof, #"a")], [(eof, #"\^D")]), eof)) end)
val () = show "an error with no name" (fn () =>
  let val error = Posix.Error.fromWord 0w999
  in OS.errorName error ^ " " ^ truths [OS.syserror (OS.errorName error) = SOME error, isSome (OS.syserror "error2")]
  end)
