//! Existential types: making packages, and opening them.

use super::choices::Choices;
use super::{Escapes, Writer};
use crate::{Atom, Constraint, Term, Type, TypeId, TypeVec, Variable};

impl Writer<'_> {
    /// A package of a new type: mostly a hidden value, with some ways to use it.
    pub(super) fn package(&mut self) -> Option<()> {
        (self.escapes != Escapes::None).then_some(())?;
        let constraints: Vec<_> =
            (0..self.random.choose(&[1, 1, 2])).map(|_| self.hidden()).collect();
        let contents = self.under_binder(&constraints, |writer| {
            let hidden: TypeVec = (0..constraints.len()).map(|at| writer.own_type(at)).collect();
            let mut part = |writer: &mut Self| match writer.random.one_in(3) {
                true => writer.any_type(),
                false => writer.random.choose(&hidden),
            };
            if writer.random.one_in(8) {
                return part(writer);
            }
            let (shown, other) = (writer.ground(), writer.compound(&mut part));
            let view = writer.types().function(&hidden, &[shown]);
            writer.types().record(&[&hidden[..], &[view, other]].concat())
        });
        let binder = self.types().binder(&constraints);
        let ty = self.types().intern(Type::Exists { binder, contents });
        let mut package = self.fresh(ty, 3)?.variable()?;
        // Contraction opens a package that it knows, so most are one of two.
        if !self.random.one_in(3) {
            let other = self.fresh(ty, 3)?;
            package = self.bind_as(&[ty], |writer| {
                let test = writer.test();
                let [then, otherwise] =
                    [package.into(), other].map(|it| writer.body(|_| Term::value(it)));
                Term::Branch { test, then, otherwise }
            })[0];
        }
        self.try_out(package);
        Some(())
    }

    fn hidden(&mut self) -> Constraint {
        let Constraint { kind, equality } = self.constraint();
        Constraint { kind: kind.boxed(), equality: equality && self.escapes == Escapes::Any }
    }

    /// The term that makes a package of type `ty`.
    pub(super) fn pack(&mut self, ty: TypeId, levels: usize) -> Option<Term> {
        let (binder, _) = self.types().package_parts(ty);
        let witnesses = self.type_arguments(binder);
        let held = self.types().packed(ty, witnesses);
        Some(Term::Pack { ty, witnesses, contents: self.try_value(held, levels)? })
    }

    pub(super) fn unpack_something(&mut self) -> Option<()> {
        let package = self.pick(|writer, ty| matches!(writer.node(ty), Type::Exists { .. }))?;
        self.unpack(package);
        Some(())
    }

    /// Opens a package and works with its contents, which are sometimes packed again.
    pub(super) fn unpack(&mut self, package: Variable) {
        let ty = self.type_of(package);
        let (binder, held) = self.types().package_parts(ty);
        let constraints = self.types()[binder].to_vec();
        let repacks = self.random.one_in(3);
        let results = if repacks { TypeVec::new() } else { self.result_types() };
        let all: TypeVec = results.iter().copied().chain(repacks.then_some(ty)).collect();
        self.bind_as(&all, |writer| {
            writer.under_binder(&constraints, |writer| {
                let contents = writer.variables(&[held])[0];
                let body = writer.body(|writer| {
                    writer.introduce(contents, writer.costs[package]);
                    let parts = match writer.node(held) {
                        Type::Record(_) => writer.fields(contents.into()),
                        _ => [contents.into()].into_iter().collect(),
                    };
                    for part in parts.into_iter().filter_map(Atom::variable) {
                        writer.try_out(part);
                    }
                    writer.statements(3);
                    if repacks {
                        let witnesses = writer.types().parameters(constraints.len());
                        let ty = writer.type_of(package);
                        return Term::Pack { ty, witnesses, contents: contents.into() };
                    }
                    let results: TypeVec =
                        results.iter().map(|&ty| writer.types().under_binder(ty)).collect();
                    writer.finish(&results)
                });
                let parameters = super::types::parameters(&constraints);
                Term::Unpack { package: package.into(), parameters, contents, body }
            })
        });
    }
}
