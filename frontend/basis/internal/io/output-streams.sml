(* Buffered output streams over any writer.

   They keep the promises of file-output.sml. A writer is any code, so signals' handlers are
   deferred for the whole of an operation, and run only between one write and the next. *)

functor OutputStreams (Elements : STREAM_ELEMENTS) =
struct
  local
    open Elements

    datatype status = Active | Terminated | Closed

    (* `writer` is what `getWriter` gives back; `operations` is the same one, augmented. Still to be
       written are `backlog`, and then `buffer` from `start` up to `count`. *)
    type stream =
      { writer : PrimIO.writer, operations : PrimIO.writer, backlog : VectorSlice.slice option ref
      , buffer : Array.array, start : int ref, count : int ref
      , mode : IO.buffer_mode ref, status : status ref, entry : Unflushed.entry option ref }

    fun operations ({operations = PrimIO.WR operations, ...} : stream) = operations

    fun guarded (stream, function) action =
      Deferral.during (fn () =>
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

    fun register (stream as {entry, ...} : stream) =
      if Option.isSome (!entry) then ()
      else
        entry := SOME (Unflushed.add
          { name = #name (operations stream), descriptor = #ioDesc (operations stream)
          , flush = fn () => Deferral.during (fn () => drain stream) })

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
        Outstream
          { writer = writer, operations = PrimIO.augmentWriter writer
          , backlog = ref NONE, buffer = Array.array (chunkSize, someElem), start = ref 0, count = ref 0
          , mode = ref mode, status = ref Active, entry = ref NONE }

      fun outputSlice (Outstream stream, slice) = write ("output", stream, slice)
      fun output (stream, vector) = outputSlice (stream, VectorSlice.full vector)

      (* A stream with something in its buffer is active, buffered and registered. *)
      fun output1 (Outstream (stream as {buffer, count, ...}), x) =
        if not (isNewline x) andalso !count < Array.length buffer andalso !count > 0 then
          (Array.update (buffer, !count, x); count := !count + 1)
        else write ("output1", stream, VectorSlice.full (Vector.fromList [x]))

      fun flushOut (Outstream stream) = guarded (stream, "flushOut") (fn () => drain stream)

      fun closeOut (Outstream (stream as {status, ...})) =
        if !status = Closed then ()
        else
          guarded (stream, "closeOut") (fn () =>
            (drain stream; status := Closed; #close (operations stream) ()))

      fun getBufferMode (Outstream {mode, ...}) = !mode

      fun setBufferMode (Outstream (stream as {mode, ...}), new) =
        ( if new = IO.NO_BUF then guarded (stream, "setBufferMode") (fn () => drain stream) else ()
        ; mode := new
        )

      fun getWriter (Outstream (stream as {writer, mode, status, ...})) =
        guarded (stream, "getWriter") (fn () =>
          if !status = Closed then raise IO.ClosedStream
          else (drain stream; status := Terminated; (writer, !mode)))

      fun getPosOut (Outstream stream) =
        whileActive (stream, "getPosOut") (fn () =>
          (drain stream; OutPos (stream, randomAccess (#getPos (operations stream)) ())))

      fun setPosOut (OutPos (stream, position)) =
        whileActive (stream, "setPosOut") (fn () =>
          (drain stream; randomAccess (#setPos (operations stream)) position; Outstream stream))

      fun filePosOut (OutPos (_, position)) = position

      (* For `MLton.TextIO.outFd`. *)
      fun outputDescriptor (Outstream stream) = #ioDesc (operations stream)
    end
  end
end
