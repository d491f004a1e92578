//! Records, sequences, static data and the write barrier. `agree` also runs under collector stress.

use std::fmt::Write;

use crate::{agree, commas};

#[test]
fn fields_of_every_width_are_packed_and_kept() {
    let source = r#"
        noinline fn make(n: int) =
          {sext[int, int8](n), real.from_int[real32](n), cons(n, nil[int]), sext[int, int16](n), 0x123456789abc, 2.5, -2i32}
        let dynamic, static = make(-3), {-4i8, 4.0r32, cons(4, nil[int]), -4i16, -4, -4.0, -4i32}
        noinline fn list(r: {int8, real32, list int, int16, int, real, int32}) -> () =
          do show(sext[int8, int](r.0))  do show(real.truncate(r.1))
          do switch r.2 { cons(n, _) => show(n) | nil => return }
          do show(sext[int16, int](r.3))  do show(r.4)  do show(real.truncate(r.5))
          show(sext[int32, int](r.6))
        do list(dynamic)
        list(static)"#;
    assert_eq!(
        agree(source).replace('\n', " "),
        "~3 ~3 ~3 ~3 20015998343868 2 ~2 ~4 4 4 ~4 ~4 ~4 ~4 "
    );
}

#[test]
fn records_and_runs_of_records_exceed_one_heap_check() {
    let fields = commas(700, |i| if i % 2 == 0 { "items".into() } else { format!("add(n, {i})") });
    let conses = "let items = cons(n, items)\n".repeat(400);
    let source = format!(
        "noinline fn wide(n: int, items: list int) = {{{fields}}}
         noinline fn long(n: int, items: list int) = {conses} return items
         fn length(items: list int) -> int = switch items {{ nil => 0 | cons(_, rest) => add(1, length(rest)) }}
         let first, second = wide(1, long(1, nil[int])), wide(2, nil[int])
         do show(length(first.698))
         show(add(first.699, second.1))"
    );
    assert_eq!(agree(&source), "400\n703\n");
}

#[test]
fn sequences_of_every_length_around_the_inline_limit() {
    let kinds = [
        ("int8", "sext[int, int8](i)", "sext[int8, int](e)"),
        ("int16", "sext[int, int16](i)", "zext[int16, int](e)"),
        ("int32", "sext[int, int32](neg(i))", "sext[int32, int](e)"),
        ("real", "real.from_int[real](i)", "real.truncate(e)"),
        ("real32", "real.from_int[real32](i)", "real.truncate(e)"),
        ("(ref int)", "ref.new(i)", "ref.get(e)"),
    ];
    let lengths = [0, 1, 3, 8, 9, 32, 33, 64, 65, 256, 257];
    let mut source = String::new();
    for (ty, make, read) in kinds {
        write!(
            source,
            "noinline fn element(i: int) -> {ty} = {make}
             fn fill(a: array {ty}, i: int) -> () =
               if lt(i, array.length(a)) then do array.set(a, i, element(i))  fill(a, add(i, 2)) else return
             fn sum(a: array {ty}, i: int, total: int) -> int =
               if eq(i, array.length(a)) then total
               else let e = array.get(a, i)  sum(a, add(i, 1), add(mul(total, 3), {read}))
             noinline fn test(a: array {ty}) -> () =
               do fill(a, 0)
               let half = quot(array.length(a), 2)
               do array.copy(a, shr(half, 1), a, 0, half)
               show(sum(a, 0, 0))
             noinline fn sized(n: int) = array.new(n, element(n))\n"
        )
        .unwrap();
        for length in lengths {
            writeln!(source, "do test(sized({length}))  do test(array.new({length}, element(5)))")
                .unwrap();
        }
    }
    assert_eq!(agree(&(source + "return")).lines().count(), 2 * kinds.len() * lengths.len());
}

#[test]
fn old_objects_and_static_ones_may_point_to_young() {
    let source = "
        let static = ref.new(nil[int])
        noinline fn fresh() = ref.new(nil[int])
        let old, large = fresh(), array.new(100000, nil[int])
        do sys.collect()
        fn push(n: int) -> () =
          if eq(n, 0) then return
          else
            do ref.set(static, cons(n, ref.get(old)))
            do array.set(large, mul(n, 999), cons(n, ref.get(static)))
            do ref.set(old, cons(n, array.get(large, mul(n, 999))))
            push(sub(n, 1))
        fn sum(items: list int) -> int = switch items { nil => 0 | cons(n, rest) => add(n, sum(rest)) }
        do push(100)
        show(sum(ref.get(old)))";
    assert_eq!(agree(source), "15150\n");
}

#[test]
fn constructors_are_told_apart_by_pointer_and_by_header() {
    for (constants, blocks) in [(0, 2), (1, 3), (2, 4), (9, 1), (3, 5), (7, 12), (9, 0), (200, 0)] {
        let variants =
            (0..constants).map(|i| (format!("c{i}"), format!("c{i}"), format!("c{i} => {i}")));
        let variants: Vec<_> = variants
            .chain((0..blocks).map(|i| {
                (format!("b{i}(int)"), format!("b{i}(n)"), format!("b{i}(m) => add(m, {i})"))
            }))
            .collect();
        let declared: Vec<_> = variants.iter().map(|variant| &*variant.0).collect();
        let arms =
            |step| variants.iter().step_by(step).map(|v| format!("| {} ", v.2)).collect::<String>();
        let uses: String = variants
            .iter()
            .map(|v| format!("do show(all({0}))  do show(some({0}))\n", v.1))
            .collect();
        let source = format!(
            "data t = {}
             noinline fn all(x: t) -> int = switch x {{ {} }}
             noinline fn some(x: t) -> int = switch x {{ {} | _ => -1 }}
             noinline fn test(n: int) -> () = {uses} return
             do test(1000)  test(2000)",
            declared.join(" | "),
            arms(1),
            arms(2),
        );
        assert_eq!(agree(&source).lines().count(), 4 * variants.len());
    }
}

#[test]
fn numbers_load_and_store_at_any_byte() {
    let source = r#"
        noinline fn test(bytes: array int8, at: int) -> () =
          do bytes.store(bytes, at, -2i16)
          do bytes.store(bytes, add(at, 2), 1.5)
          do bytes.store(bytes, add(at, 10), real.from_int[real32](at))
          do show(bytes.load[int](bytes, sub(at, 1)))
          do if lt(bytes.load[int16](bytes, at), 0i16) then print("negative\n") else return
          show(zext[int32, int](bytes.load[int32](bytes, add(at, 10))))
        do test(array.new(20, 1i8), 3)
        do show(string.compare("abc", "abd"))
        if string.eq("abc", "abc") then show(zext[int16, int](string.load[int16]("abc", 1))) else return"#;
    assert_eq!(agree(source), "16776705\nnegative\n1077936128\n~1\n25442\n");
}

#[test]
fn strings_compare_whatever_their_padding_holds() {
    let source = r#"
        noinline fn text(length: int, at: int, byte: int8) -> string =
          let a = array.new(length, #"m")
          do if lt(at, length) then array.set(a, at, byte) else return
          array.freeze(a)
        noinline fn pair(a: string, b: string) -> int =
          let same = if string.eq(a, b) then 5 else 0
          add(same, add(string.compare(a, b), mul(11, string.compare("mmmmmmmm", a))))
        fn sweep(n: int, digest: int) -> int =
          if eq(n, 8000) then digest
          else
            let length, other, at = rem(n, 20), rem(quot(n, 20), 20), quot(n, 400)
            let outcome = pair(text(length, at, sext[int, int8](mul(n, 77))), text(other, 99, 0i8))
            sweep(add(n, 1), add(mul(digest, 31), outcome))
        do show(sweep(0, 0))
        do show(pair("", ""))
        show(pair("mmmmmmmm\xff", "mmmmmmmma"))"#;
    assert!(agree(source).ends_with("\n16\n~10\n"));
}
