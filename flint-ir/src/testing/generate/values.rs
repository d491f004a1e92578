//! Finding or building a value of a given type, and taking records apart.

use std::ops::Range;

use dashu_int::IBig;

use super::choices::Choices;
use super::{Licence, Writer};
use crate::{
    Atom, Atoms, BuiltinException, Constant, IntWidth, Literal, Primitive, RealWidth, Term, Type,
    TypeId,
};

/// How deep a new value goes before it takes the shortest way to an end.
const LEVELS: usize = 3;

impl Writer<'_> {
    pub(super) fn build(&mut self) -> Option<()> {
        let ty = self.compound(&mut Self::any_type);
        self.fresh(ty, LEVELS).map(drop)
    }

    pub(super) fn copy(&mut self) -> Option<()> {
        let ty = self.any_type();
        let value = self.try_value(ty, 1)?;
        self.bind(Term::value(value));
        Some(())
    }

    pub(super) fn select(&mut self) -> Option<()> {
        let record = self.pick(|writer, ty| matches!(writer.node(ty), Type::Record(_)))?;
        let ty = self.type_of(record);
        let count = self.types().parts(ty).len();
        if self.random.one_in(2) && count > 0 {
            let field = self.random.below(count) as u32;
            self.bind(Term::Select { record: record.into(), field });
            return Some(());
        }
        let mut fields = self.fields(record.into());
        // A record rebuilt from all the fields of another, or the near miss of that.
        if self.random.one_in(3) {
            fields.rotate_left(self.random.below(2).min(count));
            self.bind(Term::Record(fields));
        }
        Some(())
    }

    pub(super) fn fields(&mut self, record: Atom) -> Atoms {
        let ty = self.type_of(record);
        let count = self.types().parts(ty).len() as u32;
        (0..count).map(|field| self.bind(Term::Select { record, field })[0].into()).collect()
    }

    /// A value, or code that raises if there is none to be had.
    pub(super) fn value(&mut self, ty: TypeId) -> Atom {
        self.try_value(ty, LEVELS)
            .unwrap_or_else(|| self.bind_as(&[ty], |writer| writer.raise())[0].into())
    }

    pub(super) fn values(&mut self, types: &[TypeId]) -> Atoms {
        types.iter().map(|&ty| self.value(ty)).collect()
    }

    /// A value that is got with no call and no exception. It fails only if no variable has the type.
    pub(super) fn try_value(&mut self, ty: TypeId, levels: usize) -> Option<Atom> {
        let reuses = !self.random.one_in(4) || !self.has_room();
        (reuses.then(|| self.find(ty, false)).flatten())
            .or_else(|| self.fresh(ty, levels).map(|value| self.disguise(value)))
            .or_else(|| self.find(ty, true))
    }

    /// Now and then hides what a constant is, or little would be left to compute at run time.
    fn disguise(&mut self, value: Atom) -> Atom {
        if value.constant().is_none() || self.random.below(8) >= self.opacity {
            return value;
        }
        let (ty, zero) = (self.type_of(value), self.prelude.zero);
        let mut hidden = |primitive, types: &[TypeId], operands: &[Atom]| {
            let operation = self.builder.operation(primitive, types, operands);
            Atom::from(self.bind_hidden(Term::Primitive(operation))[0])
        };
        let (primitive, types, operands): (_, &[_], &[_]) = match ty {
            TypeId::INT => (Primitive::Xor, &[ty], &[value, zero]),
            TypeId::INT8 | TypeId::INT16 | TypeId::INT32 => (
                Primitive::Xor,
                &[ty],
                &[value, hidden(Primitive::SignExtend, &[TypeId::INT, ty], &[zero])],
            ),
            TypeId::REAL | TypeId::REAL32 => {
                let bits = hidden(Primitive::RealToBits, &[ty], &[value]);
                (
                    Primitive::RealFromBits,
                    &[ty],
                    &[hidden(Primitive::Xor, &[TypeId::INT], &[bits, zero])],
                )
            }
            TypeId::INTINF => (Primitive::BigShiftRight, &[], &[value, zero]),
            TypeId::BOOL => (Primitive::IntEqual, &[TypeId::INT], &[zero, self.small_int(0..2)]),
            _ => return value,
        };
        self.apply(primitive, types, operands)
    }

    /// Values that are mostly built on the spot, as the results of many real functions are.
    pub(super) fn new_values(&mut self, types: &[TypeId]) -> Atoms {
        let value = |&ty: &TypeId| {
            let is_data = matches!(self.node(ty), Type::Data(..) | Type::Record(_));
            is_data.then(|| self.fresh(ty, 2)).flatten().unwrap_or_else(|| self.value(ty))
        };
        types.iter().map(value).collect()
    }

    pub(super) fn try_values(&mut self, types: &[TypeId], levels: usize) -> Option<Atoms> {
        types.iter().map(|&ty| self.try_value(ty, levels)).collect()
    }

    pub(super) fn fresh(&mut self, ty: TypeId, levels: usize) -> Option<Atom> {
        let (parts, below) = (self.types().parts(ty), levels.saturating_sub(1));
        let term = match self.node(ty) {
            Type::Int(width) => return Some(self.integer(width)),
            Type::Real(width) => return Some(self.real(width)),
            Type::IntInf => return Some(self.big_integer()),
            _ if ty == TypeId::BOOL => {
                return Some(Constant::boolean(self.random.one_in(2)).into());
            }
            _ if ty == TypeId::UNIT && !self.random.one_in(8) => return Some(Atom::UNIT),
            _ if ty == TypeId::STRING => return Some(self.string()),
            Type::Exn => return Some(self.exception(below)),
            Type::Variable(_) | Type::Apply(..) | Type::Lambda { .. } => return None,
            Type::Exists { .. } => self.pack(ty, levels.checked_sub(1)?)?,
            Type::Function { .. } => return Some(self.lambda(ty)),
            Type::Forall { .. } => return self.abstraction_of(ty),
            Type::Record(_) => Term::Record(self.try_values(&parts, below)?),
            Type::Data(id, _) => {
                let count = if levels == 0 { 1 } else { self.types()[id].constructors.len() };
                let chosen = self.random.below(count).max(self.random.below(count)) as u32;
                self.construct(ty, chosen, below).or_else(|| self.construct(ty, 0, 0))?
            }
            _ if self.licence == Licence::Inert => return None,
            Type::Tag(payload) => {
                let name =
                    self.builder.program.constants.string(self.random.choose(&["E", "F", "G"]));
                return self.primitive(Primitive::TagNew, &[payload], &[name]);
            }
            Type::Ref(content) => {
                let value = self.try_value(content, below)?;
                return self.primitive(Primitive::RefNew, &[content], &[value]);
            }
            Type::Object { .. } => unreachable!("no generated type is an object"),
            Type::Array(element) => return Some(self.sequence(element, false, below)),
            Type::Vector(element) => return Some(self.sequence(element, true, below)),
        };
        Some(self.bind(term)[0].into())
    }

    fn construct(&mut self, ty: TypeId, constructor: u32, levels: usize) -> Option<Term> {
        let fields = self.types().constructor_fields(ty, constructor);
        let fields = self.types().to_vec(fields);
        Some(Term::Construct { ty, constructor, fields: self.try_values(&fields, levels)? })
    }

    fn exception(&mut self, levels: usize) -> Atom {
        let tag = self.some_tag();
        let ty = self.type_of(tag);
        let payload = self.types().parts(ty)[0];
        match self.try_value(payload, levels) {
            Some(value) => self.apply(Primitive::ExceptionMake, &[payload], &[tag, value]),
            None => {
                let tag = self.tag(BuiltinException::Match);
                self.apply(Primitive::ExceptionMake, &[TypeId::UNIT], &[tag, Atom::UNIT])
            }
        }
    }

    pub(super) fn some_tag(&mut self) -> Atom {
        let own = self.pick(|writer, ty| matches!(writer.node(ty), Type::Tag(_)));
        let common = self.random.choose(&[2, 2, 3, BuiltinException::ALL.len()]);
        let exception = self.random.choose(&BuiltinException::ALL[..common]);
        let tag =
            own.filter(|_| self.random.one_in(2)).map_or_else(|| self.tag(exception), Atom::from);
        if self.licence == Licence::Inert || !self.random.one_in(4) {
            return tag;
        }
        // Two variables may hold one tag.
        let ty = self.type_of(tag);
        let store = self.builder.operation(Primitive::RefNew, &[ty], &[tag]);
        let cell = self.bind_hidden(Term::Primitive(store))[0];
        self.apply(Primitive::RefGet, &[ty], &[cell.into()])
    }

    pub(super) fn small_int(&mut self, range: Range<usize>) -> Atom {
        let value = range.start + self.random.below(range.len());
        self.builder.program.constants.int(value as i64)
    }

    pub(super) fn integer(&mut self, width: IntWidth) -> Atom {
        let nudge = self.random.below(3) as i64 - 1;
        let value = match self.random.below(12) {
            0 => (1i64 << (width.bits() - 1)).wrapping_add(nudge),
            1 => (1i64 << self.random.below(width.bits() as usize)).wrapping_add(nudge),
            2 => self.random.u64(..) as i64 >> self.random.below(64),
            3 => -1 - self.random.below(4) as i64,
            4 | 5 => self.random.below(100) as i64,
            _ => self.random.below(6) as i64,
        };
        self.literal(Literal::Int(width, value))
    }

    fn real(&mut self, width: RealWidth) -> Atom {
        const EDGES: [f64; 9] =
            [0.0, -0.0, 1.0, f64::INFINITY, f64::NAN, 1e300, -1e19, 5e-324, 16_777_217.0];
        let value = match self.random.below(5) {
            0 => self.random.choose(&EDGES),
            _ => (self.random.below(200) as f64 - 50.0) / 10.0,
        };
        let bits = match width {
            RealWidth::W32 => (value as f32).to_bits().into(),
            RealWidth::W64 => value.to_bits(),
        };
        self.literal(Literal::Real(width, bits))
    }

    fn big_integer(&mut self) -> Atom {
        // Small big integers are unboxed, so the sizes near a word matter.
        let power = self.random.choose(&[0, 0, 2, 5, 31, 32, 61, 62, 63, 64, 100]);
        let value = (IBig::ONE << power) + (self.random.below(5) as i64 - 2);
        let value = if self.random.one_in(3) { -value } else { value };
        self.literal(Literal::IntInf(value))
    }

    fn string(&mut self) -> Atom {
        let texts: [&[u8]; 7] =
            [b"", b"a", b"ab", b"abc", b"\xff\0\"", b"exactly8", b"longer than two words"];
        self.builder.program.constants.string(self.random.choose(&texts))
    }
}
