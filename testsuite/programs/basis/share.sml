(* test: native *)
(* MLton.share merges what is equal and immutable, and nothing else. *)

fun show label truths = print (label ^ ": " ^ String.concatWith " " (map Bool.toString truths) ^ "\n")

(* The compiler cannot know this, so what depends on it is on the heap. *)
val one = 1 + length (CommandLine.arguments ())

datatype tree =
    Leaf
  | Named of string
  | Small of Int8.int * tree
  | Big of IntInf.int
  | Many of tree vector
  | Fork of tree * tree

fun grow 0 = Small (Int8.fromInt one, Many (vector [Leaf, Named (Int.toString (12 * one))]))
  | grow 1 = Fork (grow 0, Big (IntInf.pow (10, 30 * one)))
  | grow depth = Fork (grow (depth - 1), grow (depth - 1))

val tree = grow 8
val unshared = MLton.size tree
val () = (MLton.share tree; MLton.GC.collect ())
val () = show "a tree" [unshared > 10000, MLton.size tree < 500, tree = grow 8]

val cells = List.tabulate (3, fn _ => (ref one, Array.array (1, one)))
val () = MLton.share cells
val () = (#1 (hd cells) := 0; Array.update (#2 (hd cells), 0, 0))
val () = show "cells stay apart" (map (fn (cell, array) => !cell + Array.sub (array, 0) = 2) cells)

(* The array and most of its strings are old, and the string that is met first is young. *)
fun word () = CharVector.tabulate (100 * one + 1, fn _ => #"x")
val words = Array.tabulate (20, fn _ => word ())
val () = (MLton.GC.collect (); Array.update (words, 19, word ()); MLton.share words)
val () = Array.update (words, 19, "")
val () = List.app (fn _ => ignore (size (word ()))) (List.tabulate (100, fn i => i))
val () = show "inside an array" [MLton.size words < 400, Array.sub (words, 0) = word ()]

datatype ring = Ring of int list * ring option ref
val ring as Ring (_, next) = Ring (List.tabulate (50, fn i => i + one), ref NONE)
val () = next := SOME (Ring (List.tabulate (50, fn i => i + one), ref (SOME ring)))
val () = MLton.share ring
val () =
  case (ring, !next) of
    (Ring (first, _), SOME (Ring (second, _))) => show "a cycle" [MLton.eq (first, second)]
  | _ => show "a cycle" [false]

(* A top-level ref is static data, and what it holds still counts. *)
val holder = ref (List.tabulate (100 * one, fn i => i))
val () = show "through a static ref" [MLton.size (SOME holder, 0) >= 1600, length (!holder) = 100]
