use flint_cps::{Sink, Unbox};
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn a_loop_builds_its_record_only_on_the_way_out() {
    let source = "
        function f(n: i64, g: word) -> word
            first: word = allocate {0: n, 8: 1}
            jump k1(first)
          k1(pair: word):
            a: i64 = select [pair]
            b: i64 = select [pair + 8]
            if a < b then k2 else k3
          k2:
            c: i64 = add(a, b)
            next: word = allocate {0: b, 8: c}
            jump k1(next)
          k3:
            return (pair)";
    assert_snapshot!(run(&[&Unbox, &Sink], source), @"
    ; `pair` is passed as its fields: 2
    ; `pair` is allocated only on the paths that use it
    function f(n: i64, g: word) -> word
        jump k1(n, 1)
      k1(pair: i64, pair.2: i64):
        if pair < pair.2 then k2 else k3
      k2:
        c: i64 = add(pair, pair.2)
        jump k1(pair.2, c)
      k3:
        pair.3: word = allocate {0: pair, 8: pair.2}
        return (pair.3)
    ");
}

#[test]
fn a_record_that_the_loop_stores_keeps_its_box() {
    let source = "
        function f(n: i64, g: word) -> word
            first: word = allocate {0: n, 8: 1}
            jump k1(first)
          k1(pair: word):
            a: i64 = select [pair]
            b: i64 = select [pair + 8]
            if a < b then k2 else k3
          k2:
            c: i64 = add(a, b)
            store [g], pair barrier
            next: word = allocate {0: b, 8: c}
            jump k1(next)
          k3:
            return (pair)";
    assert_snapshot!(keeps(&Unbox, source), @"; `pair` keeps its box: it is needed whole");
}

#[test]
fn a_record_from_outside_is_taken_apart_on_the_way_in() {
    let source = "
        function f(given: word product) -> i64
            jump k1(given)
          k1(pair: word product):
            a: i64 = select [pair]
            if a < 100 then k2 else k3
          k2:
            b: i64 = add(a, a)
            next: word = allocate {0: b}
            jump k1(next)
          k3:
            return (a)";
    assert_snapshot!(run(&[&Unbox], source), @"
    ; `pair` is passed as its fields: 1
    function f(given: word) -> i64
        t: i64 = select [given]
        jump k1(t)
      k1(pair: i64):
        if pair < 100 then k2 else k3
      k2:
        b: i64 = add(pair, pair)
        jump k1(b)
      k3:
        return (pair)
    ");
}

#[test]
fn different_constructors_keep_their_boxes() {
    let source = "
        function f(x: i64) -> i64
            if x < 0 then k1 else k2
          k1:
            left: word = allocate {0: x}
            jump k3(left)
          k2:
            right: word = allocate {0: x} | 1
            jump k3(right)
          k3(either: word):
            switch pointer_tag either {0: k4, 1: k5}
          k4:
            return (0)
          k5:
            return (1)";
    assert_snapshot!(keeps(&Unbox, source), @"");
}

fn last_positive(exit: &str) -> String {
    format!(
        "function f(n: i64) -> word
            jump again(n, #1)
          again(i: i64, found: word):
            if i <u 3 then step else done
          step:
            some: word = allocate {{0: i}}
            j: i64 = add(i, 1)
            jump again(j, some)
          done:
            if found is immediate then none else present
          none:
            return (#1)
          present:
            {exit}\n"
    )
}

#[test]
fn an_option_travels_as_a_marker_and_its_field() {
    let exit = "x: i64 = select [found]\n pair: word = allocate {0: x, 8: n}\n return (pair)";
    assert_snapshot!(run(&[&Unbox], &last_positive(exit)), @"
    ; `found` is passed as its fields: 1
    function f(n: i64) -> word
        jump k1(n, #1, 0)
      k1(i: i64, found: word, found.2: i64):
        if i <u 3 then k2 else k3
      k2:
        j: i64 = add(i, 1)
        jump k1(j, #0, i)
      k3:
        if found is immediate then k4 else k5
      k4:
        return (#1)
      k5:
        pair: word = allocate {0: found.2, 8: n}
        return (pair)
    ");
}

#[test]
fn an_option_that_is_needed_whole_keeps_its_box() {
    assert_snapshot!(keeps(&Unbox, &last_positive("return (found)")), @"; `found` keeps its box: it is needed whole");
}
