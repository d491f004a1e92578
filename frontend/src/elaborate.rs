//! Elaboration: checks a program against the static semantics of the Definition of Standard ML
//! (Revised, 1997), and turns it into the module-free [`typed`] tree.
//!
//! One walk over the syntax does both. Types are inferred by unification (see [`crate::types`]).
//! Structures exist only here, as environments: their declarations go into one flat list, and a
//! path resolves to the variable itself. The comments cite the Definition's rules by number.
//!
//! After an error the walk goes on. What could not be elaborated gets a type or an environment that
//! agrees with everything, so that one mistake gives one message.
//!
//! | Files | Their part |
//! |---|---|
//! | [`components`], [`memo`], [`environment`], [`binding`], [`exports`], [`scope`], [`lookup`] | what identifiers mean; each builds only on those before it |
//! | [`expression`], [`pattern`], [`ty`], [`declaration`], [`value`], [`group`], [`datatype`] | the core language |
//! | [`overloading`], [`variants`] | what is settled only at the end of a declaration |
//! | [`structure`], [`signature`], [`constraint`], [`matching`], [`functor`], [`equality`] | modules |
//! | [`plan`], [`basis`], [`annotations`], [`library`], [`shelves`], [`initial`] | ML Basis files, and the Basis Library |
//! | [`mismatch`], [`hints`], [`nesting`], [`naming`], [`vocabulary`], [`unused`], [`whereabouts`] | messages |
//! | [`damage`], [`flaws`] | going on after an error |
//! | [`limits`], [`footprint`] | how far a program may grow |
//! | [`checkpoint`] | going back to the state before a file |
//! | [`record`], [`inquiry`], [`description`] | what editors ask |
//! | [`prompt`], [`inclusion`] | the top level, and `use` in a build |

mod annotations;
mod attributes;
mod basis;
mod binding;
mod checkpoint;
mod components;
mod constraint;
mod damage;
mod datatype;
mod declaration;
mod description;
mod environment;
mod equality;
mod exports;
mod expression;
mod flaws;
mod footprint;
mod functor;
mod group;
mod hints;
mod inclusion;
mod initial;
mod inquiry;
mod interface;
mod library;
mod limits;
mod lookup;
mod matching;
mod memo;
mod mismatch;
mod naming;
mod nesting;
mod overloading;
mod pattern;
mod plan;
mod prompt;
mod record;
mod scope;
mod signature;
mod structure;
#[cfg(test)]
mod tests;
mod ty;
mod unused;
mod value;
mod variants;
mod vocabulary;
mod whereabouts;

use flint_ir::{Diagnostic, Name, Sources, Span};
use hashbrown::HashMap;

use crate::Options;
use crate::journal::JournalSet;
use crate::service::Interrupter;
use crate::syntax::ast::{self, Report};
use crate::typed::{self, Declaration, ExpressionId, MatchCheck, Tree, VariableId};
use crate::types::{TypeId, TypeName, Types};

pub(crate) use plan::{Step, plan};
pub(crate) use prompt::{Declared, Held};
pub(crate) use record::{Entity, Occurrence, Record};

/// Later errors are mostly noise, and each costs a search of the environment for names. A build
/// stops here, and an editor is told of no more in that file.
const ERROR_LIMIT: usize = 100;

/// What the caller wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// Only diagnostics. No functor is expanded.
    Check,
    Compile,
}

/// The result of [`elaborate`].
pub(crate) struct Elaborated {
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the user's code has `_import` or the like, which only a full compilation can check.
    pub has_extensions: bool,
    /// `None` if there are errors. It can be lowered only if the goal was [`Goal::Compile`].
    pub program: Option<typed::Program>,
}

/// Elaborates a project. The Basis files that it needs are added to `sources`.
pub(crate) fn elaborate(
    project: &ast::Project,
    options: &Options,
    goal: Goal,
    sources: &mut Sources,
) -> Elaborated {
    let mut elaborator = Elaborator::new(options.clone(), goal, std::mem::take(sources));
    plan(project).iter().for_each(|step| elaborator.step(step));
    elaborator.finish(sources)
}

/// Takes the [steps](Step) of a project, and can go back on them. Whatever a step may change here
/// must also be in a [checkpoint].
pub(crate) struct Elaborator {
    options: Options,
    goal: Goal,
    pub sources: Sources,
    /// Stops the step that is being taken, which must then be undone.
    pub interrupter: Option<Interrupter>,
    record: Option<Box<Record>>,
    checkpoints: Vec<checkpoint::Checkpoint>,
    pub types: Types,
    pub tree: Tree,
    library: library::Library,
    context: Context,
    diagnostics: Vec<Diagnostic>,
    /// Counts syntax errors too, and those that are not reported.
    error_count: usize,
    reported_errors: usize,
    /// Where errors have left something unknown, since the matches were last examined.
    flaws: Vec<Span>,
    /// The names in text that could not be parsed, any of which it may have meant to declare.
    excused: JournalSet<Name>,
    /// Whether a limit has been passed, and reported. Nothing more is elaborated.
    has_given_up: bool,
    has_extensions: bool,
    work: limits::Work,
    module_depth: usize,
    bases: Vec<basis::Basis>,
    marks: Vec<scope::Mark>,
    /// Those of the ML Basis files that have named the current one.
    outer_scopes: Vec<scope::Scope>,
    replicas: datatype::Replicas,
    match_checks: Vec<MatchCheck>,
    usage: unused::Usage,
    whereabouts: whereabouts::Whereabouts,
    stand_ins: pattern::StandIns,
    obstacles: equality::Obstacles,
    siblings: group::Siblings,
    overloads: Vec<variants::Overload>,
    /// Uses of constructors that a signature has made into ordinary values.
    disguised_constructors: JournalSet<ExpressionId>,
    /// The functions that the value restriction has kept from being polymorphic.
    restricted: JournalSet<VariableId>,
    /// The top-level variables whose types it has left open.
    left_open: Vec<VariableId>,
}

/// What belongs to the code being elaborated, and is set aside when it calls for a Basis file.
#[derive(Default)]
struct Context {
    scope: scope::Scope,
    /// Where the innermost `let`, `struct` or specification starts in the source, or zero at top level.
    scope_start: u32,
    /// The explicit type variables in scope, innermost last.
    type_variables: Vec<(Name, TypeId)>,
    annotations: annotations::Annotations,
    is_library: bool,
    /// Whether this is a guess at text with an error, about which nothing is reported.
    is_guessing: bool,
    /// The full name of the structure that is being declared.
    structure: Option<Name>,
    mode: functor::Mode,
    /// The files that the `use`s of this one name.
    inclusions: ast::Inclusions,
    /// The innermost rule whose body is being elaborated.
    enclosing_rule: Option<nesting::EnclosingRule>,
    output: Vec<Declaration>,
    pending: overloading::Pending,
    /// The type names that declarations have generated so far.
    generated: Vec<TypeName>,
}

impl Elaborator {
    pub(crate) fn new(options: Options, goal: Goal, sources: Sources) -> Self {
        let mut elaborator = Self {
            goal,
            sources,
            interrupter: None,
            record: None,
            checkpoints: Vec::new(),
            types: Types::new(options.default_types),
            tree: Tree::default(),
            library: library::Library::new(options.default_types),
            context: Context::default(),
            diagnostics: Vec::new(),
            error_count: 0,
            reported_errors: 0,
            flaws: Vec::new(),
            excused: JournalSet::default(),
            has_given_up: false,
            has_extensions: false,
            work: limits::Work::default(),
            module_depth: 0,
            bases: Vec::new(),
            marks: Vec::new(),
            outer_scopes: Vec::new(),
            replicas: datatype::Replicas::default(),
            match_checks: Vec::new(),
            usage: unused::Usage::default(),
            whereabouts: whereabouts::Whereabouts::default(),
            stand_ins: pattern::StandIns::default(),
            obstacles: equality::Obstacles::default(),
            overloads: Vec::new(),
            siblings: group::Siblings::default(),
            disguised_constructors: JournalSet::default(),
            restricted: JournalSet::default(),
            left_open: Vec::new(),
            options,
        };
        elaborator.load_top_level();
        elaborator
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Gives the program, and hands back the `sources`.
    fn finish(mut self, sources: &mut Sources) -> Elaborated {
        let mut finish = |name| match self.is_emitting() {
            true => self.library_value("Finish", name, Span::NONE),
            false => self.error_expression(Span::NONE),
        };
        let finish_normally = finish("normally");
        let finish_uncaught = finish("uncaught");
        if self.is_emitting() {
            self.show_exception_arguments();
            self.types.reveal();
            let place = self.types.find_too_deep().map_or(Span::NONE, |is_too_deep| {
                let patterns =
                    self.tree.patterns.values().map(|pattern| (pattern.ty, pattern.span));
                let mut phrases =
                    patterns.chain(self.tree.expressions.values().map(|it| (it.ty, it.span)));
                phrases
                    .find(|&(ty, _)| is_too_deep[ty.index()])
                    .map_or(Span::NONE, |phrase| phrase.1)
            });
            self.is_within_limits(place);
        }
        self.examine_matches();
        let showing = if self.is_emitting() { self.publish_library() } else { Default::default() };
        *sources = self.sources;
        let program = (self.error_count == 0).then(|| typed::Program {
            types: self.types,
            tree: self.tree,
            library: self.library.declarations,
            user: self.context.output,
            showing,
            finish_normally,
            finish_uncaught,
        });
        let Self { diagnostics, has_extensions, .. } = self;
        Elaborated { diagnostics, has_extensions, program }
    }

    /// Whether the code being elaborated will be lowered.
    fn is_emitting(&self) -> bool {
        self.goal == Goal::Compile && self.error_count == 0 && !self.context.mode.is_checking()
    }

    /// Whether this is the user's code, met for the first time.
    fn wants_warnings(&self) -> bool {
        !self.context.is_library && !self.context.mode.is_expanding()
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        // Once the types are exhausted, their answers are arbitrary.
        if !self.is_within_limits(diagnostic.span) {
            return;
        }
        if diagnostic.is_error() {
            self.note_error(diagnostic.span);
        }
        if self.is_quiet() {
            return;
        }
        self.reported_errors += usize::from(diagnostic.is_error());
        let span = diagnostic.span;
        self.diagnostics.push(diagnostic);
        if self.reported_errors == ERROR_LIMIT && self.record.is_some() {
            let message = format!("only the first {ERROR_LIMIT} errors in this file are shown");
            self.diagnostics.push(Diagnostic::error(span, message));
        } else if self.reported_errors == ERROR_LIMIT {
            self.give_up(Span::NONE, format!("stopping after {ERROR_LIMIT} errors"));
        }
    }

    /// Whether a message would not be shown, so that it need not be worked out.
    fn is_quiet(&self) -> bool {
        self.context.is_guessing || self.reported_errors >= ERROR_LIMIT
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Reports something doubtful as an annotation asks.
    fn report_as(&mut self, report: Report, span: Span, message: String) {
        match report {
            Report::Ignore => {}
            Report::Warn => self.report(Diagnostic::warning(span, message)),
            Report::Error => self.error(span, message),
        }
    }

    /// Reports each identifier that repeats an earlier one (Definition, sections 2.9 and 3.5).
    fn require_distinct(&mut self, noun: &str, names: impl Iterator<Item = ast::Identifier>) {
        let mut seen = HashMap::new();
        for ast::Identifier { name, span } in names {
            if let Some(first) = seen.insert(name, span) {
                self.report_repetition(noun, name, span, first);
            }
        }
    }

    fn report_repetition(&mut self, noun: &str, name: Name, span: Span, first: Span) {
        let message = format!("the {noun} `{name}` is bound twice here");
        self.report(Diagnostic::error(span, message).with_label(first, "first bound here"));
    }

    fn give_up(&mut self, span: Span, message: String) {
        if !std::mem::replace(&mut self.has_given_up, true) {
            self.error_count += 1;
            self.diagnostics.push(Diagnostic::error(span, message));
        }
    }
}

/// `no arguments`, `1 argument`, `2 arguments`.
fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}
