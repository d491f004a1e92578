//! Equality and order of strings.

use super::Selector;
use crate::machine::{Condition, Kind, Op, Operand, Role, Source};
use crate::register::{RAX, RDX};

impl Selector<'_> {
    pub(super) fn string_equal(&mut self, left: Source, right: Source) -> Source {
        let operands = [left, right].map(|string| self.late_register(string));
        self.define(Op::StringEqual, Kind::Integer, operands);
        self.define(Op::Set(Condition::Equal), Kind::Integer, [])
    }

    pub(super) fn string_compare(&mut self, left: Source, right: Source) -> Source {
        let operands = [left, right].map(|string| self.late_register(string));
        let temporaries = [RAX, RDX].map(|register| {
            Operand::new(self.function.new_value(Kind::Integer), Role::WriteTo(register))
        });
        self.function.push(Op::StringCompare, operands.into_iter().chain(temporaries));
        self.define(Op::SetOrder, Kind::Integer, [])
    }

    fn late_register(&mut self, source: Source) -> Operand {
        let is_value = matches!(source, Source::Value(_));
        Operand::new(
            if is_value { source } else { self.copy(Kind::Integer, source) },
            Role::ReadLate,
        )
    }
}
