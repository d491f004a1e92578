//! Finds the top-level declarations that a program needs.
//!
//! A declaration can only use earlier ones, so one sweep from the end is enough. It keeps those that
//! may have an effect, and those that something kept has used.
//!
//! The Basis, and code under `deadCode`, is held to a convention: a `val` that binds variables
//! exists only for their sake, even if it calls a function. One that is wanted for its effect binds none.

use flint_ir::{Diagnostic, Primitive, Sources};

use crate::typed::{
    Declaration, ExpressionId, ExpressionKind, Foreign, Node, PatternKind, Program, Tree, Value,
};

pub(super) struct Live<'a> {
    pub library: Vec<&'a Declaration>,
    pub user: Vec<&'a Declaration>,
    pub facts: Facts,
    /// Whether it has `_prim "value.view"`.
    pub shows_values: bool,
}

/// What the live code may do. The Basis asks, so that other programs need not prepare for it.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub captures_continuations: bool,
    pub exports_functions: bool,
    pub forks: bool,
}

impl Facts {
    /// Those of a phrase, whose neighbours may do anything. Its tasks run one after another.
    pub const OPEN: Self =
        Self { captures_continuations: true, exports_functions: true, forks: false };
}

/// What needs the program to have one stack or one thread of the system's, and so cannot be mixed with tasks.
/// The later ones are made of the earlier, and are the better explanation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sequential {
    /// The system keeps one for each worker, and gives a signal to any that does not block it.
    SignalMask,
    Continuations,
    Threads,
    Interrupts,
    Callbacks,
}

/// Fails if the program both forks and needs to be [`Sequential`].
pub(super) fn live_declarations<'a>(
    program: &'a Program,
    sources: &Sources,
    keeps_user_code: bool,
) -> Result<Live<'a>, Diagnostic> {
    let tree = &program.tree;
    let mut sweep = Sweep {
        tree,
        sources,
        keeps_user_code,
        variables: vec![None; tree.variables.len()],
        cause: program.finish_normally,
        fork: None,
        sequential: None,
        exceptions: vec![false; tree.exceptions.len()],
        facts: Facts::default(),
        shows_values: false,
        pending: [program.finish_normally, program.finish_uncaught].map(Node::Expression).into(),
    };
    let user = sweep.filter(&program.user);
    let library = sweep.filter(&program.library);
    sweep.drain();
    if let Some((fork, (feature, cause))) = sweep.fork.zip(sweep.sequential) {
        return Err(refusal(feature, [cause, fork].map(|it| tree.expressions[it].span)));
    }
    let facts = Facts { forks: sweep.fork.is_some(), ..sweep.facts };
    Ok(Live { library, user, facts, shows_values: sweep.shows_values })
}

fn refusal(feature: Sequential, [cause, fork]: [flint_ir::Span; 2]) -> Diagnostic {
    let feature = match feature {
        Sequential::SignalMask => "a mask of blocked signals",
        Sequential::Continuations => "continuations",
        Sequential::Threads => "threads",
        Sequential::Interrupts => "signal handlers or finalizers",
        Sequential::Callbacks => "functions that C calls",
    };
    Diagnostic::error(cause, format!("a program that forks tasks cannot have {feature}"))
        .with_label(fork, "it forks here")
}

struct Sweep<'a, 'sources> {
    tree: &'a Tree,
    sources: &'sources Sources,
    keeps_user_code: bool,
    /// For each that is used by what has been kept so far, a part of the user's code that leads to it.
    variables: Vec<Option<ExpressionId>>,
    /// The same, for the declaration that is being swept.
    cause: ExpressionId,
    /// The causes of a fork, and of what may not be mixed with one.
    fork: Option<ExpressionId>,
    sequential: Option<(Sequential, ExpressionId)>,
    exceptions: Vec<bool>,
    facts: Facts,
    shows_values: bool,
    pending: Vec<Node<'a>>,
}

impl<'a> Sweep<'a, '_> {
    fn filter(&mut self, declarations: &'a [Declaration]) -> Vec<&'a Declaration> {
        let mut live = Vec::new();
        for declaration in declarations.iter().rev() {
            self.drain();
            if self.is_needed(declaration) || self.is_kept(declaration) {
                self.pending.push(Node::Declaration(declaration));
                live.push(declaration);
            }
        }
        live.reverse();
        live
    }

    fn is_kept(&self, declaration: &Declaration) -> bool {
        let span = match *declaration {
            Declaration::Val { span, .. } => span,
            Declaration::Functions { ref functions, .. } => {
                self.tree.variables[functions[0].0].span
            }
            Declaration::Exception(exception, _) => self.tree.exceptions[exception].span,
        };
        self.keeps_user_code && !self.sources.is_library(span)
    }

    /// Notes the cause too.
    fn is_needed(&mut self, declaration: &Declaration) -> bool {
        match *declaration {
            Declaration::Exception(exception, _) => self.exceptions[index(exception)],
            Declaration::Functions { ref functions, .. } => {
                let cause = functions.iter().find_map(|&(it, _)| self.variables[index(it)]);
                cause.inspect(|&cause| self.cause = cause).is_some()
            }
            Declaration::Val { expression, span, is_dispensable, .. } => {
                let (mut binds, mut cause) = (false, None);
                self.tree.for_each_bound(declaration, |variable| {
                    binds = true;
                    cause = cause.or(self.variables[index(variable)]);
                });
                self.cause = cause.unwrap_or(expression);
                let is_dispensable = is_dispensable || self.sources.is_library(span);
                cause.is_some() || (!(binds && is_dispensable) && self.tree.has_effect(declaration))
            }
        }
    }

    fn is_library(&self, expression: ExpressionId) -> bool {
        self.sources.is_library(self.tree.expressions[expression].span)
    }

    fn cause_of(&self, expression: ExpressionId) -> ExpressionId {
        if self.is_library(expression) { self.cause } else { expression }
    }

    fn note_primitive(&mut self, primitive: Option<Primitive>, expression: ExpressionId) {
        self.facts.captures_continuations |= primitive == Some(Primitive::ControlCapture);
        let feature = match primitive {
            Some(Primitive::ForkOffer) => return self.fork = Some(self.cause_of(expression)),
            Some(Primitive::ControlCapture) => Sequential::Continuations,
            Some(Primitive::ControlSuspend | Primitive::ControlAbandon) => Sequential::Threads,
            Some(Primitive::ControlOnInterrupt) => Sequential::Interrupts,
            _ => return,
        };
        self.note_sequential(feature, expression);
    }

    fn note_sequential(&mut self, feature: Sequential, expression: ExpressionId) {
        if self.sequential.is_none_or(|(known, _)| known < feature) {
            self.sequential = Some((feature, self.cause_of(expression)));
        }
    }

    /// Marks all that the pending nodes use.
    fn drain(&mut self) {
        let (tree, mut pending) = (self.tree, std::mem::take(&mut self.pending));
        tree.walk(&mut pending, |node| match node {
            Node::Declaration(_) => {}
            Node::Pattern(pattern) => {
                if let PatternKind::Exception(exception, _) = tree.patterns[pattern].kind {
                    self.exceptions[index(exception)] = true;
                }
            }
            Node::Expression(expression) => self.note(expression),
        });
        self.pending = pending;
    }

    fn note(&mut self, expression: ExpressionId) {
        match self.tree.expressions[expression].kind {
            ExpressionKind::Value(Value::Variable(it), _)
                if self.variables[index(it)].is_none() =>
            {
                self.variables[index(it)] = Some(self.cause_of(expression));
            }
            ExpressionKind::Value(Value::Exception(it), _) => self.exceptions[index(it)] = true,
            ref kind if kind.is_view() => self.shows_values |= self.is_library(expression),
            ExpressionKind::Primitive(name) => {
                self.note_primitive(Primitive::from_name(name.as_str()), expression)
            }
            ExpressionKind::Import { symbol, .. } if symbol.as_str() == "sigprocmask" => {
                self.note_sequential(Sequential::SignalMask, expression);
            }
            ExpressionKind::Foreign(Foreign::Export(_)) => {
                self.facts.exports_functions = true;
                self.note_sequential(Sequential::Callbacks, expression);
            }
            _ => {}
        }
    }
}

fn index<T>(id: la_arena::Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}
