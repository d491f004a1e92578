//! Shows types as the user would write them, and marks where two differ.
//!
//! ```text
//! expected: int list -> string
//!           ^^^
//!    found: real list -> string
//!           ^^^^
//! ```
//!
//! A type can be exponentially larger as text than as a graph, so printing stops at a budget.

use std::fmt::Write;
use std::ops::Range;

use hashbrown::HashMap;

use super::{Class, Definition, Head, Kind, Primitive, TypeId, TypeName, Types};
use crate::syntax::ast::Label;

/// Beyond this many characters, the rest of a type is left out of a message.
const LENGTH_LIMIT: usize = 400;

/// The same, for a type that the user has asked to see.
const FULL_LENGTH_LIMIT: usize = 10_000;

/// Beyond this many characters, the parts on which two types agree are left out.
const COMFORTABLE_LENGTH: usize = 88;

/// How the user can refer to types at the place of a message.
#[derive(Default)]
pub(crate) struct Vocabulary {
    /// For every type name that is not primitive.
    pub paths: HashMap<TypeName, String>,
    /// The nodes that are best shown by an abbreviation.
    pub abbreviations: HashMap<TypeId, String>,
    /// What to write for a top-level type of the Basis, such as `int`, whose name has been taken.
    pub qualified: HashMap<&'static str, String>,
}

/// Prints the types of one message, so that an unknown has the same name throughout.
pub(crate) struct Printer<'a> {
    types: &'a Types,
    vocabulary: Vocabulary,
    variables: HashMap<TypeId, String>,
    text: String,
    marks: Vec<Range<usize>>,
    /// The abbreviations that have been marked as differing.
    marked_abbreviations: Vec<TypeId>,
    elides_agreement: bool,
    marks_unknowns: bool,
    length_limit: usize,
    depth: usize,
}

/// How tightly the context binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Function,
    Tuple,
    Atom,
}

impl<'a> Printer<'a> {
    /// `explicit` lists the explicit type variables that will be shown, whose names are taken.
    pub(crate) fn new(types: &'a Types, vocabulary: Vocabulary, explicit: &[TypeId]) -> Self {
        let named = explicit.iter().filter_map(|&ty| match types.node(ty).kind {
            Kind::Parameter { name: Some(name), .. } => Some((ty, name.to_string())),
            _ => None,
        });
        let (text, marks, marked_abbreviations) = Default::default();
        let variables = named.collect();
        Self {
            types,
            vocabulary,
            variables,
            text,
            marks,
            marked_abbreviations,
            elides_agreement: false,
            marks_unknowns: false,
            length_limit: LENGTH_LIMIT,
            depth: 0,
        }
    }

    /// Leaves nothing out of a type of any reasonable size.
    pub(crate) fn in_full(self) -> Self {
        Self { length_limit: FULL_LENGTH_LIMIT, ..self }
    }

    /// Writes an unknown as `'_a`, to tell it from a type variable that has been generalised.
    pub(crate) fn marking_unknowns(self) -> Self {
        Self { marks_unknowns: true, ..self }
    }

    pub(crate) fn show(&mut self, ty: TypeId) -> String {
        self.print(ty, None, Precedence::Function);
        self.marks.clear();
        std::mem::take(&mut self.text)
    }

    /// What `ty` stands for, if it is shown by the name of a record or a function.
    pub(crate) fn expansion(&mut self, ty: TypeId) -> Option<String> {
        let ty = self.types.canonical(ty);
        self.is_expandable(ty).then(|| {
            self.print_form(ty, None, Precedence::Function);
            std::mem::take(&mut self.text)
        })
    }

    /// Two captioned lines, each underlined where its type differs from the other's.
    pub(crate) fn contrast(&mut self, first: (&str, TypeId), second: (&str, TypeId)) -> String {
        self.elides_agreement = self.show(first.1).len() > COMFORTABLE_LENGTH
            || self.show(second.1).len() > COMFORTABLE_LENGTH;
        let width = first.0.len().max(second.0.len());
        let mut lines = Vec::new();
        for ((caption, ty), other) in [(first, second.1), (second, first.1)] {
            self.print(ty, Some(other), Precedence::Function);
            let (text, marks) = (std::mem::take(&mut self.text), std::mem::take(&mut self.marks));
            lines.push(format!("{caption:>width$}: {text}"));
            if marks.iter().any(|mark| mark.len() < text.len()) {
                let mut underline = String::new();
                for mark in marks {
                    underline.extend(std::iter::repeat_n(' ', mark.start - underline.len()));
                    underline.extend(std::iter::repeat_n('^', mark.len()));
                }
                lines.push(format!("{:width$}  {underline}", ""));
            }
        }
        self.elides_agreement = false;
        let mut explained = Vec::new();
        for ty in std::mem::take(&mut self.marked_abbreviations) {
            let line = self.expansion(ty).map(|form| format!("{} = {form}", self.show(ty)));
            if let Some(line) = line.filter(|line| !explained.contains(line)) {
                lines.push(format!("{:>width$}: {line}", "where"));
                explained.push(line);
            }
        }
        lines.join("\n")
    }

    pub(crate) fn name(&self, name: TypeName) -> String {
        let info = self.types.name(name);
        match info.definition {
            Definition::Primitive(primitive) => self.primitive(primitive, info.name.as_str()),
            _ => self.vocabulary.paths.get(&name).cloned().unwrap_or_else(|| info.name.to_string()),
        }
    }

    fn primitive(&self, primitive: Primitive, name: &str) -> String {
        let builtin = &self.types.builtin;
        let is_default = [builtin.int, builtin.word, builtin.real].contains(&primitive);
        match primitive.structure() {
            Some(structure) if !is_default => format!("{structure}.{name}"),
            _ => self.top_level(name),
        }
    }

    fn top_level(&self, name: &str) -> String {
        self.vocabulary.qualified.get(name).map_or(name, String::as_str).into()
    }

    /// Prints `ty`, marking where it differs from `other`.
    fn print(&mut self, ty: TypeId, other: Option<TypeId>, context: Precedence) {
        if self.text.len() > self.length_limit || self.depth > LENGTH_LIMIT {
            return self.text.push_str("...");
        }
        let types = self.types;
        let ty = types.canonical(ty);
        let other = other.map(|other| types.canonical(other));
        let agrees = other.is_some_and(|other| types.could_agree(ty, other));
        if agrees && self.elides_agreement {
            return self.text.push_str("...");
        }
        let other = other.filter(|_| !agrees);
        let alike = other.filter(|&other| self.have_same_form(ty, other));
        let start = self.text.len();
        self.depth += 1;
        match self.vocabulary.abbreviations.get(&ty) {
            Some(path) if alike.is_none() => {
                self.text.push_str(path);
                self.marked_abbreviations.extend(other.map(|_| ty));
            }
            _ => self.print_form(ty, alike, context),
        }
        self.depth -= 1;
        if other.is_some() && alike.is_none() {
            self.marks.push(start..self.text.len());
        }
    }

    fn is_expandable(&self, ty: TypeId) -> bool {
        self.vocabulary.abbreviations.contains_key(&ty) && self.types.spelling(ty).is_some()
    }

    /// Whether the parts of `ty` would mean nothing to the user, as with `string` and `substring`.
    fn is_atomic(&self, ty: TypeId) -> bool {
        self.string(ty).is_some()
            || (self.vocabulary.abbreviations.contains_key(&ty) && !self.is_expandable(ty))
    }

    /// Whether the two types can be compared part by part.
    fn have_same_form(&self, ty: TypeId, other: TypeId) -> bool {
        match (self.types.node(ty).kind, self.types.node(other).kind) {
            _ if self.is_atomic(ty) || self.is_atomic(other) => false,
            (Kind::Compound(head, _), Kind::Compound(other, _)) if head == other => true,
            _ => [ty, other].iter().all(|&ty| self.fields(ty).is_some() && !self.is_tuple(ty)),
        }
    }

    fn print_form(&mut self, ty: TypeId, other: Option<TypeId>, context: Precedence) {
        let types = self.types;
        let parts = |ty| match types.node(ty).kind {
            Kind::Compound(_, children) => &types.children[children.range()],
            _ => &[],
        };
        let (own, others) = (parts(ty), other.map(parts));
        let part = |index: usize| (own[index], others.map(|others| others[index]));
        match types.node(ty).kind {
            _ if let Some(string) = self.string(ty) => self.text += &self.top_level(string),
            Kind::Compound(Head::Function, _) => {
                self.parenthesize(context > Precedence::Function, |printer| {
                    printer.print(part(0).0, part(0).1, Precedence::Tuple);
                    printer.text.push_str(" -> ");
                    printer.print(part(1).0, part(1).1, Precedence::Function);
                });
            }
            Kind::Compound(Head::Name(name), _) => {
                let context = if own.len() > 1 { Precedence::Function } else { Precedence::Atom };
                self.parenthesize(own.len() > 1, |printer| {
                    printer.separate((0..own.len()).map(part), ", ", context);
                });
                let space = if own.is_empty() { "" } else { " " };
                self.text += &format!("{space}{}", self.name(name));
            }
            Kind::Compound(Head::Record(_), _) if own.is_empty() => {
                self.text += &self.top_level("unit")
            }
            Kind::Compound(Head::Record(_), _) if self.is_tuple(ty) => {
                self.parenthesize(context > Precedence::Tuple, |printer| {
                    printer.separate((0..own.len()).map(part), " * ", Precedence::Atom);
                });
            }
            Kind::Compound(Head::Record(_), _) | Kind::Flexible(_) => self.print_record(ty, other),
            Kind::Unknown { class: Some(class), .. } if !class.contains(Class::OTHER) => {
                self.text += &self.top_level(match class.preferred() {
                    Class::INT => "int",
                    Class::WORD => "word",
                    Class::REAL => "real",
                    Class::CHAR => "char",
                    _ => "string",
                })
            }
            Kind::Unknown { is_equality, .. } | Kind::Parameter { is_equality, .. } => {
                self.print_variable(ty, is_equality);
            }
            // No message is about such a type, but an editor may ask to see it.
            Kind::Link(_) | Kind::Error => self.text.push('_'),
        }
    }

    fn print_record(&mut self, ty: TypeId, other: Option<TypeId>) {
        let is_flexible = |ty| matches!(self.types.node(ty).kind, Kind::Flexible(_));
        let (mut is_incomplete, other_is_flexible) =
            (is_flexible(ty), other.is_some_and(is_flexible));
        let others = other.and_then(|other| self.fields(other));
        let mut separator = "";
        self.text.push('{');
        for (label, field) in self.fields(ty).unwrap_or_default() {
            let counterpart = others.as_ref().and_then(|others| {
                Some(others[others.binary_search_by_key(&label, |field| field.0).ok()?].1)
            });
            let is_extra = other.is_some() && counterpart.is_none() && !other_is_flexible;
            // Records with different labels are not unified, so an unknown here is no difference.
            let is_open = |ty| {
                matches!(
                    self.types.node(self.types.canonical(ty)).kind,
                    Kind::Unknown { class: None, .. }
                )
            };
            let counterpart = counterpart.filter(|&other| !is_open(field) && !is_open(other));
            let agrees = counterpart.is_some_and(|other| self.types.are_equal(field, other));
            if self.text.len() > self.length_limit || (self.elides_agreement && agrees) {
                is_incomplete = true;
                continue;
            }
            self.text.push_str(std::mem::replace(&mut separator, ", "));
            let start = self.text.len();
            write!(self.text, "{label}: ").expect("writing to a string succeeds");
            self.print(field, counterpart, Precedence::Function);
            if is_extra {
                self.marks.push(start..self.text.len());
            }
        }
        if is_incomplete {
            self.text += &format!("{separator}...");
        }
        self.text.push('}');
    }

    fn print_variable(&mut self, ty: TypeId, is_equality: bool) {
        if !self.variables.contains_key(&ty) {
            let letters = |index: usize| {
                let letter = char::from(b'a' + (index % 26) as u8);
                if index < 26 { letter.to_string() } else { format!("{letter}{}", index / 26) }
            };
            let is_free = |letters: &String| {
                self.variables
                    .values()
                    .all(|taken| taken.trim_start_matches(['\'', '_']) != letters)
            };
            let letters = (0..).map(letters).find(is_free).expect("the supply of names is endless");
            let is_marked =
                self.marks_unknowns && matches!(self.types.node(ty).kind, Kind::Unknown { .. });
            let (primes, mark) =
                (if is_equality { "''" } else { "'" }, if is_marked { "_" } else { "" });
            self.variables.insert(ty, format!("{primes}{mark}{letters}"));
        }
        self.text.push_str(&self.variables[&ty]);
    }

    fn separate(
        &mut self,
        parts: impl Iterator<Item = (TypeId, Option<TypeId>)>,
        separator: &str,
        context: Precedence,
    ) {
        for (index, (ty, other)) in parts.enumerate() {
            if index > 0 {
                self.text.push_str(separator);
            }
            let is_over_budget = self.text.len() > self.length_limit;
            self.print(ty, other, context);
            if is_over_budget {
                break;
            }
        }
    }

    fn parenthesize(&mut self, is_needed: bool, print: impl FnOnce(&mut Self)) {
        self.text.extend(is_needed.then_some('('));
        print(self);
        self.text.extend(is_needed.then_some(')'));
    }

    fn fields(&self, ty: TypeId) -> Option<Vec<(Label, TypeId)>> {
        if let Kind::Flexible(record) = self.types.node(ty).kind {
            return Some(self.types.records.labelled_fields(record).to_vec());
        }
        let (labels, fields) = self.types.as_record(ty)?;
        Some(labels.iter().copied().zip(fields.iter().copied()).collect())
    }

    /// Whether `ty` is written with `*`, or is `unit`.
    fn is_tuple(&self, ty: TypeId) -> bool {
        self.types.as_record(ty).is_some_and(|(labels, _)| {
            labels.len() != 1
                && labels.iter().zip(1..).all(|(&label, at)| label == Label::Number(at))
        })
    }

    /// The usual name of `ty`, if it is a vector of characters.
    fn string(&self, ty: TypeId) -> Option<&'static str> {
        let super::View::Primitive(Primitive::Vector, &[element]) = self.types.view(ty) else {
            return None;
        };
        match (self.types.view(element), self.types.node(self.types.canonical(element)).kind) {
            (super::View::Primitive(Primitive::Char, _), _)
            | (_, Kind::Unknown { class: Some(Class::CHAR), .. }) => Some("string"),
            (super::View::Primitive(Primitive::WideChar, _), _) => Some("WideString.string"),
            _ => None,
        }
    }
}
