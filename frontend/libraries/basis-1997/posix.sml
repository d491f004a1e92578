structure Posix =
struct
  open Posix

  structure Process =
  struct
    open Process
    structure W = struct open W val wordTo = fromWord end
  end

  structure FileSys =
  struct
    open FileSys
    structure S = struct open S val wordTo = fromWord end
    structure O = struct open O val wordTo = fromWord end
    val readdir = fn stream => getOpt (readdir stream, "")
  end

  structure IO =
  struct
    open IO
    structure FD = struct open FD val wordTo = fromWord end
    structure O = struct open O val wordTo = fromWord end
    val readArr = fn (file, {buf, i, sz}) => readArr (file, Word8ArraySlice.slice (buf, i, sz))
    val writeArr = fn (file, {buf, i, sz}) => writeArr (file, Word8ArraySlice.slice (buf, i, sz))
    val writeVec = fn (file, {buf, i, sz}) => writeVec (file, Word8VectorSlice.slice (buf, i, sz))
  end

  structure TTY =
  struct
    open TTY TTY.TC TTY.CF
    structure I = struct open I val wordTo = fromWord end
    structure O = struct open O val wordTo = fromWord end
    structure C = struct open C val wordTo = fromWord end
    structure L = struct open L val wordTo = fromWord end
  end
end

structure Unix = struct open Unix type proc = (TextIO.instream, TextIO.outstream) proc end
