//! Random programs whose tasks race on shared data.
//!
//! Every value that a task writes stands for a `number`, and has parts that must agree. Tasks check
//! whatever they read, and a program prints how many checks failed. That is none in any order of
//! the tasks, so a native run must still print what the interpreter does.

use super::{Dialect, Program, Writer, heading};

/// What every program needs before it. It needs the annotation `allowFFI true`.
pub const PRELUDE: &str =
    concat!(include_str!("prelude.sml"), include_str!("tasks.sml"), include_str!("races.sml"));

/// The shared data, by name. A program declares those that it mentions.
#[rustfmt::skip]
const SHARED: [(&str, &str); 11] = [
    ("cell", "ref (make 0)"),
    ("small", "Array.tabulate (8 + zero, make)"),
    ("large", "Array.array (17000, make 1)"),
    ("grid", "Array2.array (3, 3, make 2)"),
    ("nodes", "Array.tabulate (2 + zero, fn i => {key = i, one = ref (make i), other = ref (make 4)})"),
    ("holder", "ref (Array.array (1, make 5))"),
    ("window", "ref (ArraySlice.full (Array.array (1, make 6)))"),
    ("stack", "ref [make 7]"),
    ("position", "ref zero"),
    ("lines", "TextIO.openString (concat (List.tabulate (9, fn _ => \"a whole line\\n\")))"),
    ("characters", "CharArray.array (40, chr 20)"),
];

/// How to read a place, and how to write `x` to it. Both may use the step `i`.
#[rustfmt::skip]
const PLACES: [(&str, &str); 8] = [
    ("!cell", "cell := x"),
    ("!cell", "ignore (MLton.Parallel.compareAndSwap cell (!cell, x))"),
    ("Array.sub (small, i mod 8)", "Array.update (small, i mod 3, x)"),
    ("Array.sub (small, 1)", "ignore (MLton.Parallel.arrayCompareAndSwap (small, 1) (Array.sub (small, 1), x))"),
    ("Array.sub (large, i mod 3 * 8000)", "Array.update (large, i mod 2 * 8000, x)"),
    ("Array2.sub (grid, i mod 3, 1)", "Array2.update (grid, 1, i mod 3, x)"),
    ("!(#one (Array.sub (nodes, i mod 2)))", "#one (Array.sub (nodes, 0)) := x"),
    ("!(#other (Array.sub (nodes, 1)))", "Array.update (nodes, i mod 2, {key = i, one = ref x, other = ref x})"),
];

/// Steps that race with each other. `$R` reads a place, and `$W` is a function that writes one.
#[rustfmt::skip]
const CONTESTS: [(usize, &[&str]); 9] = [
    (8, &[
        "$W (make i)",
        "check ($R)",
        "let val (x, y) = ($R, $R) in $W y; $W x; check x end",
        "let val x = $R in $W (make (i + 1)); check x; check x end",
        "($W (make (read ($R) + 1)); check ($R))",
    ]),
    (4, &[
        "Array.update (small, i mod 8, make i)",
        "Array.app check small",
        "Vector.app check (Array.vector small)",
        "Array.modify (fn x => make (read x + 1)) small",
        "ArraySlice.copy {src = ArraySlice.slice (small, i mod 4, SOME 4), dst = small, di = i mod 5}",
        "Array.copyVec {src = Vector.tabulate (3, fn j => make (i + j)), dst = small, di = i mod 6}",
        "(Array.copy {src = small, dst = large, di = 7996}; check (Array.sub (large, 8000)))",
        "ArraySlice.copy {src = ArraySlice.slice (large, 7998, SOME 6), dst = small, di = 1}",
    ]),
    (1, &[
        "Array2.modify Array2.ColMajor (fn x => make (read x + i)) grid",
        "Vector.app check (Array2.row (grid, i mod 3))",
        "Array2.copy {src = {base = grid, row = 0, col = 0, nrows = SOME 2, ncols = SOME 2}, dst = grid, dst_row = 1, dst_col = i mod 2}",
    ]),
    (2, &[
        "holder := Array.array (1 + i mod 2 * 11, make i)",
        "holder := Array.tabulate (1 + i mod 9, make)",
        "Array.app check (!holder)",
        "(check (Array.sub (!holder, 8)) handle Subscript => ())",
        "(for (0, Array.length (!holder)) (fn j => Array.update (!holder, j, make j)) handle Subscript => ())",
    ]),
    (2, &[
        "window := ArraySlice.slice (Array.array (1 + i mod 2 * 20, make i), i mod 2 * 15, NONE)",
        "ArraySlice.app check (!window)",
        "ArraySlice.modify (fn _ => make i) (!window)",
        "Vector.app check (ArraySlice.vector (!window))",
    ]),
    (1, &[
        "stack := make i :: few (!stack)",
        "(case !stack of x :: rest => (stack := rest; check x) | [] => ())",
        "Vector.app check (Vector.fromList (!stack))",
    ]),
    (1, &[
        "position := (if i mod 2 = 0 then i mod 8 else 1000000007 * i)",
        "(check (Array.sub (small, !position)) handle Subscript => ())",
        "(Array.update (small, !position, make i) handle Subscript => ())",
    ]),
    (1, &[
        "if i < 2 then print \"a whole line\\n\" else ()",
        "if i < 2 then TextIO.output (TextIO.stdOut, \"a whole line\\n\") else ()",
        "if i mod 64 = 0 then TextIO.flushOut TextIO.stdOut else ()",
        "(case TextIO.inputLine lines of SOME line => require (line = \"a whole line\\n\") | NONE => ())",
        "require (Int.fromString (Int.toString i) = SOME i andalso Real.toString (real (i mod 2) + 0.5) <> \"\")",
    ]),
    (1, &[
        "CharArray.modify (fn _ => chr (number i)) characters",
        "CharArray.copyVec {src = str (chr (number i)), dst = characters, di = i mod 40}",
        "require (CharVector.all (isNumber o ord) (CharArray.vector characters))",
    ]),
];

/// The program that a seed stands for. It has at most so many different steps, and at least two.
pub fn program(seed: u64, size: usize) -> Program {
    let mut writer = Writer::new(seed, Dialect::default());
    let (contest, places) =
        (writer.weighted(&CONTESTS), writer.several(1, 2, |it| it.choose(&PLACES)));
    let steps = writer.several(2, size.max(2), |writer| writer.racy_step(contest, &places));
    let arms: String =
        (1..).zip(&steps[1..]).map(|(n, step)| format!("{n} => ({step})\n| ")).collect();
    // Either each task keeps to one step, or each takes them all in turn.
    let (choice, count) = (writer.choose(&["task", "task + i"]), steps.len());
    let step = format!("case ({choice}) mod {count} of\n{arms}_ => ({})", steps[0]);
    let is_mentioned = |name: &str| step.split(|c: char| !c.is_alphanumeric()).any(|it| it == name);
    let shared = SHARED.iter().filter(|(name, _)| is_mentioned(name));
    let shared: String = shared.map(|(name, value)| format!("val {name} = {value}\n")).collect();
    let declarations = format!(
        "{}\nfun check x = require (isNumber (read x))\n{shared}val () = {}\nval count = {count} + zero\n\
         fun work task = for (0, 2 * effort) (fn i => ({}; {step}))\nval () = {}",
        writer.contents(),
        writer.ageing(),
        writer
            .weighted(&[(5, "()"), (1, "if i = effort andalso task = 1 then collect () else ()")]),
        writer.spread(),
    );
    let start = format!("val () = start \"{}\"", heading(seed));
    Program { declarations: vec![start, writer.reported(&declarations)] }
}

impl Writer {
    fn racy_step(&mut self, contest: &[&str], places: &[(&str, &str)]) -> String {
        let mut step = self.choose(contest).to_owned();
        while step.contains('$') {
            let (read, write) = self.choose(places);
            step = step.replacen("$R", read, 1).replacen("$W", &format!("(fn x => {write})"), 1);
        }
        step
    }
}
