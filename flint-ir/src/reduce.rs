//! Shrinks a program while it stays interesting.
//!
//! The method is Zeller's delta debugging, over edits that keep a program well typed. Each kind of
//! edit lists its sites, and is tried on all of them at once, then on each half, and so on down to
//! single sites. Later sites go first, since removing uses frees their definitions. A candidate is
//! offered only if it is smaller, so the search ends, when a whole round has gained nothing.

mod excise;
mod forward;

use hashbrown::HashSet;

use self::excise::{Excision, Filler};
use crate::{BodyId, Census, Program, Term, Type, TypeId, Variable, VariableMap};

/// A small program for which `is_interesting` holds, given a well-typed one for which it does.
///
/// Every candidate is well typed, but it may loop, or reach `unreachable`.
///
/// ```
/// let program = flint_ir::parse("fn f(x: int) = div(x, sub(x, x))  let y = add(1, 2)  f(y)")?;
/// let raises = |program: &_| flint_ir::interpret(program).ending.to_string() == "raised Div";
/// let reduced = flint_ir::reduce(program, raises);
/// assert_eq!(reduced.to_string(), "let result = div[int](0, 0)\nreturn 0\n");
/// # Ok::<(), flint_ir::ParseError>(())
/// ```
pub fn reduce(program: Program, mut is_interesting: impl FnMut(&Program) -> bool) -> Program {
    let mut search = Search::new(program);
    while let Some(candidate) = search.next_candidate() {
        if is_interesting(&candidate) {
            search.accept(candidate);
        }
    }
    search.best
}

#[derive(Clone, Copy)]
enum Edit {
    /// Drops all definitions that nothing uses.
    Sweep,
    Excise(Excision),
    /// Moves a definition to its uses.
    Forward,
    /// Ends the program early, returning a value instead of going on to print it.
    Expose,
}

const ROUND: &[Edit] = &[
    Edit::Sweep,
    Edit::Excise(Excision::Remove(Filler::Constant)),
    Edit::Sweep,
    Edit::Excise(Excision::KeepArm(0)),
    Edit::Excise(Excision::KeepArm(1)),
    Edit::Excise(Excision::KeepArm(2)),
    Edit::Expose,
    Edit::Forward,
    Edit::Excise(Excision::Remove(Filler::Variable)),
];

/// The state of a reduction, for callers that cannot give it a closure.
pub(crate) struct Search {
    pub(crate) best: Program,
    /// A position in [`ROUND`].
    edit: usize,
    /// How many sites are edited at once.
    stride: usize,
    /// The sites before this one are still to be tried at this stride.
    end: usize,
    has_gained: bool,
}

impl Search {
    pub(crate) fn new(best: Program) -> Self {
        Self { best, edit: 0, stride: usize::MAX, end: usize::MAX, has_gained: false }
    }

    pub(crate) fn accept(&mut self, candidate: Program) {
        self.best = candidate;
        self.has_gained = true;
    }

    pub(crate) fn next_candidate(&mut self) -> Option<Program> {
        let to_beat = weight(&self.best);
        while self.edit < ROUND.len() {
            let candidate = match ROUND[self.edit] {
                Edit::Sweep => self.edit_some(vec![()], |program, _| sweep(program, |_| true)),
                Edit::Excise(excision) => {
                    self.edit_some(excision.sites(&self.best), |program, sites| {
                        excision.apply(program, sites);
                    })
                }
                Edit::Expose => self.edit_some(exposable(&self.best), |program, sites| {
                    let main = &mut program.bodies[program.main];
                    let &(position, variable) = sites.iter().min().expect("a run has a site");
                    main.bindings.truncate(position + 1);
                    main.tail = Term::value(variable);
                    sweep(program, |_| true);
                }),
                Edit::Forward => self.edit_some(forward::sites(&self.best), |program, sites| {
                    forward::apply(program, sites);
                    sweep(program, |variable| sites.contains(&variable));
                }),
            };
            match candidate {
                Some(candidate) if weight(&candidate) < to_beat => return Some(candidate),
                Some(_) => {}
                None => self.next_edit(),
            }
        }
        None
    }

    /// The program with the next run of sites edited, unless every run has been tried.
    fn edit_some<Site: Copy + Eq + std::hash::Hash>(
        &mut self,
        sites: Vec<Site>,
        apply: impl FnOnce(&mut Program, &HashSet<Site>),
    ) -> Option<Program> {
        self.stride = self.stride.min(sites.len());
        if self.end == 0 {
            (self.stride, self.end) = (self.stride / 2, usize::MAX);
        }
        if self.stride == 0 {
            return None;
        }
        let end = self.end.min(sites.len());
        self.end = end.saturating_sub(self.stride);
        let mut candidate = self.best.clone();
        apply(&mut candidate, &sites[self.end..end].iter().copied().collect());
        Some(candidate)
    }

    fn next_edit(&mut self) {
        (self.edit, self.stride, self.end) = (self.edit + 1, usize::MAX, usize::MAX);
        if self.edit == ROUND.len() && std::mem::take(&mut self.has_gained) {
            self.edit = 0;
        }
    }
}

/// The numbers, truths and strings of the top level, each with the position of its binding.
fn exposable(program: &Program) -> Vec<(usize, Variable)> {
    let is_plain = |ty: TypeId| {
        matches!(program.types[ty], Type::Int(_) | Type::Real(_) | Type::IntInf)
            || matches!(ty, TypeId::BOOL | TypeId::STRING)
    };
    let bindings = program[program.main].bindings.iter().enumerate();
    let bound =
        bindings.flat_map(|(at, binding)| binding.variables.iter().map(move |&each| (at, each)));
    bound.filter(|&(_, variable)| is_plain(program[variable].ty)).collect()
}

/// The number of terms, and then of mentions of variables.
fn weight(program: &Program) -> (usize, usize) {
    let mut mentions = 0;
    program.walk(program.main, &mut |_, term| {
        term.for_each_operand(|atom| mentions += usize::from(atom.variable().is_some()));
    });
    (program.size(), mentions)
}

/// Drops the unused definitions for which `may_go` holds, and then those that only they used.
fn sweep(program: &mut Program, may_go: impl Fn(Variable) -> bool) {
    let mut sweeper = Sweeper { census: Census::new(program), lost: Default::default(), may_go };
    sweeper.body(program, program.main);
}

struct Sweeper<F> {
    census: Census,
    /// How many of each variable's uses have been dropped.
    lost: VariableMap<u32>,
    may_go: F,
}

impl<F: Fn(Variable) -> bool> Sweeper<F> {
    fn body(&mut self, program: &mut Program, id: BodyId) {
        let mut body = std::mem::take(&mut program[id]);
        self.inside(program, &body.tail);
        body.bindings.reverse();
        body.bindings.retain(|binding| {
            let is_unused = |&variable: &Variable| {
                let outside = self.census.uses(variable) - self.census.recursive_uses(variable);
                outside <= self.lost[variable] && (self.may_go)(variable)
            };
            let mut has_effects = !binding.term.own_effects().is_droppable();
            if !matches!(binding.term, Term::Functions(_) | Term::Abstraction { .. }) {
                program.for_each_body(&binding.term, |_, _| has_effects = true);
            }
            if has_effects || !binding.variables.iter().all(is_unused) {
                self.inside(program, &binding.term);
                return true;
            }
            self.lose(&binding.term);
            program.for_each_body(&binding.term, |_, inner| {
                program.walk(inner, &mut |_, term| self.lose(term));
            });
            false
        });
        body.bindings.reverse();
        program[id] = body;
    }

    fn inside(&mut self, program: &mut Program, term: &Term) {
        let mut bodies = Vec::new();
        program.for_each_body(term, |_, body| bodies.push(body));
        bodies.into_iter().for_each(|body| self.body(program, body));
    }

    fn lose(&mut self, term: &Term) {
        term.for_each_operand(|atom| {
            if let Some(variable) = atom.variable() {
                self.lost[variable] += 1;
            }
        });
    }
}
