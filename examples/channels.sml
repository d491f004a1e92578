(* A scheduler with synchronous channels, and the sieve of Eratosthenes as a pipeline of threads. *)

structure Thread = MLton.Thread

structure Queue =
struct
  fun new () = {front = ref [], back = ref []}
  fun add ({front = _, back}, item) = back := item :: !back

  fun take (queue as {front, back}) =
    case (!front, !back) of
      (item :: rest, _) => (front := rest; SOME item)
    | ([], []) => NONE
    | ([], items) => (front := rev items; back := []; take queue)
end

val ready : {front : Thread.Runnable.t list ref, back : Thread.Runnable.t list ref} = Queue.new ()

fun next () = case Queue.take ready of SOME thread => thread | NONE => raise Fail "deadlock"
fun wake (thread, value) = Queue.add (ready, Thread.prepare (thread, value))
fun spawn body = wake (Thread.new (fn () => (body (); Thread.switch (fn _ => next ()))), ())

(* Whoever comes first waits for the other side. *)
fun channel () = {senders = Queue.new (), receivers = Queue.new ()}

fun send ({senders, receivers}, value) =
  case Queue.take receivers of
    SOME receiver => wake (receiver, value)
  | NONE => Thread.switch (fn self => (Queue.add (senders, (self, value)); next ()))

fun receive {senders, receivers} =
  case Queue.take senders of
    SOME (sender, value) => (wake (sender, ()); value)
  | NONE => Thread.switch (fn self => (Queue.add (receivers, self); next ()))

fun source produce = let val output = channel () in spawn (fn () => produce output); output end

fun countFrom n output = (send (output, n); countFrom (n + 1) output)

fun withoutMultiples (prime, input) output =
  let val n = receive input
  in
    if n mod prime = 0 then () else send (output, n);
    withoutMultiples (prime, input) output
  end

fun primes (0, _) = []
  | primes (count, input) =
      let val prime = receive input
      in prime :: primes (count - 1, source (withoutMultiples (prime, input)))
      end

val () = print (String.concatWith " " (map Int.toString (primes (15, source (countFrom 2)))) ^ "\n")
