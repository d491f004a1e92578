//! Goes on after a syntax error, so that the rest of the file is still checked.
//!
//! Brackets and `end`s are no guide once one may be missing, but layout is. When a declaration
//! fails, we skip to the next line that starts another in the same column, or that starts with the
//! `in` or `end` after them all. What is skipped becomes a [damaged](super::damage) declaration.
//! If any other line that is indented less comes first, the enclosing declaration has failed too.

use std::cmp::Ordering;

use flint_ir::Diagnostic;

use super::{Parser, Phrase, higher_order};
use crate::syntax::Parsed;
use crate::syntax::token::{Token, TokenKind};

/// A file with more syntax errors than this is probably not SML.
const ERROR_LIMIT: usize = 20;

/// Layout means nothing this far to the right.
const COLUMN_LIMIT: usize = 200;

/// How many tokens before an error to search for its cause.
const LOOK_BACK: usize = 12;

impl Parser<'_> {
    /// Parses a declaration or a specification, if one starts here, and recovers from an error in it.
    /// `closer` is what should come after the last of its sequence.
    pub(super) fn recovering<T: Phrase>(
        &mut self,
        closer: TokenKind,
        parse: &mut impl FnMut(&mut Self) -> Parsed<Option<T>>,
    ) -> Parsed<Option<T>> {
        let (start, depth, extent) = (self.position, self.depth, self.extent);
        let parsed = parse(self);
        // What stops short of something that nothing could continue with is probably cut short.
        if parsed.is_ok() && self.can_follow(closer) {
            return parsed;
        }
        let fault = self.position;
        let first =
            if parsed.is_err() && self.retreats_from_open_let(start) { start } else { fault };
        self.position = first.max(start + 1).min(self.tokens.len() - 1);
        if !self.skip_damage(start, closer) {
            self.position = fault;
            return parsed;
        }
        let end = std::mem::replace(&mut self.position, fault);
        let error = parsed.err().unwrap_or_else(|| match closer {
            TokenKind::EndOfFile => self.expected(T::NOUN),
            _ => self.expected(&format!("{} or {}", T::NOUN, closer.description())),
        });
        self.note(error);
        self.has_lost_track |= !self.is_guessing && !Debts::of(&self.tokens[start..end]).are_even();

        let mut guess = None;
        if !self.is_guessing && self.errors.len() < ERROR_LIMIT {
            (self.position, self.depth, self.extent) = (start, depth, extent);
            let next = std::mem::replace(&mut self.tokens[end].kind, TokenKind::EndOfFile);
            self.is_guessing = true;
            guess = parse(self).ok().flatten();
            (self.tokens[end].kind, self.is_guessing) = (next, false);
        }
        (self.position, self.depth, self.extent) = (end, depth, extent);
        self.resumed_at = Some(end);
        Ok(Some(self.damaged(start, guess)))
    }

    /// Whether a `let` since `start` still lacks its `in` where a whole sequence ends. It has then taken
    /// the declarations that follow for its own, and they are worth parsing again.
    fn retreats_from_open_let(&mut self, start: usize) -> bool {
        use TokenKind::{End, EndOfFile, Functor, Signature, Structure};
        let retreats = !self.is_guessing
            && self.retreats < ERROR_LIMIT
            && matches!(self.peek(), End | EndOfFile | Functor | Signature | Structure)
            && Debts::of(&self.tokens[start..self.position]).ins > 0;
        self.retreats += usize::from(retreats);
        retreats
    }

    /// Whether the next token can follow a declaration. A comment can, even if it never ends.
    fn can_follow(&self, closer: TokenKind) -> bool {
        use TokenKind::*;
        starts_declaration(self.peek())
            || self.peek() == closer
            || matches!(self.peek(), Do | Overload | Sharing | Semicolon | EndOfFile)
            || self.text().starts_with(b"(*")
    }

    /// Records an error, unless it may be the echo of a `let` or an `end` that has been skipped.
    fn note(&mut self, error: Diagnostic) {
        use TokenKind::{End, EndOfFile, Functor, In, Invalid, Signature};
        if self.is_guessing || self.errors.len() == ERROR_LIMIT {
            return;
        }
        let at = self.tokens.partition_point(|token| token.span.start < error.span.start);
        let error = match self.tokens.get(at).map_or(EndOfFile, |token| token.kind) {
            Invalid(index) => self.lexical_errors[index as usize].clone(),
            _ if self.resumed_at == Some(at) => return,
            End | EndOfFile | Functor | In | Signature if self.has_lost_track => return,
            _ => self.funsig_before(at).unwrap_or_else(|| self.with_glued_symbol(error, at)),
        };
        if self.errors.iter().all(|earlier| earlier.span != error.span) {
            self.errors.push(error);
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

    /// Skips to the end of the declaration that has failed since the token at `start`, and says
    /// whether the layout shows one.
    fn skip_damage(&mut self, start: usize, closer: TokenKind) -> bool {
        let is_outermost = closer == TokenKind::EndOfFile;
        let Some(column) = self.text_before(start).map(<[u8]>::len).or(is_outermost.then_some(0))
        else {
            return false;
        };
        let (mut counted, mut debts) = (start, Debts::default());
        let mut is_balanced = |parser: &Self| {
            parser.tokens[counted..parser.position].iter().for_each(|token| debts.count(token));
            counted = parser.position;
            (if closer == TokenKind::In { debts.ins } else { debts.ends }) <= 0
                && debts.brackets <= 0
        };
        loop {
            let (kind, margin) = (self.peek(), self.text_before(self.position));
            let margin = margin.filter(|margin| margin.iter().all(u8::is_ascii_whitespace));
            match margin.map(|margin| margin.len().cmp(&column)) {
                _ if kind == TokenKind::EndOfFile => return is_outermost || self.is_guessing,
                _ if kind == TokenKind::Semicolon && is_outermost && is_balanced(self) => {
                    return true;
                }
                Some(Ordering::Less) if !is_outermost => return kind == closer,
                Some(Ordering::Less | Ordering::Equal) if starts_declaration(kind) => return true,
                Some(Ordering::Equal) if kind == closer && is_balanced(self) => {
                    return true;
                }
                _ => self.position += 1,
            }
        }
    }

    /// What precedes a token on its line.
    fn text_before(&self, token: usize) -> Option<&[u8]> {
        let (_, before) = self.file.line_up_to(self.file.range(self.tokens[token].span).start);
        (before.len() < COLUMN_LIMIT).then_some(before)
    }
}

/// What some tokens have begun and not finished.
#[derive(Default)]
struct Debts {
    ins: isize,
    ends: isize,
    brackets: isize,
    /// Whether an `in` has come without its `let` or `local`.
    has_stray_in: bool,
}

impl Debts {
    fn of(tokens: &[Token]) -> Self {
        let mut debts = Self::default();
        tokens.iter().for_each(|token| debts.count(token));
        debts
    }

    fn count(&mut self, token: &Token) {
        use TokenKind::*;
        match token.kind {
            Let | Local => (self.ins, self.ends) = (self.ins + 1, self.ends + 1),
            Abstype | Struct | Sig => self.ends += 1,
            In if self.ins == 0 => (self.ends, self.has_stray_in) = (self.ends + 1, true),
            In => self.ins -= 1,
            End => self.ends -= 1,
            LeftParenthesis | LeftBracket | HashBracket | LeftBrace => self.brackets += 1,
            RightParenthesis | RightBracket | RightBrace => self.brackets -= 1,
            _ => {}
        }
    }

    /// Whether the keywords pair up.
    fn are_even(&self) -> bool {
        (self.ins, self.ends, self.has_stray_in) == (0, 0, false)
    }
}

fn starts_declaration(kind: TokenKind) -> bool {
    use TokenKind::*;
    matches!(kind, Val | Fun | Type | Eqtype | Datatype | Abstype | Exception | Local | Open)
        || matches!(kind, Infix | Infixr | Nonfix | Include | Structure | Signature | Functor)
}
