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
//!
//! A history outlasts its handler, which binds not the exception but a *wrapper*: another exception,
//! that holds the first and its history. Whatever looks at an exception, or raises it, unwraps it.

use flint_ir::{Arm, Atom, Atoms, Origin, Pattern, Primitive, Span, Term, Type, TypeId, Variable};
use hashbrown::HashMap;

use super::{Lowerer, call};
use crate::ExceptionTrace;
use crate::typed::{self, ExpressionId, ExpressionKind, Value};

pub(super) struct Trace {
    cell: Atom,
    /// With a history, the tag of wrappers.
    wrapper: Option<Atom>,
    /// `int64 list`
    list: TypeId,
    /// A string of the paths that sites refer to, each followed by a NUL.
    paths: Atom,
    offsets: HashMap<String, i64>,
    /// Without a history: for the exception of each enclosing handler, its trace when it was caught.
    saved: HashMap<Variable, Atom>,
}

impl Lowerer<'_> {
    /// Makes the cells, if any are wanted.
    pub(super) fn begin_trace(&mut self, program: &typed::Program, mode: ExceptionTrace) {
        if mode == ExceptionTrace::Off {
            return;
        }
        let report = self.ty(self.signature(self.tree.expressions[program.finish_uncaught].ty).0);
        let list = self.ir_types().parts(report)[2];
        let (mut paths, mut offsets) = (Vec::new(), HashMap::new());
        let files = self.builder.program.sources.files();
        for path in files
            .filter(|file| file.origin() == Origin::User)
            .flat_map(|file| file.reported_paths())
        {
            offsets.entry_ref(path).or_insert_with(|| {
                let offset = paths.len() as i64;
                paths.extend(path.bytes().chain([0]));
                offset
            });
        }
        let paths = self.builder.program.constants.string(paths);
        let keeps_history = mode == ExceptionTrace::History;
        let (ty, empty) = match keeps_history {
            true => (list, self.site_list(list, &[], None)),
            false => (TypeId::INT, self.builder.program.constants.int(0)),
        };
        let operation = self.builder.operation(Primitive::RefNew, &[ty], &[empty]);
        let cell = self.builder.bind("trace", Term::Primitive(operation)).into();
        let wrapper = keeps_history.then(|| {
            let payload = self.ir_types().record(&[TypeId::EXN, list]);
            let name = self.builder.program.constants.string("Caught");
            self.perform(Primitive::TagNew, &[payload], &[name])
        });
        self.trace = Some(Trace { cell, wrapper, list, paths, offsets, saved: HashMap::new() });
    }

    /// The argument of `Finish.uncaught` or, with a trace, of `Finish.uncaughtAt`.
    pub(super) fn report(&mut self, exception: Variable) -> Atom {
        let Some(Trace { cell, wrapper, list, paths, .. }) = self.trace else {
            return exception.into();
        };
        let contents = self.read_cell(cell);
        let (exception, sites) = match wrapper {
            Some(wrapper) => (self.wrap(wrapper, exception, contents), contents),
            None => (exception.into(), self.site_list(list, &[contents], None)),
        };
        self.bind(Term::Record([exception, paths, sites].into_iter().collect()))
    }

    /// `_prim "exn.history"`: the paths, and the `list` of the sites of `exception`.
    pub(super) fn history(&mut self, exception: Atom, list: TypeId) -> Term {
        let none = self.site_list(list, &[], None);
        let fields = match self.trace {
            Some(Trace { wrapper: Some(wrapper), paths, .. }) => {
                let sites = self.open(wrapper, exception, |_, [_, sites]| sites, |_| none);
                [paths, self.bind_as(sites, list)]
            }
            _ => [self.builder.program.constants.string(""), none],
        };
        Term::Record(fields.into())
    }

    /// `exception` as it was raised, without any wrapper.
    pub(super) fn bare(&mut self, exception: Atom) -> Atom {
        let Some(Trace { wrapper: Some(wrapper), .. }) = self.trace else { return exception };
        let bare = self.open(wrapper, exception, |_, [bare, _]| bare, |_| exception);
        self.bind_as(bare, TypeId::EXN)
    }

    pub(super) fn raise(&mut self, mut exception: Atom, span: Span) -> Term {
        let start = |this: &mut Self| {
            this.site(span).into_iter().for_each(|site| this.start_trace(&[site]));
            exception
        };
        match self.trace {
            Some(Trace { wrapper: Some(wrapper), .. }) => {
                let resume = |this: &mut Self, [bare, sites]: [Atom; 2]| {
                    this.write_trace(sites);
                    bare
                };
                let bare = self.open(wrapper, exception, resume, start);
                exception = self.bind_as(bare, TypeId::EXN);
            }
            Some(Trace { ref saved, .. }) => {
                match exception.variable().and_then(|caught| saved.get(&caught).copied()) {
                    Some(contents) => self.write_trace(contents),
                    None => _ = start(self),
                }
            }
            None => {}
        }
        Term::Raise { exception, span }
    }

    /// Starts the handler of `exception`, and gives what its rules are to match.
    pub(super) fn catch(&mut self, exception: Variable) -> Atom {
        let Some(Trace { cell, wrapper, .. }) = self.trace else { return exception.into() };
        let contents = self.read_cell(cell);
        if let Some(wrapper) = wrapper {
            return self.wrap(wrapper, exception, contents);
        }
        self.trace.iter_mut().for_each(|trace| _ = trace.saved.insert(exception, contents));
        exception.into()
    }

    /// Starts a rule of a handler.
    pub(super) fn clear_trace(&mut self) {
        self.start_trace(&[]);
    }

    fn wrap(&mut self, wrapper: Atom, exception: Variable, sites: Atom) -> Atom {
        let payload = self.bind(Term::Record([exception.into(), sites].into()));
        let ty = self.builder.type_of(payload);
        self.perform(Primitive::ExceptionMake, &[ty], &[wrapper, payload])
    }

    /// Chooses by whether `exception` is a wrapper. `wrapped` gets what is in it, and the sites.
    fn open(
        &mut self,
        wrapper: Atom,
        exception: Atom,
        wrapped: impl FnOnce(&mut Self, [Atom; 2]) -> Atom,
        otherwise: impl FnOnce(&mut Self) -> Atom,
    ) -> Term {
        let tag = self.builder.type_of(wrapper);
        let ty = self.ir_types().parts(tag)[0];
        let payload = self.builder.variable(self.names.value, ty);
        let body = self.body(|this| {
            let parts =
                [0, 1].map(|field| this.bind(Term::Select { record: payload.into(), field }));
            Term::value(wrapped(this, parts))
        });
        let default = Some(self.body(|this| Term::value(otherwise(this))));
        let fields = [payload].into_iter().collect();
        let arms = vec![Arm { pattern: Pattern::Exception(wrapper), fields, body }];
        Term::Switch { scrutinee: exception, arms, default }
    }

    /// A call, with a handler that adds it to the history if that is wanted and does no harm.
    pub(super) fn traced_call(&mut self, function: Atom, argument: Atom, span: Span) -> Term {
        let term = call(function, [argument], span);
        if self.is_tail { term } else { self.traced(term, span) }
    }

    /// A call or a primitive, with a handler that adds it to the history if that is wanted.
    pub(super) fn traced(&mut self, term: Term, span: Span) -> Term {
        let Some(Trace { cell, wrapper: Some(_), list, .. }) = self.trace else { return term };
        let Some(site) = self.site(span) else { return term };
        let body = self.body(|_| term);
        let exception = self.builder.variable("exception", TypeId::EXN);
        let handler = self.body(|lowerer| {
            let earlier = lowerer.read_cell(cell);
            let longer = lowerer.site_list(list, &[site], Some(earlier));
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
        if !matches!(self.trace, Some(Trace { wrapper: Some(_), .. }))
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
    /// of the path in 24 bits, the line in 24 and the column in 16. `ExceptionTrace` decodes it.
    fn site(&mut self, span: Span) -> Option<Atom> {
        let program = &mut *self.builder.program;
        let location = program.sources.locate(span)?;
        let offset = *self.trace.as_ref()?.offsets.get(location.path)?;
        let (line, column) = (location.line as i64, location.column.min(0xFFFF) as i64);
        let fits = offset < 1 << 23 && line < 1 << 24;
        fits.then(|| program.constants.int(offset << 40 | line << 16 | column))
    }

    /// Sets the trace to one site, or to none.
    fn start_trace(&mut self, site: &[Atom]) {
        let contents = match self.trace {
            Some(Trace { wrapper: Some(_), list, .. }) => self.site_list(list, site, None),
            Some(_) => site.first().copied().unwrap_or(self.builder.program.constants.int(0)),
            None => return,
        };
        self.write_trace(contents);
    }

    /// `sites` in front of `rest`, or of nothing.
    fn site_list(&mut self, ty: TypeId, sites: &[Atom], rest: Option<Atom>) -> Atom {
        let mut build =
            |constructor, fields| self.bind(Term::Construct { ty, constructor, fields });
        let rest = rest.unwrap_or_else(|| build(0, Atoms::new()));
        sites.iter().rfold(rest, |rest, &site| build(1, [site, rest].into()))
    }

    fn read_cell(&mut self, cell: Atom) -> Atom {
        let ty = self.builder.type_of(cell);
        let contents = self.ir_types().parts(ty);
        self.perform(Primitive::RefGet, &contents, &[cell])
    }

    fn write_trace(&mut self, contents: Atom) {
        let Some(Trace { cell, .. }) = self.trace else { return };
        let ty = self.builder.type_of(contents);
        self.perform(Primitive::RefSet, &[ty], &[cell, contents]);
    }
}
