(* Sealing hides only the types whose constructors the signature leaves out. *)
signature COLOURS = sig type shade  datatype colour = Red | Green of int  val dark : shade end
structure Colours :> COLOURS = struct type shade = int  datatype colour = Red | Green of int  val dark = 1 end
structure Hidden :> sig type colour  val red : colour end = struct open Colours  val red = Red end
val () = print (Debug.show (Colours.Red, Colours.Green 1, Colours.dark, Hidden.red, Date.Jan) ^ "\n")
