//! Reads the assembler's output back with `iced-x86`.

use iced_x86::{
    Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, MemorySizeOptions, Mnemonic,
};

use fastrand::Rng;

use super::{Arithmetic, Assembler, Memory, Place};
use crate::machine::{Condition, RealOp, ShiftOp, UnaryOp, Width};
use crate::register::{Class, RSP, Register};

const WIDTHS: [Width; 4] = [Width::W8, Width::W16, Width::W32, Width::W64];

fn decode(bytes: &[u8]) -> Vec<Instruction> {
    Decoder::new(64, bytes, DecoderOptions::NONE).into_iter().collect()
}

/// Checks that `write` makes exactly the one instruction `expected`.
#[track_caller]
fn encodes(expected: String, write: impl FnOnce(&mut Assembler)) {
    let mut assembler = Assembler::default();
    write(&mut assembler);
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_number_base(iced_x86::NumberBase::Decimal);
    options.set_signed_immediate_operands(true);
    options.set_memory_size_options(MemorySizeOptions::Always);
    options.set_always_show_scale(true);
    options.set_use_pseudo_ops(true);
    let mut text = String::new();
    decode(&assembler.finish().bytes)
        .iter()
        .for_each(|instruction| formatter.format(instruction, &mut text));
    assert_eq!(text, expected);
}

fn name(register: Register, width: Width) -> String {
    const STEMS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    let number = usize::from(register.number());
    match (register.class(), STEMS.get(number), width) {
        (Class::Real, ..) => format!("xmm{number}"),
        (_, None, _) => format!("r{number}{}", ["b", "w", "d", ""][width as usize]),
        (_, Some(stem), Width::W8) => format!("{}l", stem.trim_end_matches('x')),
        (_, Some(stem), _) => format!("{}{stem}", ["", "", "e", "r"][width as usize]),
    }
}

fn show(place: Place, width: Width) -> String {
    let size = ["byte", "word", "dword", "qword"][width as usize];
    match place {
        Place::Register(register) => name(register, width),
        Place::Memory(memory) => format!("{size} ptr {}", brackets(memory)),
        Place::Label(_) => unreachable!("labels have tests of their own"),
    }
}

fn brackets(Memory { base, index, displacement }: Memory) -> String {
    let base = base.map(|base| name(base, Width::W64));
    let index = index.map(|(index, shift)| format!("{}*{}", name(index, Width::W64), 1 << shift));
    let displacement = (displacement != 0).then(|| displacement.to_string());
    let parts: Vec<_> = [base, index, displacement].into_iter().flatten().collect();
    format!("[{}]", parts.join("+").replace("+-", "-"))
}

fn register(random: &mut Rng, class: Class) -> Register {
    random.choice(&class.registers().iter().collect::<Vec<_>>()).copied().unwrap()
}

fn memory(random: &mut Rng) -> Memory {
    let bases = [Some(register(random, Class::General)), Some(RSP), None];
    let index = (register(random, Class::General), random.usize(..4) as u8);
    let (base, index) =
        (random.choice(bases).unwrap(), random.choice([Some(index), None]).unwrap());
    let displacement = random.choice([0, 8, 127, 128, -128, -129, i32::MAX]).unwrap();
    Memory { base, index, displacement: if base.is_none() { 0x4000_0000 } else { displacement } }
}

fn place(random: &mut Rng, class: Class) -> Place {
    let choices = [register(random, class).into(), memory(random).into()];
    random.choice(choices).unwrap()
}

#[test]
fn integer_instructions_decode_as_written() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..3000 {
        let (width, wide) =
            (random.choice(WIDTHS).unwrap(), random.choice(&WIDTHS[2..]).copied().unwrap());
        let (left, right, target) =
            (register(random, Class::General), place(random, Class::General), memory(random));
        let constant =
            width.signed(random.choice([1, -1, 127, 128, -128, -129, 0x1234_5678]).unwrap()) as i32;
        let [l, r, t] = [left.into(), right, target.into()].map(|place| show(place, width));
        let [wide_l, wide_r] = [left.into(), right].map(|place| show(place, wide));
        let (op, text) = random
            .choice([
                (Arithmetic::Add, "add"),
                (Arithmetic::Or, "or"),
                (Arithmetic::And, "and"),
                (Arithmetic::Subtract, "sub"),
                (Arithmetic::Xor, "xor"),
                (Arithmetic::Compare, "cmp"),
            ])
            .unwrap();
        encodes(format!("{text} {l},{r}"), |a| a.arithmetic(op, width, left, right));
        encodes(format!("{text} {r},{l}"), |a| a.arithmetic_on(op, width, right, left));
        encodes(format!("{text} {r},{constant}"), |a| {
            a.arithmetic_immediate(op, width, right, constant)
        });
        encodes(format!("test {r},{l}"), |a| a.test(width, right, left));
        encodes(format!("test {r},{constant}"), |a| a.test_immediate(width, right, constant));
        encodes(format!("neg {l}"), |a| a.unary(UnaryOp::Negate, width, left));
        encodes(format!("mov {t},{l}"), |a| a.store(width, target, left));
        encodes(format!("mov {t},{constant}"), |a| a.store_immediate(width, target, constant));
        encodes(format!("imul {wide_l},{wide_r}"), |a| a.multiply(wide, left, right));
        encodes(format!("imul {wide_l},{},{constant}", show(target.into(), wide)), |a| {
            a.multiply_immediate(wide, left, target.into(), constant);
        });
        encodes(format!("idiv {wide_r}"), |a| a.divide(wide, true, right));
        encodes(format!("sar {wide_l},cl"), |a| a.shift(ShiftOp::RightSigned, wide, left, None));
        let count = random.choice([1, 9]).unwrap();
        encodes(format!("rol {wide_l},{count}"), |a| {
            a.shift(ShiftOp::RotateLeft, wide, left, Some(count))
        });
        encodes(format!("lea {wide_l},{}", brackets(target)), |a| {
            a.load_address(wide, left, target)
        });

        let [byte, half, whole] =
            [Width::W8, Width::W32, Width::W64].map(|width| name(left, width));
        encodes(format!("setl {byte}"), |a| a.set_if(Condition::Less, left));
        encodes(format!("cmova {whole},{}", show(right, Width::W64)), |a| {
            a.move_if(Condition::Above, left, right)
        });
        let (signed, unsigned) = match width {
            Width::W64 => (format!("mov {whole}"), format!("mov {whole}")),
            Width::W32 => (format!("movsxd {whole}"), format!("mov {half}")),
            _ => (format!("movsx {whole}"), format!("movzx {half}")),
        };
        encodes(format!("{signed},{r}"), |a| a.load_extended(width, true, left, right));
        encodes(format!("{unsigned},{r}"), |a| a.load_extended(width, false, left, right));
        encodes(format!("mov {half},7"), |a| a.load_immediate(left, 7));
        encodes(format!("mov {whole},-7"), |a| a.load_immediate(left, -7));
        encodes(format!("mov {whole},4294967296"), |a| a.load_immediate(left, 1 << 32));
    }
}

#[test]
fn real_instructions_decode_as_written() {
    let random = &mut Rng::with_seed(2);
    for _ in 0..2000 {
        let (width, s, other) =
            random.choice([(Width::W32, 's', 'd'), (Width::W64, 'd', 's')]).unwrap();
        let (left, right, target) =
            (register(random, Class::Real), place(random, Class::Real), memory(random));
        let general = register(random, Class::General);
        let [l, r, t] = [left.into(), right, target.into()].map(|place| show(place, width));
        let g = name(general, Width::W64);
        encodes(format!("divs{s} {l},{r}"), |a| a.real(RealOp::Divide, width, left, right));
        encodes(format!("ucomis{s} {l},{r}"), |a| a.real_compare(width, left, right));
        encodes(format!("cmpeqs{s} {l},{r}"), |a| a.real_equal_mask(width, left, right));
        encodes(format!("sqrts{s} {l},{l}"), |a| a.square_root(width, left));
        encodes(format!("cvts{s}2s{other} {l},{l}"), |a| a.real_convert(width, left));
        encodes(format!("cvtsi2s{s} {l},{g}"), |a| {
            a.real_from_integer(Width::W64, width, left, general.into())
        });
        encodes(format!("cvtts{s}2si {g},{r}"), |a| a.real_truncate(width, general, right));
        encodes(format!("movs{s} {l},{t}"), |a| a.load(width, left, target.into()));
        encodes(format!("movs{s} {t},{l}"), |a| a.store(width, target, left));
        encodes(format!("movq {l},{g}"), |a| a.load(width, left, general.into()));
        encodes(format!("movq {g},{l}"), |a| a.load(width, general, left.into()));
    }
}

#[test]
fn relaxed_jumps_reach_their_labels_and_near_ones_are_short() {
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let mut assembler = Assembler::default();
        let labels: Vec<_> = (0..40).map(|_| assembler.new_label()).collect();
        let (mut targets, mut aligned) = (Vec::new(), Vec::new());
        for &label in &labels {
            if random.usize(..8) == 0 {
                assembler.align_to(16);
                aligned.push(label);
            }
            assembler.bind(label);
            (0..random.usize(..8)).for_each(|_| assembler.clear(RSP));
            targets.push(random.choice(&labels).copied().unwrap());
            match random.usize(..2) {
                0 => assembler.jump(targets[targets.len() - 1]),
                _ => assembler.jump_if(Condition::Below, targets[targets.len() - 1]),
            }
        }
        let assembly = assembler.finish();
        assert!(aligned.iter().all(|&label| assembly.offset(label).is_multiple_of(16)));
        let mut jumps = decode(&assembly.bytes);
        jumps.retain(|instruction| matches!(instruction.mnemonic(), Mnemonic::Jmp | Mnemonic::Jb));
        assert_eq!(jumps.len(), targets.len());
        for (jump, target) in jumps.into_iter().zip(targets) {
            assert_eq!(jump.near_branch64(), u64::from(assembly.offset(target)));
            assert!(jump.len() == 2 || jump.near_branch64().abs_diff(jump.ip()) > 64);
        }
    }
}

#[test]
fn a_loop_is_padded_only_to_save_a_line() {
    for (before, inside, start) in
        [(10, 10, 20), (20, 11, 40), (20, 12, 64), (20, 43, 40), (20, 44, 64), (31, 200, 62)]
    {
        let mut assembler = Assembler::default();
        let end = assembler.new_label();
        (0..before).for_each(|_| assembler.clear(RSP));
        assembler.fit_until(end);
        let top = assembler.here();
        (0..inside).for_each(|_| assembler.clear(RSP));
        assembler.jump(top);
        assembler.bind(end);
        assert_eq!(
            assembler.finish().offset(top),
            start,
            "{before} and {inside} instructions of two bytes"
        );
    }
}

#[test]
fn the_distance_to_a_constant_counts_from_after_an_immediate() {
    let mut assembler = Assembler::default();
    let (constant, real) = (assembler.new_label(), Register::real(3));
    assembler.real_equal_mask(Width::W64, real, Place::Label(constant));
    assembler.real_compare(Width::W64, real, Place::Label(constant));
    assembler.bind(constant);
    let mut assembly = assembler.finish();
    assembly.link(0, &[]);
    for instruction in decode(&assembly.bytes) {
        assert_eq!(instruction.memory_displacement64(), assembly.bytes.len() as u64);
    }
}
