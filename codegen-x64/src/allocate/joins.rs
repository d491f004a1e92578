//! The state at the start of a block, and the moves that bring each edge into line with it.
//!
//! A join follows its hot predecessors and ignores the cold ones, which therefore pay for their own
//! calls. A loop header looks ahead instead: whatever would be stored or loaded on every iteration
//! is stored or loaded once, before the loop.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::liveness::{DEAD, DETOUR, Liveness};
use super::moves::{self, Move};
use super::{Allocator, Location, State, Step, capacity, locate};
use crate::machine::{Block, ControlGraph, Function, Op, Role, Value};
use crate::register::{Class, Register, Registers};

/// What the hot blocks of a loop, inner loops included, ask of the registers.
#[derive(Clone, Copy, Default)]
pub(super) struct Loop {
    pressure: [u32; 2],
    calls: bool,
    /// The registers that divisions and shifts insist on.
    named: Registers,
    /// The state at the header, once it has been chosen.
    entry: State,
}

impl Loop {
    /// Describes each loop, under the index of its header.
    pub(super) fn summarize(
        function: &Function,
        graph: &ControlGraph,
        liveness: &Liveness,
    ) -> HashMap<usize, Self> {
        let mut loops = HashMap::<usize, Self>::new();
        for &block in graph.order.iter().rev() {
            let Some(header) = graph.loops.innermost(block) else { continue };
            let summary = loops.entry(header.index()).or_default();
            if !graph.is_cold(block) {
                summary.include(Self::of_block(function, block, liveness));
            }
            if let Some(outer) = graph.loops.outer(header).filter(|_| block == header) {
                let inner = *summary;
                loops.entry(outer.index()).or_default().include(inner);
            }
        }
        loops
    }

    fn of_block(function: &Function, block: Block, liveness: &Liveness) -> Self {
        let mut summary = Self { pressure: liveness.pressure[block.index()], ..Self::default() };
        for instruction in &function.instructions[function.body(block)] {
            if instruction.op.is_call() || instruction.op == Op::Receive {
                summary.calls |= instruction.op.is_call();
                continue;
            }
            for operand in function.operands_of(instruction) {
                if let Role::ReadFrom(register) | Role::WriteTo(register) = operand.role {
                    summary.named.insert(register);
                }
            }
        }
        summary
    }

    fn include(&mut self, part: Self) {
        self.pressure = [0, 1].map(|class| self.pressure[class].max(part.pressure[class]));
        self.calls |= part.calls;
        self.named |= part.named;
    }
}

/// A value that is live at the start of a block.
#[derive(Clone, Copy)]
struct Candidate {
    value: Value,
    distance: u32,
    is_parameter: bool,
    /// Where the model predecessor has it, or has the argument for it.
    register: Option<Register>,
    /// Whether its slot is to be current.
    stored: bool,
}

type Candidates = SmallVec<[Candidate; 16]>;

impl Allocator<'_> {
    /// Chooses the state at the start of `block`, and makes the forward edges conform to it.
    pub(super) fn enter(&mut self, block: Block) -> State {
        let graph = self.graph;
        let header = graph.loops.innermost(block);
        self.reserved = header.map_or(Registers::NONE, |h| self.loops[&h.index()].entry.occupied);
        match *graph.predecessors(block) {
            [] => return State::default(),
            [only] if self.function.parameters(block).next().is_none() => {
                let mut state = self.exits[only.index()].state;
                for register in state.occupied.iter() {
                    if self.is_dead(state.values[register.index()]) {
                        state.clear(register);
                    }
                }
                return state;
            }
            _ => {}
        }

        let forward =
            || graph.predecessors(block).iter().copied().filter(|&p| !graph.is_back_edge(p, block));
        let all_cold = forward().all(|from| graph.is_cold(from));
        let hot: SmallVec<[_; 4]> =
            forward().filter(|&from| all_cold || !graph.is_cold(from)).collect();
        let state = self.choose_state(block, &hot);
        if graph.loops.is_header(block) {
            self.loops.entry(block.index()).and_modify(|summary| summary.entry = state);
            self.reserved = state.occupied;
            for register in state.occupied.iter() {
                self.hints.pin(state.values[register.index()], register);
            }
        }
        for from in forward() {
            self.conform(from, block, &state);
        }
        state
    }

    /// Makes a back edge conform to its header.
    pub(super) fn close_loop(&mut self, latch: Block, header: Block) {
        let state = self.loops[&header.index()].entry;
        self.conform(latch, header, &state);
    }

    fn choose_state(&self, block: Block, hot: &[Block]) -> State {
        let exit = |from: &Block| &self.exits[from.index()].state;
        let fullness = |from: &&Block| {
            let state = exit(from);
            state.occupied.iter().filter(|r| !self.is_dead(state.values[r.index()])).count()
        };
        let model = hot.iter().max_by_key(fullness).expect("a block has a forward predecessor");

        // So a block has the frame if a resident value's definition dominates it.
        let framed = hot.iter().all(|from| exit(from).framed)
            || self.function.parameters(block).any(|parameter| self.resident.contains(parameter));
        let mut state = State { framed, ..State::default() };
        for class in Class::ALL {
            let mut candidates = self.candidates(block, *model, class);
            let live = candidates.len();
            let is_stored =
                |from, value| exit(from).find(value).is_none_or(|r| exit(from).stored.contains(r));
            let mut avoid = Registers::NONE;
            let mut store_invariants = false;
            if let Some(summary) = self.loops.get(&block.index()) {
                store_invariants = summary.select(&mut candidates, class);
                avoid = summary.named;
            } else {
                let is_everywhere = |value| hot.iter().all(|from| exit(from).find(value).is_some());
                candidates.retain(|c| {
                    c.is_parameter
                        || c.register.is_some() && (c.distance < DETOUR || is_everywhere(c.value))
                });
                candidates.sort_by_key(|candidate| candidate.distance);
                candidates.truncate(capacity(class));
            }
            for candidate in candidates.iter_mut().filter(|candidate| !candidate.is_parameter) {
                candidate.stored =
                    store_invariants || hot.iter().all(|from| is_stored(from, candidate.value));
            }
            self.seat(&candidates, class, avoid, &mut state);
            state.framed |= candidates.len() < live || !state.stored.is_empty();
        }
        state
    }

    fn candidates(&self, block: Block, model: Block, class: Class) -> Candidates {
        let function = self.function;
        let state = &self.exits[model.index()].state;
        let arguments = function.operands_of(function.terminator(model));
        let parameters =
            function.parameters(block).zip(arguments).map(|(value, argument)| Candidate {
                value,
                distance: self.liveness.parameter_use[value.index()],
                is_parameter: true,
                register: argument.read().and_then(|argument| state.find(argument)),
                stored: false,
            });
        let others =
            self.liveness.live_in[block.index()].iter().map(|&(value, distance)| Candidate {
                value,
                distance,
                is_parameter: false,
                register: state.find(value),
                stored: false,
            });
        others
            .chain(parameters)
            .filter(|c| c.distance != DEAD && function.class(c.value) == class)
            .collect()
    }

    /// Gives each candidate a register: the one that it has, if it can.
    fn seat(&self, candidates: &[Candidate], class: Class, avoid: Registers, state: &mut State) {
        let mut standing = Candidates::new();
        // A parameter that shares its register with a value from outside needs a copy in any case.
        let (others, parameters) = (
            candidates.iter().filter(|c| !c.is_parameter),
            candidates.iter().filter(|c| c.is_parameter),
        );
        for candidate in others.chain(parameters) {
            match candidate.register.filter(|&r| !(state.occupied | avoid).contains(r)) {
                Some(register) => state.put(register, candidate.value, candidate.stored),
                None => standing.push(*candidate),
            }
        }
        for Candidate { value, stored, .. } in standing {
            let free = class.registers() & !state.occupied;
            let register = self.pick(value, free & !avoid).or_else(|| self.pick(value, free));
            state.put(register.expect("no more candidates are kept than fit"), value, stored);
        }
    }

    /// Emits the moves on the edge from `from` to `to`. The values that count as live must be those
    /// that are live into `to`.
    fn conform(&mut self, from: Block, to: Block, target: &State) {
        let function = self.function;
        let super::Exit { state, position } = self.exits[from.index()];
        let mut unfilled = target.occupied;
        let arguments = function.operands_of(function.terminator(from));
        for (parameter, argument) in function.parameters(to).zip(arguments) {
            if self.liveness.parameter_use[parameter.index()] != DEAD
                || self.resident.contains(parameter)
            {
                let register = target.find(parameter);
                match register {
                    Some(register) => unfilled.remove(register),
                    None => self.slots.stored_at(parameter, position),
                }
                let to = locate(parameter.into(), |_| register);
                self.moves.push(Move {
                    to,
                    from: locate(argument.source, |value| state.find(value)),
                    kind: function.kind(parameter),
                });
            }
        }
        for register in unfilled.iter() {
            let value = target.values[register.index()];
            let from = locate(value.into(), |value| state.find(value));
            self.moves.push(Move {
                to: Location::Register(register),
                from,
                kind: function.kind(value),
            });
        }
        for register in (state.occupied & !state.stored).iter() {
            let value = state.values[register.index()];
            if !self.is_dead(value) && target.find(value).is_none_or(|r| target.stored.contains(r))
            {
                let (to, from) = (Location::Slot(value), Location::Register(register));
                self.moves.push(Move { to, from, kind: function.kind(value) });
                self.slots.stored_at(value, position);
            }
        }

        let steps = &mut self.output.steps;
        let first = steps.len();
        if target.framed && !state.framed {
            steps.push(Step::EnterFrame);
        }
        moves::sequence(&mut self.moves, steps);
        if state.framed && !target.framed {
            steps.push(Step::LeaveFrame);
        }
        self.output.blocks[from.index()][1] = first..steps.len();
    }
}

impl Loop {
    /// Keeps the candidates that should be in registers at the header. Returns whether the loop is
    /// likely to evict some, in which case the invariant ones are better stored before it.
    fn select(&self, candidates: &mut Candidates, class: Class) -> bool {
        let is_idle = |c: &Candidate| !c.is_parameter && c.distance >= DETOUR;
        let idle = candidates.iter().filter(|c| is_idle(c)).count();
        let busy = candidates.len() - idle;
        let needed = (self.pressure[class as usize] as usize).saturating_sub(idle).max(busy)
            + (self.named & class.registers()).len();

        let kept = if self.calls {
            busy
        } else if needed <= capacity(class) {
            busy + capacity(class) - needed
        } else {
            // An invariant that is left in its slot costs one memory operand and no store.
            let parameters = candidates.iter().filter(|c| c.is_parameter).count();
            busy.saturating_sub(needed - capacity(class)).max(parameters)
        };
        candidates.retain(|c| !is_idle(c) || c.register.is_some());
        candidates.sort_by_key(|c| (!c.is_parameter, c.distance));
        candidates.truncate(kept.min(capacity(class)));
        self.calls || needed > capacity(class)
    }
}
