use flint_cps::Thread;
use insta::assert_snapshot;

use crate::{keeps, run};

#[test]
fn an_option_is_never_built() {
    let source = "
        function f(x: i64) -> i64
            if x < 0 then k1 else k2
          k1:
            jump k3(#1)
          k2:
            some: word = allocate {0: x}
            jump k3(some)
          k3(option: word):
            if option is immediate then k4 else k5
          k4:
            return (0)
          k5:
            y: i64 = select [option]
            return (y)";
    assert_snapshot!(run(&[&Thread], source), @"
    ; the test after `option` is skipped on the paths that decide it: 2
    function f(x: i64) -> i64
        if x < 0 then k1 else k2
      k1:
        return (0)
      k2:
        return (x)
    ");
}

#[test]
fn a_later_join_still_sees_the_parameter() {
    let source = "
        function f(x: i64, given: i8, r: word) -> i8
            if x < 0 then k1 else k2
          k1:
            jump k3(0i8)
          k2:
            jump k3(given)
          k3(order: i8):
            switch bits order {0: k4, _: k5}
          k4:
            store [r], 1
            jump k6
          k5:
            store [r], 2
            jump k6
          k6:
            store [r + 8], order
            return (order)";
    assert_snapshot!(run(&[&Thread], source), @"
    ; the test after `order` is skipped on the paths that decide it: 1
    function f(x: i64, given: i8, r: word) -> i8
        if x < 0 then k1 else k2
      k1:
        jump k4(0i8)
      k2:
        switch bits given {0: k3, _: k5}
      k3:
        jump k4(given)
      k4(order: i8):
        store [r], 1
        jump k6(order)
      k5:
        store [r], 2
        jump k6(given)
      k6(order.2: i8):
        store [r + 8], order.2
        return (order.2)
    ");
}

#[test]
fn a_raise_goes_straight_to_the_arm_of_its_handler() {
    let source = "
        function f(g: word, x: i64) -> i64
            if x < 0 then k1 else k2
          k1:
            e: word = allocate {0: @Stop, 8: #1}
            jump k5(e)
          k2:
            call ?() with g to k3 handler k4
          k3(y: i64):
            return (y)
          k4(caught: word):
            jump k5(caught)
          k5(exn: word):
            tag: word = select [exn]
            if tag == @Stop then k6 else k7
          k6:
            return (0)
          k7:
            raise exn";
    assert_snapshot!(run(&[&Thread], source), @"
    ; the test after `exn` is skipped on the paths that decide it: 1
    function f(g: word, x: i64) -> i64
        if x < 0 then k1 else k2
      k1:
        return (0)
      k2:
        call ?() with g to k3 handler k4
      k3(y: i64):
        return (y)
      k4(caught: word):
        tag: word = select [caught]
        if tag == @Stop then k5 else k6
      k5:
        return (0)
      k6:
        raise caught
    ");
}

#[test]
fn a_loop_keeps_its_one_entry() {
    let source = "
        function f(g: word) -> i8
            jump k1(0i8)
          k1(done: i8):
            if done == 0i8 then k2 else k4
          k2:
            call ?() with g to k3
          k3(next: i8):
            jump k1(next)
          k4:
            return (done)";
    assert_snapshot!(keeps(&Thread, source), @"");
}
