use insta::assert_snapshot;

use crate::compile;

#[test]
fn checks_are_explicit_and_a_raise_under_a_handler_is_a_jump() {
    let source = "
        noinline fn get(a: array real, i: int) -> real =
          try array.get(a, add_checked(i, 1)) handle e => return 0.0
        return get";
    assert_snapshot!(compile(&[], source), @r#"
    static @data = "Overflow"
    static @Overflow = {0: @data}
    static @Overflow.2 = {0: @Overflow, 8: #1}
    static @data.2 = "Subscript"
    static @Subscript = {0: @data.2}
    static @Subscript.2 = {0: @Subscript, 8: #1}

    chunk top_level()
        get: word = closure get
        return ()

    function get(a: word, i: i64) -> f64
        jump k1
      k1:
        checked i + 1 to k2 overflow k5
      k2(t: i64):
        t.2: i64 = select [a]
        if t <u t.2 then k3 else k4
      k3:
        result: f64 = load [a + t * 8 + 8]
        return (result)
      k4 cold:
        jump k6(@Subscript.2)
      k5 cold:
        jump k6(@Overflow.2)
      k6(e: word):
        return (0.0f64)
    "#);
}

#[test]
fn functions_that_return_to_one_place_are_continuations() {
    let source = "
        noinline fn parity(x: int) -> bool =
          fn even(n: int) -> bool = if eq(n, 0) then true else odd(sub(n, 1))
          and odd(n: int) -> bool = if eq(n, 0) then false else even(sub(n, 1))
          even(x)
        return parity";
    assert_snapshot!(compile(&[], source), @"
    chunk top_level()
        parity: word = closure parity
        return ()

    function parity(x: i64) -> i8
        jump k1(x)
      k1(n: i64):
        if n == 0 then k2 else k3
      k2:
        return (1i8)
      k3:
        t: i64 = sub(n, 1)
        jump k4(t)
      k4(n.2: i64):
        if n.2 == 0 then k5 else k6
      k5:
        return (0i8)
      k6:
        t.2: i64 = sub(n.2, 1)
        jump k1(t.2)
    ");
}

#[test]
fn constructors_are_told_apart_by_pointer_tags_or_by_headers() {
    let source = r#"
        data few = Empty | One(int8, string) | Two(real)
        data many = A(int) | B(int) | C(int) | D(int) | E(int)
        noinline fn f(x: few) -> many = switch x { Empty => A(0) | One(_, _) => B(1) | Two(_) => E(2) }
        noinline fn g(x: many) -> few = switch x { E(_) => One(1i8, "e") | _ => Two(1.0) }
        return f, g"#;
    assert_snapshot!(compile(&[], source), @r#"
    static @data = "e"

    chunk top_level()
        f: word = closure f
        g: word = closure g
        return ()

    function f(x: word) -> word
        if x is immediate then k1 else k3
      k1:
        jump k2
      k2:
        result: word = allocate {0: 0}
        return (result)
      k3:
        switch pointer_tag x {0: k4, 1: k5}
      k4:
        _: i8 = select [x + 8]
        _.2: word = select [x]
        result.2: word = allocate tag 1 {0: 1}
        return (result.2)
      k5:
        _.3: f64 = select [x - 2]
        result.3: word = allocate tag 4 {0: 2}
        return (result.3)

    function g(x: word) -> word
        switch header_tag x {4: k1, _: k2}
      k1:
        _: i64 = select [x]
        result: word = allocate {0: @data, 8: 1i8}
        return (result)
      k2:
        jump k3
      k3:
        result.2: word = allocate tag 1 {0: 1.0f64} | 1
        return (result.2)
    "#);
}

#[test]
fn only_a_field_that_is_always_a_pointer_needs_no_box() {
    let source = r#"
        data name = Anonymous | Named(string)
        data nested = Absent | Present(name)
        data option a = NONE | SOME(a)
        noinline fn wrap(s: string) -> (name, nested, option string) =
          let named = Named(s)
          return named, Present(named), SOME(s)
        noinline fn unwrap(n: name) -> string = switch n { Anonymous => "" | Named(s) => s }
        return wrap, unwrap"#;
    assert_snapshot!(compile(&[], source), @r#"
    static @data = ""

    chunk top_level()
        wrap: word = closure wrap
        unwrap: word = closure unwrap
        return ()

    function wrap(s: word) -> word, word, word
        t: word = allocate {0: s}
        t.2: word = allocate {0: s}
        return (s, t, t.2)

    function unwrap(n: word) -> word
        if n is immediate then k1 else k3
      k1:
        jump k2
      k2:
        return (@data)
      k3:
        jump k4
      k4:
        return (n)
    "#);
}

#[test]
fn a_short_literal_is_compared_in_two_pieces() {
    let source = r#"
        noinline fn f(s: string) -> int = if string.eq(s, "hello") then 1 else 0
        return f"#;
    assert_snapshot!(compile(&[], source), @r#"
    static @data = "hello"

    chunk top_level()
        f: word = closure f
        return ()

    function f(s: word) -> i64
        t: i64 = select [s]
        if t == 5 then k1 else k7
      k1:
        t.2: i32 = select [s + 0 * 1 + 8]
        if t.2 == 1819043176i32 then k2 else k6
      k2:
        t.3: i32 = select [s + 1 * 1 + 8]
        if t.3 == 1869376613i32 then k3 else k5
      k3:
        jump k4
      k4:
        return (1)
      k5:
        jump k8
      k6:
        jump k8
      k7:
        jump k8
      k8:
        return (0)
    "#);
}
