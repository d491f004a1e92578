use flint_cps::Redundancy;
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn a_check_and_a_load_after_a_store_go() {
    let source = "
        function f(a: word, i: i64, x: f64, r: word) -> f64
            n: i64 = select [a]
            if i <u n then k1 else k3
          k1:
            store [a + i * 8 + 8], x
            store [r], 0.0f64
            m: i64 = select [a]
            if i <u m then k2 else k3
          k2:
            y: f64 = load [a + i * 8 + 8]
            return (y)
          k3:
            raise @Failure";
    assert_snapshot!(run(&[&Redundancy], source), @"
    function f(a: word, i: i64, x: f64, r: word) -> f64
        n: i64 = select [a]
        if i <u n then k1 else k2
      k1:
        store [a + i * 8 + 8], x
        store [r], 0.0f64
        return (x)
      k2:
        raise @Failure
    ");
}

#[test]
fn checked_arithmetic_and_switches_are_reused() {
    let source = "
        function f(x: i64, y: i64, v: word) -> i64
            checked x + y to k1 overflow k5
          k1(sum: i64):
            switch header_tag v {4: k2, _: k5}
          k2:
            checked y + x to k3 overflow k5
          k3(again: i64):
            switch header_tag v {4: k4, _: k5}
          k4:
            both: i64 = xor(sum, again)
            return (both)
          k5:
            raise @Failure";
    assert_snapshot!(run(&[&Redundancy], source), @"
    function f(x: i64, y: i64, v: word) -> i64
        checked x + y to k1 overflow k3
      k1(sum: i64):
        switch header_tag v {4: k2, _: k3}
      k2:
        both: i64 = xor(sum, sum)
        return (both)
      k3:
        raise @Failure
    ");
}

#[test]
fn a_store_that_may_alias_or_a_call_ends_what_is_known() {
    let source = "
        function f(r: word, s: word, g: word) -> i64, i64, i64
            a: i64 = load [r]
            store [s], 1
            b: i64 = load [r]
            call ?() with g to k1
          k1:
            c: i64 = load [r]
            return (a, b, c)";
    assert_snapshot!(keeps(&Redundancy, source), @"");
}

#[test]
fn a_store_later_in_a_loop_or_on_one_arm_counts() {
    let source = "
        function f(r: word, s: word) -> i64
            a: i64 = load [r]
            jump k1
          k1:
            b: i64 = load [r]
            if a < b then k2 else k3
          k2:
            store [s], a
            jump k4
          k3:
            jump k4
          k4:
            c: i64 = load [r]
            if c < a then k5 else k6
          k5:
            jump k1
          k6:
            return (c)";
    assert_snapshot!(keeps(&Redundancy, source), @"");
}

#[test]
fn what_one_arm_computes_is_unknown_to_the_other() {
    let source = "
        function f(x: i64) -> i64
            if x < 0 then k1 else k2
          k1:
            a: i64 = mul(x, x)
            return (a)
          k2:
            b: i64 = mul(x, x)
            return (b)";
    assert_snapshot!(keeps(&Redundancy, source), @"");
}

#[test]
fn a_big_integer_is_made_again_rather_than_kept() {
    let source = "
        function f(x: word, n: i64) -> word
            a: word = intinf.shl(x, n)
            b: word = intinf.shl(x, n)
            c: word = intinf.mul(a, b)
            return (c)";
    assert_snapshot!(keeps(&Redundancy, source), @"");
}
