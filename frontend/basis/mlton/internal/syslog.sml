structure MLtonSyslog :> MLTON_SYSLOG =
struct
  type openflag = int32
  val PID : openflag = 0x1
  val CONS : openflag = 0x2
  val ODELAY : openflag = 0x4
  val NDELAY : openflag = 0x8
  val NOWAIT : openflag = 0x10
  val PERROR : openflag = 0x20

  type facility = int32
  val KERN : facility = 0x0
  val USER : facility = 0x8
  val MAIL : facility = 0x10
  val DAEMON : facility = 0x18
  val SYSLOG : facility = 0x28
  val LPR : facility = 0x30
  val NEWS : facility = 0x38
  val UUCP : facility = 0x40
  val CRON : facility = 0x48
  val AUTHPRIV : facility = 0x50
  val LOCAL0 : facility = 0x80
  val LOCAL1 : facility = 0x88
  val LOCAL2 : facility = 0x90
  val LOCAL3 : facility = 0x98
  val LOCAL4 : facility = 0xA0
  val LOCAL5 : facility = 0xA8
  val LOCAL6 : facility = 0xB0
  val LOCAL7 : facility = 0xB8

  type loglevel = int32
  val EMERG : loglevel = 0
  val ALERT : loglevel = 1
  val CRIT : loglevel = 2
  val ERR : loglevel = 3
  val WARNING : loglevel = 4
  val NOTICE : loglevel = 5
  val INFO : loglevel = 6
  val DEBUG : loglevel = 7

  (* C keeps the address of the name, so it has a copy that lasts until it is given another. *)
  val current : Libc.address ref = ref 0

  fun openlog (name, flags, facility) =
    case (_import "strdup" : string -> Libc.address;) (Libc.terminated name) of
      0 => Libc.fail ()
    | copy =>
        Libc.borrowing (fn () =>
          ( (_import "openlog" : Libc.address * int32 * int32 -> unit;)
              (copy, List.foldl Libc.orb 0 flags, facility)
          ; Libc.free (!current)
          ; current := copy
          ))

  fun log (level, message) =
    (_import "syslog" : int32 * string * string -> unit;) (level, "%s\000", Libc.terminated message)

  val closelog = _import "closelog" : unit -> unit;
end
