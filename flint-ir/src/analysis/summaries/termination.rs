//! Whether a function's recursion ends.
//!
//! It does if the function only ever calls itself, and some one parameter, or field of a parameter,
//! makes progress in the same way at every such call: it becomes a part of what it was, or it counts
//! in one direction and cannot wrap round. A checked count ends too, if only by raising `Overflow`.

use hashbrown::HashMap;

use super::values::{Evaluator, Value};
use crate::analysis::definitions::Definition;
use crate::{
    Atom, BodyId, Definitions, FunctionId, Literal, Operation, Primitive, Program, Term, Variable,
};

/// The most terms of one function that are read. Each nested function is read again for itself.
const LARGEST_FUNCTION: u32 = 1000;

/// The longest way from a parameter to one of its parts.
const DEEPEST_PART: usize = 32;

/// A parameter, or one of its fields.
type Slot = (Variable, Option<u32>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Shrinks,
    Rises,
    Falls,
}

/// Whether calls of a function from within its own group cannot go on for ever.
pub(super) fn terminates(program: &Program, definitions: &Definitions, function: Variable) -> bool {
    let census = definitions.census();
    if census.recursive_uses(function) == 0 {
        return true;
    }
    let own = census.siblings_mentioned(function).iter().filter(|&&it| it == function).count();
    let stages: Vec<_> = definitions.stages(program, function).collect();
    let body = program[*stages.last().expect("it is a function")].body;
    let mut proof = Proof {
        program,
        definitions,
        stages,
        partial: [(function, Vec::new())].into_iter().collect(),
        orders: Vec::new(),
        measures: None,
        fuel: LARGEST_FUNCTION,
    };
    own == census.recursive_uses(function) as usize && proof.body(body)
}

struct Proof<'a> {
    program: &'a Program,
    definitions: &'a Definitions,
    /// The function, and those that take its further curried arguments.
    stages: Vec<FunctionId>,
    /// The function and its partial applications, with the arguments of each call so far.
    partial: HashMap<Variable, Vec<&'a [Atom]>>,
    /// The comparisons that hold here: the first is less than the second, strictly or not.
    orders: Vec<(Atom, Atom, bool)>,
    /// What has made progress at every call so far.
    measures: Option<Vec<(Slot, Progress)>>,
    fuel: u32,
}

impl<'a> Proof<'a> {
    fn body(&mut self, body: BodyId) -> bool {
        let body = &self.program[body];
        body.bindings.iter().all(|binding| self.term(&binding.variables, &binding.term))
            && self.term(&[], &body.tail)
    }

    fn term(&mut self, results: &[Variable], term: &'a Term) -> bool {
        let Some(fuel) = self.fuel.checked_sub(1) else { return false };
        self.fuel = fuel;
        let partial = |atom: Atom| self.partial.get(&atom.variable()?);
        let mut mentions = 0;
        term.for_each_operand(|atom| mentions += usize::from(partial(atom).is_some()));
        match term {
            Term::Call { function, arguments, .. } if mentions == 1 => {
                let Some(earlier) = partial(*function) else { return false };
                let calls = [&earlier[..], &[&arguments[..]]].concat();
                if calls.len() == self.stages.len() {
                    return self.call(&calls);
                }
                results.first().is_some_and(|&result| self.partial.insert(result, calls).is_none())
            }
            _ if mentions > 0 => false,
            Term::Branch { test, then, otherwise } => {
                self.arm(test, true, *then) && self.arm(test, false, *otherwise)
            }
            _ => {
                let mut holds = true;
                self.program.for_each_body(term, |_, body| holds = holds && self.body(body));
                holds
            }
        }
    }

    fn arm(&mut self, test: &Operation, outcome: bool, body: BodyId) -> bool {
        let outer = self.orders.len();
        if let (Primitive::Less | Primitive::LessOrEqual, &[left, right]) =
            (test.primitive, &test.operands[..])
        {
            let is_strict = test.primitive == Primitive::Less;
            self.orders.push(if outcome {
                (left, right, is_strict)
            } else {
                (right, left, !is_strict)
            });
        }
        let holds = self.body(body);
        self.orders.truncate(outer);
        holds
    }

    /// Keeps the measures that make progress at this call, and says whether any is left.
    fn call(&mut self, calls: &[&[Atom]]) -> bool {
        let mut found = Vec::new();
        for (&stage, &arguments) in self.stages.iter().zip(calls) {
            for (&parameter, &argument) in self.program[stage].parameters.iter().zip(arguments) {
                let fields = self.definitions.fields(self.program, argument).unwrap_or_default();
                let fields =
                    fields.iter().zip(0..).map(|(&field, at)| ((parameter, Some(at)), field));
                for (slot, next) in fields.chain([((parameter, None), argument)]) {
                    found.extend(self.progress(slot, next).map(|progress| (slot, progress)));
                }
            }
        }
        found.retain(|measure| {
            self.measures.as_ref().is_none_or(|earlier| earlier.contains(measure))
        });
        !self.measures.insert(found).is_empty()
    }

    fn progress(&self, slot: Slot, next: Atom) -> Option<Progress> {
        let Some(Term::Primitive(operation)) =
            self.definitions.place(next).map(|it| it.term(self.program))
        else {
            return self.is_part(slot, next).then_some(Progress::Shrinks);
        };
        let &[count, step] = &operation.operands[..] else { return None };
        let step = self.integer(step).filter(|_| self.holds(slot, count))?;
        let is_below =
            |&(low, _, is_strict): &(Atom, Atom, bool)| is_strict && self.holds(slot, low);
        let is_above = |&(low, high, is_strict): &(Atom, Atom, bool)| {
            self.holds(slot, high) && (is_strict || self.integer(low).is_some_and(|low| low >= 0))
        };
        match (operation.primitive, step) {
            (Primitive::AddChecked, 1..) | (Primitive::SubtractChecked, ..=-1) => {
                Some(Progress::Rises)
            }
            (Primitive::SubtractChecked, 1..) | (Primitive::AddChecked, ..=-1) => {
                Some(Progress::Falls)
            }
            (Primitive::Add, 1) if self.orders.iter().any(is_below) => Some(Progress::Rises),
            (Primitive::Subtract, 1) if self.orders.iter().any(is_above) => Some(Progress::Falls),
            _ => None,
        }
    }

    /// Whether an operand is what the slot holds in the running call.
    fn holds(&self, (parameter, field): Slot, atom: Atom) -> bool {
        match (field, self.definitions.place(atom).map(|place| place.term(self.program))) {
            (Some(wanted), Some(&Term::Select { record, field })) => {
                (record, field) == (parameter.into(), wanted)
            }
            _ => field.is_none() && atom == parameter.into(),
        }
    }

    /// Whether an operand has been taken out of what the slot holds. Immutable data has no cycles.
    fn is_part(&self, slot: Slot, part: Atom) -> bool {
        let whole = |part: &Atom| {
            let place = match self.definitions.definition(part.variable()?).0 {
                Definition::Result(place) => {
                    Some(place).filter(|it| matches!(it.term(self.program), Term::Select { .. }))
                }
                Definition::Entry(arm) => self.definitions.owner(arm),
            };
            match *place?.term(self.program) {
                Term::Select { record: whole, .. } | Term::Switch { scrutinee: whole, .. } => {
                    Some(whole)
                }
                _ => None,
            }
        };
        std::iter::successors(whole(&part), whole)
            .take(DEEPEST_PART)
            .any(|whole| self.holds(slot, whole))
    }

    fn integer(&self, atom: Atom) -> Option<i64> {
        let Value::Constant(constant) = Evaluator::new(self.program, self.definitions).here(atom)
        else {
            return None;
        };
        let Literal::Int(_, value) = self.program.constants[constant] else { return None };
        Some(value)
    }
}
