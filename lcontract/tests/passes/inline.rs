use flint_lcontract::{Contract, Inline};
use insta::assert_snapshot;

#[track_caller]
fn inline(source: &str) -> String {
    crate::run(&[&Inline, &Contract], source)
}

#[test]
fn a_small_function_is_copied_to_each_call() {
    let source = "
        fn square(x: int) = mul(x, x)
        fn f(x: int) = square(square(x))
        return f, square";
    assert_snapshot!(inline(source), @"
    ; `square` (line 2) is inlined: it costs 1, within the budget of 17
    ; `square` (line 2) is inlined: it costs 1, within the budget of 17
    fn square(x: int) -> int =
      let result = mul[int](x, x)
      return result
    fn f(x: int) -> int =
      let result = mul[int](x, x)
      let result#2 = mul[int](result, result)
      return result#2
    return f, square
    ");
}

#[test]
fn a_known_function_argument_is_inlined_in_the_copy() {
    let source = "
        fn twice(g: fn(int) -> int, x: int) = g(g(x))
        fn next(x: int) = add(x, 1)
        fn f(n: int) = twice(next, n)
        return f, twice";
    assert_snapshot!(inline(source), @"
    ; `next` (line 3) is inlined: it costs 1, within the budget of 17
    ; `next` (line 3) is inlined: it costs 1, within the budget of 17
    ; `twice` (line 2) is inlined: it costs 6, within the budget of 18
    fn twice(g: fn(int) -> int, x: int) -> int =
      let t = g(x)
      g(t)
    fn f(n: int) -> int =
      let result = add[int](n, 1)
      let result#2 = add[int](result, 1)
      return result#2
    return f, twice
    ");
}

#[test]
fn recursive_and_marked_functions_stay() {
    let source = "
        fn down(n: int) -> int = if eq(n, 0) then 0 else down(sub(n, 1))
        noinline fn marked(x: int) = add(x, 1)
        return down(marked(1)), down(marked(2))";
    assert_snapshot!(inline(source), @"
    ; `down` (line 2) is not inlined: it is recursive
    ; `marked` (line 3) is not inlined: it is marked `noinline`
    ; `down` (line 2) is not inlined: it is recursive
    ; `marked` (line 3) is not inlined: it is marked `noinline`
    fn down(n: int) -> int =
      if eq[int](n, 0) then return 0
      else
        let t = sub[int](n, 1)
        down(t)
    noinline fn marked(x: int) -> int =
      let result = add[int](x, 1)
      return result
    let t = marked(1)
    let t#2 = down(t)
    let t = marked(2)
    let t#3 = down(t)
    return t#2, t#3
    ");
}

#[test]
fn a_copy_under_a_binder_gets_its_types_shifted() {
    let source = "
        tfn outer[a] =
          fn wrap(x: a) = {x}
          tfn inner[b] = fn(x: a, y: b) => {wrap(x), y}
          return inner, wrap
        return outer";
    assert_snapshot!(inline(source), @"
    ; `wrap` (line 3) is inlined: it costs 2, within the budget of 17
    tfn outer[a] =
      fn wrap(x: a) -> {a} =
        let result = {x}
        return result
      tfn inner[b] = fn(x: a, y: b) -> {{a}, b} =>
        let result = {x}
        let result#2 = {result, y}
        return result#2
      return inner, wrap
    return outer
    ");
}
