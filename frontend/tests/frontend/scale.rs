//! The limits, and programs that come close to them. `testsuite` has the shapes that must scale.

use flint_frontend::{Options, compile};

use crate::{input, rendered, summarised};

#[track_caller]
pub(crate) fn size(source: &str, options: &Options) -> usize {
    let outcome = compile(input(source), options);
    assert!(!outcome.has_errors(), "{}", rendered(&outcome));
    let program = outcome.program.unwrap();
    program.variables.len() + program.bodies.len()
}

fn keeping() -> Options {
    let mut options = crate::annotated(&["allowOrPats true"]);
    options.keep_unused = true;
    options
}

fn each(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn independent_or_patterns_do_not_multiply() {
    let source =
        |width| format!("fun f ({}) = 1 | f _ = 0", each(width, ", ", |_| "(0 | 1)".into()));
    let [none, narrow, wide] = [0, 20, 200].map(|width| size(&source(width), &keeping()));
    assert!(wide - none <= 13 * (narrow - none));
}

#[test]
fn nesting_works_up_to_the_limit() {
    let nested = |open: &str, core: &str, close: &str, depth| {
        format!("val _ = {}{core}{}", open.repeat(depth), close.repeat(depth))
    };
    for source in [
        nested("(", "1", ")", 9_900),
        nested("if true then 0 else ", "1", "", 9_900),
        nested("case 1 of 0 => 0 | _ => ", "1", "", 9_900),
        nested("let val x = ", "1", " in x end", 4_900),
        nested("1 + ", "1", "", 39_000),
        nested("1 :: ", "[]", "", 39_000),
        nested("", "(raise Div)", " 1", 78_000),
        nested("true andalso ", "true", "", 9_900),
        format!("val _ = (fn [{}] => 0 | _ => 1) []", each(4_900, ", ", |_| "0".into())),
    ] {
        assert!(size(&source, &keeping()) > 0);
    }
}

#[test]
fn each_limit_is_named() {
    let squares = each(40, " ", |i| format!("fun f{} x = f{i} (f{i} x)", i + 1));
    let abbreviations = format!("type t = t {}\n", "list ".repeat(10_000)).repeat(11);
    for (source, message) in [
        (
            format!("type t = int {abbreviations} val x : t list = []"),
            "12:6: a type here is nested",
        ),
        (format!("val x = {}1", "(".repeat(100_000)), "nested more than 10000 levels"),
        (
            format!("val _ = fn [{}] => 0", each(100_000, ",", |_| "0".into())),
            "a rule may test 10000 parts",
        ),
        (format!("fun f0 x = (x, x) {squares}"), "a type here is nested more than"),
    ] {
        let errors = summarised(&compile(input(&source), &keeping()));
        assert!(errors.contains(message), "{errors}");
    }
}

/// A large structure's components are shared by one that opens it, so they are not added in turn.
#[test]
fn an_opened_structure_shadows_and_is_shadowed_whatever_its_size() {
    for size in [1, 100] {
        let source = format!(
            r#"structure A = struct val a = "A" val b = "A" structure I = struct val i = "A" end {} end
               structure B = struct val a = "B" val c = "B" structure I = struct val i = "B" end
                 open A val b = "B" end
               structure C = struct open B structure I = struct val i = "C" end end
               val () = app print [A.b, B.a, B.b, B.c, B.I.i, C.I.i, C.b, C.v0]"#,
            each(size, " ", |i| format!("val v{i} = \"{i}\""))
        );
        assert_eq!(crate::output(input(&source), &Options::default()), "AABBACB0");
    }
}

#[test]
fn a_chain_of_extended_structures_stays_within_the_limit_on_memory() {
    let steps = each(6_000, "\n", |i| format!("structure S = struct open S val v{i} = {i} end"));
    let source = format!("structure S = struct end {steps} val () = print (Int.toString S.v77)");
    assert_eq!(crate::output(input(&source), &Options::default()), "77");
}
