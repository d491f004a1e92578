signature UNIX_SOCK =
sig
  type unix
  type 'kind sock = (unix, 'kind) Socket.sock
  type 'mode stream_sock = 'mode Socket.stream sock
  type dgram_sock = Socket.dgram sock
  type sock_addr = unix Socket.sock_addr

  val unixAF : Socket.AF.addr_family
  val toAddr : string -> sock_addr
  val fromAddr : sock_addr -> string

  structure Strm :
  sig
    val socket : unit -> 'mode stream_sock
    val socketPair : unit -> 'mode stream_sock * 'mode stream_sock
  end

  structure DGrm :
  sig
    val socket : unit -> dgram_sock
    val socketPair : unit -> dgram_sock * dgram_sock
  end
end

structure UnixSock : UNIX_SOCK =
struct
  open Sockets

  datatype unix = Unix
  type 'kind sock = (unix, 'kind) sock
  type 'mode stream_sock = 'mode Socket.stream sock
  type dgram_sock = Socket.dgram sock
  type sock_addr = unix sock_addr

  val unixAF = unix

  (* A `struct sockaddr_un` is the family and at most 108 bytes: a path with its NUL, or an abstract
     name, which starts with a NUL and may hold any more. *)
  fun toAddr name =
    let val bytes = if String.isPrefix "\000" name then name else Libc.terminated name
    in
      if RawString.length bytes > 108 then Libc.failWith PosixError.nametoolong
      else Address (RawString.append ("\001\000", if name = "" then "" else bytes))
    end

  fun fromAddr (Address address) =
    if RawString.length address <= 2 then ""
    else
      case RawString.find (address, 2, #"\000") of
        2 => RawString.extract (address, 2, RawString.length address - 2)
      | stop => RawString.extract (address, 2, stop - 2)

  structure Strm =
  struct
    fun socket () = create (unix, stream, 0)
    fun socketPair () = createPair (unix, stream, 0)
  end

  structure DGrm =
  struct
    fun socket () = create (unix, datagram, 0)
    fun socketPair () = createPair (unix, datagram, 0)
  end
end
