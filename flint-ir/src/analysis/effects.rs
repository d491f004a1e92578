//! What running a body may do.

use crate::{Body, BodyId, Effects, Program, SideTable, Term};

/// The effects of bodies, from which those of any term follow without a traversal. A call may do
/// anything, and defining a function does nothing.
#[derive(Clone, Debug, Default)]
pub struct BodyEffects(SideTable<Body, Effects>);

impl BodyEffects {
    /// Analyses every body of a program.
    pub fn new(program: &Program) -> Self {
        let mut effects = Self::default();
        effects.record_all(program, program.main);
        effects
    }

    /// Analyses one body whose inner bodies have been analysed. A pass calls this on each body
    /// that it builds, to keep the table current.
    pub fn record(&mut self, program: &Program, body: BodyId) {
        self.0[body] = program[body].terms().map(|term| self.of_term(program, term)).collect();
    }

    /// The effects of a body that has been analysed.
    pub fn of_body(&self, body: BodyId) -> Effects {
        self.0[body]
    }

    /// The effects of a term whose inner bodies have been analysed.
    #[inline]
    pub fn of_term(&self, program: &Program, term: &Term) -> Effects {
        let mut effects = term.own_effects();
        match *term {
            Term::Functions(_) | Term::Abstraction { .. } => {}
            Term::Handle { body, handler, .. } => {
                effects = (self.0[body] - Effects::RAISES) | self.0[handler];
            }
            _ => program.for_each_body(term, |_, body| effects |= self.0[body]),
        }
        effects
    }

    fn record_all(&mut self, program: &Program, body: BodyId) {
        for term in program[body].terms() {
            program.for_each_body(term, |_, inner| self.record_all(program, inner));
        }
        self.record(program, body);
    }
}
