//! The annotations that change what a program means, or whether it is accepted.

use flint_frontend::{check, compile};
use insta::assert_snapshot;

use crate::{annotated, input, output, summarised};

#[test]
fn dead_code_drops_what_nothing_uses() {
    let source = r#"
        val idle = print "idle "
        structure S = struct val (used, other) = (print "used "; (1, 2)) val SOME lost = SOME (print "lost ") end
        val _ = print "wild "
        val () = let val inner = print "inner " in print (Int.toString S.used) end"#;
    let run = |annotation| output(input(source), &annotated(&[annotation]));
    assert_eq!(run("deadCode true"), "used wild inner 1");
    assert_eq!(run("deadCode false"), "idle used lost wild inner 1");
}

#[test]
fn resolve_scope_chooses_how_much_context_counts() {
    let scopes = ["dec", "strdec", "topdec", "program"];
    // Each program, with the narrowest scope that accepts it.
    let programs = [
        ("val y = let fun f r = #a r + #a r in 0 end : int", None),
        ("fun f x = x + (let val one = 1 in x end) : real val y = floor (f 1.0)", Some("dec")),
        ("val y = let fun f x = x + x in floor (f 1.0) end", Some("strdec")),
        ("fun f r = #a r val y = f {a = 2, b = ()}", Some("strdec")),
        ("structure S = struct fun f x = x + x end val y = floor (S.f 1.0)", Some("topdec")),
        (
            "structure S : sig val f : {a : 'a, b : 'b, c : real} -> 'a end = struct fun f r = #a r end
             structure T : sig val f : {a : int, b : 'b, c : real} -> int end = S
             val y = T.f {a = S.f {a = 2, b = (), c = 1.0}, b = [1], c = 0.0}",
            Some("topdec"),
        ),
        ("fun f x = x + x; val y = floor (f 1.0)", Some("program")),
        ("fun f x = x + x signature S = sig end val y = floor (f 1.0)", Some("program")),
        (
            "fun f x = x + x functor F () = struct val one = 1 end structure S = F ()
             val y = floor (f (real S.one))",
            Some("program"),
        ),
    ];
    for (program, narrowest) in programs {
        let source = format!("{program} val () = print (Int.toString y)");
        let mut is_accepted = false;
        for scope in scopes {
            is_accepted |= narrowest == Some(scope);
            let options = annotated(&[&format!("resolveScope {scope}")]);
            assert_eq!(
                check(input(&source), &options).has_errors(),
                !is_accepted,
                "{scope}: {source}"
            );
            if is_accepted {
                assert_eq!(output(input(&source), &options), "2", "{scope}: {source}");
            }
        }
    }
}

#[test]
fn valrec_constr_reports_a_function_with_the_name_of_a_constructor() {
    let source = "functor F () = struct fun SOME x = x end structure A = F ()
val rec Div = fn x => x and plain = fn x => x fun Div y = y";
    let run = |annotations| compile(input(source), &annotated(annotations));
    assert_snapshot!(summarised(&run(&[])), @"
    1:27: `fun` makes a variable of the constructor `SOME`
    2:9: `val rec` makes a variable of the constructor `Div`
    ");
    assert!(!run(&[]).has_errors());
    assert!(run(&["valrecConstr error"]).has_errors());
    assert_eq!(summarised(&run(&["valrecConstr ignore"])), "");
}
