//! Finds and parses every file of a program.
//!
//! ML Basis files are read depth first, since each says what to read next. The SML files that
//! they name are only queued, and are parsed in parallel at the end. Files enter [`Sources`] in
//! the order in which they are named, so spans do not depend on the number of threads.

mod annotation;
mod cm;
mod entry;
mod generated;
mod inclusion;
mod library_source;
mod parser;
mod paths;
mod store;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flint_ir::{Diagnostic, SourceFile, Sources, Span};
use flint_lex_yacc::{FirstPosition, Generator};
use flint_source::FileKind;
use hashbrown::{HashMap, HashSet};
use la_arena::Idx;
use rayon::prelude::*;

pub use self::annotation::check_annotation;
pub use self::inclusion::used_file;
use self::paths::{PathMap, Target};
pub(crate) use self::store::Store;
use super::ast::{BasisDeclaration, BasisFile, Library, ProgramId, Project};
use super::{Extensions, Parsed, parse_program};
use crate::bundle::Bundle;
use crate::{Input, Options};

/// Loads `input` and all that it names. What the `store` has from an earlier load is used again.
pub(crate) fn load(
    input: Input<'_>,
    options: &Options,
    store: &mut Store,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Project {
    let Some(mut loader) = Loader::new(options, store, sources, diagnostics) else {
        return Project { is_partial: true, ..Project::default() };
    };
    loader.import_roots(input, options.entry_point.as_deref());
    loader.parse_queued();
    loader.include_used_files();
    let project = Project { is_partial: !loader.has_succeeded(), ..loader.project };
    diagnostics.extend(project.programs.values().flat_map(|program| &program.errors).cloned());
    project
}

/// The paths of the files that [`load`] would read, found without reading any SML file.
pub(crate) fn list_files(
    paths: &[PathBuf],
    options: &Options,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Vec<PathBuf>> {
    let mut store = Store::default();
    let mut loader = Loader::new(options, &mut store, sources, diagnostics)?;
    loader.listing = Some(Vec::new());
    loader.import_roots(Input::Files(paths), None);
    let mut listing = loader.listing.take().filter(|_| loader.has_succeeded())?;
    let mut seen = HashSet::new();
    listing.retain(|path| seen.insert(path.clone()));
    Some(listing)
}

pub(crate) fn path_variables(
    options: &Options,
    sources: &mut Sources,
) -> Parsed<Vec<(String, OsString)>> {
    PathMap::new(options, sources).map(PathMap::into_variables)
}

/// Enough for a phrase at the nesting limit, even in a build without optimisation.
const PARSER_STACK_BYTES: usize = 64 << 20;

struct Loader<'run> {
    store: &'run mut Store,
    sources: &'run mut Sources,
    diagnostics: &'run mut Vec<Diagnostic>,
    paths: PathMap,
    default_extensions: Extensions,
    project: Project,
    /// By canonical path. A file that is still being read is `None`.
    basis_files: HashMap<PathBuf, Option<Idx<BasisFile>>>,
    programs: HashMap<(PathBuf, Extensions), ProgramId>,
    /// The starts of the lexers and grammars whose diagnostics have been reported.
    generated: HashSet<Span>,
    /// The files that are being read, outermost first: canonical paths, and paths as shown.
    open: Vec<(PathBuf, PathBuf)>,
    /// The nesting of ML Basis phrases, across files.
    depth: u32,
    /// The programs that have yet to be parsed.
    queued: Vec<(ProgramId, Arc<SourceFile>, Extensions)>,
    /// Every program, with what it is parsed with.
    dialects: Vec<(ProgramId, Extensions)>,
    descriptions: cm::Descriptions,
    /// The paths met so far, if they are all that is wanted.
    listing: Option<Vec<PathBuf>>,
}

impl<'run> Loader<'run> {
    fn new(
        options: &Options,
        store: &'run mut Store,
        sources: &'run mut Sources,
        diagnostics: &'run mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let paths = PathMap::new(options, sources).map_err(|error| diagnostics.push(error)).ok()?;
        if let Err(mistake) =
            options.default_annotations.iter().try_for_each(|text| check_annotation(text))
        {
            diagnostics.push(Diagnostic::error(Span::NONE, mistake));
            return None;
        }
        let mut default_extensions = Extensions::default();
        let texts = options.default_annotations.iter().map(|text| (text.as_str(), Span::NONE));
        let default_annotations =
            annotation::interpret(texts, &mut default_extensions, diagnostics);
        Some(Self {
            store,
            sources,
            diagnostics,
            paths,
            default_extensions,
            project: Project { default_annotations, ..Project::default() },
            basis_files: HashMap::new(),
            programs: HashMap::new(),
            generated: HashSet::new(),
            open: Vec::new(),
            depth: 0,
            queued: Vec::new(),
            dialects: Vec::new(),
            descriptions: cm::Descriptions::default(),
            listing: None,
        })
    }

    fn import_roots(&mut self, input: Input<'_>, entry_point: Option<&str>) {
        let extensions = self.default_extensions;
        let mut roots = Vec::new();
        // A project's own file says what it sees, and any other sees the whole Basis.
        let is_project = |path| {
            matches!(FileKind::of(path), Some(FileKind::Basis | FileKind::CompilationManager))
        };
        if !matches!(input, Input::Files(paths) if paths.iter().all(is_project)) {
            roots.push(BasisDeclaration::Library(Library::Default));
        }
        match input {
            Input::Files(paths) => {
                for path in paths {
                    // A script or a pipe has no extension.
                    let kind = FileKind::of(path).unwrap_or(FileKind::Sml);
                    if kind == FileKind::Grammar {
                        roots.push(BasisDeclaration::Library(Library::Bundled(Bundle::MlYacc)));
                    }
                    let imported = self.file(kind, path, extensions, Span::NONE);
                    roots.extend(self.report(imported));
                }
            }
            Input::Text { name, text } => {
                let added =
                    self.sources.receive(name, text.into(), Span::NONE).map_err(|error| *error);
                let queued = self.report(added).map(|file| self.queue(file, extensions));
                roots.extend(queued.map(BasisDeclaration::Program));
            }
        }
        if let Some(call) = entry_point.map(|name| self.entry_point(name)) {
            roots.extend(self.report(call));
        }
        self.project.root = roots.into();
    }

    fn has_succeeded(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn report<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(error)).ok()
    }

    /// Loads the file that the innermost open ML Basis file calls `written`.
    fn import(
        &mut self,
        written: &OsStr,
        extensions: Extensions,
        span: Span,
    ) -> Parsed<BasisDeclaration> {
        let (_, importer) = self.open.last().expect("only an open file imports");
        let path = match self.paths.resolve(written, importer, span)? {
            Target::BuiltIn(declaration) => return Ok(declaration),
            Target::File(path) => path,
        };
        let Some(kind) = FileKind::of(&path) else {
            let message = format!("cannot tell what kind of file `{}` is", written.display());
            return Err(Diagnostic::error(span, message).with_note(
                "names must end in `.mlb`, `.cm`, `.sml`, `.sig`, `.fun`, `.ML`, `.lex` or `.grm`",
            ));
        };
        self.file(kind, &path, extensions, span)
    }

    fn file(
        &mut self,
        kind: FileKind,
        path: &Path,
        extensions: Extensions,
        span: Span,
    ) -> Parsed<BasisDeclaration> {
        let help = match kind {
            FileKind::Sml => return self.program(path, extensions, span),
            FileKind::Basis => return self.basis_file(path, span),
            FileKind::Grammar => return self.generated(Generator::Yacc, path, extensions, span),
            FileKind::Lexer => {
                return self.generated(Generator::Lex(FirstPosition::Zero), path, extensions, span);
            }
            FileKind::CompilationManager => return self.description(path, span),
            FileKind::Lambda | FileKind::Cps => "name it alone, on the command line",
            FileKind::Header => "name the C files that include it",
            FileKind::C | FileKind::CPlusPlus | FileKind::Assembly | FileKind::Binary => {
                "name it after the SML files, in a command that makes or runs an executable"
            }
        };
        let message = format!("`{}` is {}, not SML", path.display(), kind.description());
        Err(Diagnostic::error(span, message).with_help(help))
    }

    fn basis_file(&mut self, path: &Path, span: Span) -> Parsed<BasisDeclaration> {
        let identity = self.store.identify(path, span)?;
        match self.basis_files.get(&identity) {
            Some(&Some(file)) => return Ok(BasisDeclaration::File(file)),
            Some(None) => return Err(self.cycle("ML Basis", &identity, span)),
            None => {}
        }
        let source = self.read(path, span)?;
        self.listing.iter_mut().for_each(|listing| listing.push(path.to_owned()));
        self.basis_files.insert(identity.clone(), None);
        self.open.push((identity.clone(), path.to_owned()));
        let parsed = parser::parse(&source, self);
        self.open.pop();

        let declarations = self.report(parsed).unwrap_or_default();
        let file = self.project.basis_files.alloc(BasisFile { declarations });
        self.basis_files.insert(identity, Some(file));
        Ok(BasisDeclaration::File(file))
    }

    fn cycle(&self, kind: &str, identity: &Path, span: Span) -> Diagnostic {
        let members = self.open.iter().skip_while(|(open, _)| open != identity);
        let mut names: Vec<_> = members.map(|(_, path)| path.display().to_string()).collect();
        names.push(names[0].clone());
        Diagnostic::error(span, format!("{kind} files form a cycle: {}", names.join(" -> ")))
    }

    fn program(
        &mut self,
        path: &Path,
        extensions: Extensions,
        span: Span,
    ) -> Parsed<BasisDeclaration> {
        if let Some(listing) = &mut self.listing {
            listing.push(path.to_owned());
            return Ok(BasisDeclaration::Program(self.project.programs.alloc(Arc::default())));
        }
        let key = (self.store.identify(path, span)?, extensions);
        if let Some(&program) = self.programs.get(&key) {
            return Ok(BasisDeclaration::Program(program));
        }
        let file = self.read(path, span)?;
        let program = self.queue(file, extensions);
        self.programs.insert(key, program);
        Ok(BasisDeclaration::Program(program))
    }

    fn queue(&mut self, file: Arc<SourceFile>, extensions: Extensions) -> ProgramId {
        let known = self.store.program(&file, extensions);
        let program = self.project.programs.alloc(known.clone().unwrap_or_default());
        self.dialects.push((program, extensions));
        if known.is_none() {
            self.queued.push((program, file, extensions));
        }
        program
    }

    fn read(&mut self, path: &Path, span: Span) -> Parsed<Arc<SourceFile>> {
        self.store.read(path, span, self.sources)
    }

    fn parse_queued(&mut self) {
        let parse =
            |(_, file, extensions): &(_, Arc<SourceFile>, _)| parse_program(file, *extensions);
        // The threads of the current pool say how many to use, but their stacks may be small.
        let pool = (self.queued.len() > 1).then(|| {
            let builder = rayon::ThreadPoolBuilder::new().stack_size(PARSER_STACK_BYTES);
            builder.num_threads(rayon::current_num_threads().min(self.queued.len())).build()
        });
        let results: Vec<_> = match pool {
            Some(Ok(pool)) => pool.install(|| self.queued.par_iter().map(parse).collect()),
            Some(Err(_)) | None => self.queued.iter().map(parse).collect(),
        };
        for ((program, file, extensions), parsed) in self.queued.drain(..).zip(results) {
            self.project.programs[program] = self.store.keep(&file, extensions, parsed);
        }
    }
}
