//! Finds where a region begins and ends.
//!
//! A variable *holds* a region if it may reach an object that the region's end would free. From what
//! the region is for, each path is followed to the first point where no such variable is live. All the
//! paths into a join must agree, so one that needs the region keeps it open on the others, and if some
//! have not passed its beginning, that moves up. It also moves up to take in an object that is
//! written. A path that can only raise is not followed.

use std::collections::BTreeMap;

use crate::optimise::{in_flight, is_mark};
use crate::{
    Continuation, ContinuationId, Dominators, Function, Liveness, Predecessors, RegionKind,
    Statement, Table, Transfer, Uses, Value, Variable, graph,
};

/// The search for a function's regions stops once it has looked at so many times its size.
const EFFORT: usize = 16;

/// A place in a function. One that dominates another is less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub label: ContinuationId,
    /// 0 for the parameters, and then the statements and the transfer.
    line: u32,
}

impl Position {
    /// Where the function's own parameters are bound.
    pub const START: Self = Self::head(Function::ENTRY);

    pub const fn head(label: ContinuationId) -> Self {
        Self { label, line: 0 }
    }

    /// That of a statement, or after the last of the transfer.
    pub fn before(label: ContinuationId, index: usize) -> Self {
        Self { label, line: index as u32 + 1 }
    }

    pub fn of_transfer(function: &Function, label: ContinuationId) -> Self {
        Self::before(label, function[label].statements.len())
    }

    /// Where each variable is bound.
    pub fn of_variables(function: &Function) -> Table<Variable, Self> {
        let mut births = Table::new(&function.variables, Self::START);
        for (label, continuation) in function.continuations.iter() {
            continuation.parameters.iter().for_each(|&it| births[it] = Self::head(label));
            for (index, statement) in continuation.statements.iter().enumerate() {
                statement.result.iter().for_each(|&it| births[it] = Self::before(label, index));
            }
        }
        births
    }

    /// How many statements of its continuation come before it.
    pub fn index(self) -> usize {
        self.line.saturating_sub(1) as usize
    }

    pub fn statement(self, function: &Function) -> Option<&Statement> {
        function[self.label].statements.get(self.line.checked_sub(1)? as usize)
    }
}

/// Why a region cannot end on some path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    Returned,
    Raised,
    /// It may be stored in what the function was given.
    InArgument,
    /// It may be stored in a top-level value, or given to an unknown function.
    Global,
    /// It outlives an iteration.
    Carried,
    TailCall,
    /// The code here may store a pointer in an object from before the region.
    Store(Position),
    TooComplex,
}

/// What a region needs.
pub(super) struct Request<'a> {
    pub kind: RegionKind,
    /// The statement, the call or the head of the loop that it is for.
    pub seed: Position,
    /// For each variable that can hold a region, the last beginning of one that it holds.
    pub holds: &'a Table<Variable, Option<Position>>,
    /// Each store, with the last beginning of a region that allows it, in order.
    pub writes: &'a [(Position, Position)],
    /// Whether a tail call may leave it.
    pub may_hand_over: bool,
}

pub(super) struct Extent {
    pub begin: Position,
    /// Each continuation that it has a part of, and its end there, if any.
    pub parts: BTreeMap<ContinuationId, Option<Position>>,
    /// Whether a tail call leaves it.
    pub hands_over: bool,
}

pub(super) struct Search<'a> {
    function: &'a Function,
    births: &'a Table<Variable, Position>,
    predecessors: &'a Predecessors,
    dominators: &'a Dominators,
    liveness: Liveness,
    /// For plain and for total regions, the continuations that need no end.
    is_doomed: [Table<ContinuationId, bool>; 2],
    is_in_flight: Table<ContinuationId, bool>,
    effort: usize,
}

enum Failure {
    Obstacle(Obstacle),
    /// A path that has not passed the beginning leads to this continuation.
    Joins(ContinuationId),
    /// The code at `store` may write to an object that a variable has from `since` on.
    Writes {
        store: Position,
        since: Position,
    },
}

impl From<Obstacle> for Failure {
    fn from(obstacle: Obstacle) -> Self {
        Self::Obstacle(obstacle)
    }
}

enum Task {
    /// The region is open where this continuation starts, or begins in it.
    Enter(ContinuationId),
    /// It is still open at the transfer.
    Cross(ContinuationId),
}

impl<'a> Search<'a> {
    /// Only the variables that `can_hold` accepts may hold a region.
    pub fn new(
        function: &'a Function,
        births: &'a Table<Variable, Position>,
        (predecessors, dominators): (&'a Predecessors, &'a Dominators),
        can_hold: impl Fn(Variable) -> bool,
    ) -> Option<Self> {
        let effort = EFFORT * function.size();
        let uses = Uses::new(function);
        let liveness = Liveness::within(function, predecessors, &uses, can_hold, effort)?;
        let raises = function.doomed();
        // An exception may be a result too, and only a plain region can end while it is on its way.
        let fails = graph::doomed(function, function.labels(), |label| {
            let Continuation { statements, transfer, cold, .. } = &function[label];
            match transfer {
                Transfer::Return(_) => Some(*cold || statements.iter().any(is_mark)),
                Transfer::TailCall(_) | Transfer::Unreachable => Some(raises[label]),
                _ => raises[label].then_some(true),
            }
        });
        let (is_doomed, is_in_flight) = ([raises, fails], in_flight(function));
        Some(Self {
            function,
            births,
            predecessors,
            dominators,
            liveness,
            is_doomed,
            is_in_flight,
            effort,
        })
    }

    pub fn extent(&mut self, request: &Request<'_>) -> Result<Extent, Obstacle> {
        if self.is_doomed[request.kind as usize][request.seed.label] {
            return Err(Obstacle::Raised);
        }
        let (mut begin, mut first_store) = (request.seed, None);
        loop {
            if begin == Position::head(begin.label) {
                let above =
                    self.dominators.parent(begin.label).expect("nothing leads to the entry");
                begin = Position::of_transfer(self.function, above);
            }
            begin = match self.spread(request, begin) {
                Ok(extent) => return Ok(extent),
                Err(Failure::Obstacle(obstacle)) => {
                    return Err(first_store.map_or(obstacle, Obstacle::Store));
                }
                Err(Failure::Joins(join)) => Position::head(join),
                Err(Failure::Writes { store, since }) => {
                    let store = *first_store.get_or_insert(store);
                    if since == Position::START
                        || !self.dominators.dominates(since.label, begin.label)
                    {
                        return Err(Obstacle::Store(store));
                    }
                    since
                }
            };
        }
    }

    fn spread(&mut self, request: &Request<'_>, begin: Position) -> Result<Extent, Failure> {
        let mut extent = Extent { begin, parts: BTreeMap::new(), hands_over: false };
        let mut tasks = vec![Task::Enter(request.seed.label)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter(label) if !extent.parts.contains_key(&label) => {
                    let end = self.first_end(request, begin, label)?;
                    self.check_writes(request, begin, label, end)?;
                    // Until its crossing, a continuation that has no end is given a false one.
                    extent.parts.insert(label, Some(end.unwrap_or(begin)));
                    if label != begin.label {
                        tasks.extend(self.predecessors.of(label).map(Task::Cross));
                    }
                    tasks.extend(end.is_none().then_some(Task::Cross(label)));
                }
                Task::Enter(_) => {}
                Task::Cross(label) => match extent.parts.get_mut(&label).map(Option::take) {
                    None => tasks.extend([Task::Cross(label), Task::Enter(label)]),
                    Some(None) => {}
                    Some(Some(_)) => {
                        self.check_writes(request, begin, label, None)?;
                        self.cross(request, &mut extent, label, &mut tasks)?;
                    }
                },
            }
        }
        let has_end = extent.hands_over || extent.parts.values().any(Option::is_some);
        if has_end { Ok(extent) } else { Err(Obstacle::Carried.into()) }
    }

    fn cross(
        &self,
        request: &Request<'_>,
        extent: &mut Extent,
        label: ContinuationId,
        tasks: &mut Vec<Task>,
    ) -> Result<(), Failure> {
        let transfer = &self.function[label].transfer;
        match transfer {
            Transfer::Return(_) => return Err(Obstacle::Returned.into()),
            Transfer::TailCall(_) if request.may_hand_over => extent.hands_over = true,
            Transfer::TailCall(_) => return Err(Obstacle::TailCall.into()),
            _ => {}
        }
        let (first, mut outcome) = (extent.begin.label, Ok(()));
        transfer.for_each_successor(|target| {
            if self.is_doomed[request.kind as usize][target] {
            } else if self.dominators.dominates(target, first) {
                outcome = Err(Obstacle::Carried.into());
            } else if self.dominators.dominates(first, target) {
                tasks.push(Task::Enter(target));
            } else {
                outcome = Err(Failure::Joins(target));
            }
        });
        outcome
    }

    /// The first position of a continuation, after the seed, at which nothing holds the region.
    fn first_end(
        &mut self,
        request: &Request<'_>,
        begin: Position,
        label: ContinuationId,
    ) -> Result<Option<Position>, Obstacle> {
        if self.effort == 0 {
            return Err(Obstacle::TooComplex);
        }
        let continuation = &self.function[label];
        let mut cost = 1 + continuation.statements.len();
        // Where the oldest holder that is still to be used is bound.
        let mut oldest = Position::of_transfer(self.function, label);
        let note = |oldest: &mut Position, value: Value| {
            if let Some(holder) = value.variable().filter(|&it| request.holds[it] >= Some(begin)) {
                *oldest = self.births[holder].min(*oldest);
            }
        };
        continuation.transfer.for_each_successor(|target| {
            let live = self.liveness.on_entry(target);
            cost += live.len() / 4;
            live.iter().for_each(|&variable| note(&mut oldest, variable.into()));
        });
        continuation.transfer.for_each_operand(|value| note(&mut oldest, value));
        let mut end = None;
        for index in (0..=continuation.statements.len()).rev() {
            let position = Position::before(label, index);
            if position <= begin || label == request.seed.label && position <= request.seed {
                break;
            }
            if let Some(statement) = continuation.statements.get(index) {
                statement.operation.for_each_operand(|value| note(&mut oldest, value));
            }
            end = Some(position).filter(|&position| position <= oldest).or(end);
        }
        self.effort = self.effort.saturating_sub(cost);
        // The end of a total region is a call, which would overwrite the frames of a backtrace.
        let is_in_flight = self.is_in_flight[label] || continuation.statements.iter().any(is_mark);
        Ok(end.filter(|_| request.kind == RegionKind::Plain || !is_in_flight))
    }

    /// Checks the stores of a continuation that come after `begin`, and before `end` if there is one.
    fn check_writes(
        &self,
        request: &Request<'_>,
        begin: Position,
        label: ContinuationId,
        end: Option<Position>,
    ) -> Result<(), Failure> {
        let from = begin.max(Position::head(label));
        let later = &request.writes[request.writes.partition_point(|&(at, _)| at < from)..];
        let mut inside = later
            .iter()
            .take_while(|&&(at, _)| at.label == label && end.is_none_or(|end| at < end));
        let forbidden = inside.find(|&&(_, since)| since < begin);
        forbidden.map_or(Ok(()), |&(store, since)| Err(Failure::Writes { store, since }))
    }
}
