use flint_lcontract::StaticArguments;
use insta::assert_snapshot;

#[track_caller]
fn static_arguments(source: &str) -> String {
    crate::run(&[&StaticArguments], source)
}

#[test]
fn a_function_that_is_passed_on_unchanged_leaves_the_loop() {
    let source = "
        fn repeat(g: fn(int) -> int, n: int) -> int = if eq(n, 0) then 0 else repeat(g, g(n))
        repeat(fn(x: int) => sub(x, 1), 3)";
    assert_snapshot!(static_arguments(source), @"
    ; `repeat` always passes itself the same function, so it becomes a loop
    fn repeat(g: fn(int) -> int, n: int) -> int =
      fn repeat(n: int) -> int =
        if eq[int](n, 0) then return 0
        else
          let t = g(n)
          repeat(t)
      repeat(n)
    fn t(x: int) -> int =
      let result = sub[int](x, 1)
      return result
    repeat(t, 3)
    ");
}

#[test]
fn functions_that_change_places_stay() {
    let source = "
        fn take_turns(g: fn(int) -> int, h: fn(int) -> int, n: int) -> int = take_turns(h, g, g(n))
        return take_turns";
    assert_snapshot!(static_arguments(source), @"
    fn take_turns(g: fn(int) -> int, h: fn(int) -> int, n: int) -> int =
      let t = g(n)
      take_turns(h, g, t)
    return take_turns
    ");
}
