use flint_cps::Holes;
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn map_becomes_a_loop() {
    let source = "
        function map(list: word) -> word closure self
            if list is immediate then k1 else k2
          k1:
            return (#1)
          k2:
            g: word = select [self + 8]
            x: word = select [list]
            rest: word = select [list + 8]
            call ?(x) with g to k3
          k3(y: word):
            call map(rest) with self to k4
          k4(others: word):
            cell: word = allocate {0: y, 8: others}
            return (cell)";
    assert_snapshot!(run(&[&Holes], source), @"
    ; `map` becomes a loop: it recurses under a constructor
    function map(list: word) -> word closure self
        if list is immediate then k1 else k2
      k1:
        return (#1)
      k2:
        g: word = select [self + 8]
        x: word = select [list]
        rest: word = select [list + 8]
        call ?(x) with g to k3
      k3(y: word):
        cell: word = allocate mutable {0: y, 8: #1}
        jump k4(rest, cell)
      k4(list.2: word, t: word):
        if list.2 is immediate then k5 else k6
      k5:
        store [t + 16 * 1 - 8], #1
        return (cell)
      k6:
        g.2: word = select [self + 8]
        x.2: word = select [list.2]
        rest.2: word = select [list.2 + 8]
        call ?(x.2) with g.2 to k7
      k7(y.2: word):
        cell.2: word = allocate mutable {0: y.2, 8: #1}
        store [t + 16 * 1 - 8], cell.2 barrier
        jump k4(rest.2, cell.2)
    ");
}

#[test]
fn holes_may_be_in_different_fields() {
    let source = "
        function rebuild(n: i64, g: word) -> word
            less: i64 = sub(n, 1)
            switch bits n {0: k1, 1: k2, _: k4}
          k1:
            tail ?() with g
          k2:
            call rebuild(less, g) to k3
          k3(left: word):
            node: word = allocate {0: left, 8: #1} | 1
            return (node)
          k4:
            call rebuild(less, g) to k5
          k5(right: word):
            inner: word = allocate {0: #1, 8: right} | 1
            outer: word = allocate {0: inner}
            return (outer)";
    assert_snapshot!(run(&[&Holes], source), @"
    ; `rebuild` becomes a loop: it recurses under a constructor
    function rebuild(n: i64, g: word) -> word
        less: i64 = sub(n, 1)
        switch bits n {0: k1, 1: k2, _: k3}
      k1:
        tail ?() with g
      k2:
        node: word = allocate mutable {0: #1, 8: #1} | 1
        jump k4(less, node, node, 6)
      k3:
        inner: word = allocate mutable {0: #1, 8: #1} | 1
        outer: word = allocate {0: inner}
        jump k4(less, outer, inner, 14)
      k4(n.2: i64, t: word, t.2: word, t.3: i64):
        less.2: i64 = sub(n.2, 1)
        switch bits n.2 {0: k5, 1: k7, _: k8}
      k5:
        call ?() with g to k6
      k6(t.4: word):
        store [t.2 + t.3 * 1 - 8], t.4 barrier
        return (t)
      k7:
        node.2: word = allocate mutable {0: #1, 8: #1} | 1
        store [t.2 + t.3 * 1 - 8], node.2 barrier
        jump k4(less.2, t, node.2, 6)
      k8:
        inner.2: word = allocate mutable {0: #1, 8: #1} | 1
        outer.2: word = allocate {0: inner.2}
        store [t.2 + t.3 * 1 - 8], outer.2 barrier
        jump k4(less.2, t, inner.2, 14)
    ");
}

#[test]
fn an_effect_after_the_call_keeps_its_place() {
    let source = "
        function map(list: word) -> word closure self
            if list is immediate then k1 else k2
          k1:
            return (#1)
          k2:
            g: word = select [self + 8]
            x: word = select [list]
            rest: word = select [list + 8]
            call ?(x) with g to k3
          k3(y: word):
            call map(rest) with self to k4
          k4(others: word):
            store [g], 1
            cell: word = allocate {0: y, 8: others}
            return (cell)";
    assert_snapshot!(keeps(&Holes, source), @"");
}

#[test]
fn a_result_that_is_used_twice_is_no_hole() {
    let source = "
        function map(list: word) -> word closure self
            if list is immediate then k1 else k2
          k1:
            return (#1)
          k2:
            g: word = select [self + 8]
            x: word = select [list]
            rest: word = select [list + 8]
            call ?(x) with g to k3
          k3(y: word):
            call map(rest) with self to k4
          k4(others: word):
            cell: word = allocate {0: others, 8: others}
            return (cell)";
    assert_snapshot!(keeps(&Holes, source), @"");
}
