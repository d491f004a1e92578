use flint_cps::Schedule;

use crate::run;

fn cold_continuations(attribute: &str) -> usize {
    let source = format!(
        "function refill() -> i64 {attribute}
            return (1)

        function next(n: i64) -> i64
            if n == 0 then empty else full
          empty:
            call refill() to refilled
          refilled(m: i64):
            return (m)
          full:
            return (n)"
    );
    run(&[&Schedule], &source).matches(" cold:").count()
}

#[test]
fn the_way_through_a_cold_function_is_cold() {
    assert_eq!(cold_continuations("@cold"), 2);
    assert_eq!(cold_continuations("@warm"), 0);
}
