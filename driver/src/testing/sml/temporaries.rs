//! Random programs whose temporaries belong in regions, and their near misses.
//!
//! A program is a chain of functions, each of which makes a value, calls the next, and hashes the
//! value. About half of them let it escape, by one of many routes, and hash it again once other
//! temporaries have had the chance to take its place.

use super::{Dialect, Program, Writer, heading};

/// What every program needs before it.
pub const PRELUDE: &str = include_str!("temporaries.sml");

/// The program that a seed stands for, with a chain of at most so many functions.
pub fn program(seed: u64, longest_chain: usize) -> Program {
    let mut writer = Writer::new(seed, Dialect::default());
    let mut declarations = vec![format!("val () = start \"{}\"", heading(seed))];
    let mut inner = String::from("churn");
    for _ in 0..writer.random.usize(1..=longest_chain) {
        let number = writer.fresh("");
        let Temporary { ty, make, hash } = writer.temporary();
        let make = writer.maybe_opaque(&mut declarations, "int", &make);
        let hash = writer.maybe_opaque(&mut declarations, &ty, &hash);
        let routes = if writer.one_in(2) { DEATHS } else { ESCAPES };
        let text = writer.choose(routes).replace("%make", &make).replace("%hash", &hash);
        let text = text.replace("%inner", &inner).replace("%t", &format!("({ty})"));
        declarations.extend(text.replace("%n", &number).lines().map(String::from));
        inner = writer.maybe_opaque(&mut declarations, "int", &format!("work{number} $"));
    }
    let driver = writer.choose(DRIVERS);
    declarations.push(driver.replace("%inner", &inner));
    Program { declarations }
}

/// A type, an expression that makes one from the integer `$`, and one that hashes the value `$`.
struct Temporary {
    ty: String,
    make: String,
    hash: String,
}

impl Writer {
    fn temporary(&mut self) -> Temporary {
        let [mut ty, mut make, mut hash] = self.choose(VALUES).map(String::from);
        for _ in 0..self.weighted(&[(3, 0), (2, 1), (1, 2)]) {
            let [outer, wrap, unwrap] = self.choose(HOLDERS);
            ty = outer.replace("%t", &format!("({ty})"));
            make = wrap.replace("%x", &format!("({make})"));
            hash = format!("let val inside = {unwrap} in {} end", hash.replace('$', "inside"));
        }
        Temporary { ty, make, hash }
    }

    /// A function of `$`. One that calls itself twice is never inlined, and never becomes a loop.
    fn maybe_opaque(&mut self, declarations: &mut Vec<String>, ty: &str, body: &str) -> String {
        let (name, body) = (self.fresh("f"), body.replace('$', "given"));
        let body = match self.random.u8(..3) {
            0 => return format!("(fn (given : {ty}) => {body})"),
            1 => body,
            _ => format!("if zero > 0 then ({name} given; {name} given) else {body}"),
        };
        declarations.push(format!("fun {name} (given : {ty}) = {body}"));
        name
    }
}

/// As the fields of a [`Temporary`].
#[rustfmt::skip]
const VALUES: &[[&str; 3]] = &[
    ["int array", "Array.array (few $, $)", "Array.foldl mix 0 $"],
    ["int array", "Array.array (many $, $)", "ends (fn x => x) $"],
    ["real vector", "Vector.tabulate (few $, fn i => real (i + $))", "floor (Vector.foldl op + 0.0 $)"],
    ["int list array", "Array.array (many $, count (3, $))", "ends (foldl mix 0) $"],
    ["int list array", "let val a = Array.array (few $, []) in app (fn x => Array.update (a, x mod 7, x :: Array.sub (a, x mod 7))) (count (20, $)); a end",
        "Array.foldl (fn (l, h) => foldl mix h l) 0 $"],
    ["int array array", "Array.tabulate (3 + zero, fn i => Array.array (few i, $))", "ends (ends (fn x => x)) $"],
    ["int array vector", "Vector.tabulate (2 + zero, fn i => Array.array (many i, $))", "ends (fn x => x) (Vector.sub ($, 1))"],
    ["int Array2.array", "Array2.array (few $, 3, $)", "Array2.sub ($, 30, 2)"],
    ["int ArraySlice.slice", "ArraySlice.slice (Array.array (few $, $), 2, NONE)", "ArraySlice.foldl mix 0 $"],
    ["string", "String.map Char.toUpper (String.substring (line, $ mod 16, 260))", "digits (String.extract ($, 250, NONE))"],
    ["string", "String.concat [line, Int.toString $, line]", "digits (String.substring ($, size line, 4))"],
    ["string", "if $ mod 3 = 0 then line else line ^ Int.toString $ ^ line", "ord (String.sub ($, size line - 1)) + size $"],
    ["string", "implode (map (fn x => chr (x mod 128)) (count (few $, $)))", "digits $"],
    ["int list", "count (few $, $)", "foldl mix 0 $"],
    ["string list", "rev (map Int.toString (count (12, $)))", "foldl (fn (s, h) => mix (digits s, h)) 0 $"],
    ["tree", "foldl (fn (x, t) => insert (x * x mod 17, t)) Leaf (count (12, $))", "weigh $"],
    ["int list ref", "let val r = ref [] fun go n = if n < 2 then r := n + $ :: !r else (go (n - 1); go (n - 2)) in go 6; r end",
        "foldl mix 0 (! $)"],
    ["IntInf.int list", "map (fn x => IntInf.pow (IntInf.fromInt x, 30)) (count (5, $))", "IntInf.toInt (foldl op + 0 $ mod 1009)"],
];

/// The type of a value that holds `%x` of type `%t`, how to make it, and how to get back from `$`.
#[rustfmt::skip]
const HOLDERS: &[[&str; 3]] = &[
    ["%t ref", "ref %x", "! $"],
    ["%t option", "if zero = 0 then SOME %x else NONE", "valOf $"],
    ["%t list", "[%x]", "List.nth ($, zero)"],
    ["%t array", "Array.array (few zero, %x)", "Array.sub ($, 1)"],
    ["%t vector", "Array.vector (Array.array (2 + zero, %x))", "Vector.sub ($, 1)"],
    ["%t * string", "(%x, line)", "#1 $"],
    ["unit -> %t", "let val held = %x in fn () => held end", "$ ()"],
    ["%t option ref", "let val cell = ref NONE in for (zero, 1) (fn _ => cell := SOME %x); cell end", "valOf (! $)"],
];

/// Declarations of `work%n : int -> int`, one on each line, in which the value dies. `%make` makes one
/// of type `%t` from an integer, `%hash` takes it, and `%inner` is the next function. `%n` sets names apart.
#[rustfmt::skip]
const DEATHS: &[&str] = &[
    "fun work%n k = %hash (%make k) + %inner k",
    "fun work%n k = %hash (%make (%inner k))",
    "fun work%n k = let val x = %make k val n = %inner k in %hash x + n end",
    "fun work%n k = let val x = %make k val y = %make (k + 1) val m = %hash x val n = %inner k in %hash y + m + n end",
    "fun work%n k = let val x = %make k val y = %make (k + 1) val m = %hash y val n = %inner k in %hash x + m + n end",
    "fun work%n k = let val x = if k mod 2 = 0 then %make k else %make (k + 3) in %inner k + %hash x end",
    "fun work%n k = let val x = %make k in if k mod 2 = 0 then %inner k else (show (%hash x); %inner (%hash x)) end",
    "fun work%n k = let val x = %make k fun go (i, s) = if i = 0 then s else go (i - 1, s + %hash (%make i) + %hash x) in go (2 + zero, %inner k) end",
    "fun go%n (d, k) = if d = 0 then %inner k else let val x = %make (k + d) val n = go%n (d - 1, k) in n + %hash x end\nfun work%n k = go%n (2 + zero, k)",
    "fun use%n (x : %t, k) = if zero > 0 then use%n (x, k) + use%n (x, k) else %inner k + %hash x\n\
     fun work%n k = if zero > 0 then work%n k + work%n k else use%n (%make k, k)",
    "exception E%n of int\nfun fail%n k = if zero > 0 then fail%n k + fail%n k else let val x = %make k in if k mod 2 = 0 then raise E%n (%hash x) else %hash x div zero end\n\
     fun work%n k = let val y = %make (k + 1) in (fail%n k handle E%n n => n | Div => 1) + %inner k + %hash y end",
    "fun work%n k = let val x = %make k in (%inner k + k div (k mod 2)) handle Div => %hash x + %inner k end",
];

/// The same, in which it outlives the code that seems to be its last user.
#[rustfmt::skip]
const ESCAPES: &[&str] = &[
    // As a result.
    "fun give%n k = if zero > 0 then (give%n k; give%n k) else let val x = %make k in (%hash x, x) end\n\
     fun work%n k = let val (n, x) = give%n k in n + %inner k + %hash x end",
    "fun pick%n (a : %t, b, k) = if zero > 0 then (pick%n (a, b, k); pick%n (b, a, k)) else if k mod 2 = 0 then a else b\n\
     fun work%n k = let val x = %make k val y = pick%n (x, %make (k + 1), k) in %hash y + %inner k + %hash y + %inner 1 + %hash x end",
    "fun same%n (x : %t) = if zero > 0 then (same%n x; same%n x) else x\n\
     fun work%n k = let val x = %make k in %hash (same%n x) + %inner k + %hash x end",
    // Through a ref or an array.
    "val last%n : %t option ref = ref NONE\n\
     fun work%n k = let val old = case !last%n of SOME x => %hash x | NONE => 0 val x = %make k in last%n := SOME x; old + %hash x + %inner k end",
    "fun put%n (r, x : %t) = if zero > 0 then (put%n (r, x); put%n (r, x)) else r := x\n\
     fun work%n k = let val r = ref (%make k) in for (zero, 2) (fn i => let val x = %make i in put%n (r, x); ignore (%hash x) end); %inner k + %hash (!r) end",
    "fun fill%n (a, k) = if zero > 0 then fill%n (a, k) + fill%n (a, k) else let val x = %make k in Array.update (hd a, 1, x); %hash x end\n\
     fun work%n k = let val a = Array.array (2, %make 0) in fill%n ([a], k) + %inner k + %hash (Array.sub (a, 1)) end",
    "fun work%n k = let val a = Array.array (few k, %make 0) val n = let val b = Array.array (few k, %make k) in Array.copy {src = b, dst = a, di = 0}; %hash (Array.sub (b, 0)) end\
     \x20in n + %inner k + %hash (Array.sub (a, 3)) end",
    "fun even%n (r, x : %t, d) = if d = 0 then (r := [x]; 0) else 1 + odd%n (r, x, d - 1) and odd%n (r, x, d) = 1 + even%n (r, x, d) + (if zero > 0 then odd%n (r, x, d) else 0)\n\
     fun work%n k = let val r = ref [] val n = even%n (r, %make k, 2 + zero) in n + %inner k + %hash (hd (!r)) end",
    // In an exception.
    "exception E%n of %t\nfun fail%n k = if zero > 0 then fail%n k + fail%n k else let val x = %make k in if k mod 3 > 0 then raise E%n x else %hash x end\n\
     fun work%n k = fail%n k handle E%n x => %inner k + %hash x",
    "exception E%n of %t\nfun fail%n (x, k) = if zero > 0 then fail%n (x, k) + fail%n (x, k) else if k mod 3 > 0 then raise E%n x else 0\n\
     fun work%n k = let val e = (fail%n (%make k, k); Div) handle e => e in %inner k + (case e of E%n x => %hash x | _ => 0) end",
    // In a closure.
    "val later%n = ref (fn () => 0)\nfun work%n k = let val old = !later%n () val x = %make k in later%n := (fn () => %hash x); old + %inner k end",
    "fun delay%n k = if zero > 0 then (delay%n k; delay%n k) else let val x = %make k in if k mod 4 = 3 then fn () => 0 else fn () => %hash x end\n\
     fun work%n k = let val f = delay%n k in f () + %inner k + f () end",
    "val kept%n : %t list ref = ref []\nval takers%n = ref [fn x => (kept%n := [x]; 0), fn x => %hash x]\n\
     fun work%n k = List.nth (!takers%n, k mod 2) (%make k) + %inner k + foldl (fn (x, _) => %hash x) 0 (!kept%n) before takers%n := !takers%n @ []",
    // To a handler.
    "fun work%n k = let val x = %make k in (%hash x; %inner k; k div zero) handle Div => %inner k + %hash x end",
    // In a loop's variable.
    "fun work%n k = let fun go (i, old, s) = if i = 0 then s + %hash old else let val x = %make i in go (i - 1, x, s + %hash x + churn i + %hash old) end in go (3 + zero, %make k, %inner k) end",
    "fun work%n k = let fun go (i, all) = if i = 0 then all else let val x = %make i in go (i - 1, if %hash x mod 3 > 0 then x :: all else all) end val all = go (3 + zero, []) in\
     \x20foldl (fn (x, s) => s + %hash x) (%inner k) all end",
    // To the runtime.
    "fun work%n k = let val r = ref (%make k) val w = MLton.Weak.new r val n = %hash (!r) in %inner k + (case MLton.Weak.get w of SOME r => %hash (!r) | NONE => n) end",
];

const DRIVERS: &[&str] = &[
    "val () = for (zero, 3) (fn k => show (%inner k))",
    "val () = show (foldl (fn (k, hash) => mix (%inner k, hash)) 0 [zero, 1, 2])",
    "val () = (show (%inner (zero + 1)); show (%inner 2))",
];
