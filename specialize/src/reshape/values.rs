//! Taking values apart, and putting them together again.

use flint_ir::{Atom, Atoms, Rewriter, Term, TypeVec, Variable, Variables};

use super::{Layout, Reshaping};
use crate::flow::Class;

impl Reshaping<'_> {
    /// The variables that receive `row` in the place of `former`, which get their new types.
    pub(super) fn flat_variables(
        &mut self,
        rewriter: &mut Rewriter,
        row: Class,
        former: &[Variable],
    ) -> Variables {
        let mut flat = Variables::new();
        for (position, &variable) in former.iter().enumerate() {
            match self.planned.slot(row, position) {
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
    pub(super) fn rebuild(
        &mut self,
        rewriter: &mut Rewriter,
        row: Class,
        former: &[Variable],
        flat: &[Variable],
    ) {
        let mut values = flat.iter().copied().map(Atom::from);
        for (position, &variable) in former.iter().enumerate() {
            match self.planned.slot(row, position) {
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
    pub(super) fn assemble(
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
                        self.planned.flow.part(class, position),
                        values,
                    );
                    rewriter.bind("tuple", record).into()
                }
                _ => values.next().expect("there is a value for each whole field"),
            });
        }
        Term::Record(self.spread_row(rewriter, class, fields))
    }

    /// The values that fill `row` in the place of `atoms`.
    pub(super) fn spread_row(
        &mut self,
        rewriter: &mut Rewriter,
        row: Class,
        atoms: Atoms,
    ) -> Atoms {
        if !self.planned.changes(row) {
            return atoms;
        }
        let mut flat = Atoms::with_capacity(atoms.len());
        for (position, &atom) in atoms.iter().enumerate() {
            let (layout, class) = self.planned.slot(row, position);
            self.spread(rewriter, layout, class, atom, &mut flat);
        }
        flat
    }

    pub(super) fn spread(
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
                        self.planned.flow.part(class, position),
                        field,
                        flat,
                    );
                }
            }
        }
    }

    /// The term that gives what used to be the field at `position` of a record of `class`.
    pub(super) fn select(
        &mut self,
        rewriter: &mut Rewriter,
        record: Atom,
        class: Class,
        position: usize,
    ) -> Term {
        let planned = self.planned;
        if !planned.changes(class) {
            return Term::Select { record, field: position as u32 };
        }
        if planned.is_object(class) {
            return self.select_from_object(rewriter, record, class, position);
        }
        let offsets = self.offsets.entry(class).or_insert_with(|| {
            let widths = (0..planned.flow.open_parts(class))
                .map(|at| planned.slot(class, at).0.width() as u32);
            widths.scan(0, |next, width| Some(std::mem::replace(next, *next + width))).collect()
        });
        let field = offsets.get(position).copied().unwrap_or(position as u32);
        let (layout @ Layout::Spread(layouts), inner) = planned.slot(class, position) else {
            return Term::Select { record, field };
        };
        let fields = select_all(rewriter, record, field..field + layout.width() as u32);
        self.assemble(rewriter, layouts, inner, &mut fields.into_iter())
    }
}

pub(super) fn select_all(
    rewriter: &mut Rewriter,
    record: Atom,
    fields: std::ops::Range<u32>,
) -> Atoms {
    fields.map(|field| rewriter.bind("field", Term::Select { record, field }).into()).collect()
}
