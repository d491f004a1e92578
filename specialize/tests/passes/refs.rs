use flint_lcontract::Contract;
use flint_specialize::FlattenData;
use insta::assert_snapshot;

#[track_caller]
fn program(source: &str) -> String {
    crate::run(&[&FlattenData, &Contract], source)
}

#[track_caller]
fn remarks(source: &str) -> String {
    program(source).lines().filter(|line| line.starts_with("; this")).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_refs_of_a_record_become_its_fields() {
    let source = r#"
        noinline fn make(n: int) = {ref.new(n), 7, ref.new({n, 0.5})}
        noinline fn bump(r: ref int) = do ref.set(r, add(ref.get(r), 1))  return
        let one = make(1)
        let other = make(2)
        do bump(one.0)
        do ref.set(one.2, {5, 1.5})
        return ref.get(one.0), one.1, ref.get(one.2).1, same(one.0, other.0)"#;
    assert_snapshot!(program(source), @"
    ; this `ref int` becomes a mutable field
    ; this `ref {int, real}` becomes a mutable field
    ; `{int, real}` is stored inside what holds it
    noinline fn make(n: int) -> {int | int, int, real} =
      let result = object.new[{int | int, int, real}](7, n, n, 0.5)
      return result
    noinline fn bump(r: {int | int, int, real}) -> () =
      let t = object.get[{int | int, int, real}, int](r, 1)
      let t#2 = add[int](t, 1)
      do object.set[{int | int, int, real}, int](r, 1, t#2)
      return
    let one = make(1)
    let other = make(2)
    do bump(one)
    do object.set[{int | int, int, real}, int](one, 2, 5)
    do object.set[{int | int, int, real}, real](one, 3, 1.5)
    let t = object.get[{int | int, int, real}, int](one, 1)
    let t#2 = object.select[{int | int, int, real}, int](one, 0)
    let field = object.get[{int | int, int, real}, real](one, 3)
    let t#3 = same[{int | int, int, real}](one, other)
    return t, t#2, field, t#3
    ");
}

#[test]
fn the_one_constructor_with_fields_holds_an_object() {
    let source = r#"
        data node = nil | node(int, ref node)
        noinline fn cycle() =
          let next = ref.new(nil)
          let first = node(1, next)
          do ref.set(next, first)
          return first
        noinline fn key(n: node, steps: int) -> int =
          switch n { nil => 0 | node(k, next) => if eq(steps, 0) then k else key(ref.get(next), sub(steps, 1)) }
        key(cycle(), 3)"#;
    assert_snapshot!(program(source), @"
    ; this `ref node` becomes a mutable field
    data node = nil | node({int | node})

    noinline fn cycle() -> node =
      let t = nil
      let first = object.new[{int | node}](1, t)
      let first#2 = node(first)
      do object.set[{int | node}, node](first, 1, first#2)
      return first#2
    noinline fn key(n: node, steps: int) -> int =
      switch n {
      | nil => return 0
      | node(object) =>
        let k = object.select[{int | node}, int](object, 0)
        if eq[int](steps, 0) then return k
        else
          let t = object.get[{int | node}, node](object, 1)
          let t#2 = sub[int](steps, 1)
          key(t, t#2)
      }
    let t = cycle()
    key(t, 3)
    ");
}

#[test]
fn a_vector_of_refs_becomes_an_array() {
    let source = r#"
        noinline fn make() =
          let cells = array.allocate[ref int](1)
          do array.set(cells, 0, ref.new(3))
          array.freeze(cells)
        let cell = vector.get(make(), 0)
        do ref.set(cell, 4)
        ref.get(cell)"#;
    assert_snapshot!(program(source), @"
    ; this `ref int` becomes an element of an array
    noinline fn make() -> array int =
      let cells = array.allocate[int](1)
      do array.set[int](cells, 0, 3)
      return cells
    let t = make()
    let checked = array.get[int](t, 0)
    do array.set_unchecked[int](t, 0, 4)
    let result = array.get_unchecked[int](t, 0)
    return result
    ");
}

#[test]
fn an_element_that_is_replaced_keeps_its_box() {
    let source = r#"
        let cells = array.allocate[ref int](1)
        do array.set(cells, 0, ref.new(3))
        let cell = array.get(cells, 0)
        do array.set(cells, 0, ref.new(4))
        ref.get(cell)"#;
    assert_snapshot!(remarks(source), @"; this `ref int` keeps its box: it may outlive its place in what holds it (<text>:5:12)");
}

#[test]
fn a_ref_that_two_records_share_keeps_its_box() {
    let source = r#"
        let shared = ref.new(0)
        noinline fn make(n: int) = {n, shared}
        do ref.set(make(1).1, 5)
        ref.get(make(2).1)"#;
    assert_snapshot!(remarks(source), @"; this `ref int` keeps its box: what holds it is built by another function");
}

#[test]
fn a_copied_ref_keeps_its_box() {
    let source = r#"
        noinline fn pick(p: {int, ref int}, n: int) = if eq(n, 0) then p else {n, p.1}
        let first = {0, ref.new(1)}
        do ref.set(pick(first, 1).1, 5)
        ref.get(first.1)"#;
    assert_snapshot!(remarks(source), @"; this `ref int` keeps its box: a ref that is not new is also put in its place");
}

#[test]
fn refs_of_two_fields_that_meet_keep_their_boxes() {
    let source = r#"
        noinline fn make() = {ref.new(1), ref.new(2)}
        noinline fn read(r: ref int) = ref.get(r)
        let pair = make()
        return read(pair.0), read(pair.1)"#;
    assert_snapshot!(remarks(source), @"; this `ref int` keeps its box: it can reach the same code as a ref in another field");
}

#[test]
fn a_ref_that_is_used_before_its_record_keeps_its_box() {
    let source = r#"
        noinline fn make() =
          let r = ref.new(1)
          do ref.set(r, 2)
          return {r, 3}
        ref.get(make().0)"#;
    assert_snapshot!(remarks(source), @"; this `ref int` keeps its box: it is used where what holds it has not been built");
}

#[test]
fn a_ref_must_not_keep_a_large_record_alive() {
    let source = r#"
        noinline fn make(n: int) = {"name", ref.new(n), ref.new(0.5)}
        noinline fn busy() = array.length(array.new(9, 0))
        let count = make(1).1
        let n = busy()
        add(n, ref.get(count))"#;
    assert_snapshot!(remarks(source), @"
    ; this `ref int` keeps its box: it may outlive its place in what holds it (<text>:5:17)
    ; this `ref real` becomes a mutable field
    ");
}

#[test]
fn a_ref_may_live_while_its_record_does() {
    let source = r#"
        noinline fn make(n: int) = {"name", ref.new(n), ref.new(0.5)}
        noinline fn busy() = array.length(array.new(9, 0))
        let entry = make(1)
        let count = entry.1
        let n = busy()
        return add(n, ref.get(count)), entry.0"#;
    assert_snapshot!(remarks(source), @"
    ; this `ref int` becomes a mutable field
    ; this `ref real` becomes a mutable field
    ");
}

#[test]
fn a_ref_may_live_across_a_loop_that_allocates_nothing() {
    let source = r#"
        noinline fn make(n: int) = {"name", ref.new(n), ref.new(0.5)}
        let count = make(1).1
        fn loop(i: int) -> int = if eq(i, 9) then i else do ref.set(count, i)  loop(add(i, 1))
        return loop(0), ref.get(count)"#;
    assert_snapshot!(remarks(source), @"
    ; this `ref int` becomes a mutable field
    ; this `ref real` becomes a mutable field
    ");
}

#[test]
fn a_closure_must_not_keep_a_large_record_alive() {
    let source = r#"
        noinline fn make(n: int) = {"name", ref.new(n), ref.new(0.5)}
        let count = make(1).1
        noinline fn apply(f: fn() -> int) = f()
        apply(fn() => ref.get(count))"#;
    assert_snapshot!(remarks(source), @"
    ; this `ref int` keeps its box: it may outlive its place in what holds it (<text>:5:15)
    ; this `ref real` becomes a mutable field
    ");
}

#[test]
fn a_result_of_the_program_keeps_its_refs() {
    let source = r#"
        return {ref.new(1), ref.new(2)}"#;
    assert_snapshot!(remarks(source), @"
    ; this `ref int` keeps its box: shared code, C or the runtime can see it or what holds it
    ; this `ref int` keeps its box: shared code, C or the runtime can see it or what holds it
    ");
}
