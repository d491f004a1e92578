(* The functional output streams that hold unwritten data, to be flushed when the program ends. A
   stream is here only while its buffer is not empty, so one that is dropped clean is freed. *)

structure Unflushed =
struct
  (* A doubly linked list, so that a stream leaves in constant time. *)
  datatype entry =
    Entry of
      { stream : {name : string, descriptor : Descriptor.iodesc option, flush : unit -> unit}
      , isListed : bool ref, older : entry option ref, newer : entry option ref }

  val newest : entry option ref = ref NONE

  fun remove (Entry {isListed, older, newer, ...}) =
    if !isListed then
      ( isListed := false
      ; case !newer of SOME (Entry entry) => #older entry := !older | NONE => newest := !older
      ; case !older of SOME (Entry entry) => #newer entry := !newer | NONE => ()
      )
    else ()

  fun reason (SystemError.SysErr (text, _)) = text
    | reason (IO.Io {cause, ...}) = reason cause
    | reason cause = ExceptionText.message cause handle _ => ExceptionText.name cause

  (* Says whether it could. There is no later, so it waits even for a non-blocking descriptor. *)
  fun flushLast (stream as {name, descriptor, flush}) =
    (flush (); true)
    handle cause =>
      case (Descriptor.isTransient cause, descriptor) of
        (true, SOME (Descriptor.IODesc number)) => (Descriptor.awaitRoom number; flushLast stream)
      | _ =>
          ( Finish.complain
              (RawString.concat ["cannot write to ", name, " at exit: ", reason cause, "\n"])
          ; false
          )

  (* A flush may add an entry, by writing to another stream. *)
  fun flushAll isWhole =
    case !newest of
      SOME (entry as Entry {stream, ...}) => (remove entry; flushAll (flushLast stream andalso isWhole))
    | NONE => isWhole

  fun add stream =
    let val entry = Entry {stream = stream, isListed = ref true, older = ref (!newest), newer = ref NONE}
    in
      case !newest of SOME (Entry {newer, ...}) => newer := SOME entry | NONE => ();
      newest := SOME entry;
      Finish.flushStreams := (fn () => flushAll true);
      entry
    end
end
