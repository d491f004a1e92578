//! Works out from its tokens alone what a declaration with a syntax error may have declared.

use flint_ir::{Name, Span};

use super::Parser;
use crate::syntax::ast::{
    Casualty, Damage, Declaration, DeclarationKind, Identifier, ModuleDeclaration,
    ModuleDeclarationKind, ModuleKind, Specification, SpecificationKind,
};
use crate::syntax::lexer::is_alphanumeric;
use crate::syntax::token::{Token, TokenKind};

/// A class of phrase that the parser can recover after.
pub(super) trait Phrase: Sized {
    /// How a message asks for one.
    const NOUN: &'static str = "a declaration";

    fn damaged(damage: Box<Damage<Self>>, span: Span) -> Self;
}

impl Phrase for Declaration {
    fn damaged(damage: Box<Damage<Self>>, span: Span) -> Self {
        Self { kind: DeclarationKind::Damaged(damage), span }
    }
}

impl Phrase for ModuleDeclaration {
    fn damaged(damage: Box<Damage<Self>>, span: Span) -> Self {
        Self { kind: ModuleDeclarationKind::Damaged(damage), span }
    }
}

impl Phrase for Specification {
    const NOUN: &'static str = "a specification";

    fn damaged(damage: Box<Damage<Self>>, span: Span) -> Self {
        Self { kind: SpecificationKind::Damaged(damage), span }
    }
}

impl Parser<'_> {
    /// The phrase from the token at `start` up to here.
    pub(super) fn damaged<T: Phrase>(&mut self, start: usize, guess: Option<T>) -> T {
        let (tokens, span) =
            (&self.tokens[start..self.position], self.span_from(self.tokens[start].span));
        let before = start.checked_sub(1).map_or(0, |before| self.tokens[before].span.end);
        self.attributes.extract_if(before..span.end, |_, _| true).for_each(drop);

        let mut mentioned = Vec::new();
        for token in tokens {
            match token.kind {
                TokenKind::Name(name) => mentioned.push(name),
                // A comment or a string that does not end may have taken in declarations.
                TokenKind::Invalid(_) => {
                    let text = &self.file.text()[self.file.range(token.span)];
                    let words = text.split(|&byte| !is_alphanumeric(byte));
                    mentioned.extend(words.flat_map(str::from_utf8).map(Name::new));
                }
                _ => {}
            }
        }
        let (declared, may_bind_any) = declarations(tokens);
        let damage =
            Damage { guess, declared: declared.into(), mentioned: mentioned.into(), may_bind_any };
        T::damaged(Box::new(damage), span)
    }
}

/// The names that follow a declaration's keyword, outside any inner scope, and whether there may be
/// others: a structure is opened there, or a name is missing.
fn declarations(tokens: &[Token]) -> (Vec<(Casualty, Identifier)>, bool) {
    use TokenKind::*;
    let (mut declared, mut opens, mut opens_inside) = (Vec::new(), false, false);
    // How many `end`s it takes to leave the inner scopes.
    let mut depth = 0_usize;
    // The latest keyword of a declaration, and what a name would be here.
    let (mut keyword, mut expected) = (EndOfFile, None);
    let mut awaits_name = false;
    for &Token { kind, span } in tokens {
        opens |= awaits_name && matches!(kind, Equals | Colon);
        awaits_name = match kind {
            TypeVariable(_) => awaits_name,
            _ => depth == 0 && (kind == And || introduced_by(kind).is_some()),
        };
        match kind {
            Let | Struct | Sig => (depth, expected) = (depth + 1, None),
            Local | Abstype if depth > 0 => depth += 1,
            End => depth = depth.saturating_sub(1),
            Open | Include if depth > 0 => opens_inside = true,
            _ if depth > 0 => {}
            Open | Include => (opens, expected) = (true, None),
            And => expected = introduced_by(keyword),
            Bar | Equals if matches!(keyword, Datatype | Abstype) => {
                expected = Some(Casualty::Constructor);
            }
            Equals | Colon | Of => expected = None,
            Name(name) => {
                declared.extend(expected.map(|casualty| (casualty, Identifier { name, span })));
                expected = match keyword {
                    Val => expected,
                    Fun => expected.and(Some(Casualty::Operator)),
                    _ => None,
                };
            }
            _ if introduced_by(kind).is_some() => (keyword, expected) = (kind, introduced_by(kind)),
            _ => {}
        }
    }
    // An inner scope that never ends may have taken in what was meant to follow it.
    (declared, opens || (opens_inside && depth > 0))
}

fn introduced_by(keyword: TokenKind) -> Option<Casualty> {
    use TokenKind::*;
    Some(match keyword {
        Val | Fun => Casualty::Variable,
        Type | Eqtype | Datatype | Abstype | Withtype => Casualty::Type,
        Exception => Casualty::Exception,
        Structure => Casualty::Module(ModuleKind::Structure),
        Signature => Casualty::Module(ModuleKind::Signature),
        Functor => Casualty::Module(ModuleKind::Functor),
        _ => return None,
    })
}
