signature MPL_FILE =
sig
  type t

  exception Closed

  val openFile : string -> t
  val closeFile : t -> unit
  val size : t -> int
  val readChar : t -> int -> char
  val readWord8 : t -> int -> word8
  val unsafeReadChar : t -> int -> char
  val unsafeReadWord8 : t -> int -> word8
  val readChars : t -> int -> char ArraySlice.slice -> unit
  val readWord8s : t -> int -> word8 ArraySlice.slice -> unit
end

structure MPL =
struct
  (* A file is read whole when it is opened, so that tasks can read it anywhere without a lock. *)
  structure File :> MPL_FILE =
  struct
    type t = string option ref

    exception Closed

    fun openFile path =
      let val stream = FileInput.openIn path
      in
        ref (SOME (FileInput.inputAll stream handle exn => (FileInput.closeIn stream; raise exn)))
        before FileInput.closeIn stream
      end

    fun text (ref (SOME text)) = text
      | text (ref NONE) = raise Closed

    fun closeFile file = (ignore (text file); file := NONE)
    fun size file = String.size (text file)
    fun readChar file i = String.sub (text file, i)
    fun readWord8 file i = Byte.charToByte (readChar file i)
    val unsafeReadChar = readChar
    val unsafeReadWord8 = readWord8

    (* The slice may be of a new array, whose elements must not be read. *)
    fun read convert file start slice =
      CharVectorSlice.appi (fn (i, c) => ArraySlice.update (slice, i, convert c))
        (CharVectorSlice.slice (text file, start, SOME (ArraySlice.length slice)))

    val readChars = read (fn c => c)
    val readWord8s = read Byte.charToByte
  end

  (* MPL's local collections are the minor ones here, and its concurrent ones the major. Tasks may
     share anything, so nothing is ever checked, pinned or promoted for being entangled. *)
  structure GC =
  struct
    fun none () : intinf = 0
    fun time which () = Time.fromNanoseconds (Clocks.measure which)

    fun bytesAllocated () = Clocks.measure 5
    fun currentHeapSize () = Clocks.measure 15

    fun numLocalGCs () = Clocks.measure 8
    val localGCTime = time 10
    fun bytesInScopeForLocal () = Clocks.measure 11
    fun localBytesReclaimed () = Clocks.measure 11 - Clocks.measure 12

    fun numCCs () = Clocks.measure 9
    fun ccTime () = Time.- (time 4 (), localGCTime ())
    fun bytesInScopeForCC () = Clocks.measure 13
    fun ccBytesReclaimed () = Clocks.measure 13 - Clocks.measure 14

    fun promoTime () = Time.zeroTime
    val internalBytesReclaimed = none
    val numberDisentanglementChecks = none
    val numberEntanglements = none
    val numberSuspectsMarked = none
    val numberSuspectsCleared = none
    val bytesPinnedEntangled = none
    val bytesPinnedEntangledWatermark = none
    val maxStackSizeForHeartbeat = none
    val maxStackFramesWalkedForHeartbeat = none
  end
end
