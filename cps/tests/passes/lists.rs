use flint_cps::Lists;
use insta::assert_snapshot;

use crate::{keeps, run};

fn member(end: &str) -> String {
    format!(
        "function f(c: i64, others: word) -> i64
            second: word = allocate {{0: {end}, 8: 7}}
            first: word = allocate {{0: second, 8: 2}}
            jump again(first)
          again(list: word):
            if list is immediate then absent else cell
          cell:
            rest: word = select [list]
            element: i64 = select [list + 8]
            if c == element then present else next
          next:
            jump again(rest)
          present:
            return (1)
          absent:
            return (0)\n"
    )
}

#[test]
fn a_search_in_a_known_list_becomes_its_tests() {
    assert_snapshot!(run(&[&Lists], &member("#1")), @"
    function f(c: i64, others: word) -> i64
        if c == 2 then k1 else k2
      k1:
        return (1)
      k2:
        if c == 7 then k3 else k4
      k3:
        return (1)
      k4:
        return (0)
    ");
}

#[test]
fn an_unknown_tail_keeps_the_loop() {
    keeps(&Lists, &member("others"));
}
