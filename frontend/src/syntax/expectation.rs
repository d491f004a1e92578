//! What kind of name can stand at a place, going by the tokens before it.

use flint_ir::SourceFile;

use super::Extensions;
use super::lexer::tokenize;
use super::token::TokenKind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expectation {
    /// The place is in a comment or a constant.
    Nothing,
    Structure,
    Signature,
    /// A type or a signature, or the path to one.
    Constraint,
    Anything,
}

impl Expectation {
    /// For a name that starts at `offset` in `file`, which need not parse.
    pub(crate) fn at(file: &SourceFile, offset: usize) -> Self {
        use TokenKind::*;
        let mut tokens = tokenize(file, Extensions::empty()).tokens;
        tokens.retain(|token| token.kind != EndOfFile && file.range(token.span).start < offset);
        let end = tokens.last().map_or(0, |last| file.range(last.span).end);
        let Some(blanks) = file.text().get(end..offset) else { return Self::Nothing };
        let count = |mark: &[u8]| blanks.windows(2).filter(|&pair| pair == mark).count();
        let kinds: Vec<_> = tokens.iter().map(|token| token.kind).collect();
        match kinds[..] {
            _ if count(b"(*") > count(b"*)") => Self::Nothing,
            [.., Open] => Self::Structure,
            [.., Include | Seal]
            | [.., Structure, Name(_), Colon]
            | [.., Functor, Name(_), LeftParenthesis, Name(_), Colon]
            | [.., Signature, Name(_), Equals] => Self::Signature,
            [.., Colon | Arrow] => Self::Constraint,
            _ => Self::Anything,
        }
    }
}
