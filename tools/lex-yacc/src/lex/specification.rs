//! Reads an ML-Lex file.

use flint_source::{Diagnostic, SourceFile, Span};
use indexmap::IndexSet;

use super::pattern::{PatternId, Patterns};
use crate::scanner::{Code, Scanner, Word, is_reserved, unknown};
use crate::{Fallible, fail};

pub struct Specification<'a> {
    pub declarations: Code<'a>,
    pub header: Option<Header<'a>>,
    /// `%arg`: the pattern of the lexer's extra argument.
    pub argument: Option<Code<'a>>,
    /// `%posint`: the structure of the type of `yypos`.
    pub position_structure: Option<Code<'a>>,
    /// `%posarg`
    pub takes_position: bool,
    /// `%count`
    pub counts_lines: bool,
    /// `%reject`
    pub rejects: bool,
    /// `INITIAL`, and those of `%s`.
    pub start_states: IndexSet<&'a str>,
    pub patterns: Patterns<'a>,
    pub rules: Vec<Rule<'a>>,
}

/// What stands before the `= struct` of the output.
pub enum Header<'a> {
    /// `%structure`
    Structure(Word<'a>),
    /// `%header`
    Code(Code<'a>),
}

pub struct Rule<'a> {
    /// Indexes of the start states in which it applies, unless it applies in all.
    pub start_states: Option<Vec<usize>>,
    /// Whether it starts with `^`.
    pub at_line_start: bool,
    pub pattern: PatternId,
    /// The span of the pattern.
    pub span: Span,
    pub action: Code<'a>,
}

const DIRECTIVES: [&str; 9] =
    ["arg", "count", "full", "header", "posarg", "posint", "reject", "s", "structure"];

/// The constructors in scope where the output declares the start states, which `val` cannot rebind.
const CONSTRUCTORS: &str = "Bind Chr Div Domain EQUAL Empty Fail GREATER LESS LexError LexerError \
    Match NONE Option Overflow SOME STARTSTATE Size Span Subscript";

impl<'a> Specification<'a> {
    pub fn parse(file: &'a SourceFile, warnings: &mut Vec<Diagnostic>) -> Fallible<Self> {
        let scanner = &mut Scanner::new(file);
        let mut specification = Self {
            declarations: scanner.user_declarations()?,
            header: None,
            argument: None,
            position_structure: None,
            takes_position: false,
            counts_lines: false,
            rejects: false,
            start_states: IndexSet::from(["INITIAL"]),
            patterns: Patterns::default(),
            rules: Vec::new(),
        };
        while !scanner.accept("%%")? {
            if let Some(directive) = scanner.optional_directive()? {
                specification.directive(scanner, directive)?;
                scanner.accept(";")?;
            } else {
                let name = scanner.name("a definition, a directive or `%%`")?;
                scanner.expect("=")?;
                let pattern = specification.patterns.parse(scanner, warnings)?;
                scanner.expect(";")?;
                specification.patterns.define(name.text, pattern);
            }
        }
        while specification.rules.is_empty() || !scanner.at_end()? {
            let rule = specification.rule(scanner, warnings)?;
            specification.rules.push(rule);
        }
        Ok(specification)
    }

    fn directive(&mut self, scanner: &mut Scanner<'a>, directive: Word<'a>) -> Fallible<()> {
        match directive.text {
            "header" | "structure" if self.header.is_some() => {
                return fail(directive.span, "a lexer has only one `%header` or `%structure`");
            }
            "arg" if self.argument.is_some() => {
                return fail(directive.span, "a lexer has only one `%arg`");
            }
            "header" => self.header = Some(Header::Code(scanner.parenthesised_code()?.inside())),
            "structure" => self.header = Some(Header::Structure(scanner.name("a name")?)),
            "arg" => self.argument = Some(scanner.parenthesised_code()?),
            "posint" => {
                let Word { text, span } = scanner.name("the name of a structure")?;
                self.position_structure = Some(Code { text: text.as_bytes(), span });
            }
            "posarg" => self.takes_position = true,
            "count" => self.counts_lines = true,
            "reject" => self.rejects = true,
            "full" => self.patterns.full = true,
            "s" | "S" => {
                for Word { text, span } in scanner.names()? {
                    if is_reserved(text) || CONSTRUCTORS.split(' ').any(|it| it == text) {
                        let message = format!(
                            "a start state cannot be named `{text}`, which has a meaning in SML"
                        );
                        return fail(span, message);
                    }
                    self.start_states.insert(text);
                }
                scanner.expect(";")?;
            }
            other => {
                let message = format!("ML-Lex has no directive `%{other}`");
                return Err(unknown(directive, message, DIRECTIVES).into());
            }
        }
        Ok(())
    }

    fn rule(
        &mut self,
        scanner: &mut Scanner<'a>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Fallible<Rule<'a>> {
        let start_states = match scanner.accept("<")? {
            true => Some(self.start_state_list(scanner)?),
            false => None,
        };
        let at_line_start = scanner.accept("^")?;
        let start = scanner.offset;
        let pattern = self.patterns.parse(scanner, warnings)?;
        let span = scanner.code_from(start).trim_end().span;
        scanner.expect("=>")?;
        let action = scanner.parenthesised_code()?;
        scanner.expect(";")?;
        Ok(Rule { start_states, at_line_start, pattern, span, action })
    }

    fn start_state_list(&self, scanner: &mut Scanner<'a>) -> Fallible<Vec<usize>> {
        let mut states = Vec::new();
        while states.is_empty() || scanner.accept(",")? {
            let name = scanner.name("the name of a start state")?;
            states.push(self.start_states.get_index_of(name.text).ok_or_else(|| {
                let message = format!("no `%s` declares the start state `{}`", name.text);
                unknown(name, message, self.start_states.iter().copied())
            })?);
        }
        scanner.expect(">")?;
        Ok(states)
    }
}
