//! The types that put a bound on the memory which a value keeps alive.
//!
//! Keeping such a value for too long costs a constant, so space safety need not look at it.

use smallvec::SmallVec;

use crate::{Datatype, SideTable, Type, TypeId, Types};

/// A type with more nodes than this counts as unbounded. So does every recursive type, therefore.
const MOST_NODES: u32 = 32;

/// Tells the types of bounded size: numbers, and records, refs and plain datatypes of such.
#[derive(Clone, Debug)]
pub struct BoundedTypes {
    /// For each datatype that has any fields, the first few of their types that are not variables.
    fields: SideTable<Datatype, Option<SmallVec<[TypeId; 4]>>>,
}

impl BoundedTypes {
    /// Reads the declaration of each datatype once, so that every question takes constant time.
    pub fn new(types: &Types) -> Self {
        let mut fields = SideTable::default();
        for (id, datatype) in types.datatypes().filter(|(_, it)| !it.is_enumeration()) {
            let all = datatype.constructors.iter().flat_map(|it| &types[it.fields]).copied();
            let fixed = all.filter(|&field| !matches!(types[field], Type::Variable(_)));
            fields[id] = Some(fixed.take(MOST_NODES as usize).collect());
        }
        Self { fields }
    }

    /// Whether every value of this type keeps only a bounded amount of memory alive.
    pub fn contains(&self, types: &Types, ty: TypeId) -> bool {
        self.search(types, ty, &mut { MOST_NODES })
    }

    /// A type variable is bounded only as a datatype's field, where the argument stands for it.
    fn search(&self, types: &Types, ty: TypeId, fuel: &mut u32) -> bool {
        let Some(left) = fuel.checked_sub(1) else { return false };
        *fuel = left;
        let mut is_bounded = |&part: &TypeId| self.search(types, part, fuel);
        match &types[ty] {
            Type::Int(_) | Type::Real(_) | Type::Tag(_) => true,
            Type::Ref(contents) => is_bounded(contents),
            &Type::Record(fields) => types[fields].iter().all(is_bounded),
            &Type::Object { fixed, mutable } => {
                types[fixed].iter().chain(&types[mutable]).all(is_bounded)
            }
            &Type::Data(datatype, arguments) => self.fields[datatype]
                .as_ref()
                .is_none_or(|fields| types[arguments].iter().chain(fields).all(is_bounded)),
            Type::IntInf
            | Type::Exn
            | Type::Array(_)
            | Type::Vector(_)
            | Type::Function { .. }
            | Type::Variable(_)
            | Type::Forall { .. }
            | Type::Exists { .. }
            | Type::Apply(..)
            | Type::Lambda { .. } => false,
        }
    }
}
