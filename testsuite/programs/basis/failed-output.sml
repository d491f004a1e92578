(* test: native *)
(* A lasting failure is raised once, and `closeOut` gives the descriptor back in spite of it. *)

fun attempt (label, action) =
  print (label ^ ((action (); ": done\n") handle IO.Io _ => ": failed\n" | OS.SysErr _ => ": closed\n"))

fun trial (label, prepare) =
  let
    val {infd, outfd} = Posix.IO.pipe ()
    val pipe = (Posix.IO.setfl (outfd, Posix.IO.O.nonblock); MLton.TextIO.newOut (outfd, "<pipe>"))
    val full = TextIO.openOut "/dev/full"
    val descriptor = MLton.TextIO.outFd full
  in
    print (label ^ "\n");
    app prepare [pipe, full];
    TextIO.output (pipe, CharVector.tabulate (200000, fn _ => #"x"));
    Posix.IO.close infd;
    attempt ("flush of a backlog", fn () => TextIO.flushOut pipe);
    attempt ("again", fn () => TextIO.flushOut pipe);
    TextIO.output (full, "x");
    attempt ("close", fn () => TextIO.closeOut full);
    attempt ("its descriptor", fn () => ignore (Posix.IO.getfd descriptor));
    attempt ("again", fn () => TextIO.closeOut full)
  end

fun viaWriter out =
  TextIO.setOutstream
    (out, TextIO.StreamIO.mkOutstream (TextIO.StreamIO.getWriter (TextIO.getOutstream out)))

val () = MLton.Signal.setHandler (Posix.Signal.pipe, MLton.Signal.Handler.ignore)
val () = app trial [("plain", ignore), ("functional", ignore o TextIO.getOutstream), ("writer", viaWriter)]
