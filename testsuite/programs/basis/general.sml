(* General, Option and Bool. *)

fun show label text = print (label ^ ": " ^ (text () handle e => "raises " ^ exnName e) ^ "\n")
fun option f NONE = "NONE" | option f (SOME x) = "SOME " ^ f x
val ints = option Int.toString

exception Mine of int
exception Alias = Mine

val () = show "name of an alias" (fn () => exnName (Alias 1))
val () = show "message of Fail" (fn () => exnMessage (Fail "why"))
val () = show "message of Io" (fn () =>
  exnMessage (IO.Io {name = "f", function = "g", cause = Div}))
val () = show "the same exception" (fn () => (raise General.Subscript) handle Subscript => "caught")
val () = show "before" (fn () =>
  let val r = ref "first" in (!r before r := "second") ^ " " ^ !r end)
val () = show "valOf" (fn () => valOf NONE)
val () = show "filter" (fn () => ints (Option.filter (fn n => n > 0) 0))
val () = show "join" (fn () => ints (Option.join (SOME (SOME 3))))
val () = show "compose" (fn () => ints (Option.compose (fn n => n + 1, Int.fromString) "41"))
val () = show "composePartial" (fn () => ints (Option.composePartial (Int.fromString, SOME) "x"))

val () =
  List.app (fn text =>
    show ("Bool.fromString " ^ text) (fn () => option Bool.toString (Bool.fromString text)))
    ["true", " FALSE", "Truest", "tru", ""]
