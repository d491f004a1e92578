//! Regions, as [the contract](flint_abi#regions) spells them out.

use flint_abi::{Entry, NEWEST_LARGE, REGION_CLOCK, REGION_THRESHOLD, REGION_TOP};
use flint_cps::{RegionKind, RegionOperation, Representation};

use super::memory::Place;
use super::{Selector, anywhere};
use crate::machine::{BinaryOp, Condition, Op, Source, Width};

impl Selector<'_> {
    pub(super) fn region(&mut self, operation: RegionOperation) -> Option<Source> {
        match operation {
            RegionOperation::Begin(RegionKind::Plain) => return Some(self.variable(REGION_TOP)),
            RegionOperation::Begin(RegionKind::Total) => return Some(self.time()),
            RegionOperation::Sequence { element, length, .. } => {
                return Some(self.allocate_sequence(Entry::RegionSequence, element, length));
            }
            RegionOperation::End { kind: RegionKind::Plain, region } => {
                self.store_bits(Place::absolute(REGION_TOP), Width::W64, self.operand(region));
            }
            RegionOperation::End { kind: RegionKind::Total, region } => {
                let (now, begun) = (self.time(), self.operand(region));
                let bytes = self.binary(BinaryOp::Subtract, Width::W64, now, begun);
                let test = (bytes, Condition::AboveOrEqual, REGION_THRESHOLD);
                self.call_if(test, Entry::RegionEnd, &[begun]);
            }
            RegionOperation::Adopt { value, .. } => {
                self.commit_allocations();
                let test = (self.operand(value), Condition::Equal, NEWEST_LARGE);
                self.call_if(test, Entry::RegionAdopt, &[]);
            }
        }
        None
    }

    /// Reads a field of the state block.
    fn variable(&mut self, address: u32) -> Source {
        self.load(Place::absolute(address), Representation::INT)
    }

    /// The time on the regions' clock.
    fn time(&mut self) -> Source {
        self.commit_allocations();
        let offset = self.variable(REGION_CLOCK);
        self.past_allocation_pointer(offset)
    }

    /// Calls the runtime, out of line, if a value compares so with a field of the state block.
    fn call_if(&mut self, test: (Source, Condition, u32), entry: Entry, operands: &[Source]) {
        let (value, condition, address) = test;
        let bound = self.variable(address);
        self.function.push(Op::Compare(Width::W64), [anywhere(value), anywhere(bound)]);
        let [rare, usual] = self.two_ways(condition);
        let join = self.function.new_block([]);
        self.block = usual;
        self.jump_to_block(join, &[]);
        self.block = rare;
        self.function.mark_cold(rare);
        self.call_runtime(entry, operands, None);
        self.jump_to_block(join, &[]);
        self.block = join;
    }
}
