(* Numbers stored in byte sequences. `t` is the word of the element's width. *)

signature PACKED_WIDTH =
sig
  type t
  val bytesPerElem : int
  val isBigEndian : bool
end

functor Packed (Width : PACKED_WIDTH) =
struct
  open Index Width

  local
    val widen = _prim "zext" : t -> word64
    val narrow = _prim "zext" : word64 -> t
    val shiftLeft = _prim "shl" : word64 * int64 -> word64
    val shiftRight = _prim "shr" : word64 * int64 -> word64
    val andb = _prim "and" : word64 * word64 -> word64
    val orb = _prim "or" : word64 * word64 -> word64

    fun size () = toIndex bytesPerElem

    (* Exchanges each group of bits that `mask` selects with the group above it. *)
    fun exchange (w, bits, mask) =
      orb (shiftLeft (andb (w, mask), bits), andb (shiftRight (w, bits), mask))

    (* Converts between the machine's little-endian order and this one, in either direction. *)
    fun ordered x =
      if isBigEndian then
        let
          val w = exchange (widen x, 8, 0wx00FF00FF00FF00FF)
          val w = if size () > 2 then exchange (w, 16, 0wx0000FFFF0000FFFF) else w
          val w = if size () > 4 then exchange (w, 32, 0wx00000000FFFFFFFF) else w
        in
          if size () > 1 then narrow w else x
        end
      else x

    fun offset (length, i) =
      if below (toIndex i, (_prim "udiv" : int64 * int64 -> int64) (length, size ())) then
        toIndex i * size ()
      else raise Subscript
  in
    fun fromVector (vector, i) =
      let val bytes = Bytes.toString vector
      in
        ordered
          ((_prim "string.load" : string * int64 -> t) (bytes, offset (RawVector.length bytes, i)))
      end

    fun fromArray (array, i) =
      let val bytes = Bytes.toChars array
      in
        ordered
          ((_prim "bytes.load" : char array * int64 -> t) (bytes, offset (RawArray.length bytes, i)))
      end

    fun toArray (array, i, x) =
      let val bytes = Bytes.toChars array
      in
        (_prim "bytes.store" : char array * int64 * t -> unit)
          (bytes, offset (RawArray.length bytes, i), ordered x)
      end
  end
end

functor PackWord (Width : PACKED_WIDTH) : PACK_WORD =
struct
  structure Packed = Packed (Width)
  open Packed

  val unsigned = _prim "zext" : t -> word64
  val signed = _prim "sext" : t -> word64

  fun subVec place = unsigned (fromVector place)
  fun subVecX place = signed (fromVector place)
  fun subArr place = unsigned (fromArray place)
  fun subArrX place = signed (fromArray place)
  fun update (array, i, w) = toArray (array, i, (_prim "zext" : word64 -> t) w)
end

functor PackReal (type real include PACKED_WIDTH) : PACK_REAL =
struct
  structure Packed = Packed (
    type t = t val bytesPerElem = bytesPerElem val isBigEndian = isBigEndian)
  open Packed

  type real = real

  fun decode bits = (_prim "real.from_bits" : word64 -> real) ((_prim "zext" : t -> word64) bits)
  fun encode x = (_prim "zext" : word64 -> t) ((_prim "real.to_bits" : real -> word64) x)

  fun subVec place = decode (fromVector place)
  fun subArr place = decode (fromArray place)
  fun update (array, i, x) = toArray (array, i, encode x)
  fun fromBytes bytes = subVec (bytes, 0)

  fun toBytes x =
    let val bytes = Word8Array.array (bytesPerElem, 0w0)
    in update (bytes, 0, x); Word8Array.vector bytes
    end
end
