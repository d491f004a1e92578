//! Parses an ML Basis file, loading each file that it names on the way.
//!
//! A file that cannot be loaded is reported and left out, so that one run names them all.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use flint_ir::{Diagnostic, Name, SourceFile, Span};

use super::{Loader, annotation};
use crate::syntax::ast::{BasisDeclaration, BasisExpression, Identifier, Renaming};
use crate::syntax::lexer::{Scanner, is_alphanumeric};
use crate::syntax::{Extensions, NESTING_LIMIT, Parsed, too_deep};

pub(super) fn parse(file: &SourceFile, loader: &mut Loader<'_>) -> Parsed<Box<[BasisDeclaration]>> {
    let tokens = tokenize(file)?;
    let extensions = loader.default_extensions;
    let mut parser = Parser { loader, tokens, position: 0, extensions };
    let declarations = parser.declarations()?;
    match parser.peek() {
        Token::EndOfFile => Ok(declarations),
        _ => Err(parser.expected("a declaration or the name of a file")),
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Token {
    /// A reserved word, `=` or `;`.
    Reserved(&'static str),
    Name(Name),
    Path(OsString),
    /// An annotation, or a path in quotes.
    Quoted(OsString),
    EndOfFile,
}

const RESERVED: [&str; 14] = [
    "and",
    "ann",
    "bas",
    "basis",
    "end",
    "functor",
    "in",
    "let",
    "local",
    "open",
    "signature",
    "structure",
    "=",
    ";",
];

fn tokenize(file: &SourceFile) -> Parsed<Vec<(Token, Span)>> {
    let mut scanner = Scanner::new(file, Extensions::LINE_COMMENTS);
    let mut tokens = Vec::new();
    loop {
        let end = scanner.position;
        scanner.skip_blanks()?;
        let start = scanner.position;
        let token = match scanner.rest() {
            [] => {
                tokens.push((Token::EndOfFile, file.span(end..end)));
                return Ok(tokens);
            }
            [b'"', ..] => Token::Quoted(scanner.path()?),
            rest => {
                let length = word_length(rest);
                if length == 0 {
                    return Err(scanner.stray_character());
                }
                scanner.position += length;
                classify(&rest[..length])
            }
        };
        tokens.push((token, scanner.span_from(start)));
    }
}

/// The length of the punctuation, identifier or unquoted path that `text` starts with.
fn word_length(text: &[u8]) -> usize {
    let name_length = |text: &[u8]| text.iter().take_while(|&&byte| is_alphanumeric(byte)).count();
    let mut length = 0;
    loop {
        length += match &text[length..] {
            [b'=' | b';', ..] if length == 0 => return 1,
            [b'$', b'(', rest @ ..] if rest.get(name_length(rest)) == Some(&b')') => {
                name_length(rest) + "$()".len()
            }
            [b'/' | b'.' | b'-' | 0x80.., ..] => 1,
            &[byte, ..] if is_alphanumeric(byte) => 1,
            _ => return length,
        };
    }
}

fn classify(word: &[u8]) -> Token {
    if let Some(reserved) = RESERVED.iter().find(|reserved| reserved.as_bytes() == word) {
        Token::Reserved(reserved)
    } else if word[0].is_ascii_alphabetic() && word.iter().copied().all(is_alphanumeric) {
        Token::Name(Name::new(&String::from_utf8_lossy(word)))
    } else {
        Token::Path(OsStr::from_bytes(word).into())
    }
}

struct Parser<'parse, 'run> {
    loader: &'parse mut Loader<'run>,
    tokens: Vec<(Token, Span)>,
    position: usize,
    /// What the enclosing annotations allow in SML files.
    extensions: Extensions,
}

impl Parser<'_, '_> {
    fn declarations(&mut self) -> Parsed<Box<[BasisDeclaration]>> {
        self.nested(|parser| {
            let mut declarations = Vec::new();
            loop {
                let start = parser.span();
                let kind = match parser.peek().clone() {
                    Token::Path(path) | Token::Quoted(path) => {
                        parser.position += 1;
                        let imported = parser.loader.import(&path, parser.extensions, start);
                        let Some(kind) = parser.loader.report(imported) else { continue };
                        kind
                    }
                    _ if parser.eat(";") => continue,
                    _ => match parser.keyword_declaration()? {
                        Some(kind) => kind,
                        None => return Ok(declarations.into()),
                    },
                };
                declarations.push(kind);
            }
        })
    }

    fn keyword_declaration(&mut self) -> Parsed<Option<BasisDeclaration>> {
        Ok(Some(if self.eat("local") {
            let hidden = self.declarations()?;
            BasisDeclaration::Local(hidden, self.body(Self::declarations)?)
        } else if self.eat("basis") {
            BasisDeclaration::Basis(self.bindings(|parser| {
                let name = parser.name()?;
                parser.expect("=")?;
                Ok((name, parser.expression()?))
            })?)
        } else if self.eat("open") {
            let mut names = vec![self.name()?];
            while matches!(self.peek(), Token::Name(_)) {
                names.push(self.name()?);
            }
            BasisDeclaration::Open(names.into())
        } else if self.eat("structure") {
            BasisDeclaration::Structure(self.bindings(Self::renaming)?)
        } else if self.eat("signature") {
            BasisDeclaration::Signature(self.bindings(Self::renaming)?)
        } else if self.eat("functor") {
            BasisDeclaration::Functor(self.bindings(Self::renaming)?)
        } else if self.eat("ann") {
            self.annotated()?
        } else {
            return Ok(None);
        }))
    }

    fn annotated(&mut self) -> Parsed<BasisDeclaration> {
        let quoted = self.tokens[self.position..].iter().map_while(|(token, span)| match token {
            Token::Quoted(text) => Some((text.to_string_lossy(), *span)),
            _ => None,
        });
        let quoted: Vec<_> = quoted.collect();
        let count = quoted.len();
        if count == 0 {
            return Err(self.expected("an annotation in quotes"));
        }
        let outer = self.extensions;
        let quoted = quoted.iter().map(|(text, span)| (&**text, *span));
        let annotations =
            annotation::interpret(quoted, &mut self.extensions, self.loader.diagnostics);
        self.position += count;
        let body = self.body(Self::declarations)?;
        self.extensions = outer;
        Ok(BasisDeclaration::Annotated(annotations, body))
    }

    fn expression(&mut self) -> Parsed<BasisExpression> {
        if self.eat("bas") {
            let declarations = self.declarations()?;
            self.expect("end")?;
            Ok(BasisExpression::Bas(declarations))
        } else if self.eat("let") {
            let declarations = self.declarations()?;
            let body = self.body(|parser| parser.nested(Self::expression))?;
            Ok(BasisExpression::Let(declarations, Box::new(body)))
        } else {
            self.name().map(BasisExpression::Name)
        }
    }

    fn renaming(&mut self) -> Parsed<Renaming> {
        let new = self.name()?;
        Ok(Renaming { new, old: if self.eat("=") { self.name()? } else { new } })
    }

    /// Parses `in phrase end`.
    fn body<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("in")?;
        let phrase = parse(self)?;
        self.expect("end")?;
        Ok(phrase)
    }

    fn bindings<T>(&mut self, parse: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Box<[T]>> {
        let mut bindings = vec![parse(self)?];
        while self.eat("and") {
            bindings.push(parse(self)?);
        }
        Ok(bindings.into())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.loader.depth == NESTING_LIMIT {
            return Err(too_deep(self.span()));
        }
        self.loader.depth += 1;
        let phrase = parse(self);
        self.loader.depth -= 1;
        phrase
    }

    fn name(&mut self) -> Parsed<Identifier> {
        let (Token::Name(name), span) = self.tokens[self.position] else {
            return Err(self.expected("an identifier"));
        };
        self.position += 1;
        Ok(Identifier { name, span })
    }

    fn peek(&self) -> &Token {
        &self.tokens[self.position].0
    }

    fn span(&self) -> Span {
        self.tokens[self.position].1
    }

    fn eat(&mut self, word: &'static str) -> bool {
        let found = *self.peek() == Token::Reserved(word);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, word: &'static str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.peek() {
            Token::Reserved(word) => format!("`{word}`"),
            Token::Name(name) => format!("`{name}`"),
            Token::Path(path) => format!("`{}`", path.display()),
            Token::Quoted(_) => "a string".to_owned(),
            Token::EndOfFile => "the end of the file".to_owned(),
        };
        Diagnostic::error(self.span(), format!("expected {what}, found {found}"))
    }
}
