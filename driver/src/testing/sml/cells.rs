//! What the cells that tasks share may hold, and the ways to spread work over tasks.

use super::Writer;

/// A type, how to make one from a `number` `n`, and how to get `n` back from one, `x`. Most have
/// parts that must agree. `mixture` stands for `same` on those that a race may mix.
#[rustfmt::skip]
const CONTENTS: [[&str; 3]; 27] = [
    ["int", "n * 0x10000000001", "same (x div 0x10000000000, x mod 0x10000000000)"],
    ["Int16.int", "Int16.fromInt (n * 257)", "same (Int16.toInt x div 256, Int16.toInt x mod 256)"],
    ["Word32.word", "Word32.fromInt (n * 65537)", "same (Word32.toInt x div 65536, Word32.toInt x mod 65536)"],
    ["Word8.word", "Word8.fromInt n", "Word8.toInt x"],
    ["real", "real n / 7.0", "let val n = round (x * 7.0) in if Real.== (x, real n / 7.0) then n else ~1 end"],
    ["Real32.real", "Real32.fromInt n", "Real32.floor x"],
    ["int * real", "(n, real n)", "mixture (#1 x, floor (#2 x))"],
    ["Word8.word * char * int", "(Word8.fromInt n, chr n, n)", "mixture (Word8.toInt (#1 x), mixture (ord (#2 x), #3 x))"],
    ["int * string", "(n, spell n)", "same (#1 x, unspell (#2 x))"],
    ["string", "spell n", "unspell x"],
    ["IntInf.int", "IntInf.<< (IntInf.fromInt n, Word.fromInt (n mod 2 * 90))", "IntInf.toInt (if x < 128 then x else IntInf.~>> (x, 0w90))"],
    ["unit -> int", "if n mod 2 = 0 then fn () => n else let val text = spell n in fn () => unspell text end", "x ()"],
    ["int option", "if n mod 4 = 0 then NONE else SOME n", "getOpt (x, 20)"],
    ["Word8.word option", "if n mod 4 = 0 then NONE else SOME (Word8.fromInt n)", "Word8.toInt (getOpt (x, 0w20))"],
    ["(real * string) option", "if n mod 4 = 0 then NONE else SOME (real n, spell n)", "case x of NONE => 20 | SOME (r, s) => same (floor r, unspell s)"],
    ["int list", "List.tabulate (extent n, fn _ => n)", "counted (List.last x, length x)"],
    ["form", "case n mod 4 of 0 => Twenty | 1 => Small n | 2 => Wide (real n, n) | _ => Text (spell n)",
     "case x of Twenty => 20 | Small n => n | Wide (r, n) => same (floor r, n) | Text s => unspell s"],
    ["exn", "if n mod 2 = 0 then Found n else Fail (spell n)", "case x of Found n => n | Fail s => unspell s | _ => ~1"],
    ["int vector", "Vector.tabulate (extent n, fn _ => n)", "counted (Vector.sub (x, 0), Vector.length x)"],
    ["int array", "Array.array (if n = 23 then 17000 else 2, n)", "same (Array.sub (x, 0), Array.sub (x, Array.length x - 1))"],
    ["int ArraySlice.slice", "ArraySlice.slice (Array.array (2 * extent n, n), extent n, NONE)",
     "counted (ArraySlice.foldl same (ArraySlice.sub (x, 0)) x, ArraySlice.length x)"],
    ["string VectorSlice.slice", "VectorSlice.slice (Vector.tabulate (2 * extent n, fn _ => spell n), extent n, NONE)",
     "counted (unspell (VectorSlice.sub (x, VectorSlice.length x - 1)), VectorSlice.length x)"],
    ["substring", "if n mod 2 = 0 then Substring.full (spell n) else Substring.substring (letters, n, extent n)", "unspell (Substring.string x)"],
    ["int Array2.array", "Array2.array (extent n, 1 + n mod 3, n)", "counted (Array2.sub (x, Array2.nRows x - 1, Array2.nCols x - 1), Array2.nRows x)"],
    ["int ref", "ref n", "!x"],
    ["{count : int ref, text : string ref}", "{count = ref n, text = ref (spell n)}", "same (!(#count x), unspell (!(#text x)))"],
    ["int * real ref", "(n, ref (real n))", "same (#1 x, floor (!(#2 x)))"],
];

/// Where a recursion divides the range from `low` to `high`: balanced, left-deep, right-deep, uneven.
pub(super) const SPLITS: [&str; 4] =
    ["(low + high) div 2", "high - 1", "low + 1", "low + 1 + (high - low) div 3"];

/// Loops that call `work` on each number below `count`.
const LOOPS: [&str; 5] = [
    "ForkJoin.parfor 1 (0, count) work",
    "ForkJoin.parfor (2 + zero) (0, count) work",
    "ForkJoin.parform (0, count) work",
    "show (ForkJoin.reducem op+ 0 (0, count) (fn i => (work i; i)))",
    "ForkJoin.parform (0, 2) (fn j => ForkJoin.parfor 1 (0, (count + 1 - j) div 2) (fn i => work (2 * i + j)))",
];

impl Writer {
    /// Declares the type `t`, with `make` and `read`.
    pub(super) fn contents(&mut self) -> String {
        let [ty, make, read] = self.choose(&CONTENTS);
        format!(
            "type t = {ty}\nfun make i : t = let val n = number i in {make} end\n\
             fun read (x : t) : int = {read}"
        )
    }

    /// An expression that calls `work` on each number below `count`, in tasks.
    pub(super) fn spread(&mut self) -> String {
        if self.random.bool() {
            return self.choose(&LOOPS).into();
        }
        format!(
            "let fun go (low, high) = if high - low = 1 then work low else let val middle = {} \
             in ignore (ForkJoin.par (fn () => go (low, middle), fn () => go (middle, high))) end \
             in go (0, count) end",
            self.choose(&SPLITS)
        )
    }

    /// A statement that may move what has been made to the old generation.
    pub(super) fn ageing(&mut self) -> &'static str {
        self.choose(&["()", "()", "collect ()"])
    }

    /// One declaration that makes all of these, and then prints what they have seen.
    pub(super) fn reported(&mut self, declarations: &str) -> String {
        // Top-level data becomes static, which local data does not.
        let (open, close) = self.weighted(&[
            (1, ("local", "in val () = report () end")),
            (2, ("val () = for (0, 1 + zero) (fn _ => let", "in report () end)")),
        ]);
        format!("{open}\n{declarations}\n{close}")
    }
}
