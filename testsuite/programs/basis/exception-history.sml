(* test: native *) (* test: whole *)
(* test: annotation nonexhaustiveBind ignore *)
(* Each caught exception keeps its own history, and is otherwise the exception that was raised. *)
fun show (label, e) =
  let val lines = map (fn place => List.nth (rev (String.fields (fn c => c = #":") place), 1)) (MLton.Exn.history e)
  in print (String.concatWith " " (label :: exnName e :: lines) ^ "\n")
  end
(*@noinline*) fun catch action = (action (); Empty) handle e => e
fun fail text : unit = raise Fail text
fun divide n = ignore (1 div n)

val first = catch (fn () => (fail "same"; ()))
val second = catch (fn () => (fail "same"; ()))
val third = catch (fn () => (divide 0; ()))
val fourth = catch (fn () => (divide 0; ()))
val again = catch (fn () => raise first)
val () = app show
  [("first", first), ("second", second), ("third", third), ("fourth", fourth), ("again", again), ("unraised", Div)]

exception Nested of exn
val () = case (first, Nested third) of (Fail text, Nested Div) => print (text ^ "\n") | _ => print "unmatched\n"
val (Fail text, polymorphic) = (second, fn x => x)
val () = print (polymorphic text ^ " " ^ exnMessage second ^ "\n")
val () = (raise third) handle Overflow => print "wrong\n" | e as Div => show ("rethrown", e)

fun keepsIdentity () =
  let exception Local of int val made = Local (length (CommandLine.arguments ())) val caught = catch (fn () => raise made)
  in MLton.eq (made, caught) andalso MLton.equal (caught, made) andalso not (MLton.eq (first, third))
  end
val () = print (Bool.toString (keepsIdentity ()) ^ "\n")

val () = MLton.Exn.setTopLevelHandler (fn e => (show ("uncaught", e); OS.Process.exit OS.Process.success))
val () = fail "last"
