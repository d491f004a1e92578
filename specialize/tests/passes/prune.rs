use flint_lcontract::Contract;
use flint_specialize::Prune;
use insta::assert_snapshot;

#[track_caller]
fn prune(source: &str) -> String {
    crate::run(&[&Prune, &Contract], source)
}

#[test]
fn a_parameter_that_only_feeds_itself_goes() {
    let source = "
        fn count(n: int, steps: int) -> int = if eq(n, 0) then 0 else count(sub(n, 1), add(steps, 1))
        count(3, 0)";
    assert_snapshot!(prune(source), @"
    ; `count` loses its parameter `steps`: nothing uses it
    fn count(n: int) -> int =
      if eq[int](n, 0) then return 0
      else
        let t = sub[int](n, 1)
        count(t)
    count(3)
    ");
}

#[test]
fn an_operation_that_may_raise_keeps_its_operand() {
    let source = "
        fn count(n: int, steps: int) -> int =
          if eq(n, 0) then 0 else count(sub(n, 1), add_checked(steps, 1))
        count(3, 0)";
    assert_snapshot!(prune(source), @"
    fn count(n: int, steps: int) -> int =
      if eq[int](n, 0) then return 0
      else
        let t = sub[int](n, 1)
        let t#2 = add_checked[int](steps, 1)
        count(t, t#2)
    count(3, 0)
    ");
}

#[test]
fn unused_results_and_fields_go() {
    let source = r#"
        data entry = entry(string, {int, real})
        noinline fn make(n: int) = return entry("unused", {n, 1.0}), n
        let e, _ = make(1)
        switch e { entry(_, p) => p.0 }"#;
    assert_snapshot!(prune(source), @"
    data entry = entry({int})

    noinline fn make(n: int) -> entry =
      let t = {n}
      let t#2 = entry(t)
      return t#2
    let e = make(1)
    switch e {
    | entry(p) =>
      let result = p.0
      return result
    }
    ");
}

#[test]
fn a_parameter_stays_if_another_function_of_its_class_uses_it() {
    let source = "
        noinline fn apply(f: fn(int, int) -> int) = f(1, 2)
        return apply(fn(x: int, y: int) => x), apply(fn(x: int, y: int) => y)";
    assert_snapshot!(prune(source), @"
    noinline fn apply(f: fn(int, int) -> int) -> int = f(1, 2)
    fn t(x: int, y: int) -> int = return x
    let t#2 = apply(t)
    fn t(x: int, y: int) -> int = return y
    let t#3 = apply(t)
    return t#2, t#3
    ");
}

#[test]
fn records_that_same_compares_keep_their_fields() {
    let source = "
        noinline fn f(x: int, y: int) = same({x}, {y})
        f(1, 2)";
    assert_snapshot!(prune(source), @"
    noinline fn f(x: int, y: int) -> bool =
      let t = {x}
      let t#2 = {y}
      let result = same[{int}](t, t#2)
      return result
    f(1, 2)
    ");
}

#[test]
fn values_that_are_compared_by_address_keep_their_fields() {
    let source = "
        data inner = one | other
        data outer = wrap(inner)
        noinline fn is_same(x: outer, y: outer) = same(x, y)
        is_same(wrap(one), wrap(other))";
    let pruned = prune(source);
    assert!(pruned.contains("data outer = wrap(inner)"), "{pruned}");
}

#[test]
fn an_array_that_is_only_written_becomes_its_length() {
    let source = "
        noinline fn f(n: int, i: int) =
          let a = array.new(n, 0.0)
          do array.set(a, i, real.add(array.get(a, 0), 1.0))
          vector.length(array.freeze(a))
        noinline fn attempt(n: int, i: int) = try f(n, i) handle e => vector.length(exn.name(e))
        return attempt(3, 2), attempt(3, 3), attempt(0, 0), attempt(-1, 0)";
    let pruned = prune(source);
    assert!(pruned.contains("this array is never made") && !pruned.contains("array."), "{pruned}");
}

#[test]
fn an_array_stays_if_a_copy_is_read_or_its_identity_matters() {
    for result in ["do array.copy(b, 0, a, 0, 2)  array.get(b, 1)", "same(a, b)"] {
        let source = format!(
            "let a = array.new(2, 0)
             let b = array.new(2, 0)
             do array.set(a, 1, 7)
             {result}"
        );
        let pruned = prune(&source);
        assert_eq!(pruned.matches("array.new").count(), 2, "{pruned}");
    }
}
