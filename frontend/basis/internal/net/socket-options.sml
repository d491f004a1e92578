(* `Socket.Ctl`, and the means to read and set any option. *)

structure SocketOptions =
struct
  open Sockets

  local
    open Libc

    fun get (Socket descriptor, level, option) =
      let
        val (value, size) = (record 8, record 4)
        val getsockopt = _import "getsockopt" : int32 * int32 * int32 * record * record -> int32;
      in
        set32 (size, 0, 8);
        succeed (getsockopt (descriptor, level, option, value, size));
        value
      end

    (* Every option is one C `int`, or two. *)
    fun set (Socket descriptor, level, option, numbers) =
      let
        val value = record 8
        val size =
          List.foldl (fn (number, offset) => (set32 (value, offset, number); offset + 4)) 0 numbers
        val setsockopt = _import "setsockopt" : int32 * int32 * int32 * record * int32 -> int32;
      in
        succeed (setsockopt (descriptor, level, option, value, truncate size))
      end

    fun query (Socket descriptor, request) =
      let val value = record 4
      in
        succeed ((_import "ioctl" : int32 * int64 * record -> int32;) (descriptor, request, value));
        get32 (value, 0)
      end

    val socketLevel : int32 = 1
    fun getNumber (socket, option) = get32 (get (socket, socketLevel, option), 0)
  in
    fun getFlag (socket, level, option) = get32 (get (socket, level, option), 0) <> 0
    fun setFlag (socket, level, option, on) = set (socket, level, option, [fromBool on])

    fun getDEBUG socket = getFlag (socket, socketLevel, 1)
    fun setDEBUG (socket, on) = setFlag (socket, socketLevel, 1, on)
    fun getREUSEADDR socket = getFlag (socket, socketLevel, 2)
    fun setREUSEADDR (socket, on) = setFlag (socket, socketLevel, 2, on)
    fun getDONTROUTE socket = getFlag (socket, socketLevel, 5)
    fun setDONTROUTE (socket, on) = setFlag (socket, socketLevel, 5, on)
    fun getBROADCAST socket = getFlag (socket, socketLevel, 6)
    fun setBROADCAST (socket, on) = setFlag (socket, socketLevel, 6, on)
    fun getSNDBUF socket = toInt (getNumber (socket, 7))
    fun setSNDBUF (socket, size) = set (socket, socketLevel, 7, [fromInt size])
    fun getRCVBUF socket = toInt (getNumber (socket, 8))
    fun setRCVBUF (socket, size) = set (socket, socketLevel, 8, [fromInt size])
    fun getKEEPALIVE socket = getFlag (socket, socketLevel, 9)
    fun setKEEPALIVE (socket, on) = setFlag (socket, socketLevel, 9, on)
    fun getOOBINLINE socket = getFlag (socket, socketLevel, 10)
    fun setOOBINLINE (socket, on) = setFlag (socket, socketLevel, 10, on)
    fun getTYPE socket = Kind (getNumber (socket, 3))
    fun getERROR socket = getFlag (socket, socketLevel, 4)

    fun getLINGER socket =
      let val value = get (socket, socketLevel, 13)
      in if get32 (value, 0) = 0 then NONE else SOME (CTime.fromSeconds (widen (get32 (value, 4))))
      end

    fun setLINGER (socket, NONE) = set (socket, socketLevel, 13, [0, 0])
      | setLINGER (socket, SOME time) =
          if Time.< (time, Time.zeroTime) orelse Time.toSeconds time > 0x7FFFFFFF then
            raise Time.Time
          else set (socket, socketLevel, 13, [1, truncate (CTime.toSeconds time)])

    fun name (call : int32 * record * record -> int32) (Socket descriptor) =
      #2 (withAddress (fn (address, size) => succeed (call (descriptor, address, size))))

    fun getPeerName socket = name (_import "getpeername" : int32 * record * record -> int32;) socket
    fun getSockName socket = name (_import "getsockname" : int32 * record * record -> int32;) socket
    fun getNREAD socket = toInt (query (socket, 0x541B (* FIONREAD *)))
    fun getATMARK socket = query (socket, 0x8905 (* SIOCATMARK *)) <> 0
  end
end
