signature MONO_BUFFER =
sig
  type buf
  type elem
  type vector
  type slice
  type array
  type array_slice

  val maxLen : int
  val new : int -> buf
  val clear : buf -> unit
  val reset : buf -> unit
  val reserve : buf * int -> unit

  val length : buf -> int
  val sub : buf * int -> elem
  val contents : buf -> vector
  val copy : {src : buf, dst : array, di : int} -> unit

  val add1 : buf * elem -> unit
  val addVec : buf * vector -> unit
  val addSlice : buf * slice -> unit
  val addArr : buf * array -> unit
  val addArrSlice : buf * array_slice -> unit
end
