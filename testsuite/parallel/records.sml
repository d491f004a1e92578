(* Mostly collects: keeps replacing the small records in a large old array by young ones. *)

type account = {name : string, history : int list}

val (count, rounds) = (400000, 9)

val accounts : account array = ForkJoin.alloc count
val () = ForkJoin.parform (0, count) (fn i => Array.update (accounts, i, {name = Int.toString i, history = [i, 0, 0]}))

fun post round i =
  let val {name, history} = Array.sub (accounts, i)
  in
    Array.update (accounts, i,
      { name = String.extract (name, 1, NONE) ^ str (String.sub (name, 0))
      , history = (foldl op+ round history + size name) mod 1000003 :: List.take (history, 2)
      })
  end

val () = app (fn round => ForkJoin.parform (0, count) (post round)) (List.tabulate (rounds, fn i => i))

fun digest i = let val {name, history} = Array.sub (accounts, i) in ord (String.sub (name, 0)) + hd history end
val () = print (Int.toString (ForkJoin.reducem op+ 0 (0, count) digest) ^ "\n")
