(* test: runtime procs 3 *)
(* test: whole *)
(* test: optimised *)
(* One side does not end until the other has collected, so none of them may hold a collection up. *)
fun churn () = List.app (fn _ => (ignore (Array.fromList (List.tabulate (50000, SOME))); MLton.GC.collect ())) [1, 2, 3]
fun say text = print (text ^ "\n")
fun isSet flag = MLton.Parallel.compareAndSwap flag (0, 0) = 1

fun beside wait =
  let val flag = ref 0 in #1 (ForkJoin.par (fn () => wait flag, fn () => (churn (); flag := 1))) end

val () = say (beside (fn flag => let fun spin () = if isSet flag then "loop" else spin () in spin () end))

fun descend (flag, 0) = isSet flag
  | descend (flag, n) = descend (flag, n - 1) orelse descend (flag, n - 1) orelse n < 0
val () = say (beside (fn flag => if descend (flag, 60) then "recursion" else "never"))

(* The vectors that a loop keeps in registers outlive its polls. *)
val numbers = Array.tabulate (100000, fn i => Word32.fromInt i)
fun scramble () = Array.foldl (fn (x, sum) => sum + x * 0w7 + 0w3) 0w0 numbers
val expected = scramble ()
val () = say (beside (fn flag =>
  let fun again () = if scramble () <> expected then "wrong" else if isSet flag then "vectors" else again ()
  in again () end))

(* The kernel fills a young array after it has moved, and keeps what a task has written meanwhile. *)
fun lend receive =
  let
    val (ours, theirs) = UnixSock.Strm.socketPair ()
    val bytes = Word8Array.array (6, 0wx2D)
    fun send () =
      ( OS.Process.sleep (Time.fromMilliseconds 20)
      ; churn ()
      ; Word8Array.update (bytes, 0, 0wx3E)
      ; Socket.sendVec (theirs, Word8VectorSlice.full (Byte.stringToBytes "abc"))
      )
  in
    ForkJoin.par (fn () => receive (ours, Word8ArraySlice.slice (bytes, 2, NONE)), send);
    say (Byte.bytesToString (Word8Array.vector bytes))
  end
val () = lend Socket.recvArr
val () = lend (fn arguments => (MLton.GC.collect (); Socket.recvArr arguments))
val () = lend (fn (socket, slice) => Posix.IO.readArr (valOf (Posix.FileSys.iodToFD (Socket.ioDesc socket)), slice))

(* Two calls have one array. The second to return does not repeat what the first has read. *)
val () =
  let
    val (first, second, bytes) = (Posix.IO.pipe (), Posix.IO.pipe (), Word8Array.array (2, 0wx2D))
    fun read ({infd, ...} : {infd : Posix.IO.file_desc, outfd : Posix.IO.file_desc}, at) =
      ignore (Posix.IO.readArr (infd, Word8ArraySlice.slice (bytes, at, SOME 1)))
    fun write descriptor = ignore (Posix.IO.writeVec (descriptor, Word8VectorSlice.full (Byte.stringToBytes "a")))
    fun early () = (read (first, 0); Word8Array.update (bytes, 0, 0wx62); write (#outfd second))
    fun collect () = (OS.Process.sleep (Time.fromMilliseconds 30); MLton.GC.collect (); write (#outfd first))
  in
    ForkJoin.par (early, fn () => ForkJoin.par (fn () => read (second, 1), collect));
    say (Byte.bytesToString (Word8Array.vector bytes))
  end
