//! Common-subexpression elimination: an operation that has been done is not done again.
//!
//! ```text
//! before                              after
//! let a = mul_checked[int](x, y)      let a = mul_checked[int](x, y)
//! let b = mul_checked[int](x, y)      return a, a
//! return a, b
//! ```
//!
//! Each variable is bound once, so equal operands have equal values. An operation that may raise
//! can be reused too: if the first had raised, the second would not be reached.
//!
//! Nothing is reused from outside a function, since its closure would have to keep the value.

use std::collections::HashMap;

use flintc::ir::{
    Binding, BodyId, Census, Diagnostic, Operation, Pass, Program, Report, Rewrite, Rewriter, Term,
    Variable,
};

/// Reuses the result of an earlier, equal operation.
pub struct Reuse;

impl Pass for Reuse {
    fn name(&self) -> &'static str {
        "reuse"
    }

    fn description(&self) -> &'static str {
        "reuse the result of an earlier, equal operation"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let rounding_varies = Census::new(program).sets_rounding_mode();
        let mut reusing =
            Reusing { known: HashMap::new(), log: Vec::new(), rounding_varies, report };
        Rewriter::run(program, &mut reusing);
        Ok(())
    }
}

struct Reusing<'a> {
    /// The operations whose results are in scope.
    known: HashMap<Operation, Variable>,
    /// The keys of `known`, oldest first.
    log: Vec<Operation>,
    rounding_varies: bool,
    report: &'a mut Report,
}

impl Rewrite for Reusing<'_> {
    fn binding(&mut self, rewriter: &mut Rewriter, binding: Binding) {
        let (Term::Primitive(operation), &[result]) = (&binding.term, &binding.variables[..])
        else {
            return rewriter.keep(self, binding);
        };
        let span = rewriter.program[result].span;
        match self.known.get(operation) {
            Some(&earlier) if self.report.permits("operations reused", span) => {
                let name = operation.primitive.name();
                self.report.remark(span, || format!("this `{name}` has been done already"));
                return rewriter.replace(result, earlier.into());
            }
            None if operation.primitive.effects().is_repeatable(self.rounding_varies) => {
                self.known.insert(operation.clone(), result);
                self.log.push(operation.clone());
            }
            _ => {}
        }
        rewriter.keep(self, binding);
    }

    fn body(&mut self, rewriter: &mut Rewriter, _: &[Variable], body: BodyId) -> BodyId {
        let outside = self.log.len();
        let body = rewriter.nested(self, |this, rewriter| rewriter.splice(this, body));
        for operation in self.log.drain(outside..) {
            self.known.remove(&operation);
        }
        body
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        if !matches!(term, Term::Functions(_) | Term::Abstraction { .. }) {
            return rewriter.descend(self, term);
        }
        let outside = std::mem::take(&mut self.known);
        let term = rewriter.descend(self, term);
        self.known = outside;
        term
    }
}
