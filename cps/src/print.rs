//! The text form.
//!
//! A variable is its source name, or `t`, with a number if the function has several of that name.
//! Numbers are given in the order of the text, so that an edit elsewhere does not change them.

use std::fmt::{self, Display, Formatter, Write};

use flint_ir::{Name, RealWidth, Span};
use hashbrown::HashMap;

use crate::{
    Address, Arithmetic, Call, Callee, Comparison, Contents, Continuation, ContinuationId,
    Function, FunctionId, Key, Mutability, Operation, Program, Record, Representation, Routine,
    StaticId, Test, Transfer, Value, Variable, position,
};

/// A view of a program as text. [`Program::listing`] makes one.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    program: &'a Program,
    library: bool,
    only: Option<&'a str>,
}

impl Program {
    /// The whole program as text, which is also how it displays.
    pub fn listing(&self) -> Listing<'_> {
        Listing { program: self, library: true, only: None }
    }
}

impl<'a> Listing<'a> {
    /// Leaves out the Basis Library's functions, and the static data that only they mention.
    #[must_use]
    pub fn without_library(self) -> Self {
        Self { library: false, ..self }
    }

    /// Shows only the functions with this source name, and the static data that they mention.
    #[must_use]
    pub fn only(self, name: &'a str) -> Self {
        Self { only: Some(name), ..self }
    }

    fn shows(&self, name: Name, span: Span) -> bool {
        match self.only {
            Some(only) => name.as_str() == only,
            None => self.library || !self.program.sources.is_library(span),
        }
    }

    fn shown_statics(&self, functions: &[(FunctionId, &Function)]) -> Vec<bool> {
        let mut shown = vec![self.library && self.only.is_none(); self.program.statics.len()];
        let mut pending = Vec::new();
        for continuation in
            functions.iter().flat_map(|(_, function)| function.continuations.values())
        {
            continuation.for_each_operand(|value| pending.push(value));
        }
        while let Some(value) = pending.pop() {
            if let Value::Static { object, .. } = value
                && !std::mem::replace(&mut shown[position(object)], true)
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
        let program = self.program;
        let mut functions: Vec<_> = program.functions.iter().collect();
        functions.retain(|(_, function)| self.shows(function.name, function.span));
        let mut printer = Printer::new(program);
        let shown = self.shown_statics(&functions);
        let mut text = String::new();
        for (object, _) in program.statics.iter().filter(|&(object, _)| shown[position(object)]) {
            writeln!(text, "{}", printer.definition(object))?;
        }
        for (id, function) in functions {
            if !text.is_empty() {
                writeln!(out, "{text}")?;
                text.clear();
            }
            printer.function(&mut text, id, function)?;
        }
        out.write_str(&text)
    }
}

impl Display for Representation {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Traced => out.write_str("word"),
            Self::Int(width) => write!(out, "i{}", width.bits()),
            &Self::Real(width) => write!(out, "f{}", width as u32),
        }
    }
}

/// Gives distinct spellings to things that may share a name.
#[derive(Default)]
struct Spellings(HashMap<String, u32>);

impl Spellings {
    fn next(&mut self, name: Option<Name>, anonymous: &'static str) -> String {
        let text = name.map_or(anonymous, Name::as_str);
        let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && text.chars().all(|next| next.is_ascii_alphanumeric() || "_'".contains(next));
        let stem = if is_plain { text.to_owned() } else { quoted(text.as_bytes()) };
        let uses = self.0.entry_ref(&stem).or_default();
        *uses += 1;
        if *uses == 1 { stem } else { format!("{stem}.{uses}") }
    }
}

fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii())
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

fn label(label: ContinuationId) -> String {
    format!("k{}", position(label))
}

/// The spelling of each variable that a function binds.
fn spell_variables(function: &Function) -> HashMap<Variable, String> {
    let mut spellings = Spellings::default();
    let outer = function.closure.into_iter().chain(function.free.iter().map(|free| free.local));
    let bound = outer.chain(function.continuations.values().flat_map(Continuation::bound));
    bound.map(|variable| (variable, spellings.next(function[variable].name, "t"))).collect()
}

pub(crate) struct Printer<'a> {
    program: &'a Program,
    functions: Vec<String>,
    statics: Vec<String>,
    /// The variables of each function that has been printed or mentioned.
    variables: HashMap<FunctionId, HashMap<Variable, String>>,
    current: FunctionId,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program) -> Self {
        let (mut code, mut data) = (Spellings::default(), Spellings::default());
        let functions =
            program.functions.values().map(|function| code.next(Some(function.name), ""));
        let statics = program.statics.values().map(|object| data.next(object.name, "data"));
        let (functions, statics) = (functions.collect(), statics.collect());
        Self { program, functions, statics, variables: HashMap::new(), current: program.main }
    }

    fn spell(&mut self, function: FunctionId) {
        self.variables.entry(function).or_insert_with(|| spell_variables(&self.program[function]));
    }

    fn definition(&self, object: StaticId) -> String {
        let contents = match &self.program[object].contents {
            Contents::Record(record) => self.record(record),
            Contents::String(bytes) => quoted(bytes),
            Contents::BigInteger(value) => format!("big {value}"),
            Contents::Slot(representation) => format!("slot {representation}"),
        };
        format!("static @{} = {contents}", self.statics[position(object)])
    }

    pub fn function(
        &mut self,
        out: &mut String,
        id: FunctionId,
        function: &Function,
    ) -> fmt::Result {
        self.current = id;
        self.spell(id);
        let keyword = if function.top_level { "chunk" } else { "function" };
        let parameters = list(function.parameters(), |&parameter| self.binder(parameter));
        write!(out, "{keyword} {}({parameters})", self.functions[position(id)])?;
        if !function.results.is_empty() {
            write!(out, " -> {}", list(&function.results, Representation::to_string))?;
        }
        if let Some(closure) = function.closure {
            write!(out, " closure {}", self.value(closure.into()))?;
        }
        writeln!(out)?;
        for free in &function.free {
            self.spell(free.owner);
            let (local, outer) =
                (self.binder(free.local), self.variable(free.owner, free.variable));
            writeln!(
                out,
                "    free {local} = {outer} of {}",
                self.functions[position(free.owner)]
            )?;
        }
        for (id, continuation) in function.continuations.iter() {
            if id != Function::ENTRY {
                write!(out, "  {}", label(id))?;
                if !continuation.parameters.is_empty() {
                    write!(out, "({})", list(&continuation.parameters, |&p| self.binder(p)))?;
                }
                writeln!(out, "{}:", if continuation.cold { " cold" } else { "" })?;
            }
            for statement in &continuation.statements {
                let result = statement.result.map(|result| format!("{} = ", self.binder(result)));
                let operation = self.operation(&statement.operation);
                writeln!(out, "    {}{operation}", result.unwrap_or_default())?;
            }
            writeln!(out, "    {}", self.transfer(&continuation.transfer))?;
        }
        Ok(())
    }

    fn operation(&self, operation: &Operation) -> String {
        match operation {
            Operation::Primitive { primitive, operands } => {
                format!("{}({})", primitive.name(), self.values(operands))
            }
            Operation::Routine { routine, operands } => {
                format!("{}({})", routine.name(), self.values(operands))
            }
            Operation::Foreign { symbol, pure, arguments } => {
                let arguments = list(arguments, |argument| match argument.offset {
                    0 => self.value(argument.value),
                    offset => format!("{} + {offset}", self.value(argument.value)),
                });
                let pure = if *pure { "pure " } else { "" };
                format!("foreign {pure}{}({arguments})", quoted(symbol.as_str().as_bytes()))
            }
            &Operation::Cast(value) => format!("cast {}", self.value(value)),
            Operation::Allocate { record, pointer_tag: 0 } => {
                format!("allocate {}", self.record(record))
            }
            Operation::Allocate { record, pointer_tag } => {
                format!("allocate {} | {pointer_tag}", self.record(record))
            }
            &Operation::AllocateSequence { element, length } => {
                format!("sequence {element}[{}]", self.value(length))
            }
            &Operation::Sibling { closure, offset } => {
                format!("sibling {}{}", self.value(closure), displacement(offset))
            }
            &Operation::Load { address, mutability } => {
                let keyword = if mutability == Mutability::Mutable { "load" } else { "select" };
                format!("{keyword} {}", self.address(address))
            }
            &Operation::Store { address, value, barrier } => {
                let barrier = if barrier { " barrier" } else { "" };
                format!("store {}, {}{barrier}", self.address(address), self.value(value))
            }
            &Operation::Closure(function) => {
                format!("closure {}", self.functions[position(function)])
            }
        }
    }

    fn transfer(&self, transfer: &Transfer) -> String {
        match transfer {
            Transfer::Jump { target, arguments } if arguments.is_empty() => {
                format!("jump {}", label(*target))
            }
            Transfer::Jump { target, arguments } => {
                format!("jump {}({})", label(*target), self.values(arguments))
            }
            &Transfer::Branch { test, then, otherwise } => {
                let test = match test {
                    Test::Compare(comparison, left, right) => {
                        format!(
                            "{} {} {}",
                            self.value(left),
                            comparison.symbol(),
                            self.value(right)
                        )
                    }
                    Test::IsImmediate(value) => format!("{} is immediate", self.value(value)),
                };
                format!("if {test} then {} else {}", label(then), label(otherwise))
            }
            Transfer::Switch { scrutinee, key, cases, default } => {
                let cases = cases.iter().map(|&(case, target)| (case.to_string(), target));
                let cases = cases.chain(default.map(|target| ("_".to_owned(), target)));
                let cases = list(cases, |(case, target)| format!("{case}: {}", label(target)));
                format!("switch {} {} {{{cases}}}", key.name(), self.value(*scrutinee))
            }
            &Transfer::Checked { arithmetic, left, right, next, overflow } => {
                let (left, right) = (self.value(left), self.value(right));
                let (next, overflow) = (label(next), label(overflow));
                format!(
                    "checked {left} {} {right} to {next} overflow {overflow}",
                    arithmetic.symbol()
                )
            }
            Transfer::Call { call, next, handler } => {
                let handler = handler.map(|handler| format!(" handler {}", label(handler)));
                format!(
                    "call {} to {}{}",
                    self.call(call),
                    label(*next),
                    handler.unwrap_or_default()
                )
            }
            Transfer::TailCall(call) => format!("tail {}", self.call(call)),
            Transfer::Return(results) => format!("return ({})", self.values(results)),
            &Transfer::Raise(exception) => format!("raise {}", self.value(exception)),
            Transfer::Unreachable => "unreachable".to_owned(),
        }
    }

    fn call(&self, call: &Call) -> String {
        let callee = match call.callee {
            Callee::Known(function) => &self.functions[position(function)],
            Callee::Unknown => "?",
        };
        let closure = call.closure.map(|closure| format!(" with {}", self.value(closure)));
        format!("{callee}({}){}", self.values(&call.arguments), closure.unwrap_or_default())
    }

    fn record(&self, record: &Record) -> String {
        let mutable = if record.mutability == Mutability::Mutable { "mutable " } else { "" };
        let tag = if record.tag == 0 { String::new() } else { format!("tag {} ", record.tag) };
        let fields =
            list(&record.fields, |field| format!("{}: {}", field.offset, self.value(field.value)));
        format!("{mutable}{tag}{{{fields}}}")
    }

    fn address(&self, Address { base, index, scale, offset }: Address) -> String {
        let index = index.map(|index| format!(" + {} * {scale}", self.value(index)));
        format!("[{}{}{}]", self.value(base), index.unwrap_or_default(), displacement(offset))
    }

    fn values(&self, values: &[Value]) -> String {
        list(values, |&value| self.value(value))
    }

    fn value(&self, value: Value) -> String {
        match value {
            Value::Variable(variable) => self.variable(self.current, variable),
            Value::Int(flint_ir::IntWidth::W64, bits) => bits.to_string(),
            Value::Int(width, bits) => format!("{bits}i{}", width.bits()),
            Value::Real(RealWidth::W64, bits) if f64::from_bits(bits).is_finite() => {
                format!("{:?}f64", f64::from_bits(bits))
            }
            Value::Real(RealWidth::W32, bits) if f32::from_bits(bits as u32).is_finite() => {
                format!("{:?}f32", f32::from_bits(bits as u32))
            }
            Value::Real(width, bits) => format!("{bits}bits{}", width as u32),
            Value::Immediate(bits) => format!("#{bits}"),
            Value::Static { object, pointer_tag: 0 } => {
                format!("@{}", self.statics[position(object)])
            }
            Value::Static { object, pointer_tag } => {
                format!("@{} | {pointer_tag}", self.statics[position(object)])
            }
            Value::Code(function) => format!("&{}", self.functions[position(function)]),
            Value::Infix(words) => format!("^{words}"),
        }
    }

    /// A variable that nothing binds still gets a spelling, so that the checker can show it.
    fn variable(&self, function: FunctionId, variable: Variable) -> String {
        let spelling = self.variables[&function].get(&variable).cloned();
        spelling.unwrap_or_else(|| format!("<unbound {}>", position(variable)))
    }

    fn binder(&self, variable: Variable) -> String {
        let representation = self.program[self.current][variable].representation;
        format!("{}: {representation}", self.variable(self.current, variable))
    }
}

fn displacement(offset: i32) -> String {
    match offset {
        0 => String::new(),
        ..0 => format!(" - {}", offset.unsigned_abs()),
        _ => format!(" + {offset}"),
    }
}

/// Defines the spelling of each variant, in a form that the parser can search.
macro_rules! spellings {
    ($($ty:ident::$method:ident { $($variant:ident $text:literal),* })*) => {$(
        impl $ty {
            pub(crate) fn $method(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    )*};
}

spellings! {
    Comparison::symbol { Equal "==", Less "<", LessOrEqual "<=", Below "<u", BelowOrEqual "<=u" }
    Arithmetic::symbol { Add "+", Subtract "-", Multiply "*" }
    Key::name { Bits "bits", PointerTag "pointer_tag", HeaderTag "header_tag" }
    Routine::name { SequenceFill "sequence.fill", BigCompare "intinf.compare", BigFitsInt "intinf.fits_int" }
}
