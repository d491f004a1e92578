use flint_cps::Exceptions;
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn a_near_exception_is_returned_and_its_handler_goes() {
    let source = "
        function first(list: word) -> i64
            if list is immediate then k1 else k2
          k1:
            raise @Stop
          k2:
            x: i64 = select [list + 8]
            return (x)

        function f(list: word) -> i64
            call first(list) to k1 handler k2
          k1(y: i64):
            return (y)
          k2(e: word):
            return (0)";
    assert_snapshot!(run(&[&Exceptions], source), @"
    ; `first` returns its exceptions: a handler is close by
    function first(list: word) -> i64, word
        if list is immediate then k1 else k2
      k1:
        return (0, @Stop)
      k2:
        x: i64 = select [list + 8]
        return (x, #1)

    function f(list: word) -> i64
        call first(list) to k1
      k1(y: i64, t: word):
        if t is immediate then k2 else k3
      k2:
        return (y)
      k3 cold:
        return (0)
    ");
}

#[test]
fn a_check_still_raises_so_the_handler_stays() {
    let source = "
        function first(list: word) -> i64
            if list is immediate then k1 else k2
          k1:
            raise @Stop
          k2:
            x: i64 = select [list + 8]
            checked x + 1 to k3 overflow k4
          k3(y: i64):
            return (y)
          k4 cold:
            raise @Failure

        function f(list: word) -> i64
            call first(list) to k1 handler k2
          k1(y: i64):
            return (y)
          k2(e: word):
            return (0)

        function unguarded(list: word) -> i64
            call first(list) to k1
          k1(y: i64):
            z: i64 = not(y)
            return (z)";
    assert_snapshot!(run(&[&Exceptions], source), @"
    ; `first` returns its exceptions: a handler is close by
    function first(list: word) -> i64, word
        if list is immediate then k1 else k2
      k1:
        return (0, @Stop)
      k2:
        x: i64 = select [list + 8]
        checked x + 1 to k3 overflow k4
      k3(y: i64):
        return (y, #1)
      k4 cold:
        raise @Failure

    function f(list: word) -> i64
        call first(list) to k1 handler k4
      k1(y: i64, t: word):
        if t is immediate then k2 else k3
      k2:
        return (y)
      k3 cold:
        return (0)
      k4(e: word):
        return (0)

    function unguarded(list: word) -> i64
        call first(list) to k1
      k1(y: i64, t: word):
        if t is immediate then k2 else k3
      k2:
        z: i64 = not(y)
        return (z)
      k3 cold:
        reraise t
    ");
}

#[test]
fn an_unknown_tail_call_fixes_the_convention() {
    let source = "
        function first(list: word) -> i64
            if list is immediate then k1 else k2
          k1:
            raise @Stop
          k2:
            x: i64 = select [list + 8]
            tail ?(x) with list

        function f(list: word) -> i64
            call first(list) to k1 handler k2
          k1(y: i64):
            return (y)
          k2(e: word):
            return (0)";
    assert_snapshot!(keeps(&Exceptions, source), @"");
}

#[test]
fn a_handler_that_only_cleans_up_is_no_reason() {
    let source = "
        function fail() -> i64
            raise @Stop

        function f(r: word) -> i64
            call fail() to k1 handler k2
          k1(y: i64):
            return (y)
          k2(e: word):
            store [r], 0
            raise e";
    assert_snapshot!(keeps(&Exceptions, source), @"");
}
