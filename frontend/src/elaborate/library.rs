//! The Basis Library and the [bundled libraries](Bundle), elaborated on demand.
//!
//! Their sources are embedded in the compiler, with an index of the modules that each file declares
//! (see `build.rs`). A file is parsed and elaborated when one of those is first looked up, so a
//! small program pays for very little of the library. Every file of the Basis sees the same
//! environment: the top level, the primitive types, and all its other files. A bundle sees that,
//! what the other bundles export, and its own files.

use std::sync::Arc;

use flint_ir::{Diagnostic, Name, Origin, SourceFile, Span};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::binding::Binding;
use super::environment::{Namespace, Status, TypeEntry, ValueEntry};
use super::lookup::Reference;
use super::scope::{Event, Layer, Mark};
use super::{Context, Elaborator, initial};
use crate::bundle::Bundle;
use crate::journal::{Journal, JournalMap};
use crate::syntax::embedded::{FILES, File};
use crate::syntax::shelves::Shelves;
use crate::syntax::{self, Extensions, ast};
use crate::typed::{Declaration, Exception, ExpressionId};
use crate::{DefaultTypes, ExceptionTrace};

static PRELUDE: File = File {
    path: "basis/prelude.sml",
    text: include_bytes!("../../basis/prelude.sml"),
    exports: &[],
};
static ALIASES: &str = include_str!("../../basis/top-level.txt");

type Bindings = HashMap<(Namespace, Name), Binding>;

/// The files that declare one module, by their place in [`FILES`].
type Declarers = SmallVec<[(usize, Shelves); 1]>;

pub(super) struct Library {
    /// What the files that have been elaborated declare, each after those that it needs.
    pub declarations: Vec<Declaration>,
    /// The initial basis, the prelude, and the aliases that have been looked up.
    top_level: JournalMap<(Namespace, Name), Binding>,
    /// The other top-level values and types, each with the structure and the name that it has there.
    aliases: HashMap<(Namespace, Name), (Name, Name)>,
    index: HashMap<(Namespace, Name), Declarers>,
    /// Of the files that have been asked for.
    states: JournalMap<usize, State>,
    /// By path. A file that is elaborated again has the same spans.
    sources: HashMap<&'static str, Arc<SourceFile>>,
}

enum State {
    InProgress,
    Elaborated(Bindings),
}

impl Library {
    pub(super) fn new(defaults: DefaultTypes) -> Self {
        let mut index: HashMap<_, SmallVec<_>> = HashMap::new();
        for (number, file) in FILES.iter().enumerate() {
            let Some(shelf) = Shelves::of(file.path, defaults) else { continue };
            for &(kind, name) in file.exports {
                index.entry((kind.into(), Name::new(name))).or_default().push((number, shelf));
            }
        }
        let lines =
            ALIASES.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let aliases =
            lines.map(|line| parse_alias(line).expect("top-level.txt is well formed")).collect();
        let (declarations, top_level, states, sources) = Default::default();
        Self { declarations, top_level, aliases, index, states, sources }
    }

    pub(super) fn journals(&mut self) -> [&mut dyn Journal; 3] {
        [&mut self.declarations, &mut self.top_level, &mut self.states]
    }

    pub(super) fn has(&self, shelves: Shelves, namespace: Namespace, name: Name) -> bool {
        let key = (namespace, name);
        match namespace {
            Namespace::Structure | Namespace::Signature | Namespace::Functor => {
                self.file(shelves, key).is_some()
            }
            _ if !shelves.shows(namespace, name) => false,
            _ if self.top_level.contains_key(&key) => true,
            Namespace::Type
                if shelves.contains(Shelves::INTERNAL)
                    && initial::primitive_type(name).is_some() =>
            {
                true
            }
            Namespace::Value | Namespace::Type => self.aliases.contains_key(&key),
            Namespace::Basis | Namespace::Fixity => false,
        }
    }

    pub(super) fn top_level(&self, namespace: Namespace, name: Name) -> Option<&Binding> {
        self.top_level.get(&(namespace, name))
    }

    /// The meaning of `name`, if it has already been elaborated.
    pub(super) fn ready(
        &self,
        shelves: Shelves,
        namespace: Namespace,
        name: Name,
    ) -> Option<&Binding> {
        let key = (namespace, name);
        match self.file(shelves, key).and_then(|file| self.states.get(&file)) {
            Some(State::Elaborated(bindings)) => bindings.get(&key),
            _ => self.top_level.get(&key),
        }
    }

    /// Whether `name` is a top-level name for part of a structure that has been elaborated.
    pub(super) fn is_ready_alias(&self, namespace: Namespace, name: Name) -> bool {
        self.aliases.get(&(namespace, name)).is_some_and(|&(structure, _)| {
            self.ready(Shelves::all(), Namespace::Structure, structure).is_some()
        })
    }

    /// All that has been elaborated and that a program can name, in no order.
    pub(super) fn public_bindings(&self) -> impl Iterator<Item = (Name, &Binding)> {
        let is_public = |file: usize| !Shelves::is_internal(FILES[file].path);
        let files = self.states.iter().filter_map(move |(&file, state)| match state {
            State::Elaborated(bindings) if is_public(file) => Some(bindings),
            _ => None,
        });
        files.flatten().chain(self.top_level.iter()).map(|(&(_, name), binding)| (name, binding))
    }

    /// The names on `shelves`, sorted.
    pub(super) fn names(&self, shelves: Shelves, namespace: Namespace) -> Vec<Name> {
        let keys = self.top_level.keys().chain(self.aliases.keys()).chain(self.index.keys());
        let visible = keys.filter(|key| key.0 == namespace && self.has(shelves, namespace, key.1));
        let mut names: Vec<_> = visible.map(|key| key.1).collect();
        names.sort_unstable();
        names
    }

    /// The built-in ML Basis file under `$(SML_LIB)` that would bring `name` into scope.
    pub(super) fn basis_file_for(&self, namespace: Namespace, name: Name) -> Option<&'static str> {
        let files = [
            (ast::Library::Basis, "basis/basis.mlb"),
            (ast::Library::Mlton, "basis/mlton.mlb"),
            (ast::Library::SmlNj, "basis/sml-nj.mlb"),
            (ast::Library::Unsafe, "basis/unsafe.mlb"),
            (ast::Library::ForkJoin, "basis/fork-join.mlb"),
            (ast::Library::Mpl, "basis/mpl.mlb"),
            (ast::Library::CTypes, "basis/c-types.mlb"),
        ];
        files
            .into_iter()
            .chain(Bundle::ALL.map(|bundle| (ast::Library::Bundled(bundle), bundle.basis_file())))
            .find(|&(library, _)| self.has(library.into(), namespace, name))
            .map(|file| file.1)
    }

    /// A bundle's module comes before one of the same name in the Basis.
    fn file(&self, shelves: Shelves, key: (Namespace, Name)) -> Option<usize> {
        let visible = self.index.get(&key)?.iter().filter(|&&(_, shelf)| shelves.contains(shelf));
        visible.min_by_key(|&&(_, shelf)| Shelves::all().contains(shelf)).map(|&(file, _)| file)
    }
}

/// What `basis-none.mlb` has: the types and values without which the language makes no sense.
const BARE_NAMES: [(Namespace, &str); 3] = [
    (Namespace::Type, "array bool char exn int list real ref string substring unit vector word"),
    (Namespace::Value, "true false nil :: ref Bind Match Overflow = <>"),
    (Namespace::Fixity, "="),
];

impl Shelves {
    /// Whether `name` is in scope, if the top level has it.
    pub(super) fn shows(self, namespace: Namespace, name: Name) -> bool {
        let lists = |&(kind, names): &(Namespace, &str)| {
            kind == namespace && names.split(' ').any(|listed| listed == name.as_str())
        };
        self.contains(Self::TOP_LEVEL)
            || self.contains(Self::INFIXES) && namespace == Namespace::Fixity
            || self.contains(Self::BARE) && BARE_NAMES.iter().any(lists)
    }
}

/// Reads `val print = TextIO.print`.
fn parse_alias(line: &str) -> Option<((Namespace, Name), (Name, Name))> {
    let [keyword, name, "=", path] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let namespace = if keyword == "type" { Namespace::Type } else { Namespace::Value };
    let (structure, component) = path.split_once('.')?;
    Some(((namespace, name.into()), (structure.into(), component.into())))
}

impl Elaborator {
    /// Makes the initial basis, and elaborates the prelude.
    pub(super) fn load_top_level(&mut self) {
        self.types.enter_library();
        let initial = self.initial_basis();
        self.types.leave_library();
        for (name, binding) in initial {
            self.library.top_level.insert((binding.namespace(), name), binding);
        }
        for (key, binding) in self.elaborate_file(&PRELUDE) {
            self.library.top_level.insert(key, binding);
        }
    }

    /// The meaning of a name that the library [has](Library::has).
    pub(super) fn fetch(
        &mut self,
        shelves: Shelves,
        namespace: Namespace,
        name: Name,
    ) -> Option<Binding> {
        let key = (namespace, name);
        if let Some(file) = self.library.file(shelves, key) {
            self.load_file(file);
        } else if !self.library.top_level.contains_key(&key) {
            return match self.library.aliases.get(&key) {
                Some(&(structure, component)) => {
                    let binding = match self.library_component(
                        structure,
                        namespace,
                        component,
                        Span::NONE,
                    )? {
                        Binding::Value(entry) => {
                            Binding::Value(ValueEntry { status: Status::Variable, ..entry })
                        }
                        other => other,
                    };
                    self.library.top_level.insert(key, binding.clone());
                    Some(binding)
                }
                None => {
                    let function = self.primitive_function(initial::primitive_type(name)?);
                    Some(Binding::Type(TypeEntry::abbreviation(function, Span::NONE)))
                }
            };
        }
        self.library.ready(shelves, namespace, name).cloned()
    }

    /// A use of `structure.name` from the library, whatever the user has in scope.
    pub(super) fn library_value(
        &mut self,
        structure: &str,
        name: &str,
        span: Span,
    ) -> ExpressionId {
        match self.library_component(structure.into(), Namespace::Value, name.into(), span) {
            Some(Binding::Value(entry)) => self.value_expression(entry, span),
            _ => self.error_expression(span),
        }
    }

    /// Has uncaught exceptions show their arguments, if any has one that its message leaves out.
    pub(super) fn show_exception_arguments(&mut self) {
        let has_message = |it: &Exception| {
            self.sources.is_library(it.span) && ["Fail", "Io", "SysErr"].contains(&it.name.as_str())
        };
        let is_wanted =
            self.tree.exceptions.values().any(|it| it.argument.is_some() && !has_message(it));
        if is_wanted && self.options.exception_trace != ExceptionTrace::Off {
            self.fetch(Shelves::all(), Namespace::Structure, "ExceptionArgument".into());
        }
    }

    /// Elaborates every file, and looks up every alias and every module of the index.
    #[cfg(test)]
    pub(super) fn load_whole_library(&mut self) {
        for namespace in [
            Namespace::Structure,
            Namespace::Signature,
            Namespace::Functor,
            Namespace::Value,
            Namespace::Type,
        ] {
            for name in self.library.names(Shelves::all(), namespace) {
                if self.fetch(Shelves::all(), namespace, name).is_none() {
                    self.error(
                        Span::NONE,
                        format!("the Basis lacks the {} `{name}`", namespace.noun()),
                    );
                }
            }
        }
        let bundled = (0..FILES.len()).filter(|&file| Bundle::holding(FILES[file].path).is_some());
        bundled.for_each(|file| self.load_file(file));
    }

    pub(super) fn library_component(
        &mut self,
        structure: Name,
        namespace: Namespace,
        name: Name,
        span: Span,
    ) -> Option<Binding> {
        let Some(Binding::Structure(entry)) =
            self.fetch(Shelves::all(), Namespace::Structure, structure)
        else {
            self.error(span, format!("the Basis Library has no `{structure}.{name}`"));
            return None;
        };
        self.look_up_inside(
            &entry.structure,
            &[structure],
            namespace,
            Reference { qualifiers: &[], name, span },
        )
    }

    fn load_file(&mut self, file: usize) {
        match self.library.states.get(&file) {
            Some(State::Elaborated(_)) => {}
            Some(State::InProgress) => {
                let message = format!("the library file `{}` depends on itself", FILES[file].path);
                self.report(Diagnostic::error(Span::NONE, message));
            }
            None => {
                self.library.states.insert(file, State::InProgress);
                let bindings = self.elaborate_file(&FILES[file]);
                self.library.states.insert(file, State::Elaborated(bindings));
            }
        }
    }

    fn library_source(&mut self, file: &'static File) -> Option<Arc<SourceFile>> {
        if !self.library.sources.contains_key(file.path) {
            let (root, path) = file.path.split_once('/').expect("every file is in a folder");
            let source =
                self.sources.add(format!("<{root}>/{path}"), file.text, Origin::Library)?;
            self.library.sources.insert(file.path, source);
        }
        self.library.sources.get(file.path).cloned()
    }

    fn elaborate_file(&mut self, file: &'static File) -> Bindings {
        let Some(source) = self.library_source(file) else {
            self.error(Span::NONE, "the program's files take more than 4 GiB, the limit");
            return Bindings::new();
        };
        let program = syntax::parse_program(&source, Extensions::all());
        program.errors.iter().for_each(|error| self.report(error.clone()));

        let outer = std::mem::replace(
            &mut self.context,
            Context { is_library: true, ..Context::default() },
        );
        self.types.enter_library();
        self.context.scope.open(Layer::Library(Shelves::all()), &mut self.types);
        if let Some(bundle) = Bundle::holding(file.path) {
            self.context.scope.open(Layer::Library(Shelves::seen_by(bundle)), &mut self.types);
        }
        self.program(&program, 0..program.groups.len());
        self.types.leave_library();
        let Context { mut scope, output, .. } = std::mem::replace(&mut self.context, outer);

        self.library.declarations.extend(output);
        let binding = |event| match event {
            Event::Bind(name, binding) => Some(((binding.namespace(), name), binding)),
            Event::Open(_) => None,
        };
        scope.take(Mark::default()).into_iter().filter_map(binding).collect()
    }
}
