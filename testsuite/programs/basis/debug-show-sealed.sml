(* Sealing hides only the types whose constructors the signature leaves out. *)
signature COLOURS = sig type shade  datatype colour = Red | Green of int  val dark : shade end
structure Colours :> COLOURS = struct type shade = int  datatype colour = Red | Green of int  val dark = 1 end
structure Hidden :> sig type colour  val red : colour end = struct open Colours  val red = Red end
val () = print (Debug.show (Colours.Red, Colours.Green 1, Colours.dark, Hidden.red, Date.Jan) ^ "\n")

(* A constructor that stays in view shows no more of its argument than the signature does. *)
structure Boxes :>
sig
  type secret
  datatype 'a box = Box of secret * 'a | Pair of secret | More of 'a box list
  val secret : secret
  val inside : string
end =
struct
  type secret = int * int
  datatype 'a box = More of 'a box list | Pair of int * int | Box of secret * 'a
  val secret = (1, 2)
  val inside = Debug.show (More [Box (secret, 3), Pair secret])
end
val () = let open Boxes in print (inside ^ "\n" ^ Debug.show (More [Box (secret, 3), Pair secret]) ^ "\n") end
