(* Imperative text streams on files, across the boundaries of their buffers. *)

open TextIO

fun show label text = print (label ^ ": " ^ (text () handle e => exnMessage e) ^ "\n")
fun quote text = "\"" ^ String.toString text ^ "\""
fun option NONE = "NONE" | option (SOME text) = quote text
fun write (opener, text) =
  let val out = opener "text-io.tmp" in output (out, text); closeOut out end

val () = write (openOut, "one\n\ntwo")
val () = write (openAppend, " three")
val stream = openIn "text-io.tmp"

val () = show "lookahead" (fn () => option (Option.map str (lookahead stream)))
val () = show "inputN" (fn () => quote (inputN (stream, 2)) ^ quote (inputN (stream, 0)))
val () = show "negative inputN" (fn () => inputN (stream, ~1))
val () = show "lines" (fn () =>
  String.concatWith " " (List.tabulate (4, fn _ => option (inputLine stream))))
val () = write (openAppend, "more")
val () = show "inputLine stays at the end" (fn () => option (inputLine stream))
val () = show "input passes it" (fn () => quote (input stream) ^ quote (inputAll stream))
val () = closeIn stream
val () = show "closed input is empty" (fn () =>
  quote (input stream) ^ Bool.toString (endOfStream stream))
val () = show "missing" (fn () => inputAll (openIn "no-such-file"))

val out = openOut "text-io.tmp"
val long = CharVector.tabulate (70000, fn i => chr (ord #"a" + i mod 26))
val () = (CharVector.app (fn c => output1 (out, c)) long; output (out, "\n" ^ long))
val () = (outputSubstr (out, Substring.substring ("<\n42 x>", 1, 5)); closeOut out; closeOut out)
val () = show "closed output" (fn () => (output1 (out, #"x"); "written"))

val stream = openIn "text-io.tmp"
val () = show "a long line" (fn () => Bool.toString (inputLine stream = SOME (long ^ "\n")))
val () = show "by characters" (fn () =>
  Bool.toString (CharVector.all (fn c => input1 stream = SOME c) long))
val () = show "a failed scan takes nothing" (fn () =>
  option (Option.map Bool.toString (scanStream Bool.scan stream)))
val () = show "scanStream" (fn () =>
  option (Option.map Int.toString (scanStream (Int.scan StringCvt.DEC) stream)))
val () = show "after scanning" (fn () => option (Option.map str (input1 stream)))
val () = closeIn stream
val () = show "closing drops what was read ahead" (fn () => quote (inputAll stream))
val () = show "openString" (fn () => option (inputLine (openString "no newline")))
