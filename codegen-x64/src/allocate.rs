//! The register allocator: one forward walk over SSA.
//!
//! At every point, each live value is in at most one register, in its own slot, or in both. The
//! walk carries that [`State`] along, and changes it only when an instruction forces it to:
//!
//! - When registers run out, the value whose next use is furthest away gives way ([`liveness`]).
//! - A value is stored when it loses its register, and only if its slot is not current. So a call on
//!   a cold path stores on that path, and the edge back to the hot path reloads.
//! - A result takes the register that a later call, return or jump wants it in ([`hints`]).
//! - A block with one predecessor inherits its state. Any other chooses one, and the edges into it
//!   conform by parallel moves ([`joins`], [`moves`]).
//!
//! Whether the frame exists is part of the state. The first store makes it, and a join at which no
//! slot is in use need not have it, so frames are shrink-wrapped without a pass for that. The state
//! also names every physical copy of every live value, so the stack map of a safepoint is read off
//! it. Slots are shared afterwards ([`slots`]).
//!
//! Where very many values are live at once, most of them take no part in this ([`resident`]).

mod hints;
mod joins;
mod liveness;
mod moves;
mod resident;
mod sets;
mod slots;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use flint_abi::SlotSet;

use self::hints::Hints;
use self::joins::Loop;
use self::liveness::{CALL, DEAD, Liveness};
pub(crate) use self::moves::Move;
use self::resident::{CROWD, Resident};
use self::slots::Slots;
use crate::assembler::Memory;
use crate::machine::{
    Address, Base, Block, ControlGraph, Function, Instruction, Kind, Op, Role, Source, Value,
};
use crate::register::{
    ALLOCATION_POINTER, Class, RAX, RBX, RCX, RDI, RDX, RSI, Register, Registers,
};

/// Gives every operand of `function` a location.
pub(crate) fn allocate(function: &Function, graph: &ControlGraph) -> Allocation {
    allocate_around(function, graph, &Resident::new(function, graph, CROWD))
}

fn allocate_around(function: &Function, graph: &ControlGraph, resident: &Resident) -> Allocation {
    let liveness = Liveness::new(function, graph, resident);
    let mut allocator = Allocator {
        function,
        graph,
        hints: Hints::new(function, graph, &liveness),
        loops: Loop::summarize(function, graph, &liveness),
        liveness: &liveness,
        resident,
        slots: Slots::new(function.value_count()),
        state: State::default(),
        register_of: vec![None; function.value_count()],
        used_at: vec![NEVER; function.value_count()],
        live: Vec::new(),
        clock: 0,
        calls_ahead: 0,
        position: 0,
        reserved: Registers::NONE,
        exits: vec![Exit::default(); function.block_count()],
        moves: Vec::new(),
        output: Allocation {
            locations: vec![Location::Constant(0); function.operands.len()],
            steps: Vec::with_capacity(function.instructions.len() * 3 / 2),
            blocks: vec![[0..0, 0..0]; function.block_count()],
            starts_framed: vec![false; function.block_count()],
            ..Allocation::default()
        },
    };
    for &block in &graph.order {
        allocator.block(block);
    }
    let (slot_words, frame_words) = allocator.slots.pack(function, resident);
    Allocation { slot_words, frame_words, ..allocator.output }
}

/// Where an operand is when its instruction runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    Register(Register),
    /// The slot of this value.
    Slot(Value),
    Constant(i64),
    Code(u32),
    Memory(Memory),
}

impl Location {
    /// The register of an operand whose role asks for one.
    pub(crate) fn register(self) -> Register {
        match self {
            Self::Register(register) => register,
            _ => unreachable!("the operand's role asks for a register, not {self:?}"),
        }
    }
}

/// One thing to do, in a block or on the edge that leaves it.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// The instruction with this index. A jump has no step.
    Execute(u32),
    /// The same, for a safepoint.
    Safepoint(u32, Roots),
    /// It keeps the flags unless it comes from a constant.
    Move(Move),
    /// Keeps the flags.
    EnterFrame,
    LeaveFrame,
}

/// Where the live traced values are during a safepoint.
#[derive(Clone, Debug)]
pub(crate) struct Roots {
    /// The index of the safepoint.
    pub(crate) instruction: u32,
    pub(crate) framed: bool,
    pub(crate) registers: Registers,
    pub(crate) resident: Option<Arc<SlotSet>>,
    slots: Range<u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Allocation {
    /// The location of each operand, except those of jumps.
    pub(crate) locations: Vec<Location>,
    pub(crate) frame_words: u32,
    /// For each block, whether the frame has been entered by its start.
    pub(crate) starts_framed: Vec<bool>,
    steps: Vec<Step>,
    /// The steps of each block, then those of its outgoing edge.
    blocks: Vec<[Range<usize>; 2]>,
    slot_words: Vec<u32>,
    root_slots: Vec<Value>,
}

impl Allocation {
    pub(crate) fn steps(&self, block: Block) -> impl Iterator<Item = &Step> {
        self.blocks[block.index()].iter().flat_map(|range| &self.steps[range.clone()])
    }

    /// The word of the frame that is the slot of `value`.
    pub(crate) fn slot_word(&self, value: Value) -> u32 {
        self.slot_words[value.index()]
    }

    /// The words of the frame that are roots, apart from the resident ones.
    pub(crate) fn root_words(&self, roots: &Roots) -> impl Iterator<Item = u32> {
        let values = &self.root_slots[roots.slots.start as usize..roots.slots.end as usize];
        values.iter().map(|&value| self.slot_word(value))
    }
}

/// What the registers hold. Every other live value is in its slot.
#[derive(Clone, Copy, Default)]
struct State {
    values: [Value; Register::COUNT],
    occupied: Registers,
    /// The occupied registers whose value is in its slot too.
    stored: Registers,
    framed: bool,
}

impl State {
    fn find(&self, value: Value) -> Option<Register> {
        self.occupied.iter().find(|register| self.values[register.index()] == value)
    }

    fn put(&mut self, register: Register, value: Value, stored: bool) {
        self.values[register.index()] = value;
        self.occupied.insert(register);
        if stored {
            self.stored.insert(register);
        }
    }

    fn clear(&mut self, register: Register) {
        self.occupied.remove(register);
        self.stored.remove(register);
    }
}

/// The end of a block that has been visited. A jump's arguments still have their registers.
#[derive(Clone, Copy, Default)]
struct Exit {
    state: State,
    position: u32,
}

/// The clock's reading at the next use of a dead value.
const NEVER: u64 = u64::MAX;

/// The registers to give to a value with no wish, best first: those whose 32-bit forms need no
/// prefix, but not the first arguments, and `rcx` late because shifts need it.
const PREFERRED: [Register; 6] = [RSI, RDX, RDI, RBX, RAX, RCX];

struct Allocator<'a> {
    function: &'a Function,
    graph: &'a ControlGraph,
    liveness: &'a Liveness,
    resident: &'a Resident,
    hints: Hints,
    loops: hashbrown::HashMap<usize, Loop>,
    slots: Slots,

    state: State,
    /// The inverse of `state`.
    register_of: Vec<Option<Register>>,
    /// The clock's reading at each value's next use.
    used_at: Vec<u64>,
    /// The live values, and some that died in this block.
    live: Vec<Value>,
    /// The distance from the start of the block.
    clock: u64,
    /// How many calls that change every register are still to come in the block.
    calls_ahead: usize,
    /// How many instructions have been visited.
    position: u32,
    /// The registers that the innermost loop's back edge must fill.
    reserved: Registers,

    exits: Vec<Exit>,
    moves: Vec<Move>,
    output: Allocation,
}

impl Allocator<'_> {
    fn block(&mut self, block: Block) {
        let (function, liveness) = (self.function, self.liveness);
        self.clock = 0;
        let body = function.instructions[function.body(block)].iter();
        self.calls_ahead =
            body.filter(|instruction| instruction.op.clobbers() == Registers::ALL).count();
        let parameters = function.parameters(block).map(|p| (p, liveness.parameter_use[p.index()]));
        for (value, distance) in parameters.chain(liveness.live_in[block.index()].iter().copied()) {
            self.set_next_use(value, distance);
            self.live.push(value);
        }
        self.state = self.enter(block);
        self.output.starts_framed[block.index()] = self.state.framed;
        for register in self.state.occupied.iter() {
            self.register_of[self.state.values[register.index()].index()] = Some(register);
        }

        let first_step = self.output.steps.len();
        function.body(block).for_each(|index| self.instruction(index));
        self.output.blocks[block.index()][0] = first_step..self.output.steps.len();
        self.exits[block.index()] = Exit { state: self.state, position: self.position };
        if let [header] = *function.successors(block)
            && self.graph.is_back_edge(block, header)
        {
            self.close_loop(block, header);
        }

        for value in self.live.drain(..) {
            if std::mem::replace(&mut self.used_at[value.index()], NEVER) != NEVER {
                self.slots.live_at(value, self.position);
            }
            self.register_of[value.index()] = None;
        }
    }

    fn instruction(&mut self, index: usize) {
        let instruction = &self.function.instructions[index];
        let operands = self.function.operands_of(instruction);
        self.position += 1;
        self.clock += liveness::length(instruction);

        // The registers that the instruction changes, those that it names, and those it reads now.
        let mut changed = instruction.op.clobbers();
        self.calls_ahead -= usize::from(changed == Registers::ALL);
        let (mut named, mut locked) = (Registers::NONE, Registers::NONE);
        for (place, operand) in instruction.operands().zip(operands) {
            if let Some(value) = operand.read() {
                self.set_next_use(value, self.liveness.next_use[place]);
                self.slots.live_at(value, self.position);
                self.register_of[value.index()].into_iter().for_each(|r| locked.insert(r));
            }
            match operand.role {
                Role::ReadFrom(register) => {
                    let (to, from) = (Location::Register(register), self.locate(operand.source));
                    self.output.locations[place] = to;
                    named.insert(register);
                    if to != from {
                        let kind =
                            operand.read().map_or(Kind::Integer, |it| self.function.kind(it));
                        self.moves.push(Move { to, from, kind });
                        changed.insert(register);
                    }
                }
                Role::WriteTo(register) => changed.insert(register),
                _ => {}
            }
        }
        if instruction.op == Op::Jump {
            return;
        }
        let taken = changed | named;

        self.vacate(instruction, changed, taken);
        let read_late = self.place_reads(instruction, taken, locked);
        if !self.moves.is_empty() {
            moves::sequence(&mut self.moves, &mut self.output.steps);
        }
        for value in operands.iter().filter_map(|operand| operand.read()) {
            self.release_if_dead(value);
        }
        let roots = instruction.op.is_safepoint().then(|| self.roots(index));
        self.place_results(instruction, taken | read_late);

        if self.state.framed && matches!(instruction.op, Op::Return | Op::TailCall(_)) {
            self.output.steps.push(Step::LeaveFrame);
        }
        match roots {
            Some(roots) => self.output.steps.push(Step::Safepoint(index as u32, roots)),
            None if instruction.op == Op::Receive => {}
            None => self.output.steps.push(Step::Execute(index as u32)),
        }
        for (place, operand) in instruction.operands().zip(operands) {
            if operand.written().is_some_and(|value| self.resident.contains(value)) {
                self.evict(self.output.locations[place].register());
            }
        }
    }

    /// Takes out of the `changed` registers whatever is needed after the fixed operands are in place.
    fn vacate(&mut self, instruction: &Instruction, changed: Registers, taken: Registers) {
        for register in (changed & self.state.occupied).iter() {
            let value = self.state.values[register.index()];
            let is_read = self.function.operands_of(instruction).iter().any(|operand| {
                operand.read() == Some(value) && !matches!(operand.role, Role::ReadFrom(_))
            });
            if self.is_dead(value) && !is_read {
                self.release(register);
                continue;
            }
            let free = register.class().registers() & !(self.state.occupied | taken);
            match self.pick(value, free).filter(|_| is_read || self.distance(value) < CALL) {
                Some(refuge) => {
                    let stored = self.state.stored.contains(register);
                    self.emit_move(value, Location::Register(refuge), Location::Register(register));
                    self.release(register);
                    self.assign(refuge, value, stored);
                }
                None => self.evict(register),
            }
        }
    }

    /// Locates the operands that may be read from any register. Returns those that are read late.
    fn place_reads(
        &mut self,
        instruction: &Instruction,
        taken: Registers,
        mut locked: Registers,
    ) -> Registers {
        let (mut read_late, mut memory, mut reads_end) = (Registers::NONE, None, 0);
        let operands = self.function.operands_of(instruction);
        for value in operands.iter().filter_map(|operand| operand.read()) {
            self.register_of[value.index()].into_iter().for_each(|r| locked.insert(r));
        }
        for (place, operand) in instruction.operands().zip(operands) {
            let (needs_register, is_late) = match operand.role {
                Role::Read => (true, false),
                Role::ReadLate => (true, true),
                Role::ReadAnywhere => (false, false),
                Role::ReadAnywhereLate => (false, true),
                Role::ReadFrom(_) | Role::Write | Role::WriteTo(_) => continue,
            };
            reads_end = place + 1;
            if let Source::Memory(address) = operand.source {
                memory = Some((place, address));
                continue;
            }
            if let Location::Slot(value) = self.locate(operand.source) {
                let allowed = self.function.class(value).registers() & !(taken | locked);
                let worth_loading = self.distance(value) < liveness::DETOUR
                    && (allowed & !self.state.occupied).len() > 1;
                if needs_register || worth_loading {
                    let register = self.claim(value, allowed);
                    self.emit_move(value, Location::Register(register), Location::Slot(value));
                    self.assign(register, value, true);
                    locked.insert(register);
                }
            }
            let location = self.locate(operand.source);
            if let (true, Location::Register(register)) = (is_late, location) {
                read_late.insert(register);
            }
            self.output.locations[place] = location;
        }
        if let Some((place, address)) = memory {
            let parts = &self.output.locations[reads_end - address.parts()..reads_end];
            self.output.locations[place] = Location::Memory(resolve(address, parts));
        }
        read_late
    }

    fn place_results(&mut self, instruction: &Instruction, forbidden: Registers) {
        let operands = self.function.operands_of(instruction);
        for (place, operand) in instruction.operands().zip(operands) {
            let Some(value) = operand.written() else { continue };
            self.set_next_use(value, self.liveness.next_use[place]);
            let register = match operand.role {
                Role::WriteTo(register) => register,
                _ => self.result_register(instruction, value, forbidden),
            };
            self.output.locations[place] = Location::Register(register);
            if self.resident.contains(value) {
                self.assign(register, value, false);
            } else if !self.is_dead(value) {
                self.assign(register, value, false);
                self.hints.placed(value, register);
                self.live.push(value);
            }
        }
    }

    /// The wish of the result if it can be met, or else the register of an operand that dies here.
    fn result_register(
        &mut self,
        instruction: &Instruction,
        value: Value,
        forbidden: Registers,
    ) -> Register {
        let allowed = self.function.class(value).registers() & !forbidden;
        if let Some(wish) = self.wish(value).filter(|&r| allowed.contains(r) && self.is_doomed(r)) {
            self.evict(wish);
        }
        let free = allowed & !self.state.occupied;
        let reads = &self.output.locations[instruction.operands()];
        let overwritable =
            reads[..instruction.op.overwritable_operands()].iter().filter_map(|read| {
                if let Location::Register(register) = *read { Some(register) } else { None }
            });
        let choice = self.wish(value).into_iter().chain(overwritable).find(|&r| free.contains(r));
        choice.unwrap_or_else(|| self.claim(value, allowed))
    }

    /// Whether a register's value is not needed before a call takes the register anyway, so that
    /// evicting it now costs nothing more.
    fn is_doomed(&self, register: Register) -> bool {
        self.state.occupied.contains(register)
            && self.distance(self.state.values[register.index()]) >= CALL
            && (self.calls_ahead > 0 || self.state.stored.contains(register))
    }

    /// A register among `allowed` for `value`, which is emptied if none is free.
    fn claim(&mut self, value: Value, allowed: Registers) -> Register {
        self.pick(value, allowed & !self.state.occupied).unwrap_or_else(|| {
            // A value that needs no store counts as twice as far away.
            let victim = allowed.iter().max_by_key(|&register| {
                let distance = u64::from(self.distance(self.state.values[register.index()]));
                (distance + 1) << u32::from(self.state.stored.contains(register))
            });
            let victim = victim.expect("an instruction leaves some register of each class alone");
            self.evict(victim);
            victim
        })
    }

    /// The best of the `free` registers for `value`.
    fn pick(&self, value: Value, free: Registers) -> Option<Register> {
        let best = |set: Registers| {
            PREFERRED.into_iter().find(|&r| set.contains(r)).or_else(|| set.iter().last())
        };
        let wish = self.wish(value).filter(|&register| free.contains(register));
        wish.or_else(|| best(free & !self.reserved)).or_else(|| best(free))
    }

    /// A value that must cross a call before its next use has no reason to be anywhere.
    fn wish(&self, value: Value) -> Option<Register> {
        self.hints.get(value).filter(|_| self.is_dead(value) || self.distance(value) < CALL)
    }

    fn roots(&mut self, instruction: usize) -> Roots {
        self.live.retain(|value| self.used_at[value.index()] != NEVER);
        let mut registers = Registers::NONE;
        let first = self.output.root_slots.len() as u32;
        for &value in self.live.iter().filter(|&&value| self.function.kind(value) == Kind::Traced) {
            let register = self.register_of[value.index()];
            register.into_iter().for_each(|register| registers.insert(register));
            if register.is_none_or(|register| self.state.stored.contains(register)) {
                self.output.root_slots.push(value);
            }
        }
        let slots = first..self.output.root_slots.len() as u32;
        Roots {
            framed: self.state.framed,
            registers,
            resident: self.resident.roots(instruction),
            instruction: instruction as u32,
            slots,
        }
    }

    fn evict(&mut self, register: Register) {
        if !self.state.stored.contains(register) {
            if !std::mem::replace(&mut self.state.framed, true) {
                self.output.steps.push(Step::EnterFrame);
            }
            let value = self.state.values[register.index()];
            self.emit_move(value, Location::Slot(value), Location::Register(register));
            self.slots.stored_at(value, self.position);
        }
        self.release(register);
    }

    fn assign(&mut self, register: Register, value: Value, stored: bool) {
        self.state.put(register, value, stored);
        self.register_of[value.index()] = Some(register);
    }

    fn release(&mut self, register: Register) {
        self.register_of[self.state.values[register.index()].index()] = None;
        self.state.clear(register);
    }

    fn release_if_dead(&mut self, value: Value) {
        if let Some(register) = self.register_of[value.index()].filter(|_| self.is_dead(value)) {
            self.release(register);
        }
    }

    fn emit_move(&mut self, value: Value, to: Location, from: Location) {
        self.output.steps.push(Step::Move(Move { to, from, kind: self.function.kind(value) }));
    }

    fn locate(&self, source: Source) -> Location {
        locate(source, |value| self.register_of[value.index()])
    }

    fn set_next_use(&mut self, value: Value, distance: u32) {
        self.used_at[value.index()] =
            if distance == DEAD { NEVER } else { self.clock + u64::from(distance) };
    }

    fn distance(&self, value: Value) -> u32 {
        self.used_at[value.index()].saturating_sub(self.clock).min(DEAD.into()) as u32
    }

    fn is_dead(&self, value: Value) -> bool {
        self.used_at[value.index()] == NEVER
    }
}

fn locate(source: Source, register_of: impl FnOnce(Value) -> Option<Register>) -> Location {
    match source {
        Source::Value(value) => {
            register_of(value).map_or(Location::Slot(value), Location::Register)
        }
        Source::Constant(bits) => Location::Constant(bits),
        Source::Code(function) => Location::Code(function),
        Source::Memory(_) => unreachable!("memory is located by its base and its index"),
    }
}

/// An address whose base and index are in `parts`.
fn resolve(address: Address, parts: &[Location]) -> Memory {
    let base = match address.base {
        Base::None => None,
        Base::Operand => Some(parts[0].register()),
        Base::AllocationPointer => Some(ALLOCATION_POINTER),
    };
    let index = address.index_shift.map(|shift| (parts[parts.len() - 1].register(), shift));
    Memory { base, index, displacement: address.displacement }
}

/// How many registers of a class can hold values.
fn capacity(class: Class) -> usize {
    class.registers().len()
}
