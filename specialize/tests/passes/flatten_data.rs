use flint_lcontract::Contract;
use flint_specialize::{Flatten, FlattenData};
use insta::assert_snapshot;

#[track_caller]
fn flatten_data(source: &str) -> String {
    crate::run(&[&FlattenData, &Flatten, &Contract], source)
}

#[test]
fn a_constructor_takes_the_fields_of_its_tuple() {
    let source = "
        data pairs = nil | cons({int, real}, pairs)
        noinline fn first(items: pairs) = switch items { nil => 0 | cons(p, _) => p.0 }
        first(cons({1, 2.0}, nil))";
    assert_snapshot!(flatten_data(source), @"
    ; `{int, real}` is stored inside what holds it
    data pairs = nil | cons(int, real, pairs)

    noinline fn first(items: pairs) -> int =
      switch items {
      | nil => return 0
      | cons(p, p#2, _) => return p
      }
    let t = nil
    let t#2 = cons(1, 2.0, t)
    first(t#2)
    ");
}

#[test]
fn a_record_takes_the_fields_of_its_tuple() {
    let source = r#"
        noinline fn inner(r: {{int, int}, string}) = r.0.1
        inner({{1, 2}, "s"})"#;
    assert_snapshot!(flatten_data(source), @r#"
    ; `{int, int}` is stored inside what holds it
    noinline fn inner(r: int, r#2: int, r#3: string) -> int = return r#2
    inner(1, 2, "s")
    "#);
}

#[test]
fn a_ref_of_a_tuple_becomes_a_tuple_of_refs() {
    let source = "
        let cell = ref.new({1, 2.0})
        do ref.set(cell, {3, 4.0})
        ref.get(cell).1";
    assert_snapshot!(flatten_data(source), @"
    ; `{int, real}` is stored inside what holds it
    let field = ref.new[int](1)
    let field#2 = ref.new[real](2.0)
    do ref.set[int](field, 3)
    do ref.set[real](field#2, 4.0)
    let field = ref.get[real](field#2)
    return field
    ");
}

#[test]
fn an_array_of_tuples_becomes_a_tuple_of_arrays() {
    let source = "
        let points = array.new(3, {1.0, 2.0})
        do array.set(points, 1, {3.0, 4.0})
        do array.copy(points, 0, points, 1, 2)
        return array.get(points, 0).1, array.length(points)";
    assert_snapshot!(flatten_data(source), @"
    ; `{real, real}` is stored inside what holds it
    let field = array.new[real](3, 1.0)
    let field#2 = array.new[real](3, 2.0)
    do array.set[real](field, 1, 3.0)
    do array.set[real](field#2, 1, 4.0)
    do array.copy[real](field, 0, field, 1, 2)
    do array.copy[real](field#2, 0, field#2, 1, 2)
    let field#3 = array.get[real](field, 0)
    let field#3 = array.get[real](field#2, 0)
    let t = array.length[real](field)
    return field#3, t
    ");
}

#[test]
fn a_mixed_triple_that_is_also_passed_whole_keeps_its_box() {
    let source = "
        noinline fn first(p: {int, int, exn}) = p.0
        first(ref.get(ref.new({1, 2, exn.make(Div, ())})))";
    assert_snapshot!(flatten_data(source), @"
    ; `{int, int, exn}` keeps its box: it is also passed whole
    noinline fn first(p: {int, int, exn}) -> int =
      let result = p.0
      return result
    let t = exn.make[unit](Div, ())
    let t#2 = {1, 2, t}
    let t = ref.new[{int, int, exn}](t#2)
    let t#2 = ref.get[{int, int, exn}](t)
    first(t#2)
    ");
}

#[test]
fn a_wide_tuple_keeps_its_box() {
    let source = "
        ref.get(ref.new({1, 2, 3, 4, 5})).0";
    assert_snapshot!(flatten_data(source), @"
    ; `{int, int, int, int, int}` keeps its box: it has more than 4 fields
    let t = {1, 2, 3, 4, 5}
    let t#2 = ref.new[{int, int, int, int, int}](t)
    let t = ref.get[{int, int, int, int, int}](t#2)
    let result = t.0
    return result
    ");
}

#[test]
fn a_pair_that_is_loaded_and_passed_travels_as_its_fields() {
    let source = r#"
        noinline fn first(p: {int, string}) = p.0
        first(array.get(array.new(3, {1, "s"}), 2))"#;
    assert_snapshot!(flatten_data(source), @r#"
    ; `{int, string}` is stored inside what holds it
    noinline fn first(p: int, p#2: string) -> int = return p
    let field = array.new[int](3, 1)
    let field#2 = array.new[string](3, "s")
    let field#3 = array.get[int](field, 2)
    let field = array.get[string](field#2, 2)
    first(field#3, field)
    "#);
}

#[test]
fn a_tuple_that_an_exception_carries_keeps_its_box() {
    let source = r#"
        let pair = ref.get(ref.new({1, 2}))
        raise exn.make(tag.new[{int, int}]("Pair"), pair)"#;
    assert_snapshot!(flatten_data(source), @r#"
    ; `{int, int}` keeps its box: an exception carries it
    let t = {1, 2}
    let t#2 = ref.new[{int, int}](t)
    let pair = ref.get[{int, int}](t#2)
    let t = tag.new[{int, int}]("Pair")
    let t#2 = exn.make[{int, int}](t, pair)
    raise t#2
    "#);
}
