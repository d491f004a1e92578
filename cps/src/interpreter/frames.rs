//! The rest of the computation: frames that hold exactly what their functions still need.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::HashMap;

use super::heap::{Object, ObjectId};
use super::word::Word;
use super::{Machine, Step};
use crate::nesting::Nesting;
use crate::{
    ContinuationId, Free, Function, FunctionId, Liveness, Operation, Predecessors, Program, Table,
    Uses, Value, Variable, position,
};

/// A statement or, after the last, the transfer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Point {
    pub function: FunctionId,
    pub label: ContinuationId,
    pub index: u32,
}

impl Point {
    pub fn entry(function: FunctionId) -> Self {
        Self { function, label: Function::ENTRY, index: 0 }
    }

    pub fn next(self) -> Self {
        Self { index: self.index + 1, ..self }
    }
}

/// Where a function returns to.
#[derive(Clone, Copy)]
pub(super) enum Rest {
    Frame(ObjectId),
    End,
    Abandoned,
}

/// A function that has stopped at a call or a capture. A frame never changes, so continuations share
/// it.
pub(super) struct Frame {
    pub point: Point,
    pub below: Rest,
    variables: Rc<[Variable]>,
    pub words: Box<[Word]>,
}

impl Machine<'_, '_> {
    /// The rest of the computation, after the current statement or call.
    pub(super) fn freeze(&mut self) -> ObjectId {
        let statement = self.function[self.point.label].statements.get(self.point.index as usize);
        if let Some(result) = statement.and_then(|statement| statement.result) {
            self.registers[position(result)] = Word::NULL;
        }
        let variables = self.saves.live_at(self.point.next());
        let words = variables.iter().map(|&it| self.registers[position(it)]).collect();
        let frame = Frame { point: self.point, below: self.rest, variables, words };
        self.heap.allocate(Object::Frame(frame))
    }

    /// Goes back to the point at which a frame was made.
    pub(super) fn thaw(&mut self, frame: ObjectId) {
        let Frame { point, below, variables, words } = self.heap.frame(frame);
        for (&variable, &word) in variables.iter().zip(words) {
            self.registers[position(variable)] = word;
        }
        (self.function, self.point, self.rest) = (&self.program[point.function], *point, *below);
    }

    /// Makes the capture that gave `continuation` give it again.
    pub(super) fn resume(&mut self, continuation: Word) -> Step {
        let (Some(frame), Some(Object::Frame(_))) =
            (continuation.object(), self.heap.at(continuation))
        else {
            return self.heap.mistaken(continuation, "a continuation");
        };
        self.thaw(frame);
        let capture = &self.function[self.point.label].statements[self.point.index as usize];
        self.bind(capture.result.expect("a capture has a result"), continuation)?;
        self.point.index += 1;
        self.tick()
    }
}

/// The variables that are live at each point, found when they are first asked for.
pub(super) struct Saves<'a> {
    program: &'a Program,
    liveness: Table<FunctionId, Option<Liveness>>,
    known: HashMap<Point, Rc<[Variable]>>,
}

impl<'a> Saves<'a> {
    pub fn new(program: &'a Program) -> Self {
        let liveness = program.functions.values().map(|_| None).collect();
        Self { program, liveness, known: HashMap::new() }
    }

    /// Those that are bound before a point, and read at it or later. It may be just past a transfer.
    pub fn live_at(&mut self, point: Point) -> Rc<[Variable]> {
        let (program, function) = (self.program, &self.program[point.function]);
        Rc::clone(self.known.entry(point).or_insert_with(|| {
            let liveness = self.liveness[point.function].get_or_insert_with(|| {
                let uses = Uses::with_captures(function, |nested| &program[nested].free);
                Liveness::new(function, &Predecessors::new(function), &uses)
            });
            let (continuation, mut live) = (&function[point.label], BTreeSet::new());
            continuation.transfer.for_each_successor(|next| live.extend(liveness.on_entry(next)));
            if let Some(statements) = continuation.statements.get(point.index as usize..) {
                let mut read = |value: Value| live.extend(value.variable());
                continuation.transfer.for_each_operand(&mut read);
                for statement in statements {
                    statement.operation.for_each_operand(&mut read);
                    if let Operation::Closure(nested) = statement.operation {
                        program[nested].free.iter().for_each(|free| read(free.variable.into()));
                    }
                }
                for result in statements.iter().filter_map(|statement| statement.result) {
                    live.remove(&result);
                }
            }
            live.into_iter().collect::<Rc<[Variable]>>()
        }))
    }
}

/// The same program, in which a function's free variables are all variables of the one that defines
/// it. So each function also has those that it only hands on.
pub(super) fn with_flat_closures(program: &Program) -> Cow<'_, Program> {
    if program.is_closed() {
        return Cow::Borrowed(program);
    }
    let nesting = Nesting::new(program);
    let needs = nesting.free_variables(program);
    let (mut flat, mut locals) = (program.clone(), HashMap::new());
    for &id in &nesting.outside_in {
        let Some(parent) = nesting.definition(id).map(|it| it.parent) else { continue };
        let mut wanted: Vec<_> =
            program[id].free.iter().map(|it| (nesting.global(id, it.local), it.local)).collect();
        locals.extend(wanted.iter().map(|&(global, local)| ((id, global), local)));
        for &global in &needs[id] {
            locals.entry((id, global)).or_insert_with(|| {
                let (owner, variable) = nesting.local(global);
                let local = flat[id].variables.alloc(program[owner][variable]);
                wanted.push((global, local));
                local
            });
        }
        let from_parent = |(global, local)| match nesting.local(global) {
            (owner, variable) if owner == parent => Free { local, owner, variable },
            _ => Free { local, owner: parent, variable: locals[&(parent, global)] },
        };
        flat[id].free = wanted.into_iter().map(from_parent).collect();
    }
    Cow::Owned(flat)
}
