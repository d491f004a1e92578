//! The files that a program is loaded from, and what has been made of each.
//!
//! A build starts with an empty store. An editor's session keeps one, so that to load the program
//! again reads and parses only the files that have changed, and the others keep their spans.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flint_ir::{Diagnostic, Origin, SourceFile, Sources, Span};
use flint_lex_yacc::Generator;
use hashbrown::{HashMap, HashSet};

use crate::syntax::ast::Program;
use crate::syntax::{Extensions, Parsed};

/// Paths are [identities](Self::identify), and a file is known by the span of its start.
#[derive(Default)]
pub(crate) struct Store {
    /// The texts that stand in for what is on the disk.
    unsaved: HashMap<PathBuf, Vec<u8>>,
    /// Of each path as it is named.
    identities: HashMap<PathBuf, PathBuf>,
    /// The files of the latest load, each with its place in the order of reading.
    files: HashMap<PathBuf, (usize, Arc<SourceFile>)>,
    /// Those of the load before, that the latest has not asked for.
    spare: HashMap<PathBuf, (usize, Arc<SourceFile>)>,
    programs: HashMap<(Span, Extensions), Arc<Program>>,
    generated: HashMap<Span, Generated>,
}

/// The SML made from a lexer or a grammar.
pub(super) struct Generated {
    generator: Generator,
    pub files: Vec<Arc<SourceFile>>,
    pub diagnostics: Vec<Diagnostic>,
}

fn start(file: &SourceFile) -> Span {
    file.span(0..0)
}

impl Store {
    /// Puts `text` in the place of the file at `path`, or with `None` takes it away again. Says
    /// whether the program must be loaded again.
    pub(crate) fn set_text(&mut self, path: &Path, text: Option<Vec<u8>>) -> bool {
        let identity = self.identity(path);
        match text {
            Some(text) => self.unsaved.insert(identity.clone(), text),
            None => {
                self.identities.retain(|_, known| *known != identity);
                self.unsaved.remove(&identity)
            }
        };
        let is_current = self.file(&identity).is_some_and(|file| self.is_current(&identity, file));
        if !is_current {
            self.files.remove(&identity);
        }
        !is_current
    }

    pub(crate) fn unsaved(&self, identity: &Path) -> Option<Vec<u8>> {
        self.unsaved.get(identity).cloned()
    }

    /// Forgets each file that has changed on the disk, and says whether there is any.
    pub(crate) fn reread(&mut self) -> bool {
        self.identities.clear();
        let mut files = std::mem::take(&mut self.files);
        let count = files.len();
        files.retain(|identity, (_, file)| self.is_current(identity, file));
        self.files = files;
        self.files.len() < count
    }

    /// Prepares for another load: frees all that belongs to no current file.
    pub(crate) fn sweep(&mut self, sources: &mut Sources) {
        self.spare = std::mem::take(&mut self.files);
        let mut kept: HashSet<_> = self.spare.values().map(|(_, file)| start(file)).collect();
        self.generated.retain(|file, _| kept.contains(file));
        kept.extend(self.generated.values().flat_map(|it| &it.files).map(|file| start(file)));
        self.programs.retain(|(file, _), _| kept.contains(file));
        sources.retain(|file| file.origin() == Origin::Library || kept.contains(&start(file)));
    }

    /// The files of the latest load, in the order in which they were named.
    pub(crate) fn files(&self) -> Vec<(&Path, &Arc<SourceFile>)> {
        let mut files: Vec<_> = self.files.iter().collect();
        files.sort_unstable_by_key(|(_, (order, _))| order);
        files.into_iter().map(|(path, (_, file))| (&**path, file)).collect()
    }

    pub(crate) fn file(&self, identity: &Path) -> Option<&Arc<SourceFile>> {
        self.files.get(identity).map(|(_, file)| file)
    }

    /// The identity of `file`, if it was read in the latest load.
    pub(crate) fn path_of(&self, file: &SourceFile) -> Option<&Path> {
        let known = self.identities.get(Path::new(file.path())).map(|identity| &**identity);
        let is_it =
            |identity: &&Path| self.file(identity).is_some_and(|it| start(it) == start(file));
        // A name that is not UTF-8 is not the path by which the file is shown.
        known.filter(is_it).or_else(|| self.files.keys().map(|it| &**it).find(is_it))
    }

    /// As [`Self::identify`], for a file that need not exist yet.
    pub(crate) fn identity(&self, path: &Path) -> PathBuf {
        let absolute = || std::path::absolute(path).unwrap_or_else(|_| path.into());
        let in_folder =
            || Some(fs::canonicalize(absolute().parent()?).ok()?.join(path.file_name()?));
        let known = self.identities.get(path).cloned();
        known.or_else(|| fs::canonicalize(path).ok()).or_else(in_folder).unwrap_or_else(absolute)
    }

    /// What tells one file from another, whatever links lead to it. A pipe has only its given name.
    pub(super) fn identify(&mut self, path: &Path, span: Span) -> Parsed<PathBuf> {
        if let Some(identity) = self.identities.get(path) {
            return Ok(identity.clone());
        }
        let identity = fs::canonicalize(path).or_else(|error| match self.identity(path) {
            identity if self.unsaved.contains_key(&identity) || path.exists() => Ok(identity),
            _ => Err(Diagnostic::unreadable(path, &error, span)),
        })?;
        self.identities.insert(path.into(), identity.clone());
        Ok(identity)
    }

    pub(super) fn read(
        &mut self,
        path: &Path,
        span: Span,
        sources: &mut Sources,
    ) -> Parsed<Arc<SourceFile>> {
        let (identity, name) = (self.identify(path, span)?, path.to_string_lossy());
        if let Some(file) = self.file(&identity) {
            return Ok(file.clone());
        }
        let file = match (self.spare.remove(&identity), self.unsaved.get(&identity)) {
            (Some((_, file)), _) if file.path() == name => Ok(file),
            (_, Some(text)) => sources.receive(&name, text.clone(), span),
            (_, None) => sources.read(path, span),
        };
        let file = file.map_err(|error| *error)?;
        self.files.insert(identity, (self.files.len(), file.clone()));
        Ok(file)
    }

    pub(super) fn program(
        &self,
        file: &SourceFile,
        extensions: Extensions,
    ) -> Option<Arc<Program>> {
        self.programs.get(&(start(file), extensions)).cloned()
    }

    pub(super) fn keep(
        &mut self,
        file: &SourceFile,
        extensions: Extensions,
        program: Program,
    ) -> Arc<Program> {
        self.programs.entry((start(file), extensions)).or_insert(program.into()).clone()
    }

    pub(super) fn generated(
        &mut self,
        specification: &SourceFile,
        generator: Generator,
        sources: &mut Sources,
        span: Span,
    ) -> Parsed<&Generated> {
        let key = start(specification);
        if self.generated.get(&key).is_none_or(|known| known.generator != generator) {
            let (made, mut files) = (generator.run(specification), Vec::new());
            for output in made.code {
                let name = [specification.path(), output.suffix].concat();
                files.push(sources.receive(&name, output.text, span).map_err(|error| *error)?);
            }
            self.generated
                .insert(key, Generated { generator, files, diagnostics: made.diagnostics });
        }
        Ok(&self.generated[&key])
    }

    fn is_current(&self, identity: &Path, file: &SourceFile) -> bool {
        match self.unsaved.get(identity) {
            Some(text) => text == file.text(),
            None => fs::read(identity).is_ok_and(|text| text == file.text()),
        }
    }
}
