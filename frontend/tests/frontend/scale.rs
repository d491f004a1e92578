//! The shapes that make compilers quadratic or worse, and the limits.
//!
//! Nothing here is timed. A shape that took exponential time would hang, and one that made too much
//! code fails on its size.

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

type Shape = (&'static str, fn(usize) -> String);

const SHAPES: &[Shape] = &[
    ("declarations", |n| format!("val x = 0 {}", each(n, " ", |i| format!("val x = x + {i}")))),
    ("let", |n| format!("fun f x = let {} in x end", each(n, " ", |i| format!("val x = x + {i}")))),
    ("list", |n| format!("val l = [{}]", each(n, ", ", |i| format!("SOME {i}")))),
    ("constructors", |n| {
        let rules = each(n, " | ", |i| format!("f (C{i} x, C{i} y) = x + y"));
        format!("datatype t = {} fun {rules} | f _ = 0", each(n, " | ", |i| format!("C{i} of int")))
    }),
    ("strings", |n| format!("fun {} | f _ = 0", each(n, " | ", |i| format!("f \"k{i}\" = {i}")))),
    ("record", |n| {
        let fields = each(n, ", ", |i| format!("l{i} = {i}"));
        format!("val r = {{{fields}}} {}", each(n, " ", |i| format!("val _ = #l{i} r + 1")))
    }),
    ("recursion", |n| {
        format!("fun {}", each(n, " and ", |i| format!("f{i} x = f{} (x + 1) + 1", (i + 1) % n)))
    }),
    ("polymorphic recursion", |n| {
        let group = each(n, " and ", |i| format!("f{i} x = f{} x", (i + 1) % n));
        format!("fun {group} {}", each(n, " ", |i| format!("fun g{i} () = f{i} 1 + 1")))
    }),
    ("functors", |n| {
        let chain = each(n, " ", |_| "structure S = F (S)".into());
        format!(
            "signature S = sig type t val x : t end
             functor F (A : S) :> S = struct datatype t = T of A.t val x = T A.x end
             structure S = struct type t = int val x = 1 end {chain}"
        )
    }),
    ("opens", |n| {
        let values = each(n, " ", |i| format!("val v{i} = {i}"));
        let uses = each(n, " ", |i| format!("local open S in val _ = v{i} + 1 end"));
        format!("structure S = struct {values} end {uses}")
    }),
    ("sealing", |n| {
        let specified = each(n, " ", |i| format!("type t{i} val v{i} : t{i}"));
        let defined = each(n, " ", |i| format!("type t{i} = int val v{i} = {i} + 1"));
        format!("structure S :> sig {specified} end = struct {defined} end")
    }),
    ("aliases", |n| format!("fun f x = x {}", each(n, " ", |_| "val f = f val _ = f 1".into()))),
    ("doubling types", |n| format!("val x = 1 {}", each(n, " ", |_| "val x = (x, x)".into()))),
    ("or-patterns", |n| {
        format!("fun f ({}) = 1 | f _ = 0", each(n / 10, ", ", |_| "(0 | 1)".into()))
    }),
];

#[test]
fn ten_times_the_source_is_about_ten_times_the_code() {
    let options = keeping();
    let empty = size("", &options);
    for (name, shape) in SHAPES {
        let [small, large] = [200, 2000].map(|count| size(&shape(count), &options) - empty);
        assert!(large <= 13 * small, "{name}: {small}, then {large}");
    }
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
    for (source, message) in [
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
