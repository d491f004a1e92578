use flint_lcontract::Contract;
use flint_specialize::{Propagate, Prune};
use insta::assert_snapshot;

#[track_caller]
fn propagate(source: &str) -> String {
    crate::run(&[&Propagate, &Prune, &Contract], source)
}

#[test]
fn a_constant_goes_round_a_loop() {
    let source = "
        fn sum(n: int, step: int) -> int = if le(n, 0) then 0 else add(n, sum(sub(n, step), step))
        sum(10, 2)";
    assert_snapshot!(propagate(source), @"
    ; `step` is always the same constant
    fn sum(n: int) -> int =
      if le[int](n, 0) then return 0
      else
        let t = sub[int](n, 2)
        let t#2 = sum(t)
        let result = add[int](n, t#2)
        return result
    sum(10)
    ");
}

#[test]
fn a_bare_constructor_decides_a_switch() {
    let source = "
        data mode = quiet | loud
        noinline fn volume(m: mode) = switch m { quiet => 1 | loud => 11 }
        return volume(quiet), volume(quiet)";
    assert_snapshot!(propagate(source), @"
    ; `m` is always the same constant
    noinline fn volume() -> int = return 1
    let t = volume()
    let t#2 = volume()
    return t, t#2
    ");
}

#[test]
fn a_function_in_a_field_is_called_directly() {
    let source = "
        noinline fn find(table: {fn(int) -> int, int}, key: int) = let hash = table.0  mod(hash(key), table.1)
        noinline fn scramble(key: int) = mul(key, 31)
        let table = {scramble, 64}
        return find(table, 1), find(table, 2)";
    assert_snapshot!(propagate(source), @"
    ; `hash` is always `scramble`
    ; `t` is always the same constant
    noinline fn scramble(key: int) -> int =
      let result = mul[int](key, 31)
      return result
    noinline fn find(key: int) -> int =
      let t = scramble(key)
      let result = mod[int](t, 64)
      return result
    let t = find(1)
    let t#2 = find(2)
    return t, t#2
    ");
}

#[test]
fn a_function_that_needs_a_later_value_is_not_named() {
    let source = "
        noinline fn apply(f: fn() -> int, now: bool) = if now then f() else 0
        let saved = ref.new(apply)
        let cell = ref.new(1)
        noinline fn read() = ref.get(cell)
        let again = ref.get(saved)
        return again(read, true), again(read, false)";
    assert_snapshot!(propagate(source), @"
    ; `f` is always `read`, which needs values that are made later
    noinline fn apply(f: fn() -> int, now: bool) -> int =
      switch now {
      | true => f()
      | false => return 0
      }
    let saved = ref.new[fn(fn() -> int, bool) -> int](apply)
    let cell = ref.new[int](1)
    let again = ref.get[fn(fn() -> int, bool) -> int](saved)
    noinline fn read() -> int =
      let result = ref.get[int](cell)
      return result
    let t = again(read, true)
    let t#2 = again(read, false)
    return t, t#2
    ");
}

#[test]
fn a_local_function_is_not_propagated() {
    let source = "
        noinline fn apply(f: fn() -> int) = f()
        noinline fn g(x: int) = apply(fn() => x)
        return g(1), g(2)";
    assert_snapshot!(propagate(source), @"
    noinline fn apply(f: fn() -> int) -> int = f()
    noinline fn g(x: int) -> int =
      fn t() -> int = return x
      apply(t)
    let t = g(1)
    let t#2 = g(2)
    return t, t#2
    ");
}

#[test]
fn a_function_that_holds_unbounded_data_is_not_propagated() {
    let source = "
        noinline fn with_large(f: fn() -> int) = f()
        noinline fn with_small(f: fn() -> int) = f()
        let table = array.new(100, 0)
        let counter = ref.new(1)
        noinline fn large() = array.length(table)
        noinline fn through() = large()
        noinline fn small() = ref.get(counter)
        return with_large(through), with_small(small)";
    assert_snapshot!(propagate(source), @"
    ; `f` is always `through`, but naming that would keep `table` alive
    ; `f` is always `small`
    let table = array.new[int](100, 0)
    let counter = ref.new[int](1)
    noinline fn with_large(f: fn() -> int) -> int = f()
    noinline fn large() -> int =
      let result = array.length[int](table)
      return result
    noinline fn through() -> int = large()
    let t = with_large(through)
    noinline fn small() -> int =
      let result = ref.get[int](counter)
      return result
    noinline fn with_small() -> int = small()
    let t#2 = with_small()
    return t, t#2
    ");
}
