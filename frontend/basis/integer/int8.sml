structure Int8 = NativeInteger (
  type t = int8 val precision = 8
  val minimum : t = ~0x80 val maximum : t = 0x7F)
