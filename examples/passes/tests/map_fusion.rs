//! Map fusion by a rule, on Standard ML.

use flint_example_passes::map_fusion;
use flintc::testing::Snapshot;
use flintc::{Compiler, Input};
use insta::assert_snapshot;

/// The remarks on `fun test`, which is then called, and what has become of it.
fn fuse(declarations: &str) -> (String, String) {
    let source = format!(
        "{declarations}\nval () = app (print o Int.toString) (test [3, 1, 2]) handle Div => ()"
    );
    let input = Input::Text { name: "test.sml", text: source.as_bytes() };
    let program = Compiler::new().lower(input).unwrap();
    let text = Snapshot::new(program).run(&map_fusion().unwrap()).to_string();
    let remarks = text.split_inclusive('\n').take_while(|line| line.starts_with(';'));
    let lines = text.lines().skip_while(|line| !line.starts_with("  fn test(")).enumerate();
    let lines = lines.take_while(|(index, line)| *index == 0 || line.starts_with("    "));
    (remarks.collect(), lines.map(|(_, line)| format!("{}\n", &line[2..])).collect())
}

#[test]
fn two_maps_become_one() {
    let (remarks, code) = fuse("fun test xs = map (fn x => x + 1) (map (fn x => x * 2) xs)");
    assert_snapshot!(remarks + &code, @"
    ; `map_map` applies
    fn test(xs: list int) -> list int =
      fn test.lambda(x: int) -> int =
        let result = add_checked[int](x, 1)
        return result
      fn test.lambda#2(x: int) -> int =
        let result = mul_checked[int](x, 2)
        return result
      fn t(x: int) -> int =
        let t = test.lambda#2(x)
        test.lambda(t)
      let t#2 = List.map[int, int]
      let t#3 = t#2(t)
      t#3(xs)
    ");
}

#[test]
fn maps_are_found_through_composition_pipes_and_values() {
    let (remarks, code) = fuse(
        "infix |> fun x |> f = f x
         fun f x = x + 1
         fun test xs = let val ys = (map f o map f) xs in ys |> map f |> map Int.abs end",
    );
    assert_eq!(remarks, "; `map_map` applies\n".repeat(3));
    assert_eq!(code.matches("(xs)").count(), 1, "{code}");
}

#[test]
fn near_misses_stay() {
    let sources = [
        "fun test xs = map (fn x => x + 1) (map (fn x => 6 mod x) xs)",
        "fun test xs = map (fn x => (print \"f\"; x)) (map (fn x => (print \"g\"; x)) xs)",
        "fun test xs = let val ys = map ~ xs in ys @ map ~ ys end",
        "fun test xs = let val ys = map ~ xs in print \"between\"; map ~ ys end",
        "structure List = struct fun map f xs = rev xs end fun test xs = List.map ~ (List.map ~ xs)",
    ];
    assert_snapshot!(sources.map(|source| format!("{source}\n{}", fuse(source).0)).concat(), @r#"
    fun test xs = map (fn x => x + 1) (map (fn x => 6 mod x) xs)
    ; `map_map` does not apply: one may raise Div, and the other Overflow
    fun test xs = map (fn x => (print "f"; x)) (map (fn x => (print "g"; x)) xs)
    ; `map_map` does not apply: one may write what the other reads or writes
    fun test xs = let val ys = map ~ xs in ys @ map ~ ys end
    ; `map_map` does not apply: `ys` has another use
    fun test xs = let val ys = map ~ xs in print "between"; map ~ ys end
    ; `map_map` does not apply: `ys` cannot wait for the code that follows it: one may write, and the other may raise or not return
    structure List = struct fun map f xs = rev xs end fun test xs = List.map ~ (List.map ~ xs)
    "#);
}
