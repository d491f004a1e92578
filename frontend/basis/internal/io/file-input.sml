(* The imperative input streams of `TextIO` and `BinIO`. Like those of file-output.sml, they are
   buffers in front of descriptors until they are redirected to functional streams. *)

structure FileInput =
struct
  type redirection =
    { input : unit -> string, input1 : unit -> char option, inputN : int -> string
    , inputAll : unit -> string, inputLine : unit -> string option, canInput : int -> int option
    , lookahead : unit -> char option, close : unit -> unit, stream : exn }

  datatype state =
      Open
    | AtEnd (* An end of file has been seen, and no operation has consumed it yet. *)
    | Detached (* Closed, or never had a descriptor: nothing follows what is in the buffer. *)
    | Redirected of redirection

  (* The unread bytes lie from `start` up to `stop`. There are none in a redirected stream, so the
     fast paths need not look at the state. After them come the pieces in `returned`, which an
     operation had taken when a read failed. *)
  datatype instream =
    Instream of
      { name : string, descriptor : int32, buffer : char array
      , start : int64 ref, stop : int64 ref, returned : string list ref, state : state ref
      , lock : Exclusion.lock }

  local
    open Index

    val capacity : int64 = 16384

    fun fail (name, function, cause) = raise IO.Io {name = name, function = function, cause = cause}

    fun make (name, descriptor, buffer, count, state) =
      Instream
        { name = name, descriptor = descriptor, buffer = buffer
        , start = ref 0, stop = ref count, returned = ref [], state = ref state, lock = ref 0 }

    fun available (Instream {start, stop, ...}) = !stop - !start

    fun hasBuffered (Instream {start, stop, ...}) = !start < !stop

    fun take (Instream {buffer, start, ...}, count) : string =
      RawArray.toVector (buffer, !start, count) before start := !start + count

    (* Whether there is something to take, after reading more if need be. If that fails, the pieces
       already `taken`, last first, are not lost. *)
    fun fill (function, stream as Instream {name, descriptor, buffer, start, stop, returned, state, ...}, taken) =
      hasBuffered stream
      orelse
        (case (!returned, !state) of
           (piece :: rest, _) =>
             ( RawString.copy (buffer, 0, piece, 0, RawString.length piece)
             ; start := 0
             ; stop := RawString.length piece
             ; returned := rest
             ; true
             )
         | ([], Open) =>
             let
               val count =
                 Descriptor.read (descriptor, (buffer, 0, RawArray.length buffer))
                 handle cause => (returned := List.rev taken; fail (name, function, cause))
             in
               start := 0;
               stop := count;
               if count = 0 then state := AtEnd else ();
               count > 0
             end
         | _ => false)

    fun consumeEnd (Instream {state, ...}) = case !state of AtEnd => state := Open | _ => ()

    fun dispatch (Instream {state, ...}, redirected, direct) =
      case !state of Redirected redirection => redirected redirection | _ => direct ()

    (* Takes up to `count` bytes, stopping after an end of file. *)
    fun gather (function, stream, count) =
      let
        fun loop (0, pieces) = pieces
          | loop (wanted, pieces) =
              if fill (function, stream, pieces) then
                let val count = smaller (wanted, available stream)
                in loop (wanted - count, take (stream, count) :: pieces)
                end
              else (consumeEnd stream; pieces)
      in
        RawString.concatReversed (loop (count, []))
      end

    fun next (Instream {buffer, start, ...}) =
      let val i = !start in start := i + 1; RawArray.get (buffer, i) end

    fun peek (Instream {buffer, start, ...}) = RawArray.get (buffer, !start)

    (* The slow paths give a code, or -1 at the end. Every option is then built in the inlined part,
       where it cancels against the user's `case`. *)
    fun decode (code : int64) = if code < 0 then NONE else SOME (RawString.fromCode code)

    fun encode (SOME c) = RawString.code c
      | encode NONE = ~1

    (*@noinline*) (*@cold*)
    fun input1Slowly stream =
      dispatch (stream, fn {input1, ...} : redirection => encode (input1 ()), fn () =>
        if fill ("input1", stream, []) then RawString.code (next stream) else (consumeEnd stream; ~1))

    (*@noinline*) (*@cold*)
    fun lookaheadSlowly (function, stream) =
      dispatch (stream, fn {lookahead, ...} : redirection => encode (lookahead ()), fn () =>
        if fill (function, stream, []) then RawString.code (peek stream) else ~1)

    fun checkCount (n : int) =
      if n < 0 orelse n > RawArray.maximumLength then raise Size else toIndex n
  in
    val stdIn =
      Instream
        { name = "<stdin>", descriptor = 0
        , buffer = (_prim "array.allocate" : int64 -> char array) capacity
        , start = ref 0, stop = ref 0, returned = ref [], state = ref Open, lock = ref 0 }

    fun fromDescriptor (descriptor, name) =
      make (name, descriptor, RawArray.allocate capacity, 0, Open)

    fun fromRedirection redirection =
      make ("<stream>", ~1, RawArray.allocate 0, 0, Redirected redirection)

    fun openIn path =
      fromDescriptor (Descriptor.openFile (path, Descriptor.readOnly), path)
      handle cause => fail (path, "openIn", cause)

    fun openString text =
      let val count = RawString.length text
      in make ("<string>", ~1, RawVector.toArray (text, 0, count), count, Detached)
      end

    (*@inline*)
    fun input1 stream =
      if hasBuffered stream then SOME (next stream) else decode (input1Slowly stream)

    (*@inline*)
    fun lookahead stream =
      if hasBuffered stream then SOME (peek stream)
      else decode (lookaheadSlowly ("lookahead", stream))

    fun endOfStream stream =
      not (hasBuffered stream) andalso lookaheadSlowly ("endOfStream", stream) < 0

    fun input stream =
      dispatch (stream, fn {input, ...} : redirection => input (), fn () =>
        if fill ("input", stream, []) then take (stream, available stream) else (consumeEnd stream; ""))

    fun inputN (stream, n) =
      dispatch (stream, fn {inputN, ...} : redirection => inputN n, fn () =>
        if checkCount n <= available stream then take (stream, toIndex n)
        else gather ("inputN", stream, toIndex n))

    fun inputAll stream =
      dispatch (stream, fn {inputAll, ...} : redirection => inputAll (), fn () =>
        gather ("inputAll", stream, 0x7FFFFFFFFFFFFFFF))

    (* Like its functional counterpart, this never moves past an end of file. *)
    fun inputLine (stream as Instream {buffer, start, stop, ...}) =
      let
        fun scan (i, last, pieces) =
          if i = last then refill (take (stream, available stream) :: pieces)
          else if RawArray.get (buffer, i) = #"\n" then
            let val piece = take (stream, i + 1 - !start)
            in SOME (case pieces of [] => piece | _ => RawString.concatReversed (piece :: pieces))
            end
          else scan (i + 1, last, pieces)
        and refill pieces =
          if fill ("inputLine", stream, pieces) then scan (!start, !stop, pieces)
          else
            case pieces of
              [] => NONE
            | _ => SOME (RawString.concatReversed ("\n" :: pieces))
      in
        dispatch (stream, fn {inputLine, ...} : redirection => inputLine (), fn () => refill [])
      end

    fun canInput (stream as Instream {name, descriptor, returned, state, ...}, n) =
      let
        fun wouldBlock () =
          case (!returned, !state) of
            ([], Open) =>
              (available stream = 0 andalso not (Poll.isReady (descriptor, Poll.input))
               handle cause => fail (name, "canInput", cause))
          | _ => false
      in
        dispatch (stream, fn {canInput, ...} : redirection => canInput n, fn () =>
          if n < 0 then raise Size
          else if wouldBlock () then NONE
          else
            ( ignore (fill ("canInput", stream, []))
            ; SOME (fromIndex (smaller (toIndex n, available stream)))
            ))
      end

    fun takeBuffered (stream as Instream {returned, ...}) =
      RawString.concat (take (stream, available stream) :: !returned) before returned := []

    fun enter (Instream {start, stop, returned, state, ...}, next) =
      (start := !stop; returned := []; state := next)

    fun redirect (stream, redirection) = enter (stream, Redirected redirection)

    fun closeIn (stream as Instream {name, descriptor, state, ...}) =
      case !state of
        Redirected {close, ...} => close ()
      | Detached => enter (stream, Detached)
      | _ =>
          ( enter (stream, Detached)
          ; Descriptor.close descriptor handle cause => fail (name, "closeIn", cause)
          )
  end

  fun exclusively (Instream {lock, ...}, work) = Exclusion.during (lock, work)

  local
    open Exclusion
    (*@inline*)
    fun locked operation argument = around exclusively operation argument
  in
    val input = if Program.forks () then locked (itself, input) else input
    val input1 = if Program.forks () then locked (itself, input1) else input1
    val inputN = if Program.forks () then locked (first, inputN) else inputN
    val inputAll = if Program.forks () then locked (itself, inputAll) else inputAll
    val inputLine = if Program.forks () then locked (itself, inputLine) else inputLine
    val canInput = if Program.forks () then locked (first, canInput) else canInput
    val lookahead = if Program.forks () then locked (itself, lookahead) else lookahead
    val endOfStream = if Program.forks () then locked (itself, endOfStream) else endOfStream
    val closeIn = if Program.forks () then locked (itself, closeIn) else closeIn
  end
end
