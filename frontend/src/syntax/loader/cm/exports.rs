//! Evaluates a description's list of exports.

use flint_ir::Diagnostic;

use super::description::{Export, Guarded};
use super::tokens::Word;
use super::{Class, Modules, Provider, Reader, Target, built_in};
use crate::syntax::Parsed;
use crate::syntax::ast::{Identifier, Listing};

impl Reader<'_, '_> {
    /// With no list, a group exports all that its sources and subgroups do.
    pub(super) fn exports(&mut self, list: &[Guarded<Export>]) -> Modules {
        let symbols = match list {
            [] => self.exported_by(|class| {
                matches!(class, Class::Group | Class::Source { is_local: false })
            }),
            _ => self.union(list),
        };
        // A source may have redefined what a member exports.
        let current =
            |(symbol, provider)| (symbol, self.group.provider(symbol).unwrap_or(provider));
        symbols.into_iter().map(current).collect()
    }

    fn union(&mut self, list: &[Guarded<Export>]) -> Modules {
        let mut all = Modules::new();
        self.each(list, &mut |reader, export| reader.set(export).map(|set| all.extend(set)));
        all
    }

    fn set(&mut self, export: &Export) -> Parsed<Modules> {
        Ok(match export {
            &Export::Symbol(symbol, span) => match self.group.provider(symbol) {
                Some(provider) => {
                    if let Provider::Source(_, declaration) = provider {
                        let name = Identifier { name: symbol.name, span };
                        let listing = Listing { kind: symbol.kind, name, declaration };
                        self.loader.project.listings.push(listing);
                    }
                    [(symbol, provider)].into()
                }
                None => return Err(Diagnostic::error(span, format!("no member defines {symbol}"))),
            },
            Export::Union(list) => self.union(list),
            Export::Difference(first, others) | Export::Intersection(first, others) => {
                let keeps_common = matches!(export, Export::Intersection(..));
                let mut set = self.set(first)?;
                for other in others {
                    let other = self.set(other)?;
                    set.retain(|symbol, _| other.contains_key(symbol) == keeps_common);
                }
                set
            }
            Export::Source(None) => self.exported_by(|it| it == Class::Source { is_local: false }),
            Export::Group(None) => self.exported_by(|class| class == Class::Group),
            Export::Source(Some(path)) | Export::Group(Some(path)) => self.named_member(path)?,
            Export::Library(member) => match self.resolve(&member.path)? {
                Target::BuiltIn(library) => built_in(library),
                Target::File(path) => {
                    let group = self.subgroup(member, &path)?;
                    self.loader.descriptions.groups[group].exported.clone()
                }
            },
        })
    }

    fn exported_by(&self, is_wanted: impl Fn(Class) -> bool) -> Modules {
        let wanted = self.members.iter().filter(|&&(class, _)| is_wanted(class));
        wanted.flat_map(|(_, modules)| modules.clone()).collect()
    }

    fn named_member(&mut self, written: &Word) -> Parsed<Modules> {
        let member = match self.resolve(written)? {
            Target::File(path) => self.places.get(&path).map(|&place| &self.members[place]),
            Target::BuiltIn(_) => None,
        };
        member.map(|(_, modules)| modules.clone()).ok_or_else(|| {
            let message = format!("`{}` is not a source or a group here", written.text.display());
            Diagnostic::error(written.span, message)
        })
    }
}
