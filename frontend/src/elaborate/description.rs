//! Writes bindings out as specifications, or as declarations that would meet them.
//!
//! The types in a structure are named as they would be inside it, so that it reads like a
//! signature that the user might have written.

use std::ops::Range;

use flint_ir::{Name, Span};

use super::Elaborator;
use super::binding::{Binding, Functor};
use super::environment::{
    Namespace, Signature, Status, Structure, StructureEntry, TypeEntry, ValueEntry,
};
use super::matching::NOT_DEFINED;
use super::vocabulary::Candidate;
use crate::service::text::{Blanked, STUB, line_end};
use crate::syntax::ast::{self, Fixity, StructureKind};
use crate::syntax::{is_alphanumeric, is_symbolic};
use crate::types::{Definition, TypeFunction, TypeId};

/// A datatype that is longer than this has a line for each constructor.
const WIDTH: usize = 80;

/// A structure can be exponentially larger as text than as a graph, so it has a budget of lines.
pub(super) const LINE_LIMIT: usize = 100_000;

/// That budget, for a glance in an editor.
const BRIEF_LINE_LIMIT: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// Without the contents of substructures, and cut short.
    Brief,
    Full,
    /// As `-show-basis` lays it out.
    Mlton,
    /// Declarations in the place of specifications.
    Stub,
}

pub(super) struct Writer<'a> {
    pub elaborator: &'a mut Elaborator,
    style: Style,
    lines: Vec<String>,
    depth: usize,
    /// The type constructors where the writing began.
    outside: Vec<Candidate>,
    /// Those in the structure that is being written.
    inside: Option<Vec<Candidate>>,
    /// The name of the outermost binding, with a dot.
    own_prefix: String,
    /// From where that is declared to the end of its file.
    rest_of_file: Range<u32>,
    /// Whether the last line ends the declaration of a datatype, which `and` could continue.
    follows_datatype: bool,
    /// The types that have the first choice of names for their variables.
    pub surroundings: Vec<TypeId>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(elaborator: &'a mut Elaborator, style: Style) -> Self {
        let outside = elaborator.candidates();
        let (lines, depth, own_prefix, rest_of_file) = Default::default();
        Self {
            elaborator,
            style,
            lines,
            depth,
            inside: Some(outside.clone()),
            outside,
            own_prefix,
            rest_of_file,
            follows_datatype: false,
            surroundings: Vec::new(),
        }
    }

    pub(super) fn describe(&mut self, name: Name, binding: &Binding) -> Vec<String> {
        self.own_prefix = format!("{name}.");
        let (span, file) = (binding.span(), self.elaborator.sources.file(binding.span()));
        self.rest_of_file = span.start..file.map_or(0, |file| file.span(0..file.text().len()).end);
        self.binding(name, binding);
        std::mem::take(&mut self.lines)
    }

    fn binding(&mut self, name: Name, binding: &Binding) {
        match binding {
            &Binding::Value(entry) => self.value(name, entry),
            Binding::Type(entry) => self.ty(name, entry),
            Binding::Structure(entry) if self.style == Style::Stub => {
                self.line(format!("structure {name} = struct"));
                self.inside(&entry.structure, |_, _| true);
                self.line("end".into());
            }
            Binding::Structure(entry) => {
                self.signature(format!("structure {}", self.typed(name)), &entry.structure);
            }
            Binding::Signature(signature, _) => {
                self.signature(format!("signature {name} ="), &signature.structure);
            }
            Binding::Functor(functor) => self.functor(name, functor),
            Binding::Basis(..) => self.line(format!("basis {name}")),
            Binding::Fixity(fixity, _) => self.line(match fixity {
                Fixity::Nonfix => format!("nonfix {name}"),
                Fixity::Left(precedence) => format!("infix {precedence} {name}"),
                Fixity::Right(precedence) => format!("infixr {precedence} {name}"),
            }),
        }
    }

    fn functor(&mut self, name: Name, functor: &Functor) {
        let (formal, start) = (&functor.parameter.structure, self.elaborator.context.scope.mark());
        if let Some(ast::Identifier { name: parameter, span }) = functor.syntax.parameter {
            self.signature(format!("functor {name} ({}", self.typed(parameter)), formal);
            let entry = StructureEntry { structure: formal.clone(), span };
            self.elaborator.context.scope.bind(parameter, Binding::Structure(entry));
        } else {
            self.line(format!("functor {name} ("));
            self.inside(formal, |_, _| true);
            if formal.table().size() > 0 {
                self.line(String::new());
            }
            self.elaborator.open(formal.clone());
        }
        let head = self.lines.pop().unwrap_or_default() + ") :";
        self.signature(head, &functor.result);
        self.elaborator.context.scope.undo(start);
    }

    fn value(&mut self, name: Name, ValueEntry { scheme, status, .. }: ValueEntry) {
        let argument = self.elaborator.types.as_function(scheme.body).map(|parts| parts.0);
        let keyword = match status {
            Status::Variable if self.style == Style::Stub => {
                let op = if self.elaborator.fixity(name) == Fixity::Nonfix { "" } else { "op " };
                return self.line(match argument {
                    Some(_) => format!("fun {op}{name} _ = {STUB}"),
                    None => format!("val {op}{name} = {STUB}"),
                });
            }
            Status::Variable => "val ",
            // Its datatype shows it.
            Status::Constructor if self.depth > 0 => return,
            Status::Constructor if self.style == Style::Mlton => "con ",
            Status::Constructor => "",
            Status::Exception if self.style == Style::Mlton && self.depth == 0 => "exn ",
            Status::Exception => {
                let constructor = self.constructor(name, argument);
                return self.line(format!("exception {constructor}"));
            }
        };
        let ty = self.show(scheme.body);
        self.line(format!("{keyword}{} {ty}", self.typed(name)));
    }

    fn ty(&mut self, name: Name, entry: &TypeEntry) {
        let types = &mut self.elaborator.types;
        let letters = |index| match u8::try_from(index) {
            Ok(index @ ..26) => format!("'{}", char::from(b'a' + index)),
            _ => format!("'a{index}"),
        };
        let variables: Vec<_> =
            (0..types.arity(entry.function).unwrap_or(0)).map(letters).collect();
        let arguments: Vec<_> = variables.iter().map(|it| types.variable(Name::new(it))).collect();
        let head = match &variables[..] {
            [] => name.to_string(),
            [only] => format!("{only} {name}"),
            _ => format!("({}) {name}", variables.join(", ")),
        };
        if let Some(constructors) = &entry.constructors {
            if self.style == Style::Stub && !self.is_abstract(name, entry) {
                let ty = self.elaborator.types.apply_function(entry.function, &arguments);
                let original = self.definition(name, ty);
                if let Some(path) = original.rsplit(' ').next().filter(|it| !it.starts_with('?')) {
                    return self.line(format!("datatype {name} = datatype {path}"));
                }
            }
            let constructors = constructors.iter().map(|constructor| {
                let (types, scheme) = (&mut self.elaborator.types, constructor.scheme);
                let ty = types.substitute(scheme.body, scheme.parameters, &arguments);
                let argument = types.as_function(ty).map(|parts| parts.0);
                self.constructor(constructor.name, argument)
            });
            let constructors: Vec<_> = constructors.collect();
            return self.datatype(&head, &constructors);
        }
        let definition = (!self.is_abstract(name, entry)).then(|| {
            let ty = self.elaborator.types.apply_function(entry.function, &arguments);
            self.definition(name, ty)
        });
        // A type that has no other name is as good as abstract.
        let is_nameless = |text: &String| {
            let path = text.rsplit(' ').next().unwrap_or_default();
            matches!(entry.function, TypeFunction::Name(_)) && path.starts_with('?')
        };
        let line = match definition.filter(|text| !is_nameless(text)) {
            Some(definition) => format!("type {head} = {definition}"),
            None if self.style == Style::Stub => format!("type {head} = unit"),
            None if self.elaborator.types.function_admits_equality(entry.function) => {
                format!("eqtype {head}")
            }
            None => format!("type {head}"),
        };
        self.line(line);
    }

    fn datatype(&mut self, head: &str, constructors: &[String]) {
        // Neighbours may be mutually recursive.
        let keyword = if self.follows_datatype { "and" } else { "datatype" };
        let line = format!("{keyword} {head} = {}", constructors.join(" | "));
        if line.len() <= WIDTH {
            self.line(line);
        } else {
            self.line(format!("{keyword} {head} ="));
            for (index, constructor) in constructors.iter().enumerate() {
                self.line(format!("  {} {constructor}", if index == 0 { ' ' } else { '|' }));
            }
        }
        self.follows_datatype = self.style == Style::Stub;
    }

    /// Whether this is where a type name is made, and no earlier structure is known to have it.
    fn is_abstract(&self, name: Name, entry: &TypeEntry) -> bool {
        let TypeFunction::Name(own) = entry.function else { return false };
        let info = self.elaborator.types.name(own);
        let has_it = |it: &Candidate| {
            (it.name, it.function) == (name, entry.function)
                && !it.prefix.is_empty()
                && !it.prefix.starts_with(&self.own_prefix)
                && !self.rest_of_file.contains(&it.root.start)
        };
        let is_component = self.depth > 0;
        match info.definition {
            Definition::Primitive(_) => entry.span == Span::NONE && info.name == name,
            _ => info.span == entry.span && !(is_component && self.outside.iter().any(has_it)),
        }
    }

    /// Shows `ty`, which is what `name` stands for, by anything but that name.
    fn definition(&mut self, name: Name, ty: TypeId) -> String {
        let inside = self.inside.get_or_insert_with(|| self.elaborator.candidates());
        let is_itself = |it: &&Candidate| {
            it.name == name && (it.prefix.is_empty() || it.prefix.starts_with(&self.own_prefix))
        };
        let others = inside.iter().filter(|it| !is_itself(it)).cloned().collect();
        self.elaborator.printer_among(&[ty], &mut Some(others)).in_full().show(ty)
    }

    fn constructor(&mut self, name: Name, argument: Option<TypeId>) -> String {
        argument.map_or(name.to_string(), |ty| format!("{name} of {}", self.show(ty)))
    }

    fn signature(&mut self, head: String, structure: &Structure) {
        if self.style == Style::Brief && self.depth > 0 {
            return self.line(format!("{head} sig ... end"));
        } else if self.style == Style::Mlton {
            self.line(head);
            self.depth += 1;
            self.line("sig".into());
        } else {
            self.line(format!("{head} sig"));
        }
        self.inside(structure, |_, _| true);
        self.line("end".into());
        self.depth -= usize::from(self.style == Style::Mlton);
    }

    /// Writes those components of `structure` that are wanted, one level further in.
    fn inside(&mut self, structure: &Structure, is_wanted: impl Fn(Namespace, Name) -> bool) {
        let (start, outer) = (self.elaborator.context.scope.mark(), self.inside.take());
        self.elaborator.open(structure.clone());
        self.depth += 1;
        let limit = if self.style == Style::Brief { BRIEF_LINE_LIMIT } else { LINE_LIMIT };
        let mut components = self.elaborator.components(structure);
        if self.style == Style::Stub {
            interleave_structures(&mut components);
        }
        for (name, binding) in components {
            if self.lines.len() >= limit {
                self.line("...".into());
                break;
            } else if is_wanted(binding.namespace(), name) {
                self.binding(name, &binding);
            }
        }
        self.depth -= 1;
        self.elaborator.context.scope.undo(start);
        self.inside = outer;
    }

    fn show(&mut self, ty: TypeId) -> String {
        self.elaborator.printer_within(&self.surroundings, ty, &mut self.inside).in_full().show(ty)
    }

    /// `name` and its colon.
    fn typed(&self, name: Name) -> String {
        let is_tight =
            self.style == Style::Mlton && !name.as_str().bytes().last().is_some_and(is_symbolic);
        format!("{name}{}:", if is_tight { "" } else { " " })
    }

    fn line(&mut self, text: String) {
        self.follows_datatype = false;
        let step = if self.style == Style::Mlton { 3 } else { 2 };
        self.lines.push(format!("{:width$}{text}", "", width = self.depth * step));
    }
}

/// Moves each structure after the types that are specified before it, which it may use.
fn interleave_structures(components: &mut [(Name, Binding)]) {
    let count = |namespace| components.iter().filter(|(_, it)| it.namespace() == namespace).count();
    let (mut structures, types) = (0..count(Namespace::Structure), count(Namespace::Type));
    let end = structures.end + types;
    while !structures.is_empty() && structures.end < end {
        let [structure, ty] = [structures.start, structures.end].map(|it| components[it].1.span());
        if ty.start < structure.start {
            components[structures.start..=structures.end].rotate_right(1);
            structures.end += 1;
        }
        structures.start += 1;
    }
}

impl Elaborator {
    /// The components of `structure`, in an order in which they could be specified.
    pub(super) fn components(&mut self, structure: &Structure) -> Vec<(Name, Binding)> {
        let mut all = Vec::new();
        for namespace in [Namespace::Structure, Namespace::Type, Namespace::Value] {
            for (position, name) in structure.table().names(namespace).into_iter().enumerate() {
                all.push((name, self.component(structure, namespace, position)));
            }
        }
        all
    }

    /// Offers to add what `actual` lacks, on each diagnostic from `earlier` on that says so.
    pub(super) fn offer_missing_parts(
        &mut self,
        earlier: usize,
        syntax: &ast::Structure,
        actual: &Structure,
        signature: &Signature,
    ) {
        let StructureKind::Struct(declarations) = &syntax.kind else { return };
        if !self.is_recording() || self.diagnostics.len() == earlier {
            return;
        }
        let mut writer = Writer::new(self, Style::Stub);
        let is_missing = |namespace, name| actual.table().position(namespace, name).is_none();
        writer.inside(&signature.structure, is_missing);
        let lines = writer.lines;
        let Some(file) = self.sources.file(syntax.span).filter(|_| !lines.is_empty()) else {
            return;
        };

        // The declarations that are a functor's argument need not have `struct` and `end`.
        let mut words = file.text()[file.range(syntax.span)].split(|&byte| !is_alphanumeric(byte));
        if words.next().is_none_or(|first| first != b"struct") {
            return;
        }

        let end = syntax.span.end - "end".len() as u32;
        let (before_end, newline) = (self.line_before(Span::new(end, end)), line_end(file));
        let margin = match declarations.last().map(|last| self.line_before(last.span)) {
            Some(before) if before.trim_ascii().is_empty() => Blanked(before).to_string(),
            _ => {
                let indentation = before_end.len() - before_end.trim_ascii_start().len();
                format!("{}  ", Blanked(&before_end[..indentation]))
            }
        };
        let text: String =
            lines.iter().map(|line| [&margin, &line[2..], newline].concat()).collect();
        let at = end - (before_end.len() - before_end.trim_ascii_end().len()) as u32;
        let edit = match before_end.trim_ascii() {
            [] => (Span::new(at, at), text),
            _ => (Span::new(at, end), format!("{newline}{text}")),
        };
        for diagnostic in &mut self.diagnostics[earlier..] {
            if diagnostic.message.ends_with(NOT_DEFINED) {
                *diagnostic =
                    diagnostic.clone().with_fix("Add the missing parts", vec![edit.clone()]);
            }
        }
    }
}
