//! Parses a description. Privileges, versions and a group's owner only restrict what is allowed, so
//! they are passed over.

use flint_ir::{Diagnostic, Name, SourceFile, Span};

use super::Symbol;
use super::condition::Condition;
use super::tokens::{END_OF_LINE, Tokens, Word};
use crate::syntax::ast::ModuleKind;
use crate::syntax::{Parsed, higher_order};

#[derive(Default)]
pub(super) struct Description {
    pub is_library: bool,
    pub exports: Vec<Guarded<Export>>,
    pub members: Vec<Guarded<Member>>,
}

pub(super) enum Guarded<T> {
    Item(T),
    If(Condition, Vec<Guarded<T>>, Vec<Guarded<T>>),
    Error(String, Span),
}

/// A set of modules. Without a path, `source (-)` and `group (-)` mean all such members.
pub(super) enum Export {
    Symbol(Symbol, Span),
    Union(Vec<Guarded<Export>>),
    Difference(Box<Export>, Vec<Export>),
    Intersection(Box<Export>, Vec<Export>),
    Source(Option<Word>),
    Group(Option<Word>),
    Library(Member),
}

/// `path : class (options)`
pub(super) struct Member {
    pub path: Word,
    pub class: Option<Word>,
    /// The option `local`, which keeps a source out of `source (-)`.
    pub is_local: bool,
    /// The anchor and the value of each option `bind`.
    pub bindings: Vec<(Word, Word)>,
}

/// `name`, `name : value` or `name : (values)`. All but `local` and `bind` steer only SML/NJ's own
/// compiler.
struct ToolOption {
    name: Word,
    values: Vec<ToolOption>,
}

impl Description {
    pub(super) fn parse(file: &SourceFile) -> Parsed<Self> {
        let tokens = &mut Tokens::new(file)?;
        let missing = tokens.expected("`Library` or `Group`");
        let is_library = loop {
            if eat_keyword(tokens, "library") {
                break true;
            } else if eat_keyword(tokens, "group") {
                break false;
            } else if tokens.take().text.is_empty() {
                return Err(missing);
            }
        };
        tokens.skip_word_in_parentheses();
        let exports = guarded(tokens, export)?;
        if !eat_keyword(tokens, "is") {
            return Err(tokens.expected("an export or `is`"));
        }
        let members = guarded(tokens, member)?;
        match tokens.keyword() {
            Some("") => Ok(Self { is_library, exports, members }),
            _ => Err(tokens.expected("a member")),
        }
    }
}

/// CM's keywords may be in either case.
fn eat_keyword(tokens: &mut Tokens, keyword: &str) -> bool {
    let found = tokens.keyword().is_some_and(|word| word.eq_ignore_ascii_case(keyword));
    found.then(|| tokens.take()).is_some()
}

/// Parses an item, if one comes next.
type ItemParser<T> = fn(&mut Tokens) -> Parsed<Option<T>>;

fn guarded<T>(tokens: &mut Tokens, item: ItemParser<T>) -> Parsed<Vec<Guarded<T>>> {
    let mut items = Vec::new();
    loop {
        items.push(if tokens.eat("#if") {
            conditional(tokens, item)?
        } else if tokens.eat("#error") {
            let Word { text, span, .. } = tokens.take();
            Guarded::Error(text.to_string_lossy().into(), span)
        } else if let Some(item) = item(tokens)? {
            Guarded::Item(item)
        } else {
            return Ok(items);
        });
    }
}

/// What follows `#if` or `#elif`, up to and including the `#endif`.
fn conditional<T>(tokens: &mut Tokens, item: ItemParser<T>) -> Parsed<Guarded<T>> {
    tokens.nested(|tokens| {
        let condition = Condition::parse(tokens)?;
        tokens.expect(END_OF_LINE)?;
        let yes = guarded(tokens, item)?;
        if tokens.eat("#elif") {
            return Ok(Guarded::If(condition, yes, vec![conditional(tokens, item)?]));
        }
        let mut no = Vec::new();
        if tokens.eat("#else") {
            tokens.expect(END_OF_LINE)?;
            no = guarded(tokens, item)?;
        }
        tokens.expect("#endif")?;
        tokens.expect(END_OF_LINE)?;
        Ok(Guarded::If(condition, yes, no))
    })
}

fn export(tokens: &mut Tokens) -> Parsed<Option<Export>> {
    let intersection =
        |tokens: &mut Tokens| chain(tokens, "*", simple_export, Export::Intersection);
    chain(tokens, "-", intersection, Export::Difference)
}

fn chain(
    tokens: &mut Tokens,
    operator: &str,
    operand: ItemParser<Export>,
    combine: fn(Box<Export>, Vec<Export>) -> Export,
) -> Parsed<Option<Export>> {
    let Some(first) = operand(tokens)? else { return Ok(None) };
    let mut others = Vec::new();
    while tokens.eat(operator) {
        others.push(operand(tokens)?.ok_or_else(|| tokens.expected("an export"))?);
    }
    Ok(Some(if others.is_empty() { first } else { combine(first.into(), others) }))
}

fn simple_export(tokens: &mut Tokens) -> Parsed<Option<Export>> {
    let selection = |tokens: &mut Tokens| {
        tokens.expect("(")?;
        (!tokens.eat("-")).then(|| word(tokens, "a path or `-`")).transpose()
    };
    let export = if tokens.eat("(") {
        Export::Union(tokens.nested(|tokens| guarded(tokens, export))?)
    } else if eat_keyword(tokens, "source") {
        Export::Source(selection(tokens)?)
    } else if eat_keyword(tokens, "group") {
        Export::Group(selection(tokens)?)
    } else if eat_keyword(tokens, "library") {
        tokens.expect("(")?;
        Export::Library(member(tokens)?.ok_or_else(|| tokens.expected("a path"))?)
    } else {
        return Ok(symbol(tokens)?.map(|(symbol, span)| Export::Symbol(symbol, span)));
    };
    tokens.expect(")")?;
    Ok(Some(export))
}

/// `structure S` or the like, if that comes next.
pub(super) fn symbol(tokens: &mut Tokens) -> Parsed<Option<(Symbol, Span)>> {
    if tokens.keyword() == Some("funsig") {
        return Err(higher_order(tokens.peek().span, "Standard ML has no `funsig`"));
    }
    let Some(kind) = ModuleKind::ALL.into_iter().find(|kind| tokens.eat(kind.keyword())) else {
        return Ok(None);
    };
    let Word { text, span, .. } = word(tokens, "the name of a module")?;
    Ok(Some((Symbol { kind, name: Name::new(&text.to_string_lossy()) }, span)))
}

fn member(tokens: &mut Tokens) -> Parsed<Option<Member>> {
    let Some(path) = optional_word(tokens) else { return Ok(None) };
    let class = tokens.eat(":").then(|| word(tokens, "a class")).transpose()?;
    let options = if tokens.eat("(") { tool_options(tokens)? } else { Vec::new() };
    let is_local = options.iter().any(|option| option.name.text == "local");
    let binding = |ToolOption { name, values }: &ToolOption| {
        let part = |part| {
            Some(values.iter().find(|it| it.name.text == part)?.values.first()?.name.clone())
        };
        let error = || Diagnostic::error(name.span, "`bind` needs an `anchor` and a `value`");
        part("anchor").zip(part("value")).ok_or_else(error)
    };
    let bindings = options.iter().filter(|option| option.name.text == "bind").map(binding);
    Ok(Some(Member { path, class, is_local, bindings: bindings.collect::<Parsed<_>>()? }))
}

/// What follows an opening parenthesis, up to and including the closing one.
fn tool_options(tokens: &mut Tokens) -> Parsed<Vec<ToolOption>> {
    let mut options = Vec::new();
    while !tokens.eat(")") {
        let name = word(tokens, "an option or `)`")?;
        let values = if !tokens.eat(":") {
            Vec::new()
        } else if tokens.eat("(") {
            tokens.nested(tool_options)?
        } else {
            vec![ToolOption { name: word(tokens, "a value")?, values: Vec::new() }]
        };
        options.push(ToolOption { name, values });
    }
    Ok(options)
}

fn word(tokens: &mut Tokens, wanted: &str) -> Parsed<Word> {
    optional_word(tokens).ok_or_else(|| tokens.expected(wanted))
}

fn optional_word(tokens: &mut Tokens) -> Option<Word> {
    let is_other = |it: &str| ["", END_OF_LINE, "(", ")", ":"].contains(&it) || it.starts_with('#');
    (!tokens.keyword().is_some_and(is_other)).then(|| tokens.take())
}
