structure Word64 = NativeWord (
  type t = word64 val wordSize = 64 val bits : int64 = 64 val maximum : t = 0wxFFFFFFFFFFFFFFFF)

structure LargeWord = Word64
structure SysWord = Word64
