(* test: flags --default-type int32 *)
(* A check goes only if it cannot fail: each of these loops is one step from a loop that needs none. *)
val opaque = let val zero = length (CommandLine.arguments ()) in fn n => n + zero end
val top = valOf Int.maxInt
val bottom = valOf Int.minInt
val a = Array.tabulate (opaque 5, fn i => i + 1)

fun try (name, f) = print (name ^ " " ^ (Int.toString (f ()) handle e => exnName e) ^ "\n")
fun at i = Array.sub (a, i)
val n = Array.length a

val () = app try
  [("below", fn () => let fun go (i, s) = if i < n then go (i + 1, s + at i) else s in go (0, 0) end),
   ("up to", fn () => let fun go (i, s) = if i <= n then go (i + 1, s + at i) else s in go (0, 0) end),
   ("ahead", fn () => let fun go (i, s) = if i < n then go (i + 1, s + at (i + 1)) else s in go (0, 0) end),
   ("early", fn () => let fun go (i, s) = if i < n then go (i + 1, s + at i) else s in go (opaque ~1, 0) end),
   ("down", fn () => let fun go (i, s) = if i < 0 then s else go (i - 1, s + at i) in go (n - 1, 0) end),
   ("down from n", fn () => let fun go (i, s) = if i < 0 then s else go (i - 1, s + at i) in go (n, 0) end),
   ("skips the end", fn () => let fun go (i, s) = if i = n then s else go (i + 2, s + at i) in go (0, 0) end),
   ("starts past it", fn () => let fun go (i, s) = if i = n then s else go (i + 1, s + at i) in go (6, 0) end),
   ("turns back", fn () => let fun go (i, s) = if i < n then go (if s > 5 then i - 4 else i + 1, s + at i) else s in go (0, 0) end),
   ("to the top", fn () => let fun go i = if i < opaque top then go (i + 1) else i in go (top - 3) end),
   ("over the top", fn () => let fun go i = if i <= opaque top then go (i + 1) else i in go (top - 3) end),
   ("in twos", fn () => let fun go i = if i < opaque top then go (i + 2) else i in go (top - 3) end),
   ("under the bottom", fn () => let fun go i = if i >= opaque bottom then go (i - 1) else i in go (bottom + 3) end),
   ("mod", fn () => at (opaque ~7 mod n)),
   ("rem", fn () => at (Int.rem (opaque ~7, n))),
   ("div", fn () => let val x = opaque ~7 in if x < 0 then x div 2 else 0 end),
   ("difference", fn () => let val (x, y) = (opaque top, opaque ~1) in if y < x then x - y else 0 end),
   ("never runs", fn () => let fun go (i, s) = if i < opaque 0 then go (i + 1, s + at (opaque 9)) else s in go (0, 0) end)]
