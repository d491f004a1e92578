//! Layout: the representation of each type, and the place of each field.
//!
//! A record has its traced fields first, then the others by falling size, so nothing needs padding
//! but the end. The layout depends on the fields' representations alone, which is what lets shared
//! polymorphic code and specialised code exchange values.

use std::cmp::Reverse;

use flint_abi::{POINTER_TAGS, immediate};
use flint_ir::{BoundedTypes, DatatypeId, IntWidth, Type, TypeId, TypeList, Types};
use smallvec::SmallVec;

use crate::{Declaration, Field, Mutability, Record, Representation, Table, Value};

/// Where the fields of a record lie.
pub(crate) struct RecordLayout {
    /// For each field, in the order in which they were given.
    pub offsets: SmallVec<[u32; 8]>,
    traced: usize,
    pub words: usize,
}

impl RecordLayout {
    /// Traced fields keep their order, so a closure's code addresses stay in front.
    pub fn new(fields: impl IntoIterator<Item = Representation>) -> Self {
        let mut fields: SmallVec<[_; 8]> = fields.into_iter().enumerate().collect();
        let is_raw = |field| field != Representation::Traced;
        fields.sort_by_key(|&(_, field)| (is_raw(field), Reverse(field.bytes())));
        let mut offsets = smallvec::smallvec![0; fields.len()];
        let mut end = 0;
        for &(index, field) in &fields {
            offsets[index] = end;
            end += field.bytes();
        }
        let traced = fields.partition_point(|&(_, field)| !is_raw(field));
        Self { offsets, traced, words: end.div_ceil(8) as usize }
    }

    /// An immutable record with these values in its fields, unless it exceeds what a header can hold.
    pub fn record(&self, values: impl IntoIterator<Item = Value>) -> Option<Record> {
        let fields = self.offsets.iter().zip(values);
        let mut fields: Vec<_> = fields.map(|(&offset, value)| Field { offset, value }).collect();
        fields.sort_unstable_by_key(|field| field.offset);
        let words = u16::try_from(self.words).ok()?;
        let traced = self.traced as u16;
        Some(Record { words, traced, tag: 0, mutability: Mutability::Immutable, fields })
    }
}

/// How one constructor's values look.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Variant {
    /// It has no fields, and is this integer or immediate.
    Constant(Value),
    /// It is a record. The number counts the constructors before it that are records too.
    Block(u32),
    /// It is its one field. That is always a pointer, and every other variant is an immediate.
    Transparent,
}

/// How the constructors of a datatype are told apart.
pub(crate) struct DataLayout {
    pub representation: Representation,
    pub variants: Vec<Variant>,
    /// How many variants are not constants.
    pub blocks: u32,
}

impl DataLayout {
    /// Whether the pointer says which block it points to. If not, the header does.
    pub fn tags_pointers(&self) -> bool {
        self.blocks <= POINTER_TAGS.into()
    }

    pub fn pointer_tag(&self, block: u32) -> u8 {
        if self.tags_pointers() { block as u8 } else { 0 }
    }
}

/// The layouts of one program's types.
pub(crate) struct Layouts<'a> {
    types: &'a Types,
    datatypes: Table<DatatypeId, DataLayout>,
    bounded: BoundedTypes,
}

impl<'a> Layouts<'a> {
    /// Unless code `is_shared` between types, nothing needs an enumeration to be a traced word. It
    /// is then a narrow integer, which packs in arrays and is no root.
    pub fn new(types: &'a Types, is_shared: bool) -> Self {
        let datatypes = types.datatypes().map(|(_, datatype)| {
            let fits_a_byte = datatype.constructors.len() <= i8::MAX as usize;
            let width = if fits_a_byte { IntWidth::W8 } else { IntWidth::W32 };
            let is_raw = !is_shared && datatype.is_enumeration();
            let (mut constants, mut blocks) = (0, 0);
            let variants = datatype.constructors.iter().map(|constructor| {
                if constructor.fields != TypeList::EMPTY {
                    blocks += 1;
                    return Variant::Block(blocks - 1);
                }
                constants += 1;
                Variant::Constant(match is_raw {
                    true => Value::Int(width, constants - 1),
                    false => Value::Immediate(immediate(constants - 1)),
                })
            });
            let mut variants: Vec<_> = variants.collect();
            for (variant, constructor) in variants.iter_mut().zip(&datatype.constructors) {
                if blocks == 1
                    && matches!(types[constructor.fields], [only] if is_pointer(types, only))
                {
                    *variant = Variant::Transparent;
                }
            }
            let representation =
                if is_raw { Representation::Int(width) } else { Representation::Traced };
            DataLayout { representation, variants, blocks }
        });
        Self { types, datatypes: datatypes.collect(), bounded: BoundedTypes::new(types) }
    }

    /// A type variable is traced, because only boxed kinds remain.
    pub fn representation(&self, ty: TypeId) -> Representation {
        match self.types[ty] {
            Type::Int(width) => Representation::Int(width),
            Type::Real(width) => Representation::Real(width),
            Type::Data(datatype, _) => self.datatype(datatype).representation,
            Type::IntInf
            | Type::Exn
            | Type::Tag(_)
            | Type::Record(_)
            | Type::Ref(_)
            | Type::Object { .. }
            | Type::Array(_)
            | Type::Vector(_)
            | Type::Function { .. }
            | Type::Variable(_)
            | Type::Apply(..)
            | Type::Lambda { .. }
            | Type::Forall { .. }
            | Type::Exists { .. } => Representation::Traced,
        }
    }

    pub fn representations(&self, list: TypeList) -> impl Iterator<Item = Representation> {
        self.types[list].iter().map(|&ty| self.representation(ty))
    }

    pub fn datatype(&self, datatype: DatatypeId) -> &DataLayout {
        &self.datatypes[datatype]
    }

    /// Whether a value of this type can point into the heap.
    pub fn may_be_pointer(&self, ty: TypeId) -> bool {
        match self.types[ty] {
            Type::Data(datatype, _) => self.datatype(datatype).blocks > 0,
            _ => ty != TypeId::UNIT && self.representation(ty) == Representation::Traced,
        }
    }

    /// What is left of a variable's declaration once its type is erased.
    pub fn erase(&self, declaration: &flint_ir::Declaration) -> Declaration {
        let product = match self.types[declaration.ty] {
            Type::Record(fields) => fields != TypeList::EMPTY,
            Type::Data(datatype, _) => {
                matches!(self.datatype(datatype).variants[..], [Variant::Block(_)])
            }
            _ => false,
        };
        Declaration {
            name: Some(declaration.qualified_name()),
            span: declaration.span,
            representation: self.representation(declaration.ty),
            bounded: self.bounded.contains(self.types, declaration.ty),
            product,
            is_length: false,
        }
    }
}

/// Whether no value of a declared field's type is an immediate, at any arguments of the datatype.
/// A type variable may be one, so shared code and its callers always agree on the answer.
fn is_pointer(types: &Types, ty: TypeId) -> bool {
    match types[ty] {
        Type::Record(fields) => fields != TypeList::EMPTY,
        Type::Data(datatype, _) => {
            types[datatype].constructors.iter().all(|it| it.fields != TypeList::EMPTY)
        }
        Type::Exn
        | Type::Tag(_)
        | Type::Ref(_)
        | Type::Object { .. }
        | Type::Array(_)
        | Type::Vector(_)
        | Type::Function { .. } => true,
        Type::Int(_)
        | Type::Real(_)
        | Type::IntInf
        | Type::Variable(_)
        | Type::Apply(..)
        | Type::Lambda { .. }
        | Type::Forall { .. }
        | Type::Exists { .. } => false,
    }
}
