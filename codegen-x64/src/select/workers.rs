//! What a program needs once it has several workers: polls, atomic updates, and loans to C.
//!
//! A collection waits for every worker, so each must reach a safepoint soon. Any long computation goes
//! round a loop or makes calls. So each loop starts with a poll, and a function makes one before its
//! first call, unless a heap check has come first. A loop that allocates gets its heap check there
//! instead, and so pays nothing.

use flint_abi::ARGUMENTS;
use flint_cps::{
    self as cps, ContinuationId, ForeignArgument, Operation, Representation, Table, position,
};
use flint_ir::Name;
use flint_ir::Primitive::{ForeignAdopt, ForeignExport, ForeignExpose};

use super::memory::Place;
use super::{Selector, kind, width};
use crate::machine::{Kind, Op, Operand, Role, Source, Width};
use crate::register::RAX;
use crate::{Error, HeapChecks};

pub(super) struct Polls {
    /// What each continuation starts with.
    starts: Table<ContinuationId, Start>,
    /// Whether every path from the function's entry to this point has had a poll or a heap check.
    pub is_made: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    /// It is no loop's header. `is_made` holds of every edge into it that has been seen.
    Plain {
        is_made: bool,
    },
    Poll,
    HeapCheck,
}

impl Polls {
    pub fn new(function: &cps::Function) -> Self {
        let mut starts = Table::new(&function.continuations, Start::Plain { is_made: true });
        let (has_vectors, mut last_allocation) = (function.has_vectors(), None);
        for (id, continuation) in function.continuations.iter() {
            let mut operations = continuation.statements.iter().map(|it| &it.operation);
            if !continuation.cold && operations.any(|it| matches!(it, Operation::Allocate { .. })) {
                last_allocation = Some(position(id));
            }
            // A loop lies together, from its header to its last back edge.
            continuation.transfer.for_each_successor(|target| {
                if target <= id {
                    let allocates = !has_vectors && last_allocation >= Some(position(target));
                    starts[target] = if allocates { Start::HeapCheck } else { Start::Poll };
                }
            });
        }
        Self { starts, is_made: false }
    }

    pub fn note_edge(&mut self, target: ContinuationId) {
        if let Start::Plain { is_made } = &mut self.starts[target] {
            *is_made &= self.is_made;
        }
    }
}

/// Fails if a program that forks has what needs a single stack, or an address that no collection knows of.
pub(crate) fn check_forking(program: &cps::Program) -> Result<(), Error> {
    let blocks = program.functions.values().flat_map(|function| function.continuations.values());
    blocks.flat_map(|block| &block.statements).try_for_each(|statement| match statement.operation {
        Operation::Primitive { primitive, .. }
            if primitive.name().starts_with("control.")
                || matches!(primitive, ForeignExport | ForeignExpose | ForeignAdopt) =>
        {
            Err(Error::CannotFork { primitive, span: program.sources.users_place(statement.span) })
        }
        _ => Ok(()),
    })
}

/// Whether a C function always returns at once, so that others can afford to wait for it.
pub(super) fn is_brief(symbol: Name) -> bool {
    const BRIEF: &str = "__errno_location acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos \
        cosh erf erfc exp exp2 expm1 floor fma fmax fmin fmod frexp htonl htons hypot ldexp lgamma log \
        log10 log1p log2 modf nearbyint nextafter pow remainder rint round sin sinh sqrt tan tanh \
        tgamma trunc";
    let symbol = symbol.as_str();
    BRIEF.split(' ').any(|brief| matches!(symbol.strip_prefix(brief), Some("" | "f")))
}

impl Selector<'_> {
    /// Starts the block of a continuation.
    pub(super) fn poll_at_start(&mut self, id: ContinuationId) {
        let Some(polls) = &mut self.polls else { return };
        polls.is_made = polls.starts[id] == Start::Plain { is_made: true };
        match polls.starts[id] {
            Start::Plain { .. } => {}
            Start::HeapCheck if self.checks == HeapChecks::Merged => self.reserve(8),
            Start::HeapCheck | Start::Poll => self.poll_before_call(),
        }
    }

    pub(super) fn poll_before_call(&mut self) {
        if let Some(polls) = self.polls.as_mut().filter(|polls| !polls.is_made) {
            polls.is_made = true;
            self.function.push(Op::HeapCheck { bytes: 0 }, []);
        }
    }

    /// The operands are a ref, or an array and an index, and then the old value and the new.
    pub(super) fn compare_and_swap(
        &mut self,
        operands: &[cps::Value],
        held: Representation,
    ) -> Source {
        let (address, values) = match *operands {
            [cell, old, new] => (cps::Address::field(cell, 0), [old, new]),
            [array, index, old, new] => {
                (cps::Address::element(array, index, held.bytes() as u8), [old, new])
            }
            _ => unreachable!("the checker has counted the operands"),
        };
        let bits = if held == Representation::Traced { Kind::Traced } else { Kind::Integer };
        let [old, new] = values.map(|value| self.copy(bits, self.operand(value)));
        let mut operands: Vec<_> =
            self.place(address).operands(Some(Operand::new(new, Role::Read))).collect();
        operands.insert(1, Operand::new(old, Role::ReadFrom(RAX)));
        let found = self.function.new_value(bits);
        operands.push(Operand::new(found, Role::WriteTo(RAX)));
        let barrier = bits == Kind::Traced;
        self.function.push(Op::CompareAndSwap { width: width(held), barrier }, operands);
        if kind(held) == bits { found.into() } else { self.copy(kind(held), found.into()) }
    }

    /// Lists the objects among a C function's arguments in the overflow area, from the word `first` on.
    /// Gives their number.
    pub(super) fn lend(&mut self, arguments: &[ForeignArgument], first: u32) -> u16 {
        let mut next = first;
        for &ForeignArgument { value, .. } in arguments {
            if self.source.representation(value) == Representation::Traced {
                self.store_bits(
                    Place::absolute(ARGUMENTS + 8 * next),
                    Width::W64,
                    self.operand(value),
                );
                next += 1;
            }
        }
        self.overflow_words = self.overflow_words.max(next);
        (next - first) as u16
    }
}
