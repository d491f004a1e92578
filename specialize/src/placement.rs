//! Reorders top-level functions, so that code can name one that was defined after it.
//!
//! Defining a function does nothing, so a definition may stand anywhere after the values that it
//! mentions and before its first use. We call the other top-level bindings *steps*, and keep their
//! order. Each function moves down to just before the first step that can reach it. It may then
//! name any function that is *available* there: one that reaches only the values of earlier steps.
//!
//! The steps go on into a tail, such as the handler around a whole program, by its longest body. They
//! stop at an `unpack`, whose body lies at another depth.

use flint_ir::{
    Atom, Binding, BodyId, FunctionId, Program, Term, Variable, VariableMap, Variables,
};

/// The code that runs once, from start to end.
pub(crate) struct TopLevel {
    /// Each body but the first is inside the tail of the one before, which binds its variables.
    bodies: Vec<(Variables, BodyId)>,
    /// For each top-level function, its position in `functions`.
    numbers: VariableMap<Option<u32>>,
    functions: Vec<(Variable, FunctionId)>,
}

/// What one function or one step refers to.
#[derive(Default)]
struct References {
    /// Top-level functions.
    functions: Vec<u32>,
    /// The variables bound in it that would like to be replaced by a top-level function.
    wishes: Vec<(Variable, u32)>,
    /// How many steps must have run for all that it reaches to have a value.
    steps_needed: u32,
}

impl TopLevel {
    pub(crate) fn new(program: &Program) -> Self {
        let (bodies, numbers, functions) = Default::default();
        let mut top_level = Self { bodies, numbers, functions };
        let mut next = Some((Variables::new(), program.main));
        while let Some((binders, body)) = next.take() {
            top_level.bodies.push((binders, body));
            for Binding { variables, term } in &program[body].bindings {
                let Term::Functions(functions) = term else { continue };
                for (&variable, &function) in variables.iter().zip(functions) {
                    top_level.numbers[variable] = Some(top_level.functions.len() as u32);
                    top_level.functions.push((variable, function));
                }
            }
            if let Term::Unpack { .. } = program[body].tail {
                break;
            }
            let mut longest = 0;
            program.for_each_body(&program[body].tail, |binders, inner| {
                if program[inner].bindings.len() > longest {
                    longest = program[inner].bindings.len();
                    next = Some((binders.into(), inner));
                }
            });
        }
        top_level
    }

    pub(crate) fn defines_function(&self, variable: Variable) -> bool {
        self.numbers[variable].is_some()
    }

    /// Each body, with the variables that the tail of the one before binds for it.
    pub(crate) fn bodies(&self) -> &[(Variables, BodyId)] {
        &self.bodies
    }

    /// Moves the functions so that, wherever possible, the function that is `wanted` for a variable
    /// is in scope where the variable is bound. Gives the variables for which it is not, each with
    /// that function.
    ///
    /// Functions that move to one place become one group, for contraction to cut apart.
    pub(crate) fn place(
        &self,
        program: &mut Program,
        wanted: impl Fn(Variable) -> Option<Variable>,
    ) -> Vec<(Variable, Variable)> {
        let (functions, steps) = self.references(program, &wanted);
        let mut refused = Vec::new();
        let mut is_placed = vec![false; functions.len()];
        let mut groups = steps.iter().zip(0..).map(|(step, steps_run)| {
            let (mut group, mut waiting) = (Vec::new(), vec![step]);
            while let Some(references) = waiting.pop() {
                let granted = references.wishes.iter().filter_map(|&(variable, function)| {
                    let is_available = functions[function as usize].steps_needed <= steps_run;
                    refused.extend(
                        (!is_available).then(|| (variable, self.functions[function as usize].0)),
                    );
                    is_available.then_some(function)
                });
                for function in references.functions.iter().copied().chain(granted) {
                    if !std::mem::replace(&mut is_placed[function as usize], true) {
                        group.push(function);
                        waiting.push(&functions[function as usize]);
                    }
                }
            }
            group.sort_unstable();
            let (variables, functions): (Variables, _) =
                group.into_iter().map(|function| self.functions[function as usize]).unzip();
            (!variables.is_empty())
                .then_some(Binding { variables, term: Term::Functions(functions) })
        });

        for &(_, body) in &self.bodies {
            let mut bindings = Vec::with_capacity(program[body].bindings.len());
            let old = std::mem::take(&mut program[body].bindings).into_iter();
            let old = old.filter(|binding| !matches!(binding.term, Term::Functions(_)));
            // The tail is the last step of its body.
            for step in old.map(Some).chain([None]) {
                bindings.extend(groups.next().expect("each step has been surveyed"));
                bindings.extend(step);
            }
            program[body].bindings = bindings;
        }
        refused
    }

    /// The references of each function and of each step.
    fn references(
        &self,
        program: &Program,
        wanted: &impl Fn(Variable) -> Option<Variable>,
    ) -> (Vec<References>, Vec<References>) {
        let mut survey =
            Survey { top_level: self, program, wanted, steps_needed: VariableMap::default() };
        let (mut functions, mut steps) = (Vec::new(), Vec::new());
        for (position, &(_, body)) in self.bodies.iter().enumerate() {
            for Binding { variables, term } in &program[body].bindings {
                if let Term::Functions(group) = term {
                    functions.extend(survey.group(variables, group));
                } else {
                    steps.push(survey.step(variables, term, None, steps.len()));
                }
            }
            let next = self.bodies.get(position + 1);
            let (binders, rest) =
                next.map_or((&[][..], None), |(binders, rest)| (binders, Some(*rest)));
            steps.push(survey.step(binders, &program[body].tail, rest, steps.len()));
        }
        (functions, steps)
    }
}

struct Survey<'a, F> {
    top_level: &'a TopLevel,
    program: &'a Program,
    wanted: &'a F,
    /// For each top-level variable.
    steps_needed: VariableMap<u32>,
}

impl<F: Fn(Variable) -> Option<Variable>> Survey<'_, F> {
    fn group(&mut self, variables: &[Variable], functions: &[FunctionId]) -> Vec<References> {
        let mut members: Vec<_> = functions.iter().map(|_| References::default()).collect();
        for (references, &function) in members.iter_mut().zip(functions) {
            self.body(&self.program[function].parameters, self.program[function].body, references);
        }
        let steps_needed = members.iter().map(|member| member.steps_needed).max().unwrap_or(0);
        members.iter_mut().for_each(|member| member.steps_needed = steps_needed);
        variables.iter().for_each(|&variable| self.steps_needed[variable] = steps_needed);
        members
    }

    /// Surveys the step at `position`, apart from the `rest` of the top level inside it.
    fn step(
        &mut self,
        variables: &[Variable],
        term: &Term,
        rest: Option<BodyId>,
        position: usize,
    ) -> References {
        let mut references = References::default();
        self.term(variables, term, rest, &mut references);
        variables.iter().for_each(|&variable| self.steps_needed[variable] = position as u32 + 1);
        references
    }

    fn body(&self, binders: &[Variable], body: BodyId, references: &mut References) {
        for Binding { variables, term } in &self.program[body].bindings {
            self.term(variables, term, None, references);
        }
        self.term(binders, &self.program[body].tail, None, references);
    }

    fn term(
        &self,
        bound: &[Variable],
        term: &Term,
        skipped: Option<BodyId>,
        references: &mut References,
    ) {
        let numbers = &self.top_level.numbers;
        let wish = |&variable: &Variable| Some((variable, numbers[(self.wanted)(variable)?]?));
        references.wishes.extend(bound.iter().filter_map(wish));
        term.for_each_operand(|atom| {
            if let Atom::Variable(variable) = atom {
                references.functions.extend(numbers[variable]);
                references.steps_needed = references.steps_needed.max(self.steps_needed[variable]);
            }
        });
        self.program.for_each_body(term, |binders, inner| {
            if Some(inner) != skipped {
                self.body(binders, inner, references);
            }
        });
    }
}
