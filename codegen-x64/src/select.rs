//! Instruction selection: from a CPS function to the machine IR.
//!
//! Continuations are visited in their own order, so every operand has been selected before its
//! users. A user can therefore look at the instruction that defines its operand and fold it in, as an
//! addressing mode, a memory operand or a rotation; what is then unused is swept away at the end.
//!
//! Machine blocks are longer than continuations. A call with no handler stays inside a block, and
//! so does a check that can only raise a static exception to the caller: it becomes a *trap*, which
//! needs no registers and no frame.

mod arithmetic;
mod branch;
mod call;
mod divide;
mod memory;
mod region;
mod regroup;
mod string;
mod switch;
mod vector;
mod workers;

use flint_abi::{Entry, FORKS_WANTED, Header, INTERRUPTS, IS_SHARED};
use flint_cps::{
    self as cps, ContinuationId, Operation, Representation, Statement, Table, Transfer, position,
};
use flint_ir::{Primitive, Span};

use self::memory::{Heap, Place};
pub(crate) use self::workers::check_forking;
use crate::HeapChecks;
use crate::data::Addresses;
use crate::machine::{
    BinaryOp, Block, Callee, Function, Kind, Op, Operand, Role, Source, Value, Width,
};
use crate::register::RAX;

/// Returns the machine function, and how many words of the overflow area it uses.
pub(crate) fn select(
    source: &cps::Function,
    addresses: &Addresses,
    processor: crate::Processor,
    checks: HeapChecks,
) -> (Function, u32) {
    let mut selector = Selector::new(source, addresses, checks);
    selector.function.processor = processor;
    selector.function.has_workers = addresses.forks;
    selector.block = selector.function.new_block([]);
    selector.function.set_site(source.sites().next().unwrap_or(source.span));
    selector.receive_arguments();
    selector.chain(cps::Function::ENTRY);
    for (id, _) in source.continuations.iter() {
        let Label { block: Some(block), room, .. } = selector.labels[id] else {
            continue;
        };
        selector.block = block;
        selector.heap = Heap::with_room(room);
        selector.function.set_site(selector.labels[id].site);
        selector.receive_parameters(id);
        selector.poll_at_start(id);
        selector.chain(id);
    }
    selector.function.tidy();
    (selector.function, selector.overflow_words)
}

/// What is known about a continuation.
#[derive(Clone, Copy)]
struct Label {
    /// The block that it starts, unless it is in the middle of one.
    block: Option<Block>,
    edges: u32,
    /// How many bytes can be allocated there without a heap check, by every edge seen so far.
    room: u32,
    /// Whether its parameters arrive from a call, and not as those of its block.
    follows_call: bool,
    /// Its first site, or else that of the transfer which first leads to it.
    site: Span,
}

/// How a variable is used.
#[derive(Clone, Copy)]
struct Uses {
    count: u32,
    only_jumps: bool,
}

/// What is known about a machine value.
#[derive(Clone, Copy)]
struct Facts {
    /// The index of the instruction that defines it.
    definition: Option<u32>,
    /// All its bits above this width are zero.
    unsigned_in: Width,
    /// All its bits above this width are copies of the sign.
    signed_in: Width,
    /// How long after the start of its block it is [ready](regroup).
    delay: u16,
}

impl Facts {
    const NONE: Self =
        Self { definition: None, unsigned_in: Width::W64, signed_in: Width::W64, delay: 0 };
}

struct Selector<'a> {
    source: &'a cps::Function,
    addresses: &'a Addresses,
    function: Function,
    /// The block that is being built.
    block: Block,
    /// The index of its first instruction.
    block_start: u32,
    labels: Table<ContinuationId, Label>,
    /// What each variable has become. Changes of width that need no code share one value.
    variables: Table<cps::Variable, Option<Source>>,
    uses: Table<cps::Variable, Uses>,
    facts: Vec<Facts>,
    heap: Heap,
    checks: HeapChecks,
    overflow_words: u32,
    /// Only in a program that forks.
    polls: Option<workers::Polls>,
    vector_ends: Option<Table<ContinuationId, Option<usize>>>,
}

impl<'a> Selector<'a> {
    fn new(source: &'a cps::Function, addresses: &'a Addresses, checks: HeapChecks) -> Self {
        let label =
            Label { block: None, edges: 0, room: u32::MAX, follows_call: false, site: Span::NONE };
        let mut labels = Table::new(&source.continuations, label);
        let mut uses = Table::new(&source.variables, Uses { count: 0, only_jumps: true });
        for (id, continuation) in source.continuations.iter() {
            let mut count = |value: cps::Value, is_jump: bool| {
                if let Some(uses) = value.variable().map(|variable| &mut uses[variable]) {
                    uses.count += 1;
                    uses.only_jumps &= is_jump;
                }
            };
            for statement in &continuation.statements {
                statement.operation.for_each_operand(|value| count(value, false));
            }
            let is_jump = matches!(continuation.transfer, Transfer::Jump { .. });
            continuation.transfer.for_each_operand(|value| count(value, is_jump));
            let own = continuation.sites().next().unwrap_or(labels[id].site);
            labels[id].site = own;
            continuation.transfer.for_each_successor(|target| {
                let label = &mut labels[target];
                label.site = label.site.or(continuation.span.or(own));
                label.edges += 1;
                if target <= id {
                    label.room = 0;
                }
            });
        }
        Self {
            source,
            addresses,
            function: Function::default(),
            block: Block::ENTRY,
            block_start: 0,
            labels,
            variables: Table::new(&source.variables, None),
            uses,
            facts: Vec::new(),
            heap: Heap::with_room(0),
            checks,
            overflow_words: 0,
            polls: addresses.forks.then(|| workers::Polls::new(source)),
            vector_ends: vector::ends(source),
        }
    }

    /// Selects a continuation, and those that follow it in the same block.
    fn chain(&mut self, first: ContinuationId) {
        let mut next = Some(first);
        while let Some(id) = next {
            let continuation = &self.source[id];
            let end = self.vector_ends.as_ref().and_then(|ends| ends[id]);
            let (before, after) = continuation.statements.split_at(end.unwrap_or(0));
            before.iter().for_each(|statement| self.statement(statement));
            if end.is_some() {
                self.function.push(Op::LeaveVectors, []);
            }
            after.iter().for_each(|statement| self.statement(statement));
            self.commit_allocations();
            self.function.set_site(continuation.span);
            next = self.transfer(id);
        }
    }

    fn statement(&mut self, Statement { result, operation, span }: &Statement) {
        self.function.set_site(*span);
        let representation = result.map(|result| self.source[result].representation);
        let wanted = || representation.expect("the operation has a result");
        let value = match *operation {
            Operation::Primitive { primitive, ref operands } => {
                match call::entry_for(primitive, self.source, operands, representation) {
                    Some(entry) => self.call_runtime_with(entry, operands, representation),
                    None => self.inline_primitive(primitive, operands, representation),
                }
            }
            Operation::Routine { routine, ref operands } => {
                self.call_runtime_with(call::entry_for_routine(routine), operands, representation)
            }
            Operation::Vector { operation, ref operands } => {
                Some(self.vector(operation, operands, wanted()))
            }
            Operation::Foreign { symbol, pure, ref arguments } => {
                self.call_foreign(symbol, pure, arguments, representation)
            }
            // An immediate means nothing to the collector, so it may be traced or not.
            Operation::Cast(value) => Some(self.operand(value)),
            Operation::Allocate { ref record, pointer_tag } => {
                Some(self.allocate_record(record, pointer_tag))
            }
            Operation::AllocateSequence { element, length } => {
                Some(self.allocate_sequence(Entry::SequenceNew, element, length))
            }
            Operation::Region(operation) => self.region(operation),
            Operation::Sibling { closure, offset } => {
                Some(self.displace(closure, offset, Kind::Traced))
            }
            Operation::Load { address, .. } => {
                let place = self.place(address);
                Some(self.load(place, wanted()))
            }
            Operation::Store { address, value, barrier } => {
                let place = self.place(address);
                self.store(place, value, barrier);
                None
            }
            Operation::Closure(_) => unreachable!("closure conversion leaves no nested function"),
        };
        if let Some((result, value)) = result.zip(value) {
            self.variables[result] = Some(value);
            if let Operation::Load { .. } = operation {
                self.note_if_length(result, value);
            }
        }
    }

    /// Selects a primitive that needs no call.
    fn inline_primitive(
        &mut self,
        primitive: Primitive,
        operands: &[cps::Value],
        result: Option<Representation>,
    ) -> Option<Source> {
        let foreign = &self.addresses.foreign;
        let place = match primitive {
            Primitive::ControlPending => Place::absolute(INTERRUPTS),
            Primitive::ForkWanted => Place::absolute(FORKS_WANTED),
            Primitive::ForkShared => Place::absolute(IS_SHARED),
            Primitive::RefCompareAndSwap | Primitive::ArrayCompareAndSwap => {
                return Some(self.compare_and_swap(operands, result?));
            }
            Primitive::WeakGet | Primitive::WeakHolds => {
                self.place(cps::Address::field(operands[0], 0))
            }
            Primitive::ForeignAddress => Place::absolute(foreign.import(foreign.name(operands[0]))),
            Primitive::ForeignDefine => return None,
            Primitive::ExceptionMark => {
                self.function.push(Op::Mark, []);
                return None;
            }
            Primitive::ForeignExport => {
                self.store(
                    Place::absolute(foreign.closure(foreign.name(operands[0]))),
                    operands[1],
                    true,
                );
                return None;
            }
            Primitive::WeakTouch => {
                self.function.push(Op::Touch, [anywhere(self.operand(operands[0]))]);
                return None;
            }
            Primitive::ForeignExpose | Primitive::ForeignAdopt => {
                return Some(self.copy(kind(result?), self.operand(operands[0])));
            }
            _ => return Some(self.arithmetic(primitive, operands, result?)),
        };
        Some(self.load(place, result?))
    }

    /// Returns the continuation with which the block goes on, unless it has been closed.
    fn transfer(&mut self, label: ContinuationId) -> Option<ContinuationId> {
        let transfer = &self.source[label].transfer;
        match *transfer {
            // A copy has this site, if the exit has none.
            Transfer::Jump { target, .. } if self.source[target].is_bare_exit() => {
                return Some(target);
            }
            Transfer::Jump { target, ref arguments } => {
                let is_join = self.labels[target].edges > 1;
                let arguments: Sources = arguments
                    .iter()
                    .map(
                        |&value| {
                            if is_join { self.late_argument(value) } else { self.operand(value) }
                        },
                    )
                    .collect();
                if !is_join {
                    self.bind(target, arguments);
                    return Some(target);
                }
                self.jump(target, &arguments);
            }
            Transfer::Branch { test, then, otherwise } => {
                return self.branch(test, then, otherwise);
            }
            Transfer::Checked { arithmetic, left, right, next, overflow } => {
                let (result, condition) = self.checked(arithmetic, left, right);
                self.bind(next, [result]);
                return self.fork(condition, overflow, next);
            }
            Transfer::Switch { .. }
                if let Some((test, then, otherwise)) = self.source.as_branch(label)
                    && self.choose(test, [then, otherwise]) => {}
            Transfer::Switch { scrutinee, key, ref cases, default } => {
                self.switch(scrutinee, key, cases, default)
            }
            Transfer::Call { ref call, next, handler } => return self.call(call, next, handler),
            Transfer::TailCall(ref call) => self.tail_call(call),
            Transfer::Return(ref results) => self.return_with(results),
            Transfer::Raise(exception) | Transfer::Reraise(exception) => {
                let is_new = matches!(transfer, Transfer::Raise(_));
                let exception = Operand::new(self.operand(exception), Role::ReadFrom(RAX));
                self.terminate(Op::Raise { is_new }, [exception], &[]);
            }
            Transfer::Unreachable => {
                self.function.push(Op::Call(Callee::Runtime(Entry::Unreachable)), []);
                self.terminate(Op::Halt, [], &[]);
            }
        }
        None
    }

    /// Closes the block with a jump to a continuation.
    fn jump(&mut self, target: ContinuationId, arguments: &[Source]) {
        let block = self.labels[target].block.unwrap_or_else(|| {
            let parameters = &self.source[target].parameters;
            let block = self
                .function
                .new_block(parameters.iter().map(|&p| kind(self.source[p].representation)));
            for (&parameter, value) in parameters.iter().zip(self.function.parameters(block)) {
                self.bind_parameter(parameter, value);
            }
            block
        });
        self.reach(target, block);
        self.jump_to_block(block, arguments);
    }

    fn jump_to_block(&mut self, block: Block, arguments: &[Source]) {
        self.terminate(
            Op::Jump,
            arguments.iter().map(|&a| Operand::new(a, Role::ReadAnywhere)),
            &[block],
        );
    }

    /// Closes the block with a terminator whose successors are continuations.
    fn fan_out(
        &mut self,
        op: Op,
        operands: impl IntoIterator<Item = Operand>,
        targets: &[ContinuationId],
    ) {
        let blocks: smallvec::SmallVec<[_; 2]> =
            targets.iter().map(|_| self.function.new_block([])).collect();
        self.terminate(op, operands, &blocks);
        for (&target, block) in targets.iter().zip(blocks) {
            self.block = block;
            self.leave_for(target);
        }
    }

    /// Makes the current block, which is empty, lead to a continuation that has no other edge into
    /// it. A bare exit may have, and is copied.
    fn leave_for(&mut self, target: ContinuationId) {
        if self.source[target].is_bare_exit() {
            self.chain(target);
        } else {
            self.reach(target, self.block);
        }
    }

    /// Notes an edge from here to `target`, which starts `block`.
    fn reach(&mut self, target: ContinuationId, block: Block) {
        let label = &mut self.labels[target];
        label.block = Some(block);
        label.room = label.room.min(self.heap.room());
        self.polls.iter_mut().for_each(|polls| polls.note_edge(target));
        if self.source[target].cold {
            self.function.mark_cold(block);
        }
    }

    fn terminate(
        &mut self,
        op: Op,
        operands: impl IntoIterator<Item = Operand>,
        successors: &[Block],
    ) {
        self.function.push(op, operands);
        self.function.close(self.block, successors);
        self.block_start = self.function.instructions.len() as u32;
    }

    /// Gives the parameters of a continuation their values.
    fn bind(&mut self, target: ContinuationId, values: impl IntoIterator<Item = Source>) {
        for (&parameter, value) in self.source[target].parameters.iter().zip(values) {
            self.variables[parameter] = Some(value);
        }
    }

    /// Binds a variable to a new value that was passed as an [`argument`](Self::argument).
    fn bind_parameter(&mut self, parameter: cps::Variable, value: Value) {
        self.variables[parameter] = Some(value.into());
        if self.source[parameter].representation == INT32 {
            self.known_unsigned(value.into(), Width::W32);
        }
        self.note_if_length(parameter, value.into());
    }

    /// A length fits 31 bits. The value must be new, since a fact holds wherever its value is used.
    fn note_if_length(&mut self, variable: cps::Variable, source: Source) {
        if let (true, Source::Value(value)) = (self.source[variable].is_length, source) {
            let facts = self.facts_mut(value);
            (facts.unsigned_in, facts.signed_in) = (Width::W32, Width::W32);
        }
    }

    /// An operand as it is passed to a join or a function, or returned. Nearly every instruction
    /// leaves zeros above a 32-bit result, so it costs little to promise them to the receiver.
    fn argument(&mut self, value: cps::Value) -> Source {
        match self.source.representation(value) {
            INT32 => self.extend(Width::W32, false, self.operand(value)),
            _ => self.operand(value),
        }
    }

    /// An argument of a jump. A loop often steps its counter before the last use of the old one, and
    /// would then need two registers and a move. So a step that only jumps use is taken here.
    fn late_argument(&mut self, value: cps::Value) -> Source {
        let is_only_passed = value.variable().is_some_and(|v| self.uses[v].only_jumps);
        match self.definition(self.operand(value)) {
            Some((Op::Binary { op: BinaryOp::Add, width, checked: false }, &[old, step, _]))
                if is_only_passed
                    && matches!(step.source, Source::Constant(_))
                    && width == self.width_of(value)
                    && !self.ends_life(self.operand(value), old.source) =>
            {
                self.binary(BinaryOp::Add, width, old.source, step.source)
            }
            _ => self.argument(value),
        }
    }

    /// Whether `new` is defined just before here, and nothing has read `old` since.
    fn ends_life(&self, new: Source, old: Source) -> bool {
        const NEAR: usize = 8;
        let start = self.facts(new).definition.map_or(0, |it| it as usize + 1);
        let since = &self.function.instructions[start..];
        let mut operands = since.iter().flat_map(|it| self.function.operands_of(it));
        since.len() <= NEAR && operands.all(|it| it.source != old)
    }

    fn operand(&self, value: cps::Value) -> Source {
        match value {
            cps::Value::Variable(variable) => {
                self.variables[variable].expect("a variable is bound before its uses")
            }
            cps::Value::Int(_, bits) | cps::Value::Immediate(bits) => Source::Constant(bits),
            cps::Value::Real(_, bits) => Source::Constant(bits as i64),
            cps::Value::Static { object, pointer_tag } => {
                Source::Constant(self.addresses.of_static(object, pointer_tag).into())
            }
            cps::Value::Code(function) => Source::Code(position(function) as u32),
            cps::Value::Infix(words) => Source::Constant(Header::infix(words).bits() as i64),
        }
    }

    fn width_of(&self, value: cps::Value) -> Width {
        width(self.source.representation(value))
    }

    fn is_used_once(&self, value: cps::Value) -> bool {
        value.variable().is_some_and(|variable| self.uses[variable].count == 1)
    }

    /// Adds an instruction with one result, in any register.
    fn define(
        &mut self,
        op: Op,
        kind: Kind,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Source {
        let result = self.function.new_value(kind);
        self.facts_mut(result).definition = Some(self.function.instructions.len() as u32);
        self.function.push(op, operands.into_iter().chain([Operand::new(result, Role::Write)]));
        self.note_delay(result);
        result.into()
    }

    /// The instruction that defines a value, with its operands.
    fn definition(&self, source: Source) -> Option<(Op, &[Operand])> {
        let instruction = &self.function.instructions[self.facts(source).definition? as usize];
        Some((instruction.op, self.function.operands_of(instruction)))
    }

    fn facts(&self, source: Source) -> Facts {
        match source {
            Source::Value(value) => self.facts.get(value.index()).copied().unwrap_or(Facts::NONE),
            _ => Facts::NONE,
        }
    }

    fn facts_mut(&mut self, value: Value) -> &mut Facts {
        self.facts.resize(self.function.value_count(), Facts::NONE);
        &mut self.facts[value.index()]
    }

    /// Notes that a new value has only zeros above `width`.
    fn known_unsigned(&mut self, source: Source, width: Width) -> Source {
        if let Source::Value(value) = source {
            let facts = self.facts_mut(value);
            facts.unsigned_in = facts.unsigned_in.min(width);
        }
        source
    }
}

const INT32: Representation = Representation::Int(flint_ir::IntWidth::W32);

type Sources = smallvec::SmallVec<[Source; 8]>;

fn anywhere(source: Source) -> Operand {
    Operand::new(source, Role::ReadAnywhere)
}

fn kind(representation: Representation) -> Kind {
    match representation {
        Representation::Traced => Kind::Traced,
        Representation::Int(_) => Kind::Integer,
        Representation::Real(_) => Kind::Real,
        Representation::Vector(_) => Kind::Vector,
    }
}

fn width(representation: Representation) -> Width {
    match representation.bytes() {
        1 => Width::W8,
        2 => Width::W16,
        4 => Width::W32,
        _ => Width::W64,
    }
}
