structure PosixSignal : POSIX_SIGNAL =
struct
  datatype signal = datatype PosixTypes.signal

  fun toWord (Signal number) = Libc.toWord number
  fun fromWord word = Signal (Libc.fromWord word)

  val abrt = Signal 6
  val alrm = Signal 14
  val bus = Signal 7
  val chld = Signal 17
  val cont = Signal 18
  val fpe = Signal 8
  val hup = Signal 1
  val ill = Signal 4
  val int = Signal 2
  val kill = Signal 9
  val pipe = Signal 13
  val quit = Signal 3
  val segv = Signal 11
  val stop = Signal 19
  val term = Signal 15
  val tstp = Signal 20
  val ttin = Signal 21
  val ttou = Signal 22
  val usr1 = Signal 10
  val usr2 = Signal 12
end
