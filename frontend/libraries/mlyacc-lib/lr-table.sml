(* Each state's lists are spread into arrays, so that a step of the parser searches for nothing. *)
structure LrTable : LR_TABLE =
struct
  datatype ('key, 'entry) pairlist = EMPTY | PAIR of 'key * 'entry * ('key, 'entry) pairlist
  datatype state = STATE of int
  datatype term = T of int
  datatype nonterm = NT of int
  datatype action = SHIFT of state | REDUCE of int | ACCEPT | ERROR
  exception Goto of state * nonterm

  (* `entries` spans the keys from the least in `pairs` to the greatest. *)
  type ('key, 'entry) row =
    {pairs : ('key, 'entry) pairlist, least : int, entries : 'entry array, default : 'entry}

  type table =
    {actions : (term, action) row vector, gotos : (nonterm, state) row vector,
     numStates : int, numRules : int, initialState : state}

  fun spread number (pairs, default) : ('key, 'entry) row =
    let
      fun fold _ result EMPTY = result
        | fold f result (PAIR (key, entry, rest)) = fold f (f (number key, entry, result)) rest
      val limit = fold (fn (key, _, limit) => Int.max (key + 1, limit)) 0 pairs
      val least = fold (fn (key, _, least) => Int.min (key, least)) limit pairs
      val entries = Array.array (limit - least, default)
    in
      fold (fn (key, entry, ()) => Array.update (entries, key - least, entry)) () pairs;
      {pairs = pairs, least = least, entries = entries, default = default}
    end

  fun find ({least, entries, default, ...} : ('key, 'entry) row, key) =
    if key < least orelse key - least >= Array.length entries then default
    else Array.sub (entries, key - least)

  val nowhere = STATE ~1

  fun mkLrTable {actions, gotos, numStates, numRules, initialState} : table =
    {actions = Vector.map (spread (fn T key => key)) (Array.vector actions),
     gotos = Vector.map (fn pairs => spread (fn NT key => key) (pairs, nowhere)) (Array.vector gotos),
     numStates = numStates, numRules = numRules, initialState = initialState}

  fun describeActions ({actions, ...} : table) (STATE state) =
    let val {pairs, default, ...} = Vector.sub (actions, state) in (pairs, default) end

  fun describeGoto ({gotos, ...} : table) (STATE state) = #pairs (Vector.sub (gotos, state))

  val numStates : table -> int = #numStates
  val numRules : table -> int = #numRules
  val initialState : table -> state = #initialState

  fun action ({actions, ...} : table) (STATE state, T terminal) =
    find (Vector.sub (actions, state), terminal)

  fun goto ({gotos, ...} : table) (STATE state, NT nonterminal) =
    let val next = find (Vector.sub (gotos, state), nonterminal)
    in if next = nowhere then raise Goto (STATE state, NT nonterminal) else next end
end
