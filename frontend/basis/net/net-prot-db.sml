signature NET_PROT_DB =
sig
  type entry

  val name : entry -> string
  val aliases : entry -> string list
  val protocol : entry -> int
  val getByName : string -> entry option
  val getByNumber : int -> entry option
end

structure NetProtDB : NET_PROT_DB =
struct
  open Libc

  datatype entry = Protocol of {name : string, aliases : string list, number : int}

  fun name (Protocol protocol) = #name protocol
  fun aliases (Protocol protocol) = #aliases protocol
  fun protocol (Protocol protocol) = #number protocol

  (* From a `struct protoent`. *)
  fun at 0 = NONE
    | at entry =
        SOME (Protocol
          { name = stringAt (load64 entry), aliases = stringsAt (load64 (entry + 8))
          , number = toInt (load32 (entry + 16)) })

  fun getByName name =
    borrowing (fn () => at ((_import "getprotobyname" : string -> address;) (terminated name)))

  fun getByNumber number =
    borrowing (fn () => at ((_import "getprotobynumber" : int32 -> address;) (fromInt number)))
end
