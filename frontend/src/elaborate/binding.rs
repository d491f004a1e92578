//! What an identifier of any class can mean.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use flint_ir::{Name, Span};
use hashbrown::{HashMap, HashSet};

use super::annotations::Annotations;
use super::environment::{Namespace, Signature, Structure, StructureEntry, TypeEntry, ValueEntry};
use crate::syntax::ast::{self, Fixity};
use crate::types::{Time, TypeName};

#[derive(Clone, Debug)]
pub(super) enum Binding {
    Value(ValueEntry),
    Type(TypeEntry),
    Structure(StructureEntry),
    Signature(Rc<Signature>, Span),
    Functor(Rc<Functor>),
    Basis(BasisId, Span),
    Fixity(Fixity, Span),
}

impl Binding {
    pub(super) fn namespace(&self) -> Namespace {
        match self {
            Self::Value(_) => Namespace::Value,
            Self::Type(_) => Namespace::Type,
            Self::Structure(_) => Namespace::Structure,
            Self::Signature(..) => Namespace::Signature,
            Self::Functor(_) => Namespace::Functor,
            Self::Basis(..) => Namespace::Basis,
            Self::Fixity(..) => Namespace::Fixity,
        }
    }

    /// Where the binding was declared.
    pub(super) fn span(&self) -> Span {
        match self {
            Self::Value(ValueEntry { span, .. })
            | Self::Type(TypeEntry { span, .. })
            | Self::Structure(StructureEntry { span, .. })
            | Self::Signature(_, span)
            | Self::Basis(_, span)
            | Self::Fixity(_, span) => *span,
            Self::Functor(functor) => functor.syntax.name.span,
        }
    }
}

/// A position in the elaborator's list of bases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct BasisId(pub usize);

#[derive(Debug)]
pub(super) struct Functor {
    pub syntax: Arc<ast::FunctorBinding>,
    pub parameter: Signature,
    pub result: Structure,
    /// The type names of the body, which each application makes anew.
    pub generative: HashSet<TypeName>,
    /// Stand for the types that the body left open. Each application may settle them in its own way.
    pub undetermined: HashSet<TypeName>,
    /// When the declaration began. An application replaces no type name that is older.
    pub start: Time,
    pub findings: Findings,
    pub annotations: Annotations,
    pub is_library: bool,
}

/// What checking a body finds out, that expanding it needs.
#[derive(Debug, Default)]
pub(super) struct Findings {
    pub closure: RefCell<HashMap<(Namespace, Name), Binding>>,
    /// The datatypes that do not admit equality. An actual argument must not give it to them.
    pub without_equality: HashSet<Span>,
}

/// A closure may hold the last reference to a functor, whose closure holds the last to another, and
/// so on for the length of the program. That must not be dropped by recursion.
impl Drop for Findings {
    fn drop(&mut self) {
        let mut bindings: Vec<_> = self.closure.take().into_values().collect();
        while let Some(binding) = bindings.pop() {
            if let Binding::Functor(functor) = binding
                && let Some(functor) = Rc::into_inner(functor)
            {
                bindings.extend(functor.findings.closure.take().into_values());
            }
        }
    }
}
