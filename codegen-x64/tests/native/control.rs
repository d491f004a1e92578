//! Calls, tail calls, closures and handlers.

use crate::{agree, commas, prints};

/// The types of many parameters: more of each class than there are registers.
fn mixed_type(index: usize) -> &'static str {
    ["int", "real", "list int", "int8", "real32"][index % 5]
}

fn mixed_value(index: usize) -> String {
    match index % 5 {
        0 => format!("{index}"),
        1 => format!("{index}.0"),
        2 => format!("cons({index}, nil[int])"),
        3 => format!("{}i8", index % 100),
        _ => format!("{index}.0r32"),
    }
}

fn show_mixed(index: usize, variable: String) -> String {
    match index % 5 {
        0 => format!("do show({variable})\n"),
        2 => format!("do switch {variable} {{ cons(n, _) => show(n) | nil => unreachable }}\n"),
        3 => format!("do show(sext[int8, int]({variable}))\n"),
        _ => format!("do show(real.truncate({variable}))\n"),
    }
}

#[test]
fn many_arguments_rotate_through_tail_calls_and_come_back() {
    for count in [5, 20, 45, 150] {
        let parameters = commas(count, |i| format!("a{i}: {}", mixed_type(i)));
        let types = commas(count, |i| mixed_type(i).into());
        let variables = commas(count, |i| format!("a{i}"));
        let rotated = commas(count, |i| format!("a{}", (i + 5) % count));
        let shown: String = (0..count).map(|i| show_mixed(i, format!("a{i}"))).collect();
        let output = agree(&format!(
            "noinline fn turn(n: int, {parameters}) -> ({types}) =
               if eq(n, 0) then return {variables}
               else if eq(n, 2) then turn(1, {rotated})
               else do show(n)  again(sub(n, 1), {rotated})
             and noinline again(n: int, {parameters}) -> ({types}) = turn(n, {variables})
             let unknown = ref.new(again)
             let {variables} = turn(3, {})
             {shown}
             let f = ref.get(unknown)
             let {variables} = try f(4, {variables}) handle e => unreachable
             {shown} return",
            commas(count, mixed_value),
        ));
        assert_eq!(output.lines().nth(2), Some((15 % count).to_string().as_str()));
    }
}

#[test]
fn tail_calls_take_no_stack() {
    let source = "
        noinline fn even(n: int, next: ref (fn(int) -> int)) -> int =
          if eq(n, 0) then 1 else let odd = ref.get(next)  odd(sub(n, 1))
        fn nothing(n: int) -> int = unreachable
        let next = ref.new(nothing)
        fn odd(n: int) -> int = if eq(n, 0) then 0 else even(sub(n, 1), next)
        do ref.set(next, odd)
        do show(even(11, next))
        show(even(200000000, next))";
    assert_eq!(prints(source), "0\n1\n");
}

#[test]
fn recursion_goes_ten_million_deep() {
    let source = "
        fn build(n: int) -> list int = if eq(n, 0) then nil[int] else cons(n, build(sub(n, 1)))
        fn sum(items: list int) -> int = switch items { nil => 0 | cons(n, rest) => add(n, sum(rest)) }
        show(sum(build(10000000)))";
    assert_eq!(prints(source), "50000005000000\n");
}

#[test]
fn handlers_nest_and_keep_what_they_need() {
    let source = r#"
        let Found = tag.new[list int]("Found")
        fn search(n: int, trail: list int) -> int =
          if eq(n, 0) then raise exn.make(Found, trail)
          else
            let here, half = cons(n, trail), real.from_int[real](n)
            try add(1, search(sub(n, 1), here))
            handle e => switch e {
              | Found(found) =>
                do show(real.truncate(half))
                if eq(n, 3) then switch here { cons(first, _) => div(first, 0) | nil => 0 }
                else raise exn.make(Found, cons(n, found))
              | Div => switch here { cons(first, _) => first | nil => 0 }
              | _ => raise e
              }
        do show(search(6, nil[int]))
        show(search(2, nil[int]))"#;
    assert_eq!(agree(source), "1\n2\n3\n6\n1\n2\n");
}

#[test]
fn a_trap_leaves_any_frame() {
    let source = "
        fn power(n: int) -> int = if eq(n, 0) then 1 else add_checked(mul_checked(power(sub(n, 1)), 10), n)
        fn attempt(n: int) -> () =
          if eq(n, 21) then return
          else let p = try power(n) handle e => neg(n)  do show(p)  attempt(add(n, 1))
        attempt(18)";
    assert_eq!(agree(source), "1123456790123456788\n~19\n~20\n");
}

#[test]
fn closures_of_one_group_share_a_block() {
    let source = "
        noinline fn pair(base: int, scale: real, tail: list int) -> (fn(int) -> list int, fn(int) -> list int) =
          fn even(n: int) -> list int = if eq(n, 0) then cons(base, tail) else cons(n, odd(sub(n, 1)))
          and odd(n: int) -> list int = if eq(n, 0) then cons(real.truncate(scale), tail) else even(sub(n, 1))
          return even, odd
        fn each(items: list int) -> () = switch items { nil => return | cons(n, rest) => do show(n)  each(rest) }
        let even, _ = pair(10, 20.0, cons(30, nil[int]))
        let _, odd = pair(40, 50.0, even(1))
        each(odd(3))";
    assert_eq!(agree(source), "2\n40\n1\n20\n30\n");
}

#[test]
fn a_loop_keeps_more_values_than_there_are_registers() {
    let count = 40;
    let parameters = commas(count, |i| format!("a{i}: int, r{i}: real"));
    let next = commas(count, |i| {
        let j = (i * 7 + 3) % count;
        format!(
            "add(a{j}, quot(a{i}, n)), real.add(r{j}, real.from_int[real](shl(a{i}, and(n, 3))))"
        )
    });
    let shown: String =
        (0..count).map(|i| format!("do show(a{i}) do show(real.truncate(r{i}))\n")).collect();
    let output = agree(&format!(
        "fn step(n: int, {parameters}) -> () =
           if eq(n, 0) then {shown} return
           else
             do if eq(and(n, 3), 0) then show(n) else return
             step(sub(n, 1), {next})
         step(9, {})",
        commas(count, |i| format!("{i}, {i}.5")),
    ));
    assert_eq!(output.lines().count(), 2 + 2 * count);
}

#[test]
fn c_functions_get_mixed_arguments_in_registers_and_on_the_stack() {
    for count in [1, 3, 4, 9, 10] {
        let source = format!(
            r#"let buffer = array.new(200, 0i8)
               let length = foreign "snprintf"[fn(array int8, int, string, {}) -> int32](buffer, 200, "{}\x00", {})
               let _ = sys.write(1, buffer, 0, sext[int32, int](length))
               show(real.truncate(foreign pure "powf"[fn(real32, real32) -> real32](2.0r32, 5.0r32)))"#,
            commas(count, |_| "int, real".into()),
            "%ld %g ".repeat(count),
            commas(count, |i| format!("{i}, {i}.5")),
        );
        let expected: String = (0..count).map(|i| format!("{i} {i}.5 ")).collect();
        assert_eq!(prints(&source), expected + "32\n");
    }
}

#[test]
fn a_small_loop_that_seldom_calls_lies_in_one_cache_line() {
    // Two constants mark the loop's code, and the calls before it move it along.
    let (seldom, last) = (0x1357_9bdf_u32, 0x2468_ace0_u32);
    for calls in 0..16 {
        let before = "do tick()\n".repeat(calls);
        let program = crate::parse(&format!(
            "noinline fn tick() -> () = print(\".\")
             noinline fn count() -> () =
               {before}
               fn turn(n: int) -> () =
                 do if eq(n, {seldom}) then tick() else return
                 if eq(n, {last}) then return else turn(add(n, 1))
               turn(0)
             count()"
        ));
        let image = crate::generate(&crate::to_cps(&program)).unwrap();
        let file = crate::elf::executable(&image).unwrap();
        // The last copy of a test is the one in the loop.
        let line_of = |constant: u32| {
            file.windows(4).rposition(|bytes| bytes == constant.to_le_bytes()).unwrap() / 64
        };
        assert_eq!(line_of(seldom), line_of(last), "after {calls} calls");
    }
}
