(* The streams over the program's own writers that hold unwritten data, to be flushed when the program
   ends. A stream is here only while its buffer is not empty, so one that is dropped clean is freed.
   Its notice is posted meanwhile, since a full stack, a full heap and C's `exit` run no more SML. *)

structure Unflushed =
struct
  (* A doubly linked list, so that a stream leaves in constant time. *)
  datatype entry =
    Entry of
      { stream : {name : string, descriptor : Descriptor.iodesc option, flush : unit -> unit}
      , notice : LostOutput.notice, isListed : bool ref, older : entry option ref, newer : entry option ref }

  val newest : entry option ref = ref NONE
  val lock : Exclusion.lock = ref 0

  fun unlink (Entry {isListed, older, newer, ...}) =
    Exclusion.during (lock, fn () =>
      if !isListed then
        ( isListed := false
        ; case !newer of SOME (Entry entry) => #older entry := !older | NONE => newest := !older
        ; case !older of SOME (Entry entry) => #newer entry := !newer | NONE => ()
        )
      else ())

  fun remove (entry as Entry {notice, ...}) = (unlink entry; LostOutput.withdraw notice)

  (* There is no later, so it waits even for a non-blocking descriptor. *)
  fun flushLast (stream as {name, descriptor, flush}) =
    flush ()
    handle cause =>
      case (Descriptor.isTransient cause, descriptor) of
        (true, SOME (Descriptor.IODesc number)) => (Descriptor.awaitRoom number; flushLast stream)
      | _ => LostOutput.report (name, cause)

  (* A flush may add an entry, by writing to another stream. *)
  fun flushAll () =
    case !newest of
      SOME (entry as Entry {stream, ...}) => (unlink entry; flushLast stream; remove entry; flushAll ())
    | NONE => ()

  fun add (stream, notice) =
    Exclusion.during (lock, fn () =>
      let
        val entry =
          Entry
            {stream = stream, notice = notice, isListed = ref true, older = ref (!newest), newer = ref NONE}
      in
        case !newest of SOME (Entry {newer, ...}) => newer := SOME entry | NONE => ();
        newest := SOME entry;
        Finish.flushStreams := flushAll;
        LostOutput.post notice;
        entry
      end)
end
