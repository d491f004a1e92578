//! CPS conversion: from the typed lambda IR to graphs of continuations.
//!
//! ```text
//! before                              after
//! fn sum(a, i, s) =                   function sum(a, i, s)
//!   handle                              i <u length(a) ? k1 : k2
//!     let x = array.get(a, i)         k1: x = load a[i]
//!     let t = add(s, x)                   t = add s, x
//!     return t                            return t
//!   e => return s                     k2: jump k3(Subscript)
//!                                     k3(e): return s
//! ```
//!
//! Each body is converted in a [`Context`], which says where its results and its exceptions go. So
//! a raise under a handler of the same function is a jump, and a call is a tail call exactly if both
//! go out of the function. Types are erased here, so this is also where objects get their layouts
//! and primitives their checks.
//!
//! Two analyses run first, while scopes are still explicit: [`chunks`] cuts top-level code into
//! functions, and [`contify`] finds the functions that can be continuations. Bodies wait in a
//! worklist, so the conversion recurses only into type abstractions.

mod big_integers;
mod chunks;
mod contify;
mod data;
mod emitter;
mod integers;
mod packing;
mod polls;
mod polymorphism;
mod primitives;
mod scope;
mod sharing;
mod sites;
mod strings;

use std::collections::VecDeque;

use flint_ir::{self as lambda, Atom, Binding, BodyId, Diagnostic, Report, Span, Term};
use hashbrown::HashMap;
use la_arena::{Arena, ArenaMap};

use self::chunks::Cuts;
use self::contify::Contified;
use self::emitter::Emitter;
use self::scope::Meaning;
use self::sites::{Inlined, Sites};
use crate::layout::{Layouts, RecordLayout};
use crate::{
    Call, Callee, ContinuationId, Function, FunctionId, Operation, Program, Representation, Static,
    StaticId, Table, Transfer, Value, Values, Variable, id, parallel,
};

/// Converts a well-typed lambda program. Its functions still have free variables afterwards.
///
/// # Errors
///
/// If the program still abstracts over a type of kind `mono`, still uses polymorphic equality, or
/// has a record or a datatype that is too large for an object's header.
pub fn convert(source: &lambda::Program, report: &mut Report) -> Result<Program, Diagnostic> {
    let is_shared = polymorphism::is_shared(source)?;
    let cuts = Cuts::new(source);
    let layouts = Layouts::new(&source.types, is_shared);
    let mut converter = Converter {
        source,
        layouts: &layouts,
        packings: if is_shared { HashMap::new() } else { packing::packings(source, &layouts) },
        contified: Contified::new(source, &cuts, report),
        cuts,
        meanings: Table::new(&source.variables, Meaning::Unbound),
        constants: HashMap::new(),
        records: HashMap::new(),
        exceptions: HashMap::new(),
        labels: ArenaMap::default(),
        known: HashMap::new(),
        sites: Sites::new(source.sources.clone()),
        statics: Arena::default(),
        waiting: VecDeque::new(),
        functions: Arena::default(),
        declared: 0,
        rounding_varies: source.is_open,
        traces_exceptions: lambda::Census::new(source).traces_exceptions(),
        interrupt_handler: None,
        error: None,
        owner: id(0),
        emitter: Emitter::new(Function::new("main".into(), Span::NONE), false),
        aliases: HashMap::new(),
        jobs: Vec::new(),
    };
    if source.shares_interrupts {
        converter.interrupt_slot();
    }
    let main = converter.declare(Unit::Chunk { body: source.main, start: 0 });
    while let Some(unit) = converter.waiting.pop_front() {
        converter.function(unit);
    }
    let Converter {
        mut functions, statics, rounding_varies, interrupt_handler, error, sites, ..
    } = converter;
    error.map_or(Ok(()), Err)?;
    parallel::for_each(&mut functions, |_, function| {
        function.reorder();
        if let Some(handler) = interrupt_handler {
            polls::insert(function, handler);
        }
    });
    empty_orphans(&mut functions, main);
    let is_open = source.is_open;
    Ok(Program { main, functions, statics, rounding_varies, is_open, sources: sites.sources })
}

/// Empties the functions that were defined in code that nothing reaches, since the variables that
/// they capture have gone with it. A function comes after the one that defines it.
fn empty_orphans(functions: &mut Arena<Function>, main: FunctionId) {
    let mut is_defined = Table::new(functions, false);
    is_defined[main] = true;
    for (id, function) in functions.iter_mut() {
        if !is_defined[id] {
            *function = Function::new(function.name, function.span);
        }
        for statement in function.continuations.values().flat_map(|it| &it.statements) {
            if let Operation::Closure(defined) = statement.operation {
                is_defined[defined] = true;
            }
        }
    }
}

/// A body's bindings and tail, with `let x = t; return x` read as `t`.
fn split(body: &lambda::Body) -> (&[Binding], &Term) {
    if let (Some((last, before)), Term::Return(results)) = (body.bindings.split_last(), &body.tail)
        && last.term.can_be_tail()
        && last.variables.iter().map(|&variable| Atom::from(variable)).eq(results.iter().copied())
    {
        return (before, &last.term);
    }
    (&body.bindings, &body.tail)
}

/// Where results and exceptions go. `None` is the function's own continuation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Context {
    returns: Option<ContinuationId>,
    handler: Option<ContinuationId>,
}

/// Code that becomes a function.
#[derive(Clone, Copy)]
enum Unit {
    Function { variable: lambda::Variable, function: lambda::FunctionId },
    Chunk { body: BodyId, start: usize },
}

/// A body that is yet to be converted, from its binding `start`.
struct Job {
    body: BodyId,
    start: usize,
    label: ContinuationId,
    context: Context,
    inlined: Inlined,
}

struct Converter<'a> {
    source: &'a lambda::Program,
    layouts: &'a Layouts<'a>,
    packings: HashMap<lambda::TypeId, packing::Packing>,
    cuts: Cuts,
    contified: Contified,
    meanings: Table<flint_ir::Variable, Meaning>,
    constants: HashMap<lambda::Constant, Value>,
    records: HashMap<lambda::TypeId, RecordLayout>,
    /// The tag and the value of each built-in exception.
    exceptions: HashMap<lambda::BuiltinException, (Value, Value)>,
    /// The continuation of each contified function that has been called.
    labels: ArenaMap<lambda::FunctionId, ContinuationId>,
    /// The function that each result of an [`Operation::Closure`] is.
    known: HashMap<(FunctionId, Variable), FunctionId>,
    sites: Sites,
    statics: Arena<Static>,
    /// Functions are converted in the order of their ids, so each after the one that defines it.
    waiting: VecDeque<Unit>,
    functions: Arena<Function>,
    declared: usize,
    rounding_varies: bool,
    traces_exceptions: bool,
    /// The slot of the function that takes interrupts, if the program names one.
    interrupt_handler: Option<StaticId>,
    /// The first thing that could not be converted. Conversion goes on with a stand-in.
    error: Option<Diagnostic>,
    /// The function that is being converted, to which the rest of the fields belong.
    owner: FunctionId,
    emitter: Emitter,
    aliases: HashMap<(FunctionId, Variable), Variable>,
    jobs: Vec<Job>,
}

impl Converter<'_> {
    fn declare(&mut self, unit: Unit) -> FunctionId {
        self.waiting.push_back(unit);
        self.declared += 1;
        id(self.declared - 1)
    }

    fn refuse(&mut self, diagnostic: Diagnostic) {
        self.error.get_or_insert(diagnostic);
    }

    fn function(&mut self, unit: Unit) {
        let source = self.source;
        self.owner = id(self.functions.len());
        self.aliases = HashMap::new();
        let (body, start) = match unit {
            Unit::Function { variable, function } => {
                let lambda::Declaration { span, ty, .. } = source[variable];
                let name = source[variable].qualified_name();
                self.emitter = Emitter::new(Function::new(name, span), self.traces_exceptions);
                self.emitter.function.stays_apart =
                    source[function].inlining == lambda::Inlining::Never;
                self.emitter.function.forbids_allocation = source[function].forbids_allocation;
                self.emitter.function.attributes = source[variable].attributes;
                let results = source.types.function_parts(ty).1;
                self.emitter.function.results = self.layouts.representations(results).collect();
                let parameters = self.parameters(&source[function].parameters);
                self.emitter.function[Function::ENTRY].parameters = parameters;
                (source[function].body, 0)
            }
            Unit::Chunk { body, start } => {
                self.emitter = Emitter::new(
                    Function::new(flint_ir::Frame::TOP_LEVEL_SYMBOL.into(), Span::NONE),
                    self.traces_exceptions,
                );
                self.emitter.function.top_level = true;
                (body, start)
            }
        };
        self.sites.begin_function(source.site_within(body));
        self.queue(body, start, Function::ENTRY, Context::default());
        while let Some(job) = self.jobs.pop() {
            self.body(job);
        }
        self.functions.alloc(self.emitter.finish());
    }

    /// Has a body converted later, as a part of the same source function as this code.
    fn queue(&mut self, body: BodyId, start: usize, label: ContinuationId, context: Context) {
        self.jobs.push(Job { body, start, label, context, inlined: self.sites.inlined });
    }

    fn body(&mut self, Job { body, start, label, context, inlined }: Job) {
        let source = self.source;
        self.emitter.resume(label);
        self.sites.inlined = inlined;
        let (bindings, tail) = split(&source[body]);
        let cut = self.cuts.after(body, start);
        for binding in &bindings[start..cut.unwrap_or(bindings.len())] {
            self.binding(binding, context.handler);
        }
        let last = source[body].bindings.get(cut.unwrap_or(bindings.len()));
        self.emitter.site =
            self.sites.place(last.map_or(source.tail_site(body), |it| source.site_of(it)));
        match cut {
            Some(start) => self.call_chunk(body, start, context),
            None => self.control(tail, context),
        }
    }

    fn binding(&mut self, binding: &Binding, handler: Option<ContinuationId>) {
        let (Binding { variables, term }, span) = (binding, self.source.site_of(binding));
        self.emitter.site = self.sites.place(span);
        let value = match term {
            Term::Return(atoms) => {
                for (&variable, &atom) in variables.iter().zip(atoms) {
                    self.meanings[variable] = self.meaning(atom);
                }
                None
            }
            Term::Record(fields) => {
                let fields = self.values(fields);
                Some(self.allocate(&fields, span))
            }
            &Term::Select { record, field } => Some(self.select(record, field)),
            Term::Construct { ty, constructor, fields } => {
                Some(self.construct(*ty, *constructor, fields, span))
            }
            Term::Primitive(operation) => {
                let result = variables.first().map(|&variable| self.source[variable].ty);
                self.primitive(operation, result, handler, span)
            }
            Term::Functions(functions) => {
                for (&variable, &function) in variables.iter().zip(functions) {
                    if self.contified.contains(function) {
                        self.meanings[variable] = Meaning::Label(function);
                    } else {
                        let (closure, _) = self.closure(Unit::Function { variable, function });
                        self.bind(variable, closure);
                    }
                }
                None
            }
            &Term::Abstraction { body, .. } => {
                self.abstraction(variables[0], body);
                None
            }
            &Term::Instantiate { abstraction, .. } => {
                self.unseal(variables, abstraction);
                None
            }
            &Term::Pack { contents, .. } => {
                let contents = self.value(contents);
                Some(self.seal(&[contents]))
            }
            Term::Call { .. }
            | Term::Unpack { .. }
            | Term::Switch { .. }
            | Term::Branch { .. }
            | Term::Handle { .. }
            | Term::Raise { .. }
            | Term::Unreachable => {
                let join = self.label(variables);
                self.control(term, Context { returns: Some(join), handler });
                self.emitter.resume(join);
                None
            }
        };
        if let Some(value) = value {
            self.bind(variables[0], value);
        }
    }

    /// Ends the current continuation with a term that can be a tail.
    fn control(&mut self, term: &Term, context: Context) {
        match term {
            Term::Return(atoms) => {
                let results = self.values(atoms);
                self.emitter.give(results, context.returns);
            }
            Term::Call { function, arguments, span } => {
                self.call(*function, arguments, *span, context)
            }
            Term::Switch { scrutinee, arms, default } => {
                self.switch(*scrutinee, arms, *default, context);
            }
            Term::Branch { test, then, otherwise } => {
                let [then, otherwise] = [*then, *otherwise].map(|body| self.later(body, context));
                self.test(test, then, otherwise, test.span);
            }
            &Term::Handle { body, exception, handler } => {
                let label = self.label(&[exception]);
                self.queue(handler, 0, label, context);
                let guarded = Context { handler: Some(label), ..context };
                if self.cuts.is_chunk(body) {
                    self.call_chunk(body, 0, guarded);
                } else {
                    let label = self.later(body, guarded);
                    self.emitter.end(Transfer::goto(label));
                }
            }
            &Term::Raise { exception, .. } => {
                let exception = self.value(exception);
                self.emitter.raise(exception, context.handler);
            }
            &Term::Unpack { package, contents, body, .. } => {
                self.unseal(&[contents], package);
                let label = self.later(body, context);
                self.emitter.end(Transfer::goto(label));
            }
            Term::Unreachable => self.emitter.end(Transfer::Unreachable),
            _ => unreachable!("the checker allows only control terms as tails"),
        }
    }

    fn call(&mut self, function: Atom, arguments: &[Atom], span: Span, context: Context) {
        let source = self.source;
        let arguments = self.values(arguments);
        let callee = match self.meaning(function) {
            Meaning::Label(callee) => {
                // Every call of a contified function has the same context, so the first supplies it.
                let target = self.labels.get(callee).copied().unwrap_or_else(|| {
                    let label = self.label(&source[callee].parameters);
                    let body = source[callee].body;
                    let inlined = self.sites.inline(source.site_within(body), span);
                    self.jobs.push(Job { body, start: 0, label, context, inlined });
                    self.labels.insert(callee, label);
                    label
                });
                return self.emitter.end(Transfer::Jump { target, arguments });
            }
            Meaning::Value(owner, Value::Variable(variable)) => self.known.get(&(owner, variable)),
            _ => None,
        };
        if callee == Some(&self.owner) && context == Context::default() {
            return self.emitter.restart(arguments);
        }
        let callee = callee.map_or(Callee::Unknown, |&known| Callee::Known(known));
        let closure = Some(self.value(function));
        let results = source.types.function_parts(source.declared_type(function)).1;
        let results = self.layouts.representations(results);
        self.emitter.call(Call { callee, closure, arguments }, results, context);
    }

    fn call_chunk(&mut self, body: BodyId, start: usize, context: Context) {
        let (closure, chunk) = self.closure(Unit::Chunk { body, start });
        let call =
            Call { callee: Callee::Known(chunk), closure: Some(closure), arguments: Values::new() };
        self.emitter.call(call, std::iter::empty(), context);
    }

    fn closure(&mut self, unit: Unit) -> (Value, FunctionId) {
        let function = self.declare(unit);
        let closure = self.emitter.emit(Operation::Closure(function), Representation::Traced);
        self.known.extend(closure.variable().map(|variable| ((self.owner, variable), function)));
        (closure, function)
    }

    /// A continuation that will hold `body`.
    fn later(&mut self, body: BodyId, context: Context) -> ContinuationId {
        let label = self.emitter.label();
        self.queue(body, 0, label, context);
        label
    }
}
