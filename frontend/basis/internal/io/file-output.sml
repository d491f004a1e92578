(* The imperative output streams of `TextIO` and `BinIO`.

   A stream begins as a buffer in front of a descriptor, and most stay so. Asking for its
   functional stream, or giving it one, *redirects* it for good: from then on every operation goes
   through a record of closures. So this file never names the stream stack, and a program that does
   not use the stack does not contain it. *)

structure FileOutput =
struct
  (* `stream` carries the functional stream, in an exception that file-streams.sml declares. *)
  type redirection =
    {write : string -> unit, flush : unit -> unit, close : unit -> unit, stream : exn}

  datatype state =
      Undecided (* Open, and not yet known to be a terminal or not. *)
    | Open of IO.buffer_mode
    | Closed
    | Redirected of redirection

  (* The first eight bytes of `buffer` count the pending ones, which the runtime writes out however
     the program ends. `limit` is the capacity while the stream is block buffered and otherwise
     zero, so the fast paths test nothing else. *)
  datatype outstream =
    Outstream of
      {name : string, descriptor : int32, buffer : char array, limit : int64 ref, state : state ref}

  local
    open Index

    val capacity : int64 = 16384

    fun pending buffer = (_prim "bytes.load" : char array * int64 -> int64) (buffer, 0)
    fun setPending (buffer, count) =
      (_prim "bytes.store" : char array * int64 * int64 -> unit) (buffer, 0, count)

    fun fail (name, function, cause) = raise IO.Io {name = name, function = function, cause = cause}

    fun append (buffer, text) =
      let val count = pending buffer
      in
        RawString.copy (buffer, 8 + count, text, 0, RawString.length text);
        setPending (buffer, count + RawString.length text)
      end

    (* The buffer is emptied first, so that bytes which cannot be written fail only once. *)
    fun drain (Outstream {descriptor, buffer, ...}) =
      let val count = pending buffer
      in
        setPending (buffer, 0);
        Descriptor.writeAll Descriptor.writeArray (descriptor, (buffer, 8, count))
      end

    fun writeThrough (stream as Outstream {descriptor, ...}, text) =
      ( drain stream
      ; Descriptor.writeAll Descriptor.writeString (descriptor, (text, 0, RawString.length text))
      )

    fun writeBuffered (stream as Outstream {buffer, ...}, mode, text) =
      let val count = RawString.length text
      in
        if mode = IO.NO_BUF orelse count >= capacity then writeThrough (stream, text)
        else
          ( if count > capacity - pending buffer then drain stream else ()
          ; append (buffer, text)
          ; if mode = IO.LINE_BUF andalso RawString.find (text, 0, #"\n") < count then drain stream
            else ()
          )
      end

    fun defaultMode descriptor =
      if Descriptor.isTerminal descriptor then IO.LINE_BUF else IO.BLOCK_BUF

    fun outputSlowly (function, stream as Outstream {name, descriptor, limit, state, ...}, text) =
      case !state of
        Open mode =>
          (writeBuffered (stream, mode, text) handle cause => fail (name, function, cause))
      | Redirected {write, ...} => write text
      | Closed => fail (name, function, IO.ClosedStream)
      | Undecided =>
          let val mode = defaultMode descriptor
          in
            state := Open mode;
            if mode = IO.BLOCK_BUF then limit := capacity else ();
            outputSlowly (function, stream, text)
          end

    fun output1Slowly (stream, c) =
      (Inlining.never (); outputSlowly ("output1", stream, RawVector.tabulate (1, fn _ => c)))

    fun inactive (name, state) =
      Outstream
        { name = name, descriptor = ~1, buffer = RawArray.new (8, #"\000")
        , limit = ref 0, state = ref state }
  in
    val stdOut =
      Outstream
        { name = "<stdout>", descriptor = 1
        , buffer = (_prim "sys.buffer_open" : int64 * int64 -> char array) (1, capacity)
        , limit = ref 0, state = ref Undecided }

    val stdErr =
      Outstream
        { name = "<stderr>", descriptor = 2
        , buffer = (_prim "array.new" : int64 * char -> char array) (8, #"\000")
        , limit = ref 0, state = ref (Open IO.NO_BUF) }

    fun fromDescriptor (descriptor, name) =
      Outstream
        { name = name, descriptor = descriptor
        , buffer =
            (_prim "sys.buffer_open" : int64 * int64 -> char array)
              ((_prim "sext" : int32 -> int64) descriptor, capacity)
        , limit = ref 0, state = ref Undecided }

    fun fromRedirection redirection = inactive ("<stream>", Redirected redirection)

    fun openFile (function, flags, path) =
      fromDescriptor (Descriptor.openFile (path, flags), path)
      handle cause => fail (path, function, cause)

    fun openOut path = openFile ("openOut", Descriptor.createEmpty, path)
    fun openAppend path = openFile ("openAppend", Descriptor.createAppending, path)

    fun output (stream as Outstream {buffer, limit, ...}, text) =
      if RawString.length text < !limit - pending buffer then append (buffer, text)
      else outputSlowly ("output", stream, text)

    fun output1 (stream as Outstream {buffer, limit, ...}, c) =
      let val count = pending buffer
      in
        Inlining.always ();
        if count < !limit then (RawArray.set (buffer, 8 + count, c); setPending (buffer, count + 1))
        else output1Slowly (stream, c)
      end

    fun flushOut (stream as Outstream {name, state, ...}) =
      case !state of
        Redirected {flush, ...} => flush ()
      | _ => drain stream handle cause => fail (name, "flushOut", cause)

    fun print text =
      let val Outstream {name, state, ...} = stdOut
      in
        case !state of
          Redirected {write, flush, ...} => (write text; flush ())
        | Closed => fail (name, "output", IO.ClosedStream)
        | _ => writeThrough (stdOut, text) handle cause => fail (name, "output", cause)
      end

    (* How the stream is buffered, or `NONE` if it no longer has its descriptor. *)
    fun bufferMode (Outstream {descriptor, state, ...}) =
      case !state of
        Undecided => SOME (defaultMode descriptor)
      | Open mode => SOME mode
      | _ => NONE

    (* Enters a state that has no use for the buffer, and writes out what was in it. *)
    fun retire (stream as Outstream {buffer, limit, state, ...}, next) =
      ( limit := 0
      ; state := next
      ; (_prim "sys.buffer_close" : char array -> unit) buffer
      ; drain stream
      )

    fun redirect (stream as Outstream {name, ...}, redirection) =
      retire (stream, Redirected redirection) handle cause => fail (name, "flushOut", cause)

    fun closeOut (stream as Outstream {name, descriptor, state, ...}) =
      case !state of
        Closed => ()
      | Redirected {close, ...} => close ()
      | _ =>
          ( retire (stream, Closed) handle cause => (Descriptor.close descriptor; raise cause)
          ; Descriptor.close descriptor
          )
          handle cause => fail (name, "closeOut", cause)
  end
end
