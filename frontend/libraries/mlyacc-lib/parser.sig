(* What `Join` gives, and `JoinWithArg`. *)

signature PARSER =
sig
  include PARSER_WITHOUT_LEXER
  val makeLexer : (int -> string) -> (svalue, pos) Token.token Stream.stream
end

signature ARG_PARSER =
sig
  include PARSER_WITHOUT_LEXER
  type lexarg
  val makeLexer : (int -> string) -> lexarg -> (svalue, pos) Token.token Stream.stream
end
