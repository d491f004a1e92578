//! Refs whose contents move into what holds them.
//!
//! A record with such fields becomes an object, and a constructor holds one. The object itself then
//! stands for each of its refs, since a class of refs has one position. A sequence of such refs
//! becomes an array of their contents, and a ref becomes the pair of that array and an index.

use std::mem::replace;

use flint_ir::{
    Atom, Atoms, BodyId, Operation, Pattern, Primitive, Rewriter, Term, Type, TypeId, TypeVec,
    Types, Variable, Variables,
};

use super::values::select_all;
use super::{Home, Layout, Planned, Reshaping};
use crate::flow::Class;

impl<'a> Planned<'a> {
    fn is_mutable(self, holder: Class, position: usize) -> bool {
        self.home(self.flow.part(holder, position)) == Some(Home::Field { holder, position })
    }

    /// The layout and the class of what an object stores for one of the former fields.
    fn stored(self, holder: Class, position: usize) -> (&'a Layout, Class) {
        match self.is_mutable(holder, position) {
            true => self.slot(self.flow.part(holder, position), 0),
            false => self.slot(holder, position),
        }
    }

    /// The former fields in the order of the object's: first those that are fixed.
    fn order(self, holder: Class) -> impl Iterator<Item = usize> {
        let having = move |is_mutable| {
            (0..self.flow.open_parts(holder))
                .filter(move |&position| self.is_mutable(holder, position) == is_mutable)
        };
        having(false).chain(having(true))
    }
}

impl Reshaping<'_> {
    /// The new type of a class of objects, of refs that go, or of the sequences that take them in.
    pub(super) fn home_type(
        &mut self,
        types: &mut Types,
        class: Class,
        ty: TypeId,
    ) -> Option<TypeId> {
        let planned = self.planned;
        Some(match (types[ty], planned.home(class)) {
            (Type::Record(_), _) if planned.is_object(class) => self.object_type(types, class),
            (_, Some(Home::Field { holder, .. })) => self.object_type(types, holder),
            (_, Some(Home::Element)) => {
                let array = self.array_type(types, class, ty);
                types.record(&[array, TypeId::INT])
            }
            (Type::Array(element) | Type::Vector(element), _) => {
                let refs = planned.flow.part(class, 0);
                (planned.home(refs)? == Home::Element)
                    .then(|| self.array_type(types, refs, element))?
            }
            _ => return None,
        })
    }

    fn array_type(&mut self, types: &mut Types, refs: Class, ty: TypeId) -> TypeId {
        let contents = self.retype(types, self.planned.flow.part(refs, 0), types.parts(ty)[0]);
        types.intern(Type::Array(contents))
    }

    pub(super) fn object_type(&mut self, types: &mut Types, holder: Class) -> TypeId {
        if let Some(&known) = self.objects.get(&holder) {
            return known;
        }
        let (planned, mut fixed, mut mutable) = (self.planned, TypeVec::new(), TypeVec::new());
        let fields = types.to_vec(planned.plan.objects[&holder]);
        let mut offsets = vec![0; fields.len()];
        for position in planned.order(holder) {
            offsets[position] = (fixed.len() + mutable.len()) as u32;
            let (layout, class) = planned.stored(holder, position);
            let (ty, flat) = match planned.is_mutable(holder, position) {
                true => (types.parts(fields[position])[0], &mut mutable),
                false => (fields[position], &mut fixed),
            };
            self.flat_types(types, layout, class, ty, flat);
        }
        let object = Type::Object { fixed: types.list(&fixed), mutable: types.list(&mutable) };
        self.offsets.insert(holder, offsets);
        *self.objects.entry(holder).or_insert(types.intern(object))
    }

    /// Deals with a binding that makes a ref that goes, or its holder. Says whether this was one.
    pub(super) fn builds_home(
        &mut self,
        rewriter: &mut Rewriter,
        variables: &[Variable],
        term: &Term,
    ) -> bool {
        let planned = self.planned;
        let (holder, fields) = match term {
            _ if planned.plan.homes.is_empty() => return false,
            Term::Primitive(Operation { primitive: Primitive::RefNew, operands, .. }) => {
                let goes = planned.home(planned.flow.class(variables[0])).is_some();
                self.first_contents.extend(goes.then_some((variables[0], operands[0])));
                return goes;
            }
            Term::Record(fields) => (planned.flow.class(variables[0]), fields),
            &Term::Construct { ty, constructor, ref fields } => {
                let pattern = Pattern::Constructor(constructor);
                (planned.flow.fields(&rewriter.program.types, ty, pattern), fields)
            }
            _ => return false,
        };
        if !planned.is_object(holder) {
            return false;
        }
        let (mut operands, mut refs) = (Atoms::new(), Variables::new());
        for position in planned.order(holder) {
            let mut value = fields[position];
            if planned.is_mutable(holder, position) {
                refs.extend(value.variable());
                value = self.take_contents(value);
            }
            let (layout, class) = planned.stored(holder, position);
            self.spread(rewriter, layout, class, value, &mut operands);
        }
        let ty = self.object_type(&mut rewriter.program.types, holder);
        let new = Term::Primitive(rewriter.operation(Primitive::ObjectNew, &[ty], &operands));
        let mut object = variables[0];
        if let Term::Construct { ty: data, constructor, .. } = *term {
            object = rewriter.variable_like(variables[0], ty);
            rewriter.push([object], new);
            let fields = Atoms::from_slice(&[object.into()]);
            rewriter.push([variables[0]], Term::Construct { ty: data, constructor, fields });
        } else {
            rewriter.push([object], new);
        }
        refs.into_iter().for_each(|cell| rewriter.push([cell], Term::value(object)));
        true
    }

    fn take_contents(&mut self, cell: Atom) -> Atom {
        let contents = cell.variable().and_then(|cell| self.first_contents.remove(&cell));
        contents.expect("a ref that goes is new when its home is built")
    }

    /// Rewrites an arm whose constructor holds an object in the place of its `fields`.
    pub(super) fn enter_object(
        &mut self,
        rewriter: &mut Rewriter,
        row: Class,
        fields: &mut Variables,
        body: BodyId,
    ) -> BodyId {
        let ty = self.object_type(&mut rewriter.program.types, row);
        let object = rewriter.variable("object", ty);
        let former = replace(fields, Variables::from_slice(&[object]));
        self.retype_variables(rewriter.program, &former);
        rewriter.nested(self, |this, rewriter| {
            for (position, field) in former.into_iter().enumerate() {
                let select = this.select_from_object(rewriter, object.into(), row, position);
                rewriter.push([field], select);
            }
            rewriter.splice(this, body)
        })
    }

    pub(super) fn select_from_object(
        &mut self,
        rewriter: &mut Rewriter,
        object: Atom,
        holder: Class,
        position: usize,
    ) -> Term {
        match self.planned.is_mutable(holder, position) {
            true => Term::value(object),
            false => self.read(rewriter, Primitive::ObjectSelect, object, holder, position),
        }
    }

    /// The term that gives what an object stores for one of the former fields.
    fn read(
        &mut self,
        rewriter: &mut Rewriter,
        primitive: Primitive,
        object: Atom,
        holder: Class,
        position: usize,
    ) -> Term {
        let (layout, class) = self.planned.stored(holder, position);
        let access = |this: &mut Self, rewriter: &mut Rewriter, part| {
            this.access(rewriter, primitive, &[object], holder, position, part)
        };
        let Layout::Spread(layouts) = layout else { return access(self, rewriter, 0) };
        let mut values = Atoms::new();
        for part in 0..layout.width() {
            let term = access(self, rewriter, part);
            values.push(rewriter.bind("field", term).into());
        }
        self.assemble(rewriter, layouts, class, &mut values.into_iter())
    }

    /// A primitive on one `part` of a former field. The operands are the object and any value.
    fn access(
        &mut self,
        rewriter: &mut Rewriter,
        primitive: Primitive,
        operands: &[Atom],
        holder: Class,
        position: usize,
        part: usize,
    ) -> Term {
        let ty = self.object_type(&mut rewriter.program.types, holder);
        let field = self.offsets[&holder][position] as usize + part;
        let types = [ty, rewriter.program.types.parts(ty)[field]];
        let mut operands = Atoms::from_slice(operands);
        operands.insert(1, rewriter.program.constants.int(field as i64));
        Term::Primitive(rewriter.operation(primitive, &types, &operands))
    }

    /// Rewrites a primitive on refs that go, or on the sequences that take them in.
    pub(super) fn operation_at_home(
        &mut self,
        rewriter: &mut Rewriter,
        &Operation { primitive, ref operands, .. }: &Operation,
        result: Option<Variable>,
    ) -> Option<Term> {
        use Primitive::*;
        let planned = self.planned;
        let subject =
            if primitive == ArrayAllocate { result?.into() } else { *operands.first()? };
        let class = planned.flow.class(subject);
        match (primitive, planned.home(class)) {
            (RefGet, Some(Home::Field { holder, position })) => {
                Some(self.read(rewriter, ObjectGet, subject, holder, position))
            }
            (RefSet, Some(Home::Field { holder, position })) => {
                let ((layout, contents), mut values) = (planned.slot(class, 0), Atoms::new());
                self.spread(rewriter, layout, contents, operands[1], &mut values);
                for (part, value) in values.into_iter().enumerate() {
                    let operands = [subject, value];
                    let store = self.access(rewriter, ObjectSet, &operands, holder, position, part);
                    rewriter.push([], store);
                }
                Some(Term::Return(Atoms::new()))
            }
            (Same, Some(_)) => {
                let ty = rewriter.type_of(subject);
                Some(Term::Primitive(rewriter.operation(Same, &[ty], operands)))
            }
            (RefGet | RefSet, Some(Home::Element)) => {
                let mut place = select_all(rewriter, subject, 0..2);
                place.extend_from_slice(&operands[1..]);
                let primitive =
                    if primitive == RefGet { ArrayGetUnchecked } else { ArraySetUnchecked };
                Some(on_array(rewriter, primitive, place[0], &place))
            }
            (ArrayAllocate | ArrayLength | VectorLength | ArrayFreeze, _)
            | (ArraySet | ArraySetUnchecked | ArrayGet | ArrayGetUnchecked, _)
            | (VectorGet | VectorGetUnchecked, _)
                if planned.home(planned.flow.part(class, 0)) == Some(Home::Element) =>
            {
                Some(self.operation_on_elements(rewriter, primitive, subject, operands))
            }
            _ => None,
        }
    }

    fn operation_on_elements(
        &mut self,
        rewriter: &mut Rewriter,
        primitive: Primitive,
        array: Atom,
        operands: &[Atom],
    ) -> Term {
        use Primitive::*;
        match primitive {
            ArrayAllocate => on_array(rewriter, primitive, array, operands),
            ArrayLength | VectorLength => on_array(rewriter, ArrayLength, array, operands),
            ArrayFreeze => Term::value(array),
            ArraySet | ArraySetUnchecked => {
                let operands = [array, operands[1], self.take_contents(operands[2])];
                on_array(rewriter, primitive, array, &operands)
            }
            _ => {
                if let ArrayGet | VectorGet = primitive {
                    let check = on_array(rewriter, ArrayGet, array, operands);
                    rewriter.bind("checked", check);
                }
                Term::Record(operands.into())
            }
        }
    }
}

fn on_array(rewriter: &mut Rewriter, primitive: Primitive, array: Atom, operands: &[Atom]) -> Term {
    let array = rewriter.type_of(array);
    let element = rewriter.program.types.parts(array);
    Term::Primitive(rewriter.operation(primitive, &element, operands))
}
