//! Prints programs as IR text, one binding to a line.
//!
//! An ill-typed program prints too, since that is when a dump is most wanted.

use std::fmt::{self, Write};

use hashbrown::{HashMap, HashSet};

use super::VERSION;
use super::labels::{Label, Labels, write_quoted};
use super::selection::{Guard, Item, Selection};
use super::type_printer::{TypePrinter, write_declared, write_parameters};
use crate::{
    Arm, Atom, Binding, BodyId, Constraint, DatatypeId, FreeVariables, FunctionId, Inlining, Name,
    Operation, Pattern, Primitive, Program, Span, Term, Type, TypeId, TypeList, TypeParameter,
    Variable, Variables,
};

/// Deeper code is indented no further, so that the size of a dump is linear in the program's.
const DEEPEST_INDENT: usize = 48;

/// A datatype whose declaration is longer than this gets a line for each constructor.
const LINE_WIDTH: usize = 100;

/// What [`Program::display`] shows. By default, that is the whole program with no version line.
/// Text that leaves something out may not parse.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Whether the text starts with the version of its format, as a file should.
    pub version: bool,
    /// Whether the Basis Library's definitions are shown.
    pub library: bool,
    /// Shows only the functions and abstractions, at any nesting, whose qualified name is or ends
    /// with this one.
    pub function: Option<Name>,
    /// Whether each line ends with its site, in a form that is read back.
    pub sites: bool,
}

impl Default for PrintOptions {
    fn default() -> Self {
        Self { version: false, library: true, function: None, sites: false }
    }
}

impl PrintOptions {
    /// Sets [`version`](Self::version).
    #[must_use]
    pub fn with_version(self, version: bool) -> Self {
        Self { version, ..self }
    }

    /// Sets [`library`](Self::library).
    #[must_use]
    pub fn with_library(self, library: bool) -> Self {
        Self { library, ..self }
    }

    /// Sets [`sites`](Self::sites).
    #[must_use]
    pub fn with_sites(self, sites: bool) -> Self {
        Self { sites, ..self }
    }

    /// Sets [`function`](Self::function).
    #[must_use]
    pub fn with_function(self, function: Option<Name>) -> Self {
        Self { function, ..self }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.display(&PrintOptions::default()).fmt(formatter)
    }
}

impl Program {
    /// The program, or a part of it, as IR text.
    pub fn display(&self, options: &PrintOptions) -> impl fmt::Display {
        fmt::from_fn(move |formatter| match options.sites {
            true => formatter.write_str(&self.sources.annotate(self.lines(options))),
            false => self.print(options, formatter).map(drop),
        })
    }

    /// The lines that [`display`](Self::display) shows, each with the source that it came from, or
    /// [`Span::NONE`].
    pub fn lines(&self, options: &PrintOptions) -> Vec<(String, Span)> {
        self.lines_with_variables(options).into_iter().map(|(text, site, _)| (text, site)).collect()
    }

    /// The same, each with the variables that it names, in order. They tell a line that has only
    /// been renumbered from one that has been rewritten.
    pub fn lines_with_variables(&self, options: &PrintOptions) -> Vec<(String, Span, Variables)> {
        let mut text = String::new();
        let Printer { spans, mentions, .. } =
            self.print(options, &mut text).expect("writing to a string does not fail");
        let declarations = text.lines().count() - spans.len();
        let sites = std::iter::repeat_n(Span::NONE, declarations).chain(spans);
        let lines = text.lines().zip(sites);
        let mut lines: Vec<_> =
            lines.map(|(text, site)| (text.to_owned(), site, Variables::new())).collect();
        for (line, variable) in mentions {
            lines[declarations + line - 1].2.push(variable);
        }
        lines
    }

    fn print(
        &self,
        options: &PrintOptions,
        out: &mut impl Write,
    ) -> Result<Printer<'_>, fmt::Error> {
        let selection = Selection::new(self, options);
        let survey = selection.survey(self);
        let types = TypePrinter::new(&self.types, &survey.datatypes);
        let mut printer = Printer {
            uses: survey.uses,
            free: FreeVariables::new(self),
            has_sites: options.sites,
            ..Printer::new(self, types)
        };
        survey.datatypes.iter().try_for_each(|&datatype| printer.datatype(datatype))?;
        let datatypes = std::mem::take(&mut printer.out);
        survey.free.iter().for_each(|&variable| _ = printer.label(variable));
        printer.selection(&selection)?;

        if options.version {
            writeln!(out, "flint {VERSION}\n")?;
        }
        if !(printer.types.definitions.is_empty() && datatypes.is_empty()) {
            writeln!(out, "{}{datatypes}", printer.types.definitions)?;
        }
        printer.out.strip_prefix('\n').map_or(Ok(()), |code| writeln!(out, "{code}"))?;
        Ok(printer)
    }

    /// What a dump of the whole program calls each variable.
    fn labels(&self) -> HashMap<Variable, Label> {
        let printed = self.print(&PrintOptions::default(), &mut String::new());
        printed.expect("writing to a string does not fail").variables
    }

    /// What a dump of the whole program calls a variable.
    pub(crate) fn label(&self, variable: Variable) -> String {
        let label = self.labels().get(&variable).map(Label::to_string);
        label.unwrap_or_else(|| self[variable].qualified_name().to_string())
    }

    /// One binding, or a tail, without the bodies inside it, and with the labels of a dump.
    pub(crate) fn describe(
        &self,
        variables: &[Variable],
        term: &Term,
        binders: &[Vec<Name>],
    ) -> String {
        let types = TypePrinter::for_message(&self.types, binders);
        let mut printer =
            Printer { shows_bodies: false, variables: self.labels(), ..Printer::new(self, types) };
        let is_tail = variables.is_empty() && term.can_be_tail();
        let printed = if is_tail { printer.term(term) } else { printer.binding(variables, term) };
        printed.expect("writing to a string does not fail");
        printer.out.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }
}

/// Whether a term that can be a tail holds bodies, and so starts a line of its own.
fn has_lines(term: &Term) -> bool {
    matches!(
        term,
        Term::Switch { .. } | Term::Branch { .. } | Term::Handle { .. } | Term::Unpack { .. }
    )
}

struct Printer<'a> {
    program: &'a Program,
    out: String,
    /// For each line of code, the site of the first thing on it.
    spans: Vec<Span>,
    /// Each variable that has been printed, after the number of its line of code, from one.
    mentions: Vec<(usize, Variable)>,
    indent: usize,
    shows_bodies: bool,
    /// Whether every term starts a line, so that its site can follow it.
    has_sites: bool,
    free: FreeVariables,
    types: TypePrinter<'a>,
    labels: Labels,
    variables: HashMap<Variable, Label>,
    /// The variables whose labels others may have taken.
    released: HashSet<Variable>,
    constructors: HashMap<(DatatypeId, u32), Label>,
    /// The variables whose labels are held until the end of an open body.
    scope: Vec<Variable>,
    /// How many uses of each variable are still to be printed.
    uses: HashMap<Variable, u32>,
    /// Variables that have had their last use. Those of the top level give up their labels before
    /// its next binding, so that an edit there does not renumber everything below.
    spent: Vec<Variable>,
}

/// Declarations and the top level.
impl<'a> Printer<'a> {
    fn new(program: &'a Program, types: TypePrinter<'a>) -> Self {
        Self {
            program,
            out: String::new(),
            spans: Vec::new(),
            mentions: Vec::new(),
            indent: 0,
            shows_bodies: true,
            has_sites: false,
            free: FreeVariables::default(),
            types,
            labels: Labels::of_values(),
            variables: HashMap::new(),
            released: HashSet::new(),
            constructors: HashMap::new(),
            scope: Vec::new(),
            uses: HashMap::new(),
            spent: Vec::new(),
        }
    }

    fn datatype(&mut self, id: DatatypeId) -> fmt::Result {
        let datatype = &self.program.types[id];
        let mut head = format!("data {}", self.types.datatype(id));
        for (position, label) in
            self.types.enter(datatype.parameters.iter().copied()).iter().enumerate()
        {
            write_declared(&mut head, label, datatype.arity(position))?;
        }
        let mut alternatives = Vec::new();
        for (position, constructor) in (0..).zip(&datatype.constructors) {
            let label = self.labels.claim_constructor(constructor.name);
            self.constructors.insert((id, position), label);
            let mut text = label.to_string();
            if constructor.fields != TypeList::EMPTY {
                text.push('(');
                self.types.list(&mut text, constructor.fields)?;
                text.push(')');
            }
            alternatives.push(text);
        }
        self.types.leave();
        let line = format!("{head} = {}", alternatives.join(" | "));
        match line.len() {
            _ if alternatives.is_empty() => writeln!(self.out, "{head}"),
            ..=LINE_WIDTH => writeln!(self.out, "{line}"),
            _ => writeln!(self.out, "{head} =\n  | {}", alternatives.join("\n  | ")),
        }
    }

    fn selection(&mut self, selection: &Selection<'_>) -> fmt::Result {
        match selection {
            Selection::Definitions(items) => self.top_level(items),
            Selection::Program { outer, guard: None, .. } => {
                self.top_level(outer)?;
                self.new_line();
                self.tail(self.program.main)
            }
            Selection::Program { outer, guarded, last, guard: Some(guard) } => {
                let Guard { exception, handler } = *guard;
                self.top_level(outer)?;
                self.new_line();
                self.out.push_str("try");
                self.attribute(self.program.tail_site(self.program.main));
                self.indent += 1;
                self.top_level(guarded)?;
                self.new_line();
                self.tail(*last)?;
                self.indent -= 1;
                self.handler(exception, handler)
            }
        }
    }

    fn top_level(&mut self, items: &[Item<'_>]) -> fmt::Result {
        for Item { variables, term, binders } in items {
            binders.iter().for_each(|names| _ = self.types.enter(names.iter().copied()));
            self.new_line();
            self.binding(variables, term)?;
            binders.iter().for_each(|_| self.types.leave());
            self.scope.clear();
            self.spent.extend(variables.iter().filter(|&bound| !self.uses.contains_key(bound)));
            while let Some(variable) = self.spent.pop() {
                self.release(variable);
            }
        }
        Ok(())
    }
}

/// Bodies and bindings.
impl Printer<'_> {
    /// A body that is a single line of tail stays on the line that introduces it.
    fn body(&mut self, id: BodyId) -> fmt::Result {
        let body = &self.program[id];
        if !self.shows_bodies {
            return self.out.write_str(" ...");
        }
        if body.bindings.is_empty() && !has_lines(&body.tail) && !self.has_sites {
            self.out.push(' ');
            return self.tail(id);
        }
        let outside = self.scope.len();
        self.indent += 1;
        for Binding { variables, term } in &body.bindings {
            self.new_line();
            self.binding(variables, term)?;
        }
        self.new_line();
        self.tail(id)?;
        self.indent -= 1;
        self.close_scope(outside);
        Ok(())
    }

    fn tail(&mut self, body: BodyId) -> fmt::Result {
        self.attribute(self.program.tail_site(body));
        self.term(&self.program[body].tail)
    }

    fn binding(&mut self, variables: &[Variable], term: &Term) -> fmt::Result {
        self.attribute(term.span());
        let labels: Vec<_> = variables.iter().map(|&variable| self.bind(variable)).collect();
        if let Term::Functions(functions) = term {
            return self.functions(variables, functions);
        }
        // These variables are not in scope in their own term, so its bodies can use their labels.
        let lends_labels = self.shows_bodies;
        labels.iter().filter(|_| lends_labels).for_each(|&label| self.labels.release(label));
        match (variables, term) {
            (&[variable], Term::Abstraction { parameters, body }) => {
                self.abstraction(variable, parameters, *body)?;
            }
            ([], _) => {
                self.out.push_str("do ");
                self.term(term)?;
            }
            _ => self.named_results(variables, term)?,
        }
        labels.iter().for_each(|&label| self.labels.reclaim(label));
        Ok(())
    }

    fn named_results(&mut self, variables: &[Variable], term: &Term) -> fmt::Result {
        let is_control = term.can_be_tail() && !matches!(term, Term::Return(_) | Term::Call { .. });
        self.out.push_str("let ");
        self.variable_list(variables, is_control)?;
        self.out.push_str(" =");
        match term {
            _ if has_lines(term) => {
                self.indent += 1;
                self.new_line();
                self.attribute(term.span().or(self.program[variables[0]].span));
                self.term(term)?;
                self.indent -= 1;
                Ok(())
            }
            Term::Return(values) => self.atoms(" ", values, ""),
            _ => {
                self.out.push(' ');
                self.term(term)
            }
        }
    }

    fn functions(&mut self, variables: &[Variable], functions: &[FunctionId]) -> fmt::Result {
        for (position, (&variable, &function)) in variables.iter().zip(functions).enumerate() {
            if position > 0 {
                self.new_line();
                self.attribute(self.program[variable].span);
            }
            let (label, mark) = (self.binder(variable), self.mark(function));
            match position {
                0 => write!(self.out, "{mark}fn {label}")?,
                _ => write!(self.out, "and {mark}{label}")?,
            }
            self.function(variable, function, " =")?;
        }
        Ok(())
    }

    fn mark(&self, function: FunctionId) -> &'static str {
        match self.program[function].inlining {
            _ if self.program[function].forbids_allocation => "noalloc ",
            Inlining::Automatic => "",
            Inlining::Always => "inline ",
            Inlining::Never => "noinline ",
        }
    }

    fn function(&mut self, variable: Variable, id: FunctionId, before_body: &str) -> fmt::Result {
        let (function, outside) = (&self.program[id], self.scope.len());
        let free = self.free.of(id).to_vec();
        let inherited: Vec<_> = free.into_iter().map(|variable| self.label(variable)).collect();
        let outer = self.labels.enter(inherited.into_iter());
        function.parameters.iter().for_each(|&parameter| _ = self.bind(parameter));
        self.out.push('(');
        self.variable_list(&function.parameters, true)?;
        self.out.push(')');
        if let Type::Function { results, .. } = self.program.types[self.program[variable].ty] {
            self.out.push_str(" -> ");
            self.types.results(&mut self.out, results)?;
        }
        self.out.push_str(before_body);
        self.body(function.body)?;
        self.close_scope(outside);
        self.labels.leave(outer);
        Ok(())
    }

    fn abstraction(
        &mut self,
        variable: Variable,
        parameters: &[TypeParameter],
        body: BodyId,
    ) -> fmt::Result {
        let label = self.binder(variable);
        write!(self.out, "tfn {label}")?;
        let labels = self.types.enter(parameters.iter().map(|parameter| parameter.name));
        let constraints = parameters.iter().map(|parameter| parameter.constraint);
        write_parameters(&mut self.out, labels.into_iter().zip(constraints))?;
        if let Type::Forall { results, .. } = self.program.types[self.program[variable].ty]
            && !matches!(self.program[body].tail, Term::Return(_))
        {
            self.out.push_str(" -> ");
            self.types.results(&mut self.out, results)?;
        }
        self.out.push_str(" =");
        if let Some((inner, function)) = self.sole_function(variable, body) {
            write!(self.out, " {}fn", self.mark(function))?;
            self.function(inner, function, " =>")?;
        } else {
            self.body(body)?;
        }
        self.types.leave();
        Ok(())
    }

    /// The function that is all of an abstraction, if it has the same name and is not recursive.
    fn sole_function(&self, outer: Variable, body: BodyId) -> Option<(Variable, FunctionId)> {
        let body = &self.program[body];
        let ([Binding { variables, term: Term::Functions(functions) }], Term::Return(results)) =
            (&body.bindings[..], &body.tail)
        else {
            return None;
        };
        let (&[inner], &[function]) = (&variables[..], &functions[..]) else { return None };
        let is_sole = results[..] == [inner.into()]
            && self.uses.get(&inner) == Some(&1)
            && self.program[inner].attributes.is_empty()
            && self.program[inner].qualified_name() == self.program[outer].qualified_name();
        is_sole.then_some((inner, function))
    }
}

/// Terms.
impl Printer<'_> {
    fn term(&mut self, term: &Term) -> fmt::Result {
        match term {
            Term::Return(values) if values.is_empty() => self.out.write_str("return"),
            Term::Return(values) => self.atoms("return ", values, ""),
            Term::Call { function, arguments, .. } => {
                self.atom(*function)?;
                self.atoms("(", arguments, ")")
            }
            Term::Switch { scrutinee, arms, default } => {
                self.atoms("switch ", &[*scrutinee], " {")?;
                arms.iter().try_for_each(|arm| self.arm(*scrutinee, arm))?;
                if let Some(default) = default {
                    self.new_line();
                    self.out.push_str("| _ =>");
                    self.body(*default)?;
                }
                self.new_line();
                self.out.write_char('}')
            }
            Term::Branch { test, then, otherwise } => {
                self.out.push_str("if ");
                self.operation(test)?;
                self.out.push_str(" then");
                self.body(*then)?;
                self.new_line();
                self.out.push_str("else");
                let rest = &self.program[*otherwise];
                if self.shows_bodies
                    && rest.bindings.is_empty()
                    && matches!(rest.tail, Term::Branch { .. })
                {
                    self.out.push(' ');
                    return self.tail(*otherwise);
                }
                self.body(*otherwise)
            }
            Term::Handle { body, exception, handler } => {
                self.out.push_str("try");
                self.body(*body)?;
                self.handler(*exception, Some(*handler))
            }
            Term::Raise { exception, .. } => self.atoms("raise ", &[*exception], ""),
            Term::Unreachable => self.out.write_str("unreachable"),
            Term::Record(fields) => self.atoms("{", fields, "}"),
            Term::Select { record, field } => {
                self.atom(*record)?;
                write!(self.out, ".{field}")
            }
            Term::Construct { ty, constructor, fields } => {
                self.constructor(*ty, *constructor)?;
                if let Type::Data(_, arguments) = self.program.types[*ty] {
                    self.type_arguments(arguments)?;
                }
                // A bare `true` is the constant.
                let is_bare = fields.is_empty() && *ty != TypeId::BOOL;
                if is_bare { Ok(()) } else { self.atoms("(", fields, ")") }
            }
            Term::Primitive(operation) => self.operation(operation),
            Term::Instantiate { abstraction, types } => {
                self.atom(*abstraction)?;
                self.type_arguments(*types)
            }
            Term::Pack { ty, witnesses, contents } => {
                self.out.push_str("pack");
                self.type_arguments(*witnesses)?;
                self.atoms("(", &[*contents], ") as ")?;
                self.types.ty(&mut self.out, *ty)
            }
            Term::Unpack { package, parameters, contents, body } => {
                self.unpack(*package, parameters, *contents, *body)
            }
            // Only an ill-formed program has these anywhere but in a binding of their own.
            Term::Functions(_) => self.out.write_str("fn ..."),
            Term::Abstraction { .. } => self.out.write_str("tfn ..."),
        }
    }

    fn unpack(
        &mut self,
        package: Atom,
        parameters: &[TypeParameter],
        contents: Variable,
        body: BodyId,
    ) -> fmt::Result {
        self.atoms("unpack ", &[package], " as ")?;
        let hidden = self.types.enter(parameters.iter().map(|parameter| parameter.name));
        write_parameters(&mut self.out, hidden.into_iter().map(|it| (it, Constraint::ANY)))?;
        let outside = self.scope.len();
        let label = self.bind(contents);
        write!(self.out, " {label} =>")?;
        self.body(body)?;
        self.close_scope(outside);
        self.types.leave();
        Ok(())
    }

    fn arm(&mut self, scrutinee: Atom, arm: &Arm) -> fmt::Result {
        self.new_line();
        self.out.push_str("| ");
        match arm.pattern {
            Pattern::Constructor(position) => {
                self.constructor(self.program.declared_type(scrutinee), position)?;
            }
            Pattern::Int(constant) => self.atom(constant.into())?,
            Pattern::Exception(tag) => self.atom(tag)?,
        }
        let outside = self.scope.len();
        if !arm.fields.is_empty() {
            arm.fields.iter().for_each(|&field| _ = self.bind(field));
            self.out.push('(');
            self.variable_list(&arm.fields, false)?;
            self.out.push(')');
        }
        self.out.push_str(" =>");
        self.body(arm.body)?;
        self.close_scope(outside);
        Ok(())
    }

    fn handler(&mut self, exception: Variable, handler: Option<BodyId>) -> fmt::Result {
        let outside = self.scope.len();
        let label = self.bind(exception);
        self.new_line();
        write!(self.out, "handle {label} =>")?;
        match handler {
            Some(handler) => self.body(handler)?,
            None => self.out.push_str(" ..."),
        }
        self.close_scope(outside);
        Ok(())
    }

    fn operation(&mut self, operation: &Operation) -> fmt::Result {
        self.out.push_str(operation.primitive.name());
        if let Primitive::Foreign { symbol, pure } = operation.primitive {
            self.out.push_str(if pure { " pure " } else { " " });
            write_quoted(&mut self.out, symbol.as_str().as_bytes(), b'"')?;
        }
        self.type_arguments(operation.types)?;
        self.atoms("(", &operation.operands, ")")
    }

    fn constructor(&mut self, ty: TypeId, position: u32) -> fmt::Result {
        if let Type::Data(datatype, _) = self.program.types[ty] {
            if let Some(label) = self.constructors.get(&(datatype, position)) {
                return write!(self.out, "{label}");
            }
            if let Some(found) = self.program.types[datatype].constructors.get(position as usize) {
                return write!(self.out, "{}", found.name);
            }
        }
        write!(self.out, "<constructor {position}>")
    }

    fn type_arguments(&mut self, arguments: TypeList) -> fmt::Result {
        if arguments == TypeList::EMPTY {
            return Ok(());
        }
        self.out.push('[');
        self.types.list(&mut self.out, arguments)?;
        self.out.write_char(']')
    }
}

/// Variables and layout.
impl Printer<'_> {
    fn atoms(&mut self, open: &str, atoms: &[Atom], close: &str) -> fmt::Result {
        self.out.push_str(open);
        for (position, &atom) in atoms.iter().enumerate() {
            self.out.push_str(if position > 0 { ", " } else { "" });
            self.atom(atom)?;
        }
        self.out.write_str(close)
    }

    fn atom(&mut self, atom: Atom) -> fmt::Result {
        match atom {
            Atom::Constant(constant) => write!(self.out, "{}", self.program.constants[constant]),
            Atom::Variable(variable) => {
                if let Some(uses) = self.uses.get_mut(&variable) {
                    *uses = uses.saturating_sub(1);
                    self.spent.extend((*uses == 0).then_some(variable));
                }
                let label = self.mention(variable);
                write!(self.out, "{label}")
            }
        }
    }

    fn variable_list(&mut self, variables: &[Variable], with_types: bool) -> fmt::Result {
        for (position, &variable) in variables.iter().enumerate() {
            let label = self.binder(variable);
            write!(self.out, "{}{label}", if position > 0 { ", " } else { "" })?;
            if with_types {
                self.out.push_str(": ");
                self.types.ty(&mut self.out, self.program[variable].ty)?;
            }
        }
        Ok(())
    }

    fn bind(&mut self, variable: Variable) -> Label {
        self.attribute(self.program[variable].span);
        self.scope.push(variable);
        self.label(variable)
    }

    /// A variable as it is written where it is bound.
    fn binder(&mut self, variable: Variable) -> impl fmt::Display + use<> {
        let (attributes, label) = (self.program[variable].attributes, self.mention(variable));
        let gap = if attributes.is_empty() { "" } else { " " };
        fmt::from_fn(move |formatter| write!(formatter, "{attributes}{gap}{label}"))
    }

    fn mention(&mut self, variable: Variable) -> Label {
        self.mentions.push((self.spans.len(), variable));
        self.label(variable)
    }

    fn label(&mut self, variable: Variable) -> Label {
        let name = self.program[variable].qualified_name();
        *self.variables.entry(variable).or_insert_with(|| self.labels.claim(name))
    }

    fn release(&mut self, variable: Variable) {
        if let Some(&label) =
            self.variables.get(&variable).filter(|_| self.released.insert(variable))
        {
            self.labels.release(label);
        }
    }

    fn close_scope(&mut self, outside: usize) {
        for variable in self.scope.split_off(outside) {
            self.release(variable);
        }
    }

    fn attribute(&mut self, span: Span) {
        if let Some(line) = self.spans.last_mut().filter(|line| **line == Span::NONE) {
            *line = span;
        }
    }

    fn new_line(&mut self) {
        self.spans.push(Span::NONE);
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", self.indent.min(DEEPEST_INDENT)));
    }
}
