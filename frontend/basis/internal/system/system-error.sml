(* Errors from the operating system, shared by `OS`, `Posix` and the streams. *)

structure SystemError =
struct
  datatype syserror = Errno of int64
  exception SysErr of string * syserror option

  fun message (Errno number) = (_prim "sys.error_message" : int64 -> string) number
  fun toException error = SysErr (message error, SOME error)

  val interrupted = Errno 4
  val badDescriptor = Errno 9
  val wouldBlock = Errno 11
  val invalid = Errno 22

  (* `MLton.Signal.restart`: whether a call that a signal interrupted is made again. *)
  val restarts = ref true

  (* The names of Linux's error numbers from 1 on, each ended by a space. Every program can report
     an uncaught `SysErr`, and one string adds less to it than a table would. *)
  val names =
    "perm noent srch intr io nxio toobig noexec badf child again nomem acces fault notblk busy \
    \exist xdev nodev notdir isdir inval nfile mfile notty txtbsy fbig nospc spipe rofs mlink \
    \pipe dom range deadlk nametoolong nolck nosys notempty loop  nomsg idrm chrng l2nsync l3hlt \
    \l3rst lnrng unatch nocsi l2hlt bade badr xfull noano badrqc badslt  bfont nostr nodata time \
    \nosr nonet nopkg remote nolink adv srmnt comm proto multihop dotdot badmsg overflow notuniq \
    \badfd remchg libacc libbad libscn libmax libexec ilseq restart strpipe users notsock \
    \destaddrreq msgsize prototype noprotoopt protonosupport socktnosupport notsup pfnosupport \
    \afnosupport addrinuse addrnotavail netdown netunreach netreset connaborted connreset nobufs \
    \isconn notconn shutdown toomanyrefs timedout connrefused hostdown hostunreach already \
    \inprogress stale uclean notnam navail isnam remoteio dquot nomedium mediumtype canceled "

  local
    open Index

    fun nth ([], _) = "<UNKNOWN>"
      | nth (name :: rest, n) = if n = 1 andalso name <> "" then name else nth (rest, n - 1)
  in
    fun name (Errno number) = nth (RawString.terminatedFields (names, #" "), number)

    fun fromName wanted =
      let
        fun search ([], _) = NONE
          | search (name :: rest, number) =
              if name = wanted then SOME (Errno number) else search (rest, number + 1)
      in
        if wanted = "" then NONE else search (RawString.terminatedFields (names, #" "), 1)
      end
  end
end
