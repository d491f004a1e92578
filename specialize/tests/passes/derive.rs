use flint_specialize::Derive;
use insta::assert_snapshot;

#[track_caller]
fn derive(source: &str) -> String {
    crate::run(&[&Derive], source)
}

#[test]
fn equal_instances_make_the_verdict_full() {
    let source = "
        tfn id[a] = fn(x: a) => x
        return id[int](1), id[int](2)";
    assert_snapshot!(derive(source), @"
    ; `id` loses `'a`: always used at `int` (<text>:3:16)
    fn id(x: int) -> int = return x
    let t = id
    let t#2 = t(1)
    let t#3 = t(2)
    return t#2, t#3
    ");
}

#[test]
fn a_parameter_that_never_varies_goes() {
    let source = "
        tfn pair[a, b] = fn(x: a, y: b) => {x, y}
        return pair[int, string], pair[int, real]";
    assert_snapshot!(derive(source), @"
    ; `pair` loses `'a`: always used at `int` (<text>:3:16); stays polymorphic in `'b`: used at `string` (<text>:3:16) and `real` (<text>:3:35)
    tfn pair[b] = fn(x: int, y: b) -> {int, b} =>
      let result = {x, y}
      return result
    let t = pair[string]
    let t#2 = pair[real]
    return t, t#2
    ");
}

#[test]
fn boxed_instances_narrow_the_kind() {
    let source = "
        data list a = nil | cons(a, list a)
        tfn id[a] = fn(x: a) => x
        return id[string], id[list int]";
    assert_snapshot!(derive(source), @"
    ; `id` narrows `'a` to box: used at `string` (<text>:4:16) and `list int` (<text>:4:28)
    data list a = nil | cons(a, list a)

    tfn id[a: box] = fn(x: a) -> a => return x
    let t = id[string]
    let t#2 = id[list int]
    return t, t#2
    ");
}

#[test]
fn one_unboxed_instance_prevents_narrowing() {
    let source = "
        tfn id[a] = fn(x: a) => x
        return id[int], id[string]";
    assert_snapshot!(derive(source), @"
    ; `id` stays polymorphic in `'a`: used at `int` (<text>:3:16) and `string` (<text>:3:25)
    tfn id[a] = fn(x: a) -> a => return x
    let t = id[int]
    let t#2 = id[string]
    return t, t#2
    ");
}

#[test]
fn a_verdict_makes_the_uses_inside_alike() {
    let source = "
        tfn id[a] = fn(x: a) => x
        tfn g[b] = fn(y: b) => id[b](y)
        return g[int], id[int]";
    assert_snapshot!(derive(source), @"
    ; `id` loses `'a`: always used at `int` (<text>:4:24)
    ; `g` loses `'b`: always used at `int` (<text>:4:16)
    fn id(x: int) -> int = return x
    let t = id
    fn g(y: int) -> int = t(y)
    let t#2 = g
    return t#2, t
    ");
}

#[test]
fn an_instance_is_hoisted_to_the_binder_that_it_mentions() {
    let source = "
        data list a = nil | cons(a, list a)
        tfn id[a] = fn(x: a) => x
        tfn g[b] = fn(y: list b) => id[list b](y)
        return g[int], g[real]";
    assert_snapshot!(derive(source), @"
    ; `id` narrows `'a` to box: used at `list b` (<text>:4:37)
    ; `g` stays polymorphic in `'b`: used at `int` (<text>:5:16) and `real` (<text>:5:24)
    data list a = nil | cons(a, list a)

    tfn id[a: box] = fn(x: a) -> a => return x
    tfn g[b] =
      let t = id[list b]
      fn g(y: list b) -> list b = t(y)
      return g
    let t = g[int]
    let t#2 = g[real]
    return t, t#2
    ");
}

#[test]
fn a_hoisted_instance_loses_the_arguments_that_go() {
    let source = "
        tfn pair[a, b] = fn(x: a, y: b) => {x, y}
        tfn g[b] = fn(y: b) => pair[int, b](1, y)
        return g[int], g[real]";
    assert_snapshot!(derive(source), @"
    ; `pair` loses `'a`: always used at `int` (<text>:3:32); stays polymorphic in `'b`: used at `b` (<text>:3:32)
    ; `g` stays polymorphic in `'b`: used at `int` (<text>:4:16) and `real` (<text>:4:24)
    tfn pair[b] = fn(x: int, y: b) -> {int, b} =>
      let result = {x, y}
      return result
    tfn g[b] =
      let t = pair[b]
      fn g(y: b) -> {int, b} = t(1, y)
      return g
    let t = g[int]
    let t#2 = g[real]
    return t, t#2
    ");
}

#[test]
fn an_inner_abstraction_goes_although_the_outer_stays() {
    let source = "
        tfn g[b] =
          tfn id[a] = fn(x: a) => x
          fn(y: b) => id[b](y)
        return g[int], g[real]";
    assert_snapshot!(derive(source), @"
    ; `g` stays polymorphic in `'b`: used at `int` (<text>:5:16) and `real` (<text>:5:24)
    ; `id` loses `'a`: always used at `b` (<text>:4:23)
    tfn g[b] =
      fn id(x: b) -> b = return x
      let t = id
      fn g(y: b) -> b = t(y)
      return g
    let t = g[int]
    let t#2 = g[real]
    return t, t#2
    ");
}

#[test]
fn the_middle_of_three_binders_goes() {
    let source = "
        tfn outer[a] =
          tfn middle[b] =
            tfn inner[c] = fn(x: a, y: b, z: c) => {z, y, x}
            return inner[a], inner[b]
          middle[{a, int}]
        let f, g = outer[int]
        let h, i = outer[real]
        return f(1, {2, 3}, 4), h, i, g";
    assert_snapshot!(derive(source), @"
    ; `outer` stays polymorphic in `'a`: used at `int` (<text>:7:13) and `real` (<text>:8:13)
    ; `middle` loses `'b`: always used at `{a, int}` (<text>:6:11)
    ; `inner` stays polymorphic in `'c`: used at `a` (<text>:5:20) and `{a, int}` (<text>:5:30)
    tfn outer[a] =
      tfn inner[c] = fn(x: a, y: {a, int}, z: c) -> {c, {a, int}, a} =>
        let result = {z, y, x}
        return result
      let t = inner[a]
      let t#2 = inner[{a, int}]
      let outer, outer#2 = t, t#2
      return outer, outer#2
    let f, g = outer[int]
    let h, i = outer[real]
    let t = {2, 3}
    let t#2 = f(1, t, 4)
    return t#2, h, i, g
    ");
}

#[test]
fn one_of_several_results_escapes() {
    let source = "
        tfn id[a] = fn(x: a) => x
        fn both() = return 1, id
        return id[int], both";
    assert_snapshot!(derive(source), @"
    ; `id` stays polymorphic: it escapes
    tfn id[a] = fn(x: a) -> a => return x
    let t = id[int]
    fn both() -> (int, forall['a] fn('a) -> 'a) = return 1, id
    return t, both
    ");
}

#[test]
fn one_set_of_bounds_serves_a_recursive_group() {
    let source = "
        tfn group[a] =
          fn ping(x: a) -> a = pong(x)
          and pong(x: a) -> a = ping(x)
          return ping, pong
        let ping, _ = group[string]
        let _, pong = group[{int}]
        return ping, pong";
    assert_snapshot!(derive(source), @"
    ; `group` narrows `'a` to box: used at `string` (<text>:6:13) and `{int}` (<text>:7:13)
    tfn group[a: box] =
      fn ping(x: a) -> a = pong(x)
      and pong(x: a) -> a = ping(x)
      return ping, pong
    let ping, _ = group[string]
    let _, pong = group[{int}]
    return ping, pong
    ");
}

#[test]
fn a_narrowed_parameter_narrows_what_it_is_passed_to() {
    let source = "
        tfn id[a] = fn(x: a) => x
        tfn g[b] = fn(y: b) => id[b](y)
        return g[string], g[{int}]";
    assert_snapshot!(derive(source), @"
    ; `id` narrows `'a` to box: used at `b` (<text>:3:32)
    ; `g` narrows `'b` to box: used at `string` (<text>:4:16) and `{int}` (<text>:4:27)
    tfn id[a: box] = fn(x: a) -> a => return x
    tfn g[b: box] =
      let t = id[b]
      fn g(y: b) -> b = t(y)
      return g
    let t = g[string]
    let t#2 = g[{int}]
    return t, t#2
    ");
}

#[test]
fn the_instances_in_a_dead_abstraction_count() {
    let source = "
        tfn id[a] = fn(x: a) => x
        tfn unused[b] = fn(y: b) => id[real](1.0)
        return id[int]";
    assert_snapshot!(derive(source), @"
    ; `id` stays polymorphic in `'a`: used at `real` (<text>:3:37) and `int` (<text>:4:16)
    ; `unused` is never used
    tfn id[a] = fn(x: a) -> a => return x
    let t = id[int]
    let t#2 = id[real]
    tfn unused[b] = fn(y: b) -> real => t#2(1.0)
    return t
    ");
}

#[test]
fn instances_of_a_polymorphic_parameter_merge() {
    let source = "
        fn f(id: forall[a] fn(a) -> a, x: int) = if eq(x, 0) then id[int](x) else id[int](1)
        return f";
    assert_snapshot!(derive(source), @"
    fn f(id: forall['a] fn('a) -> 'a, x: int) -> int =
      let t = id[int]
      if eq[int](x, 0) then t(x)
      else t(1)
    return f
    ");
}

#[test]
fn a_constructor_is_replaced_narrowed_or_kept_like_a_type() {
    let source = "
        data list a = nil | cons(a, list a)
        tfn f[l: mono -> mono, m: mono -> mono, n: mono -> mono] = fn(x: l int, y: m int, z: n int) => x
        return f[list, ref, ref], f[fn[a] => list a, list, fn[a] => a]";
    assert_snapshot!(derive(source), @"
    ; `f` loses `'l`: always used at `list` (<text>:4:16); narrows `'m` to mono -> box: used at `ref` (<text>:4:16) and `list` (<text>:4:35); stays polymorphic in `'n`: used at `ref` (<text>:4:16) and `fn['a] => 'a` (<text>:4:35)
    data list a = nil | cons(a, list a)

    tfn f[m: mono -> box, n: mono -> mono] = fn(x: list int, y: m int, z: n int) -> list int => return x
    let t = f[ref, ref]
    let t#2 = f[list, fn['a] => 'a]
    return t, t#2
    ");
}

#[test]
fn an_instance_at_a_hidden_type_is_hoisted_to_its_unpack() {
    let source = "
        tfn id[a] = fn(x: a) => x
        let p = pack[unit](()) as exists[t: box] t
        do unpack p as [t] x => fn later() = id[t](x)  let y = id[t](x)  return
        unpack p as [u] x => let y = id[u](x)  return";
    assert_snapshot!(derive(source), @"
    ; `id` narrows `'a` to box: used at `t` (<text>:4:46) and `u` (<text>:5:38)
    tfn id[a: box] = fn(x: a) -> a => return x
    let p = pack[unit](()) as exists['a: box] 'a
    do unpack p as [t] x =>
      let t = id[t]
      fn later() -> t = t(x)
      let y = t(x)
      return
    unpack p as [u] x =>
      let t = id[u]
      let y = t(x)
      return
    ");
}
