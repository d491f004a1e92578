signature POSIX_IO =
sig
  eqtype file_desc
  eqtype pid

  val pipe : unit -> {infd : file_desc, outfd : file_desc}
  val dup : file_desc -> file_desc
  val dup2 : {old : file_desc, new : file_desc} -> unit
  val close : file_desc -> unit
  val readVec : file_desc * int -> Word8Vector.vector
  val readArr : file_desc * Word8ArraySlice.slice -> int
  val writeVec : file_desc * Word8VectorSlice.slice -> int
  val writeArr : file_desc * Word8ArraySlice.slice -> int

  datatype whence = SEEK_SET | SEEK_CUR | SEEK_END

  structure FD :
  sig
    include BIT_FLAGS
    val cloexec : flags
  end

  structure O :
  sig
    include BIT_FLAGS
    val append : flags
    val nonblock : flags
    val sync : flags
  end

  datatype open_mode = O_RDONLY | O_WRONLY | O_RDWR

  val dupfd : {old : file_desc, base : file_desc} -> file_desc
  val getfd : file_desc -> FD.flags
  val setfd : file_desc * FD.flags -> unit
  val getfl : file_desc -> O.flags * open_mode
  val setfl : file_desc * O.flags -> unit
  val lseek : file_desc * int64 * whence -> int64
  val fsync : file_desc -> unit

  datatype lock_type = F_RDLCK | F_WRLCK | F_UNLCK

  structure FLock :
  sig
    type flock
    val flock :
      {ltype : lock_type, whence : whence, start : int64, len : int64, pid : pid option} -> flock
    val ltype : flock -> lock_type
    val whence : flock -> whence
    val start : flock -> int64
    val len : flock -> int64
    val pid : flock -> pid option
  end

  val getlk : file_desc * FLock.flock -> FLock.flock
  val setlk : file_desc * FLock.flock -> FLock.flock
  val setlkw : file_desc * FLock.flock -> FLock.flock

  val mkBinReader : {fd : file_desc, name : string, initBlkMode : bool} -> BinPrimIO.reader
  val mkTextReader : {fd : file_desc, name : string, initBlkMode : bool} -> TextPrimIO.reader
  val mkBinWriter :
    {fd : file_desc, name : string, appendMode : bool, initBlkMode : bool, chunkSize : int}
    -> BinPrimIO.writer
  val mkTextWriter :
    {fd : file_desc, name : string, appendMode : bool, initBlkMode : bool, chunkSize : int}
    -> TextPrimIO.writer
end
