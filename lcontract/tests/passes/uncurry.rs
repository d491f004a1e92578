use flint_lcontract::{Contract, Uncurry};
use insta::assert_snapshot;

#[track_caller]
fn uncurry(source: &str) -> String {
    crate::run(&[&Uncurry, &Contract], source)
}

#[test]
fn a_full_application_makes_no_closure() {
    let source = "
        fn gcd(a: int) -> fn(int) -> int = fn(b: int) => if eq(b, 0) then a else let g = gcd(b)  g(mod(a, b))
        let g = gcd(12)
        g(18)";
    assert_snapshot!(uncurry(source), @"
    ; `gcd` takes its 2 curried arguments at once
    fn gcd(a: int, b: int) -> int =
      if eq[int](b, 0) then return a
      else
        let t = mod[int](a, b)
        gcd(b, t)
    gcd(12, 18)
    ");
}

#[test]
fn a_partial_application_and_an_escape_get_closures() {
    let source = "
        fn plus(a: int) = fn(b: int) => add(a, b)
        let next = plus(1)
        return next(2), plus(3), plus";
    assert_snapshot!(uncurry(source), @"
    ; `plus` takes its 2 curried arguments at once
    fn plus(a: int, b: int) -> int =
      let result = add[int](a, b)
      return result
    fn plus#2(a: int) -> fn(int) -> int =
      fn plus#2(b: int) -> int = plus(a, b)
      return plus#2
    let t = plus(1, 2)
    fn plus#3(b: int) -> int = plus(3, b)
    return t, plus#3, plus#2
    ");
}

#[test]
fn a_function_that_works_before_its_next_argument_stays() {
    let source = "
        fn staged(a: int) = let cell = ref.new(a)  fn(b: int) => add(ref.get(cell), b)
        let f, g = staged(1), staged(3)
        return f(2), g(4)";
    assert_snapshot!(uncurry(source), @"
    fn staged(a: int) -> fn(int) -> int =
      let cell = ref.new[int](a)
      fn result(b: int) -> int =
        let t = ref.get[int](cell)
        let result = add[int](t, b)
        return result
      return result
    let t = staged(1)
    let t#2 = staged(3)
    let t#3 = t(2)
    let t = t#2(4)
    return t#3, t
    ");
}

#[test]
fn a_partial_application_does_not_hold_an_ignored_argument() {
    let source = "
        fn second(ignored: string) = fn(b: int) => b
        let later = second(\"large\")
        return later(1), later(2)";
    assert_snapshot!(uncurry(source), @"
    ; `second` takes its 2 curried arguments at once
    fn second(b: int) -> int = return b
    let t = second(1)
    let t#2 = second(2)
    return t, t#2
    ");
}
