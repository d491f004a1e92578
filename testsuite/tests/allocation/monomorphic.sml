(* generic.sml, with every function written out for the one type and the one argument it is used at. *)

fun buildKeys (0, items) = items
  | buildKeys (n, items) = buildKeys (n - 1, n * 7919 mod 10007 :: items)

type point = real * real

fun buildPoints (0, items) = items
  | buildPoints (n, items) = buildPoints (n - 1, (real n, real (n mod 17)) :: items)

fun mergeKeys ([], ys : int list) = ys
  | mergeKeys (xs, []) = xs
  | mergeKeys (xs as x :: moreXs, ys as y :: moreYs) =
      if y < x then y :: mergeKeys (xs, moreYs) else x :: mergeKeys (moreXs, ys)
fun splitKeys ([] : int list, left, right) = (left, right)
  | splitKeys (x :: rest, left, right) = splitKeys (rest, right, x :: left)
fun sortKeys [] = []
  | sortKeys (single as [_]) = single
  | sortKeys items =
      let val (left, right) = splitKeys (items, [], []) in mergeKeys (sortKeys left, sortKeys right) end

fun mergePoints ([], ys : point list) = ys
  | mergePoints (xs, []) = xs
  | mergePoints (xs as x :: moreXs, ys as y :: moreYs) =
      if #2 y < #2 x then y :: mergePoints (xs, moreYs) else x :: mergePoints (moreXs, ys)
fun splitPoints ([] : point list, left, right) = (left, right)
  | splitPoints (x :: rest, left, right) = splitPoints (rest, right, x :: left)
fun sortPoints [] = []
  | sortPoints (single as [_]) = single
  | sortPoints items =
      let val (left, right) = splitPoints (items, [], [])
      in mergePoints (sortPoints left, sortPoints right)
      end

datatype reals = RealLeaf | RealNode of reals * int * real * reals
fun insertReal (RealLeaf, key, value) = RealNode (RealLeaf, key, value, RealLeaf)
  | insertReal (RealNode (left, k, v, right), key, value) =
      if key < k then RealNode (insertReal (left, key, value), k, v, right)
      else if k < key then RealNode (left, k, v, insertReal (right, key, value))
      else RealNode (left, key, value, right)
fun findReal (RealLeaf, _) = 0.0
  | findReal (RealNode (left, k, v, right), key) =
      if key < k then findReal (left, key) else if k < key then findReal (right, key) else v

datatype ints = IntLeaf | IntNode of ints * int * int * ints
fun insertInt (IntLeaf, key, value) = IntNode (IntLeaf, key, value, IntLeaf)
  | insertInt (IntNode (left, k, v, right), key, value) =
      if key < k then IntNode (insertInt (left, key, value), k, v, right)
      else if k < key then IntNode (left, k, v, insertInt (right, key, value))
      else IntNode (left, key, value, right)
fun findInt (IntLeaf, _) = 0
  | findInt (IntNode (left, k, v, right), key) =
      if key < k then findInt (left, key) else if k < key then findInt (right, key) else v

fun addHalves ([], map) = map
  | addHalves (key :: rest, map) = addHalves (rest, insertReal (map, key, real key / 2.0))
fun addSquares ([], map) = map
  | addSquares (key :: rest, map) = addSquares (rest, insertInt (map, key, key * key))

val count = 20000
val keys = buildKeys (count, [])
val points = buildPoints (count, [])
val first = hd (sortKeys keys)
val (nearest, _) = hd (sortPoints points)
val halves = addHalves (keys, RealLeaf)
val squares = addSquares (keys, IntLeaf)

fun lookUp ([], sum) = sum
  | lookUp (key :: rest, sum) = lookUp (rest, sum + findReal (halves, key) + real (findInt (squares, key)))
fun total ([], xs, ys) = (xs, ys)
  | total ((x, y) :: rest, xs, ys) = total (rest, xs + x, ys + y)

val found = lookUp (keys, 0.0)
val (xs, ys) = total (points, 0.0, 0.0)

val () = print (Int.toString (first + floor (nearest + found + xs + ys)) ^ "\n")
