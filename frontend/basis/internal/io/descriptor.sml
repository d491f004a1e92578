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

    val widen = _prim "sext" : int32 -> int64
    fun fail result = raise SystemError.toException (SystemError.Errno (0 - result))

    (* Repeats a call that a signal interrupted. *)
    fun attempt call : int64 =
      let
        fun loop () =
          let val result = call ()
          in
            if result >= 0 then result
            else if SystemError.Errno (0 - result) = SystemError.interrupted andalso !SystemError.restarts then loop ()
            else fail result
          end
      in
        loop ()
      end
  in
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

    fun writeArray (descriptor, (bytes, start, count)) =
      attempt (fn () =>
        (_prim "sys.write" : int64 * char array * int64 * int64 -> int64)
          (widen descriptor, bytes, start, count))

    fun writeString (descriptor, (bytes, start, count)) =
      attempt (fn () =>
        (_prim "sys.write_string" : int64 * string * int64 * int64 -> int64)
          (widen descriptor, bytes, start, count))

    fun readString (descriptor, count) : string =
      let
        val bytes = RawArray.allocate count
        val received = read (descriptor, (bytes, 0, count))
      in
        if received = count then RawArray.freeze bytes else RawArray.toVector (bytes, 0, received)
      end

    fun writeAll write (descriptor : int32, (bytes, start, count)) =
      let
        fun from done =
          if done < count then from (done + write (descriptor, (bytes, start + done, count - done)))
          else ()
      in
        from 0
      end
  end

  fun isTerminal descriptor = (_import "isatty" : int32 -> int32;) descriptor <> 0
end
