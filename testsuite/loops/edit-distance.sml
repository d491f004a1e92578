(* Levenshtein's distance, in which each cell needs the one before. *)
fun show n = print (Int.toString n ^ "\n")

fun distance (s, t) =
  let
    val row = Array.tabulate (size t + 1, fn j => j)
    fun cells (c, j, diagonal, left) =
      if j > size t then ()
      else
        let
          val above = Array.sub (row, j)
          val cell = Int.min (Int.min (above, left) + 1, if c = String.sub (t, j - 1) then diagonal else diagonal + 1)
        in Array.update (row, j, cell); cells (c, j + 1, above, cell) end
  in
    CharVector.appi (fn (i, c) => cells (c, 1, i, i + 1)) s;
    Array.sub (row, size t)
  end

fun main () =
  let fun word k = CharVector.tabulate (10000, fn i => chr (97 + (i * i + k * i) mod 1009 mod 4))
  in show (distance (word 1, word 2)) end

val () = main ()
