structure MLtonPlatform : MLTON_PLATFORM =
struct
  fun nameIn names value =
    #2 (Option.valOf (List.find (fn (candidate, _) => candidate = value) names))

  fun valueIn names name =
    let val fold = String.map Char.toLower
    in Option.map #1 (List.find (fn (_, candidate) => fold candidate = fold name) names)
    end

  structure Arch =
  struct
    datatype t =
        Alpha | AMD64 | ARM | ARM64 | HPPA | IA64 | LoongArch64 | m68k
      | MIPS | PowerPC | PowerPC64 | RISCV | S390 | Sparc | Wasm32 | X86

    val names =
      [ (Alpha, "Alpha"), (AMD64, "AMD64"), (ARM, "ARM"), (ARM64, "ARM64")
      , (HPPA, "HPPA"), (IA64, "IA64"), (LoongArch64, "LoongArch64"), (m68k, "m68k")
      , (MIPS, "MIPS"), (PowerPC, "PowerPC"), (PowerPC64, "PowerPC64"), (RISCV, "RISCV")
      , (S390, "S390"), (Sparc, "Sparc"), (Wasm32, "Wasm32"), (X86, "X86") ]

    val host = AMD64
    fun toString value = nameIn names value
    fun fromString name = valueIn names name
  end

  structure Format =
  struct
    datatype t = Archive | Executable | LibArchive | Library

    val names =
      [ (Archive, "Archive"), (Executable, "Executable"), (LibArchive, "LibArchive")
      , (Library, "Library") ]

    val host = Executable
    fun toString value = nameIn names value
    fun fromString name = valueIn names name
  end

  structure OS =
  struct
    datatype t =
        AIX | Cygwin | Darwin | FreeBSD | Hurd | HPUX
      | Linux | MinGW | NetBSD | OpenBSD | Solaris | WASI

    val names =
      [ (AIX, "AIX"), (Cygwin, "Cygwin"), (Darwin, "Darwin"), (FreeBSD, "FreeBSD")
      , (Hurd, "Hurd"), (HPUX, "HPUX"), (Linux, "Linux"), (MinGW, "MinGW")
      , (NetBSD, "NetBSD"), (OpenBSD, "OpenBSD"), (Solaris, "Solaris"), (WASI, "WASI") ]

    val host = Linux
    fun toString value = nameIn names value
    fun fromString name = valueIn names name
  end
end
