(* Buffered output streams over any writer.

   They keep the promises of file-output.sml. A writer is any code, so signals' handlers are
   deferred for the whole of an operation, and run only between one write and the next.

   A stream whose writer is known only to write to a descriptor has no buffer of its own. It hands its
   output to a *plain* stream of file-output.sml, which the runtime flushes however the program ends. *)

functor OutputStreams (Elements : STREAM_ELEMENTS) =
struct
  local
    open Elements

    datatype status = Active | Terminated | Closed

    type plain =
      { file : FileOutput.outstream, output : PrimIO.vector -> unit, output1 : PrimIO.elem -> unit
      , setBufferMode : IO.buffer_mode -> unit }

    (* `writer` is what `getWriter` gives back; `operations` is the same one, augmented. Still to be
       written are `backlog`, and then `buffer` from `start` up to `count`. *)
    type stream =
      { writer : PrimIO.writer, operations : PrimIO.writer, backlog : VectorSlice.slice option ref
      , buffer : Array.array, start : int ref, count : int ref
      , mode : IO.buffer_mode ref, status : status ref, plain : plain option
      , entry : Unflushed.entry option ref, notice : LostOutput.notice option ref, lock : Exclusion.lock }

    fun new (writer, mode, capacity, plain) : stream =
      { writer = writer, operations = PrimIO.augmentWriter writer
      , backlog = ref NONE, buffer = Array.array (capacity, someElem), start = ref 0, count = ref 0
      , mode = ref mode, status = ref Active, plain = plain, entry = ref NONE, notice = ref NONE
      , lock = ref 0 }

    fun operations ({operations = PrimIO.WR operations, ...} : stream) = operations

    fun undisturbed (stream : stream) work = Exclusion.during (#lock stream, fn () => Deferral.during work)

    fun guarded (stream, function) action =
      undisturbed stream (fn () =>
        action ()
        handle cause =>
          raise IO.Io {name = #name (operations stream), function = function, cause = cause})

    fun requireActive (stream : stream) =
      if !(#status stream) = Active then () else raise IO.ClosedStream

    fun whileActive (stream, function) action =
      guarded (stream, function) (fn () => (requireActive stream; action ()))

    fun blocking (SOME write) = write
      | blocking NONE = raise IO.BlockingNotSupported

    fun clear ({backlog, start, count, entry, ...} : stream) =
      (backlog := NONE; start := 0; count := 0; Option.app Unflushed.remove (!entry); entry := NONE)

    fun writeSome (stream as {backlog, buffer, start, count, ...} : stream) =
      case !backlog of
        SOME slice =>
          let val rest = VectorSlice.subslice (slice, blocking (#writeVec (operations stream)) slice, NONE)
          in backlog := (if VectorSlice.isEmpty rest then NONE else SOME rest)
          end
      | NONE =>
          let val slice = ArraySlice.slice (buffer, !start, SOME (!count - !start))
          in start := blocking (#writeArr (operations stream)) slice + !start
          end

    fun isDrained ({backlog, start, count, ...} : stream) =
      !start >= !count andalso not (Option.isSome (!backlog))

    (* Elements that can never be written are dropped, so that they fail only once. *)
    fun drain stream =
      if isDrained stream then clear stream
      else
        ( writeSome stream
          handle cause => (if Descriptor.isTransient cause then () else clear stream; raise cause)
        ; if isDrained stream then () else Deferral.pause ()
        ; drain stream
        )

    (* A plain stream may wait for long, so handlers run meanwhile. The second time is for their output. *)
    fun flush (stream : stream) =
      case #plain stream of
        NONE => drain stream
      | SOME {file, ...} => (Deferral.pauseFor (fn () => FileOutput.settle file); FileOutput.settle file)

    fun retire ({status, plain, ...} : stream, next) =
      (status := next; Option.app (fn {file, ...} => FileOutput.retire (file, FileOutput.Closed)) plain)

    fun notice (stream : stream) =
      case !(#notice stream) of
        SOME made => made
      | NONE =>
          let val made = LostOutput.notice (#name (operations stream), "the program ended abruptly")
          in #notice stream := SOME made; made
          end

    fun register (stream as {entry, ...} : stream) =
      if Option.isSome (!entry) then ()
      else
        entry := SOME (Unflushed.add
          ( { name = #name (operations stream), descriptor = #ioDesc (operations stream)
            , flush = fn () => undisturbed stream (fn () => drain stream) }
          , notice stream ))

    fun append (stream as {buffer, count, ...} : stream, slice) =
      ( register stream
      ; ArraySlice.copyVec {src = slice, dst = buffer, di = !count}
      ; count := !count + VectorSlice.length slice
      )

    (* Drains what has been accepted. A passing failure only leaves that for later. *)
    fun tryDrain stream =
      drain stream handle cause => if Descriptor.isTransient cause then () else raise cause

    (* The slice is accepted once the writer has taken any of it. *)
    fun writeThrough (stream as {backlog, ...} : stream, slice) =
      case (drain stream; requireActive stream; blocking (#writeVec (operations stream)) slice) of
        0 => (Deferral.pause (); writeThrough (stream, slice))
      | written =>
          if written >= VectorSlice.length slice then ()
          else
            ( register stream
            ; backlog := SOME (VectorSlice.subslice (slice, written, NONE))
            ; Deferral.pause ()
            ; tryDrain stream
            )

    fun write (function, stream as {buffer, count, mode, ...} : stream, slice) =
      whileActive (stream, function) (fn () =>
        if VectorSlice.isEmpty slice then ()
        else if !mode = IO.NO_BUF orelse VectorSlice.length slice >= Array.length buffer then
          writeThrough (stream, slice)
        else
          ( if VectorSlice.length slice <= Array.length buffer - !count then ()
            else (drain stream; requireActive stream)
          ; append (stream, slice)
          ; if !mode = IO.LINE_BUF andalso VectorSlice.exists isNewline slice then tryDrain stream
            else ()
          ))

    fun randomAccess (SOME operation) = operation
      | randomAccess NONE = raise IO.RandomAccessNotSupported
  in
    abstype outstream = Outstream of stream
    and out_pos = OutPos of stream * PrimIO.pos
    with
      fun mkOutstream (writer as PrimIO.WR {chunkSize, ...}, mode) =
        Outstream (new (writer, mode, chunkSize, NONE))

      (* The writer and the plain stream must be on the same descriptor, which the writer closes. *)
      fun overPlain (writer, mode, plain : plain) =
        (#setBufferMode plain mode; Outstream (new (writer, mode, 0, SOME plain)))

      fun outputSlice (Outstream {plain = SOME {output, ...}, ...}, slice) =
            output (VectorSlice.vector slice)
        | outputSlice (Outstream stream, slice) = write ("output", stream, slice)

      fun output (Outstream {plain = SOME {output, ...}, ...}, vector) = output vector
        | output (Outstream stream, vector) = write ("output", stream, VectorSlice.full vector)

      (* A stream with something in its buffer is active, buffered and registered. *)
      fun output1 (Outstream {plain = SOME {output1, ...}, ...}, x) = output1 x
        | output1 (Outstream (stream as {buffer, count, ...}), x) =
            if not (isNewline x orelse Exclusion.isShared ())
               andalso !count < Array.length buffer andalso !count > 0
            then
              (Array.update (buffer, !count, x); count := !count + 1)
            else write ("output1", stream, VectorSlice.full (Vector.fromList [x]))

      fun flushOut (Outstream {plain = SOME {file, ...}, ...}) = FileOutput.flushOut file
        | flushOut (Outstream stream) = guarded (stream, "flushOut") (fn () => drain stream)

      (* After a passing failure the stream stays open, so that closing can be tried again. *)
      fun closeOut (Outstream (stream as {status, ...})) =
        let
          fun release () =
            if !status = Closed then () else (retire (stream, Closed); #close (operations stream) ())
        in
          guarded (stream, "closeOut") (fn () =>
            ( flush stream
              handle cause => (if Descriptor.isTransient cause then () else release (); raise cause)
            ; release ()
            ))
        end

      fun getBufferMode (Outstream {mode, ...}) = !mode

      fun setBufferMode (Outstream (stream as {mode, plain, ...}), new) =
        guarded (stream, "setBufferMode") (fn () =>
          ( if new = IO.NO_BUF then flush stream else ()
          ; mode := new
          ; Option.app (fn {setBufferMode, ...} => setBufferMode new) plain
          ))

      fun getWriter (Outstream (stream as {writer, mode, status, ...})) =
        guarded (stream, "getWriter") (fn () =>
          if !status = Closed then raise IO.ClosedStream
          else (flush stream; retire (stream, Terminated); (writer, !mode)))

      fun getPosOut (Outstream stream) =
        whileActive (stream, "getPosOut") (fn () =>
          (flush stream; OutPos (stream, randomAccess (#getPos (operations stream)) ())))

      fun setPosOut (OutPos (stream, position)) =
        whileActive (stream, "setPosOut") (fn () =>
          (flush stream; randomAccess (#setPos (operations stream)) position; Outstream stream))

      fun filePosOut (OutPos (_, position)) = position

      (* For `MLton.TextIO.outFd`. *)
      fun outputDescriptor (Outstream stream) = #ioDesc (operations stream)
    end
  end
end
