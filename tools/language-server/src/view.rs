//! One project as the editor sees it, for the length of one request.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use flint_frontend::service::{Place, Session};
use lsp_types::{Location, TextEdit, Uri};

use crate::editor::Editor;
use crate::exports::Original;
use crate::text::Text;
use crate::workspace::Project;

pub(crate) struct View<'a> {
    pub project: &'a mut Project,
    pub editor: &'a mut Editor,
    /// The files that answers have named so far.
    known: HashMap<PathBuf, (Uri, Text)>,
}

/// A file, by the name that its session has for it.
pub(crate) struct File {
    pub path: PathBuf,
    pub text: Text,
}

impl<'a> View<'a> {
    pub(crate) fn new(project: &'a mut Project, editor: &'a mut Editor) -> Self {
        Self { project, editor, known: HashMap::new() }
    }

    pub(crate) fn session(&mut self) -> &mut Session {
        &mut self.project.session
    }

    pub(crate) fn text(&mut self, path: &Path) -> Option<Text> {
        match self.editor.document(path) {
            Some(document) => Some(document.text.clone()),
            None => {
                Some(Text::on_disk(self.project.session.text(path)?.into(), self.editor.encoding))
            }
        }
    }

    /// Where the editor can find `place`. A file that is built in or generated is exported for it.
    pub(crate) fn location(&mut self, place: &Place) -> Option<Location> {
        let Place { path, range } = place;
        if !self.known.contains_key(path) {
            let (text, mut real) = (self.text(path)?, path.clone());
            if !self.project.files.contains(path) {
                let original = Original { project: self.project.root.clone(), path: real };
                real = self.editor.exports.source(original, text.bytes()).ok()?;
            }
            self.known.insert(path.clone(), (self.editor.uri(&real), text));
        }
        let (uri, text) = &self.known[path];
        Some(Location::new(uri.clone(), text.range(range)))
    }

    /// The edits of each file, unless one is not the user's own. Those of a file are adjacent.
    pub(crate) fn changes(
        &mut self,
        edits: &[(Place, String)],
    ) -> Option<Vec<(Uri, Vec<TextEdit>)>> {
        let change = |edits: &[(Place, String)]| {
            let path = &edits[0].0.path;
            let text = self.text(path).filter(|_| self.project.files.contains(path))?;
            let edit = |(place, new): &(Place, String)| {
                TextEdit::new(text.range(&place.range), new.clone())
            };
            Some((self.editor.uri(path), edits.iter().map(edit).collect()))
        };
        edits.chunk_by(|(one, _), (next, _)| one.path == next.path).map(change).collect()
    }
}
