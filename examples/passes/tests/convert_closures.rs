//! Typed closure conversion, which shows existential types.

use flint_example_passes::ConvertClosures;
use flintc::ir::{FreeVariables, Pass, Program, Term};
use flintc::lcontract::Contract;
use flintc::testing::laws::{self, Violation};
use flintc::testing::{Generator, Snapshot, assert_for_all};
use insta::assert_snapshot;

fn after(passes: &[&dyn Pass], source: &str) -> String {
    Snapshot::parse(source).run_quietly(passes).to_string()
}

/// Whether each function mentions nothing outside itself but its own group.
fn is_closed(program: &Program) -> bool {
    let (free, mut is_closed) = (FreeVariables::new(program), true);
    program.walk(program.main, &mut |group, term| {
        if let Term::Functions(functions) = term {
            is_closed &= functions.iter().flat_map(|&it| free.of(it)).all(|it| group.contains(it));
        }
    });
    is_closed
}

#[test]
fn generated_programs_become_closed() {
    assert_for_all(Generator::default(), 100, |program| {
        match is_closed(&laws::is_sound(program, &[&ConvertClosures])?) {
            true => Ok(()),
            false => Err(Violation::new("a function has a free variable")),
        }
    });
}

#[test]
fn closures_with_different_environments_have_one_type() {
    let source = "
        let n = neg(3)
        fn shift(x: int) = add(x, n)
        fn flip(x: int) = not(x)
        let f = if lt(n, 0) then shift else flip
        f(1)";
    assert_snapshot!(after(&[&ConvertClosures], source), @"
    let n = neg[int](3)
    let env = {n}
    fn shift(env: {int}, x: int) -> int =
      let n = env.0
      let result = add[int](x, n)
      return result
    let pair = {shift, env}
    let shift = pack[{int}](pair) as exists['a: box] {fn('a, int) -> int, 'a}
    let env = {}
    fn flip(env: unit, x: int) -> int =
      let result = not[int](x)
      return result
    let pair = {flip, env}
    let flip = pack[unit](pair) as exists['a: box] {fn('a, int) -> int, 'a}
    let f: exists['a: box] {fn('a, int) -> int, 'a} =
      if lt[int](n, 0) then return shift
      else return flip
    unpack f as [e] contents =>
      let code = contents.0
      let env = contents.1
      code(env, 1)
    ");
}

#[test]
fn a_polymorphic_function_is_converted_and_its_known_call_needs_no_package() {
    let source = "
        data stream a = more(a, fn() -> stream a)
        tfn repeat[a] = fn(x: a) =>
          fn again() -> stream a = more(x, again)
          again()
        return repeat";
    assert_snapshot!(after(&[&ConvertClosures, &Contract], source), @"
    data stream a = more(a, exists['a: box] {fn('a) -> stream a, 'a})

    tfn repeat[a] =
      fn repeat(env: unit, x: a) -> stream a =
        let env#2 = {x}
        fn again(env: {a}) -> stream a =
          let x = env.0
          let pair = {again, env}
          let again#2 = pack[{a}](pair) as exists['a: box] {fn('a) -> stream a, 'a}
          let result = more[a](x, again#2)
          return result
        again(env#2)
      let pair = {repeat, ()}
      let repeat#2 = pack[unit](pair) as exists['a: box] {fn('a, a) -> stream a, 'a}
      return repeat#2
    return repeat
    ");
}
