signature NET_HOST_DB =
sig
  eqtype in_addr
  eqtype addr_family
  type entry

  val name : entry -> string
  val aliases : entry -> string list
  val addrType : entry -> addr_family
  val addr : entry -> in_addr
  val addrs : entry -> in_addr list

  val getByName : string -> entry option
  val getByAddr : in_addr -> entry option
  val getHostName : unit -> string

  val toString : in_addr -> string
  val scan : (char, 'a) StringCvt.reader -> (in_addr, 'a) StringCvt.reader
  val fromString : string -> in_addr option
end

structure NetHostDB : NET_HOST_DB =
struct
  open Libc Sockets

  datatype entry =
    Host of {name : string, aliases : string list, family : addr_family, addresses : in_addr list}

  fun name (Host host) = #name host
  fun aliases (Host host) = #aliases host
  fun addrType (Host host) = #family host
  fun addrs (Host host) = #addresses host
  fun addr host = List.hd (addrs host)

  (* From a `struct hostent`. *)
  fun at 0 = NONE
    | at entry =
        let
          fun address pointer =
            InternetAddress (swap32 ((_prim "pointer.load" : address -> word32) pointer))
        in
          SOME (Host
            { name = stringAt (load64 entry), aliases = stringsAt (load64 (entry + 8))
            , family = Family (load32 (entry + 16))
            , addresses = List.map address (pointersAt (load64 (entry + 24))) })
        end

  fun getByName name =
    borrowing (fn () => at ((_import "gethostbyname" : string -> address;) (terminated name)))

  fun getByAddr (InternetAddress host) =
    let val bytes = record 4
    in
      (_prim "bytes.store" : record * int64 * word32 -> unit) (bytes, 0, swap32 host);
      borrowing (fn () =>
        at ((_import "gethostbyaddr" : record * int32 * int32 -> address;) (bytes, 4, 2 (* AF_INET *))))
    end

  fun getHostName () =
    let val name = record 256
    in succeed ((_import "gethostname" : record * int64 -> int32;) (name, 256)); getString (name, 0)
    end

  fun toString (InternetAddress host) =
    let fun byte shift = Word32.fmt StringCvt.DEC (Word32.andb (Word32.>> (host, shift), 0wxFF))
    in String.concatWith "." (List.map byte [0w24, 0w16, 0w8, 0w0])
    end

  (* One to four numbers, each written as in C. All but the last are single bytes, and the last
     fills the rest of the address. *)
  fun scan read source =
    let
      fun digits base =
        Scan.foldDigits (base, fn (n, digit) => Index.smaller (n * base + digit, 0x100000000), 0) read
      fun number source =
        case Option.mapPartial (digits 16) (Scan.keyword "0x" read source) of
          NONE => digits (if Option.isSome (Scan.character #"0" read source) then 8 else 10) source
        | hexadecimal => hexadecimal
      fun afterDot source = Option.mapPartial number (Scan.character #"." read source)
      (* `room` is the number of values that the bytes still to come can hold. *)
      fun continue (prefix, room : int64, (n, rest)) =
        case if room = 0x100 then NONE else afterDot rest of
          SOME next =>
            if n < 0x100 then continue (prefix * 0x100 + n, room div 0x100, next) else NONE
        | NONE =>
            if n < room then
              SOME (InternetAddress ((_prim "zext" : int64 -> word32) (prefix * room + n)), rest)
            else NONE
    in
      Option.mapPartial (fn first => continue (0, 0x100000000, first))
        (number (StringCvt.skipWS read source))
    end

  fun fromString s = StringCvt.scanString scan s
end
