//! Decides where each top-level value lives.
//!
//! A value of bounded size may have a slot for good. Any other must stop being a root once no code
//! that can still run mentions it. Its *horizon* is the last time at which top-level code mentions
//! it, directly or through the functions that it names.
//!
//! - If the value can grow, as a lazy stream does, even a root that lasts for one call too many can
//!   cost any amount of memory. Functions capture it, as in the last case.
//! - If no function that escapes can get to the value, nothing uses it after its horizon. It gets a
//!   slot, which is cleared then: when the last top-level call that can reach it has returned.
//! - If one can, but the horizon comes with the last of the user's own work, the slot is never
//!   cleared: the value would have lived that long anyway. This is the usual case for the tables of
//!   a program that ends by calling its `main`.
//! - Otherwise only the collector can tell when it is dead, so functions capture it. If a later chunk
//!   needs it, a slot takes it there, and is cleared as soon as the last such closure is built.
//!
//! A binding that may [run again](reentry) gets no slot, and no slot is cleared that it may read.

use flint_ir::Primitive;
use hashbrown::HashSet;

use super::reentry;
use super::timeline::{Time, Timeline};
use crate::graph::{self, Lists};
use crate::nesting::{Definition, Global, Nesting};
use crate::{FunctionId, Operation, Program, Representation, Value, position};

/// An array of numbers whose size is a constant no greater than this counts as bounded.
const SMALL_SEQUENCE_BYTES: i64 = 1 << 16;

/// Where a variable's value lives, unless it proves to be a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    /// It needs no slot: it is not top-level, or only its own chunk and closures have it.
    Local,
    /// In a slot, which is cleared after this time if there is one.
    Slot { until: Option<Time> },
    /// In closures. A slot takes it from chunk to chunk until this time.
    Captured { until: Time },
}

impl Home {
    pub fn event(self) -> &'static str {
        match self {
            Self::Slot { until: None } => "permanent slots",
            Self::Slot { .. } => "slots that are cleared",
            Self::Local | Self::Captured { .. } => "top-level values captured",
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Slot { until: None } => "gets a static slot: it is small, or needed to the end",
            Self::Slot { .. } => "gets a static slot until the last call that can reach it returns",
            Self::Local | Self::Captured { .. } => {
                "stays in closures: it can grow, or a function that escapes mentions it"
            }
        }
    }
}

pub(super) struct Homes<'a> {
    nesting: &'a Nesting,
    homes: Vec<Home>,
    /// Whether the variable is bound at most once, to something of bounded size.
    small: Vec<bool>,
}

impl<'a> Homes<'a> {
    pub fn new(program: &Program, nesting: &'a Nesting, timeline: &Timeline) -> Self {
        let mut uses = Uses::new(program, nesting);
        let reentry = reentry::earliest(program, timeline);
        program.functions.iter().for_each(|(owner, _)| uses.scan(owner, timeline, reentry));
        uses.watched.iter().for_each(|&global| uses.small[global as usize] = false);
        let pinned = uses.pinned();
        let grows = uses.growing();
        let relays = uses.relays();
        let horizons = uses.horizons();
        let is_users = |function: FunctionId| {
            !program[function].top_level && !program.sources.is_library(program[function].span)
        };
        let last_work = (0..nesting.count())
            .filter(|&global| nesting.function(global as Global).is_some_and(is_users))
            .fold(uses.last_loop, |last, global| last.max(horizons[global]));

        let captured =
            |global: usize| relays[global].map_or(Home::Local, |until| Home::Captured { until });
        let decide = |global: usize| match horizons[global] {
            _ if !(uses.once[global] && uses.shared[global]) => Home::Local,
            _ if uses.small[global] => Home::Slot { until: None },
            horizon if horizon >= reentry => Home::Slot { until: None },
            _ if grows[global] => captured(global),
            horizon if !pinned[global] => Home::Slot { until: Some(horizon) },
            horizon if horizon >= last_work && !uses.watched.contains(&(global as Global)) => {
                Home::Slot { until: None }
            }
            _ => captured(global),
        };
        Self { nesting, homes: (0..nesting.count()).map(decide).collect(), small: uses.small }
    }

    pub fn of(&self, global: Global) -> Home {
        self.homes[global as usize]
    }

    /// Whether a ref or an exception's tag should be a static object.
    pub fn may_be_static(&self, cell: Global) -> bool {
        let escapes = self.nesting.escapes(cell);
        match self.of(cell) {
            // A ref that stays in one function does better as a variable.
            Home::Local => self.small[cell as usize] && escapes,
            // Clearing it is sound only if every use is in plain sight.
            Home::Slot { until } => until.is_none() || !escapes,
            Home::Captured { .. } => false,
        }
    }
}

/// What mentions what, and when. A function is known by the variable that is bound to it.
struct Uses<'a> {
    program: &'a Program,
    nesting: &'a Nesting,
    once: Vec<bool>,
    small: Vec<bool>,
    /// Whether the variable is free in some function.
    shared: Vec<bool>,
    /// From each function to its free variables and the functions that it defines.
    code: Vec<(Global, Global)>,
    /// From each top-level record to its fields.
    data: Vec<(Global, Global)>,
    /// Each mention by top-level code, with when any code that it starts runs, and when it happens.
    mentions: Vec<(Time, Time, Global)>,
    /// The targets of weak pointers, whose death the program can see.
    watched: HashSet<Global>,
    /// The time of the last top-level loop of the user's.
    last_loop: Time,
}

impl<'a> Uses<'a> {
    fn new(program: &'a Program, nesting: &'a Nesting) -> Self {
        let [once, small, shared] = [(); 3].map(|()| vec![false; nesting.count()]);
        let (code, data, mentions, watched) = Default::default();
        Self { program, nesting, once, small, shared, code, data, mentions, watched, last_loop: 0 }
    }

    fn scan(&mut self, owner: FunctionId, timeline: &Timeline, reentry: Time) {
        let (function, nesting) = (&self.program[owner], self.nesting);
        let free = function.free.iter().map(|free| nesting.global(owner, free.local));
        free.clone().for_each(|global| self.shared[global as usize] = true);
        if let Some(definition) = nesting.definition(owner)
            && !function.top_level
        {
            self.code.extend(free.map(|global| (definition.closure, global)));
            if let Some(outer) = nesting.definition(definition.parent)
                && !self.program[definition.parent].top_level
            {
                self.code.push((outer.closure, definition.closure));
            }
        }
        for (continuation, moment) in function.continuations.values().zip(timeline.moments(owner)) {
            let mut mention = |value: Value| {
                let global = value.variable().map(|variable| nesting.global(owner, variable));
                self.mentions
                    .extend(global.map(|global| (moment.transfer, moment.statements, global)));
            };
            let is_once = !moment.in_loop && moment.statements < reentry;
            continuation.for_each_operand(&mut mention);
            continuation.bound().for_each(|variable| mention(variable.into()));
            for variable in continuation.bound() {
                let (global, declaration) = (nesting.global(owner, variable), function[variable]);
                if is_once {
                    self.once[global as usize] = true;
                    self.small[global as usize] = declaration.bounded;
                } else if moment.in_loop
                    && declaration.name.is_some()
                    && !self.program.sources.is_library(declaration.span)
                {
                    self.last_loop = self.last_loop.max(moment.statements);
                }
            }
            for statement in continuation.statements.iter().filter(|_| is_once) {
                let Some(result) = statement.result else { continue };
                let result = nesting.global(owner, result);
                match &statement.operation {
                    Operation::Allocate { record, .. } => {
                        let fields =
                            record.fields.iter().filter_map(|field| field.value.variable());
                        self.data
                            .extend(fields.map(|field| (result, nesting.global(owner, field))));
                    }
                    Operation::Primitive { primitive: Primitive::WeakNew, operands } => {
                        self.watched.extend(
                            operands[0].variable().map(|target| nesting.global(owner, target)),
                        );
                    }
                    &Operation::AllocateSequence { element, length: Value::Int(_, length) } => {
                        self.small[result as usize] = element != Representation::Traced
                            && length.saturating_mul(element.bytes().into())
                                <= SMALL_SEQUENCE_BYTES;
                    }
                    _ => {}
                }
            }
        }
    }

    /// What a function that escapes can get to.
    fn pinned(&self) -> Vec<bool> {
        let count = self.nesting.count();
        let code = Lists::group(count, &self.code);
        let mut pinned = vec![false; count];
        let mut pending: Vec<_> =
            (0..count as Global).filter(|&f| self.nesting.escapes(f)).collect();
        while let Some(function) = pending.pop() {
            let reached = code.of(function as usize).iter().copied();
            pending.extend(
                reached.filter(|&next| !std::mem::replace(&mut pinned[next as usize], true)),
            );
        }
        pinned
    }

    /// The top-level values that can grow, and the functions that would hold them.
    fn growing(&self) -> Vec<bool> {
        let grows = |global: usize| {
            self.once[global] && {
                let (owner, variable) = self.nesting.local(global as Global);
                self.nesting.function(global as Global).is_none()
                    && self.program[owner][variable].grows
            }
        };
        let mut growing: Vec<_> = (0..self.nesting.count()).map(grows).collect();
        graph::mark_sources(&mut growing, &self.code);
        growing
    }

    /// For each variable that a later chunk mentions or captures, the last time at which any does.
    fn relays(&self) -> Vec<Option<Time>> {
        let (program, nesting) = (self.program, self.nesting);
        let (mut first, mut last) = (vec![Time::MAX; nesting.count()], vec![0; nesting.count()]);
        for &(_, time, global) in &self.mentions {
            first[global as usize] = time.min(first[global as usize]);
            last[global as usize] = time.max(last[global as usize]);
        }
        let mut is_relayed = vec![false; nesting.count()];
        // The chunk around each function, and when it builds the closure that leads there.
        let mut origins: Vec<_> = program.functions.iter().map(|(id, _)| (id, 0)).collect();
        for &function in &nesting.outside_in {
            if let Some(Definition { parent, closure, .. }) = nesting.definition(function)
                && !program[function].top_level
            {
                origins[position(function)] = match program[parent].top_level {
                    true => (parent, first[closure as usize]),
                    false => origins[position(parent)],
                };
            }
            let (chunk, time) = origins[position(function)];
            for free in &program[function].free {
                let global = nesting.global(function, free.local) as usize;
                is_relayed[global] |= free.owner != chunk;
                last[global] = time.max(last[global]);
            }
        }
        is_relayed
            .into_iter()
            .zip(last)
            .map(|(is_relayed, last)| is_relayed.then_some(last))
            .collect()
    }

    /// Latest mentions first, so that the first to reach a variable settles its horizon.
    fn horizons(&mut self) -> Vec<Time> {
        let count = self.nesting.count();
        let edges = Lists::group(count, &[&self.code[..], &self.data].concat());
        let (mut horizons, mut expanded) = (vec![0; count], vec![false; count]);
        self.mentions.sort_unstable();
        let mut pending = Vec::new();
        for &(running, mentioned, global) in self.mentions.iter().rev() {
            horizons[global as usize] = mentioned.max(horizons[global as usize]);
            pending.push(global as usize);
            while let Some(global) = pending.pop() {
                if !std::mem::replace(&mut expanded[global], true) {
                    for next in edges.of(global).iter().map(|&next| next as usize) {
                        horizons[next] = running.max(horizons[next]);
                        pending.push(next);
                    }
                }
            }
        }
        horizons
    }
}
