//! A gallery of specialization: small programs, what the passes say of them, and what they become.
//!
//! `docs/specialization.md` has the rules.

use flint_ir::testing::laws;
use flintc::ir::{Pass, PrintOptions, Report};
use flintc::lcontract::Contract;
use flintc::specialize::{Cloning, Datatypes, Derive, Flatten, FlattenData};
use flintc::{Compiler, Input, Specialization};
use insta::assert_snapshot;

/// The remarks of `passes` on the user's code, and then that code. The file's name gives its language.
#[track_caller]
fn after(passes: &[&dyn Pass], name: &str, text: &str) -> String {
    let original = Compiler::new().lower(Input::Text { name, text: text.as_bytes() }).unwrap();
    laws::is_sound(&original, passes).unwrap();
    let (mut program, mut shown) = (original, String::new());
    for pass in passes {
        let mut report = Report::with_remarks();
        pass.run(&mut program, &mut report).unwrap();
        for remark in report.remarks().into_iter().filter(|_| pass.name() != Contract.name()) {
            if program.sources.is_users(remark.span) {
                shown += &format!("; {}: {}\n", pass.name(), remark.message);
            }
        }
    }
    shown
        + &without_frame(&program.display(&PrintOptions::default().with_library(false)).to_string())
}

/// Leaves out what starts and ends every SML program.
fn without_frame(text: &str) -> String {
    let Some((before, guarded)) = text.split_once("try\n").filter(|_| text.contains("Finish."))
    else {
        return text.into();
    };
    let datatypes = before.lines().filter(|line| line.starts_with("data "));
    let code = guarded
        .lines()
        .map_while(|line| line.strip_prefix("  "))
        .filter(|it| !it.starts_with("Finish."));
    datatypes.chain(code).map(|line| format!("{line}\n")).collect()
}

#[test]
fn full_every_use_agrees_so_the_abstraction_goes_without_a_copy() {
    let source = r#"
        fun same x = x
        val () = print (same (same "a"))"#;
    assert_snapshot!(after(&[&Derive], "full.sml", source), @r#"
    ; derive: `same` loses `'a`: always used at `string` (full.sml:3:31)
    fn same(x: string) -> string = return x
    let same#2 = same
    let same_result = same#2("a")
    let same_result#2 = same#2(same_result)
    let print_result = FileOutput.print(same_result#2)
    "#);
}

#[test]
fn partial_one_parameter_is_settled_and_the_other_stays() {
    let source = r#"
        fun first (x, _) = x
        val () = print (first (first ("a", 1), 2.0))"#;
    assert_snapshot!(after(&[&Derive], "partial.sml", source), @r#"
    ; derive: `first` loses `'a`: always used at `string` (partial.sml:3:25); stays polymorphic in `'b`: used at `real` (partial.sml:3:25) and `int` (partial.sml:3:32)
    tfn first[b] = fn(argument: {string, b}) -> string =>
      let x = argument.0
      return x
    let first#2 = first[int]
    let first#3 = first[real]
    let tuple = {"a", 1}
    let first_result = first#2(tuple)
    let tuple = {first_result, 2.0}
    let first_result = first#3(tuple)
    let print_result = FileOutput.print(first_result)
    "#);
}

#[test]
fn narrow_all_the_uses_are_pointers_so_one_body_can_serve() {
    let source = r#"
        fun same x = x
        val () = print (same (!(same (ref "a"))))"#;
    assert_snapshot!(after(&[&Derive], "narrow.sml", source), @r#"
    ; derive: `same` narrows `'a` to box: used at `string` (narrow.sml:3:25) and `ref string` (narrow.sml:3:33)
    tfn same[a: box] = fn(x: a) -> a => return x
    let same#2 = same[ref string]
    let same#3 = same[string]
    let cell = ref.new[string]("a")
    let same_result = same#2(cell)
    let same_value = ref.get[string](same_result)
    let same_result = same#3(same_value)
    let print_result = FileOutput.print(same_result)
    "#);
}

const THREE_USES: &str = r#"
    fun same x = x
    val () = if same 1 > 0 then print (same (!(same (ref "a")))) else ()"#;

#[test]
fn cloned_each_type_gets_a_copy() {
    assert_snapshot!(after(&[&Cloning::new(Specialization::Full)], "cloned.sml", THREE_USES), @r#"
    ; clone: `same` is used at `int` (cloned.sml:3:17), `string` (cloned.sml:3:40) and `ref string` (cloned.sml:3:48): 3 copies made
    fn same(x: int) -> int = return x
    let same#2 = same
    fn same(x: ref string) -> ref string = return x
    let same#3 = same
    fn same(x: string) -> string = return x
    let same#4 = same
    let same_result = same#2(1)
    let t: unit =
      if lt[int](0, same_result) then
        let cell = ref.new[string]("a")
        let same_result#2 = same#3(cell)
        let same_value = ref.get[string](same_result#2)
        let same_result#3 = same#4(same_value)
        FileOutput.print(same_result#3)
      else return ()
    "#);
}

#[test]
fn shared_the_pointer_types_have_one_copy_between_them() {
    assert_snapshot!(after(&[&Cloning::new(Specialization::AllShapes)], "shared.sml", THREE_USES), @r#"
    ; clone: `same` is used at `int` (shared.sml:3:17), `string` (shared.sml:3:40) and `ref string` (shared.sml:3:48): 2 copies made, 1 shared by shape
    fn same(x: int) -> int = return x
    let same#2 = same
    tfn same[a: box] = fn(x: a) -> a => return x
    let same_result = same#2(1)
    let t: unit =
      if lt[int](0, same_result) then
        let cell = ref.new[string]("a")
        let same#2 = same[ref string]
        let same_result#2 = same#2(cell)
        let same_value = ref.get[string](same_result#2)
        let same#3 = same[string]
        let same_result#3 = same#3(same_value)
        FileOutput.print(same_result#3)
      else return ()
    "#);
}

#[test]
fn flattened_a_tuple_travels_in_registers_and_lies_inside_its_constructor() {
    let source = r#"
        datatype 'a chain = End | Link of 'a * 'a chain
        (*@noinline*) fun link (pair, rest) = Link (pair, rest)
        fun total End = 0
          | total (Link ((text, count), rest)) = count * size text + total rest
        val () = if total (link (("a", 1), link (("b", 2), End))) = 3 then () else raise Match"#;
    let cloning = Cloning::new(Specialization::Full);
    let passes: [&dyn Pass; _] =
        [&Derive, &cloning, &Datatypes, &Contract, &FlattenData, &Flatten, &Contract];
    assert_snapshot!(after(&passes, "flattened.sml", source), @r#"
    ; derive: `link` loses `'a`: always used at `{string, int}` (flattened.sml:6:44)
    ; flatten-data: `{string, int}` is stored inside what holds it
    ; flatten: `link` takes `{string, int, chain}` as 3 values
    data chain = End | Link(string, int, chain)
    noinline fn link(argument: string, argument#2: int, argument#3: chain) -> chain =
      let result = Link(argument, argument#2, argument#3)
      return result
    fn total(argument: chain) -> int =
      switch argument {
      | End => return 0
      | Link(t, t#2, rest) =>
        let length = vector.length[int8](t)
        let product = mul_checked[int](t#2, length)
        let total_result = total(rest)
        let result = add_checked[int](product, total_result)
        return result
      }
    let chain = End
    let link_result = link("b", 2, chain)
    let link_result#2 = link("a", 1, link_result)
    let total_result = total(link_result#2)
    do if eq[int](total_result, 3) then return
    else
      let exception = exn.make[unit](Match, ())
      raise exception
    "#);
}

#[test]
fn higher_kinded_a_functor_over_a_monad_is_one_abstraction() {
    let source = "
        data option a = none | some(a)
        data list a = nil | cons(a, list a)

        tfn Twice[m: mono -> mono, a] =
          fn(bind: fn(m a, fn(a) -> m a) -> m a, step: fn(a) -> m a, x: a) =>
            bind(step(x), step)

        return Twice[option, int], Twice[list, int]";
    let cloning = Cloning::new(Specialization::Full);
    assert_snapshot!(after(&[&Derive], "monad.flint", source), @"
    ; derive: `Twice` narrows `'m` to mono -> box: used at `option` (monad.flint:9:16) and `list` (monad.flint:9:36); loses `'a`: always used at `int` (monad.flint:9:16)
    data option a = none | some(a)
    data list a = nil | cons(a, list a)

    tfn Twice[m: mono -> box] = fn(bind: fn(m int, fn(int) -> m int) -> m int, step: fn(int) -> m int, x: int) -> m int =>
      let t = step(x)
      bind(t, step)
    let t = Twice[option]
    let t#2 = Twice[list]
    return t, t#2
    ");
    assert_snapshot!(after(&[&Derive, &cloning, &Contract], "monad.flint", source), @"
    ; derive: `Twice` narrows `'m` to mono -> box: used at `option` (monad.flint:9:16) and `list` (monad.flint:9:36); loses `'a`: always used at `int` (monad.flint:9:16)
    ; clone: `Twice` is used at `option` (monad.flint:9:16) and `list` (monad.flint:9:36): 2 copies made
    data option a = none | some(a)
    data list a = nil | cons(a, list a)

    fn Twice(bind: fn(option int, fn(int) -> option int) -> option int, step: fn(int) -> option int, x: int) -> option int =
      let t = step(x)
      bind(t, step)
    fn Twice#2(bind: fn(list int, fn(int) -> list int) -> list int, step: fn(int) -> list int, x: int) -> list int =
      let t = step(x)
      bind(t, step)
    return Twice, Twice#2
    ");
}

#[test]
fn higher_kinded_a_functor_whose_argument_is_polymorphic_is_expanded() {
    let source = "
        data option a = none | some(a)
        type monad (m: mono -> mono) =
          {forall[a] fn(a) -> m a, forall[a, b] fn(m a, fn(a) -> m b) -> m b}

        tfn Map[m: mono -> mono] = fn(monad: monad m) =>
          let unit, bind = monad.0, monad.1
          tfn map[a, b] = fn(f: fn(a) -> b, x: m a) => bind[a, b](x, fn(y: a) => unit[b](f(y)))
          return map

        tfn Identity.unit[a] = fn(x: a) => x
        tfn Identity.bind[a, b] = fn(x: a, f: fn(a) -> b) => f(x)
        tfn Option.unit[a] = fn(x: a) => some(x)
        tfn Option.bind[a, b] = fn(x: option a, f: fn(a) -> option b) =>
          switch x { none => none[b] | some(y) => f(y) }

        let plain = Map[fn[a] => a]({Identity.unit, Identity.bind})
        let partial = Map[option]({Option.unit, Option.bind})
        return plain[int, real], partial[int, real]";
    let cloning = Cloning::new(Specialization::Full);
    assert_snapshot!(after(&[&cloning, &Contract], "functor.flint", source), @"
    ; clone: `map` is used at `int, real` (functor.flint:19:34): 1 copy made
    ; clone: `map` is used at `int, real` (functor.flint:19:16): 1 copy made
    ; clone: `Identity.unit` is used at `real` (functor.flint:8:82): 1 copy made
    ; clone: `Identity.bind` is used at `int, real` (functor.flint:8:56): 1 copy made
    ; clone: `Option.unit` is used at `real` (functor.flint:8:82): 1 copy made
    ; clone: `Option.bind` is used at `int, real` (functor.flint:8:56): 1 copy made
    ; clone: this instance of `Map` is expanded: values that are polymorphic over `mono` pass through it
    ; clone: this call of `Map` is expanded: values that are polymorphic over `mono` pass through it
    ; clone: this instance of `Map` is expanded: values that are polymorphic over `mono` pass through it
    ; clone: this call of `Map` is expanded: values that are polymorphic over `mono` pass through it
    data option a = none | some(a)

    fn map(f: fn(int) -> real, x: int) -> real = f(x)
    fn map#2(f: fn(int) -> real, x: option int) -> option real =
      switch x {
      | none =>
        let result = none[real]
        return result
      | some(y) =>
        let t = f(y)
        let result = some[real](t)
        return result
      }
    return map, map#2
    ");
}
