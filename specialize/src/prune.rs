//! Removes the parameters, results, fields and elements that nothing uses.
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
//!
//! The elements of a class of sequences are a slot too. If they are stored and none is useful, each
//! sequence becomes its length, which is all that `Size` and `Subscript` depend on.
//!
//! `same` makes every field of its operands useful, though it reads none: two values that differ
//! only in a field that went could become one.

use flint_ir::{
    Atom, Diagnostic, OperandType, Operation, Pass, Pattern, Primitive, Program, Report, Term,
    Type, Variable,
};
use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::exposure::with_type_arguments;
use crate::flow::{Class, Flow, Slot};
use crate::reshape::{Layout, Plan, reshape};
use crate::traffic::{Dependencies, Node, Traffic, observe, sequences};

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
        let (roots, slots, pure, elements) = Default::default();
        let graph = Dependencies::new(program, &flow);
        let mut needs = Needs { program, flow: &flow, graph, roots, slots, pure, elements };
        observe(program, &flow, &mut needs);
        let compared = compared_slots(program, &flow);
        needs.roots.extend(compared.into_iter().map(|slot| needs.graph.slot(slot)));
        needs.relate_elements();
        let is_useful = needs.solve();

        let mut plan = Plan::default();
        let is_useless = |slot: Slot| !is_useful[needs.graph.slot(slot).index()];
        let useless = needs.slots.iter().filter(|&&slot| is_useless(slot));
        plan.layouts.extend(useless.map(|&slot| (slot, Layout::Dropped)));
        for &variable in &needs.pure {
            plan.dead[variable] = !is_useful[needs.graph.variable(variable).index()];
        }
        report.add("slots removed", plan.layouts.len() as u64);
        if report.wants_remarks() {
            explain(program, &flow, is_useless, report);
        }
        reshape(program, &flow, &plan);
        Ok(())
    }
}

/// The slots in the constructors that an operand of `same` can reach, other than through a cell.
/// The operand's own class is fixed already, but constructors have classes apart.
fn compared_slots(program: &Program, flow: &Flow) -> Vec<Slot> {
    let types = &program.types;
    let mut pending = with_type_arguments(program, flow.compared_types().to_vec());
    let mut classes = Vec::new();
    let mut seen = HashSet::new();
    while let Some(ty) = pending.pop() {
        if !seen.insert(ty) || matches!(types[ty], Type::Ref(_) | Type::Array(_)) {
            continue;
        }
        pending.extend(types.parts(ty));
        if let Type::Data(datatype, _) = types[ty] {
            for (position, constructor) in (0..).zip(&types[datatype].constructors) {
                pending.extend(&types[constructor.fields]);
                classes.push(flow.fields(types, ty, Pattern::Constructor(position)));
            }
        }
    }
    let (mut seen, mut slots) = (HashSet::new(), Vec::new());
    while let Some(class) = classes.pop() {
        let count = if seen.insert(class) { flow.open_parts(class) } else { 0 };
        slots.extend((0..count).filter_map(|position| flow.slot(class, position)));
        classes.extend((0..count).map(|position| flow.part(class, position)));
    }
    slots
}

struct Needs<'a> {
    program: &'a Program,
    flow: &'a Flow,
    /// An edge says that if one node is useful, so is the other.
    graph: Dependencies,
    roots: Vec<Node>,
    /// The slots that may go.
    slots: Vec<Slot>,
    /// The variables whose bindings may go.
    pure: Vec<Variable>,
    /// For each sequence that a primitive mentions, the class of its elements, their slot, and whether
    /// the primitive stores one.
    elements: Vec<(Class, Slot, bool)>,
}

impl Traffic for Needs<'_> {
    fn send(&mut self, atom: Atom, slot: Option<Slot>) {
        self.slots.extend(slot);
        let Some(sender) = atom.variable().map(|it| self.graph.variable(it)) else { return };
        match slot {
            Some(slot) => self.graph.connect(self.graph.slot(slot), sender),
            None => self.roots.push(sender),
        }
    }

    fn receive(&mut self, slot: Slot, variable: Variable) {
        self.slots.push(slot);
        self.graph.connect(self.graph.variable(variable), self.graph.slot(slot));
    }

    fn compute(&mut self, variable: Variable, term: &Term) {
        self.pure.push(variable);
        if let Term::Select { .. } | Term::Primitive(_) = term {
            term.for_each_operand(|atom| {
                if let Atom::Variable(operand) = atom {
                    self.graph.connect(self.graph.variable(variable), self.graph.variable(operand));
                }
            });
        }
    }

    fn operate(&mut self, operation: &Operation, result: Option<Variable>) -> bool {
        use Primitive::*;
        let (flow, Operation { primitive, operands, .. }) = (self.flow, operation);
        if *primitive == Same {
            // A length has no identity.
            if let Type::Array(_) = self.program.types[self.program.declared_type(operands[0])] {
                self.roots
                    .extend(flow.slot(flow.class(operands[0]), 0).map(|it| self.graph.slot(it)));
            }
            return false;
        }
        let classes: SmallVec<[_; 2]> =
            sequences(operation, result).map(|it| flow.class(it)).collect();
        let slots: SmallVec<[_; 2]> = classes.iter().filter_map(|&it| flow.slot(it, 0)).collect();
        if slots.is_empty() || slots.len() < classes.len() {
            self.roots.extend(slots.iter().map(|&slot| self.graph.slot(slot)));
            return false;
        }
        let (contents, stores) =
            (flow.part(classes[0], 0), matches!(primitive, ArraySet | ArraySetUnchecked));
        self.elements.extend(slots.iter().map(|&slot| (contents, slot, stores)));
        self.slots.extend(&slots);
        let signature = primitive.signature();
        if let (Some(OperandType::A), Some(element)) = (signature.result, result) {
            self.receive(slots[0], element);
        }
        if primitive.effects().is_droppable() {
            return false;
        }
        for (&role, &operand) in signature.operands.iter().zip(operands) {
            self.send(operand, (role == OperandType::A).then_some(slots[0]));
        }
        true
    }
}

impl Needs<'_> {
    /// The sequences that share elements stay or go together, since copies connect them. Those that
    /// are never stored into stay: they cost one fill, and are how a program sets memory aside.
    fn relate_elements(&mut self) {
        self.elements.sort_unstable_by_key(|&(contents, ..)| contents);
        for group in self.elements.chunk_by(|one, other| one.0 == other.0) {
            let first = self.graph.slot(group[0].1);
            for other in group.iter().map(|it| it.1).filter(|&it| it != group[0].1) {
                self.graph.connect(first, self.graph.slot(other));
                self.graph.connect(self.graph.slot(other), first);
            }
            if !group.iter().any(|&(_, _, stores)| stores) {
                self.roots.push(first);
            }
        }
    }

    /// For each node, whether a root reaches it.
    fn solve(&mut self) -> Vec<bool> {
        let mut is_useful = vec![false; self.graph.size()];
        while let Some(node) = self.roots.pop() {
            if !std::mem::replace(&mut is_useful[node.index()], true) {
                self.roots.extend(self.graph.successors(node));
            }
        }
        is_useful
    }
}

fn explain(program: &Program, flow: &Flow, is_useless: impl Fn(Slot) -> bool, report: &mut Report) {
    program.walk(program.main, &mut |variables, term| {
        if let Term::Primitive(Operation { primitive, span, .. }) = term
            && matches!(primitive, Primitive::ArrayNew | Primitive::ArrayAllocate)
            && flow.slot(flow.class(variables[0]), 0).is_some_and(&is_useless)
        {
            report
                .remark(*span, || "this array is never made: nothing uses its elements".to_owned());
        }
        let Term::Functions(functions) = term else { return };
        for (&variable, &function) in variables.iter().zip(functions) {
            for (position, &parameter) in program[function].parameters.iter().enumerate() {
                if flow.slot(flow.parameters(variable), position).is_some_and(&is_useless) {
                    report.remark(program[parameter].span, || {
                        let (function, parameter) =
                            (program[variable].qualified_name(), program[parameter].name);
                        format!("`{function}` loses its parameter `{parameter}`: nothing uses it")
                    });
                }
            }
        }
    });
}
