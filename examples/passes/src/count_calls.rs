//! Instrumentation: counts the calls of each of the user's named functions, and prints the counts on
//! standard error when the program exits, as every SML program does in the end.
//!
//! ```text
//! before                  after
//! fn f(x: int) = ...      let calls = ref.new(0)
//! do sys.exit(0)          fn print_counts() = ...
//!                         fn f(x: int) = do ref.set(calls, add(ref.get(calls), 1)) ...
//!                         do print_counts()
//!                         do sys.exit(0)
//! ```
//!
//! It runs first, while the functions are still those of the source. The optimiser then has to
//! keep the counts right, as it does any other effect.

use std::collections::{BTreeMap, HashMap};

use flintc::ir::{
    Atom, Binding, BodyId, Builder, CallGraph, Diagnostic, Pass, Primitive, Program, Report,
    Rewrite, Rewriter, Span, Term, TypeId, Variable,
};

/// Makes a program print how often each function was called.
pub struct CountCalls;

impl Pass for CountCalls {
    fn name(&self) -> &'static str {
        "count-calls"
    }

    fn description(&self) -> &'static str {
        "make the program print how often each function was called"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let mut builder = Builder::new(program);
        builder.begin_body();
        // The copies of a functor's function have one span, and so share a counter.
        let (mut rows, mut counters) = (BTreeMap::new(), HashMap::new());
        let graph = CallGraph::new(builder.program);
        for (variable, function) in graph.functions() {
            let Some(label) = label(builder.program, variable) else { continue };
            let (span, body) = (builder.program[variable].span, builder.program[function].body);
            // The stages of a curried function have one span. Only the last does any work.
            let first = builder.program[body].bindings.iter().flat_map(|it| &it.variables).next();
            if first.is_some_and(|&inner| {
                builder.program[inner].span == span && graph.definition(inner).is_some()
            }) {
                continue;
            }
            let (counter, _) = *rows.entry((span.start, span.end)).or_insert_with(|| {
                let zero = builder.program.constants.int(0);
                let counter = apply(&mut builder, Primitive::RefNew, &[TypeId::INT], &[zero]);
                (counter, builder.program.constants.string(label))
            });
            counters.insert(body, counter);
        }
        report.add("counters", rows.len() as u64);
        let print_counts = define_printer(&mut builder, rows.into_values());
        let prelude = builder.end_body(Term::values(&[]));

        Rewriter::run(program, &mut Counting { counters, print_counts });
        let (main, prelude) = (program.main, std::mem::take(&mut program[prelude].bindings));
        program[main].bindings.splice(..0, prelude);
        Ok(())
    }
}

/// What to print for a function, if the user gave it its name.
fn label(program: &Program, function: Variable) -> Option<String> {
    let (name, span) = (program[function].name, program[function].span);
    let file = program.sources.file(span).filter(|_| !program.sources.is_library(span))?;
    let (text, place) = (&file.text()[file.range(span)], program.sources.locate(span)?);
    (text == name.as_str().as_bytes()).then(|| format!("\t{name} ({place})\n"))
}

struct Counting {
    /// The counter for the body of each function.
    counters: HashMap<BodyId, Atom>,
    print_counts: Atom,
}

impl Rewrite for Counting {
    fn body(&mut self, rewriter: &mut Rewriter, _: &[Variable], body: BodyId) -> BodyId {
        rewriter.nested(self, |this, rewriter| {
            if let Some(counter) = this.counters.remove(&body) {
                let one = rewriter.program.constants.int(1);
                let old = apply(rewriter, Primitive::RefGet, &[TypeId::INT], &[counter]);
                let new = apply(rewriter, Primitive::Add, &[TypeId::INT], &[old, one]);
                let store = rewriter.operation(Primitive::RefSet, &[TypeId::INT], &[counter, new]);
                rewriter.push([], Term::Primitive(store));
            }
            rewriter.splice(this, body)
        })
    }

    fn binding(&mut self, rewriter: &mut Rewriter, binding: Binding) {
        if matches!(&binding.term, Term::Primitive(it) if it.primitive == Primitive::SystemExit) {
            let (function, span) = (self.print_counts, Span::NONE);
            rewriter.push([], Term::Call { function, arguments: Default::default(), span });
        }
        rewriter.keep(self, binding);
    }
}

/// Defines a function that prints each counter and then its label.
fn define_printer(builder: &mut Builder, rows: impl Iterator<Item = (Atom, Atom)>) -> Atom {
    let body = builder.body(|builder| {
        let [zero, stderr, ten] = [0, 2, 10].map(|value| builder.program.constants.int(value));
        for (counter, label) in rows {
            let count = apply(builder, Primitive::RefGet, &[TypeId::INT], &[counter]);
            let count = apply(builder, Primitive::BigFromInt, &[], &[count]);
            for text in [apply(builder, Primitive::BigToString, &[], &[count, ten]), label] {
                let length = apply(builder, Primitive::VectorLength, &[TypeId::INT8], &[text]);
                apply(builder, Primitive::SystemWriteString, &[], &[stderr, text, zero, length]);
            }
        }
        Term::values(&[])
    });
    let ty = builder.program.types.function(&[], &[]);
    let printer = builder.variable("print_counts", ty);
    builder.define(printer, [], body);
    printer.into()
}

fn apply(builder: &mut Builder, primitive: Primitive, types: &[TypeId], operands: &[Atom]) -> Atom {
    let operation = builder.operation(primitive, types, operands);
    builder.bind("t", Term::Primitive(operation)).into()
}
