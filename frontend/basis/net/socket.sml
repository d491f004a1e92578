structure Socket : SOCKET =
struct
  open Libc SocketTransfers

  datatype dgram = Datagram
  datatype 'mode stream = Stream
  datatype passive = Passive
  datatype active = Active

  fun nameIn table value =
    case List.find (fn (_, candidate) => candidate = value) table of
      SOME (name, _) => name
    | NONE => "<UNKNOWN>"

  fun valueIn table (name : string) =
    Option.map #2 (List.find (fn (candidate, _) => candidate = name) table)

  structure AF =
  struct
    type addr_family = addr_family
    fun list () = [("UNIX", unix), ("INET", internet), ("INET6", Family 10), ("UNSPEC", Family 0)]
    fun toString family = nameIn (list ()) family
    fun fromString name = valueIn (list ()) name
  end

  structure SOCK =
  struct
    type sock_type = sock_type
    val stream = stream
    val dgram = datagram
    fun list () = [("STREAM", stream), ("DGRAM", dgram)]
    fun toString kind = nameIn (list ()) kind
    fun fromString name = valueIn (list ()) name
  end

  structure Ctl = SocketOptions

  fun sameAddr (Address left, Address right) = left = right

  (* An unnamed sender has an empty address. *)
  fun familyOfAddr (Address "") = Family 0
    | familyOfAddr (Address address) =
        Family
          ((_prim "zext" : word16 -> int32)
             ((_prim "string.load" : string * int64 -> word16) (address, 0)))

  fun bind (Socket descriptor, Address address) =
    succeed
      ((_import "bind" : int32 * string * int32 -> int32;)
         (descriptor, address, addressSize address))

  fun listen (Socket descriptor, backlog) =
    succeed ((_import "listen" : int32 * int32 -> int32;) (descriptor, fromInt backlog))

  fun accept (Socket descriptor) =
    withAddress (fn (address, size) =>
      Socket (retry (fn () =>
        (_import "accept" : int32 * record * record -> int32;) (descriptor, address, size))))

  (* On Linux, repeating an interrupted `connect` goes on waiting for the same connection. *)
  fun connect (Socket descriptor, Address address) =
    ignore (retry (fn () =>
      (_import "connect" : int32 * string * int32 -> int32;)
        (descriptor, address, addressSize address)))

  (* These two calls have no flag for not waiting, so the socket has one for as long as they last. *)
  fun withoutBlocking (Socket descriptor, operation) =
    let
      val fcntl = _import "fcntl" : int32 * int32 * int32 -> int32;
      val flags = check (fcntl (descriptor, 3 (* F_GETFL *), 0))
      fun setFlags flags = succeed (fcntl (descriptor, 4 (* F_SETFL *), flags))
    in
      setFlags (orb (flags, 0x800 (* O_NONBLOCK *)));
      (unlessBlocked operation handle error => (setFlags flags; raise error)) before setFlags flags
    end

  fun acceptNB socket = withoutBlocking (socket, fn () => accept socket)
  fun connectNB (socket, address) =
    Option.isSome (withoutBlocking (socket, fn () => connect (socket, address)))
  fun close (Socket descriptor) = Descriptor.close descriptor

  datatype shutdown_mode = NO_RECVS | NO_SENDS | NO_RECVS_OR_SENDS

  fun shutdown (Socket descriptor, mode) =
    let val how = case mode of NO_RECVS => 0 | NO_SENDS => 1 | NO_RECVS_OR_SENDS => 2
    in succeed ((_import "shutdown" : int32 * int32 -> int32;) (descriptor, how))
    end

  datatype sock_desc = Description of int32

  fun sockDesc (Socket descriptor) = Description descriptor
  fun sameDesc (left : sock_desc, right) = left = right
  fun ioDesc (Socket descriptor) = Descriptor.IODesc descriptor

  fun select {rds, wrs, exs, timeout} =
    let
      fun asking event = List.map (fn Description descriptor => (descriptor, event))
      val requests =
        List.concat [asking Poll.input rds, asking Poll.output wrs, asking Poll.priority exs]
      val answers = ListPair.zip (requests, Poll.wait (requests, Option.map CTime.deadline timeout))
      fun ready event =
        List.mapPartial
          (fn ((descriptor, _), occurred) =>
             if occurred = event then SOME (Description descriptor) else NONE)
          answers
    in
      {rds = ready Poll.input, wrs = ready Poll.output, exs = ready Poll.priority}
    end
end
