//! The typed rewrite that flattening and pruning share: it changes what the slots of a program's
//! [flow classes](crate::flow) hold, and leaves deciding to its callers.
//!
//! The rewrite is local. Whoever puts a record into a spread slot selects its fields, and whoever
//! takes one out builds it again. Where the decision was good, contraction then cancels each of
//! those against its neighbours, and no record is left.

mod cells;
mod lengths;
mod objects;
mod types;
mod values;

use std::mem::{replace, take};

use flint_ir::{
    Atom, Binding, BodyId, Pattern, Program, Rewrite, Rewriter, Term, TypeId, TypeList, Variable,
    VariableMap, Variables,
};
use hashbrown::HashMap;

use crate::flow::{Class, Flow, Slot};

/// What takes the place of one slot.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Layout {
    #[default]
    Whole,
    /// Nothing: no code that stays uses the value. A sequence of such becomes its length.
    Dropped,
    /// The fields of the record that it held, each with a layout of its own. A cell whose contents
    /// are spread becomes a record of cells.
    Spread(Box<[Layout]>),
}

impl Layout {
    /// How many values take the slot's place.
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Whole => 1,
            Self::Dropped => 0,
            Self::Spread(fields) => fields.iter().map(Self::width).sum(),
        }
    }
}

/// Where the contents of a class of refs go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    /// Into a field of the records or constructors of this class, which become objects.
    Field { holder: Class, position: usize },
    /// Into the elements of the sequences that held the refs, which become arrays.
    Element,
}

/// What is to change.
#[derive(Default)]
pub(crate) struct Plan {
    /// A slot that is not here stays whole.
    pub(crate) layouts: HashMap<Slot, Layout>,
    /// Variables whose bindings go, since they may mention what is dropped.
    pub(crate) dead: VariableMap<bool>,
    /// The classes of refs that go. Each ref is new, and unused, when its home is built.
    pub(crate) homes: HashMap<Class, Home>,
    /// The types of the fields of each class that is a home.
    pub(crate) objects: HashMap<Class, TypeList>,
}

pub(crate) fn reshape(program: &mut Program, flow: &Flow, plan: &Plan) {
    if plan.layouts.is_empty() && plan.homes.is_empty() {
        return;
    }
    let changing = &flow.holders(plan.homes.keys().copied(), plan.layouts.keys().copied());
    let mut reshaping = Reshaping {
        planned: Planned { flow, plan, changing },
        retyped: HashMap::new(),
        offsets: HashMap::new(),
        objects: HashMap::new(),
        first_contents: HashMap::new(),
        results: Class::PLAIN,
    };
    for (datatype, position, row) in flow.constructors(&program.types) {
        let types = &mut program.types;
        let fields = types[datatype].constructors[position].fields;
        types[datatype].constructors[position].fields = if reshaping.planned.is_object(row) {
            let object = reshaping.object_type(types, row);
            types.list(&[object])
        } else {
            reshaping.retype_row(types, row, fields)
        };
    }
    Rewriter::run(program, &mut reshaping);
}

#[derive(Clone, Copy)]
struct Planned<'a> {
    flow: &'a Flow,
    plan: &'a Plan,
    changing: &'a [bool],
}

impl<'a> Planned<'a> {
    /// Whether the plan changes the type of a class. It leaves most alone.
    fn changes(self, class: Class) -> bool {
        self.changing[class.index()]
    }

    fn is_object(self, class: Class) -> bool {
        self.changes(class) && self.plan.objects.contains_key(&class)
    }

    fn home(self, class: Class) -> Option<Home> {
        self.changes(class).then(|| self.plan.homes.get(&class).copied())?
    }

    /// The layout of one slot of a class, and the class of what the slot held.
    fn slot(self, class: Class, position: usize) -> (&'a Layout, Class) {
        let layout = self.flow.slot(class, position).and_then(|slot| self.plan.layouts.get(&slot));
        (layout.unwrap_or(&Layout::Whole), self.flow.part(class, position))
    }
}

/// Variables keep their classes, so no copy is propagated here: each stays a binding.
struct Reshaping<'a> {
    planned: Planned<'a>,
    retyped: HashMap<(Class, TypeId), TypeId>,
    /// For the classes of records, where each field now starts.
    offsets: HashMap<Class, Vec<u32>>,
    /// The new type of each class that becomes objects.
    objects: HashMap<Class, TypeId>,
    /// What each ref that goes was made with, until its home is built.
    first_contents: HashMap<Variable, Atom>,
    /// The row that the tail being rewritten gives.
    results: Class,
}

impl Rewrite for Reshaping<'_> {
    fn binding(&mut self, rewriter: &mut Rewriter, Binding { variables, term }: Binding) {
        let Planned { flow, plan, .. } = self.planned;
        if variables.first().is_some_and(|&first| plan.dead[first]) {
            return;
        }
        if term.can_be_tail() {
            let row = flow.bound_results(&variables);
            let term = self.giving(row, |this| this.term(rewriter, term));
            if !self.planned.changes(row) {
                self.retype_variables(rewriter.program, &variables);
                return rewriter.append(Binding { variables, term });
            }
            let flat = self.flat_variables(rewriter, row, &variables);
            rewriter.push(flat.iter().copied(), term);
            return self.rebuild(rewriter, row, &variables, &flat);
        }
        self.retype_variables(rewriter.program, &variables);
        if self.builds_home(rewriter, &variables, &term)
            || self.keeps_only_length(rewriter, &variables, &term)
        {
            return;
        }
        let term = match term {
            Term::Record(fields) => {
                Term::Record(self.spread_row(rewriter, flow.class(variables[0]), fields))
            }
            Term::Select { record, field } => {
                self.select(rewriter, record, flow.class(record), field as usize)
            }
            Term::Construct { ty, constructor, fields } => {
                let row =
                    flow.fields(&rewriter.program.types, ty, Pattern::Constructor(constructor));
                Term::Construct { ty, constructor, fields: self.spread_row(rewriter, row, fields) }
            }
            Term::Primitive(operation) => {
                self.operation(rewriter, operation, variables.first().copied())
            }
            Term::Functions(functions) => {
                for (&variable, &id) in variables.iter().zip(&functions) {
                    let mut parameters = take(&mut rewriter.program[id].parameters);
                    let (row, body) = (flow.parameters(variable), rewriter.program[id].body);
                    rewriter.program[id].body = self.giving(flow.results(variable), |this| {
                        this.enter(rewriter, row, &mut parameters, body)
                    });
                    rewriter.program[id].parameters = parameters;
                }
                Term::Functions(functions)
            }
            shared => self.giving(Class::PLAIN, |this| rewriter.descend(this, shared)),
        };
        rewriter.append(Binding { variables, term });
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        let flow = self.planned.flow;
        match term {
            Term::Return(atoms) => Term::Return(self.spread_row(rewriter, self.results, atoms)),
            Term::Call { function, arguments, span } => Term::Call {
                function,
                arguments: self.spread_row(rewriter, flow.parameters(function), arguments),
                span,
            },
            Term::Switch { scrutinee, mut arms, default } => {
                for arm in &mut arms {
                    let row = flow.fields(
                        &rewriter.program.types,
                        rewriter.program.declared_type(scrutinee),
                        arm.pattern,
                    );
                    arm.body = self.enter(rewriter, row, &mut arm.fields, arm.body);
                }
                Term::Switch {
                    scrutinee,
                    arms,
                    default: default.map(|body| self.body(rewriter, &[], body)),
                }
            }
            Term::Branch { test, then, otherwise } => {
                let Term::Primitive(test) = self.operation(rewriter, test, None) else {
                    unreachable!("a test stays one operation")
                };
                rewriter.descend(self, Term::Branch { test, then, otherwise })
            }
            term => rewriter.descend(self, term),
        }
    }
}

impl Reshaping<'_> {
    fn giving<T>(&mut self, results: Class, rewrite: impl FnOnce(&mut Self) -> T) -> T {
        let outer = replace(&mut self.results, results);
        let rewritten = rewrite(self);
        self.results = outer;
        rewritten
    }

    /// Rewrites a body whose `binders` receive `row`.
    fn enter(
        &mut self,
        rewriter: &mut Rewriter,
        row: Class,
        binders: &mut Variables,
        body: BodyId,
    ) -> BodyId {
        if !self.planned.changes(row) {
            self.retype_variables(rewriter.program, binders);
            return self.body(rewriter, binders, body);
        }
        if self.planned.is_object(row) {
            return self.enter_object(rewriter, row, binders, body);
        }
        let flat = self.flat_variables(rewriter, row, binders);
        let former = replace(binders, flat);
        rewriter.nested(self, |this, rewriter| {
            this.rebuild(rewriter, row, &former, binders);
            rewriter.splice(this, body)
        })
    }
}
