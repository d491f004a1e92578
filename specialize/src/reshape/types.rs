//! The new type of each class.

use flint_ir::{Program, Type, TypeId, TypeList, TypeVec, Types, Variable};

use super::{Layout, Reshaping};
use crate::flow::Class;

impl Reshaping<'_> {
    pub(super) fn retype_variables(&mut self, program: &mut Program, variables: &[Variable]) {
        for &variable in variables {
            let class = self.planned.flow.class(variable);
            if self.planned.changes(class) {
                let ty = program[variable].ty;
                program[variable].ty = self.retype(&mut program.types, class, ty);
            }
        }
    }

    pub(super) fn retype(&mut self, types: &mut Types, class: Class, ty: TypeId) -> TypeId {
        let flow = self.planned.flow;
        if !self.planned.changes(class) {
            return ty;
        }
        if let Some(&known) = self.retyped.get(&(class, ty)) {
            return known;
        }
        let home = self.home_type(types, class, ty);
        let retyped = match types[ty] {
            _ if let Some(home) = home => home,
            Type::Record(fields) => {
                let fields = self.retype_row(types, class, fields);
                types.intern(Type::Record(fields))
            }
            Type::Function { parameters, results } => {
                let parameters = self.retype_row(types, flow.part(class, 0), parameters);
                let results = self.retype_row(types, flow.part(class, 1), results);
                types.intern(Type::Function { parameters, results })
            }
            _ if *self.planned.slot(class, 0).0 == Layout::Dropped => TypeId::INT,
            _ => {
                let (layout, contents) = self.planned.slot(class, 0);
                let mut cells = TypeVec::new();
                self.flat_types(types, layout, contents, types.parts(ty)[0], &mut cells);
                cells.iter_mut().for_each(|cell| *cell = types.with_parts(ty, &[*cell]));
                if *layout == Layout::Whole { cells[0] } else { types.record(&cells) }
            }
        };
        self.retyped.insert((class, ty), retyped);
        retyped
    }

    pub(super) fn retype_row(&mut self, types: &mut Types, row: Class, list: TypeList) -> TypeList {
        let mut flat = TypeVec::new();
        for (position, ty) in types.to_vec(list).into_iter().enumerate() {
            let (layout, class) = self.planned.slot(row, position);
            self.flat_types(types, layout, class, ty, &mut flat);
        }
        types.list(&flat)
    }

    pub(super) fn flat_types(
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
                        self.planned.flow.part(class, position),
                        field,
                        flat,
                    );
                }
            }
        }
    }
}
