(* The functional output streams that hold unwritten data, to be flushed when the program ends. A
   stream is here only while its buffer is not empty, so one that is dropped clean is freed. *)

structure Unflushed =
struct
  (* A doubly linked list, so that a stream leaves in constant time. *)
  datatype entry =
    Entry of {flush : unit -> unit, older : entry option ref, newer : entry option ref}

  val newest : entry option ref = ref NONE

  fun remove (Entry {older, newer, ...}) =
    ( case !newer of SOME (Entry entry) => #older entry := !older | NONE => newest := !older
    ; case !older of SOME (Entry entry) => #newer entry := !newer | NONE => ()
    )

  (* Each flush removes its own entry, even if it fails. It may add another, by writing to a stream. *)
  fun flushAll () =
    case !newest of
      SOME (Entry {flush, ...}) => (flush () handle _ => (); flushAll ())
    | NONE => ()

  fun add flush =
    let val entry = Entry {flush = flush, older = ref (!newest), newer = ref NONE}
    in
      case !newest of SOME (Entry {newer, ...}) => newer := SOME entry | NONE => ();
      newest := SOME entry;
      Finish.flushStreams := flushAll;
      entry
    end
end
