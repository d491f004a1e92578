(* The 32 ways to send and receive, which come down to `sendto` and `recvfrom`. *)

structure SocketTransfers =
struct
  open Sockets

  type out_flags = {don't_route : bool, oob : bool}
  type in_flags = {peek : bool, oob : bool}

  local
    open Libc

    fun bit (on, value : int32) = if on then value else 0
    fun outBits ({don't_route, oob} : out_flags) = bit (oob, 0x1) + bit (don't_route, 0x4)
    fun inBits ({peek, oob} : in_flags) = bit (oob, 0x1) + bit (peek, 0x2)

    (* C is given the start of a sequence, so a slice that starts later is copied. *)
    fun fromVector slice =
      case Bytes.vectorRange slice of
        (bytes, 0, count) => (bytes, count)
      | range as (_, _, count) => (RawString.extract range, count)

    fun fromArray slice =
      let val range = Bytes.arrayRange slice in (RawArray.toVector range, #3 range) end

    fun send (Socket descriptor, (bytes, count)) flags =
      let val send = _import "send" : int32 * string * int64 * int32 -> int64;
      in Index.fromIndex (retry64 (fn () => send (descriptor, bytes, count, flags)))
      end

    fun sendTo (Socket descriptor, Address address, (bytes, count)) flags =
      let val sendto = _import "sendto" : int32 * string * int64 * int32 * string * int32 -> int64;
      in
        ignore
          (retry64 (fn () => sendto (descriptor, bytes, count, flags, address, addressSize address)))
      end

    fun receive (Socket descriptor, capacity) flags =
      let
        val buffer = RawArray.allocate capacity
        val recvfrom =
          _import "recvfrom" : int32 * record * int64 * int32 * record * record -> int64;
        val (count, sender) =
          withAddress (fn (address, size) =>
            retry64 (fn () => recvfrom (descriptor, buffer, capacity, flags, address, size)))
      in
        (RawArray.toVector (buffer, 0, count), sender)
      end

    fun vectorFrom (socket, n) flags =
      let val (bytes, sender) = receive (socket, Index.toIndex n) flags
      in (Bytes.fromString bytes, sender)
      end

    fun arrayFrom (socket, slice) flags =
      let
        val (array, start, capacity) = Bytes.arrayRange slice
        val (bytes, sender) = receive (socket, capacity) flags
      in
        setString (array, start, bytes);
        (Vector.length bytes, sender)
      end

    (* Asking a stream for nothing would wait for something. *)
    fun vector (_, 0) _ = Bytes.fromString ""
      | vector request flags = #1 (vectorFrom request flags)

    fun array (request as (_, slice)) flags =
      if Word8ArraySlice.isEmpty slice then 0 else #1 (arrayFrom request flags)

    fun attempt transfer flags =
      unlessBlocked (fn () => transfer (flags + 0x40 (* MSG_DONTWAIT *) : int32))
    fun succeeds transfer flags = Option.isSome (attempt transfer flags)
  in
    fun sendVec (socket, slice) = send (socket, fromVector slice) 0
    fun sendVec' (socket, slice, flags) = send (socket, fromVector slice) (outBits flags)
    fun sendVecNB (socket, slice) = attempt (send (socket, fromVector slice)) 0
    fun sendVecNB' (socket, slice, flags) =
      attempt (send (socket, fromVector slice)) (outBits flags)

    fun sendArr (socket, slice) = send (socket, fromArray slice) 0
    fun sendArr' (socket, slice, flags) = send (socket, fromArray slice) (outBits flags)
    fun sendArrNB (socket, slice) = attempt (send (socket, fromArray slice)) 0
    fun sendArrNB' (socket, slice, flags) = attempt (send (socket, fromArray slice)) (outBits flags)

    fun sendVecTo (socket, to, slice) = sendTo (socket, to, fromVector slice) 0
    fun sendVecTo' (socket, to, slice, flags) =
      sendTo (socket, to, fromVector slice) (outBits flags)
    fun sendVecToNB (socket, to, slice) = succeeds (sendTo (socket, to, fromVector slice)) 0
    fun sendVecToNB' (socket, to, slice, flags) =
      succeeds (sendTo (socket, to, fromVector slice)) (outBits flags)

    fun sendArrTo (socket, to, slice) = sendTo (socket, to, fromArray slice) 0
    fun sendArrTo' (socket, to, slice, flags) = sendTo (socket, to, fromArray slice) (outBits flags)
    fun sendArrToNB (socket, to, slice) = succeeds (sendTo (socket, to, fromArray slice)) 0
    fun sendArrToNB' (socket, to, slice, flags) =
      succeeds (sendTo (socket, to, fromArray slice)) (outBits flags)

    fun recvVec (socket, n) = vector (socket, n) 0
    fun recvVec' (socket, n, flags) = vector (socket, n) (inBits flags)
    fun recvVecNB (socket, n) = attempt (vector (socket, n)) 0
    fun recvVecNB' (socket, n, flags) = attempt (vector (socket, n)) (inBits flags)

    fun recvArr (socket, slice) = array (socket, slice) 0
    fun recvArr' (socket, slice, flags) = array (socket, slice) (inBits flags)
    fun recvArrNB (socket, slice) = attempt (array (socket, slice)) 0
    fun recvArrNB' (socket, slice, flags) = attempt (array (socket, slice)) (inBits flags)

    fun recvVecFrom (socket, n) = vectorFrom (socket, n) 0
    fun recvVecFrom' (socket, n, flags) = vectorFrom (socket, n) (inBits flags)
    fun recvVecFromNB (socket, n) = attempt (vectorFrom (socket, n)) 0
    fun recvVecFromNB' (socket, n, flags) = attempt (vectorFrom (socket, n)) (inBits flags)

    fun recvArrFrom (socket, slice) = arrayFrom (socket, slice) 0
    fun recvArrFrom' (socket, slice, flags) = arrayFrom (socket, slice) (inBits flags)
    fun recvArrFromNB (socket, slice) = attempt (arrayFrom (socket, slice)) 0
    fun recvArrFromNB' (socket, slice, flags) = attempt (arrayFrom (socket, slice)) (inBits flags)
  end
end
