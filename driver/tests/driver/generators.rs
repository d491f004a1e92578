//! `flintc lex`, `flintc yacc` and `flintc links`, and what the generated code does.

use insta::assert_snapshot;

use crate::Project;

/// Prints each action's string, and the exception that ends the input. The lexer is given one
/// character at a time and then all at once, which must make no difference.
#[track_caller]
fn tokens(definitions: &str, rules: &str, input: &str) -> String {
    let specification = format!(
        "type lexresult = string exception End fun eof _ = raise End\n%%\n{definitions}\n%%\n{rules}"
    );
    let make = if definitions.contains("%posarg") { "(next, 99)" } else { "next" };
    let argument = if definitions.contains("%arg") { "\"argument\"" } else { "" };
    let main = format!(
        r#"fun run pieces =
          let val rest = ref pieces
              fun next _ = case !rest of [] => "" | piece :: more => (rest := more; piece)
              val lexer = Mlex.makeLexer {make} {argument}
              fun loop () = (print (lexer () ^ " "); loop ())
          in loop () handle e => print (exnName e ^ "\n") end
        val () = (run ["{input}"]; run (map str (explode "{input}")))"#
    );
    let project = Project::with(&[("a.lex", &specification), ("main.sml", &main)]);
    let output = project.output("flintc run -O0 a.lex main.sml");
    let (whole, piecemeal) = output.trim_end().split_once('\n').unwrap();
    assert_eq!(whole, piecemeal);
    whole.into()
}

#[test]
fn the_longest_match_wins_and_then_the_first_rule() {
    let rules = r#"if => ("keyword"); [a-z]+ => (yytext ^ "@" ^ Int.toString yypos);
        "..." => ("dots"); "." => ("dot"); " " => (lex ());"#;
    assert_eq!(tokens("", rules, "if iffy.... ..?"), "keyword iffy@3 dots dot dot dot LexError");
}

#[test]
fn start_states_and_anchors_choose_the_rules() {
    let rules = r##"<INITIAL> ^"#" => ("directive"); <INITIAL> \" => (YYBEGIN TEXT; lex ());
        <TEXT> \" => (YYBEGIN INITIAL; lex ()); <TEXT> [^"]+ => (yytext); \h => ("high");
        . => ("other"); \n => (lex ());"##;
    assert_eq!(
        tokens("%s TEXT;", rules, r##"##\n#\"#a\"\200"##),
        "directive other directive #a high End"
    );
}

#[test]
fn a_rejected_match_gives_way_to_later_rules_and_then_to_shorter_matches() {
    let rules = r#"a\nb => (REJECT ()); a\n. => (print "second "; REJECT ());
        a => ("a" ^ Int.toString (!yylineno)); \n => ("n" ^ Int.toString (!yylineno));
        b => (REJECT ());"#;
    assert_eq!(tokens("%reject %count", rules, r"a\nb"), "second a0 n1 LexError");
}

#[test]
fn a_lexer_takes_an_argument_and_a_first_position() {
    let rules = r#"a => (name ^ IntInf.toString yypos); b => (continue ());"#;
    let definitions = "%arg (name); %posarg %posint IntInf";
    assert_eq!(tokens(definitions, rules, "aba"), "argument100 argument102 End");
}

#[test]
fn a_lexer_reads_no_further_than_it_must() {
    let project = Project::with(&[
        ("a.lex", "type lexresult = string fun eof () = \"\" %% %% [a-z]+\\n => (yytext);"),
        ("main.sml", r#"val () = print (Mlex.makeLexer (fn _ => (print "?"; "line\n")) ())"#),
    ]);
    assert_eq!(project.output("flintc run a.lex main.sml"), "?line\n");
}

const GRAMMAR: &str = r#"
fun note (text, value) = (print (text ^ " "); value)
val version = 7
%%
%name G %pos int %arg (scale) : int
%token_sig_info (val version : int)
%term NUMBER of int | PLUS | MINUS | POWER | BELOW | OPEN | CLOSE | LET | SEMICOLON | EOF
%nonterm all of string | exp of string | mark
%eop EOF SEMICOLON %noshift EOF %keyword LET
%change PLUS PLUS -> PLUS NUMBER PLUS %value NUMBER (note ("made", 0))
%nonassoc BELOW %left PLUS MINUS %right POWER
%%
all : exp mark (exp ^ " " ^ Int.toString expleft ^ "-" ^ Int.toString expright)
mark : (note ("end" ^ Int.toString defaultPos, 0))
exp : NUMBER (note (Int.toString NUMBER, Int.toString (scale * NUMBER)))
    | exp PLUS exp ("(" ^ exp1 ^ "+" ^ exp2 ^ ")") | exp MINUS exp ("(" ^ exp1 ^ "-" ^ exp2 ^ ")")
    | exp POWER exp ("(" ^ exp1 ^ "^" ^ exp2 ^ ")") | exp BELOW exp ("(" ^ exp1 ^ "<" ^ exp2 ^ ")")
    | MINUS exp %prec POWER ("(-" ^ exp ^ ")") | OPEN exp CLOSE (exp)
"#;

const LEXER: &str = r#"
open Tokens type pos = int type lexresult = (svalue, pos) token
fun eof () = EOF (version * 10, version * 10)
fun symbol "+" = PLUS | symbol "-" = MINUS | symbol "^" = POWER | symbol "<" = BELOW
  | symbol "(" = OPEN | symbol ")" = CLOSE | symbol ";" = SEMICOLON | symbol _ = LET
%% %header (functor GLexFun (structure Tokens : G_TOKENS)); %%
[0-9] => (NUMBER (valOf (Int.fromString yytext), yypos, yypos + 1));
. => (symbol yytext (yypos, yypos + 1));
"#;

const MAIN: &str = r#"
structure V = GLrValsFun (structure Token = LrParser.Token)
structure P = Join (structure LrParser = LrParser structure ParserData = V.ParserData
                    structure Lex = GLexFun (structure Tokens = V.Tokens))
fun report (message, left, right) =
  print ("[" ^ message ^ " " ^ Int.toString left ^ "-" ^ Int.toString right ^ "] ")
fun parse lookahead text =
  let val unread = ref text
      val () = print (text ^ "  ")
      val (result, rest) = P.parse (lookahead, P.makeLexer (fn _ => !unread before unread := ""), report, 2)
  in print (result ^ (if P.sameToken (#1 (P.Stream.get rest), V.Tokens.EOF (0, 0)) then "\n" else " more\n")) end
  handle P.ParseError => print "ParseError\n"
val lookahead :: texts = CommandLine.arguments ()
val () = app (parse (valOf (Int.fromString lookahead))) texts
"#;

fn parser(grammar: &str) -> Project {
    let project = Project::with(&[("g.grm", grammar), ("g.lex", LEXER), ("main.sml", MAIN)]);
    project.output("flintc g.grm g.lex main.sml");
    project
}

#[test]
fn a_parser_obeys_precedence_and_repairs_errors() {
    let project = parser(GRAMMAR);
    assert_snapshot!(project.output("./main 15 1-2-3 1^2^3+4 -1+2 '1<2;3' '1<2<3'"), @"
    1-2-3  1 2 3 end70 ((2-4)-6) 0-5
    1^2^3+4  1 2 3 4 end70 ((2^(4^6))+8) 0-7
    -1+2  1 2 end70 ((-2)+4) 0-4
    1<2;3  1 2 end3 (2<4) 0-3 more
    1<2<3  [syntax error: replacing  BELOW with  PLUS 1-2] 1 2 3 end70 ((2+4)<6) 0-5
    ");
    assert_snapshot!(project.output("./main 15 1++2+3 '1+2)+3+4' '12+3+4+5+6l+7+8' '(1+2'"), @"
    1++2+3  [syntax error: replacing  PLUS PLUS with  PLUS NUMBER PLUS 1-3] 1 made 0 2 3 end70 (((2+0)+4)+6) 0-6
    1+2)+3+4  [syntax error: inserting  OPEN 0-0] 1 2 3 4 end70 (((2+4)+6)+8) 0-8
    12+3+4+5+6l+7+8  [syntax error: inserting  PLUS 1-1] [syntax error: deleting  LET 10-11] 1 2 3 4 5 6 7 8 end70 (((((((2+4)+6)+8)+10)+12)+14)+16) 0-15
    (1+2  [syntax error found at EOF 70-70] ParseError
    ");
    assert_snapshot!(project.output("./main 0 1++2+3"), @"1++2+3  [syntax error found at PLUS 2-3] ParseError");
}

#[test]
fn only_pure_actions_run_before_the_parse_has_succeeded() {
    let project = parser(&GRAMMAR.replace("%name", "%pure %name"));
    assert_snapshot!(project.output("./main 0 1+2 1+2+"), @"
    1+2  1 2 end70 (2+4) 0-3
    1+2+  1 2 [syntax error found at EOF 70-70] ParseError
    ");
}

#[test]
fn an_error_in_an_action_is_shown_in_the_specification() {
    for (name, text, place) in [
        ("g.grm", GRAMMAR.replace("CLOSE (exp)", "CLOSE (size exp)"), "g.grm:18:66"),
        ("g.grm", GRAMMAR.replace("mark\n", "mark of nothing\n"), "g.grm:8:50"),
        ("g.lex", LEXER.replace("symbol yytext", "symbol text"), "g.lex:8:14"),
    ] {
        let files = [("g.grm", GRAMMAR), ("g.lex", LEXER), ("main.sml", MAIN), (name, &text)];
        Project::with(&files).assert_fails("flintc check g.grm g.lex main.sml", 1, place);
    }
}

#[test]
fn the_links_write_files_that_an_ml_basis_file_can_name() {
    let basis = "$(SML_LIB)/basis/basis.mlb $(SML_LIB)/mlyacc-lib/mlyacc-lib.mlb
        g.grm.sig g.grm.sml g.lex.sml main.sml";
    let grammar = format!("\u{feff}{}", GRAMMAR.replace("%name", "%verbose %name"));
    let project = Project::with(&[
        ("g.grm", &grammar.replace('\n', "\r\n")),
        ("g.lex", &LEXER.replace('\n', "\r")),
        ("main.sml", MAIN),
        ("g.mlb", basis),
    ]);
    let build = "flintc links bin && bin/mllex g.lex && bin/mlyacc g.grm && bin/mlton g.mlb";
    project.output(build);
    assert_eq!(project.output(&format!("{build} && ./g 0 4")), "4  4 end70 8 0-1\n");
    assert!(project.path("g.grm.desc").exists());

    let before = project.output("cat g.lex.sml");
    project.assert_fails("echo '(' >> g.lex; bin/mllex g.lex", 1, "g.lex:10:1");
    assert_eq!(project.output("cat g.lex.sml"), before);
}

#[test]
fn symbols_and_start_states_may_have_the_names_of_infix_operators() {
    let grammar = "%% %name G %pos int %eop E %term E | div | o of int %nonterm s of int
        %% s : div o (op o + o1)";
    let project =
        Project::with(&[("all.cm", "Group is $/ml-yacc-lib.cm g.grm"), ("g.grm", grammar)]);
    project.output("flintc check all.cm");
    assert_eq!(
        tokens("%s mod;", r#"<mod> a => ("in"); a => (YYBEGIN (op mod); "out");"#, "aa"),
        "out in End"
    );
}

#[test]
fn a_link_replaces_no_other_program() {
    let project = Project::with(&[("bin/mlyacc", "precious")]);
    project.assert_fails("flintc links bin", 1, "`bin/mlyacc` exists");
    assert_eq!(project.output("ls bin; cat bin/mlyacc"), "mlyacc\nprecious");
}

#[test]
fn the_example_language_runs_and_reports_errors() {
    let folder = format!("{}/../examples/language", env!("CARGO_MANIFEST_DIR"));
    let project = Project::with(&[("wrong.tiny", "let f x = (x + 1 in\nprint f 1; print f 2")]);
    let built = project.run(&format!("flintc '{folder}/language.mlb' -o tiny"));
    assert_eq!((built.status, &*built.stderr), (0, ""));
    let output = project.output(&format!("./tiny '{folder}/primes.tiny'")).replace('\n', " ");
    assert_eq!(output, "2 3 5 7 11 13 17 19 23 29 15511210043330985984000000 ");
    project.assert_fails("./tiny wrong.tiny", 1, "wrong.tiny:1:14: syntax error: inserting  CLOSE");
}
