//! The front end as a service: a program that can be edited, and asked what its names mean.
//!
//! ```
//! use flint_frontend::{Options, service::Session};
//!
//! let path = "unsaved.sml".as_ref();
//! let mut session = Session::new(vec!["unsaved.sml".into()], Options::default());
//! session.set_text(path, "fun twice x = (x, x)  val pair = twice 1".into());
//!
//! let hover = session.hover(path, 35).unwrap();
//! assert_eq!(hover.specification, "val twice : 'a -> 'a * 'a");
//! assert_eq!(hover.instance.unwrap(), "int -> int * int");
//! assert_eq!(session.definitions(path, 35)[0].range, 4..9);
//! ```
//!
//! A [`Session`] has the elaborator of a build, and keeps its state before each file. An edit goes
//! back to the file that has changed, and nothing is done again until something is asked. A
//! question elaborates only as far as it must: to the end of its file, or for
//! [references](Session::references) and [renaming](Session::rename) to the end of the program.
//!
//! A later file can settle a type that the value restriction left open, and can use what seemed
//! unused. So answers may sharpen until [`Session::analyse`] has run. They are then those of a new
//! session, whatever edits and questions came before.
//!
//! Positions are byte offsets into a file's [text](Session::text). A path may be relative, or lead
//! through links. Those in answers are canonical, apart from the library's, such as
//! `<basis>/list.sml`, and those of the SML that is generated from a lexer or a grammar.

mod answers;
mod completion;
mod listings;
mod names;
mod navigation;
mod rename;
pub(crate) mod text;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use flint_ir::{Diagnostic, Origin, SourceFile, Sources, Span};
use flint_source::FileKind;

use crate::elaborate::{Elaborator, Goal, Occurrence, Step, plan};
use crate::syntax::{self, Store};
use crate::{Input, Options};

pub use answers::*;
pub use flint_source::Fix;

/// A program that is being edited.
///
/// It stays on the thread that made it, which should be [a deep one](flint_ir::on_deep_stack):
/// elaboration recurses on nesting. After a panic in any method, make a new one.
pub struct Session {
    roots: Vec<PathBuf>,
    store: Store,
    /// It has a checkpoint for each of the `steps` that it has taken.
    elaborator: Elaborator,
    steps: Vec<Step>,
    /// Those of finding and parsing the files.
    diagnostics: Vec<Diagnostic>,
    is_partial: bool,
    /// Whether a file has changed since the program was loaded.
    is_stale: bool,
    interrupter: Interrupter,
}

/// Stops a session's analysis from another thread.
#[derive(Clone, Debug, Default)]
pub struct Interrupter(Arc<AtomicBool>);

/// An analysis has been stopped. The files that it had finished need not be done again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupted;

impl From<Arc<AtomicBool>> for Interrupter {
    /// One that a signal's handler can raise.
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}

impl Interrupter {
    /// Stops the [analysis](Session::analyse) that is running, at its next declaration, or else the
    /// next one that has work to do. Questions are not stopped.
    pub fn interrupt(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Session {
    /// A session for the program that [`Input::Files`] makes of `roots`. Nothing is read yet.
    pub fn new(roots: Vec<PathBuf>, options: Options) -> Self {
        let elaborator = Elaborator::new(options, Goal::Check, Sources::default()).with_record();
        let (store, steps, diagnostics, is_partial, interrupter) = Default::default();
        Self {
            roots,
            store,
            elaborator,
            steps,
            diagnostics,
            is_partial,
            is_stale: true,
            interrupter,
        }
    }

    /// The same session, which heeds `interrupter`. Several sessions may share one.
    #[must_use]
    pub fn with_interrupter(self, interrupter: Interrupter) -> Self {
        Self { interrupter, ..self }
    }

    /// Puts `text` in the place of the file at `path`, which may be of any kind and need not exist.
    pub fn set_text(&mut self, path: &Path, text: Vec<u8>) {
        self.is_stale |= self.store.set_text(path, Some(text));
    }

    /// Goes back to what the disk has at `path`, or notes that this has changed.
    pub fn revert(&mut self, path: &Path) {
        self.is_stale |= self.store.set_text(path, None);
    }

    /// Looks for changes to all the files on the disk, and says whether the program has changed.
    /// Otherwise each is read only once.
    pub fn reread(&mut self) -> bool {
        let has_new_text = self.store.reread();
        self.is_stale = true;
        // A missing file may have appeared, or a path may lead somewhere else.
        let has_new_plan = self.load();
        has_new_text || has_new_plan
    }

    /// Elaborates the program up to the end of the file at `path`, or all of it if that is no SML
    /// file of the program.
    ///
    /// # Errors
    ///
    /// If the session's [`Interrupter`] has been used.
    pub fn analyse_through(&mut self, path: &Path) -> Result<(), Interrupted> {
        let end = self.steps_through(path);
        self.advance(end, Some(self.interrupter.clone()))
    }

    /// Elaborates the whole program.
    ///
    /// # Errors
    ///
    /// If the session's [`Interrupter`] has been used.
    pub fn analyse(&mut self) -> Result<(), Interrupted> {
        self.load();
        self.advance(self.steps.len(), Some(self.interrupter.clone()))
    }

    /// The errors of every file's syntax, and the other diagnostics of the files that have been
    /// analysed since the last edit before them. Their spans are good until the next edit.
    ///
    /// If an ML Basis or CM file has an error there are only the former, as in a build. Questions
    /// are still answered, about as much of the program as could be found.
    pub fn diagnostics(&mut self) -> Vec<Diagnostic> {
        self.load();
        let later = if self.is_partial { &[] } else { self.elaborator.diagnostics() };
        [&self.diagnostics, later].concat()
    }

    /// Whether some of the program's files could not be found, so that only the errors of finding
    /// and parsing them are [reported](Self::diagnostics).
    pub fn is_partial(&mut self) -> bool {
        self.load();
        self.is_partial
    }

    /// What the spans of [diagnostics](Self::diagnostics) refer to.
    pub fn sources(&self) -> &Sources {
        &self.elaborator.sources
    }

    /// The file and the bytes of a span, unless it is [nowhere](Span::NONE).
    pub fn place(&self, span: Span) -> Option<Place> {
        let file = self.sources().file(span)?;
        let path = self.store.path_of(file).unwrap_or(file.path().as_ref());
        Some(Place { path: path.into(), range: file.range(span) })
    }

    /// The program's own files, of all kinds, in the order in which they are named.
    pub fn files(&mut self) -> Vec<PathBuf> {
        self.load();
        self.store.files().into_iter().map(|(path, _)| path.into()).collect()
    }

    /// The members of CM files that no export needs. As in a build they are not elaborated, so no
    /// answer takes them into account, not even a [renaming](Self::rename).
    pub fn unneeded_files(&mut self) -> Vec<PathBuf> {
        self.load();
        let elaborated = self.steps.iter().filter_map(|step| self.sources().file(step.source()?));
        let names: BTreeSet<_> = elaborated.map(SourceFile::path).collect();
        let is_needed = |path: &Path, name: &str| match FileKind::of(path) {
            Some(FileKind::Basis | FileKind::CompilationManager) => true,
            Some(FileKind::Sml) => names.contains(name),
            // What is generated from a file has its name and a suffix.
            _ => names.range(name..).next().is_some_and(|it| it.starts_with(name)),
        };
        let files = self.store.files().into_iter();
        let unneeded = files.filter(|(path, file)| !is_needed(path, file.path()));
        unneeded.map(|(path, _)| path.into()).collect()
    }

    /// The text of one of the program's files, or of any other that an answer has named.
    pub fn text(&mut self, path: &Path) -> Option<&[u8]> {
        self.load();
        self.file(path).map(SourceFile::text)
    }

    /// Says whether the steps or the errors of loading have changed.
    fn load(&mut self) -> bool {
        if !std::mem::take(&mut self.is_stale) {
            return false;
        }
        let options = self.elaborator.options().clone();
        let (input, sources) = (Input::Files(&self.roots), &mut self.elaborator.sources);
        self.store.sweep(sources);
        let earlier = std::mem::take(&mut self.diagnostics);
        let project =
            syntax::load(input, &options, &mut self.store, sources, &mut self.diagnostics);
        let steps = plan(&project);
        let common = steps.iter().zip(&self.steps).take_while(|(new, old)| new == old).count();
        self.elaborator.roll_back(common);
        let has_changed = common < steps.len().max(self.steps.len()) || earlier != self.diagnostics;
        (self.steps, self.is_partial) = (steps, project.is_partial);
        has_changed
    }

    /// Takes the steps before `end`.
    fn advance(&mut self, end: usize, interrupter: Option<Interrupter>) -> Result<(), Interrupted> {
        self.elaborator.interrupter.clone_from(&interrupter);
        let outcome = (self.elaborator.depth()..end).try_for_each(|next| {
            self.elaborator.step_after_checkpoint(&self.steps[next]);
            if interrupter.as_ref().is_some_and(|it| it.0.swap(false, Ordering::Relaxed)) {
                self.elaborator.roll_back(next);
                return Err(Interrupted);
            }
            Ok(())
        });
        self.elaborator.interrupter = None;
        outcome
    }

    /// How many steps it takes to know about the file at `path`.
    fn steps_through(&mut self, path: &Path) -> usize {
        self.load();
        let whole = self.file(path).map(whole);
        let last = self.steps.iter().rposition(|step| whole.is_some() && step.source() == whole);
        last.map_or(self.steps.len(), |last| last + 1)
    }

    /// Elaborates the file at `path`, and gives the span of all of it.
    fn reach(&mut self, path: &Path) -> Option<Span> {
        let end = self.steps_through(path);
        let file = self.file(path).map(whole)?;
        self.advance(end, None).ok().map(|()| file)
    }

    fn reach_end(&mut self) {
        self.load();
        self.advance(self.steps.len(), None).expect("there is no interrupter");
    }

    fn file(&self, path: &Path) -> Option<&SourceFile> {
        let own = self.store.file(&self.store.identity(path)).map(Arc::as_ref);
        let is_in_use = |file: &&SourceFile| {
            file.origin() == Origin::Library
                || self.steps.iter().any(|it| it.source() == Some(whole(file)))
        };
        own.or_else(|| {
            self.sources().files().filter(|it| Path::new(it.path()) == path).find(is_in_use)
        })
    }

    /// The occurrences in `file`, in order and each once. A punned field is its variable.
    fn occurrences_in(&self, file: Span) -> Vec<&Occurrence> {
        let all = self.elaborator.record().occurrences.iter();
        let mut own: Vec<_> = all.filter(|it| covers(file, it.span)).collect();
        own.sort_by_key(|it| (it.span, it.is_label()));
        own.dedup_by_key(|it| it.span);
        own
    }

    /// The name that has the byte at `offset`, or else the one that ends there.
    fn occurrence_at(&mut self, path: &Path, offset: usize) -> Option<Occurrence> {
        let file = self.reach(path)?;
        let point = point(file, offset)?;
        let around =
            self.elaborator.record().occurrences.iter().filter(|it| covers(it.span, point));
        around.min_by_key(|it| (it.span.end == point.end, it.is_label())).cloned()
    }
}

fn whole(file: &SourceFile) -> Span {
    file.span(0..file.text().len())
}

pub(crate) fn covers(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The empty span at `offset` in `file`, unless that is past its end.
fn point(file: Span, offset: usize) -> Option<Span> {
    let at = file.start.checked_add(offset.try_into().ok()?).filter(|&at| at <= file.end)?;
    Some(Span::new(at, at))
}
