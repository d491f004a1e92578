use flint_cps::Unroll;
use insta::assert_snapshot;

use crate::{keeps, run};

fn nest(bound: &str) -> String {
    format!(
        "function f(n: i64) -> i64
            jump outer(0, 1)
          outer(i: i64, total: i64):
            if i < n then start else done
          start:
            jump inner(1, total)
          inner(d: i64, product: i64):
            if d < {bound} then more else next
          more:
            grown: i64 = mul(product, i)
            mixed: i64 = add(grown, d)
            e: i64 = add(d, 1)
            jump inner(e, mixed)
          next:
            j: i64 = add(i, 1)
            jump outer(j, product)
          done:
            return (total)\n"
    )
}

#[test]
fn an_inner_loop_with_a_small_constant_count_is_written_out() {
    assert_snapshot!(run(&[&Unroll], &nest("3")), @"
    function f(n: i64) -> i64
        jump k1(0, 1)
      k1(i: i64, total: i64):
        if i < n then k2 else k3
      k2:
        grown: i64 = mul(total, i)
        mixed: i64 = add(grown, 1)
        grown.2: i64 = mul(mixed, i)
        mixed.2: i64 = add(grown.2, 2)
        j: i64 = add(i, 1)
        jump k1(j, mixed.2)
      k3:
        return (total)
    ");
}

#[test]
fn a_long_or_unknown_count_keeps_the_loop() {
    keeps(&Unroll, &nest("10"));
    keeps(&Unroll, &nest("n"));
}
