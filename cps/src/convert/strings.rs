//! Equality of strings. A short literal is compared with constants, a piece at a time.

use flint_ir::{IntWidth, Primitive};

use super::Converter;
use crate::{
    Address, Comparison, Contents, ContinuationId, Mutability, Operation, Representation, Test,
    Transfer, Value,
};

impl Converter<'_> {
    /// Ends the current continuation with the test.
    pub(super) fn string_equal(
        &mut self,
        [left, right]: [Value; 2],
        then: ContinuationId,
        otherwise: ContinuationId,
    ) {
        match (self.short_literal(left), self.short_literal(right)) {
            (_, Some(literal)) => self.require_literal(left, &literal, otherwise),
            (Some(literal), _) => self.require_literal(right, &literal, otherwise),
            _ => self.require_equal_strings(left, right, then, otherwise),
        }
        self.emitter.end(Transfer::goto(then));
    }

    fn short_literal(&self, string: Value) -> Option<Box<[u8]>> {
        let Value::Static { object, .. } = string else { return None };
        match &self.statics[object].contents {
            Contents::String(bytes) if bytes.len() <= Primitive::SHORT_LITERAL => {
                Some(bytes.clone())
            }
            _ => None,
        }
    }

    /// Compares the widest piece that fits at the start, and another at the end. They may overlap.
    fn require_literal(&mut self, string: Value, literal: &[u8], otherwise: ContinuationId) {
        let length = self.length(string);
        self.require_equal(length, Value::int(literal.len() as i64), otherwise);
        let widths = [IntWidth::W64, IntWidth::W32, IntWidth::W16, IntWidth::W8];
        let size = |width: IntWidth| width.bits() as usize / 8;
        let Some(width) = widths.into_iter().find(|&it| size(it) <= literal.len()) else { return };
        let last = literal.len() - size(width);
        for start in [0].into_iter().chain((last > 0).then_some(last)) {
            let mut bytes = [0; 8];
            bytes[..size(width)].copy_from_slice(&literal[start..][..size(width)]);
            let wanted = Value::Int(width, width.signed(i64::from_le_bytes(bytes)));
            let piece = self.piece(string, start, width);
            self.require_equal(piece, wanted, otherwise);
        }
    }

    fn require_equal_strings(
        &mut self,
        left: Value,
        right: Value,
        then: ContinuationId,
        otherwise: ContinuationId,
    ) {
        let same = self.emitter.stub(Transfer::goto(then));
        self.emitter.leave_if_equal(left, right, same);
        let compare = Operation::primitive(Primitive::StringEqual, &[left, right]);
        let equal = self.emitter.emit(compare, Representation::INT);
        self.require_equal(equal, Value::int(1), otherwise);
    }

    fn piece(&mut self, string: Value, start: usize, width: IntWidth) -> Value {
        let address = Address::element(string, Value::int(start as i64), 1);
        let load = Operation::Load { address, mutability: Mutability::Immutable };
        self.emitter.emit(load, Representation::Int(width))
    }

    fn require_equal(&mut self, left: Value, right: Value, otherwise: ContinuationId) {
        let different = self.emitter.stub(Transfer::goto(otherwise));
        self.emitter.require(Test::Compare(Comparison::Equal, left, right), different);
    }
}
