//! Contraction: the reductions that only ever shrink a program.
//!
//! ```text
//! before                                   after
//! fun first(p) = let a = p.0; return a     let y = add[int](x, 1)
//! let pair = {x, "unused"}
//! let a = first(pair)
//! let y = add[int](a, 1)
//! ```
//!
//! We keep an exact count of each variable's uses, so that one reduction exposes the next in the
//! same run: inlining `first` shows the select its record, which then loses its last use and goes.
//!
//! A body is read forwards, which propagates what is known, and then backwards, which drops what
//! is dead. A function or an abstraction is put aside when we meet it. If its one use turns out to
//! apply it, its body moves there; otherwise the body is contracted on the way back, when we know
//! whether anything still wants it. So every term is visited once, wherever it ends up.
//!
//! The method is that of FLINT's `lcontract`, and of Appel and Jim's *Shrinking lambda expressions
//! in linear time*. Nothing here copies code: that is the job of [`crate::Inline`].

mod control;
mod definitions;
mod fold;
mod knowledge;

use flint_ir::{
    Atom, Binding, Body, BodyEffects, BodyId, Census, Constant, Depth, Diagnostic, Pass, Program,
    Report, Rewrite, Rewriter, Term, Type, TypeId, Variable, Variables,
};

use self::definitions::Definitions;
use self::knowledge::{Fact, Knowledge, Stretch};

/// If less of the arenas than this is still in use, the passes that follow gain more from
/// [compaction](Program::compact) than it costs.
const LEAST_PERCENT_IN_USE: usize = 70;

/// Applies every shrinking reduction: dead code, propagation, folding, and inlining what is used
/// once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contract;

impl Pass for Contract {
    fn name(&self) -> &'static str {
        "lcontract"
    }

    fn description(&self) -> &'static str {
        "drop dead code, fold what is known, and inline what is used once"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let mut contraction = Contraction {
            known: Knowledge::new(Census::new(program)),
            definitions: Definitions::default(),
            effects: BodyEffects::default(),
            dead_end: None,
            stretch: Stretch::default(),
            nesting: 0,
            abstraction: Depth::TOP,
            kept: 0,
            report,
        };
        Rewriter::run(program, &mut contraction);
        let Contraction { kept, .. } = { contraction };
        if 100 * kept < LEAST_PERCENT_IN_USE * (program.variables.len() + program.bodies.len()) {
            program.compact();
        }
        Ok(())
    }
}

/// Every term that a method takes or gives *holds* a use of each of its operands: whoever drops
/// the term releases them, and whoever makes one acquires them.
struct Contraction<'report> {
    known: Knowledge,
    definitions: Definitions,
    /// Of the bodies that have been contracted.
    effects: BodyEffects,
    /// A bound term that never returns. It becomes the tail, and what lies between is dropped.
    dead_end: Option<Term>,
    /// The stretch that is being built.
    stretch: Stretch,
    /// How many bodies are being read, one inside another.
    nesting: u32,
    /// The depth of the body of the innermost abstraction that is being read.
    abstraction: Depth,
    /// How many bodies and variables the contracted code has.
    kept: usize,
    report: &'report mut Report,
}

impl Rewrite for Contraction<'_> {
    fn body(&mut self, rewriter: &mut Rewriter, binders: &[Variable], body: BodyId) -> BodyId {
        self.kept += 1 + binders.len();
        let body = rewriter.nested(self, |this, rewriter| this.splice(rewriter, body));
        return_directly(rewriter.program, &mut self.known, body);
        self.effects.record(rewriter.program, body);
        body
    }

    fn binding(&mut self, rewriter: &mut Rewriter, Binding { variables, term }: Binding) {
        if self.dead_end.is_some() {
            return self.discard(rewriter, &term);
        }
        match term {
            Term::Functions(functions) => self.define_functions(rewriter, &variables, &functions),
            Term::Abstraction { parameters, body } => {
                self.define_abstraction(rewriter, variables[0], parameters, body);
            }
            term => {
                let term = self.term(rewriter, term);
                self.bind(rewriter, variables, term);
            }
        }
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        if let Some(dead_end) = self.dead_end.take() {
            self.discard(rewriter, &term);
            return dead_end;
        }
        let value = match term {
            Term::Call { .. } | Term::Instantiate { .. } => {
                let term = self.apply(rewriter, term);
                if let Term::Call { .. } = term {
                    self.stretch.end();
                }
                return term;
            }
            Term::Switch { scrutinee, arms, default } => {
                return self.switch(rewriter, scrutinee, arms, default);
            }
            Term::Branch { test, then, otherwise } => {
                return self.branch(rewriter, test, then, otherwise);
            }
            Term::Handle { body, exception, handler } => {
                return self.handle(rewriter, body, exception, handler);
            }
            Term::Unpack { .. } => return self.unpack(rewriter, term),
            Term::Primitive(operation) => return self.primitive(rewriter, operation),
            Term::Select { record, field } => match self.known.fact(record) {
                Some(Fact::Record(fields)) => Some((fields[field as usize], "known fields")),
                _ => None,
            },
            Term::Record(ref fields) => {
                self.same_record(rewriter.program, fields).map(|record| (record, "rebuilt records"))
            }
            Term::Construct { ty: TypeId::BOOL, constructor, .. } => {
                Some((Constant::boolean(constructor == 1).into(), "folded operations"))
            }
            Term::Construct { .. }
            | Term::Pack { .. }
            | Term::Return(_)
            | Term::Raise { .. }
            | Term::Unreachable => None,
            Term::Functions(_) | Term::Abstraction { .. } => {
                unreachable!("definitions are bound, and put aside there")
            }
        };
        match value {
            Some((value, reduction)) if self.report.permits(reduction, rewriter.span) => {
                self.exchange(&term, Term::value(value))
            }
            _ => term,
        }
    }

    fn resume(&mut self, rewriter: &mut Rewriter, key: Variable) {
        self.finish_definition(rewriter, key);
    }

    fn retain(&mut self, rewriter: &mut Rewriter, binding: &Binding) -> bool {
        if !self.is_dead(rewriter.program, &binding.variables, &binding.term) {
            self.kept += binding.variables.len();
            return true;
        }
        self.report.count("dead bindings");
        if !binding.variables.first().is_some_and(|&first| self.known.is_released(first)) {
            self.discard(rewriter, &binding.term);
        }
        false
    }
}

impl Contraction<'_> {
    /// Contracts `body` into the open one, and gives its tail.
    fn splice(&mut self, rewriter: &mut Rewriter, body: BodyId) -> Term {
        self.nesting += 1;
        let tail = rewriter.splice(self, body);
        self.nesting -= 1;
        tail
    }

    /// Appends a contracted term, and learns what it says about its variables.
    fn bind(&mut self, rewriter: &mut Rewriter, variables: Variables, term: Term) {
        match term {
            Term::Return(atoms) => self.pass_values(rewriter, &variables, &atoms),
            Term::Raise { .. } | Term::Unreachable => self.dead_end = Some(term),
            _ if self.is_dead(rewriter.program, &variables, &term) => {
                self.report.count("dead bindings");
                self.discard(rewriter, &term);
            }
            _ => {
                for &variable in &variables {
                    if rewriter.program[variable].ty == TypeId::UNIT {
                        self.substitute(rewriter, variable, Atom::UNIT);
                    }
                }
                if let [variable] = variables[..] {
                    self.known.learn(variable, &term, self.stretch);
                }
                rewriter.append(Binding { variables, term });
            }
        }
    }

    #[inline]
    fn is_dead(&self, program: &Program, variables: &[Variable], term: &Term) -> bool {
        variables.iter().all(|&variable| self.known.uses(variable) == 0)
            && self.effects.of_term(program, term).is_droppable()
    }

    /// An existing record with exactly these fields.
    fn same_record(&self, program: &Program, fields: &[Atom]) -> Option<Atom> {
        let Some(&first) = fields.first() else { return Some(Atom::UNIT) };
        let &Fact::Field(record, 0) = self.known.fact(first)? else { return None };
        let Type::Record(types) = program.types[program.declared_type(record)] else { return None };
        let is_in_place = |(position, &field): (usize, &Atom)| {
            matches!(self.known.fact(field),
                Some(&Fact::Field(from, at)) if from == record && at as usize == position)
        };
        (program.types[types].len() == fields.len() && fields.iter().enumerate().all(is_in_place))
            .then_some(record)
    }

    /// Gives `atom` all the uses of `variable`.
    fn substitute(&mut self, rewriter: &mut Rewriter, variable: Variable, atom: Atom) {
        self.known.transfer(variable, atom);
        rewriter.replace(variable, atom);
    }

    /// Substitutes the operands of a term that goes away for the variables that received them.
    fn pass_values(&mut self, rewriter: &mut Rewriter, variables: &[Variable], atoms: &[Atom]) {
        for (&variable, &atom) in variables.iter().zip(atoms) {
            self.substitute(rewriter, variable, atom);
            self.known.release(atom);
        }
    }

    /// Moves the uses that `old` holds to `new`. Neither has a body that the other lacks.
    fn exchange(&mut self, old: &Term, new: Term) -> Term {
        new.for_each_operand(|atom| self.known.acquire(atom));
        old.for_each_operand(|atom| self.known.release(atom));
        new
    }

    /// Drops a term, contracted or not, with everything inside it.
    fn discard(&mut self, rewriter: &mut Rewriter, term: &Term) {
        term.for_each_operand(|atom| self.known.release(rewriter.resolve(atom)));
        let mut bodies = Vec::new();
        rewriter.program.for_each_body(term, |_, body| bodies.push(body));
        bodies.into_iter().for_each(|body| self.discard_body(rewriter, body));
    }

    fn discard_body(&mut self, rewriter: &mut Rewriter, body: BodyId) {
        // The code inside forgets its facts first, so that no operand is released twice.
        let body = rewriter.take(body);
        for &variable in body.bindings.iter().flat_map(|binding| &binding.variables) {
            self.known.forget(variable);
        }
        body.terms().for_each(|term| self.discard(rewriter, term));
    }
}

/// Turns `let xs = term; return xs` into `term`, which makes tail calls of calls.
fn return_directly(program: &mut Program, known: &mut Knowledge, body: BodyId) {
    let Body { bindings, tail: Term::Return(atoms) } = &program[body] else { return };
    let Some(Binding { variables, term }) = bindings.last() else { return };
    let is_same = |(&variable, &atom): (&Variable, &Atom)| {
        atom == variable.into() || (atom == Atom::UNIT && program[variable].ty == TypeId::UNIT)
    };
    if term.can_be_tail()
        && variables.len() == atoms.len()
        && variables.iter().zip(atoms).all(is_same)
    {
        atoms.iter().for_each(|&atom| known.release(atom));
        program.make_tail_of_last_binding(body);
    }
}
