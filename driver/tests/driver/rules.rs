//! Passes that are lists of rules: what matches, what only nearly does, and what is refused.

use flintc::ir::{self, Pass, Report, Rules};
use flintc::testing::snapshot;
use insta::assert_snapshot;

fn rewrite(rules: &str, source: &str) -> String {
    snapshot(&Rules::new("rules", "a test's rules", rules).unwrap(), source)
}

#[test]
fn rules_keep_generated_programs_well_typed_and_behaving_the_same() {
    let text = "
        rule swap(x: int, y: int) = add_checked(x, y) => add_checked(y, x)
        rule first[a, b](x: a, y: b) = {x, y}.0 => x
        rule fresh[a](x: a) = ref.get(ref.new(x)) => x
        rule wrap[a, b](f: fn(a) -> b, x: a) = f(x) => fn call() = f(x)  call()";
    flintc::testing::Law::soundness(&Rules::new("rules", "a test's rules", text).unwrap())
        .with_cases(40)
        .assert();
}

#[test]
fn patterns_match_by_type_and_by_equal_operands() {
    let rules = "
        rule cancel(x: int) = sub(x, x) => 0
        rule negations(x: int) = neg(neg(x)) => x";
    let source = "
        fn f(a: int, b: int, c: int8) = let n = neg(a)  return sub(a, a), sub(a, b), sub(c, c), neg(n), n
        f(1, 2, 3i8)";
    assert_snapshot!(rewrite(rules, source), @"
    ; `cancel` applies
    ; `negations` applies
    fn f(a: int, b: int, c: int8) -> (int, int, int8, int, int) =
      let n = neg[int](a)
      let t = 0
      let t#2 = sub[int](a, b)
      let t#3 = sub[int8](c, c)
      let t#4 = a
      return t, t#2, t#3, t#4, n
    f(1, 2, 3i8)
    ");
}

#[test]
fn a_polymorphic_rule_applies_under_binders_and_to_the_programs_datatypes() {
    let rules = "
        data option a = none | some(a)
        extern Option.get: forall[a] fn(option a, a) -> a
        rule known[a](x: a, other: a) = Option.get[a](some(x), other) => x";
    let source = "
        data option a = none | some(a)
        tfn Option.get[a] = fn(it: option a, other: a) => switch it { none => other | some(x) => x }
        tfn first[s] = fn(x: s) => tfn inner[t] = fn(y: t) => Option.get[{s, t}](some({x, y}), {x, y})
                                   inner[int](1)
        return first[real](1.0), Option.get[int](none[int], 2)";
    assert_snapshot!(rewrite(rules, source), @"
    ; `known` applies
    data option a = none | some(a)

    tfn Option.get[a] = fn(it: option a, other: a) -> a =>
      switch it {
      | none => return other
      | some(x) => return x
      }
    tfn first[s] = fn(x: s) -> {s, int} =>
      tfn inner[t] = fn(y: t) -> {s, t} =>
        let t = {x, y}
        return t
      let t = inner[int]
      t(1)
    let t = first[real]
    let t#2 = t(1.0)
    let t = none[int]
    let t#3 = Option.get[int]
    let t#4 = t#3(t, 2)
    return t#2, t#4
    ");
}

#[test]
fn specialised_copies_match_and_are_called() {
    let rules = "
        extern wrap: forall[a] fn(a) -> {a}
        extern both: forall[a] fn(a) -> {{a}}
        rule twice[a](x: a) = wrap[{a}](wrap[a](x)) => both[a](x)";
    let source = "
        fn wrap(x: int) = {x}  fn wrap#2(x: {int}) = {x}  fn wrap#3(x: {{int}}) = {x}
        fn both(x: int) = {{x}}
        return wrap#2(wrap(1)), wrap#3(wrap#2({2}))";
    assert_snapshot!(rewrite(rules, source), @"
    ; `twice` applies
    ; `twice` does not apply: no `both` of the right type is in scope
    fn wrap(x: int) -> {int} =
      let result = {x}
      return result
    fn wrap(x: {int}) -> {{int}} =
      let result = {x}
      return result
    fn wrap#2(x: {{int}}) -> {{{int}}} =
      let result = {x}
      return result
    fn both(x: int) -> {{int}} =
      let t = {x}
      let result = {t}
      return result
    let t = both(1)
    let t#2 = {2}
    let t#3 = wrap(t#2)
    let t#2 = wrap#2(t#3)
    return t, t#2
    ");
}

#[test]
fn a_large_operand_is_not_kept_across_allocation() {
    let rules = "
        extern size: forall[a] fn(a) -> int
        rule count[a](x: a) = neg(size[a](x)) => sub(0, size[a](x))";
    let source = "
        tfn size[a] = fn(x: a) => 1
        fn large(text: string) = let n = size[string](text)  let cell = ref.new(0)  return neg(n), cell
        fn small(pair: {int, int}) = let n = size[{int, int}](pair)  let cell = ref.new(0)  return neg(n), cell
        fn near(text: string) = let n = size[string](text)  let other = add(1, 2)  return neg(n), other
        return large, small, near";
    let remarks: Vec<_> =
        rewrite(rules, source).lines().filter(|it| it.starts_with(';')).map(String::from).collect();
    let refusal =
        "; `count` does not apply: `text` would be kept alive while the code after `n` allocates";
    assert_eq!(remarks, [refusal, "; `count` applies", "; `count` applies"]);
}

#[test]
fn an_effect_is_neither_moved_past_another_nor_repeated() {
    let rules = "rule copy[a](cell: ref a) = ref.set(cell, ref.get(cell)) => return";
    let source = "
        let cell = ref.new(1)
        let near = ref.get(cell)  let other = neg(1)  do ref.set(cell, near)
        let stale = ref.get(cell)  do ref.set(cell, 2)  do ref.set(cell, stale)
        let shared = ref.get(cell)  do ref.set(cell, shared)
        let outer = ref.get(cell)  fn later() = ref.set(cell, outer)
        return shared";
    assert_snapshot!(rewrite(rules, source), @"
    ; `copy` applies
    ; `copy` does not apply: `stale` cannot wait for the code that follows it: one may write what the other reads or writes
    ; `copy` does not apply: `shared` has another use
    ; `copy` does not apply: `outer` is computed outside this function or branch
    let cell = ref.new[int](1)
    let other = neg[int](1)
    do return
    let stale = ref.get[int](cell)
    do ref.set[int](cell, 2)
    do ref.set[int](cell, stale)
    let shared = ref.get[int](cell)
    do ref.set[int](cell, shared)
    let outer = ref.get[int](cell)
    fn later() -> () =
      do ref.set[int](cell, outer)
      return
    return shared
    ");
}

#[test]
fn rules_that_undo_each_other_end_and_fuel_counts_applications() {
    let rules =
        Rules::new("swap", "swap", "rule swap(x: int, y: int) = add(x, y) => add(y, x)").unwrap();
    let source = ir::parse("add(1, 2)").unwrap();
    for (fuel, operands) in [(Some(0), "(1, 2)"), (Some(1), "(2, 1)"), (None, "(1, 2)")] {
        let (mut program, mut report) = (source.clone(), Report::default().with_fuel(fuel));
        rules.run(&mut program, &mut report).unwrap();
        assert!(program.to_string().contains(operands), "{program}");
        assert_eq!(report.permitted(), fuel.unwrap_or(8));
    }
}

#[test]
fn mistakes_are_found_when_rules_are_loaded() {
    let load = |text| Rules::new("rules", "", text);
    let mut errors: Vec<_> = [
        "rule r(x: int) =\n  neg(x) => 1.0",
        "rule r(x: int) = neg(x) => y",
        "rule r(x: real) = neg(x) => x",
        "rule r(x: int) = neg(x)",
        "rule r(x: int) = x => neg(neg(x))",
        "rule r(x: int) = if lt(x, 0) then x else x => x",
        "rule r(x: int) = let y = neg(x)  not(x) => x",
        "rule r(x: int, y: int) = neg(x) => y",
        "rule r[a](x: int) = neg(x) => x",
        "rule r[a: eq](x: a) = equal(x, x) => true",
        "rule r() = neg(0) => 0  rule r() = not(0) => -1",
        "let x = 1",
    ]
    .map(load)
    .into();
    for (rule, parameter) in [("s", "x"), ("r", "y")] {
        errors.push(load("rule r(x: int) = neg(x) => x").unwrap().when(
            rule,
            [parameter],
            |_, _| Err("never"),
        ));
    }
    let errors: String =
        errors.into_iter().map(|it| format!("{}\n", it.err().expect("it is refused"))).collect();
    assert_snapshot!(errors, @"
    rules:2:13: the result has the wrong type
    rules:1:28: there is no `y` here
    rules:1:19: `real` is not an integer type
    rules:1:24: expected `=>`, but found the end of the text
    rules:1:18: a pattern can only call, instantiate, construct, select or apply a primitive
    rules:1:21: a pattern can only call, instantiate, construct, select or apply a primitive
    rules:1:26: this must give one value, for the rest of the pattern to use
    rules:1:16: `y` does not occur in the pattern
    rules:1:6: the pattern of `r` does not settle all its type parameters
    rules:1:6: a rule's type parameter, as `a` is, can have no constraint
    rules:1:30: there is already a rule `r`
    rules:1:1: expected `rule`, `library`, `extern`, `data` or `type`, but found `let`
    there is no rule `s`
    rules:1:6: `r` has no parameter `y`
    ");
}
