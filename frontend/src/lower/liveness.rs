//! Finds the top-level declarations that a program needs.
//!
//! A declaration can only use earlier ones, so one sweep from the end is enough. It keeps those that
//! may have an effect, and those that something kept has used.
//!
//! The Basis, and code under `deadCode`, is held to a convention: a `val` that binds variables
//! exists only for their sake, even if it calls a function. One that is wanted for its effect binds none.

use flint_ir::{Diagnostic, Primitive, Sources};

use crate::typed::{
    self, Declaration, ExpressionId, ExpressionKind, MatchId, PatternId, PatternKind, Program,
    Tree, Value,
};

pub(super) struct Live<'a> {
    pub library: Vec<&'a Declaration>,
    pub user: Vec<&'a Declaration>,
    pub facts: Facts,
    /// The uses of `_prim "value.view"`.
    pub views: Vec<ExpressionId>,
}

/// What the live code may do. The Basis asks, so that other programs need not prepare for it.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub captures_continuations: bool,
    pub exports_functions: bool,
    pub forks: bool,
}

/// What needs the program to have one stack, and so cannot be mixed with tasks. The later ones are
/// made of the earlier, and are the better explanation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sequential {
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
        views: Vec::new(),
        pending: vec![program.finish_normally, program.finish_uncaught],
    };
    let user = sweep.filter(&program.user);
    let library = sweep.filter(&program.library);
    sweep.drain();
    if let Some((fork, (feature, cause))) = sweep.fork.zip(sweep.sequential) {
        return Err(refusal(feature, [cause, fork].map(|it| tree.expressions[it].span)));
    }
    let facts = Facts { forks: sweep.fork.is_some(), ..sweep.facts };
    Ok(Live { library, user, facts, views: sweep.views })
}

fn refusal(feature: Sequential, [cause, fork]: [flint_ir::Span; 2]) -> Diagnostic {
    let feature = match feature {
        Sequential::Continuations => "continuations",
        Sequential::Threads => "threads",
        Sequential::Interrupts => "signal handlers or finalizers",
        Sequential::Callbacks => "functions that C calls",
    };
    Diagnostic::error(cause, format!("a program that forks tasks cannot have {feature}"))
        .with_label(fork, "it forks here")
}

struct Sweep<'a> {
    tree: &'a Tree,
    sources: &'a Sources,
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
    views: Vec<ExpressionId>,
    pending: Vec<ExpressionId>,
}

impl Sweep<'_> {
    fn filter<'a>(&mut self, declarations: &'a [Declaration]) -> Vec<&'a Declaration> {
        let mut live = Vec::new();
        for declaration in declarations.iter().rev() {
            self.drain();
            if self.is_needed(declaration) || self.is_kept(declaration) {
                self.declaration(declaration);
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
            Declaration::Val { pattern, expression, span, is_dispensable, .. } => {
                let (mut binds, mut cause, mut can_fail) = (false, None, false);
                self.tree.walk_pattern(pattern, &mut |kind| match *kind {
                    PatternKind::Variable(variable) | PatternKind::Layered(variable, _) => {
                        binds = true;
                        cause = cause.or(self.variables[index(variable)]);
                    }
                    PatternKind::Wildcard | PatternKind::Record(_) => {}
                    _ => can_fail = true,
                });
                self.cause = cause.unwrap_or(expression);
                let has_effect = || can_fail || !self.tree.is_pure(expression);
                let is_dispensable = is_dispensable || self.sources.is_library(span);
                cause.is_some() || (!(binds && is_dispensable) && has_effect())
            }
        }
    }

    fn declaration(&mut self, declaration: &Declaration) {
        match declaration {
            &Declaration::Val { pattern, expression, .. } => {
                self.pattern(pattern);
                self.pending.push(expression);
            }
            Declaration::Functions { functions, .. } => {
                functions.iter().for_each(|&(_, rules)| self.rules(rules));
            }
            Declaration::Exception(..) => {}
        }
    }

    fn rules(&mut self, rules: MatchId) {
        for rule in &self.tree.matches[rules].rules {
            rule.patterns.iter().for_each(|&pattern| self.pattern(pattern));
            self.pending.push(rule.body);
        }
    }

    fn pattern(&mut self, pattern: PatternId) {
        self.tree.walk_pattern(pattern, &mut |kind| {
            if let PatternKind::Exception(exception, _) = *kind {
                self.exceptions[index(exception)] = true;
            }
        });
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

    /// Marks all that the pending expressions use.
    fn drain(&mut self) {
        use ExpressionKind::*;
        while let Some(expression) = self.pending.pop() {
            match self.tree.expressions[expression].kind {
                Value(self::Value::Variable(variable), _) => {
                    if self.variables[index(variable)].is_none() {
                        self.variables[index(variable)] = Some(self.cause_of(expression));
                    }
                }
                Value(self::Value::Exception(which), _) => self.exceptions[index(which)] = true,
                ref kind if kind.is_view() && self.is_library(expression) => {
                    self.views.push(expression)
                }
                Primitive(name) => {
                    self.note_primitive(flint_ir::Primitive::from_name(name.as_str()), expression);
                }
                Foreign(typed::Foreign::Export(_)) => {
                    self.facts.exports_functions = true;
                    self.note_sequential(Sequential::Callbacks, expression);
                }
                Literal(_) | Value(..) | Selector(_) | Import { .. } | Foreign(_) => {}
                Record(ref fields) => self.pending.extend(fields.iter().map(|field| field.1)),
                Tuple(ref parts) | List(ref parts) | Vector(ref parts) | Sequence(ref parts) => {
                    self.pending.extend(parts);
                }
                Let(ref declarations, body) => {
                    declarations.iter().for_each(|declaration| self.declaration(declaration));
                    self.pending.push(body);
                }
                Apply(one, other)
                | AndAlso(one, other)
                | OrElse(one, other)
                | While(one, other) => {
                    self.pending.extend([one, other]);
                }
                Fn(rules) => self.rules(rules),
                Case(subject, rules) | Handle(subject, rules) => {
                    self.pending.push(subject);
                    self.rules(rules);
                }
                Raise(exception) => self.pending.push(exception),
                If(condition, then, otherwise) => self.pending.extend([condition, then, otherwise]),
            }
        }
    }
}

fn index<T>(id: la_arena::Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}
