(* The initial basis of the Definition of 1990. *)

signature SML90 =
sig
  type instream
  type outstream

  exception Abs and Quot and Prod and Neg and Sum and Diff and Floor and Exp and Mod
  exception Sqrt and Ln and Ord and Interrupt
  exception Io of string

  val sqrt : real -> real
  val exp : real -> real
  val ln : real -> real
  val sin : real -> real
  val cos : real -> real
  val arctan : real -> real

  val ord : string -> int
  val chr : int -> string
  val explode : string -> string list
  val implode : string list -> string

  val std_in : instream
  val open_in : string -> instream
  val input : instream * int -> string
  val lookahead : instream -> string
  val end_of_stream : instream -> bool
  val close_in : instream -> unit
  val std_out : outstream
  val open_out : string -> outstream
  val output : outstream * string -> unit
  val close_out : outstream -> unit
end

structure SML90 :> SML90 =
struct
  type instream = TextIO.instream
  type outstream = TextIO.outstream

  exception Abs = Overflow and Quot = Overflow and Prod = Overflow and Neg = Overflow
  exception Sum = Overflow and Diff = Overflow and Floor = Overflow and Exp = Overflow
  exception Mod = Div
  exception Sqrt and Ln and Ord and Interrupt
  exception Io of string

  fun sqrt x = if x < 0.0 then raise Sqrt else Math.sqrt x
  fun exp x = valOf (Option.filter Real.isFinite (Math.exp x)) handle Option => raise Exp
  fun ln x = if x > 0.0 then Math.ln x else raise Ln
  val sin = Math.sin
  val cos = Math.cos
  val arctan = Math.atan

  fun ord "" = raise Ord
    | ord text = Char.ord (String.sub (text, 0))
  fun chr code = str (Char.chr code)
  fun explode text = CharVector.foldr (fn (c, rest) => str c :: rest) [] text
  val implode = concat

  fun opening openFile path = openFile path handle IO.Io _ => raise Io ("Cannot open " ^ path)

  val std_in = TextIO.stdIn
  val open_in = opening TextIO.openIn
  val input = TextIO.inputN
  fun lookahead stream = getOpt (Option.map str (TextIO.lookahead stream), "")
  val end_of_stream = TextIO.endOfStream
  val close_in = TextIO.closeIn

  val std_out = TextIO.stdOut
  val open_out = opening TextIO.openOut
  fun output operands =
    TextIO.output operands
    handle IO.Io {cause = IO.ClosedStream, ...} => raise Io "Output stream is closed"
         | failure as IO.Io _ => raise Io (exnMessage failure)
  val close_out = TextIO.closeOut
end
