//! Loop-invariant motion on CPS.

use flint_example_passes::Hoist;
use flintc::testing::{Law, snapshot};
use insta::assert_snapshot;

#[test]
fn hoist_is_sound() {
    Law::soundness(&Hoist).after("thread").on_generated_sml().with_cases(10).assert();
}

#[test]
fn hoist_is_sound_on_generated_ir() {
    flintc::testing::assert_sound(&Hoist);
}

#[test]
fn each_statement_leaves_the_loops_that_do_not_bind_its_operands() {
    let source = "
        chunk main()
            call grid(2, 3) to done
          done(sum: i64):
            sys.exit(sum)
            unreachable

        function grid(w: i64, h: i64) -> i64
            jump rows(0, 0)
          rows(y: i64, total: i64):
            if y < h then row else finished
          row:
            jump cells(0, total)
          cells(x: i64, sum: i64):
            area: i64 = mul(w, h)
            start: i64 = mul(y, area)
            cell: i64 = add(start, x)
            more: i64 = add(sum, cell)
            next: i64 = add(x, 1)
            if next < w then right else down
          right:
            jump cells(next, more)
          down:
            below: i64 = add(y, 1)
            jump rows(below, more)
          finished:
            return (total)";
    assert_snapshot!(snapshot(&Hoist, source), @"
    ; this is computed before the loop
    ; this is computed before the loop
    chunk main()
        call grid(2, 3) to k1
      k1(sum: i64):
        sys.exit(sum)
        unreachable

    function grid(w: i64, h: i64) -> i64
        area: i64 = mul(w, h)
        jump k1(0, 0)
      k1(y: i64, total: i64):
        if y < h then k2 else k6
      k2:
        start: i64 = mul(y, area)
        jump k3(0, total)
      k3(x: i64, sum: i64):
        cell: i64 = add(start, x)
        more: i64 = add(sum, cell)
        next: i64 = add(x, 1)
        if next < w then k4 else k5
      k4:
        jump k3(next, more)
      k5:
        below: i64 = add(y, 1)
        jump k1(below, more)
      k6:
        return (total)
    ");
}

#[test]
fn a_division_stays_under_its_test() {
    let source = "
        chunk main()
            call share(6, 0) to done
          done:
            return ()

        function share(n: i64, parts: i64)
            jump again(0)
          again(i: i64):
            if parts == 0 then finished else divide
          divide:
            part: i64 = udiv(n, parts)
            next: i64 = add(i, part)
            jump again(next)
          finished:
            return ()";
    assert_eq!(snapshot(&Hoist, source), flintc::cps::parse(source).unwrap().to_string());
}
