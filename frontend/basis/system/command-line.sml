signature COMMAND_LINE =
sig
  val name : unit -> string
  val arguments : unit -> string list
end

structure CommandLine : COMMAND_LINE =
struct
  fun words () = RawString.terminatedFields ((_prim "sys.arguments" : unit -> string) (), #"\000")

  (* A program can be started with no words at all. *)
  fun name () = case words () of first :: _ => first | [] => ""
  fun arguments () = case words () of _ :: rest => rest | [] => []
end
