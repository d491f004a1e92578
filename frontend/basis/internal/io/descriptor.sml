(* File descriptors, and the four system calls that plain input and output need. Those are
   primitives, so this layer also runs in the interpreter. Failures raise `SysErr`. *)

structure Descriptor =
struct
  datatype iodesc = IODesc of int32

  (* Linux's flags for `open`. *)
  val readOnly : int64 = 0x0
  val createEmpty : int64 = 0x241 (* O_WRONLY | O_CREAT | O_TRUNC *)
  val createAppending : int64 = 0x441 (* O_WRONLY | O_CREAT | O_APPEND *)

  local
    open Index

    fun fail result = raise SystemError.toException (SystemError.Errno (0 - result))

    fun wasInterrupted result =
      SystemError.Errno (0 - result) = SystemError.interrupted andalso !SystemError.restarts

    (* Repeats a call that a signal interrupted. *)
    fun attempt call : int64 =
      let
        fun loop () =
          let val result = call ()
          in if result >= 0 then result else if wasInterrupted result then loop () else fail result
          end
      in
        loop ()
      end
  in
    val widen = _prim "sext" : int32 -> int64

    fun openWithMode (path, flags, mode) =
      (_prim "sext" : int64 -> int32)
        (attempt (fn () => (_prim "sys.open" : string * int64 * int64 -> int64) (path, flags, mode)))

    (* New files get every read and write permission that the umask allows. *)
    fun openFile (path, flags) = openWithMode (path, flags, 0x1B6)

    (* Not repeated: Linux releases the descriptor even if the call fails. *)
    fun close descriptor =
      let val result = (_prim "sys.close" : int64 -> int64) (widen descriptor)
      in if result < 0 then fail result else ()
      end

    (* These three take a range that is in bounds, and tell how many bytes moved. *)
    fun read (descriptor, (bytes, start, count)) =
      attempt (fn () =>
        (_prim "sys.read" : int64 * char array * int64 * int64 -> int64)
          (widen descriptor, bytes, start, count))

    (* These two give the negated `errno` if they fail. They are not calls, so no signal's handler
       runs between one of them and the code around it. *)
    val tryArray = _prim "sys.write" : int64 * char array * int64 * int64 -> int64
    val tryString = _prim "sys.write_string" : int64 * string * int64 * int64 -> int64

    fun writeArray (descriptor, (bytes, start, count)) =
      attempt (fn () => tryArray (widen descriptor, bytes, start, count))

    fun writeString (descriptor, (bytes, start, count)) =
      attempt (fn () => tryString (widen descriptor, bytes, start, count))

    fun readString (descriptor, count) : string =
      let
        val bytes = RawArray.allocate count
        val received = read (descriptor, (bytes, 0, count))
      in
        if received = count then RawArray.freeze bytes else RawArray.toVector (bytes, 0, received)
      end

    (* Returns when writing would not block, or a signal comes. *)
    fun awaitRoom descriptor =
      let val request = RawArray.new (8, #"\000")
      in
        (_prim "bytes.store" : char array * int64 * int32 -> unit) (request, 0, descriptor);
        RawArray.set (request, 4, #"\004" (* POLLOUT *));
        ignore ((_import "poll" : char array * int64 * int32 -> int32;) (request, 1, ~1))
      end

    (* Returns if a stream's write that gave `result` is to be tried again. Any process that shares
       a standard descriptor can make it non-blocking, so the program need not expect that. *)
    (*@noinline*)
    fun recover (descriptor : int32, result) =
      if wasInterrupted result then ()
      else if SystemError.Errno (0 - result) = SystemError.wouldBlock andalso descriptor <= 2 then
        awaitRoom descriptor
      else fail result
  end

  (* Whether a write that failed for this reason may succeed later. *)
  fun isTransient (SystemError.SysErr (_, SOME error)) =
        error = SystemError.wouldBlock orelse error = SystemError.interrupted
    | isTransient (IO.Io {cause, ...}) = isTransient cause
    | isTransient _ = false

  fun isTerminal descriptor = (_import "isatty" : int32 -> int32;) descriptor <> 0
end
