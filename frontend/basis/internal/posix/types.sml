(* The types that the parts of `Posix` share. *)

structure PosixTypes =
struct
  datatype file_desc = FD of int32
  datatype pid = Pid of int32
  datatype uid = Uid of int32
  datatype gid = Gid of int32
  datatype signal = Signal of int32
  datatype open_mode = O_RDONLY | O_WRONLY | O_RDWR
end

(* Both `Posix.FileSys.O` and `Posix.IO.O`. *)
structure OpenFlags =
struct
  structure Bits = BitFlags (val all : int32 = 0x101F80)
  open Bits

  val excl = Flags 0x80
  val noctty = Flags 0x100
  val trunc = Flags 0x200
  val append = Flags 0x400
  val nonblock = Flags 0x800
  val sync = Flags 0x101000
end
