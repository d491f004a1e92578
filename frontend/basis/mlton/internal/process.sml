structure MLtonProcess :> MLTON_PROCESS where type pid = PosixTypes.pid =
struct
  open PosixTypes

  fun start (search, path, arguments, environment) =
    ChildProcess.spawn
      { search = search, path = path, arguments = arguments, environment = environment
      , redirections = [] }

  fun spawn {args, path} = start (false, path, args, NONE)
  fun spawne {args, env, path} = start (false, path, args, SOME env)
  fun spawnp {args, file} = start (true, file, args, NONE)

  type input = unit
  type output = unit
  type none = unit
  type chain = unit
  type any = unit

  exception MisuseOfForget
  exception DoublyRedirected

  structure Child =
  struct
    (* Only a pipe has an end in the parent. *)
    type ('use, 'direction) t = ChildProcess.channel option

    fun channel (SOME channel) = channel
      | channel NONE = raise MisuseOfForget

    fun binIn child = ChildProcess.binIn (channel child)
    fun binOut child = ChildProcess.binOut (channel child)
    fun textIn child = ChildProcess.textIn (channel child)
    fun textOut child = ChildProcess.textOut (channel child)
    fun remember child = child

    fun fd child =
      case channel child of
        {descriptor, use = ref ChildProcess.Unused} => FD descriptor
      | _ => raise MisuseOfForget
  end

  structure Param =
  struct
    datatype source = Descriptor of int32 | File of string | Pipe | Inherited
    type ('use, 'direction) t = source

    fun child other =
      case Child.channel other of
        {descriptor, use as ref ChildProcess.Unused} =>
          (use := ChildProcess.Released; Descriptor descriptor)
      | _ => raise DoublyRedirected

    fun fd (FD descriptor) = Descriptor descriptor
    val file = File
    fun forget parameter = parameter
    val null = File "/dev/null"
    val pipe = Pipe
    val self = Inherited
  end

  type ('stdin, 'stdout, 'stderr) t =
    { child : ChildProcess.t, stdin : ChildProcess.channel option
    , stdout : ChildProcess.channel option, stderr : ChildProcess.channel option }

  (* Every descriptor that the child is given is closed in the parent. *)
  fun create {path, args, env, stdin, stdout, stderr} =
    let
      val (redirections, channels) = (ref [], ref [])
      fun give (descriptor, standard) = redirections := (descriptor, standard) :: !redirections
      fun keep descriptor =
        let val channel = ChildProcess.channel descriptor
        in channels := channel :: !channels; SOME channel
        end
      fun connect (Param.Inherited, _) = NONE
        | connect (Param.Descriptor descriptor, standard) = (give (descriptor, standard); NONE)
        | connect (Param.File path, standard) =
            let val flags = if standard = 0 then Descriptor.readOnly else Descriptor.createEmpty
            in give (Descriptor.openFile (path, flags + 0x80000 (* O_CLOEXEC *)), standard); NONE
            end
        | connect (Param.Pipe, standard) =
            let val {reading, writing} = ChildProcess.pipe ()
            in
              if standard = 0 then (give (reading, standard); keep writing)
              else (give (writing, standard); keep reading)
            end
      fun release [] = ()
        | release ((descriptor, _) :: rest) =
            ( if descriptor <= 2 orelse List.exists (fn (other, _) => other = descriptor) rest then ()
              else Descriptor.close descriptor
            ; release rest
            )
      fun run () =
        let
          val (stdin, stdout, stderr) =
            (connect (stdin, 0), connect (stdout, 1), connect (stderr, 2))
          val pid =
            ChildProcess.spawn
              { search = false, path = path, arguments = OSPath.file path :: args, environment = env
              , redirections = List.rev (!redirections) }
        in
          { child = {pid = pid, channels = List.rev (!channels), status = ref NONE}
          , stdin = stdin, stdout = stdout, stderr = stderr }
        end
    in
      (run ()
       handle error =>
         (release (!redirections); List.app ChildProcess.close (!channels); raise error))
      before release (!redirections)
    end

  fun getStdin (process : ('a, 'b, 'c) t) = #stdin process
  fun getStdout (process : ('a, 'b, 'c) t) = #stdout process
  fun getStderr (process : ('a, 'b, 'c) t) = #stderr process
  fun reap (process : ('a, 'b, 'c) t) = PosixProcess.fromStatus (ChildProcess.reap (#child process))

  fun kill (process : ('a, 'b, 'c) t, signal) =
    (ChildProcess.kill (#child process, signal); ignore (reap process))
end
