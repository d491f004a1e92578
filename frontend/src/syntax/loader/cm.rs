//! The descriptions of SML/NJ's Compilation Manager.
//!
//! A description lists its members in any order, and each sees the modules of all the others. This
//! file works out who defines each module that a group sees and exports. [`order`] then follows
//! the sources' uses of modules from the exports, and says the result in the terms of ML Basis
//! files, so the elaborator knows nothing of CM.

mod anchors;
mod condition;
mod description;
mod exports;
mod order;
mod tokens;
mod uses;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flint_ir::{Diagnostic, Name, SourceFile, Span};
use flint_lex_yacc::{FirstPosition, Generator};
use flint_source::FileKind;
use hashbrown::{HashMap, HashSet};
use la_arena::{Arena, Idx};

use self::anchors::Anchors;
use self::description::{Description, Guarded, Member};
use super::paths::Target;
use super::{Loader, generated};
use crate::syntax::ast::{Annotation, BasisDeclaration, Library, ModuleKind, ProgramId};
use crate::syntax::{Extensions, NESTING_LIMIT, Parsed, embedded, too_deep};

/// All that has been read from descriptions.
#[derive(Default)]
pub(super) struct Descriptions {
    /// By canonical path. A description that is still being read is `None`.
    known: HashMap<PathBuf, Option<Idx<Group>>>,
    groups: Arena<Group>,
    units: Arena<Unit>,
    progress: order::Progress,
}

/// A description, whether it says `Group` or `Library`.
#[derive(Default)]
struct Group {
    is_library: bool,
    /// What its own sources define. These hide the imports, from all but the defining source.
    defined: Modules,
    imported: Modules,
    exported: Modules,
    scripts: Vec<Script>,
    /// The anchors as they were bound when it was read.
    anchors: Anchors,
    /// The anchors whose values decide what files it and its members name.
    free_anchors: BTreeSet<OsString>,
}

/// What a group runs whether or not its exports need it.
#[derive(Clone, Copy)]
enum Script {
    /// A source that defines no module.
    Source(Idx<Unit>),
    /// The scripts of a subgroup.
    Group(Idx<Group>),
}

/// A source file, as a member of a group.
struct Unit {
    program: ProgramId,
    group: Idx<Group>,
    file: Arc<SourceFile>,
    annotations: Box<[Annotation]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Symbol {
    kind: ModuleKind,
    name: Name,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Provider {
    Source(Idx<Unit>, Span),
    BuiltIn(Library),
}

type Modules = BTreeMap<Symbol, Provider>;

/// What a member turned out to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Source { is_local: bool },
    Group,
    Library,
}

impl Loader<'_> {
    /// The declaration that runs what the exports of a description need, and binds the exports.
    pub(super) fn description(&mut self, path: &Path, span: Span) -> Parsed<BasisDeclaration> {
        // Which files are members can depend on what the sources define.
        let listing = self.listing.take();
        let earlier = self.sources.paths_read().count();
        let group = self.group(path, &Anchors::default(), span);
        self.listing = listing.map(|mut listing| {
            listing.extend(self.sources.paths_read().skip(earlier).map(Into::into));
            listing
        });
        let group = group?;
        if !self.has_succeeded() {
            return Ok(BasisDeclaration::Open(Box::default()));
        }
        order::link(group, &mut self.descriptions, &mut self.project)
    }

    fn group(&mut self, path: &Path, anchors: &Anchors, span: Span) -> Parsed<Idx<Group>> {
        let identity = self.store.identify(path, span)?;
        match self.descriptions.known.get(&identity) {
            Some(&Some(id)) => {
                let Group { anchors: earlier, free_anchors, .. } = &self.descriptions.groups[id];
                return match free_anchors.iter().find(|it| !anchors.agree(earlier, it, &self.paths))
                {
                    Some(anchor) => Err(anchors::clash(path, anchor, span)),
                    None => Ok(id),
                };
            }
            Some(None) => return Err(self.cycle("CM", &identity, span)),
            None if self.open.len() >= NESTING_LIMIT as usize => return Err(too_deep(span)),
            None => {}
        }
        let file = self.read(path, span)?;
        let description = self.report(Description::parse(&file)).unwrap_or_default();
        let id = self.descriptions.groups.alloc(Group::default());
        self.descriptions.known.insert(identity.clone(), None);
        self.open.push((identity.clone(), path.to_owned()));
        let group = Group {
            is_library: description.is_library,
            anchors: anchors.clone(),
            ..Group::default()
        };
        let (members, places, unparsed, seen) = Default::default();
        let reader = Reader { loader: self, path, id, group, members, places, unparsed, seen };
        self.descriptions.groups[id] = reader.read(&description);
        self.open.pop();
        self.descriptions.known.insert(identity, Some(id));
        Ok(id)
    }
}

/// Makes a group of a description.
struct Reader<'a, 'run> {
    loader: &'a mut Loader<'run>,
    path: &'a Path,
    id: Idx<Group>,
    group: Group,
    /// What each member exports.
    members: Vec<(Class, Modules)>,
    /// Where each file first is in `members`.
    places: HashMap<PathBuf, usize>,
    /// The sources whose modules are not yet known, with their places in `members`. They wait so
    /// that they can be parsed in parallel.
    unparsed: Vec<(usize, Idx<Unit>)>,
    /// The canonical paths of the sources.
    seen: HashSet<PathBuf>,
}

impl Reader<'_, '_> {
    fn read(mut self, description: &Description) -> Group {
        self.each(&description.members, &mut Self::member);
        self.learn_definitions();
        // The Basis is there even if it is not listed, as it was in the first versions of CM.
        for (symbol, provider) in built_in(anchors::BASES[0]) {
            self.group.imported.entry(symbol).or_insert(provider);
        }
        // After an error some exports would be missing, which would only be an echo of it.
        if self.loader.has_succeeded() {
            self.group.exported = self.exports(&description.exports);
        }
        self.group
    }

    /// Visits the items whose conditions hold, in order, and reports the errors.
    fn each<T>(
        &mut self,
        items: &[Guarded<T>],
        visit: &mut dyn FnMut(&mut Self, &T) -> Parsed<()>,
    ) {
        for item in items {
            let outcome = match item {
                Guarded::Item(item) => visit(self, item),
                Guarded::Error(message, span) => Err(Diagnostic::error(*span, message)),
                Guarded::If(condition, yes, no) => (condition.value(&mut |it| self.is_defined(it)))
                    .map(|value| self.each(if value == 0 { no } else { yes }, visit)),
            };
            self.loader.report(outcome);
        }
    }

    fn is_defined(&mut self, symbol: Symbol) -> bool {
        self.learn_definitions();
        self.group.provider(symbol).is_some()
    }

    fn member(&mut self, member: &Member) -> Parsed<()> {
        let span = member.path.span;
        let path = match self.resolve(&member.path)? {
            Target::File(path) => path,
            Target::BuiltIn(library) => {
                return self.import(Class::Library, built_in(library));
            }
        };
        let (files, annotations) = match kind_of(member, &path)? {
            FileKind::CompilationManager => {
                let id = self.subgroup(member, &path)?;
                let group = &self.loader.descriptions.groups[id];
                let class = if group.is_library { Class::Library } else { Class::Group };
                self.group.scripts.extend((class == Class::Group).then_some(Script::Group(id)));
                self.places.entry(path).or_insert(self.members.len());
                return self.import(class, group.exported.clone());
            }
            _ if !self.seen.insert(self.loader.store.identify(&path, span)?) => return Ok(()),
            FileKind::Lexer => {
                let files =
                    self.loader.generate(Generator::Lex(FirstPosition::Two), &path, span)?;
                (files, &generated::ANNOTATIONS[..])
            }
            FileKind::Grammar => {
                (self.loader.generate(Generator::Yacc, &path, span)?, &generated::ANNOTATIONS[..])
            }
            _ => (vec![self.loader.read(&path, span)?], &[][..]),
        };
        for file in files {
            let extensions = self.loader.default_extensions | Extensions::SML_NJ;
            let program = self.loader.queue(file.clone(), extensions);
            let unit = Unit { program, group: self.id, file, annotations: annotations.into() };
            self.unparsed.push((self.members.len(), self.loader.descriptions.units.alloc(unit)));
        }
        self.places.insert(path, self.members.len());
        self.members.push((Class::Source { is_local: member.is_local }, Modules::new()));
        Ok(())
    }

    fn resolve(&mut self, path: &tokens::Word) -> Parsed<Target<Library>> {
        self.group.free_anchors.extend(anchors::anchor_of(path));
        self.group.anchors.resolve(path, self.path, &self.loader.paths)
    }

    fn subgroup(&mut self, member: &Member, path: &Path) -> Parsed<Idx<Group>> {
        let anchors = self.group.anchors.with(&member.bindings, self.path, &self.loader.paths);
        let id = self.loader.group(path, &anchors, member.path.span)?;
        for anchor in &self.loader.descriptions.groups[id].free_anchors {
            let binding = member.bindings.iter().rfind(|(bound, _)| bound.text == *anchor);
            self.group.free_anchors.extend(match binding {
                Some((_, value)) => anchors::anchor_of(value),
                None => Some(anchor.clone()),
            });
        }
        Ok(id)
    }

    fn import(&mut self, class: Class, modules: Modules) -> Parsed<()> {
        for (&symbol, &provider) in &modules {
            define(&mut self.group.imported, symbol, provider)?;
        }
        self.members.push((class, modules));
        Ok(())
    }

    fn learn_definitions(&mut self) {
        self.loader.parse_queued();
        for (member, unit) in std::mem::take(&mut self.unparsed) {
            let program =
                &self.loader.project.programs[self.loader.descriptions.units[unit].program];
            let definitions = uses::definitions(program);
            self.group.scripts.extend(definitions.is_empty().then_some(Script::Source(unit)));
            for (symbol, span) in definitions {
                let provider = Provider::Source(unit, span);
                self.members[member].1.insert(symbol, provider);
                let outcome = define(&mut self.group.defined, symbol, provider);
                self.loader.report(outcome);
            }
        }
    }
}

impl Group {
    fn provider(&self, symbol: Symbol) -> Option<Provider> {
        self.defined.get(&symbol).or_else(|| self.imported.get(&symbol)).copied()
    }
}

/// Adds a module. The built-in libraries overlap, and have more than a project may expect of them,
/// so they give way to its sources and to each other.
fn define(modules: &mut Modules, symbol: Symbol, provider: Provider) -> Parsed<()> {
    let known = modules.entry(symbol).or_insert(provider);
    match (*known, provider) {
        (Provider::Source(first, earlier), Provider::Source(second, span)) if first != second => {
            return Err(Diagnostic::error(
                span,
                format!("two members of one group define {symbol}"),
            )
            .with_label(earlier, "it is also defined here"));
        }
        (Provider::BuiltIn(_), Provider::Source(..)) => *known = provider,
        _ => {}
    }
    Ok(())
}

fn built_in(library: Library) -> Modules {
    let provided = |(kind, name)| (Symbol { kind, name }, Provider::BuiltIn(library));
    let companions = anchors::companions(library).iter().flat_map(|&it| built_in(it));
    // That library also has MLton's extensions, which no description exports.
    let is_wanted = |&(_, name): &(_, Name)| library != anchors::SML90 || name.as_str() == "SML90";
    companions.chain(embedded::modules(library).filter(is_wanted).map(provided)).collect()
}

/// What a member is, by its class or else by its extension.
fn kind_of(member: &Member, path: &Path) -> Parsed<FileKind> {
    use FileKind::{CompilationManager, Grammar, Lexer, Sml};
    const KNOWN: &str = "the classes are `sml`, `cm`, `ml-lex` and `ml-yacc`";
    let Some(class) = &member.class else {
        return match (FileKind::of(path), path.extension().and_then(|it| it.to_str())) {
            (Some(kind @ (Sml | CompilationManager | Lexer | Grammar)), _) => Ok(kind),
            (_, Some("l")) => Ok(Lexer),
            (_, Some("y")) => Ok(Grammar),
            _ => {
                let message = format!("`{}` is of no class that is supported", path.display());
                Err(Diagnostic::error(member.path.span, message).with_note(KNOWN))
            }
        };
    };
    match &*class.text.to_ascii_lowercase().to_string_lossy() {
        "sml" => Ok(Sml),
        "cm" | "cmfile" => Ok(CompilationManager),
        "mllex" | "ml-lex" => Ok(Lexer),
        "mlyacc" | "ml-yacc" => Ok(Grammar),
        other => {
            Err(Diagnostic::error(class.span, format!("the CM tool `{other}` is not supported"))
                .with_note(KNOWN))
        }
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{} {}`", self.kind.keyword(), self.name)
    }
}
