(* Cutting and joining vectors. Strings have their own instance, whose copy suits short pieces. *)

signature JOINS =
sig
  type 'a elem

  (* (target, at, source, from, count) *)
  val copy : 'a elem array * int64 * 'a elem vector * int64 * int64 -> unit
  (* (source, from, count), for a range that is in bounds. *)
  val extract : 'a elem vector * int64 * int64 -> 'a elem vector
  val append : 'a elem vector * 'a elem vector -> 'a elem vector
  val concat : 'a elem vector list -> 'a elem vector
  (* Joins pieces that were collected last first. *)
  val concatReversed : 'a elem vector list -> 'a elem vector
  val concatWith : 'a elem vector * 'a elem vector list -> 'a elem vector
end

functor Joins (
  type 'a elem
  val copy : 'a elem array * int64 * 'a elem vector * int64 * int64 -> unit) : JOINS =
struct
  open Index

  type 'a elem = 'a elem

  val copy = copy
  val length = _prim "vector.length" : 'a vector -> int64

  (* Copies a whole vector, and returns the index just after the copy. *)
  fun place (target, at, vector) = (copy (target, at, vector, 0, length vector); at + length vector)

  fun extract (vector, start, count) =
    if count = length vector then vector
    else
      let val result = RawArray.allocate count
      in copy (result, 0, vector, start, count); RawArray.freeze result
      end

  fun append (left, right) =
    if length left = 0 then right
    else if length right = 0 then left
    else
      let val result = RawArray.allocate (length left + length right)
      in ignore (place (result, place (result, 0, left), right)); RawArray.freeze result
      end

  (* Room for the vectors and `extra` more elements for each, after `initial` ones. *)
  fun allocateFor (initial, extra, vectors) =
    let
      fun sum ([], total) = total
        | sum (vector :: rest, total) = sum (rest, total + length vector + extra)
    in
      RawArray.allocate (sum (vectors, initial))
    end

  fun concat [vector] = vector
    | concat vectors =
        let
          val result = allocateFor (0, 0, vectors)
          fun fill ([], _) = RawArray.freeze result
            | fill (vector :: rest, at) = fill (rest, place (result, at, vector))
        in
          fill (vectors, 0)
        end

  fun concatReversed [vector] = vector
    | concatReversed vectors =
        let
          val result = allocateFor (0, 0, vectors)
          fun fill ([], _) = RawArray.freeze result
            | fill (vector :: rest, stop) =
                let val start = stop - length vector
                in ignore (place (result, start, vector)); fill (rest, start)
                end
        in
          fill (vectors, RawArray.length result)
        end

  fun concatWith (separator, first :: (others as _ :: _)) =
        let
          val result = allocateFor (length first, length separator, others)
          fun fill ([], _) = RawArray.freeze result
            | fill (vector :: rest, at) =
                fill (rest, place (result, place (result, at, separator), vector))
        in
          fill (others, place (result, 0, first))
        end
    | concatWith (_, vectors) = concat vectors
end
