//! MLton's `_overload`, which gives one name to several values.
//!
//! ```text
//! _overload 2 show : 'a -> string as Int.toString and Real.toString
//! ```
//!
//! A use has an instance of the declared type, which is never generalised. When its context ends, it
//! becomes the first variant that fits. Uses of a higher priority choose first.

use std::cmp::Reverse;
use std::rc::Rc;

use flint_ir::{Diagnostic, Span};

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Status, ValueEntry};
use super::overloading::describe;
use crate::syntax::ast;
use crate::typed::{Expression, ExpressionId, Value};
use crate::types::{Class, Time, TypeId, TypeList};

/// The priority that MLton gives to its arithmetic.
const OPERATOR_PRIORITY: u8 = 2;

pub(super) struct Overload {
    priority: Option<u8>,
    /// Empty if they are not known, and then any use is accepted.
    pub variants: Rc<[ValueEntry]>,
}

impl Overload {
    /// The variants in a functor's body mention types that only an expansion can replace.
    pub(super) fn forget_variants(&mut self) {
        self.variants = Rc::default();
    }
}

/// A use, and the place of its declaration in the elaborator's list.
type Use = (ExpressionId, u32);

impl Elaborator {
    pub(super) fn overload_declaration(&mut self, syntax: &ast::Overload, span: Span) {
        let is_allowed = self.context.annotations.allow_overload;
        self.admit_extension("_overload", span, ("allowOverload", is_allowed));
        self.require_bindable(syntax.name, Status::Variable);
        let (scheme, earlier_errors) = (self.closed_scheme(&syntax.ty), self.error_count);
        let mut variants = Vec::new();
        for path in &syntax.variants {
            let Some(entry) = self.look_up_value(path.into()) else { continue };
            let (declared, own) = (self.types.instantiate(scheme).0, self.variant_type(entry));
            if entry.status != Status::Variable {
                self.error(path.span, format!("the constructor `{path}` cannot be overloaded"));
            } else if let Err(conflict) = self.types.unify(declared, own) {
                let error = Diagnostic::error(
                    path.span,
                    format!("`{path}` does not have the overloaded type"),
                );
                self.report_about(&[declared, own], |elaborator| {
                    elaborator.explain(error, conflict, ("overloaded", declared), ("variant", own))
                });
            }
            match entry.identity.value {
                Value::Variants(inner) => {
                    variants.extend(&*self.overloads[inner as usize].variants)
                }
                Value::Variable(variable) => {
                    self.siblings.keep_together(variable);
                    variants.push(entry);
                }
                _ => variants.push(entry),
            }
        }
        self.work.components += variants.len();
        if self.error_count > earlier_errors {
            variants.clear();
        }
        let identity = Value::Variants(self.overloads.len() as u32).into();
        self.overloads.push(Overload { priority: syntax.priority, variants: variants.into() });
        let entry =
            ValueEntry { scheme, status: Status::Variable, identity, span: syntax.name.span };
        self.declare(syntax.name.name, Binding::Value(entry));
    }

    /// Keeps the type arguments of a use from being generalised, until it can choose.
    pub(super) fn note_variants(
        &mut self,
        expression: ExpressionId,
        overload: u32,
        arguments: TypeList,
    ) {
        for argument in self.types.list(arguments).to_vec() {
            self.types.overload(argument, Class::all());
        }
        self.context.pending.variants.push((expression, overload));
    }

    /// The uses that choose before the built-in operators take their defaults, and those after.
    pub(super) fn around_operators(&self, mut uses: Vec<Use>) -> [Vec<Use>; 2] {
        let priority = |&(_, overload): &Use| self.overloads[overload as usize].priority;
        uses.sort_by_key(|it| Reverse(priority(it)));
        let later =
            uses.split_off(uses.partition_point(|it| priority(it) >= Some(OPERATOR_PRIORITY)));
        [uses, later]
    }

    pub(super) fn choose_variant(&mut self, expression: ExpressionId, overload: u32) {
        let Expression { ty, span, .. } = self.tree.expressions[expression];
        let (variants, open) =
            (self.overloads[overload as usize].variants.clone(), self.types.unknowns_in(&[ty]));
        let chosen = variants.iter().find(|&&variant| {
            let own = self.variant_type(variant);
            self.types.can_unify(ty, own)
        });
        let is_settled = chosen.is_some_and(|&variant| {
            self.use_value(expression, variant);
            // It is too late for an unknown to take in a type variable: that has been generalised.
            self.types.unify(ty, self.type_of(expression)).is_ok()
                && self.types.parameters_in(&open, Time::default()).is_empty()
        });
        if !is_settled && !variants.is_empty() {
            self.report_about(&[ty], |elaborator| {
                let ty = elaborator.printer(&[ty]).show(ty);
                Diagnostic::error(span, format!("this name is not overloaded at the type `{ty}`"))
            });
        }
    }

    /// A new instance of the type of `variant`.
    fn variant_type(&mut self, variant: ValueEntry) -> TypeId {
        let (ty, arguments) = self.types.instantiate(variant.scheme);
        if let Value::Overloaded(operator) = variant.identity.value {
            self.types.overload(self.types.list(arguments)[0], describe(operator).1);
        }
        ty
    }
}
