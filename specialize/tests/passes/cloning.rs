use flint_ir::{Pass, Report, parse};
use flint_specialize::{Cloning, Specialization};
use insta::assert_snapshot;

#[track_caller]
fn full(source: &str) -> String {
    crate::run(&[&Cloning::new(Specialization::Full)], source)
}

#[track_caller]
fn shape(source: &str) -> String {
    crate::run(&[&Cloning::new(Specialization::AllShapes)], source)
}

/// `levels` abstractions that each use the one before at two new types. With `equality`, no two of
/// those can share a copy.
fn doubling(levels: usize, equality: bool) -> String {
    let constraint = if equality { ": eq" } else { "" };
    let level = |n: usize| {
        let before = n - 1;
        format!(
            "tfn f{n}[a{constraint}] = fn(x: a) =>
               do f{before}[{{a, int}}]({{x, 1}})
               f{before}[{{int, a}}]({{1, x}})\n"
        )
    };
    let chain: String = (1..=levels).map(level).collect();
    format!("tfn f0[a{constraint}] = fn(x: a) => return\n{chain} return f{levels}[int]")
}

#[test]
fn past_its_budget_an_abstraction_is_shared() {
    let (mut program, mut report) = (parse(&doubling(30, false)).unwrap(), Report::with_remarks());
    Cloning::default().run(&mut program, &mut report).unwrap();
    assert_eq!(flint_ir::check(&program), Ok(()));
    assert!(report.remarks().iter().any(|remark| remark.message.contains("passed the budget")));
}

#[test]
fn past_the_limit_the_program_is_refused() {
    let mut program = parse(&doubling(30, true)).unwrap();
    let error = Cloning::default().run(&mut program, &mut Report::default()).unwrap_err();
    assert_snapshot!(error.message, @"`f12` is used at too many types to specialize");
}

#[test]
fn full_makes_one_copy_for_each_list_of_arguments() {
    let source = "
        data list a = nil | cons(a, list a)
        tfn id[a] = fn(x: a) => x
        return id[int], id[string], id[list int], id[int]";
    assert_snapshot!(full(source), @"
    ; `id` is used at `int` (<text>:4:16), `string` (<text>:4:25) and `list int` (<text>:4:37): 3 copies made
    data list a = nil | cons(a, list a)

    fn id(x: int) -> int = return x
    let t = id
    fn id(x: string) -> string = return x
    let t#2 = id
    fn id(x: list int) -> list int = return x
    let t#3 = id
    return t, t#2, t#3, t
    ");
}

#[test]
fn shape_shares_one_copy_among_the_boxes() {
    let source = "
        data list a = nil | cons(a, list a)
        tfn id[a] = fn(x: a) => x
        return id[int], id[string], id[list int]";
    assert_snapshot!(shape(source), @"
    ; `id` is used at `int` (<text>:4:16), `string` (<text>:4:25) and `list int` (<text>:4:37): 2 copies made, 1 shared by shape
    data list a = nil | cons(a, list a)

    fn id(x: int) -> int = return x
    let t = id
    tfn id[a: box] = fn(x: a) -> a => return x
    let t#2 = id[string]
    let t#3 = id[list int]
    return t, t#2, t#3
    ");
}

#[test]
fn a_copy_asks_for_copies_of_what_it_uses() {
    let source = "
        tfn id[a] = fn(x: a) => x
        tfn g[b] = fn(y: b) => id[b](y)
        return g[int], g[real]";
    assert_snapshot!(full(source), @"
    ; `id` is used at `int` (<text>:3:32) and `real` (<text>:3:32): 2 copies made
    ; `g` is used at `int` (<text>:4:16) and `real` (<text>:4:24): 2 copies made
    fn id(x: int) -> int = return x
    let t = id
    fn id(x: real) -> real = return x
    let t#2 = id
    fn g(y: int) -> int = t(y)
    let t = g
    fn g(y: real) -> real = t#2(y)
    let t#2 = g
    return t, t#2
    ");
}

#[test]
fn a_shared_copy_shares_what_it_uses() {
    let source = "
        tfn id[a] = fn(x: a) => x
        tfn g[b] = fn(y: b) => id[b](y)
        return g[string], g[{int}]";
    assert_snapshot!(shape(source), @"
    ; `id` is used at `b` (<text>:3:32): 1 copy made, 1 shared by shape
    ; `g` is used at `string` (<text>:4:16) and `{int}` (<text>:4:27): 1 copy made, 1 shared by shape
    tfn id[a: box] = fn(x: a) -> a => return x
    tfn g[b: box] = fn(y: b) -> b =>
      let t = id[b]
      t(y)
    let t = g[string]
    let t#2 = g[{int}]
    return t, t#2
    ");
}

#[test]
fn shape_keeps_an_equality_argument_down_to_its_cells() {
    let source = "
        tfn same_as[a: eq] = fn(x: a, y: a) => equal[a](x, y)
        return same_as[string], same_as[{ref string}], same_as[{ref {int}}]";
    assert_snapshot!(shape(source), @"
    ; `same_as` is used at `string` (<text>:3:16), `{ref string}` (<text>:3:33) and `{ref {int}}` (<text>:3:56): 2 copies made, 1 shared by shape
    fn same_as(x: string, y: string) -> bool =
      let result = equal[string](x, y)
      return result
    let t = same_as
    tfn same_as[a: box] = fn(x: {ref a}, y: {ref a}) -> bool =>
      let result = equal[{ref a}](x, y)
      return result
    let t#2 = same_as[string]
    let t#3 = same_as[{int}]
    return t, t#2, t#3
    ");
}

#[test]
fn an_abstraction_that_escapes_keeps_its_original() {
    let source = "
        tfn id[a] = fn(x: a) => x
        return id[int], id";
    assert_snapshot!(full(source), @"
    ; `id` is used at `int` (<text>:3:16): 1 copy made
    fn id(x: int) -> int = return x
    let t = id
    tfn id[a] = fn(x: a) -> a => return x
    return t, id
    ");
}

#[test]
fn a_constructor_is_never_shared() {
    let source = "
        data list a = nil | cons(a, list a)
        tfn first[m: mono -> mono, a] = fn(x: m a, y: m a) => x
        tfn tagged[s] = first[fn[a] => {s, a}, int]
        let _ = first[list, string](nil[string], nil[string])
        return first[ref, string], tagged[string], tagged[unit]";
    assert_snapshot!(shape(source), @"
    ; `first` is used at `fn['a] => {s, 'a}, int` (<text>:4:25), `list, string` (<text>:5:17) and `ref, string` (<text>:6:16): 3 copies made, 3 shared by shape
    ; `tagged` is used at `string` (<text>:6:36) and `unit` (<text>:6:52): 1 copy made, 1 shared by shape
    data list a = nil | cons(a, list a)

    tfn first[a: box] = fn(x: list a, y: list a) -> list a => return x
    tfn first#2[a: box] = fn(x: ref a, y: ref a) -> ref a => return x
    tfn first#3[m: box] = fn(x: {m, int}, y: {m, int}) -> {m, int} => return x
    tfn tagged[s: box] =
      let tagged = first#3[s]
      return tagged
    let t = nil[string]
    let t#2 = nil[string]
    let t#3 = first[string]
    let _ = t#3(t, t#2)
    let t = first#2[string]
    let t#2 = tagged[string]
    let t#3 = tagged[unit]
    return t, t#2, t#3
    ");
}

#[test]
fn an_instance_at_a_hidden_type_is_shared() {
    let source = "
        tfn id[a] = fn(x: a) => x
        unpack pack[unit](()) as exists[t: box] t as [t] x =>
          let y = id[t](x)
          id[int](1)";
    assert_snapshot!(full(source), @"
    ; `id` is used at `t` (<text>:4:19) and `int` (<text>:5:11): 2 copies made, 1 shared by shape
    tfn id[a: box] = fn(x: a) -> a => return x
    fn id#2(x: int) -> int = return x
    let t = id#2
    let t#2 = pack[unit](()) as exists['a: box] 'a
    unpack t#2 as [t] x =>
      let t#3 = id[t]
      let y = t#3(x)
      t(1)
    ");
}

#[test]
fn a_functor_is_expanded_unless_it_is_recursive_or_can_be_shared() {
    let source = "
        tfn id[a] = fn(x: a) => x
        fn both(f: {forall[a] fn(a) -> a}) = let g = f.0  return g[int](1), g[real](2.0)
        tfn kept[a] = ()
        fn spin(f: forall[a] unit, n: int) -> () = if eq(n, 0) then return else spin(f, sub(n, 1))
        tfn boxed[a: box] = ()
        fn take(f: forall[a: box] unit) = f[string]
        do spin(kept, 1)
        let _ = take(boxed)
        both({id})";
    assert_snapshot!(full(source), @"
    ; `id` is used at `int` (<text>:3:66) and `real` (<text>:3:77): 2 copies made
    ; this call of `both` is expanded: values that are polymorphic over `mono` pass through it
    fn id(x: int) -> int = return x
    let t = id
    fn id(x: real) -> real = return x
    let t#2 = id
    tfn kept[a] = return ()
    fn spin(f: forall['a] unit, n: int) -> () =
      if eq[int](n, 0) then return
      else
        let t = sub[int](n, 1)
        spin(f, t)
    tfn boxed[a: box] = return ()
    fn take(f: forall['a: box] unit) -> unit =
      let result = f[string]
      return result
    do spin(kept, 1)
    let _ = take(boxed)
    let t#3 = t(1)
    let t = t#2(2.0)
    return t#3, t
    ");
}

#[test]
fn a_functor_that_is_handed_itself_is_expanded_only_so_far() {
    let source = "
        data knot = knot(fn(knot, forall[a] unit) -> ())
        tfn any[a] = ()
        fn untie(k: knot, f: forall[a] unit) -> () = switch k { knot(g) => do g(k, f)  g(k, f) }
        untie(knot(untie), any)";
    let mut program = parse(source).unwrap();
    flint_ir::on_deep_stack(|| Cloning::default().run(&mut program, &mut Report::default()))
        .unwrap()
        .unwrap();
    assert_eq!(flint_ir::check(&program), Ok(()));
}

/// What `shape` mode says of a function of `terms` terms, used at `types` pointer types.
fn verdict(mark: &str, terms: usize, types: usize, in_loop: bool) -> String {
    let body = "let x = ref.get(ref.new(x)) ".repeat(terms / 2);
    let uses: String = (1..=types)
        .map(|width| {
            format!(
                "let _ = f[{{{}}}]({{{}}}) ",
                vec!["int"; width].join(", "),
                vec!["0"; width].join(", ")
            )
        })
        .collect();
    let again = if in_loop { "if eq(n, 0) then 0 else user(sub(n, 1))" } else { "n" };
    let source = format!(
        "tfn f[a] = {mark} fn(x: a) => {body} x\nfn user(n: int) -> int = {uses} {again}\nuser(1)"
    );
    let output = crate::run(&[&Cloning::new(Specialization::Shape)], &source);
    output.lines().next().unwrap().rsplit_once(": ").unwrap().1.into()
}

#[test]
fn shape_mode_shares_only_what_is_bulky_and_cold() {
    assert_snapshot!(verdict("", 100, 20, false), @"1 copy made, 1 shared by shape; sharing saves up to 1957 terms");
    assert_snapshot!(verdict("", 100, 20, true), @"20 copies made; it is not shared, since it is used in a loop and has only 103 terms");
    assert_snapshot!(verdict("", 100, 3, false), @"3 copies made; it is not shared, since that would save 206 terms, and not 1000");
    assert_snapshot!(verdict("", 4, 20, false), @"20 copies made; it is not shared, since it has only 7 terms");
    assert_snapshot!(verdict("inline", 100, 20, false), @"20 copies made; it is not shared, since it is marked `inline`");
}

#[test]
fn a_constructor_that_doubles_in_depth_is_refused() {
    let level = |n| format!("tfn f{n}[m: mono -> mono] = fn() => f{}[fn[a] => m (m a)]()\n", n - 1);
    let chain: String = (1..=18).map(level).collect();
    let source = format!(
        "tfn f0[m: mono -> mono] = fn() => array.length(array.allocate[m (m int)](1))\n{chain} f18[ref]()"
    );
    let mut program = parse(&source).unwrap();
    let outcome =
        flint_ir::on_deep_stack(|| Cloning::default().run(&mut program, &mut Report::default()));
    assert!(outcome.unwrap().unwrap_err().message.contains("too deep a type"));
}

#[test]
fn a_functor_is_expanded_from_a_group_and_cannot_be_noalloc() {
    let source = "
        tfn id[a] = fn(x: a) => x
        fn one(f: forall[a] fn(a) -> a) -> int = two(f) and two(f: forall[a] fn(a) -> a) -> int = f[int](2)
        one(id)";
    assert!(!full(source).contains("forall"));
    let mut program = flint_ir::parse(&source.replace("fn one", "noalloc fn one")).unwrap();
    let error = Cloning::default().run(&mut program, &mut Report::default()).unwrap_err();
    assert_eq!(error.message, "`one` cannot be `noalloc`");
}
