signature UNIX =
sig
  type ('a, 'b) proc
  type signal

  datatype exit_status =
    W_EXITED | W_EXITSTATUS of word8 | W_SIGNALED of signal | W_STOPPED of signal

  val fromStatus : OS.Process.status -> exit_status
  val executeInEnv : string * string list * string list -> ('a, 'b) proc
  val execute : string * string list -> ('a, 'b) proc
  val textInstreamOf : (TextIO.instream, 'a) proc -> TextIO.instream
  val binInstreamOf : (BinIO.instream, 'a) proc -> BinIO.instream
  val textOutstreamOf : ('a, TextIO.outstream) proc -> TextIO.outstream
  val binOutstreamOf : ('a, BinIO.outstream) proc -> BinIO.outstream
  val streamsOf : (TextIO.instream, TextIO.outstream) proc -> TextIO.instream * TextIO.outstream
  val reap : ('a, 'b) proc -> OS.Process.status
  val kill : ('a, 'b) proc * signal -> unit
  val exit : word8 -> 'a
end

structure Unix :> UNIX
  where type signal = PosixTypes.signal
  where type exit_status = PosixProcess.exit_status =
struct
  structure Child = ChildProcess

  type ('a, 'b) proc = {child : Child.t, fromChild : Child.channel, toChild : Child.channel}
  type signal = PosixTypes.signal
  datatype exit_status = datatype PosixProcess.exit_status

  val fromStatus = PosixProcess.fromStatus

  fun start (path, arguments, environment) =
    let
      val input = Child.pipe ()
      fun abandon {reading, writing} = (Descriptor.close reading; Descriptor.close writing)
      val output = Child.pipe () handle error => (abandon input; raise error)
      val pid =
        Child.spawn
          { search = false, path = path, arguments = OSPath.file path :: arguments
          , environment = environment, redirections = [(#reading input, 0), (#writing output, 1)] }
        handle error => (abandon input; abandon output; raise error)
      val (fromChild, toChild) = (Child.channel (#reading output), Child.channel (#writing input))
    in
      abandon {reading = #reading input, writing = #writing output};
      { child = {pid = pid, channels = [toChild, fromChild], status = ref NONE}
      , fromChild = fromChild, toChild = toChild }
    end

  fun executeInEnv (path, arguments, environment) = start (path, arguments, SOME environment)
  fun execute (path, arguments) = start (path, arguments, NONE)

  fun textInstreamOf (process : ('a, 'b) proc) = Child.textIn (#fromChild process)
  fun binInstreamOf (process : ('a, 'b) proc) = Child.binIn (#fromChild process)
  fun textOutstreamOf (process : ('a, 'b) proc) = Child.textOut (#toChild process)
  fun binOutstreamOf (process : ('a, 'b) proc) = Child.binOut (#toChild process)
  fun streamsOf process = (textInstreamOf process, textOutstreamOf process)

  fun reap (process : ('a, 'b) proc) = Child.reap (#child process)
  fun kill (process : ('a, 'b) proc, signal) = Child.kill (#child process, signal)
  fun exit code = OSProcess.exit (OSProcess.Status ((_prim "zext" : word8 -> int32) code * 0x100))
end
