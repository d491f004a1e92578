structure PackWord64Big = PackWord (type t = word64 val bytesPerElem = 8 val isBigEndian = true)
structure PackWord64Little = PackWord (type t = word64 val bytesPerElem = 8 val isBigEndian = false)
structure PackWord64Host = PackWord64Little
