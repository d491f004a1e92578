//! Builds the places of a program and the edges between them.

use std::mem::{replace, take};

use flint_ir::{
    Atom, Binding, BodyId, Census, FunctionId, Operation, Primitive, Program, Term, Type, TypeId,
    Variable, VariableMap,
};
use hashbrown::HashMap;

use super::{Boxes, Event, Place, PlaceId, WIDEST};
use crate::flow::{Class, Flow};

/// The graph, the places where tuples are built, and the facts that hold from the start.
pub(super) fn build(
    program: &Program,
    flow: &Flow,
    census: &Census,
) -> (Boxes, Vec<PlaceId>, Vec<Event>) {
    let mut graph = Graph {
        boxes: Boxes { places: Vec::new(), slots: HashMap::new() },
        program,
        flow,
        variables: VariableMap::default(),
        census,
        is_built: VariableMap::default(),
        function: None,
        is_conditional: false,
        fresh: Vec::new(),
        owners: Vec::new(),
        is_stored: vec![false; flow.size()],
        events: Vec::new(),
    };
    graph.body(program.main, Class::PLAIN);
    let owners = graph.owners.iter().filter(|(_, class)| !graph.is_stored[class.index()]);
    graph.fresh.extend(owners.map(|&(place, _)| place));
    (graph.boxes, graph.fresh, graph.events)
}

struct Graph<'a> {
    boxes: Boxes,
    program: &'a Program,
    flow: &'a Flow,
    /// Each variable's place, and the function in which it is bound.
    variables: VariableMap<Option<(PlaceId, Option<FunctionId>)>>,
    census: &'a Census,
    /// Whether a variable is bound to a new tuple or a new ref.
    is_built: VariableMap<bool>,
    function: Option<FunctionId>,
    /// Whether the code being read runs only on some paths through its function.
    is_conditional: bool,
    fresh: Vec<PlaceId>,
    /// The places where tuples are built around new refs.
    owners: Vec<(PlaceId, Class)>,
    /// For each class, whether some object holds one of its values.
    is_stored: Vec<bool>,
    events: Vec<Event>,
}

impl Graph<'_> {
    fn body(&mut self, body: BodyId, results: Class) {
        let program = self.program;
        program[body].bindings.iter().for_each(|binding| self.binding(binding));
        self.control(&program[body].tail, results);
    }

    fn binding(&mut self, Binding { variables, term }: &Binding) {
        let (program, flow) = (self.program, self.flow);
        if let Term::Record(_) | Term::Construct { .. } | Term::Primitive(_) = term {
            term.for_each_operand(|atom| self.is_stored[flow.class(atom).index()] = true);
        }
        if let Term::Primitive(Operation { primitive: Primitive::RefNew, .. }) = term {
            self.is_built[variables[0]] = true;
        }
        match term {
            Term::Record(fields) => {
                let record = self.place(variables[0].into());
                let is_new_ref = |field: Variable| {
                    self.is_built[field] && matches!(program.types[program[field].ty], Type::Ref(_))
                };
                if fields.iter().filter_map(|field| field.variable()).any(is_new_ref) {
                    self.owners.extend(record.map(|place| (place, flow.class(variables[0]))));
                } else {
                    self.fresh.extend(record);
                }
                // A tuple of constants is static data, and costs nothing to keep whole.
                if fields.iter().all(|field| field.constant().is_some()) && !fields.is_empty() {
                    self.events.extend(record.map(Event::Has));
                }
                self.is_built[variables[0]] = true;
                for (position, &field) in fields.iter().enumerate() {
                    let (sender, receiver) = (self.place(field), self.field(record, position));
                    self.connect(sender, receiver);
                }
            }
            Term::Select { record, field } => {
                let (record, receiver) = (self.place(*record), self.place(variables[0].into()));
                self.connect(self.field(record, *field as usize), receiver);
            }
            Term::Functions(functions) => {
                for (&variable, &function) in variables.iter().zip(functions) {
                    let outer = (self.function.replace(function), take(&mut self.is_conditional));
                    self.receive(flow.parameters(variable), &program[function].parameters, false);
                    self.body(program[function].body, flow.results(variable));
                    (self.function, self.is_conditional) = outer;
                }
            }
            _ if term.can_be_tail() => {
                let results = flow.bound_results(variables);
                self.control(term, results);
                self.receive(results, variables, true);
            }
            _ => {
                self.control(term, Class::PLAIN);
                self.receive(Class::PLAIN, variables, false);
            }
        }
    }

    fn control(&mut self, term: &Term, results: Class) {
        match term {
            Term::Return(atoms) => self.send(results, atoms, true),
            Term::Call { function, arguments, .. } => {
                self.send(self.flow.parameters(*function), arguments, false)
            }
            _ => term.for_each_operand(|atom| self.send(Class::PLAIN, &[atom], false)),
        }
        let outer = replace(&mut self.is_conditional, true);
        self.program.for_each_body(term, |binders, inner| {
            self.receive(Class::PLAIN, binders, false);
            self.body(inner, results);
        });
        self.is_conditional = outer;
    }

    fn send(&mut self, row: Class, atoms: &[Atom], is_result: bool) {
        for (position, &atom) in atoms.iter().enumerate() {
            let slot = self.slot(row, position, self.program.declared_type(atom), is_result);
            let sender = self.place(atom);
            let (Some(sender), Atom::Variable(variable)) = (sender, atom) else { continue };
            let is_local = self.variables[variable].is_some_and(|(_, home)| home == self.function);
            // A tuple from outside the function was not built for this return.
            if is_result && !is_local {
                self.events.extend(slot.map(Event::Has));
            }
            let is_temporary =
                is_local && self.is_built[variable] && self.census.uses(variable) == 1;
            let places = &mut self.boxes.places;
            slot.into_iter().for_each(|slot| places[slot].can_rebuild &= is_temporary);
            if is_local
                && !self.is_conditional
                && let [parameter] = places[sender].senders[..]
            {
                places[parameter].can_rebuild = false;
            }
            self.connect(Some(sender), slot);
        }
    }

    fn receive(&mut self, row: Class, variables: &[Variable], is_result: bool) {
        for (position, &variable) in variables.iter().enumerate() {
            let slot = self.slot(row, position, self.program[variable].ty, is_result);
            let receiver = self.place(variable.into());
            self.connect(slot, receiver);
        }
    }

    /// Adds an edge. A missing end is the heap, unless the value is no record at all.
    fn connect(&mut self, sender: Option<PlaceId>, receiver: Option<PlaceId>) {
        let (from, to) = match (sender, receiver) {
            (Some(from), Some(to)) => (from, to),
            (Some(from), None) => return self.events.push(Event::Needs(from)),
            (None, to) => return self.events.extend(to.map(Event::Has)),
        };
        self.boxes.places[from].receivers.push(to);
        self.boxes.places[to].senders.push(from);
        let count = |place: PlaceId| self.boxes.places[place].fields.as_ref().map_or(0, Vec::len);
        for position in 0..count(from).max(count(to)) {
            self.connect(self.field(sender, position), self.field(receiver, position));
        }
    }

    fn field(&self, place: Option<PlaceId>, position: usize) -> Option<PlaceId> {
        self.boxes.places[place?].fields.as_ref()?[position]
    }

    fn place(&mut self, atom: Atom) -> Option<PlaceId> {
        let variable = atom.variable()?;
        let ty = self.program[variable].ty;
        if self.variables[variable].is_none() && ty != TypeId::UNIT {
            self.variables[variable] =
                Some((self.new_place(ty, &mut { WIDEST - 1 }, false)?, self.function));
        }
        self.variables[variable].map(|(place, _)| place)
    }

    fn slot(
        &mut self,
        row: Class,
        position: usize,
        ty: TypeId,
        is_result: bool,
    ) -> Option<PlaceId> {
        let Type::Record(_) = self.program.types[ty] else { return None };
        let slot = self.flow.slot(row, position)?;
        if !self.boxes.slots.contains_key(&slot) {
            let place = self.new_place(ty, &mut { WIDEST - 1 }, is_result)?;
            self.boxes.places[place].can_rebuild = !is_result;
            self.boxes.slots.insert(slot, place);
        }
        // The empty record is made anywhere for nothing, so it has no edges and always goes.
        (ty != TypeId::UNIT).then(|| self.boxes.slots[&slot])
    }

    /// The place for a record type, whose spreading may add `spare` values.
    fn new_place(&mut self, ty: TypeId, spare: &mut usize, is_result: bool) -> Option<PlaceId> {
        let Type::Record(list) = self.program.types[ty] else { return None };
        let types = &self.program.types[list];
        let id = self.boxes.places.len();
        self.boxes.places.push(Place { is_result, is_fresh: types.is_empty(), ..Place::default() });
        // A record of one field counts too, which bounds the depth.
        match spare.checked_sub(types.len().saturating_sub(1).max(types.len().min(1))) {
            Some(left) => {
                *spare = left;
                let mut field = |&ty: &TypeId| {
                    (ty != TypeId::UNIT).then(|| self.new_place(ty, spare, is_result))?
                };
                self.boxes.places[id].fields = Some(types.iter().map(&mut field).collect());
            }
            None => self.events.push(Event::Needs(id)),
        }
        Some(id)
    }
}
