(* Posts a year of transfers to a ledger, and closes its accounts. docs/debugging.md finds its three
   faults:

   - It is slow: `Ledger.find` searches a list for each transfer.
   - It leaks: `Audit.note` keeps a line for every transfer, though only the last is ever shown.
   - It fails: one account ends the year in debt, and nothing handles `Overdrawn`. *)

structure Audit =
struct
  val lines : string list ref = ref []

  fun note (from, to, cents) =
    lines := concat [from, " pays ", to, " ", Int.toString cents] :: !lines

  fun last () = hd (!lines)
end

structure Ledger =
struct
  type account = {name : string, balance : int ref}

  exception Overdrawn of {account : string, cents : int}

  fun name number = "account " ^ Int.toString number

  fun create count = List.tabulate (count, fn number => {name = name number, balance = ref 5000})

  fun find (accounts : account list, wanted) =
    valOf (List.find (fn account => #name account = wanted) accounts)

  fun add (accounts, owner, cents) =
    let val {balance, ...} = find (accounts, owner)
    in balance := !balance + cents
    end

  fun transfer (accounts, from, to, cents) =
    (add (accounts, from, ~cents); add (accounts, to, cents); Audit.note (from, to, cents))

  fun close ({name, balance} : account) =
    if !balance < 0 then raise Overdrawn {account = name, cents = !balance} else !balance

  fun total [] = 0
    | total (account :: rest) = close account + total rest
end

val count = 500
val accounts = Ledger.create count

fun post number =
  let val (from, to) = (number mod count, (7 * number + 1) mod count)
  in Ledger.transfer (accounts, Ledger.name from, Ledger.name to, if from = 42 then 40 else 10)
  end

fun year transfers =
  let fun from number = if number < transfers then (post number; from (number + 1)) else ()
  in from 0
  end

val () = year 200000
val () = print ("Last: " ^ Audit.last () ^ "\n")
val () = print ("Total: " ^ Int.toString (Ledger.total accounts) ^ "\n")
