//! What the editor draws over the text: the colours of names, and the types that are not written.

use flint_frontend::service::{Binder, NameKind, Role};
use lsp_types::{
    InlayHint, InlayHintKind, InlayHintParams, Position, Range, SemanticToken,
    SemanticTokenModifier, SemanticTokenType, SemanticTokens, SemanticTokensLegend,
    SemanticTokensParams, SemanticTokensRangeParams, Uri,
};

use crate::failure::Answer;
use crate::text::Text;
use crate::workspace::Workspace;

/// Only the protocol's own types, since themes have colours for no others.
const TOKEN_TYPES: [(&[NameKind], SemanticTokenType); 10] = [
    (&[NameKind::Variable], SemanticTokenType::VARIABLE),
    (&[NameKind::Function], SemanticTokenType::FUNCTION),
    (&[NameKind::Parameter], SemanticTokenType::PARAMETER),
    (&[NameKind::Constructor, NameKind::Exception], SemanticTokenType::ENUM_MEMBER),
    (&[NameKind::Field], SemanticTokenType::PROPERTY),
    (&[NameKind::Type], SemanticTokenType::TYPE),
    (&[NameKind::TypeVariable], SemanticTokenType::TYPE_PARAMETER),
    (&[NameKind::Structure, NameKind::Basis], SemanticTokenType::NAMESPACE),
    (&[NameKind::Signature], SemanticTokenType::INTERFACE),
    (&[NameKind::Functor], SemanticTokenType::CLASS),
];

/// The most characters of a type that are shown in a line. Its tooltip has them all.
const HINT_WIDTH: usize = 60;

pub(super) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TOKEN_TYPES.map(|(_, name)| name).into(),
        token_modifiers: vec![
            SemanticTokenModifier::DECLARATION,
            SemanticTokenModifier::DEFAULT_LIBRARY,
        ],
    }
}

pub(super) fn all_tokens(
    workspace: &mut Workspace,
    params: SemanticTokensParams,
) -> Answer<SemanticTokens> {
    let everything = Range::new(Position::default(), Position::new(u32::MAX, 0));
    tokens(workspace, &params.text_document.uri, everything)
}

pub(super) fn tokens_in_range(
    workspace: &mut Workspace,
    params: SemanticTokensRangeParams,
) -> Answer<SemanticTokens> {
    tokens(workspace, &params.text_document.uri, params.range)
}

fn tokens(workspace: &mut Workspace, uri: &Uri, range: Range) -> Answer<SemanticTokens> {
    let (mut view, file) = workspace.file(uri)?;
    let (within, types) = (file.text.offsets(range), TOKEN_TYPES);
    let (mut data, mut previous) = (Vec::new(), Range::default());
    for mention in view.session().mentions(&file.path) {
        let range @ Range { start, end } = file.text.range(&mention.range);
        let is_wanted = within.start < mention.range.end && mention.range.start < within.end;
        // A token has one line, and overlaps no other.
        let is_token = start.line == end.line && previous.end <= start && start < end;
        let token_type = types.iter().position(|(kinds, _)| kinds.contains(&mention.kind));
        let Some(token_type) = token_type.filter(|_| is_wanted && is_token) else { continue };
        let delta_line = start.line - previous.start.line;
        let margin = if delta_line == 0 { previous.start.character } else { 0 };
        data.push(SemanticToken {
            delta_line,
            delta_start: start.character - margin,
            length: end.character - start.character,
            token_type: token_type as u32,
            token_modifiers_bitset: u32::from(mention.role != Role::Use)
                | (u32::from(mention.is_built_in) << 1),
        });
        previous = range;
    }
    Ok(SemanticTokens { result_id: None, data })
}

pub(super) fn hints(workspace: &mut Workspace, params: InlayHintParams) -> Answer<Vec<InlayHint>> {
    let (mut view, file) = workspace.file(&params.text_document.uri)?;
    let binders = view.session().binders(&file.path, file.text.offsets(params.range));
    let mut hints: Vec<_> = binders.into_iter().map(|binder| hint(binder, &file.text)).collect();
    hints.sort_by_key(|hint| hint.position);
    Ok(hints)
}

fn hint(Binder { range, kind, ty, .. }: Binder, text: &Text) -> InlayHint {
    let cut = ty.char_indices().nth(HINT_WIDTH).map(|(end, _)| format!("{}…", &ty[..end]));
    let shown = cut.as_ref().unwrap_or(&ty);
    // A function's type would part its name from its parameters, so it goes after the line.
    let (offset, label) = if kind == NameKind::Function {
        let name = String::from_utf8_lossy(&text.bytes()[range.clone()]);
        (text.line_end(range.end), format!("{name} : {shown}"))
    } else {
        (range.end, format!(": {shown}"))
    };
    InlayHint {
        position: text.position(offset),
        label: label.into(),
        kind: Some(InlayHintKind::TYPE),
        text_edits: None,
        tooltip: cut.map(|_| ty.into()),
        padding_left: Some(true),
        padding_right: None,
        data: None,
    }
}
