//! Finds which objects may point to which, and which are written.
//!
//! This is Steensgaard's analysis. Values that may be the same object form a *class*, and all that the
//! objects of a class point to is one other class, its *contents*. [`GLOBAL`] is its own contents, and
//! has whatever static data, the runtime or an unknown function can reach.
//!
//! Callees come first. Each leaves a [`Summary`], the few classes that its callers can see, and each
//! call gets its own copy of that. Only functions that call each other share classes. So the cost is
//! nearly linear.

mod classes;
mod scan;

use smallvec::{SmallVec, smallvec};

pub(super) use self::classes::{Class, Facts, GLOBAL};
use self::classes::{Classes, DEPTH, Node};
pub(super) use self::scan::may_be_long;
use self::scan::{Findings, Scan};
use super::extent::Position;
use crate::graph::{self, Lists};
use crate::{
    CallGraph, Contents, Function, FunctionId, Program, Representation, StaticId, Table, Value,
    Variable, id, position,
};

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
        classes.compress();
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
