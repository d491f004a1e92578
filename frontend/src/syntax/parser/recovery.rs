//! Goes on after a syntax error, so that one run can report several.
//!
//! Brackets and `end`s are no guide once one may be missing, but layout is. When a declaration
//! fails, we skip to the next line that starts another in the same column. If a line that is
//! indented less comes first, the enclosing declaration has failed too.

use flint_ir::Diagnostic;

use super::{Parser, higher_order};
use crate::syntax::Parsed;
use crate::syntax::token::{Token, TokenKind};

/// A file with more syntax errors than this is probably not SML.
const ERROR_LIMIT: usize = 20;

/// Layout means nothing this far to the right.
const COLUMN_LIMIT: usize = 200;

/// How many tokens before an error to search for its cause.
const LOOK_BACK: usize = 12;

impl Parser<'_> {
    /// Parses a declaration or a specification, if one starts here. Those with errors are skipped.
    pub(super) fn recovering<T>(
        &mut self,
        mut parse: impl FnMut(&mut Self) -> Parsed<Option<T>>,
    ) -> Parsed<Option<T>> {
        loop {
            let (start, depth, extent) = (self.position, self.depth, self.extent);
            let error = match parse(self) {
                Err(error) => error,
                parsed => return parsed,
            };
            self.position = self.position.max(start + 1).min(self.tokens.len() - 1);
            match self.text_before(start).map(<[u8]>::len) {
                Some(column) if self.skip_to_column(column) => self.note(error),
                _ => return Err(error),
            }
            (self.depth, self.extent) = (depth, extent);
        }
    }

    /// Records an error that nothing has recovered from, and skips to a top-level declaration.
    pub(super) fn recover_at_top_level(&mut self, error: Diagnostic, start: usize) {
        self.note(error);
        self.position = self.position.max(start + 1).min(self.tokens.len() - 1);
        (self.depth, self.extent) = Default::default();
        self.skip_to_column(0);
    }

    /// Records an error, unless it may be an echo: skipping can lose a `let` or an `end`.
    fn note(&mut self, error: Diagnostic) {
        use TokenKind::{End, EndOfFile, Functor, In, Signature};
        let at = self.tokens.partition_point(|token| token.span.start < error.span.start);
        let found = self.tokens.get(at).map_or(EndOfFile, |token| token.kind);
        let may_be_echo = matches!(found, End | EndOfFile | Functor | In | Signature);
        if self.errors.is_empty() || (!may_be_echo && self.errors.len() < ERROR_LIMIT) {
            self.errors
                .push(self.funsig_before(at).unwrap_or_else(|| self.with_glued_symbol(error, at)));
        }
    }

    /// Refuses a `funsig` at or shortly before the token at fault. It is no reserved word.
    fn funsig_before(&self, fault: usize) -> Option<Diagnostic> {
        let is_funsig = |token: &&Token| token.kind == TokenKind::Name("funsig".into());
        let keyword = self.tokens.iter().take(fault + 1).rev().take(LOOK_BACK).find(is_funsig)?;
        Some(higher_order(keyword.span, "Standard ML has no `funsig`"))
    }

    /// Points out a name such as the `=~` of `val x=~1`, shortly before the token at fault.
    fn with_glued_symbol(&self, error: Diagnostic, fault: usize) -> Diagnostic {
        let glued = self.tokens[..fault].iter().rev().take(LOOK_BACK).find_map(|token| {
            let TokenKind::Name(name) = token.kind else { return None };
            let (keyword, prefix) = name.as_str().split_at(name.as_str().len() - 1);
            (matches!(keyword, "=" | "=>") && "~!#".contains(prefix))
                .then_some((token.span, keyword, prefix))
        });
        let Some((span, keyword, prefix)) = glued else { return error };
        error
            .with_label(span, "this is read as one name")
            .with_help(format!("put a space in it: `{keyword} {prefix}`"))
    }

    /// Skips to a line that starts with a declaration in `column`, and says whether there is one.
    fn skip_to_column(&mut self, column: usize) -> bool {
        while self.peek() != TokenKind::EndOfFile {
            let margin = self.text_before(self.position);
            match margin.filter(|margin| margin.iter().all(u8::is_ascii_whitespace)) {
                Some(margin) if margin.len() < column => break,
                Some(margin) if margin.len() == column && starts_declaration(self.peek()) => {
                    return true;
                }
                _ => self.position += 1,
            }
        }
        false
    }

    /// What precedes a token on its line.
    fn text_before(&self, token: usize) -> Option<&[u8]> {
        let (_, before) = self.file.line_up_to(self.file.range(self.tokens[token].span).start);
        (before.len() < COLUMN_LIMIT).then_some(before)
    }
}

fn starts_declaration(kind: TokenKind) -> bool {
    use TokenKind::*;
    matches!(kind, Val | Fun | Type | Eqtype | Datatype | Abstype | Exception | Local | Open)
        || matches!(kind, Infix | Infixr | Nonfix | Include | Structure | Signature | Functor)
}
