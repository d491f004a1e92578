structure Word16 = NativeWord (
  type t = word16 val wordSize = 16 val bits : int64 = 16 val maximum : t = 0wxFFFF)
