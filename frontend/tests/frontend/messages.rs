//! How type errors name types, and which hints they give.

use flint_frontend::{Options, check};
use insta::assert_snapshot;

use crate::input;

/// Each program, with the headline, main label, notes and help of its diagnostics.
fn explained(sources: &[&str]) -> String {
    let mut lines = Vec::new();
    for source in sources {
        lines.push(source.to_string());
        for diagnostic in check(input(source), &Options::default()).diagnostics {
            let label = diagnostic.labels.iter().find(|label| label.0 == diagnostic.span);
            let details = label.map(|label| &label.1).into_iter().chain(&diagnostic.notes);
            lines.push(format!("  ! {}", diagnostic.message));
            lines.extend(details.flat_map(|text| text.lines()).map(|line| format!("    {line}")));
            lines.extend(diagnostic.help.map(|help| format!("    help: {help}")));
        }
    }
    lines.join("\n")
}

#[test]
fn a_type_has_a_name_that_means_it_there() {
    assert_snapshot!(explained(&[
        r#"structure P = struct type t = int * int fun f (_ : t) = 1 end val _ = P.f "s""#,
        r#"structure P = struct type t = int * int fun f (_ : t) = 1 end open P val _ = f "s""#,
        r#"type t = int * int fun f (_ : t) = 1 type t = bool val _ = f "s""#,
        "functor F (type t) = struct type pair = t * t val all : pair list = [] end structure A = F (type t = int) val _ = concat A.all",
        r#"val _ = size (Substring.full "abc")"#,
        "val _ = size (Word8ArraySlice.full (Word8Array.fromList []))",
        "datatype 'a list = Nil fun f Nil = 0 val _ = f [1]",
        r#"open IntInf val _ : int = size """#,
        "local datatype t = T in val x = T end type t = int val _ : t = x",
        "type t = int structure A : sig type t val x : t list end = struct datatype t = T val x = T end",
    ]), @"");
}

#[test]
fn an_error_has_no_echo() {
    assert_snapshot!(explained(&[
        "val _ = [(1, fn x => x + missing), (true, fn y => y)]",
        "val pair = (missing, 1) val _ = pair 2 val _ = size pair",
        "structure S : sig val x : int list end = struct val x = (missing, 1) end",
        "val x = let datatype t = T in (T, missing) end",
        "val x : list int = []",
    ]), @"");
}

#[test]
fn a_match_that_took_an_outer_rule_is_pointed_out() {
    assert_snapshot!(explained(&[
        "fun f x = case x of SOME y => case y of 0 => 1 | _ => 2 | NONE => 3",
        "fun f x = case x of LESS => 1 handle Div => 0 | EQUAL => 1 | GREATER => 2",
        "val f = fn true => fn () => 1 | false => fn () => 2",
        "fun f x = case x of\n    SOME y => case y of 0 => 1 | _ => 2\n  | _ => 3",
        "fun f [] = (1 handle _ => 2) + (fn x => x) 1 handle _ => 3 | f _ = 4",
        // Near misses.
        "fun f x = case x of SOME y => (case y of 0 => 1 | NONE => 3)",
        "fun f x = case x of SOME y => case y of 0 => 1 | true => 3",
        "fun f x = case x of NONE => 1 | SOME y = 2",
    ]), @"");
}

#[test]
fn a_hint_about_tuples_needs_arguments_that_would_fit() {
    assert_snapshot!(explained(&[
        "val _ = Int.max 1 2",
        "val _ = Int.max 1",
        "val _ = Int.max true 2",
        "val _ = map (fn x => x, [1])",
        "val _ = map (1, [1])",
    ]), @"");
}

#[test]
fn operators_and_conversions_get_hints() {
    assert_snapshot!(explained(&[
        "val _ = 1 + 2.0",
        r#"val _ = "a" + "b""#,
        r#"val _ = "n = " ^ 3"#,
        r#"val _ = "a" / "b""#,
        r#"val _ = String.sub ("a", 0) = "a""#,
        "val _ = [1] :: [2]",
        "val _ = [1] @ 2",
        "val _ = 1 @ [2]",
        "val _ = abs -1",
        "val r = ref 0 val _ = r = 1",
        "val x = 0 val _ = x := 1",
        r#"val _ = Int.fromString "1" + 1"#,
        "fun f () = 1 val _ = f + 1",
        "val _ = raise Fail",
        "val a = Array.array (1, 0) val _ = a[0]",
        "fun f (p : {name : int}) = #nmae p",
        "fun f (x : 'a) = x = x",
        "datatype t = N of t | F of int -> int fun f (x : t list) = x <> x",
        "fun f SOME x = x | f NONE = 0",
        "val f = fun x => x",
        "val _ = [1; 2]",
    ]), @"");
}
