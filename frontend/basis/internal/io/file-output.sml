(* The imperative output streams of `TextIO` and `BinIO`.

   A stream begins as a buffer in front of a descriptor, and most stay so. Asking for its
   functional stream, or giving it one, *redirects* it for good: from then on every operation goes
   through a record of closures. So this file never names the stream stack, and a program that does
   not use the stack does not contain it.

   An `output` that returns has *accepted* its bytes, and one that fails for a passing reason has
   accepted none. Accepted bytes are written once and in order, or their loss is reported. A signal's
   handler may use the stream too. It runs on entry to a function that makes calls, so between
   reading a buffer's count and setting it, this file calls only functions that make none. *)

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
     zero, so the fast paths test nothing else. `backlog` holds more such buffers, with the rest of a
     text that the descriptor took only part of. While it has any, `limit` is zero. *)
  datatype outstream =
    Outstream of
      { name : string, descriptor : int32, buffer : char array, backlog : char array list ref
      , limit : int64 ref, state : state ref, lock : Exclusion.lock }

  fun setPending (buffer, count) =
    (_prim "bytes.store" : char array * int64 * int64 -> unit) (buffer, 0, count)

  local
    open Index

    val capacity : int64 = 16384

    fun pending buffer = (_prim "bytes.load" : char array * int64 -> int64) (buffer, 0)

    fun fail (name, function, cause) = raise IO.Io {name = name, function = function, cause = cause}

    val openBuffer = _prim "sys.buffer_open" : int64 * int64 -> char array
    val closeBuffer = _prim "sys.buffer_close" : char array -> unit

    (* Says whether there was room below the limit. *)
    (*@inline*)
    fun append (buffer, limit, text) =
      let val count = pending buffer
      in
        RawString.length text < !limit - count
        andalso
          ( RawString.copy (buffer, 8 + count, text, 0, RawString.length text)
          ; setPending (buffer, count + RawString.length text)
          ; true
          )
      end

    fun discard (stream as Outstream {buffer, backlog, ...}) =
      case !backlog of
        [] => setPending (buffer, 0)
      | first :: rest => (backlog := rest; closeBuffer first; setPending (first, 0); discard stream)

    (* After a lasting failure all that is pending is dropped, so that it fails only once. *)
    fun writeSome (stream as Outstream {descriptor, ...}, buffer) =
      let
        val count = pending buffer
        val written =
          if count = 0 then 0 else Descriptor.tryArray (Descriptor.widen descriptor, buffer, 8, count)
      in
        if written >= 0 then
          ( RawArray.copy (buffer, 8, buffer, 8 + written, count - written)
          ; setPending (buffer, count - written)
          )
        else
          Descriptor.recover (descriptor, written)
          handle cause =>
            (if Descriptor.isTransient cause then () else discard stream; raise cause)
      end

    fun drain (stream as Outstream {buffer, backlog, ...}) =
      if pending buffer > 0 then (writeSome (stream, buffer); drain stream)
      else
        case !backlog of
          [] => ()
        | first :: rest =>
            ( if pending first > 0 then writeSome (stream, first)
              else (backlog := rest; closeBuffer first)
            ; drain stream
            )

    fun postpone (Outstream {descriptor, backlog, limit, ...}, text, start) =
      let
        fun pieces from =
          case smaller (capacity, RawString.length text - from) of
            0 => []
          | count =>
              let val piece = openBuffer (Descriptor.widen descriptor, count)
              in
                RawString.copy (piece, 8, text, from, count);
                setPending (piece, count);
                piece :: pieces (from + count)
              end
        fun join ([], later) = later
          | join (piece :: rest, later) = piece :: join (rest, later)
        val later = (limit := 0; pieces start)
      in
        backlog := join (!backlog, later)
      end

    fun writeThrough (stream as Outstream {descriptor, ...}, text) =
      let
        fun from done =
          if done = RawString.length text then ()
          else
            let
              val written =
                Descriptor.tryString
                  (Descriptor.widen descriptor, text, done, RawString.length text - done)
            in
              from
                (if written >= 0 then done + written
                 else
                   (Descriptor.recover (descriptor, written); done)
                   handle cause =>
                     if done > 0 andalso Descriptor.isTransient cause then
                       (postpone (stream, text, done); RawString.length text)
                     else raise cause)
            end
      in
        drain stream;
        from 0
      end

    (* A line is written at once. If that has to wait, it is accepted all the same. *)
    fun writeLines (stream as Outstream {buffer, backlog, ...}, text) =
      if (case !backlog of [] => append (buffer, ref capacity, text) | _ => false) then
        if RawString.find (text, 0, #"\n") = RawString.length text then ()
        else drain stream handle cause => if Descriptor.isTransient cause then () else raise cause
      else writeThrough (stream, text)

    fun writeBlocks (stream as Outstream {buffer, limit, state, ...}, text) =
      ( drain stream
      ; case !state of Open _ => limit := capacity | _ => ()
      ; if append (buffer, limit, text) then () else writeThrough (stream, text)
      )

    fun defaultMode descriptor =
      if Descriptor.isTerminal descriptor then IO.LINE_BUF else IO.BLOCK_BUF

    (*@cold*)
    fun outputSlowly (function, stream as Outstream {name, descriptor, state, ...}, text) =
      case !state of
        Open mode =>
          ((case mode of
              IO.NO_BUF => writeThrough (stream, text)
            | IO.LINE_BUF => writeLines (stream, text)
            | IO.BLOCK_BUF => writeBlocks (stream, text))
           handle cause => fail (name, function, cause))
      | Redirected {write, ...} => write text
      | Closed => fail (name, function, IO.ClosedStream)
      | Undecided => (state := Open (defaultMode descriptor); outputSlowly (function, stream, text))

    (*@noinline*) (*@cold*)
    fun output1Slowly (stream, c) =
      outputSlowly ("output1", stream, RawVector.tabulate (1, fn _ => c))

    fun inactive (name, state) =
      Outstream
        { name = name, descriptor = ~1, buffer = RawArray.new (8, #"\000")
        , backlog = ref [], limit = ref 0, state = ref state, lock = ref 0 }
  in
    val stdOut =
      Outstream
        { name = "<stdout>", descriptor = 1, buffer = openBuffer (1, capacity)
        , backlog = ref [], limit = ref 0, state = ref Undecided, lock = ref 0 }

    val stdErr =
      Outstream
        { name = "<stderr>", descriptor = 2
        , buffer = (_prim "array.new" : int64 * char -> char array) (8, #"\000")
        , backlog = ref [], limit = ref 0, state = ref (Open IO.NO_BUF), lock = ref 0 }

    fun fromDescriptor (descriptor, name) =
      Outstream
        { name = name, descriptor = descriptor
        , buffer = openBuffer (Descriptor.widen descriptor, capacity)
        , backlog = ref [], limit = ref 0, state = ref Undecided, lock = ref 0 }

    fun fromRedirection redirection = inactive ("<stream>", Redirected redirection)

    fun openFile (function, flags, path) =
      fromDescriptor (Descriptor.openFile (path, flags), path)
      handle cause => fail (path, function, cause)

    fun openOut path = openFile ("openOut", Descriptor.createEmpty, path)
    fun openAppend path = openFile ("openAppend", Descriptor.createAppending, path)

    fun output (stream as Outstream {buffer, limit, ...}, text) =
      if append (buffer, limit, text) then () else outputSlowly ("output", stream, text)

    (*@inline*)
    fun output1 (stream as Outstream {buffer, limit, ...}, c) =
      let val count = pending buffer
      in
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

    (* For a stream that `fromDescriptor` made. It writes nothing. *)
    fun setBufferMode (Outstream {backlog, limit, state, ...}, mode) =
      case !state of
        Closed => ()
      | _ =>
          ( state := Open mode
          ; limit := (case (mode, !backlog) of (IO.BLOCK_BUF, []) => capacity | _ => 0)
          )

    (* Enters a state that has no use for the buffers, and drops what is in them. *)
    fun retire (stream as Outstream {buffer, limit, state, ...}, next) =
      (state := next; limit := 0; discard stream; closeBuffer buffer)

    (* Writes out all that the stream has accepted, and leaves it no room to accept more. *)
    fun settle (stream as Outstream {buffer, limit, ...}) =
      (drain stream; limit := 0; if pending buffer > 0 then settle stream else ())

    fun redirect (stream as Outstream {name, ...}, redirection) =
      ( settle stream handle cause => fail (name, "flushOut", cause)
      ; retire (stream, Redirected redirection)
      )

    (* After a passing failure the stream stays open, so that closing can be tried again. *)
    fun closeOut (stream as Outstream {name, descriptor, state, ...}) =
      let
        fun release () =
          case !state of Closed => () | _ => (retire (stream, Closed); Descriptor.close descriptor)
      in
        case !state of
          Redirected {close, ...} => close ()
        | _ =>
            ( settle stream
              handle cause => (if Descriptor.isTransient cause then () else release (); raise cause)
            ; release ()
            )
            handle cause => fail (name, "closeOut", cause)
      end
  end

  (* A redirected stream has only the lock of its functional stream. That may write to this one. *)
  fun exclusively (Outstream {state = ref (Redirected _), ...}, work) = work ()
    | exclusively (Outstream {lock, ...}, work) = Exclusion.during (lock, work)

  local
    open Exclusion
    (*@inline*)
    fun locked operation argument = around exclusively operation argument
  in
    val output = if Program.forks () then locked (first, output) else output
    val output1 = if Program.forks () then locked (first, output1) else output1
    val print = if Program.forks () then locked (fn _ => stdOut, print) else print
    val flushOut = if Program.forks () then locked (itself, flushOut) else flushOut
    val closeOut = if Program.forks () then locked (itself, closeOut) else closeOut
    val settle = if Program.forks () then locked (itself, settle) else settle
    val retire = if Program.forks () then locked (first, retire) else retire
    val setBufferMode = if Program.forks () then locked (first, setBufferMode) else setBufferMode
  end
end
