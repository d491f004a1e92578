use flint_ir::{Pass, Report, parse};
use flint_specialize::{Cloning, Specialization};
use insta::assert_snapshot;

#[track_caller]
fn full(source: &str) -> String {
    crate::run(&[&Cloning::new(Specialization::Full)], source)
}

#[track_caller]
fn shape(source: &str) -> String {
    crate::run(&[&Cloning::new(Specialization::Shape)], source)
}

/// `levels` abstractions that each use the one before at two new types. With `equality`, no two of
/// those can share a copy.
fn doubling(levels: usize, equality: bool) -> String {
    let constraint = if equality { ": eq" } else { "" };
    let level = |n: usize| {
        let before = n - 1;
        format!(
            "tfn f{n}[a{constraint}] = fn(x: a) =>
               do f{before}[{{a, int}}]({{x, 1}})
               f{before}[{{int, a}}]({{1, x}})\n"
        )
    };
    let chain: String = (1..=levels).map(level).collect();
    format!("tfn f0[a{constraint}] = fn(x: a) => return\n{chain} return f{levels}[int]")
}

#[test]
fn past_its_budget_an_abstraction_is_shared() {
    let (mut program, mut report) = (parse(&doubling(30, false)).unwrap(), Report::with_remarks());
    Cloning::default().run(&mut program, &mut report).unwrap();
    assert_eq!(flint_ir::check(&program), Ok(()));
    assert!(report.remarks().iter().any(|remark| remark.message.contains("passed the budget")));
}

#[test]
fn past_the_limit_the_program_is_refused() {
    let mut program = parse(&doubling(30, true)).unwrap();
    let error = Cloning::default().run(&mut program, &mut Report::default()).unwrap_err();
    assert_snapshot!(error.message, @"`f12` is used at too many types to specialize");
}

#[test]
fn full_makes_one_copy_for_each_list_of_arguments() {
    let source = "
        data list a = nil | cons(a, list a)
        tfn id[a] = fn(x: a) => x
        return id[int], id[string], id[list int], id[int]";
    assert_snapshot!(full(source), @"
    ; `id` is used at `int` (<text>:4:16), `string` (<text>:4:25) and `list int` (<text>:4:37): 3 copies made
    data list a = nil | cons(a, list a)

    fn id(x: int) -> int = return x
    let t = id
    fn id(x: string) -> string = return x
    let t#2 = id
    fn id(x: list int) -> list int = return x
    let t#3 = id
    return t, t#2, t#3, t
    ");
}

#[test]
fn shape_shares_one_copy_among_the_boxes() {
    let source = "
        data list a = nil | cons(a, list a)
        tfn id[a] = fn(x: a) => x
        return id[int], id[string], id[list int]";
    assert_snapshot!(shape(source), @"
    ; `id` is used at `int` (<text>:4:16), `string` (<text>:4:25) and `list int` (<text>:4:37): 2 copies made, 1 shared by shape
    data list a = nil | cons(a, list a)

    fn id(x: int) -> int = return x
    let t = id
    tfn id[a: box] = fn(x: a) -> a => return x
    let t#2 = id[string]
    let t#3 = id[list int]
    return t, t#2, t#3
    ");
}

#[test]
fn a_copy_asks_for_copies_of_what_it_uses() {
    let source = "
        tfn id[a] = fn(x: a) => x
        tfn g[b] = fn(y: b) => id[b](y)
        return g[int], g[real]";
    assert_snapshot!(full(source), @"
    ; `id` is used at `int` (<text>:3:32) and `real` (<text>:3:32): 2 copies made
    ; `g` is used at `int` (<text>:4:16) and `real` (<text>:4:24): 2 copies made
    fn id(x: int) -> int = return x
    let t = id
    fn id(x: real) -> real = return x
    let t#2 = id
    fn g(y: int) -> int = t(y)
    let t = g
    fn g(y: real) -> real = t#2(y)
    let t#2 = g
    return t, t#2
    ");
}

#[test]
fn a_shared_copy_shares_what_it_uses() {
    let source = "
        tfn id[a] = fn(x: a) => x
        tfn g[b] = fn(y: b) => id[b](y)
        return g[string], g[{int}]";
    assert_snapshot!(shape(source), @"
    ; `id` is used at `b` (<text>:3:32): 1 copy made, 1 shared by shape
    ; `g` is used at `string` (<text>:4:16) and `{int}` (<text>:4:27): 1 copy made, 1 shared by shape
    tfn id[a: box] = fn(x: a) -> a => return x
    tfn g[b: box] = fn(y: b) -> b =>
      let t = id[b]
      t(y)
    let t = g[string]
    let t#2 = g[{int}]
    return t, t#2
    ");
}

#[test]
fn shape_keeps_an_equality_argument_down_to_its_cells() {
    let source = "
        tfn same_as[a: eq] = fn(x: a, y: a) => equal[a](x, y)
        return same_as[string], same_as[{ref string}], same_as[{ref {int}}]";
    assert_snapshot!(shape(source), @"
    ; `same_as` is used at `string` (<text>:3:16), `{ref string}` (<text>:3:33) and `{ref {int}}` (<text>:3:56): 2 copies made, 1 shared by shape
    fn same_as(x: string, y: string) -> bool =
      let result = equal[string](x, y)
      return result
    let t = same_as
    tfn same_as[a: box] = fn(x: {ref a}, y: {ref a}) -> bool =>
      let result = equal[{ref a}](x, y)
      return result
    let t#2 = same_as[string]
    let t#3 = same_as[{int}]
    return t, t#2, t#3
    ");
}

#[test]
fn an_abstraction_that_escapes_keeps_its_original() {
    let source = "
        tfn id[a] = fn(x: a) => x
        return id[int], id";
    assert_snapshot!(full(source), @"
    ; `id` is used at `int` (<text>:3:16): 1 copy made
    fn id(x: int) -> int = return x
    let t = id
    tfn id[a] = fn(x: a) -> a => return x
    return t, id
    ");
}
