signature POSIX_SIGNAL =
sig
  eqtype signal

  val toWord : signal -> word64
  val fromWord : word64 -> signal

  val abrt : signal
  val alrm : signal
  val bus : signal
  val chld : signal
  val cont : signal
  val fpe : signal
  val hup : signal
  val ill : signal
  val int : signal
  val kill : signal
  val pipe : signal
  val quit : signal
  val segv : signal
  val stop : signal
  val term : signal
  val tstp : signal
  val ttin : signal
  val ttou : signal
  val usr1 : signal
  val usr2 : signal
end
