//! Flattening of data: a small tuple is stored in the object that holds it.
//!
//! ```text
//! before                                       after
//! data list = nil | cons({int, real}, list)    data list = nil | cons(int, real, list)
//! array {real, real}                           {array real, array real}
//! ```
//!
//! A constructor or a record takes the tuple's fields among its own. A ref, an array or a vector
//! of tuples becomes a tuple of them, which keeps every element one machine value.
//!
//! This is done for a [flow class](crate::flow) of tuples that are only ever built, stored, loaded
//! and taken apart. If one is passed whole to a function or an exception, some load would have to
//! build it again, so the class keeps its boxes. Two holders of one tuple each get its fields,
//! which is why only narrow tuples are taken.

use flint_ir::{Atom, Pattern, Primitive, Program, Term, Type, TypeId, Variable};
use flint_ir::{Diagnostic, Pass, Report};

use crate::flow::{Class, Flow};
use crate::reshape::{Layout, Plan, reshape};

/// Losing the sharing of a tuple this wide costs a holder no more than the pointer, the header and
/// twice as much again.
const WIDEST: usize = 4;

/// Stores small tuples inside the constructors, records, refs and arrays that hold them.
#[derive(Clone, Copy, Debug, Default)]
pub struct FlattenData;

impl Pass for FlattenData {
    fn name(&self) -> &'static str {
        "flatten-data"
    }

    fn description(&self) -> &'static str {
        "store small tuples inside the constructors, records, refs and arrays that hold them"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let flow = Flow::new(program);
        let mut survey = Survey {
            program,
            flow: &flow,
            travels: vec![false; flow.size()],
            tuples: vec![None; flow.size()],
            holders: Vec::new(),
        };
        program.walk(program.main, &mut |variables, term| survey.term(variables, term));

        let mut plan = Plan::default();
        let mut is_explained = vec![false; flow.size()];
        for &(holder, position) in &survey.holders {
            let class = flow.part(holder, position);
            let (Some(slot), Some(tuple)) =
                (flow.slot(holder, position), survey.tuples[class.index()])
            else {
                continue;
            };
            let decision = survey.decide(class, tuple);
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
    TooWide,
    Travels,
    HoldsTuples,
}

impl Decision {
    fn explain(self, program: &Program, ty: TypeId) -> String {
        let outcome = match self {
            Self::Spread { .. } => "is stored inside what holds it".to_owned(),
            Self::TooWide => format!("keeps its box: it has more than {WIDEST} fields"),
            Self::Travels => "keeps its box: it is also passed whole".to_owned(),
            Self::HoldsTuples => {
                "keeps its box: the tuples in it are stored there instead".to_owned()
            }
        };
        format!("`{}` {outcome}", program.display_type(ty))
    }
}

struct Survey<'a> {
    program: &'a Program,
    flow: &'a Flow,
    /// For each class, whether one of its values is used whole other than to store it.
    travels: Vec<bool>,
    /// For each class of tuples, the first that is built.
    tuples: Vec<Option<Variable>>,
    /// The slots of the heap that something is stored in.
    holders: Vec<(Class, usize)>,
}

impl Survey<'_> {
    fn decide(&self, class: Class, tuple: Variable) -> Decision {
        let width = self.program.types.parts(self.program[tuple].ty).len();
        let is_narrow_tuple = |class: Class| {
            self.tuples[class.index()].is_some()
                && !self.travels[class.index()]
                && (1..=WIDEST).contains(&self.flow.open_parts(class))
        };
        if width > WIDEST {
            Decision::TooWide
        } else if !is_narrow_tuple(class) {
            Decision::Travels
        } else if (0..width).any(|position| is_narrow_tuple(self.flow.part(class, position))) {
            Decision::HoldsTuples
        } else {
            Decision::Spread { width }
        }
    }

    fn term(&mut self, variables: &[Variable], term: &Term) {
        let flow = self.flow;
        match term {
            Term::Record(fields) => {
                self.tuples[flow.class(variables[0]).index()].get_or_insert(variables[0]);
                self.store(flow.class(variables[0]), fields);
            }
            Term::Construct { ty, constructor, fields } => {
                self.store(
                    flow.fields(&self.program.types, *ty, Pattern::Constructor(*constructor)),
                    fields,
                );
            }
            Term::Select { .. } => {}
            Term::Primitive(operation)
                if !matches!(operation.primitive, Primitive::Same | Primitive::ExceptionMake) =>
            {
                // Each cell is a class of its own, even among those that share their contents.
                for atom in variables
                    .iter()
                    .copied()
                    .map(Atom::from)
                    .chain(operation.operands.iter().copied())
                {
                    let ty = self.program.types[self.program.declared_type(atom)];
                    if matches!(ty, Type::Ref(_) | Type::Array(_) | Type::Vector(_)) {
                        self.holders.push((flow.class(atom), 0));
                    }
                }
            }
            _ => term.for_each_operand(|atom| self.travels[flow.class(atom).index()] = true),
        }
    }

    fn store(&mut self, holder: Class, fields: &[Atom]) {
        for (position, &field) in fields.iter().enumerate() {
            match self.flow.class(field) {
                Class::PLAIN => {}
                _ => self.holders.push((holder, position)),
            }
        }
    }
}
