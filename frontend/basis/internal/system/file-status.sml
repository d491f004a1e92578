(* C's `struct stat`. *)

structure FileStatus =
struct
  abstype stat = Stat of Libc.record
  with
    fun obtain call =
      let val record = Libc.record 144 in Libc.succeed (call record); Stat record end
    fun field32 offset (Stat record) = Libc.get32 (record, offset)
    fun field64 offset (Stat record) = Libc.get64 (record, offset)
    fun time offset (Stat record) = CTime.getTimespec (record, offset)
  end

  fun stat path =
    obtain (fn record =>
      (_import "stat" : string * Libc.record -> int32;) (Libc.terminated path, record))

  fun lstat path =
    obtain (fn record =>
      (_import "lstat" : string * Libc.record -> int32;) (Libc.terminated path, record))

  fun fstat descriptor =
    obtain (fn record => (_import "fstat" : int32 * Libc.record -> int32;) (descriptor, record))

  fun device status = field64 0 status
  fun inode status = field64 8 status
  fun links status = field64 16 status
  fun mode status = field32 24 status
  fun owner status = field32 28 status
  fun group status = field32 32 status
  fun size status = field64 48 status
  fun atime status = time 72 status
  fun mtime status = time 88 status
  fun ctime status = time 104 status

  fun hasFormat format status =
    (_prim "and" : int32 * int32 -> int32) (mode status, 0xF000) = format
  fun isFIFO status = hasFormat 0x1000 status
  fun isChr status = hasFormat 0x2000 status
  fun isDir status = hasFormat 0x4000 status
  fun isBlk status = hasFormat 0x6000 status
  fun isReg status = hasFormat 0x8000 status
  fun isLink status = hasFormat 0xA000 status
  fun isSock status = hasFormat 0xC000 status
end
