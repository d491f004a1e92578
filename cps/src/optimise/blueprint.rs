//! The layout of a record that travels as its fields.

use flint_abi::{REGISTER_BUDGET, pointer_tag_offset};
use smallvec::SmallVec;

use super::fold::Folder;
use crate::{
    Address, ContinuationId, Field, Function, Mutability, Operation, Record, Representation,
    Statement, Value, Values, Variable,
};

/// What travels beside the fields where an immediate might have come instead. It is no immediate.
pub(super) const IS_RECORD: Value = Value::Immediate(0);

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Blueprint {
    words: u16,
    traced: u16,
    tag: u16,
    pointer_tag: u8,
    fields: SmallVec<[(u32, Representation); REGISTER_BUDGET]>,
}

impl Blueprint {
    /// The blueprint of a known record that is narrow and immutable, and no closure.
    pub fn of(folder: Folder<'_>, value: Value) -> Option<Self> {
        let (&Record { words, traced, tag, mutability, ref fields }, pointer_tag) =
            folder.record(value)?;
        let is_plain = mutability == Mutability::Immutable
            && fields.len() <= REGISTER_BUDGET
            && !fields.iter().any(|field| field.value.is_closure_part());
        is_plain.then(|| {
            let fields =
                fields.iter().map(|it| (it.offset, folder.function.representation(it.value)));
            Self { words, traced, tag, pointer_tag, fields: fields.collect() }
        })
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = Representation> {
        self.fields.iter().map(|&(_, held)| held)
    }

    /// Which field a load of such a record reads.
    pub fn position(&self, address: Address, held: Representation) -> Option<usize> {
        let offset =
            u32::try_from(address.offset.checked_add(pointer_tag_offset(self.pointer_tag))?);
        let wanted = (offset.ok().filter(|_| address.index.is_none())?, held);
        self.fields.iter().position(|&field| field == wanted)
    }

    pub fn allocate(&self, parts: &[Variable]) -> Operation {
        let Self { words, traced, tag, pointer_tag, .. } = *self;
        let field = |(&(offset, _), &part): (_, &Variable)| Field { offset, value: part.into() };
        let fields = self.fields.iter().zip(parts).map(field).collect();
        let record = Record { words, traced, tag, mutability: Mutability::Immutable, fields };
        Operation::Allocate { record, pointer_tag }
    }

    /// Loads each field at the end of `label`, and adds it to `parts`.
    pub fn take_apart(
        &self,
        function: &mut Function,
        label: ContinuationId,
        whole: Value,
        parts: &mut Values,
    ) {
        for &(offset, held) in &self.fields {
            let part = function.temporary(held);
            let load =
                Operation::select(whole, offset as i32 - pointer_tag_offset(self.pointer_tag));
            function[label].statements.push(Statement::bind(part, load));
            parts.push(part.into());
        }
    }
}
