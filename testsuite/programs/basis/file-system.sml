(* test: native *)
(* OS.FileSys, OS.IO and Posix.FileSys, in a directory of the test's own. *)

structure F = OS.FileSys and P = Posix.FileSys

fun show label text =
  print (label ^ ": " ^ (text () handle OS.SysErr (_, SOME error) => OS.errorName error) ^ "\n")
fun act label action = show label (fn () => (action (); "done"))
fun truths list = String.concatWith " " (map Bool.toString list)

val () = (F.mkDir "box"; F.chDir "box")
val _ = P.umask (P.S.flags [P.S.iwgrp, P.S.irwxo])
val file = P.creat ("a", P.S.flags [P.S.irwxu, P.S.irgrp, P.S.iwgrp, P.S.iroth])
val () =
  ( P.ftruncate (file, 100000)
  ; P.symlink {old = "a", new = "link"}
  ; P.link {old = "a", new = "twin"}
  )
val () = P.mkfifo ("fifo", P.S.irwxu)

val () = show "mode" (fn () => SysWord.fmt StringCvt.OCT (P.S.toWord (P.ST.mode (P.fstat file))))
val () = show "size and links" (fn () =>
  Position.toString (F.fileSize "link") ^ " " ^ Int.toString (P.ST.nlink (P.stat "a")))
val () = show "kinds" (fn () =>
  truths [F.isLink "link", F.isLink "a", F.isDir ".", P.ST.isFIFO (P.stat "fifo"), OS.IO.kind (P.fdToIOD file) = OS.IO.Kind.file])
val () = show "identity" (fn () =>
  truths [F.fileId "a" = F.fileId "twin", F.fileId "a" = F.fileId "link", F.fileId "a" = F.fileId "fifo"])
val () = show "paths" (fn () =>
  String.concatWith " " [F.readLink "link", F.realPath "../box/./link", OS.Path.file (F.getDir ())])
val () = show "time" (fn () =>
  (F.setTime ("a", SOME (Time.fromSeconds 86400)); Time.toString (F.modTime "twin")))
val () = show "access" (fn () =>
  truths [F.access ("a", [F.A_READ, F.A_EXEC]), F.access ("b", []), F.access ("a/b", [])])
val () = show "pathconf" (fn () => SysWord.fmt StringCvt.DEC (valOf (P.pathconf (".", "PIPE_BUF"))))
val () = act "exclusive" (fn () => ignore (P.createf ("a", P.O_WRONLY, P.O.excl, P.S.irwxu)))
val () = act "a NUL in a name" (fn () => F.remove "a\000b")
val () = act "not empty" (fn () => F.rmDir "../box")
val () = act "rename" (fn () => F.rename {old = "twin", new = "b"})

fun entries directory =
  case F.readDir directory of SOME name => name :: entries directory | NONE => []
val directory = F.openDir "."
val names = (ignore (entries directory); F.rewindDir directory; entries directory)
val () = show "entries" (fn () =>
  Int.toString (length names) ^ " " ^ truths (map (fn name => List.exists (fn found => found = name) names) ["a", "b", "link", "."]))
val () = (F.closeDir directory; F.closeDir directory)
val () = act "a closed directory" (fn () => ignore (F.readDir directory))
val () = act "clean up" (fn () =>
  (Posix.IO.close file; List.app F.remove names; F.chDir ".."; F.rmDir "box"))
