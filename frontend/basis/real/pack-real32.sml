structure PackReal32Big = PackReal (
  type real = real32 type t = word32 val bytesPerElem = 4 val isBigEndian = true)

structure PackReal32Little = PackReal (
  type real = real32 type t = word32 val bytesPerElem = 4 val isBigEndian = false)

structure PackReal32Host = PackReal32Little
