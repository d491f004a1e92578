signature IO_UTIL =
sig
  val withInputFile : string * ('a -> 'b) -> 'a -> 'b
  val withInstream : TextIO.instream * ('a -> 'b) -> 'a -> 'b
  val withOutputFile : string * ('a -> 'b) -> 'a -> 'b
  val withOutstream : TextIO.outstream * ('a -> 'b) -> 'a -> 'b
end

structure IOUtil : IO_UTIL =
struct
  fun finally (f, x, cleanUp) = (f x handle error => (cleanUp (); raise error)) before cleanUp ()

  (* What `f` reads is also gone from `stream` afterwards. *)
  fun withInstream (stream, f) x =
    let
      val original = TextIO.getInstream TextIO.stdIn
      fun restore () =
        let val rest = TextIO.getInstream TextIO.stdIn
        in TextIO.setInstream (TextIO.stdIn, original); TextIO.setInstream (stream, rest) end
    in
      TextIO.setInstream (TextIO.stdIn, TextIO.getInstream stream); finally (f, x, restore)
    end

  fun withOutstream (stream, f) x =
    let
      val original = TextIO.getOutstream TextIO.stdOut
    in
      TextIO.setOutstream (TextIO.stdOut, TextIO.getOutstream stream);
      finally (f, x, fn () => TextIO.setOutstream (TextIO.stdOut, original))
    end

  fun withInputFile (path, f) x =
    let val stream = TextIO.openIn path
    in finally (withInstream (stream, f), x, fn () => TextIO.closeIn stream) end

  fun withOutputFile (path, f) x =
    let val stream = TextIO.openOut path
    in finally (withOutstream (stream, f), x, fn () => TextIO.closeOut stream) end
end
