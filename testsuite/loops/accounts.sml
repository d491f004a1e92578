(* Transfers between records with mutable balances, chosen at random. *)
fun show n = print (Int.toString n ^ "\n")

type account = {limit : int, balance : int ref, uses : int ref}

fun main () =
  let
    val n = 65536
    val all = Vector.tabulate (n, fn i => {limit = i mod 50, balance = ref 100, uses = ref 0})
    fun pick seed : account = Vector.sub (all, Word32.toInt (Word32.>> (seed, 0w16)))
    fun loop (0, _) = ()
      | loop (k, seed) =
          let val (from, to) = (pick seed, pick (seed * 0w69069)) in
            #balance from := !(#balance from) - #limit to;
            #balance to := !(#balance to) + #limit to;
            #uses from := !(#uses from) + 1;
            loop (k - 1, seed * 0w1664525 + 0w1013904223)
          end
  in
    loop (50000000, 0w1);
    show (Vector.foldl (fn ({balance, uses, ...}, most) => Int.max (most, !balance + !uses)) 0 all)
  end

val () = main ()
