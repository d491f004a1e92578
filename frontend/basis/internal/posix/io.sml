structure PosixIO : POSIX_IO =
struct
  open PosixTypes Libc

  fun pipe () =
    let val ends = record 8
    in
      succeed ((_import "pipe" : record -> int32;) ends);
      {infd = FD (get32 (ends, 0)), outfd = FD (get32 (ends, 4))}
    end

  fun dup (FD descriptor) = FD (check ((_import "dup" : int32 -> int32;) descriptor))

  fun dup2 {old = FD old, new = FD new} =
    ignore (retry (fn () => (_import "dup2" : int32 * int32 -> int32;) (old, new)))

  fun close (FD descriptor) = Descriptor.close descriptor

  fun readVec (FD descriptor, n) =
    Bytes.fromString (Descriptor.readString (descriptor, Index.toIndex n))

  fun readArr (FD descriptor, slice) =
    Index.fromIndex (Descriptor.read (descriptor, Bytes.arrayRange slice))

  fun writeVec (FD descriptor, slice) =
    Index.fromIndex (Descriptor.writeString (descriptor, Bytes.vectorRange slice))

  fun writeArr (FD descriptor, slice) =
    Index.fromIndex (Descriptor.writeArray (descriptor, Bytes.arrayRange slice))

  datatype whence = SEEK_SET | SEEK_CUR | SEEK_END

  fun origin SEEK_SET : int32 = 0
    | origin SEEK_CUR = 1
    | origin SEEK_END = 2

  structure FD =
  struct
    structure Bits = BitFlags (val all : int32 = 0x1)
    open Bits
    val cloexec = Flags 0x1
  end

  structure O = OpenFlags

  fun control (FD descriptor, command, operand) =
    check ((_import "fcntl" : int32 * int32 * int32 -> int32;) (descriptor, command, operand))

  fun dupfd {old, base = FD base} = FD (control (old, 0 (* F_DUPFD *), base))
  fun getfd file = FD.masked (control (file, 1 (* F_GETFD *), 0))
  fun setfd (file, FD.Flags flags) = ignore (control (file, 2 (* F_SETFD *), flags))

  fun getfl file =
    let val flags = control (file, 3 (* F_GETFL *), 0)
    in (O.masked flags, case andb (flags, 3) of 0 => O_RDONLY | 1 => O_WRONLY | _ => O_RDWR)
    end

  fun setfl (file, O.Flags flags) = ignore (control (file, 4 (* F_SETFL *), flags))

  fun lseek (FD descriptor, offset, whence) =
    check64
      ((_import "lseek" : int32 * int64 * int32 -> int64;) (descriptor, offset, origin whence))

  fun fsync (FD descriptor) =
    ignore (retry (fn () => (_import "fsync" : int32 -> int32;) descriptor))

  datatype lock_type = F_RDLCK | F_WRLCK | F_UNLCK

  structure FLock =
  struct
    datatype flock =
      Lock of {ltype : lock_type, whence : whence, start : int64, len : int64, pid : pid option}

    val flock = Lock
    fun ltype (Lock lock) = #ltype lock
    fun whence (Lock lock) = #whence lock
    fun start (Lock lock) = #start lock
    fun len (Lock lock) = #len lock
    fun pid (Lock lock) = #pid lock
  end

  (* Passes a `struct flock` to `fcntl`, and reads it back. *)
  fun lock command (FD descriptor, FLock.Lock {ltype, whence, start, len, ...}) =
    let
      val request = record 32
      val fcntl = _import "fcntl" : int32 * int32 * record -> int32;
    in
      set16 (request, 0, case ltype of F_RDLCK => 0w0 | F_WRLCK => 0w1 | F_UNLCK => 0w2);
      set16 (request, 2, (_prim "zext" : int32 -> word16) (origin whence));
      set64 (request, 8, start);
      set64 (request, 16, len);
      ignore (retry (fn () => fcntl (descriptor, command, request)));
      FLock.Lock
        { ltype = case get16 (request, 0) of 0w0 => F_RDLCK | 0w1 => F_WRLCK | _ => F_UNLCK
        , whence = case get16 (request, 2) of 0w0 => SEEK_SET | 0w1 => SEEK_CUR | _ => SEEK_END
        , start = get64 (request, 8), len = get64 (request, 16)
        , pid = case get32 (request, 24) of 0 => NONE | holder => SOME (Pid holder) }
    end

  fun getlk request = lock 5 (* F_GETLK *) request
  fun setlk request = lock 6 (* F_SETLK *) request
  fun setlkw request = lock 7 (* F_SETLKW *) request

  fun source {fd = FD descriptor, name, initBlkMode} =
    {descriptor = descriptor, name = name, blockingMode = initBlkMode}

  (* Appending is a property of the descriptor, so the writer need not know of it. *)
  fun sink {fd = FD descriptor, name, appendMode = _ : bool, initBlkMode, chunkSize} =
    {descriptor = descriptor, name = name, blockingMode = initBlkMode, chunkSize = chunkSize}

  fun mkBinReader file = BinaryFiles.Descriptors.reader (source file)
  fun mkTextReader file = TextFiles.Descriptors.reader (source file)
  fun mkBinWriter file = BinaryFiles.Descriptors.writer (sink file)
  fun mkTextWriter file = TextFiles.Descriptors.writer (sink file)
end
