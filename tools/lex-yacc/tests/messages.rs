//! What the generators say about specifications that are wrong or doubtful.

use flint_lex_yacc::{FirstPosition, Generated, Generator};
use flint_source::{Diagnostic, Origin, Sources};
use insta::assert_snapshot;

const LEX: Generator = Generator::Lex(FirstPosition::Zero);

fn run(generator: Generator, text: &str) -> (Generated, Sources) {
    let mut sources = Sources::default();
    let file = sources.add("test", text.as_bytes().to_vec(), Origin::User).unwrap();
    let generated = generator.run(&file);
    assert_eq!(generated.code.is_empty(), generated.diagnostics.iter().any(Diagnostic::is_error));
    (generated, sources)
}

/// Each one-line specification, with its messages under the places that they are about.
fn marked(generator: Generator, prefix: &str, texts: &[&str]) -> String {
    let mut shown = String::new();
    for text in texts {
        let (generated, sources) = run(generator, &format!("{prefix}{text}"));
        shown += &format!("{text}\n");
        for diagnostic in generated.diagnostics {
            let range = sources.file(diagnostic.span).unwrap().range(diagnostic.span);
            let (indent, width) = (range.start - prefix.len(), range.len().max(1));
            shown += &format!("{:indent$}{:^<width$} {}\n", "", "", diagnostic.message);
        }
    }
    shown
}

fn rendered(grammar: &str) -> String {
    let (generated, sources) = run(Generator::Yacc, grammar);
    generated.diagnostics.iter().map(|diagnostic| diagnostic.render(&sources, false)).collect()
}

#[test]
fn mistakes_in_a_lexer() {
    assert_snapshot!(marked(LEX, "", &[
        "val x = 1",
        "(* %% %% a => ();",
        "%% %cuont %% a => ();",
        "%% %structure A %header (B); %% a => ();",
        "%% %%",
        "%% %% <A> a => ();",
        "%% %s A val; %% a => ();",
        "%% %s NONE; %% a => ();",
        "%% digit = [0-9]; %% {digt} => ();",
        "%% %% a/b => ();",
        "%% %% a|*b => ();",
        "%% %% (a => ();",
        "%% %% [z-a] => ();",
        "%% %% [a => ();",
        "%% %% a{3,2} => ();",
        "%% %% a{3,} => ();",
        r"%% %% \256 => ();",
        r#"%% %% a => (f ")";"#,
        "%% %% a => () b => ();",
        r#"%% %% "ab"+ => (); ("cd")+ => ();"#,
        "%% %% [a-z]+ => (); if => ();",
        "%% %reject %% [a-z]+ => (); if => ();",
        "%% %% ((a{999}){999}){999} => ();",
    ]), @r#"
    val x = 1
             ^ expected `%%`, found the end of the file
    (* %% %% a => ();
    ^ this comment is never closed
    %% %cuont %% a => ();
       ^^^^^^ ML-Lex has no directive `%cuont`
    %% %structure A %header (B); %% a => ();
                    ^^^^^^^ a lexer has only one `%header` or `%structure`
    %% %%
         ^ expected a regular expression, found the end of the file
    %% %% <A> a => ();
           ^ no `%s` declares the start state `A`
    %% %s A val; %% a => ();
            ^^^ a start state cannot be named `val`, which has a meaning in SML
    %% %s NONE; %% a => ();
          ^^^^ a start state cannot be named `NONE`, which has a meaning in SML
    %% digit = [0-9]; %% {digt} => ();
                          ^^^^ `digt` is not defined
    %% %% a/b => ();
           ^ ML-Lex does not support lookahead with `/`
    %% %% a|*b => ();
            ^ `*` has nothing to repeat
    %% %% (a => ();
             ^ expected `)`, found `=`
    %% %% [z-a] => ();
           ^^^ this range of characters is empty
    %% %% [a => ();
          ^ this bracket is never closed
    %% %% a{3,2} => ();
           ^^^^^ this range of counts is empty
    %% %% a{3,} => ();
              ^ expected a count, found `}`
    %% %% \256 => ();
          ^^^^ expected a code from `\000` to `\255`
    %% %% a => (f ")";
               ^ this parenthesis is never closed
    %% %% a => () b => ();
                  ^ expected `;`, found `b`
    %% %% "ab"+ => (); ("cd")+ => ();
          ^^^^^ this repeats the whole string, as ML-Lex's manual says
    %% %% [a-z]+ => (); if => ();
                        ^^ this rule can never be chosen
    %% %reject %% [a-z]+ => (); if => ();
    %% %% ((a{999}){999}){999} => ();
          ^^^^^^^^^^^^^^^^^^^^ this rule is too large once it is written out in full
    "#);
}

#[test]
fn a_lexer_has_limits() {
    let message = |text: &str| run(LEX, text).0.diagnostics.remove(0).message;
    assert!(message(&format!("%% %% {}a", "(".repeat(100_000))).contains("nested more than"));
    assert!(
        message(&format!("%% a = a; {}", "a = {a}b;".repeat(1000))).contains("nested more than")
    );
    assert!(message("%% %% [ab]*a[ab]{500} => ();").contains("too many states"));
    assert!(message(r#"%% %% [ab]*a[ab]{9}(""?){200000} => ();"#).contains("too many states"));
    let states: Vec<_> = (0..6000).map(|index| format!("S{index}")).collect();
    let crowded = format!("%% %s {}; %% {}", states.join(" "), "a => ();".repeat(6000));
    assert!(message(&crowded).contains("too many start states"));
}

#[test]
fn mistakes_in_a_grammar() {
    assert_snapshot!(marked(Generator::Yacc, "%%", &[
        "%pos int %% s : ()",
        "%name N %pos %% s : ()",
        "%name N %pos int %term A B %% s : ()",
        "%name N %pos int %nonterm s %% s : ()",
    ]), @"
    %pos int %% s : ()
             ^^ expected a `%name` before the rules
    %name N %pos %% s : ()
                 ^ expected a type, found `%`
    %name N %pos int %term A B %% s : ()
                             ^ expected `|` or `of` before this
    %name N %pos int %nonterm s %% s : ()
          ^ this parser can never finish, because no `%eop` says what ends its input
                                       ^ this rule is never reduced
    ");
    let prefix = "%% %name N %pos int %eop EOF %term A | V of int | EOF %nonterm s ";
    assert_snapshot!(marked(Generator::Yacc, prefix, &[
        "%lefft A %% s : ()",
        "%name M %% s : ()",
        "| A %% s : ()",
        "%term end %% s : ()",
        "%left s %start A %% s : ()",
        "%left A %right A %% s : ()",
        "%value A (1) %prefer V %% s : ()",
        "%noshift EOF %% s : A EOF ()",
        "%% t : B () | A ()",
        "%% s : A",
        "%% s : A ();",
        "| t | u | v %% s : () | A t () | V u () u : A u () v : A ()",
    ]), @"
    %lefft A %% s : ()
    ^^^^^^ ML-Yacc has no directive `%lefft`
    %name M %% s : ()
    ^^^^^ only the first `%name` counts
    | A %% s : ()
      ^ `A` is declared twice
    %term end %% s : ()
          ^^^ a terminal cannot be named `end`, which SML reserves
    %left s %start A %% s : ()
          ^ `s` is not a terminal
                   ^ `A` is not a nonterminal
    %left A %right A %% s : ()
                   ^ this replaces the earlier precedence of `A`
    %value A (1) %prefer V %% s : ()
           ^ `A` is declared without a type, so it has no value
                         ^ no repair can insert `V`, which has no `%value`
    %noshift EOF %% s : A EOF ()
                          ^^^ this rule shifts `EOF`, despite `%noshift`
    %% t : B () | A ()
       ^ no `%term` or `%nonterm` declares `t`
           ^ no `%term` or `%nonterm` declares `B`
    %% s : A
            ^ expected code in parentheses, found the end of the file
    %% s : A ();
               ^ expected a rule, found `;`
    | t | u | v %% s : () | A t () | V u () u : A u () v : A ()
      ^ `t` has no rules
          ^ `u` matches no input
              ^ `v` cannot be reached from the start symbol
    ");
}

#[test]
fn conflicts_are_shown_at_their_rules_with_a_shortest_input() {
    assert_snapshot!(rendered("%% %name N %pos int %eop EOF
%term PRINT | NAME | PLUS | TIMES | OPEN | CLOSE | EOF %nonterm s | e | variable %%
s : PRINT OPEN e CLOSE ()
e : OPEN e CLOSE ()
  | e PLUS e ()
  | e TIMES NAME ()
  | NAME ()
  | variable ()
variable : NAME ()"), @"
    warning: shift/reduce conflict on `PLUS`
     --> test:5:5
      |
    5 |   | e PLUS e ()
      |     ^^----^^
      |     | |
      |     | but the parser shifts this
      |     this could be reduced before `PLUS`
      |
      = note: a shortest input that reaches it: PRINT OPEN NAME PLUS NAME . PLUS
      = note: this stands for 2 conflicts, on: PLUS TIMES
      = help: a precedence for both the rule and `PLUS` would settle it
    warning: reduce/reduce conflict on `PLUS`
     --> test:9:12
      |
    7 |   | NAME ()
      |     ---- but the parser reduces this earlier rule
    8 |   | variable ()
    9 | variable : NAME ()
      |            ^^^^ this could be reduced before `PLUS`
      |
      = note: a shortest input that reaches it: PRINT OPEN NAME . PLUS
      = note: this stands for 3 conflicts, on: PLUS TIMES CLOSE
    warning: this rule is never reduced
     --> test:9:12
      |
    9 | variable : NAME ()
      |            ^^^^
    warning: the parser `N` has 2 shift/reduce and 3 reduce/reduce conflicts
    ");
}

#[test]
fn lookaheads_are_those_of_lalr() {
    let prefix = "%% %name N %pos int %eop EOF %term A | B | C | D | E | EOF %nonterm s | x | y %%";
    // Follow sets would give a conflict here.
    assert_eq!(rendered(&format!("{prefix} s : x A y () | y () x : B y () | C () y : x ()")), "");
    // And canonical LR(1) would give none here.
    let merged = "s : A x D () | B y D () | A y E () | B x E () x : C () y : C ()";
    assert!(rendered(&format!("{prefix} {merged}")).contains("0 shift/reduce and 2 reduce/reduce"));
}

#[test]
fn verbose_lists_the_states() {
    let grammar =
        "%% %name N %pos int %eop EOF %verbose %term A | EOF %nonterm s %% s : A () | s s ()";
    let description = run(Generator::Yacc, grammar).0.description.unwrap().text;
    assert_snapshot!(String::from_utf8(description).unwrap().replace('\t', "  "), @"
    4 states, 1 shift/reduce and 0 reduce/reduce conflicts

    conflict in state 3 on A: shift 1, not reduce by rule 1

    state 0:

      . s

      A  shift 1
      s  goto 2
      .  error

    state 1:

      s : A .  (rule 0)

      .  reduce by rule 0

    state 2:

      s : s . s  (rule 1)
      s .

      A  shift 1
      EOF  accept
      s  goto 3
      .  error

    conflict in state 3 on A: shift 1, not reduce by rule 1
    state 3:

      s : s . s  (rule 1)
      s : s s .  (rule 1)

      A  shift 1
      s  goto 3
      .  reduce by rule 1
    ");
}
