//! How type errors name types, and which hints they give.

use flint_frontend::{Options, check};
use insta::assert_snapshot;

use crate::input;

/// Each program, with the headline, main label, notes and help of its diagnostics.
fn explained(sources: &[&str]) -> String {
    let mut lines = Vec::new();
    for source in sources {
        lines.push(source.to_string());
        for diagnostic in check(input(source), &Options::default()).diagnostics {
            let label = diagnostic.labels.iter().find(|label| label.0 == diagnostic.span);
            let details = label.map(|label| &label.1).into_iter().chain(&diagnostic.notes);
            lines.push(format!("  ! {}", diagnostic.message));
            lines.extend(details.flat_map(|text| text.lines()).map(|line| format!("    {line}")));
            lines.extend(diagnostic.help.map(|help| format!("    help: {help}")));
        }
    }
    lines.join("\n")
}

#[test]
fn a_type_has_a_name_that_means_it_there() {
    assert_snapshot!(explained(&[
        r#"structure P = struct type t = int * int fun f (_ : t) = 1 end val _ = P.f "s""#,
        r#"structure P = struct type t = int * int fun f (_ : t) = 1 end open P val _ = f "s""#,
        r#"type t = int * int fun f (_ : t) = 1 type t = bool val _ = f "s""#,
        "functor F (type t) = struct type pair = t * t val all : pair list = [] end structure A = F (type t = int) val _ = concat A.all",
        r#"val _ = size (Substring.full "abc")"#,
        "val _ = (Word8Array.array; size (Word8Vector.fromList []))",
        "val _ = size (Word8ArraySlice.full (Word8Array.fromList []))",
        "datatype 'a list = Nil fun f Nil = 0 val _ = f [1]",
        r#"open IntInf val _ : int = size """#,
        "local datatype t = T in val x = T end type t = int val _ : t = x",
        "type t = int structure A : sig type t val x : t list end = struct datatype t = T val x = T end",
    ]), @r#"
    structure P = struct type t = int * int fun f (_ : t) = 1 end val _ = P.f "s"
      ! `P.f` is given an argument of the wrong type
        expected `P.t` (= int * int), found `string`
    structure P = struct type t = int * int fun f (_ : t) = 1 end open P val _ = f "s"
      ! `f` is given an argument of the wrong type
        expected `t` (= int * int), found `string`
    type t = int * int fun f (_ : t) = 1 type t = bool val _ = f "s"
      ! `f` is given an argument of the wrong type
        expected `int * int`, found `string`
    functor F (type t) = struct type pair = t * t val all : pair list = [] end structure A = F (type t = int) val _ = concat A.all
      ! `concat` is given an argument of the wrong type
        expected `string list`, found `A.pair list`
        expected: string list
                  ^^^^^^
           found: A.pair list
                  ^^^^^^
           where: A.pair = int * int
    val _ = size (Substring.full "abc")
      ! `size` is given an argument of the wrong type
        expected `string`, found `substring`
    val _ = (Word8Array.array; size (Word8Vector.fromList []))
      ! `size` is given an argument of the wrong type
        expected `string`, found `Word8Vector.vector`
    val _ = size (Word8ArraySlice.full (Word8Array.fromList []))
      ! `size` is given an argument of the wrong type
        expected `string`, found `Word8ArraySlice.slice`
    datatype 'a list = Nil fun f Nil = 0 val _ = f [1]
      ! `f` is given an argument of the wrong type
        expected `'a list`, found `int List.list`
    open IntInf val _ : int = size ""
      ! this expression does not have the type of its pattern
        expected `IntInf.int`, found `Int.int`
    local datatype t = T in val x = T end type t = int val _ : t = x
      ! this expression does not have the type of its pattern
        expected `int`, found `?.t`
    type t = int structure A : sig type t val x : t list end = struct datatype t = T val x = T end
      ! the value `x` does not have the specified type
        specified here
        specified: t list
          defined: t
    "#);
}

#[test]
fn an_error_has_no_echo() {
    assert_snapshot!(explained(&[
        "val _ = [(1, fn x => x + missing), (true, fn y => y)]",
        "val pair = (missing, 1) val _ = pair 2 val _ = size pair",
        "structure S : sig val x : int list end = struct val x = (missing, 1) end",
        "val x = let datatype t = T in (T, missing) end",
        "val x : list int = []",
    ]), @"
    val _ = [(1, fn x => x + missing), (true, fn y => y)]
      ! unbound value `missing`
    val pair = (missing, 1) val _ = pair 2 val _ = size pair
      ! unbound value `missing`
    structure S : sig val x : int list end = struct val x = (missing, 1) end
      ! unbound value `missing`
    val x = let datatype t = T in (T, missing) end
      ! unbound value `missing`
    val x : list int = []
      ! the type `list` takes 1 argument, but is given 0
        help: a type's arguments come before it, as in `int list`
    ");
}

#[test]
fn a_match_that_took_an_outer_rule_is_pointed_out() {
    assert_snapshot!(explained(&[
        "fun f x = case x of SOME y => case y of 0 => 1 | _ => 2 | NONE => 3",
        "fun f x = case x of LESS => 1 handle Div => 0 | EQUAL => 1 | GREATER => 2",
        "val f = fn true => fn () => 1 | false => fn () => 2",
        "fun f x = case x of\n    SOME y => case y of 0 => 1 | _ => 2\n  | _ => 3",
        "fun f [] = (1 handle _ => 2) + (fn x => x) 1 handle _ => 3 | f _ = 4",
        // Near misses.
        "fun f x = case x of SOME y => (case y of 0 => 1 | NONE => 3)",
        "fun f x = case x of SOME y => case y of 0 => 1 | true => 3",
        "fun f x = case x of NONE => 1 | SOME y = 2",
    ]), @"
    fun f x = case x of SOME y => case y of 0 => 1 | _ => 2 | NONE => 3
      ! this rule does not fit the match that it is part of
        expected `int`, found `'a option`
        help: an inner `case`, `fn` or `handle` takes all the rules after it: put it in parentheses
    fun f x = case x of LESS => 1 handle Div => 0 | EQUAL => 1 | GREATER => 2
      ! this rule does not fit the match that it is part of
        expected `exn`, found `order`
        help: an inner `case`, `fn` or `handle` takes all the rules after it: put it in parentheses
    val f = fn true => fn () => 1 | false => fn () => 2
      ! this rule does not fit the match that it is part of
        expected `unit`, found `bool`
        help: an inner `case`, `fn` or `handle` takes all the rules after it: put it in parentheses
    fun f x = case x of
        SOME y => case y of 0 => 1 | _ => 2
      | _ => 3
      ! this match is not exhaustive
        it does not cover `NONE`
        help: an inner `case`, `fn` or `handle` takes all the rules after it: put it in parentheses
      ! this rule is redundant
        the rules before it cover every value that it matches
        help: an inner `case`, `fn` or `handle` takes all the rules after it: put it in parentheses
    fun f [] = (1 handle _ => 2) + (fn x => x) 1 handle _ => 3 | f _ = 4
      ! expected `=>`, found `=`
        help: put the `handle` expression in parentheses
    fun f x = case x of SOME y => (case y of 0 => 1 | NONE => 3)
      ! this pattern does not have the type of the value that it matches
        expected `int`, found `'a option`
    fun f x = case x of SOME y => case y of 0 => 1 | true => 3
      ! this pattern does not have the type of the value that it matches
        expected `int`, found `bool`
    fun f x = case x of NONE => 1 | SOME y = 2
      ! expected `=>`, found `=`
        help: a rule of `case` is written `pattern => expression`
    ");
}

#[test]
fn a_hint_about_tuples_needs_arguments_that_would_fit() {
    assert_snapshot!(explained(&[
        "val _ = Int.max 1 2",
        "val _ = Int.max 1",
        "val _ = Int.max true 2",
        "val _ = map (fn x => x, [1])",
        "val _ = map (1, [1])",
    ]), @"
    val _ = Int.max 1 2
      ! `Int.max` is given an argument of the wrong type
        expected `int * int`, found `int`
        help: it takes its 2 arguments as one tuple, in parentheses
    val _ = Int.max 1
      ! `Int.max` is given an argument of the wrong type
        expected `int * int`, found `int`
    val _ = Int.max true 2
      ! `Int.max` is given an argument of the wrong type
        expected `int * int`, found `bool`
    val _ = map (fn x => x, [1])
      ! `map` is given an argument of the wrong type
        expected `'a -> 'b`, found `('c -> 'c) * int list`
        help: it takes its 2 arguments one at a time, not as a tuple
    val _ = map (1, [1])
      ! `map` is given an argument of the wrong type
        expected `'a -> 'b`, found `int * int list`
    ");
}

#[test]
fn operators_and_conversions_get_hints() {
    assert_snapshot!(explained(&[
        "val _ = 1 + 2.0",
        r#"val _ = "a" + "b""#,
        r#"val _ = "n = " ^ 3"#,
        r#"val _ = "a" / "b""#,
        r#"val _ = String.sub ("a", 0) = "a""#,
        "val _ = [1] :: [2]",
        "val _ = [1] @ 2",
        "val _ = 1 @ [2]",
        "val _ = abs -1",
        "val r = ref 0 val _ = r = 1",
        "val x = 0 val _ = x := 1",
        r#"val _ = Int.fromString "1" + 1"#,
        "fun f () = 1 val _ = f + 1",
        "val _ = raise Fail",
        "val a = Array.array (1, 0) val _ = a[0]",
        "fun f (p : {name : int}) = #nmae p",
        "fun f (x : 'a) = x = x",
        "datatype t = N of t | F of int -> int fun f (x : t list) = x <> x",
        "fun f SOME x = x | f NONE = 0",
        "val f = fun x => x",
        "val _ = [1; 2]",
    ]), @r#"
    val _ = 1 + 2.0
      ! `+` is given an argument of the wrong type
        expected `int`, found `real`
        `+` works on integers, words and reals
        help: integers and reals do not mix: convert with `real`, or with `floor` or `round`
    val _ = "a" + "b"
      ! `+` is given an argument of the wrong type
        expected `int * int`, found `string * string`
        `+` works on integers, words and reals
        expected: int * int
                  ^^^   ^^^
           found: string * string
                  ^^^^^^   ^^^^^^
        help: join strings with `^`
    val _ = "n = " ^ 3
      ! `^` is given an argument of the wrong type
        expected `string`, found `int`
        help: convert an integer with `Int.toString`
    val _ = "a" / "b"
      ! `/` is given an argument of the wrong type
        expected `real * real`, found `string * string`
        `/` works on reals
        expected: real * real
                  ^^^^   ^^^^
           found: string * string
                  ^^^^^^   ^^^^^^
    val _ = String.sub ("a", 0) = "a"
      ! `=` is given an argument of the wrong type
        expected `char`, found `string`
        help: a character is written `#"a"`
    val _ = [1] :: [2]
      ! `::` is given an argument of the wrong type
        expected `int list list`, found `int list`
        expected: int list list
                  ^^^^^^^^
           found: int list
                  ^^^
        help: join lists with `@`
    val _ = [1] @ 2
      ! `@` is given an argument of the wrong type
        expected `int list`, found `int`
        help: to add an element at the end, write `list @ [x]`
    val _ = 1 @ [2]
      ! `@` is given an argument of the wrong type
        expected `int list`, found `int`
        help: to add an element at the front, write `x :: list`
    val _ = abs -1
      ! `-` is given an argument of the wrong type
        expected `int`, found `int -> int`
        `-` works on integers, words and reals
        help: a negative number is written with `~`, as in `f ~1`
    val r = ref 0 val _ = r = 1
      ! `=` is given an argument of the wrong type
        expected `int ref`, found `int`
        help: to read a `ref`, write `!` before it; to assign to it, use `:=`
    val x = 0 val _ = x := 1
      ! `:=` is given an argument of the wrong type
        expected `int ref`, found `int`
        help: only a `ref` can be assigned to: declare it as `val x = ref ...`
    val _ = Int.fromString "1" + 1
      ! `+` is given an argument of the wrong type
        expected `int`, found `int option`
        `+` works on integers, words and reals
        help: this may be `NONE`: take it apart with `case`, or use `valOf`
    fun f () = 1 val _ = f + 1
      ! `+` is given an argument of the wrong type
        expected `int`, found `unit -> int`
        `+` works on integers, words and reals
        help: this function lacks its argument: write `f ()`
    val _ = raise Fail
      ! the operand of `raise` must have type `exn`
        expected `exn`, found `string -> exn`
        help: this function lacks an argument
    val a = Array.array (1, 0) val _ = a[0]
      ! this is not a function, but it is given an argument
        this has type `int array`
        help: take an element with `Array.sub (a, i)`
    fun f (p : {name : int}) = #nmae p
      ! this has no field `nmae`
        this has type `{name: int}`
        help: did you mean `#name`?
    fun f (x : 'a) = x = x
      ! values of type `'a` cannot be compared for equality
        `'a` does not admit equality
        help: to allow only types that do, write `''a`
    datatype t = N of t | F of int -> int fun f (x : t list) = x <> x
      ! values of type `t list` cannot be compared for equality
        `t` does not admit equality
    fun f SOME x = x | f NONE = 0
      ! this clause of `f` has 1 parameter, but the first has 2
        help: a constructor and its argument need parentheses, as in `f (SOME x)`
    val f = fun x => x
      ! expected an expression, found `fun`
        help: a function without a name is written `fn x => ...`
    val _ = [1; 2]
      ! expected `]`, found `;`
        help: separate the items with commas
    "#);
}
