//! One mistake gives one message, and hides no other.

use flint_frontend::{Options, check, compile};
use insta::assert_snapshot;

use crate::{input, summarised};

/// The diagnostics of a program, which a check and a build must agree on.
#[track_caller]
fn found(source: &str) -> String {
    let source = source.trim_start_matches('\n');
    let checked = summarised(&check(input(source), &Options::default()));
    assert_eq!(summarised(&compile(input(source), &Options::default())), checked);
    checked
}

#[test]
fn a_syntax_error_hides_no_type_error() {
    assert_snapshot!(found(r#"
val before' : int = "one"
fun broken x = if x then 1
val after : string = 2
val _ = missing"#), @"
    3:1: expected `else`, found `val`
    1:21: this expression does not have the type of its pattern
    3:22: this expression does not have the type of its pattern
    4:9: unbound value `missing`
    ");
}

#[test]
fn what_a_damaged_declaration_binds_agrees_with_every_use() {
    assert_snapshot!(found(r#"
val size = 1
infix ++
fun size (x, = x
fun a ++ b = (a,
val SOME (p, q) = ]
datatype shape = Circle of | Square of int
exception Stop of
type 'a pair = 'a *
structure S = struct val x = end
signature SIG = sig val x end
functor F (X : SIG) = struct val y = end
val _ = size "one" + (1 ++ 2) + p + q
fun area (Circle r) = r | area (Square s) = s
val _ = (raise Stop 1) handle Stop _ => ()
val both : int pair = (S.x, S.y)
structure T : SIG = F (S)
val _ = case SOME 1 of SOME _ => () | NONE => ()"#), @"
    3:14: expected a pattern, found `=`
    5:1: expected an expression, found `val`
    5:19: expected an expression, found `]`
    6:28: expected a type, found `|`
    8:1: expected a type, found `type`
    9:1: expected a type, found `structure`
    9:30: expected an expression, found `end`
    10:27: expected `:`, found `end`
    11:38: expected an expression, found `end`
    ");
}

#[test]
fn the_rest_of_a_structure_a_signature_and_a_let_is_checked() {
    assert_snapshot!(found(r#"
signature S = sig
  val first : int ->
  val second : undefined
  val last : int
end
structure A : S = struct
  fun first x =
    let val y = x +* )
        val z : string = 1
    in y end
  val second = 1 ^ ""
  val last = (1
end
val _ : string = A.last"#), @"
    3:3: expected a type, found `val`
    8:22: expected a declaration or `in`, found `)`
    13:1: expected `)`, found `end`
    3:16: unbound type `undefined`
    9:26: this expression does not have the type of its pattern
    11:16: `^` is given an argument of the wrong type
    14:18: this expression does not have the type of its pattern
    ");
}

#[test]
fn a_structure_that_is_not_indented_recovers_at_its_own_end() {
    assert_snapshot!(found(r#"
structure A =
struct

val good = 1

fun bad x =
let val y = x
in y, end

end
val _ : string = A.good
val _ = A.bad 1"#), @"
    8:5: expected `end`, found `,`
    11:18: this expression does not have the type of its pattern
    ");
}

#[test]
fn a_declaration_that_stops_short_is_not_believed() {
    assert_snapshot!(found(r#"
val count = true then 1 else 2
val _ = count + 1
val _ = 1 + "two""#), @"
    1:18: expected a declaration, found `then`
    3:13: `+` is given an argument of the wrong type; `+` works on integers, words and reals
    ");
}

#[test]
fn lexical_errors_are_recovered_from() {
    assert_snapshot!(found(r#"
val text = "never ends
val odd = "bad \q escape" ^ text
val price = 3 € 4
val _ : int = "after"
(* never ends either
val lost = 1"#), @"
    1:12: this string does not end on its line
    2:16: unknown escape sequence
    3:15: unexpected character '€'
    5:1: this comment never ends; comments nest, so each `(*` needs its own `*)`
    4:15: this expression does not have the type of its pattern
    ");
}

#[test]
fn an_error_hides_no_match_warning_elsewhere() {
    assert_snapshot!(found(r#"
fun first (x :: _) = x
val _ : int = "one"
fun broken = )
fun second (SOME x) = x
fun third _ = 1 | third 0 = 2"#), @"
    3:14: expected an expression, found `)`
    2:15: this expression does not have the type of its pattern
    1:5: this match is not exhaustive; it does not cover `[]`
    4:5: this match is not exhaustive; it does not cover `NONE`
    5:19: this rule is redundant; the rules before it cover every value that it matches
    ");
}

#[test]
fn a_match_that_an_error_has_spoiled_is_not_examined() {
    assert_snapshot!(found(r#"
datatype t = A of undefined | B
fun f (A (x, y)) = 1 | f (A true) = 2
val _ = case missing of true => 1 | (1, 2) => 2
val _ = fn Nothing _ => 1 | B => 2
val _ = fn (0w1 : Word8.word) => 1 | 0w256 => 2
val _ = fn {a = 1, ...} => 1
datatype colour = Red | | Green
val _ = fn Red => 1 | Green => 2"#), @"
    7:25: expected the name of a constructor, found `|`
    1:19: unbound type `undefined`
    3:14: unbound value `missing`
    4:12: `Nothing` is not a constructor
    5:38: this constant is out of range for `Word8.word`; the greatest word is 0wxFF
    ");
}

#[test]
fn a_declaration_without_its_name_may_have_had_any() {
    assert_snapshot!(found(r#"
structure S = struct
  type = int
  val x : number = 1
end
val _ = unbound"#), @"
    2:8: expected the name of a type, found `=`
    5:9: unbound value `unbound`
    ");
}

#[test]
fn a_damaged_signature_may_have_shadowed_what_it_mentions() {
    assert_snapshot!(found(r#"
val width = 1
signature SHAPE = sig val width : string -> int
fun other () = ()
structure Shape : SHAPE = struct val width = size end
open Shape
val _ = width "wide""#), @"3:1: expected `end`, found `fun`");
}

#[test]
fn a_lost_keyword_is_one_error() {
    assert_snapshot!(found(r#"
structure S = struct
  fun f x =
    let val y = (x, x)
      if x then y else y
    end
  fun g x =
    val y = x
  in y
  end
  val last = 1
end
val _ : string = S.last"#), @"
    4:7: an operand that starts with `if` needs parentheses
    7:5: expected an expression, found `val`
    12:18: this expression does not have the type of its pattern
    ");
}

#[test]
fn an_unfinished_let_hides_nothing_below_it() {
    assert_snapshot!(found(r#"
structure A = struct
  fun f x = let val y = x
  fun g (n : int) : string = n
end
val z = A.g 1"#), @"
    4:1: expected a declaration or `in`, found `end`
    3:30: this does not have the type of its annotation
    ");
}
