structure PackWord32Big = PackWord (type t = word32 val bytesPerElem = 4 val isBigEndian = true)
structure PackWord32Little = PackWord (type t = word32 val bytesPerElem = 4 val isBigEndian = false)
structure PackWord32Host = PackWord32Little
