(* What `Join` and `JoinWithArg` both give. *)
signature PARSER_WITHOUT_LEXER =
sig
  structure Token : TOKEN
  structure Stream : STREAM
  exception ParseError

  type svalue
  type pos
  type arg
  type result

  (* Takes how far past an error to look when judging a repair, the tokens, a function that reports
     errors, and the grammar's `%arg`. The stream that it gives back starts with the `%eop` token. *)
  val parse :
    int * (svalue, pos) Token.token Stream.stream * (string * pos * pos -> unit) * arg
    -> result * (svalue, pos) Token.token Stream.stream
  val sameToken : (svalue, pos) Token.token * (svalue, pos) Token.token -> bool
end
