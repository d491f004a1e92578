use flint_cps::Sink;
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn each_arm_gets_what_it_uses() {
    let source = "
        function f(x: i64, c: word) -> word
            inner: word = allocate {0: x}
            pair: word = allocate {0: inner, 8: c}
            g: word = select [c + 8]
            switch bits x {0: k1, 1: k2, _: k3}
          k1:
            return (pair)
          k2:
            raise pair
          k3:
            tail ?(x) with g";
    assert_snapshot!(run(&[&Sink], source), @"
    ; `inner` is allocated only on the paths that use it
    ; `pair` is allocated only on the paths that use it
    function f(x: i64, c: word) -> word
        switch bits x {0: k1, 1: k2, _: k3}
      k1:
        inner: word = allocate {0: x}
        pair: word = allocate {0: inner, 8: c}
        return (pair)
      k2:
        inner.2: word = allocate {0: x}
        pair.2: word = allocate {0: inner.2, 8: c}
        raise pair.2
      k3:
        g: word = select [c + 8]
        tail ?(x) with g
    ");
}

#[test]
fn a_load_does_not_keep_its_record_alive_across_a_call() {
    let source = "
        function f(pair: word, g: word) -> word
            small: word = select [pair]
            call ?() with g to k1
          k1:
            return (small)";
    assert_snapshot!(keeps(&Sink, source), @"");
}

#[test]
fn a_load_passes_a_call_if_its_record_is_alive_anyway() {
    let source = "
        function f(pair: word, g: word) -> word, word
            small: word = select [pair]
            call ?() with g to k1
          k1:
            return (small, pair)";
    assert_snapshot!(run(&[&Sink], source), @"
    function f(pair: word, g: word) -> word, word
        call ?() with g to k1
      k1:
        small: word = select [pair]
        return (small, pair)
    ");
}

#[test]
fn nothing_enters_a_loop_or_passes_a_store_that_it_reads() {
    let source = "
        function f(x: i64, r: word) -> word
            old: word = load [r]
            box: word = allocate {0: x}
            jump k1
          k1:
            if x < 0 then k2 else k3
          k2:
            store [r], box barrier
            jump k1
          k3:
            return (old)";
    assert_snapshot!(keeps(&Sink, source), @"");
}
