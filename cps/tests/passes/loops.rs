use flint_cps::{FastLoops, parse};
use insta::assert_snapshot;

use crate::{MAIN, keeps, run};

/// A loop over `i` up to `n`, whose body ends by passing `sum` to `next`.
fn counted(held: &str, body: &str) -> String {
    format!(
        "function f(a: word, b: word, n: i64 length, first: {held}) -> {held}
            jump again(0, first)
          again(i: i64, sum: {held}):
            if i < n then body else done
          body:
            {body}
          next(total: {held}):
            j: i64 = add(i, 1)
            jump again(j, total)
          done:
            return (sum)\n"
    )
}

fn remark(source: &str) -> String {
    run(&[&FastLoops], source).lines().next().unwrap_or_default().to_owned()
}

#[test]
fn a_map_runs_in_vectors_until_the_checked_loop_takes_over() {
    let body = "length: i64 length = select [a]
            if i <u length then inside else fail
          fail:
            raise @Failure
          inside:
            x: f64 = load [a + i * 8 + 8]
            y: f64 = real.mul(x, x)
            store [a + i * 8 + 8], y
            jump next(sum)";
    assert_snapshot!(run(&[&FastLoops], &counted("i64", body)), @"
    ; this loop is vectorised: 4 iterations run at once
    function f(a: word, b: word, n: i64, first: i64) -> i64
        if 4 <= n then k1 else k12
      k1:
        t: i64 = vector.available()
        if 0 < t then k2 else k11
      k2:
        t.2: i64 = select [a]
        if n < t.2 then k3 else k4
      k3:
        jump k5(n)
      k4:
        jump k5(t.2)
      k5(t.3: i64):
        if 4 <= t.3 then k6 else k10
      k6:
        t.4: i64 = sub(t.3, 4)
        jump k7(0)
      k7(t.5: i64):
        t.6: f64x4 = load [a + t.5 * 8 + 8]
        t.7: f64x4 = vector.mul(t.6, t.6)
        store [a + t.5 * 8 + 8], t.7
        t.8: i64 = add(t.5, 4)
        if t.8 <= t.4 then k8 else k9
      k8:
        jump k7(t.8)
      k9:
        jump k13(t.8)
      k10:
        jump k13(0)
      k11 cold:
        jump k13(0)
      k12:
        jump k13(0)
      k13(i: i64):
        if i < n then k14 else k17
      k14:
        length: i64 = select [a]
        if i <u length then k15 else k16
      k15:
        x: f64 = load [a + i * 8 + 8]
        y: f64 = real.mul(x, x)
        store [a + i * 8 + 8], y
        j: i64 = add(i, 1)
        jump k13(j)
      k16:
        raise @Failure
      k17:
        return (first)
    ");
}

#[test]
fn a_store_that_the_next_iteration_loads_prevents_vectors() {
    let shifted = |distance: i64| {
        let body = format!(
            "k: i64 = add(i, {distance})
            x: i32 = load [a + i * 4 + 8]
            store [a + k * 4 + 8], x
            jump next(sum)"
        );
        remark(&counted("i64", &body))
    };
    for distance in [-1, 0, 8] {
        assert_eq!(shifted(distance), "; this loop is vectorised: 8 iterations run at once");
    }
    for distance in [1, 7] {
        assert!(shifted(distance).contains("not vectorised: an iteration may read or write"));
    }
}

#[test]
fn integers_are_summed_in_any_order_and_reals_in_their_own() {
    let sum = |held: &str, add: &str| {
        counted(
            held,
            &format!("x: {held} = load [a + i * 8 + 8]\n y: {held} = {add}(sum, x)\n jump next(y)"),
        )
    };
    assert_snapshot!(remark(&sum("i64", "add")), @"; this loop is vectorised: 4 iterations run at once");
    assert_snapshot!(keeps(&FastLoops, &sum("f64", "real.add")), @"; this loop is not vectorised: it accumulates a real, and another order could give another result");
}

#[test]
fn a_load_stays_under_a_test_that_may_say_what_its_base_is() {
    let guarded = |test: &str| {
        let body = format!(
            "if {test} then yes else no
          no:
            jump next(sum)
          yes:
            x: i64 = load [a + i * 8 + 8]
            y: i64 = xor(sum, x)
            jump next(y)"
        );
        // These loads keep the trials to sequences.
        let entry = "size: i64 = select [a]\n x0: i64 = load [a + 8]\n jump again(0";
        remark(&counted("i64", &body).replace("jump again(0", entry))
    };
    assert_snapshot!(guarded("n == 1"), @"; this loop is vectorised: 4 iterations run at once");
    assert_snapshot!(guarded("first == 1"), @"; this loop is not vectorised: it works on values that are not plain numbers");
}

#[test]
fn the_checker_keeps_vectors_from_the_runtime() {
    let fault = |code: &str| {
        let source = format!(
            "{MAIN}function f(a: word)\n v: i32x8 = vector.splat(1i32)\n {code}\n return ()\n"
        );
        parse(&source).err().map(|error| error.to_string()).unwrap_or_default()
    };
    let store = "store [a + 8], v";
    assert_eq!(fault(&format!("{store}\n p: word = allocate {{0: 1}}")), "");
    for code in [
        format!("p: word = allocate {{0: 1}}\n {store}"),
        format!("call main() to k\n k:\n {store}"),
        "p: word = allocate {0: v}".into(),
    ] {
        assert!(fault(&code).contains("a vector is live at a call or an allocation"), "{code}");
    }
    assert!(fault("w: i32x4 = vector.add(v, v)").contains("does not suit"));
}

/// The remark on a loop that stores `y` where it has loaded `x`.
fn remark_on_map(held: &str, code: &str) -> String {
    let address = format!("a + i * {} + 8", if held == "i32" { 4 } else { 8 });
    let body =
        format!("x: {held} = load [{address}]\n {code}\n store [{address}], y\n jump next(sum)");
    remark(&(counted("i64", &body) + "function other()\n return ()\n"))
}

#[test]
fn each_lane_has_its_own_shift() {
    let code = "low: i32 = and(x, 31i32)\n count: i64 = zext(low)\n y: i32 = shr(x, count)";
    assert_snapshot!(remark_on_map("i32", code), @"; this loop is vectorised: 8 iterations run at once");
}

#[test]
fn a_call_under_a_test_is_left_to_the_checked_loop() {
    let code = "if x < 0 then report else fine
          report:
            call other() to reported
          reported:
            jump join
          fine:
            jump join
          join:
            y: i64 = add(x, 1)";
    assert_snapshot!(remark_on_map("i64", code), @"; this loop is vectorised: 4 iterations run at once");
    let always = "call other() to reported\n reported:\n y: i64 = add(x, 1)";
    assert_snapshot!(remark_on_map("i64", always), @"; this loop is not vectorised: it makes a call");
}

#[test]
fn no_store_is_added_where_tasks_share_memory() {
    let storing = |place: &str| {
        let body = format!(
            "x: i64 = load [a + i * 8 + 8]
            if x < 6 then small else large
          small:
            store [{place}], 0
            jump next(sum)
          large:
            jump next(sum)"
        );
        counted("i64", &body)
    };
    let fork = "function fork(job: word)\n ticket: i64 = fork.offer(job, job)\n return ()\n";
    assert_snapshot!(remark(&storing("a + i * 8 + 8")), @"; this loop is vectorised: 4 iterations run at once");
    assert_snapshot!(keeps(&FastLoops, &(storing("a + i * 8 + 8") + fork)), @"; this loop is not vectorised: it stores under a test, and another task may use the same place");
    keeps(&FastLoops, &(storing("b") + fork));
}
