//! The typed rewrite that flattening and pruning share: it changes what the slots of a program's
//! [flow classes](crate::flow) hold, and leaves deciding to its callers.
//!
//! The rewrite is local. Whoever puts a record into a spread slot selects its fields, and whoever
//! takes one out builds it again. Where the decision was good, contraction then cancels each of
//! those against its neighbours, and no record is left.

use flint_ir::{
    Atom, Atoms, Binding, BodyId, Operation, Pattern, Primitive, Program, Rewrite, Rewriter,
    Slot as Shape, Term, Type, TypeId, TypeList, TypeVec, Types, Variable, VariableMap, Variables,
};
use hashbrown::HashMap;

use crate::flow::{Class, Flow, Slot};

/// What takes the place of one slot.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Layout {
    #[default]
    Whole,
    /// Nothing: no code that stays uses the value.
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

/// What is to change.
#[derive(Default)]
pub(crate) struct Plan {
    /// A slot that is not here stays whole.
    pub(crate) layouts: HashMap<Slot, Layout>,
    /// Variables whose bindings go, since they may mention what is dropped.
    pub(crate) dead: VariableMap<bool>,
}

pub(crate) fn reshape(program: &mut Program, flow: &Flow, plan: &Plan) {
    if plan.layouts.is_empty() {
        return;
    }
    let mut reshaping = Reshaping {
        shapes: Shapes { flow, plan },
        retyped: HashMap::new(),
        offsets: HashMap::new(),
        results: Class::PLAIN,
    };
    for (datatype, position, row) in flow.constructors() {
        let types = &mut program.types;
        let fields = types[datatype].constructors[position as usize].fields;
        types[datatype].constructors[position as usize].fields =
            reshaping.retype_row(types, row, fields);
    }
    Rewriter::run(program, &mut reshaping);
}

#[derive(Clone, Copy)]
struct Shapes<'a> {
    flow: &'a Flow,
    plan: &'a Plan,
}

impl<'a> Shapes<'a> {
    /// The layout of one slot of a class, and the class of what the slot held.
    fn slot(self, class: Class, position: usize) -> (&'a Layout, Class) {
        let layout = self.flow.slot(class, position).and_then(|slot| self.plan.layouts.get(&slot));
        (layout.unwrap_or(&Layout::Whole), self.flow.part(class, position))
    }
}

/// Variables keep their classes, so no copy is propagated here: each stays a binding.
struct Reshaping<'a> {
    shapes: Shapes<'a>,
    retyped: HashMap<(Class, TypeId), TypeId>,
    /// For the classes of records, where each field now starts.
    offsets: HashMap<Class, Vec<u32>>,
    /// The row that the tail being rewritten gives.
    results: Class,
}

impl Rewrite for Reshaping<'_> {
    fn binding(&mut self, rewriter: &mut Rewriter, Binding { variables, term }: Binding) {
        let Shapes { flow, plan } = self.shapes;
        if variables.first().is_some_and(|&first| plan.dead[first]) {
            return;
        }
        if term.can_be_tail() {
            let row = flow.bound_results(&variables);
            let term = self.giving(row, |this| this.term(rewriter, term));
            let flat = self.flat_variables(rewriter, row, &variables);
            rewriter.push(flat.iter().copied(), term);
            return self.rebuild(rewriter, row, &variables, &flat);
        }
        self.retype_variables(rewriter.program, &variables);
        let term = match term {
            Term::Record(fields) => {
                Term::Record(self.spread_row(rewriter, flow.class(variables[0]), &fields))
            }
            Term::Select { record, field } => {
                self.select(rewriter, record, flow.class(record), field as usize)
            }
            Term::Construct { ty, constructor, fields } => {
                let row =
                    flow.fields(&rewriter.program.types, ty, Pattern::Constructor(constructor));
                Term::Construct { ty, constructor, fields: self.spread_row(rewriter, row, &fields) }
            }
            Term::Primitive(operation) => {
                self.operation(rewriter, operation, variables.first().copied())
            }
            Term::Functions(functions) => {
                for (&variable, &id) in variables.iter().zip(&functions) {
                    let mut function = rewriter.program[id].clone();
                    function.body = self.giving(flow.results(variable), |this| {
                        this.enter(
                            rewriter,
                            flow.parameters(variable),
                            &mut function.parameters,
                            function.body,
                        )
                    });
                    rewriter.program[id] = function;
                }
                Term::Functions(functions)
            }
            shared => self.giving(Class::PLAIN, |this| rewriter.descend(this, shared)),
        };
        rewriter.push(variables, term);
    }

    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        let flow = self.shapes.flow;
        match term {
            Term::Return(atoms) => Term::Return(self.spread_row(rewriter, self.results, &atoms)),
            Term::Call { function, arguments, span } => Term::Call {
                function,
                arguments: self.spread_row(rewriter, flow.parameters(function), &arguments),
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

/// Types.
impl Reshaping<'_> {
    fn retype_variables(&mut self, program: &mut Program, variables: &[Variable]) {
        for &variable in variables {
            let ty = program[variable].ty;
            program[variable].ty =
                self.retype(&mut program.types, self.shapes.flow.class(variable), ty);
        }
    }

    fn retype(&mut self, types: &mut Types, class: Class, ty: TypeId) -> TypeId {
        let flow = self.shapes.flow;
        if flow.open_parts(class) == 0 {
            return ty;
        }
        if let Some(&known) = self.retyped.get(&(class, ty)) {
            return known;
        }
        let retyped = match types[ty] {
            Type::Record(fields) => {
                let fields = self.retype_row(types, class, fields);
                types.intern(Type::Record(fields))
            }
            Type::Function { parameters, results } => {
                let parameters = self.retype_row(types, flow.part(class, 0), parameters);
                let results = self.retype_row(types, flow.part(class, 1), results);
                types.intern(Type::Function { parameters, results })
            }
            _ => {
                let (layout, contents) = self.shapes.slot(class, 0);
                let mut cells = TypeVec::new();
                self.flat_types(types, layout, contents, types.parts(ty)[0], &mut cells);
                cells.iter_mut().for_each(|cell| *cell = types.with_parts(ty, &[*cell]));
                if *layout == Layout::Whole { cells[0] } else { types.record(&cells) }
            }
        };
        self.retyped.insert((class, ty), retyped);
        retyped
    }

    fn retype_row(&mut self, types: &mut Types, row: Class, list: TypeList) -> TypeList {
        let mut flat = TypeVec::new();
        for (position, ty) in types.to_vec(list).into_iter().enumerate() {
            let (layout, class) = self.shapes.slot(row, position);
            self.flat_types(types, layout, class, ty, &mut flat);
        }
        types.list(&flat)
    }

    fn flat_types(
        &mut self,
        types: &mut Types,
        layout: &Layout,
        class: Class,
        ty: TypeId,
        flat: &mut TypeVec,
    ) {
        match layout {
            Layout::Whole => flat.push(self.retype(types, class, ty)),
            Layout::Dropped => {}
            Layout::Spread(layouts) => {
                for (position, (layout, field)) in layouts.iter().zip(types.parts(ty)).enumerate() {
                    self.flat_types(
                        types,
                        layout,
                        self.shapes.flow.part(class, position),
                        field,
                        flat,
                    );
                }
            }
        }
    }
}

/// Taking values apart, and putting them together again.
impl Reshaping<'_> {
    fn giving<T>(&mut self, results: Class, rewrite: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.results, results);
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
        let flat = self.flat_variables(rewriter, row, binders);
        let former = std::mem::replace(binders, flat);
        rewriter.nested(self, |this, rewriter| {
            this.rebuild(rewriter, row, &former, binders);
            rewriter.splice(this, body)
        })
    }

    /// The variables that receive `row` in the place of `former`, which get their new types.
    fn flat_variables(
        &mut self,
        rewriter: &mut Rewriter,
        row: Class,
        former: &[Variable],
    ) -> Variables {
        let mut flat = Variables::new();
        for (position, &variable) in former.iter().enumerate() {
            match self.shapes.slot(row, position) {
                (Layout::Whole, _) => flat.push(variable),
                (layout, class) => {
                    let (ty, mut types) = (rewriter.program[variable].ty, TypeVec::new());
                    self.flat_types(&mut rewriter.program.types, layout, class, ty, &mut types);
                    flat.extend(types.into_iter().map(|ty| rewriter.variable_like(variable, ty)));
                }
            }
        }
        self.retype_variables(rewriter.program, former);
        flat
    }

    /// Binds those of `former` that were spread, from the `flat` variables.
    fn rebuild(
        &mut self,
        rewriter: &mut Rewriter,
        row: Class,
        former: &[Variable],
        flat: &[Variable],
    ) {
        let mut values = flat.iter().copied().map(Atom::from);
        for (position, &variable) in former.iter().enumerate() {
            match self.shapes.slot(row, position) {
                (Layout::Whole, _) => _ = values.next(),
                (Layout::Dropped, _) => {}
                (Layout::Spread(layouts), class) => {
                    let record = self.assemble(rewriter, layouts, class, &mut values);
                    rewriter.push([variable], record);
                }
            }
        }
    }

    /// The record of `class` that was spread as `layouts` into the next of `values`.
    fn assemble(
        &mut self,
        rewriter: &mut Rewriter,
        layouts: &[Layout],
        class: Class,
        values: &mut impl Iterator<Item = Atom>,
    ) -> Term {
        let mut fields = Atoms::new();
        for (position, layout) in layouts.iter().enumerate() {
            fields.push(match layout {
                Layout::Spread(inner) => {
                    let record = self.assemble(
                        rewriter,
                        inner,
                        self.shapes.flow.part(class, position),
                        values,
                    );
                    rewriter.bind("tuple", record).into()
                }
                _ => values.next().expect("there is a value for each whole field"),
            });
        }
        Term::Record(self.spread_row(rewriter, class, &fields))
    }

    /// The values that fill `row` in the place of `atoms`.
    fn spread_row(&mut self, rewriter: &mut Rewriter, row: Class, atoms: &[Atom]) -> Atoms {
        let mut flat = Atoms::with_capacity(atoms.len());
        for (position, &atom) in atoms.iter().enumerate() {
            let (layout, class) = self.shapes.slot(row, position);
            self.spread(rewriter, layout, class, atom, &mut flat);
        }
        flat
    }

    fn spread(
        &mut self,
        rewriter: &mut Rewriter,
        layout: &Layout,
        class: Class,
        atom: Atom,
        flat: &mut Atoms,
    ) {
        match layout {
            Layout::Whole => flat.push(atom),
            Layout::Dropped => {}
            Layout::Spread(layouts) => {
                for (position, layout) in layouts.iter().enumerate() {
                    let select = self.select(rewriter, atom, class, position);
                    let field = rewriter.bind("field", select).into();
                    self.spread(
                        rewriter,
                        layout,
                        self.shapes.flow.part(class, position),
                        field,
                        flat,
                    );
                }
            }
        }
    }

    /// The term that gives what used to be the field at `position` of a record of `class`.
    fn select(
        &mut self,
        rewriter: &mut Rewriter,
        record: Atom,
        class: Class,
        position: usize,
    ) -> Term {
        let shapes = self.shapes;
        let offsets = self.offsets.entry(class).or_insert_with(|| {
            let widths = (0..shapes.flow.open_parts(class))
                .map(|at| shapes.slot(class, at).0.width() as u32);
            widths.scan(0, |next, width| Some(std::mem::replace(next, *next + width))).collect()
        });
        let field = offsets.get(position).copied().unwrap_or(position as u32);
        let (layout @ Layout::Spread(layouts), inner) = shapes.slot(class, position) else {
            return Term::Select { record, field };
        };
        let fields = select_all(rewriter, record, field..field + layout.width() as u32);
        self.assemble(rewriter, layouts, inner, &mut fields.into_iter())
    }

    /// Rewrites a primitive. One on a cell that has become a record of cells is done on each.
    fn operation(
        &mut self,
        rewriter: &mut Rewriter,
        operation: Operation,
        result: Option<Variable>,
    ) -> Term {
        let flow = self.shapes.flow;
        let Operation { primitive, operands, .. } = &operation;
        let signature = primitive.signature();
        let shapes = || signature.operands.iter().copied();
        let typed = shapes()
            .zip(operands.iter().copied())
            .chain(signature.result.zip(result.map(Atom::from)));
        let is_cell = |shape| {
            matches!(shape, Shape::RefOfA | Shape::ArrayOfA | Shape::VectorOfA | Shape::TagOfA)
        };
        let witness = typed
            .filter(|&(shape, _)| is_cell(shape) || shape == Shape::A)
            .max_by_key(|&(shape, _)| is_cell(shape));
        let Some((shape, witness)) = witness.filter(|&(_, atom)| flow.class(atom) != Class::PLAIN)
        else {
            return Term::Primitive(operation);
        };
        let (ty, class) = (rewriter.type_of(witness), flow.class(witness));
        let former = rewriter.program.types[rewriter.program.types[operation.types][0]];
        let holds_cells =
            is_cell(shape) || matches!(former, Type::Ref(_) | Type::Array(_) | Type::Vector(_));
        let (layout, contents) =
            if holds_cells { self.shapes.slot(class, 0) } else { (&Layout::Whole, class) };
        let argument = |types: &Types, ty| if is_cell(shape) { types.parts(ty)[0] } else { ty };
        let Layout::Spread(layouts) = layout else {
            let argument = argument(&rewriter.program.types, ty);
            return Term::Primitive(rewriter.operation(*primitive, &[argument], operands));
        };

        let cells = rewriter.program.types.parts(ty);
        let mut columns = Vec::new();
        for (shape, &operand) in shapes().zip(operands) {
            let mut column = Atoms::new();
            if is_cell(shape) || *primitive == Primitive::Same {
                column = select_all(rewriter, operand, 0..cells.len() as u32);
            } else if shape == Shape::A {
                self.spread(rewriter, layout, contents, operand, &mut column);
            } else {
                column.resize(cells.len(), operand);
            }
            columns.push(column);
        }
        let mut values = Atoms::new();
        for (position, cell) in cells.into_iter().enumerate() {
            let operands: Atoms = columns.iter().map(|column| column[position]).collect();
            let argument = argument(&rewriter.program.types, cell);
            let term = Term::Primitive(rewriter.operation(*primitive, &[argument], &operands));
            // The cells have one length, and are made together.
            if matches!(signature.result, Some(Shape::Int | Shape::Bool)) {
                return term;
            }
            values.extend(rewriter.bind_all("field", term).into_iter().map(Atom::from));
        }
        match signature.result {
            None => Term::Return(values),
            Some(Shape::A) => self.assemble(rewriter, layouts, contents, &mut values.into_iter()),
            Some(_) => Term::Record(values),
        }
    }
}

fn select_all(rewriter: &mut Rewriter, record: Atom, fields: std::ops::Range<u32>) -> Atoms {
    fields.map(|field| rewriter.bind("field", Term::Select { record, field }).into()).collect()
}
