
fun require truth = if truth then () else note 1
fun isNumber n = n = number (n - 20)

(* Each part of a tuple of numbers may come from another write. *)
fun mixture (n, other) = if isNumber other then n else ~1
