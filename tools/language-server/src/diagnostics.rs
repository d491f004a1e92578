//! Checks what has changed, the edited file first, and tells the editor what is new.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use flint_frontend::service::Place;
use flint_source::Span;
use lsp_types::notification::PublishDiagnostics;
use lsp_types::request::{InlayHintRefreshRequest, SemanticTokensRefresh};
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Range,
    Uri,
};

use crate::editor::{Document, canonical};
use crate::exports::is_exported;
use crate::transport::Outbox;
use crate::view::View;
use crate::workspace::Workspace;

/// What the editor shows.
#[derive(Default)]
pub(crate) struct Publisher {
    shown: BTreeMap<PathBuf, (Uri, Vec<Diagnostic>)>,
}

impl Publisher {
    /// Takes one step, which a message may cut short. Says whether there was one to take.
    pub(crate) fn advance(&mut self, workspace: &mut Workspace, outbox: &mut Outbox) -> bool {
        workspace.arrange();
        let mut documents = workspace.editor.documents.iter().enumerate();
        let is_due = |(_, it): &(usize, &Document)| !it.is_checked && it.project.is_some();
        if let Some((index, Document { path, project: Some(root), .. })) = documents.rfind(is_due) {
            let (path, root) = (path.clone(), root.clone());
            let mut view = workspace.load(&root);
            if view.session().analyse_through(&path).is_ok() {
                let found = gather(&mut view, |other| other == path).remove(&path);
                view.project.diagnostics.insert(path.clone(), found.unwrap_or_default());
                workspace.editor.documents[index].is_checked = true;
                self.publish(&path, current(workspace, &path), workspace, outbox);
            }
        } else if let Some(project) = workspace.projects.values_mut().find(|it| !it.is_checked) {
            if project.session.analyse().is_ok() {
                project.files = project.session.files().into_iter().collect();
                let mut view = View::new(project, &mut workspace.editor);
                view.project.diagnostics = gather(&mut view, |_| true);
                view.project.is_checked = true;
                self.update(workspace, outbox);
                ask_for_refresh(workspace, outbox);
            }
        } else {
            self.update(workspace, outbox);
            return false;
        }
        true
    }

    /// Publishes the diagnostics of each file for which they differ from those that are shown.
    fn update(&mut self, workspace: &Workspace, outbox: &mut Outbox) {
        let found = workspace.projects.values().flat_map(|project| project.diagnostics.keys());
        let open = workspace.editor.documents.iter().map(|document| &document.path);
        let paths: BTreeSet<_> = found.chain(open).chain(self.shown.keys()).cloned().collect();
        for path in paths {
            let diagnostics = current(workspace, &path);
            if self.shown.get(&path).map_or(&[][..], |(_, shown)| shown) != diagnostics {
                self.publish(&path, diagnostics, workspace, outbox);
            }
        }
    }

    fn publish(
        &mut self,
        path: &Path,
        diagnostics: Vec<Diagnostic>,
        workspace: &Workspace,
        outbox: &mut Outbox,
    ) {
        let mut send = |uri, diagnostics, version| {
            let params = PublishDiagnosticsParams::new(uri, diagnostics, version);
            outbox.notify::<PublishDiagnostics>(params);
        };
        let uri = workspace.editor.uri(path);
        if let Some((old, _)) = self.shown.remove(path).filter(|(old, _)| *old != uri) {
            send(old, Vec::new(), None);
        }
        if !diagnostics.is_empty() {
            self.shown.insert(path.into(), (uri.clone(), diagnostics.clone()));
        }
        send(uri, diagnostics, workspace.editor.document(path).map(|document| document.version));
    }
}

/// An edit of one file changes the types and the kinds of names in others.
fn ask_for_refresh(workspace: &Workspace, outbox: &mut Outbox) {
    if workspace.editor.can("/workspace/semanticTokens/refreshSupport") {
        outbox.ask::<SemanticTokensRefresh>(());
    }
    if workspace.editor.can("/workspace/inlayHint/refreshSupport") {
        outbox.ask::<InlayHintRefreshRequest>(());
    }
}

/// An open file has the diagnostics of its own project, and any other those of all that include it.
fn current(workspace: &Workspace, path: &Path) -> Vec<Diagnostic> {
    if is_exported(path) {
        return Vec::new();
    }
    let (document, mut all) = (workspace.editor.document(path), Vec::new());
    for (root, project) in &workspace.projects {
        if document.is_none_or(|document| document.project.as_ref() == Some(root)) {
            let found = project.diagnostics.get(path).into_iter().flatten();
            let new: Vec<_> = found.filter(|it| !all.contains(*it)).cloned().collect();
            all.extend(new);
        }
    }
    all.extend(document.and_then(|document| document.remarks.clone()).unwrap_or_default());
    all
}

/// The session's diagnostics for the files that are wanted.
fn gather(
    view: &mut View<'_>,
    is_wanted: impl Fn(&Path) -> bool,
) -> BTreeMap<PathBuf, Vec<Diagnostic>> {
    let (all, mut found) = (view.session().diagnostics(), BTreeMap::<_, Vec<_>>::new());
    for diagnostic in &all {
        let place = anchor(view, diagnostic.span);
        let path = place.as_ref().map_or(&view.project.root, |place| &place.path).clone();
        if is_wanted(&path) {
            found.entry(path).or_default().push(convert(view, diagnostic, place.as_ref()));
        }
    }
    // Silence would be taken for success.
    if let Some(cause) = all.iter().find(|it| it.is_error())
        && view.session().is_partial()
    {
        let (root, reason) = (&view.project.root, located(view, cause));
        let message = format!("types are not checked, since the project is not whole: {reason}");
        let note = plain(Range::default(), DiagnosticSeverity::WARNING, message);
        for Document { path, project, .. } in &view.editor.documents {
            if project.as_ref() == Some(root) && is_wanted(path) {
                found.entry(path.clone()).or_insert_with(|| vec![note.clone()]);
            }
        }
    }
    found
}

/// Where `span` is in the project's own files. Generated code leads back to its lexer or grammar.
fn anchor(view: &mut View<'_>, span: Span) -> Option<Place> {
    let place = view.session().place(span)?;
    if view.project.files.contains(&place.path) {
        return Some(place);
    }
    let origin = view.session().sources().locate(span)?;
    let (path, line, column) = (canonical(origin.path.as_ref()), origin.line, origin.column);
    let text = view.text(&path).filter(|_| view.project.files.contains(&path))?;
    let start = text.offset_of(line, column);
    Some(Place { path, range: start..text.line_end(start).min(start + place.range.len()) })
}

/// The headline, after the place as the compiler would give it.
fn located(view: &View<'_>, diagnostic: &flint_source::Diagnostic) -> String {
    let place = view.project.session.sources().locate(diagnostic.span);
    place.map_or(String::new(), |place| format!("{place}: ")) + &diagnostic.message
}

/// A diagnostic without a `place` is for the top of the project's root.
pub(crate) fn convert(
    view: &mut View<'_>,
    diagnostic: &flint_source::Diagnostic,
    place: Option<&Place>,
) -> Diagnostic {
    let range = place.and_then(|place| view.location(place)).map(|location| location.range);
    let headline = range.map_or_else(|| located(view, diagnostic), |_| diagnostic.message.clone());
    let (mut lines, mut related) = (vec![headline], Vec::new());
    for (span, caption) in diagnostic.labels.iter().filter(|(_, caption)| !caption.is_empty()) {
        let elsewhere = view.session().place(*span).filter(|_| *span != diagnostic.span);
        let message = caption.clone();
        match elsewhere.and_then(|place| view.location(&place)) {
            Some(location) => related.push(DiagnosticRelatedInformation { location, message }),
            None => lines.push(message),
        }
    }
    lines.extend(diagnostic.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    let severity = match diagnostic.is_error() {
        true => DiagnosticSeverity::ERROR,
        false => DiagnosticSeverity::WARNING,
    };
    Diagnostic {
        related_information: (!related.is_empty()).then_some(related),
        ..plain(range.unwrap_or_default(), severity, lines.join("\n"))
    }
}

pub(crate) fn plain(range: Range, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    Diagnostic::new(range, Some(severity), None, Some("flintc".into()), message, None, None)
}
