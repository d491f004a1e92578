structure Int32 = NativeInteger (
  type t = int32 val precision = 32
  val minimum : t = ~0x80000000 val maximum : t = 0x7FFFFFFF)
