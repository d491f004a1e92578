//! The syntax of [rewrite rules](crate::Rules), as sugar for a program that the checker can check.
//!
//! ```text
//! library f: t                       let f: t = unreachable
//! rule name[a](x: u) = p => r        tfn name[a] = fn(x: u) => if true then p else r
//! ```

use super::Parser;
use crate::text::Reading;
use crate::text::lexer::{Identifier, Token, TokenKind};
use crate::text::syntax::{Abstraction, Binding, Body, File, Function, Term, TermKind};
use crate::{Literal, Name};

/// The program, and whether each function that it declares is a library's.
pub(in crate::text) fn parse_rules(tokens: &[Token]) -> Reading<(File, Vec<bool>)> {
    let mut parser = Parser { tokens, position: 0, nesting: 0 };
    let tail = parser.finish(parser.peek(0).span, TermKind::Return(Vec::new()));
    let main = Body { bindings: Vec::new(), tail };
    let (mut file, mut libraries) =
        (File { datatypes: Vec::new(), abbreviations: Vec::new(), main }, Vec::new());
    while !matches!(parser.peek(0).kind, TokenKind::End) {
        let is_library = parser.eat_word("library");
        if is_library || parser.eat_word("extern") {
            file.main.bindings.push(parser.declared_function()?);
            libraries.push(is_library);
        } else if parser.eat_word("rule") {
            file.main.bindings.push(parser.rule()?);
        } else if !parser.type_declaration(&mut file.datatypes, &mut file.abbreviations)? {
            return parser.expected("`rule`, `library`, `extern`, `data` or `type`");
        }
    }
    Ok((file, libraries))
}

impl Parser<'_> {
    fn declared_function(&mut self) -> Reading<Binding> {
        let name = self.identifier()?;
        self.expect(":")?;
        let ty = self.ty()?;
        Ok(Binding::Let(vec![(name, Some(ty))], self.finish(name.span, TermKind::Unreachable)))
    }

    fn rule(&mut self) -> Reading<Binding> {
        let name = self.identifier()?;
        // A rule's name hides nothing from the rules that follow.
        let name = Identifier { spelling: Name::new(&format!("rule {}", name.spelling)), ..name };
        let types = self.is("[").then(|| self.type_parameters()).transpose()?;
        let unmarked = super::Mark { inlining: Default::default(), forbids_allocation: false };
        let Function { mark, parameters, results, body: pattern } = self.function(unmarked, "=")?;
        self.expect("=>")?;
        let term = |kind| Term { kind: Box::new(kind), span: name.span };
        let sides =
            TermKind::If(term(TermKind::Literal(Literal::Bool(true))), pattern, self.body()?);
        let body = Body { bindings: Vec::new(), tail: term(sides) };
        let function = Function { mark, parameters, results, body };
        let Some(parameters) = types else { return Ok(Binding::Functions(vec![(name, function)])) };
        let body = Body { bindings: Vec::new(), tail: term(TermKind::Lambda(function)) };
        Ok(Binding::Abstraction(Box::new(Abstraction { name, parameters, results: None, body })))
    }
}
