type pos = Syntax.position
type svalue = Tokens.svalue
type ('a, 'b) token = ('a, 'b) Tokens.token
type lexresult = (svalue, pos) token

(* The lexer's argument holds the length of the text, and where each open comment began. *)
type arg = {length : int, comments : pos list ref}

fun eof ({length, comments} : arg) =
  case !comments of
    [] => Tokens.EOF (length, length)
  | start :: _ => raise Syntax.Error (start, "this comment is never closed")

fun word "let" = Tokens.LET
  | word "in" = Tokens.IN
  | word "fn" = Tokens.FN
  | word "if" = Tokens.IF
  | word "then" = Tokens.THEN
  | word "else" = Tokens.ELSE
  | word "print" = Tokens.PRINT
  | word name = fn (left, right) => Tokens.NAME (name, left, right)

%%

%header (functor TinyLexFun (structure Tokens : Tiny_TOKENS));
%arg ({comments, ...} : UserDeclarations.arg);
%s COMMENT;

letter = [A-Za-z_];
digit = [0-9];

%%

<INITIAL> [\ \t\r\n]+ => (continue ());
<INITIAL> {letter} ({letter} | {digit})* => (word yytext (yypos, yypos + size yytext));
<INITIAL> {digit}+ => (Tokens.NUMBER (valOf (IntInf.fromString yytext), yypos, yypos + size yytext));
<INITIAL> "=>" => (Tokens.ARROW (yypos, yypos + 2));
<INITIAL> "="  => (Tokens.EQUALS (yypos, yypos + 1));
<INITIAL> "<"  => (Tokens.BELOW (yypos, yypos + 1));
<INITIAL> "+"  => (Tokens.PLUS (yypos, yypos + 1));
<INITIAL> "-"  => (Tokens.MINUS (yypos, yypos + 1));
<INITIAL> "*"  => (Tokens.TIMES (yypos, yypos + 1));
<INITIAL> "/"  => (Tokens.SLASH (yypos, yypos + 1));
<INITIAL> "%"  => (Tokens.PERCENT (yypos, yypos + 1));
<INITIAL> ";"  => (Tokens.SEMICOLON (yypos, yypos + 1));
<INITIAL> "("  => (Tokens.OPEN (yypos, yypos + 1));
<INITIAL> ")"  => (Tokens.CLOSE (yypos, yypos + 1));

"{" => (comments := yypos :: !comments; YYBEGIN COMMENT; continue ());
<COMMENT> "}" => (comments := tl (!comments); if null (!comments) then YYBEGIN INITIAL else (); continue ());
<COMMENT> [^{}]+ => (continue ());

<INITIAL> . => (raise Syntax.Error (yypos, "no token starts with " ^ String.toString yytext));
