//! The outline of a file, and the search for a declaration by its name.

#![expect(deprecated, reason = "a symbol cannot be made without its field `deprecated`")]

use std::collections::BTreeMap;
use std::path::PathBuf;

use flint_frontend::service::{NameKind, Symbol};
use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, Location, SymbolInformation,
    SymbolKind, Uri, WorkspaceSymbolParams,
};

use crate::catalogue::{Tier, is_description};
use crate::failure::Answer;
use crate::text::Text;
use crate::workspace::Workspace;

/// A search stops at the file that takes it past this many. The editor asks again for each letter.
const ENOUGH: usize = 256;

pub(super) fn in_document(
    workspace: &mut Workspace,
    params: DocumentSymbolParams,
) -> Answer<DocumentSymbolResponse> {
    let uri = params.text_document.uri;
    let (mut view, file) = workspace.file(&uri)?;
    let symbols = view.session().symbols(&file.path);
    Ok(match view.editor.can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        true => DocumentSymbolResponse::Nested(nested(symbols, &file.text)),
        false => DocumentSymbolResponse::Flat(flat(&symbols, "", &uri, &file.text)),
    })
}

pub(super) fn in_workspace(
    workspace: &mut Workspace,
    params: WorkspaceSymbolParams,
) -> Answer<Vec<SymbolInformation>> {
    workspace.arrange();
    if workspace.projects.is_empty() {
        let mut tiers = Tier::ALL.into_iter().map(|tier| workspace.saved_programs(tier));
        let largest = tiers.find_map(|all| all.into_iter().max_by_key(|it| it.files.len()));
        largest.into_iter().for_each(|program| _ = workspace.load(&program.root));
    }
    let mut roots = BTreeMap::<PathBuf, PathBuf>::new();
    for project in workspace.projects.values() {
        let sources = project.files.iter().filter(|path| !is_description(path));
        roots.extend(sources.map(|path| (path.clone(), project.root.clone())));
    }
    let query = params.query.to_ascii_lowercase();
    let has_query =
        |text: &[u8]| String::from_utf8_lossy(text).to_ascii_lowercase().contains(&query);
    let mut found = Vec::new();
    for (path, root) in roots {
        let mut view = workspace.load(&root);
        if let Some(text) = view.text(&path).filter(|text| has_query(text.bytes())) {
            let all = flat(&view.session().symbols(&path), "", &view.editor.uri(&path), &text);
            found.extend(all.into_iter().filter(|symbol| has_query(symbol.name.as_bytes())));
        }
        if found.len() > ENOUGH {
            break;
        }
    }
    found.sort_by_key(|symbol| symbol.name.len());
    Ok(found)
}

fn nested(symbols: Vec<Symbol>, text: &Text) -> Vec<DocumentSymbol> {
    let convert = |symbol: Symbol| DocumentSymbol {
        name: symbol.name,
        detail: None,
        kind: symbol_kind(symbol.kind),
        tags: None,
        deprecated: None,
        range: text.range(&symbol.extent),
        selection_range: text.range(&symbol.range),
        children: Some(nested(symbol.children, text)),
    };
    symbols.into_iter().map(convert).collect()
}

/// All but what is local to a value's declaration.
fn flat(symbols: &[Symbol], container: &str, uri: &Uri, text: &Text) -> Vec<SymbolInformation> {
    let mut all = Vec::new();
    for symbol in symbols {
        all.push(SymbolInformation {
            name: symbol.name.clone(),
            kind: symbol_kind(symbol.kind),
            tags: None,
            deprecated: None,
            location: Location::new(uri.clone(), text.range(&symbol.range)),
            container_name: (!container.is_empty()).then(|| container.into()),
        });
        if !matches!(symbol.kind, NameKind::Function | NameKind::Variable) {
            all.extend(flat(&symbol.children, &symbol.name, uri, text));
        }
    }
    all
}

fn symbol_kind(kind: NameKind) -> SymbolKind {
    match kind {
        NameKind::Function => SymbolKind::FUNCTION,
        NameKind::Constructor | NameKind::Exception => SymbolKind::CONSTRUCTOR,
        NameKind::Type => SymbolKind::STRUCT,
        NameKind::Structure | NameKind::Basis => SymbolKind::MODULE,
        NameKind::Signature => SymbolKind::INTERFACE,
        NameKind::Functor => SymbolKind::CLASS,
        _ => SymbolKind::VARIABLE,
    }
}
