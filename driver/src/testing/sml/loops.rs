//! Random loops over arrays of numbers, of the kinds that are vectorised and their near misses.
//!
//! A program is one kernel, which is run several times: on arrays that may be the same one, over
//! ranges about as long as a vector or a few, which may leave the arrays, and on numbers of which a
//! few overflow or are NaNs. After each run, whether or not it raised, all its state is printed.

use std::fmt::Write;

use super::{Dialect, Program, Writer, heading};

/// What every program needs before it.
pub const PRELUDE: &str = include_str!("loops.sml");

/// The program that a seed stands for. Its kernel has at most so many statements.
pub fn program(seed: u64, most_statements: usize) -> Program {
    let mut writer = Writer::new(seed, Dialect::default());
    let first = writer.choose(&ELEMENTS);
    let second = if writer.one_in(2) { first } else { writer.choose(&ELEMENTS) };
    let counter = writer.weighted(&[(3, INT), (2, INT32)]);
    let mut kernel =
        Kernel { writer, types: [first, second], counter, values: Vec::new(), is_inside: false };
    let start = format!("val () = start \"{}\"", heading(seed));
    Program { declarations: vec![start, kernel.program(most_statements)] }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Int,
    Word,
    Real,
    Char,
}

/// A type of elements: its structure, its kind and its width.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Element(&'static str, Kind, u32);

const INT: Element = Element("Int", Kind::Int, 64);
const INT32: Element = Element("Int32", Kind::Int, 32);
const ELEMENTS: [Element; 14] = [
    INT,
    INT,
    INT32,
    INT32,
    Element("Int16", Kind::Int, 16),
    Element("Int8", Kind::Int, 8),
    Element("Word64", Kind::Word, 64),
    Element("Word32", Kind::Word, 32),
    Element("Word16", Kind::Word, 16),
    Element("Word8", Kind::Word, 8),
    Element("Real", Kind::Real, 64),
    Element("Real", Kind::Real, 64),
    Element("Real32", Kind::Real, 32),
    Element("Char", Kind::Char, 8),
];

/// In a rule, `M` is the type's structure, `E` an expression of the type, `X` a variable, `K` a
/// constant, `D` a divisor, `S` a shift count, `C` one that varies, `I` an `int` and `B` a truth. Each follows a `$`.
impl Element {
    #[rustfmt::skip]
    fn rules(self) -> &'static [&'static str] {
        match self.1 {
            Kind::Int => &[
                "$E + $E", "$E + $K", "$E - $E", "$K - $E", "$E * $E", "$E * $K", "~ $E", "abs $E", "$E div $D",
                "$E mod $D", "$M.quot ($E, $D)", "$M.rem ($E, $D)", "$M.min ($E, $E)", "$M.max ($E, $E)",
                "$M.fromInt $I", "if $B then $E else $E", "if $B then 1 else 0", "$E div $X",
                "$X + $X - $X + $X + $K * $X", "let val y = $X in if y >= 5 then (y - 5) mod $D else y div $D end",
                "let val y = $X in if y < 100 andalso y > ~100 then y * $X else y end",
            ],
            Kind::Word => &[
                "$E + $E", "$E - $E", "$E * $E", "$E * $K", "~ $E", "$M.notb $E", "$M.andb ($E, $E)",
                "$M.andb ($E, $K)", "$M.orb ($E, $E)", "$M.xorb ($E, $E)", "$M.<< ($E, $S)", "$M.>> ($E, $S)",
                "$M.~>> ($E, $S)", "$E div $D", "$E mod $D", "$M.min ($E, $E)", "$M.max ($E, $E)", "$M.fromInt $I",
                "if $B then $E else $E", "case $E of 0w0 => $K | 0w1 => $E | 0w3 => $K | _ => $X",
                "$M.<< ($E, $C)", "$M.>> ($E, $C)", "$M.~>> ($E, $C)", "$M.fromLarge (Word64.>> ($M.toLarge $X * $M.toLarge $X, 0w32))",
                "let val y = $X in if $M.andb (y, 0w1) = 0w1 then $M.xorb ($M.>> (y, 0w1), $K) else y + y end",
            ],
            Kind::Real => &[
                "$E + $E", "$E - $E", "$E * $E", "$E / $E", "$K * $E", "~ $E", "abs $E", "$M.Math.sqrt $E",
                "$M.realFloor $E", "$M.realCeil $E",
                "$M.fromInt $I", "if $B then $E else $E", "$M.max ($E, $E)",
                "$M.fromLarge IEEEReal.TO_NEAREST (Real32.toLarge (Real32.fromInt $I))",
            ],
            Kind::Char => &[
                "Char.toUpper $E", "Char.toLower $E", "Char.succ $E", "chr $I", "chr ($I mod 256)",
                "let val c = $X in if Char.isLower c then chr ((ord c - 84) mod 26 + 97) else c end",
                "if $B then $E else $E", "case $E of #\"a\" => $K | #\"e\" => $K | #\" \" => $E | _ => $X",
            ],
        }
    }

    fn to_int(self) -> &'static [&'static str] {
        match self.1 {
            Kind::Int => &["$M.toInt $E"],
            Kind::Word => &["$M.toInt $E", "$M.toIntX $E"],
            Kind::Real => {
                &["$M.trunc $E", "$M.floor $E", "$M.round $E", "$M.ceil $E", "if $B then 1 else 0"]
            }
            Kind::Char => &["ord $E"],
        }
    }

    fn tests(self) -> &'static [&'static str] {
        match self.1 {
            Kind::Real => &["$E < $E", "$E >= $K", "$E <= $E", "$M.== ($E, $E)", "$M.isNan $E"],
            Kind::Char => {
                &["$E < $E", "$E = $K", "Char.isDigit $E", "Char.isAlpha $E", "Char.isSpace $E"]
            }
            _ => &["$E < $E", "$E >= $K", "$E <= $E", "$E > $K", "$E = $K", "$E <> $E"],
        }
    }

    /// How to combine what has been gathered, `$A`, with more.
    #[rustfmt::skip]
    fn folds(self) -> &'static [&'static str] {
        match self.1 {
            Kind::Int => &[
                "$A + $E", "$E + $A", "$A - $E", "$A + $E - $E", "if $B then $A + 1 else $A", "$M.max ($A, $E)",
                "if $B then $M.min ($E, $A) else $A", "if $B then $A + $E else $A - $K", "$A + $K", "$E - $A",
            ],
            Kind::Word => &[
                "$A + $E", "$A - $E", "$A * $M.orb ($E, 0w1)", "$M.xorb ($E, $A)", "$M.orb ($A, $E)", "$M.andb ($A, $E)",
                "$M.min ($A, $E)", "$M.max ($E, $A)", "if $B then $A + $E else $A", "$A * 0w31 + $E",
            ],
            Kind::Real => &["$A + $E", "if $B then $E else $A"],
            Kind::Char => &["if $A < $X then $X else $A", "if $B then $E else $A"],
        }
    }

    fn name(self) -> String {
        let kind = ["int", "word", "real", "char"][self.1 as usize];
        format!("{}.{kind}", self.0)
    }

    /// The functions from 64 bits to this type, and back.
    fn conversions(self) -> [String; 2] {
        let Self(structure, kind, bits) = self;
        match kind {
            Kind::Int => [
                format!("({structure}.fromInt o signed 0w{bits})"),
                format!("(Word64.fromInt o {structure}.toInt)"),
            ],
            Kind::Word => [format!("{structure}.fromLarge"), format!("{structure}.toLarge")],
            Kind::Real => [
                format!("({structure}.fromLarge IEEEReal.TO_NEAREST o toReal)"),
                format!("(ofReal o {structure}.toLarge)"),
            ],
            Kind::Char => {
                ["(Byte.byteToChar o Word8.fromLarge)".into(), "(Word64.fromInt o ord)".into()]
            }
        }
    }
}

/// Ways to run `$L`, in which `i` is the counter, for about the range from `low` to `high`.
const LOOPS: [&str; 12] = [
    "let fun loop i = if i < high then ($L; loop (i + 1)) else () in loop low end",
    "let fun loop i = if i = high then () else ($L; loop (i + 1)) in loop low end",
    "let fun loop i = if i < low then () else ($L; loop (i - 1)) in loop (high - 1) end",
    "let fun loop i = ($L; if i >= high then () else loop (i + 1)) in loop low end",
    "let fun loop (i, 0) = () | loop (i, n) = ($L; loop (i + 1, n - 1)) in loop (low, $M.toInt (high - low)) end",
    "let fun loop i = if i < high then ($L; loop (i + 2)) else () in loop low end",
    "let val r = ref low in while !r <= high - 1 do let val i = !r in $L; r := i + 1 end end",
    "(place := high; while !place > low do (place := !place - 1; let val i = !place in $L end))",
    "for ($M.toInt low, $M.toInt high) (fn i => let val i = $M.fromInt i in $L end)",
    "Array.appi (fn (i, x0) => let val i = $M.fromInt i in $L end) a0",
    "Array.foldri (fn (i, x1, ()) => let val i = $M.fromInt i in $L end) () a1",
    "ArraySlice.modifyi (fn (i, x0) => let val i = $M.fromInt i in $L; x0 end) (ArraySlice.slice (b0, $M.toInt low, NONE))",
];

const INDICES: [(usize, &str); 18] = [
    (30, "i"),
    (3, "i + 1"),
    (2, "i - 1"),
    (6, "i + shift"),
    (2, "row * shift + i"),
    (3, "high - 1 - i"),
    (2, "row"),
    (1, "i * row"),
    (1, "2 * i"),
    (1, "i + 4"),
    (1, "if i > 0 then i - 1 else 0"),
    (1, "if i + 1 < high then i + 1 else high - 1"),
    (1, "if i = high - 1 then low else i + 1"),
    (1, "if i + shift < row then row else i + shift"),
    (1, "if i = high - 1 then i else i + 1"),
    (1, "(if row < shift then row else shift) + i"),
    (1, "(if row > 0 andalso shift <> 1 then row - 1 else 0) * 8 + i"),
    (1, "if row = 1 orelse shift < 0 then i else i + 1"),
];

/// The start, the test and the step of an inner loop.
const INNER_RANGES: [(&str, &str, &str); 6] = [
    ("0", "k < shift", "+ 1"),
    ("0", "k <> 3", "+ 1"),
    ("9", "case k of 0 => false | _ => true", "- 1"),
    ("1", "k <= shift", "+ 1"),
    ("shift", "k > 0", "- 1"),
    ("shift - 1", "k >= 0", "- 1"),
];
const INNER_INDICES: [&str; 9] = [
    "k",
    "k",
    "i",
    "i + k",
    "i + k",
    "k * row + i",
    "high - i + k",
    "k * k",
    "(if k > 0 then k - 1 else 0) + i",
];

/// For each of its two types, a kernel has the arrays `a` and `b`, a slice `w` of one, a vector `v`,
/// a number `x` and a ref `s`. It also has the ref `total`, of type `int`.
struct Kernel {
    writer: Writer,
    types: [Element; 2],
    counter: Element,
    /// The variables that the body has bound.
    values: Vec<(Element, String)>,
    /// Whether it is writing an inner loop.
    is_inside: bool,
}

impl Kernel {
    fn program(&mut self, most_statements: usize) -> String {
        let ([first, second], counter) = (self.types.map(Element::name), self.counter);
        let (index, structure) = (counter.name(), counter.0);
        let length = self.writer.choose(&[40, 70, 100]);
        let mut text =
            format!("val () = let\n  val place : {index} ref = ref 0\n  val total = ref 0\n");
        for (number, element) in self.types.into_iter().enumerate() {
            let [make, _] = element.conversions();
            let _ = writeln!(text, "  val s{number} = ref ({make} 0w0)");
            for array in ["p", "q"] {
                let (length, sample) =
                    (length + self.writer.random.usize(..3), self.sample(element));
                let _ = writeln!(
                    text,
                    "  val {array}{number} = Array.tabulate ({length} + zero, {make} o {sample})"
                );
            }
        }
        // The refs are either reached from outside, or local to the kernel until it ends.
        let local = "let val outer = (s0, s1, total) val (s0, s1, total) = (ref (!s0), ref (!s1), ref (!total)) in (";
        let save = "; #1 outer := !s0; #2 outer := !s1; #3 outer := !total end";
        let (before, after) = match self.writer.random.u8(..3) {
            0 => ("", String::new()),
            1 => (local, format!("){save}")),
            _ => (local, format!(") handle exn => print (exnName exn){save}")),
        };
        let statements = self.writer.random.usize(1..=most_statements.min(3));
        let body = self.body(statements);
        let form = self.writer.choose(&LOOPS).replace("$M", structure).replace("$L", &body);
        let _ = writeln!(
            text,
            "  fun kernel (a0 : {first} array, b0 : {first} array, v0 : {first} vector, x0 : {first},\n    \
             a1 : {second} array, b1 : {second} array, v1 : {second} vector, x1 : {second},\n    \
             low : {index}, high : {index}, shift : {index}, row : {index}) =\n    \
             let val from = abs ({structure}.toInt shift) val (w0, w1) = (ArraySlice.slice (a0, from, NONE), ArraySlice.slice (b1, from, NONE))\n    \
             in {before}{form}{after} end"
        );
        let runs: Vec<_> = (0..5).map(|_| self.run(length)).collect();
        let _ = write!(
            text,
            "  fun run (arguments, first) = (total := first; attempt (fn () => kernel arguments); see Word64.fromInt (!total)"
        );
        for (number, element) in self.types.into_iter().enumerate() {
            let [_, hash] = element.conversions();
            let _ = write!(
                text,
                ";\n    see {hash} (!s{number}); seeAll {hash} p{number}; seeAll {hash} q{number}"
            );
        }
        format!("{text})\nin app run [{}] end", runs.join(",\n  "))
    }

    fn sample(&mut self, Element(_, _, width): Element) -> String {
        let bits = self.writer.choose(&[2, 3, 3, 7, width / 2 - 1, width / 2, width - 3, width]);
        let rarity = self.writer.choose(&[5, 60, 200, 100_003, 100_003]);
        format!("sample ({}, 0w{bits}, 0w{rarity})", self.writer.random.u16(..))
    }

    fn run(&mut self, length: usize) -> String {
        let mut arguments = Vec::new();
        for (number, element) in self.types.into_iter().enumerate() {
            // Arrays of one type may be passed for each other.
            let others = if self.types[0] == self.types[1] { 2 } else { 0 };
            let arrays = [
                (3, format!("p{number}")),
                (1, format!("q{number}")),
                (others / 2, format!("q{}", 1 - number)),
            ];
            let written = self.writer.weighted(&arrays);
            let ([make, _], sample) = (element.conversions(), self.sample(element));
            arguments.push(format!(
                "{written}, q{number}, Array.vector p{number}, {make} ({sample} zero)"
            ));
        }
        let low = self.writer.weighted(&[(6, 0), (6, 1), (3, 5), (1, -1)]);
        let count = match self.writer.one_in(2) {
            true => self.writer.choose(&[4, 8, 16, 32, 64]) + self.writer.random.i64(-1..=2),
            false => length as i64 - self.writer.random.i64(-1..14),
        };
        let shift = self.writer.choose(&[0, 0, 1, 2, 3, 4, 7, 8, 31, 32, -1, -4, -5]);
        let row = self.writer.choose(&[0, 1, 1, 2, 7, 8, 30, 1 << 30]);
        arguments.extend([low, low + count, shift, row].map(|it| it.to_string().replace('-', "~")));
        let first = self.writer.choose(&[
            "0",
            "0",
            "~77",
            "valOf Int.maxInt - 40",
            "valOf Int.minInt + 900",
        ]);
        format!("(({}), {first})", arguments.join(", "))
    }

    fn body(&mut self, statements: usize) -> String {
        if statements == 0 {
            return "()".into();
        }
        let number = self.writer.random.usize(..2);
        let element = self.types[number];
        if self.writer.one_in(3) {
            let (name, value) = (self.writer.fresh("y"), self.expression(element, 1));
            self.values.push((element, name.clone()));
            return format!("let val {name} = {value} in {} end", self.body(statements));
        }
        if statements == 1 && self.writer.one_in(5) {
            return self.inner_loop(number);
        }
        let store = format!("{}, $E)", self.element("update", number));
        let (element, statement) = match self.writer.random.usize(..13) {
            12 => (element, "if $B andalso $B then see Word64.fromInt (!total) else ()".into()),
            0..5 => (element, store),
            5 => (element, format!("if $B then {store} else ()")),
            6 => (element, format!("if $B then {store} else {store}")),
            7 => (
                element,
                format!("if $B andalso $B then raise Found ({}.toInt i) else ()", self.counter.0),
            ),
            8 | 9 => (
                element,
                format!(
                    "s{number} := ({})",
                    self.writer.choose(element.folds()).replace("$A", &format!("(!s{number})"))
                ),
            ),
            _ => (
                INT,
                format!("total := ({})", self.writer.choose(INT.folds()).replace("$A", "(!total)")),
            ),
        };
        let depth = self.writer.random.usize(1..=3);
        format!("({}; {})", self.expand(&statement, element, depth), self.body(statements - 1))
    }

    /// Gathers over `k`, in a parameter, in one element or down a column, and stores the result.
    fn inner_loop(&mut self, number: usize) -> String {
        let element = self.types[number];
        let (is_in_place, fold) = (self.writer.one_in(2), self.writer.choose(element.folds()));
        let column =
            self.writer.choose(&["k * row + i", "k * shift + i", "i - 8 * k + 24", "i + k"]);
        let index = match is_in_place && self.writer.one_in(2) {
            true => format!("{}.toInt ({column})", self.counter.0),
            false => self.index(),
        };
        let (target, first) = (format!("a{number}, {index}"), self.leaf(element));
        let (start, test, step) = self.writer.choose(&INNER_RANGES);
        self.is_inside = true;
        let gathered = if is_in_place { format!("(Array.sub ({target}))") } else { "t".into() };
        let next = self.expand(&fold.replace("$A", &gathered), element, 2);
        self.is_inside = false;
        let (next, last) = match is_in_place {
            true => (format!("(Array.update ({target}, {next}); t)"), "()".into()),
            false => (next, format!("Array.update ({target}, t)")),
        };
        format!(
            "(let fun inner (k, t) = if {test} then inner (k {step}, {next}) else {last} in inner ({start}, {first}) end)"
        )
    }

    fn index(&mut self) -> String {
        if self.is_inside {
            return format!("{}.toInt ({})", self.counter.0, self.writer.choose(&INNER_INDICES));
        }
        format!("{}.toInt ({})", self.counter.0, self.writer.weighted(&INDICES))
    }

    fn expression(&mut self, element: Element, depth: usize) -> String {
        if depth == 0 || self.writer.one_in(4) {
            return self.leaf(element);
        }
        let rule = self.writer.choose(element.rules());
        self.expand(rule, element, depth)
    }

    fn leaf(&mut self, element: Element) -> String {
        let number = self.writer.random.usize(..2);
        let Some(number) = [number, 1 - number].into_iter().find(|&it| self.types[it] == element)
        else {
            return self.expand("$I", element, 1);
        };
        let bound: Vec<_> =
            self.values.iter().filter(|it| it.0 == element).map(|it| it.1.clone()).collect();
        match self.writer.random.usize(..10) {
            0..5 if !bound.is_empty() => self.writer.choose(&bound),
            0 => self.constant(element),
            1 | 2 => format!("x{number}"),
            3 => format!("(Vector.sub (v{number}, {}))", self.index()),
            _ => format!("({}))", self.element("sub", number)),
        }
    }

    /// The start of a call of a function on arrays or slices, up to the index.
    fn element(&mut self, function: &str, number: usize) -> String {
        let (structure, name) = self.writer.weighted(&[
            (3, ("Array", "a")),
            (3, ("Array", "b")),
            (1, ("ArraySlice", "w")),
        ]);
        format!("{structure}.{function} ({name}{number}, {}", self.index())
    }

    /// Fills the holes of a rule, with expressions that are less deep.
    fn expand(&mut self, rule: &str, element: Element, depth: usize) -> String {
        let (mut pieces, depth) = (rule.split('$'), depth.saturating_sub(1));
        let mut text = format!("({}", pieces.next().unwrap_or_default());
        for piece in pieces {
            let other = self.writer.choose(&self.types);
            text += &match &piece[..1] {
                "M" => element.0.into(),
                "E" => self.expression(element, depth),
                "X" => self.leaf(element),
                "K" => self.constant(element),
                "D" => {
                    let divisor = self.writer.choose(&[1, 2, 3, 4, 7, 10, 26, 64, 100, 127]);
                    format!("{}{divisor}", if element.1 == Kind::Word { "0w" } else { "" })
                }
                "S" if self.writer.one_in(5) => {
                    format!("(Word.fromInt ({}.toInt shift))", self.counter.0)
                }
                "C" => format!(
                    "(Word.fromLarge ({}.toLarge {}) mod 0w{})",
                    element.0,
                    self.leaf(element),
                    element.2 + 3
                ),
                "S" => format!("0w{}", self.writer.random.u32(..=element.2)),
                "I" if self.writer.one_in(4) => format!("({})", self.index()),
                "I" if depth > 0 && self.writer.one_in(3) => self.expression(INT, depth),
                "I" => {
                    let rule = self.writer.choose(other.to_int());
                    self.expand(rule, other, depth)
                }
                _ if self.writer.one_in(6) => {
                    let rule = self.writer.choose(&[
                        "$B andalso $B",
                        "$B orelse $B",
                        "not $B",
                        "i > row",
                        "row < shift",
                    ]);
                    self.expand(rule, other, depth)
                }
                _ => {
                    let rule = self.writer.choose(other.tests());
                    self.expand(rule, other, depth)
                }
            };
            text += &piece[1..];
        }
        text + ")"
    }

    fn constant(&mut self, element: Element) -> String {
        let Element(_, kind, bits) = element;
        let large = 1 << self.writer.random.u32(..bits - 1);
        let number: u64 = self.writer.choose(&[0, 1, 2, 3, 5, 97, 127, large, large - 1]);
        let sign = if self.writer.one_in(4) { "~" } else { "" };
        let text = match kind {
            Kind::Int => format!("{sign}{number}"),
            Kind::Word if sign.is_empty() => format!("0w{number}"),
            Kind::Word => format!("0w{}", !number & u64::MAX >> (64 - bits)),
            Kind::Real => format!("{sign}{number}.{}", self.writer.choose(&[0, 0, 1, 5])),
            Kind::Char => {
                format!("#\"\\{:03}\"", if sign.is_empty() { number } else { 255 - number })
            }
        };
        format!("({text} : {})", element.name())
    }
}
