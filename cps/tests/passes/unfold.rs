use flint_cps::Unfold;
use insta::assert_snapshot;

use crate::{keeps, run};

/// A function that calls itself on `n - 1`, and goes on with `rest`.
fn recursion(leaf: &str, rest: &str) -> String {
    format!(
        "function f(n: i64) -> i64
            jump again(n)
          again(m: i64):
            low: i64 = and(m, 3)
            if low == 0 then leaf else inner
          leaf:
            {leaf}
            return (m)
          inner:
            less: i64 = sub(m, 1)
            call f(less) to after
          after(x: i64):
            {rest}\n"
    )
}

#[test]
fn a_call_in_a_loop_gets_the_base_case() {
    assert_snapshot!(run(&[&Unfold], &recursion("", "jump again(x)")), @"
    ; `f` has its base cases copied to its recursive calls
    function f(n: i64) -> i64
        jump k1(n)
      k1(m: i64):
        low: i64 = and(m, 3)
        if low == 0 then k2 else k3
      k2:
        return (m)
      k3:
        less: i64 = sub(m, 1)
        low.2: i64 = and(less, 3)
        if low.2 == 0 then k4 else k5
      k4:
        jump k1(less)
      k5:
        call f(less) to k6
      k6(x: i64):
        jump k1(x)
    ");
}

#[test]
fn a_small_function_takes_in_its_own_body() {
    let source = "
        function f(t: word) -> i64
            if t is immediate then leaf else node
          leaf:
            return (1)
          node:
            left: word = select [t]
            right: word = select [t + 8]
            call f(left) to between
          between(x: i64):
            call f(right) to after
          after(y: i64):
            sum: i64 = add(x, y)
            return (sum)";
    let unfolded = run(&[&Unfold], source);
    assert!(unfolded.contains("`f` has its body copied to its recursive calls"), "{unfolded}");
    // Its own test, one for each child, and one for each grandchild.
    assert_eq!(unfolded.matches("is immediate").count(), 7, "{unfolded}");
    assert_eq!(unfolded.matches("call f(").count(), 4, "{unfolded}");
}

#[test]
fn one_call_at_a_time_stays() {
    keeps(&Unfold, &recursion("", "y: i64 = add(x, 1)\n return (y)"));
}

#[test]
fn a_base_case_with_an_effect_stays() {
    keeps(&Unfold, &recursion("status: i64 = sys.close(m)", "jump again(x)"));
}
