//! Random programs on data that holds refs, of the kinds that become mutable fields and their near misses.
//!
//! A program has one type of node, with the refs `a` and `b`. It keeps six nodes somewhere, runs a
//! few statements on pairs of them, and prints all that can be read afterwards.

use super::{Dialect, Program, Writer, heading};

pub use super::loops::PRELUDE;

/// What a field holds: its type, how to make one from the `int` `%`, and how to get an `int` back.
const CONTENTS: [[&str; 3]; 8] = [
    ["int", "%", "%"],
    ["int", "%", "%"],
    ["real", "real % + 0.5", "floor %"],
    ["Word8.word", "Word8.fromInt %", "Word8.toInt %"],
    ["int * real", "(%, 1.5)", "#1 % + floor (#2 %)"],
    ["string", "Int.toString %", "foldl (fn (c, n) => ord c + n) 0 (explode %)"],
    ["int list", "[%, 3]", "foldl op+ 0 %"],
    ["unit -> int", "let val n = % in fn () => n end", "% ()"],
];

/// The declaration of `node`, and what is both a pattern and an expression in `key`, `a` and `b`.
#[rustfmt::skip]
const NODES: [(&str, &str); 8] = [
    ("type node = {key : K, a : A ref, b : B ref}", "{key = key, a = a, b = b}"),
    ("type node = B ref * K * A ref", "(b, key, a)"),
    ("type node = {a : A ref, rest : K * B ref}", "{a = a, rest = (key, b)}"),
    ("datatype node = Node of {key : K, a : A ref, b : B ref}", "Node {key = key, a = a, b = b}"),
    ("datatype node = Nil | Node of A ref * K * B ref", "Node (a, key, b)"),
    ("datatype node = Other of int | Node of K * A ref * B ref", "Node (key, a, b)"),
    ("datatype 'k holder = Nil | Node of 'k * A ref * B ref type node = K holder", "Node (key, a, b)"),
    ("type fields = {key : K, a : A ref, b : B ref} datatype node = Nil | Node of fields", "Node {key = key, a = a, b = b}"),
];

/// Declarations that give `key`, `a` and `b` for node `i`, from the values `k`, `u` and `v`.
#[rustfmt::skip]
const MAKERS: [(usize, &str); 8] = [
    (14, "val (key, a, b) = (k, ref u, ref v)"),
    (2, "val a = ref u val key = (see Word64.fromInt i; k) val b = ref v"),
    (1, "val (key, a, b) = (k, if i mod 3 = 0 then common else ref u, ref v)"),
    (1, "val (key, a, b) = (k, common, ref v)"),
    (1, "val (key, a, b) = (k, ref u, ref v) val () = kept := a :: !kept"),
    (1, "val (key, a, b) = (k, ref u, ref v) val () = a := makeA (readA (!a) + 1)"),
    (1, "val (key, a, b) = (k, ref u, ref v) val () = later := (fn () => readB (!b)) :: !later"),
    (1, "val a = ref u val key = (twice (); k) val b = ref v"),
];

/// Where the nodes are kept: declarations of `node` and of `replace`, which may do nothing.
#[rustfmt::skip]
const STORES: [&str; 6] = [
    "val all = Vector.tabulate (6 + zero, make) fun node i = Vector.sub (all, i) fun replace _ = ()",
    "val all = Array.tabulate (6 + zero, make) fun node i = Array.sub (all, i) fun replace (i, n) = Array.update (all, i, n)",
    "val all = List.tabulate (6 + zero, make) fun node i = List.nth (all, i) fun replace _ = ()",
    "val all = Array.array (6, make 7) fun node i = Array.sub (all, i) fun replace (i, n) = Array.update (all, i, n)",
    "val all = ref (map make [0, 1, 2]) fun node i = List.nth (!all, i mod 3) fun replace (_, n) = all := n :: !all",
    "val (one, other) = (make 0, make 1) fun node i = if i mod 2 = 0 then one else other fun replace _ = ()",
];

/// Declarations of `cell`, which gives a ref that a sequence holds, and of `renew`.
#[rustfmt::skip]
const SEQUENCES: [(usize, &str); 6] = [
    (4, "val cells = Vector.tabulate (6 + zero, ref o makeA) fun cell i = Vector.sub (cells, i) fun renew _ = ()"),
    (4, "val cells = Array.tabulate (6 + zero, ref o makeA) fun cell i = Array.sub (cells, i) fun renew i = Array.update (cells, i, ref (makeA 9))"),
    (1, "val cells = Array.tabulate (6 + zero, ref o makeA) fun cell i = Array.sub (cells, i) fun renew i = Array.update (cells, i, cell 0)"),
    (1, "val cells = Array.array (6, ref (makeA 1)) fun cell i = Array.sub (cells, i) fun renew i = Array.update (cells, i, ref (makeA 9))"),
    (1, "val cells = Vector.tabulate (6 + zero, let val r = ref (makeA 2) in fn _ => r end) fun cell i = Vector.sub (cells, i) fun renew _ = ()"),
    (1, "val cells = Array.tabulate (6, ref o makeA) fun cell i = Array.sub (cells, i)\n\
         fun renew i = ArraySlice.copy {src = ArraySlice.slice (cells, 0, SOME 1), dst = cells, di = i}"),
];

/// Statements on the nodes `x` and `y`, whose numbers are `i` and `j`.
#[rustfmt::skip]
const STATEMENTS: [(usize, &str); 26] = [
    (8, "a x := makeA (readA (!(a y)) + i)"),
    (8, "b y := makeB (readB (!(b x)) + readA (!(a x)) mod 7)"),
    (4, "let val old = !(a x) in a x := !(a y); b x := makeB j; a y := old end"),
    (3, "(a x := makeA j; b y := makeB i; a y := makeA 5; show (readA (!(a x)) + readB (!(b x))))"),
    (3, "show (if a x = a y then 1 else 0)"),
    (2, "show (if MLton.eq (b x, b y) then 1 else 0)"),
    (3, "bump (a x)"),
    (2, "slowly (a y, 2)"),
    (2, "let val r = a x in show (readK (key y)); r := makeA j; show (readK (key x)) end"),
    (2, "for (0, j) (fn n => a x := makeA (readA (!(a x)) mod 50 + n))"),
    (2, "(if i < j then a x else a y) := makeA 8"),
    (1, "kept := a x :: !kept"),
    (1, "let val r = b y in later := (fn () => readB (!r)) :: !later end"),
    (1, "(raise Cell (a x)) handle Cell r => r := makeA 11"),
    (1, "bump (if i = j then common else a x)"),
    (1, "bump (ref (makeA i))"),
    (1, "show (if MLton.eq (a x, common) then 1 else 0)"),
    (3, "replace (i, make (j + 10))"),
    (2, "replace (i, y)"),
    (1, "let val (key, a, b) = (key y, a x, ref (!(b y))) in replace (j, $N) end"),
    (2, "let val r = a (node i) in replace (i, make 12); r := makeA 13 end"),
    (5, "cell i := makeA (readA (!(cell j)) + 1)"),
    (2, "let val r = cell (i + j) in cell j := makeA 4; show (readA (!r)) end"),
    (2, "let val r = cell i in renew j; r := makeA 14; show (readA (!(cell j))) end"),
    (2, "renew i"),
    (1, "show (if cell i = cell j then 1 else 0)"),
];

/// A call that returns twice, the first time that it is made.
const TWICE: &str = "val again : unit MLton.Cont.t option ref = ref NONE val first = ref true\n\
    fun twice () = if !first then (first := false; MLton.Cont.callcc (fn k => again := SOME k)) else ()\n\
    fun resume () = case !again of SOME k => (again := NONE; MLton.Cont.throw (k, ())) | NONE => ()";

/// The program that a seed stands for. It has at most twice so many statements.
pub fn program(seed: u64, dialect: Dialect, size: usize) -> Program {
    let mut writer = Writer::new(seed, dialect);
    let mut lines = vec!["val show = see Word64.fromInt".to_owned()];
    for name in ["K", "A", "B"] {
        let [ty, make, read] = writer.choose(&CONTENTS).map(|it| it.replace('%', "x"));
        lines.push(format!(
            "type {name} = {ty} fun make{name} x : {name} = {make} fun read{name} (x : {name}) = {read}"
        ));
    }
    let (declaration, node) = writer.choose(&NODES);
    let refutable = if declaration.contains('|') { "| _ => raise Match" } else { "" };
    let other = match declaration {
        _ if declaration.contains("Other") => "if i < 0 then Other i else",
        _ if declaration.contains("Nil") => "if i < 0 then Nil else",
        _ => "",
    };
    let never = "fun twice () = () fun resume () = ()";
    lines
        .extend([declaration, if dialect.continuations { TWICE } else { never }].map(String::from));
    lines.push(format!(
        "exception Cell of A ref val common = ref (makeA 3) val made : node list ref = ref []\n\
         val kept : A ref list ref = ref [] val later : (unit -> int) list ref = ref []\n\
         fun bump r = r := makeA (readA (!r) mod 100 + 1)\n\
         fun slowly (r, n) = if n > 0 then (slowly (r, n - 1); slowly (r, n - 2)) else bump r\n\
         fun make i : node = {other} let val (k, u, v) = (makeK i, makeA (i + 1), makeB (2 * i)) {}\n\
         val node = {node} in {}; made := node :: !made; node end",
        writer.weighted(&MAKERS),
        writer.choose(&["()", "()", "b := makeB (readB (!b) + 1)"]),
    ));
    for field in ["key", "a", "b"] {
        lines.push(format!("fun {field} (n : node) = case n of {node} => {field} {refutable}"));
    }
    lines.extend([writer.choose(&STORES), writer.weighted(&SEQUENCES)].map(String::from));
    let statements = writer.several(1, 2 * size, |it| it.weighted(&STATEMENTS).replace("$N", node));
    lines.push(format!(
        "fun step (i, j) = let val (x, y) = (node i, node j) in\n({}) end\n\
         val () = app (fn pair => attempt (fn () => step pair)) [(0, 1), (2, 2), (5, 3), (1, zero), (4, 6)]\n\
         fun look n = show (readK (key n) + 3 * readA (!(a n)) + 1000 * readB (!(b n)))\n\
         val () = (for (0, 6) (fn i => (look (node i); show (readA (!(cell i))))); app look (!made))\n\
         val () = (app (fn r => show (readA (!r))) (!kept); app (fn f => show (f ())) (!later); resume ())",
        statements.join(");\n("),
    ));
    // Top-level data becomes static, which local data does not.
    let (open, close) = writer
        .choose(&[("local", "in end"), ("val () = for (0, 1 + zero) (fn _ => let", "in () end)")]);
    let start = format!("val () = start \"{}\"", heading(seed));
    Program { declarations: vec![start, format!("{open}\n{}\n{close}", lines.join("\n"))] }
}
