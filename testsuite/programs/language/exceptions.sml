(* test: annotation nonexhaustiveBind ignore *) (* test: whole *)
(* test: annotation nonexhaustiveMatch ignore *)

(* Exceptions are generative, and handlers pass on what they do not match. *)

fun say text = print (text ^ "\n")

fun fresh () =
  let exception Local
  in (fn () => raise Local, fn action => action () handle Local => "own")
  end
val (raiseA, catchA) = fresh ()
val (_, catchB) = fresh ()
val () = say (catchA raiseA ^ " " ^ (catchB raiseA handle other => exnName other))

fun escape (value : 'a) = let exception Carry of 'a in (raise Carry value) handle Carry x => x end
val () = say (escape "carried" ^ Int.toString (escape 1))

exception Original of int * string
exception Alias = Original
val () = say ((raise Alias (1, "same")) handle Original (0, _) => "wrong" | Original (_, s) => s)
val () = say (exnName (Alias (0, "")))

functor Make () = struct exception E end
structure A = Make () and B = Make ()
val () = say (((raise A.E) handle B.E => "wrong") handle A.E => "distinct")

fun classify (Fail "x") = "x" | classify (Fail _) = "fail" | classify Div = "div" | classify _ = "?"
val () = say (String.concatWith " " (map classify (Div :: Empty :: map Fail ["x", "y"])))

fun attempt action = (ignore (action ()); "none") handle error => exnName error
val () = say (String.concatWith " " (map attempt
  [ fn () => 1 div 0
  , fn () => valOf Int.maxInt + 1
  , fn () => ~ (valOf Int.minInt)
  , fn () => Vector.sub (Vector.fromList [1], 1)
  , fn () => (fn 0 => 0) 1
  , fn () => let val 0 = 1 in 0 end
  ]))

(* A handler does not guard its own rules. *)
val () = say (((raise Div) handle Div => raise Empty | Empty => "wrong") handle Empty => "outer")
