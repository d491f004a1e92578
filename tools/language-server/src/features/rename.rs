//! Renames in every program that has a file which would change.
//!
//! A session proves that its own program keeps its meaning. A library may also be in others, such as
//! its tests. Each of those renames the same occurrence, and they must agree on the files they share.
//!
//! What might use the name and cannot be checked is an [obstacle](Obstacle), and stops the rename.
//! But a project that is built from ML Basis files often keeps CM files for SML/NJ, which only that
//! can build. Those earn a warning.

use std::collections::HashSet;
use std::ops::Range as Bytes;
use std::path::{Path, PathBuf};

use flint_frontend::service::{NameKind, Place, Refusal, Session, Symbol};
use lsp_types::{
    MessageType, Range, RenameParams, TextDocumentPositionParams, TextEdit, Uri, WorkspaceEdit,
};

use crate::catalogue::{Program, Tier, is_description};
use crate::failure::{Answer, refusal};
use crate::transport::Outbox;
use crate::view::View;
use crate::workspace::{Doubt, Workspace};

const NOT_WHOLE: &str = "errors keep some files from being found, and those may use this name";

pub(super) fn prepare(
    workspace: &mut Workspace,
    params: TextDocumentPositionParams,
) -> Answer<Option<Range>> {
    let (mut view, file, offset) = workspace.at(&params)?;
    require_whole(&mut view)?;
    view.session().renaming(&file.path, offset).map_err(refusal)?;
    Ok(view.session().mention(&file.path, offset).map(|mention| file.text.range(&mention.range)))
}

pub(super) fn rename(
    workspace: &mut Workspace,
    params: RenameParams,
    outbox: &mut Outbox,
) -> Answer<WorkspaceEdit> {
    // Edits for a file that has changed on the disk would damage it.
    workspace.doubt(Doubt::Disk);
    let (mut view, file, offset) = workspace.at(&params.text_document_position)?;
    require_whole(&mut view)?;
    // The trial undoes the analysis.
    view.project.is_checked = false;
    let new = &params.new_name;
    let is_local = is_local(view.session(), &file.path, offset);
    let mention = view.session().mention(&file.path, offset);
    let old = mention.and_then(|it| file.text.bytes().get(it.range)).unwrap_or_default();
    let edits = view.session().rename(&file.path, offset, new).map_err(refusal)?;
    let own = view.project.root.clone();
    let start = Place { path: file.path.clone(), range: offset..offset };
    let mut done = vec![Renaming::new(&mut view, Some(start), edits)?];

    let mut obstacles = spread(workspace, &mut done, new)?;
    if !is_local {
        obstacles.extend(unneeded_users(workspace, &done, old));
        done.iter().try_for_each(|it| require_same_entry_point(workspace, it, old, new))?;
    }
    let is_basis = is_description(&own) && Tier::of(&own) == Tier::Basis;
    let is_twin = |root: &Path| is_basis && Tier::of(root) == Tier::CompilationManager;
    if let Some(Obstacle { root, reason }) = obstacles.iter().find(|it| !is_twin(&it.root)) {
        return Err(refusal(blame(root, reason)));
    }
    for Obstacle { root, reason } in &obstacles {
        let message = format!("the rename may be incomplete: {}", blame(root, reason));
        outbox.show(MessageType::WARNING, message);
    }
    Ok(WorkspaceEdit::new(done.into_iter().flat_map(|renaming| renaming.changes).collect()))
}

/// Why it is not known what the program at `root` needs.
struct Obstacle {
    root: PathBuf,
    reason: String,
}

fn blame(root: &Path, reason: &str) -> String {
    format!("in `{}`, {reason}", root.display())
}

fn require_whole(view: &mut View<'_>) -> Answer<()> {
    match view.session().is_partial() {
        true => Err(refusal(blame(&view.project.root, NOT_WHOLE))),
        false => Ok(()),
    }
}

/// Adds the renaming of every other program that has a file which changes.
fn spread(workspace: &mut Workspace, done: &mut Vec<Renaming>, new: &str) -> Answer<Vec<Obstacle>> {
    let (mut others, mut obstacles) = (workspace.programs(), Vec::new());
    others.retain(|program| program.root != done[0].root);
    while let Some(index) = others.iter().position(|other| is_affected(other, done)) {
        let other = others.remove(index);
        let obstacle = |reason| Obstacle { root: other.root.clone(), reason };
        let mut view = workspace.load(&other.root);
        if view.session().is_partial() {
            obstacles.push(obstacle(NOT_WHOLE.to_owned()));
            continue;
        }
        view.project.is_checked = false;
        let attempt = |(place, _): &(Place, String)| {
            (place.clone(), view.session().rename(&place.path, place.range.start, new))
        };
        let is_decisive = |(_, outcome): &(Place, _)| *outcome != Err(Refusal::NothingToRename);
        let outcome = shared(done, &other.files).map(attempt).find(is_decisive);
        let renaming = match outcome {
            // It does not elaborate the occurrences, but may have members that it does not need.
            None => Renaming::new(&mut view, None, Vec::new())?,
            Some((start, Ok(edits))) => Renaming::new(&mut view, Some(start), edits)?,
            Some((_, Err(reason @ (Refusal::HasErrors | Refusal::Generated(_))))) => {
                obstacles.push(obstacle(reason.to_string()));
                continue;
            }
            Some((_, Err(reason))) => return Err(refusal(blame(&other.root, &reason.to_string()))),
        };
        let agrees = |it: &Renaming| it.edits_in(&renaming.files).eq(renaming.edits_in(&it.files));
        if renaming.start.is_some() && !done.iter().filter(|it| it.start.is_some()).all(agrees) {
            let reason = "the files that are shared would have to change in another way";
            return Err(refusal(blame(&other.root, reason)));
        }
        done.push(renaming);
    }
    Ok(obstacles)
}

/// A broken program may also get at a changed file through a description that it cannot find.
fn is_affected(program: &Program, done: &[Renaming]) -> bool {
    let mut changed = done.iter().flat_map(|it| &it.edits).map(|(place, _)| &place.path);
    let mut descriptions = done.iter().flat_map(|it| &it.files).filter(|it| is_description(it));
    changed.any(|path| program.files.contains(path) || program.may_lack(path))
        || descriptions.any(|path| program.may_lack(path))
}

/// The members of CM files that have the word `name`, and that no program elaborates.
fn unneeded_users(workspace: &mut Workspace, done: &[Renaming], name: &[u8]) -> Vec<Obstacle> {
    let is_elaborated = |path: &PathBuf| done.iter().any(|it| it.files.contains(path));
    let obstacle = |Renaming { root, unneeded, .. }: &Renaming| {
        let mut view = workspace.load(root);
        let mut unseen = unneeded.iter().filter(|path| !is_elaborated(path));
        let user =
            unseen.find(|path| view.session().text(path).is_some_and(|it| has_word(it, name)))?;
        let reason = format!(
            "`{}` may use this name, but no export needs it, so it is not checked",
            user.display()
        );
        Some(Obstacle { root: root.clone(), reason })
    };
    done.iter().filter_map(obstacle).collect()
}

fn has_word(text: &[u8], name: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || b"_'".contains(byte);
    match name.first() {
        Some(first) if !is_letter(first) => text.windows(name.len()).any(|it| it == name),
        _ => text.split(|byte| !is_letter(byte)).any(|word| word == name),
    }
}

/// Whether the name at `offset` is bound inside an expression, where no other file can see it.
fn is_local(session: &mut Session, path: &Path, offset: usize) -> bool {
    fn has_inner(symbols: &[Symbol], range: &Bytes<usize>, is_inner: bool) -> bool {
        symbols.iter().any(|it| {
            let is_value = matches!(it.kind, NameKind::Function | NameKind::Variable);
            (is_inner && it.range == *range) || has_inner(&it.children, range, is_inner || is_value)
        })
    }
    let declaration = session.declaration(path, offset).filter(|it| it.path == path);
    session.mention(path, offset).is_some_and(|it| it.kind == NameKind::Parameter)
        || declaration.is_some_and(|it| has_inner(&session.symbols(path), &it.range, false))
}

/// The setting `main` is a use that no edit can change. A program need not have that function.
fn require_same_entry_point(
    workspace: &Workspace,
    renaming: &Renaming,
    old: &[u8],
    new: &str,
) -> Answer<()> {
    let is_involved = |main: &&String| main.split('.').any(|it| it.as_bytes() == old || it == new);
    let main = workspace.settings.main.as_ref().filter(is_involved);
    let (Some(main), Some(start)) = (main, &renaming.start) else { return Ok(()) };
    let mut options = workspace.settings.options.clone();
    options.entry_point = Some(main.clone());
    match workspace.session(&renaming.root, options).rename(&start.path, start.range.start, new) {
        Ok(_) | Err(Refusal::HasErrors) => Ok(()),
        Err(_) => {
            Err(refusal(format!("this would change what the setting `main`, `{main}`, names")))
        }
    }
}

/// What one program needs.
struct Renaming {
    root: PathBuf,
    /// An occurrence of the name, unless the program elaborates none.
    start: Option<Place>,
    /// Those that it elaborates, and its descriptions.
    files: HashSet<PathBuf>,
    unneeded: Vec<PathBuf>,
    edits: Vec<(Place, String)>,
    changes: Vec<(Uri, Vec<TextEdit>)>,
}

impl Renaming {
    fn new(view: &mut View<'_>, start: Option<Place>, edits: Vec<(Place, String)>) -> Answer<Self> {
        let changes = view.changes(&edits).ok_or_else(|| refusal(Refusal::BuiltIn))?;
        let (unneeded, mut files) = (view.session().unneeded_files(), view.project.files.clone());
        unneeded.iter().for_each(|path| _ = files.remove(path));
        Ok(Self { root: view.project.root.clone(), start, files, unneeded, edits, changes })
    }

    fn edits_in<'a>(
        &'a self,
        files: &'a HashSet<PathBuf>,
    ) -> impl Iterator<Item = &'a (Place, String)> {
        self.edits.iter().filter(|(place, _)| files.contains(&place.path))
    }
}

fn shared<'a>(
    done: &'a [Renaming],
    files: &'a HashSet<PathBuf>,
) -> impl Iterator<Item = &'a (Place, String)> {
    done.iter().flat_map(|renaming| renaming.edits_in(files))
}
