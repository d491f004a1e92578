//! Defunctionalisation, which shows the rewriter's conversion of types.

use flint_example_passes::Defunctionalise;
use flintc::Specialization;
use flintc::ir::{Census, Program, Term};
use flintc::specialize::{Cloning, Datatypes, Equality};
use flintc::testing::{Generator, assert_for_all, laws, snapshot};
use insta::assert_snapshot;

fn is_first_order(program: &Program) -> bool {
    let (census, mut escapes) = (Census::new(program), false);
    program.walk(program.main, &mut |variables, term| {
        escapes |=
            matches!(term, Term::Functions(_)) && variables.iter().any(|&it| census.escapes(it));
    });
    !escapes
}

#[test]
fn generated_programs_become_first_order() {
    let changed = std::cell::Cell::new(0);
    assert_for_all(Generator::default().with_escapes(false), 100, |program| {
        let clone = Cloning::new(Specialization::Full);
        let before = laws::is_sound(program, &[&clone, &Equality, &Datatypes])?;
        let after = laws::is_sound(&before, &[&Defunctionalise])?;
        changed.set(changed.get() + u32::from(!is_first_order(&before) && is_first_order(&after)));
        Ok(())
    });
    assert!(changed.get() >= 50, "only {} programs lost their function values", changed.get());
}

#[test]
fn a_closure_becomes_a_constructor_with_its_free_variables() {
    let source = "
        let n = neg(3)
        fn shift(x: int) = add(x, n)
        fn twice(f: fn(int) -> int) = f(f(0))
        return twice(shift), twice(fn(x: int) => not(x))";
    assert_snapshot!(snapshot(&Defunctionalise, source), @"
    data closure = shift(int) | t
    data closure#2 = twice

    fn shift#2(self: closure, x: int) -> int =
      switch self {
      | shift(n) =>
        let result = add[int](x, n)
        return result
      | _ => unreachable
      }
    and twice#2(self: closure#2, f: closure) -> int =
      switch self {
      | twice =>
        let t#2 = apply(f, 0)
        apply(f, t#2)
      | _ => unreachable
      }
    and t#2(self: closure, x: int) -> int =
      switch self {
      | t =>
        let result = not[int](x)
        return result
      | _ => unreachable
      }
    and apply(x: closure, x#2: int) -> int =
      switch x {
      | shift(_) => shift#2(x, x#2)
      | t => t#2(x, x#2)
      }
    let n = neg[int](3)
    let shift#2 = shift(n)
    let twice#3 = twice
    let t#2 = twice#2(twice#3, shift#2)
    let t#3 = t
    let t#4 = twice#2(twice#3, t#3)
    return t#2, t#4
    ");
}

#[test]
fn types_change_inside_datatypes_cells_and_exceptions() {
    let source = r#"
        data stream = more(int, fn() -> stream)
        fn ones() -> stream = more(1, ones)
        let cell = ref.new(ones)
        let Later = tag.new[fn() -> stream]("Later")
        try raise exn.make(Later, ref.get(cell))
        handle e => switch e { Later(f) => switch f() { more(n, _) => n } | _ => 0 }"#;
    assert_snapshot!(snapshot(&Defunctionalise, source), @r#"
    data stream = more(int, closure)
    data closure = ones

    fn ones#2(self: closure) -> stream =
      switch self {
      | ones =>
        let result = more(1, self)
        return result
      | _ => unreachable
      }
    and apply(x: closure) -> stream =
      switch x {
      | ones => ones#2(x)
      }
    let ones#2 = ones
    let cell = ref.new[closure](ones#2)
    let Later = tag.new[closure]("Later")
    try
      let t = ref.get[closure](cell)
      let t#2 = exn.make[closure](Later, t)
      raise t#2
    handle e =>
      switch e {
      | Later(f) =>
        let t = apply(f)
        switch t {
        | more(n, _) => return n
        }
      | _ => return 0
      }
    "#);
}

#[test]
fn a_polymorphic_program_stays() {
    let source = "data thunk a = delay(fn() -> a)  switch delay(fn() => 1) { delay(f) => f() }";
    assert_snapshot!(snapshot(&Defunctionalise, source), @"
    ; this is polymorphic, so functions stay as they are
    data thunk a = delay(fn() -> a)

    fn t() -> int = return 1
    let t#2 = delay[int](t)
    switch t#2 {
    | delay(f) => f()
    }
    ");
}
