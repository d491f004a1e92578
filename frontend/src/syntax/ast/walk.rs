//! Visits the parts of expressions and patterns, in the order of the text.

use super::{Declaration, Expression, ExpressionKind, Path, Pattern, PatternKind, Rule, Type};

/// A search of the core language. Declarations and types bind names, so each search has its own
/// rules for those.
pub(crate) trait Walk {
    /// Meets a path that names a value or a constructor.
    fn path(&mut self, path: &Path);

    fn let_in(&mut self, declarations: &[Declaration], body: &Expression);

    fn ty(&mut self, ty: &Type);

    fn expression(&mut self, expression: &Expression) {
        use ExpressionKind::*;
        match &expression.kind {
            Literal(_) | Bare(_) | Selector(_) | Missing => {}
            Path(path) => self.path(path),
            Flat(parts) | Tuple(parts) | List(parts) | Vector(parts) | Sequence(parts) => {
                parts.iter().for_each(|part| self.expression(part));
            }
            Record(fields) => fields.iter().for_each(|field| self.expression(&field.value)),
            Let(declarations, body) => self.let_in(declarations, body),
            Typed(inner, ty) => {
                self.expression(inner);
                self.ty(ty);
            }
            AndAlso(first, second) | OrElse(first, second) | While(first, second) => {
                [first, second].into_iter().for_each(|part| self.expression(part));
            }
            If(test, yes, no) => [test, yes, no].into_iter().for_each(|part| self.expression(part)),
            Handle(subject, rules) | Case(subject, rules) => {
                self.expression(subject);
                self.rules(rules);
            }
            Raise(inner) => self.expression(inner),
            Fn(rules) => self.rules(rules),
            Extension(extension) => self.ty(&extension.ty),
        }
    }

    fn rules(&mut self, rules: &[Rule]) {
        for rule in rules {
            self.pattern(&rule.pattern);
            self.expression(&rule.body);
        }
    }

    fn pattern(&mut self, pattern: &Pattern) {
        use PatternKind::*;
        match &pattern.kind {
            Wildcard | Literal(_) | Bare(_) => {}
            Path(path) => self.path(path),
            Flat(parts) | Tuple(parts) | List(parts) | Vector(parts) | Or(parts) => {
                parts.iter().for_each(|part| self.pattern(part));
            }
            Record { fields, .. } => fields.iter().for_each(|field| self.pattern(&field.value)),
            Typed(inner, ty) => {
                self.pattern(inner);
                self.ty(ty);
            }
            Layered { ty, pattern, .. } => {
                ty.iter().for_each(|ty| self.ty(ty));
                self.pattern(pattern);
            }
        }
    }
}
