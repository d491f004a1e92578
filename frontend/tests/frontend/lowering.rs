//! The shape of the code that lowering makes.

use flint_frontend::{ExceptionTrace, compile};
use insta::assert_snapshot;

use crate::{accepted, annotated, input, output};

/// The user's part of a program, with every declaration kept.
fn lowered(source: &str) -> String {
    let mut options = annotated(&["allowSuccessorML true"]);
    (options.keep_unused, options.exception_trace) = (true, ExceptionTrace::Off);
    let program = accepted(compile(input(source), &options));
    program.display(&flint_ir::PrintOptions::default().with_library(false)).to_string()
}

#[test]
fn applied_primitives_and_constructors_make_no_functions() {
    assert_snapshot!(lowered("
        datatype tree = Leaf | Node of tree * int
        val get = !
        fun grow (tree, cell) = Node (tree, get cell + 1)"), @"
    data tree = Leaf | Node(tree, int)

    try
      fn grow(argument: {tree, ref int}) -> tree =
        let tree = argument.0
        let cell = argument.1
        let cell_value = ref.get[int](cell)
        let sum = add_checked[int](cell_value, 1)
        let result = Node(tree, sum)
        return result
      Finish.normally(())
    handle exception => ...
    ");
}

#[test]
fn a_tuple_that_is_only_matched_is_not_built() {
    assert_snapshot!(lowered("
        fun both a b = case (a, b) of (SOME x, SOME y) => x + y | _ => ~ (length [a])"), @"
    data list a = nil | `::`(a, list a)
    data option a = NONE | SOME(a)

    try
      fn both(a: option int) -> fn(option int) -> int =
        fn both(b: option int) -> int =
          fn both.join() -> int =
            let list = nil[option int]
            let list#2 = `::`[option int](a, list)
            let length = List.length[option int]
            let length_result = length(list#2)
            let result = neg_checked[int](length_result)
            return result
          switch a {
          | SOME(x) =>
            switch b {
            | SOME(y) =>
              let result = add_checked[int](x, y)
              return result
            | _ => both.join()
            }
          | _ => both.join()
          }
        return both
      Finish.normally(())
    handle exception => ...
    ");
}

#[test]
fn a_condition_is_jumps() {
    assert_snapshot!(lowered("
        fun clamp x = if x > 0 andalso not (x = 9) then x else x * 2"), @"
    try
      fn clamp(x: int) -> int =
        fn clamp.join() -> int =
          let result = mul_checked[int](x, 2)
          return result
        if lt[int](0, x) then
          if eq[int](x, 9) then clamp.join()
          else return x
        else clamp.join()
      Finish.normally(())
    handle exception => ...
    ");
}

#[test]
fn a_polymorphic_pattern_is_tested_outside_the_abstraction() {
    assert_snapshot!(lowered("val (SOME f, n) = (SOME (fn x => x), 1)"), @"
    data option a = NONE | SOME(a)

    try
      tfn value[a] =
        fn lambda(x: a) -> a = return x
        let option = SOME[fn(a) -> a](lambda)
        let tuple = {option, 1}
        return tuple
      let value#2 = value[unit]
      let value_field = value#2.0
      let n: int =
        switch value_field {
        | SOME(t) =>
          let value_field#2 = value#2.1
          return value_field#2
        | _ =>
          let exception = exn.make[unit](Bind, ())
          raise exception
        }
      tfn f[a] =
        let value#2 = value[a]
        let value_field = value#2.0
        let t: fn(a) -> a =
          switch value_field {
          | SOME(t) => return t
          | _ => unreachable
          }
        return t
      Finish.normally(())
    handle exception => ...
    ");
}

#[test]
fn a_local_datatype_takes_the_variables_that_it_captures() {
    assert_snapshot!(lowered("
        fun wrap (x : 'a) = let datatype box = Box of 'a in case Box x of Box y => y end"), @"
    data box a = Box(a)

    try
      tfn wrap[a] = fn(x: a) -> a =>
        let box = Box[a](x)
        switch box {
        | Box(y) => return y
        }
      Finish.normally(())
    handle exception => ...
    ");
}

#[test]
fn unused_declarations_are_dropped_unless_they_have_effects() {
    let size = |source| accepted(compile(input(source), &annotated(&[]))).size();
    let unused = "fun f x = Real.toString x exception E val (a, b) = (ref [1], SOME f)";
    assert_eq!(size(unused), size(""));
    assert!(size("val [] = [1]") > size(""));
    assert!(size("val x = 1 div 0") > size(""));
}

#[test]
fn a_long_list_or_vector_keeps_its_order_and_its_polymorphism() {
    let each = |item: fn(usize) -> String| (0..100).map(item).collect::<Vec<_>>().join(", ");
    let (calls, pairs) = (each(|i| format!("note \"{i} \"")), each(|i| format!("(\"{i} \", [])")));
    let source = format!(
        "fun note text = (print text; text)
         val () = app print [{calls}]
         val () = Vector.app print #[{calls}]
         val pairs = [{pairs}]
         val () = app (print o #1) (pairs : (string * int list) list)
         val () = app (print o #1) (pairs : (string * real list) list)"
    );
    let expected: String = (0..100).map(|i| format!("{i} ")).collect();
    assert_eq!(output(input(&source), &annotated(&["allowVectorExps true"])), expected.repeat(6));
}
