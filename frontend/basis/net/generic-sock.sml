signature GENERIC_SOCK =
sig
  val socket : Socket.AF.addr_family * Socket.SOCK.sock_type -> ('af, 'kind) Socket.sock
  val socketPair :
    Socket.AF.addr_family * Socket.SOCK.sock_type
    -> ('af, 'kind) Socket.sock * ('af, 'kind) Socket.sock
  val socket' : Socket.AF.addr_family * Socket.SOCK.sock_type * int -> ('af, 'kind) Socket.sock
  val socketPair' :
    Socket.AF.addr_family * Socket.SOCK.sock_type * int
    -> ('af, 'kind) Socket.sock * ('af, 'kind) Socket.sock
end

structure GenericSock : GENERIC_SOCK =
struct
  val socket' = Sockets.create
  val socketPair' = Sockets.createPair
  fun socket (family, kind) = socket' (family, kind, 0)
  fun socketPair (family, kind) = socketPair' (family, kind, 0)
end
