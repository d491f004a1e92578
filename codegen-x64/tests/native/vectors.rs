//! Every operation on vectors at every shape, against the interpreter of CPS.

use std::fmt::Write;

use flint_codegen_x64::Processor;
use flint_cps::{Lane, Representation, Shape, VectorOperation};
use flint_ir::IntWidth::{W8, W16, W32, W64};
use flint_ir::{CapturingHost, Interpreter, RealWidth};

const LANES: [Lane; 6] = [
    Lane::Int(W8),
    Lane::Int(W16),
    Lane::Int(W32),
    Lane::Int(W64),
    Lane::Real(RealWidth::W32),
    Lane::Real(RealWidth::W64),
];

/// The bytes of 64 numbers, many of them at an edge. Only one is a NaN, so that no operation has
/// to choose between two.
fn numbers(lane: Lane) -> impl Iterator<Item = u8> {
    let reals = [0.0, -0.0, 1.5, -2.75, 3e9, -2147483648.0, 1e-40, f64::INFINITY, 7.0, 7.0, 0.1];
    let top = 1_u64 << (lane.bits().bits() - 1);
    (0..64_u64).flat_map(move |place| {
        let real = if place == 2 { f64::NAN } else { reals[place as usize % reals.len()] };
        let bits = match lane {
            Lane::Real(RealWidth::W32) => (real as f32).to_bits().into(),
            Lane::Real(RealWidth::W64) => real.to_bits(),
            Lane::Int(_) if place % 3 == 0 => place.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 3,
            Lane::Int(_) => [0, top, top - 1, u64::MAX, 1, 1, top + 1][place as usize % 7],
        };
        bits.to_le_bytes().into_iter().take(lane.scalar().bytes() as usize)
    })
}

/// Runs `body`, which stores into `out`, and compares those bytes.
fn agree(body: &str, bytes: usize) {
    // The code may only run where `vector.available` says so.
    if Processor::native() == Processor::Baseline {
        return;
    }
    let mut text = String::new();
    for lane in LANES {
        let data: String = numbers(lane).map(|byte| format!("\\x{byte:02x}")).collect();
        writeln!(text, "static @{} = \"{data}\"", lane.scalar()).unwrap();
    }
    write!(text, "chunk main()\n out: word = sequence i8[{bytes}]\n store [out + 8], 0i8\n sequence.fill(out)\n{body}").unwrap();
    writeln!(text, " written: i64 = sys.write(1, out, 0, {bytes})\n return ()").unwrap();
    let program = flint_cps::parse(&text).unwrap_or_else(|error| panic!("{error}"));
    let (expected, actual) = (
        Interpreter::new(&program).capture(CapturingHost::default()),
        crate::execute_cps(&program, ""),
    );
    assert_eq!(expected.stdout.len(), bytes, "{}", expected.ending);
    assert!(actual.status.success(), "{}", actual.status);
    for (place, (expected, actual)) in
        expected.stdout.chunks(32).zip(actual.stdout.chunks(32)).enumerate()
    {
        let line = body.lines().find(|line| line.starts_with(&format!(" r{place}:")));
        assert_eq!(actual, expected, "{line:?}");
    }
}

#[test]
fn operations_agree_with_the_interpreter() {
    let shapes = LANES.iter().flat_map(|&lane| [Shape::whole(lane), Shape::half(lane)]);
    let all: Vec<_> = shapes.map(Representation::Vector).chain(LANES.map(Lane::scalar)).collect();
    let mut signatures = vec![vec![]];
    for &first in &all {
        signatures.extend([vec![first], vec![first, first], vec![first, Representation::INT]]);
        signatures
            .extend(first.shape().map(|it| vec![Representation::Vector(it.mask()), first, first]));
    }
    let (mut body, mut count) = (String::new(), 0);
    for &(operation, name) in VectorOperation::ALL {
        let before = count;
        let cases = signatures
            .iter()
            .flat_map(|operands| all.iter().map(move |&result| (operands, result)));
        for (operands, result) in
            cases.filter(|(operands, result)| operation.accepts(operands, *result))
        {
            for (round, shift) in [0, 1, 7, 8, 15, 31, 33, 63, 64, 300].into_iter().enumerate() {
                let mut names = Vec::new();
                for (place, &held) in operands.iter().enumerate() {
                    let (name, lane) = (
                        format!("x{count}_{place}"),
                        held.shape().map_or(held, |it| it.lane.scalar()),
                    );
                    let offset = 8 + (round + 3 * place) as u32 * lane.bytes();
                    names.push(name.clone());
                    if place == 1 && held == Representation::INT {
                        writeln!(body, " {name}: i64 = add({shift}, 0)\n").unwrap();
                        names[1] = if count % 3 == 0 { name } else { shift.to_string() };
                    } else if operation == VectorOperation::Select && place == 0 {
                        let load = |at| format!("load [@{lane} + {}]", offset + at);
                        writeln!(
                            body,
                            " {name}a: {held} = {}\n {name}b: {held} = {}",
                            load(0),
                            load(8)
                        )
                        .unwrap();
                        writeln!(body, " {name}: {held} = vector.lt({name}a, {name}b)").unwrap();
                    } else {
                        writeln!(body, " {name}: {held} = load [@{lane} + {offset}]").unwrap();
                    }
                }
                writeln!(body, " r{count}: {result} = {name}({})", names.join(", ")).unwrap();
                writeln!(body, " store [out + {}], r{count}", 8 + 32 * count).unwrap();
                count += 1;
            }
        }
        assert!(count > before, "`{name}` has no test");
    }
    agree(&body, 32 * count);
}

/// More vectors and reals than there are registers go round a loop, each into its neighbour's place.
#[test]
fn vectors_are_spilled_whole() {
    const COUNT: usize = 40;
    let held = |place: usize| if place % 4 == 3 { ("f64", "f64") } else { ("i32x8", "i32") };
    let mut body = String::new();
    for place in 0..COUNT {
        writeln!(
            body,
            " s{place}: {} = load [@{} + {}]",
            held(place).0,
            held(place).1,
            8 + place * 4
        )
        .unwrap();
    }
    let starts = crate::commas(COUNT, |place| format!("s{place}"));
    let parameters = crate::commas(COUNT, |place| format!("v{place}: {}", held(place).0));
    let turned = crate::commas(COUNT, |place| format!("v{}", (place + 4) % COUNT));
    write!(
        body,
        " jump again(0, {starts})\n again(i: i64, {parameters}):\n if i < 3 then more else done\n"
    )
    .unwrap();
    write!(body, " more:\n j: i64 = add(i, 1)\n jump again(j, {turned})\n done:\n").unwrap();
    for place in 0..COUNT {
        writeln!(body, " store [out + {}], v{place}", 8 + 32 * place).unwrap();
    }
    agree(&body, 32 * COUNT);
}

#[test]
fn an_option_turns_vectors_off() {
    let text =
        "chunk main()\n available: i64 = vector.available()\n sys.exit(available)\n unreachable\n";
    let program = flint_cps::parse(text).unwrap();
    let status = |options| crate::execute_cps(&program, options).status.code();
    assert_eq!(status(""), Some((Processor::native() == Processor::V3).into()));
    assert_eq!(status("no-vectors"), Some(0));
}
