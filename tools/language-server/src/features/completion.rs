//! The names that could be written at a place.

use flint_frontend::service::{Completion, NameKind};
use lsp_types::{CompletionItem, CompletionItemKind, CompletionParams, TextEdit};

use crate::failure::Answer;
use crate::workspace::Workspace;

pub(super) fn complete(
    workspace: &mut Workspace,
    params: CompletionParams,
) -> Answer<Vec<CompletionItem>> {
    let (mut view, file, offset) = workspace.at(&params.text_document_position)?;
    let found = view.session().completions(&file.path, offset);
    let range = file.text.range(&found.range);
    let item = |(index, completion): (usize, Completion)| CompletionItem {
        kind: Some(item_kind(completion.kind)),
        detail: completion.ty,
        sort_text: Some(format!("{index:06}")),
        text_edit: Some(TextEdit::new(range, completion.name.clone()).into()),
        label: completion.name,
        ..CompletionItem::default()
    };
    Ok(found.names.into_iter().enumerate().map(item).collect())
}

fn item_kind(kind: NameKind) -> CompletionItemKind {
    match kind {
        NameKind::Function => CompletionItemKind::FUNCTION,
        NameKind::Constructor | NameKind::Exception => CompletionItemKind::CONSTRUCTOR,
        NameKind::Field => CompletionItemKind::FIELD,
        NameKind::Type => CompletionItemKind::STRUCT,
        NameKind::TypeVariable => CompletionItemKind::TYPE_PARAMETER,
        NameKind::Structure | NameKind::Basis => CompletionItemKind::MODULE,
        NameKind::Signature => CompletionItemKind::INTERFACE,
        NameKind::Functor => CompletionItemKind::CLASS,
        _ => CompletionItemKind::VARIABLE,
    }
}
