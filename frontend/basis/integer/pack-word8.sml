structure PackWord8Big = PackWord (type t = word8 val bytesPerElem = 1 val isBigEndian = true)
structure PackWord8Little = PackWord (type t = word8 val bytesPerElem = 1 val isBigEndian = false)
structure PackWord8Host = PackWord8Little
