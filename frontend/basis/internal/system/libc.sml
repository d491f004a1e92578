(* The conventions of C functions: errors, strings and structures. Every offset and constant in the
   files that use this one is that of Linux on x86-64 with glibc. *)

structure Libc =
struct
  type address = int64

  val widen = _prim "sext" : int32 -> int64
  val truncate = _prim "sext" : int64 -> int32

  val loadByte = _prim "pointer.load" : address -> char
  val load32 = _prim "pointer.load" : address -> int32
  val load64 = _prim "pointer.load" : address -> int64

  fun errnoLocation () = (_import "__errno_location" : unit -> address;) ()
  fun errno () = SystemError.Errno (widen (load32 (errnoLocation ())))
  fun clearErrno () = (_prim "pointer.store" : address * int32 -> unit) (errnoLocation (), 0)

  fun failWith error = raise SystemError.toException error
  fun fail () = failWith (errno ())
  fun invalid () = failWith SystemError.invalid

  (* For functions that fail by returning -1. *)
  fun check (result : int32) = if result = ~1 then fail () else result
  fun check64 (result : int64) = if result = ~1 then fail () else result
  fun succeed result = ignore (check result)

  (* Repeats a call that a signal interrupted. *)
  fun retry64 call : int64 =
    case call () of
      ~1 => if errno () = SystemError.interrupted andalso !SystemError.restarts then retry64 call else fail ()
    | result => result

  fun retry call = truncate (retry64 (widen o call))

  (* For functions whose failure value is also a valid result, and which only `errno` tells apart. *)
  fun checkErrno failure call =
    let val result = (clearErrno (); call ())
    in if result = failure andalso errno () <> SystemError.Errno 0 then fail () else result
    end

  (* An argument that does not fit C's type is invalid, like any other that is out of range. *)
  fun fromInt n =
    (_prim "convert_checked" : int64 -> int32) (DefaultInt.toInt64 n) handle Overflow => invalid ()
  fun toInt n = Index.fromIndex (widen n)
  val fromWord = _prim "zext" : word64 -> int32
  val toWord = _prim "zext" : int32 -> word64
  fun fromBool condition : int32 = if condition then 1 else 0

  (* A NUL inside a name would silently cut it short. *)
  fun terminated text =
    if RawString.find (text, 0, #"\000") < RawString.length text then invalid ()
    else RawString.append (text, "\000")

  fun bytesAt (address : address, count) : string =
    RawVector.tabulate (count, fn i => loadByte (address + i))

  fun stringAt address = bytesAt (address, (_import "strlen" : address -> int64;) address)

  (* The entries of an array of pointers that ends with a null one. *)
  fun pointersAt (address : address) =
    case load64 address of 0 => [] | pointer => pointer :: pointersAt (address + 8)

  fun stringsAt address = List.map stringAt (pointersAt address)

  val free = _import "free" : address -> unit;

  (* For work on the C library's own memory, such as a result that the next call overwrites. *)
  local val lock : Exclusion.lock = ref 0
  in fun borrowing work = Exclusion.during (lock, work)
  end

  (* Takes over a string that the function allocated, or fails if it returned null. *)
  fun ownedString 0 = fail ()
    | ownedString address = stringAt address before free address

  (* C structures live in byte arrays, which do not move during a call. *)
  type record = char array

  fun record size : record = RawArray.new (size, #"\000")
  val get16 = _prim "bytes.load" : record * int64 -> word16
  val get32 = _prim "bytes.load" : record * int64 -> int32
  val get64 = _prim "bytes.load" : record * int64 -> int64
  val set16 = _prim "bytes.store" : record * int64 * word16 -> unit
  val set32 = _prim "bytes.store" : record * int64 * int32 -> unit
  val set64 = _prim "bytes.store" : record * int64 * int64 -> unit

  fun setString (record : record, start, text) =
    RawArray.copyVector (record, start, text, 0, RawString.length text)

  (* The text from an offset up to a NUL or the end of the structure. *)
  fun getString (record : record, start) : string =
    let
      fun stop i =
        if i = RawArray.length record orelse RawArray.get (record, i) = #"\000" then i
        else stop (i + 1)
    in
      RawArray.toVector (record, start, stop start - start)
    end

  (* Applies `use` to an array of C strings that ends with a null pointer, as `execve` takes. *)
  fun withStrings (strings, use : record -> 'a) =
    let
      val copies = List.map (_import "strdup" : string -> address;) (List.map terminated strings)
      val pointers = record (8 * Index.toIndex (List.length copies) + 8)
      fun store (0, _) = fail ()
        | store (copy, offset) = (set64 (pointers, offset, copy); offset + 8)
      fun release () = List.app free copies
    in
      ((ignore (List.foldl store 0 copies); use pointers) handle error => (release (); raise error))
      before release ()
    end

  val andb = _prim "and" : int32 * int32 -> int32
  val orb = _prim "or" : int32 * int32 -> int32
end
