use flint_ir::{Pass, Report, check, parse};
use flint_lcontract::Contract;
use insta::assert_snapshot;

#[track_caller]
fn contract(source: &str) -> String {
    crate::run(&[&Contract], source)
}

#[test]
fn a_long_chain_of_calls_needs_no_deep_stack() {
    let link = |n: usize| format!("fn f{n}(x: int) = add(f{}(x), 1)\n", n - 1);
    let links: String = (1..=20_000).map(link).collect();
    let mut program = parse(&format!("fn f0(x: int) = x\n{links} return f20000")).unwrap();
    let thread = std::thread::Builder::new().stack_size(16 << 20).spawn(move || {
        let size = program.size();
        Contract.run(&mut program, &mut Report::default()).unwrap();
        assert_eq!(check(&program), Ok(()));
        assert!(program.size() < size / 2);
    });
    thread.unwrap().join().unwrap();
}

#[test]
fn dead_bindings_go_unless_they_have_an_effect() {
    let source = "
        fn f(x: int, cell: ref int) =
          let sum = add(x, 1)
          let pair = {sum, ref.get(cell), ref.new(x)}
          let may_overflow = add_checked(x, 1)
          let may_divide_by_zero = div(1, x)
          do ref.set(cell, x)
          return x
        return f";
    assert_snapshot!(contract(source), @"
    fn f(x: int, cell: ref int) -> int =
      let may_overflow = add_checked[int](x, 1)
      let may_divide_by_zero = div[int](1, x)
      do ref.set[int](cell, x)
      return x
    return f
    ");
}

#[test]
fn a_dead_recursive_group_goes() {
    let source = "
        fn ping(n: int) -> int = pong(n)
        and pong(n: int) -> int = ping(add(n, 1))
        and live(n: int) -> int = live(add(n, 2))
        return live";
    assert_snapshot!(contract(source), @"
    fn live(n: int) -> int =
      let t = add[int](n, 2)
      live(t)
    return live
    ");
}

#[test]
fn copies_and_constants_propagate_and_fold() {
    let source = "
        let six = mul(2, 3)
        let copy = six
        return add_checked(copy, 1), real.div(1.0, 3.0), intinf.mul(10000000000n, 10000000000n)";
    assert_snapshot!(contract(source), @"return 7, 0.3333333333333333, 100000000000000000000n");
}

#[test]
fn an_operation_that_raises_is_not_folded() {
    let source = "
        try add_checked(127i8, 1i8) handle e => 0i8";
    assert_snapshot!(contract(source), @"
    try
      let result = add_checked[int8](127i8, 1i8)
      return result
    handle e => return 0i8
    ");
}

#[test]
fn inexact_reals_are_not_folded_where_the_rounding_mode_is_set() {
    let source = "
        do real.set_rounding(2)
        return real.div(1.0, 3.0), real.neg(1.0)";
    assert_snapshot!(contract(source), @"
    do real.set_rounding(2)
    let t = real.div[real](1.0, 3.0)
    return t, -1.0
    ");
}

#[test]
fn identities_and_round_trips_fold() {
    let source = "
        fn f(x: int32) =
          let wide = convert_checked[int32, int](add_checked(x, 0i32))
          let narrow = sext[int32, int8](x)
          return convert_checked[int, int32](wide), sext[int8, int32](narrow)
        return f";
    assert_snapshot!(contract(source), @"
    fn f(x: int32) -> (int32, int32) =
      let narrow = sext[int32, int8](x)
      let t = sext[int8, int32](narrow)
      return x, t
    return f
    ");
}

#[test]
fn zero_absorbs_on_either_side_but_is_subtracted_only_on_the_right() {
    let source = "
        fn f(x: int) = return mul_checked(x, 0), mul(0, x), sub(x, 0), sub(0, x)
        return f";
    assert_snapshot!(contract(source), @"
    fn f(x: int) -> (int, int, int, int) =
      let t = sub[int](0, x)
      return 0, 0, x, t
    return f
    ");
}

#[test]
fn a_function_that_is_called_once_is_inlined() {
    let source = "
        fn once(x: int) = mul(x, x)
        fn twice(x: int) = add(x, x)
        noinline fn marked(x: int) = neg(x)
        fn f(x: int) = twice(twice(marked(once(x))))
        return f";
    assert_snapshot!(contract(source), @"
    ; `once` is inlined: no other use of it is left
    fn twice(x: int) -> int =
      let result = add[int](x, x)
      return result
    noinline fn marked(x: int) -> int =
      let result = neg[int](x)
      return result
    fn f(x: int) -> int =
      let result = mul[int](x, x)
      let t = marked(result)
      let t#2 = twice(t)
      twice(t#2)
    return f
    ");
}

#[test]
fn a_function_that_escapes_is_not_inlined() {
    let source = "
        fn square(x: int) = mul(x, x)
        return square(3), square";
    assert_snapshot!(contract(source), @"
    fn square(x: int) -> int =
      let result = mul[int](x, x)
      return result
    let t = square(3)
    return t, square
    ");
}

#[test]
fn an_abstraction_that_is_applied_once_is_inlined() {
    let source = "
        tfn once[a] = fn(x: a) => {x, x}
        tfn twice[a] = fn(x: a) => x
        return once[int], twice[int], twice[real]";
    assert_snapshot!(contract(source), @"
    tfn twice[a] = fn(x: a) -> a => return x
    fn once(x: int) -> {int, int} =
      let result = {x, x}
      return result
    let t = twice[int]
    let t#2 = twice[real]
    return once, t, t#2
    ");
}

#[test]
fn one_reduction_exposes_the_next() {
    let source = "
        fn f(x: int) =
          fn next(y: int) = add(y, 1)
          fn apply(p: {fn(int) -> int, int}) = let g = p.0  g(p.1)
          apply({next, x})
        return f";
    assert_snapshot!(contract(source), @"
    ; `next` is inlined: no other use of it is left
    ; `apply` is inlined: no other use of it is left
    fn f(x: int) -> int =
      let result = add[int](x, 1)
      return result
    return f
    ");
}

#[test]
fn a_field_of_a_known_record_is_its_operand() {
    let source = "
        fn f(x: int, unknown: {int, int}) = add({1, x}.1, unknown.1)
        return f";
    assert_snapshot!(contract(source), @"
    fn f(x: int, unknown: {int, int}) -> int =
      let t = unknown.1
      let result = add[int](x, t)
      return result
    return f
    ");
}

#[test]
fn a_record_rebuilt_from_all_its_fields_is_itself() {
    let source = "
        fn f(p: {int, int}, q: {int, int, int}) = return {p.0, p.1}, {p.1, p.0}, {q.0, q.1}
        return f";
    assert_snapshot!(contract(source), @"
    fn f(p: {int, int}, q: {int, int, int}) -> ({int, int}, {int, int}, {int, int}) =
      let t = p.1
      let t#2 = p.0
      let t#3 = {t, t#2}
      let t#4 = q.0
      let t#5 = q.1
      let t#6 = {t#4, t#5}
      return p, t#3, t#6
    return f
    ");
}

#[test]
fn a_switch_on_a_known_constructor_or_constant_takes_its_arm() {
    let source = "
        data option a = none | some(a)
        fn f(x: int) =
          let y = switch some[int](x) { none => 0 | some(z) => z }
          switch 2 { 1 => 10 | 2 => y | _ => 30 }
        return f";
    assert_snapshot!(contract(source), @"
    fn f(x: int) -> int = return x
    return f
    ");
}

#[test]
fn an_arm_knows_what_it_matched() {
    let source = "
        data option a = none | some(a)
        fn f(o: option int) =
          let inside = switch o { some(x) => switch o { some(y) => add(x, y) | none => 1 } | none => 2 }
          switch o { some(_) => inside | none => 3 }
        return f";
    assert_snapshot!(contract(source), @"
    data option a = none | some(a)

    fn f(o: option int) -> int =
      let inside: int =
        switch o {
        | some(x) =>
          let result = add[int](x, x)
          return result
        | none => return 2
        }
      switch o {
      | some(_) => return inside
      | none => return 3
      }
    return f
    ");
}

#[test]
fn a_switch_on_a_known_exception_takes_its_arm() {
    let source = r#"
        fn f(unknown: tag int) =
          let mine = tag.new[int]("Mine")
          let e = exn.make(mine, 1)
          let a = switch e { Div => 0 | mine(x) => x | _ => 2 }
          let b = switch e { unknown(x) => x | _ => 3 }
          return a, b
        return f"#;
    assert_snapshot!(contract(source), @r#"
    fn f(unknown: tag int) -> (int, int) =
      let mine = tag.new[int]("Mine")
      let e = exn.make[int](mine, 1)
      let b: int =
        switch e {
        | unknown(x) => return x
        | _ => return 3
        }
      return 1, b
    return f
    "#);
}

#[test]
fn a_test_that_only_feeds_a_switch_becomes_a_branch() {
    let source = "
        fn alone(x: int) = let b = lt(x, 0)  switch b { true => 1 | false => 2 }
        fn shared(x: int) = let b = lt(x, 0)  switch b { true => b | false => true }
        return alone, shared";
    assert_snapshot!(contract(source), @"
    fn alone(x: int) -> int =
      if lt[int](x, 0) then return 1
      else return 2
    fn shared(x: int) -> bool =
      let b = lt[int](x, 0)
      switch b {
      | true => return b
      | false => return true
      }
    return alone, shared
    ");
}

#[test]
fn a_function_that_only_forwards_its_arguments_is_its_target() {
    let source = "
        fn f(g: fn(int, int) -> int) =
          fn forwards(x: int, y: int) = g(x, y)
          fn swaps(x: int, y: int) = g(y, x)
          return forwards, swaps
        return f";
    assert_snapshot!(contract(source), @"
    fn f(g: fn(int, int) -> int) -> (fn(int, int) -> int, fn(int, int) -> int) =
      fn swaps(x: int, y: int) -> int = g(y, x)
      return g, swaps
    return f
    ");
}

#[test]
fn a_handler_around_code_that_cannot_raise_goes() {
    let source = "
        fn safe(x: int) = try add(x, 1) handle e => 0
        fn risky(x: int) = try add_checked(x, 1) handle e => 0
        return safe, risky";
    assert_snapshot!(contract(source), @"
    fn safe(x: int) -> int =
      let result = add[int](x, 1)
      return result
    fn risky(x: int) -> int =
      try
        let result = add_checked[int](x, 1)
        return result
      handle e => return 0
    return safe, risky
    ");
}

#[test]
fn a_handled_raise_becomes_the_handler() {
    let source = "
        fn f(x: exn) = try raise x handle e => exn.name(e)
        return f";
    assert_snapshot!(contract(source), @"
    fn f(x: exn) -> string =
      let result = exn.name(x)
      return result
    return f
    ");
}

#[test]
fn code_after_a_raise_goes() {
    let source = "
        fn f(e: exn, cell: ref int) -> int =
          do ref.set(cell, 1)
          let x: int = raise e
          do ref.set(cell, x)
          return x
        return f";
    assert_snapshot!(contract(source), @"
    fn f(e: exn, cell: ref int) -> int =
      do ref.set[int](cell, 1)
      raise e
    return f
    ");
}

#[test]
fn a_call_whose_results_are_returned_becomes_a_tail_call() {
    let source = "
        fn f(g: fn(int) -> (int, int)) = let a, b = g(1)  return a, b
        fn swapped(g: fn(int) -> (int, int)) = let a, b = g(1)  return b, a
        return f, swapped";
    assert_snapshot!(contract(source), @"
    fn f(g: fn(int) -> (int, int)) -> (int, int) = g(1)
    fn swapped(g: fn(int) -> (int, int)) -> (int, int) =
      let a, b = g(1)
      return b, a
    return f, swapped
    ");
}

#[test]
fn only_a_slight_function_moves_into_an_abstraction() {
    let source = "
        fn slight(n: int) = add(n, 1)
        fn larger(n: int) = if lt(n, 0) then neg(n) else n
        tfn label[a] = fn(x: a, n: int) => {x, larger(slight(n))}
        return label[int], label[real]";
    assert_snapshot!(contract(source), @"
    ; `slight` is inlined: no other use of it is left
    fn larger(n: int) -> int =
      if lt[int](n, 0) then
        let result = neg[int](n)
        return result
      else return n
    tfn label[a] = fn(x: a, n: int) -> {a, int} =>
      let result = add[int](n, 1)
      let t = larger(result)
      let result#2 = {x, t}
      return result#2
    let t = label[int]
    let t#2 = label[real]
    return t, t#2
    ");
}

#[test]
fn a_test_does_not_move_past_a_call() {
    let source = r#"
        fn f(s: string, g: fn() -> int) =
          let is_empty = string.eq(s, "")
          let n = g()
          switch is_empty { true => n | false => 0 }
        return f"#;
    assert_snapshot!(contract(source), @r#"
    fn f(s: string, g: fn() -> int) -> int =
      let is_empty = string.eq(s, "")
      let n = g()
      switch is_empty {
      | true => return n
      | false => return 0
      }
    return f
    "#);
}

#[test]
fn a_known_package_is_opened_and_an_unknown_one_stays() {
    let source = "
        type thunk = exists[t: box] {t, fn(t) -> int}
        noinline fn force(p: thunk) = unpack p as [t] c => let f = c.1  f(c.0)
        tfn known[a: box] = fn(x: a, size: fn(a) -> int) =>
          unpack pack[a]({x, size}) as thunk as [t] c => let f = c.1  f(ref.get(ref.new(c.0)))
        return force, known";
    assert_snapshot!(contract(source), @"
    noinline fn force(p: exists['a: box] {'a, fn('a) -> int}) -> int =
      unpack p as [t] c =>
        let f = c.1
        let t = c.0
        f(t)
    tfn known[a: box] = fn(x: a, size: fn(a) -> int) -> int =>
      let t = ref.new[a](x)
      let t#2 = ref.get[a](t)
      size(t#2)
    return force, known
    ");
}

#[test]
fn a_test_does_not_move_under_a_binder() {
    let source = "
        tfn f[a] = fn(x: ref a, y: ref a, p: exists[t: box] t) =>
          let is_same = same(x, y)
          unpack p as [t] z => if is_same then 1 else 2
        return f";
    assert_snapshot!(contract(source), @"
    tfn f[a] = fn(x: ref a, y: ref a, p: exists['a: box] 'a) -> int =>
      let is_same = same[ref a](x, y)
      unpack p as [t] z =>
        switch is_same {
        | true => return 1
        | false => return 2
        }
    return f
    ");
}
