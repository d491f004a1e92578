//! Reads an ML-Yacc file. Names are not yet looked up.

use flint_source::{Diagnostic, SourceFile, Span};

use crate::scanner::{Code, Scanner, Word, unknown};
use crate::{Fallible, fail};

pub struct Specification<'a> {
    pub declarations: Code<'a>,
    /// `%name`
    pub name: Word<'a>,
    /// `%pos`
    pub position_type: Code<'a>,
    pub options: Options<'a>,
    pub rules: Vec<Rule<'a>>,
}

/// The directives that a specification can do without.
#[derive(Default)]
pub struct Options<'a> {
    /// `%header`
    pub header: Option<Code<'a>>,
    /// `%arg`: a pattern and its type.
    pub argument: Option<(Code<'a>, Code<'a>)>,
    /// `%token_sig_info`: more specifications for the signature of the tokens.
    pub token_specifications: Option<Code<'a>>,
    pub terminals: Vec<Declaration<'a>>,
    pub nonterminals: Vec<Declaration<'a>>,
    pub start: Option<Word<'a>>,
    /// `%left`, `%right` and `%nonassoc`, the loosest first.
    pub precedences: Vec<(Associativity, Vec<Word<'a>>)>,
    /// `%eop`
    pub ends: Vec<Word<'a>>,
    /// `%noshift`
    pub unshiftable: Vec<Word<'a>>,
    pub keywords: Vec<Word<'a>>,
    /// `%change`, `%prefer` and `%subst`.
    pub changes: Vec<Change<Word<'a>>>,
    pub values: Vec<(Word<'a>, Code<'a>)>,
    pub pure: bool,
    pub no_default: bool,
    pub verbose: bool,
}

/// A symbol, and the type of its value if it has one.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub name: Word<'a>,
    pub ty: Option<Code<'a>>,
}

#[derive(Clone, Copy)]
pub enum Associativity {
    Left,
    Right,
    Neither,
}

/// A repair to try before the others.
pub struct Change<Terminal> {
    pub from: Vec<Terminal>,
    pub to: Vec<Terminal>,
}

/// One alternative of a nonterminal.
pub struct Rule<'a> {
    pub left: Word<'a>,
    pub right: Vec<Word<'a>>,
    /// `%prec`
    pub precedence: Option<Word<'a>>,
    pub action: Code<'a>,
}

const DIRECTIVES: &str = "arg change eop header keyword left name nodefault nonassoc nonterm \
    noshift pos prefer pure right start subst term token_sig_info value verbose";

impl<'a> Specification<'a> {
    pub fn parse(file: &'a SourceFile, warnings: &mut Vec<Diagnostic>) -> Fallible<Self> {
        let mut scanner = Scanner::new(file);
        let declarations = scanner.user_declarations()?;
        let mut parser = Parser { scanner, warnings };
        let (mut name, mut position_type, mut options) = (None, None, Options::default());
        while !parser.scanner.accept("%%")? {
            let Some(directive) = parser.scanner.optional_directive()? else {
                return parser.scanner.expected("a directive or `%%`");
            };
            match directive.text {
                "name" => parser.once(directive, &mut name, |it| it.name("the parser's name"))?,
                "pos" => parser.once(directive, &mut position_type, ty)?,
                _ => parser.option(directive, &mut options)?,
            }
        }
        let separator = parser.scanner.span_from(parser.scanner.offset - "%%".len());
        let name = required(name, "name", separator)?;
        let position_type = required(position_type, "pos", separator)?;
        Ok(Self { declarations, name, position_type, options, rules: rules(&mut parser.scanner)? })
    }
}

fn required<T>(value: Option<T>, directive: &str, separator: Span) -> Fallible<T> {
    value.map_or_else(|| fail(separator, format!("expected a `%{directive}` before the rules")), Ok)
}

struct Parser<'p, 'a> {
    scanner: Scanner<'a>,
    warnings: &'p mut Vec<Diagnostic>,
}

impl<'a> Parser<'_, 'a> {
    fn option(&mut self, directive: Word<'a>, options: &mut Options<'a>) -> Fallible<()> {
        let scanner = &mut self.scanner;
        let inside = |scanner: &mut Scanner<'a>| Ok(scanner.parenthesised_code()?.inside());
        match directive.text {
            "header" => self.once(directive, &mut options.header, inside)?,
            "token_sig_info" => self.once(directive, &mut options.token_specifications, inside)?,
            "start" => self.once(directive, &mut options.start, |it| it.name("a nonterminal"))?,
            "arg" => self.once(directive, &mut options.argument, |scanner| {
                let pattern = scanner.parenthesised_code()?;
                scanner.expect(":")?;
                Ok((pattern, ty(scanner)?))
            })?,
            "term" => options.terminals.extend(alternatives(scanner, declaration)?),
            "nonterm" => options.nonterminals.extend(alternatives(scanner, declaration)?),
            "left" => options.precedences.push((Associativity::Left, scanner.names()?)),
            "right" => options.precedences.push((Associativity::Right, scanner.names()?)),
            "nonassoc" => options.precedences.push((Associativity::Neither, scanner.names()?)),
            "eop" => options.ends.extend(scanner.names()?),
            "noshift" => options.unshiftable.extend(scanner.names()?),
            "keyword" => options.keywords.extend(scanner.names()?),
            "prefer" => {
                let insertion = |name| Change { from: Vec::new(), to: vec![name] };
                options.changes.extend(scanner.names()?.into_iter().map(insertion));
            }
            "subst" => options.changes.extend(alternatives(scanner, substitution)?),
            "change" => options.changes.extend(alternatives(scanner, change)?),
            "value" => {
                options.values.push((scanner.name("a terminal")?, scanner.parenthesised_code()?));
            }
            "pure" => options.pure = true,
            "nodefault" => options.no_default = true,
            "verbose" => options.verbose = true,
            other => {
                let message = format!("ML-Yacc has no directive `%{other}`");
                return Err(unknown(directive, message, DIRECTIVES.split(' ')).into());
            }
        }
        Ok(())
    }

    /// Reads a directive of which only the first counts.
    fn once<T>(
        &mut self,
        directive: Word<'a>,
        slot: &mut Option<T>,
        read: impl FnOnce(&mut Scanner<'a>) -> Fallible<T>,
    ) -> Fallible<()> {
        let value = read(&mut self.scanner)?;
        if slot.is_some() {
            let message = format!("only the first `%{}` counts", directive.text);
            self.warnings.push(Diagnostic::warning(directive.span, message));
        }
        slot.get_or_insert(value);
        Ok(())
    }
}

/// One or more things with bars between them.
fn alternatives<'a, T>(
    scanner: &mut Scanner<'a>,
    read: impl Fn(&mut Scanner<'a>) -> Fallible<T>,
) -> Fallible<Vec<T>> {
    let mut all = vec![read(scanner)?];
    while scanner.accept("|")? {
        all.push(read(scanner)?);
    }
    Ok(all)
}

fn declaration<'a>(scanner: &mut Scanner<'a>) -> Fallible<Declaration<'a>> {
    let name = scanner.name("the name of a symbol")?;
    let ty = match scanner.optional_name()? {
        Some(Word { text: "of", .. }) => Some(ty(scanner)?),
        Some(other) => return fail(other.span, "expected `|` or `of` before this"),
        None => None,
    };
    Ok(Declaration { name, ty })
}

fn ty<'a>(scanner: &mut Scanner<'a>) -> Fallible<Code<'a>> {
    scanner.skip_blanks()?;
    let code = scanner.code_before(&["|", "%"])?;
    if code.text.is_empty() { scanner.expected("a type") } else { Ok(code.trim_end()) }
}

fn substitution<'a>(scanner: &mut Scanner<'a>) -> Fallible<Change<Word<'a>>> {
    let to = vec![scanner.name("a terminal")?];
    scanner.expect("for")?;
    Ok(Change { from: vec![scanner.name("a terminal")?], to })
}

fn change<'a>(scanner: &mut Scanner<'a>) -> Fallible<Change<Word<'a>>> {
    let from = scanner.names()?;
    scanner.expect("->")?;
    Ok(Change { from, to: scanner.names()? })
}

fn rules<'a>(scanner: &mut Scanner<'a>) -> Fallible<Vec<Rule<'a>>> {
    let mut rules = Vec::new();
    while rules.is_empty() || !scanner.at_end()? {
        let left = scanner.name("a rule")?;
        scanner.expect(":")?;
        rules.extend(alternatives(scanner, |scanner| {
            let right = scanner.names()?;
            let precedence = scanner.accept("%prec")?.then(|| scanner.name("a terminal"));
            let precedence = precedence.transpose()?;
            Ok(Rule { left, right, precedence, action: scanner.parenthesised_code()? })
        })?);
    }
    Ok(rules)
}
