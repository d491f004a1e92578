//! Flow classes: which values can meet, found by unification.
//!
//! Two values are in one class if either can reach a place that the other can. A class has *parts*,
//! which mirror its type: a record's fields, a cell's contents, and for a function a *row* of
//! parameters and a row of results. A constructor's fields are a row too. Since every value of a
//! class is made and used alike, a typed rewrite may change the representation of a whole class.
//!
//! Parts are made only when the program takes a value apart, so the work is almost linear however
//! large the types are as trees. A tail call puts the callee's results in the caller's class, and
//! so stays a tail call whatever is decided. Where a value meets shared code, or leaves the
//! program, its class is *fixed*, with all its parts.

use flint_ir::{
    Atom, Binding, BodyId, DatatypeId, Operation, Pattern, Primitive, Program, Slot as Shape, Term,
    Type, TypeId, Types, Variable, VariableMap,
};
use hashbrown::{HashMap, HashSet};

use crate::exposure::exposed_datatypes;

/// A class of values or of rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Class(u32);

impl Class {
    /// The values whose types hold no record and no function, and so never change.
    pub(crate) const PLAIN: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// One position in a row or in a record, or the contents of a cell. Slots are numbered densely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot(u32);

impl Slot {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
struct Node {
    parent: Class,
    /// The parts are the consecutive nodes from `first`; the slot of each has the node's number.
    first: u32,
    count: u32,
    is_fixed: bool,
}

/// The classes of a program's values. Every class that it gives out stands for itself.
pub(crate) struct Flow {
    nodes: Vec<Node>,
    variables: VariableMap<Class>,
    /// Under the first variable of a binding whose term is control: the row of its results.
    results: VariableMap<Class>,
    constructors: HashMap<(DatatypeId, u32), Class>,
}

impl Flow {
    pub(crate) fn new(program: &Program) -> Self {
        let plain = Node { parent: Class::PLAIN, first: 0, count: 0, is_fixed: true };
        let (variables, results, constructors) = Default::default();
        let mut unifier = Unifier {
            flow: Self { nodes: vec![plain], variables, results, constructors },
            program,
            exposed: exposed_datatypes(program),
            is_plain: plain_types(&program.types),
        };
        let outside = unifier.fixed();
        unifier.body(program.main, outside);
        let mut flow = unifier.flow;
        flow.finish();
        flow
    }

    /// The bound on the numbers of classes and of slots.
    pub(crate) fn size(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn class(&self, atom: impl Into<Atom>) -> Class {
        atom.into().variable().map_or(Class::PLAIN, |variable| self.root(self.variables[variable]))
    }

    /// The row of a function's parameters.
    pub(crate) fn parameters(&self, function: impl Into<Atom>) -> Class {
        self.part(self.class(function), 0)
    }

    /// The row of a function's results.
    pub(crate) fn results(&self, function: impl Into<Atom>) -> Class {
        self.part(self.class(function), 1)
    }

    /// The row that a bound control term gives to `variables`.
    pub(crate) fn bound_results(&self, variables: &[Variable]) -> Class {
        variables.first().map_or(Class::PLAIN, |&first| self.root(self.results[first]))
    }

    /// The row of the fields of a constructor of `ty`.
    pub(crate) fn fields(&self, types: &Types, ty: TypeId, pattern: Pattern) -> Class {
        let (Type::Data(datatype, _), Pattern::Constructor(constructor)) = (types[ty], pattern)
        else {
            return Class::PLAIN;
        };
        self.constructors.get(&(datatype, constructor)).map_or(Class::PLAIN, |&row| self.root(row))
    }

    /// The constructors that the program mentions and whose fields may change, in order.
    pub(crate) fn constructors(&self) -> Vec<(DatatypeId, u32, Class)> {
        let mut all: Vec<_> =
            self.constructors.iter().map(|(&(id, at), &row)| (id, at, self.root(row))).collect();
        all.sort_unstable();
        all
    }

    /// The class of one part. It is plain if the program never takes the class apart.
    pub(crate) fn part(&self, class: Class, position: usize) -> Class {
        let Node { first, count, .. } = self.nodes[class.index()];
        if count == 0 { Class::PLAIN } else { self.root(Class(first + position as u32)) }
    }

    /// One slot of a class, unless the class is fixed or is never taken apart.
    pub(crate) fn slot(&self, class: Class, position: usize) -> Option<Slot> {
        let Node { first, count, is_fixed, .. } = self.nodes[class.index()];
        (count > 0 && !is_fixed).then(|| Slot(first + position as u32))
    }

    /// How many parts a class has, if it may change and is ever taken apart; otherwise zero.
    pub(crate) fn open_parts(&self, class: Class) -> usize {
        let node = self.nodes[class.index()];
        if node.is_fixed { 0 } else { node.count as usize }
    }

    fn root(&self, class: Class) -> Class {
        self.nodes[class.index()].parent
    }

    fn find(&mut self, mut class: Class) -> Class {
        loop {
            let parent = self.nodes[class.index()].parent;
            if parent == class {
                return class;
            }
            let grandparent = self.nodes[parent.index()].parent;
            self.nodes[class.index()].parent = grandparent;
            class = grandparent;
        }
    }

    /// Points every node at its root, and fixes the parts of what is fixed.
    fn finish(&mut self) {
        let all = (0..self.nodes.len() as u32).map(Class);
        for class in all.clone() {
            self.nodes[class.index()].parent = self.find(class);
        }
        let is_fixed_root =
            |&class: &Class| self.root(class) == class && self.nodes[class.index()].is_fixed;
        let mut waiting: Vec<_> = all.filter(is_fixed_root).collect();
        while let Some(class) = waiting.pop() {
            for position in 0..self.nodes[class.index()].count as usize {
                let part = self.part(class, position);
                if !std::mem::replace(&mut self.nodes[part.index()].is_fixed, true) {
                    waiting.push(part);
                }
            }
        }
    }
}

/// For each type, whether its values are all of the plain class.
fn plain_types(types: &Types) -> Vec<bool> {
    let mut is_plain = Vec::with_capacity(types.count());
    for (ty, node) in types.iter() {
        is_plain.push(match node {
            Type::Record(_) => ty == TypeId::UNIT,
            Type::Function { .. } => false,
            Type::Tag(part) | Type::Ref(part) | Type::Array(part) | Type::Vector(part) => {
                is_plain[part.index()]
            }
            Type::Int(_) | Type::Real(_) | Type::IntInf | Type::Exn => true,
            Type::Data(..) | Type::Variable(_) | Type::Forall { .. } => true,
        });
    }
    is_plain
}

struct Unifier<'program> {
    flow: Flow,
    program: &'program Program,
    exposed: HashSet<DatatypeId>,
    is_plain: Vec<bool>,
}

impl Unifier<'_> {
    fn body(&mut self, body: BodyId, results: Class) {
        let program = self.program;
        program[body].bindings.iter().for_each(|binding| self.binding(binding));
        self.control(&program[body].tail, results);
    }

    fn binding(&mut self, Binding { variables, term }: &Binding) {
        let program = self.program;
        match term {
            Term::Record(fields) => {
                let record = self.class(variables[0]);
                self.fill(record, fields);
            }
            Term::Select { record, field } => {
                let Type::Record(fields) = program.types[program.declared_type(*record)] else {
                    panic!("only a record has fields");
                };
                let record = self.class(*record);
                let part = self.part(record, *field as usize, program.types[fields].len());
                self.join(variables[0], part);
            }
            Term::Construct { ty, constructor, fields } => {
                let row = self.constructor(*ty, *constructor);
                self.fill(row, fields);
            }
            Term::Primitive(operation) => self.operation(operation, variables.first().copied()),
            Term::Functions(functions) => {
                for (&variable, &function) in variables.iter().zip(functions) {
                    let (parameters, results) = self.rows(variable.into());
                    self.fill(parameters, &program[function].parameters);
                    self.body(program[function].body, results);
                }
            }
            Term::Abstraction { body, .. } => {
                let shared = self.fixed();
                self.body(*body, shared);
            }
            Term::Instantiate { .. } => {
                let shared = self.fixed();
                self.fill(shared, variables);
            }
            control => {
                let results = self.fresh();
                self.fill(results, variables);
                if let Some(&first) = variables.first() {
                    self.flow.results[first] = results;
                }
                self.control(control, results);
            }
        }
    }

    fn control(&mut self, term: &Term, results: Class) {
        let program = self.program;
        match term {
            Term::Return(atoms) => self.fill(results, atoms),
            Term::Call { function, arguments, .. } => {
                let rows = self.rows(*function);
                self.fill(rows.0, arguments);
                self.unify(rows.1, results);
            }
            Term::Switch { scrutinee, arms, .. } => {
                for arm in arms {
                    let row = match arm.pattern {
                        Pattern::Constructor(at) => {
                            self.constructor(program.declared_type(*scrutinee), at)
                        }
                        Pattern::Exception(tag) => self.class(tag),
                        Pattern::Int(_) => continue,
                    };
                    self.fill(row, &arm.fields);
                }
            }
            Term::Branch { test, .. } => self.operation(test, None),
            _ => {}
        }
        program.for_each_body(term, |_, inner| self.body(inner, results));
    }

    /// Everything that a primitive takes or gives at its first type argument is one class.
    fn operation(&mut self, operation: &Operation, result: Option<Variable>) {
        let Some(argument) = self.program.types[operation.types].first() else { return };
        if self.is_plain[argument.index()] {
            return;
        }
        // `same` may hold only of equal values, so no field may go. Cells differ by identity alone.
        let sees_inside = match operation.primitive {
            Primitive::Equal | Primitive::SystemSize | Primitive::SystemShare => true,
            Primitive::Same => {
                !matches!(self.program.types[*argument], Type::Ref(_) | Type::Array(_))
            }
            _ => false,
        };
        let class = if sees_inside { self.fixed() } else { self.fresh() };
        let signature = operation.primitive.signature();
        let operands = signature.operands.iter().copied().zip(operation.operands.iter().copied());
        for (shape, atom) in operands.chain(signature.result.zip(result.map(Atom::from))) {
            match shape {
                Shape::A => self.join(atom, class),
                Shape::RefOfA | Shape::ArrayOfA | Shape::VectorOfA | Shape::TagOfA => {
                    let cell = self.class(atom);
                    let contents = self.part(cell, 0, 1);
                    self.unify(contents, class);
                }
                _ => {}
            }
        }
    }

    fn constructor(&mut self, ty: TypeId, constructor: u32) -> Class {
        let Type::Data(datatype, _) = self.program.types[ty] else {
            panic!("only a datatype has constructors");
        };
        if !self.program.types[datatype].parameters.is_empty() || self.exposed.contains(&datatype) {
            return self.fixed();
        }
        if let Some(&row) = self.flow.constructors.get(&(datatype, constructor)) {
            return row;
        }
        let row = self.fresh();
        self.flow.constructors.insert((datatype, constructor), row);
        row
    }

    fn rows(&mut self, function: Atom) -> (Class, Class) {
        let class = self.class(function);
        (self.part(class, 0, 2), self.part(class, 1, 2))
    }

    /// Puts each of `atoms` in the class of the part at its position.
    fn fill(&mut self, class: Class, atoms: &[impl Into<Atom> + Copy]) {
        for (position, &atom) in atoms.iter().enumerate() {
            let part = self.part(class, position, atoms.len());
            self.join(atom, part);
        }
    }

    fn join(&mut self, atom: impl Into<Atom>, class: Class) {
        let own = self.class(atom);
        self.unify(own, class);
    }

    fn class(&mut self, atom: impl Into<Atom>) -> Class {
        let Atom::Variable(variable) = atom.into() else { return Class::PLAIN };
        if self.flow.variables[variable] == Class::PLAIN
            && !self.is_plain[self.program[variable].ty.index()]
        {
            self.flow.variables[variable] = self.fresh();
        }
        self.flow.variables[variable]
    }

    fn part(&mut self, class: Class, position: usize, count: usize) -> Class {
        if class == Class::PLAIN {
            return class;
        }
        let root = self.flow.find(class).index();
        if self.flow.nodes[root].count == 0 {
            self.flow.nodes[root].first = self.flow.nodes.len() as u32;
            self.flow.nodes[root].count = count as u32;
            (0..count).for_each(|_| _ = self.fresh());
        }
        Class(self.flow.nodes[root].first + position as u32)
    }

    fn fresh(&mut self) -> Class {
        let class = Class(self.flow.nodes.len() as u32);
        self.flow.nodes.push(Node { parent: class, first: 0, count: 0, is_fixed: false });
        class
    }

    fn fixed(&mut self) -> Class {
        let class = self.fresh();
        self.flow.nodes[class.index()].is_fixed = true;
        class
    }

    fn unify(&mut self, left: Class, right: Class) {
        if left == Class::PLAIN || right == Class::PLAIN {
            return;
        }
        let (left, right) = (self.flow.find(left), self.flow.find(right));
        if left == right {
            return;
        }
        // The older node stays the root, which keeps paths short as code is read in order.
        let (root, other) = (left.min(right), left.max(right));
        let absorbed = self.flow.nodes[other.index()];
        self.flow.nodes[other.index()].parent = root;
        let node = &mut self.flow.nodes[root.index()];
        node.is_fixed |= absorbed.is_fixed;
        if node.count == 0 {
            (node.first, node.count) = (absorbed.first, absorbed.count);
        } else {
            let first = node.first;
            (0..absorbed.count)
                .for_each(|at| self.unify(Class(first + at), Class(absorbed.first + at)));
        }
    }
}
