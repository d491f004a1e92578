signature MLTON_PLATFORM =
sig
  structure Arch :
  sig
    datatype t =
        Alpha | AMD64 | ARM | ARM64 | HPPA | IA64 | LoongArch64 | m68k
      | MIPS | PowerPC | PowerPC64 | RISCV | S390 | Sparc | Wasm32 | X86

    val host : t
    val toString : t -> string
    val fromString : string -> t option
  end

  structure Format :
  sig
    datatype t = Archive | Executable | LibArchive | Library

    val host : t
    val toString : t -> string
    val fromString : string -> t option
  end

  structure OS :
  sig
    datatype t =
        AIX | Cygwin | Darwin | FreeBSD | Hurd | HPUX
      | Linux | MinGW | NetBSD | OpenBSD | Solaris | WASI

    val host : t
    val toString : t -> string
    val fromString : string -> t option
  end
end
