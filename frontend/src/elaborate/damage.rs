//! Declarations and specifications that have a syntax error.
//!
//! What one was meant to say is unknown, so nothing is reported about it, nor about the uses of
//! what it may have declared. The parser's guess at it is elaborated only so that an editor knows
//! what the names in it mean.

use std::rc::Rc;

use flint_ir::Span;

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Signature, Status, Structure, StructureEntry, TypeEntry, ValueEntry};
use crate::syntax::ast::{Casualty, Damage, Fixity, Identifier, ModuleKind};
use crate::typed::Value;
use crate::types::{Scheme, TypeFunction, TypeId};

impl Elaborator {
    pub(super) fn damaged<T>(
        &mut self,
        damage: &Damage<T>,
        span: Span,
        elaborate: impl FnOnce(&mut Self, &T),
    ) {
        self.note_error(span);
        self.record_damage(span);
        self.excused.extend(damage.mentioned.iter().copied());
        if let Some(guess) = &damage.guess {
            let start = self.context.scope.mark();
            self.guessing(|elaborator| elaborate(elaborator, guess));
            self.context.scope.undo(start);
        }
        if damage.may_bind_any {
            self.open_error_structure();
        }
        for &(casualty, name) in &damage.declared {
            if let Some(binding) = self.stand_in(casualty, name) {
                self.define(name, binding);
            }
        }
    }

    /// Elaborates a phrase without a word about it.
    pub(super) fn guessing(&mut self, elaborate: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context.is_guessing, true);
        self.settling(elaborate);
        self.context.is_guessing = outer;
    }

    /// A binding that agrees with every use, to hide any earlier one of the same name.
    fn stand_in(
        &self,
        casualty: Casualty,
        Identifier { name, span }: Identifier,
    ) -> Option<Binding> {
        let value = |status| {
            let (scheme, identity) = (Scheme::monomorphic(TypeId::ERROR), Value::Formal.into());
            Binding::Value(ValueEntry { scheme, status, identity, span })
        };
        let structure = Structure::error();
        Some(match casualty {
            Casualty::Variable if self.is_constructor(name) => return None,
            Casualty::Operator if self.is_constructor(name) => return None,
            Casualty::Operator if self.fixity(name) == Fixity::Nonfix => return None,
            Casualty::Variable | Casualty::Operator => value(Status::Variable),
            Casualty::Constructor => value(Status::Constructor),
            Casualty::Exception => value(Status::Exception),
            Casualty::Type => Binding::Type(TypeEntry::abbreviation(TypeFunction::Error, span)),
            Casualty::Module(ModuleKind::Structure) => {
                Binding::Structure(StructureEntry { structure, span })
            }
            Casualty::Module(ModuleKind::Signature) => {
                Binding::Signature(Rc::new(Signature { flexible: Vec::new(), structure }), span)
            }
            // To apply an unbound functor, whose name is excused, has the same effect.
            Casualty::Module(ModuleKind::Functor) => return None,
        })
    }
}
