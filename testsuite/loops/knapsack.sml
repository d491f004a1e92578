(* The 0-1 knapsack, in one row that is updated from its end. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

fun main () =
  let
    val capacity = 5000
    val best = Array.array (capacity + 1, 0)
    fun add (weight, worth) =
      let val w = ref capacity in
        while !w >= weight do
          (Array.update (best, !w, Int.max (Array.sub (best, !w), Array.sub (best, !w - weight) + worth));
           w := !w - 1)
      end
  in
    for (0, 200000) (fn item => add (1 + item * 7 mod 300, item mod 1013));
    show (Array.sub (best, capacity))
  end

val () = main ()
