(* Buffered output streams over any writer. *)

functor OutputStreams (Elements : STREAM_ELEMENTS) =
struct
  local
    open Elements

    datatype status = Active | Terminated | Closed

    (* `writer` is what `getWriter` gives back; `operations` is the same one, augmented. *)
    type stream =
      { writer : PrimIO.writer, operations : PrimIO.writer, buffer : Array.array, count : int ref
      , mode : IO.buffer_mode ref, status : status ref, entry : Unflushed.entry option ref }

    fun operations ({operations = PrimIO.WR operations, ...} : stream) = operations

    fun guarded (stream, function) action =
      action ()
      handle cause =>
        raise IO.Io {name = #name (operations stream), function = function, cause = cause}

    fun whileActive (stream : stream, function) action =
      guarded (stream, function) (fn () =>
        if !(#status stream) = Active then action () else raise IO.ClosedStream)

    fun writeAll (NONE, _, _) _ = raise IO.BlockingNotSupported
      | writeAll (SOME write, isEmpty, subslice) slice =
          let
            fun loop slice =
              if isEmpty slice then () else loop (subslice (slice, write slice, NONE))
          in
            loop slice
          end

    (* The buffer is emptied first, so that elements which cannot be written fail only once. *)
    fun drain (stream as {buffer, count, entry, ...} : stream) =
      case !entry of
        NONE => ()
      | SOME registered =>
          let val pending = ArraySlice.slice (buffer, 0, SOME (!count))
          in
            count := 0;
            entry := NONE;
            Unflushed.remove registered;
            writeAll (#writeArr (operations stream), ArraySlice.isEmpty, ArraySlice.subslice) pending
          end

    fun append (stream as {buffer, count, entry, ...} : stream, slice) =
      ( if Option.isSome (!entry) then () else entry := SOME (Unflushed.add (fn () => drain stream))
      ; ArraySlice.copyVec {src = slice, dst = buffer, di = !count}
      ; count := !count + VectorSlice.length slice
      )

    fun write (function, stream as {buffer, count, mode, ...} : stream, slice) =
      whileActive (stream, function) (fn () =>
        if !mode = IO.NO_BUF orelse VectorSlice.length slice >= Array.length buffer then
          ( drain stream
          ; writeAll (#writeVec (operations stream), VectorSlice.isEmpty, VectorSlice.subslice) slice
          )
        else
          ( if VectorSlice.length slice > Array.length buffer - !count then drain stream else ()
          ; append (stream, slice)
          ; if !mode = IO.LINE_BUF andalso VectorSlice.exists isNewline slice then drain stream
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
          , buffer = Array.array (chunkSize, someElem), count = ref 0
          , mode = ref mode, status = ref Active, entry = ref NONE }

      fun outputSlice (Outstream stream, slice) = write ("output", stream, slice)
      fun output (stream, vector) = outputSlice (stream, VectorSlice.full vector)

      (* A stream with something in its buffer is active, buffered and registered. *)
      fun output1 (Outstream (stream as {buffer, count, ...}), x) =
        if !count > 0 andalso !count < Array.length buffer andalso not (isNewline x) then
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
