//! Generated programs, of the kinds that make compilers quadratic or worse.
//!
//! Each prints one number. It starts from `seed`, which is zero, but only at run time, so that no
//! pass can fold the program away.

/// Programs of one kind, one for each size.
#[derive(Clone, Copy, Debug)]
pub struct Series {
    /// A name for messages and benchmarks.
    pub name: &'static str,
    /// A size that is large for this series.
    pub large: usize,
    /// Declarations that bind `result`, and its value.
    generate: fn(usize) -> (String, usize),
}

impl Series {
    /// The program of this size, which is at least 10, and what it prints.
    pub fn program(&self, size: usize) -> (String, String) {
        let (declarations, result) = (self.generate)(size);
        let source = format!(
            "val seed = length (CommandLine.arguments ())\n{declarations}\n\
             val () = print (Int.toString result)"
        );
        (source, result.to_string())
    }
}

macro_rules! series {
    ($($generate:ident $large:literal),* $(,)?) => {
        /// Every series.
        pub const SERIES: &[Series] =
            &[$(Series { name: stringify!($generate), large: $large, generate: $generate }),*];
    };
}

series! {
    declarations 20_000,
    huge_function 20_000,
    live_across_calls 5_000,
    live_across_branches 5_000,
    nested_closures 2_000,
    curried_function 3_000,
    nested_handlers 2_000,
    nested_loops 2_000,
    else_if 5_000,
    list_literal 100_000,
    list_of_calls 20_000,
    constructors 5_000,
    unread_constructors 20_000,
    strings 5_000,
    exceptions 3_000,
    record 1_000,
    record_selectors 5_000,
    wide_constructor 1_000,
    mutual_recursion 2_000,
    polymorphic_group 2_000,
    unrelated_functions 8_000,
    functor_chain 2_000,
    opened_structures 5_000,
    extended_structures 5_000,
    sealed_structure 5_000,
    wide_tuples 400,
    parser_combinators 2_000,
    record_update 100,
    doubling_types 1_000,
}

fn each(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

fn sum_below(n: usize) -> usize {
    n * (n - 1) / 2
}

fn declarations(n: usize) -> (String, usize) {
    let steps = each(n, "\n", |i| format!("fun f y = y + result val result = f {i}"));
    (format!("val result = seed\n{steps}"), sum_below(n))
}

fn huge_function(n: usize) -> (String, usize) {
    let steps = each(n, "\n", |i| format!("val x = if x < ~{i} then 0 else x + {i}"));
    (format!("fun f x = let\n{steps}\nin x end\nval result = f seed + f 0"), 2 * sum_below(n))
}

/// A function that no pass can see through, and that is the identity.
const OPAQUE: &str = "val cell = ref (fn x : int => x) val () = if seed = 1 then cell := ~ else ()";

/// Every value is in the frame during every later call, and is a root.
fn live_across_calls(n: usize) -> (String, usize) {
    let calls = each(n, "\n", |i| format!("val x{i} = Int.toString (!cell {i})"));
    let sum = each(n, " + ", |i| format!("valOf (Int.fromString x{i})"));
    let function = format!("fun f 0 = let {calls} in {sum} end | f n = f (n - 1) + f (n - 1)");
    (format!("{OPAQUE}\n{function}\nval result = f seed"), sum_below(n))
}

/// Every value is live into every later block.
fn live_across_branches(n: usize) -> (String, usize) {
    let steps = each(n, "\n", |i| format!("val x{i} = if y > {i} then !cell y else y + {i}"));
    let sum = each(n, " + ", |i| format!("x{i}"));
    let function = format!("fun f (0, y) = let {steps} in {sum} end | f (n, y) = f (n - 1, y) + 1");
    (format!("{OPAQUE}\n{function}\nval result = f (seed, seed)"), sum_below(n))
}

/// As code in a monad is: each step is a function inside the one before.
fn nested_closures(n: usize) -> (String, usize) {
    let source = format!(
        "val bind = ref (fn x : int => fn next : int -> int => next x)
         val () = if seed = 1 then bind := (fn _ => fn _ => 0) else ()
         fun f first x = {}x + first{}\nval result = f seed 0",
        each(n, "", |i| format!("!bind (x + {i}) (fn x =>\n")),
        ")".repeat(n)
    );
    (source, sum_below(n))
}

/// The innermost function needs the arguments of all the others, which are of each representation.
fn curried_function(n: usize) -> (String, usize) {
    let conversions = [("", ""), ("real", "floor"), ("ref", "!")];
    let source = format!(
        "fun f {} = {}
         val cell = ref f val () = if seed = 1 then cell := (fn _ => raise Empty) else ()
         val result = !cell {}",
        each(n, " ", |i| format!("x{i}")),
        each(n, " + ", |i| format!("{} x{i}", conversions[i % 3].1)),
        each(n, " ", |i| format!("({} {i})", conversions[i % 3].0))
    );
    (source, sum_below(n))
}

fn nested_handlers(n: usize) -> (String, usize) {
    let handlers = each(n, "\n", |i| format!("handle E x => raise E (!cell x + {i}))"));
    let body = format!("{}(raise E (!cell seed))\n{handlers}", "(".repeat(n));
    (format!("{OPAQUE} exception E of int\nval result = {body} handle E x => x"), sum_below(n))
}

/// Each loop uses a value from the one around it, which is so live in all those inside.
fn nested_loops(n: usize) -> (String, usize) {
    let open =
        |i| format!("let val x = Int.toString (!cell y) in while !cell y > {i} do (print x;\n");
    let loops = each(n, "", open) + "()" + &") end".repeat(n);
    (format!("{OPAQUE}\nfun f y = {loops}\nval result = (f seed; f seed; 0)"), 0)
}

fn else_if(n: usize) -> (String, usize) {
    let tests = each(n, "", |i| format!("if !cell x < {i} then {i} else\n"));
    (format!("{OPAQUE}\nfun f x = {tests}0\nval result = f seed + f (seed + {n} - 2)"), n)
}

fn list_literal(n: usize) -> (String, usize) {
    (format!("val result = foldl op+ seed [{}]", each(n, ", ", |i| i.to_string())), sum_below(n))
}

/// In a function, where the elements cannot have static slots.
fn list_of_calls(n: usize) -> (String, usize) {
    let source = format!(
        "{OPAQUE}
         fun make 0 = [{}] | make n = make (n - 1) @ make (n - 1)
         val result = foldl op+ 0 (make seed)",
        each(n, ", ", |i| format!("!cell {i}"))
    );
    (source, sum_below(n))
}

fn constructors(n: usize) -> (String, usize) {
    let declared = each(n, " | ", |i| format!("C{i} of int"));
    let next = each(n, "\n| ", |i| format!("next (C{i} x) = C{} (x + {i})", (i + 1) % n));
    let add = each(n, "\n| ", |i| format!("add (C{i} x, C{i} y) = x + y"));
    let source = format!(
        "datatype t = {declared}\nfun {next}\nfun {add} | add _ = 0
         fun walk (0, x) = x | walk (n, x) = walk (n - 1, next x)
         val result = add (walk (seed + {n}, C0 0), C0 1)"
    );
    (source, sum_below(n) + 1)
}

/// Their fields go, as nothing reads them, so there are many constants and one block.
fn unread_constructors(n: usize) -> (String, usize) {
    let declared = each(n, " | ", |i| format!("C{i} of int"));
    let built = each(n, ", ", |i| format!("C{i} seed"));
    let result = format!("length (List.filter (fn C7 x => x = 0 | _ => false) [{built}])");
    (format!("datatype t = {declared}\nval result = {result}"), 1)
}

fn strings(n: usize) -> (String, usize) {
    let clauses = each(n, "\n| ", |i| format!("find \"key{i}\" = {i}"));
    let total =
        format!("foldl op+ 0 (List.tabulate ({n}, fn i => find (\"key\" ^ Int.toString i)))");
    (format!("fun {clauses} | find _ = seed\nval result = {total}"), sum_below(n))
}

fn exceptions(n: usize) -> (String, usize) {
    let declared = each(n, "\n", |i| format!("exception E{i} of int"));
    let raises = each(n, "\n| ", |i| format!("fail {i} = raise E{i} 1"));
    let rules = each(n, "\n| ", |i| format!("E{i} x => x + {i}"));
    let result = format!("fail (seed + {}) handle {rules}", n - 1);
    (format!("{declared}\nfun {raises} | fail _ = 0\nval result = {result}"), n)
}

fn record(n: usize) -> (String, usize) {
    let fields = each(n, ", ", |i| format!("l{i} = x + {i}"));
    let sum = each(n, " + ", |i| format!("#l{i} (!cell)"));
    let cell = "val cell = ref (make 1) val () = if seed = 0 then cell := make seed else ()";
    (format!("fun make x = {{{fields}}}\n{cell}\nval result = {sum}"), sum_below(n))
}

fn record_selectors(n: usize) -> (String, usize) {
    let declared = each(n, ", ", |i| format!("l{i} : int"));
    let fields = each(n, ", ", |i| format!("l{i} = seed + {i}"));
    let selectors = each(n, ",\n", |i| format!("fn record : t => #l{i} record"));
    let sum = format!("foldl (fn (select, sum) => select record + sum) 0 [{selectors}]");
    (
        format!("type t = {{{declared}}}\nval record = {{{fields}}}\nval result = {sum}"),
        sum_below(n),
    )
}

fn wide_constructor(n: usize) -> (String, usize) {
    let declared = each(n, ", ", |i| format!("l{i} : int"));
    let fields = each(n, ", ", |i| format!("l{i} = seed + {i}"));
    let sum =
        each(n, " + ", |i| format!("(case !cell of Wide {{l{i} = x, ...}} => x | None => 0)"));
    let cell =
        format!("val cell = ref None val () = if seed = 0 then cell := Wide {{{fields}}} else ()");
    (
        format!("datatype t = None | Wide of {{{declared}}}\n{cell}\nval result = {sum}"),
        sum_below(n),
    )
}

fn mutual_recursion(n: usize) -> (String, usize) {
    let function = |i| format!("f{i} 0 = seed | f{i} x = {i} + f{} (x - 1)", (i + 1) % n);
    (format!("fun {}\nval result = f0 {n}", each(n, "\nand ", function)), sum_below(n))
}

fn polymorphic_group(n: usize) -> (String, usize) {
    let function = |i| format!("f{i} [] = {i} | f{i} (_ :: rest) = f{} rest", (i + 1) % n);
    let sum = each(n, " + ", |i| format!("f{i} [seed]"));
    (format!("fun {}\nval result = {sum}", each(n, "\nand ", function)), sum_below(n))
}

/// Each has type variables of its own, and all call the first.
fn unrelated_functions(n: usize) -> (String, usize) {
    let functions = each(n, "\n", |i| format!("and f{i} (x, _) = (x, next {i})"));
    let sum = each(n, " + ", |i| format!("#2 (f{i} (seed, \"\"))"));
    (format!("fun next x = seed + x\n{functions}\nval result = {sum}"), sum_below(n))
}

fn functor_chain(n: usize) -> (String, usize) {
    let source = format!(
        "signature S = sig type t val x : t val get : t -> int end
         functor Wrap (A : S) :> S = struct
           datatype t = None | Some of A.t
           val x = Some A.x
           fun get (Some a) = A.get a + 1 | get None = 0
         end
         structure S = struct type t = int val x = seed fun get x = x end
         {}val result = S.get S.x",
        "structure S = Wrap (S)\n".repeat(n)
    );
    (source, n)
}

fn opened_structures(n: usize) -> (String, usize) {
    let values = each(n, "\n", |i| format!("val v{i} = seed + {i}"));
    let uses = each(n, "\n", |i| format!("open Outer open Inner val result = result + v{i}"));
    let outer = format!("structure Outer = struct structure Inner = struct {values} end end");
    (format!("{outer}\nval result = 0\n{uses}"), sum_below(n))
}

/// Each structure is the one before, and a little more.
fn extended_structures(n: usize) -> (String, usize) {
    let step = |i| format!("structure S = struct open S val v{i} = last + {i} val last = v{i} end");
    let steps = each(n, "\n", step);
    (
        format!("structure S = struct val last = seed end\n{steps}\nval result = S.last"),
        sum_below(n),
    )
}

fn sealed_structure(n: usize) -> (String, usize) {
    let specified = each(n, "\n", |i| format!("type t{i} val v{i} : t{i} val g{i} : t{i} -> int"));
    let defined =
        each(n, "\n", |i| format!("type t{i} = int val v{i} = seed + {i} fun g{i} x = x"));
    let sum = each(n, " + ", |i| format!("S.g{i} S.v{i}"));
    let structure = format!("structure S :> sig {specified} end = struct {defined} end");
    (format!("{structure}\nval result = {sum}"), sum_below(n))
}

/// The rules test scattered columns, so their decision tree is exponentially large.
fn wide_tuples(n: usize) -> (String, usize) {
    const WIDTH: usize = 50;
    let column = |rule: usize, column: usize| match (rule * 7 + column * 13) % 11 {
        0 => (1 + (rule + column) % 3).to_string(),
        _ => "_".into(),
    };
    let rules =
        each(n, "\n| ", |rule| format!("f ({}) = 0", each(WIDTH, ", ", |at| column(rule, at))));
    let argument = each(WIDTH, ", ", |at| format!("seed * {at}"));
    (format!("fun {rules} | f _ = 1\nval result = f ({argument})"), 1)
}

fn parser_combinators(n: usize) -> (String, usize) {
    let source = format!(
        "infix 3 >> infix 2 ||
         fun token wanted (next :: rest) = if next = wanted then SOME (next, rest) else NONE
           | token _ [] = NONE
         fun (p >> q) input = case p input of NONE => NONE | SOME (_, rest) => q rest
         fun (p || q) input = case p input of NONE => q input | parsed => parsed
         val parser = {}
         val result = case parser [seed + {}, {n}] of SOME (last, _) => last | NONE => 0",
        each(n, "\n|| ", |i| format!("token {i} >> token {}", i + 1)),
        n - 1
    );
    (source, n)
}

/// Updates written as arguments of a fold, whose continuations' types grow with each one.
fn record_update(n: usize) -> (String, usize) {
    let source = format!(
        "fun update record next = next record
         fun set setter value record next = next (setter value record)
         fun with' record setter value = set setter value record
         fun done record = record
         fun left x {{left, right}} = {{left = left + x, right = right}}
         fun right x {{left, right}} = {{left = left, right = right + x}}
         val {{left = a, right = b}} = update {{left = seed, right = 0}} {} done
         val result = a + b",
        each(n, "\n", |i| format!("with' {} {i}", ["left", "right"][i % 2]))
    );
    (source, sum_below(n))
}

/// The last type is huge as a tree, and small as a graph.
fn doubling_types(n: usize) -> (String, usize) {
    let (pairs, firsts) = ("val x = (x, x)\n".repeat(n), "val x = #1 x\n".repeat(n));
    let hidden = "val cell = ref x val () = if seed = 1 then cell := x else () val x = !cell";
    (format!("val x = seed + 7\n{pairs}{hidden}\n{firsts}val result = x"), 7)
}
