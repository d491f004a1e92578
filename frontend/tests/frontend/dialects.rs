//! What MLton and SML/NJ add to the language.

use flint_frontend::{Input, Options, check};
use insta::assert_snapshot;

use crate::{annotated, input, output, rendered, summarised};

fn listed(sources: &[&str], options: &Options) -> String {
    let list =
        |source: &&str| format!("{source}\n    {}", summarised(&check(input(source), options)));
    sources.iter().map(list).collect()
}

#[test]
fn an_overloaded_name_becomes_the_first_variant_that_fits() {
    let source = r#"
        datatype v = V of int
        fun add (V a, V b) = V (a + b)
        fun showV (V n) = "V" ^ Int.toString n
        fun showList list = Int.toString (length list) ^ " items"
        _overload 2 + : 'a * 'a -> 'a as + and add
        _overload show : 'a -> string as Real.toString and Int.toString
        _overload show : 'a -> string as show and showV and showList
        fun first x = show x;
        fun later x = show (x + x) val four = later (V 2)
        fun count (list : 'a list) = show list
        functor F (type t val text : t -> string) = struct _overload show : 'a -> string as text and show end
        structure S = F (type t = bool val text = Bool.toString)
        fun even 0 = true | even n = let _overload next : 'a as odd in next (n - 1) end
        and odd n = n > 0 andalso even (n - 1) and same x = x
        val () = print (String.concatWith " " [first 0.5, four, show (1 + 2), show (1.0 + 0.5),
          count [()], count ["a", "b"], S.show (even 2), S.show 7, Word.toString (0w1 + 0w2)])"#;
    assert_eq!(
        output(input(source), &annotated(&["allowOverload true"])),
        "0.5 V4 3 1.5 1 items 2 items true 7 3"
    );
}

#[test]
fn an_overloading_is_checked() {
    assert_snapshot!(listed(&[
        "_overload f : 'a -> string as Int.toString val _ = f true",
        "_overload f : 'a -> string as Int.toString fun g x = f x; val _ = g 1.0",
        "_overload f : 'a -> string as size",
        "_overload f : 'a -> 'b as SOME",
        "_overload f : 'a -> 'b as rev fun g (x : 'c list) = f x",
        "structure S : sig val f : string -> int end = struct _overload f : 'a as size end",
        "functor F () = struct _overload f : 'a as size end structure S = F () val _ = S.f 1",
    ], &annotated(&["allowOverload true"])), @"
    _overload f : 'a -> string as Int.toString val _ = f true
        1:52: this name is not overloaded at the type `bool -> string`
    _overload f : 'a -> string as Int.toString fun g x = f x; val _ = g 1.0
        1:69: `g` is given an argument of the wrong type
    _overload f : 'a -> string as size
        1:31: `size` does not have the overloaded type
    _overload f : 'a -> 'b as SOME
        1:27: the constructor `SOME` cannot be overloaded
    _overload f : 'a -> 'b as rev fun g (x : 'c list) = f x
        1:53: this name is not overloaded at the type `'c list -> 'c list`
    structure S : sig val f : string -> int end = struct _overload f : 'a as size end
        1:23: the value `f` is overloaded, so no signature can specify it
    functor F () = struct _overload f : 'a as size end structure S = F () val _ = S.f 1
        1:79: this name is not overloaded at the type `int -> 'a`
    ");
}

#[test]
fn where_defines_the_types_of_a_structure() {
    let source = r#"
        signature KEY = sig type t structure Inner : sig datatype 'a u = U of 'a end val show : t -> string end
        structure Key = struct type t = int structure Inner = struct datatype 'a u = U of 'a end val show = Int.toString end
        signature PAIR = sig structure A : KEY and B : KEY type own end
        structure P :> PAIR where A = Key and type own = bool and B.Inner = Key.Inner =
          struct structure A = Key and B = Key type own = bool end
        functor F (structure K : KEY structure L : KEY = K and M : KEY val x : K.t) = struct val text = L.show x end
        structure R = F (structure K = Key and L = P.A and M = P.B val x = 2)
        val Key.Inner.U text = P.B.Inner.U (P.A.show 1)
        val () = print (text ^ R.text ^ Bool.toString (true : P.own))"#;
    let options = annotated(&["allowSMLofNJ true"]);
    assert_eq!(output(input(source), &options), "12true");
    assert!(check(input(&format!("{source} val _ = P.B.show 1")), &options).has_errors());
    assert_snapshot!(listed(&[
        "signature S = sig structure A : sig eqtype real end end where A = Real",
        "signature S = sig structure A : sig type list end = List end",
        "signature S = sig end where A = Int",
        "signature S = sig structure A : sig type int end end where A = Int and A = IntInf",
        "structure X : sig structure A : sig type int end = Int end = struct structure A = Int8 end",
    ], &options), @"
    signature S = sig structure A : sig eqtype real end end where A = Real
        1:67: the type `real` must admit equality, and this definition does not
    signature S = sig structure A : sig type list end = List end
        1:53: the type `list` takes no parameters, but is given 1 here
    signature S = sig end where A = Int
        1:29: the signature has no structure `A`
    signature S = sig structure A : sig type int end end where A = Int and A = IntInf
        1:76: the type `int` already has a different definition
    structure X : sig structure A : sig type int end = Int end = struct structure A = Int8 end
        1:42: the type `A.int` is not the type that its specification requires
    ");
}

#[test]
fn what_is_off_or_unsupported_is_refused_by_name() {
    assert_snapshot!(listed(&[
        "_overload f : 'a as size",
        "signature S = sig structure A : INTEGER end where A = Int",
        "signature S = sig structure A : INTEGER = Int end",
        "funsig F (X : S) = sig end",
        "val x = 1 funsig F (X : S) = T",
        "structure S = struct functor F () = struct end end",
        "signature S = sig functor F (X : S) : S end",
        "functor F (X : S) (Y : S) = X",
        "functor F = G",
        "structure S = F (A) (B)",
        "structure S = A.F (B)",
    ], &annotated(&["allowSuccessorML true"])), @"
    _overload f : 'a as size
        1:1: `_overload` is not allowed here
    signature S = sig structure A : INTEGER end where A = Int
        1:51: Standard ML has no `where` for structures
    signature S = sig structure A : INTEGER = Int end
        1:41: Standard ML has no definitions of structures in signatures
    funsig F (X : S) = sig end
        1:1: higher-order functors are not supported: Standard ML has no `funsig`
    val x = 1 funsig F (X : S) = T
        1:11: higher-order functors are not supported: Standard ML has no `funsig`
    structure S = struct functor F () = struct end end
        1:22: higher-order functors are not supported: a `functor` declaration can stand only at top level
    signature S = sig functor F (X : S) : S end
        1:19: higher-order functors are not supported: a functor cannot be specified in a signature
    functor F (X : S) (Y : S) = X
        1:19: higher-order functors are not supported: a functor takes only one argument
    functor F = G
        1:11: higher-order functors are not supported: a functor needs a parameter in parentheses
    structure S = F (A) (B)
        1:21: higher-order functors are not supported: a functor takes only one argument
    structure S = A.F (B)
        1:15: higher-order functors are not supported: a functor cannot be part of a structure
    ");
}

#[test]
fn a_line_directive_moves_the_places_in_messages() {
    let source = r#"val a = generated (*#line 12.9 "lang.grm"*)size 1 +
  second (*#line 40*)third (*#line 7.x*) (* (*#line 1.1*) *) "(*#line 1.1*)" fourth
val b = if true then 1 else (*#line 3.5 "/other.lex" *)"b""#;
    let input = Input::Text { name: "out/lang.sml", text: source.as_bytes() };
    assert_snapshot!(rendered(&check(input, &Options::default())), @r#"
    error: unbound value `generated`
     --> out/lang.sml:1:9
      |
    1 | val a = generated 
      |         ^^^^^^^^^

    error: unbound value `second`
      --> out/lang.grm:13:3
       |
    13 |   second 
       |   ^^^^^^

    error: unbound value `third`
      --> out/lang.grm:40:1
       |
    40 | third (*#line 7.x*) (* (*#line 1.1*) *) "(*#line 1.1*)" fourth
       | ^^^^^

    error: unbound value `fourth`
      --> out/lang.grm:40:57
       |
    40 | third (*#line 7.x*) (* (*#line 1.1*) *) "(*#line 1.1*)" fourth
       |                                                         ^^^^^^

    error: the branches of this `if` have different types
      --> /other.lex:3:5
       |
     3 |     "b"
       |     ^^^ expected `int`, found `string`
       |
      ::: out/lang.grm:41:22
       |
    41 | val b = if true then 1 else 
       |                      - this has type `int`
    "#);
}

#[test]
fn a_line_directive_holds_for_lexical_errors_and_at_run_time() {
    let outcome = check(input("(*#line 9.3*)\"open"), &Options::default());
    assert_eq!(summarised(&outcome), "9:3: this string does not end on its line\n");
    let raised = output(input("val () = (*#line 5.2 \"a.grm\"*)raise Empty"), &Options::default());
    assert!(raised.contains("raised at a.grm:5:2"), "{raised}");
}
