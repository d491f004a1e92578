use flint_cps::Calls;
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn a_known_closure_is_called_directly_and_then_merged() {
    let source = "
        function f(x: i64, n: i64) -> i64
            adder: word = allocate {0: &add, 8: n}
            tail ?(x) with adder

        function add(x: i64) -> i64 closure self
            n: i64 = select [self + 8]
            y: i64 = add(x, n)
            return (y)";
    assert_snapshot!(run(&[&Calls], source), @"
    ; `add` is merged into its callers: it is no larger than a call
    function f(x: i64, n: i64) -> i64
        y: i64 = add(x, n)
        return (y)

    function add(x: i64) -> i64 closure self
        n: i64 = select [self + 8]
        y: i64 = add(x, n)
        return (y)
    ");
}

#[test]
fn a_merged_body_takes_the_handler_of_its_call() {
    let source = "
        function f(x: i64, g: word) -> i64
            call step(x, g) to k1 handler k2
          k1(y: i64):
            z: i64 = not(y)
            return (z)
          k2(e: word):
            return (0)

        function step(x: i64, g: word) -> i64
            checked x + 1 to k1 overflow k3
          k1(y: i64):
            checked y * y to k2 overflow k3
          k2(z: i64):
            tail ?(z) with g
          k3 cold:
            raise @Failure";
    assert_snapshot!(run(&[&Calls], source), @"
    ; `step` is merged into its callers: it is no larger than a call
    function f(x: i64, g: word) -> i64
        checked x + 1 to k1 overflow k6
      k1(y: i64):
        checked y * y to k2 overflow k5
      k2(z: i64):
        call ?(z) with g to k3 handler k4
      k3(y.2: i64):
        z.2: i64 = not(y.2)
        return (z.2)
      k4(e: word):
        return (0)
      k5 cold:
        return (0)
      k6 cold:
        return (0)

    function step(x: i64, g: word) -> i64
        checked x + 1 to k1 overflow k3
      k1(y: i64):
        checked y * y to k2 overflow k3
      k2(z: i64):
        tail ?(z) with g
      k3 cold:
        raise @Failure
    ");
}

#[test]
fn recursion_and_noinline_are_left_alone() {
    let source = "
        function f(x: i64) -> i64
            call spin(x) to k1
          k1(y: i64):
            tail same(y)

        function spin(x: i64) -> i64
            tail spin(x)

        function same(x: i64) -> i64 noinline
            return (x)";
    assert_snapshot!(keeps(&Calls, source), @"");
}
