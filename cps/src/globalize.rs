//! Moves constants into static data, and top-level values into static slots.
//!
//! ```text
//! before                              after
//! top level:                          static digits = {1, 2}
//!   digits = allocate {1, 2}          slot width
//!   width = call read()               top level:
//!   f = closure f                       width = call read()
//! function f [digits, width]:           store [slot width], width
//!   .. digits .. width ..             function f:
//!                                       .. static digits .. load [slot width] ..
//! ```
//!
//! The point is that `f` is now closed: it needs no closure, nothing need capture it, and its
//! callers pass nothing. So closedness spreads, and a constant is the greatest fixed point of: a
//! record of constants, a top-level ref, or a function whose free variables are all constants or in
//! slots.
//!
//! A slot is not a root. Code holds the statics that it mentions, just as its closure would have
//! held their values, and the collector follows that. So any value may have a slot, whatever its
//! type and size, provided that its binding runs [only once](once).

mod apply;
mod once;

use std::mem::take;

use flint_ir::{Diagnostic, Pass, Primitive, Report};
use hashbrown::HashMap;

use crate::graph::Lists;
use crate::nesting::{Global, Nesting};
use crate::{
    Contents, Declaration, Field, Function, FunctionId, Mutability, Operation, Program, Record,
    Static, StaticId, Table, Value, Variable, parallel,
};

/// Makes constants static data, and gives top-level values static slots.
#[derive(Clone, Copy, Debug)]
pub struct Globalize;

impl Pass<Program> for Globalize {
    fn name(&self) -> &'static str {
        "globalize"
    }

    fn description(&self) -> &'static str {
        "make constants static data, and give top-level values static slots"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        parallel::for_each(&mut program.functions, |_, function| function.drop_regions());
        let nesting = Nesting::new(program);
        let top_level = TopLevel::new(program, &nesting);
        let constants = find_constants(program, &nesting, &top_level);
        let reads_closure = program.functions.values().map(|it| it.closure.is_some()).collect();
        let mut plan = Plan { reads_closure, accesses: HashMap::new() };
        plan.make_constants(program, &nesting, &top_level, &constants, report);
        plan.make_slots(program, &nesting, &top_level, report);
        parallel::for_each(&mut program.functions, |owner, function| {
            apply::apply(&plan, &nesting, owner, function);
        });
        Ok(())
    }
}

/// The variables that have a single value in a whole run.
struct TopLevel<'a> {
    nesting: &'a Nesting,
    is_bound_once: Table<Global, bool>,
    is_captured: Table<Global, bool>,
    /// Whether the program can see an object die, however small it is.
    has_weak_pointers: bool,
}

impl<'a> TopLevel<'a> {
    fn new(program: &Program, nesting: &'a Nesting) -> Self {
        let [mut is_bound_once, mut is_captured] =
            [(); 2].map(|()| Table::filled(nesting.count(), false));
        for (chunk, label) in once::continuations(program) {
            for variable in program[chunk][label].bound() {
                is_bound_once[nesting.global(chunk, variable)] = true;
            }
        }
        for (owner, function) in program.functions.iter() {
            for free in &function.free {
                is_captured[nesting.global(owner, free.local)] = true;
            }
        }
        let has_weak_pointers = program.applies(Primitive::WeakNew);
        Self { nesting, is_bound_once, is_captured, has_weak_pointers }
    }

    /// Whether a variable gets a slot, unless it proves to be a constant.
    fn needs_slot(&self, global: Global) -> bool {
        self.is_bound_once[global] && self.is_captured[global]
    }

    /// Whether a ref or an exception's tag should be a static object. That would never die, and a
    /// ref that stays in one function does better as a variable.
    fn wants_static(&self, cell: Global) -> bool {
        match self.nesting.escapes(cell) {
            true => self.is_bound_once[cell] && !self.has_weak_pointers,
            false => self.needs_slot(cell),
        }
    }

    /// The static that takes the place of a variable.
    fn stand_in(&self, declaration: Declaration, contents: Contents) -> Static {
        let Declaration { name, span, bounded, .. } = declaration;
        let bounded = bounded && !self.has_weak_pointers && contents.root_words() > 0;
        Static { name, span, bounded, ..Static::anonymous(contents) }
    }
}

/// Which variables are constants. Every candidate is one until something that it needs is not.
fn find_constants(
    program: &Program,
    nesting: &Nesting,
    top_level: &TopLevel<'_>,
) -> Table<Global, bool> {
    let mut constant = Table::filled(nesting.count(), false);
    let (mut holders, mut mentions) = (Vec::new(), Vec::new());
    for (owner, function) in program.functions.iter() {
        mentions
            .extend(function.free.iter().map(|free| (nesting.global(owner, free.local), owner)));
        for (result, operation) in definitions(function) {
            let result = nesting.global(owner, result);
            constant[result] = match operation {
                Operation::Closure(_) => true,
                Operation::Allocate { record, .. } if record.mutability == Mutability::Mutable => {
                    top_level.wants_static(result)
                }
                Operation::Allocate { record, .. } => {
                    let fields = record.fields.iter().filter_map(|field| field.value.variable());
                    holders.extend(fields.map(|field| (nesting.global(owner, field), result)));
                    true
                }
                _ => false,
            };
        }
    }
    let holders = Lists::group(nesting.count(), &holders);
    let mentions = Lists::group(nesting.count(), &mentions);

    // For each function, the owner that it was last found to capture from. A later walk out to the
    // same owner can stop there.
    let mut captures_from = Table::new(&program.functions, None);
    let mut pending: Vec<_> = constant.keys().filter(|&global| !constant[global]).collect();
    while let Some(global) = pending.pop() {
        let mut refute = |other: Global| {
            if take(&mut constant[other]) {
                pending.push(other);
            }
        };
        holders.of(global).iter().copied().for_each(&mut refute);
        if top_level.needs_slot(global) || mentions.of(global).is_empty() {
            continue;
        }
        let (owner, _) = nesting.local(global);
        for mut function in mentions.of(global).iter().copied() {
            while let Some(definition) = nesting.definition(function)
                && function != owner
                && captures_from[function].replace(owner) != Some(owner)
            {
                refute(definition.closure);
                function = definition.parent;
            }
        }
    }
    constant
}

fn definitions(function: &Function) -> impl Iterator<Item = (Variable, &Operation)> {
    let statements = function.continuations.values().flat_map(|block| &block.statements);
    statements.filter_map(|statement| Some((statement.result?, &statement.operation)))
}

/// How code gets at a variable from now on.
#[derive(Clone, Copy)]
enum Access {
    Constant(Value),
    /// Every function but its owner loads it.
    Slot(StaticId),
}

struct Plan {
    /// For each function. None does unless closures have been converted already.
    reads_closure: Table<FunctionId, bool>,
    accesses: HashMap<Global, Access>,
}

impl Plan {
    fn make_constants(
        &mut self,
        program: &mut Program,
        nesting: &Nesting,
        top_level: &TopLevel<'_>,
        constants: &Table<Global, bool>,
        report: &mut Report,
    ) {
        let mut records = Vec::new();
        for (owner, function) in program.functions.iter() {
            for (result, operation) in definitions(function) {
                let global = nesting.global(owner, result);
                let (record, pointer_tag) = match operation {
                    _ if !constants[global] => continue,
                    Operation::Allocate { record, pointer_tag } => (record.clone(), *pointer_tag),
                    &Operation::Closure(code) => {
                        report.count("closed functions");
                        let fields = vec![Field { offset: 0, value: Value::Code(code) }];
                        let mutability = Mutability::Immutable;
                        (Record { words: 1, traced: 1, tag: 0, mutability, fields }, 0)
                    }
                    _ => continue,
                };
                let object = top_level.stand_in(function[result], Contents::Record(record));
                let object = program.statics.alloc(object);
                self.accesses
                    .insert(global, Access::Constant(Value::Static { object, pointer_tag }));
                records.push((owner, object));
            }
        }
        report.add("static objects", records.len() as u64);
        for (owner, object) in records {
            let Program { functions, statics, .. } = program;
            let Contents::Record(record) = &mut statics[object].contents else { continue };
            for field in &mut record.fields {
                let Value::Variable(variable) = field.value else { continue };
                field.value = match self.accesses.get(&nesting.global(owner, variable)) {
                    Some(&Access::Constant(value)) => value,
                    _ => Value::blank(functions[owner][variable].representation),
                };
            }
        }
    }

    fn make_slots(
        &mut self,
        program: &mut Program,
        nesting: &Nesting,
        top_level: &TopLevel<'_>,
        report: &mut Report,
    ) {
        for global in top_level.is_captured.keys().filter(|&it| top_level.needs_slot(it)) {
            self.accesses.entry(global).or_insert_with(|| {
                let (owner, variable) = nesting.local(global);
                let declaration = program[owner][variable];
                let slot =
                    top_level.stand_in(declaration, Contents::Slot(declaration.representation));
                report.count("slots");
                if let Some(name) = slot.name {
                    let life = match slot.bounded || slot.contents.root_words() == 0 {
                        true => "for good: it is small",
                        false => "for as long as code that can still run reads it",
                    };
                    report.remark(slot.span, || format!("`{name}` gets a static slot {life}"));
                }
                Access::Slot(program.statics.alloc(slot))
            });
        }
    }
}
