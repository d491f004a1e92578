functor PrimIO (
  structure Vector : MONO_VECTOR
  structure VectorSlice : MONO_VECTOR_SLICE
  structure Array : MONO_ARRAY
  structure ArraySlice : MONO_ARRAY_SLICE
  sharing type Vector.elem = VectorSlice.elem = Array.elem = ArraySlice.elem
  sharing type Vector.vector = VectorSlice.vector = Array.vector = ArraySlice.vector
  sharing type VectorSlice.slice = ArraySlice.vector_slice
  sharing type Array.array = ArraySlice.array
  val someElem : Vector.elem
  eqtype pos
  val compare : pos * pos -> order) : PRIM_IO =
struct
  type elem = Vector.elem
  type vector = Vector.vector
  type vector_slice = VectorSlice.slice
  type array = Array.array
  type array_slice = ArraySlice.slice
  type pos = pos

  val compare = compare

  datatype reader =
    RD of
      { name : string, chunkSize : int
      , readVec : (int -> vector) option, readArr : (array_slice -> int) option
      , readVecNB : (int -> vector option) option, readArrNB : (array_slice -> int option) option
      , block : (unit -> unit) option, canInput : (unit -> bool) option, avail : unit -> int option
      , getPos : (unit -> pos) option, setPos : (pos -> unit) option
      , endPos : (unit -> pos) option, verifyPos : (unit -> pos) option
      , close : unit -> unit, ioDesc : Descriptor.iodesc option }

  datatype writer =
    WR of
      { name : string, chunkSize : int
      , writeVec : (vector_slice -> int) option, writeArr : (array_slice -> int) option
      , writeVecNB : (vector_slice -> int option) option
      , writeArrNB : (array_slice -> int option) option
      , block : (unit -> unit) option, canOutput : (unit -> bool) option
      , getPos : (unit -> pos) option, setPos : (pos -> unit) option
      , endPos : (unit -> pos) option, verifyPos : (unit -> pos) option
      , close : unit -> unit, ioDesc : Descriptor.iodesc option }

  fun requireOpen (closed, name, function) =
    if !closed then raise IO.Io {name = name, function = function, cause = IO.ClosedStream} else ()

  (* Copies a vector to the start of a slice that has room for it. *)
  fun deliver (vector, slice) =
    let val (array, start, _) = ArraySlice.base slice
    in Array.copyVec {src = vector, dst = array, di = start}; Vector.length vector
    end

  fun vectorReader (name, vector) =
    let
      val (position, closed) = (ref 0, ref false)
      fun remaining function =
        (requireOpen (closed, name, function); Vector.length vector - !position)
      fun read function n =
        let
          val left = remaining function
          val count = if n < 0 then raise Size else if n < left then n else left
        in
          VectorSlice.vector (VectorSlice.slice (vector, !position, SOME count))
          before position := !position + count
        end
      fun readInto function slice = deliver (read function (ArraySlice.length slice), slice)
    in
      RD
        { name = name, chunkSize = if Vector.length vector = 0 then 1 else Vector.length vector
        , readVec = SOME (read "readVec"), readArr = SOME (readInto "readArr")
        , readVecNB = SOME (SOME o read "readVecNB"), readArrNB = SOME (SOME o readInto "readArrNB")
        , block = SOME (fn () => requireOpen (closed, name, "block"))
        , canInput = SOME (fn () => (requireOpen (closed, name, "canInput"); true))
        , avail = fn () => SOME (remaining "avail")
        , getPos = NONE, setPos = NONE, endPos = NONE, verifyPos = NONE
        , close = fn () => closed := true, ioDesc = NONE }
    end

  fun openVector vector = vectorReader ("openVector", vector)
  fun nullRd () = vectorReader ("nullRd", Vector.fromList [])

  fun nullWr () =
    let
      val (name, closed) = ("nullWr", ref false)
      fun discard (function, length) slice = (requireOpen (closed, name, function); length slice)
    in
      WR
        { name = name, chunkSize = 1
        , writeVec = SOME (discard ("writeVec", VectorSlice.length))
        , writeArr = SOME (discard ("writeArr", ArraySlice.length))
        , writeVecNB = SOME (SOME o discard ("writeVecNB", VectorSlice.length))
        , writeArrNB = SOME (SOME o discard ("writeArrNB", ArraySlice.length))
        , block = SOME (fn () => requireOpen (closed, name, "block"))
        , canOutput = SOME (fn () => (requireOpen (closed, name, "canOutput"); true))
        , getPos = NONE, setPos = NONE, endPos = NONE, verifyPos = NONE
        , close = fn () => closed := true, ioDesc = NONE }
    end

  (* An operation that is missing is made from its counterpart on the other kind of sequence if
     possible, and failing that from its counterpart in the other blocking mode. *)

  fun otherwise (SOME operation, _, _) = SOME operation
    | otherwise (NONE, derive, source) = Option.map derive source

  fun blocking (NONE, SOME block, SOME attempt) =
        let
          fun repeat x =
            (block () : unit; case attempt x of SOME result => result | NONE => repeat x)
        in
          SOME repeat
        end
    | blocking (operation, _, _) = operation

  fun nonBlocking (NONE, SOME isReady, SOME operation) =
        SOME (fn x => if isReady () then SOME (operation x) else NONE)
    | nonBlocking (attempt, _, _) = attempt

  fun augmentReader (RD reader) =
    let
      fun scratch n = ArraySlice.full (Array.array (n, someElem))
      fun prefix slice count = ArraySlice.vector (ArraySlice.subslice (slice, 0, SOME count))
      fun viaArray read n = let val slice = scratch n in prefix slice (read slice) end
      fun viaArrayNB read n =
        let val slice = scratch n in Option.map (prefix slice) (read slice) end
      fun viaVector read slice = deliver (read (ArraySlice.length slice), slice)
      fun viaVectorNB read slice =
        Option.map (fn vector => deliver (vector, slice)) (read (ArraySlice.length slice))

      val readVec = otherwise (#readVec reader, viaArray, #readArr reader)
      val readArr = otherwise (#readArr reader, viaVector, #readVec reader)
      val readVecNB = otherwise (#readVecNB reader, viaArrayNB, #readArrNB reader)
      val readArrNB = otherwise (#readArrNB reader, viaVectorNB, #readVecNB reader)
      val {name, chunkSize, block, canInput, avail, close, ioDesc, ...} = reader
      val {getPos, setPos, endPos, verifyPos, ...} = reader
    in
      RD
        { readVec = blocking (readVec, block, readVecNB)
        , readArr = blocking (readArr, block, readArrNB)
        , readVecNB = nonBlocking (readVecNB, canInput, readVec)
        , readArrNB = nonBlocking (readArrNB, canInput, readArr)
        , name = name, chunkSize = chunkSize, block = block, canInput = canInput, avail = avail
        , getPos = getPos, setPos = setPos, endPos = endPos, verifyPos = verifyPos
        , close = close, ioDesc = ioDesc }
    end

  fun augmentWriter (WR writer) =
    let
      fun viaVector write slice = write (VectorSlice.full (ArraySlice.vector slice))
      fun viaArray write slice =
        let val array = Array.array (VectorSlice.length slice, someElem)
        in ArraySlice.copyVec {src = slice, dst = array, di = 0}; write (ArraySlice.full array)
        end

      val writeVec = otherwise (#writeVec writer, viaArray, #writeArr writer)
      val writeArr = otherwise (#writeArr writer, viaVector, #writeVec writer)
      val writeVecNB = otherwise (#writeVecNB writer, viaArray, #writeArrNB writer)
      val writeArrNB = otherwise (#writeArrNB writer, viaVector, #writeVecNB writer)
      val {name, chunkSize, block, canOutput, close, ioDesc, ...} = writer
      val {getPos, setPos, endPos, verifyPos, ...} = writer
    in
      WR
        { writeVec = blocking (writeVec, block, writeVecNB)
        , writeArr = blocking (writeArr, block, writeArrNB)
        , writeVecNB = nonBlocking (writeVecNB, canOutput, writeVec)
        , writeArrNB = nonBlocking (writeArrNB, canOutput, writeArr)
        , name = name, chunkSize = chunkSize, block = block, canOutput = canOutput
        , getPos = getPos, setPos = setPos, endPos = endPos, verifyPos = verifyPos
        , close = close, ioDesc = ioDesc }
    end
end
