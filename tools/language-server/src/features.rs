//! The requests about a program: which there are, and who answers each.

mod actions;
pub(crate) mod commands;
mod completion;
mod decoration;
mod navigation;
mod rename;
mod symbols;

use lsp_server::ErrorCode;
use lsp_types::request::{
    CodeActionRequest, Completion, DocumentSymbolRequest, GotoDeclaration, GotoDefinition,
    HoverRequest, InlayHintRequest, PrepareRenameRequest, References, Rename, Request as _,
    SemanticTokensFullRequest, SemanticTokensRangeRequest, WorkspaceSymbolRequest,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::editor::Editor;
use crate::failure::{Answer, failure, malformed};
use crate::text::Encoding;
use crate::transport::Outbox;
use crate::workspace::Workspace;

pub(crate) fn capabilities(editor: &Editor) -> Value {
    let incremental = lsp_types::TextDocumentSyncKind::INCREMENTAL;
    json!({
        "positionEncoding": if editor.encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
        "textDocumentSync": { "openClose": true, "change": incremental, "save": true },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        "hoverProvider": true,
        "declarationProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "completionProvider": { "triggerCharacters": [".", "#"] },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "semanticTokensProvider": { "legend": decoration::legend(), "full": true, "range": true },
        "inlayHintProvider": true,
        "codeActionProvider": { "codeActionKinds": actions::KINDS },
        "executeCommandProvider": { "commands": commands::Order::ALL.map(commands::Order::name) },
    })
}

pub(crate) fn answer(
    workspace: &mut Workspace,
    method: &str,
    params: Value,
    outbox: &mut Outbox,
) -> Answer<Value> {
    let call = Call { workspace, params };
    match method {
        HoverRequest::METHOD => call.to(navigation::hover),
        GotoDeclaration::METHOD => call.to(navigation::declaration),
        GotoDefinition::METHOD => call.to(navigation::definition),
        References::METHOD => call.to(navigation::references),
        PrepareRenameRequest::METHOD => call.to(rename::prepare),
        Rename::METHOD => call.to(|workspace, params| rename::rename(workspace, params, outbox)),
        Completion::METHOD => call.to(completion::complete),
        DocumentSymbolRequest::METHOD => call.to(symbols::in_document),
        WorkspaceSymbolRequest::METHOD => call.to(symbols::in_workspace),
        SemanticTokensFullRequest::METHOD => call.to(decoration::all_tokens),
        SemanticTokensRangeRequest::METHOD => call.to(decoration::tokens_in_range),
        InlayHintRequest::METHOD => call.to(decoration::hints),
        CodeActionRequest::METHOD => call.to(actions::actions),
        _ => Err(failure(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    }
}

pub(crate) fn parameters<P: DeserializeOwned>(params: Value) -> Answer<P> {
    serde_json::from_value(params).map_err(|error| malformed(format!("bad parameters: {error}")))
}

struct Call<'a> {
    workspace: &'a mut Workspace,
    params: Value,
}

impl Call<'_> {
    fn to<P: DeserializeOwned, R: Serialize>(
        self,
        handler: impl FnOnce(&mut Workspace, P) -> Answer<R>,
    ) -> Answer<Value> {
        handler(self.workspace, parameters(self.params)?).map(|result| json!(result))
    }
}
