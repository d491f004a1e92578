(* For `TextIO` and `BinIO`, whose streams are those of `FileInput` and `FileOutput` underneath. *)
functor MLtonIO (
  type instream
  type outstream
  val inputDescriptor : FileInput.instream -> int32
  val outputDescriptor : FileOutput.outstream -> int32) : MLTON_IO =
struct
  open PosixTypes

  type instream = instream
  type outstream = outstream

  fun inFd stream =
    FD (inputDescriptor ((_prim "identity" : instream -> FileInput.instream) stream))
  fun outFd stream =
    FD (outputDescriptor ((_prim "identity" : outstream -> FileOutput.outstream) stream))

  fun newIn (FD descriptor, name) =
    (_prim "identity" : FileInput.instream -> instream)
      (FileInput.fromDescriptor (descriptor, name))

  fun newOut (FD descriptor, name) =
    (_prim "identity" : FileOutput.outstream -> outstream)
      (FileOutput.fromDescriptor (descriptor, name))

  fun mkstemps affixes =
    let val (name, descriptor) = Files.createTemporary affixes
    in (name, newOut (FD descriptor, name))
    end

  fun mkstemp prefix = mkstemps {prefix = prefix, suffix = ""}
  fun tempPrefix name = OSPath.concat (Files.temporaryDirectory (), name)
end

structure MLtonProcEnv : MLTON_PROC_ENV =
struct
  open PosixTypes Libc

  fun setenv {name, value} =
    Exclusion.during (Environment.lock, fn () =>
      succeed
        ((_import "setenv" : string * string * int32 -> int32;) (terminated name, terminated value, 1)))

  fun setgroups groups =
    let val numbers = Vector.fromList (List.map (fn Gid group => group) groups)
    in
      succeed
        ((_import "setgroups" : int64 * int32 vector -> int32;) (RawVector.length numbers, numbers))
    end
end

structure MLtonRandom : MLTON_RANDOM =
struct
  (* MLton's seed and linear congruence, so that a program draws the same numbers under both. *)
  val state = ref 0w13
  fun rand () = (state := 0w1664525 * !state + 0w1013904223; !state)
  fun srand seed = state := seed

  (* A random word is spent as digits in base 62, for as many as it is sure to have. *)
  val (digits, left) = (ref 0w0, ref 0)

  fun alphaNumChar () =
    let
      val () =
        if !left > 0 then () else (digits := rand (); left := (if Word.wordSize = 32 then 5 else 10))
      val digit = Word.toInt (!digits mod 0w62)
    in
      digits := !digits div 0w62;
      left := !left - 1;
      String.sub ("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", digit)
    end

  fun alphaNumString n = Vector.tabulate (n, fn _ => alphaNumChar ())

  fun fromKernel flags =
    let val bytes = Libc.record 8
    in
      case (_import "getrandom" : Libc.record * int64 * int32 -> int64;) (bytes, 8, flags) of
        8 => SOME ((_prim "bytes.load" : Libc.record * int64 -> word) (bytes, 0))
      | _ => NONE
    end

  fun seed () = fromKernel 0x2 (* GRND_RANDOM *)
  fun useed () = fromKernel 0x0
end

structure MLtonRlimit :> MLTON_RLIMIT =
struct
  structure RLim =
  struct
    type t = word64
    fun castFromSysWord (limit : t) = limit
    fun castToSysWord (limit : t) = limit
  end

  type t = int32

  val cpuTime : t = 0
  val fileSize : t = 1
  val dataSize : t = 2
  val stackSize : t = 3
  val coreFileSize : t = 4
  val residentSetSize : t = 5
  val numProcesses : t = 6
  val numFiles : t = 7
  val lockedInMemorySize : t = 8
  val virtualMemorySize : t = 9

  val infinity : RLim.t = 0wxFFFFFFFFFFFFFFFF

  fun get resource =
    let val limits = Array.array (2, infinity)
    in
      Libc.succeed ((_import "getrlimit" : t * word64 array -> int32;) (resource, limits));
      {soft = Array.sub (limits, 0), hard = Array.sub (limits, 1)}
    end

  fun set (resource, {hard, soft}) =
    Libc.succeed
      ((_import "setrlimit" : t * word64 vector -> int32;) (resource, Vector.fromList [soft, hard]))
end
