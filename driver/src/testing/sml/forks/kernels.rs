//! Tasks that share mutable data without a race, and the forks that no general expression makes.

use crate::testing::sml::Writer;
use crate::testing::sml::cells::SPLITS;

/// Writes declarations, which may use `count`, the number of tasks.
type Kernel = fn(&mut Writer) -> String;

/// Declarations of `get` and `set`, for `count` cells. The second array is a large object.
#[rustfmt::skip]
const STORES: [&str; 8] = [
    "val all = Array.tabulate (count, make) fun get i = Array.sub (all, i) fun set (i, x) = Array.update (all, i, x)",
    "val stride = 17000 div count val all = Array.array (17000, make 0)\n\
     fun get i = Array.sub (all, i * stride) fun set (i, x) = Array.update (all, i * stride, x)",
    "val all = ForkJoin.alloc count fun get i : t = Array.sub (all, i) fun set (i, x) = Array.update (all, i, x)\n\
     val () = ForkJoin.parform (0, count) (fn i => set (i, make i))",
    "val all = ArraySlice.slice (Array.array (count + 2, make 1), 1, SOME count)\n\
     fun get i = ArraySlice.sub (all, i)\n\
     fun set (i, x) = ArraySlice.copy {src = ArraySlice.full (Array.array (1, x)), dst = #1 (ArraySlice.base all), di = i + 1}",
    "val all = Array2.array (count, 2, make 2)\n\
     fun get i = Array2.sub (all, i div 2, i mod 2) fun set (i, x) = Array2.update (all, i div 2, i mod 2, x)",
    "val all = Vector.tabulate (count, ref o make) fun get i = !(Vector.sub (all, i)) fun set (i, x) = Vector.sub (all, i) := x",
    "val all = List.tabulate (count, fn i => {key = i, even = ref (make i), odd = ref (make 3)})\n\
     fun cell i = (if i mod 2 = 0 then #even else #odd) (List.nth (all, i div 2)) fun get i = !(cell i) fun set (i, x) = cell i := x",
    "val all = Array.tabulate (count, fn i => (ref (make i), ref (make 4)))\n\
     fun get i = case Array.sub (all, i div 2) of (even, odd) => if i mod 2 = 0 then !even else !odd\n\
     fun set (i, x) = case Array.sub (all, i div 2) of (even, odd) => if i mod 2 = 0 then even := x else odd := x",
];

/// What a task does with its cell `i`.
#[rustfmt::skip]
const UPDATES: [(usize, &str); 8] = [
    (6, "set (i, make (read (get i) + i))"),
    (2, "let val old = get i in for (0, effort) (fn j => set (i, make j)); set (i, old) end"),
    (2, "let val x = make (3 * i) in set (i, x); churn (); show (read x - read (get i)) end"),
    (2, "set (i, #2 (ForkJoin.par (fn () => show (read (get i)), fn () => make (i + 7))))"),
    (2, "(ignore (ForkJoin.par (fn () => raise Found i, fn () => set (i, make 9))) handle Found n => show (n + read (get i)))"),
    (2, "show (read (get i))"),
    (2, "churn ()"),
    (1, "if i mod 4 = 1 then collect () else ()"),
];

/// Declarations of `get` and `swap`, for two cells.
#[rustfmt::skip]
const ATOMICS: [&str; 4] = [
    "val all = Array.tabulate (2, make) fun get i = Array.sub (all, i) fun swap i = MLton.Parallel.arrayCompareAndSwap (all, i)",
    "val all = Array.array (17000, make 0) fun get i = Array.sub (all, 9000 * i) fun swap i = MLton.Parallel.arrayCompareAndSwap (all, 9000 * i)",
    "val cell = ref (make 0) fun get _ = !cell fun swap _ = MLton.Parallel.compareAndSwap cell",
    "val all = Vector.tabulate (2 + zero, fn i => {key = i, cell = ref (make i)})\n\
     fun get i = !(#cell (Vector.sub (all, i))) fun swap i = MLton.Parallel.compareAndSwap (#cell (Vector.sub (all, i)))",
];

/// The structures of the numbers that vectors hold.
const LANES: [&str; 8] = ["Int", "Int32", "Int16", "Word64", "Word32", "Word8", "Real", "Real32"];

/// Loops in which the task `owner` adds `one` to each of its own elements of `cells`.
#[rustfmt::skip]
const SWEEPS: [&str; 5] = [
    "for (0, length) (fn i => if Array.sub (owners, i) = owner then bump i else ())",
    "for (0, length) (fn i => if Array.sub (owners, i) <> owner then () else bump i)",
    "for (0, length) (fn i => if i mod count = owner then bump i else ())",
    "let fun loop i = if i < length then (bump i; loop (i + count)) else () in loop owner end",
    "for (owner * length div count, (owner + 1) * length div count) bump",
];

/// Loops whose iterations may raise, and have no other effect.
const SEARCHES: [&str; 4] = [
    "ForkJoin.parfor 1 (0, count) (ignore o probe)",
    "ForkJoin.parform (0, count) (ignore o probe)",
    "app (show o read) (ForkJoin.reducem op@ [] (0, count) (fn i => [probe i]))",
    "ForkJoin.parform (0, 3) (fn j => ForkJoin.parfor 2 (0, count) (fn i => ignore (probe (i * j))))",
];

impl Writer {
    /// Declarations that observe what some tasks have done.
    pub(super) fn kernel(&mut self) -> String {
        let kernels: [(usize, Kernel); 7] = [
            (8, Self::disjoint_cells),
            (4, Self::atomic_cells),
            (3, Self::interleaved_elements),
            (3, Self::tree_of_results),
            (2, Self::lowest_exception),
            (1, Self::many_arguments),
            (1, Self::calls_of_c),
        ];
        format!("val count = {} + zero\n{}", self.random.usize(2..9), self.weighted(&kernels)(self))
    }

    fn disjoint_cells(&mut self) -> String {
        format!(
            "{}\n{}\nval () = {}\nfun work i = (({}))\nval () = {}\nval () = {}\n\
             val () = for (0, count) (fn i => show (100 * i + read (get i)))",
            self.contents(),
            self.choose(&STORES),
            self.ageing(),
            self.several(1, 3, |writer| writer.weighted(&UPDATES)).join("); ("),
            self.spread(),
            self.choose(&["()", "churn ()"]),
        )
    }

    /// Each task replaces the contents by equal ones many times, and advances them once.
    fn atomic_cells(&mut self) -> String {
        format!(
            "{}\n{}\nval () = {}\nval (turns, sums) = (ref 0, Array.array (2, 0))\n\
             fun add (i, step) = let val old = get i in \
             if MLton.eq (swap i (old, make (read old - 20 + step)), old) then () else add (i, step) end\n\
             fun work i = (for (0, effort div 4) (fn j => add (j mod 2, 0)); add (i mod 2, 1); \
             show (MLton.Parallel.fetchAndAdd turns 1); ignore (MLton.Parallel.arrayFetchAndAdd (sums, i mod 2) i))\n\
             val () = {}\nval () = for (0, 2) (fn i => show (100 * Array.sub (sums, i) + read (get i)))",
            self.contents(),
            self.choose(&ATOMICS),
            self.ageing(),
            self.spread(),
        )
    }

    /// A store to an element of another task's, even of what it held, loses some of that task's sums.
    /// A round takes nanoseconds, so there are as many as an `Int16.int` can count.
    fn interleaved_elements(&mut self) -> String {
        let lane = self.choose(&LANES);
        let is_right = if lane.starts_with("Real") { format!("{lane}.==") } else { "op=".into() };
        format!(
            "val length = {} + zero\nval one = {lane}.fromInt (1 + zero)\n\
             val cells = Array.array (length, {lane}.fromInt 0)\n\
             val owners = Array.tabulate (length, fn i => i div {} mod count)\n\
             fun bump i = Array.update (cells, i, {lane}.+ (Array.sub (cells, i), one))\n\
             val rounds = 16 * effort\nfun work owner = for (0, rounds) (fn _ => {})\nval () = {}\n\
             val () = Array.app (fn x => if {is_right} (x, {lane}.fromInt rounds) then () else note 1) cells",
            self.random.usize(8..70),
            self.choose(&[1, 1, 3]),
            self.choose(&SWEEPS),
            self.spread(),
        )
    }

    /// Results and exceptions carry values up a tree, past handlers at some of its nodes.
    fn tree_of_results(&mut self) -> String {
        let mut side = |call: &str| {
            let template = self.weighted(&[
                (4, "$"),
                (2, "$ handle Carry x => make (read x + 1)"),
                (1, "$ handle Carry x => raise Carry (make (2 * read x))"),
                (1, "$ before churn ()"),
            ]);
            template.replace('$', call)
        };
        let (left, right) = (side("go (low, middle, held)"), side("go (middle, high, make high)"));
        format!(
            "{}\nexception Carry of t\nfun go (low, high, held) =\n\
             if high - low = 1 then (show low; if low mod {} = 1 then raise Carry held else make (low + read held)) else\n\
             let val middle = {} val (x, y) = ForkJoin.par (fn () => {left}, fn () => {right})\n\
             in make (3 * read x + read y + read held) end {}\n\
             val () = show (read (go (0, count, make 5))) handle Carry x => show (~ (read x))",
            self.contents(),
            self.choose(&[2, 3, 5, 99]),
            self.choose(&SPLITS),
            self.choose(&["", "handle Carry x => if low mod 2 = 1 then x else raise Carry x"]),
        )
    }

    fn lowest_exception(&mut self) -> String {
        format!(
            "{}\nexception Carry of t\n\
             fun probe i = (if i < {} then churn () else (); if i >= {} andalso i mod {} = 0 then raise Carry (make i) else make i)\n\
             val () = {} handle Carry x => show (~ (read x))",
            self.contents(),
            self.random.usize(..4),
            self.random.usize(..5),
            self.random.usize(1..4),
            self.choose(&SEARCHES),
        )
    }

    /// More arguments and results than there are registers, of both classes, live across a fork.
    fn many_arguments(&mut self) -> String {
        let kinds = [("$", "$"), ("real ($)", "floor $"), ("spell (number ($))", "unspell $")];
        let kinds = self.several(12, 24, |writer| writer.choose(&kinds));
        let list = |separator: &str, phrase: &dyn Fn(usize, &str, &str) -> String| {
            let phrases = kinds.iter().enumerate().map(|(i, (make, read))| phrase(i, make, read));
            phrases.collect::<Vec<_>>().join(separator)
        };
        let names = list(", ", &|i, _, _| format!("x{i}"));
        let made = list(", ", &|i, make, _| make.replace('$', &format!("n + {i}")));
        let sum = list(", ", &|i, _, read| read.replace('$', &format!("x{i}")));
        format!(
            "(*@noinline*) fun fresh n = ({made})\n\
             (*@noinline*) fun weigh ({names}) = foldl (fn (n, sum) => (3 * sum + n) mod 1009) 0 [{sum}]\n\
             fun go (0, ({names})) = (churn (); fresh (weigh ({names})))\n\
             | go (depth, ({names})) = let val (left, right) = \
             ForkJoin.par (fn () => go (depth - 1, ({names})), fn () => go (depth div 2, fresh depth))\n\
             in fresh (weigh left + 2 * weigh right + weigh ({names})) end\n\
             val () = show (weigh (go (1 + count mod 3, fresh zero)))"
        )
    }

    /// Some tasks lend arrays to C while the others collect.
    fn calls_of_c(&mut self) -> String {
        format!(
            "val length = {} val kept = Vector.tabulate (count, fn _ => Array.array (length, 0w0 : Word8.word))\n\
             val () = {}\n\
             fun lend i = let val bytes = Array.array (length, 0w1) in \
             for (0, 1 + effort div 50) (fn _ => (fill (bytes, i + 2, length - 1); transfer (Vector.sub (kept, i), bytes))) end\n\
             fun work i = if i mod 3 = 1 then {} else lend i\nval () = {}\n\
             val () = Vector.app (fn bytes => app (fn i => show (Word8.toInt (Array.sub (bytes, i)))) [0, length - 2, length - 1]) kept",
            self.choose(&[3, 200, 5000, 20_000]),
            self.ageing(),
            self.choose(&["churn ()", "collect ()"]),
            self.spread(),
        )
    }
}
