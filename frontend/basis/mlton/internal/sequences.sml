structure MLtonArray : MLTON_ARRAY =
struct
  open Index

  fun unfoldi (n, seed, step) =
    RawArray.unfold (toIndex n, seed, fn (i, state) => step (fromIndex i, state))
end

structure MLtonVector : MLTON_VECTOR =
struct
  open Index

  fun unfoldi (n, seed, step) =
    let
      val (elements, state) =
        RawArray.unfoldOnce (toIndex n, seed, fn (i, state) => step (fromIndex i, state))
    in
      (RawArray.freeze elements, state)
    end

  (* The vector is filled from the front. What is filled can be read, and changed until `done`. *)
  fun create n =
    let
      val elements = RawArray.allocate (toIndex n)
      val (filled, frozen) = (ref 0, ref false)
      fun sub i =
        if below (toIndex i, !filled) then RawArray.get (elements, toIndex i) else raise Subscript
      fun update (i, x) =
        if !frozen orelse not (atMost (toIndex i, !filled)) orelse i >= n then raise Subscript
        else (RawArray.set (elements, toIndex i, x); filled := larger (!filled, toIndex i + 1))
      fun done () =
        if !frozen then raise Fail "already got vector"
        else if !filled < toIndex n then raise Fail "vector not full"
        else (frozen := true; RawArray.freeze elements)
    in
      {done = done, sub = sub, update = update}
    end
end

(* The arguments must be the Basis's own monomorphic sequences, which are polymorphic underneath. *)

functor MLtonMonoArray (type elem type array) : MLTON_MONO_ARRAY =
struct
  type t = array
  type elem = elem

  val fromPoly = _prim "identity" : elem Default.array -> t
  val toPoly = _prim "identity" : t -> elem Default.array
end

functor MLtonMonoVector (type elem type vector) : MLTON_MONO_VECTOR =
struct
  type t = vector
  type elem = elem

  val fromPoly = _prim "identity" : elem Default.vector -> t
  val toPoly = _prim "identity" : t -> elem Default.vector
end
