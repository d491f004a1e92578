//! What an uncaught exception says about where it came from, in the interpreter.

use flint_frontend::{ExceptionTrace, Options};
use insta::assert_snapshot;

use crate::{input, output};

fn run(trace: ExceptionTrace, source: &str) -> String {
    let mut options = Options::default();
    options.exception_trace = trace;
    output(input(source.trim_start()), &options)
}

#[test]
fn a_raise_or_a_failed_match_is_located() {
    let sources =
        ["val _ = 1 + (raise Empty)", "fun f 0 = 0\nval _ = f 1", "val x = 1\nval [] = [x]"];
    assert_snapshot!(sources.map(|source| run(ExceptionTrace::Origin, source)).concat(), @"
    unhandled exception: Empty
      raised at test.sml:1:13
    unhandled exception: Match
      raised at test.sml:1:5 in f
      called from test.sml:2:9
    unhandled exception: Bind
      raised at test.sml:2:5
    ");
    assert_eq!(run(ExceptionTrace::Off, sources[0]), "unhandled exception: Empty\n");
}

#[test]
fn passing_an_exception_on_keeps_its_origin() {
    assert_snapshot!(run(ExceptionTrace::Origin, r#"
fun fail () = raise Fail "first"
fun cleanUp () = (raise Div) handle Div => ()
val _ = (fail () handle Empty => ()) handle other => (cleanUp (); raise other)"#), @"
    unhandled exception: Fail: first
      raised at test.sml:1:15 in fail
      called from test.sml:3:10
      called from test.sml:3:67
    ");
}

#[test]
fn a_caught_exception_is_not_blamed_for_a_later_one() {
    let source = "val _ = (raise Div) handle Div => 1 div 0";
    assert_snapshot!(run(ExceptionTrace::Origin, source), @"
    unhandled exception: Div
      raised at test.sml:1:35
    ");
}

#[test]
fn a_history_leads_from_the_basis_to_the_top_level() {
    assert_snapshot!(run(ExceptionTrace::History, "
fun third list = List.nth (list, 2)
fun deep 0 = 1 + third []
  | deep n = 1 + deep (n - 1)
fun loop 0 = deep 100 | loop n = loop (n - 1)
val _ = loop 5"), @"
    unhandled exception: Subscript
      raised at test.sml:2:18 in deep
      called from test.sml:3:18 in deep (100 times)
      called from test.sml:5:9
    ");
    assert_snapshot!(run(ExceptionTrace::History, "fun f x = 1 div x\nval _ = f 0"), @"
    unhandled exception: Div
      raised at test.sml:1:11 in f
      called from test.sml:2:9
    ");
}

#[test]
fn a_handler_can_ask_for_the_history() {
    let source = r#"fun f () = raise Empty
val () = f () handle e => print (String.concatWith " " (MLton.Exn.history e))"#;
    assert_eq!(run(ExceptionTrace::History, source), "test.sml:1:12 test.sml:2:10");
    assert_eq!(run(ExceptionTrace::Off, source), "");
}

#[test]
fn a_long_history_is_cut_short() {
    let source = "fun ping 0 = raise Empty | ping n = 1 + pong n and pong n = 1 + ping (n - 1)
                  val _ = ping 500";
    assert_eq!(run(ExceptionTrace::Origin, source).lines().count(), 41);
}
