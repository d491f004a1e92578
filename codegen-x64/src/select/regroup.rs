//! Regroups wrapping sums and exclusive ors, so that the operand that is ready last is used last.
//!
//! ```text
//! before                          after
//! t = add f, word                 t = add word, 7
//! u = add t, 7                    u = add t, f
//! ```
//!
//! A hash or a checksum is one long chain of such operations, and runs as fast as the chain is short.
//! The processor can load ahead, so what a block loads counts as early. What it receives counts as
//! late, since that is how one round of a loop depends on the one before.

use flint_cps as cps;

use super::Selector;
use crate::machine::{BinaryOp, Op, Source, Value, Width};

/// The delay of a value from outside the block. Each instruction adds one.
const RECEIVED: u16 = 8;
/// How many instructions back the inner operation may be. Its operands stay live meanwhile.
const WINDOW: usize = 12;

impl Selector<'_> {
    /// An associative and commutative operation on two operands.
    pub(super) fn regrouped(
        &mut self,
        op: BinaryOp,
        width: Width,
        operands: &[cps::Value],
    ) -> Source {
        for (inner, other) in [(operands[0], operands[1]), (operands[1], operands[0])] {
            let Some([early, late]) = self.parts(op, width, inner) else { continue };
            let other = self.operand(other);
            // A constant that comes last may become part of an address.
            let margin = if matches!(other, Source::Constant(_)) { 2 } else { 0 };
            if self.delay(late) > self.delay(early).max(self.delay(other)) + margin {
                let rest = self.binary(op, width, early, other);
                return self.binary(op, width, rest, late);
            }
        }
        self.binary(op, width, self.operand(operands[0]), self.operand(operands[1]))
    }

    /// The operands of a recent `op` whose result has no other use, with the later last.
    fn parts(&self, op: BinaryOp, width: Width, value: cps::Value) -> Option<[Source; 2]> {
        let source = self.operand(value);
        let (found, operands) = self.definition(source).filter(|_| self.is_used_once(value))?;
        let since = &self.function.instructions[self.facts(source).definition? as usize..];
        let is_recent = since.len() <= WINDOW && since.iter().all(|it| it.op.is_pure());
        (found == Op::Binary { op, width: width.at_least_32(), checked: false } && is_recent).then(
            || {
                let mut parts = [operands[0].source, operands[1].source];
                parts.sort_by_key(|&part| self.delay(part));
                parts
            },
        )
    }

    /// Notes the delay of the value that has just been defined.
    pub(super) fn note_delay(&mut self, value: Value) {
        let (op, operands) = self.definition(value.into()).expect("it has just been defined");
        if !matches!(op, Op::Load(_)) {
            let inputs = operands.iter().filter_map(|operand| operand.read());
            let latest = inputs.map(|input| self.delay(input.into())).max();
            self.facts_mut(value).delay = latest.unwrap_or(RECEIVED).min(u16::MAX / 2) + 1;
        }
    }

    fn delay(&self, source: Source) -> u16 {
        let facts = self.facts(source);
        match source {
            Source::Value(_) if facts.definition >= Some(self.block_start) => facts.delay,
            Source::Value(_) => RECEIVED,
            _ => 0,
        }
    }
}
