(* Puts a generated lexer and a generated parser together. *)

functor JoinWithArg
  (structure Lex : ARG_LEXER
   structure ParserData : PARSER_DATA
   structure LrParser : LR_PARSER
   sharing ParserData.LrTable = LrParser.LrTable
   sharing ParserData.Token = LrParser.Token
   sharing type ParserData.Token.token = Lex.UserDeclarations.token
   sharing type ParserData.svalue = Lex.UserDeclarations.svalue
   sharing type ParserData.pos = Lex.UserDeclarations.pos) : ARG_PARSER =
struct
  open ParserData
  structure Stream = LrParser.Stream
  exception ParseError = LrParser.ParseError
  type lexarg = Lex.UserDeclarations.arg

  val sameToken = Token.sameToken

  fun makeLexer input argument = Stream.streamify (Lex.makeLexer input argument)

  fun parse (lookahead, tokens, error, argument) =
    let
      val repairs =
        {terms = EC.terms, preferred_change = EC.preferred_change, is_keyword = EC.is_keyword,
         noShift = EC.noShift, errtermvalue = EC.errtermvalue, showTerminal = EC.showTerminal,
         error = error}
      val (value, rest) =
        LrParser.parse
          {table = table, lexer = tokens, saction = Actions.actions, arg = argument,
           void = Actions.void, lookahead = lookahead, ec = repairs}
    in
      (Actions.extract value, rest)
    end
end

functor Join
  (structure Lex : LEXER
   structure ParserData : PARSER_DATA
   structure LrParser : LR_PARSER
   sharing ParserData.LrTable = LrParser.LrTable
   sharing ParserData.Token = LrParser.Token
   sharing type ParserData.Token.token = Lex.UserDeclarations.token
   sharing type ParserData.svalue = Lex.UserDeclarations.svalue
   sharing type ParserData.pos = Lex.UserDeclarations.pos) : PARSER =
struct
  structure LexWithArg =
  struct
    structure UserDeclarations = struct open Lex.UserDeclarations type arg = unit end
    fun makeLexer input () = Lex.makeLexer input
  end

  structure Parser =
    JoinWithArg
      (structure Lex = LexWithArg structure ParserData = ParserData structure LrParser = LrParser)
  open Parser

  fun makeLexer input = Parser.makeLexer input ()
end
