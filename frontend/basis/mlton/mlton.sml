signature MLTON =
sig
  val debug : bool
  val isMLton : bool
  val safe : bool
  val eq : 'a * 'a -> bool
  val equal : 'a * 'a -> bool
  val hash : 'a -> word32
  val share : 'a -> unit
  val shareAll : unit -> unit
  val size : 'a -> intinf
  val sizeAll : unit -> intinf

  structure Array : MLTON_ARRAY
  structure BinIO : MLTON_BIN_IO
  structure CharArray : MLTON_MONO_ARRAY
  structure CharVector : MLTON_MONO_VECTOR
  structure Cont : MLTON_CONT
  structure Exn : MLTON_EXN
  structure Finalizable : MLTON_FINALIZABLE
  structure GC : MLTON_GC
  structure IntInf : MLTON_INT_INF
  structure Itimer : MLTON_ITIMER
  structure LargeReal : MLTON_REAL
  structure LargeWord : MLTON_WORD
  structure Parallel : MLTON_PARALLEL
  structure Platform : MLTON_PLATFORM
  structure Pointer : MLTON_POINTER
  structure ProcEnv : MLTON_PROC_ENV
  structure Process : MLTON_PROCESS
  structure Profile : MLTON_PROFILE
  structure Random : MLTON_RANDOM
  structure Real : MLTON_REAL
  structure Real32 : sig include MLTON_REAL val castFromWord : word32 -> t val castToWord : t -> word32 end
  structure Real64 : sig include MLTON_REAL val castFromWord : word64 -> t val castToWord : t -> word64 end
  structure Rlimit : MLTON_RLIMIT
  structure Rusage : MLTON_RUSAGE
  structure Signal : MLTON_SIGNAL where type t = PosixTypes.signal
  structure Syslog : MLTON_SYSLOG
  structure TextIO : MLTON_TEXT_IO
  structure Thread : MLTON_THREAD
  structure Vector : MLTON_VECTOR
  structure Weak : MLTON_WEAK
  structure Word : MLTON_WORD
  structure Word8 : MLTON_WORD
  structure Word16 : MLTON_WORD
  structure Word32 : MLTON_WORD
  structure Word64 : MLTON_WORD
  structure Word8Array : MLTON_MONO_ARRAY
  structure Word8Vector : MLTON_MONO_VECTOR
end

structure MLton : MLTON =
struct
  val debug = false
  (* Programs ask this to learn whether they are standalone executables with this structure. *)
  val isMLton = true
  val safe = true

  val eq = _prim "same" : 'a * 'a -> bool

  val equal = _prim "structure.equal" : 'a * 'a -> bool

  (* Multiplying by 2^64 over the golden ratio makes the high half depend on every bit.
     The result has 31 bits, because programs turn it into an `int` that may have only 32. *)
  fun hash (x : 'a) =
    let
      val mixed = (_prim "structure.hash" : word64 * 'a -> word64) (0wxCBF29CE484222325, x)
      val folded = Word64.xorb (mixed, Word64.>> (mixed, 0w32))
    in
      (_prim "zext" : word64 -> word32) (Word64.>> (folded * 0wx9E3779B97F4A7C15, 0w33))
    end

  val share = _prim "sys.share" : 'a -> unit

  (* Sharing needs a value's type, which nothing gives for the whole heap. It only saves space. *)
  fun shareAll () = ()

  fun size x = Int64.toLarge ((_prim "sys.size" : 'a -> int64) x)
  fun sizeAll () = (MLtonGC.collect (); MLtonGC.Statistics.lastBytesLive ())

  structure Exn = MLtonExn
  structure GC = MLtonGC
  structure Parallel = MLtonParallel
  structure Platform = MLtonPlatform
  structure Pointer = MLtonPointer
  structure ProcEnv = MLtonProcEnv
  structure Process = MLtonProcess
  structure Profile = MLtonProfile
  structure Random = MLtonRandom
  structure Rlimit = MLtonRlimit
  structure Rusage = MLtonRusage
  structure Syslog = MLtonSyslog

  structure Cont = MLtonCont
  structure Finalizable = MLtonFinalizable
  structure Itimer = MLtonItimer
  structure Signal = MLtonSignal
  structure Thread = MLtonThread
  structure Weak = MLtonWeak

  structure Array = MLtonArray
  structure Vector = MLtonVector
  structure CharArray = MLtonMonoArray (CharArray)
  structure CharVector = MLtonMonoVector (CharVector)
  structure Word8Array = MLtonMonoArray (Word8Array)
  structure Word8Vector = MLtonMonoVector (Word8Vector)

  structure TextIO = MLtonIO (open TextFiles TextIO)
  structure BinIO = MLtonIO (open BinaryFiles BinIO)

  structure IntInf = MLtonIntInf
  structure Word = MLtonWord (Word)
  structure Word8 = MLtonWord (Word8)
  structure Word16 = MLtonWord (Word16)
  structure Word32 = MLtonWord (Word32)
  structure Word64 = MLtonWord (Word64)
  structure LargeWord = Word64
  structure Real = MLtonReal (Real)

  structure Real32 =
  struct
    structure Conversions = MLtonReal (Real32)
    open Conversions
    fun castFromWord w = (_prim "real.from_bits" : word64 -> t) ((_prim "zext" : word32 -> word64) w)
    fun castToWord x = (_prim "zext" : word64 -> word32) ((_prim "real.to_bits" : t -> word64) x)
  end

  structure Real64 =
  struct
    structure Conversions = MLtonReal (Real64)
    open Conversions
    val castFromWord = _prim "real.from_bits" : word64 -> t
    val castToWord = _prim "real.to_bits" : t -> word64
  end

  structure LargeReal = Real64
end
