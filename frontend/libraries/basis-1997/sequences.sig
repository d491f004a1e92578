signature VECTOR =
sig
  eqtype 'a vector

  val maxLen : int
  val fromList : 'a list -> 'a vector
  val tabulate : int * (int -> 'a) -> 'a vector
  val length : 'a vector -> int
  val sub : 'a vector * int -> 'a
  val extract : 'a vector * int * int option -> 'a vector
  val app : ('a -> unit) -> 'a vector -> unit
  val appi : (int * 'a -> unit) -> 'a vector * int * int option -> unit
  val foldl : ('a * 'r -> 'r) -> 'r -> 'a vector -> 'r
  val foldr : ('a * 'r -> 'r) -> 'r -> 'a vector -> 'r
  val foldli : (int * 'a * 'r -> 'r) -> 'r -> 'a vector * int * int option -> 'r
  val foldri : (int * 'a * 'r -> 'r) -> 'r -> 'a vector * int * int option -> 'r
  val concat : 'a vector list -> 'a vector
  val map : ('a -> 'b) -> 'a vector -> 'b vector
  val mapi : (int * 'a -> 'b) -> 'a vector * int * int option -> 'b vector
end

signature ARRAY =
sig
  eqtype 'a array
  type 'a vector

  val maxLen : int
  val fromList : 'a list -> 'a array
  val tabulate : int * (int -> 'a) -> 'a array
  val length : 'a array -> int
  val sub : 'a array * int -> 'a
  val extract : 'a array * int * int option -> 'a vector
  val app : ('a -> unit) -> 'a array -> unit
  val appi : (int * 'a -> unit) -> 'a array * int * int option -> unit
  val foldl : ('a * 'r -> 'r) -> 'r -> 'a array -> 'r
  val foldr : ('a * 'r -> 'r) -> 'r -> 'a array -> 'r
  val foldli : (int * 'a * 'r -> 'r) -> 'r -> 'a array * int * int option -> 'r
  val foldri : (int * 'a * 'r -> 'r) -> 'r -> 'a array * int * int option -> 'r
  val array : int * 'a -> 'a array
  val update : 'a array * int * 'a -> unit
  val copy : {src : 'a array, si : int, len : int option, dst : 'a array, di : int} -> unit
  val copyVec : {src : 'a vector, si : int, len : int option, dst : 'a array, di : int} -> unit
  val modify : ('a -> 'a) -> 'a array -> unit
  val modifyi : (int * 'a -> 'a) -> 'a array * int * int option -> unit
end

signature MONO_VECTOR =
sig
  type vector
  type elem

  val maxLen : int
  val fromList : elem list -> vector
  val tabulate : int * (int -> elem) -> vector
  val length : vector -> int
  val sub : vector * int -> elem
  val extract : vector * int * int option -> vector
  val app : (elem -> unit) -> vector -> unit
  val appi : (int * elem -> unit) -> vector * int * int option -> unit
  val foldl : (elem * 'r -> 'r) -> 'r -> vector -> 'r
  val foldr : (elem * 'r -> 'r) -> 'r -> vector -> 'r
  val foldli : (int * elem * 'r -> 'r) -> 'r -> vector * int * int option -> 'r
  val foldri : (int * elem * 'r -> 'r) -> 'r -> vector * int * int option -> 'r
  val concat : vector list -> vector
  val map : (elem -> elem) -> vector -> vector
  val mapi : (int * elem -> elem) -> vector * int * int option -> vector
end

signature MONO_ARRAY =
sig
  eqtype array
  type elem
  structure Vector : MONO_VECTOR

  val maxLen : int
  val fromList : elem list -> array
  val tabulate : int * (int -> elem) -> array
  val length : array -> int
  val sub : array * int -> elem
  val extract : array * int * int option -> Vector.vector
  val app : (elem -> unit) -> array -> unit
  val appi : (int * elem -> unit) -> array * int * int option -> unit
  val foldl : (elem * 'r -> 'r) -> 'r -> array -> 'r
  val foldr : (elem * 'r -> 'r) -> 'r -> array -> 'r
  val foldli : (int * elem * 'r -> 'r) -> 'r -> array * int * int option -> 'r
  val foldri : (int * elem * 'r -> 'r) -> 'r -> array * int * int option -> 'r
  val array : int * elem -> array
  val update : array * int * elem -> unit
  val copy : {src : array, si : int, len : int option, dst : array, di : int} -> unit
  val copyVec : {src : Vector.vector, si : int, len : int option, dst : array, di : int} -> unit
  val modify : (elem -> elem) -> array -> unit
  val modifyi : (int * elem -> elem) -> array * int * int option -> unit
end
