//! ML-Lex's regular expressions, over bytes.

use std::ops::{Index, RangeInclusive};

use fixedbitset::FixedBitSet;
use flint_source::Diagnostic;
use indexmap::{IndexMap, IndexSet};
use la_arena::{Arena, Idx};

use crate::scanner::{Scanner, unknown};
use crate::{Fallible, fail};

/// How deep a pattern may be, counting those that it names. It bounds all recursion over patterns.
const DEPTH_LIMIT: usize = 500;

/// The bytes that `\h` stands for.
const HIGH: RangeInclusive<u8> = 128..=255;

pub type PatternId = Idx<Node>;

pub enum Pattern {
    /// One byte of the set with this index in [`Patterns::sets`].
    Byte(usize),
    Sequence(Vec<PatternId>),
    Choice(Vec<PatternId>),
    Repeat {
        body: PatternId,
        least: usize,
        most: Option<usize>,
    },
}

pub struct Node {
    pattern: Pattern,
    depth: usize,
}

/// The patterns of a specification. A named one is shared by its uses.
#[derive(Default)]
pub struct Patterns<'a> {
    nodes: Arena<Node>,
    named: IndexMap<&'a str, PatternId>,
    /// Each set of bytes that some pattern matches.
    pub sets: IndexSet<FixedBitSet>,
    /// Whether `%full` has been seen. Without it `\128` is another name for `\h`.
    pub full: bool,
}

impl<'a> Patterns<'a> {
    pub fn define(&mut self, name: &'a str, pattern: PatternId) {
        self.named.insert(name, pattern);
    }

    /// Reads a pattern, up to the `;` or `=>` after it.
    pub fn parse(
        &mut self,
        scanner: &mut Scanner<'a>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Fallible<PatternId> {
        Parser { patterns: self, scanner, warnings }.choice(0)
    }
}

impl Index<PatternId> for Patterns<'_> {
    type Output = Pattern;

    fn index(&self, id: PatternId) -> &Pattern {
        &self.nodes[id].pattern
    }
}

struct Parser<'p, 'a> {
    patterns: &'p mut Patterns<'a>,
    scanner: &'p mut Scanner<'a>,
    warnings: &'p mut Vec<Diagnostic>,
}

impl Parser<'_, '_> {
    fn choice(&mut self, depth: usize) -> Fallible<PatternId> {
        self.check_depth(depth)?;
        let mut choices = vec![self.sequence(depth)?];
        while self.scanner.accept("|")? {
            choices.push(self.sequence(depth)?);
        }
        if let [only] = choices[..] { Ok(only) } else { self.add(Pattern::Choice(choices)) }
    }

    fn sequence(&mut self, depth: usize) -> Fallible<PatternId> {
        let mut parts = Vec::new();
        while !self.scanner.at_end()? && !["|", ")", ";", "=>"].iter().any(|it| self.scanner.at(it))
        {
            parts.push(self.repeated(depth)?);
        }
        match parts[..] {
            [] => self.scanner.expected("a regular expression"),
            [only] => Ok(only),
            _ => self.add(Pattern::Sequence(parts)),
        }
    }

    fn repeated(&mut self, depth: usize) -> Fallible<PatternId> {
        let (start, quoted) = (self.scanner.offset, self.scanner.at("\""));
        let mut body = self.atom(depth)?;
        while let Some((least, most)) = self.repetition()? {
            if quoted && matches!(&self.patterns[body], Pattern::Sequence(all) if all.len() > 1) {
                let message = "this repeats the whole string, as ML-Lex's manual says";
                self.warnings.push(
                    Diagnostic::warning(self.scanner.span_from(start), message)
                        .with_note("the ML-Lex of MLton and SML/NJ repeats only its last character")
                        .with_help("put parentheses around what is to be repeated"),
                );
            }
            body = self.add(Pattern::Repeat { body, least, most })?;
        }
        Ok(body)
    }

    /// The bounds of the postfix operator that comes next, if one does.
    fn repetition(&mut self) -> Fallible<Option<(usize, Option<usize>)>> {
        for (operator, bounds) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
            if self.scanner.accept(operator)? {
                return Ok(Some(bounds));
            }
        }
        let counts =
            |inside: &[u8]| inside.trim_ascii_start().first().is_some_and(u8::is_ascii_digit);
        if !self.scanner.rest().strip_prefix(b"{").is_some_and(counts) {
            return Ok(None);
        }
        let start = self.scanner.offset;
        self.scanner.expect("{")?;
        let least = self.count()?;
        let most = if self.scanner.accept(",")? { self.count()? } else { least };
        self.scanner.expect("}")?;
        if most < least {
            return fail(self.scanner.span_from(start), "this range of counts is empty");
        }
        Ok(Some((least, Some(most))))
    }

    fn count(&mut self) -> Fallible<usize> {
        self.scanner.skip_blanks()?;
        let digits = self.scanner.eat_while(u8::is_ascii_digit);
        match digits.text.parse() {
            Ok(count) => Ok(count),
            Err(_) if digits.text.is_empty() => self.scanner.expected("a count"),
            Err(_) => fail(digits.span, "this count is too large"),
        }
    }

    fn atom(&mut self, depth: usize) -> Fallible<PatternId> {
        let here = self.scanner.here();
        if self.scanner.eat("(") {
            let inner = self.choice(depth + 1)?;
            self.scanner.expect(")")?;
            Ok(inner)
        } else if self.scanner.eat("{") {
            self.named()
        } else if self.scanner.at("\"") {
            self.string()
        } else if self.scanner.at("[") {
            self.class()
        } else if self.scanner.eat(".") {
            self.byte(complement(set_of([b'\n'..=b'\n'])))
        } else if let Some(reserved @ (b'*' | b'+' | b'?' | b'^' | b'<' | b'/' | b'$')) =
            self.scanner.peek()
        {
            let reserved = char::from(reserved);
            let message = match reserved {
                '/' | '$' => format!("ML-Lex does not support lookahead with `{reserved}`"),
                '^' | '<' => format!("`{reserved}` can only start a rule"),
                _ => format!("`{reserved}` has nothing to repeat"),
            };
            let help = format!("write `\"{reserved}\"` for the character itself");
            Err(Diagnostic::error(here, message).with_help(help).into())
        } else {
            let bytes = self.character()?;
            self.byte(set_of([bytes]))
        }
    }

    fn named(&mut self) -> Fallible<PatternId> {
        let name = self.scanner.name("the name of a regular expression")?;
        self.scanner.expect("}")?;
        let named = &self.patterns.named;
        named.get(name.text).copied().ok_or_else(|| {
            unknown(name, format!("`{}` is not defined", name.text), named.keys().copied()).into()
        })
    }

    fn string(&mut self) -> Fallible<PatternId> {
        let opening = self.scanner.here();
        self.scanner.expect("\"")?;
        let mut parts = Vec::new();
        while !self.scanner.eat("\"") {
            if self.scanner.peek().is_none() {
                return fail(opening, "this string is never closed");
            }
            let bytes = self.character()?;
            parts.push(self.byte(set_of([bytes]))?);
        }
        self.add(Pattern::Sequence(parts))
    }

    fn class(&mut self) -> Fallible<PatternId> {
        let opening = self.scanner.here();
        self.scanner.expect("[")?;
        let negated = self.scanner.eat("^");
        let mut ranges = Vec::new();
        // `[]a]` has a bracket in it, but `[^]` is any byte.
        while (ranges.is_empty() && !negated) || !self.scanner.eat("]") {
            if self.scanner.peek().is_none() {
                return fail(opening, "this bracket is never closed");
            }
            let start = self.scanner.offset;
            let mut range = self.character()?;
            if !self.scanner.at("-]") && self.scanner.eat("-") {
                range = *range.start()..=*self.character()?.end();
            }
            if range.is_empty() {
                return fail(self.scanner.span_from(start), "this range of characters is empty");
            }
            ranges.push(range);
        }
        self.byte(if negated { complement(set_of(ranges)) } else { set_of(ranges) })
    }

    /// The bytes that one character or escape stands for.
    fn character(&mut self) -> Fallible<RangeInclusive<u8>> {
        let start = self.scanner.offset;
        let escaped = self.scanner.eat("\\");
        let Some(written) = self.scanner.next_byte() else {
            return self.scanner.expected("a character");
        };
        let byte = match written {
            _ if !escaped => written,
            b'b' => 8,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'h' => return Ok(HIGH),
            b'0'..=b'9' => match self.decimal_escape(start)? {
                128 if !self.patterns.full => return Ok(HIGH),
                code => code,
            },
            _ => written,
        };
        Ok(byte..=byte)
    }

    /// The code of the escape `\ddd` at `start`.
    fn decimal_escape(&mut self, start: usize) -> Fallible<u8> {
        self.scanner.offset = start + 1;
        let digits = self.scanner.eat_while(u8::is_ascii_digit).text;
        self.scanner.offset = start + 1 + digits.len().min(3);
        match digits.get(..3).and_then(|digits| digits.parse().ok()) {
            Some(code) => Ok(code),
            None => fail(self.scanner.span_from(start), "expected a code from `\\000` to `\\255`"),
        }
    }

    fn byte(&mut self, set: FixedBitSet) -> Fallible<PatternId> {
        let (index, _) = self.patterns.sets.insert_full(set);
        self.add(Pattern::Byte(index))
    }

    fn add(&mut self, pattern: Pattern) -> Fallible<PatternId> {
        let parts = match &pattern {
            Pattern::Byte(_) => &[],
            Pattern::Sequence(parts) | Pattern::Choice(parts) => &parts[..],
            Pattern::Repeat { body, .. } => std::slice::from_ref(body),
        };
        let depth =
            parts.iter().map(|&part| self.patterns.nodes[part].depth + 1).max().unwrap_or(0);
        self.check_depth(depth)?;
        Ok(self.patterns.nodes.alloc(Node { pattern, depth }))
    }

    fn check_depth(&self, depth: usize) -> Fallible<()> {
        if depth > DEPTH_LIMIT {
            let message = format!("this regular expression is nested more than {DEPTH_LIMIT} deep");
            return fail(self.scanner.here(), message);
        }
        Ok(())
    }
}

fn set_of(ranges: impl IntoIterator<Item = RangeInclusive<u8>>) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(256);
    set.extend(ranges.into_iter().flatten().map(usize::from));
    set
}

fn complement(mut set: FixedBitSet) -> FixedBitSet {
    set.toggle_range(..);
    set
}
