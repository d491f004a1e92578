use flint_cps::Peel;
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn a_bounds_check_and_its_load_leave_the_loop() {
    let source = "
        function f(a: word, k: i64, r: word) -> i64
            jump k1(0, 0)
          k1(i: i64, sum: i64):
            if i < 100 then k2 else k4
          k2:
            n: i64 = select [a]
            if k <u n then k3 else k5
          k3:
            x: i64 = load [a + k * 8 + 8]
            more: i64 = sub(x, sum)
            j: i64 = add(i, 1)
            jump k1(j, more)
          k4:
            return (sum)
          k5:
            raise @Failure";
    assert_snapshot!(run(&[&Peel], source), @"
    ; the loop over `i` is peeled: 3 operations are invariant
    function f(a: word, k: i64, r: word) -> i64
        n: i64 = select [a]
        if k <u n then k1 else k5
      k1:
        x: i64 = load [a + k * 8 + 8]
        jump k2(1, x)
      k2(i: i64, sum: i64):
        if i < 100 then k3 else k4
      k3:
        more: i64 = sub(x, sum)
        j: i64 = add(i, 1)
        jump k2(j, more)
      k4:
        return (sum)
      k5:
        raise @Failure
    ");
    let sum = source.replace("sub(x, sum)", "add(x, sum)");
    assert_snapshot!(keeps(&Peel, &sum), @"; the loop over `i` is not peeled: it will be vectorised");
}

#[test]
fn a_load_stays_in_a_loop_that_may_change_it() {
    let source = "
        function f(a: word, k: i64, r: word) -> i64
            jump k1(0, 0)
          k1(i: i64, sum: i64):
            if i < 100 then k2 else k4
          k2:
            n: i64 = select [a]
            if k <u n then k3 else k5
          k3:
            x: i64 = load [a + k * 8 + 8]
            more: i64 = sub(x, sum)
            j: i64 = add(i, 1)
            store [r + i * 8 + 8], more
            jump k1(j, more)
          k4:
            return (sum)
          k5:
            raise @Failure";
    assert_snapshot!(run(&[&Peel], source), @"
    ; the loop over `i` is peeled: 2 operations are invariant
    function f(a: word, k: i64, r: word) -> i64
        n: i64 = select [a]
        if k <u n then k1 else k5
      k1:
        x: i64 = load [a + k * 8 + 8]
        store [r + 0 * 8 + 8], x
        jump k2(1, x)
      k2(i: i64, sum: i64):
        if i < 100 then k3 else k4
      k3:
        x.2: i64 = load [a + k * 8 + 8]
        more: i64 = sub(x.2, sum)
        j: i64 = add(i, 1)
        store [r + i * 8 + 8], more
        jump k2(j, more)
      k4:
        return (sum)
      k5:
        raise @Failure
    ");
}

#[test]
fn a_loop_with_a_call_is_not_copied() {
    let source = "
        function f(a: word, k: i64, r: word) -> i64
            jump k1(0, 0)
          k1(i: i64, sum: i64):
            if i < 100 then k2 else k4
          k2:
            n: i64 = select [a]
            if k <u n then k3 else k5
          k3:
            x: i64 = load [a + k * 8 + 8]
            more: i64 = sub(x, sum)
            j: i64 = add(i, 1)
            call ?() with r to after
          after:
            jump k1(j, more)
          k4:
            return (sum)
          k5:
            raise @Failure";
    assert_snapshot!(keeps(&Peel, source), @"; the loop over `i` is not peeled: it makes a call");
}

#[test]
fn a_first_iteration_that_is_an_edge_is_copied() {
    let remark = |test: &str| {
        let source = format!(
            "function f(a: word) -> i64
                jump k1(0, 0)
              k1(i: i64, sum: i64):
                if i < 3 then k2 else k6
              k2:
                j: i64 = add(i, 1)
                if {test} then k3 else k4
              k3:
                x: i64 = load [a + i * 8 + 8]
                jump k5(x)
              k4:
                jump k5(0)
              k5(y: i64):
                more: i64 = add(sum, y)
                jump k1(j, more)
              k6:
                return (sum)"
        );
        run(&[&Peel], &source).lines().next().unwrap_or_default().to_owned()
    };
    assert_snapshot!(remark("1 < j"), @"; the loop over `i` is peeled: its first iteration is an edge");
    assert_snapshot!(remark("j < 3"), @"; the loop over `i` is peeled: its first 2 iterations are an edge");
    assert!(remark("j < 1").contains("is not peeled"));
    assert!(remark("j < 50").contains("is not peeled"));
}
