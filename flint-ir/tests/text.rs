//! The text form: what is read, how it is printed, and how mistakes are reported.

use flint_ir::{NESTING_LIMIT, PrintOptions, check, parse};
use insta::assert_snapshot;

/// Reads and prints a well-typed program, and makes sure that the result is a fixed point.
#[track_caller]
fn reprint(source: &str) -> String {
    let program = parse(source).expect("the input should parse");
    check(&program).expect("the input should be well typed");
    let text = program.to_string();
    let again = parse(&text).expect("the output should parse");
    check(&again).expect("the output should be well typed");
    assert_eq!(again.to_string(), text);
    assert_eq!(again.size(), program.size());
    text
}

#[track_caller]
fn mistake(source: &str) -> String {
    parse(source).expect_err("the input should be refused").to_string()
}

#[test]
fn every_term_prints_and_parses() {
    let source = r#"
        flint 1
        data list a = nil | cons(a, list a)
        data unused = nothing
        tfn id[a] = fn(x: a) => x
        tfn length[a: eq box] =
          fn length(items: list a) -> int =
            switch items { nil => 0 | cons(_, rest) => add_checked(length(rest), 1) }
          return length
        noinline fn even(n: int) -> bool = if eq(n, 0) then true else odd(sub(n, 1))
        and inline odd(n: int) -> bool = switch n { 0 => false() | _ => even(and(n, 7)) }
        let Fail = tag.new[string]("Fail")
        let a, b = 1, {id[real](1.5), {}}.0
        let size = try raise exn.make(Fail, "no") handle e =>
          switch e { Fail(text) => length[string](cons(text, nil[string])) | Div => 0 | _ => unreachable }
        do ref.set(ref.new(()), ())
        if even(size) then return foreign pure "sin"[fn(real) -> real](b) else b"#;
    assert_snapshot!(reprint(source), @r#"
    data list a = nil | cons(a, list a)

    tfn id[a] = fn(x: a) -> a => return x
    tfn length[a: eq box] =
      fn length(items: list a) -> int =
        switch items {
        | nil => return 0
        | cons(_, rest) =>
          let t = length(rest)
          let result = add_checked[int](t, 1)
          return result
        }
      return length
    noinline fn even(n: int) -> bool =
      if eq[int](n, 0) then return true
      else
        let t = sub[int](n, 1)
        odd(t)
    and inline odd(n: int) -> bool =
      switch n {
      | 0 =>
        let result = false()
        return result
      | _ =>
        let t = and[int](n, 7)
        even(t)
      }
    let Fail = tag.new[string]("Fail")
    let t = id[real]
    let t#2 = t(1.5)
    let t = {}
    let t#3 = {t#2, t}
    let t = t#3.0
    let a, b = 1, t
    let size: int =
      try
        let t = exn.make[string](Fail, "no")
        raise t
      handle e =>
        switch e {
        | Fail(text) =>
          let t = nil[string]
          let t#2 = cons[string](text, t)
          let t#3 = length[string]
          t#3(t#2)
        | Div(_) => return 0
        | _ => unreachable
        }
    let t = ref.new[unit](())
    do ref.set[unit](t, ())
    let t = even(size)
    switch t {
    | true =>
      let t#2 = foreign pure "sin"[fn(real) -> real](b)
      return t#2
    | false => return b
    }
    "#);
}

#[test]
fn constants_keep_their_exact_values() {
    let source = r#"return 255i8, #"a", -1i16, 0xffi32, -9223372036854775808, -12345678901234567890n,
        0.1, -0.0, 1e300, 5e-324, 0.1r32, 0x7ff8000000000001r64, 0xff800000r32, "a\n\"\xff", Size"#;
    assert_snapshot!(reprint(source), @r#"
    return -1i8, 97i8, -1i16, 255i32, -9223372036854775808, -12345678901234567890n, 0.1, -0.0, 1e300, 5e-324, 0.1r32, 0x7ff8000000000001r64, 0xff800000r32, "a\n\"\xff", Size
    "#);
}

#[test]
fn awkward_names_are_quoted_or_numbered() {
    let source = "
        data `int` = `::` | `add`(int) | `true` | `_`
        data list = nil
        data list#2 = nil#2
        let `fn`, nil#7, `ref.get`, add = `::`, nil, nil#2, 1
        fn f(x: int, x#5: int) = add[int](x, x#5)
        switch `fn` { `_` => f(add, add) | `true` => 1 | _ => 2 }";
    assert_snapshot!(reprint(source), @"
    data `int` = `::` | `add`(int) | `true` | `_`
    data list = nil
    data list#2 = nil#2

    let t = `::`
    let t#2 = nil
    let t#3 = nil#2
    let `fn`, nil#3, `ref.get`, add#2 = t, t#2, t#3, 1
    fn f(x: int, x#2: int) -> int =
      let result = add[int](x, x#2)
      return result
    switch `fn` {
    | `_` => f(add#2, add#2)
    | `true` => return 1
    | _ => return 2
    }
    ");
}

#[test]
fn an_edit_above_does_not_renumber_a_function() {
    let function = "fn f(x: int) = add(add(x, 1), add(x, 2))  return f";
    let alone = reprint(function);
    let after = reprint(&format!("let x = add(add(1, 2), add(3, 4))  do sys.exit(x)  {function}"));
    assert!(after.ends_with(&alone), "{after}");
}

#[test]
fn a_huge_type_is_printed_as_a_graph() {
    let mut source = "tfn f[a, b] = fn(x0: {a, b}) =>".to_owned();
    for level in 1..=60 {
        source += &format!(" let x{level} = {{x{0}, x{0}}}", level - 1);
    }
    source += " return x60";
    let text = reprint(&source);
    assert!(text.len() < 10_000, "{} bytes", text.len());

    let program = parse(&source).unwrap();
    let huge = program[program[program.main].bindings[0].variables[0]].ty;
    assert!(program.display_type(huge).to_string().len() < 400);
}

#[test]
fn quantifiers_inside_abbreviations_keep_their_scope() {
    let wide = ["fn(a, b) -> c"; 8].join(", ");
    let source = format!("tfn f[a] = tfn g[b] = fn(x: forall[c: box] {{{wide}}}) => return\n g");
    assert_snapshot!(reprint(&source), @"
    type $57c8 'a 'b 'c = {fn('a, 'b) -> 'c, fn('a, 'b) -> 'c, fn('a, 'b) -> 'c, fn('a, 'b) -> 'c, fn('a, 'b) -> 'c, fn('a, 'b) -> 'c, fn('a, 'b) -> 'c, fn('a, 'b) -> 'c}

    tfn f[a] =
      tfn g[b] = fn(x: forall['a: box] $57c8 a b 'a) -> () => return
      return g
    return
    ");
}

#[test]
fn one_function_can_be_shown_alone() {
    let program = parse("let k = 1  tfn outer[a] = fn inner(x: a) = return x, k  return inner");
    let options = PrintOptions::default().with_function(Some("inner".into())).with_version(true);
    assert_snapshot!(program.unwrap().display(&options), @"
    flint 1

    fn inner(x: a) -> (a, int) = return x, k
    ");
}

#[test]
fn library_definitions_are_left_out_unless_they_hold_the_users_code() {
    let source = r#"
        fn print(x: int) = return  ;@1
        fn each(x: int) =  ;@1
          print(x)  ;@3
        try  ;@1
          fn mine() = each(1)  ;@2
          mine()  ;@2
        handle e => print(2)  ;@1
;@1 = library "basis.sml" 1:1-1:2 "f"
;@2 = user "main.sml" 1:1-1:2 "g"
;@3 = user "main.sml" 2:1-2:2 "h" in "lambda" from 1"#;
    let program = parse(source).unwrap();
    assert_snapshot!(program.display(&PrintOptions::default().with_library(false)), @"
    fn each(x: int) -> () = print(x)
    try
      fn mine() -> () = each(1)
      mine()
    handle e => ...
    ");
}

#[test]
fn mistakes_are_located() {
    let sources = [
        "flint 2",
        "let x = y",
        "let x = 256i8",
        "let x = \"open",
        "let x = 1.5i8",
        "let x = 1 ?",
        "let x, y = 1",
        "let x = {1}.1",
        "let x = 1  x(2)",
        "let x = nil",
        "data list a = nil  let x = nil",
        "fn f(x: ref) = x",
        "fn f(x: int) = f(x)",
        "fn f() = unreachable",
        "fn f() = do sys.collect()",
        "switch true { _ => 1 | false => 2 }",
        "switch 1 { true => 1 }",
        "foreign \"f\"[int]()",
        "data t = a | a",
        "return 1\nreturn 2",
        "try 1 handle e => ...",
    ];
    assert_snapshot!(sources.map(mistake).join("\n"), @"
    <text>:1:7: this flintc reads version 1 of the text form only
    <text>:1:9: there is no `y` here
    <text>:1:9: this number does not fit its type
    <text>:1:9: this quotation does not end on its line
    <text>:1:9: `i8` is no suffix for this number
    <text>:1:11: `?` starts no token
    <text>:1:12: this gives 1 result, but is bound to 2 names
    <text>:1:9: a value of type `{int}` has no field 1
    <text>:1:12: a value of type `int` cannot be called
    <text>:1:9: there is no `nil` here
    <text>:1:28: this needs 1 type argument in `[]`
    <text>:1:9: `ref` takes 1 argument, not 0
    <text>:1:16: `f` is recursive, so it needs `-> RESULTS`
    <text>:1:4: this needs `-> RESULTS`, because its body never returns
    <text>:1:26: expected a term, but found the end of the text
    <text>:1:24: the arm `_` must be the last
    <text>:1:12: a value of type `int` has no constructor `true`
    <text>:1:1: the type argument of `foreign` must be a function type
    <text>:1:14: there is already a constructor `a`
    <text>:2:1: expected the end of the text after the program's tail, but found `return`
    <text>:1:19: this is a dump that leaves code out
    ");
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    let help = |source| parse(source).unwrap_err().diagnostic.help.unwrap_or_default();
    assert_eq!(help("let total = 1  totl"), "did you mean `total`?");
    assert_eq!(help("aray.new(1, 0)"), "did you mean `array.new`?");
    assert_eq!(help("data t = Leaf  leaf"), "did you mean `Leaf`?");
    assert_eq!(help("fn f(x: strng) = x"), "did you mean `string`?");
    assert_eq!(help("frobnicate"), "");
}

#[test]
fn a_type_error_marks_its_term() {
    let marked = |source: &'static str| {
        let error = flint_ir::parse_and_check("a.flint", source.as_bytes()).unwrap_err();
        let span = error.diagnostic.span;
        &source[error.sources.file(span).unwrap().range(span)]
    };
    assert_eq!(marked("fn f() -> int = let x = 1  return 1.5"), "return 1.5");
    assert_eq!(marked("let r = ref.new(1)  do ref.set[int](r, {})"), "ref.set[int](r, {})");
    assert_eq!(marked("let x = add(1, add[int](2, 3.0))"), "add[int](2, 3.0)");
    assert_eq!(
        marked("let x = 1  if lt[int](x, 2.0) then 1 else 2"),
        "if lt[int](x, 2.0) then 1 else 2"
    );
}

/// Whatever is done to a text, reading it gives a program or a located error.
#[test]
fn damaged_text_never_panics() {
    let source = r#"data list a = nil | cons(a, list a)  type pair a = {a, a}
        tfn id[a: eq box] = fn(x: pair a) => x.1
        fn sum(l: list int, k: forall[b] fn(b) -> b) -> int =
          switch l { nil => 0 | cons(h, t) => add(k[int](h), sum(t, k)) }
        let E = tag.new[real]("E")
        try if equal(id[string]({"a", "b"}), "") then raise exn.make(E, 1.5) else 1
        handle e => switch e { E(x) => foreign "f"[fn(real) -> int](x) | _ => 2 }"#;
    let words: Vec<_> = source.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    for at in 0..words.len() {
        for other in (at % 7..words.len()).step_by(7).map(|index| words[index]).chain([""]) {
            let text = [&words[..at], &[other], &words[at + 1..]].concat().concat();
            if let Err(error) = flint_ir::parse_and_check("a.flint", text.clone().into_bytes()) {
                assert!(error.to_string().starts_with("a.flint:"), "{error}\n{text}");
            }
        }
    }
}

#[test]
fn deep_nesting_is_refused() {
    let deep = NESTING_LIMIT + 1;
    for opening in ["{", "try ", "fn f() = ", "tfn f[a] = ", "if true then ", "switch 1 { _ => "] {
        assert!(mistake(&opening.repeat(deep)).contains("nested over"), "{opening}");
    }
    assert!(mistake(&format!("x{}", ".0".repeat(deep))).contains("nested over"));
    assert!(mistake(&format!("let x: {}", "ref (".repeat(deep))).contains("nested over"));
    let allowed = NESTING_LIMIT - 10;
    let nest = format!("{}1{}", "switch 1 { _ => ".repeat(allowed), "}".repeat(allowed));
    assert!(parse(&nest).is_ok());
}

#[test]
fn abbreviations_that_explode_are_refused() {
    let chain = |step: fn(usize) -> String| {
        let lines = (1..60).map(|level| format!("type t{level} a = {}\n", step(level - 1)));
        mistake(&format!("type t0 a = ref a\n{}", lines.collect::<String>()))
    };
    assert!(chain(|last| format!("t{last} (t{last} a)")).contains("nested over"));
    assert!(chain(|last| format!("{{t{last} (ref a), t{last} (tag a)}}")).contains("expands to"));
}

#[test]
fn constructors_are_printed_in_normal_form() {
    let source = "
        data list a = nil | cons(a, list a)
        data either a b = left(a) | right(b)
        type twice (m: mono -> mono) a = m (m a)
        tfn f[m: mono -> mono] = fn(x: twice m int) => x
        tfn g[n: eq mono -> mono -> box] = {f[n int], f[fn[a] => n a a]}
        tfn h[m: mono -> box] = f[fn[a] => m a]
        fn k(x: twice (fn[a] => {a, a}) int) = return
        return f[fn[a] => list a], f[ref], f[either string], f[twice list], g[either]";
    assert_snapshot!(reprint(source), @"
    data list a = nil | cons(a, list a)
    data either a b = left(a) | right(b)

    tfn f[m: mono -> mono] = fn(x: m (m int)) -> m (m int) => return x
    tfn g[n: eq mono -> mono -> box] =
      let t = f[fn['a] => n int 'a]
      let t#2 = f[fn['a] => n 'a 'a]
      let g = {t, t#2}
      return g
    tfn h[m: mono -> box] =
      let h = f[m]
      return h
    fn k(x: {{int, int}, {int, int}}) -> () = return
    let t = f[list]
    let t#2 = f[ref]
    let t#3 = f[fn['a] => either string 'a]
    let t#4 = f[fn['a] => list (list 'a)]
    let t#5 = g[either]
    return t, t#2, t#3, t#4, t#5
    ");
}

#[test]
fn an_abbreviation_takes_the_constructors_that_it_applies() {
    let wide = ["m a"; 9].join(", ");
    let source = format!(
        "tfn f[a, m: mono -> mono] = fn(x: {{{wide}}}) => return\n f[int, fn[b] => {{{}}}]",
        ["b"; 25].join(", ")
    );
    assert_snapshot!(reprint(&source), @"
    type $2dfa 'a ('b: mono -> mono) = {'b 'a, 'b 'a, 'b 'a, 'b 'a, 'b 'a, 'b 'a, 'b 'a, 'b 'a, 'b 'a}
    type $8e8e 'a = {'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a, 'a}

    tfn f[a, m: mono -> mono] = fn(x: $2dfa a m) -> () => return
    let result = f[int, fn['a] => $8e8e 'a]
    return result
    ");
}

#[test]
fn a_datatype_may_take_a_constructor() {
    let wide = ["fix m"; 13].join(", ");
    let source = format!(
        "data option a = none | some(a)
        data fix (f: mono -> mono) = In(f (fix f))
        tfn f[m: mono -> mono] = fn(x: {{{wide}}}, y: fix (fn[a] => ref (m a))) => return
        In[option](none[fix option])"
    );
    assert_snapshot!(reprint(&source), @"
    type $a103 ('a: mono -> mono) = {fix 'a, fix 'a, fix 'a, fix 'a, fix 'a, fix 'a, fix 'a, fix 'a, fix 'a, fix 'a, fix 'a, fix 'a, fix 'a}
    data option a = none | some(a)
    data fix (f: mono -> mono) = In(f (fix f))

    tfn f[m: mono -> mono] = fn(x: $a103 m, y: fix (fn['a] => ref (m 'a))) -> () => return
    let t = none[fix option]
    let result = In[option](t)
    return result
    ");
    assert_snapshot!(mistake("data d (a: box) = d"), @"<text>:1:9: a declaration's parameter cannot ask for `eq` or `box`");
    assert_snapshot!(mistake("data d (f: mono -> mono) = d(d int)"), @"<text>:1:32: expected a constructor of kind `mono -> mono`, but found a type");
}

#[test]
fn packages_print_and_parse() {
    let source = "
        type pair = exists[a: box, m: mono -> box] {a, m a}
        let p = pack[string, ref]({\"a\", ref.new(\"b\")}) as pair
        let n = unpack p as [a, m] both => 1
        unpack pack[unit](()) as exists[t: box] t as [t] x => pack[t](x) as exists[u: box] u";
    assert_snapshot!(reprint(source), @r#"
    let t = ref.new[string]("b")
    let t#2 = {"a", t}
    let p = pack[string, ref](t#2) as exists['a: box, 'b: mono -> box] {'a, 'b 'a}
    let n: int =
      unpack p as [a, m] both => return 1
    let t = pack[unit](()) as exists['a: box] 'a
    unpack t as [t] x =>
      let result = pack[t](x) as exists['a: box] 'a
      return result
    "#);
}

#[test]
fn the_words_of_packages_are_still_names() {
    let source = "
        data exists = pack(int)
        fn unpack(as: exists) = as
        let as = unpack  as(pack(1))";
    assert_snapshot!(reprint(source), @"
    data exists = pack(int)

    fn `unpack`(as: exists) -> exists = return as
    let as = `unpack`
    let t = pack(1)
    as(t)
    ");
}

#[test]
fn mistakes_of_kind_and_of_scope_are_placed() {
    let prelude = "data list a = nil  tfn f[m: mono -> mono] = ()
        let p = pack[unit](()) as exists[t: box] t\n";
    let mistakes = [
        "f[int]",
        "f[{int}]",
        "f[fn[a, b] => a]",
        "nil[list]",
        "nil[fn[a] => a]",
        "tfn g[m: mono -> mono] = nil[m]",
        "tfn g[a] = nil[a int]",
        "tfn g[m: box -> box] = ()",
        "fn g(x: exists[t] t) = return",
        "pack[unit](()) as unit",
        "pack[unit]((), ()) as exists[t: box] t",
        "pack[unit, unit](()) as exists[t: box] t",
        "unpack f as [t] x => return",
        "unpack p as [t, u] x => return",
        "unpack p as [t] x => {1, x}",
        "do unpack p as [t] x => return\n nil[t]",
    ];
    let mistakes =
        mistakes.map(|source| mistake(&format!("{}{source}", prelude.replace("nil  ", "nil\n"))));
    assert_snapshot!(mistakes.join("\n"), @"
    <text>:4:3: expected a constructor of kind `mono -> mono`, but found a type
    <text>:4:3: expected a constructor of kind `mono -> mono`, but found a type
    <text>:4:3: expected a constructor of kind `mono -> mono`, but found a constructor of kind `mono -> mono -> mono`
    <text>:4:5: `list` takes 1 argument, not 0
    <text>:4:5: expected a type, but found a constructor of kind `mono -> mono`
    <text>:4:30: `m` takes 1 argument, not 0
    <text>:4:16: `a` takes 0 arguments, not 1
    <text>:4:10: expected `mono`, the kind of every argument of a constructor, but found `box`
    <text>:4:16: `t` is hidden, so it needs the kind `box`
    <text>:4:19: the type of a package starts with `exists`
    <text>:4:20: a package holds one value: put several in a record
    <text>:4:1: this needs 1 type argument in `[]`
    <text>:4:8: a value of type `forall['a: mono -> mono] unit` cannot be unpacked
    <text>:4:8: a value of type `exists['a: box] 'a` hides 1 type, not 2
    <text>:4:22: a hidden type escapes from its `unpack`, in the result type `{int, t}`
    <text>:5:6: there is no type `t` here
    ");
}

#[test]
fn type_functions_that_multiply_heights_are_refused() {
    let doubled =
        (1..=12).map(|n| format!("type t{n} (m: mono -> mono) a = t{0} m (t{0} m a)\n", n - 1));
    let source = format!(
        "type t0 (m: mono -> mono) a = m a\n{} fn f(x: t12 (t12 ref) int) = return",
        doubled.collect::<String>()
    );
    assert_snapshot!(mistake(&source), @"<text>:14:10: this type is nested over 10000 deep");
}
