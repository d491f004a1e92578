structure PackReal64Big = PackReal (
  type real = real64 type t = word64 val bytesPerElem = 8 val isBigEndian = true)

structure PackReal64Little = PackReal (
  type real = real64 type t = word64 val bytesPerElem = 8 val isBigEndian = false)

structure PackReal64Host = PackReal64Little
