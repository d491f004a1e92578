//! The checker: each rule with a program that breaks it, and near misses that it accepts.

use flint_ir::{Depth, Program, Term, Type, TypeId, TypeVariable, check, parse};
use insta::assert_snapshot;

#[track_caller]
fn accepts(source: &str) {
    check(&parse(source).expect("the input should parse")).expect("the input is well typed");
}

#[track_caller]
fn verdict(program: &Program) -> String {
    let error = check(program).expect_err("the program should be refused");
    let location = program.sources.locate(error.span).map(|location| format!("{location}: "));
    format!("{}{}\n{}\n", location.unwrap_or_default(), error.message, error.notes.join("\n"))
}

#[track_caller]
fn refusals(sources: &[&str]) -> String {
    sources.iter().map(|source| verdict(&parse(source).expect("the input should parse"))).collect()
}

/// Breaks a well-typed program in a way that text cannot express.
#[track_caller]
fn damaged(source: &str, damage: impl FnOnce(&mut Program)) -> String {
    let mut program = parse(source).expect("the input should parse");
    check(&program).expect("the input should be well typed");
    damage(&mut program);
    let _printing_does_not_panic = program.to_string();
    verdict(&program)
}

#[test]
fn a_mismatch_shows_the_term_and_both_types() {
    assert_snapshot!(refusals(&[
        "let x = add[int](1, 2.0)",
        "fn f(x: {int, int}) = return\n f(1, 2)",
        "tfn f[a] = tfn g[b] = fn(x: a) -> b => x  return g",
        "let x: int = if true then 1 else 1i8",
        "data t = c(int)  let x = c(1n)",
        "raise 1",
    ]), @"
    <text>:1:5: operand 2 has the wrong type
          in: let x = add[int](1, 2.0)
    expected: int
      actual: real
    <text>:2:2: expected 1 argument, but found 2
          in: f(1, 2)
    <text>:1:23: the result has the wrong type
          in: return x
    expected: b
      actual: a
    <text>:1:5: the result has the wrong type
          in: return 1i8
    expected: int
      actual: int8
    <text>:1:22: the field has the wrong type
          in: let x = c(1n)
    expected: int
      actual: intinf
    <text>:1:1: the operand has the wrong type
          in: raise 1
    expected: exn
      actual: int
    ");
}

#[test]
fn type_arguments_meet_their_constraints() {
    accepts("tfn f[a: eq box] = ()  tfn g[b: eq box] = f[b]  let x = g[ref real]");
    assert_snapshot!(refusals(&[
        "tfn f[a: box] = ()  let x = f[int]",
        "tfn f[a: eq] = ()  tfn g[b] = f[{b}]",
        "let x = add[real](1.0, 1.0)",
        "let x = foreign \"f\"[fn({int}) -> int]({1})",
    ]), @r#"
    <text>:1:25: `int` is not of kind `box`
          in: let x = f[int]
    <text>:1:31: `{b}` does not admit equality
          in: let g = f[{b}]
    <text>:1:5: `real` is not an integer type
          in: let x = add[real](1.0, 1.0)
    <text>:1:5: `fn({int}) -> int` is not the type of a C function
          in: let x = foreign "f"[fn({int}) -> int](t)
    "#);
}

#[test]
fn equality_is_structural() {
    let declarations = "
        data nest a = one(a) | more(nest {a, a})
        data cell a = cell(ref a)
        data even a b = stop | even(a, odd a b)
        data odd a b = odd(even b a)
        data fix (f: mono -> mono) = In(f (fix f))
        data pairs a = pairs(fix (fn[b] => {a, b}))
        data first = first(second)
        data second = second(first) | code(fn() -> ())";
    let admits = |ty: &str| {
        check(&parse(&format!("{declarations}\n fn f(x: {ty}) = equal(x, x)")).unwrap()).is_ok()
    };
    for ty in [
        "fix vector",
        "pairs int",
        "nest string",
        "cell real",
        "even int intinf",
        "array exn",
        "vector {int, bool}",
    ] {
        assert!(admits(ty), "{ty}");
    }
    for ty in [
        "fix (fn[a] => real)",
        "pairs real",
        "nest real",
        "even int real",
        "first",
        "exn",
        "vector real32",
        "tag int",
    ] {
        assert!(!admits(ty), "{ty}");
    }
}

#[test]
fn an_abstraction_has_no_effects_outside_its_functions() {
    accepts("tfn f[a] = fn(x: a) => ref.new(x)");
    accepts("tfn f[a] = switch true { true => {1}.0 | _ => unreachable }");
    assert_snapshot!(refusals(&[
        "tfn f[a] = array.allocate[a](1)",
        "fn g() = 1  tfn f[a] = if true then 1 else g()",
        "fn g() = tfn f[a] -> a = raise exn.make(Bind, ())  return",
    ]), @"
    <text>:1:12: the body of an abstraction cannot have effects
          in: let f = array.allocate[a](1)
    <text>:1:44: the body of an abstraction cannot have effects
          in: g()
    <text>:1:26: the body of an abstraction cannot have effects
          in: raise t
    ");
}

#[test]
fn equality_counts_as_a_call_in_an_abstraction() {
    accepts("tfn f[a: eq] = fn(x: a) => equal(x, x)");
    assert_snapshot!(refusals(&["tfn f[a] = equal({1}, {2})"]), @"
    <text>:1:12: the body of an abstraction cannot use `equal`, which becomes a call
          in: let f = equal[{int}](t, t#2)
    ");
}

#[test]
fn arms_are_exhaustive_and_distinct() {
    assert_snapshot!(refusals(&[
        "switch true { true => 1 }",
        "switch true { true => 1 | true => 2 }",
        "switch 1 { 1 => 1 }",
        "switch 1 { 1i8 => 1 | _ => 2 }",
        "switch 1n { _ => 2 }",
    ]), @"
    <text>:1:1: this switch needs a default arm
          in: switch true { | true => ... }
    <text>:1:1: two arms of this switch match the same value
          in: switch true { | true => ... | true => ... }
    <text>:1:1: this switch needs a default arm
          in: switch 1 { | 1 => ... }
    <text>:1:1: a value of type `int` cannot be matched against `1i8`, of type `int8`
          in: switch 1 { | 1i8 => ... | _ => ... }
    <text>:1:1: a value of type `intinf` cannot be switched on
          in: switch 1n { | _ => ... }
    ");
}

#[test]
fn broken_structure_is_reported() {
    let verdicts = [
        damaged("let x = 1  let y = x", |program| program.bodies[program.main].bindings.swap(0, 1)),
        damaged("let x = 1", |program| {
            let bindings = &mut program.bodies[program.main].bindings;
            bindings.push(bindings[0].clone());
        }),
        damaged("try 1 handle e => 2", |program| {
            if let Term::Handle { body, handler, .. } = &mut program.bodies[program.main].tail {
                *handler = *body;
            }
        }),
        damaged("let x = 1", |program| {
            program.variables.values_mut().for_each(|variable| variable.depth = Depth::new(1));
        }),
        damaged("fn f() = return", |program| {
            let stray =
                program.types.intern(Type::Variable(TypeVariable { binder: 2, position: 0 }));
            let ty = program.types.function(&[stray], &[TypeId::INT]);
            program.variables.values_mut().for_each(|variable| variable.ty = ty);
        }),
        damaged("return", |program| {
            program.bodies[program.main].tail = Term::Record(Default::default());
        }),
    ];
    assert_snapshot!(verdicts.concat(), @"
    <text>:1:16: `x` is not in scope
          in: let y = x
    <text>:1:5: `x` is bound twice
          in: let x = 1
    <text>:1:1: a body has two owners
          in: try ... handle e => ...
    <text>:1:5: `x` is declared at depth 1, but bound at 0
          in: let x = 1
    <text>:1:4: `f` has the type `fn('a'') -> int`, in which a type variable is not in scope
          in: fn f() -> int = ...
    <text>:1:1: this term cannot be a tail
          in: do {}
    ");
}

#[test]
fn a_last_term_without_results_has_a_place() {
    let error = flint_ir::parse_and_check("text", &b"\nref.set(2, 3.0)"[..]).unwrap_err();
    assert!(error.to_string().starts_with("text:2:1: "), "{error}");
}

#[test]
fn a_quantifier_may_be_a_type_argument() {
    accepts("tfn id[a] = fn(x: a) => x  let cell = ref.new(id)  id[forall[a] fn(a) -> a](id)");
}

#[test]
fn constructors_meet_their_constraints() {
    let declarations = "data list a = nil | cons(a, list a)
        tfn boxed[m: mono -> box] = ()
        tfn compared[m: eq mono -> mono] = fn(x: m int) => equal(x, x)\n";
    accepts(&format!(
        "{declarations} tfn f[b: box] = boxed[fn[a] => b]  return boxed[list], compared[list]"
    ));
    let sources = [
        "boxed[fn[a] => a]",
        "tfn f[m: mono -> mono] = boxed[m]",
        "compared[fn[a] => {a, real}]",
        "tfn f[m: eq mono -> mono] = fn(x: m real) => equal(x, x)",
        "tfn f[m: mono -> box] = fn(x: m int) -> m real => x",
    ]
    .map(|source| format!("{declarations}{source}"));
    assert_snapshot!(refusals(&sources.each_ref().map(String::as_str)), @"
    <text>:4:1: `fn['a] => 'a` is not of kind `mono -> box`
          in: let result = boxed[fn['a] => 'a]
    its kind: mono -> mono
    <text>:4:26: `m` is not of kind `mono -> box`
          in: let f = boxed[m]
    its kind: mono -> mono
    <text>:4:1: `fn['a] => {'a, real}` does not admit equality
          in: let result = compared[fn['a] => {'a, real}]
    <text>:4:46: `m real` does not admit equality
          in: let result = equal[m real](x, x)
    <text>:4:25: the result has the wrong type
          in: return x
    expected: m real
      actual: m int
    ");
}

#[test]
fn a_package_keeps_its_secret() {
    let package = "let p = pack[string](\"a\") as exists[t: box] t\n";
    let sources = [
        "pack[int](1) as exists[t: box] t",
        "pack[string](()) as exists[t: box] t",
        "unpack p as [t] x => vector.length[int8](x)",
        "unpack p as [t] x => unpack p as [u] y => same(x, y)",
        "unpack p as [t] x => equal(x, x)",
        "unpack p as [t] x => if true then return else return x",
    ]
    .map(|source| format!("{package}{source}"));
    assert_snapshot!(refusals(&sources.each_ref().map(String::as_str)), @"
    <text>:2:1: `int` is not of kind `box`
          in: let result = pack[int](1) as exists['a: box] 'a
    <text>:2:1: the operand has the wrong type
          in: let result = pack[string](()) as exists['a: box] 'a
    expected: string
      actual: unit
    <text>:2:22: the operand has the wrong type
          in: let result = vector.length[int8](x)
    expected: string
      actual: t
    <text>:2:43: operand 2 has the wrong type
          in: let result = same[t](x, y)
    expected: t
      actual: u
    <text>:2:22: `t` does not admit equality
          in: let result = equal[t](x, x)
    <text>:1:5: a hidden type escapes from its `unpack`, in the result type `t`
          in: return x
    ");
}

#[test]
fn a_pass_may_make_types_that_are_ill_kinded() {
    let retyped = |make: fn(&mut flint_ir::Types) -> Type| {
        damaged("let x = 1", |program| {
            let (variable, node) =
                (program[program.main].bindings[0].variables[0], make(&mut program.types));
            program[variable].ty = program.types.intern(node);
        })
    };
    let verdicts = [
        retyped(|_| Type::Lambda { arity: 1, body: TypeId::INT }),
        retyped(|types| Type::Apply(TypeId::INT, types.list(&[TypeId::INT]))),
        retyped(|types| Type::Exists {
            binder: types.binder(&[flint_ir::Constraint::ANY]),
            contents: TypeId::INT,
        }),
    ];
    assert_snapshot!(verdicts.concat(), @"
    <text>:1:5: `x` has the type `fn['a] => int`, in which something of kind `mono -> mono` is given 0 arguments
          in: let x = 1
    <text>:1:5: `x` has the type `int int`, in which something of kind `mono` is given 1 argument
          in: let x = 1
    <text>:1:5: `x` has the type `exists['a] int`, in which a hidden type has the kind `mono`, and not `box`
          in: let x = 1
    ");
}
