//! Every numeric primitive at every width, on edge values, as variables and as constants.
//!
//! A narrow variable is the low bits of a 64-bit edge, so it has rubbish above its width.

use std::fmt::Write;

use flint_ir::interpret;

use crate::{agree, execute, parse};

const INTEGERS: [(&str, u32); 4] = [("int8", 8), ("int16", 16), ("int32", 32), ("int", 64)];
const REALS: [(&str, u32); 2] = [("real32", 32), ("real", 64)];

/// Each result takes a byte for the first letter of an exception, and eight for the value.
const RESULT_BYTES: usize = 9;

/// Small numbers, divisors with awkward reciprocals, and the ends of every width.
fn integer_edges() -> Vec<i64> {
    let small = [0, 1, 2, 3, 5, 7, 8, 9, 10, 14, 31, 32, 63, 64, 641, 1_000_000_007];
    let ends = [7, 8, 15, 16, 31, 32, 63].map(|bits| 1_i64 << bits);
    let mixed = [-1, -2, -3, -7, -8, 0x1234_5678_9abc_def1, -0x0fed_cba9_8765_4321, 0x55 << 32 | 3];
    let ends = ends.into_iter().flat_map(|end| [end.wrapping_sub(1), end, end.wrapping_neg()]);
    small.into_iter().chain(ends).chain(mixed).collect()
}

fn real_edges(bits: u32) -> Vec<i64> {
    let magnitudes =
        [0.0, 1.0, 0.1, 2.5, 1e-40, 5e-324, 3e38, 1e300, 9.3e18, f64::INFINITY, f64::NAN];
    let encode = |x: f64| if bits == 32 { (x as f32).to_bits().into() } else { x.to_bits() as i64 };
    magnitudes.into_iter().flat_map(|x| [x, -x]).map(encode).collect()
}

/// Terms over the 64-bit integers `x` and `y`, to be tried on all edges.
struct Table {
    edges: Vec<i64>,
    /// Each term, and whether it uses `y`.
    cases: Vec<(String, bool)>,
}

impl Table {
    fn new(edges: Vec<i64>) -> Self {
        Self { edges, cases: Vec::new() }
    }

    fn unary(&mut self, term: String) {
        self.cases.push((term, false));
    }

    /// Adds an operation on two variables, on a variable and each constant, and on a few constants.
    fn binary(
        &mut self,
        variables: [String; 2],
        constants: [&[String]; 2],
        term: impl Fn(&str, &str) -> String,
    ) {
        let [x, y] = &variables;
        self.cases.push((term(x, y), true));
        constants[1].iter().for_each(|constant| self.unary(term(x, constant)));
        let right = y.replace('y', "x");
        constants[0].iter().step_by(3).for_each(|constant| self.unary(term(constant, &right)));
        for (left, right) in constants[0].iter().rev().zip(constants[1]).step_by(7) {
            self.unary(term(left, right));
        }
    }

    #[track_caller]
    fn check(self) {
        let count = self.edges.len();
        let mut source = format!(
            "let edges = array.new({count}, 0)
             let row = array.new({}, 0i8)
             noinline fn tabulate(case: fn(int, int) -> int, total: int) -> () =
               fn next(i: int) -> () =
                 let at = mul(i, {RESULT_BYTES})
                 if eq(i, total) then let _ = sys.write(1, row, 0, at)  return
                 else
                   let x, y = array.get(edges, rem(i, {count})), array.get(edges, quot(i, {count}))
                   let failure, result = try return 0i8, case(x, y) handle e => return vector.get(exn.name(e), 0), 0
                   do array.set(row, at, failure)
                   do bytes.store(row, add(at, 1), result)
                   next(add(i, 1))
               next(0)\n",
            count * count * RESULT_BYTES
        );
        for (index, edge) in self.edges.iter().enumerate() {
            writeln!(source, "do array.set(edges, {index}, {edge})").unwrap();
        }
        let total = |uses_y| if uses_y { count * count } else { count };
        for (term, uses_y) in &self.cases {
            let total = total(*uses_y);
            writeln!(source, "fn case(x: int, y: int) -> int = {term}\ndo tabulate(case, {total})")
                .unwrap();
        }
        let program = parse(&(source + "return"));
        let (expected, actual) = (interpret(&program), execute(&program, ""));
        assert_eq!(expected.ending.to_string(), "returned");

        let mut results = actual.stdout.chunks(RESULT_BYTES);
        let mut expected = expected.stdout.chunks(RESULT_BYTES);
        for (term, uses_y) in &self.cases {
            for index in 0..total(*uses_y) {
                let (x, y) = (self.edges[index % count], self.edges[index / count]);
                assert_eq!(results.next(), expected.next(), "{term} at {x:#x}, {y:#x}");
            }
        }
        assert!(actual.status.success() && expected.next().is_none());
    }
}

fn integer_constants(bits: u32) -> Vec<String> {
    let mut values: Vec<_> =
        integer_edges().iter().map(|n| n << (64 - bits) >> (64 - bits)).collect();
    values.sort_unstable();
    values.dedup();
    let suffix = if bits == 64 { String::new() } else { format!("i{bits}") };
    values.iter().map(|value| format!("{value}{suffix}")).collect()
}

/// Tries primitives on two integers of each width. `wrap` turns an application into an `int`.
#[track_caller]
fn integer_pairs(names: &[&str], wrap: impl Fn(&str, String) -> String) {
    let mut table = Table::new(integer_edges());
    for (ty, bits) in INTEGERS {
        let constants = integer_constants(bits);
        for name in names {
            let variables = ["x", "y"].map(|variable| format!("sext[int, {ty}]({variable})"));
            table.binary(variables, [&constants; 2], |a, b| wrap(ty, format!("{name}({a}, {b})")));
        }
    }
    table.check();
}

fn signed(ty: &str, term: String) -> String {
    format!("sext[{ty}, int]({term})")
}

fn unsigned(ty: &str, term: String) -> String {
    format!("zext[{ty}, int]({term})")
}

#[test]
fn wrapping_arithmetic() {
    integer_pairs(&["add", "sub", "mul", "and", "or", "xor"], unsigned);
}

#[test]
fn checked_arithmetic() {
    integer_pairs(&["add_checked", "sub_checked", "mul_checked"], signed);
}

#[test]
fn division() {
    integer_pairs(&["div", "mod", "quot", "rem"], signed);
    integer_pairs(&["udiv", "urem", "mod"], unsigned);
}

#[test]
fn comparisons_as_choices_and_as_branches() {
    let tests = ["eq", "lt", "le", "ult", "ule"];
    integer_pairs(&tests, |_, test| format!("let n = if {test} then 1 else 0  neg(n)"));
    integer_pairs(&tests[..2], |_, test| format!("let n = if {test} then x else 7  neg(n)"));
    integer_pairs(&tests[2..], |_, test| format!("if {test} then not(x) else 7"));
    integer_pairs(&["and"], |ty, and| format!("if eq({and}, sext[int, {ty}](0)) then 3 else x"));
}

#[test]
fn shifts_and_rotations() {
    let mut table = Table::new(integer_edges());
    let counts = [0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 63, 64, -1].map(|count| count.to_string());
    for (ty, bits) in INTEGERS {
        let x = format!("sext[int, {ty}](x)");
        for name in ["shl", "shr", "sar"] {
            let constants = [&integer_constants(bits)[..], &counts];
            table.binary([x.clone(), "y".into()], constants, |a, n| {
                unsigned(ty, format!("{name}({a}, {n})"))
            });
        }
        for (left, right) in [(1, bits - 1), (5, bits - 5), (5, 27), (3, 3)] {
            table.unary(format!(
                "let n = {x}  {}",
                unsigned(ty, format!("or(shl(n, {left}), shr(n, {right}))"))
            ));
        }
        for count in 1..5 {
            let sum = format!("add(sext[int, {ty}](y), shl({x}, {count}))");
            table.cases.push((unsigned(ty, sum), true));
        }
    }
    table.check();
}

#[test]
fn unary_operations_and_changes_of_width() {
    let mut table = Table::new(integer_edges());
    for (ty, bits) in INTEGERS {
        let constants = integer_constants(bits).into_iter().step_by(4);
        for x in constants.chain([format!("sext[int, {ty}](x)")]) {
            for name in ["neg", "not", "neg_checked", "abs_checked"] {
                table.unary(unsigned(ty, format!("{name}({x})")));
            }
            for (to, _) in INTEGERS {
                for name in ["sext", "zext", "convert_checked"] {
                    let converted = format!("{name}[{ty}, {to}]({x})");
                    table.unary(signed(to, converted.clone()));
                    table.unary(unsigned(to, converted));
                }
            }
        }
    }
    for (ty, _) in REALS {
        table.unary(format!("real.to_bits(real.from_int[{ty}](x))"));
        table.unary(format!("real.to_bits(real.from_int[{ty}](-16777217))"));
    }
    table.check();
}

#[test]
fn reals() {
    // Which NaN an operation gives is not defined.
    let bits_of = |term| format!("let r = {term}  if real.eq(r, r) then real.to_bits(r) else -1");
    for (ty, bits) in REALS {
        let mut table = Table::new(real_edges(bits));
        let constants: Vec<_> =
            table.edges.iter().map(|edge| format!("{edge:#x}r{bits}")).collect();
        let variables = ["x", "y"].map(|variable| format!("real.from_bits[{ty}]({variable})"));
        for name in ["add", "sub", "mul", "div"] {
            table.binary(variables.clone(), [&constants; 2], |a, b| {
                bits_of(format!("real.{name}({a}, {b})"))
            });
        }
        for name in ["eq", "lt", "le"] {
            table.binary(variables.clone(), [&constants; 2], |a, b| {
                format!("if real.{name}({a}, {b}) then 1 else 2")
            });
        }
        for x in constants.iter().chain(&variables[..1]) {
            table.unary(bits_of(format!("real.sqrt({x})")));
            table.unary(format!("real.to_bits(real.neg({x}))"));
            table.unary(format!("real.to_bits(real.abs({x}))"));
            table.unary(format!("real.truncate({x})"));
            for (to, _) in REALS {
                table.unary(bits_of(format!("real.convert[{ty}, {to}]({x})")));
            }
        }
        table.check();
    }
}

#[test]
fn narrow_values_index_sequences_and_are_compared_wide() {
    let mut table = Table::new(integer_edges());
    for (ty, _) in INTEGERS {
        let [x, y] = ["x", "y"].map(|variable| format!("sext[int, {ty}]({variable})"));
        let through_call = format!("noinline fn same(n: {ty}) = n  let n = same({x})");
        let through_join = format!("let n = if lt(y, 3) then {x} else neg({y})");
        for n in
            [format!("let n = {x}"), format!("let n = add({x}, {y})"), through_call, through_join]
        {
            let (wide, other) = (signed(ty, "n".into()), signed(ty, y.clone()));
            for term in [
                format!("array.get(edges, {wide})"),
                format!("array.get(edges, add({wide}, 2))"),
                format!("if ult({wide}, {other}) then 1 else if lt({wide}, -2) then 2 else 3"),
                unsigned(ty, "n".into()),
            ] {
                table.cases.push((format!("{n}  {term}"), true));
            }
        }
    }
    table.check();
}

#[test]
fn loads_become_operands() {
    let mut table = Table::new(integer_edges().into_iter().step_by(2).collect());
    for (ty, _) in INTEGERS {
        let [x, y] = ["x", "y"].map(|variable| format!("sext[int, {ty}]({variable})"));
        let cell = format!("let a, i = array.new(2, {x}), and(y, 1)");
        let load = "array.get_unchecked(a, i)";
        for (left, right) in [(load, &*y), (&y, load), (load, load)] {
            for name in ["add", "sub", "mul", "xor", "add_checked", "sub_checked", "mul_checked"] {
                let term = signed(ty, format!("{name}({left}, {right})"));
                table.cases.push((format!("{cell}  {term}"), true));
            }
            table.cases.push((format!("{cell}  if lt({left}, {right}) then x else 1"), true));
        }
        let overwritten = format!("let old = {load}  do array.set_unchecked(a, i, {y})");
        table.cases.push((format!("{cell}  {overwritten}  {}", signed(ty, "old".into())), true));
    }
    for (ty, _) in REALS {
        let cell =
            format!("let a, r = ref.new(real.from_int[{ty}](x)), real.from_int[{ty}](or(y, 1))");
        for operation in
            ["add(r, ref.get(a))", "mul(ref.get(a), r)", "sub(r, ref.get(a))", "div(ref.get(a), r)"]
        {
            table.cases.push((format!("{cell}  real.to_bits(real.{operation})"), true));
        }
    }
    table.check();
}

#[test]
fn switches_dense_and_sparse() {
    let mut table = Table::new((-3..40).chain(integer_edges()).collect());
    let shapes: [Vec<i64>; 6] = [
        vec![5],
        vec![-1, 0, 9],
        (0..12).collect(),
        (-2..30).step_by(3).collect(),
        (100..128).chain(-128..-120).chain([1, 2, 3, 4, 5, 7]).collect(),
        integer_edges(),
    ];
    for (ty, bits) in INTEGERS {
        for shape in &shapes {
            let mut keys: Vec<_> = shape.iter().map(|n| n << (64 - bits) >> (64 - bits)).collect();
            keys.sort_unstable();
            keys.dedup();
            let suffix = if bits == 64 { String::new() } else { format!("i{bits}") };
            let arms: String =
                keys.iter().map(|key| format!("| {key}{suffix} => {} ", key ^ 85)).collect();
            table.unary(format!("switch sext[int, {ty}](x) {{ {arms}| _ => x }}"));
        }
    }
    table.check();
}

#[test]
fn big_integers_around_the_limit_of_immediates() {
    let mut table =
        Table::new(vec![0, 1, -1, 7, -9, 1 << 31, (1 << 62) - 1, 1 << 62, -1 << 62, i64::MIN]);
    for x in ["intinf.from_int(x)", "intinf.mul(intinf.from_word(x), -3n)", "5n"] {
        let digest = |term| {
            format!("let n = {term}  xor(intinf.low_bits(n), intinf.low_bits(intinf.sar(n, 61)))")
        };
        for name in ["add", "sub", "mul", "div", "mod", "quot", "rem", "and", "or", "xor"] {
            table.cases.push((digest(format!("intinf.{name}({x}, intinf.from_int(y))")), true));
        }
        for name in ["eq", "lt", "le"] {
            table
                .cases
                .push((format!("if intinf.{name}({x}, intinf.from_int(y)) then 1 else 2"), true));
        }
        ["neg", "abs"].iter().for_each(|name| table.unary(digest(format!("intinf.{name}({x})"))));
        ["to_int", "bit_length"].iter().for_each(|name| table.unary(format!("intinf.{name}({x})")));
        table.unary(digest(format!("intinf.shl({x}, 33)")));
    }
    table.check();
}

#[test]
fn reals_cross_into_the_runtime_as_bits() {
    let source = r#"
        do print(real.digits(0.1r32, 0, 0))
        do print(real.digits(real.parse[real]("12.5e-1"), 2, 3))
        do real.set_rounding(2)
        do show(real.get_rounding())
        show(real.to_bits(real.div(real.parse[real32]("1e0"), 3.0r32)))"#;
    assert_eq!(agree(source), "1e-11.2502\n1051372203\n");
}
