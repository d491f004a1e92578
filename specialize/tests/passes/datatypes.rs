use flint_lcontract::Contract;
use flint_specialize::Datatypes;
use insta::assert_snapshot;

#[track_caller]
fn datatypes(source: &str) -> String {
    crate::run(&[&Datatypes, &Contract], source)
}

#[test]
fn a_constructor_that_is_never_built_goes() {
    let source = "
        data shape a = dot | line(a) | box(a, a)
        noinline fn size(s: shape int) = switch s { dot => 0 | line(n) => n | box(w, h) => mul(w, h) }
        return size(dot[int]), size(box[int](2, 3))";
    assert_snapshot!(datatypes(source), @"
    ; `shape int` loses `line`: never built
    data shape = dot | box(int, int)

    noinline fn size(s: shape) -> int =
      switch s {
      | dot => return 0
      | box(w, h) =>
        let result = mul[int](w, h)
        return result
      }
    let t = dot
    let t#2 = size(t)
    let t = box(2, 3)
    let t#3 = size(t)
    return t#2, t#3
    ");
}

#[test]
fn one_constructor_becomes_a_record_or_its_field() {
    let source = "
        data point = point(int, int)
        data metres = metres(real)
        noinline fn x(p: point) = switch p { point(x, _) => x }
        noinline fn length(m: metres) = switch m { metres(r) => r }
        return x(point(1, 2)), length(metres(3.0))";
    assert_snapshot!(datatypes(source), @"
    ; `point` becomes a record: it has one constructor
    ; `metres` becomes its one field: it has one constructor
    noinline fn x(p: {int, int}) -> int =
      let x = p.0
      return x
    noinline fn length(m: real) -> real = return m
    let t = {1, 2}
    let t#2 = x(t)
    let t = length(3.0)
    return t#2, t
    ");
}

#[test]
fn a_datatype_that_would_contain_itself_stays() {
    let source = "
        data stream = more(int, fn() -> stream)
        fn ones() -> stream = more(1, ones)
        switch ones() { more(x, _) => x }";
    assert_snapshot!(datatypes(source), @"
    data stream = more(int, fn() -> stream)

    fn ones() -> stream =
      let result = more(1, ones)
      return result
    let t = ones()
    switch t {
    | more(x, _) => return x
    }
    ");
}

#[test]
fn a_datatype_that_shared_code_sees_stays() {
    let source = r#"
        data wrapped a = wrap(a)
        tfn unwrap[a: box] = fn(w: wrapped a) => switch w { wrap(x) => x }
        return unwrap[string](wrap[string]("s")), unwrap[{int}](wrap[{int}]({1})).0"#;
    assert_snapshot!(datatypes(source), @r#"
    data wrapped a = wrap(a)

    tfn unwrap[a: box] = fn(w: wrapped a) -> a =>
      switch w {
      | wrap(x) => return x
      }
    let t = wrap[string]("s")
    let t#2 = unwrap[string]
    let t#3 = t#2(t)
    let t = {1}
    let t#2 = wrap[{int}](t)
    let t = unwrap[{int}]
    let t#4 = t(t#2)
    let t = t#4.0
    return t#3, t
    "#);
}
