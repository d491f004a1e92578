(* A generator made with callcc: `next` runs a traversal up to its next `yield`. *)

structure Cont = MLton.Cont

fun generator (traverse : ('a -> unit) -> unit) : unit -> 'a option =
  let
    val consumer = ref NONE
    fun give item = Cont.throw (valOf (!consumer), item)

    val resume = ref (fn () => NONE)
    fun yield item =
      Cont.callcc (fn producer => (resume := (fn () => Cont.throw (producer, ())); give (SOME item)))
    fun start () = (traverse yield; resume := (fn () => NONE); give NONE)
  in
    resume := start;
    fn () => Cont.callcc (fn k => (consumer := SOME k; !resume ()))
  end

datatype tree = Leaf of string | Node of tree * tree

fun leaves (Leaf word) visit = visit word
  | leaves (Node (left, right)) visit = (leaves left visit; leaves right visit)

(* Compares two trees' leaves without listing either. *)
fun sameLeaves (one, other) =
  let
    val (left, right) = (generator (leaves one), generator (leaves other))
    fun compare () =
      case (left (), right ()) of (NONE, NONE) => true | (a, b) => a = b andalso compare ()
  in
    compare ()
  end

val (a, b, c) = (Leaf "a", Leaf "b", Leaf "c")
val () =
  app (fn trees => print (Bool.toString (sameLeaves trees) ^ "\n"))
    [(Node (a, Node (b, c)), Node (Node (a, b), c)), (Node (a, b), Node (Node (a, b), c))]
