//! What the editor offers to do at a place: the fixes of its diagnostics, and the commands.

use flint_frontend::service::{NameKind, Symbol};
use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, Range, Uri, WorkspaceEdit};

use super::commands::Order;
use crate::catalogue::is_description;
use crate::diagnostics::convert;
use crate::failure::Answer;
use crate::view::{File, View};
use crate::workspace::Workspace;

/// The commands are on offer everywhere. As actions on the source, they light no bulb.
pub(super) const KINDS: [CodeActionKind; 2] =
    [CodeActionKind::QUICKFIX, CodeActionKind::new("source.optimiser")];

pub(super) fn actions(
    workspace: &mut Workspace,
    params: CodeActionParams,
) -> Answer<Vec<CodeAction>> {
    let CodeActionParams { text_document, range, context, .. } = params;
    let (mut view, file) = workspace.file(&text_document.uri)?;
    let groups =
        [fixes(&mut view, &file, range), orders(&mut view, &file, range, &text_document.uri)];
    let mut all = Vec::new();
    for (kind, group) in KINDS.into_iter().zip(groups) {
        let covers = |wanted: &CodeActionKind| {
            let rest = kind.as_str().strip_prefix(wanted.as_str());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if context.only.as_ref().is_none_or(|wanted| wanted.iter().any(covers)) {
            all.extend(group.into_iter().map(|it| CodeAction { kind: Some(kind.clone()), ..it }));
        }
    }
    Ok(all)
}

/// The fixes of the diagnostics that touch the lines of `range`.
fn fixes(view: &mut View<'_>, file: &File, range: Range) -> Vec<CodeAction> {
    while view.session().analyse_through(&file.path).is_err() {}
    let diagnostics = view.session().diagnostics();
    let action = |diagnostic: &flint_source::Diagnostic| {
        let fix = diagnostic.fix.as_ref()?;
        let place = view.session().place(diagnostic.span).filter(|it| it.path == file.path)?;
        let Range { start, end } = file.text.range(&place.range);
        if end.line < range.start.line || range.end.line < start.line {
            return None;
        }
        let mut edits = Vec::new();
        for (span, text) in &fix.edits {
            edits.push((view.session().place(*span)?, text.clone()));
        }
        Some(CodeAction {
            title: fix.title.clone(),
            diagnostics: Some(vec![convert(view, diagnostic, Some(&place))]),
            edit: Some(WorkspaceEdit::new(view.changes(&edits)?.into_iter().collect())),
            is_preferred: Some(true),
            ..CodeAction::default()
        })
    };
    // One edit may answer several diagnostics, as when a structure lacks several parts.
    let mut merged = Vec::<CodeAction>::new();
    for action in diagnostics.iter().filter_map(action) {
        match merged.iter_mut().find(|it| it.edit == action.edit) {
            Some(same) => same
                .diagnostics
                .get_or_insert_default()
                .extend(action.diagnostics.into_iter().flatten()),
            None => merged.push(action),
        }
    }
    merged
}

fn orders(view: &mut View<'_>, file: &File, range: Range, uri: &Uri) -> Vec<CodeAction> {
    let document = view.editor.document(&file.path).filter(|it| !is_description(&it.path));
    let Some(has_remarks) = document.map(|it| it.remarks.is_some()) else { return Vec::new() };
    let function = function_at(&view.session().symbols(&file.path), file.text.offset(range.start));
    let action = |order: Order| {
        let command = match order {
            Order::ShowRemarks => (!has_remarks).then(|| order.command(uri, None))?,
            Order::HideRemarks => has_remarks.then(|| order.command(uri, None))?,
            Order::List(_) => order.command(uri, Some(function.as_ref()?)),
        };
        let title = command.title.clone();
        Some(CodeAction { title, command: Some(command), ..CodeAction::default() })
    };
    Order::ALL.into_iter().filter_map(action).collect()
}

/// The qualified name of the innermost function whose declaration has this offset.
fn function_at(symbols: &[Symbol], offset: usize) -> Option<String> {
    let around = symbols.iter().filter(|it| (it.extent.start..=it.extent.end).contains(&offset));
    // Those that are joined by `and` may have the same extent.
    let symbol = around.reduce(|one, next| if next.range.start <= offset { next } else { one })?;
    match (symbol.kind, function_at(&symbol.children, offset)) {
        (NameKind::Signature, _) => None,
        (_, Some(inner)) => Some(format!("{}.{inner}", symbol.name)),
        (kind, None) => (kind == NameKind::Function).then(|| symbol.name.clone()),
    }
}
