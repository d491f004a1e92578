//! A recursive-descent parser for Standard ML (Definition, appendix B).
//!
//! It never backtracks, and looks only a few tokens ahead. Sequences are loops, so only nesting
//! uses the stack. This file holds what the phrases share; each class of phrase has its own.

mod damage;
mod declaration;
mod expression;
mod modules;
mod pattern;
mod recovery;
mod types;

use std::collections::BTreeMap;
use std::mem;

use flint_ir::{Diagnostic, Name, SourceFile, Span};

use super::ast::{Attribute, Field, Identifier, Label, Literal, Path, Program};
use super::token::{Token, TokenKind};
use super::{Extensions, LINKS_PER_LEVEL, NESTING_LIMIT, Parsed, lexer, too_deep};
use damage::Phrase;

/// Parses one source file, whatever [errors](Program::errors) it has.
pub(crate) fn parse_program(file: &SourceFile, extensions: Extensions) -> Program {
    let lexer::Tokens { tokens, literals, errors: lexical_errors, attributes } =
        lexer::tokenize(file, extensions);
    let (extent, clause, errors) = Default::default();
    let mut parser = Parser {
        file,
        extensions,
        tokens,
        literals,
        lexical_errors,
        is_guessing: false,
        has_lost_track: false,
        retreats: 0,
        resumed_at: None,
        attributes: attributes.into_iter().map(|it| (it.span.start, it)).collect(),
        position: 0,
        depth: 0,
        extent,
        clause,
        errors,
    };
    parser.program()
}

/// This much of a constant costs the later stages about as much as a token does.
const BYTES_PER_TOKEN: usize = 16;

struct Parser<'file> {
    file: &'file SourceFile,
    extensions: Extensions,
    tokens: Vec<Token>,
    literals: Vec<Literal>,
    lexical_errors: Vec<Diagnostic>,
    /// Whether a damaged declaration is being parsed again, with all that it lacks taken as read.
    is_guessing: bool,
    /// Whether a damaged declaration has had a keyword without its partner.
    has_lost_track: bool,
    /// How often declarations have been taken back from a `let` that never ends.
    retreats: usize,
    /// The token after the latest damaged declaration. An error there says that it was misjudged.
    resumed_at: Option<usize>,
    /// Those that no binding has taken, by where they start.
    attributes: BTreeMap<u32, Attribute>,
    position: usize,
    /// How many phrases enclose this one.
    depth: u32,
    extent: Extent,
    /// The first two tokens of the innermost clause of a `fun`, one of which is its name.
    clause: Option<[TokenKind; 2]>,
    errors: Vec<Diagnostic>,
}

/// What makes up the height of the phrase being parsed.
#[derive(Clone, Copy, Default)]
struct Extent {
    tallest_part: u32,
    /// The links that a loop has added, as in `int list list` or `a + b + c`.
    links: u32,
}

impl Extent {
    fn height(self) -> u32 {
        self.tallest_part + self.links / LINKS_PER_LEVEL + 1
    }
}

impl<'file> Parser<'file> {
    /// Parses a phrase one level down. Every cycle of the grammar passes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.span();
        if self.depth == NESTING_LIMIT {
            return Err(too_deep(start));
        }
        self.depth += 1;
        let outer = mem::take(&mut self.extent);
        let phrase = parse(self)?;
        let height = self.extent.height();
        if height > NESTING_LIMIT {
            return Err(too_deep(start));
        }
        self.extent = Extent { tallest_part: outer.tallest_part.max(height), ..outer };
        self.depth -= 1;
        Ok(phrase)
    }

    /// Counts a node that is added without recursion.
    fn link(&mut self) -> Parsed<()> {
        self.extent.links += 1;
        if self.extent.links > NESTING_LIMIT * LINKS_PER_LEVEL {
            Err(too_deep(self.span()))
        } else {
            Ok(())
        }
    }

    fn peek(&self) -> TokenKind {
        self.tokens[self.position].kind
    }

    fn peek_second(&self) -> TokenKind {
        self.peek_at(1)
    }

    fn peek_at(&self, ahead: usize) -> TokenKind {
        self.tokens.get(self.position + ahead).map_or(TokenKind::EndOfFile, |token| token.kind)
    }

    fn span(&self) -> Span {
        self.tokens[self.position].span
    }

    /// From `start` to the end of the last token that was consumed.
    fn span_from(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    /// The empty span just after the last token that was consumed.
    fn gap(&self) -> Span {
        let end = self.tokens[self.position.saturating_sub(1)].span.end;
        Span::new(end, end)
    }

    /// How many tokens have been consumed since `position`. A long constant counts as several.
    fn size_from(&self, position: usize) -> usize {
        let size = |token: &Token| match token.kind {
            TokenKind::Literal(_) => 1 + self.file.range(token.span).len() / BYTES_PER_TOKEN,
            _ => 1,
        };
        self.tokens[position..self.position].iter().map(size).sum()
    }

    fn text(&self) -> &'file [u8] {
        &self.file.text()[self.file.range(self.span())]
    }

    fn advance(&mut self) -> Token {
        let token = self.tokens[self.position];
        self.position += usize::from(token.kind != TokenKind::EndOfFile);
        token
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.peek() == kind;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, kind: TokenKind) -> Parsed<Token> {
        if self.peek() == kind {
            Ok(self.advance())
        } else if self.is_guessing {
            Ok(Token { kind, span: self.gap() })
        } else {
            Err(self.expected(kind.description()))
        }
    }

    /// Expects the token that continues or ends what `opener` began.
    fn close(&mut self, kind: TokenKind, opener: Token) -> Parsed<Token> {
        self.expect(kind).map_err(|error| {
            error.with_label(opener.span, format!("to go with this {}", opener.kind.description()))
        })
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.peek() {
            TokenKind::Name(_) | TokenKind::LongName | TokenKind::TypeVariable(_) => {
                format!("`{}`", String::from_utf8_lossy(self.text()))
            }
            kind => kind.description().to_owned(),
        };
        let error = Diagnostic::error(self.span(), format!("expected {what}, found {found}"));
        let rest = &self.file.text()[self.file.range(self.span()).start..];
        let extensions = ["_const", "_build_const", "_command_line_const"];
        match extensions.iter().find(|keyword| rest.starts_with(keyword.as_bytes())) {
            Some(keyword) => {
                Diagnostic::error(self.span(), format!("`{keyword}` is not supported"))
            }
            None => match self.text() {
                &[b'\'', letter, b'\''] => {
                    error.with_help(format!("a character is written `#\"{}\"`", char::from(letter)))
                }
                _ => error,
            },
        }
    }

    /// Refuses the next token unless `extension` is allowed.
    fn require(&self, extension: Extensions, construct: &str) -> Parsed<()> {
        self.extensions.require(extension, construct, self.span())
    }

    /// Parses one or more phrases with `separator` between them.
    fn separated<T>(
        &mut self,
        separator: TokenKind,
        mut parse: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Box<[T]>> {
        let mut phrases = vec![parse(self)?];
        while self.eat(separator) {
            phrases.push(parse(self)?);
        }
        Ok(phrases.into())
    }

    /// Parses a keyword, and the bindings after it that `and` joins.
    fn bindings<T>(&mut self, parse: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Box<[T]>> {
        self.advance();
        self.separated(TokenKind::And, parse)
    }

    /// Parses rules, clauses or constructors.
    fn alternatives<T>(&mut self, parse: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Box<[T]>> {
        if self.peek() == TokenKind::Bar {
            self.require(Extensions::OPTIONAL_BAR, "`|` before the first alternative")?;
            self.advance();
        }
        self.separated(TokenKind::Bar, parse)
    }

    /// Parses an opening bracket, any number of phrases with commas between them, and `closer`.
    fn bracketed<T>(
        &mut self,
        closer: TokenKind,
        mut parse: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Box<[T]>> {
        let opener = self.advance();
        let empty = self.peek() == closer;
        let mut phrases = if empty { Vec::new() } else { vec![parse(self)?] };
        // A guess keeps a record whose next field is yet to be typed.
        while self.eat(TokenKind::Comma)
            && !(self.is_guessing && self.peek() == TokenKind::RightBrace)
        {
            phrases.push(parse(self)?);
        }
        self.close(closer, opener).map_err(|error| match self.peek() {
            TokenKind::Semicolon => error.with_help("separate the items with commas"),
            _ => error,
        })?;
        Ok(phrases.into())
    }

    /// Parses phrases for as long as `parse` finds one.
    fn repeated<T>(
        &mut self,
        mut parse: impl FnMut(&mut Self) -> Parsed<Option<T>>,
    ) -> Parsed<Vec<T>> {
        let mut phrases = Vec::new();
        while let Some(phrase) = parse(self)? {
            phrases.push(phrase);
        }
        Ok(phrases)
    }

    /// Parses declarations or specifications, which semicolons may separate, up to `closer`.
    fn sequence<T: Phrase>(
        &mut self,
        closer: TokenKind,
        mut parse: impl FnMut(&mut Self) -> Parsed<Option<T>>,
    ) -> Parsed<Box<[T]>> {
        let phrases = self.repeated(|parser| {
            while parser.eat(TokenKind::Semicolon) {}
            parser.recovering(closer, &mut parse)
        })?;
        Ok(phrases.into())
    }

    /// Parses `introducer phrase`, if it is there.
    fn after<T>(
        &mut self,
        introducer: TokenKind,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.eat(introducer).then(|| parse(self)).transpose()
    }

    /// The next token as a value identifier. Those include `*` and `=`.
    fn peek_value_name(&self) -> Option<Name> {
        match self.peek() {
            TokenKind::Name(name) => Some(name),
            TokenKind::Star => Some(Name::new("*")),
            TokenKind::Equals => Some(Name::new("=")),
            _ => None,
        }
    }

    /// Parses the identifier that a declaration or specification binds, after any `op`.
    fn value_name(&mut self, what: &str) -> Parsed<Identifier> {
        self.eat(TokenKind::Op);
        let name = self.peek_value_name().ok_or_else(|| self.expected(what))?;
        Ok(Identifier { name, span: self.advance().span })
    }

    fn type_name(&mut self) -> Parsed<Identifier> {
        match self.peek() {
            TokenKind::Name(name) => Ok(Identifier { name, span: self.advance().span }),
            _ => Err(self.expected("the name of a type")),
        }
    }

    /// Parses the name of a structure, signature or functor, which is never symbolic.
    fn module_name(&mut self, what: &str) -> Parsed<Identifier> {
        match self.peek() {
            TokenKind::Name(name) if self.text()[0].is_ascii_alphabetic() => {
                Ok(Identifier { name, span: self.advance().span })
            }
            _ => Err(self.expected(what)),
        }
    }

    fn at_path(&self) -> bool {
        matches!(self.peek(), TokenKind::Name(_) | TokenKind::LongName)
    }

    fn path(&mut self, what: &str) -> Parsed<Path> {
        if self.at_path() { self.value_path(what) } else { Err(self.expected(what)) }
    }

    fn value_path(&mut self, what: &str) -> Parsed<Path> {
        self.eat(TokenKind::Op);
        if self.peek() != TokenKind::LongName {
            return self.value_name(what).map(Path::from);
        }
        let text = str::from_utf8(self.text()).expect("identifiers are ASCII");
        let (qualifiers, name) = text.rsplit_once('.').expect("a long identifier has a dot");
        let qualifiers = qualifiers.split('.').map(Name::new).collect();
        Ok(Path { qualifiers, name: Name::new(name), span: self.advance().span })
    }

    fn literal(&mut self, index: u32) -> Literal {
        self.advance();
        self.literals[index as usize].clone()
    }

    fn label(&mut self) -> Parsed<(Label, Span)> {
        let label = match self.peek() {
            TokenKind::Literal(_) if self.text()[0] != b'0' => {
                String::from_utf8_lossy(self.text()).parse().ok().map(Label::Number)
            }
            TokenKind::Equals => None,
            _ => self.peek_value_name().map(Label::Name),
        };
        let label = label.ok_or_else(|| self.expected("a label"))?;
        Ok((label, self.advance().span))
    }
}

/// Refuses a part of SML/NJ's higher-order module system.
pub(crate) fn higher_order(span: Span, rule: &str) -> Diagnostic {
    Diagnostic::error(span, format!("higher-order functors are not supported: {rule}"))
}

/// Definition, section 2.9: no row binds a label twice.
fn check_labels<T>(fields: &[Field<T>]) -> Parsed<()> {
    let mut seen = hashbrown::HashMap::with_capacity(fields.len());
    for field in fields {
        if let Some(first) = seen.insert(field.label, field.label_span) {
            let message = format!("the label `{}` appears twice in this record", field.label);
            return Err(
                Diagnostic::error(field.label_span, message).with_label(first, "first here")
            );
        }
    }
    Ok(())
}
