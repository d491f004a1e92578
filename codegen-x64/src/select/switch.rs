//! Many-way choices: a binary search whose leaves are jump tables or short runs of comparisons.

use flint_abi::Header;
use flint_cps::{self as cps, ContinuationId, Key, Representation};
use flint_ir::IntWidth;

use super::{Selector, anywhere};
use crate::machine::{BinaryOp, Block, Condition, Op, Operand, Role, ShiftOp, Source, Width};

/// The most cases that are tried one after another.
const RUN_LIMIT: usize = 4;
/// The most entries that a table may have for each case.
const SPARSENESS_LIMIT: u64 = 5;

type Case = (i64, ContinuationId);

/// What all parts of one search share.
#[derive(Clone, Copy)]
struct Search {
    key: Source,
    width: Width,
    /// How many low bits all the cases have in common.
    constant_bits: u32,
    default: Option<Block>,
}

impl Selector<'_> {
    pub(super) fn switch(
        &mut self,
        scrutinee: cps::Value,
        key: Key,
        cases: &[Case],
        default: Option<ContinuationId>,
    ) {
        let is_unreachable = |id: ContinuationId| {
            self.source[id].is_bare_exit()
                && matches!(self.source[id].transfer, cps::Transfer::Unreachable)
        };
        let default = default.filter(|&default| !is_unreachable(default));
        let value = self.operand(scrutinee);

        let default_block = default.map(|_| self.function.new_block([]));
        let search = |key, width, constant_bits| Search {
            key,
            width,
            constant_bits,
            default: default_block,
        };
        match key {
            Key::Bits => {
                let is_immediate = self.source.representation(scrutinee) == Representation::Traced;
                self.search(search(value, self.width_of(scrutinee), is_immediate.into()), cases);
            }
            Key::PointerTag => {
                self.pointer_tags(value, cases, default_block, 2);
            }
            Key::HeaderTag => {
                let place = self.place(cps::Address::field(scrutinee, Header::TAG_OFFSET));
                let tag = self.load(place, Representation::Int(IntWidth::W16));
                self.search(search(tag, Width::W32, 0), cases);
            }
        }
        if let Some((default, block)) = default.zip(default_block) {
            self.block = block;
            self.leave_for(default);
        }
    }

    /// Closes the current block with a choice among tags that differ in their low `bits` alone. The
    /// bits are tested where they are, which needs no register.
    fn pointer_tags(&mut self, pointer: Source, cases: &[Case], default: Option<Block>, bits: u32) {
        match (cases, default) {
            ([], Some(default)) => self.jump_to_block(default, &[]),
            (&[(_, target)], _) if default.is_none() || bits == 0 => {
                self.fan_out(Op::Jump, [], &[target])
            }
            (&[(tag, target)], Some(default)) if bits == 2 => {
                let untagged =
                    self.binary(BinaryOp::Subtract, Width::W32, pointer, Source::Constant(2 * tag));
                let differs = self.test_bits(Width::W32, untagged, Source::Constant(6));
                let [other, same] = self.two_ways(differs);
                self.block = same;
                self.leave_for(target);
                self.block = other;
                self.jump_to_block(default, &[]);
            }
            _ => {
                let (clear, set) =
                    cases.split_at(cases.partition_point(|case| case.0 >> (bits - 1) & 1 == 0));
                if default.is_none() && (clear.is_empty() || set.is_empty()) {
                    return self.pointer_tags(pointer, cases, default, bits - 1);
                }
                let is_set = self.test_bits(Width::W32, pointer, Source::Constant(1 << bits));
                for (block, cases) in self.two_ways(is_set).into_iter().zip([set, clear]) {
                    self.block = block;
                    self.pointer_tags(pointer, cases, default, bits - 1);
                }
            }
        }
    }

    /// Closes the current block with a search among one or more cases.
    fn search(&mut self, search: Search, cases: &[Case]) {
        let span = cases[cases.len() - 1].0.abs_diff(cases[0].0) >> search.constant_bits;
        if cases.len() <= RUN_LIMIT {
            self.run(search, cases);
        } else if span < SPARSENESS_LIMIT * cases.len() as u64 {
            self.table(search, cases, span);
        } else {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let [above, below] =
                self.split(search.width, search.key, upper[0].0, Condition::GreaterOrEqual);
            self.block = below;
            self.search(search, lower);
            self.block = above;
            self.search(search, upper);
        }
    }

    fn run(&mut self, search: Search, cases: &[Case]) {
        for (place, &(number, target)) in cases.iter().enumerate() {
            if place + 1 == cases.len() && search.default.is_none() {
                // The block may hold the computation of the key, so the case gets one of its own.
                return self.fan_out(Op::Jump, [], &[target]);
            }
            let [equal, different] = self.split(search.width, search.key, number, Condition::Equal);
            self.block = equal;
            self.leave_for(target);
            self.block = different;
        }
        search.default.into_iter().for_each(|default| self.jump_to_block(default, &[]));
    }

    fn table(&mut self, search: Search, cases: &[Case], span: u64) {
        let Search { key, width, constant_bits, default } = search;
        let lowest = cases[0].0;
        // An index that is one or two too large costs less than a subtraction.
        let origin = if (0..=2).contains(&(lowest >> constant_bits)) { 0 } else { lowest };
        let skipped = lowest.abs_diff(origin) >> constant_bits;
        let index = self.binary(BinaryOp::Subtract, width, key, Source::Constant(origin));
        let index = self.extend(width, false, index);
        let index = self.shift_by(ShiftOp::Right, Width::W64, index, constant_bits);
        if let Some(default) = default {
            let [outside, inside] =
                self.split(Width::W64, index, (skipped + span) as i64, Condition::Above);
            self.block = outside;
            self.jump_to_block(default, &[]);
            self.block = inside;
        }

        let entries: Vec<_> = (0..=skipped + span).map(|_| self.function.new_block([])).collect();
        self.terminate(Op::Table, [Operand::new(index, Role::Read)], &entries);
        let mut cases = cases.iter().peekable();
        for (entry, block) in (0..).zip(entries) {
            self.block = block;
            match (cases.next_if(|case| case.0.abs_diff(origin) >> constant_bits == entry), default)
            {
                (Some(&(_, target)), _) => self.leave_for(target),
                (None, Some(default)) => self.jump_to_block(default, &[]),
                (None, None) => self.terminate(Op::Halt, [], &[]),
            }
        }
    }

    /// Closes the block with a comparison. Returns the blocks for when it holds and when it fails.
    pub(super) fn split(
        &mut self,
        width: Width,
        key: Source,
        bound: i64,
        condition: Condition,
    ) -> [Block; 2] {
        self.function.push(Op::Compare(width), [anywhere(key), anywhere(Source::Constant(bound))]);
        self.two_ways(condition)
    }

    pub(super) fn two_ways(&mut self, condition: Condition) -> [Block; 2] {
        let sides = [(); 2].map(|()| self.function.new_block([]));
        self.terminate(Op::Branch(condition), [], &sides);
        sides
    }
}
