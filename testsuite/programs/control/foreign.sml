(* test: native *)
(* test: annotation allowFFI true *)
structure P = MLton.Pointer
fun say words = print (String.concatWith " " words ^ "\n")

(* Through a pointer, and with `bool`. *)
val real1 = _import * pure : P.t -> real -> real;
val isDigit = _import "isdigit" : char -> bool;
val () = say [Real.toString (real1 (_address "cbrt" : P.t;) 27.0), Bool.toString (isDigit #"7"), Bool.toString (isDigit #"x")]

(* Variables of C's and of ours. *)
val (optind, _) = _symbol "optind" : (unit -> Int32.int) * (Int32.int -> unit);
val (getFlag, setFlag) = _symbol "flag" alloc : (unit -> bool) * (bool -> unit);
val (getWord, setWord) = _symbol * : (P.t -> Word32.word) * (P.t * Word32.word -> unit);
val flag = _address "flag" : P.t;
val () = say [Int32.toString (optind ()), Bool.toString (getFlag ()), (setFlag true; Word32.toString (getWord flag))]
val () = (setWord (flag, 0wx100); say [Bool.toString (getFlag ())])

(* A call out and back in, with more arguments of each kind than there are registers. *)
type many = Int8.int * real * Word8.word * Real32.real * Int64.int * real * bool * real * char * real
          * Int32.int * real * Int16.int * real * Word16.word * real * real * Real32.real
val () = (_export "many" : (many -> Real32.real) -> unit;) (fn (a, b, c, d, e, f, g, h, i, j, k, l, m, n, p, q, r, s) =>
  ( say [Int8.toString a, Word8.toString c, Int64.toString e, Bool.toString g, str i, Int32.toString k, Int16.toString m, Word16.toString p]
  ; say (map Real.toString [b, f, h, j, l, n, q, r])
  ; d + s
  ))
val () = say [Real32.toString ((_import "many" reentrant : many -> Real32.real;)
  (~1, 1.5, 0wxFE, 0.25, 3, 2.5, true, 3.5, #"z", 4.5, ~4, 5.5, ~5, 6.5, 0wxFFFE, 7.5, 8.5, 0.5))]

(* Nested callbacks collect, handle exceptions and capture continuations, while frames wait below. *)
val nest = _import "nest" reentrant : Int32.int -> string;
val () = (_export "nest" : (Int32.int -> string) -> unit;) (fn n =>
  let val name = MLton.Cont.callcc (fn k => MLton.Cont.throw (k, Int32.toString n))
  in
    if n = 0 then (MLton.GC.collect (); name)
    else (raise Fail (nest (n - 1))) handle Fail inner => name ^ inner ^ name
  end)
fun under 0 = [nest 4] | under n = if n = 500 then "deep" :: under (n - 1) else under (n - 1) @ []
val () = say (under 1000)
