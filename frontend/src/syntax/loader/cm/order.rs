//! Puts the sources that a description's exports need in order, each after those that it uses.
//!
//! Each becomes an ML Basis file of its own, which imports just the modules that it uses:
//!
//! ```text
//! local  basis.mlb   local a.mlb in structure A end   in  b.sml  end
//! ```

use std::collections::BTreeSet;

use flint_ir::{Diagnostic, Origin, Sources, Span};
use hashbrown::{HashMap, HashSet};
use la_arena::{ArenaMap, Idx};

use super::uses::{self, Skeleton, Surroundings};
use super::{Descriptions, Group, Modules, Provider, Script, Symbol, Unit, anchors, built_in};
use crate::bundle::Bundle;
use crate::syntax::ast::{BasisDeclaration, BasisFile, Identifier, Library, Project};
use crate::syntax::{Extensions, NESTING_LIMIT, Parsed, embedded, parse_program, too_deep};

/// The sources that have been put in order, perhaps for an earlier description.
#[derive(Default)]
pub(super) struct Progress {
    linked: ArenaMap<Idx<Unit>, Linked>,
    built_in: BuiltIn,
}

struct Linked {
    file: Idx<BasisFile>,
    skeletons: HashMap<Symbol, Skeleton>,
}

pub(super) fn link(
    root: Idx<Group>,
    descriptions: &mut Descriptions,
    project: &mut Project,
) -> Parsed<BasisDeclaration> {
    let mut progress = std::mem::take(&mut descriptions.progress);
    let exported = &descriptions.groups[root].exported;
    let wanted = sources(exported).into_iter().chain(scripts(root, descriptions));
    let (open, files) = Default::default();
    let mut linker = Linker { descriptions, project, progress: &mut progress, open, files };
    let outcome =
        wanted.into_iter().try_for_each(|unit| linker.visit(unit, Span::NONE)).map(|()| {
            // Naming the files in order keeps the elaborator from recursing along their uses.
            let visible = linker.imports(exported);
            BasisDeclaration::Local(linker.files.into(), visible.into())
        });
    descriptions.progress = progress;
    outcome
}

/// The sources of `root` and its subgroups that define no module, each once.
fn scripts(root: Idx<Group>, descriptions: &Descriptions) -> Vec<Idx<Unit>> {
    let (mut pending, mut seen, mut units) =
        (vec![Script::Group(root)], HashSet::new(), Vec::new());
    while let Some(script) = pending.pop() {
        match script {
            Script::Source(unit) => units.push(unit),
            Script::Group(group) if seen.insert(group) => {
                pending.extend(descriptions.groups[group].scripts.iter().rev());
            }
            Script::Group(_) => {}
        }
    }
    units
}

/// The sources that provide `modules`, in the order in which the descriptions list them.
fn sources(modules: &Modules) -> BTreeSet<Idx<Unit>> {
    let source = |provider: &Provider| match *provider {
        Provider::Source(unit, _) => Some(unit),
        Provider::BuiltIn(_) => None,
    };
    modules.values().filter_map(source).collect()
}

struct Linker<'a> {
    descriptions: &'a Descriptions,
    project: &'a mut Project,
    progress: &'a mut Progress,
    /// The units that wait for another, each with the use that led to it.
    open: Vec<(Idx<Unit>, Span)>,
    files: Vec<BasisDeclaration>,
}

impl Linker<'_> {
    fn visit(&mut self, id: Idx<Unit>, mention: Span) -> Parsed<()> {
        if self.progress.linked.contains_idx(id) {
            return Ok(());
        } else if let Some(start) = self.open.iter().position(|&(open, _)| open == id) {
            return Err(self.cycle(start, mention));
        } else if self.open.len() == NESTING_LIMIT as usize {
            return Err(too_deep(mention));
        }
        let unit = &self.descriptions.units[id];
        let program = self.project.programs[unit.program].clone();
        self.open.push((id, mention));
        let mut user = User { linker: self, id, used: Modules::new() };
        let skeletons = uses::walk(&program, &mut user);
        let used = user.used;
        self.open.pop();

        let mut hidden = vec![BasisDeclaration::Library(Library::Basis)];
        // Within a group, a source also sees the values, types and fixities of those that it uses.
        let is_fellow = |&other: &Idx<Unit>| self.descriptions.units[other].group == unit.group;
        let fellows = sources(&used).into_iter().filter(is_fellow);
        hidden.extend(fellows.map(|it| BasisDeclaration::File(self.progress.linked[it].file)));
        hidden.extend(self.imports(&used));
        let source = [BasisDeclaration::Program(unit.program)].into();
        let visible = [BasisDeclaration::Annotated(unit.annotations.clone(), source)].into();
        let declarations = [BasisDeclaration::Local(hidden.into(), visible)].into();
        let linked = Linked {
            skeletons: skeletons?,
            file: self.project.basis_files.alloc(BasisFile { declarations }),
        };
        self.files.push(BasisDeclaration::File(linked.file));
        self.progress.linked.insert(id, linked);
        Ok(())
    }

    fn imports(&self, modules: &Modules) -> Vec<BasisDeclaration> {
        let import = |(&Symbol { kind, name }, &provider)| {
            let (from, span) = match provider {
                Provider::Source(unit, span) => {
                    (BasisDeclaration::File(self.progress.linked[unit].file), span)
                }
                Provider::BuiltIn(library) => (BasisDeclaration::Library(library), Span::NONE),
            };
            BasisDeclaration::import(from, kind, Identifier { name, span })
        };
        modules.iter().map(import).collect()
    }

    /// The error for a use, at `mention`, of the open unit at index `start`.
    fn cycle(&self, start: usize, mention: Span) -> Diagnostic {
        let path = |&(unit, _): &(Idx<Unit>, Span)| self.descriptions.units[unit].file.path();
        let members = &self.open[start..];
        let paths: Vec<_> = members.iter().chain(&members[..1]).map(path).collect();
        let message = format!("source files form a cycle: {}", paths.join(" -> "));
        let uses = members[1..].iter().map(|member| (member.1, path(member)));
        uses.chain([(mention, paths[0])])
            .fold(Diagnostic::error(mention, message), |error, (at, path)| {
                error.with_label(at, format!("this is from `{path}`"))
            })
    }
}

/// A source whose uses are being followed.
struct User<'a, 'link> {
    linker: &'a mut Linker<'link>,
    id: Idx<Unit>,
    used: Modules,
}

impl Surroundings for User<'_, '_> {
    fn mention(&mut self, symbol: Symbol, span: Span) -> Parsed<()> {
        if self.used.contains_key(&symbol) {
            return Ok(());
        }
        let Descriptions { groups, units, .. } = self.linker.descriptions;
        let group = &groups[units[self.id].group];
        let provider = match group.provider(symbol) {
            Some(Provider::Source(unit, _)) if unit == self.id => {
                group.imported.get(&symbol).copied()
            }
            other => other,
        };
        match provider {
            Some(Provider::Source(unit, _)) => self.linker.visit(unit, span)?,
            Some(Provider::BuiltIn(_)) => {}
            None => return unlisted(symbol, span),
        }
        self.used.extend(provider.map(|provider| (symbol, provider)));
        Ok(())
    }

    fn skeleton(&mut self, symbol: Symbol) -> Skeleton {
        let progress = &mut *self.linker.progress;
        match self.used.get(&symbol) {
            Some(&Provider::Source(unit, _)) => progress.linked[unit].skeletons[&symbol].clone(),
            Some(Provider::BuiltIn(_)) | None => progress.built_in.skeleton(symbol),
        }
    }
}

/// Fails if a built-in library has this module, which no member has. Any other is the elaborator's
/// to report.
fn unlisted(symbol: Symbol, span: Span) -> Parsed<()> {
    let has = |library| built_in(library).contains_key(&symbol);
    let mut others = Bundle::ALL.map(Library::Bundled).into_iter().chain([Library::CTypes]);
    let help = match anchors::STANDARD.into_iter().find(|&(_, library)| has(library)) {
        Some((name, _)) => format!("add `$/{name}` to the group"),
        None if others.any(has) => "it is built in, but no CM library exports it".into(),
        None => return Ok(()),
    };
    let message = format!("no member of this file's group defines {symbol}");
    Err(Diagnostic::error(span, message).with_help(help))
}

/// The skeletons of the built-in modules, which are worked out from their sources when asked for.
#[derive(Default)]
struct BuiltIn(HashMap<Symbol, Skeleton>);

impl Surroundings for BuiltIn {
    fn mention(&mut self, _: Symbol, _: Span) -> Parsed<()> {
        Ok(())
    }

    fn skeleton(&mut self, symbol: Symbol) -> Skeleton {
        // A module that extends another of its name finds this empty skeleton for it.
        if self.0.try_insert(symbol, Skeleton::default()).is_ok()
            && let Some(text) = embedded::source_of(symbol.kind, symbol.name)
            && let Some(file) = Sources::default().add("", text, Origin::Library)
        {
            let program = parse_program(&file, Extensions::all());
            let skeletons = uses::walk(&program, self).expect("no mention of a module fails");
            self.0.extend(skeletons);
        }
        self.0[&symbol].clone()
    }
}
