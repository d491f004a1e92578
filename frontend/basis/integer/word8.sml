structure Word8 = NativeWord (
  type t = word8 val wordSize = 8 val bits : int64 = 8 val maximum : t = 0wxFF)
