//! What users see when they make a mistake.

use flint_frontend::{Options, check, compile};
use insta::assert_snapshot;

use crate::{annotated, input, rendered, summarised};

fn shown(source: &str) -> String {
    rendered(&check(input(source.trim_start()), &Options::default()))
}

/// The diagnostics of each program in turn.
fn listed(sources: &[&str]) -> String {
    let list = |source: &&str| {
        format!("{source}\n    {}", summarised(&check(input(source), &Options::default())))
    };
    sources.iter().map(list).collect()
}

#[test]
fn an_unbound_name_suggests_a_near_one() {
    assert_snapshot!(shown(r#"
fun count [] = 0
  | count (_ :: rest) = 1 + cuont rest
val total = List.fold op+ 0 [1]
val differs = total != 2
fun width box = box.width"#), @"
    error: unbound value `cuont`
     --> test.sml:2:29
      |
    2 |   | count (_ :: rest) = 1 + cuont rest
      |                             ^^^^^
      |
      = help: did you mean `count`?

    error: the structure `List` has no value `fold`
     --> test.sml:3:13
      |
    3 | val total = List.fold op+ 0 [1]
      |             ^^^^^^^^^
      |
      = help: did you mean `foldl`?

    error: unbound value `!=`
     --> test.sml:4:21
      |
    4 | val differs = total != 2
      |                     ^^
      |
      = help: Standard ML writes this as `<>`

    error: unbound structure `box`
     --> test.sml:5:17
      |
    5 | fun width box = box.width
      |                 ^^^^^^^^^
      |
      = help: to take a field of the value `box`, write `#width box`
    ");
}

#[test]
fn an_unbound_name_points_at_its_declaration() {
    assert_snapshot!(shown(r#"
fun even n = n = 0 orelse odd (n - 1)
fun odd n = n > 0 andalso even (n - 1)
val factorial = fn 0 => 1 | n => n * factorial (n - 1)
local val secret = 1 in end
val leaked = (secret, unrelated)
fun other () = let val unrelated = 1 in unrelated end"#), @"
    error: unbound value `odd`
     --> test.sml:1:27
      |
    1 | fun even n = n = 0 orelse odd (n - 1)
      |                           ^^^
    2 | fun odd n = n > 0 andalso even (n - 1)
      |     --- declared here, later
      |
      = help: move its declaration up or, if each needs the other, join them with `and`

    error: unbound value `factorial`
     --> test.sml:3:38
      |
    3 | val factorial = fn 0 => 1 | n => n * factorial (n - 1)
      |     ---------                        ^^^^^^^^^
      |     |
      |     not in scope in its own declaration
      |
      = help: declare a recursive function with `fun` or `val rec`

    error: unbound value `secret`
     --> test.sml:5:15
      |
    4 | local val secret = 1 in end
      |           ------ declared here, but not in scope
    5 | val leaked = (secret, unrelated)
      |               ^^^^^^
      |
      = help: a `local` hides it, or the ML Basis or CM file does not import it

    error: unbound value `unrelated`
     --> test.sml:5:23
      |
    5 | val leaked = (secret, unrelated)
      |                       ^^^^^^^^^
    ");
}

#[test]
fn common_slips_get_help() {
    let help = |source| {
        let diagnostics = check(input(source), &Options::default()).diagnostics;
        assert_eq!(diagnostics.len(), 1, "{source}");
        format!("{source}\n    {}\n", diagnostics[0].help.as_deref().unwrap_or("no help"))
    };
    assert_snapshot!([
        "val x = 1\nprint \"hello\"",
        "val double x = 2 * x",
        "app use [\"other.sml\"];",
        "val half = 7 / 2",
        "val () = print Int.toString 3",
        "val s = print \"a\" ^ \"b\"",
        "val count = ref 0 val next = count + 1",
        "val {a, b} = {a = 1, b = 2, c = 3}",
        "fun first x :: rest = x",
        "val x=~1",
        "val f = fn 0=>~1.5 | _ => 0.0",
        "val r = ref 1 val () = r:=!r",
        "val wrong = size true",
    ].map(help).concat(), @r#"
    val x = 1
    print "hello"
        a new line does not end an expression: in a body write `(a; b)`, and between declarations write `val () = b`
    val double x = 2 * x
        a function with parameters is declared with `fun`
    app use ["other.sml"];
        a build takes `use` only at the top level, as in `use "file.sml";`
    val half = 7 / 2
        divide integers with `div`, or convert them with `real`
    val () = print Int.toString 3
        this function lacks an argument; to pass on its result, write `f (g x)`
    val s = print "a" ^ "b"
        application binds more tightly than any operator: `f a ^ b` is `(f a) ^ b`
    val count = ref 0 val next = count + 1
        to read a `ref`, write `!` before it
    val {a, b} = {a = 1, b = 2, c = 3}
        to ignore the other fields, end the pattern with `...`
    fun first x :: rest = x
        write `(a :: b)` for a pattern, or `op ::` for the name
    val x=~1
        put a space in it: `= ~`
    val f = fn 0=>~1.5 | _ => 0.0
        put a space in it: `=> ~`
    val r = ref 1 val () = r:=!r
        symbols in a row are one name; put a space in it: `:= !`
    val wrong = size true
        no help
    "#);
}

#[test]
fn a_top_level_type_that_nothing_determines_is_a_warning() {
    assert_snapshot!(shown("val idle = ref [] val used = ref [] val () = used := [1]"), @"
    warning: nothing determines the type of `idle`
     --> test.sml:1:5
      |
    1 | val idle = ref [] val used = ref [] val () = used := [1]
      |     ^^^^ this has type `'a list ref`
      |
      = note: by the value restriction it is not polymorphic, so `unit` is assumed
    ");
}

#[test]
fn a_mismatch_marks_the_part_that_differs() {
    assert_snapshot!(shown(r#"
fun area {width : real, height : real} = width * height
val misspelt = area {width = 1.0, heigth = 2.0}
val shouted = List.map (fn word => word ^ "!") [1, 2, 3]
val either = if true then [(1, "one")] else [(2, #"2")]"#), @r#"
    error: `area` is given an argument of the wrong type
     --> test.sml:2:21
      |
    1 | fun area {width : real, height : real} = width * height
      |     ---- declared here
    2 | val misspelt = area {width = 1.0, heigth = 2.0}
      |                ---- ^^^^^^^^^^^^^^^^^^^^^^^^^^^ expected `{height: real, width: real}`, found `{heigth: real, width: real}`
      |                |
      |                this takes `{height: real, width: real}`
      |
      = note: expected: {height: real, width: real}
                         ^^^^^^^^^^^^
                 found: {heigth: real, width: real}
                         ^^^^^^^^^^^^

    error: `List.map` is given an argument of the wrong type
     --> test.sml:3:48
      |
    3 | val shouted = List.map (fn word => word ^ "!") [1, 2, 3]
      |               -------------------------------- ^^^^^^^^^ expected `string list`, found `int list`
      |               |
      |               this takes `string list`
      |
      = note: expected: string list
                        ^^^^^^
                 found: int list
                        ^^^

    error: the branches of this `if` have different types
     --> test.sml:4:45
      |
    4 | val either = if true then [(1, "one")] else [(2, #"2")]
      |                           ------------      ^^^^^^^^^^^ expected `(int * string) list`, found `(int * char) list`
      |                           |
      |                           this has type `(int * string) list`
      |
      = note: expected: (int * string) list
                               ^^^^^^
                 found: (int * char) list
                               ^^^^
    "#);
}

#[test]
fn misgrouped_arguments_are_one_error() {
    assert_snapshot!(shown(r#"
fun add a b = a + b
val three = add (1, 2)
val larger = Int.max 1 2
fun greet () =
  print "hello"
  print "world""#), @r#"
    error: `add` is given an argument of the wrong type
     --> test.sml:2:17
      |
    1 | fun add a b = a + b
      |     --- declared here
    2 | val three = add (1, 2)
      |             --- ^^^^^^ expected `int`, found `int * int`
      |             |
      |             this takes `int`
      |
      = help: it takes its 2 arguments one at a time, not as a tuple

    error: `Int.max` is given an argument of the wrong type
     --> test.sml:3:22
      |
    3 | val larger = Int.max 1 2
      |              ------- ^ expected `int * int`, found `int`
      |              |
      |              this takes `int * int`
      |
      = help: it takes its 2 arguments as one tuple, in parentheses

    error: this function is given too many arguments
     --> test.sml:6:3
      |
    5 |   print "hello"
      |   ------------- this already has type `unit`
    6 |   print "world"
      |   ^^^^^ this is one too many
      |
      = help: a new line does not end an expression: in a body write `(a; b)`, and between declarations write `val () = b`
    "#);
}

#[test]
fn equality_and_the_value_restriction_are_explained() {
    assert_snapshot!(shown(r#"
val same = 1.0 = 2.0
val copy = map (fn x => x)
val both = (copy [1], copy ["one"])"#), @r#"
    error: values of type `real` cannot be compared for equality
     --> test.sml:1:12
      |
    1 | val same = 1.0 = 2.0
      |            ^^^^^^^^^
      |
      = note: `real` does not admit equality
      = help: compare reals with `Real.==`

    error: `copy` is given an argument of the wrong type
     --> test.sml:3:28
      |
    2 | val copy = map (fn x => x)
      |     ---- declared here
    3 | val both = (copy [1], copy ["one"])
      |                       ---- ^^^^^^^ expected `int list`, found `string list`
      |                       |
      |                       this takes `int list`
      |
      = note: by the value restriction, `copy` has only one type
      = note: expected: int list
                        ^^^
                 found: string list
                        ^^^^^^
      = help: to make it polymorphic, declare it with `fun` and a parameter
    "#);
}

#[test]
fn a_signature_mismatch_shows_specification_and_definition() {
    assert_snapshot!(shown(r#"
signature STACK = sig
  type 'a t
  val empty : 'a t
  val push : 'a * 'a t -> 'a t
end
structure Stack :> STACK = struct
  type 'a t = 'a list
  val emtpy = []
  fun push x stack = x :: stack
end"#), @"
    error: the value `empty` is specified, but not defined
     --> test.sml:6:20
      |
    3 |   val empty : 'a t
      |       ----- specified here
    ...
    6 | structure Stack :> STACK = struct
      |                    ^^^^^ the structure must match this signature
      |
      = help: the structure has `emtpy`

    error: the value `push` does not have the specified type
     --> test.sml:6:20
      |
    4 |   val push : 'a * 'a t -> 'a t
      |       ---- specified here
    5 | end
    6 | structure Stack :> STACK = struct
      |                    ^^^^^ the structure must match this signature
    ...
    9 |   fun push x stack = x :: stack
      |       ---- defined here
      |
      = note: the definition has type `'a -> 'a list -> 'a list`
      = note: specified: 'a * 'a list -> 'a list
                                         ^^^^^^^
                defined: 'a * 'a list -> ('a * 'a list) list -> ('a * 'a list) list
                                         ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
    ");
}

#[test]
fn types_are_called_what_the_user_would_call_them() {
    assert_snapshot!(shown(r#"
structure A = struct datatype t = T end
structure B = struct datatype t = T end
val wrong : A.t = B.T
datatype u = U
val old = U
datatype u = U
val shadowed : u = old
val narrow : Word32.word = Word.fromInt 1"#), @"
    error: this expression does not have the type of its pattern
     --> test.sml:3:19
      |
    3 | val wrong : A.t = B.T
      |     -----         ^^^ expected `A.t`, found `B.t`
      |     |
      |     this has type `A.t`

    error: this expression does not have the type of its pattern
     --> test.sml:7:20
      |
    4 | datatype u = U
      |          - this is `?.u`
    5 | val old = U
    6 | datatype u = U
      |          - this is `u`
    7 | val shadowed : u = old
      |     --------       ^^^ expected `u`, found `?.u`
      |     |
      |     this has type `u`
      |
      = note: two different types are called `u`

    error: this expression does not have the type of its pattern
     --> test.sml:8:28
      |
    8 | val narrow : Word32.word = Word.fromInt 1
      |     ------                 ^^^^^^^^^^^^^^ expected `Word32.word`, found `word`
      |     |
      |     this has type `Word32.word`
      |
      = help: `word` is `Word64.word` here; `--default-type word32` would make these types the same
    ");
}

#[test]
fn an_error_in_a_functor_is_reported_once() {
    let source = "functor F (type t val x : t) = struct val y = x + 1 end
                  structure A = F (type t = int val x = 1)
                  structure B = F (type t = int val x = 2)";
    assert_snapshot!(summarised(&compile(input(source), &Options::default())), @"1:47: `+` is given an argument of the wrong type; `+` works on integers, words and reals");
}

#[test]
fn each_application_settles_what_a_functor_left_open() {
    let source = r#"functor Stack () = struct val items = ref [] end
        datatype later = Later
        structure A = Stack () and B = Stack ()
        val () = (A.items := [Later]; B.items := ["b"])"#;
    for run in [check, compile] {
        assert_eq!(rendered(&run(input(source), &Options::default())), "");
        let wrong = format!("{source} val () = B.items := [1]");
        assert!(run(input(&wrong), &Options::default()).has_errors());
    }
}

#[test]
fn mlton_admits_equality_on_more_types() {
    let prelude = "
        functor Box (type t) = struct datatype box = Box of t | Many of many and many = Of of box list end
        functor Twice (type t) = let structure B = Box (type t = t) in Box (type t = B.many) end";
    let compared =
        |application| format!("{prelude} structure S = {application} fun f (x : S.many) = x = x");
    let mut lenient = Options::default();
    lenient.mlton_equality = true;
    for (source, mlton_accepts) in [
        ("abstype t = T with val t = T end val same = t = t".into(), true),
        (compared("Box (type t = int)"), true),
        (compared("Twice (type t = int * string)"), true),
        (compared("Twice (type t = real list)"), false),
        (compared("Box (type t = int -> int)"), false),
    ] {
        for run in [check, compile] {
            assert!(run(input(&source), &Options::default()).has_errors(), "{source}");
            assert_eq!(run(input(&source), &lenient).has_errors(), !mlton_accepts, "{source}");
        }
    }
}

#[test]
fn parsing_goes_on_at_the_next_declaration() {
    assert_snapshot!(shown(r#"
fun next x = (x + 1
structure S = struct
  fun sign x = case x of 0 => 0 | _ => 1
    | sign y = 2
  val fine = 1
  val letter = 'a'
end
val choice = if true then 1
val last = 1"#), @r#"
    error: expected `)`, found `structure`
     --> test.sml:2:1
      |
    1 | fun next x = (x + 1
      |              - to go with this `(`
    2 | structure S = struct
      | ^^^^^^^^^

    error: expected `=>`, found `=`
     --> test.sml:4:14
      |
    3 |   fun sign x = case x of 0 => 0 | _ => 1
      |                ---- this `case` takes the next clause as one of its rules
    4 |     | sign y = 2
      |              ^
      |
      = help: put the `case` expression in parentheses

    error: expected an expression, found `'a'`
     --> test.sml:6:16
      |
    6 |   val letter = 'a'
      |                ^^^
      |
      = help: a character is written `#"a"`

    error: expected `else`, found `val`
     --> test.sml:9:1
      |
    8 | val choice = if true then 1
      |              -- to go with this `if`
    9 | val last = 1
      | ^^^
    "#);
}

#[test]
fn a_skipped_declaration_leaves_no_echo() {
    assert_snapshot!(listed(&[
        "structure S = struct\nfun f x = let\nval y = )\nval z = 1\nin z end\nend\nval a = 1",
        "val x = let val y = 1 in y\nval z = 2",
    ]), @"
    structure S = struct
    fun f x = let
    val y = )
    val z = 1
    in z end
    end
    val a = 1
        3:9: expected an expression, found `)`
    val x = let val y = 1 in y
    val z = 2
        2:1: expected `end`, found `val`
    ");
}

#[test]
fn malformed_tokens_are_refused() {
    assert_snapshot!(listed(&[
        r#"val s = "open"#,
        r#"val s = "\q""#,
        r#"val s = "\300""#,
        r#"val c = #"ab""#,
        "(* (* nested *)",
        "val é = 1",
        "val x : Int8.int = 128",
        "val x = 3 - -1",
        r#"_const "c" : int;"#,
    ]), @r#"
    val s = "open
        1:9: this string does not end on its line
    val s = "\q"
        1:10: unknown escape sequence
    val s = "\300"
        1:9: this constant is out of range for `string`; the greatest character code is 255
    val c = #"ab"
        1:9: a character constant holds one character, not 2
    (* (* nested *)
        1:1: this comment never ends; comments nest, so each `(*` needs its own `*)`
    val é = 1
        1:5: unexpected character 'é'
    val x : Int8.int = 128
        1:20: this constant is out of range for `Int8.int`; the range is ~128 to 127
    val x = 3 - -1
        1:13: the infix operator `-` has no left operand
    _const "c" : int;
        1:1: `_const` is not supported
    "#);
}

#[test]
fn the_syntactic_restrictions_hold() {
    assert_snapshot!(listed(&[
        "val {a, a} = {a = 1}",
        "fun f (x, x) = x",
        "fun f x = 1 | g x = 2",
        "fun f x = 1 | f x y = 2",
        "datatype t = nil",
        "val rec f = 1",
        "fun f 1.0 = 1",
        "type t = 'a list",
        "infix 5 ++ val x = 1 ++ 2 :: []",
        "signature S = sig type t type t end",
    ]), @"
    val {a, a} = {a = 1}
        1:9: the label `a` appears twice in this record
    fun f (x, x) = x
        1:11: the variable `x` is bound twice here
    fun f x = 1 | g x = 2
        1:15: this clause defines `g`, but the first defines `f`
    fun f x = 1 | f x y = 2
        1:15: this clause of `f` has 2 parameters, but the first has 1
    datatype t = nil
        1:14: `nil` cannot be bound again
    val rec f = 1
        1:13: the right-hand side of `val rec` must be a `fn`
    fun f 1.0 = 1
        1:7: a real constant cannot be a pattern; matching needs equality, which `real` does not admit
    type t = 'a list
        1:10: unbound type variable `'a`
    infix 5 ++ val x = 1 ++ 2 :: []
        1:22: `++` and `::` have the same precedence, but associate in opposite directions
    signature S = sig type t type t end
        1:31: the type `t` is specified twice
    ");
}

#[test]
fn the_static_semantics_holds() {
    assert_snapshot!(listed(&[
        "fun f x = x x",
        "fun f r = #label r",
        "val x = let datatype t = T in T end",
        "val r = ref [] datatype t = T val () = r := [T]",
        "val 'a r : 'a list ref = ref []",
        "exception E of 'a",
        "abstype t = T with val t = T end val b = t = t",
        "structure S : sig eqtype t end = struct type t = real end",
        "structure S :> sig type t val x : t end = struct type t = int val x = 1 end val y = S.x + 1",
        "structure S : sig val r : 'a list ref end = struct val r = ref [] end",
        "signature S = sig type t = int type u sharing type t = u end",
        "signature S = sig type t = int end where type t = int",
        "functor F () = struct datatype t = T end structure A = F () structure B = F () val _ = [A.T, B.T]",
    ]), @"
    fun f x = x x
        1:11: this cannot be applied to its argument; a type cannot contain itself
    fun f r = #label r
        1:11: the other labels of this record cannot be inferred
    val x = let datatype t = T in T end
        1:31: the type `t` would escape the `let` that declares it
    val r = ref [] datatype t = T val () = r := [T]
        1:40: `:=` is given an argument of the wrong type; the type `t` would be used outside the scope of its declaration
    val 'a r : 'a list ref = ref []
        1:8: `r` cannot be polymorphic in `'a`; by the value restriction, only a constant, variable, `fn`, or data built from these is generalised
    exception E of 'a
        1:16: unbound type variable `'a`
    abstype t = T with val t = T end val b = t = t
        1:42: values of type `t` cannot be compared for equality; `t` does not admit equality
    structure S : sig eqtype t end = struct type t = real end
        1:26: the type `t` does not admit equality, as its specification requires
    structure S :> sig type t val x : t end = struct type t = int val x = 1 end val y = S.x + 1
        1:85: `+` is given an argument of the wrong type; `+` works on integers, words and reals
    structure S : sig val r : 'a list ref end = struct val r = ref [] end
        1:23: the value `r` does not have the specified type; `'a` must stand for any type, but here it meets a type that is not polymorphic
    signature S = sig type t = int type u sharing type t = u end
        1:52: the type `t` cannot be shared, because it has a definition
    signature S = sig type t = int end where type t = int
        1:47: `where type` cannot define `t`, which already has a definition
    functor F () = struct datatype t = T end structure A = F () structure B = F () val _ = [A.T, B.T]
        1:94: these elements have different types
    ");
}

#[test]
fn an_extension_names_the_annotation_that_allows_it() {
    assert_snapshot!(shown("fun small (0 | 1) = true | small _ = false"), @r#"
    error: Standard ML has no or-patterns
     --> test.sml:1:14
      |
    1 | fun small (0 | 1) = true | small _ = false
      |              ^
      |
      = help: allow this Successor ML extension with the annotation "allowOrPats true"
    "#);
}

#[test]
fn annotations_ask_for_more_warnings() {
    let source = "fun used x = (x + 1; ()) fun idle y = idle 1 val () = used 1";
    let options = annotated(&["warnUnused true", "sequenceNonUnit warn"]);
    assert_snapshot!(summarised(&check(input(source), &options)), @"
    1:15: this value of type `int` is thrown away
    1:30: the variable `idle` is never used
    1:35: the variable `y` is never used
    ");
}

#[test]
fn a_primitive_or_import_must_have_a_type_that_it_can() {
    let source = r#"val _ = (_prim "add" : real * real -> real;) (1.0, 2.0)
val _ = (_prim "missing" : unit -> unit;) ()
val _ = (_import "qsort" : int list -> unit;) []"#;
    let options = annotated(&["allowPrim true", "allowFFI true"]);
    assert_snapshot!(summarised(&compile(input(source), &options)), @"
    1:9: the primitive `add` cannot have this type
    2:9: there is no primitive `missing`
    3:9: `_import` has a type that cannot cross to C, `int list`: only numbers of 8, 16, 32 or 64 bits, characters, pointers, refs and sequences of those, and `bool` can
    ");
}
