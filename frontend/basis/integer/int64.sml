structure Int64 = NativeInteger (
  type t = int64 val precision = 64
  val minimum : t = ~0x8000000000000000 val maximum : t = 0x7FFFFFFFFFFFFFFF)

structure FixedInt = Int64
structure Position = Int64
