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
//! A slot is a root, and must not keep alive what the program is done with. [`homes`] decides which
//! values may have one, and when it is cleared.

mod apply;
mod homes;
mod reentry;
mod timeline;

use std::mem::take;

use flint_ir::{Diagnostic, Pass, Report};
use hashbrown::HashMap;

use self::homes::{Home, Homes};
use self::timeline::Timeline;
use crate::graph::Lists;
use crate::nesting::{Global, Nesting};
use crate::{
    Contents, ContinuationId, Field, Free, Function, FunctionId, Mutability, Operation, Program,
    Record, Statement, Static, StaticId, Value, Variable, parallel, position,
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
        let nesting = Nesting::new(program);
        let timeline = Timeline::new(program);
        let homes = Homes::new(program, &nesting, &timeline);
        let constants = find_constants(program, &nesting, &homes);
        let reads_closure = program.functions.values().map(|it| it.closure.is_some()).collect();
        let mut plan = Plan { reads_closure, ..Plan::default() };
        plan.make_constants(program, &nesting, &constants, report);
        plan.make_slots(program, &nesting, &homes, &timeline, report);
        plan.reload_captured(program, &nesting);
        parallel::for_each(&mut program.functions, |owner, function| {
            apply::apply(&plan, &nesting, owner, function);
        });
        Ok(())
    }
}

/// Which variables are constants. Every candidate is one until something that it needs is not.
fn find_constants(program: &Program, nesting: &Nesting, homes: &Homes) -> Vec<bool> {
    let mut constant = vec![false; nesting.count()];
    let (mut holders, mut mentions) = (Vec::new(), Vec::new());
    for (owner, function) in program.functions.iter() {
        mentions
            .extend(function.free.iter().map(|free| (nesting.global(owner, free.local), owner)));
        for (result, operation) in definitions(function) {
            let result = nesting.global(owner, result);
            constant[result as usize] = match operation {
                Operation::Closure(_) => true,
                Operation::Allocate { record, .. } if record.mutability == Mutability::Mutable => {
                    homes.may_be_static(result)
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
    let mut captures_from = vec![None; program.functions.len()];
    let mut pending: Vec<_> = (0..nesting.count()).filter(|&global| !constant[global]).collect();
    while let Some(global) = pending.pop() {
        let mut refute = |other: Global| {
            if take(&mut constant[other as usize]) {
                pending.push(other as usize);
            }
        };
        holders.of(global).iter().copied().for_each(&mut refute);
        let home = homes.of(global as Global);
        if matches!(home, Home::Slot { .. }) || mentions.of(global).is_empty() {
            continue;
        }
        let (owner, _) = nesting.local(global as Global);
        for mut function in mentions.of(global).iter().copied() {
            while let Some(definition) = nesting.definition(function)
                && function != owner
                && !(program[function].top_level && matches!(home, Home::Captured { .. }))
                && captures_from[position(function)].replace(owner) != Some(owner)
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
    /// Later chunks load it, and other functions capture it from the chunk that defines them.
    Relayed(StaticId),
}

#[derive(Default)]
struct Plan {
    /// For each function. None does unless closures have been converted already.
    reads_closure: Vec<bool>,
    accesses: HashMap<Global, Access>,
    /// The roots that become null once the statements of a continuation have run.
    clears: HashMap<(FunctionId, ContinuationId), Vec<StaticId>>,
    /// The loads that go before the statement that defines a function.
    reloads: HashMap<FunctionId, Vec<Statement>>,
}

impl Plan {
    fn make_constants(
        &mut self,
        program: &mut Program,
        nesting: &Nesting,
        constants: &[bool],
        report: &mut Report,
    ) {
        let mut records = Vec::new();
        for (owner, function) in program.functions.iter() {
            for (result, operation) in definitions(function) {
                let global = nesting.global(owner, result);
                let (record, pointer_tag) = match operation {
                    _ if !constants[global as usize] => continue,
                    Operation::Allocate { record, pointer_tag } => (record.clone(), *pointer_tag),
                    &Operation::Closure(code) => {
                        report.count("closed functions");
                        let fields = vec![Field { offset: 0, value: Value::Code(code) }];
                        let mutability = Mutability::Immutable;
                        (Record { words: 1, traced: 1, tag: 0, mutability, fields }, 0)
                    }
                    _ => continue,
                };
                let (name, span) = (function[result].name, function[result].span);
                let object = program.statics.alloc(Static {
                    name,
                    span,
                    contents: Contents::Record(record),
                });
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
        homes: &Homes,
        timeline: &Timeline,
        report: &mut Report,
    ) {
        for global in 0..nesting.count() as Global {
            let home = homes.of(global);
            let (until, access): (_, fn(_) -> _) = match home {
                Home::Local => continue,
                Home::Slot { until } => (until, Access::Slot),
                Home::Captured { until } => (Some(until), Access::Relayed),
            };
            let (owner, variable) = nesting.local(global);
            let declaration = program[owner][variable];
            let root = match self.accesses.get(&global) {
                Some(&Access::Constant(Value::Static { object, .. })) => {
                    let is_ref = matches!(&program[object].contents, Contents::Record(record)
                        if record.mutability == Mutability::Mutable && record.traced == 1);
                    is_ref.then_some(object)
                }
                _ => {
                    let (name, span) = (declaration.name, declaration.span);
                    let contents = Contents::Slot(declaration.representation);
                    let slot = program.statics.alloc(Static { name, span, contents });
                    self.accesses.insert(global, access(slot));
                    report.count(home.event());
                    if let Some(name) = name {
                        report.remark(span, || format!("`{name}` {}", home.reason()));
                    }
                    Some(slot)
                }
            };
            if let Some((root, site)) = root.zip(until.and_then(|time| timeline.site_after(time))) {
                self.clears.entry(site).or_default().push(root);
            }
        }
    }

    /// Where a function captures a relayed variable of an earlier chunk, has the chunk around it
    /// load the value, and makes the function capture that.
    fn reload_captured(&mut self, program: &mut Program, nesting: &Nesting) {
        let mut outermost = vec![None; program.functions.len()];
        let mut copies = HashMap::new();
        for &function in &nesting.outside_in {
            let Some(definition) = nesting.definition(function) else { continue };
            if program[function].top_level {
                continue;
            }
            let outer = outermost[position(definition.parent)].unwrap_or(definition);
            outermost[position(function)] = Some(outer);
            for index in 0..program[function].free.len() {
                let Free { local, owner, .. } = program[function].free[index];
                let global = nesting.global(function, local);
                if let Some(&Access::Relayed(slot)) = self.accesses.get(&global)
                    && owner != outer.parent
                {
                    let variable = *copies.entry((outer.first, global)).or_insert_with(|| {
                        let declaration = program[function][local];
                        let copy = program[outer.parent].variables.alloc(declaration);
                        self.reloads.entry(outer.first).or_default().push(apply::load(copy, slot));
                        copy
                    });
                    program[function].free[index] = Free { local, owner: outer.parent, variable };
                }
            }
        }
    }
}
