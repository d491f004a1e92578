//! Flattening of data: a small tuple, or the contents of a [ref](refs), is stored in what holds it.
//!
//! ```text
//! before                                       after
//! data list = nil | cons({int, real}, list)    data list = nil | cons(int, real, list)
//! array {real, real}                           {array real, array real}
//! {string, ref int, ref real}                  {string | int, real}
//! ```
//!
//! A constructor or a record takes the tuple's fields among its own. A ref, an array or a vector
//! of tuples becomes a tuple of them, which keeps every element one machine value.
//!
//! The decision is made for each [flow class](crate::flow) of tuples, in all its holders at once.
//! Two holders of one tuple each get its fields, which is why only narrow tuples are taken.
//!
//! Where a tuple is loaded and then passed whole, this pass builds it again, and [`crate::Flatten`]
//! should follow to pass its fields instead. But a tuple that travels is likely to be stored many
//! times over, so it is taken only where the gain is clear: if it is a pair, holds only numbers, or
//! fills an array.
//!
//! In a program that forks, a race on a tuple that is spread over several cells could mix two values of
//! it. Unchecked code trusts a slice's bounds to suit its array, so only tuples of numbers are spread there.

mod refs;

use flint_ir::{
    Atom, Diagnostic, Pass, Pattern, Primitive, Program, Report, Term, Type, TypeId, Variable,
};

use crate::flow::{Class, Flow};
use crate::reshape::{Home, Layout, reshape};

/// Losing the sharing of a tuple this wide costs a holder no more than the pointer, the header and
/// twice as much again.
const WIDEST: usize = 4;

/// Stores small tuples, and the contents of refs, inside the data that holds them.
#[derive(Clone, Copy, Debug, Default)]
pub struct FlattenData;

impl Pass for FlattenData {
    fn name(&self) -> &'static str {
        "flatten-data"
    }

    fn description(&self) -> &'static str {
        "store small tuples, and the contents of refs, inside the data that holds them"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let flow = Flow::new(program);
        let mut survey = Survey {
            program,
            flow: &flow,
            classes: vec![Usage::default(); flow.size()],
            holders: Vec::new(),
            forks: false,
        };
        program.walk(program.main, &mut |variables, term| survey.term(variables, term));

        let mut plan = refs::plan(program, &flow, |class| survey.joins_fields(class), report);
        plan.objects.keys().for_each(|class| survey.classes[class.index()].is_object = true);
        let mut is_explained = vec![false; flow.size()];
        for &(holder, position) in &survey.holders {
            let class = flow.part(holder, position);
            let (Some(slot), Some(tuple)) =
                (flow.slot(holder, position), survey.classes[class.index()].first)
            else {
                continue;
            };
            if survey.classes[class.index()].is_object
                || plan.homes.get(&holder) == Some(&Home::Element)
            {
                continue;
            }
            let decision = survey.decide(class);
            if !std::mem::replace(&mut is_explained[class.index()], true) {
                report.remark(program[tuple].span, || decision.explain(program, program[tuple].ty));
            }
            if let Decision::Spread { width } = decision {
                plan.layouts.insert(slot, Layout::Spread(vec![Layout::Whole; width].into()));
            }
        }
        report.add("tuples flattened", plan.layouts.len() as u64);
        reshape(program, &flow, &plan);
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Decision {
    Spread { width: usize },
    Shared,
    TooWide,
    InException,
    Travels,
    HoldsTuples,
    MayRace,
    MayBeInterrupted,
}

impl Decision {
    fn explain(self, program: &Program, ty: TypeId) -> String {
        let reason = match self {
            Self::Spread { .. } => {
                return format!("`{}` is stored inside what holds it", program.display_type(ty));
            }
            Self::Shared => "shared code can see it".to_owned(),
            Self::TooWide => format!("it has more than {WIDEST} fields"),
            Self::InException => "an exception carries it".to_owned(),
            Self::Travels => "it is also passed whole".to_owned(),
            Self::HoldsTuples => "the tuples in it are stored there instead".to_owned(),
            Self::MayRace => "tasks may race on a ref or an array that holds it".to_owned(),
            Self::MayBeInterrupted => "Ctrl-C may come between the stores of its parts".to_owned(),
        };
        format!("`{}` keeps its box: {reason}", program.display_type(ty))
    }
}

/// What the program does with the values of one class.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// If they are tuples, the first that is built.
    first: Option<Variable>,
    /// One is passed or returned.
    travels: bool,
    is_in_exception: bool,
    is_in_sequence: bool,
    /// One is a field of a record or a constructor that has others.
    is_among_fields: bool,
    /// They have taken in refs, and so have identities.
    is_object: bool,
    /// A ref or an array holds one.
    is_mutable: bool,
}

struct Survey<'a> {
    program: &'a Program,
    flow: &'a Flow,
    classes: Vec<Usage>,
    /// The slots of the heap that something is stored in.
    holders: Vec<(Class, usize)>,
    forks: bool,
}

impl Survey<'_> {
    /// Whether the tuples of a class would be spread among the fields of others.
    fn joins_fields(&self, class: Class) -> bool {
        self.classes[class.index()].is_among_fields
            && matches!(self.decide(class), Decision::Spread { .. })
    }

    /// Of two nested tuples that could both be spread, the inner is.
    fn decide(&self, class: Class) -> Decision {
        let is_spread = |class| matches!(self.decide_alone(class), Decision::Spread { .. });
        match self.decide_alone(class) {
            Decision::Spread { width }
                if (0..width).any(|at| is_spread(self.flow.part(class, at))) =>
            {
                Decision::HoldsTuples
            }
            decision => decision,
        }
    }

    fn decide_alone(&self, class: Class) -> Decision {
        let (usage, width) = (self.classes[class.index()], self.flow.open_parts(class));
        let Some(tuple) = usage.first.filter(|_| width > 0 && !usage.is_object) else {
            return Decision::Shared;
        };
        let types = &self.program.types;
        let is_number = |field: TypeId| matches!(types[field], Type::Int(_) | Type::Real(_));
        let is_numeric = || types.parts(self.program[tuple].ty).into_iter().all(is_number);
        if width > WIDEST {
            Decision::TooWide
        } else if usage.is_in_exception {
            Decision::InException
        } else if self.forks && usage.is_mutable && !is_numeric() {
            Decision::MayRace
        } else if self.program.is_open && usage.is_mutable {
            Decision::MayBeInterrupted
        } else if usage.travels && width > 2 && !usage.is_in_sequence && !is_numeric() {
            Decision::Travels
        } else {
            Decision::Spread { width }
        }
    }

    fn term(&mut self, variables: &[Variable], term: &Term) {
        let (program, flow) = (self.program, self.flow);
        match term {
            Term::Record(fields) => {
                let record = flow.class(variables[0]);
                self.classes[record.index()].first.get_or_insert(variables[0]);
                self.store(record, fields);
            }
            Term::Construct { ty, constructor, fields } => {
                self.store(
                    flow.fields(&program.types, *ty, Pattern::Constructor(*constructor)),
                    fields,
                );
            }
            Term::Select { .. } => {}
            Term::Primitive(operation) if operation.primitive == Primitive::ExceptionMake => {
                self.classes[flow.class(operation.operands[1]).index()].is_in_exception = true;
            }
            Term::Primitive(operation) => {
                self.forks |= operation.primitive == Primitive::ForkOffer;
                // Each cell is a class of its own, even among those that share their contents.
                let results = variables.iter().copied().map(Atom::from);
                for atom in results.chain(operation.operands.iter().copied()) {
                    let cell = flow.class(atom);
                    match program.types[program.declared_type(atom)] {
                        Type::Ref(_) => {}
                        Type::Array(_) | Type::Vector(_) => {
                            self.classes[flow.part(cell, 0).index()].is_in_sequence = true;
                        }
                        _ => continue,
                    }
                    self.classes[flow.part(cell, 0).index()].is_mutable = true;
                    self.holders.push((cell, 0));
                }
            }
            _ => {
                term.for_each_operand(|atom| self.classes[flow.class(atom).index()].travels = true)
            }
        }
    }

    fn store(&mut self, holder: Class, fields: &[Atom]) {
        for (position, &field) in fields.iter().enumerate() {
            match self.flow.class(field) {
                Class::PLAIN => {}
                class => {
                    self.classes[class.index()].is_among_fields |= fields.len() > 1;
                    self.holders.push((holder, position));
                }
            }
        }
    }
}
