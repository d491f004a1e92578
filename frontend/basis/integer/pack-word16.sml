structure PackWord16Big = PackWord (type t = word16 val bytesPerElem = 2 val isBigEndian = true)
structure PackWord16Little = PackWord (type t = word16 val bytesPerElem = 2 val isBigEndian = false)
structure PackWord16Host = PackWord16Little
