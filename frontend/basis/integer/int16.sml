structure Int16 = NativeInteger (
  type t = int16 val precision = 16
  val minimum : t = ~0x8000 val maximum : t = 0x7FFF)
