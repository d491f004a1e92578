(* Sockets and their addresses, with the representations that the socket structures share. *)

structure Sockets =
struct
  datatype addr_family = Family of int32
  datatype sock_type = Kind of int32
  (* In the machine's byte order. *)
  datatype in_addr = InternetAddress of word32

  datatype ('af, 'kind) sock = Socket of int32
  (* The bytes of a `struct sockaddr`. *)
  datatype 'af sock_addr = Address of string

  val unix = Family 1
  val internet = Family 2
  val stream = Kind 1
  val datagram = Kind 2

  local open Libc in
    fun create (Family family, Kind kind, protocol) =
      Socket
        (check
           ((_import "socket" : int32 * int32 * int32 -> int32;) (family, kind, fromInt protocol)))

    fun createPair (Family family, Kind kind, protocol) =
      let
        val ends = record 8
        val socketpair = _import "socketpair" : int32 * int32 * int32 * record -> int32;
      in
        succeed (socketpair (family, kind, fromInt protocol, ends));
        (Socket (get32 (ends, 0)), Socket (get32 (ends, 4)))
      end

    fun addressSize address = truncate (RawString.length address)

    (* Gives `call` the room for an address and its size, and returns what it put there. *)
    fun withAddress call =
      let
        val (address, size) = (record 128, record 4)
        val result = (set32 (size, 0, 128); call (address, size))
      in
        (result, Address (RawArray.toVector (address, 0, widen (get32 (size, 0)))))
      end

    (* EAGAIN, or from `connect` EINPROGRESS. *)
    fun unlessBlocked operation =
      SOME (operation ())
      handle SystemError.SysErr (_, SOME (SystemError.Errno (11 | 115))) => NONE

    (* Converts between the machine's byte order and the network's. *)
    val swap16 = _import "htons" : word16 -> word16;
    val swap32 = _import "htonl" : word32 -> word32;

    fun toPort (port : int) =
      if port < 0 orelse port > 0xFFFF then invalid () else swap16 (Word16.fromInt port)

    fun fromPort port = Word16.toInt (swap16 port)
  end
end
