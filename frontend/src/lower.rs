//! Lowering: from the typed tree to the typed lambda IR.
//!
//! ```text
//! fun swap (x, y) = (y, x)        tfn swap[a, b] = fn(argument: {a, b}) =>
//! val pair = swap (1, "one")        let x = argument.0  let y = argument.1  {y, x}
//!                                 let pair = swap[int, string]({1, "one"})
//! ```
//!
//! The translation is direct. Every function takes one argument and gives one result; flattening
//! and uncurrying are passes of their own. What we do avoid is code that a pass would only have to
//! take away again: unused declarations, functions for primitives and constructors that are applied
//! at once, tuples that are only taken apart, and booleans that are only branched on.
//!
//! A program is the Basis's declarations, and then the user's under a handler:
//!
//! ```text
//! library; (user; Finish.normally ()) handle exception => Finish.uncaught exception
//! ```
//!
//! | File | Its part |
//! |---|---|
//! | [`liveness`] | which top-level declarations are needed |
//! | [`types`] | types and datatypes |
//! | [`declaration`] | `val`, `fun`, `exception`, and type abstraction |
//! | [`expression`], [`condition`], [`literal`] | expressions |
//! | [`known`], [`primitive`] | identifiers, and their applications |
//! | [`matching`], [`places`], [`search`] | code for a decision graph |
//! | [`naming`] | qualified names, scopes, and names for temporaries |
//! | [`coverage`] | counters for lines and branches |
//! | [`trace`] | where exceptions come from |
//! | [`viewers`] | showing values by their types |
//! | [`phrase`] | the program for a phrase of the top level |

mod condition;
mod coverage;
mod declaration;
mod expression;
mod foreign;
mod known;
mod literal;
mod liveness;
mod marks;
mod matching;
mod naming;
mod phrase;
mod places;
mod primitive;
mod search;
mod trace;
mod types;
mod viewers;

use flint_ir::{
    Atom, BodyId, Builder, BuiltinException, Diagnostic, FunctionId, Literal, Name, Primitive,
    Program, Sources, Span, Term, TypeId, Variable,
};
use hashbrown::HashMap;
use la_arena::ArenaMap;

use self::coverage::Probes;
pub use self::coverage::{Count, Coverage};
use self::known::Meaning;
use self::liveness::{Facts, Live};
use self::naming::Naming;
pub(crate) use self::phrase::{Phrase, lower_phrase};
use self::types::Translation;
use crate::typed::{self, ExceptionId, ExpressionId, Node, Tree, VariableId};
use crate::types::Types;
use crate::{ExceptionTrace, Options};

/// Lowers a program. The only errors are limits, and a `_prim` or `_import` of the wrong type.
pub(crate) fn lower(
    typed: &mut typed::Program,
    options: &Options,
    sources: &Sources,
    coverage: &mut Option<Coverage>,
) -> Lowered {
    let probes;
    (*coverage, probes) =
        options.counters.map(|base| coverage::instrument(typed, sources, base)).unzip();
    let live = liveness::live_declarations(typed, sources, options.keep_unused)
        .map_err(|refusal| vec![refusal])?;
    lower_live(typed, live, probes.unwrap_or_default(), options, sources)
}

/// The program, and the declarations in C of what it defines for C.
type Lowered = Result<(Program, Vec<String>), Vec<Diagnostic>>;

/// Lowers even the declarations that nothing uses, to check the whole Basis Library.
#[cfg(test)]
pub(crate) fn lower_all(
    typed: &typed::Program,
    sources: &Sources,
) -> Result<Program, Vec<Diagnostic>> {
    let (library, user) = (typed.library.iter().collect(), typed.user.iter().collect());
    let live =
        Live { library, user, facts: Facts { forks: true, ..Facts::OPEN }, shows_values: true };
    lower_live(typed, live, Probes::new(), &Options::default(), sources).map(|(program, _)| program)
}

fn lower_live(
    typed: &typed::Program,
    live: Live<'_>,
    probes: Probes,
    options: &Options,
    sources: &Sources,
) -> Lowered {
    lower_with(&typed.tree, &typed.types, options, sources, |lowerer| {
        (lowerer.facts, lowerer.probes) = (live.facts, probes);
        lowerer.main(typed, live)
    })
}

/// The program whose body `main` writes.
fn lower_with(
    tree: &Tree,
    types: &Types,
    options: &Options,
    sources: &Sources,
    main: impl FnOnce(&mut Lowerer<'_>) -> BodyId,
) -> Lowered {
    let mut program = Program::default();
    program.sources = sources.clone();
    let mut lowerer = Lowerer {
        tree,
        types,
        builder: Builder::new(&mut program),
        translation: Translation::new(types),
        meanings: ArenaMap::with_capacity(tree.variables.len()),
        tags: ArenaMap::default(),
        names: Placeholders::new(),
        facts: Facts::OPEN,
        naming: Naming::default(),
        probes: Probes::new(),
        is_recalling: false,
        viewers: None,
        traces_exceptions: options.exception_trace != ExceptionTrace::Off,
        latest_function: None,
        c_declarations: Vec::new(),
        c_definitions: HashMap::new(),
        errors: Vec::new(),
    };
    let main = main(&mut lowerer);
    let Lowerer { errors, c_declarations, names, naming, .. } = lowerer;
    program.main = main;
    naming.apply(&mut program, &names);
    if errors.is_empty() { Ok((program, c_declarations)) } else { Err(errors) }
}

struct Lowerer<'a> {
    tree: &'a Tree,
    types: &'a Types,
    builder: Builder<'a>,
    translation: Translation<'a>,
    meanings: ArenaMap<VariableId, Meaning>,
    tags: ArenaMap<ExceptionId, Atom>,
    names: Placeholders,
    facts: Facts,
    naming: Naming,
    probes: Probes,
    traces_exceptions: bool,
    /// Whether the declaration is one that an earlier phrase has run, or had no need to.
    is_recalling: bool,
    /// Present if the program shows any values.
    viewers: Option<viewers::Viewers>,
    /// The `fn` that was finished last, which a `val` may be about to mark.
    latest_function: Option<(Variable, FunctionId)>,
    c_declarations: Vec<String>,
    /// Which of those declares each name.
    c_definitions: HashMap<Name, usize>,
    errors: Vec<Diagnostic>,
}

/// The names of values that the source has not named, or not yet.
struct Placeholders {
    value: Name,
    argument: Name,
    function: Name,
}

impl Placeholders {
    fn new() -> Self {
        Self { value: "t".into(), argument: "argument".into(), function: "lambda".into() }
    }
}

impl Lowerer<'_> {
    fn main(&mut self, program: &typed::Program, live: Live<'_>) -> BodyId {
        self.builder.begin_body();
        if live.shows_values {
            let code = live.library.iter().chain(&live.user).map(|&it| Node::Declaration(it));
            self.begin_viewers(&program.showing, code.collect(), None);
        }
        live.library.into_iter().for_each(|declaration| self.top_level_declaration(declaration));
        let body = self.body(|lowerer| {
            live.user
                .into_iter()
                .for_each(|declaration| lowerer.top_level_declaration(declaration));
            lowerer.finish(program.finish_normally, Atom::UNIT)
        });
        self.end_main(body, program.finish_uncaught)
    }

    /// Ends the program with the user's code, under a handler that calls `uncaught`.
    fn end_main(&mut self, body: BodyId, uncaught: ExpressionId) -> BodyId {
        self.builder.span = Span::NONE;
        let exception = self.builder.variable("exception", TypeId::EXN);
        let handler = self.body(|lowerer| {
            let exception = lowerer.traced(exception.into());
            lowerer.finish(uncaught, exception)
        });
        let main = self.builder.end_body(Term::Handle { body, exception, handler });
        if let Some(viewers) = self.end_viewers() {
            self.builder.program[main].bindings.insert(1, viewers);
        }
        main
    }

    fn top_level_declaration(&mut self, declaration: &typed::Declaration) {
        let (structure, value) = self.tree.owners(declaration);
        self.naming.enter(self.builder.program, structure, value);
        self.declaration(declaration);
    }

    fn finish(&mut self, function: ExpressionId, argument: Atom) -> Term {
        self.builder.span = Span::NONE;
        self.naming.enter(self.builder.program, None, None);
        call(self.atom(function), [argument], Span::NONE)
    }

    /// The body that `build` writes and gives the tail of.
    fn body(&mut self, build: impl FnOnce(&mut Self) -> Term) -> BodyId {
        let span = self.builder.span;
        self.builder.begin_body();
        let tail = build(self);
        let body = self.builder.end_body(tail);
        self.builder.span = span;
        body
    }

    fn ty(&mut self, ty: crate::types::TypeId) -> TypeId {
        self.translation.ty(&mut self.builder.program.types, ty)
    }

    fn ir_types(&mut self) -> &mut flint_ir::Types {
        &mut self.builder.program.types
    }

    /// Appends a term whose operands settle its type, unless it is an atom already.
    fn bind(&mut self, term: Term) -> Atom {
        match term {
            Term::Return(atoms) => atoms[0],
            _ => self.builder.bind(self.names.value, term).into(),
        }
    }

    /// Appends a term of type `ty`, unless it is an atom already.
    fn bind_as(&mut self, term: Term, ty: TypeId) -> Atom {
        if let Term::Return(atoms) = term {
            return atoms[0];
        }
        let variable = self.builder.variable(self.names.value, ty);
        self.builder.push([variable], term);
        variable.into()
    }

    /// Appends a primitive. One without a result gives `()`.
    fn perform(&mut self, primitive: Primitive, types: &[TypeId], operands: &[Atom]) -> Atom {
        let term = Term::Primitive(self.builder.operation(primitive, types, operands));
        let results = self.builder.bind_all(self.names.value, term);
        results.first().map_or(Atom::UNIT, |&result| result.into())
    }

    /// Lets `variable` stand for `atom`, which takes its name if it has none.
    fn define(&mut self, variable: VariableId, atom: Atom) {
        let atom = self.mark_value(variable, atom);
        if let Atom::Variable(holder) = atom {
            self.christen(holder, variable);
        }
        self.meanings.insert(variable, Meaning::atom(atom));
    }

    fn christen(&mut self, holder: Variable, namesake: VariableId) {
        let Placeholders { value, argument, function } = self.names;
        let declaration = &mut self.builder.program[holder];
        if [value, argument, function].contains(&declaration.name) {
            declaration.name = self.tree.variables[namesake].name;
        }
    }

    /// The tag of an exception constructor.
    fn tag(&mut self, exception: ExceptionId) -> Atom {
        let info = &self.tree.exceptions[exception];
        if !info.is_primitive {
            return self.tags[exception];
        }
        let mut builtins = BuiltinException::ALL.iter();
        let builtin = builtins.find(|builtin| builtin.name() == info.name.as_str());
        self.constant(Literal::Tag(*builtin.expect("the IR has each primitive exception")))
    }

    fn raise_builtin(&mut self, builtin: BuiltinException, span: Span) -> Term {
        let tag = self.constant(Literal::Tag(builtin));
        let exception = self.perform(Primitive::ExceptionMake, &[TypeId::UNIT], &[tag, Atom::UNIT]);
        Term::Raise { exception, span }
    }

    fn constant(&mut self, literal: Literal) -> Atom {
        self.builder.program.constants.intern(literal).into()
    }
}

fn call(function: impl Into<Atom>, arguments: impl IntoIterator<Item = Atom>, span: Span) -> Term {
    Term::Call { function: function.into(), arguments: arguments.into_iter().collect(), span }
}
