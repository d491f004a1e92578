//! Inlining that may grow the program: a call becomes a copy of the function's body.
//!
//! ```text
//! before                                      after
//! fun twice(f, x) { let y = f(x)  f(y) }      let y = add[int](n, 1)
//! fun next(x) { add[int](x, 1) }              let m = add[int](y, 1)
//! let m = twice(next, n)
//! ```
//!
//! Functions are defined before they are used, so one forward traversal is bottom-up: by the time
//! we meet a call, the callee has had its own calls inlined, and its [cost](cost) is final. The copy
//! goes through the pass again, because a parameter that it calls may now be a known function.
//!
//! Recursive functions are never inlined. [`crate::StaticArguments`] gives the higher-order ones an
//! outer function that can be. A function that is used once is left to contraction, which moves it
//! without a copy.

mod cost;
mod decision;

use flint_ir::{
    Atom, Binding, Census, Diagnostic, FunctionId, OptionInfo, Pass, Program, Report, Rewrite,
    Rewriter, Span, Substitution, Term, Variable, VariableMap,
};
use hashbrown::HashMap;

use self::cost::Costs;
use self::decision::{Callee, Decision, SMALL, Site};

/// One run may add this much cost, and as much again as the program has terms.
const GROWTH_ALLOWED: usize = 50_000;

/// Copies small functions, and higher-order ones that get a known function, to their calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inline;

impl Pass for Inline {
    fn name(&self) -> &'static str {
        "inline"
    }

    fn description(&self) -> &'static str {
        "copy small and higher-order functions to their calls"
    }

    fn options(&self) -> Vec<OptionInfo> {
        vec![SMALL.info()]
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let census = Census::new(program);
        let mut inliner = Inliner {
            allowance: GROWTH_ALLOWED + census.size(),
            small: report.option(&SMALL).into(),
            census,
            costs: Costs::default(),
            callees: HashMap::new(),
            is_function: VariableMap::default(),
            copies_open: 0,
            functions_open: 0,
            report,
        };
        Rewriter::run(program, &mut inliner);
        Ok(())
    }
}

struct Inliner<'report> {
    census: Census,
    costs: Costs,
    /// The functions whose definitions are complete.
    callees: HashMap<Variable, (FunctionId, Callee)>,
    /// Whether a variable is bound to a definition, complete or not.
    is_function: VariableMap<bool>,
    /// How much more cost this run may add.
    allowance: usize,
    small: usize,
    /// How many copies are being made, one inside another.
    copies_open: u32,
    functions_open: u32,
    report: &'report mut Report,
}

impl Rewrite for Inliner<'_> {
    fn binding(&mut self, rewriter: &mut Rewriter, binding: Binding) {
        let Term::Functions(_) = binding.term else { return rewriter.keep(self, binding) };
        let Binding { variables, term } = binding;
        variables.iter().for_each(|&variable| self.is_function[variable] = true);
        self.functions_open += 1;
        let term = rewriter.descend(self, term);
        self.functions_open -= 1;
        let Term::Functions(functions) = &term else { unreachable!("descending keeps the term") };
        for (&variable, &function) in variables.iter().zip(functions) {
            let summary = self.costs.summarize(rewriter.program, &variables, function);
            // The census has not seen a function inside a copy. Contraction will know better.
            let uses = Some(self.census.uses(variable)).filter(|_| self.copies_open == 0);
            let callee = Callee { summary, uses, inlining: rewriter.program[function].inlining };
            self.callees.insert(variable, (function, callee));
        }
        rewriter.append(Binding { variables, term });
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        if let Term::Call { function: Atom::Variable(callee), ref arguments, span } = term
            && let Some(function) = self.choose(rewriter.program, callee, arguments, span)
        {
            let function = rewriter.program[function].clone();
            let substitution = Substitution::identity(rewriter.program[callee].depth);
            self.copies_open += 1;
            let tail = rewriter.splice_copy(
                self,
                function.body,
                substitution,
                (&function.parameters, arguments),
            );
            self.copies_open -= 1;
            return tail;
        }
        rewriter.descend(self, term)
    }
}

impl Inliner<'_> {
    /// The function to copy to a call, if the decision is to.
    fn choose(
        &mut self,
        program: &Program,
        variable: Variable,
        arguments: &[Atom],
        span: Span,
    ) -> Option<FunctionId> {
        let (function, callee) = self.callees.get(&variable)?;
        let is_known = |argument: &Atom| argument.variable().is_some_and(|it| self.is_function[it]);
        let site = Site {
            arguments: arguments.len(),
            passes_known_function: callee
                .summary
                .applied
                .iter()
                .any(|&at| is_known(&arguments[at])),
            runs_once: self.functions_open == 0,
            copies_open: self.copies_open,
            allowance: self.allowance,
            small: self.small,
        };
        let decision = Decision::decide(callee, &site);
        if decision.inlines() && !self.report.permits("calls inlined", span) {
            return None;
        }
        // A call inside a copy was explained where the original stands.
        if self.copies_open == 0 || decision.inlines() {
            let callee = program[variable].span;
            self.report.remark_on_call(span, callee, || decision.explain(program, variable));
        }
        if !decision.inlines() {
            return None;
        }
        self.allowance = self.allowance.saturating_sub(callee.summary.cost);
        Some(*function)
    }
}
