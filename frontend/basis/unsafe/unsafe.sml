(* Access without range checks. An index out of range may corrupt the heap. *)

structure Unsafe : UNSAFE =
struct
  structure Array =
  struct
    fun alloc n = RawArray.allocate (Index.toIndex n)
    fun create (n, x) = RawArray.new (Index.toIndex n, x)
    fun sub (array, i) = RawArray.get (array, Index.toIndex i)
    fun update (array, i, x) = RawArray.set (array, Index.toIndex i, x)

    (* A new array is already safe for the collector, so nothing needs clearing. *)
    fun uninitIsNop _ = true
    fun uninit _ = ()

    structure Raw =
    struct
      datatype 'a rawarr = Raw of 'a array

      fun alloc n = Raw (RawArray.allocate (Index.toIndex n))
      fun toArray (Raw array) = array
      val uninitIsNop = uninitIsNop
      val uninit = uninit
    end
  end

  structure Vector = struct fun sub (vector, i) = RawVector.get (vector, Index.toIndex i) end

  structure BoolArray = UnsafeArray (BoolArray)
  structure BoolVector = UnsafeVector (BoolVector)
  structure CharArray = UnsafeArray (CharArray)
  structure CharVector = UnsafeVector (CharVector)
  structure IntArray = UnsafeArray (IntArray)
  structure IntVector = UnsafeVector (IntVector)
  structure Int8Array = UnsafeArray (Int8Array)
  structure Int8Vector = UnsafeVector (Int8Vector)
  structure Int16Array = UnsafeArray (Int16Array)
  structure Int16Vector = UnsafeVector (Int16Vector)
  structure Int32Array = UnsafeArray (Int32Array)
  structure Int32Vector = UnsafeVector (Int32Vector)
  structure Int64Array = UnsafeArray (Int64Array)
  structure Int64Vector = UnsafeVector (Int64Vector)
  structure IntInfArray = UnsafeArray (IntInfArray)
  structure IntInfVector = UnsafeVector (IntInfVector)
  structure LargeIntArray = UnsafeArray (LargeIntArray)
  structure LargeIntVector = UnsafeVector (LargeIntVector)
  structure WordArray = UnsafeArray (WordArray)
  structure WordVector = UnsafeVector (WordVector)
  structure Word8Array = UnsafeArray (Word8Array)
  structure Word8Vector = UnsafeVector (Word8Vector)
  structure Word16Array = UnsafeArray (Word16Array)
  structure Word16Vector = UnsafeVector (Word16Vector)
  structure Word32Array = UnsafeArray (Word32Array)
  structure Word32Vector = UnsafeVector (Word32Vector)
  structure Word64Array = UnsafeArray (Word64Array)
  structure Word64Vector = UnsafeVector (Word64Vector)
  structure LargeWordArray = UnsafeArray (LargeWordArray)
  structure LargeWordVector = UnsafeVector (LargeWordVector)
  structure RealArray = UnsafeArray (RealArray)
  structure RealVector = UnsafeVector (RealVector)
  structure Real32Array = UnsafeArray (Real32Array)
  structure Real32Vector = UnsafeVector (Real32Vector)
  structure Real64Array = UnsafeArray (Real64Array)
  structure Real64Vector = UnsafeVector (Real64Vector)
  structure LargeRealArray = UnsafeArray (LargeRealArray)
  structure LargeRealVector = UnsafeVector (LargeRealVector)

  (* These keep their checks. *)
  structure PackRealBig = PackRealBig
  structure PackRealLittle = PackRealLittle
  structure PackReal32Big = PackReal32Big
  structure PackReal32Little = PackReal32Little
  structure PackReal64Big = PackReal64Big
  structure PackReal64Little = PackReal64Little
  structure PackWord16Big = PackWord16Big
  structure PackWord16Little = PackWord16Little
  structure PackWord32Big = PackWord32Big
  structure PackWord32Little = PackWord32Little
  structure PackWord64Big = PackWord64Big
  structure PackWord64Little = PackWord64Little
end
