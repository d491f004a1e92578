//! Spells out the parts of a program.
//!
//! A variable is its source name, or `t`, with a number if the function has several of that name.
//! Numbers are given in the order of the text, so that an edit elsewhere does not change them.

use flint_ir::{Name, RealWidth, Span};
use flint_source::quoted;
use hashbrown::HashMap;

use super::vocabulary::{DATA, Spelled, TEMPORARY};
use crate::{
    Address, Call, Callee, Contents, Continuation, ContinuationId, Declaration, Function,
    FunctionId, Mutability, Operation, Program, Record, RegionOperation, Representation, StaticId,
    Table, Test, Transfer, Value, Variable, position,
};

/// A line of text, and the source that it comes from.
pub(crate) type Line = (String, Span);

/// Gives distinct spellings to things that may share a name.
#[derive(Default)]
struct Spellings(HashMap<String, u32>);

impl Spellings {
    fn next(&mut self, name: Option<Name>, anonymous: &'static str) -> String {
        let text = name.map_or(anonymous, Name::as_str);
        let is_plain = text.split('.').all(|part| {
            part.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                && part.chars().all(|next| next.is_ascii_alphanumeric() || "_'".contains(next))
        });
        let stem = if is_plain { text.to_owned() } else { quoted(text.as_bytes()) };
        let uses = self.0.entry_ref(&stem).or_default();
        *uses += 1;
        if *uses == 1 { stem } else { format!("{stem}.{uses}") }
    }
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
    bound.map(|variable| (variable, spellings.next(function[variable].name, TEMPORARY))).collect()
}

pub(crate) struct Printer<'a> {
    program: &'a Program,
    functions: Table<FunctionId, String>,
    statics: Table<StaticId, String>,
    /// The variables of each function that has been printed or mentioned.
    variables: HashMap<FunctionId, HashMap<Variable, String>>,
    current: FunctionId,
    /// Whether binders show what the types have told about them.
    shows_facts: bool,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, shows_facts: bool) -> Self {
        let (mut code, mut data) = (Spellings::default(), Spellings::default());
        let functions =
            program.functions.values().map(|function| code.next(Some(function.name), ""));
        let statics = program.statics.values().map(|object| data.next(object.name, DATA));
        let (functions, statics) = (functions.collect(), statics.collect());
        Self {
            program,
            functions,
            statics,
            variables: HashMap::new(),
            current: program.main,
            shows_facts,
        }
    }

    fn spell(&mut self, function: FunctionId) {
        self.variables.entry(function).or_insert_with(|| spell_variables(&self.program[function]));
    }

    pub fn name(&self, function: FunctionId) -> &str {
        &self.functions[function]
    }

    pub fn definition(&self, object: StaticId) -> String {
        let contents = match &self.program[object].contents {
            Contents::Record(record) => self.record(record),
            Contents::String(bytes) => quoted(bytes),
            Contents::BigInteger(value) => format!("big {value}"),
            Contents::Slot(representation) => format!("slot {representation}"),
        };
        let fact = if self.shows_facts && self.program[object].bounded { " bounded" } else { "" };
        format!("static @{} = {contents}{fact}", self.statics[object])
    }

    /// The lines of each continuation. Those of the entry start with the function's own.
    pub fn function(&mut self, id: FunctionId) -> Vec<Vec<Line>> {
        let function = &self.program[id];
        self.current = id;
        self.spell(id);
        function.free.iter().for_each(|free| self.spell(free.owner));
        let lines_of = |(id, continuation): (ContinuationId, &Continuation)| {
            let mut lines = match id == Function::ENTRY {
                true => self.head(function),
                false => vec![(
                    self.label(id),
                    continuation.parameters.first().map_or(Span::NONE, |&it| function[it].span),
                )],
            };
            for statement in &continuation.statements {
                let result = statement.result.map(|result| format!("{} = ", self.binder(result)));
                let operation = self.operation(&statement.operation);
                let text = format!("    {}{operation}", result.unwrap_or_default());
                lines.push((text, statement.span));
            }
            lines.push((
                format!("    {}", self.transfer(&continuation.transfer)),
                continuation.span,
            ));
            lines
        };
        function.continuations.iter().map(lines_of).collect()
    }

    fn head(&self, function: &Function) -> Vec<Line> {
        let keyword = if function.top_level { "chunk" } else { "function" };
        let parameters = list(function.parameters(), |&parameter| self.binder(parameter));
        let mut text = format!("{keyword} {}({parameters})", self.name(self.current));
        if !function.results.is_empty() {
            text += &format!(" -> {}", list(&function.results, Representation::to_string));
        }
        if let Some(closure) = function.closure {
            text += &format!(" closure {}", self.value(closure.into()));
        }
        if function.forbids_allocation {
            text += " noalloc";
        } else if function.stays_apart && self.shows_facts {
            text += " noinline";
        }
        if !function.attributes.is_empty() {
            text += &format!(" {}", function.attributes);
        }
        let free = function.free.iter().map(|free| {
            let (local, outer) =
                (self.binder(free.local), self.variable(free.owner, free.variable));
            let text = format!("    free {local} = {outer} of {}", self.name(free.owner));
            (text, function[free.local].span)
        });
        std::iter::once((text, function.span)).chain(free).collect()
    }

    fn label(&self, id: ContinuationId) -> String {
        let Continuation { parameters, cold, .. } = &self.program[self.current][id];
        let mut text = format!("  {}", label(id));
        if !parameters.is_empty() {
            text += &format!("({})", list(parameters, |&parameter| self.binder(parameter)));
        }
        text + if *cold { " cold:" } else { ":" }
    }

    fn operation(&self, operation: &Operation) -> String {
        match operation {
            Operation::Primitive { primitive, operands } => {
                format!("{}({})", primitive.name(), self.values(operands))
            }
            Operation::Routine { routine, operands } => {
                format!("{}({})", routine.spelling(), self.values(operands))
            }
            Operation::Vector { operation, operands } => {
                format!("{}({})", operation.name(), self.values(operands))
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
            &Operation::Region(RegionOperation::Sequence { region, element, length }) => {
                format!("sequence {element}[{}] in {}", self.value(length), self.value(region))
            }
            Operation::Region(inner) => {
                let mut operands = Vec::new();
                operation.for_each_operand(|value| operands.push(value));
                format!("{}({})", inner.name(), self.values(&operands))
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
                format!("closure {}", self.functions[function])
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
                            comparison.spelling(),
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
                format!("switch {} {} {{{cases}}}", key.spelling(), self.value(*scrutinee))
            }
            &Transfer::Checked { arithmetic, left, right, next, overflow } => {
                let (left, right) = (self.value(left), self.value(right));
                let (next, overflow) = (label(next), label(overflow));
                format!(
                    "checked {left} {} {right} to {next} overflow {overflow}",
                    arithmetic.spelling()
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
            &Transfer::Reraise(exception) => format!("reraise {}", self.value(exception)),
            &Transfer::Raise(exception) => format!("raise {}", self.value(exception)),
            Transfer::Unreachable => "unreachable".to_owned(),
        }
    }

    fn call(&self, call: &Call) -> String {
        let callee = match call.callee {
            Callee::Known(function) => &self.functions[function],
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
                format!("@{}", self.statics[object])
            }
            Value::Static { object, pointer_tag } => {
                format!("@{} | {pointer_tag}", self.statics[object])
            }
            Value::Code(function) => format!("&{}", self.functions[function]),
            Value::Infix(words) => format!("^{words}"),
        }
    }

    /// A variable that nothing binds still gets a spelling, so that the checker can show it.
    fn variable(&self, function: FunctionId, variable: Variable) -> String {
        let spelling = self.variables[&function].get(&variable).cloned();
        spelling.unwrap_or_else(|| format!("<unbound {}>", position(variable)))
    }

    fn binder(&self, variable: Variable) -> String {
        let Declaration { representation, bounded, product, is_length, .. } =
            self.program[self.current][variable];
        let bounded = bounded && representation == Representation::Traced;
        let facts = [(bounded, " bounded"), (product, " product"), (is_length, " length")];
        let facts: String =
            facts.iter().filter(|it| it.0 && self.shows_facts).map(|it| it.1).collect();
        format!("{}: {representation}{facts}", self.variable(self.current, variable))
    }
}

fn displacement(offset: i32) -> String {
    match offset {
        0 => String::new(),
        ..0 => format!(" - {}", offset.unsigned_abs()),
        _ => format!(" + {offset}"),
    }
}
