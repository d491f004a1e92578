(* Exceptions that are returned as results reach the same handlers as those that are raised. *)
exception Mismatch of int and Other

datatype term = Var of int | Node of string * term list

fun bind (v, t, env) =
  case List.find (fn (w, _) => w = v) env of
    NONE => (v, t) :: env
  | SOME (_, u) => if t = u then env else raise Mismatch v
fun match (Var v, t, env) = if 100 div v < 0 then raise Other else bind (v, t, env)
  | match (Node (f, ps), Node (g, ts), env) = if f = g then matchAll (ps, ts, env) else raise Mismatch 0
  | match _ = raise Mismatch ~1
and matchAll ([], [], env) = env
  | matchAll (p :: ps, t :: ts, env) = matchAll (ps, ts, match (p, t, env))
  | matchAll _ = raise Mismatch ~2

val tries = ref 0
fun first ([], _) = "none"
  | first (p :: ps, t) =
      Int.toString (length (match (p, t, []))) ^ " bound"
      handle Mismatch n => (tries := !tries * 10 + n; first (ps, t))

fun leaf name = Node (name, [])
val subject = Node ("f", [leaf "a", leaf "b"])
fun report patterns =
  print ((first (patterns, subject) handle Other => "other" | Div => "div") ^ " " ^ Int.toString (!tries) ^ "\n")
val () = app report
  [[Node ("f", [Var 3, Var 3]), leaf "g", Node ("f", [Var 1, Var 2])],
   [Node ("f", [Var 1]), Node ("f", [Var ~1, Var 2])],
   [Node ("f", [Var 1, Var 0])],
   [leaf "f"]]
val () = (ignore (match (leaf "x", subject, [])); print "matched\n") handle e => print (exnName e ^ "\n")
