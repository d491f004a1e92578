(* Child processes and the pipes to them, for `Unix` and `MLton.Process`. *)

structure ChildProcess =
struct
  open PosixTypes

  local open Libc in
    (* Starts a program, with each `(descriptor, standard)` duplicated for it. `posix_spawn` does not
       copy the heap's page tables as `fork` would, and it reports a program that cannot be run. *)
    fun spawn {search, path, arguments, environment, redirections} =
      let
        val (child, actions, path) = (record 4, record 80, terminated path)
        fun require 0 = ()
          | require error = failWith (SystemError.Errno (widen error))
        val duplicate =
          _import "posix_spawn_file_actions_adddup2" : record * int32 * int32 -> int32;
        fun release () =
          ignore ((_import "posix_spawn_file_actions_destroy" : record -> int32;) actions)
        val start =
          if search then
            _import "posix_spawnp" : record * string * record * address * record * record -> int32;
          else
            _import "posix_spawn" : record * string * record * address * record * record -> int32;
        val environment =
          case environment of SOME entries => entries | NONE => Environment.entries ()
      in
        require ((_import "posix_spawn_file_actions_init" : record -> int32;) actions);
        ( List.app (fn (descriptor, standard) => require (duplicate (actions, descriptor, standard)))
            redirections
        ; withStrings (arguments, fn arguments =>
            withStrings (environment, fn environment =>
              require (start (child, path, actions, 0, arguments, environment))))
        )
        handle error => (release (); raise error);
        release ();
        Pid (get32 (child, 0))
      end

    (* Both ends close on `exec`. A later child that kept one would hold back the end of file. *)
    fun pipe () =
      let val ends = record 8
      in
        succeed ((_import "pipe2" : record * int32 -> int32;) (ends, 0x80000 (* O_CLOEXEC *)));
        {reading = get32 (ends, 0), writing = get32 (ends, 4)}
      end
  end

  (* The parent's end of a pipe. It gets its stream when that is first asked for. *)
  datatype use = Unused | Reading of FileInput.instream | Writing of FileOutput.outstream | Released
  type channel = {descriptor : int32, use : use ref}

  fun channel descriptor : channel = {descriptor = descriptor, use = ref Unused}

  fun instream ({descriptor, use} : channel) =
    case !use of
      Reading stream => stream
    | Unused =>
        let val stream = FileInput.fromDescriptor (descriptor, "<process>")
        in use := Reading stream; stream
        end
    | _ => FileInput.openString ""

  fun outstream ({descriptor, use} : channel) =
    case !use of
      Writing stream => stream
    | Unused =>
        let val stream = FileOutput.fromDescriptor (descriptor, "<process>")
        in use := Writing stream; stream
        end
    | _ => raise IO.Io {name = "<process>", function = "outstreamOf", cause = IO.ClosedStream}

  fun close ({descriptor, use} : channel) =
    case !use of
      Unused => (use := Released; Descriptor.close descriptor)
    | Reading stream => FileInput.closeIn stream
    | Writing stream => FileOutput.closeOut stream
    | Released => ()

  type t = {pid : pid, channels : channel list, status : OSProcess.status option ref}

  fun reap ({pid, channels, status} : t) =
    case !status of
      SOME known => known
    | NONE =>
        let
          val (_, result) =
            (List.app close channels; PosixProcess.await (PosixProcess.W_CHILD pid, 0))
        in
          status := SOME result;
          result
        end

  (* Once a child is reaped, its number may be another process's. *)
  fun kill ({pid, status, ...} : t, signal) =
    if Option.isSome (!status) then () else PosixProcess.kill (PosixProcess.K_PROC pid, signal)

  (* `TextIO` and `BinIO` hide that they have the same streams. *)
  fun textIn channel = (_prim "identity" : FileInput.instream -> TextIO.instream) (instream channel)
  fun binIn channel = (_prim "identity" : FileInput.instream -> BinIO.instream) (instream channel)
  fun textOut channel =
    (_prim "identity" : FileOutput.outstream -> TextIO.outstream) (outstream channel)
  fun binOut channel =
    (_prim "identity" : FileOutput.outstream -> BinIO.outstream) (outstream channel)
end
