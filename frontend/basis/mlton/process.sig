signature MLTON_PROCESS =
sig
  type pid

  val spawn : {args : string list, path : string} -> pid
  val spawne : {args : string list, env : string list, path : string} -> pid
  val spawnp : {args : string list, file : string} -> pid

  type ('stdin, 'stdout, 'stderr) t
  type input
  type output
  type none
  type chain
  type any

  exception MisuseOfForget
  exception DoublyRedirected

  structure Child :
  sig
    type ('use, 'direction) t

    val binIn : (BinIO.instream, input) t -> BinIO.instream
    val binOut : (BinIO.outstream, output) t -> BinIO.outstream
    val textIn : (TextIO.instream, input) t -> TextIO.instream
    val textOut : (TextIO.outstream, output) t -> TextIO.outstream
    val fd : (PosixTypes.file_desc, 'direction) t -> PosixTypes.file_desc
    val remember : (any, 'direction) t -> ('use, 'direction) t
  end

  structure Param :
  sig
    type ('use, 'direction) t

    val child : (chain, 'direction) Child.t -> (none, 'direction) t
    val fd : PosixTypes.file_desc -> (none, 'direction) t
    val file : string -> (none, 'direction) t
    val forget : ('use, 'direction) t -> (any, 'direction) t
    val null : (none, 'direction) t
    val pipe : ('use, 'direction) t
    val self : (none, 'direction) t
  end

  val create :
    { path : string, args : string list, env : string list option
    , stdin : ('stdin, input) Param.t, stdout : ('stdout, output) Param.t
    , stderr : ('stderr, output) Param.t }
    -> ('stdin, 'stdout, 'stderr) t
  val getStdin : ('stdin, 'stdout, 'stderr) t -> ('stdin, output) Child.t
  val getStdout : ('stdin, 'stdout, 'stderr) t -> ('stdout, input) Child.t
  val getStderr : ('stdin, 'stdout, 'stderr) t -> ('stderr, input) Child.t
  val kill : ('stdin, 'stdout, 'stderr) t * PosixTypes.signal -> unit
  val reap : ('stdin, 'stdout, 'stderr) t -> PosixProcess.exit_status
end
