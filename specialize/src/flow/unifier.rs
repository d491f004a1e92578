//! Puts the values that meet in each term into one class.

use flint_ir::{
    Atom, Binding, BodyId, IntWidth, OperandType, Operation, Pattern, Primitive, Program, Term,
    Type, TypeClass, TypeId, Types, Variable,
};
use hashbrown::HashMap;

use super::{Class, Flow, Node};
use crate::exposure::{exposed_datatypes, inspected_type};
use crate::traffic::sequences;

/// The records of a type with more fields are all one class. Each class has a part for every field, so
/// a selector for each field of a huge record would otherwise take quadratic space.
const WIDEST_APART: usize = 64;

/// The classes of a program, before their paths are compressed.
pub(super) fn unify(program: &Program) -> Flow {
    let plain = Node { parent: Class::PLAIN, first: 0, count: 0, is_fixed: true };
    let (variables, results, constructors, compared) = Default::default();
    let mut unifier = Unifier {
        flow: Flow { nodes: vec![plain], variables, results, constructors, compared },
        program,
        inspected: Vec::new(),
        is_plain: plain_types(&program.types),
        wide_records: HashMap::new(),
    };
    let outside = unifier.fixed();
    unifier.body(program.main, outside);
    let Unifier { mut flow, inspected, .. } = unifier;
    for datatype in exposed_datatypes(program, inspected) {
        for row in std::mem::take(&mut flow.constructors[datatype]) {
            let root = flow.find(row);
            flow.nodes[root.index()].is_fixed = true;
        }
    }
    flow
}

struct Unifier<'program> {
    flow: Flow,
    program: &'program Program,
    inspected: Vec<TypeId>,
    is_plain: Vec<bool>,
    wide_records: HashMap<TypeId, Class>,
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
            Term::Construct { fields, .. } if fields.is_empty() => {}
            Term::Construct { ty, constructor, fields } => {
                let row = self.constructor(*ty, *constructor);
                self.fill(row, fields);
            }
            Term::Primitive(operation) => {
                self.inspected.extend(inspected_type(program, term));
                self.operation(operation, variables.first().copied());
            }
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
            Term::Pack { contents, .. } => {
                let hidden = self.fixed();
                self.join(*contents, hidden);
            }
            control => {
                let results = match control {
                    Term::Call { function, .. } => self.rows(*function).1,
                    _ => self.fresh(),
                };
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
                for arm in arms.iter().filter(|arm| !arm.fields.is_empty()) {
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
            Term::Unpack { contents, .. } => {
                let hidden = self.fixed();
                self.join(*contents, hidden);
            }
            Term::Branch { test, .. } => {
                self.inspected.extend(inspected_type(program, term));
                self.operation(test, None);
            }
            _ => {}
        }
        program.for_each_body(term, |_, inner| self.body(inner, results));
    }

    /// Everything that a primitive takes or gives at its first type argument is one class.
    fn operation(&mut self, operation: &Operation, result: Option<Variable>) {
        let Some(argument) = self.program.types[operation.types].first() else { return };
        let swaps = matches!(
            operation.primitive,
            Primitive::RefCompareAndSwap | Primitive::ArrayCompareAndSwap
        );
        if swaps || operation.primitive == Primitive::Same {
            self.flow.compared.push(*argument);
        }
        let takes = operation.primitive.signature().classes[0];
        if swaps || matches!(takes, TypeClass::Object | TypeClass::CFunction) {
            for atom in operation.operands.iter().copied().chain(result.map(Atom::from)) {
                let class = self.class(atom);
                let root = self.flow.find(class);
                self.flow.nodes[root.index()].is_fixed = true;
            }
            return;
        } else if self.is_plain[argument.index()]
            && !(is_wide_number(self.program.types[*argument])
                && sequences(operation, result).next().is_some())
        {
            return;
        }
        let is_open = only_moves_values(operation.primitive, self.program.types[*argument]);
        let class = if is_open { self.fresh() } else { self.fixed() };
        let signature = operation.primitive.signature();
        let operands = signature.operands.iter().copied().zip(operation.operands.iter().copied());
        for (role, atom) in operands.chain(signature.result.zip(result.map(Atom::from))) {
            match role {
                OperandType::A => self.join(atom, class),
                OperandType::RefOfA
                | OperandType::ArrayOfA
                | OperandType::VectorOfA
                | OperandType::TagOfA => {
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
        let declaration = &self.program.types[datatype];
        if !declaration.parameters.is_empty() {
            return self.fixed();
        }
        let position = constructor as usize;
        self.flow.constructors[datatype].resize(declaration.constructors.len(), Class::PLAIN);
        if self.flow.constructors[datatype][position] == Class::PLAIN {
            self.flow.constructors[datatype][position] = self.fresh();
        }
        self.flow.constructors[datatype][position]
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
        let own = self.class_or(atom.into(), class);
        self.unify(own, class);
    }

    fn class(&mut self, atom: impl Into<Atom>) -> Class {
        self.class_or(atom.into(), Class::PLAIN)
    }

    /// The class of an operand. One that is new here gets the class that it `meets`, unless that is
    /// plain, and so needs no node of its own.
    fn class_or(&mut self, atom: Atom, meets: Class) -> Class {
        let Atom::Variable(variable) = atom else { return Class::PLAIN };
        let known = self.flow.variables[variable];
        if known != Class::PLAIN {
            return known;
        }
        let (types, ty) = (&self.program.types, self.program[variable].ty);
        if self.is_plain[ty.index()] {
            return Class::PLAIN;
        }
        let mut class = if meets == Class::PLAIN { self.fresh() } else { meets };
        if matches!(types[ty], Type::Record(fields) if types[fields].len() > WIDEST_APART) {
            class = *self.wide_records.entry(ty).or_insert(class);
        }
        self.flow.variables[variable] = class;
        class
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
        if left == right || left == Class::PLAIN || right == Class::PLAIN {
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

/// Whether a primitive at `argument` does no more than move values of that type in and out of cells.
/// Any other may look inside them, or hand them to the runtime, where no flow can be followed.
fn only_moves_values(primitive: Primitive, argument: Type) -> bool {
    use Primitive::*;
    match primitive {
        RefNew | RefGet | RefSet | TagNew | ExceptionMake => true,
        ArrayNew | ArrayAllocate | ArrayLength | ArrayGet | ArraySet | ArrayGetUnchecked
        | ArraySetUnchecked | ArrayCopy | ArrayCopyVector | ArrayFreeze => true,
        VectorLength | VectorGet | VectorGetUnchecked => true,
        // It may hold only of equal values, so no field may go. Cells differ by identity alone.
        Same => matches!(argument, Type::Ref(_) | Type::Array(_)),
        _ => false,
    }
}

/// Sequences of these are followed. Those of bytes can be constants, and have primitives of their own.
fn is_wide_number(ty: Type) -> bool {
    matches!(ty, Type::Int(_) | Type::Real(_)) && ty != Type::Int(IntWidth::W8)
}

/// For each type, whether its values are all of the plain class.
fn plain_types(types: &Types) -> Vec<bool> {
    let mut is_plain = Vec::with_capacity(types.count());
    for (ty, node) in types.iter() {
        is_plain.push(match node {
            Type::Record(_) => ty == TypeId::UNIT,
            Type::Function { .. } | Type::Ref(_) => false,
            Type::Array(part) | Type::Vector(part) if is_wide_number(types[part]) => false,
            Type::Tag(part) | Type::Array(part) | Type::Vector(part) => is_plain[part.index()],
            Type::Object { .. } => true,
            Type::Int(_) | Type::Real(_) | Type::IntInf | Type::Exn => true,
            Type::Data(..) | Type::Variable(_) | Type::Apply(..) | Type::Lambda { .. } => true,
            Type::Forall { .. } | Type::Exists { .. } => true,
        });
    }
    is_plain
}
