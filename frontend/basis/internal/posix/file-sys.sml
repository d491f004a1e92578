structure PosixFileSys : POSIX_FILE_SYS =
struct
  open PosixTypes Libc

  fun fdToWord (FD descriptor) = toWord descriptor
  fun wordToFD word = FD (fromWord word)
  fun fdToIOD (FD descriptor) = Descriptor.IODesc descriptor
  fun iodToFD (Descriptor.IODesc descriptor) = SOME (FD descriptor)

  type dirstream = Files.dirstream
  val opendir = Files.openDirectory
  val readdir = Files.readDirectory
  val rewinddir = Files.rewindDirectory
  val closedir = Files.closeDirectory
  val chdir = Files.changeDirectory
  val getcwd = Files.currentDirectory

  val stdin = FD 0
  val stdout = FD 1
  val stderr = FD 2

  structure S =
  struct
    structure Bits = BitFlags (val all : int32 = 0xFFF)
    open Bits

    type mode = flags

    val irwxu = Flags 0x1C0
    val irusr = Flags 0x100
    val iwusr = Flags 0x80
    val ixusr = Flags 0x40
    val irwxg = Flags 0x38
    val irgrp = Flags 0x20
    val iwgrp = Flags 0x10
    val ixgrp = Flags 0x8
    val irwxo = Flags 0x7
    val iroth = Flags 0x4
    val iwoth = Flags 0x2
    val ixoth = Flags 0x1
    val isuid = Flags 0x800
    val isgid = Flags 0x400
  end

  structure O = OpenFlags

  fun openWith (path, access, O.Flags flags, S.Flags mode) =
    let val access = case access of O_RDONLY => 0 | O_WRONLY => 1 | O_RDWR => 2
    in FD (Descriptor.openWithMode (path, widen (orb (access, flags)), widen mode))
    end

  fun openf (path, access, flags) = openWith (path, access, flags, S.Flags 0)

  fun createf (path, access, flags, mode) =
    openWith (path, access, O.flags [O.Flags 0x40 (* O_CREAT *), flags], mode)

  fun creat (path, mode) = createf (path, O_WRONLY, O.trunc, mode)
  fun umask (S.Flags mask) = S.Flags ((_import "umask" : int32 -> int32;) mask)

  fun link {old, new} =
    succeed ((_import "link" : string * string -> int32;) (terminated old, terminated new))

  fun symlink {old, new} =
    succeed ((_import "symlink" : string * string -> int32;) (terminated old, terminated new))

  fun mkdir (path, S.Flags mode) = Files.makeDirectory (path, mode)

  fun mkfifo (path, S.Flags mode) =
    succeed ((_import "mkfifo" : string * int32 -> int32;) (terminated path, mode))

  val unlink = Files.unlink
  val rmdir = Files.removeDirectory
  val rename = Files.rename
  val readlink = Files.readLink

  val unsigned = _prim "zext" : int64 -> word64

  datatype dev = Device of word64
  val wordToDev = Device
  fun devToWord (Device device) = device

  datatype ino = Inode of word64
  val wordToIno = Inode
  fun inoToWord (Inode inode) = inode

  structure ST =
  struct
    open FileStatus

    fun mode status = S.masked (FileStatus.mode status)
    fun ino status = Inode (unsigned (inode status))
    fun dev status = Device (unsigned (device status))
    fun nlink status = DefaultInt.fromInt64 (links status)
    fun uid status = Uid (owner status)
    fun gid status = Gid (group status)
  end

  val stat = FileStatus.stat
  val lstat = FileStatus.lstat
  fun fstat (FD descriptor) = FileStatus.fstat descriptor

  datatype access_mode = datatype Files.access_mode
  val access = Files.access

  fun chmod (path, S.Flags mode) =
    succeed ((_import "chmod" : string * int32 -> int32;) (terminated path, mode))

  fun fchmod (FD descriptor, S.Flags mode) =
    succeed ((_import "fchmod" : int32 * int32 -> int32;) (descriptor, mode))

  fun chown (path, Uid user, Gid group) =
    succeed ((_import "chown" : string * int32 * int32 -> int32;) (terminated path, user, group))

  fun fchown (FD descriptor, Uid user, Gid group) =
    succeed ((_import "fchown" : int32 * int32 * int32 -> int32;) (descriptor, user, group))

  val utime = Files.setTimes

  fun ftruncate (FD descriptor, size) =
    ignore (retry (fn () => (_import "ftruncate" : int32 * int64 -> int32;) (descriptor, size)))

  fun limit query = case checkErrno ~1 query of ~1 => NONE | value => SOME (unsigned value)

  fun pathconf (path, name) =
    let val operands = (terminated path, Configuration.property name)
    in limit (fn () => (_import "pathconf" : string * int32 -> int64;) operands)
    end

  fun fpathconf (FD descriptor, name) =
    let val operands = (descriptor, Configuration.property name)
    in limit (fn () => (_import "fpathconf" : int32 * int32 -> int64;) operands)
    end
end
