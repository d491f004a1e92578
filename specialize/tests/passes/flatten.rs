use flint_lcontract::Contract;
use flint_specialize::{Derive, Flatten};
use insta::assert_snapshot;

#[track_caller]
fn flatten(source: &str) -> String {
    crate::run(&[&Flatten, &Contract], source)
}

#[track_caller]
fn derive_and_flatten(source: &str) -> String {
    crate::run(&[&Derive, &Flatten], source)
}

#[test]
fn tuple_parameters_and_results_become_several() {
    let source = "
        noinline fn swap(p: {int, real}) = {p.1, p.0}
        swap({1, 2.0}).0";
    assert_snapshot!(flatten(source), @"
    ; `swap` takes `{int, real}` as 2 values
    ; `swap` returns `{real, int}` as 2 values
    noinline fn swap(p: int, p#2: real) -> (real, int) = return p#2, p
    let t, t#2 = swap(1, 2.0)
    return t
    ");
}

#[test]
fn nested_tuples_are_flattened_too() {
    let source = "
        noinline fn sum(p: {{int, int}, int}) = add(add(p.0.0, p.0.1), p.1)
        sum({{1, 2}, 3})";
    assert_snapshot!(flatten(source), @"
    ; `sum` takes `{{int, int}, int}` as 3 values
    noinline fn sum(p: int, p#2: int, p#3: int) -> int =
      let t = add[int](p, p#2)
      let result = add[int](t, p#3)
      return result
    sum(1, 2, 3)
    ");
}

#[test]
fn a_wide_tuple_stays_whole() {
    let source = "
        noinline fn last(p: {int, int, int, int, int, int, int, int, int}) = p.8
        last({1, 2, 3, 4, 5, 6, 7, 8, 9})";
    assert_snapshot!(flatten(source), @"
    ; `last` takes `{int, int, int, int, int, int, int, int, int}` whole: it has more than 8 fields
    noinline fn last(p: {int, int, int, int, int, int, int, int, int}) -> int =
      let result = p.8
      return result
    let t = {1, 2, 3, 4, 5, 6, 7, 8, 9}
    last(t)
    ");
}

#[test]
fn a_caller_that_wants_the_tuple_rebuilds_it() {
    let source = "
        tfn id[a] = fn(x: a) => x
        fn f(x: int) = ref.new(id[{int, int}]({x, x}))
        ref.get(f(1)).0";
    assert_snapshot!(derive_and_flatten(source), @"
    ; `id` loses `'a`: always used at `{int, int}` (<text>:3:32)
    fn id(x: int, x#2: int) -> (int, int) =
      let x#3 = {x, x#2}
      let field = x#3.0
      let field#2 = x#3.1
      return field, field#2
    fn f(x: int) -> ref {int, int} =
      let t = {x, x}
      let field = t.0
      let field#2 = t.1
      let t#2, t#3 = id(field, field#2)
      let t#4 = {t#2, t#3}
      let result = ref.new[{int, int}](t#4)
      return result
    let t = f(1)
    let t#2 = ref.get[{int, int}](t)
    let result = t#2.0
    return result
    ");
}

#[test]
fn a_call_of_an_unknown_function_passes_no_tuple() {
    let source = "
        noinline fn apply(f: fn({int, int}) -> int, x: int) = f({x, x})
        return apply(fn(p: {int, int}) => add(p.0, p.1), 1), apply(fn(p: {int, int}) => p.0, 2)";
    assert_snapshot!(flatten(source), @"
    ; `t` takes `{int, int}` as 2 values
    ; `t` takes `{int, int}` as 2 values
    noinline fn apply(f: fn(int, int) -> int, x: int) -> int = f(x, x)
    fn t(p: int, p#2: int) -> int =
      let result = add[int](p, p#2)
      return result
    let t#2 = apply(t, 1)
    fn t(p: int, p#2: int) -> int = return p
    let t#3 = apply(t, 2)
    return t#2, t#3
    ");
}

#[test]
fn a_function_that_escapes_gets_a_wrapper() {
    let source = "
        noinline fn sum(p: {int, int}) = add(p.0, p.1)
        return sum({1, 2}), sum";
    assert_snapshot!(flatten(source), @"
    ; `sum` takes `{int, int}` as 2 values
    ; `sum` takes `{int, int}` whole: shared code can see it
    noinline fn sum(p: int, p#2: int) -> int =
      let result = add[int](p, p#2)
      return result
    fn sum#2(p: {int, int}) -> int =
      let field = p.0
      let field#2 = p.1
      sum(field, field#2)
    let t = sum(1, 2)
    return t, sum#2
    ");
}

#[test]
fn a_tuple_that_the_callee_stores_stays_whole() {
    let source = "
        let cell = ref.new({0, 0})
        noinline fn keep(p: {int, int}) = ref.set(cell, p)
        noinline fn f(x: int) = keep({x, x})
        f(1)";
    assert_snapshot!(flatten(source), @"
    ; `keep` takes `{int, int}` whole: it would have to be built again
    let t = {0, 0}
    let cell = ref.new[{int, int}](t)
    noinline fn keep(p: {int, int}) -> () =
      do ref.set[{int, int}](cell, p)
      return
    noinline fn f(x: int) -> () =
      let t = {x, x}
      keep(t)
    f(1)
    ");
}

#[test]
fn a_tuple_that_is_loaded_and_returned_stays_whole() {
    let source = "
        let cell = ref.new({0, 0})
        noinline fn load() = ref.get(cell)
        do ref.set(cell, load())
        load().0";
    assert_snapshot!(flatten(source), @"
    ; `load` returns `{int, int}` whole: it is never built just to be passed
    let t = {0, 0}
    let cell = ref.new[{int, int}](t)
    noinline fn load() -> {int, int} =
      let result = ref.get[{int, int}](cell)
      return result
    let t = load()
    do ref.set[{int, int}](cell, t)
    let t = load()
    let result = t.0
    return result
    ");
}

#[test]
fn a_type_that_shared_code_can_see_stays() {
    let source = r#"
        tfn apply[a: box] = fn(f: fn({a, a}) -> a, x: a) => f({x, x})
        return apply[string](fn(p: {string, string}) => p.0, "s"), apply[{int}]"#;
    assert_snapshot!(flatten(source), @r#"
    ; `t` takes `{string, string}` whole: shared code can see it
    tfn apply[a: box] = fn(f: fn({a, a}) -> a, x: a) -> a =>
      let t = {x, x}
      f(t)
    fn t(p: {string, string}) -> string =
      let result = p.0
      return result
    let t#2 = apply[string]
    let t#3 = t#2(t, "s")
    let t = apply[{int}]
    return t#3, t
    "#);
}

#[test]
fn a_tuple_that_a_loop_stores_only_at_its_end_is_flattened() {
    let source = "
        let cell = ref.new({0, 0})
        fn count(p: {int, int}) -> () = if eq(p.0, 0) then ref.set(cell, p) else count({sub(p.0, 1), p.1})
        count({3, 4})";
    assert_snapshot!(flatten(source), @"
    ; `count` takes `{int, int}` as 2 values
    let t = {0, 0}
    let cell = ref.new[{int, int}](t)
    fn count(p: int, p#2: int) -> () =
      let p#3 = {p, p#2}
      if eq[int](p, 0) then
        do ref.set[{int, int}](cell, p#3)
        return
      else
        let t = sub[int](p, 1)
        count(t, p#2)
    count(3, 4)
    ");
}

#[test]
fn a_loop_that_stores_one_tuple_many_times_keeps_it_whole() {
    let source = "
        let cell = ref.new({0, 0})
        fn fill(p: {int, int}, n: int) -> () = if eq(n, 0) then return else do ref.set(cell, p)  fill(p, sub(n, 1))
        noinline fn f(x: int) = fill({x, x}, 3)
        f(1)";
    assert_snapshot!(flatten(source), @"
    ; `fill` takes `{int, int}` whole: it would have to be built again
    let t = {0, 0}
    let cell = ref.new[{int, int}](t)
    fn fill(p: {int, int}, n: int) -> () =
      if eq[int](n, 0) then return
      else
        do ref.set[{int, int}](cell, p)
        let t = sub[int](n, 1)
        fill(p, t)
    noinline fn f(x: int) -> () =
      let t = {x, x}
      fill(t, 3)
    f(1)
    ");
}
