(* The widths that programs seldom use. They share a file, and so are elaborated together. *)

structure Int1 = NarrowInteger (
  type t = int1 val precision = 1
  val minimum : t = ~0x1 val maximum : t = 0x0)

structure Int2 = NarrowInteger (
  type t = int2 val precision = 2
  val minimum : t = ~0x2 val maximum : t = 0x1)

structure Int3 = NarrowInteger (
  type t = int3 val precision = 3
  val minimum : t = ~0x4 val maximum : t = 0x3)

structure Int4 = NarrowInteger (
  type t = int4 val precision = 4
  val minimum : t = ~0x8 val maximum : t = 0x7)

structure Int5 = NarrowInteger (
  type t = int5 val precision = 5
  val minimum : t = ~0x10 val maximum : t = 0xF)

structure Int6 = NarrowInteger (
  type t = int6 val precision = 6
  val minimum : t = ~0x20 val maximum : t = 0x1F)

structure Int7 = NarrowInteger (
  type t = int7 val precision = 7
  val minimum : t = ~0x40 val maximum : t = 0x3F)

structure Int9 = NarrowInteger (
  type t = int9 val precision = 9
  val minimum : t = ~0x100 val maximum : t = 0xFF)

structure Int10 = NarrowInteger (
  type t = int10 val precision = 10
  val minimum : t = ~0x200 val maximum : t = 0x1FF)

structure Int11 = NarrowInteger (
  type t = int11 val precision = 11
  val minimum : t = ~0x400 val maximum : t = 0x3FF)

structure Int12 = NarrowInteger (
  type t = int12 val precision = 12
  val minimum : t = ~0x800 val maximum : t = 0x7FF)

structure Int13 = NarrowInteger (
  type t = int13 val precision = 13
  val minimum : t = ~0x1000 val maximum : t = 0xFFF)

structure Int14 = NarrowInteger (
  type t = int14 val precision = 14
  val minimum : t = ~0x2000 val maximum : t = 0x1FFF)

structure Int15 = NarrowInteger (
  type t = int15 val precision = 15
  val minimum : t = ~0x4000 val maximum : t = 0x3FFF)

structure Int17 = NarrowInteger (
  type t = int17 val precision = 17
  val minimum : t = ~0x10000 val maximum : t = 0xFFFF)

structure Int18 = NarrowInteger (
  type t = int18 val precision = 18
  val minimum : t = ~0x20000 val maximum : t = 0x1FFFF)

structure Int19 = NarrowInteger (
  type t = int19 val precision = 19
  val minimum : t = ~0x40000 val maximum : t = 0x3FFFF)

structure Int20 = NarrowInteger (
  type t = int20 val precision = 20
  val minimum : t = ~0x80000 val maximum : t = 0x7FFFF)

structure Int21 = NarrowInteger (
  type t = int21 val precision = 21
  val minimum : t = ~0x100000 val maximum : t = 0xFFFFF)

structure Int22 = NarrowInteger (
  type t = int22 val precision = 22
  val minimum : t = ~0x200000 val maximum : t = 0x1FFFFF)

structure Int23 = NarrowInteger (
  type t = int23 val precision = 23
  val minimum : t = ~0x400000 val maximum : t = 0x3FFFFF)

structure Int24 = NarrowInteger (
  type t = int24 val precision = 24
  val minimum : t = ~0x800000 val maximum : t = 0x7FFFFF)

structure Int25 = NarrowInteger (
  type t = int25 val precision = 25
  val minimum : t = ~0x1000000 val maximum : t = 0xFFFFFF)

structure Int26 = NarrowInteger (
  type t = int26 val precision = 26
  val minimum : t = ~0x2000000 val maximum : t = 0x1FFFFFF)

structure Int27 = NarrowInteger (
  type t = int27 val precision = 27
  val minimum : t = ~0x4000000 val maximum : t = 0x3FFFFFF)

structure Int28 = NarrowInteger (
  type t = int28 val precision = 28
  val minimum : t = ~0x8000000 val maximum : t = 0x7FFFFFF)

structure Int29 = NarrowInteger (
  type t = int29 val precision = 29
  val minimum : t = ~0x10000000 val maximum : t = 0xFFFFFFF)

structure Int30 = NarrowInteger (
  type t = int30 val precision = 30
  val minimum : t = ~0x20000000 val maximum : t = 0x1FFFFFFF)
