//! How values move between variables and the slots of [flow classes](crate::flow).
//!
//! Unification forgets direction. An analysis that needs it watches the traffic, and builds a graph
//! over the slots and the variables: pruning follows it backwards, and propagation forwards.

use flint_ir::{Atom, Binding, BodyId, OperandType, Operation, Pattern, Program, Term, Variable};

use crate::flow::{Class, Flow, Slot};

/// What an analysis is told.
pub(crate) trait Traffic {
    /// `atom` is put into `slot`. With no slot, it goes where it cannot be followed: it decides
    /// control, is an operand of something with an effect, or meets shared code.
    fn send(&mut self, atom: Atom, slot: Option<Slot>);

    /// `variable` is read from `slot`.
    fn receive(&mut self, slot: Slot, variable: Variable);

    /// `variable` is the result of a record, a constructor, a select or a primitive that could be
    /// dropped. The fields of the first two are also sent.
    fn compute(&mut self, variable: Variable, term: &Term);

    /// Offers a primitive to an analysis that follows values through cells. If it declines, the
    /// primitive is computed if it could be dropped, and its operands are sent nowhere if not.
    fn operate(&mut self, _operation: &Operation, _result: Option<Variable>) -> bool {
        false
    }
}

/// The arrays and vectors whose elements have a primitive's first type argument.
pub(crate) fn sequences(
    operation: &Operation,
    result: Option<Variable>,
) -> impl Iterator<Item = Atom> {
    let signature = operation.primitive.signature();
    let operands = signature.operands.iter().copied().zip(operation.operands.iter().copied());
    let typed = operands.chain(signature.result.zip(result.map(Atom::from)));
    typed.filter_map(|(role, atom)| {
        matches!(role, OperandType::ArrayOfA | OperandType::VectorOfA).then_some(atom)
    })
}

/// Tells `traffic` of every movement in the program.
pub(crate) fn observe(program: &Program, flow: &Flow, traffic: &mut impl Traffic) {
    Observer { program, flow, traffic }.body(program.main, Class::PLAIN);
}

struct Observer<'a, T> {
    program: &'a Program,
    flow: &'a Flow,
    traffic: &'a mut T,
}

impl<T: Traffic> Observer<'_, T> {
    fn body(&mut self, body: BodyId, results: Class) {
        let program = self.program;
        program[body].bindings.iter().for_each(|binding| self.binding(binding));
        self.control(&program[body].tail, results);
    }

    fn binding(&mut self, Binding { variables, term }: &Binding) {
        let (program, flow) = (self.program, self.flow);
        match term {
            Term::Record(fields) => self.send(fields, flow.class(variables[0])),
            Term::Construct { ty, constructor, fields } => {
                self.send(
                    fields,
                    flow.fields(&program.types, *ty, Pattern::Constructor(*constructor)),
                );
            }
            Term::Select { record, field } => {
                if let Some(slot) = flow.slot(flow.class(*record), *field as usize) {
                    self.traffic.receive(slot, variables[0]);
                }
            }
            Term::Primitive(it) if self.traffic.operate(it, variables.first().copied()) => return,
            Term::Primitive(_) if term.own_effects().is_droppable() && !variables.is_empty() => {}
            Term::Functions(functions) => {
                for (&variable, &function) in variables.iter().zip(functions) {
                    self.receive(flow.parameters(variable), &program[function].parameters);
                    self.body(program[function].body, flow.results(variable));
                }
                return;
            }
            _ => {
                let results =
                    if term.can_be_tail() { flow.bound_results(variables) } else { Class::PLAIN };
                self.receive(results, variables);
                return self.control(term, results);
            }
        }
        self.traffic.compute(variables[0], term);
    }

    fn control(&mut self, term: &Term, results: Class) {
        let (program, flow) = (self.program, self.flow);
        match term {
            Term::Return(atoms) => self.send(atoms, results),
            Term::Call { function, arguments, .. } => {
                self.traffic.send(*function, None);
                self.send(arguments, flow.parameters(*function));
            }
            Term::Branch { test, .. } if self.traffic.operate(test, None) => {}
            _ => term.for_each_operand(|atom| self.traffic.send(atom, None)),
        }
        if let Term::Switch { scrutinee, arms, .. } = term {
            let ty = program.declared_type(*scrutinee);
            for arm in arms {
                self.receive(flow.fields(&program.types, ty, arm.pattern), &arm.fields);
            }
        }
        program.for_each_body(term, |_, inner| self.body(inner, results));
    }

    fn send(&mut self, atoms: &[Atom], row: Class) {
        for (position, &atom) in atoms.iter().enumerate() {
            self.traffic.send(atom, self.flow.slot(row, position));
        }
    }

    fn receive(&mut self, row: Class, variables: &[Variable]) {
        for (position, &variable) in variables.iter().enumerate() {
            if let Some(slot) = self.flow.slot(row, position) {
                self.traffic.receive(slot, variable);
            }
        }
    }
}

/// A slot or a variable, numbered densely.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Node(u32);

impl Node {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A directed graph over the slots and the variables of a program.
pub(crate) struct Dependencies {
    slots: u32,
    /// For each node, its latest edge.
    latest: Vec<u32>,
    /// Each edge's target, and the edge from the same node that came before it.
    edges: Vec<(Node, u32)>,
}

/// The position of no edge.
const END: u32 = u32::MAX;

impl Dependencies {
    pub(crate) fn new(program: &Program, flow: &Flow) -> Self {
        let latest = vec![END; flow.size() + program.variables.len()];
        Self { slots: flow.size() as u32, latest, edges: Vec::new() }
    }

    /// The bound on the numbers of nodes.
    pub(crate) fn size(&self) -> usize {
        self.latest.len()
    }

    pub(crate) fn slot(&self, slot: Slot) -> Node {
        Node(slot.index() as u32)
    }

    pub(crate) fn variable(&self, variable: Variable) -> Node {
        Node(self.slots + variable.into_raw().into_u32())
    }

    pub(crate) fn connect(&mut self, from: Node, to: Node) {
        let earlier = std::mem::replace(&mut self.latest[from.index()], self.edges.len() as u32);
        self.edges.push((to, earlier));
    }

    pub(crate) fn successors(&self, node: Node) -> impl Iterator<Item = Node> {
        let edge = |position: u32| self.edges.get(position as usize);
        std::iter::successors(edge(self.latest[node.index()]), move |&&(_, earlier)| edge(earlier))
            .map(|&(target, _)| target)
    }
}
