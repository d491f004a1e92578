use flint_cps::{Results, Thread};
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn an_option_is_returned_in_registers() {
    let source = "
        function half(n: i64) -> word
            odd: i64 = and(n, 1)
            if odd == 0 then k1 else k2
          k1:
            x: i64 = sar(n, 1)
            some: word = allocate {0: x}
            return (some)
          k2:
            return (#1)

        function f(n: i64, r: word) -> i64
            call half(n) to k1
          k1(found: word):
            if found is immediate then k2 else k3
          k2:
            return (n)
          k3:
            y: i64 = select [found]
            return (y)";
    assert_snapshot!(run(&[&Results, &Thread], source), @"
    ; `half` returns the fields of its result, and leaves the box to its callers
    ; the test after `found` is skipped on the paths that decide it: 2
    function half(n: i64) -> word, i64
        odd: i64 = and(n, 1)
        if odd == 0 then k1 else k2
      k1:
        x: i64 = sar(n, 1)
        return (#0, x)
      k2:
        return (#1, 0)

    function f(n: i64, r: word) -> i64
        call half(n) to k1
      k1(t: word, t.2: i64):
        if t is immediate then k2 else k3
      k2:
        return (n)
      k3:
        return (t.2)
    ");
}

#[test]
fn a_result_that_is_stored_keeps_its_box() {
    let source = "
        function half(n: i64) -> word
            odd: i64 = and(n, 1)
            if odd == 0 then k1 else k2
          k1:
            x: i64 = sar(n, 1)
            some: word = allocate {0: x}
            return (some)
          k2:
            return (#1)

        function f(n: i64, r: word) -> i64
            call half(n) to k1
          k1(found: word):
            store [r], found barrier
            if found is immediate then k2 else k3
          k2:
            return (n)
          k3:
            y: i64 = select [found]
            return (y)";
    assert_snapshot!(keeps(&Results, source), @"");
}

#[test]
fn a_function_that_escapes_keeps_its_convention() {
    let source = "
        function half(n: i64) -> word
            odd: i64 = and(n, 1)
            if odd == 0 then k1 else k2
          k1:
            x: i64 = sar(n, 1)
            some: word = allocate {0: x}
            return (some)
          k2:
            return (#1)

        function f(n: i64, r: word) -> i64
            call half(n) to k1
          k1(found: word):
            c: word = allocate {0: &half}
            store [r], c barrier
            if found is immediate then k2 else k3
          k2:
            return (n)
          k3:
            y: i64 = select [found]
            return (y)";
    assert_snapshot!(keeps(&Results, source), @"");
}
