signature REF =
sig
  datatype ref = datatype ref

  val ! : 'a ref -> 'a
  val := : 'a ref * 'a -> unit
  val exchange : 'a ref * 'a -> 'a
  val swap : 'a ref * 'a ref -> unit
  val app : ('a -> unit) -> 'a ref -> unit
  val map : ('a -> 'b) -> 'a ref -> 'b ref
  val modify : ('a -> 'a) -> 'a ref -> unit
end

structure Ref : REF =
struct
  datatype ref = datatype ref

  val ! = !
  val op := = op :=
  fun exchange (cell, new) = !cell before cell := new
  fun swap (one, other) = one := exchange (other, !one)
  fun app f cell = f (!cell)
  fun map f cell = ref (f (!cell))
  fun modify f cell = cell := f (!cell)
end
