//! Where regions begin and end, and each route by which an object outlives one.

use flint_cps::{Regions, Sink, parse};
use insta::assert_snapshot;

use crate::{keeps, run};

/// A function that makes a list, and one that takes it.
const LISTS: &str = "
    function build(n: i64) -> word
        low: i64 = and(n, 3)
        jump k1(low, #1)
      k1(i: i64, list: word):
        if i == 0 then k2 else k3
      k2:
        return (list)
      k3:
        cell: word = allocate {0: list, 8: i}
        next: i64 = sub(i, 1)
        jump k1(next, cell)

    function first(list: word) -> i64
        if list is immediate then k1 else k2
      k1:
        raise @Failure
      k2:
        head: i64 = select [list + 8]
        return (head)
";

/// The remarks and the code, up to the functions of [`LISTS`].
#[track_caller]
fn with_lists(source: &str) -> String {
    let text = run(&[&Regions], &format!("{source}{LISTS}"));
    text[..text.find("function build").expect("it is kept")].to_owned()
}

#[test]
fn a_sequence_dies_at_its_last_use_on_each_path() {
    let source = "
        function f(n: i64, out: word) -> i64
            table: word = sequence i64[200]
            store [table + 8], n
            if n < 2 then k1 else k2
          k1:
            return (0)
          k2:
            x: i64 = load [table + 8]
            box: word = allocate {0: x}
            store [out], box barrier
            return (x)";
    assert_snapshot!(run(&[&Regions], source), @"
    ; this array or string goes in a region
    function f(n: i64, out: word) -> i64
        t: i64 = region.begin()
        table: word = sequence i64[200] in t
        store [table + 8], n
        if n < 2 then k1 else k2
      k1:
        region.end(t)
        return (0)
      k2:
        x: i64 = load [table + 8]
        region.end(t)
        box: word = allocate {0: x}
        store [out], box barrier
        return (x)
    ");
}

#[test]
fn a_region_begins_above_a_join_and_stays_within_an_iteration() {
    let source = "
        function f(n: i64) -> i64
            jump k1(0)
          k1(i: i64):
            if i < 3 then k2 else k6
          k2:
            if i < n then k3 else k4
          k3:
            long: word = sequence i64[300]
            jump k5(long)
          k4:
            short: word = sequence i64[200]
            jump k5(short)
          k5(table: word):
            store [table + 8], i
            next: i64 = add(i, 1)
            jump k1(next)
          k6:
            return (i)";
    assert_snapshot!(run(&[&Regions], source), @"
    ; this array or string goes in a region
    ; this array or string goes in a region
    function f(n: i64) -> i64
        jump k1(0)
      k1(i: i64):
        if i < 3 then k2 else k6
      k2:
        t: i64 = region.begin()
        if i < n then k3 else k4
      k3:
        long: word = sequence i64[300] in t
        jump k5(long)
      k4:
        short: word = sequence i64[200] in t
        jump k5(short)
      k5(table: word):
        store [table + 8], i
        region.end(t)
        next: i64 = add(i, 1)
        jump k1(next)
      k6:
        return (i)
    ");
}

#[test]
fn the_caller_ends_what_a_tail_call_or_an_exception_leaves() {
    let source = "
        function f(n: i64) -> i64
            call scratch(n) to k1 handler k2
          k1(x: i64):
            return (x)
          k2(e: word):
            return (0)

        function scratch(n: i64) -> i64
            table: word = sequence i64[200]
            tail use(table, n)

        function use(table: word, n: i64) -> i64
            store [table + 8], n
            if n < 2 then k1 else k2
          k1:
            raise @Failure
          k2:
            return (n)";
    assert_snapshot!(run(&[&Regions], source), @"
    ; what this call leaves behind goes in a region, with all else that is allocated while it lives
    ; this array or string goes in a region
    function f(n: i64) -> i64
        t: i64 = region.begin_total()
        t.2: i64 = region.begin()
        call scratch(n) to k1 handler k2
      k1(x: i64):
        region.end(t.2)
        region.end_total(t)
        return (x)
      k2(e: word):
        region.end(t.2)
        region.end_total(t)
        return (0)

    function scratch(n: i64) -> i64
        t: i64 = region.begin()
        table: word = sequence i64[200] in t
        tail use(table, n)

    function use(table: word, n: i64) -> i64
        store [table + 8], n
        if n < 2 then k1 else k2
      k1:
        raise @Failure
      k2:
        return (n)
    ");
}

#[test]
fn a_new_result_is_adopted_where_an_older_object_is_written() {
    let source = "
        function f(out: word) -> i64
            call make() to k1
          k1(table: word):
            store [out], out barrier
            n: i64 = select [table]
            return (n)

        function make() -> word
            table: word = sequence i64[200]
            return (table)";
    assert_snapshot!(run(&[&Regions], source), @"
    ; what this call makes goes in a region
    ; this array or string is left to the collector: it may be returned
    function f(out: word) -> i64
        call make() to k1
      k1(table: word):
        t: i64 = region.begin()
        region.adopt(t, table)
        store [out], out barrier
        n: i64 = select [table]
        region.end(t)
        return (n)

    function make() -> word
        table: word = sequence i64[200]
        return (table)
    ");
}

#[test]
fn a_list_gets_a_total_region_that_outlasts_the_exception() {
    let source = "
        function f(n: i64) -> i64
            call build(n) to k1
          k1(list: word):
            call first(list) to k2 handler k3
          k2(x: i64):
            return (x)
          k3(e: word):
            return (0)";
    assert_snapshot!(with_lists(source), @"
    ; what this call makes goes in a region, with all else that is allocated while it lives
    function f(n: i64) -> i64
        t: i64 = region.begin_total()
        call build(n) to k1
      k1(list: word):
        call first(list) to k2 handler k3
      k2(x: i64):
        region.end_total(t)
        return (x)
      k3(e: word):
        region.end_total(t)
        return (0)
    ");
}

#[test]
fn a_total_region_takes_in_the_object_that_is_written() {
    let source = "
        function f(n: i64) -> i64
            cell: word = allocate mutable {0: #1}
            call build(n) to k1
          k1(list: word):
            store [cell], list barrier
            kept: word = load [cell]
            call first(kept) to k2
          k2(x: i64):
            return (x)";
    assert_snapshot!(with_lists(source), @"
    ; what this call makes goes in a region, with all else that is allocated while it lives
    function f(n: i64) -> i64
        t: i64 = region.begin_total()
        cell: word = allocate mutable {0: #1}
        call build(n) to k1
      k1(list: word):
        store [cell], list barrier
        kept: word = load [cell]
        call first(kept) to k2
      k2(x: i64):
        region.end_total(t)
        return (x)
    ");
}

/// Each object is `made` and then meets the `rest`, in a function that is given `out`.
#[test]
fn what_escapes_is_left_to_the_collector() {
    let helpers = "
        function put(cell: word, x: word); inner: word = load [cell]; store [inner], x barrier; return ()
        function same(x: word) -> word; return (x)
        function throw(x: word); e: word = allocate {0: @Stop, 8: x}; raise e
        function ping(cell: word, x: word); call pong(x, cell) to k; k:; return ()
        function pong(x: word, cell: word); store [cell], x barrier; tail ping(cell, x)";
    for made in ["x: word = sequence i64[200]", "call build(3) to made; made(x: word):"] {
        for rest in [
            "return (x)",
            "box: word = allocate {0: x}; return (box)",
            "call same(x) to k; k(y: word):; return (y)",
            "store [out], x barrier; return (#1)",
            "call put(out, x) to k; k:; return (#1)",
            "call ping(out, x) to k; k:; return (#1)",
            "a: word = sequence word[1]; store [a + 8], x barrier; array.copy(out, 0, a, 0, 1); return (#1)",
            "call throw(x) to k handler h; k:; return (#1); h(e: word):; return (e)",
            "c: word = allocate {0: &same, 8: x}; call ?(#1) with c to k; k(y: word):; return (#1)",
            "w: word = weak.new(x); return (#1)",
            "k: word = control.capture(); return (#1)",
        ] {
            let source = format!("function f(out: word) -> word; {made}; {rest}\n{helpers}{LISTS}");
            keeps(&Regions, &source.replace("; ", "\n"));
        }
    }
}

#[test]
fn a_loop_variable_outlives_its_iteration() {
    let source = "
        function f(n: i64) -> i64
            first: word = sequence i64[2]
            jump k1(n, first)
          k1(i: i64, old: word):
            if i < 3 then k2 else k3
          k2:
            new: word = sequence i64[200]
            array.copy(new, 0, old, 0, 2)
            next: i64 = add(i, 1)
            jump k1(next, new)
          k3:
            return (i)";
    assert_snapshot!(run(&[&Regions], source), @"
    ; this array or string is left to the region around it: it may outlive an iteration
    function f(n: i64) -> i64
        first: word = sequence i64[2]
        t: i64 = region.begin_total()
        jump k1(n, first)
      k1(i: i64, old: word):
        if i < 3 then k2 else k3
      k2:
        new: word = sequence i64[200]
        array.copy(new, 0, old, 0, 2)
        next: i64 = add(i, 1)
        jump k1(next, new)
      k3:
        region.end_total(t)
        return (i)
    ");
}

#[test]
fn a_pass_that_moves_code_drops_regions() {
    let source = "
        function f(n: i64) -> i64
            r: i64 = region.begin()
            table: word = sequence i64[200] in r
            size: i64 = select [table]
            region.end(r)
            return (size)";
    assert_snapshot!(run(&[&Sink], source), @"
    function f(n: i64) -> i64
        table: word = sequence i64[200]
        size: i64 = select [table]
        return (size)
    ");
}

#[test]
fn a_region_is_no_number() {
    for (code, complaint) in [
        ("n: i64 = add(r, 1)", "a region is used as a number"),
        ("a: word = sequence i8[r] in r", "a region is used as a number"),
        ("jump k(r); k(n: i64):", "a region is used as a number"),
        ("region.end_total(r)", "no region of the right kind"),
        ("region.end(0)", "no region of the right kind"),
        ("region.end()", "there is no operation `region.end` on so many operands"),
    ] {
        let text = format!("chunk main(); r: i64 = region.begin(); {code}; return ()");
        let error = parse(&text.replace("; ", "\n")).expect_err(code).to_string();
        assert!(error.contains(complaint), "`{code}` gives: {error}");
    }
}
