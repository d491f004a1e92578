//! What a name is, and where else it stands.

use flint_frontend::service::Role;
use lsp_types::{
    GotoDefinitionParams, Hover, HoverContents, HoverParams, Location, MarkupContent, MarkupKind,
    Range, ReferenceParams,
};

use crate::catalogue::{guess_paths, is_description};
use crate::failure::Answer;
use crate::view::{File, View};
use crate::workspace::{Doubt, Workspace};

pub(super) fn hover(workspace: &mut Workspace, params: HoverParams) -> Answer<Option<Hover>> {
    let (mut view, file, offset) = workspace.at(&params.text_document_position_params)?;
    let Some(hover) = view.session().hover(&file.path, offset) else { return Ok(None) };
    let mut code = hover.specification;
    code.extend(hover.instance.map(|ty| format!("\n(* here *) : {ty}")));
    let parts = [("sml", code)].into_iter().chain(hover.comment.map(|text| ("text", text)));
    let (kind, parts): (_, Vec<_>) = match view.editor.reads_markdown() {
        true => (MarkupKind::Markdown, parts.map(|(tag, text)| fenced(tag, &text)).collect()),
        false => (MarkupKind::PlainText, parts.map(|(_, text)| text).collect()),
    };
    let contents = HoverContents::Markup(MarkupContent { kind, value: parts.join("\n\n") });
    Ok(Some(Hover { contents, range: Some(file.text.range(&hover.range)) }))
}

/// Markdown that shows `text` as it is, whatever it has in it.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

pub(super) fn declaration(
    workspace: &mut Workspace,
    params: GotoDefinitionParams,
) -> Answer<Option<Location>> {
    let (mut view, file, offset) = workspace.at(&params.text_document_position_params)?;
    let place = view.session().declaration(&file.path, offset);
    Ok(place.and_then(|place| view.location(&place)))
}

pub(super) fn definition(
    workspace: &mut Workspace,
    params: GotoDefinitionParams,
) -> Answer<Vec<Location>> {
    let (mut view, file, offset) = workspace.at(&params.text_document_position_params)?;
    let places = view.session().definitions(&file.path, offset);
    if places.is_empty() && is_description(&file.path) {
        return Ok(named_files(&view, &file, offset));
    }
    Ok(places.iter().filter_map(|place| view.location(place)).collect())
}

/// The project's files that the path at `offset` in a description can mean.
fn named_files(view: &View<'_>, description: &File, offset: usize) -> Vec<Location> {
    let text = description.text.bytes();
    let start = text[..offset].iter().rposition(u8::is_ascii_whitespace).map_or(0, |at| at + 1);
    let word = text[start..].split(u8::is_ascii_whitespace).next().unwrap_or_default();
    let guesses = guess_paths(&description.path, word);
    let named =
        view.project.files.iter().filter(|path| guesses.iter().any(|it| path.ends_with(it)));
    let mut named: Vec<_> = named.collect();
    named.sort();
    named.into_iter().map(|path| Location::new(view.editor.uri(path), Range::default())).collect()
}

pub(super) fn references(
    workspace: &mut Workspace,
    params: ReferenceParams,
) -> Answer<Vec<Location>> {
    workspace.doubt(Doubt::Disk);
    let (mut view, file, offset) = workspace.at(&params.text_document_position)?;
    let mut found = view.session().references(&file.path, offset);
    found.retain(|&(_, role)| params.context.include_declaration || role == Role::Use);
    Ok(found.iter().filter_map(|(place, _)| view.location(place)).collect())
}
