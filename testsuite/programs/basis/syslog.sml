(* test: native *)
(* test: annotation allowFFI true *)
(* The program stands in for C's three functions, so nothing reaches the system's log. *)

structure P = MLton.Pointer
fun text pointer =
  let fun from i = case P.getWord8 (pointer, i) of 0w0 => [] | byte => Byte.byteToChar byte :: from (i + 1)
  in implode (from 0)
  end
fun say words = print (String.concatWith " " words ^ "\n")

val name = ref P.null
val () = (_export "openlog" : (P.t * Int32.int * Int32.int -> unit) -> unit;) (fn (given, flags, facility) =>
  (name := given; say ["open", Int32.toString flags, Int32.toString facility]))
val () = (_export "syslog" : (Int32.int * P.t * P.t -> unit) -> unit;) (fn (level, _, _) =>
  say [text (!name), Int32.toString level])
val () = (_export "closelog" : (unit -> unit) -> unit;) (fn () => say ["close"])

open MLton.Syslog
val () = openlog ("tool" ^ Int.toString 1, [PID, CONS, PID], LOCAL3)
val () = if !name = P.null then raise Fail "C's own functions are in use" else ()
val () = (MLton.GC.collect (); log (WARNING, "100%s"); closelog ())
