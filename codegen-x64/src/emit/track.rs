//! A fact that changes along a function's code, noted before the code has offsets.

use crate::assembler::{Assembler, Assembly, Label};

pub(super) struct Track<T>(Vec<(Label, T)>);

impl<T: Copy + PartialEq> Track<T> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    /// What holds for the next instruction.
    pub(super) fn current(&self) -> Option<T> {
        self.0.last().map(|&(_, fact)| fact)
    }

    /// Makes `fact` hold from the next instruction on.
    pub(super) fn note(&mut self, assembler: &mut Assembler, fact: T) {
        if self.current() != Some(fact) {
            self.0.push((assembler.here(), fact));
        }
    }

    /// Each offset at which the `meaning` of the fact changes, in increasing order.
    pub(super) fn resolve<U: PartialEq>(
        self,
        assembly: &Assembly,
        meaning: impl Fn(T) -> U,
    ) -> Vec<(u32, U)> {
        let mut changes: Vec<(u32, U)> = Vec::with_capacity(self.0.len());
        for (label, fact) in self.0 {
            let (offset, fact) = (assembly.offset(label), meaning(fact));
            // An instruction may have taken no bytes.
            changes.pop_if(|last| last.0 == offset);
            if changes.last().is_none_or(|last| last.1 != fact) {
                changes.push((offset, fact));
            }
        }
        changes
    }
}
