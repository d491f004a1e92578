(* Counts distinct keys in one open-addressed table, whose slots tasks claim by compare-and-swap. *)

val (keys, capacity, vacant) = (10000000, 0x800000, ~1)

fun scramble i =
  let val x = Word.fromInt i * 0wx9E3779B97F4A7C15
  in Word.toInt (Word.>> (Word.xorb (x, Word.>> (x, 0w31)) * 0wxD6E8FEB86659FD93, 0w24))
  end

val slots = ForkJoin.alloc capacity
val () = ForkJoin.parform (0, capacity) (fn i => Array.update (slots, i, vacant))

(* Whether the key is new. *)
fun insert key =
  let
    fun probe i =
      let val found = Array.sub (slots, i)
      in
        if found = key then false
        else if found <> vacant then probe ((i + 1) mod capacity)
        else MLton.Parallel.arrayCompareAndSwap (slots, i) (vacant, key) = vacant orelse probe i
      end
  in
    probe (scramble key mod capacity)
  end

val distinct = ForkJoin.reducem op+ 0 (0, keys) (fn i => if insert (scramble i mod 5000000) then 1 else 0)
val () = print (Int.toString distinct ^ "\n")
