(* The operations on files and directories that `OS.FileSys` and `Posix.FileSys` share. *)

structure Files =
struct
  local open Libc in
    (* The address is null once the stream is closed. *)
    datatype dirstream = Directory of address ref

    fun openDirectory path =
      case (_import "opendir" : string -> address;) (terminated path) of
        0 => fail ()
      | directory => Directory (ref directory)

    fun handleOf (Directory (ref 0)) = failWith SystemError.badDescriptor
      | handleOf (Directory (ref directory)) = directory

    fun readDirectory stream =
      let
        fun next () =
          case checkErrno 0 (fn () => (_import "readdir" : address -> address;) (handleOf stream)) of
            0 => NONE
          | entry =>
              (* The name is at offset 19 of a `struct dirent`. *)
              case stringAt (entry + 19) of "." => next () | ".." => next () | name => SOME name
      in
        borrowing next
      end

    fun rewindDirectory stream = borrowing (fn () => (_import "rewinddir" : address -> unit;) (handleOf stream))

    fun closeDirectory (Directory cell) =
      borrowing (fn () =>
        case !cell of
          0 => ()
        | directory => (cell := 0; succeed ((_import "closedir" : address -> int32;) directory)))

    fun changeDirectory path = succeed ((_import "chdir" : string -> int32;) (terminated path))

    (* Given no buffer, these two allocate one of the right size. *)
    fun currentDirectory () = ownedString ((_import "getcwd" : address * int64 -> address;) (0, 0))
    fun resolve path =
      ownedString ((_import "realpath" : string * address -> address;) (terminated path, 0))

    fun makeDirectory (path, mode) =
      succeed ((_import "mkdir" : string * int32 -> int32;) (terminated path, mode))

    fun removeDirectory path = succeed ((_import "rmdir" : string -> int32;) (terminated path))
    fun unlink path = succeed ((_import "unlink" : string -> int32;) (terminated path))

    fun rename {old, new} =
      succeed ((_import "rename" : string * string -> int32;) (terminated old, terminated new))

    (* Linux keeps a link's target shorter than PATH_MAX. *)
    fun readLink path : string =
      let
        val buffer = record 4096
        val readlink = _import "readlink" : string * record * int64 -> int64;
      in
        RawArray.toVector (buffer, 0, check64 (readlink (terminated path, buffer, 4096)))
      end

    datatype access_mode = A_READ | A_WRITE | A_EXEC

    fun access (path, modes) =
      let
        fun bit (mode, value : int32) =
          if List.exists (fn wanted => wanted = mode) modes then value else 0
        val mask = bit (A_READ, 4) + bit (A_WRITE, 2) + bit (A_EXEC, 1)
        (* ENOENT, EACCES, ENOTDIR, ETXTBSY, EROFS, ENAMETOOLONG and ELOOP answer the question. *)
        fun isRefusal (SystemError.Errno n) =
          List.exists (fn m => m = n) [2, 13, 20, 26, 30, 36, 40]
      in
        (_import "access" : string * int32 -> int32;) (terminated path, mask) = 0
        orelse (let val error = errno () in if isRefusal error then false else failWith error end)
      end

    (* Sets the times of access and modification, or both to now. *)
    fun setTimes (path, times) =
      let
        val pair = record 32
        val utimensat = _import "utimensat" : int32 * string * record * int32 -> int32;
        val (currentDirectory, now) = (~100, 0x3FFFFFFF) (* AT_FDCWD and UTIME_NOW *)
      in
        case times of
          SOME {actime, modtime} =>
            (CTime.setTimespec (pair, 0, actime); CTime.setTimespec (pair, 16, modtime))
        | NONE => (set64 (pair, 8, now); set64 (pair, 24, now));
        succeed (utimensat (currentDirectory, terminated path, pair, 0))
      end

    fun temporaryDirectory () =
      case Environment.find "TMPDIR" of NONE => "/tmp" | SOME "" => "/tmp" | SOME path => path

    (* Creates a file with a fresh name between the prefix and the suffix, and opens it. *)
    fun createTemporary {prefix, suffix} =
      let
        val template = terminated (RawString.concat [prefix, "XXXXXX", suffix])
        val name = RawVector.toArray (template, 0, RawString.length template)
        val mkstemps = _import "mkstemps" : record * int32 -> int32;
        val descriptor = check (mkstemps (name, truncate (RawString.length suffix)))
      in
        (getString (name, 0), descriptor)
      end
  end
end
