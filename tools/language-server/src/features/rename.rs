//! Renames in every program that has a file which would change.
//!
//! A session proves that its own program keeps its meaning. A library may also be in others, such as
//! its tests. Each of those renames the same occurrence, and they must agree on the files they share.

use std::collections::HashSet;
use std::path::PathBuf;

use flint_frontend::service::{Place, Refusal};
use lsp_types::{Range, RenameParams, TextDocumentPositionParams, TextEdit, Uri, WorkspaceEdit};

use crate::catalogue::Tier;
use crate::failure::{Answer, refusal};
use crate::view::View;
use crate::workspace::{Doubt, Workspace};

pub(super) fn prepare(
    workspace: &mut Workspace,
    params: TextDocumentPositionParams,
) -> Answer<Option<Range>> {
    let (mut view, file, offset) = workspace.at(&params)?;
    view.session().renaming(&file.path, offset).map_err(refusal)?;
    Ok(view.session().mention(&file.path, offset).map(|mention| file.text.range(&mention.range)))
}

pub(super) fn rename(workspace: &mut Workspace, params: RenameParams) -> Answer<WorkspaceEdit> {
    // Edits for a file that has changed on the disk would damage it.
    workspace.doubt(Doubt::Disk);
    let (mut view, file, offset) = workspace.at(&params.text_document_position)?;
    let edits = view.session().rename(&file.path, offset, &params.new_name).map_err(refusal)?;
    let mut done = vec![Renaming::new(&mut view, edits)?];

    let own = view.project.root.clone();
    let mut others = workspace.programs(Tier::of(&own));
    others.retain(|program| program.root != own);
    while let Some(index) = others.iter().position(|it| shared(&done, &it.files).next().is_some()) {
        let other = others.remove(index);
        let blame = |reason: &str| refusal(format!("in `{}`, {reason}", other.root.display()));
        // It is loaded only for this.
        workspace.doubt(Doubt::Membership);
        let mut view = workspace.load(&other.root);
        let attempt = |(place, _): &(Place, String)| {
            view.session().rename(&place.path, place.range.start, &params.new_name)
        };
        let is_decisive = |outcome: &_| *outcome != Err(Refusal::NothingToRename);
        let Some(edits) = shared(&done, &other.files).map(attempt).find(is_decisive) else {
            continue;
        };
        let renaming = Renaming::new(&mut view, edits.map_err(|it| blame(&it.to_string()))?)?;
        if !done.iter().all(|it| it.edits_in(&renaming.files).eq(renaming.edits_in(&it.files))) {
            return Err(blame("the files that are shared would have to change in another way"));
        }
        done.push(renaming);
    }
    Ok(WorkspaceEdit::new(done.into_iter().flat_map(|renaming| renaming.changes).collect()))
}

/// What one program needs.
struct Renaming {
    files: HashSet<PathBuf>,
    edits: Vec<(Place, String)>,
    changes: Vec<(Uri, Vec<TextEdit>)>,
}

impl Renaming {
    fn new(view: &mut View<'_>, edits: Vec<(Place, String)>) -> Answer<Self> {
        let changes = view.changes(&edits).ok_or_else(|| refusal(Refusal::BuiltIn))?;
        Ok(Self { files: view.project.files.clone(), edits, changes })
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
