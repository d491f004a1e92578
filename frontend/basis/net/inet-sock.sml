signature INET_SOCK =
sig
  type inet
  type 'kind sock = (inet, 'kind) Socket.sock
  type 'mode stream_sock = 'mode Socket.stream sock
  type dgram_sock = Socket.dgram sock
  type sock_addr = inet Socket.sock_addr

  val inetAF : Socket.AF.addr_family
  val toAddr : NetHostDB.in_addr * int -> sock_addr
  val fromAddr : sock_addr -> NetHostDB.in_addr * int
  val any : int -> sock_addr

  structure UDP :
  sig
    val socket : unit -> dgram_sock
    val socket' : int -> dgram_sock
  end

  structure TCP :
  sig
    val socket : unit -> 'mode stream_sock
    val socket' : int -> 'mode stream_sock
    val getNODELAY : 'mode stream_sock -> bool
    val setNODELAY : 'mode stream_sock * bool -> unit
  end
end

structure INetSock : INET_SOCK =
struct
  open Sockets

  datatype inet = Internet
  type 'kind sock = (inet, 'kind) sock
  type 'mode stream_sock = 'mode Socket.stream sock
  type dgram_sock = Socket.dgram sock
  type sock_addr = inet sock_addr

  val inetAF = internet

  (* A `struct sockaddr_in` is the family, the port, the host and eight zeros. *)
  fun toAddr (InternetAddress host, port) =
    let val address = Libc.record 16
    in
      Libc.set16 (address, 0, 0w2);
      Libc.set16 (address, 2, toPort port);
      (_prim "bytes.store" : Libc.record * int64 * word32 -> unit) (address, 4, swap32 host);
      Address (RawArray.freeze address)
    end

  (* `GenericSock` can give the address of another family this type. *)
  fun fromAddr (Address address) =
    if RawString.length address < 8 then Libc.invalid ()
    else
      ( InternetAddress (swap32 ((_prim "string.load" : string * int64 -> word32) (address, 4)))
      , fromPort ((_prim "string.load" : string * int64 -> word16) (address, 2)) )

  fun any port = toAddr (InternetAddress 0w0, port)

  structure UDP =
  struct
    fun socket' protocol = create (internet, datagram, protocol)
    fun socket () = socket' 0
  end

  structure TCP =
  struct
    fun socket' protocol = create (internet, stream, protocol)
    fun socket () = socket' 0

    (* IPPROTO_TCP and TCP_NODELAY. *)
    fun getNODELAY socket = SocketOptions.getFlag (socket, 6, 1)
    fun setNODELAY (socket, on) = SocketOptions.setFlag (socket, 6, 1, on)
  end
end
