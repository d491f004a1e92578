structure Int31 = NarrowInteger (
  type t = int31 val precision = 31
  val minimum : t = ~0x40000000 val maximum : t = 0x3FFFFFFF)
