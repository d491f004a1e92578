//! A buffer of machine code with labels, and branch relaxation.
//!
//! Jumps and alignments have no size until the end, so they are kept beside the bytes as *gaps*.
//! Relaxation starts with every gap at its largest and shrinks the jumps that are then in range.
//! Shrinking never lengthens another jump, so each round is sound, and a few rounds find nearly all.
//!
//! The buffer is a [`DynasmApi`], so that fixed sequences can be written with `dynasm!`. The forms
//! with run-time registers are in [`encode`], because dynasm's take up to three bytes more.

mod encode;
#[cfg(test)]
mod tests;
mod vex;

use dynasmrt::{AssemblyOffset, DynasmApi};

pub(crate) use self::encode::{Arithmetic, Memory, Place};
use crate::machine::Condition;

/// The alignment of functions.
const ALIGNMENT: u32 = 16;

/// The size of a cache line, which is also the unit in which decoded instructions are fetched.
const LINE: u32 = 64;

/// The longest loop that gains from lying in one line fewer.
const FITTED_LOOP_BYTES: u32 = 3 * LINE;

const RELAXATION_ROUNDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(u32);

/// A point in the code: after so many bytes and so many gaps.
#[derive(Clone, Copy, Debug)]
struct Position {
    bytes: u32,
    gaps: u32,
}

#[derive(Clone, Copy, Debug)]
enum Gap {
    Jump {
        condition: Option<Condition>,
        target: Label,
        short: bool,
    },
    Align(u32),
    /// Padding that makes the code up to this label span as few lines as it can.
    Fit(Label),
}

/// What belongs in a 32-bit field, once functions have addresses.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reference {
    /// The address of a label of this function.
    Label(Label),
    /// The distance to a label of this function, from `trailing` bytes past the end of the field.
    RelativeLabel { label: Label, trailing: u8 },
    /// The address of the function with this number.
    Function(u32),
    /// The distance from the end of the field to the function with this number.
    RelativeFunction(u32),
}

#[derive(Debug, Default)]
pub(crate) struct Assembler {
    /// Whether instructions on reals take the VEX encoding.
    pub(crate) uses_vex: bool,
    /// Whether each worker has its own copy of [some addresses](flint_abi::PER_WORKER).
    pub(crate) has_workers: bool,
    bytes: Vec<u8>,
    gaps: Vec<(u32, Gap)>,
    labels: Vec<Option<Position>>,
    references: Vec<(Position, Reference)>,
}

/// The code of a function, which can go at any multiple of its alignment.
#[derive(Debug)]
pub(crate) struct Assembly {
    pub(crate) bytes: Vec<u8>,
    pub(crate) alignment: u32,
    labels: Vec<u32>,
    references: Vec<(u32, Reference)>,
}

impl Assembler {
    pub(crate) fn new_label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() as u32 - 1)
    }

    pub(crate) fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = Some(self.position());
    }

    /// A new label for the next instruction.
    pub(crate) fn here(&mut self) -> Label {
        let label = self.new_label();
        self.bind(label);
        label
    }

    pub(crate) fn jump(&mut self, target: Label) {
        self.gap(Gap::Jump { condition: None, target, short: false });
    }

    pub(crate) fn jump_if(&mut self, condition: Condition, target: Label) {
        self.gap(Gap::Jump { condition: Some(condition), target, short: false });
    }

    /// Pads with instructions that do nothing.
    pub(crate) fn align_to(&mut self, alignment: u32) {
        self.gap(Gap::Align(alignment));
    }

    /// Pads, if a loop from here to `end` would otherwise touch one cache line more than it must.
    pub(crate) fn fit_until(&mut self, end: Label) {
        self.gap(Gap::Fit(end));
    }

    /// Appends a 32-bit field.
    pub(crate) fn reference(&mut self, reference: Reference) {
        self.references.push((self.position(), reference));
        self.push_u32(0);
    }

    fn gap(&mut self, gap: Gap) {
        self.gaps.push((self.bytes.len() as u32, gap));
    }

    fn position(&self) -> Position {
        Position { bytes: self.bytes.len() as u32, gaps: self.gaps.len() as u32 }
    }

    pub(crate) fn finish(mut self) -> Assembly {
        for _ in 0..RELAXATION_ROUNDS {
            if !self.shrink_jumps() {
                break;
            }
        }
        let before = self.gap_totals(Padding::Exact);
        let offset = |position: Position| position.bytes + before[position.gaps as usize];
        let labels: Vec<_> =
            self.labels.iter().map(|label| label.map_or(u32::MAX, offset)).collect();

        let mut bytes = Vec::with_capacity(offset(self.position()) as usize);
        let mut copied = 0;
        for (index, &(at, gap)) in self.gaps.iter().enumerate() {
            bytes.extend(&self.bytes[copied..at as usize]);
            copied = at as usize;
            let end = at + before[index + 1];
            match gap {
                Gap::Align(_) | Gap::Fit(_) => pad(&mut bytes, end as usize),
                Gap::Jump { condition, target, short } => {
                    match (condition, short) {
                        (None, true) => bytes.push(0xeb),
                        (None, false) => bytes.push(0xe9),
                        (Some(condition), true) => bytes.push(0x70 + condition as u8),
                        (Some(condition), false) => bytes.extend([0x0f, 0x80 + condition as u8]),
                    }
                    let distance = labels[target.0 as usize].wrapping_sub(end).to_le_bytes();
                    bytes.extend(&distance[..if short { 1 } else { 4 }]);
                }
            }
        }
        bytes.extend(&self.bytes[copied..]);
        let references = self.references.iter().map(|&(at, to)| (offset(at), to)).collect();
        let has_loop = self.gaps.iter().any(|(_, gap)| matches!(gap, Gap::Fit(_)));
        Assembly { bytes, alignment: if has_loop { LINE } else { ALIGNMENT }, labels, references }
    }

    /// Shortens the jumps that reach even if every alignment takes its most. Says whether any did.
    fn shrink_jumps(&mut self) -> bool {
        let before = self.gap_totals(Padding::Most);
        let mut shrunk = false;
        for (index, (at, gap)) in self.gaps.iter_mut().enumerate() {
            if let Gap::Jump { target, short: short @ false, .. } = gap {
                let target = self.labels[target.0 as usize].expect("a jump's label is bound");
                let forward = target.gaps as usize > index;
                let end = *at + if forward { before[index + 1] } else { before[index] + 2 };
                let distance =
                    i64::from(target.bytes + before[target.gaps as usize]) - i64::from(end);
                *short = i8::try_from(distance).is_ok();
                shrunk |= *short;
            }
        }
        shrunk
    }

    /// For each number of gaps, how many bytes the first so many take.
    fn gap_totals(&self, padding: Padding) -> Vec<u32> {
        let mut total = 0;
        let totals = self.gaps.iter().enumerate().map(|(index, &(at, gap))| {
            let to_multiple_of = |alignment: u32| (at + total).wrapping_neg() % alignment;
            total += match (gap, padding) {
                (Gap::Jump { .. }, _) => gap.jump_bytes(),
                (Gap::Align(alignment), Padding::Exact) => to_multiple_of(alignment),
                (Gap::Align(alignment), Padding::Most) => alignment - 1,
                (Gap::Fit(end), _) => match (self.loop_bytes(index, end), padding) {
                    (Some(bytes), Padding::Most) => bytes.min(LINE - 1),
                    (None, Padding::Most) => LINE - 1,
                    (Some(bytes), _) if to_multiple_of(LINE) <= (bytes - 1) % LINE => {
                        to_multiple_of(LINE)
                    }
                    _ => 0,
                },
            };
            total
        });
        std::iter::once(0).chain(totals).collect()
    }

    /// The size of the code from a gap to a label, unless it is empty or too long to fit.
    fn loop_bytes(&self, gap: usize, end: Label) -> Option<u32> {
        let end = self.labels[end.0 as usize].expect("a loop's end is bound");
        let jumps = self.gaps[gap..end.gaps as usize].iter().take(FITTED_LOOP_BYTES as usize);
        let bytes =
            end.bytes - self.gaps[gap].0 + jumps.map(|(_, gap)| gap.jump_bytes()).sum::<u32>();
        (1..=FITTED_LOOP_BYTES).contains(&bytes).then_some(bytes)
    }
}

#[derive(Clone, Copy)]
enum Padding {
    Exact,
    Most,
}

impl Gap {
    fn jump_bytes(self) -> u32 {
        match self {
            Self::Jump { short: true, .. } => 2,
            Self::Jump { condition: None, .. } => 5,
            Self::Jump { .. } => 6,
            Self::Align(_) | Self::Fit(_) => 0,
        }
    }
}

/// Extends `bytes` to `length` with the multi-byte `nop`s that Intel and AMD recommend.
fn pad(bytes: &mut Vec<u8>, length: usize) {
    const NOPS: [&[u8]; 9] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0f, 0x1f, 0],
        &[0x0f, 0x1f, 0x40, 0],
        &[0x0f, 0x1f, 0x44, 0, 0],
        &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
        &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
        &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    ];
    while bytes.len() < length {
        bytes.extend(NOPS[(length - bytes.len()).min(NOPS.len()) - 1]);
    }
}

impl Assembly {
    /// The distance from the start of the code to a label.
    pub(crate) fn offset(&self, label: Label) -> u32 {
        self.labels[label.0 as usize]
    }

    /// Fills in the references, given this code's address and those of all functions.
    pub(crate) fn link(&mut self, address: u32, functions: &[u32]) {
        for &(at, reference) in &self.references {
            let end = address + at + 4;
            let field = match reference {
                Reference::Label(label) => address + self.offset(label),
                Reference::RelativeLabel { label, trailing } => {
                    (address + self.offset(label)).wrapping_sub(end + u32::from(trailing))
                }
                Reference::Function(function) => functions[function as usize],
                Reference::RelativeFunction(function) => {
                    functions[function as usize].wrapping_sub(end)
                }
            };
            self.bytes[at as usize..][..4].copy_from_slice(&field.to_le_bytes());
        }
    }
}

impl Extend<u8> for Assembler {
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        self.bytes.extend(bytes);
    }
}

impl<'a> Extend<&'a u8> for Assembler {
    fn extend<I: IntoIterator<Item = &'a u8>>(&mut self, bytes: I) {
        self.bytes.extend(bytes);
    }
}

impl DynasmApi for Assembler {
    /// The offset before relaxation.
    fn offset(&self) -> AssemblyOffset {
        AssemblyOffset(self.bytes.len())
    }

    fn push(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    fn align(&mut self, alignment: usize, _: u8) {
        self.align_to(alignment as u32);
    }
}
