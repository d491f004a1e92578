signature MLTON_SYSLOG =
sig
  type openflag
  val PID : openflag
  val CONS : openflag
  val ODELAY : openflag
  val NDELAY : openflag
  val NOWAIT : openflag
  val PERROR : openflag

  type facility
  val KERN : facility
  val USER : facility
  val MAIL : facility
  val DAEMON : facility
  val SYSLOG : facility
  val LPR : facility
  val NEWS : facility
  val UUCP : facility
  val CRON : facility
  val AUTHPRIV : facility
  val LOCAL0 : facility
  val LOCAL1 : facility
  val LOCAL2 : facility
  val LOCAL3 : facility
  val LOCAL4 : facility
  val LOCAL5 : facility
  val LOCAL6 : facility
  val LOCAL7 : facility

  type loglevel
  val EMERG : loglevel
  val ALERT : loglevel
  val CRIT : loglevel
  val ERR : loglevel
  val WARNING : loglevel
  val NOTICE : loglevel
  val INFO : loglevel
  val DEBUG : loglevel

  val openlog : string * openflag list * facility -> unit
  val log : loglevel * string -> unit
  val closelog : unit -> unit
end
