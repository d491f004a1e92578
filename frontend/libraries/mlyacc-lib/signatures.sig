(* The interfaces between a generated lexer, a generated parser and this library, which ML-Yacc's
   manual fixes. *)

signature STREAM =
sig
  type 'a stream

  (* Calls the function once for each element, when that is first asked for. *)
  val streamify : (unit -> 'a) -> 'a stream
  val cons : 'a * 'a stream -> 'a stream
  val get : 'a stream -> 'a * 'a stream
end

signature LR_TABLE =
sig
  datatype ('key, 'entry) pairlist = EMPTY | PAIR of 'key * 'entry * ('key, 'entry) pairlist
  datatype state = STATE of int
  datatype term = T of int
  datatype nonterm = NT of int
  datatype action = SHIFT of state | REDUCE of int | ACCEPT | ERROR
  type table
  exception Goto of state * nonterm

  (* The arrays are indexed by state. A state's actions come with one for all other terminals. *)
  val mkLrTable :
    {actions : ((term, action) pairlist * action) array, gotos : (nonterm, state) pairlist array,
     numStates : int, numRules : int, initialState : state} -> table
  val describeActions : table -> state -> (term, action) pairlist * action
  val describeGoto : table -> state -> (nonterm, state) pairlist
  val numStates : table -> int
  val numRules : table -> int
  val initialState : table -> state
  val action : table -> state * term -> action
  val goto : table -> state * nonterm -> state
end

signature TOKEN =
sig
  structure LrTable : LR_TABLE

  (* A terminal, with its value and its left and right positions. *)
  datatype ('value, 'pos) token = TOKEN of LrTable.term * ('value * 'pos * 'pos)

  (* Compares the terminals alone. *)
  val sameToken : ('value, 'pos) token * ('value, 'pos) token -> bool
end

signature LR_PARSER =
sig
  structure Stream : STREAM
  structure LrTable : LR_TABLE
  structure Token : TOKEN
  sharing LrTable = Token.LrTable

  (* A syntax error has been reported, and could not be repaired. *)
  exception ParseError

  val parse :
    {table : LrTable.table,
     lexer : ('value, 'pos) Token.token Stream.stream,
     saction :
       int * 'pos * (LrTable.state * ('value * 'pos * 'pos)) list * 'arg
       -> LrTable.nonterm * ('value * 'pos * 'pos) * (LrTable.state * ('value * 'pos * 'pos)) list,
     arg : 'arg,
     void : 'value,
     lookahead : int,
     ec :
       {terms : LrTable.term list,
        preferred_change : (LrTable.term list * LrTable.term list) list,
        is_keyword : LrTable.term -> bool,
        noShift : LrTable.term -> bool,
        errtermvalue : LrTable.term -> 'value,
        showTerminal : LrTable.term -> string,
        error : string * 'pos * 'pos -> unit}}
    -> 'value * ('value, 'pos) Token.token Stream.stream
end

(* What `flintc lex` generates, without `%arg` and with it. *)
signature LEXER =
sig
  structure UserDeclarations : sig type ('value, 'pos) token type svalue type pos end
  val makeLexer :
    (int -> string) -> unit -> (UserDeclarations.svalue, UserDeclarations.pos) UserDeclarations.token
end

signature ARG_LEXER =
sig
  structure UserDeclarations : sig type ('value, 'pos) token type svalue type pos type arg end
  val makeLexer :
    (int -> string) -> UserDeclarations.arg -> unit
    -> (UserDeclarations.svalue, UserDeclarations.pos) UserDeclarations.token
end

(* What `flintc yacc` generates. *)
signature PARSER_DATA =
sig
  structure LrTable : LR_TABLE
  structure Token : TOKEN
  sharing LrTable = Token.LrTable

  type svalue
  type pos
  type arg
  type result

  val table : LrTable.table

  structure Actions :
  sig
    (* Pops a rule's right side, and gives its left side with the rest of the stack. The position is
       that of an empty right side. *)
    val actions :
      int * pos * (LrTable.state * (svalue * pos * pos)) list * arg
      -> LrTable.nonterm * (svalue * pos * pos) * (LrTable.state * (svalue * pos * pos)) list
    val extract : svalue -> result
    val void : svalue
  end

  (* What the grammar says about repairs. *)
  structure EC :
  sig
    val terms : LrTable.term list
    val preferred_change : (LrTable.term list * LrTable.term list) list
    val is_keyword : LrTable.term -> bool
    val noShift : LrTable.term -> bool
    val errtermvalue : LrTable.term -> svalue
    val showTerminal : LrTable.term -> string
  end
end
