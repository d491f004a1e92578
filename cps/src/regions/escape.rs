//! Finds which objects may point to which, and which are written.
//!
//! This is Steensgaard's analysis. Values that may be the same object form a *class*, and all that the
//! objects of a class point to is one other class, its *contents*. [`GLOBAL`] is its own contents, and
//! has whatever static data, the runtime or an unknown function can reach.
//!
//! Callees come first. Each leaves a [`Summary`], the few classes that its callers can see, and each
//! call gets its own copy of that. Only functions that call each other share classes. So the cost is
//! nearly linear.

use std::cell::OnceCell;
use std::convert::identity;
use std::iter::successors;

use flint_ir::Primitive;
use smallvec::{SmallVec, smallvec};

use super::extent::Position;
use crate::graph::{self, Lists};
use crate::{
    Call, CallGraph, Contents, ContinuationId, Function, FunctionId, Operation, Program,
    Representation, Routine, Statement, StaticId, Table, Transfer, Value, Variable, id, position,
};

/// Classes further than this from a variable are merged, which bounds the size of a summary.
const DEPTH: usize = 5;

/// The most variables that are looked at to find where one has its object from.
const ORIGINS: usize = 24;

/// A sequence that is known to be no larger than this is of no interest.
const SHORT_BYTES: i64 = 1024;

pub(super) type Class = u32;

pub(super) const GLOBAL: Class = 0;

/// What is known about some object of a class.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Facts(u8);

impl Facts {
    /// It is allocated by the function, or by a callee.
    pub const FRESH: Self = Self(1);
    /// It is fresh, and is a long sequence or one of many that are linked.
    pub const BULKY: Self = Self(2 | 1);
    /// It is a fresh and long sequence.
    pub const LONG: Self = Self(4 | 2 | 1);
    /// It is given a pointer.
    const WRITTEN: Self = Self(8);

    fn include(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    contents: Option<Class>,
    facts: Facts,
}

/// The classes of a function, or of some that call each other.
#[derive(Default)]
pub(super) struct Classes {
    parents: Vec<Class>,
    nodes: Vec<Node>,
}

impl Classes {
    fn reset(&mut self) {
        self.parents.clear();
        self.nodes.clear();
        self.add(1);
        self.nodes[GLOBAL as usize].contents = Some(GLOBAL);
    }

    /// Gives the first of so many new classes.
    fn add(&mut self, count: usize) -> Class {
        let first = self.nodes.len() as Class;
        self.parents.extend(first..first + count as Class);
        self.nodes.resize(self.parents.len(), Node::default());
        first
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    fn find(&mut self, mut class: Class) -> Class {
        while self.parents[class as usize] != class {
            let parent = self.parents[class as usize];
            self.parents[class as usize] = self.parents[parent as usize];
            class = parent;
        }
        class
    }

    fn node(&mut self, class: Class) -> &mut Node {
        let class = self.find(class);
        &mut self.nodes[class as usize]
    }

    fn note(&mut self, class: Class, facts: Facts) {
        self.node(class).facts.0 |= facts.0;
    }

    fn contents(&mut self, class: Class) -> Class {
        self.node(class).contents.unwrap_or_else(|| {
            let contents = self.add(1);
            *self.node(class).contents.insert(contents)
        })
    }

    fn unite(&mut self, mut one: Class, mut other: Class) {
        loop {
            (one, other) = (self.find(one), self.find(other));
            if one == other {
                return;
            }
            let (kept, gone) = (one.min(other), one.max(other));
            self.parents[gone as usize] = kept;
            let Node { contents, facts } = self.nodes[gone as usize];
            self.note(kept, facts);
            let Some(contents) = contents else { return };
            (one, other) = (*self.nodes[kept as usize].contents.get_or_insert(contents), contents);
        }
    }

    /// Merges what lies more than [`DEPTH`] below a class. If the code `repeats`, fresh objects that
    /// may point to their like are taken to be many.
    fn settle(&mut self, mut class: Class, repeats: bool) {
        for _ in 0..DEPTH {
            let contents = self.node(class).contents;
            match contents {
                Some(contents) if self.find(contents) != self.find(class) => class = contents,
                _ => break,
            }
        }
        if let Some(contents) = self.node(class).contents {
            self.unite(class, contents);
            if repeats && self.node(class).facts.include(Facts::FRESH) {
                self.note(class, Facts::BULKY);
            }
        }
    }

    /// The name that a class has among those that it has been united with.
    pub fn name(&self, class: Class) -> Class {
        let parent = |&class: &Class| Some(self.parents[class as usize]).filter(|&it| it != class);
        successors(Some(class), parent).last().unwrap_or(class)
    }

    /// A class that has been settled, and those that it reaches.
    pub fn reached_from(&self, class: Class) -> impl Iterator<Item = Class> {
        successors(Some(self.name(class)), |&class| {
            Some(self.name(self.nodes[class as usize].contents?)).filter(|&next| next != class)
        })
    }

    pub fn has(&self, class: Class, facts: Facts) -> bool {
        self.nodes[self.name(class) as usize].facts.include(facts)
    }

    pub fn reaches(&self, class: Class, facts: Facts) -> bool {
        self.reached_from(class).any(|class| self.has(class, facts))
    }
}

/// What a call does with the objects that it is given.
#[derive(Clone, Default)]
pub(super) struct Summary {
    /// The classes that callers can see, of which the first is [`GLOBAL`].
    nodes: SmallVec<[Node; 4]>,
    /// Those of the closure, the parameters, the results and the exception, where these are pointers.
    ports: SmallVec<[Option<Class>; 6]>,
    /// The classes from this one on have only objects that the call allocates.
    first_fresh: Class,
    /// A bit for each of the first ports whose very object is given a pointer.
    written_ports: u32,
    /// Whether it may allocate in bulk.
    is_bulky: bool,
    /// Whether it may pass what it has allocated in bulk to a tail call, and so cannot free that.
    hands_over: bool,
    /// Whether it has something that a region could be for.
    pub is_promising: bool,
}

impl Summary {
    /// Whether it may give a pointer to an object that its caller knows nothing of.
    pub fn leaks(&self) -> bool {
        self.nodes[GLOBAL as usize].facts.include(Facts::WRITTEN)
    }

    /// The class of each result, of which there are so many.
    fn results(&self, count: usize) -> &[Option<Class>] {
        &self.ports[self.ports.len() - 1 - count..][..count]
    }

    /// Whether a total region around a call may have much to free. A callee cannot itself end one that
    /// it leaves by a tail call or by an exception.
    pub fn wants_total(&self, has_handler: bool) -> bool {
        !self.leaks() && (self.gives_bulk() || self.hands_over || has_handler && self.is_bulky)
    }

    /// Whether a result or an argument may come to reach what the call has allocated in bulk.
    pub fn gives_bulk(&self) -> bool {
        self.nodes.iter().any(|node| node.facts.include(Facts::BULKY))
    }

    /// Whether a result may be fresh.
    pub fn gives_fresh(&self, count: usize) -> bool {
        let is_fresh = |class: Class| self.nodes[class as usize].facts.include(Facts::FRESH);
        self.results(count).iter().any(|result| result.is_some_and(is_fresh))
    }

    /// For each result, whether it may be a long sequence, and is no object from before the call.
    pub fn gives_long(&self, count: usize) -> impl Iterator<Item = bool> {
        let is_long = |class: Class| {
            class >= self.first_fresh && self.nodes[class as usize].facts.include(Facts::LONG)
        };
        self.results(count).iter().map(move |result| result.is_some_and(is_long))
    }
}

pub(super) struct Summaries {
    /// Each is missing until its turn.
    functions: Table<FunctionId, Option<Summary>>,
    /// The statics from which the heap can be reached. The others count as numbers.
    is_root: Table<StaticId, bool>,
    /// Whether C can call the program.
    has_exports: bool,
}

impl Summaries {
    pub fn new(program: &Program, calls: &CallGraph, has_exports: bool) -> Self {
        let mut summaries = Self {
            functions: Table::new(&program.functions, None),
            is_root: roots(program),
            has_exports,
        };
        let callees = |caller| {
            calls.calls_in(id(caller)).iter().filter_map(|call| call.callee.known().map(position))
        };
        let mut classes = Classes::default();
        flint_ir::for_each_component(program.functions.len(), callees, |group| {
            classes.reset();
            let is_recursive = group.len() > 1 || callees(group[0]).any(|it| it == group[0]);
            let member = |&it| (id(it), Frame::new(&program.functions[id(it)], &mut classes));
            let mut group: SmallVec<[_; 1]> = group.iter().map(member).collect();
            group.sort_by_key(|&(id, _)| id);
            let shared = if is_recursive { &group[..] } else { &[] };
            let scan = |&(_, frame)| Scan::new(frame, &mut classes, &summaries, shared).run();
            let findings: SmallVec<[_; 1]> = group.iter().map(scan).collect();
            let repeats = is_recursive || findings.iter().any(|it| it.has_loop);
            let is_bulky = findings.iter().any(|it| it.is_bulky || repeats && it.allocates);
            let passed = findings.iter().flat_map(|it| it.passed_on.iter().copied());
            let ports = group.iter().flat_map(|(_, frame)| frame.ports().flatten());
            ports.chain(passed).for_each(|class| classes.settle(class, repeats));
            for ((id, frame), findings) in group.iter().zip(findings) {
                let mut passed = findings.passed_on.iter();
                summaries.functions[*id] = Some(Summary {
                    written_ports: findings.written_ports,
                    is_bulky,
                    hands_over: findings.hands_over
                        || passed.any(|&class| classes.reaches(class, Facts::BULKY)),
                    is_promising: findings.is_promising || findings.has_loop && findings.allocates,
                    ..frame.summarise(&classes)
                });
            }
        });
        summaries
    }

    pub fn of(&self, function: FunctionId) -> &Summary {
        self.functions[function].as_ref().expect("every function has had its turn")
    }

    /// The classes of one function, in which even its calls of itself have their own copies.
    pub fn analyse<'a>(&self, function: &'a Function) -> Analysis<'a> {
        let mut classes = Classes::default();
        classes.reset();
        let frame = Frame::new(function, &mut classes);
        let Findings { writes, births, .. } = Scan::new(frame, &mut classes, self, &[]).run();
        let variables = function.variables.iter().filter_map(|(it, _)| frame.of(it));
        variables.chain(frame.ports().flatten()).for_each(|class| classes.settle(class, false));
        for class in 0..classes.count() as Class {
            classes.parents[class as usize] = classes.find(class);
        }
        let births = births.into_inner().unwrap_or_else(|| Position::of_variables(function));
        Analysis { frame, classes, writes, births }
    }
}

fn roots(program: &Program) -> Table<StaticId, bool> {
    let mut holders = Vec::new();
    for (holder, object) in program.statics.iter() {
        let Contents::Record(record) = &object.contents else { continue };
        for field in &record.fields {
            if let Value::Static { object, .. } = field.value {
                holders.push((object, holder));
            }
        }
    }
    let holders = Lists::group(program.statics.len(), &holders);
    let mut is_root = program.statics.values().map(|it| it.contents.root_words() > 0).collect();
    graph::mark_sources(&mut is_root, |object| holders.of(object).iter().copied());
    is_root
}

pub(super) struct Analysis<'a> {
    pub frame: Frame<'a>,
    pub classes: Classes,
    /// Each store of a pointer, by the function or by a callee, in order.
    pub writes: Vec<(Position, Target)>,
    /// Where each variable is bound.
    pub births: Table<Variable, Position>,
}

/// The object that a store is into.
#[derive(Clone, Copy)]
pub(super) enum Target {
    /// One that no variable from before this position has.
    Since(Position),
    Among(Class),
}

/// Where a function's classes are: one for each variable, for each result and for the exception.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    function: &'a Function,
    first: Class,
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, classes: &mut Classes) -> Self {
        Self { function, first: classes.add(function.variables.len() + function.results.len() + 1) }
    }

    /// None for a number.
    pub fn of(self, variable: Variable) -> Option<Class> {
        let is_traced = self.function[variable].representation == Representation::Traced;
        is_traced.then(|| self.first + position(variable) as Class)
    }

    /// The closure, and then the parameters.
    fn received(self) -> impl Iterator<Item = Option<Variable>> {
        let parameters = self.function.parameters().iter().copied().map(Some);
        [self.function.closure].into_iter().chain(parameters)
    }

    pub fn inputs(self) -> impl Iterator<Item = Option<Class>> {
        self.received().map(move |variable| self.of(variable?))
    }

    pub fn results(self) -> impl Iterator<Item = Option<Class>> {
        let classes = self.first + self.function.variables.len() as Class..;
        let results = self.function.results.iter().zip(classes);
        results.map(|(&held, class)| (held == Representation::Traced).then_some(class))
    }

    pub fn exception(self) -> Class {
        self.first + (self.function.variables.len() + self.function.results.len()) as Class
    }

    fn ports(self) -> impl Iterator<Item = Option<Class>> {
        self.inputs().chain(self.results()).chain([Some(self.exception())])
    }

    /// Copies the classes that the ports reach.
    fn summarise(self, classes: &Classes) -> Summary {
        let mut summary = Summary { nodes: smallvec![classes.nodes[0]], ..Summary::default() };
        summary.nodes[0].contents = Some(GLOBAL);
        let mut copies = hashbrown::HashMap::new();
        let inputs = 1 + self.function.parameters().len();
        for (index, port) in self.ports().enumerate() {
            if index == inputs {
                summary.first_fresh = summary.nodes.len() as Class;
            }
            let mut copy = |class: Class| match class {
                GLOBAL => GLOBAL,
                _ => *copies.entry(class).or_insert_with(|| {
                    let Node { mut facts, contents } = classes.nodes[class as usize];
                    if index >= inputs {
                        facts.0 &= !Facts::WRITTEN.0;
                    }
                    let own = summary.nodes.len() as Class;
                    // The next class of the chain takes its place, unless this is its own contents.
                    summary.nodes.push(Node { facts, contents: contents.map(|_| own) });
                    own
                }),
            };
            let reached = port.into_iter().flat_map(|class| classes.reached_from(class));
            let chain: SmallVec<[Class; DEPTH + 1]> = reached.map(&mut copy).collect();
            for pair in chain.windows(2) {
                summary.nodes[pair[0] as usize].contents = Some(pair[1]);
            }
            summary.ports.push(chain.first().copied());
        }
        summary
    }
}

/// What a scan learns besides the classes.
#[derive(Default)]
struct Findings {
    writes: Vec<(Position, Target)>,
    births: OnceCell<Table<Variable, Position>>,
    written_ports: u32,
    /// What it passes to tail calls that leave its group.
    passed_on: SmallVec<[Class; 4]>,
    hands_over: bool,
    allocates: bool,
    has_loop: bool,
    /// Whether it has a sequence or a call that a region could be for.
    is_promising: bool,
    /// Whether it makes a long sequence, or calls what allocates in bulk.
    is_bulky: bool,
}

/// One walk over a function.
struct Scan<'a> {
    frame: Frame<'a>,
    classes: &'a mut Classes,
    summaries: &'a Summaries,
    /// If it is recursive, the functions that share its classes, in order.
    group: &'a [(FunctionId, Frame<'a>)],
    position: Position,
    origins: OnceCell<Origins>,
    findings: Findings,
}

impl<'a> Scan<'a> {
    fn new(
        frame: Frame<'a>,
        classes: &'a mut Classes,
        summaries: &'a Summaries,
        group: &'a [(FunctionId, Frame<'a>)],
    ) -> Self {
        let (position, origins) = (Position::START, OnceCell::new());
        Self { frame, classes, summaries, group, position, origins, findings: Findings::default() }
    }

    fn run(mut self) -> Findings {
        for (label, continuation) in self.frame.function.continuations.iter() {
            for (index, statement) in continuation.statements.iter().enumerate() {
                self.position = Position::before(label, index);
                self.statement(statement);
            }
            self.position = Position::before(label, continuation.statements.len());
            self.transfer(&continuation.transfer);
        }
        self.findings
    }

    fn class(&self, value: Value) -> Option<Class> {
        match value {
            Value::Variable(variable) => self.frame.of(variable),
            Value::Static { object, .. } => self.summaries.is_root[object].then_some(GLOBAL),
            _ => None,
        }
    }

    fn unite(&mut self, one: Option<Class>, other: Option<Class>) {
        if let Some((one, other)) = one.zip(other) {
            self.classes.unite(one, other);
        }
    }

    /// Notes that an object of one class may point to one of the other.
    fn hold(&mut self, holder: Option<Class>, held: Option<Class>) {
        if let Some((holder, held)) = holder.zip(held) {
            let contents = self.classes.contents(holder);
            self.classes.unite(contents, held);
        }
    }

    fn allocate(&mut self, result: Option<Class>, facts: Facts) {
        result.into_iter().for_each(|class| self.classes.note(class, facts));
    }

    fn statement(&mut self, Statement { result, operation, .. }: &Statement) {
        let result = result.and_then(|result| self.frame.of(result));
        match *operation {
            Operation::Allocate { ref record, .. } => {
                self.findings.allocates = true;
                self.allocate(result, Facts::FRESH);
                let traced = &record.fields[..record.traced.into()];
                traced.iter().for_each(|field| self.hold(result, self.class(field.value)));
            }
            Operation::AllocateSequence { element, length } => {
                let is_long = may_be_long(element, length);
                self.findings.allocates = true;
                self.findings.is_bulky |= is_long;
                self.findings.is_promising |= is_long;
                self.allocate(result, if is_long { Facts::LONG } else { Facts::FRESH });
            }
            Operation::Sibling { closure, .. } => self.unite(result, self.class(closure)),
            Operation::Load { address, .. } => self.hold(self.class(address.base), result),
            Operation::Store { address, value, barrier } => {
                self.hold(self.class(address.base), self.class(value));
                // The barrier is the collector's affair, and a store may do without one for its reasons.
                if barrier || self.class(value).is_some() {
                    self.write(address.base);
                }
            }
            Operation::Primitive { primitive: Primitive::ArrayCopy, ref operands } => {
                let source = self.class(operands[2]).map(|class| self.classes.contents(class));
                self.hold(self.class(operands[0]), source);
                self.write(operands[0]);
            }
            // An exception may travel as the last result. Nothing may write below the stack pointer
            // meanwhile, so like a fresh object it keeps total regions from ending.
            Operation::Primitive { primitive: Primitive::ExceptionMark, .. } => {
                self.allocate(self.frame.results().last().flatten(), Facts::FRESH);
            }
            Operation::Primitive { primitive, ref operands } if !keeps_operands(primitive) => {
                if result.is_some() {
                    self.allocate(result, Facts::FRESH);
                    operands.iter().for_each(|&operand| self.unite(result, self.class(operand)));
                }
            }
            // C can keep no pointer, since objects move, but it can run what the program exports.
            Operation::Foreign { pure, .. } if !pure && self.summaries.has_exports => {
                self.write_among(GLOBAL);
            }
            Operation::Primitive { .. } | Operation::Routine { routine: Routine::Share, .. } => {
                operation.for_each_operand(|value| self.unite(Some(GLOBAL), self.class(value)));
                self.unite(Some(GLOBAL), result);
                self.write_among(GLOBAL);
            }
            Operation::Foreign { .. }
            | Operation::Vector { .. }
            | Operation::Cast(_)
            | Operation::Routine {
                routine: Routine::SequenceFill | Routine::BigCompare | Routine::BigFitsInt,
                ..
            } => {}
            Operation::Closure(_) | Operation::Region(_) => {
                unreachable!("the program is closed, and has no regions yet")
            }
        }
    }

    fn transfer(&mut self, transfer: &Transfer) {
        let frame = self.frame;
        let parameters =
            |label: ContinuationId| frame.function[label].parameters.iter().map(|&it| frame.of(it));
        match *transfer {
            Transfer::Jump { target, ref arguments } => {
                self.findings.has_loop |= target <= self.position.label;
                parameters(target).zip(arguments).for_each(|(a, &b)| self.unite(a, self.class(b)));
            }
            Transfer::Return(ref results) => {
                frame.results().zip(results).for_each(|(a, &b)| self.unite(a, self.class(b)));
            }
            Transfer::Raise(exception) | Transfer::Reraise(exception) => {
                self.unite(Some(frame.exception()), self.class(exception));
            }
            Transfer::Call { ref call, next, handler } => {
                let caught = handler.and_then(|handler| parameters(handler).next().flatten());
                self.call(call, parameters(next), caught.unwrap_or(frame.exception()));
                if let Some(callee) = call.callee.known() {
                    let count = frame.function[next].parameters.len();
                    // What a function of the same group gives is not known yet.
                    self.findings.is_promising |= match &self.summaries.functions[callee] {
                        Some(it) => {
                            it.wants_total(handler.is_some()) || it.gives_long(count).any(identity)
                        }
                        None => parameters(next).any(|class| class.is_some()),
                    };
                }
            }
            Transfer::TailCall(ref call) => {
                self.call(call, frame.results(), frame.exception());
                if let Some(callee) = call.callee.known()
                    && let Some(summary) = &self.summaries.functions[callee]
                {
                    self.findings.hands_over |= summary.hands_over;
                    let variables = call.arguments.iter().filter_map(|it| it.variable());
                    self.findings.passed_on.extend(variables.filter_map(|it| frame.of(it)));
                }
            }
            Transfer::Branch { .. }
            | Transfer::Switch { .. }
            | Transfer::Checked { .. }
            | Transfer::Unreachable => {}
        }
    }

    fn call(&mut self, call: &Call, results: impl Iterator<Item = Option<Class>>, raised: Class) {
        let given = || [call.closure].into_iter().chain(call.arguments.iter().copied().map(Some));
        let inputs = given().map(|value| self.class(value?));
        let ports: SmallVec<[_; 8]> = inputs.chain(results).chain([Some(raised)]).collect();
        let count = ports.len() - call.arguments.len() - 2;
        let Some(callee) = call.callee.known() else {
            ports.into_iter().for_each(|port| self.unite(Some(GLOBAL), port));
            return self.write_among(GLOBAL);
        };
        let Some(summary) = &self.summaries.functions[callee] else {
            let index = self.group.binary_search_by_key(&callee, |&(id, _)| id);
            let (_, frame) = self.group[index.expect("a callee has had its turn, or shares it")];
            return ports.into_iter().zip(frame.ports()).for_each(|(a, b)| self.unite(a, b));
        };
        self.findings.is_bulky |= summary.is_bulky;
        self.findings.allocates |= summary.gives_fresh(count);
        let mut copies: SmallVec<[_; 8]> = smallvec![None; summary.nodes.len()];
        self.instantiate(summary, &mut copies, GLOBAL, GLOBAL);
        for (node, port) in summary.ports.iter().zip(ports) {
            if let Some((node, port)) = node.zip(port) {
                self.instantiate(summary, &mut copies, node, port);
            }
        }
        for (index, value) in given().take(u32::BITS as usize).enumerate() {
            if let Some(value) = value.filter(|_| summary.written_ports >> index & 1 == 1) {
                self.write(value);
            }
        }
    }

    /// Makes a class stand for a node of a summary, and its contents for the node's.
    fn instantiate(
        &mut self,
        summary: &Summary,
        copies: &mut [Option<Class>],
        mut node: Class,
        mut class: Class,
    ) {
        loop {
            if let Some(copy) = copies[node as usize].replace(class) {
                return self.classes.unite(copy, class);
            }
            let Node { contents, facts } = summary.nodes[node as usize];
            self.classes.note(class, facts);
            if facts.include(Facts::WRITTEN) {
                self.write_among(class);
            }
            let Some(contents) = contents else { return };
            (node, class) = (contents, self.classes.contents(class));
        }
    }

    fn write_among(&mut self, class: Class) {
        self.classes.note(class, Facts::WRITTEN);
        self.findings.writes.push((self.position, Target::Among(class)));
    }

    /// Notes a store into an object. A class would confuse a new cell with the list that it is to
    /// point to, so this first tries to trace the object to allocations and parameters.
    fn write(&mut self, object: Value) {
        let Some(class) = self.class(object) else { return };
        let Some((since, ports)) = object.variable().and_then(|it| self.trace(it)) else {
            return self.write_among(class);
        };
        self.findings.written_ports |= ports;
        self.findings.writes.push((self.position, Target::Since(since)));
    }

    /// The earliest variable that hands its object on to this one, and the ports among those.
    fn trace(&self, variable: Variable) -> Option<(Position, u32)> {
        let function = self.frame.function;
        let births = self.findings.births.get_or_init(|| Position::of_variables(function));
        let origins = self.origins.get_or_init(|| origins(function));
        let mut seen: SmallVec<[Variable; ORIGINS]> = smallvec![variable];
        let (mut next, mut ports) = (0, 0);
        while let Some(&variable) = seen.get(next) {
            next += 1;
            if births[variable] == Position::START {
                let port = self.frame.received().position(|it| it == Some(variable))?;
                // The calls within a group have been scanned before its ports are known.
                ports |= 1_u32.checked_shl(port as u32).filter(|_| self.group.is_empty())?;
            } else if let Some(statement) = births[variable].statement(function) {
                let (Operation::Allocate { .. } | Operation::AllocateSequence { .. }) =
                    statement.operation
                else {
                    return None;
                };
            } else if origins.of(variable).is_empty() || origins.of(variable).len() > ORIGINS {
                return None;
            }
            for &value in origins.of(variable).iter().filter(|&&it| self.class(it).is_some()) {
                let origin = value.variable().filter(|_| seen.len() < ORIGINS)?;
                if !seen.contains(&origin) {
                    seen.push(origin);
                }
            }
        }
        Some((seen.into_iter().map(|variable| births[variable]).min()?, ports))
    }
}

/// What the jumps of a function pass to each parameter.
type Origins = Lists<Variable, Value>;

fn origins(function: &Function) -> Origins {
    let mut pairs = Vec::new();
    for continuation in function.continuations.values() {
        if let Transfer::Jump { target, ref arguments } = continuation.transfer {
            pairs
                .extend(function[target].parameters.iter().copied().zip(arguments.iter().copied()));
        }
    }
    Lists::group(function.variables.len(), &pairs)
}

pub(super) fn may_be_long(element: Representation, length: Value) -> bool {
    !matches!(length, Value::Int(_, count) if count <= SHORT_BYTES / i64::from(element.bytes()))
}

/// Whether the runtime may remember an operand or the result, or hand out what it has remembered. The
/// result of any other primitive is fresh, or shares with its operands.
fn keeps_operands(primitive: Primitive) -> bool {
    use Primitive::*;
    !(Operation::is_arithmetic(primitive)
        || matches!(
            primitive,
            StringCompare
                | StringEqual
                | ExceptionTrace
                | ExceptionBacktrace
                | SystemOpen
                | SystemClose
                | SystemRead
                | SystemWrite
                | SystemWriteString
                | SystemExit
                | SystemArguments
                | SystemEnvironment
                | SystemErrorMessage
                | SystemMeasure
                | SystemCollect
                | SystemSize
                | ControlPending
                | WeakTouch
                | ForeignAddress
                | RealEqual
                | RealLess
                | RealLessOrEqual
                | RealDigits
                | RealParse
                | SetRoundingMode
                | GetRoundingMode
                | BigAdd
                | BigSubtract
                | BigMultiply
                | BigNegate
                | BigAbsolute
                | BigDivide
                | BigModulo
                | BigQuotient
                | BigRemainder
                | BigAnd
                | BigOr
                | BigXor
                | BigShiftLeft
                | BigShiftRight
                | BigBitLength
                | BigFromInt
                | BigFromWord
                | BigToInt
                | BigLowBits
                | BigToString
                | BigFromString
                | BigEqual
                | BigLess
                | BigLessOrEqual
        ))
}
