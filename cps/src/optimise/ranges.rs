//! Range analysis: removes the bounds and overflow checks that cannot fail.
//!
//! ```text
//! before                                        after
//!     n = select [a]                                n = select [a]
//!     jump k1(0)                                    jump k1(0)
//! k1(i): if i < n then k2 else k5               k1(i): if i < n then k2 else k5
//! k2: if i <u n then k3 else subscript          k2: x = load [a + i * 8 + 8]
//! k3: x = load [a + i * 8 + 8]                      j = add(i, 1)
//!     checked i + 1 to k4 overflow overflow         jump k1(j)
//! k4(j): jump k1(j)
//! ```
//!
//! A walk down the dominator tree gathers [`knowledge`] from tests and [`arithmetic`]. At a loop it
//! *guesses* that each integer parameter keeps the bounds that it has on entry, and checks the
//! guesses on the closing edges. If any fails, it is dropped and the walk starts again, as in
//! Flanagan and Leino's Houdini. The guesses that survive a whole walk hold by induction, and only
//! such a walk's conclusions are used.

mod arithmetic;
mod knowledge;

use flint_ir::{Diagnostic, Pass, Primitive, Report};
use hashbrown::{HashMap, HashSet};

use self::arithmetic::is_integer;
pub(super) use self::knowledge::Interval;
use self::knowledge::{Knowledge, Term};
use super::each_function;
use super::simplify::shrink;
use crate::{
    Comparison, ContinuationId, Dominators, Function, Operation, Predecessors, Program, Statement,
    Table, Test, Transfer, Value, Variable,
};

/// After so many walks with a wrong guess, one more is made with no guesses.
const GUESSING_WALKS: usize = 5;

/// Removes bounds checks, overflow checks and comparisons whose outcome is certain.
#[derive(Clone, Copy, Debug)]
pub struct Ranges;

impl Pass<Program> for Ranges {
    fn name(&self) -> &'static str {
        "ranges"
    }

    fn description(&self) -> &'static str {
        "remove the bounds checks, overflow checks and comparisons whose outcome is certain"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        each_function(self.name(), program, report, |function, surroundings, report| {
            let conclusions = analyse(function);
            conclusions.iter().for_each(|&(label, it)| apply(function, label, it, report));
            if !conclusions.is_empty() {
                shrink(function, surroundings);
            }
        })
    }
}

/// Something that holds for a continuation whenever it runs.
#[derive(Clone, Copy)]
enum Conclusion {
    Decided(bool),
    NoOverflow,
    /// The statement with this index has no negative operand, and can use this cheaper primitive.
    Unsigned(usize, Primitive),
}

/// A bound that a loop's parameter has on entry, and may keep.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Guess {
    Natural,
    NeverFalls,
    NeverRises,
    /// It does not exceed the variable that it starts from.
    BelowStart,
    /// It does not exceed the value at which the loop ends, by a test for equality.
    BelowEnd,
}

fn analyse(function: &Function) -> Vec<(ContinuationId, Conclusion)> {
    let is_check = |continuation: &crate::Continuation| match continuation.transfer {
        Transfer::Checked { .. } => true,
        Transfer::Branch { test: Test::Compare(_, left, _), .. } => is_integer(function, left),
        _ => false,
    };
    if !function.continuations.values().any(is_check) {
        return Vec::new();
    }
    let predecessors = Predecessors::new(function);
    let dominators = Dominators::new(&predecessors);
    let (mut refuted, mut walks) = (HashSet::new(), 0);
    loop {
        let refuted_before = refuted.len();
        let walk = Walk {
            function,
            predecessors: &predecessors,
            dominators: &dominators,
            knowledge: Knowledge::new(function),
            is_bound: Table::new(&function.variables, false),
            entering: HashMap::new(),
            guesses: HashMap::new(),
            may_guess: walks < GUESSING_WALKS,
            refuted: &mut refuted,
            conclusions: Vec::new(),
        };
        let conclusions = walk.run();
        if refuted.len() == refuted_before {
            return conclusions;
        }
        walks += 1;
    }
}

struct Walk<'a> {
    function: &'a Function,
    predecessors: &'a Predecessors,
    dominators: &'a Dominators,
    knowledge: Knowledge,
    /// Whether the walk has passed the variable's binding.
    is_bound: Table<Variable, bool>,
    /// The values that each parameter has been passed so far.
    entering: HashMap<Variable, Interval>,
    /// The bound of each guess that has been made in this walk.
    guesses: HashMap<Variable, Vec<(Guess, Term)>>,
    may_guess: bool,
    refuted: &'a mut HashSet<(Variable, Guess)>,
    conclusions: Vec<(ContinuationId, Conclusion)>,
}

impl Walk<'_> {
    fn run(mut self) -> Vec<(ContinuationId, Conclusion)> {
        let mut path: Vec<(ContinuationId, usize)> = Vec::new();
        for label in self.dominators.preorder() {
            while let Some((_, mark)) = path.pop_if(|it| !self.dominators.dominates(it.0, label)) {
                self.knowledge.forget(mark);
            }
            path.push((label, self.knowledge.mark()));
            self.enter(label);
            self.function[label].bound().for_each(|it| self.is_bound[it] = true);
            for (index, statement) in self.function[label].statements.iter().enumerate() {
                self.statement(label, index, statement);
            }
            self.transfer(label);
        }
        self.conclusions
    }

    fn enter(&mut self, label: ContinuationId) {
        let function = self.function;
        match self.predecessors.only(label).map(|source| &function[source].transfer) {
            Some(&Transfer::Branch {
                test: Test::Compare(comparison, left, right), then, ..
            }) if is_integer(function, left) => {
                self.knowledge.assume(comparison, left, right, label == then);
            }
            Some(&Transfer::Checked { arithmetic, left, right, next, .. }) if label == next => {
                let result = function[next].parameters[0];
                self.knowledge.define_exactly(function, result, arithmetic, [left, right]);
            }
            _ if function[label].parameters.is_empty() => {}
            _ => {
                let rank = self.dominators.rank(label);
                let is_closing = |source| self.dominators.rank(source) >= rank;
                let is_loop = self.predecessors.of(label).any(is_closing);
                let mut entries = self.predecessors.of(label).filter(|&it| !is_closing(it));
                let entry = entries.next().filter(|_| entries.next().is_none());
                let entry = entry.filter(|_| entry == self.dominators.parent(label));
                for (index, &parameter) in function[label].parameters.iter().enumerate() {
                    let Some(&interval) = self.entering.get(&parameter) else { continue };
                    if !is_loop {
                        self.knowledge.confine(self.knowledge.term(parameter.into()), interval);
                    } else if self.may_guess {
                        let start = entry.map(|entry| function[entry].arguments()[index]);
                        self.guess(label, parameter, interval, start);
                    }
                }
            }
        }
    }

    /// `start` is the parameter's first value, if the loop is entered from its dominator alone.
    fn guess(
        &mut self,
        header: ContinuationId,
        parameter: Variable,
        entering: Interval,
        start: Option<Value>,
    ) {
        let start = start.map(|start| self.knowledge.term(start));
        let end = self.end(header, parameter);
        let candidates = [
            (Guess::Natural, (entering.low >= 0).then_some(Term::ZERO)),
            (Guess::NeverFalls, Some(Term::constant(entering.low))),
            (Guess::NeverRises, Some(Term::constant(entering.high))),
            (Guess::BelowStart, start.filter(|start| start.root.is_some())),
            (
                Guess::BelowEnd,
                end.filter(|&end| start.is_some_and(|it| self.knowledge.proves(it, end))),
            ),
        ];
        let term = self.knowledge.term(parameter.into());
        for (guess, bound) in candidates {
            if let Some(bound) = bound.filter(|_| !self.refuted.contains(&(parameter, guess))) {
                let (lower, upper) = guess.sides(term, bound);
                self.knowledge.order(lower, upper);
                self.guesses.entry(parameter).or_default().push((guess, bound));
            }
        }
    }

    /// The value from outside the loop with which its header tests the parameter for equality.
    fn end(&self, header: ContinuationId, parameter: Variable) -> Option<Term> {
        let Transfer::Branch { test: Test::Compare(Comparison::Equal, left, right), .. } =
            self.function[header].transfer
        else {
            return None;
        };
        let (_, end) =
            [(left, right), (right, left)].into_iter().find(|it| it.0 == parameter.into())?;
        let is_outside = end.variable().is_none_or(|end| self.is_bound[end]);
        is_outside.then(|| self.knowledge.term(end))
    }

    fn statement(&mut self, label: ContinuationId, index: usize, statement: &Statement) {
        let (Operation::Primitive { primitive, operands }, Some(result)) =
            (&statement.operation, statement.result)
        else {
            return;
        };
        let mut values = operands.iter().copied().chain([result.into()]);
        if operands.is_empty() || !values.all(|value| is_integer(self.function, value)) {
            return;
        }
        let unsigned = match primitive {
            Primitive::Divide | Primitive::Quotient => Some(Primitive::DivideUnsigned),
            Primitive::Modulo | Primitive::Remainder => Some(Primitive::RemainderUnsigned),
            _ => None,
        };
        if let Some(unsigned) = unsigned
            && operands.iter().all(|&operand| self.knowledge.is_natural(operand))
        {
            self.conclusions.push((label, Conclusion::Unsigned(index, unsigned)));
        }
        self.knowledge.define(self.function, result, *primitive, operands);
    }

    fn transfer(&mut self, label: ContinuationId) {
        let function = self.function;
        match function[label].transfer {
            Transfer::Branch { test: Test::Compare(comparison, left, right), .. }
                if is_integer(function, left) =>
            {
                let outcome = self.knowledge.decide(comparison, left, right);
                self.conclusions.extend(outcome.map(|holds| (label, Conclusion::Decided(holds))));
            }
            Transfer::Checked { arithmetic, left, right, .. } => {
                let exact = self.knowledge.exact(function, arithmetic, [left, right]);
                if Interval::of(function.representation(left)).contains(exact) {
                    self.conclusions.push((label, Conclusion::NoOverflow));
                }
            }
            Transfer::Jump { target, ref arguments } => {
                for (&parameter, &argument) in function[target].parameters.iter().zip(arguments) {
                    if is_integer(function, argument) {
                        self.pass(parameter, self.knowledge.term(argument));
                    }
                }
            }
            _ => {}
        }
    }

    fn pass(&mut self, parameter: Variable, argument: Term) {
        let interval = self.knowledge.interval(argument);
        self.entering.entry(parameter).and_modify(|it| *it = it.join(interval)).or_insert(interval);
        for &(guess, bound) in self.guesses.get(&parameter).into_iter().flatten() {
            let (lower, upper) = guess.sides(argument, bound);
            if !self.knowledge.proves(lower, upper) {
                self.refuted.insert((parameter, guess));
            }
        }
    }
}

impl Guess {
    /// The lesser and the greater of a value and its bound.
    fn sides(self, value: Term, bound: Term) -> (Term, Term) {
        match self {
            Self::Natural | Self::NeverFalls => (bound, value),
            Self::NeverRises | Self::BelowStart | Self::BelowEnd => (value, bound),
        }
    }
}

impl Conclusion {
    /// What the report counts it as.
    fn event(self, transfer: &Transfer) -> &'static str {
        match self {
            Self::Decided(_) if self.proven_index(transfer).is_some() => "bounds checks removed",
            Self::Decided(_) => "other tests removed",
            Self::NoOverflow => "overflow checks removed",
            Self::Unsigned(..) => "divisions made unsigned",
        }
    }

    /// The index, if this shows that a bounds check passes.
    fn proven_index(self, transfer: &Transfer) -> Option<Value> {
        let &Transfer::Branch { test: Test::Compare(Comparison::Below, index, _), .. } = transfer
        else {
            return None;
        };
        matches!(self, Self::Decided(true)).then_some(index)
    }
}

fn apply(
    function: &mut Function,
    label: ContinuationId,
    conclusion: Conclusion,
    report: &mut Report,
) {
    if !report.permits(conclusion.event(&function[label].transfer), function[label].span) {
        return;
    }
    let mut remark = |function: &Function, value: Value, outcome: &str| {
        if let Some(declaration) = value.variable().map(|variable| function[variable])
            && let Some(name) = declaration.name
        {
            report.remark(declaration.span, || format!("`{name}` {outcome}"));
        }
    };
    match (conclusion, &function[label].transfer) {
        (Conclusion::Unsigned(index, unsigned), _) => {
            if let Operation::Primitive { primitive, .. } =
                &mut function[label].statements[index].operation
            {
                *primitive = unsigned;
            }
        }
        (Conclusion::Decided(holds), branch @ &Transfer::Branch { then, otherwise, .. }) => {
            if let Some(index) = conclusion.proven_index(branch) {
                remark(function, index, "is always in bounds");
            }
            function[label].transfer = Transfer::goto(if holds { then } else { otherwise });
        }
        (Conclusion::NoOverflow, &Transfer::Checked { arithmetic, left, right, next, .. }) => {
            let parameter = function[next].parameters[0];
            remark(function, parameter.into(), "cannot overflow");
            let result = function.copy(parameter);
            let operation = Operation::primitive(arithmetic.wrapping(), &[left, right]);
            function[label].statements.push(Statement::bind(result, operation));
            function[label].transfer =
                Transfer::Jump { target: next, arguments: smallvec::smallvec![result.into()] };
        }
        _ => unreachable!("a conclusion suits its continuation"),
    }
}
