use flint_cps::Simplify;
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn known_records_and_tests_fold() {
    let source = "
        function f(x: i64) -> i64
            p: word = allocate {0: x, 8: 2} | 1
            jump k1(p, 0)
          k1(q: word, unused: i64):
            switch pointer_tag q {0: k2, 1: k3}
          k2:
            raise @Failure
          k3:
            n: i64 = select [q + 6]
            checked n * 3 to k4 overflow k2
          k4(six: i64):
            y: i64 = mul(six, x)
            return (y)";
    assert_snapshot!(run(&[&Simplify], source), @"
    function f(x: i64) -> i64
        y: i64 = mul(x, 6)
        return (y)
    ");
}

#[test]
fn a_constant_that_overflows_still_raises() {
    let source = "
        function f() -> i8
            checked 127i8 + 1i8 to k1 overflow k2
          k1(n: i8):
            return (n)
          k2 cold:
            raise @Failure";
    assert_snapshot!(run(&[&Simplify], source), @"
    function f() -> i8
        raise @Failure
    ");
}

#[test]
fn a_loop_loses_parameters_that_are_invariant_or_only_feed_themselves() {
    let source = "
        function f(n: i64) -> i64
            jump k1(0, n, 0)
          k1(i: i64, limit: i64, count: i64):
            if i < limit then k2 else k3
          k2:
            j: i64 = add(i, 1)
            more: i64 = add(count, 1)
            jump k1(j, limit, more)
          k3:
            return (i)";
    assert_snapshot!(run(&[&Simplify], source), @"
    function f(n: i64) -> i64
        jump k1(0)
      k1(i: i64):
        if i < n then k2 else k3
      k2:
        j: i64 = add(i, 1)
        jump k1(j)
      k3:
        return (i)
    ");
}

#[test]
fn a_call_that_only_returns_and_reraises_is_a_tail_call() {
    let source = "
        function f(g: word) -> i64
            call ?() with g to k1 handler k2
          k1(x: i64):
            jump k3(x)
          k2(e: word):
            raise e
          k3(y: i64):
            return (y)";
    assert_snapshot!(run(&[&Simplify], source), @"
    function f(g: word) -> i64
        tail ?() with g
    ");
}

#[test]
fn changes_of_width_merge_only_where_no_bits_are_lost() {
    let source = "
        function f(x: i32, y: i64) -> i32, i64
            wide: i64 = sext(x)
            back: i32 = sext(wide)
            narrow: i32 = sext(y)
            again: i64 = sext(narrow)
            return (back, again)";
    assert_snapshot!(run(&[&Simplify], source), @"
    function f(x: i32, y: i64) -> i32, i64
        narrow: i32 = sext(y)
        again: i64 = sext(narrow)
        return (x, again)
    ");
}

#[test]
fn refs_nans_and_unused_checks_stay() {
    let source = "
        function f(x: f64, g: word, n: i64) -> i64
            r: word = allocate mutable {0: 1}
            call ?(r) with g to k1
          k1:
            checked n + n to k2 overflow k4
          k2(unused: i64):
            if x == x then k3 else k4
          k3:
            y: i64 = load [r]
            return (y)
          k4:
            raise @Failure";
    assert_snapshot!(keeps(&Simplify, source), @"");
}

#[test]
fn a_hole_is_not_taken_for_what_fills_it() {
    let source = "
        function f(x: word) -> word
            cell: word = allocate mutable {0: #1}
            store [cell], x barrier
            tail: word = select [cell]
            return (tail)";
    assert_snapshot!(keeps(&Simplify, source), @"");
}

#[test]
fn a_load_of_the_wrong_kind_in_dead_code_does_not_fold() {
    let source = "
        function f(x: f64) -> word
            p: word = allocate {0: x}
            y: word = select [p]
            return (y)";
    assert_snapshot!(keeps(&Simplify, source), @"");
}

#[test]
fn a_switch_takes_in_the_one_after_its_default() {
    let source = "
        function f(x: i64) -> i64
            switch bits x {5: k1, _: k2}
          k1:
            return (1)
          k2:
            switch bits x {2: k3, 5: k4, _: k5}
          k3:
            return (2)
          k4:
            return (3)
          k5:
            return (4)";
    assert_snapshot!(run(&[&Simplify], source), @"
    function f(x: i64) -> i64
        switch bits x {2: k1, 5: k2, _: k3}
      k1:
        return (2)
      k2:
        return (1)
      k3:
        return (4)
    ");
}
