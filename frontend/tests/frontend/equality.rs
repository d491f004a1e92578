//! Which datatypes admit equality (Definition, section 4.9).

use flint_frontend::{Options, check, compile};

use crate::{accepted, input, rendered};

/// Each compares `x : t`, where `'a` and `''e` are the type variables of an enclosing function.
const LOCAL: [(&str, bool); 17] = [
    ("datatype t = T of 'a", false),
    ("datatype t = T of ''e", true),
    ("datatype t = T of ''e * 'a list", false),
    ("datatype t = T of 'a ref * 'a array", true),
    ("datatype t = T of 'a vector", false),
    ("datatype t = T of u and u = U of 'a | V of t", false),
    ("datatype t = T of int and u = U of 'a * t", true),
    ("datatype u = U of 'a datatype t = T of u option", false),
    ("datatype u = U of 'a datatype t = T of u ref", true),
    ("datatype t = T of u withtype u = 'a * int", false),
    ("type 'b u = int datatype t = T of 'a u", true),
    ("datatype 'b u = U of 'b * 'a type t = int u", false),
    ("datatype 'b u = U of 'b * ''e type t = int u", true),
    ("datatype 'a u = U of 'a type t = int u", true),
    ("datatype u = U of 'a datatype t = datatype u", false),
    ("abstype u = U of 'a with datatype t = T of u end", false),
    ("abstype u = U of ''e with datatype t = T of u end", true),
];

#[track_caller]
fn assert_equality(source: &str, is_admitted: bool) {
    let mut options = Options::default();
    options.keep_unused = true;
    for mlton_equality in [false, true] {
        options.mlton_equality = mlton_equality;
        let messages = rendered(&check(input(source), &options));
        if is_admitted {
            assert_eq!(messages, "", "{source}");
            accepted(compile(input(source), &options));
        } else {
            assert!(messages.contains("does not admit equality"), "{source}\n{messages}");
        }
    }
}

#[test]
fn a_local_datatype_needs_equality_of_the_outer_variables_that_it_holds() {
    for (declarations, is_admitted) in LOCAL {
        let function =
            format!("fun f (_ : 'a, _ : ''e) = let {declarations} fun g (x : t) = x = x in () end");
        assert_equality(&function, is_admitted);
        assert_equality(
            &format!("functor F () = struct {function} end structure S = F ()"),
            is_admitted,
        );
    }
}

#[test]
fn so_does_an_abstype_inside_its_declaration() {
    for (variable, is_admitted) in [("'a", false), ("''a", true)] {
        let abstype = format!("abstype t = T of {variable} with val same = T x = T x end");
        assert_equality(
            &format!("fun f (x : {variable}) = let {abstype} in same end"),
            is_admitted,
        );
    }
}

#[test]
fn a_type_constructor_is_judged_apart_from_its_own_parameters() {
    for source in [
        "structure S : sig eqtype 'a t end = struct type 'a t = 'a * int end",
        "structure S : sig eqtype 'a t end = struct datatype 'a t = T of 'a end",
        "signature S = sig eqtype 'a t end where type 'a t = 'a list list",
        "functor F (X : sig datatype 'a t = T of 'a end) = struct val same = X.T 1 = X.T 2 end",
    ] {
        assert_equality(source, true);
    }
}
