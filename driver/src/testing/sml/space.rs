//! Random programs that show how long a large value lives.
//!
//! Each makes one value that is large or grows, hands it through a few steps, and consumes it.
//! At points on the way it collects, and prints `live BYTES`.

use fastrand::Rng;

use super::{Dialect, Program, heading};

/// What every program needs before it.
pub const PRELUDE: &str = include_str!("space.sml");

/// The program that a seed stands for, with at most so many steps.
pub fn program(seed: u64, dialect: Dialect, most_steps: usize) -> Program {
    let mut random = Rng::with_seed(seed);
    let large = &LARGE[random.usize(..LARGE.len())];
    let fits = |step: &&Step| {
        let mentions = |word| step.declarations.contains(word) || step.expression.contains(word);
        (dialect.continuations || !mentions("callcc")) && (dialect.threads || !mentions("inThread"))
    };
    let steps: Vec<_> = STEPS.iter().filter(fits).collect();
    let route: Vec<_> =
        (0..random.usize(1..=most_steps)).map(|_| steps[random.usize(..steps.len())]).collect();

    let holder = Holder { name: "x".into(), ty: large.ty.into(), access: "$".into() };
    let (middle, result) = block(large, &holder, &route);
    let mut declarations = vec![
        format!("val () = start \"{}\"", heading(seed)),
        format!("val x : {} = {}", large.ty, large.make),
    ];
    declarations.extend(middle);
    declarations.extend([format!("val () = show ({result})"), "val () = probe ()".into()]);
    // This calls what the program has kept.
    declarations.push("val () = start \"end\"".into());
    Program { declarations }
}

/// The variable through which the large value is reached.
struct Holder {
    name: String,
    ty: String,
    /// How to get from the variable, `$`, to the large value.
    access: String,
}

/// Declarations, and an integer expression that follows them.
fn block(large: &Large, holder: &Holder, route: &[&Step]) -> (Vec<String>, String) {
    let value = holder.access.replace('$', &holder.name);
    let Some((step, route)) = route.split_first() else {
        return (Vec::new(), large.consume.replace('$', &value));
    };
    let number = route.len().to_string();
    let rebinds = step.declarations.contains("%y") || step.expression.contains("%y");
    let next = Holder {
        name: if rebinds { format!("y{number}") } else { holder.name.clone() },
        ty: step.ty.replace("%t", &holder.ty).replace("%n", &number),
        access: holder.access.replace('$', &step.access.replace("%n", &number)),
    };
    let fill = |template: &str, rest: &str| {
        let text = template
            .replace("%x", &holder.name)
            .replace("%y", &next.name)
            .replace("%t", &holder.ty);
        let text = text.replace("%peek", &format!("({})", large.peek.replace('$', &value)));
        text.replace("%rest", &format!("({rest})")).replace("%n", &number)
    };
    let (mut inner, mut rest) = block(large, &next, route);
    if !step.is_flat {
        rest = format!("let {} in {rest} end", std::mem::take(&mut inner).join(" "));
    }
    let declarations = step.declarations.lines().map(|line| fill(line, &rest));
    (declarations.chain(inner).collect(), fill(step.expression, &rest))
}

/// A value of a few hundred kilobytes, or one that grows to that as it is consumed.
struct Large {
    ty: &'static str,
    make: &'static str,
    /// An integer that needs the value, `$`, and takes little time.
    peek: &'static str,
    /// An integer that needs the value. It probes once most of that is needed no more.
    consume: &'static str,
}

const fn large(
    ty: &'static str,
    make: &'static str,
    peek: &'static str,
    consume: &'static str,
) -> Large {
    Large { ty, make, peek, consume }
}

#[rustfmt::skip]
const LARGE: &[Large] = &[
    large("int stream", "from 0", "head $", "walk ($, 4000)"),
    large("int stream", "from zero", "head $", "walk (mapStream (fn n => n + 1) $, 4000)"),
    large("Word8Array.array stream", "mapStream (fn n => Word8Array.array (5000, 0w0)) (from 0)",
        "Word8Array.length (head $)", "Word8Array.length (walk ($, 40))"),
    large("chain", "chain zero", "case $ of Link (text, _) => size text", "follow ($, 1000)"),
    large("Word8Array.array", "bytes ()", "Word8Array.length $", "probed (Word8.toInt (Word8Array.sub ($, zero)))"),
    large("real array", "Array.array (25000, 1.0)", "Array.length $", "probed (floor (Array.sub ($, zero)))"),
    large("string", "Byte.unpackString (Word8ArraySlice.full (bytes ()))", "ord (String.sub ($, 1))", "probed (size $)"),
    large("IntInf.int", "IntInf.<< (1, Word.fromInt zero + 0w1600000)", "IntInf.sign $", "probed (IntInf.log2 $)"),
    large("int list", "upTo (8000, [])", "hd $", "probed (foldl op + 0 $)"),
    large("exn", "Large (bytes ())", "size (exnName $)", "probed (case $ of Large a => Word8Array.length a | _ => 0)"),
    large("int -> int", "let val a = bytes () in fn i => Word8.toInt (Word8Array.sub (a, i)) end", "$ zero", "probed ($ 1)"),
    large("int list ref", "ref []", "length (! $)", "let val r = $ in r := upTo (8000, !r); probed (length (!r)) end"),
    large("exn ref", "ref Div", "size (exnName (! $))",
        "let val r = $ in r := Large (bytes ()); probe (); probed (size (exnName (!r))) end"),
    large("Word8Array.array option array", "Array.array (2, NONE)", "Array.length $",
        "let val a = $ in Array.update (a, zero, SOME (bytes ())); probed (Word8Array.length (valOf (Array.sub (a, 0)))) end"),
];

/// One stage in the life of the value. In the templates, `%x` of type `%t` holds it before, and `%y`,
/// if there is one, after. `%peek` looks at it, `%rest` is the later stages, and `%n` sets names apart.
struct Step {
    /// One on each line.
    declarations: &'static str,
    expression: &'static str,
    /// The type of `%y`.
    ty: &'static str,
    /// How to get from `%y`, which is `$`, to `%x`.
    access: &'static str,
    /// Whether the declarations of the later stages follow these, or are local to `%rest`.
    is_flat: bool,
}

/// Puts the value into another.
const fn hold(declarations: &'static str, ty: &'static str, access: &'static str) -> Step {
    Step { declarations, expression: "%rest", ty, access, is_flat: true }
}

/// Makes something that outlives the value, and should not hold it.
const fn beside(declarations: &'static str, expression: &'static str) -> Step {
    Step { declarations, expression, ty: "%t", access: "$", is_flat: true }
}

/// Runs the later stages in some context.
const fn within(declarations: &'static str, expression: &'static str) -> Step {
    Step { declarations, expression, ty: "%t", access: "$", is_flat: false }
}

/// A function that calls itself twice is never inlined, and never becomes a loop.
#[rustfmt::skip]
const STEPS: &[Step] = &[
    hold("val %y = ref %x", "(%t) ref", "(! $)"),
    hold("val %y : (%t) option ref = ref NONE\nval () = %y := SOME %x", "(%t) option ref", "(valOf (! $))"),
    hold("val %y = Array.array (2, %x)", "(%t) array", "(Array.sub ($, zero))"),
    hold("val %y = Vector.fromList [%x, %x]", "(%t) vector", "(Vector.sub ($, zero))"),
    hold("val %y = [%x]", "(%t) list", "(List.nth ($, zero))"),
    hold("fun %y () = %x", "unit -> (%t)", "($ ())"),
    hold("fun %y k = if k > 0 then (%y (k - 1); %y (k - 2)) else %x", "int -> (%t)", "($ zero)"),
    hold("val %y = delay (fn () => %x)", "unit -> (%t)", "($ ())"),
    hold("fun first%n a b = a\nval %y : int -> (%t) = first%n %x", "int -> (%t)", "($ 1)"),
    hold("exception E%n of %t\nval %y = E%n %x", "exn", "(case $ of E%n v => v | e => raise e)"),
    hold("datatype t%n = A%n of int * (%t) | B%n\nval %y = if zero = 0 then A%n (1, %x) else B%n",
        "t%n", "(case $ of A%n (_, v) => v | B%n => raise Div)"),
    hold("val %y = if zero = 0 then (%x, 1) else (%x, 2)\nval n%n = #2 %y\nval () = keep (fn () => n%n)",
        "(%t) * int", "(#1 $)"),
    hold("exception E%n of %t\nval %y = (if zero = 0 then raise E%n %x else %x) handle E%n v => v", "%t", "$"),
    hold("val %y = List.tabulate (1 + zero, fn i => {count = ref i, held = ref %x})",
        "{count : int ref, held : (%t) ref} list", "(! (#held (hd $)))"),
    hold("val %y = MLton.Cont.callcc (fn k => if zero = 0 then MLton.Cont.throw (k, %x) else %x)", "%t", "$"),
    hold("val %y = inThread (fn () => %x)", "%t", "$"),
    beside("val n%n = %peek", "%rest + n%n"),
    beside("val n%n = %peek", "if %rest < 0 then 0 else n%n"),
    beside("val n%n = %peek\nval () = keep (fn () => n%n)", "%rest"),
    beside("val p%n = (%peek, zero)\nval () = keep (fn () => #1 p%n)", "%rest"),
    beside("fun f%n k = if k > 0 then f%n (k - 1) + f%n (k - 2) else %peek\nval () = show (f%n zero)", "%rest"),
    beside("fun look%n g = if zero > 0 then look%n g + look%n g else g ()\nval () = show (look%n (fn () => %peek))\n\
        val table%n = ref [look%n]", "%rest + length (!table%n)"),
    beside("fun curried%n a = let val n = a () in fn b => n + b end\nval g%n = curried%n (fn () => %peek)", "%rest + g%n 1"),
    beside("val r%n = #count (hd (List.tabulate (1 + zero, fn i => {count = ref i, other = ref 1, held = %x})))\n\
        val () = keep (fn () => (r%n := !r%n + 1; !r%n))", "%rest"),
    beside("val (r%n, n%n) = case List.tabulate (1 + zero, fn i => (ref i, ref %x, ref 2)) of (r, h, s) :: _ => (r, (h := !h; !s)) | _ => raise Div",
        "%rest + (r%n := !r%n + n%n; !r%n)"),
    beside("val r%n = Vector.sub (Vector.tabulate (2 + zero, fn i => ref (if i = 0 then NONE else SOME %x)), zero)",
        "%rest + (if isSome (!r%n) then 1 else 0)"),
    beside("val () = probe ()", "%rest"),
    beside("val () = show (MLton.Cont.callcc (fn k => if zero = 0 then MLton.Cont.throw (k, 1) else 2))", "%rest"),
    within("fun main%n () = (show %rest; probed 0)", "main%n ()"),
    within("fun go%n k = if k > 0 then (go%n (k - 1); go%n (k - 2)) else %rest", "go%n zero"),
    within("fun go%n k = if k > 0 then go%n (k - 1) + go%n (k - 2) else 1 + %rest", "go%n zero"),
    within("fun go%n (k, %y : %t) = if k > 0 then (go%n (k - 1, %y); go%n (k - 2, %y)) else 1 + %rest", "go%n (zero, %x)"),
    within("fun loop%n (k, %y : %t) = if k > 0 then loop%n (k - 1, %y) else %rest", "loop%n (zero + 2, %x)"),
    within("fun pass%n (%y : %t) k = if k > 0 then pass%n %y (k - 1) else %rest", "pass%n %x (zero + 2)"),
    within("fun get%n () = %x\nfun use%n g = let val %y : %t = g () in %rest end\nfun skip%n g = (g (); 1)\n\
        val table%n = ref [use%n, skip%n]", "hd (!table%n) get%n + length (!table%n)"),
    within("", "foldl (fn (%y : %t, sum) => sum + %rest) 0 [%x]"),
    within("", "if zero > 0 then %peek else %rest"),
    within("", "%rest + %peek"),
    within("", "%rest handle Div => 0"),
    within("", "(if %peek >= 0 then raise Div else 0) handle Div => %rest"),
    within("", "MLton.Cont.callcc (fn k => if zero > 0 then 0 else MLton.Cont.throw (k, %rest))"),
    within("", "inThread (fn () => %rest)"),
];
