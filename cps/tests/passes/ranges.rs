use flint_cps::Ranges;
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn a_loop_over_an_array_needs_no_checks() {
    let source = "
        function f(a: word, start: i64)
            n: i64 length = select [a]
            jump k1(0)
          k1(i: i64):
            if i < n then k2 else k5
          k2:
            if i <u n then k3 else k6
          k3:
            store [a + i * 8 + 8], 0
            checked i + 1 to k4 overflow k6
          k4(j: i64):
            jump k1(j)
          k5:
            return ()
          k6:
            raise @Failure";
    assert_snapshot!(run(&[&Ranges], source), @"
    ; `i` is always in bounds
    ; `j` cannot overflow
    function f(a: word, start: i64)
        n: i64 = select [a]
        jump k1(0)
      k1(i: i64):
        if i < n then k2 else k3
      k2:
        store [a + i * 8 + 8], 0
        j: i64 = add(i, 1)
        jump k1(j)
      k3:
        return ()
    ");
}

#[test]
fn a_loop_that_goes_one_too_far_keeps_its_bounds_check() {
    let source = "
        function f(a: word, start: i64)
            n: i64 length = select [a]
            jump k1(0)
          k1(i: i64):
            if i <= n then k2 else k5
          k2:
            if i <u n then k3 else k6
          k3:
            store [a + i * 8 + 8], 0
            checked i + 1 to k4 overflow k6
          k4(j: i64):
            jump k1(j)
          k5:
            return ()
          k6:
            raise @Failure";
    assert_snapshot!(run(&[&Ranges], source), @"
    ; `j` cannot overflow
    function f(a: word, start: i64)
        n: i64 = select [a]
        jump k1(0)
      k1(i: i64):
        if i <= n then k2 else k5
      k2:
        if i <u n then k3 else k4
      k3:
        store [a + i * 8 + 8], 0
        j: i64 = add(i, 1)
        jump k1(j)
      k4:
        raise @Failure
      k5:
        return ()
    ");
}

#[test]
fn a_loop_that_may_start_below_zero_keeps_its_bounds_check() {
    let source = "
        function f(a: word, start: i64)
            n: i64 length = select [a]
            jump k1(start)
          k1(i: i64):
            if i < n then k2 else k5
          k2:
            if i <u n then k3 else k6
          k3:
            store [a + i * 8 + 8], 0
            checked i + 1 to k4 overflow k6
          k4(j: i64):
            jump k1(j)
          k5:
            return ()
          k6:
            raise @Failure";
    assert_snapshot!(run(&[&Ranges], source), @"
    ; `j` cannot overflow
    function f(a: word, start: i64)
        n: i64 = select [a]
        jump k1(start)
      k1(i: i64):
        if i < n then k2 else k5
      k2:
        if i <u n then k3 else k4
      k3:
        store [a + i * 8 + 8], 0
        j: i64 = add(i, 1)
        jump k1(j)
      k4:
        raise @Failure
      k5:
        return ()
    ");
}

#[test]
fn a_narrow_loop_downward_needs_no_checks() {
    let source = "
        function f(a: word)
            n: i64 length = select [a]
            count: i32 = sext(n)
            checked count - 1i32 to k1 overflow k7
          k1(last: i32):
            jump k2(last)
          k2(i: i32):
            if i < 0i32 then k6 else k3
          k3:
            index: i64 = sext(i)
            if index <u n then k4 else k7
          k4:
            store [a + index * 8 + 8], 0
            checked i - 1i32 to k5 overflow k7
          k5(j: i32):
            jump k2(j)
          k6:
            return ()
          k7:
            raise @Failure";
    assert_snapshot!(run(&[&Ranges], source), @"
    ; `last` cannot overflow
    ; `index` is always in bounds
    ; `j` cannot overflow
    function f(a: word)
        n: i64 = select [a]
        count: i32 = sext(n)
        last: i32 = sub(count, 1i32)
        jump k1(last)
      k1(i: i32):
        if i < 0i32 then k2 else k3
      k2:
        return ()
      k3:
        index: i64 = sext(i)
        store [a + index * 8 + 8], 0
        j: i32 = sub(i, 1i32)
        jump k1(j)
    ");
}

#[test]
fn a_loop_that_ends_at_equality_needs_no_checks() {
    let source = "
        function f(a: word, start: i64)
            n: i64 length = select [a]
            jump k1(0)
          k1(i: i64):
            if i == n then k5 else k2
          k2:
            if i <u n then k3 else k6
          k3:
            store [a + i * 8 + 8], 0
            checked i + 1 to k4 overflow k6
          k4(j: i64):
            jump k1(j)
          k5:
            return ()
          k6:
            raise @Failure";
    assert_snapshot!(run(&[&Ranges], source), @"
    ; `i` is always in bounds
    ; `j` cannot overflow
    function f(a: word, start: i64)
        n: i64 = select [a]
        jump k1(0)
      k1(i: i64):
        if i == n then k2 else k3
      k2:
        return ()
      k3:
        store [a + i * 8 + 8], 0
        j: i64 = add(i, 1)
        jump k1(j)
    ");
}

#[test]
fn a_counter_that_may_wrap_proves_nothing() {
    let source = "
        function f(a: word)
            n: i64 length = select [a]
            jump k1(0)
          k1(i: i64):
            if i < n then k2 else large
          k2:
            if i <u n then k3 else k5
          k3:
            store [a + i * 8 + 8], 0
            jump k4
          large:
            jump k4
          k4:
            j: i64 = add(i, 4611686018427387904)
            jump k1(j)
          k5:
            raise @Failure";
    assert_snapshot!(keeps(&Ranges, source), @"");
}

#[test]
fn masks_and_remainders_bound_their_results() {
    let source = "
        function f(byte: i8, x: i64) -> i64
            code: i64 = zext(byte)
            slot: i64 = mod(x, 10)
            checked code * slot to k1 overflow k3
          k1(product: i64):
            half: i64 = div(product, 2)
            if half <u 1148 then k2 else k3
          k2:
            if half <u 1147 then k4 else k3
          k3:
            raise @Failure
          k4:
            return (half)";
    assert_snapshot!(run(&[&Ranges], source), @"
    ; `product` cannot overflow
    ; `half` is always in bounds
    function f(byte: i8, x: i64) -> i64
        code: i64 = zext(byte)
        slot: i64 = mod(x, 10)
        product: i64 = mul(code, slot)
        half: i64 = udiv(product, 2)
        if half <u 1147 then k1 else k2
      k1:
        return (half)
      k2:
        raise @Failure
    ");
}
