//! Which refs can become mutable fields of what holds them.
//!
//! ```text
//! before                                after
//! let count = ref.new(0)                let entry = object.new[{string | int}](name, 0)
//! let entry = {name, count}             do object.set(entry, 1, 7)
//! do ref.set(entry.1, 7)
//! ```
//!
//! A [flow class](crate::flow) of refs goes if its refs and the fields of its [`Home`] are one to one:
//! the first use of each ref is to fill that field, in the function that made it, and nothing else
//! ever fills it. The holder can then stand for the ref, wherever that is passed, stored or compared.
//! But it keeps its other fields alive there, so unless they are small, [`retention`] must show that
//! this costs nothing. MLton's `RefFlatten` and `DeepFlatten` do the like.

mod retention;

use flint_ir::{
    Atom, Body, BodyId, BoundedTypes, Operation, Pattern, Primitive, Program, Report, SideTable,
    Span, Term, Type, TypeId, TypeList, Variable, VariableMap,
};
use hashbrown::HashMap;

use crate::flow::{Class, Flow};
use crate::reshape::{Home, Plan};

/// Chooses the refs that go. `joins_fields` tells the records that would otherwise lose their boxes.
pub(super) fn plan(
    program: &Program,
    flow: &Flow,
    joins_fields: impl Fn(Class) -> bool,
    report: &mut Report,
) -> Plan {
    let mut survey = Survey::new(program, flow);
    survey.refuse_misfits();
    survey.refuse_leaks();
    survey.refuse_cycles();
    survey.refuse_ties(joins_fields);

    let mut plan = Plan::default();
    for refs in survey.classes.iter().filter(|refs| refs.is_held) {
        let (Some(first), verdict) = (refs.first, refs.verdict()) else { continue };
        report.remark(program[first].span, || explain(program, program[first].ty, verdict));
        let Ok(home) = verdict else { continue };
        plan.homes.insert(refs.class, home);
        if let Home::Field { holder, .. } = home {
            plan.objects.insert(holder, survey.holders[&holder].fields);
        }
    }
    report.add("refs flattened", plan.homes.len() as u64);
    plan
}

/// Why a class of refs stays.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Refusal {
    Shared,
    UsedFirst,
    MadeElsewhere,
    Loose,
    TwoHomes,
    Borrowed,
    Compared,
    Reentered,
    Raced,
    Retains(Span),
    Cyclic,
    NoGain,
}

fn explain(program: &Program, ty: TypeId, verdict: Result<Home, Refusal>) -> String {
    let ty = program.display_type(ty);
    let reason = match verdict {
        Ok(Home::Field { .. }) => return format!("this `{ty}` becomes a mutable field"),
        Ok(Home::Element) => return format!("this `{ty}` becomes an element of an array"),
        Err(Refusal::Shared) => "shared code, C or the runtime can see it or what holds it",
        Err(Refusal::UsedFirst) => "it is used where what holds it has not been built",
        Err(Refusal::MadeElsewhere) => "what holds it is built by another function",
        Err(Refusal::Loose) => "it can reach the same code as a ref that nothing holds",
        Err(Refusal::TwoHomes) => "it can reach the same code as a ref in another field",
        Err(Refusal::Borrowed) => "a ref that is not new is also put in its place",
        Err(Refusal::Compared) => "it is an element, and is compared",
        Err(Refusal::Reentered) => "a continuation could build what holds it twice",
        Err(Refusal::Raced) => "another task could replace it in its array",
        Err(Refusal::Retains(span)) => {
            let place = program.sources.locate(program.sources.users_place(span));
            let place = place.map_or(String::new(), |place| format!(" ({place})"));
            &format!("it may outlive its place in what holds it{place}")
        }
        Err(Refusal::Cyclic) => "what holds it also reaches a ref that becomes a field",
        Err(Refusal::NoGain) => "that would save no object",
    };
    format!("this `{ty}` keeps its box: {reason}")
}

/// What the program does with one class of refs.
struct Refs {
    class: Class,
    /// The first that is made.
    first: Option<Variable>,
    /// How many places make one, and how many of those then put it in its home.
    made: u32,
    housed: u32,
    home: Option<Home>,
    /// A record, a constructor or a sequence holds one.
    is_held: bool,
    /// One is taken from an array, as opposed to a vector.
    is_in_array: bool,
    /// A call lies between the making of one and that of its home.
    spans_call: bool,
    refusal: Option<Refusal>,
    /// What would keep them from being elements.
    refusal_as_elements: Option<Refusal>,
}

impl Refs {
    fn verdict(&self) -> Result<Home, Refusal> {
        self.refusal.map_or(self.home.ok_or(Refusal::MadeElsewhere), Err)
    }

    fn refuse(&mut self, refusal: Refusal) {
        self.refusal.get_or_insert(refusal);
    }
}

/// A class of records, or a constructor, that holds a ref.
struct Holder {
    /// The type of the records, or the datatype.
    ty: TypeId,
    fields: TypeList,
    /// How many places build one.
    built: u32,
}

/// How far the result of a `ref.new` has come.
#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    NotNew,
    /// It is unused so far. It was made under so many functions, and after so many calls.
    New {
        depth: u32,
        calls: u32,
    },
    /// It has been used, and nothing holds it so far.
    Used,
    /// It is a field, and its holder is in scope in this body.
    Field(BodyId),
    Element,
}

struct Survey<'a> {
    program: &'a Program,
    flow: &'a Flow,
    /// In the order in which they are met.
    classes: Vec<Refs>,
    numbers: HashMap<Class, usize>,
    holders: HashMap<Class, Holder>,
    stages: VariableMap<Stage>,
    /// Each ref that is taken from a variable's value or put into it, with that variable.
    origins: Vec<(Variable, Variable)>,
    is_open: SideTable<Body, bool>,
    depth: u32,
    calls: u32,
    captures_continuations: bool,
    has_weak_pointers: bool,
    forks: bool,
}

impl<'a> Survey<'a> {
    fn new(program: &'a Program, flow: &'a Flow) -> Self {
        let (classes, numbers, holders, stages, origins, is_open) = Default::default();
        let mut survey = Self {
            program,
            flow,
            classes,
            numbers,
            holders,
            stages,
            origins,
            is_open,
            depth: 0,
            calls: 0,
            // Another phrase may do either.
            captures_continuations: program.is_open,
            has_weak_pointers: program.is_open,
            forks: false,
        };
        survey.body(program.main);
        survey
    }

    fn body(&mut self, body: BodyId) {
        self.is_open[body] = true;
        for binding in &self.program[body].bindings {
            self.term(body, binding.variables.first().copied(), &binding.term);
        }
        self.term(body, None, &self.program[body].tail);
        self.is_open[body] = false;
    }

    fn term(&mut self, body: BodyId, result: Option<Variable>, term: &Term) {
        let (program, flow) = (self.program, self.flow);
        match (term, result) {
            (Term::Record(fields), Some(record)) => {
                return self.build(body, record, flow.class(record), 0, fields);
            }
            (&Term::Construct { ty, constructor, ref fields }, Some(value)) => {
                let row = flow.fields(&program.types, ty, Pattern::Constructor(constructor));
                return self.build(body, value, row, constructor, fields);
            }
            (&Term::Select { record, .. }, Some(field)) => self.take(field, record),
            (Term::Switch { scrutinee, arms, .. }, _) => {
                arms.iter().flat_map(|arm| &arm.fields).for_each(|&it| self.take(it, *scrutinee));
            }
            (Term::Primitive(operation) | Term::Branch { test: operation, .. }, _) => {
                self.operation(operation, result);
            }
            (Term::Call { .. }, _) => self.calls += 1,
            _ => {}
        }
        if !matches!(term, Term::Primitive(_) | Term::Branch { .. }) {
            term.for_each_operand(|atom| self.mention(atom));
        }
        let runs_apart = matches!(term, Term::Functions(_) | Term::Abstraction { .. });
        self.depth += u32::from(runs_apart);
        program.for_each_body(term, |_, inner| self.body(inner));
        self.depth -= u32::from(runs_apart);
    }

    fn operation(&mut self, operation: &Operation, result: Option<Variable>) {
        use Primitive::*;
        let Operation { primitive, types, ref operands, .. } = *operation;
        let mut mentioned = &operands[..];
        match (primitive, result) {
            (RefNew, Some(cell)) => {
                self.stages[cell] = Stage::New { depth: self.depth, calls: self.calls };
                let refs = self.refs(self.flow.class(cell));
                refs.first.get_or_insert(cell);
                refs.made += 1;
            }
            (VectorGet | VectorGetUnchecked, Some(element)) => self.take(element, operands[0]),
            (ArraySet | ArraySetUnchecked | ArrayNew | ArrayCopy | ArrayCopyVector | Same, _)
                if self.is_ref(self.program.types[types][0]) =>
            {
                let last = operands[operands.len() - 1];
                let refs = match primitive {
                    ArrayCopy | ArrayCopyVector => self.flow.part(self.flow.class(operands[0]), 0),
                    _ => self.flow.class(last),
                };
                if matches!(primitive, ArraySet | ArraySetUnchecked)
                    && self.house(last, Home::Element, Stage::Element)
                {
                    mentioned = &operands[..2];
                } else {
                    let refusal =
                        if primitive == Same { Refusal::Compared } else { Refusal::Borrowed };
                    self.refs(refs).refusal_as_elements = Some(refusal);
                }
                self.refs(refs).is_held |= primitive != Same;
            }
            (ControlCapture, _) => {
                (self.captures_continuations, self.calls) = (true, self.calls + 1)
            }
            // Unlike a vector, the array must not be recorded as the ref's origin. Having none is what
            // makes `retention` refuse a ref that is live across a store, which may overwrite its place.
            (ArrayGet | ArrayGetUnchecked, Some(cell)) if self.is_ref(self.program[cell].ty) => {
                self.refs(self.flow.class(cell)).is_in_array = true;
            }
            (ForkOffer, _) => self.forks = true,
            (WeakNew, _) => self.has_weak_pointers = true,
            (Foreign { pure: false, .. } | SystemCollect, _) => self.calls += 1,
            _ => {}
        }
        mentioned.iter().for_each(|&atom| self.mention(atom));
    }

    fn build(
        &mut self,
        body: BodyId,
        value: Variable,
        holder: Class,
        constructor: u32,
        fields: &[Atom],
    ) {
        let (types, mut holds_ref) = (&self.program.types, false);
        for (position, &field) in fields.iter().enumerate() {
            let Some(cell) = field.variable().filter(|&it| self.is_ref(self.program[it].ty)) else {
                continue;
            };
            holds_ref = true;
            self.refs(self.flow.class(cell)).is_held = true;
            if self.house(field, Home::Field { holder, position }, Stage::Field(body)) {
                self.origins.push((cell, value));
            } else {
                self.mention(field);
            }
        }
        if holds_ref {
            let ty = self.program[value].ty;
            let fields = match types[ty] {
                Type::Data(datatype, _) => {
                    types[datatype].constructors[constructor as usize].fields
                }
                Type::Record(fields) => fields,
                _ => unreachable!("only records and constructors are built"),
            };
            self.holders.entry(holder).or_insert(Holder { ty, fields, built: 0 }).built += 1;
        }
    }

    /// Makes `home` that of a ref, if this is its first use.
    fn house(&mut self, cell: Atom, home: Home, stage: Stage) -> bool {
        let Some(cell) = cell.variable() else { return false };
        let (depth, calls) = match self.stages[cell] {
            Stage::New { depth, calls } => (depth, calls),
            Stage::Used => {
                self.refs(self.flow.class(cell)).refuse(Refusal::UsedFirst);
                return false;
            }
            _ => return false,
        };
        self.stages[cell] = stage;
        let (is_elsewhere, spans_call) = (depth != self.depth, calls != self.calls);
        let refs = self.refs(self.flow.class(cell));
        refs.housed += 1;
        refs.spans_call |= spans_call;
        if is_elsewhere {
            refs.refuse(Refusal::MadeElsewhere);
        } else if refs.home.replace(home).is_some_and(|other| other != home) {
            refs.refuse(Refusal::TwoHomes);
        }
        true
    }

    fn mention(&mut self, atom: Atom) {
        let Some(cell) = atom.variable() else { return };
        match self.stages[cell] {
            Stage::NotNew => {}
            Stage::Field(body) if self.is_open[body] => {}
            Stage::New { .. } | Stage::Used => self.stages[cell] = Stage::Used,
            _ => self.refs(self.flow.class(cell)).refuse(Refusal::UsedFirst),
        }
    }

    fn take(&mut self, part: Variable, whole: Atom) {
        if self.is_ref(self.program[part].ty) {
            self.origins.extend(whole.variable().map(|whole| (part, whole)));
        }
    }

    fn is_ref(&self, ty: TypeId) -> bool {
        matches!(self.program.types[ty], Type::Ref(_))
    }

    fn refs(&mut self, class: Class) -> &mut Refs {
        let number = *self.numbers.entry(class).or_insert_with(|| {
            self.classes.push(Refs {
                class,
                first: None,
                made: 0,
                housed: 0,
                home: None,
                is_held: false,
                is_in_array: false,
                spans_call: false,
                refusal: None,
                refusal_as_elements: None,
            });
            self.classes.len() - 1
        });
        &mut self.classes[number]
    }

    /// The classes that may still go.
    fn candidates(&self) -> impl Iterator<Item = (Class, Home)> {
        self.classes.iter().filter_map(|refs| Some((refs.class, refs.verdict().ok()?)))
    }

    /// Refuses the classes that are not one to one with their homes.
    fn refuse_misfits(&mut self) {
        let (types, flow) = (&self.program.types, self.flow);
        for refs in &mut self.classes {
            let (Ok(home), Some(first)) = (refs.verdict(), refs.first) else { continue };
            // The type of a ref must not come to mention variables that are not in its scope.
            let (is_closed, refusal) = match home {
                Home::Field { holder, .. } => {
                    let Holder { ty, built, .. } = self.holders[&holder];
                    let refusal = (built != refs.housed).then_some(Refusal::Borrowed);
                    (types.is_closed(ty) && !flow.is_fixed(holder), refusal)
                }
                Home::Element => {
                    (types.is_closed(self.program[first].ty), refs.refusal_as_elements)
                }
            };
            refs.refusal = if flow.is_fixed(refs.class) || !is_closed {
                Some(Refusal::Shared)
            } else if refs.made != refs.housed {
                Some(Refusal::Loose)
            } else if refs.spans_call && self.captures_continuations {
                Some(Refusal::Reentered)
            } else if home == Home::Element && refs.is_in_array && self.forks {
                Some(Refusal::Raced)
            } else {
                refusal
            };
        }
    }

    /// Refuses the classes that could keep something large alive.
    fn refuse_leaks(&mut self) {
        let (types, bounded) = (&self.program.types, BoundedTypes::new(&self.program.types));
        let mut large = HashMap::new();
        let is_burdened = |&(_, home): &(Class, Home)| match home {
            // A weak pointer can see an object die, however small it is.
            Home::Field { holder, position } if !self.has_weak_pointers => {
                let fields = &types[self.holders[&holder].fields];
                let is_large = |&ty: &TypeId| !bounded.contains(types, ty);
                let count = large
                    .entry(holder)
                    .or_insert_with(|| fields.iter().copied().filter(is_large).count());
                *count > usize::from(is_large(&fields[position]))
            }
            _ => true,
        };
        let burdened = self.candidates().filter(is_burdened).collect();
        for (class, span) in retention::leaks(self.program, self.flow, &burdened, &self.origins) {
            self.refs(class).refuse(Refusal::Retains(span));
        }
    }

    /// A ref gets the type of its home, so no home may reach a ref that is away from its own.
    fn refuse_cycles(&mut self) {
        let (flow, homes): (_, HashMap<_, _>) = (self.flow, self.candidates().collect());
        let mut is_field = vec![false; flow.size()];
        homes.iter().for_each(|(class, &home)| is_field[class.index()] = home != Home::Element);
        let mut away = Vec::new();
        for holder in flow.classes() {
            for position in 0..flow.open_parts(holder) {
                let part = flow.part(holder, position);
                if is_field[part.index()] && homes[&part] != (Home::Field { holder, position }) {
                    away.extend(flow.slot(holder, position));
                }
            }
        }
        if away.is_empty() {
            return;
        }
        let reaches = flow.holders(std::iter::empty(), away.into_iter());
        for refs in &mut self.classes {
            if let Ok(Home::Field { holder, .. }) = refs.verdict()
                && reaches[holder.index()]
            {
                refs.refuse(Refusal::Cyclic);
            }
        }
    }

    /// An object is no gain if it takes the place of just one ref, and of nothing else.
    fn refuse_ties(&mut self, joins_fields: impl Fn(Class) -> bool) {
        let (types, mut counts) = (&self.program.types, HashMap::<_, u32>::new());
        for (_, home) in self.candidates() {
            if let Home::Field { holder, .. } = home {
                *counts.entry(holder).or_default() += 1;
            }
        }
        for refs in &mut self.classes {
            let Ok(Home::Field { holder, .. }) = refs.verdict() else { continue };
            let Holder { ty, fields, .. } = self.holders[&holder];
            let is_tie = || match types[ty] {
                // Only the one constructor that has fields can be the object itself.
                Type::Data(datatype, _) => {
                    let constructors = types[datatype].constructors.iter();
                    types[fields].len() == 1
                        || constructors.filter(|it| it.fields != TypeList::EMPTY).nth(1).is_some()
                }
                _ => joins_fields(holder),
            };
            if counts[&holder] == 1 && is_tie() {
                refs.refuse(Refusal::NoGain);
            }
        }
    }
}
