use flint_cps::Cells;
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn a_counter_becomes_a_parameter() {
    let source = "
        function f(n: i64) -> i64
            r: word = allocate mutable {0: 0}
            jump k1
          k1:
            i: i64 = load [r]
            if i < n then k2 else k3
          k2:
            j: i64 = add(i, 1)
            store [r], j
            jump k1
          k3:
            last: i64 = load [r]
            return (last)";
    assert_snapshot!(run(&[&Cells], source), @"
    ; `r` becomes a variable: it never leaves its function
    function f(n: i64) -> i64
        jump k1(0)
      k1(r: i64):
        if r < n then k2 else k3
      k2:
        j: i64 = add(r, 1)
        jump k1(j)
      k3:
        return (r)
    ");
}

#[test]
fn a_handler_sees_the_value_at_the_call_that_raised() {
    let source = "
        function f(g: word) -> i64
            r: word = allocate mutable {0: 1}
            call ?() with g to k1 handler k4
          k1:
            store [r], 2
            call ?() with g to k2 handler k3
          k2:
            return (0)
          k3(e: word):
            jump k5
          k4(e.2: word):
            jump k5
          k5:
            stage: i64 = load [r]
            twice: i64 = add(stage, stage)
            return (twice)";
    assert_snapshot!(run(&[&Cells], source), @"
    ; `r` becomes a variable: it never leaves its function
    function f(g: word) -> i64
        call ?() with g to k1 handler k4
      k1:
        call ?() with g to k2 handler k3
      k2:
        return (0)
      k3(e: word):
        jump k5(2)
      k4(e.2: word):
        jump k5(1)
      k5(r: i64):
        twice: i64 = add(r, r)
        return (twice)
    ");
}

#[test]
fn a_ref_in_a_ref_goes_too() {
    let source = "
        function f(x: i64) -> i64
            inner: word = allocate mutable {0: x}
            outer: word = allocate mutable {0: inner}
            same: word = load [outer]
            y: i64 = load [same]
            return (y)";
    assert_snapshot!(run(&[&Cells], source), @"
    ; `inner` becomes a variable: it never leaves its function
    ; `outer` becomes a variable: it never leaves its function
    function f(x: i64) -> i64
        return (x)
    ");
}

#[test]
fn a_ref_that_is_passed_on_stays() {
    let source = "
        function f(g: word) -> i64
            r: word = allocate mutable {0: 1}
            call ?(r) with g to k1
          k1:
            x: i64 = load [r]
            return (x)";
    assert_snapshot!(keeps(&Cells, source), @"; `r` stays in the heap: it is passed on or stored");
}

#[test]
fn refs_that_would_all_be_passed_on_many_edges_stay_once_the_budget_is_spent() {
    let each = |line: fn(usize) -> String| (0..400).map(line).collect::<String>();
    let source = [
        "function f(x: i64)\n".to_owned(),
        each(|n| format!("r{n}: word = allocate mutable {{0: 0}}\n")),
        each(|n| {
            format!(
                "if x == {n} then leave{n} else stay{n}\nleave{n}:\njump end\nstay{n}:\nstore [r{n}], x\n"
            )
        }),
        "jump end\nend:\n".to_owned(),
        each(|n| format!("v{n}: i64 = load [r{n}]\ns{n}: i64 = sys.close(v{n})\n")),
        "return ()".to_owned(),
    ];
    let output = run(&[&Cells], &source.concat());
    assert!(output.contains("; `r0` becomes a variable"));
    assert!(output.contains("; `r399` stays in the heap: it would be passed along too many jumps"));
}
