//! Chains of list, vector and string functions, whose stages raise, write and read in the middle.
//!
//! Most stages are simple enough for their effects to be known, so that a chain is often fused, and
//! often only just not. Each chain is observed with the cell that its stages share.

use super::Writer;
use super::types::Type;

/// The structure of a sequence of integers.
type Sequence = &'static str;

/// Expressions of type `int` in `x`, with their odds.
const IMAGES: &[(usize, &str)] = &[
    (8, "x"),
    (8, "x mod 4"),
    (4, "x div 2"),
    (6, "x + 1"),
    (2, "x * 0x2000000000000000"),
    (2, "12 div (x - 2)"),
    (2, "7 mod (x mod 3)"),
    (1, "Vector.sub (Vector.fromList [3, 0, 1], x)"),
    (1, "if x = 1 then raise Empty else x"),
    (1, "length (List.tabulate (x mod 5 - 1, fn i => i))"),
    (2, "!cell mod 8"),
    (2, "(cell := (3 * !cell + x mod 7) mod 1009; x)"),
    (1, "(see (Word64.fromInt x); x)"),
    (2, "if x = 3 then raise Fail (Int.toString x) else x"),
    (1, "if x > 1 then raise Fail (Int.toString x) else x"),
    (1, "ord (chr (x - 1))"),
    (1, "(12 div (x - 3) handle Div => raise Subscript)"),
    (1, "(12 div x handle Div => (cell := !cell + 1; 0))"),
    (1, "(cell := !cell + 1; if !cell = 3 then raise Domain else x)"),
    (1, "if !cell > 2 then raise Option else x"),
    (1, "let val own = ref x in own := !own + 1; !own end"),
    (1, "case x of 0 => 1 | 1 => 0 | 2 => 2 | 3 => 4 | 4 => raise Match | _ => x"),
];

impl Writer {
    /// A statement.
    pub(super) fn chain(&mut self, size: usize) -> String {
        let (mut value, mut sequence) = self.chain_source(size);
        let mut declarations = String::new();
        for _ in 0..self.random.usize(..4) {
            let (function, made) = self.chain_stage(sequence, size);
            value = self.chain_link(&mut declarations, &function, &value);
            sequence = made;
        }
        let (function, hash) = self.chain_sink(sequence, size);
        let value = self.chain_link(&mut declarations, &function, &value);
        format!(
            "(let infix |> fun x |> f = f x val cell = ref zero in \
             see ({hash} (let {declarations} in {value} end)) handle e => caught e; \
             see (Word64.fromInt (!cell)) end)"
        )
    }

    /// Applies a function in one of the ways that people write it.
    fn chain_link(&mut self, declarations: &mut String, function: &str, argument: &str) -> String {
        let name = self.fresh("s");
        match self.random.u8(..10) {
            0 | 1 => return format!("({argument} |> {function})"),
            2 => return format!("((({function}) o (fn s => s)) {argument})"),
            3 => *declarations += &format!("val {name} = {argument} "),
            4 => {
                *declarations +=
                    &format!("val {name} = {argument} val _ = ({}) zero ", self.chain_image(0))
            }
            5 => {
                *declarations += &format!("fun {name} s = {function} s ");
                return format!("({name} {argument})");
            }
            _ => return format!("({function} {argument})"),
        }
        format!("({function} {name})")
    }

    fn chain_source(&mut self, size: usize) -> (String, Sequence) {
        let sequence = self.choose(&["List", "List", "Vector", "Vector", "Array"]);
        let count = if self.one_in(12) { "zero - 1".into() } else { self.count(0) };
        match self.random.u8(..6) {
            0 => ("[zero + 4, 2, 1, 3]".into(), "List"),
            1 => (format!("([3, zero] @ List.drop ([1, 5, 2, 0, 4], {}))", self.count(0)), "List"),
            2 => ("(map ord (explode \"\\003\\001\\002\"))".into(), "List"),
            _ => (format!("({sequence}.tabulate ({count}, {}))", self.chain_image(size)), sequence),
        }
    }

    fn chain_stage(&mut self, sequence: Sequence, size: usize) -> (String, Sequence) {
        let f = self.chain_image(size);
        match (sequence, self.random.u8(..11)) {
            ("List", 0 | 1) => (format!("List.filter (fn x => {f} x mod 2 = 0)"), "List"),
            ("List", 2) => {
                (format!("List.mapPartial (fn x => case {f} x of 0 => NONE | y => SOME y)"), "List")
            }
            ("List", 3) => {
                (format!("(List.concat o map (fn x => if x = 1 then [] else [{f} x, x]))"), "List")
            }
            ("List", 4) => ("Vector.fromList".into(), "Vector"),
            ("List", 5) => (format!("(map ord o explode o implode o map (chr o {f}))"), "List"),
            ("List", 6) => ("Array.fromList".into(), "Array"),
            ("List", 7) => (format!("(fn s => s @ [{f} zero])"), "List"),
            ("Vector", 3) => {
                (format!("(fn s => Vector.tabulate (Vector.length s, {f}))"), "Vector")
            }
            ("Vector", 0 | 1) => {
                (format!("Vector.mapi (fn (i, x) => {f} i mod 3 + x mod 5)"), "Vector")
            }
            ("Array", _) | ("Vector", 2) => (format!("{sequence}.foldr op:: []"), "List"),
            _ => (format!("{sequence}.map {f}"), sequence),
        }
    }

    /// The last function, and one that hashes its result.
    fn chain_sink(&mut self, sequence: Sequence, size: usize) -> (String, &'static str) {
        let (f, number, list) =
            (self.chain_image(size), "Word64.fromInt", "hashList Word64.fromInt");
        let side = self.choose(&["l", "r"]);
        match (sequence, self.random.u8(..17)) {
            (_, 0) => (format!("{sequence}.app (ignore o {f})"), "hashNothing"),
            (_, 1) => (format!("{sequence}.exists (fn x => {f} x = 2)"), "hashBool"),
            (_, 2) => (format!("{sequence}.all (fn x => {f} x <> 1)"), "hashBool"),
            (_, 3) => (format!("{sequence}.find (fn x => {f} x > 1)"), "hashOption Word64.fromInt"),
            (_, 4) => (format!("{sequence}.length"), number),
            ("List", 5) => ("rev".into(), list),
            ("List", 6) => ("(fn s => s @ [zero])".into(), list),
            ("List", 7) => (format!("map {f}"), list),
            ("List", 8) => ("Array.fromList".into(), "hashArray Word64.fromInt"),
            ("List", 9) => ("Vector.fromList".into(), "hashVector Word64.fromInt"),
            ("List", 10) => (format!("List.filter (fn x => {f} x > 0)"), list),
            ("List", 11) => {
                (format!("List.mapPartial (fn x => if x = 2 then NONE else SOME ({f} x))"), list)
            }
            ("List", 12) => (format!("(size o implode o map (chr o {f}))"), number),
            (_, 13) => (
                format!("{sequence}.app (fn x => cell := (5 * !cell + {f} x mod 7) mod 1009)"),
                "hashNothing",
            ),
            (_, 14) => (
                format!(
                    "{sequence}.fold{side} (fn (x, s) => if s > 4 then raise Size else {f} x mod 3 + s) zero"
                ),
                number,
            ),
            ("Vector" | "Array", 9) => (
                format!("{sequence}.appi (fn (i, x) => ignore ({f} (i + x mod 2)))"),
                "hashNothing",
            ),
            ("Vector", 10) => {
                (format!("Vector.mapi (fn (i, x) => {f} x - i)"), "hashVector Word64.fromInt")
            }
            ("Vector", 5 | 6) => (format!("Vector.map {f}"), "hashVector Word64.fromInt"),
            ("Vector" | "Array", 7 | 8) => {
                (format!("{sequence}.fold{side}i (fn (i, x, s) => i :: {f} x :: s) []"), list)
            }
            _ => (format!("{sequence}.fold{side} (fn (x, s) => {f} x - s) zero"), number),
        }
    }

    /// A function from `int` to `int`.
    fn chain_image(&mut self, size: usize) -> String {
        if size > 2 && self.one_in(10) {
            return self.expression(&Type::function(Type::INT, Type::INT), size / 2);
        }
        format!("(fn x : int => {})", self.weighted(IMAGES))
    }
}
