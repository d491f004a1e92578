(* What every program and every Basis file sees, besides the primitive types.

   This file is always elaborated, so it holds only what cannot be a lazy alias in top-level.txt:
   fixities, constructors, and the few functions that the rest of the Basis is written with. *)

infix 7 * / div mod
infix 6 + - ^
infixr 5 :: @
infix 4 = <> > >= < <=
infix 3 := o
infix 0 before

datatype 'a option = NONE | SOME of 'a
datatype order = LESS | EQUAL | GREATER

exception Chr
exception Domain
exception Empty
exception Fail of string
exception Option
exception Span

val ! = _prim "ref.get" : 'a ref -> 'a
val op := = _prim "ref.set" : 'a ref * 'a -> unit

fun (f o g) x = f (g x)
fun x before () = x
fun ignore _ = ()
val not = _prim "not" : bool -> bool
