(* Functional input streams. A stream is a place in a chain of chunks that grows on demand. Nothing
   points back along the chain, so what no stream can reach any more is freed. *)

functor InputStreams (Elements : STREAM_ELEMENTS) =
struct
  local
    open Elements

    datatype status = Active | Truncated | Closed

    (* `reader` is what `getReader` gives back; `operations` is the same one, augmented. *)
    type source =
      {reader : PrimIO.reader, operations : PrimIO.reader, status : status ref, lock : Exclusion.lock}

    (* An end of file is a link of its own, because more can come after it. *)
    datatype chunk =
      Chunk of
        {source : source, data : Vector.vector, position : PrimIO.pos option, next : link ref}
    and link = Unread | Data of chunk | End of chunk

    fun empty () = Vector.fromList []
    fun operations ({operations = PrimIO.RD operations, ...} : source) = operations

    fun fail (source, function, cause) =
      raise IO.Io {name = #name (operations source), function = function, cause = cause}

    fun guarded (source : source, function) action =
      Exclusion.during (#lock source, action) handle cause => fail (source, function, cause)

    fun currentPosition (PrimIO.RD {getPos = SOME getPos, setPos = SOME _, ...}) = SOME (getPos ())
      | currentPosition _ = NONE

    fun newChunk (source, data, position) =
      Chunk {source = source, data = data, position = position, next = ref Unread}

    fun needsReading (Chunk {source, next, ...}) =
      case !next of Unread => !(#status source) = Active | _ => false

    (* Links a chunk to what `read` gives, unless that is `NONE` because it would block, or another task
       has been quicker. *)
    fun extend (function, chunk as Chunk {source, next, ...}, read) =
      guarded (source, function) (fn () =>
        if needsReading chunk then
          let val position = currentPosition (#reader source)
          in
            case read (operations source) of
              NONE => ()
            | SOME data =>
                next :=
                  (if Vector.length data = 0 then End else Data) (newChunk (source, data, position))
          end
        else ())

    (* The link after a chunk. It stays `Unread` only once the reader is gone. *)
    fun follow (function, chunk as Chunk {next, ...}) =
      ( if needsReading chunk then
          extend (function, chunk,
            fn {readVec = SOME read, chunkSize, ...} => SOME (read chunkSize)
             | _ => raise IO.BlockingNotSupported)
        else ()
      ; !next
      )

    fun part (data, start, count) = VectorSlice.slice (data, start, count)
    fun join pieces = VectorSlice.concat (List.rev pieces)
  in
    abstype instream = Instream of chunk * int
    with
      (* `position` is where `data` begins in the file, and `atEnd` puts an end of file after it. *)
      fun resume {reader, data, position, atEnd} =
        let
          val source =
            {reader = reader, operations = PrimIO.augmentReader reader, status = ref Active, lock = ref 0}
          val next = if atEnd then End (newChunk (source, empty (), position)) else Unread
        in
          Instream (Chunk {source = source, data = data, position = position, next = ref next}, 0)
        end

      fun mkInstream (reader, data) =
        resume
          { reader = reader, data = data, atEnd = false
          , position = if Vector.length data > 0 then NONE else currentPosition reader }

      fun input (stream as Instream (chunk as Chunk {data, ...}, offset)) =
        if offset < Vector.length data then
          (VectorSlice.vector (part (data, offset, NONE)), Instream (chunk, Vector.length data))
        else
          case follow ("input", chunk) of
            Data next => input (Instream (next, 0))
          | End next => (empty (), Instream (next, 0))
          | Unread => (empty (), stream)

      local
        (*@noinline*) (*@cold*)
        fun nextChunk (function, chunk) =
          case follow (function, chunk) of Data next => SOME next | _ => NONE
      in
        (*@inline*)
        fun input1 (Instream (chunk as Chunk {data, ...}, offset)) =
          if offset < Vector.length data then
            SOME (Vector.sub (data, offset), Instream (chunk, offset + 1))
          else
            case nextChunk ("input1", chunk) of
              SOME (next as Chunk {data, ...}) => SOME (Vector.sub (data, 0), Instream (next, 1))
            | NONE => NONE

        fun endOfStream (Instream (chunk as Chunk {data, ...}, offset)) =
          offset = Vector.length data andalso not (Option.isSome (nextChunk ("endOfStream", chunk)))
      end

      local
        (* Takes up to `wanted` elements, or all for `NONE`, stopping after an end of file. *)
        fun gather (function, chunk as Chunk {data, ...}, offset, wanted, pieces) =
          let
            val available = Vector.length data - offset
            val rest = part (data, offset, NONE) :: pieces
          in
            case Option.mapPartial (Option.filter (fn n => n <= available)) wanted of
              SOME n => (join (part (data, offset, SOME n) :: pieces), Instream (chunk, offset + n))
            | NONE =>
                case follow (function, chunk) of
                  Data next =>
                    gather (function, next, 0, Option.map (fn n => n - available) wanted, rest)
                | End next => (join rest, Instream (next, 0))
                | Unread => (join rest, Instream (chunk, Vector.length data))
          end
      in
        fun inputN (Instream (chunk, offset), n) =
          if n < 0 orelse n > Vector.maxLen then raise Size
          else gather ("inputN", chunk, offset, SOME n, [])

        fun inputAll (Instream (chunk, offset)) = gather ("inputAll", chunk, offset, NONE, [])
      end

      (* A last line that has no newline is given `newline`. *)
      fun inputLineEndingWith newline (Instream (chunk, offset)) =
        let
          fun search (chunk as Chunk {data, ...}, offset, pieces) =
            let
              val rest = part (data, offset, NONE)
              val withRest = if VectorSlice.isEmpty rest then pieces else rest :: pieces
            in
              case VectorSlice.findi (isNewline o #2) rest of
                SOME (i, _) =>
                  SOME
                    ( join (part (data, offset, SOME (i + 1)) :: pieces)
                    , Instream (chunk, offset + i + 1) )
              | NONE =>
                  case (follow ("inputLine", chunk), withRest) of
                    (Data next, pieces) => search (next, 0, pieces)
                  | (_, []) => NONE
                  | (_, pieces) =>
                      SOME
                        ( join (VectorSlice.full newline :: pieces)
                        , Instream (chunk, Vector.length data) )
            end
        in
          search (chunk, offset, [])
        end

      fun canInput (Instream (chunk as Chunk {data, next, source, ...}, offset), n) =
        let val available = Vector.length data - offset
        in
          if n < 0 then raise Size
          else if available > 0 orelse n = 0 then SOME (if n < available then n else available)
          else
            ( if needsReading chunk then
                extend ("canInput", chunk,
                  fn {readVecNB = SOME read, chunkSize, ...} => read chunkSize
                   | _ => raise IO.NonblockingNotSupported)
              else ()
            ; case !next of
                Data next => canInput (Instream (next, 0), n)
              | End _ => SOME 0
              | Unread => if !(#status source) = Active then NONE else SOME 0
            )
        end

      fun closeIn (Instream (Chunk {source as {status, ...}, ...}, _)) =
        guarded (source, "closeIn") (fn () =>
          if !status = Closed then () else (status := Closed; #close (operations source) ()))

      fun getReader (Instream (chunk as Chunk {source as {reader, status, ...}, ...}, offset)) =
        let
          fun unread (Chunk {data, next, ...}, offset) =
            part (data, offset, NONE)
            :: (case !next of
                  Data next => unread (next, 0)
                | End next => unread (next, 0)
                | Unread => [])
        in
          if !status = Active then
            (status := Truncated; (reader, VectorSlice.concat (unread (chunk, offset))))
          else fail (source, "getReader", IO.ClosedStream)
        end

      (* Positions are abstract, so the only way to advance one is to read from it again. *)
      fun filePosIn (Instream (Chunk {source, position, ...}, offset)) =
        guarded (source, "filePosIn") (fn () =>
          case (!(#status source), position, operations source) of
            ( Active, SOME start
            , {getPos = SOME getPos, setPos = SOME setPos, readVec = SOME read, ...} ) =>
              let
                fun skip 0 = ()
                  | skip n = case Vector.length (read n) of 0 => () | count => skip (n - count)
              in
                if offset = 0 then start
                else
                  let val saved = getPos ()
                  in setPos start; skip offset; getPos () before setPos saved
                  end
              end
          | (Active, _, _) => raise IO.RandomAccessNotSupported
          | _ => raise IO.ClosedStream)

      (* For `MLton.TextIO.inFd`. *)
      fun inputDescriptor (Instream (Chunk {source, ...}, _)) = #ioDesc (operations source)
    end
  end
end
