(* The edit distance between two long strings: tight loops over arrays of integers. *)
val seed = ref 1
fun random bound = (seed := (!seed * 1021 + 24631) mod 1000003; !seed mod bound)

fun strand length = CharVector.tabulate (length, fn _ => String.sub ("ACGT", random 4))

fun distance (one, other) =
  let
    val row = Array.tabulate (size other + 1, fn column => column)
    fun advance (index, letter) =
      let
        fun cell (column, against, (diagonal, left)) =
          let
            val above = Array.sub (row, column + 1)
            val replaced = if letter = against then diagonal else diagonal + 1
            val here = Int.min (replaced, 1 + Int.min (above, left))
          in
            Array.update (row, column + 1, here);
            (above, here)
          end
      in
        Array.update (row, 0, index + 1);
        ignore (CharVector.foldli cell (index, index + 1) other)
      end
  in
    CharVector.appi advance one;
    Array.sub (row, size other)
  end

fun main length = print (Int.toString (distance (strand length, strand length)) ^ "\n")

val () = main 12000
