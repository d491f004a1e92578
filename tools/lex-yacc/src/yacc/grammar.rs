//! A specification's grammar, with its names looked up.

use std::collections::HashSet;

use flint_source::{Diagnostic, Span};
use indexmap::IndexMap;

use super::specification::{self, Associativity, Change, Declaration, Options, Specification};
use crate::scanner::{Code, Word, is_reserved, unknown};

/// Terminals, nonterminals and rules are each numbered in the file's order, and the output uses
/// those numbers.
pub struct Grammar<'a> {
    pub terminals: Vec<Terminal<'a>>,
    pub nonterminals: Vec<Nonterminal<'a>>,
    /// The file's rules, and last the [goal](Self::goal).
    pub rules: Vec<Rule<'a>>,
    pub start: usize,
    /// The terminals that may follow a whole parse.
    pub ends: Vec<usize>,
    pub changes: Vec<Change<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    Terminal(usize),
    Nonterminal(usize),
}

pub struct Terminal<'a> {
    pub declaration: Declaration<'a>,
    pub precedence: Option<Precedence>,
    pub is_keyword: bool,
    pub is_unshiftable: bool,
    /// The value that it has when a repair inserts it.
    pub value: Option<Code<'a>>,
}

pub struct Nonterminal<'a> {
    pub declaration: Declaration<'a>,
    pub rules: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Precedence {
    /// Higher binds tighter.
    pub level: usize,
    pub associativity: Associativity,
}

pub struct Rule<'a> {
    pub right: Vec<Symbol>,
    pub precedence: Option<Precedence>,
    /// Its nonterminal and its text. The goal has neither.
    pub written: Option<(usize, &'a specification::Rule<'a>)>,
}

impl<'a> Grammar<'a> {
    /// The grammar, unless some of the new `diagnostics` are errors.
    pub fn new(
        specification: &'a Specification<'a>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let Specification { options, rules, .. } = specification;
        let mut names = Names::new(options, diagnostics);
        let terminals = names.terminals(options);
        let changes =
            options.changes.iter().filter_map(|it| names.change(it, &terminals)).collect();
        let ends = options.ends.iter().filter_map(|&name| names.terminal(name)).collect();
        if options.ends.is_empty() {
            let message =
                "this parser can never finish, because no `%eop` says what ends its input";
            names.diagnostics.push(Diagnostic::warning(specification.name.span, message));
        }
        let start = options.start.and_then(|name| names.nonterminal(name));
        let mut rules: Vec<_> = rules.iter().filter_map(|it| names.rule(it, &terminals)).collect();
        if diagnostics.iter().any(Diagnostic::is_error) {
            return None;
        }

        let mut nonterminals: Vec<_> = (options.nonterminals.iter())
            .map(|&declaration| Nonterminal { declaration, rules: Vec::new() })
            .collect();
        for (index, (left, _)) in rules.iter().filter_map(|rule| rule.written).enumerate() {
            nonterminals[left].rules.push(index);
        }
        let start = start.or(rules[0].written.map(|(left, _)| left))?;
        rules.push(Rule {
            right: vec![Symbol::Nonterminal(start)],
            precedence: None,
            written: None,
        });
        Some(Self { terminals, nonterminals, rules, start, ends, changes })
    }

    /// The added rule that derives the start symbol. To reduce by it is to accept.
    pub fn goal(&self) -> usize {
        self.rules.len() - 1
    }

    pub fn declaration(&self, symbol: Symbol) -> Declaration<'a> {
        match symbol {
            Symbol::Terminal(index) => self.terminals[index].declaration,
            Symbol::Nonterminal(index) => self.nonterminals[index].declaration,
        }
    }

    pub fn name(&self, symbol: Symbol) -> &'a str {
        self.declaration(symbol).name.text
    }

    /// Where to point at a rule: its symbols, or the opening of its action if it has none.
    pub fn span(&self, rule: usize) -> Span {
        let Some((_, written)) = self.rules[rule].written else {
            return self.nonterminals[self.start].declaration.name.span;
        };
        let opening = Span::new(written.action.span.start, written.action.span.start + 1);
        written.right.iter().map(|word| word.span).reduce(Span::to).unwrap_or(opening)
    }
}

/// Looks symbols up, and reports the names that are not what they should be.
struct Names<'d, 'a> {
    symbols: IndexMap<&'a str, (Symbol, Span)>,
    diagnostics: &'d mut Vec<Diagnostic>,
    reported: HashSet<Span>,
}

impl<'d, 'a> Names<'d, 'a> {
    fn new(options: &Options<'a>, diagnostics: &'d mut Vec<Diagnostic>) -> Self {
        let terminals = options.terminals.iter().zip((0..).map(Symbol::Terminal));
        let nonterminals = options.nonterminals.iter().zip((0..).map(Symbol::Nonterminal));
        let mut symbols = IndexMap::new();
        for (Declaration { name, .. }, symbol) in terminals.chain(nonterminals) {
            let &mut (first, span) = symbols.entry(name.text).or_insert((symbol, name.span));
            if first != symbol {
                let error =
                    Diagnostic::error(name.span, format!("`{}` is declared twice", name.text));
                diagnostics.push(error.with_label(span, "first here"));
            } else if matches!(symbol, Symbol::Terminal(_)) && is_reserved(name.text) {
                let message =
                    format!("a terminal cannot be named `{}`, which SML reserves", name.text);
                diagnostics.push(Diagnostic::error(name.span, message));
            }
        }
        Self { symbols, diagnostics, reported: HashSet::new() }
    }

    fn terminals(&mut self, options: &Options<'a>) -> Vec<Terminal<'a>> {
        let plain = |&declaration| Terminal {
            declaration,
            precedence: None,
            is_keyword: false,
            is_unshiftable: false,
            value: None,
        };
        let mut terminals: Vec<_> = options.terminals.iter().map(plain).collect();
        for (level, &(associativity, ref names)) in options.precedences.iter().enumerate() {
            for &name in names {
                let Some(index) = self.terminal(name) else { continue };
                let precedence = Precedence { level, associativity };
                if terminals[index].precedence.replace(precedence).is_some() {
                    let message =
                        format!("this replaces the earlier precedence of `{}`", name.text);
                    self.diagnostics.push(Diagnostic::warning(name.span, message));
                }
            }
        }
        for index in options.keywords.iter().filter_map(|&name| self.terminal(name)) {
            terminals[index].is_keyword = true;
        }
        for index in options.unshiftable.iter().filter_map(|&name| self.terminal(name)) {
            terminals[index].is_unshiftable = true;
        }
        for &(name, code) in &options.values {
            let Some(index) = self.terminal(name) else { continue };
            if terminals[index].declaration.ty.is_none() {
                let message =
                    format!("`{}` is declared without a type, so it has no value", name.text);
                self.diagnostics.push(Diagnostic::error(name.span, message));
            }
            terminals[index].value.get_or_insert(code);
        }
        terminals
    }

    fn change(
        &mut self,
        change: &Change<Word<'a>>,
        terminals: &[Terminal<'a>],
    ) -> Option<Change<usize>> {
        let from = change.from.iter().map(|&name| self.terminal(name)).collect::<Option<_>>()?;
        let insertable = |&name: &Word<'a>| {
            let index = self.terminal(name)?;
            if terminals[index].declaration.ty.is_some() && terminals[index].value.is_none() {
                let message =
                    format!("no repair can insert `{}`, which has no `%value`", name.text);
                self.diagnostics.push(Diagnostic::warning(name.span, message));
                return None;
            }
            Some(index)
        };
        Some(Change { from, to: change.to.iter().map(insertable).collect::<Option<_>>()? })
    }

    fn rule(
        &mut self,
        written: &'a specification::Rule<'a>,
        terminals: &[Terminal<'a>],
    ) -> Option<Rule<'a>> {
        let left = self.nonterminal(written.left);
        let mut right = Vec::new();
        let mut precedence = None;
        for &name in &written.right {
            let Some(symbol) = self.symbol(name) else { continue };
            if let Symbol::Terminal(index) = symbol {
                precedence = terminals[index].precedence;
                if terminals[index].is_unshiftable {
                    let message = format!("this rule shifts `{}`, despite `%noshift`", name.text);
                    self.diagnostics.push(Diagnostic::warning(name.span, message));
                }
            }
            right.push(symbol);
        }
        if let Some(name) = written.precedence {
            precedence = terminals[self.terminal(name)?].precedence;
        }
        Some(Rule { right, precedence, written: Some((left?, written)) })
    }

    fn terminal(&mut self, name: Word<'a>) -> Option<usize> {
        match self.symbol(name)? {
            Symbol::Terminal(index) => Some(index),
            Symbol::Nonterminal(_) => self.misplaced(name, "terminal"),
        }
    }

    fn nonterminal(&mut self, name: Word<'a>) -> Option<usize> {
        match self.symbol(name)? {
            Symbol::Nonterminal(index) => Some(index),
            Symbol::Terminal(_) => self.misplaced(name, "nonterminal"),
        }
    }

    fn symbol(&mut self, name: Word<'a>) -> Option<Symbol> {
        let symbol = self.symbols.get(name.text).map(|&(symbol, _)| symbol);
        if symbol.is_none() {
            let message = format!("no `%term` or `%nonterm` declares `{}`", name.text);
            self.report(name, |known| unknown(name, message, known.keys().copied()));
        }
        symbol
    }

    fn misplaced(&mut self, name: Word<'a>, wanted: &str) -> Option<usize> {
        let message = format!("`{}` is not a {wanted}", name.text);
        self.report(name, |_| Diagnostic::error(name.span, message));
        None
    }

    /// Reports each place once, though the alternatives of a rule share their left side.
    fn report(
        &mut self,
        name: Word<'a>,
        error: impl FnOnce(&IndexMap<&'a str, (Symbol, Span)>) -> Diagnostic,
    ) {
        if self.reported.insert(name.span) {
            self.diagnostics.push(error(&self.symbols));
        }
    }
}
