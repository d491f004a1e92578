(* What `IMPERATIVE_IO` and `TEXT_IO` share. The second cannot include the first, because it gives
   `StreamIO` a larger signature. *)
signature IMPERATIVE_OPERATIONS =
sig
  type vector
  type elem
  type instream
  type outstream

  val input : instream -> vector
  val input1 : instream -> elem option
  val inputN : instream * int -> vector
  val inputAll : instream -> vector
  val canInput : instream * int -> int option
  val lookahead : instream -> elem option
  val closeIn : instream -> unit
  val endOfStream : instream -> bool

  val output : outstream * vector -> unit
  val output1 : outstream * elem -> unit
  val flushOut : outstream -> unit
  val closeOut : outstream -> unit
end
