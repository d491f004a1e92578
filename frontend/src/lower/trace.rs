//! Code that lets an uncaught exception say where it came from.
//!
//! One cell holds the *trace* of the exception in flight. A `raise` in the user's code starts it,
//! and a handler that catches the exception empties it, so it is never stale. Raising a caught
//! exception again brings its trace back.
//!
//! ```text
//! (raise Empty) handle e => (cleanUp (); raise e)
//!
//! handle { trace := site; raise Empty }
//! e => { let saved = !trace; trace := none; cleanUp(); trace := saved; raise e }
//! ```
//!
//! By default the trace is one integer, so this costs a store at each `raise` and each catch, and
//! nothing where no exception is raised. Primitives and the Basis record nothing: their checks are
//! in inner loops, and their own lines would tell the user little. With a
//! [history](ExceptionTrace::History) the trace is a list, and each of the user's calls and
//! primitives has a handler that adds to it. Tail calls get none, so that they stay tail calls.

use flint_ir::{Atom, Atoms, Primitive, Span, Term, Type, TypeId, Variable};
use hashbrown::HashMap;

use super::{Lowerer, call};
use crate::ExceptionTrace;
use crate::typed::{self, ExpressionId, ExpressionKind, Value};

pub(super) struct Trace {
    cell: Atom,
    /// `int64 list`
    list: TypeId,
    keeps_history: bool,
    /// The paths that sites refer to, each followed by a NUL.
    paths: Vec<u8>,
    offsets: HashMap<String, i64>,
    /// For the exception of each enclosing handler, its trace when it was caught.
    saved: HashMap<Variable, Atom>,
}

impl Lowerer<'_> {
    /// Makes the cell, if one is wanted.
    pub(super) fn begin_trace(&mut self, program: &typed::Program, mode: ExceptionTrace) {
        if mode == ExceptionTrace::Off {
            return;
        }
        let report = self.signature(self.tree.expressions[program.finish_uncaught].ty).0;
        let report = self.ty(report);
        let (paths, offsets, saved) = Default::default();
        let list = self.ir_types().parts(report)[2];
        let keeps_history = mode == ExceptionTrace::History;
        self.trace = Some(Trace { cell: Atom::UNIT, list, keeps_history, paths, offsets, saved });
        let empty = self.new_trace(None);
        let ty = self.builder.type_of(empty);
        let cell = Term::Primitive(self.builder.operation(Primitive::RefNew, &[ty], &[empty]));
        self.active_trace().cell = self.builder.bind("trace", cell).into();
    }

    /// The argument of `Finish.uncaught` or, with a trace, of `Finish.uncaughtAt`.
    pub(super) fn report(&mut self, exception: Atom) -> Atom {
        let Some(trace) = &self.trace else { return exception };
        let (keeps_history, paths) =
            (trace.keeps_history, self.builder.program.constants.string(&trace.paths));
        let mut sites = self.read_trace();
        if !keeps_history {
            let none = self.site_list(0, Atoms::new());
            sites = self.site_list(1, [sites, none].into());
        }
        self.bind(Term::Record([exception, paths, sites].into_iter().collect()))
    }

    pub(super) fn raise(&mut self, exception: Atom, span: Span) -> Term {
        if let Some(trace) = &self.trace {
            let saved = exception.variable().and_then(|caught| trace.saved.get(&caught).copied());
            let contents = saved.or_else(|| self.site(span).map(|site| self.new_trace(Some(site))));
            contents.into_iter().for_each(|contents| self.write_trace(contents));
        }
        Term::Raise { exception, span }
    }

    /// Starts the handler of `exception`.
    pub(super) fn save_trace(&mut self, exception: Variable) {
        if self.trace.is_some() {
            let contents = self.read_trace();
            self.active_trace().saved.insert(exception, contents);
        }
    }

    /// Starts a rule of a handler.
    pub(super) fn clear_trace(&mut self) {
        if self.trace.is_some() {
            let empty = self.new_trace(None);
            self.write_trace(empty);
        }
    }

    /// A call, with a handler that adds it to the history if that is wanted and does no harm.
    pub(super) fn traced_call(&mut self, function: Atom, argument: Atom, span: Span) -> Term {
        let term = call(function, [argument], span);
        if self.is_tail { term } else { self.traced(term, span) }
    }

    /// A call or a primitive, with a handler that adds it to the history if that is wanted.
    pub(super) fn traced(&mut self, term: Term, span: Span) -> Term {
        let wanted = self.trace.as_ref().is_some_and(|trace| trace.keeps_history);
        let Some(site) = wanted.then(|| self.site(span)).flatten() else { return term };
        let body = self.body(|_| term);
        let exception = self.builder.variable("exception", TypeId::EXN);
        let handler = self.body(|lowerer| {
            let earlier = lowerer.read_trace();
            let longer = lowerer.site_list(1, [site, earlier].into());
            lowerer.write_trace(longer);
            Term::Raise { exception: exception.into(), span: Span::NONE }
        });
        Term::Handle { body, exception, handler }
    }

    /// Whether `function` is one of the Basis's that is given no function. Its caller can wait for
    /// it even in tail position, since the call cannot be part of a loop of the user's.
    pub(super) fn is_first_order_library(&mut self, function: ExpressionId) -> bool {
        let node = &self.tree.expressions[function];
        let ExpressionKind::Value(Value::Variable(variable), _) = node.kind else { return false };
        if !self.trace.as_ref().is_some_and(|trace| trace.keeps_history)
            || !self.builder.program.sources.is_library(self.tree.variables[variable].span)
        {
            return false;
        }
        let argument = self.ty(self.signature(node.ty).0);
        let types = self.ir_types();
        let mut parts = types.parts(argument).into_iter().chain([argument]);
        !parts.any(|part| matches!(types[part], Type::Function { .. }))
    }

    /// Where `span` starts, if that is in the user's code. From the top bit down, it is the offset
    /// of the path in 24 bits, the line in 24 and the column in 16. `Finish` decodes it.
    fn site(&mut self, span: Span) -> Option<Atom> {
        let (trace, program) = (self.trace.as_mut()?, &mut *self.builder.program);
        let location =
            program.sources.locate(span).filter(|_| !program.sources.is_library(span))?;
        let offset = *trace.offsets.entry_ref(location.path).or_insert_with(|| {
            let offset = trace.paths.len() as i64;
            trace.paths.extend(location.path.bytes().chain([0]));
            offset
        });
        let (line, column) = (location.line as i64, location.column.min(0xFFFF) as i64);
        let site =
            (offset < 1 << 23 && line < 1 << 24).then_some(offset << 40 | line << 16 | column);
        Some(program.constants.int(site?))
    }

    /// A trace of one site, or of none.
    fn new_trace(&mut self, site: Option<Atom>) -> Atom {
        if !self.active_trace().keeps_history {
            return site.unwrap_or_else(|| self.builder.program.constants.int(0));
        }
        let none = self.site_list(0, Atoms::new());
        site.map_or(none, |site| self.site_list(1, [site, none].into()))
    }

    fn site_list(&mut self, constructor: u32, fields: Atoms) -> Atom {
        let ty = self.active_trace().list;
        self.bind(Term::Construct { ty, constructor, fields })
    }

    fn read_trace(&mut self) -> Atom {
        let Trace { cell, list, keeps_history, .. } = *self.active_trace();
        self.perform(Primitive::RefGet, &[if keeps_history { list } else { TypeId::INT }], &[cell])
    }

    fn write_trace(&mut self, contents: Atom) {
        let (cell, ty) = (self.active_trace().cell, self.builder.type_of(contents));
        self.perform(Primitive::RefSet, &[ty], &[cell, contents]);
    }

    fn active_trace(&mut self) -> &mut Trace {
        self.trace.as_mut().expect("the caller has seen that there is a trace")
    }
}
