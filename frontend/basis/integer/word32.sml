structure Word32 = NativeWord (
  type t = word32 val wordSize = 32 val bits : int64 = 32 val maximum : t = 0wxFFFFFFFF)
