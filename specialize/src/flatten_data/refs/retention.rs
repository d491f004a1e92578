//! Whether a holder that stands for its ref can keep its other contents alive for too long.
//!
//! It cannot while the holder is live anyway. Nor does it matter across *brief* code, which allocates
//! only a fixed amount and cannot see what is alive. So such a ref must never be stored, and wherever
//! one is live across other code, so must be the variable that it was taken from. An element's ref
//! stands for a place that a store could give to another, so that store is not brief either.
//!
//! One backward walk finds which of those variables are live. Functions come first, in their order,
//! so a call knows what its callee does.

use std::mem::{replace, take};

use flint_ir::{
    Atom, BodyId, Effects, FunctionId, OperandType, Operation, Primitive, Program, Span, Term,
    Variable, VariableMap,
};
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::flow::{Class, Flow};
use crate::reshape::Home;

/// The most variables that are followed at once, which keeps the walk linear.
const MOST_LIVE: usize = 48;

type Live = SmallVec<[Variable; 4]>;

/// Those of the `classes` that may keep their holders for too long, each with a place where.
pub(super) fn leaks(
    program: &Program,
    flow: &Flow,
    classes: &HashMap<Class, Home>,
    origins: &[(Variable, Variable)],
) -> Vec<(Class, Span)> {
    if classes.is_empty() {
        return Vec::new();
    }
    let mut walk = Walk {
        program,
        flow,
        homes: vec![None; flow.size()],
        origins: VariableMap::default(),
        roles: VariableMap::default(),
        groups: Vec::new(),
        current: None,
        growth: Growth::None,
        leaks: Vec::new(),
    };
    classes.iter().for_each(|(class, &home)| walk.homes[class.index()] = Some(home));
    for &(cell, origin) in origins {
        if walk.is_watched(cell) {
            walk.origins[cell] = Some(origin);
            walk.roles[origin] = Role::Origin;
        }
    }
    walk.body(program.main, &mut Live::new());
    walk.leaks
}

/// How much some code may add to the heap. All but the greatest are brief.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Growth {
    #[default]
    None,
    Fixed,
    Unbounded,
}

#[derive(Clone, Copy, Default)]
enum Role {
    #[default]
    Other,
    Origin,
    /// A function of the group with this number.
    Function(u32),
}

#[derive(Default)]
struct Group {
    /// Unknown while its bodies are being walked.
    growth: Option<Growth>,
    is_recursive: bool,
    /// One of its functions is used other than to call it.
    escapes: bool,
    /// The leaks at its calls of itself, should it prove not to be brief.
    doubts: Vec<(Class, Span)>,
    free: Live,
    /// The free refs whose origins are not free too. They live as long as the functions do.
    carried: Live,
}

struct Walk<'a> {
    program: &'a Program,
    flow: &'a Flow,
    /// For each class that is watched, its home.
    homes: Vec<Option<Home>>,
    origins: VariableMap<Option<Variable>>,
    roles: VariableMap<Role>,
    groups: Vec<Group>,
    /// The group that is being walked, and its growth so far.
    current: Option<u32>,
    growth: Growth,
    leaks: Vec<(Class, Span)>,
}

impl Walk<'_> {
    /// Turns what is live after a body into what is live before it.
    fn body(&mut self, body: BodyId, live: &mut Live) {
        let program = self.program;
        for binding in &program[body].bindings {
            if let Term::Functions(functions) = &binding.term {
                self.group(&binding.variables, functions);
            }
        }
        self.term(&[], &program[body].tail, live);
        for binding in program[body].bindings.iter().rev() {
            live.retain(|it| !binding.variables.contains(it));
            self.term(&binding.variables, &binding.term, live);
        }
    }

    fn group(&mut self, variables: &[Variable], functions: &[FunctionId]) {
        let number = self.groups.len();
        self.groups.push(Group::default());
        variables.iter().for_each(|&it| self.roles[it] = Role::Function(number as u32));
        let outer = (self.current.replace(number as u32), take(&mut self.growth));
        let mut free = Live::new();
        for &function in functions {
            let function = &self.program[function];
            self.branch(&function.parameters, function.body, Live::new(), &mut free);
        }
        self.current = outer.0;
        let growth = match replace(&mut self.growth, outer.1) {
            Growth::Fixed if self.groups[number].is_recursive => Growth::Unbounded,
            growth => growth,
        };
        let carried = self.exposed(&free, &free).collect();
        let group = &mut self.groups[number];
        (group.growth, group.free, group.carried) = (Some(growth), free, carried);
        if growth == Growth::Unbounded {
            self.leaks.append(&mut group.doubts);
        }
    }

    /// Adds to `all` what is live before a body that receives `binders`.
    fn branch(&mut self, binders: &[Variable], body: BodyId, mut live: Live, all: &mut Live) {
        self.body(body, &mut live);
        live.into_iter().filter(|it| !binders.contains(it)).for_each(|it| self.insert(it, all));
    }

    fn term(&mut self, results: &[Variable], term: &Term, live: &mut Live) {
        let program = self.program;
        match term {
            &Term::Call { function, ref arguments, span } => {
                self.call(function, arguments, span, live)
            }
            Term::Primitive(operation) => self.operation(operation, live),
            Term::Record(fields) | Term::Construct { fields, .. } => {
                for &field in fields {
                    self.growth = self.growth.max(Growth::Fixed);
                    match field.variable() {
                        Some(cell) if self.origins[cell] == Some(results[0]) => {
                            live.retain(|it| *it != cell)
                        }
                        _ => self.store(field, program[results[0]].span, live),
                    }
                }
            }
            Term::Functions(_) => {
                if let Role::Function(number) = self.roles[results[0]] {
                    let group = take(&mut self.groups[number as usize]);
                    let span = program[results[0]].span;
                    group
                        .carried
                        .iter()
                        .filter(|_| group.escapes)
                        .for_each(|&it| self.leak(it, span));
                    group.free.into_iter().for_each(|it| self.insert(it, live));
                }
            }
            &Term::Handle { body, exception, handler } => {
                self.branch(&[exception], handler, live.clone(), live);
                self.body(body, live);
            }
            _ => {
                let after = live.clone();
                program.for_each_body(term, |binders, body| {
                    self.branch(binders, body, after.clone(), live)
                });
                term.for_each_operand(|atom| self.mention(atom, live));
            }
        }
    }

    fn call(&mut self, function: Atom, arguments: &[Atom], span: Span, live: &mut Live) {
        let after = live.clone();
        arguments.iter().for_each(|&argument| self.mention(argument, live));
        let Some(Role::Function(number)) = function.variable().map(|it| self.roles[it]) else {
            return self.pass(Growth::Unbounded, span, live, &after);
        };
        for cell in self.groups[number as usize].carried.clone() {
            self.insert(cell, live);
        }
        match self.groups[number as usize].growth {
            None if self.current == Some(number) => {
                let doubts: Live = self.exposed(live, &after).collect();
                let group = &mut self.groups[number as usize];
                group.is_recursive = true;
                group.doubts.extend(doubts.into_iter().map(|cell| (self.flow.class(cell), span)));
            }
            growth => self.pass(growth.unwrap_or(Growth::Unbounded), span, live, &after),
        }
    }

    fn operation(&mut self, operation: &Operation, live: &mut Live) {
        use Primitive::*;
        let Operation { primitive, ref operands, span, .. } = *operation;
        let home = |atom: Atom| self.homes[self.flow.class(atom).index()];
        let (growth, used) = match primitive {
            // Results depend on this, and not only space. In `r = sub (a, 1); update (a, 1, ref 50); !r`
            // the store overwrites the place that `r` stands for. It counts as unbounded so that
            // every element's ref which is live across it is refused.
            ArraySet | ArraySetUnchecked if home(operands[2]) == Some(Home::Element) => {
                (Growth::Unbounded, &operands[..2])
            }
            _ => (growth(primitive), &operands[..]),
        };
        self.pass(growth, span, live, live);
        for (position, &operand) in used.iter().enumerate() {
            match (primitive, position) {
                (RefGet | RefSet, 0) | (Same, _) => self.mention(operand, live),
                _ => self.store(operand, span, live),
            }
        }
    }

    /// Notes code of this growth, during which some variables are live, and after which some are.
    fn pass(&mut self, growth: Growth, span: Span, during: &Live, after: &Live) {
        self.growth = self.growth.max(growth);
        if growth == Growth::Unbounded {
            let exposed: Live = self.exposed(during, after).collect();
            exposed.into_iter().for_each(|cell| self.leak(cell, span));
        }
    }

    /// The refs among `variables` whose origins are not `live`. One that is read from an array has no
    /// origin, and must always be among them: a live array does not keep its element from being replaced.
    fn exposed(&self, variables: &Live, live: &Live) -> impl Iterator<Item = Variable> {
        let is_covered = |cell| self.origins[cell].is_some_and(|origin| live.contains(&origin));
        variables.iter().copied().filter(move |&it| self.is_watched(it) && !is_covered(it))
    }

    fn store(&mut self, atom: Atom, span: Span, live: &mut Live) {
        if let Some(cell) = atom.variable().filter(|&it| self.is_watched(it)) {
            self.leak(cell, span);
        }
        self.mention(atom, live);
    }

    /// Notes any use but a call.
    fn mention(&mut self, atom: Atom, live: &mut Live) {
        let Atom::Variable(variable) = atom else { return };
        match self.roles[variable] {
            Role::Function(number) => {
                self.growth = self.growth.max(Growth::Fixed);
                self.groups[number as usize].escapes = true;
            }
            Role::Other if !self.is_watched(variable) => {}
            _ => self.insert(variable, live),
        }
    }

    fn insert(&mut self, variable: Variable, live: &mut Live) {
        if live.contains(&variable) {
            return;
        }
        if live.len() < MOST_LIVE {
            live.push(variable);
        } else if self.is_watched(variable) {
            self.leak(variable, self.program[variable].span);
        }
    }

    fn leak(&mut self, cell: Variable, span: Span) {
        self.leaks.push((self.flow.class(cell), span));
    }

    fn is_watched(&self, variable: Variable) -> bool {
        self.homes[self.flow.class(variable).index()].is_some()
    }
}

fn growth(primitive: Primitive) -> Growth {
    use Primitive::*;
    let signature = primitive.signature();
    match primitive {
        ArrayNew | ArrayAllocate | Foreign { pure: false, .. } => Growth::Unbounded,
        SystemCollect | SystemMeasure | SystemSize | WeakHolds | WeakGet => Growth::Unbounded,
        ControlCapture | ControlSuspend | ControlResume | ForkAwait => Growth::Unbounded,
        _ if signature.effects.contains(Effects::GENERATES) => Growth::Fixed,
        _ => match signature.result {
            Some(OperandType::IntInf | OperandType::Text | OperandType::Exn) => Growth::Fixed,
            _ => Growth::None,
        },
    }
}
