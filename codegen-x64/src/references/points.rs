//! What the code from each point of one function mentions next.
//!
//! This reads the machine IR, because selection moves constants to their uses, past calls if need
//! be. So the instructions alone know where an address is last needed.

use std::ops::Range;

use flint_cps::{self as cps, Contents, Program, StaticId};

use crate::data::Addresses;
use crate::machine::{Address, Base, Callee, ControlGraph, Function, Instruction, Op, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// Another point of the same function.
    Point(u32),
    /// The entry of the function with this number.
    Function(u32),
    Static(StaticId),
}

/// The starts of a function's blocks, which have the blocks' numbers, and the points that follow
/// its safepoints. Point 0 is the entry.
pub(crate) struct Points {
    /// For each point, its part of `targets`.
    extents: Vec<Range<u32>>,
    targets: Vec<Target>,
    /// Each safepoint's instruction, in increasing order, with the point that follows it.
    safepoints: Vec<(u32, u32)>,
}

impl Points {
    pub(crate) fn new(
        program: &Program,
        addresses: &Addresses,
        source: &cps::Function,
        function: &Function,
        graph: &ControlGraph,
    ) -> Self {
        let statics = Statics::new(program, addresses, source);
        let extents = vec![0..0; function.block_count()];
        let mut points = Self { extents, targets: Vec::new(), safepoints: Vec::new() };
        let mut ahead = Vec::new();
        for &block in &graph.order {
            ahead.extend(
                function.successors(block).iter().map(|it| Target::Point(it.index() as u32)),
            );
            for index in function.body(block).rev() {
                let instruction = &function.instructions[index];
                if instruction.op.is_safepoint() {
                    let point = points.gather(&mut ahead);
                    points.safepoints.push((index as u32, point));
                }
                mentions(function, instruction, &statics, &mut ahead);
            }
            points.extents[block.index()] = points.store(&mut ahead);
        }
        points.safepoints.sort_unstable();
        points
    }

    pub(super) fn count(&self) -> usize {
        self.extents.len()
    }

    pub(super) fn targets(&self, point: usize) -> &[Target] {
        &self.targets[self.extents[point].start as usize..self.extents[point].end as usize]
    }

    /// The point at which the program goes on after a safepoint.
    pub(super) fn after(&self, instruction: u32) -> usize {
        let found = self.safepoints.binary_search_by_key(&instruction, |&(index, _)| index);
        self.safepoints[found.expect("only a safepoint has a stack map")].1 as usize
    }

    /// Replaces `targets` by one point that leads to them all.
    fn gather(&mut self, targets: &mut Vec<Target>) -> u32 {
        if let [Target::Point(point)] = targets[..] {
            return point;
        }
        let (point, extent) = (self.extents.len() as u32, self.store(targets));
        self.extents.push(extent);
        targets.push(Target::Point(point));
        point
    }

    fn store(&mut self, targets: &mut Vec<Target>) -> Range<u32> {
        let start = self.targets.len() as u32;
        self.targets.append(targets);
        start..self.targets.len() as u32
    }
}

/// Adds what an instruction may run or read. Storing into a static does not need what it held.
fn mentions(
    function: &Function,
    instruction: &Instruction,
    statics: &Statics,
    to: &mut Vec<Target>,
) {
    let mut operands = function.operands_of(instruction);
    match instruction.op {
        Op::Call(Callee::Function(callee))
        | Op::Invoke(Callee::Function(callee))
        | Op::TailCall(Callee::Function(callee)) => to.push(Target::Function(callee)),
        Op::Trap { exception, .. } => to.extend(statics.at(exception.into())),
        Op::Store(_) | Op::StoreWithBarrier { .. } => operands = &operands[1..],
        _ => {}
    }
    to.extend(operands.iter().filter_map(|operand| match operand.source {
        Source::Code(function) => Some(Target::Function(function)),
        Source::Constant(bits) => statics.at(bits),
        Source::Memory(Address { base: Base::None, displacement, .. }) => {
            statics.at(displacement.into())
        }
        Source::Memory(_) | Source::Value(_) => None,
    }));
}

/// The records and slots that a function names, by address. No other number is taken for one.
struct Statics(Vec<(Range<u32>, StaticId)>);

impl Statics {
    fn new(program: &Program, addresses: &Addresses, function: &cps::Function) -> Self {
        let mut named = Vec::new();
        for continuation in function.continuations.values() {
            continuation.for_each_operand(|value| {
                if let cps::Value::Static { object, .. } = value
                    && let Contents::Record(_) | Contents::Slot(_) = program[object].contents
                {
                    named.push((addresses.extent(program, object), object));
                }
            });
        }
        named.sort_unstable_by_key(|(extent, _)| extent.start);
        Self(named)
    }

    fn at(&self, address: i64) -> Option<Target> {
        let address = u32::try_from(address).ok()?;
        let (extent, object) =
            self.0[..self.0.partition_point(|it| it.0.start <= address)].last()?;
        extent.contains(&address).then_some(Target::Static(*object))
    }
}
