//! Prints types without unfolding them.
//!
//! In a program, a large type is defined once, as an abbreviation whose parameters are its free
//! variables. Its name is a hash of its definition, so it is the same in every dump. In a message,
//! a large type is cut short instead.

use std::fmt::{self, Write};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::labels::{Label, Labels};
use super::type_resolver::{NAMED_TYPES, WRAPPERS};
use crate::{
    Constraint, DatatypeId, Kind, Name, Program, Type, TypeId, TypeList, TypeVariable, Types,
};

/// The most nodes that a type may show before it gets a name: about a line's worth.
const LARGEST_UNNAMED: usize = 24;

/// The most nodes that a message shows of a type.
const LARGEST_IN_MESSAGE: usize = 48;

impl Program {
    /// A type for a remark or an error, cut short if it is large. Its free variables are shown as
    /// `'a`, `'b` and so on, with a further quote for each binder that they reach past.
    pub fn display_type(&self, ty: TypeId) -> impl fmt::Display {
        self.types.display(ty, &[])
    }
}

impl Types {
    /// As [`Program::display_type`], for a type that is written under binders whose parameters
    /// have these names, outermost first.
    pub fn display(&self, ty: TypeId, binders: &[Vec<Name>]) -> impl fmt::Display {
        fmt::from_fn(move |formatter| {
            let mut printer = TypePrinter::for_message(self, binders);
            let mut text = String::new();
            printer.ty(&mut text, ty)?;
            formatter.pad(&text)
        })
    }
}

pub(super) struct TypePrinter<'a> {
    types: &'a Types,
    labels: Labels,
    datatypes: HashMap<DatatypeId, Label>,
    /// The parameters of the enclosing abstractions or datatype, outermost first.
    named: Vec<Vec<Label>>,
    /// Variables with no names of their own, which are lettered in the order of their binding.
    lettered: Lettered,
    /// How many more nodes a message may show. A program has no such limit.
    budget: Option<usize>,
    weights: HashMap<TypeId, usize>,
    free: HashMap<TypeId, Rc<[Free]>>,
    abbreviations: HashMap<TypeId, u32>,
    /// A large type has another id at each depth, but the same definition.
    by_definition: HashMap<String, u32>,
    hashes: HashSet<u32>,
    /// The `type` lines for what has been printed, each after those that it mentions.
    pub(super) definitions: String,
}

/// A free variable, with the number of arguments that it takes.
type Free = (TypeVariable, usize);

#[derive(Default)]
struct Lettered {
    /// In an abbreviation, its parameters, which are the first to be lettered.
    parameters: Option<Rc<[Free]>>,
    /// The first letter of each enclosing quantifier.
    quantifiers: Vec<usize>,
    count: usize,
}

impl<'a> TypePrinter<'a> {
    pub(super) fn new(types: &'a Types, datatypes: &[DatatypeId]) -> Self {
        let mut labels = Labels::of_types();
        Self {
            types,
            datatypes: datatypes.iter().map(|&id| (id, labels.claim(types[id].name))).collect(),
            labels,
            named: Vec::new(),
            lettered: Lettered::default(),
            budget: None,
            weights: HashMap::new(),
            free: HashMap::new(),
            abbreviations: HashMap::new(),
            by_definition: HashMap::new(),
            hashes: HashSet::new(),
            definitions: String::new(),
        }
    }

    pub(super) fn for_message(types: &'a Types, binders: &[Vec<Name>]) -> Self {
        let mut printer = Self { budget: Some(LARGEST_IN_MESSAGE), ..Self::new(types, &[]) };
        for names in binders {
            printer.enter(names.iter().copied());
        }
        printer
    }

    /// Goes under a binder, and gives its parameters' labels.
    pub(super) fn enter(&mut self, names: impl Iterator<Item = Name>) -> Vec<Label> {
        let labels: Vec<_> = names.map(|name| self.labels.claim(name)).collect();
        self.named.push(labels.clone());
        labels
    }

    pub(super) fn leave(&mut self) {
        for label in self.named.pop().into_iter().flatten() {
            self.labels.release(label);
        }
    }

    pub(super) fn datatype(&mut self, id: DatatypeId) -> Label {
        *self.datatypes.entry(id).or_insert_with(|| self.labels.claim(self.types[id].name))
    }

    pub(super) fn ty(&mut self, out: &mut String, ty: TypeId) -> fmt::Result {
        if let Some(budget) = &mut self.budget {
            let Some(rest) = budget.checked_sub(1) else { return out.write_str("...") };
            *budget = rest;
        }
        if !self.is_abbreviated(ty) {
            return self.node(out, ty);
        }
        write!(out, "${:04x}", self.abbreviation(ty)?)?;
        for &(variable, _) in self.free_variables(ty).iter() {
            out.push(' ');
            self.variable(out, variable)?;
        }
        Ok(())
    }

    /// Types with commas between them.
    pub(super) fn list(&mut self, out: &mut String, list: TypeList) -> fmt::Result {
        for (position, &ty) in self.types[list].iter().enumerate() {
            out.push_str(if position > 0 { ", " } else { "" });
            let is_spent = self.budget == Some(0);
            self.ty(out, ty)?;
            if is_spent {
                break;
            }
        }
        Ok(())
    }

    /// One type alone, or any other number in parentheses.
    pub(super) fn results(&mut self, out: &mut String, list: TypeList) -> fmt::Result {
        if let [ty] = self.types[list] {
            return self.ty(out, ty);
        }
        out.push('(');
        self.list(out, list)?;
        out.write_char(')')
    }

    fn node(&mut self, out: &mut String, ty: TypeId) -> fmt::Result {
        if let Some((name, _)) = NAMED_TYPES.iter().find(|&&(_, named)| named == ty) {
            return out.write_str(name);
        }
        match self.types[ty] {
            Type::Int(_) | Type::Real(_) | Type::IntInf | Type::Exn => {
                unreachable!("these are all among the named types")
            }
            Type::Tag(part) => self.application(out, "tag", &[part]),
            Type::Ref(part) => self.application(out, "ref", &[part]),
            Type::Array(part) => self.application(out, "array", &[part]),
            Type::Vector(part) => self.application(out, "vector", &[part]),
            Type::Data(datatype, arguments) => {
                let label = self.datatype(datatype);
                self.application(out, label, &self.types[arguments])
            }
            Type::Variable(variable) => self.variable(out, variable),
            Type::Record(fields) => {
                out.push('{');
                self.list(out, fields)?;
                out.write_char('}')
            }
            Type::Object { fixed, mutable } => {
                out.push('{');
                self.list(out, fixed)?;
                out.push_str(if fixed == TypeList::EMPTY { "| " } else { " | " });
                self.list(out, mutable)?;
                out.write_char('}')
            }
            Type::Function { parameters, results } => {
                out.push_str("fn(");
                self.list(out, parameters)?;
                out.push_str(") -> ");
                self.results(out, results)
            }
            Type::Apply(head, arguments) => {
                let mut text = String::new();
                self.application(&mut text, "", &[head])?;
                self.application(out, text.trim_start(), &self.types[arguments])
            }
            Type::Forall { binder, results } => {
                let rest = |this: &mut Self, out: &mut String| this.results(out, results);
                self.binder(out, ["forall", " "], &self.types[binder], rest)
            }
            Type::Exists { binder, contents } => {
                let rest = |this: &mut Self, out: &mut String| this.ty(out, contents);
                self.binder(out, ["exists", " "], &self.types[binder], rest)
            }
            Type::Lambda { arity, body } if let Some(name) = self.constructor_name(arity, body) => {
                out.write_str(&name)
            }
            Type::Lambda { arity, body } => {
                let rest = |this: &mut Self, out: &mut String| this.ty(out, body);
                self.binder(out, ["fn", " => "], &vec![Constraint::ANY; arity as usize], rest)
            }
        }
    }

    /// Parameters between two words, and then the `rest`, which lies under them.
    fn binder(
        &mut self,
        out: &mut String,
        [before, after]: [&str; 2],
        constraints: &[Constraint],
        rest: impl FnOnce(&mut Self, &mut String) -> fmt::Result,
    ) -> fmt::Result {
        let first = self.lettered.count;
        out.push_str(before);
        write_parameters(out, (first..).map(letter).zip(constraints.iter().copied()))?;
        out.push_str(after);
        self.lettered.quantifiers.push(first);
        self.lettered.count += constraints.len();
        rest(self, out)?;
        self.lettered.quantifiers.pop();
        self.lettered.count = first;
        Ok(())
    }

    /// The datatype or the built-in constructor to which a type function only hands its arguments.
    fn constructor_name(&mut self, arity: u32, body: TypeId) -> Option<String> {
        let arguments = self.types.parts(body);
        let own = (0..arity).map(|position| Type::Variable(TypeVariable { binder: 0, position }));
        if !own.eq(arguments.iter().map(|&argument| self.types[argument])) {
            return None;
        }
        if let Type::Data(datatype, _) = self.types[body] {
            return Some(self.datatype(datatype).to_string());
        }
        let &argument = arguments.first()?;
        let wrapper = WRAPPERS.iter().find(|(_, wrap)| wrap(argument) == self.types[body]);
        wrapper.map(|&(name, _)| name.to_owned())
    }

    fn application(
        &mut self,
        out: &mut String,
        head: impl fmt::Display,
        arguments: &[TypeId],
    ) -> fmt::Result {
        write!(out, "{head}")?;
        for &argument in arguments {
            if self.budget == Some(0) {
                return out.write_str(" ...");
            }
            let is_atomic = self.is_atomic(argument);
            out.push_str(if is_atomic { " " } else { " (" });
            self.ty(out, argument)?;
            out.push_str(if is_atomic { "" } else { ")" });
        }
        Ok(())
    }

    fn is_atomic(&mut self, ty: TypeId) -> bool {
        if self.is_abbreviated(ty) {
            return self.types.is_closed(ty);
        }
        match self.types[ty] {
            Type::Record(_) | Type::Object { .. } => true,
            Type::Lambda { arity, body } => self.constructor_name(arity, body).is_some(),
            Type::Function { .. } | Type::Forall { .. } => false,
            _ => ty == TypeId::STRING || self.types.parts(ty).is_empty(),
        }
    }

    fn variable(&self, out: &mut String, variable: TypeVariable) -> fmt::Result {
        let Lettered { parameters, quantifiers, .. } = &self.lettered;
        let position = variable.position as usize;
        if let Some(first) = quantifiers.iter().rev().nth(variable.binder as usize) {
            return write!(out, "{}", letter(first + position));
        }
        let binder = variable.binder - quantifiers.len() as u32;
        if let Some(parameters) = parameters {
            let key = outermost_first(&TypeVariable { binder, ..variable });
            let index = parameters.partition_point(|(other, _)| outermost_first(other) < key);
            return write!(out, "{}", letter(index));
        }
        match self.named.iter().rev().nth(binder as usize).and_then(|names| names.get(position)) {
            Some(label) => write!(out, "{label}"),
            None => {
                let quotes = (variable.binder as usize).min(LARGEST_IN_MESSAGE);
                write!(out, "{}{}", letter(position), "'".repeat(quotes))
            }
        }
    }
}

/// Abbreviations.
impl TypePrinter<'_> {
    fn is_abbreviated(&mut self, ty: TypeId) -> bool {
        // An abbreviation stands for a type, so only the body of a type function can have one.
        self.budget.is_none()
            && !matches!(self.types[ty], Type::Lambda { .. })
            && self.weight(ty) > LARGEST_UNNAMED
    }

    /// How many nodes the type shows, when its large parts are named.
    fn weight(&mut self, ty: TypeId) -> usize {
        if let Some(&weight) = self.weights.get(&ty) {
            return weight;
        }
        let parts = self.types.parts(ty).into_iter().map(|part| self.weight(part));
        let parts: usize = parts.map(|part| if part > LARGEST_UNNAMED { 1 } else { part }).sum();
        let weight = if ty == TypeId::STRING { 1 } else { 1 + parts };
        self.weights.insert(ty, weight);
        weight
    }

    fn abbreviation(&mut self, ty: TypeId) -> Result<u32, fmt::Error> {
        if let Some(&hash) = self.abbreviations.get(&ty) {
            return Ok(hash);
        }
        let parameters = self.free_variables(ty);
        let mut definition = String::new();
        for (index, &(_, arity)) in parameters.iter().enumerate() {
            write_declared(&mut definition, letter(index), arity)?;
        }
        definition.push_str(" = ");
        let inside =
            Lettered { count: parameters.len(), parameters: Some(parameters), quantifiers: vec![] };
        let outside = std::mem::replace(&mut self.lettered, inside);
        self.node(&mut definition, ty)?;
        self.lettered = outside;

        let hash = match self.by_definition.get(&definition) {
            Some(&hash) => hash,
            None => {
                let full = fnv(&definition);
                let mut candidates = std::iter::once(full >> 16).chain((full..).chain(0..));
                let hash = candidates.find(|&hash| self.hashes.insert(hash)).ok_or(fmt::Error)?;
                writeln!(self.definitions, "type ${hash:04x}{definition}")?;
                self.by_definition.insert(definition, hash);
                hash
            }
        };
        self.abbreviations.insert(ty, hash);
        Ok(hash)
    }

    fn free_variables(&mut self, ty: TypeId) -> Rc<[Free]> {
        if let Some(free) = self.free.get(&ty) {
            return Rc::clone(free);
        }
        let (mut free, node) = (Vec::new(), self.types[ty]);
        if let Type::Variable(variable) = node {
            free.push((variable, 0));
        } else if !self.types.is_closed(ty) {
            let bound = u32::from(node.binds());
            for (position, part) in self.types.parts(ty).into_iter().enumerate() {
                // A variable takes as many arguments as its place says.
                let own = match (node, self.types[part]) {
                    (Type::Apply(_, given), _) if position == 0 => Some(self.types[given].len()),
                    (Type::Data(id, _), Type::Variable(_)) => Some(self.types[id].arity(position)),
                    _ => None,
                };
                free.extend(self.free_variables(part).iter().filter_map(|&(variable, arity)| {
                    let binder = variable.binder.checked_sub(bound)?;
                    Some((TypeVariable { binder, ..variable }, own.unwrap_or(arity)))
                }));
            }
            free.sort_by_key(|(variable, _)| outermost_first(variable));
            free.dedup_by_key(|&mut (variable, _)| variable);
        }
        Rc::clone(self.free.entry(ty).or_insert(free.into()))
    }
}

fn outermost_first(variable: &TypeVariable) -> (std::cmp::Reverse<u32>, u32) {
    (std::cmp::Reverse(variable.binder), variable.position)
}

/// `'a` to `'z`, then `'a1` and so on.
fn letter(index: usize) -> impl fmt::Display {
    fmt::from_fn(move |formatter| {
        write!(formatter, "'{}", char::from(b'a' + (index % 26) as u8))?;
        if index >= 26 { write!(formatter, "{}", index / 26) } else { Ok(()) }
    })
}

/// The 32-bit FNV-1a hash, which unlike the standard library's is the same in every run.
fn fnv(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// A parameter of a datatype or an abbreviation, after a space.
pub(super) fn write_declared(
    out: &mut String,
    label: impl fmt::Display,
    arity: usize,
) -> fmt::Result {
    match arity {
        0 => write!(out, " {label}"),
        _ => write!(out, " ({label}: {})", Kind::new(arity, false)),
    }
}

/// `[a, b: box]`.
pub(super) fn write_parameters(
    out: &mut String,
    parameters: impl Iterator<Item = (impl fmt::Display, Constraint)>,
) -> fmt::Result {
    out.push('[');
    for (position, (label, constraint)) in parameters.enumerate() {
        write!(out, "{}{label}", if position > 0 { ", " } else { "" })?;
        match (constraint.equality, constraint.kind) {
            (false, Kind::Mono) => {}
            (true, Kind::Mono) => out.push_str(": eq"),
            (false, kind) => write!(out, ": {kind}")?,
            (true, kind) => write!(out, ": eq {kind}")?,
        }
    }
    out.write_char(']')
}
