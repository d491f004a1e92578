//! What calls may do: read, write, raise, allocate, or not return.
//!
//! A body's summary has two parts: what it does whatever it is given, and which of the values that
//! it is given it calls. So `List.map` is "allocates, and calls its first argument", and at
//! `List.map f xs` that second part is looked up again with `f` for the parameter.
//!
//! Bodies are summarised when a question first leads to them. Each call is a task, which is done
//! again when a summary that it read has grown. The lattice is of constant height and a task takes
//! constant time, so all questions together take time linear in the code that they reach.

mod summary;
mod termination;
mod values;

use hashbrown::HashMap;
use smallvec::SmallVec;

pub use self::summary::{Conflict, Exceptions, Summary};
use self::values::{Arguments, Environment, Evaluator, Path, Value};
use crate::{
    Atom, BodyId, Definitions, Effects, FunctionId, IBig, Literal, Operation, Place, Primitive,
    Program, Term, Variable,
};

/// The most parameters that a body is known to call, and the most objects that it is known to touch.
const MOST_DETAILS: usize = 8;

/// The most terms that one question looks at in a row.
const FARTHEST: u32 = 200;

/// The effects of functions and terms, through the calls that they make.
///
/// A function is known through copies, instances, records, curried calls and parameters. One that
/// comes out of a constructor, a cell or a choice is not, and calling it may do anything. Recursion
/// is known to end if it follows a datatype or counts, in a function that only calls itself.
///
/// ```
/// # use flint_ir::{Definitions, QualifiedNames, Summaries};
/// let program = flint_ir::parse("
///     data list = nil | cons(int, list)
///     fn map(f: fn(int) -> int) -> fn(list) -> list =
///       fn(items: list) => switch items { nil => nil | cons(x, rest) => cons(f(x), map(f)(rest)) }
///     fn squares(items: list) = map(fn(x: int) => mul_checked(x, x))(items)")?;
/// let (definitions, names) = (Definitions::new(&program), QualifiedNames::new(&program));
/// let summary = Summaries::new(&program, &definitions).of_function(names.functions("squares")[0]);
/// assert_eq!(summary.to_string(), "raises Overflow, allocates");
/// # Ok::<(), flint_ir::ParseError>(())
/// ```
pub struct Summaries<'a> {
    program: &'a Program,
    definitions: &'a Definitions,
    bodies: HashMap<BodyId, Entry>,
    tasks: Vec<Task>,
    terminates: HashMap<FunctionId, bool>,
}

#[derive(Default)]
struct Entry {
    behaviour: Behaviour,
    /// The tasks to do again when that grows.
    readers: Vec<Task>,
}

/// A part of a body's behaviour to work out.
#[derive(Clone, Copy)]
enum Task {
    Body(BodyId),
    Call(Place),
    /// One of the bodies inside a term.
    Nested(Place, BodyId),
}

/// A summary that may still depend on where its code is called from.
#[derive(Clone, Default, PartialEq)]
struct Behaviour {
    summary: Summary,
    /// The values that it calls, of those that it or a function around it is given.
    calls: SmallVec<[Path; 1]>,
    /// Effects on objects whose allocation is known. They are forgotten outside the body that has it.
    touches: SmallVec<[(Variable, Effects); 1]>,
    /// Of the groups of functions around it that it calls, where the outermost starts in the text.
    reentry: Option<u32>,
}

impl<'a> Summaries<'a> {
    /// Takes no time: the work is done as questions are asked.
    pub fn new(program: &'a Program, definitions: &'a Definitions) -> Self {
        let (bodies, tasks, terminates) = Default::default();
        Self { program, definitions, bodies, tasks, terminates }
    }

    /// What a function, or an abstraction of one, may do when it is given all its curried arguments,
    /// whatever they are.
    pub fn of_function(&mut self, function: Variable) -> Summary {
        let own = match self.definitions.place(function).map(|place| place.term(self.program)) {
            Some(&Term::Abstraction { body, .. }) => match &self.program[body].tail {
                Term::Return(results) if results.len() == 1 => results[0],
                _ => return Summary::UNKNOWN,
            },
            _ => function.into(),
        };
        let Some((function, _)) = self.definitions.function(self.program, own) else {
            return Summary::UNKNOWN;
        };
        let count = self.definitions.stages(self.program, function).count();
        let place = self.definitions.place(function).expect("it is defined");
        self.answer(|this| {
            let mut evaluator = this.evaluator();
            let mut callee = evaluator.here(function.into());
            for _ in 1..count {
                callee = evaluator.returned(callee);
            }
            this.call(&mut evaluator, &callee, None, place.body, None)
        })
    }

    /// What one call of an operand from `body` may do, whatever its arguments.
    pub fn of_call(&mut self, function: Atom, body: BodyId) -> Summary {
        self.answer(|this| {
            let mut evaluator = this.evaluator();
            let callee = evaluator.here(function);
            this.call(&mut evaluator, &callee, None, body, None)
        })
    }

    /// What a term may do where it stands.
    pub fn of_term(&mut self, place: Place) -> Summary {
        self.answer(|this| {
            let mut tasks = Vec::new();
            let mut behaviour = this.term(place, &mut tasks);
            tasks.into_iter().for_each(|task| behaviour.join(this.perform(task, None)));
            behaviour
        })
    }

    /// What the terms between two places in one body may do, apart from those that are `excepted`,
    /// and from building closures and [plumbing](Definitions::is_plumbing). Places that are very far
    /// apart may have anything between them.
    pub fn between(&mut self, first: Place, last: Place, excepted: &[Place]) -> Summary {
        if first.body != last.body || last.position.saturating_sub(first.position) > FARTHEST {
            return Summary::UNKNOWN;
        }
        let mut summary = Summary::default();
        for place in (first.position + 1..last.position).map(|position| Place { position, ..first })
        {
            let term = place.term(self.program);
            let is_definition = matches!(term, Term::Functions(_) | Term::Abstraction { .. });
            if !(is_definition
                || excepted.contains(&place)
                || self.definitions.is_plumbing(self.program, term))
            {
                summary = summary.join(self.of_term(place));
            }
        }
        summary
    }

    /// Asks until the bodies that the question reads are all summarised.
    fn answer(&mut self, question: impl Fn(&mut Self) -> Behaviour) -> Summary {
        loop {
            let Behaviour { summary, calls, touches, reentry } = question(self);
            if self.tasks.is_empty() {
                let effects: Effects = touches.iter().map(|touch| touch.1).collect();
                let rest = Summary { effects, reenters: reentry.is_some(), ..Summary::default() };
                return if calls.is_empty() { summary.join(rest) } else { Summary::UNKNOWN };
            }
            while let Some(task) = self.tasks.pop() {
                self.advance(task);
            }
        }
    }

    fn advance(&mut self, task: Task) {
        let (Task::Body(body)
        | Task::Call(Place { body, .. })
        | Task::Nested(Place { body, .. }, _)) = task;
        if self.bodies[&body].behaviour.summary == Summary::UNKNOWN {
            return;
        }
        let mut found = self.perform(task, Some(task));
        found.touches.retain(|&mut (object, _)| {
            self.definitions.place(object).is_none_or(|it| it.body != body)
        });
        let entry = self.bodies.get_mut(&body).expect("it has been read");
        let before = entry.behaviour.clone();
        entry.behaviour.join(found);
        if entry.behaviour != before {
            self.tasks.append(&mut entry.readers);
        }
    }

    fn perform(&mut self, task: Task, reader: Option<Task>) -> Behaviour {
        match task {
            Task::Body(body) => {
                let (mut behaviour, mut tasks) = (Behaviour::default(), Vec::new());
                for position in 0..=self.program[body].bindings.len() as u32 {
                    behaviour.join(self.term(Place { body, position }, &mut tasks));
                }
                self.tasks.append(&mut tasks);
                behaviour
            }
            Task::Call(place) => {
                let Term::Call { function, arguments, .. } = place.term(self.program) else {
                    unreachable!("the task is made for a call")
                };
                let mut evaluator = self.evaluator();
                let (callee, arguments) =
                    (evaluator.here(*function), (&arguments[..], Environment::default()));
                self.call(&mut evaluator, &callee, Some(arguments), place.body, reader)
            }
            Task::Nested(place, inner) => {
                let mut behaviour = self.read(inner, reader);
                if let Term::Handle { body, exception, .. } = *place.term(self.program)
                    && body == inner
                    && self.definitions.census().uses(exception) == 0
                    && behaviour.summary != Summary::UNKNOWN
                {
                    behaviour.summary = behaviour.summary.caught();
                }
                behaviour
            }
        }
    }

    /// What is known of a body so far.
    fn read(&mut self, body: BodyId, reader: Option<Task>) -> Behaviour {
        let entry = self.bodies.entry(body).or_insert_with(|| {
            self.tasks.push(Task::Body(body));
            Entry::default()
        });
        entry.readers.extend(reader);
        entry.behaviour.clone()
    }

    /// What a term does by itself. Its call or its bodies are added to `tasks`.
    fn term(&mut self, place: Place, tasks: &mut Vec<Task>) -> Behaviour {
        let allocating = |allocates| Summary { allocates, ..Summary::default() }.into();
        let term = place.term(self.program);
        match term {
            Term::Call { .. } => tasks.push(Task::Call(place)),
            Term::Primitive(operation) => return self.primitive(operation),
            &Term::Raise { exception, .. } => {
                return Summary::raising(self.raised(exception)).into();
            }
            Term::Record(fields) | Term::Construct { fields, .. } => {
                return allocating(!fields.is_empty());
            }
            Term::Functions(_) | Term::Abstraction { .. } => return allocating(true),
            _ => {
                self.program.for_each_body(term, |_, inner| tasks.push(Task::Nested(place, inner)))
            }
        }
        Behaviour::default()
    }

    fn call(
        &mut self,
        evaluator: &mut Evaluator<'a>,
        callee: &Value,
        arguments: Arguments<'a>,
        caller: BodyId,
        reader: Option<Task>,
    ) -> Behaviour {
        if let Value::Parameter(path) = callee {
            return Behaviour { calls: [path.clone()].into(), ..Behaviour::default() };
        }
        let Some((function, environment)) = evaluator.enter(callee, arguments) else {
            return Summary::UNKNOWN.into();
        };
        let mut behaviour = self.read(self.program[function].body, reader);
        self.recursion(function, caller, &mut behaviour);
        for path in std::mem::take(&mut behaviour.calls) {
            let given = evaluator.follow(&path, environment);
            behaviour.join(self.call(evaluator, &given, None, caller, reader));
        }
        behaviour
    }

    /// Adds to the behaviour of a function's body what comes of its calling itself.
    fn recursion(&mut self, function: FunctionId, caller: BodyId, behaviour: &mut Behaviour) {
        let (program, definitions) = (self.program, self.definitions);
        if definitions.curried(program, function).is_some() {
            return;
        }
        let named = definitions.uncurried(program, function);
        let ends = self
            .terminates
            .entry(function)
            .or_insert_with(|| termination::terminates(program, definitions, named));
        if !*ends {
            behaviour.summary.effects |= Effects::DIVERGES;
        }
        let Some(Term::Functions(group)) =
            definitions.place(named).map(|place| place.term(program))
        else {
            unreachable!("the variable defines a function")
        };
        let extent = |member: usize| definitions.extent(program[group[member]].body);
        let group = extent(0).start..extent(group.len() - 1).end;
        let is_inside = group.contains(&definitions.extent(caller).start);
        let outer = behaviour.reentry.filter(|&start| start < group.start);
        behaviour.reentry = outer.or(is_inside.then_some(group.start));
    }

    fn primitive(&self, Operation { primitive, operands, .. }: &Operation) -> Behaviour {
        let constants = &self.program.constants;
        let may_divide = primitive.effects().contains(Effects::RAISES);
        let divisor =
            match operands.get(1).filter(|_| may_divide).map(|&it| self.evaluator().here(it)) {
                Some(Value::Constant(constant)) => match &constants[constant] {
                    Literal::Int(_, value) => Some(*value),
                    Literal::IntInf(value) => Some(i64::from(*value != IBig::ZERO)),
                    _ => None,
                },
                _ => None,
            };
        let mut behaviour = Behaviour::from(Summary::of_primitive(*primitive, divisor));
        let (effects, census) = (&mut behaviour.summary.effects, self.definitions.census());
        if (effects.contains(Effects::ROUNDS) && census.sets_rounding_mode())
            || (effects.contains(Effects::GENERATES) && census.captures_continuations())
        {
            *effects |= Effects::READS;
        } else if let Some(object) = self.touched(*primitive, operands) {
            behaviour.touches.push((object, *effects & (Effects::READS | Effects::WRITES)));
            *effects -= Effects::READS | Effects::WRITES;
        }
        behaviour
    }

    /// The allocation of the one object that a primitive reads or writes.
    fn touched(&self, primitive: Primitive, operands: &[Atom]) -> Option<Variable> {
        use Primitive as P;
        let (P::RefGet
        | P::RefSet
        | P::ArrayGet
        | P::ArraySet
        | P::ArrayGetUnchecked
        | P::ArraySetUnchecked
        | P::ArrayCopyVector
        | P::ArrayFreeze
        | P::BytesLoad
        | P::BytesStore) = primitive
        else {
            return None;
        };
        let mut evaluator = self.evaluator();
        let object = evaluator.here(operands[0]);
        let (Value::Made(variable, _), (Term::Primitive(maker), _)) =
            (&object, evaluator.maker(&object)?)
        else {
            return None;
        };
        matches!(maker.primitive, P::RefNew | P::ArrayNew | P::ArrayAllocate).then_some(*variable)
    }

    fn raised(&self, exception: Atom) -> Exceptions {
        let mut evaluator = self.evaluator();
        let exception = evaluator.here(exception);
        let tag = match evaluator.maker(&exception) {
            Some((Term::Primitive(make), inner)) if make.primitive == Primitive::ExceptionMake => {
                evaluator.value(make.operands[0], inner)
            }
            _ => Value::Unknown,
        };
        match (&tag, evaluator.maker(&tag)) {
            (&Value::Constant(tag), _) => match self.program.constants[tag] {
                Literal::Tag(builtin) => builtin.into(),
                _ => unreachable!("an exception is made from a tag"),
            },
            (_, Some((Term::Primitive(new), _))) if new.primitive == Primitive::TagNew => {
                Exceptions::DECLARED
            }
            _ => Exceptions::ALL,
        }
    }

    fn evaluator(&self) -> Evaluator<'a> {
        Evaluator::new(self.program, self.definitions)
    }
}

impl Behaviour {
    fn join(&mut self, other: Self) {
        self.summary = self.summary.join(other.summary);
        self.reentry = self.reentry.into_iter().chain(other.reentry).min();
        for path in other.calls {
            if !self.calls.contains(&path) {
                self.calls.push(path);
            }
        }
        for touch in other.touches {
            if !self.touches.contains(&touch) {
                self.touches.push(touch);
            }
        }
        if self.summary == Summary::UNKNOWN
            || self.calls.len().max(self.touches.len()) > MOST_DETAILS
        {
            *self = Summary::UNKNOWN.into();
        }
    }
}

impl From<Summary> for Behaviour {
    fn from(summary: Summary) -> Self {
        Self { summary, ..Self::default() }
    }
}
