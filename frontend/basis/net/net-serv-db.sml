signature NET_SERV_DB =
sig
  type entry

  val name : entry -> string
  val aliases : entry -> string list
  val port : entry -> int
  val protocol : entry -> string
  val getByName : string * string option -> entry option
  val getByPort : int * string option -> entry option
end

structure NetServDB : NET_SERV_DB =
struct
  open Libc

  datatype entry = Service of {name : string, aliases : string list, port : int, protocol : string}

  fun name (Service service) = #name service
  fun aliases (Service service) = #aliases service
  fun port (Service service) = #port service
  fun protocol (Service service) = #protocol service

  (* From a `struct servent`. *)
  fun at 0 = NONE
    | at entry =
        SOME (Service
          { name = stringAt (load64 entry), aliases = stringsAt (load64 (entry + 8))
          , port = Sockets.fromPort ((_prim "pointer.load" : address -> word16) (entry + 16))
          , protocol = stringAt (load64 (entry + 24)) })

  (* Applies `query` to the protocol's name, or to a null pointer for any protocol. *)
  fun find (protocol, query) =
    withStrings (case protocol of SOME name => [name] | NONE => [], fn names =>
      borrowing (fn () => at (query (get64 (names, 0)))))

  fun getByName (name, protocol) =
    find (protocol, fn protocol =>
      (_import "getservbyname" : string * address -> address;) (terminated name, protocol))

  fun getByPort (port, protocol) =
    let val port = (_prim "zext" : word16 -> int32) (Sockets.toPort port)
    in
      find (protocol, fn protocol =>
        (_import "getservbyport" : int32 * address -> address;) (port, protocol))
    end
end
