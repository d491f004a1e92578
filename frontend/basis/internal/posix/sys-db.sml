structure PosixSysDB : POSIX_SYS_DB =
struct
  open PosixTypes Libc

  structure Passwd =
  struct
    datatype passwd = User of {name : string, uid : uid, gid : gid, home : string, shell : string}

    fun name (User user) = #name user
    fun uid (User user) = #uid user
    fun gid (User user) = #gid user
    fun home (User user) = #home user
    fun shell (User user) = #shell user

    (* From a `struct passwd`. *)
    fun at entry =
      User
        { name = stringAt (load64 entry)
        , uid = Uid (load32 (entry + 16)), gid = Gid (load32 (entry + 20))
        , home = stringAt (load64 (entry + 32)), shell = stringAt (load64 (entry + 40)) }
  end

  structure Group =
  struct
    datatype group = Group of {name : string, gid : gid, members : string list}

    fun name (Group group) = #name group
    fun gid (Group group) = #gid group
    fun members (Group group) = #members group

    (* From a `struct group`. *)
    fun at entry =
      Group
        { name = stringAt (load64 entry), gid = Gid (load32 (entry + 16))
        , members = stringsAt (load64 (entry + 24)) }
  end

  (* C does not count a missing entry as an error. *)
  fun find (read, query : 'key -> address, key) =
    borrowing (fn () =>
      case checkErrno 0 (fn () => query key) of 0 => failWith PosixError.noent | entry => read entry)

  fun getgrgid (Gid group) = find (Group.at, _import "getgrgid" : int32 -> address;, group)
  fun getgrnam name = find (Group.at, _import "getgrnam" : string -> address;, terminated name)
  fun getpwuid (Uid user) = find (Passwd.at, _import "getpwuid" : int32 -> address;, user)
  fun getpwnam name = find (Passwd.at, _import "getpwnam" : string -> address;, terminated name)
end
