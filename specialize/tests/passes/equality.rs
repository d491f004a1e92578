use flint_lcontract::Contract;
use flint_specialize::Equality;
use insta::assert_snapshot;

#[track_caller]
fn equality(source: &str) -> String {
    crate::run(&[&Equality, &Contract], source)
}

#[test]
fn simple_types_get_a_primitive() {
    let source = r#"
        data colour = red | green
        fn f(i: int8, s: string, r: ref real, c: colour) =
          return equal(i, 0i8), equal(s, "s"), equal(r, r), equal(c, c)
        return f"#;
    assert_snapshot!(equality(source), @r#"
    data colour = red | green

    fn f(i: int8, s: string, r: ref real, c: colour) -> (bool, bool, bool, bool) =
      let t = eq[int8](i, 0i8)
      let t#2 = string.eq(s, "s")
      let t#3 = same[ref real](r, r)
      let t#4 = same[colour](c, c)
      return t, t#2, t#3, t#4
    return f
    "#);
}

#[test]
fn a_list_is_compared_by_a_loop() {
    let source = "
        data list a = nil | cons(a, list a)
        equal(cons[int](1, nil[int]), cons[int](1, nil[int]))";
    assert_snapshot!(equality(source), @"
    data list a = nil | cons(a, list a)

    fn equal(left: list int, right: list int) -> bool =
      if same[list int](left, right) then return true
      else
        switch left {
        | nil =>
          switch right {
          | nil => return true
          | _ => return false
          }
        | cons(left#2, left#3) =>
          switch right {
          | cons(right#2, right#3) =>
            if eq[int](left#2, right#2) then equal(left#3, right#3)
            else return false
          | _ => return false
          }
        | _ => unreachable
        }
    let t = nil[int]
    let t#2 = cons[int](1, t)
    let t = nil[int]
    let t#3 = cons[int](1, t)
    equal(t#2, t#3)
    ");
}

#[test]
fn a_comparison_with_a_bare_constructor_is_a_switch() {
    let source = "
        data list a = nil | cons(a, list a)
        return fn(items: list int) => equal(items, nil[int])";
    assert_snapshot!(equality(source), @"
    data list a = nil | cons(a, list a)

    fn t(items: list int) -> bool =
      switch items {
      | nil => return true
      | _ => return false
      }
    return t
    ");
}

#[test]
fn vectors_are_compared_by_length_and_elements() {
    let source = "
        return fn(v: vector int, w: vector int) => equal(v, w)";
    assert_snapshot!(equality(source), @"
    fn t(v: vector int, w: vector int) -> bool =
      let length = vector.length[int](v)
      let length#2 = vector.length[int](w)
      fn equal_from(index: int) -> bool =
        if lt[int](index, length) then
          let element = vector.get_unchecked[int](v, index)
          let element#2 = vector.get_unchecked[int](w, index)
          if eq[int](element, element#2) then
            let next = add[int](index, 1)
            equal_from(next)
          else return false
        else return true
      if eq[int](length, length#2) then equal_from(0)
      else return false
    return t
    ");
}

#[test]
fn a_non_regular_datatype_is_followed_only_where_it_is_built() {
    let source = "
        data nest a = leaf(a) | deeper(nest {a, a})
        let value = deeper[int](leaf[{int, int}]({1, 2}))
        noinline fn test(x: nest int, y: nest int) = equal(x, y)
        test(value, value)";
    assert_snapshot!(equality(source), @"
    data nest a = leaf(a) | deeper(nest {a, a})

    let t = {1, 2}
    let t#2 = leaf[{int, int}](t)
    let value = deeper[int](t#2)
    noinline fn test(x: nest int, y: nest int) -> bool =
      if same[nest int](x, y) then return true
      else
        switch x {
        | deeper(left) =>
          switch y {
          | deeper(right) =>
            if same[nest {int, int}](left, right) then return true
            else
              switch left {
              | leaf(left#2) =>
                switch right {
                | leaf(right#2) =>
                  let field = left#2.0
                  let field#2 = left#2.1
                  let field#3 = right#2.0
                  let field#4 = right#2.1
                  if eq[int](field, field#3) then
                    let result = eq[int](field#2, field#4)
                    return result
                  else return false
                | _ => return false
                }
              | _ => unreachable
              }
          | _ => return false
          }
        | _ => unreachable
        }
    test(value, value)
    ");
}

#[test]
fn cheap_fields_are_compared_first() {
    let source = "
        return fn(p: {string, int}, q: {string, int}) => equal(p, q)";
    assert_snapshot!(equality(source), @"
    fn t(p: {string, int}, q: {string, int}) -> bool =
      let field = p.0
      let field#2 = p.1
      let field#3 = q.0
      let field#4 = q.1
      if eq[int](field#2, field#4) then
        let result = string.eq(field, field#3)
        return result
      else return false
    return t
    ");
}
