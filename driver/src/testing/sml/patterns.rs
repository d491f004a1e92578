//! Patterns and matches. A pattern adds its variables to the scope.

use super::Writer;
use super::scope::Constructor;
use super::types::{Head, Kind, LABELS, Type, fields};

/// Whether a pattern may fail to match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cover {
    Total,
    Partial,
}

impl Writer {
    /// The rules of a match, which may be redundant, and now and then are not exhaustive.
    pub(super) fn rules(&mut self, subject: &Type, result: &Type, size: usize) -> String {
        let mut covers = vec![Cover::Partial; self.random.usize(1..=(1 + size / 3).min(5))];
        if !self.one_in(if *subject == Type::EXN { 2 } else { 16 }) {
            covers.push(Cover::Total);
        }
        let rules = covers.iter().map(|&cover| {
            self.scoped(|writer| {
                let pattern = writer.probing_pattern(subject, cover, 3);
                format!("{pattern} => {}", writer.expression(result, size / covers.len()))
            })
        });
        rules.collect::<Vec<_>>().join(" | ")
    }

    pub(super) fn pattern(&mut self, ty: &Type, cover: Cover, depth: usize) -> String {
        match self.random.u8(..12) {
            0 => "_".into(),
            1 => format!("({} as {})", self.binder(ty), self.probing_pattern(ty, cover, depth)),
            2..5 => self.binder(ty),
            _ => self.probing_pattern(ty, cover, depth),
        }
    }

    pub(super) fn binder(&mut self, ty: &Type) -> String {
        let name = self.fresh("x");
        self.scope.bind(&name, ty);
        name
    }

    /// A pattern that looks into the value if it can.
    fn probing_pattern(&mut self, ty: &Type, cover: Cover, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.binder(ty) };
        let part = |writer: &mut Self, ty: &Type| writer.pattern(ty, cover, depth);
        match &ty.head {
            Head::Record if self.one_in(3) => {
                let field = self.random.usize(..ty.parts.len());
                format!("({{{} = {}, ...}} : {ty})", LABELS[field], part(self, &ty.parts[field]))
            }
            Head::Tuple | Head::Record => {
                fields(&ty.head, "=", ty.parts.iter().map(|ty| part(self, ty)).collect::<Vec<_>>())
            }
            Head::Ref => format!("(ref {})", part(self, &ty.parts[0])),
            Head::Stream => format!("(Cons ({}, _))", part(self, &ty.parts[0])),
            _ if cover == Cover::Total => self.binder(ty),
            Head::Bool => self.random.bool().to_string(),
            Head::Char => self.character(),
            Head::String => self.text(),
            Head::Number(number) if !matches!(number.kind, Kind::Real(_)) => {
                self.numeral(number.kind)
            }
            Head::Option if self.one_in(3) => "NONE".into(),
            Head::Option => format!("(SOME {})", part(self, &ty.parts[0])),
            Head::List if self.random.bool() => {
                format!("({} :: {})", part(self, &ty.parts[0]), part(self, ty))
            }
            Head::List => {
                format!("[{}]", self.several(0, 2, |writer| part(writer, &ty.parts[0])).join(", "))
            }
            Head::Exn => {
                let exception = self.exception();
                self.constructed(&exception, part)
            }
            _ => match self.random.choice(self.scope.constructors(ty)) {
                Some(constructor) => self.constructed(&constructor, part),
                None => self.binder(ty),
            },
        }
    }

    /// A constructor's pattern, with what `argument` gives for its argument.
    pub(super) fn constructed(
        &mut self,
        constructor: &Constructor,
        argument: impl FnOnce(&mut Self, &Type) -> String,
    ) -> String {
        match &constructor.argument {
            Some(ty) => format!("({} {})", constructor.name, argument(self, ty)),
            None => constructor.name.clone(),
        }
    }
}
