structure PosixProcEnv =
struct
  open PosixTypes Libc

  fun uidToWord (Uid user) = toWord user
  fun wordToUid word = Uid (fromWord word)
  fun gidToWord (Gid group) = toWord group
  fun wordToGid word = Gid (fromWord word)

  fun getpid () = Pid ((_import "getpid" : unit -> int32;) ())
  fun getppid () = Pid ((_import "getppid" : unit -> int32;) ())
  fun getuid () = Uid ((_import "getuid" : unit -> int32;) ())
  fun geteuid () = Uid ((_import "geteuid" : unit -> int32;) ())
  fun getgid () = Gid ((_import "getgid" : unit -> int32;) ())
  fun getegid () = Gid ((_import "getegid" : unit -> int32;) ())
  fun setuid (Uid user) = succeed ((_import "setuid" : int32 -> int32;) user)
  fun setgid (Gid group) = succeed ((_import "setgid" : int32 -> int32;) group)

  fun getgroups () =
    let
      val getgroups = _import "getgroups" : int32 * record -> int32;
      val room = check (getgroups (0, record 0))
      val groups = record (4 * widen room)
      val count = check (getgroups (room, groups))
    in
      List.tabulate (toInt count, fn i => Gid (get32 (groups, 4 * Index.toIndex i)))
    end

  fun borrowedString query = borrowing (fn () => case query () of 0 => fail () | address => stringAt address)

  fun getlogin () = borrowedString (fn () => (_import "getlogin" : unit -> address;) ())
  fun getpgrp () = Pid ((_import "getpgrp" : unit -> int32;) ())
  fun setsid () = Pid (check ((_import "setsid" : unit -> int32;) ()))

  fun setpgid {pid, pgid} =
    let fun number process = case process of SOME (Pid number) => number | NONE => 0
    in succeed ((_import "setpgid" : int32 * int32 -> int32;) (number pid, number pgid))
    end

  (* A `struct utsname` is six strings of 65 bytes. *)
  fun uname () =
    let
      val names = record 390
      fun field (label, position) = (label, getString (names, 65 * position))
    in
      succeed ((_import "uname" : record -> int32;) names);
      List.map field
        [("sysname", 0), ("nodename", 1), ("release", 2), ("version", 3), ("machine", 4)]
    end

  val time = Time.now

  (* The processor time of this process for 0, and of the children it has waited for for -1. *)
  fun usage whose =
    let val rusage = record 144
    in
      succeed ((_import "getrusage" : int32 * record -> int32;) (whose, rusage));
      {utime = CTime.getTimeval (rusage, 0), stime = CTime.getTimeval (rusage, 16)}
    end

  fun times () =
    let val (own, children) = (usage 0, usage ~1)
    in
      { elapsed = Time.fromNanoseconds (Clocks.monotonic ())
      , utime = #utime own, stime = #stime own, cutime = #utime children, cstime = #stime children }
    end

  val getenv = Environment.find
  val environ = Environment.entries

  fun ctermid () = borrowedString (fn () => (_import "ctermid" : address -> address;) 0)
  fun ttyname (FD descriptor) = borrowedString (fn () => (_import "ttyname" : int32 -> address;) descriptor)
  fun isatty (FD descriptor) = Descriptor.isTerminal descriptor

  (* A variable with no limit has no value either. *)
  fun sysconf name =
    case (_import "sysconf" : int32 -> int64;) (Configuration.variable name) of
      ~1 => invalid ()
    | value => (_prim "zext" : int64 -> word64) value
end
