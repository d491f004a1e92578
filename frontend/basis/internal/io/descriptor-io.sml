(* Readers and writers on file descriptors. The argument is `TextPrimIO` or `BinPrimIO`: whatever
   its types hide, its elements are bytes and its positions are offsets. *)

functor DescriptorIO (
  structure PrimIO : PRIM_IO
  val vectorRange : PrimIO.vector_slice -> string * int64 * int64
  val arrayRange : PrimIO.array_slice -> char array * int64 * int64) =
struct
  val toPosition = _prim "identity" : int64 -> PrimIO.pos
  val fromPosition = _prim "identity" : PrimIO.pos -> int64
  val toVector = _prim "identity" : string -> PrimIO.vector

  local
    open Index

    val lseek = _import "lseek" : int32 * int64 * int32 -> int64;
    val fromStart : int32 = 0
    val fromCurrent : int32 = 1
    val fromEnd : int32 = 2

    (* Whether the file system has no blocks: `f_blocks` is at offset 16 of a `struct statfs`. *)
    fun isGenerated descriptor =
      let val status = Libc.record 120
      in
        Libc.succeed ((_import "fstatfs" : int32 * Libc.record -> int32;) (descriptor, status));
        Libc.get64 (status, 16) = 0
      end

    (* What a reader and a writer have in common. `event` is what makes the descriptor ready. *)
    fun common (descriptor, event, blockingMode) =
      let
        val closed = ref false
        fun requireOpen () = if !closed then raise IO.ClosedStream else ()
        fun seek (offset, origin) =
          (requireOpen (); Libc.check64 (lseek (descriptor, offset, origin)))
        fun current () = seek (0, fromCurrent)
        fun size () =
          let val saved = current ()
          in seek (0, fromEnd) before ignore (seek (saved, fromStart))
          end
        val seekable = lseek (descriptor, 0, fromCurrent) >= 0
        (* The kernel's generated files have no end, or one at zero. *)
        fun remaining () =
          (case if seekable then SOME (size ()) else NONE of
             SOME 0 => if isGenerated descriptor then NONE else SOME 0
           | size => Option.map (fn size => size - current ()) size)
          handle SystemError.SysErr _ => NONE
        fun ifSeekable operation = if seekable then SOME operation else NONE
      in
        { remaining = remaining
        , block = fn () => (requireOpen (); Poll.block (descriptor, event))
        , prepare = fn () =>
            (requireOpen (); if blockingMode then () else Poll.block (descriptor, event))
        , isReady = fn () => (requireOpen (); Poll.isReady (descriptor, event))
        , getPos = ifSeekable (toPosition o current)
        , setPos = ifSeekable (fn position => ignore (seek (fromPosition position, fromStart)))
        , endPos = ifSeekable (toPosition o size)
        , close = fn () => if !closed then () else (closed := true; Descriptor.close descriptor) }
      end

    fun whenReady (isReady, operation) =
      SOME (fn x => if isReady () then SOME (operation x) else NONE)
  in
    val chunkSize = 16384

    (* The offset of a descriptor, if it has one. *)
    fun offset descriptor = Option.filter (fn n => n >= 0) (lseek (descriptor, 0, fromCurrent))

    fun reader {descriptor, name, blockingMode} =
      let
        val {remaining, block, prepare, isReady, getPos, setPos, endPos, close} =
          common (descriptor, Poll.input, blockingMode)
        fun readVec n = (prepare (); toVector (Descriptor.readString (descriptor, toIndex n)))
        fun readArr slice = (prepare (); fromIndex (Descriptor.read (descriptor, arrayRange slice)))
        fun clamp n = fromIndex (larger (0, smaller (n, toIndex RawArray.maximumLength)))
      in
        PrimIO.RD
          { name = name, chunkSize = chunkSize
          , readVec = SOME readVec, readVecNB = whenReady (isReady, readVec)
          , readArr = SOME readArr, readArrNB = whenReady (isReady, readArr)
          , block = SOME block, canInput = SOME isReady, avail = Option.map clamp o remaining
          , getPos = getPos, setPos = setPos, endPos = endPos, verifyPos = getPos
          , close = close, ioDesc = SOME (Descriptor.IODesc descriptor) }
      end

    fun writer {descriptor, name, blockingMode, chunkSize} =
      let
        val {block, prepare, isReady, getPos, setPos, endPos, close, ...} =
          common (descriptor, Poll.output, blockingMode)
        (* An interruption ends a write that defers signals' handlers, so that they can run. *)
        fun write (call, (bytes, start, count)) =
          let val written = (prepare (); call (Descriptor.widen descriptor, bytes, start, count))
          in
            if written >= 0 then fromIndex written
            else
              ( Descriptor.recover (descriptor, written)
              ; if !Deferral.depth > 0 then 0 else write (call, (bytes, start, count))
              )
          end
        (* A pipe that is ready is sure to take only PIPE_BUF bytes without blocking. *)
        fun limited (bytes, start, count) = (bytes, start, smaller (count, 4096))
      in
        PrimIO.WR
          { name = name, chunkSize = chunkSize
          , writeVec = SOME (fn slice => write (Descriptor.tryString, vectorRange slice))
          , writeArr = SOME (fn slice => write (Descriptor.tryArray, arrayRange slice))
          , writeVecNB =
              whenReady (isReady, fn slice =>
                write (Descriptor.tryString, limited (vectorRange slice)))
          , writeArrNB =
              whenReady (isReady, fn slice =>
                write (Descriptor.tryArray, limited (arrayRange slice)))
          , block = SOME block, canOutput = SOME isReady
          , getPos = getPos, setPos = setPos, endPos = endPos, verifyPos = getPos
          , close = close, ioDesc = SOME (Descriptor.IODesc descriptor) }
      end
  end
end
