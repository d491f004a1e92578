//! What an operand stands for, found by evaluating it lazily for a few steps.
//!
//! In `let g = map(f)`, the value of `g` is `map`'s inner function with a frame that binds `map`'s
//! parameter to `f`. A parameter that no frame binds is that of a function around the place in
//! question, and stays symbolic.

use smallvec::SmallVec;

use crate::analysis::definitions::Definition;
use crate::{Atom, BodyId, Constant, Definitions, FunctionId, Program, Term, Variable};

/// The steps that one question may take. Past them the answer is [`Value::Unknown`].
const FUEL: u32 = 256;

/// The most steps in a [`Path`]. This and the number of paths bound the height of the lattice.
const LONGEST_PATH: usize = 4;

#[derive(Clone, Debug)]
pub(super) enum Value {
    Unknown,
    Constant(Constant),
    /// What the term that defines this variable makes: a function, a record, an abstraction or
    /// the result of a primitive.
    Made(Variable, Environment),
    Parameter(Path),
}

/// A value that is reached from a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Path {
    parameter: Variable,
    steps: SmallVec<[Step; LONGEST_PATH]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    Field(u32),
    /// This result of calling it, with any arguments.
    Result(u32),
}

/// The innermost frame, if there is any.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Environment(Option<u32>);

/// Operands and where they are read, unless they are unknown.
pub(super) type Arguments<'a> = Option<(&'a [Atom], Environment)>;

struct Frame<'a> {
    body: BodyId,
    arguments: Arguments<'a>,
    outer: Environment,
}

/// Answers one question.
pub(super) struct Evaluator<'a> {
    program: &'a Program,
    definitions: &'a Definitions,
    frames: Vec<Frame<'a>>,
    fuel: u32,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(program: &'a Program, definitions: &'a Definitions) -> Self {
        Self { program, definitions, frames: Vec::new(), fuel: FUEL }
    }

    /// The value of an operand where it stands.
    pub(super) fn here(&mut self, atom: Atom) -> Value {
        self.value(atom, Environment::default())
    }

    pub(super) fn value(&mut self, atom: Atom, environment: Environment) -> Value {
        let variable = match atom {
            Atom::Constant(constant) => return Value::Constant(constant),
            Atom::Variable(_) if self.fuel == 0 => return Value::Unknown,
            Atom::Variable(variable) => variable,
        };
        self.fuel -= 1;
        match self.definitions.definition(variable) {
            (Definition::Entry(body), index) => self.parameter(variable, body, index, environment),
            (Definition::Result(place), index) => match place.term(self.program) {
                Term::Functions(_)
                | Term::Record(_)
                | Term::Abstraction { .. }
                | Term::Primitive(_) => Value::Made(variable, environment),
                term => self.result(term, index, environment),
            },
        }
    }

    pub(super) fn follow(&mut self, path: &Path, environment: Environment) -> Value {
        let start = self.value(path.parameter.into(), environment);
        path.steps.iter().fold(start, |value, &step| self.step(value, step, None))
    }

    /// The term that has made a value.
    pub(super) fn maker(&self, value: &Value) -> Option<(&'a Term, Environment)> {
        let &Value::Made(variable, environment) = value else { return None };
        Some((self.definitions.place(variable)?.term(self.program), environment))
    }

    /// The function that a value is, and the environment of its body in a call with `arguments`.
    pub(super) fn enter(
        &mut self,
        callee: &Value,
        arguments: Arguments<'a>,
    ) -> Option<(FunctionId, Environment)> {
        let &Value::Made(variable, outer) = callee else { return None };
        let (_, function) = self.definitions.function(self.program, variable.into())?;
        self.frames.push(Frame { body: self.program[function].body, arguments, outer });
        Some((function, Environment(Some(self.frames.len() as u32 - 1))))
    }

    /// The first result of calling a value with any arguments.
    pub(super) fn returned(&mut self, callee: Value) -> Value {
        self.step(callee, Step::Result(0), None)
    }

    fn parameter(
        &mut self,
        parameter: Variable,
        body: BodyId,
        index: u32,
        environment: Environment,
    ) -> Value {
        let frame = |Environment(index)| index.map(|index| &self.frames[index as usize]);
        let mut frames = std::iter::successors(frame(environment), |inner| frame(inner.outer));
        let owner = self.definitions.owner(body).map(|owner| owner.term(self.program));
        match frames.find(|frame| frame.body == body) {
            Some(&Frame { arguments: Some((atoms, caller)), .. }) => {
                self.value(atoms[index as usize], caller)
            }
            None if matches!(owner, Some(Term::Functions(_))) => {
                Value::Parameter(Path { parameter, steps: SmallVec::new() })
            }
            _ => Value::Unknown,
        }
    }

    fn result(&mut self, term: &'a Term, index: u32, environment: Environment) -> Value {
        match term {
            Term::Return(atoms) => self.value(atoms[index as usize], environment),
            &Term::Select { record, field } => {
                let record = self.value(record, environment);
                self.step(record, Step::Field(field), None)
            }
            Term::Call { function, arguments, .. } => {
                let callee = self.value(*function, environment);
                self.step(callee, Step::Result(index), Some((arguments, environment)))
            }
            &Term::Instantiate { abstraction, .. } => {
                let abstraction = self.value(abstraction, environment);
                match self.maker(&abstraction) {
                    Some((&Term::Abstraction { body, .. }, inner)) => {
                        self.result(&self.program[body].tail, index, inner)
                    }
                    _ => Value::Unknown,
                }
            }
            _ => Value::Unknown,
        }
    }

    fn step(&mut self, value: Value, step: Step, arguments: Arguments<'a>) -> Value {
        match (value, step) {
            (Value::Parameter(mut path), _) if path.steps.len() < LONGEST_PATH => {
                path.steps.push(step);
                Value::Parameter(path)
            }
            (record, Step::Field(field)) => match self.maker(&record) {
                Some((Term::Record(fields), inner)) => self.value(fields[field as usize], inner),
                _ => Value::Unknown,
            },
            (callee, Step::Result(index)) => match self.enter(&callee, arguments) {
                Some((function, inner)) => {
                    self.result(&self.program[self.program[function].body].tail, index, inner)
                }
                None => Value::Unknown,
            },
        }
    }
}
