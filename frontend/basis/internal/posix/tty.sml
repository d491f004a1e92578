structure PosixTTY : POSIX_TTY =
struct
  open PosixTypes

  structure V =
  struct
    val eof = 4
    val eol = 11
    val erase = 2
    val intr = 0
    val kill = 3
    val min = 6
    val quit = 1
    val susp = 10
    val time = 5
    val start = 8
    val stop = 9
    val nccs = 32

    datatype cc = Characters of string

    fun update (Characters old, changes) =
      let val new = RawVector.toArray (old, 0, RawString.length old)
      in List.app (fn (i, c) => Array.update (new, i, c)) changes; Characters (RawArray.freeze new)
      end

    fun cc changes = update (Characters (RawString.repeat (#"\000", Index.toIndex nccs)), changes)
    fun sub (Characters characters, i) = Vector.sub (characters, i)
  end

  (* These keep the bits that POSIX does not name, so that changing one flag loses no other. *)
  structure I =
  struct
    structure Bits = BitFlags (val all : int32 = ~1)
    open Bits
    val brkint = Flags 0x2
    val icrnl = Flags 0x100
    val ignbrk = Flags 0x1
    val igncr = Flags 0x80
    val ignpar = Flags 0x4
    val inlcr = Flags 0x40
    val inpck = Flags 0x10
    val istrip = Flags 0x20
    val ixoff = Flags 0x1000
    val ixon = Flags 0x400
    val parmrk = Flags 0x8
  end

  structure O =
  struct
    structure Bits = BitFlags (val all : int32 = ~1)
    open Bits
    val opost = Flags 0x1
  end

  structure C =
  struct
    structure Bits = BitFlags (val all : int32 = ~1)
    open Bits
    val clocal = Flags 0x800
    val cread = Flags 0x80
    val cs5 = Flags 0x0
    val cs6 = Flags 0x10
    val cs7 = Flags 0x20
    val cs8 = Flags 0x30
    val csize = Flags 0x30
    val cstopb = Flags 0x40
    val hupcl = Flags 0x400
    val parenb = Flags 0x100
    val parodd = Flags 0x200
  end

  structure L =
  struct
    structure Bits = BitFlags (val all : int32 = ~1)
    open Bits
    val echo = Flags 0x8
    val echoe = Flags 0x10
    val echok = Flags 0x20
    val echonl = Flags 0x40
    val icanon = Flags 0x2
    val iexten = Flags 0x8000
    val isig = Flags 0x1
    val noflsh = Flags 0x80
    val tostop = Flags 0x100
  end

  datatype speed = Speed of int32
  fun compareSpeed (Speed left, Speed right) = Int32.compare (left, right)
  fun speedToWord (Speed code) = Libc.toWord code
  fun wordToSpeed word = Speed (Libc.fromWord word)
  val b0 = Speed 0
  val b50 = Speed 1
  val b75 = Speed 2
  val b110 = Speed 3
  val b134 = Speed 4
  val b150 = Speed 5
  val b200 = Speed 6
  val b300 = Speed 7
  val b600 = Speed 8
  val b1200 = Speed 9
  val b1800 = Speed 10
  val b2400 = Speed 11
  val b4800 = Speed 12
  val b9600 = Speed 13
  val b19200 = Speed 14
  val b38400 = Speed 15

  datatype termios =
    Termios of
      { iflag : I.flags, oflag : O.flags, cflag : C.flags, lflag : L.flags
      , cc : V.cc, ispeed : speed, ospeed : speed }

  val termios = Termios
  fun fieldsOf (Termios fields) = fields
  fun getiflag settings = #iflag (fieldsOf settings)
  fun getoflag settings = #oflag (fieldsOf settings)
  fun getcflag settings = #cflag (fieldsOf settings)
  fun getlflag settings = #lflag (fieldsOf settings)
  fun getcc settings = #cc (fieldsOf settings)

  structure CF =
  struct
    fun withSpeeds (Termios {iflag, oflag, cflag, lflag, cc, ...}, ispeed, ospeed) =
      Termios
        { iflag = iflag, oflag = oflag, cflag = cflag, lflag = lflag
        , cc = cc, ispeed = ispeed, ospeed = ospeed }

    fun getospeed settings = #ospeed (fieldsOf settings)
    fun getispeed settings = #ispeed (fieldsOf settings)
    fun setospeed (settings, speed) = withSpeeds (settings, getispeed settings, speed)
    fun setispeed (settings, speed) = withSpeeds (settings, speed, getospeed settings)
  end

  structure TC =
  struct
    open Libc

    datatype set_action = When of int32
    val sanow = When 0
    val sadrain = When 1
    val saflush = When 2

    datatype flow_action = Flow of int32
    val ooff = Flow 0
    val oon = Flow 1
    val ioff = Flow 2
    val ion = Flow 3

    datatype queue_sel = Queue of int32
    val iflush = Queue 0
    val oflush = Queue 1
    val ioflush = Queue 2

    (* The settings go straight to the kernel, because the C library's functions changed the meaning
       of a speed in glibc 2.42. The kernel's `struct termios` has the four flag words, and from
       offset 17 the control characters. The control flags hold the codes of the output speed and,
       16 bits higher, of the input speed, where zero means the same. *)
    val ioctl = _import "ioctl" : int32 * int64 * record -> int32;
    val (getRequest, setRequest) : int64 * int64 =
      (0x5401, 0x5402) (* TCGETS, and TCSETS plus a `set_action` *)
    val speedBits : int32 = 0x100F

    fun current descriptor =
      let val settings = record (17 + Index.toIndex V.nccs)
      in succeed (ioctl (descriptor, getRequest, settings)); settings
      end

    fun getattr (FD descriptor) =
      let
        val settings = current descriptor
        val control = get32 (settings, 8)
        val (input, output) = (andb (control div 0x10000, speedBits), andb (control, speedBits))
      in
        Termios
          { iflag = I.Flags (get32 (settings, 0)), oflag = O.Flags (get32 (settings, 4))
          , cflag = C.Flags control, lflag = L.Flags (get32 (settings, 12))
          , cc = V.Characters (RawArray.toVector (settings, 17, Index.toIndex V.nccs))
          , ispeed = Speed (if input = 0 then output else input), ospeed = Speed output }
      end

    fun withSpeeds (control, Speed input, Speed output) =
      if andb (orb (input, output), ~1 - speedBits) <> 0 then invalid ()
      else
        orb
          ( andb (control, ~1 - speedBits * 0x10001)
          , output + (if input = output then 0 else input * 0x10000) )

    (* It starts from the current settings, to keep the line discipline. *)
    fun setattr (FD descriptor, When action, Termios fields) =
      let
        val {cc = V.Characters characters, ispeed, ospeed, ...} = fields
        val settings = current descriptor
      in
        set32 (settings, 0, I.bits (#iflag fields));
        set32 (settings, 4, O.bits (#oflag fields));
        set32 (settings, 8, withSpeeds (C.bits (#cflag fields), ispeed, ospeed));
        set32 (settings, 12, L.bits (#lflag fields));
        setString (settings, 17, characters);
        ignore (retry (fn () => ioctl (descriptor, setRequest + widen action, settings)))
      end

    fun sendbreak (FD descriptor, duration) =
      succeed ((_import "tcsendbreak" : int32 * int32 -> int32;) (descriptor, fromInt duration))

    fun drain (FD descriptor) =
      ignore (retry (fn () => (_import "tcdrain" : int32 -> int32;) descriptor))

    fun flush (FD descriptor, Queue queue) =
      succeed ((_import "tcflush" : int32 * int32 -> int32;) (descriptor, queue))

    fun flow (FD descriptor, Flow action) =
      succeed ((_import "tcflow" : int32 * int32 -> int32;) (descriptor, action))

    fun getpgrp (FD descriptor) = Pid (check ((_import "tcgetpgrp" : int32 -> int32;) descriptor))

    fun setpgrp (FD descriptor, Pid group) =
      succeed ((_import "tcsetpgrp" : int32 * int32 -> int32;) (descriptor, group))
  end
end
