(* `MLton.equal` and `MLton.hash` work at every type, and give the same answers at every level. *)

fun say words = print (String.concatWith " " words ^ "\n")
datatype 'a tree = Leaf | Node of 'a tree * 'a * 'a tree
datatype 'a nest = One of 'a | Two of ('a * 'a) nest

(* It is polymorphic, so that shared code would have to know the type. *)
fun check label (make, one, other) =
  let val (x, same, different) = (make one, make one, make other)
  in
    say [ label, Bool.toString (MLton.equal (x, same)), Bool.toString (MLton.equal ([x], [different]))
        , Bool.toString (MLton.hash x = MLton.hash same), Word32.toString (MLton.hash x), Word32.toString (MLton.hash different) ]
  end

val (cell, array) = (ref 0.5, Array.array (2, not))
val () = check "int" (fn n => n, 1, ~1)
val () = check "bool" (fn n => n > 0, 1, 0)
val () = check "real" (fn x => (x, Real32.fromInt 3), 0.0, ~0.0)
val () = check "big" (fn n => IntInf.pow (~3, n), 101, 100)
val () = check "string" (fn n => CharVector.tabulate (n, fn _ => #"\200"), 3, 4)
val () = check "tree" (fn x => Node (Leaf, {x = x, y = ()}, Node (Leaf, {x = 1.0, y = ()}, Leaf)), 2.0, 3.0)
val () = check "nest" (fn x => Two (One (x, 0.5)), 1.5, 2.5)
val () = check "vector" (fn x => Vector.fromList [SOME x, NONE], 1.5, 2.5)
val () = check "long" (fn n => List.tabulate (1000, fn i => real (i mod n)), 1000, 999)
val () = check "cells" (fn n => if n = 0 then (cell, array) else (ref 0.5, array), 0, 1)
val () = say [Bool.toString (MLton.equal (Div, Overflow)), Bool.toString (MLton.hash Div = MLton.hash Overflow)]
val () = say [Bool.toString (MLton.equal ((1, floor), (1, ceil)))]

(* A hash fits the smallest default `int`. *)
val () = say [Bool.toString (List.all (fn hash => hash <= 0wx7FFFFFFF) (List.tabulate (100, MLton.hash)))]

(* Exceptions are equal by constructor and argument, even in code that precedes their declaration. *)
fun agree (x : exn, y) = MLton.equal ((1, x), (1, y)) andalso MLton.hash x = MLton.hash y
val () = say (map (Bool.toString o agree) [(Div, Div), ((ignore (1 div 0); Bind) handle e => e, Div)])
exception Plain and Holds of real * exn list
fun holds n = Holds (real n, [Plain, Fail (Int.toString n)])
fun fresh () = let exception Plain in Plain end
val own = fresh ()
val () = say (map (Bool.toString o agree) [(Plain, Plain), (holds 1, holds 1), (own, own)])
val () = say (map (Bool.toString o agree) [(Plain, Div), (holds 1, holds 2), (own, fresh ()), (Plain, own)])

(* The hash of a big integer depends on its high bits. *)
val () = say [Bool.toString (MLton.hash (IntInf.pow (2, 200)) = MLton.hash (IntInf.pow (2, 201)))]
