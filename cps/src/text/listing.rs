//! Views of a program as text: which parts they show, and in what form.

use std::fmt::{self, Display, Formatter};

use flint_ir::Span;

use super::print::{Line, Printer};
use super::{VERSION, graphviz};
use crate::{Contents, Function, FunctionId, Program, StaticId, Table, Value, position};

/// A view of a program as text. [`Program::listing`] makes one.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    program: &'a Program,
    library: bool,
    only: Option<&'a str>,
    /// Whether no function is left that has that name.
    is_merged: bool,
    is_file: bool,
    has_sites: bool,
}

impl Program {
    /// The whole program as text, which is also how it displays.
    pub fn listing(&self) -> Listing<'_> {
        Listing {
            program: self,
            library: true,
            only: None,
            is_merged: false,
            is_file: false,
            has_sites: false,
        }
    }
}

impl<'a> Listing<'a> {
    /// Leaves out the Basis Library's functions, and the static data that only they mention.
    #[must_use]
    pub fn without_library(self) -> Self {
        Self { library: false, ..self }
    }

    /// Shows only the functions whose qualified name is or ends with this, and the static data that they mention.
    /// If there is none, it shows those that hold code of such a function.
    #[must_use]
    pub fn only(self, name: &'a str) -> Self {
        let is_merged = !self.program.functions.values().any(|it| it.name.answers_to(name));
        Self { only: Some(name), is_merged, ..self }
    }

    /// Adds what a file needs to stand for the program exactly: the version of the format, and what
    /// the types have told about each variable.
    #[must_use]
    pub fn as_file(self) -> Self {
        Self { is_file: true, ..self }
    }

    /// Whether each line ends with its site, in a form that is read back.
    #[must_use]
    pub fn with_sites(self, has_sites: bool) -> Self {
        Self { has_sites, ..self }
    }

    /// Whether a function is among those shown.
    pub fn shows(&self, function: &Function) -> bool {
        match self.only {
            Some(only) if self.is_merged => {
                function.sites().any(|site| self.program.sources.is_written_in(site, only))
            }
            Some(only) => function.name.answers_to(only),
            None => self.library || function.is_users(&self.program.sources),
        }
    }

    /// Each line, with the source that it comes from.
    pub fn lines(&self) -> Vec<(String, Span)> {
        let mut lines = Vec::new();
        self.for_each_line(|line| lines.push(line));
        lines
    }

    /// The functions' graphs of continuations, in Graphviz's language.
    pub fn graphviz(&self) -> String {
        graphviz::draw(self.program, &self.functions())
    }

    fn for_each_line(&self, mut visit: impl FnMut(Line)) {
        let (program, functions) = (self.program, self.functions());
        let mut printer = Printer::new(program, self.is_file);
        let settings = [
            self.is_file.then(|| format!("cps {VERSION}")),
            (position(program.main) != 0).then(|| format!("main {}", printer.name(program.main))),
            program.rounding_varies.then(|| "rounding varies".to_owned()),
        ];
        let settings = settings.into_iter().flatten().map(|text| (text, Span::NONE));
        let shown = self.statics(&functions);
        let statics = program.statics.iter().filter(|&(object, _)| shown[object]);
        let statics = statics.map(|(id, object)| (printer.definition(id), object.span));
        let mut has_lines = settings.chain(statics).map(&mut visit).count() > 0;
        for function in functions {
            if std::mem::replace(&mut has_lines, true) {
                visit((String::new(), Span::NONE));
            }
            printer.function(function).into_iter().flatten().for_each(&mut visit);
        }
    }

    fn functions(&self) -> Vec<FunctionId> {
        let shown = self.program.functions.iter().filter(|(_, function)| self.shows(function));
        shown.map(|(id, _)| id).collect()
    }

    fn statics(&self, functions: &[FunctionId]) -> Table<StaticId, bool> {
        let mut shown = Table::new(&self.program.statics, self.library && self.only.is_none());
        let mut pending = Vec::new();
        for continuation in functions.iter().flat_map(|&id| self.program[id].continuations.values())
        {
            continuation.for_each_operand(|value| pending.push(value));
        }
        while let Some(value) = pending.pop() {
            if let Value::Static { object, .. } = value
                && !std::mem::replace(&mut shown[object], true)
                && let Contents::Record(record) = &self.program[object].contents
            {
                pending.extend(record.fields.iter().map(|field| field.value));
            }
        }
        shown
    }
}

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.listing().fmt(out)
    }
}

impl Display for Listing<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self.has_sites {
            return out.write_str(&self.program.sources.annotate(self.lines()));
        }
        let mut outcome = Ok(());
        self.for_each_line(|(text, _)| outcome = outcome.and_then(|()| writeln!(out, "{text}")));
        outcome
    }
}
