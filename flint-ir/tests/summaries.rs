//! What the summaries say that each function may do.

use std::fmt::Write;

use flint_ir::{Conflict, Definitions, QualifiedNames, Summaries, Summary, Term};
use insta::assert_snapshot;

const LIST: &str = "
    data list a = nil | cons(a, list a)
    tfn List.map[a, b] =
      fn map(f: fn(a) -> b) -> fn(list a) -> list b =
        fn(items: list a) => switch items { nil => nil[b] | cons(x, rest) => cons(f(x), map(f)(rest)) }
      return map\n";

/// One line for each function that is defined at the top level.
fn summarise(source: &str) -> String {
    let program = flint_ir::parse_and_check("test", source.as_bytes().to_vec()).unwrap();
    let definitions = Definitions::new(&program);
    let (mut summaries, mut lines) = (Summaries::new(&program, &definitions), String::new());
    for binding in &program[program.main].bindings {
        for &function in
            binding.variables.iter().filter(|_| matches!(binding.term, Term::Functions(_)))
        {
            match summaries.of_function(function) {
                Summary::UNKNOWN => _ = writeln!(lines, "{}: unknown", program[function].name),
                summary => _ = writeln!(lines, "{}: {summary}", program[function].name),
            }
        }
    }
    lines
}

#[test]
fn exceptions_are_told_apart() {
    let source = r#"
        let Mine = tag.new[int]("Mine")
        fn wraps(x: int) = mul(x, x)
        fn sums(x: int) = add_checked(x, 1)
        fn halves(x: int) = div(x, 2)
        fn negates(x: int) = div(x, -1)
        fn divides(x: int) = div(1, x)
        fn reduces(x: int) = mod(1, x)
        fn declares(x: int) -> int = raise exn.make(Mine, x)
        fn matches(x: int) -> int = raise exn.make(Match, ())
        fn passes(e: exn) -> int = raise e
        fn catches(x: int) = try divides(x) handle _ => sums(x)
        fn inspects(x: int) = try divides(x) handle e => switch e { Div => 0 | _ => raise e }"#;
    assert_snapshot!(summarise(source), @"
    wraps: pure
    sums: raises Overflow
    halves: pure
    negates: raises Overflow
    divides: raises Overflow or Div
    reduces: raises Div
    declares: raises a declared exception, allocates
    matches: raises Match, allocates
    passes: raises anything
    catches: raises Overflow
    inspects: raises anything
    ");
}

#[test]
fn state_is_private_to_the_call_that_allocates_it() {
    let source = "
        let shared = ref.new(0)
        fn reads() = ref.get(shared)
        fn writes() = ref.set(shared, 1)
        fn given(cell: ref int) = ref.set(cell, 1)
        fn private() = let cell = ref.new(0)  fn bump() = ref.set(cell, 1)  do bump()  ref.get(cell)
        fn counter() = let cell = ref.new(0)  fn bump() = ref.set(cell, 1)  return bump
        let bump = counter()
        fn bumps() = bump()
        fn prints() = sys.write_string(1, \"a\", 0, 1)";
    assert_snapshot!(summarise(source), @"
    reads: reads
    writes: writes
    given: writes
    private: allocates
    counter: allocates
    bumps: writes
    prints: reads, writes
    ");
}

#[test]
fn functions_are_followed_through_parameters_records_and_curried_calls() {
    let source = "
        data box = Box(fn(int) -> int)
        tfn o[a, b, c] = fn(pair: {fn(b) -> c, fn(a) -> b}) => fn(x: a) => pair.0(pair.1(x))
        fn square(x: int) = mul_checked(x, x)
        fn invert(x: int) = mod(1, x)
        fn squares(items: list int) = List.map[int, int](square)(items)
        let both = List.map[int, int](o[int, int, int]({square, invert}))
        fn composed(items: list int) = both(items)
        fn partial() = let later = List.map[int, int](square)  return later, 1
        fn given(f: fn(int) -> int, items: list int) = List.map[int, int](f)(items)
        fn giving(items: list int) = given(invert, items)
        fn boxed() = switch Box(square) { Box(f) => f(1) }";
    assert_snapshot!(summarise(&(LIST.to_owned() + source)), @"
    square: raises Overflow
    invert: raises Div
    squares: raises Overflow, allocates
    composed: raises Overflow or Div, allocates
    partial: allocates
    given: unknown
    giving: raises Div, allocates
    boxed: unknown
    ");
}

#[test]
fn recursion_ends_if_it_follows_a_datatype_or_counts() {
    let source = "
        fn follows(p: {list int, int}) -> int = switch p.0 { nil => p.1 | cons(x, rest) => follows({rest, x}) }
        fn stays(items: list int) -> int = switch items { nil => 0 | cons(_, _) => stays(items) }
        fn swaps(a: list int, b: list int) -> int = switch a { nil => 0 | cons(_, rest) => swaps(b, rest) }
        fn counts(i: int, n: int) -> int = if lt(i, n) then counts(add(i, 1), n) else i
        fn wraps(i: int, n: int) -> int = if le(i, n) then wraps(add(i, 1), n) else i
        fn falls(i: int) -> int = if lt(i, 0) then i else falls(sub(i, 1))
        fn overflows(n: int) -> int = if eq(n, 0) then 0 else overflows(sub_checked(n, 2))
        fn wavers(n: int) -> int = if lt(n, 0) then wavers(add_checked(n, 2)) else wavers(sub_checked(n, 2))
        fn ping(n: int) -> int = pong(n) and pong(n: int) -> int = ping(n)
        fn apply(f: fn(int) -> int) = f(0)
        fn escapes(n: int) -> int = apply(escapes)
        fn grows(f: fn(int) -> int, n: int) -> int = grows(fn(x: int) => f(x), sub_checked(n, 1))";
    assert_snapshot!(summarise(&(LIST.to_owned() + source)), @"
    follows: allocates
    stays: may not return
    swaps: may not return
    counts: pure
    wraps: may not return
    falls: pure
    overflows: raises Overflow
    wavers: raises Overflow, may not return
    ping: may not return
    pong: may not return
    apply: unknown
    escapes: may not return
    grows: raises Overflow, allocates
    ");
}

#[test]
fn order_can_be_seen_unless_both_raise_one_and_the_same_exception() {
    let source = r#"
        let cell, Mine = ref.new(0), tag.new[unit]("Mine")
        fn pure(x: int) = x
        fn overflows(x: int) = neg_checked(x)
        fn divides(x: int) = mod(1, x)
        fn declares(x: int) -> int = raise exn.make(Mine, ())
        fn reads() = ref.get(cell)
        fn writes() = ref.set(cell, 1)
        fn spins() -> int = spins()"#;
    let program = flint_ir::parse(source).unwrap();
    let (definitions, names) = (Definitions::new(&program), QualifiedNames::new(&program));
    let mut summaries = Summaries::new(&program, &definitions);
    let mut order = |one: &str, other: &str| {
        let [one, other] = [one, other].map(|name| summaries.of_function(names.functions(name)[0]));
        assert_eq!(one.commutes_with(other).is_ok(), other.commutes_with(one).is_ok());
        one.commutes_with(other)
    };
    for (one, other) in
        [("pure", "writes"), ("overflows", "overflows"), ("reads", "divides"), ("spins", "spins")]
    {
        assert_eq!(order(one, other), Ok(()));
    }
    assert_eq!(order("reads", "writes"), Err(Conflict::State));
    assert_eq!(order("writes", "overflows"), Err(Conflict::LostWrite));
    assert_eq!(order("writes", "spins"), Err(Conflict::LostWrite));
    assert_eq!(order("overflows", "spins"), Err(Conflict::Divergence));
    assert!(matches!(order("overflows", "divides"), Err(Conflict::Exceptions(..))));
    assert!(matches!(order("declares", "declares"), Err(Conflict::Exceptions(..))));
}

#[test]
fn a_long_chain_of_calls_needs_no_deep_stack() {
    let mut source = String::from("fn f0(x: int) = neg_checked(x)\n");
    (1..=20_000).for_each(|n| _ = writeln!(source, "fn f{n}(x: int) = f{}(x)", n - 1));
    let program = flint_ir::parse(&source).unwrap();
    let (definitions, last) =
        (Definitions::new(&program), QualifiedNames::new(&program).functions("f20000")[0]);
    assert_eq!(
        Summaries::new(&program, &definitions).of_function(last).to_string(),
        "raises Overflow"
    );
}
