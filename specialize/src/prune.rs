//! Removes the parameters, results and fields that nothing uses.
//!
//! ```text
//! before                                     after
//! fun count(n, log) {                        fun count(n) {
//!   ... let entry = cons(n, log)               ...
//!       count(m, entry) ...                    count(m) ...
//! }                                          }
//! ```
//!
//! A value is *useful* if it decides control or is an operand of something with an effect, if a
//! useful value is computed from it, or if it is put into a useful slot; and a slot of a
//! [flow class](crate::flow) is useful if a useful variable is read from it. We find the least
//! solution, so a value that only feeds itself round a loop goes too. Calls and switches always
//! stay, since they may have effects.

use flint_ir::{Atom, Binding, BodyId, Diagnostic, Pass, Pattern, Program, Report, Term, Variable};

use crate::flow::{Class, Flow, Slot};
use crate::reshape::{Layout, Plan, reshape};

/// Removes the parameters, results and fields that nothing uses.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prune;

impl Pass for Prune {
    fn name(&self) -> &'static str {
        "prune"
    }

    fn description(&self) -> &'static str {
        "remove the parameters, results and fields that nothing uses"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let flow = Flow::new(program);
        let (edges, roots, slots, pure, parameters) = Default::default();
        let mut needs = Needs { program, flow: &flow, edges, roots, slots, pure, parameters };
        needs.body(program.main, Class::PLAIN);
        let is_useful = needs.solve();

        let mut plan = Plan::default();
        let useless = needs.slots.iter().filter(|slot| !is_useful[slot.index()]);
        plan.layouts.extend(useless.map(|&slot| (slot, Layout::Dropped)));
        for &variable in &needs.pure {
            plan.dead[variable] = !is_useful[needs.node(variable) as usize];
        }
        report.add("slots removed", plan.layouts.len() as u64);
        for &(function, parameter, slot) in &needs.parameters {
            if !is_useful[slot.index()] {
                report.remark(program[parameter].span, || {
                    let (function, parameter) = (program[function].name, program[parameter].name);
                    format!("`{function}` loses its parameter `{parameter}`: nothing uses it")
                });
            }
        }
        reshape(program, &flow, &plan);
        Ok(())
    }
}

/// A graph whose nodes are the slots and then the variables. An edge says that if one is useful,
/// so is the other.
struct Needs<'a> {
    program: &'a Program,
    flow: &'a Flow,
    edges: Vec<(u32, u32)>,
    roots: Vec<u32>,
    /// The slots that may go.
    slots: Vec<Slot>,
    /// The variables whose bindings may go.
    pure: Vec<Variable>,
    parameters: Vec<(Variable, Variable, Slot)>,
}

impl Needs<'_> {
    fn body(&mut self, body: BodyId, results: Class) {
        let program = self.program;
        program[body].bindings.iter().for_each(|binding| self.binding(binding));
        self.control(&program[body].tail, results);
    }

    fn binding(&mut self, Binding { variables, term }: &Binding) {
        let (program, flow) = (self.program, self.flow);
        match term {
            Term::Record(fields) => self.send(flow.class(variables[0]), fields),
            Term::Construct { ty, constructor, fields } => {
                self.send(
                    flow.fields(&program.types, *ty, Pattern::Constructor(*constructor)),
                    fields,
                );
            }
            Term::Select { record, field } => {
                self.receive_one(flow.class(*record), *field as usize, variables[0]);
                self.depend(variables[0], term);
            }
            Term::Primitive(_) if term.own_effects().is_droppable() && !variables.is_empty() => {
                self.depend(variables[0], term);
            }
            Term::Functions(functions) => {
                for (&variable, &function) in variables.iter().zip(functions) {
                    for (position, &parameter) in program[function].parameters.iter().enumerate() {
                        let slot = self.receive_one(flow.parameters(variable), position, parameter);
                        self.parameters.extend(slot.map(|slot| (variable, parameter, slot)));
                    }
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
        self.pure.push(variables[0]);
    }

    fn control(&mut self, term: &Term, results: Class) {
        let (program, flow) = (self.program, self.flow);
        match term {
            Term::Return(atoms) => self.send(results, atoms),
            Term::Call { function, arguments, .. } => {
                self.send(Class::PLAIN, &[*function]);
                self.send(flow.parameters(*function), arguments);
            }
            _ => term.for_each_operand(|atom| self.send(Class::PLAIN, &[atom])),
        }
        if let Term::Switch { scrutinee, arms, .. } = term {
            for arm in arms {
                self.receive(
                    flow.fields(&program.types, program.declared_type(*scrutinee), arm.pattern),
                    &arm.fields,
                );
            }
        }
        program.for_each_body(term, |_, inner| self.body(inner, results));
    }

    /// What goes into a fixed row is useful.
    fn send(&mut self, row: Class, atoms: &[Atom]) {
        for (position, atom) in atoms.iter().enumerate() {
            let (slot, sender) =
                (self.flow.slot(row, position), atom.variable().map(|it| self.node(it)));
            self.slots.extend(slot);
            match slot {
                Some(slot) => self.edges.extend(sender.map(|sender| (slot.index() as u32, sender))),
                None => self.roots.extend(sender),
            }
        }
    }

    fn receive(&mut self, row: Class, variables: &[Variable]) {
        for (position, &variable) in variables.iter().enumerate() {
            self.receive_one(row, position, variable);
        }
    }

    fn receive_one(&mut self, row: Class, position: usize, variable: Variable) -> Option<Slot> {
        let slot = self.flow.slot(row, position)?;
        self.slots.push(slot);
        self.edges.push((self.node(variable), slot.index() as u32));
        Some(slot)
    }

    fn depend(&mut self, variable: Variable, term: &Term) {
        term.for_each_operand(|atom| {
            if let Atom::Variable(operand) = atom {
                self.edges.push((self.node(variable), self.node(operand)));
            }
        });
    }

    fn node(&self, variable: Variable) -> u32 {
        self.flow.size() as u32 + variable.into_raw().into_u32()
    }

    /// For each node, whether a root reaches it.
    fn solve(&mut self) -> Vec<bool> {
        const NONE: u32 = u32::MAX;
        let count = self.flow.size() + self.program.variables.len();
        // Each node's edges, as a list threaded through the sources that they no longer need.
        let mut first = vec![NONE; count];
        for (position, (source, _)) in self.edges.iter_mut().enumerate() {
            *source = std::mem::replace(&mut first[*source as usize], position as u32);
        }
        let mut is_useful = vec![false; count];
        while let Some(node) = self.roots.pop() {
            is_useful[node as usize] = true;
            let mut next = std::mem::replace(&mut first[node as usize], NONE);
            while let Some(&(further, target)) = self.edges.get(next as usize) {
                self.roots.push(target);
                next = further;
            }
        }
        is_useful
    }
}
