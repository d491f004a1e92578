use flint_cps::Halts;
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn an_error_does_not_join_the_usual_path() {
    let source = "
        function f(i: i64, g: word) -> i64
            if i < 0 then k1 else k3
          k1:
            call report(g) to k2
          k2:
            jump k4
          k3:
            jump k4
          k4:
            j: i64 = not(i)
            return (j)

        function report(g: word)
            tail fail(g)

        function fail(g: word)
            raise @Failure";
    assert_snapshot!(run(&[&Halts], source), @"
    ; `report` never returns
    ; `fail` never returns
    function f(i: i64, g: word) -> i64
        if i < 0 then k1 else k3
      k1 cold:
        call report(g) to k2
      k2:
        unreachable
      k3:
        j: i64 = not(i)
        return (j)

    function report(g: word)
        tail fail(g)

    function fail(g: word)
        raise @Failure
    ");
}

#[test]
fn an_unknown_tail_call_may_return() {
    let source = "
        function f(i: i64, g: word) -> i64
            if i < 0 then k1 else k3
          k1:
            call report(g) to k2
          k2:
            jump k4
          k3:
            jump k4
          k4:
            j: i64 = not(i)
            return (j)

        function report(g: word)
            tail ?() with g

        function fail(g: word)
            raise @Failure";
    assert_snapshot!(keeps(&Halts, source), @"; `fail` never returns");
}
