//! Passes a record to a continuation as its fields.
//!
//! ```text
//! before                                   after
//!     p = allocate {0: 0, 8: 1}                jump k1(0, 1)
//!     jump k1(p)                           k1(a, b):
//! k1(pair):                                    c = add(a, b)
//!     a = select [pair]                        jump k1(b, c)
//!     b = select [pair + 8]
//!     c = add(a, b)
//!     q = allocate {0: b, 8: c}
//!     jump k1(q)
//! ```
//!
//! Parameters that are passed to each other form a *web*, which is unboxed as a whole. Every record
//! that enters it must have one layout. The join then builds the record again, and if that is only
//! ever taken apart, shrinking removes it along with those that were passed.
//!
//! Unboxing must not add allocation. So a record that is needed whole keeps its box, unless that is
//! only on the way out of the loop that rebuilds it, where sinking will move the allocation. A web
//! that immediates enter too is [`optional`].

mod optional;

use std::mem::take;

use flint_ir::{Diagnostic, Pass, Report};

use super::blueprint::Blueprint;
use super::fold::{Definitions, Folder};
use super::simplify::shrink;
use super::{Surroundings, each_function};
use crate::graph::Partition;
use crate::{
    Address, ContinuationId, Declaration, Dominators, Function, Loops, Operation, Predecessors,
    Program, Representation, Statement, Table, Transfer, Value, Values, Variable,
};

/// A round takes off one layer of nested records.
const ROUNDS: usize = 3;

/// Passes records to continuations as their fields.
#[derive(Clone, Copy, Debug)]
pub struct Unbox;

impl Pass<Program> for Unbox {
    fn name(&self) -> &'static str {
        "unbox"
    }

    fn description(&self) -> &'static str {
        "pass records to continuations as their fields"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let may_copy = !program.swaps_pointers();
        each_function(self.name(), program, report, |function, surroundings, report| {
            for _ in 0..ROUNDS {
                let Unboxed { records, options } = decide(function, surroundings, may_copy, report);
                if records.is_empty() && options.is_empty() {
                    break;
                }
                unbox(function, &records);
                if !options.is_empty() {
                    optional::unbox(function, &options);
                }
                shrink(function, surroundings);
            }
        })
    }
}

#[derive(Clone, Default)]
struct Web {
    blueprint: Option<Box<Blueprint>>,
    /// Whether some record is allocated just to be passed here, which is the gain.
    saves: bool,
    is_spoiled: bool,
    is_optional: bool,
    is_needed_whole: bool,
    /// Whether there was fuel for an optional web, which changes all at once or not at all.
    is_permitted: Option<bool>,
}

/// The parameters to unbox, in the order of the continuations and of their parameters.
#[derive(Default)]
struct Unboxed {
    records: Vec<(ContinuationId, Variable, Blueprint)>,
    options: Vec<(ContinuationId, Variable, Blueprint)>,
}

/// Unless it `may_copy` a record, one that is needed whole anywhere keeps its box.
fn decide(
    function: &Function,
    surroundings: Surroundings<'_>,
    may_copy: bool,
    report: &mut Report,
) -> Unboxed {
    let is_traced = |value: &Value| function.representation(*value) == Representation::Traced;
    let allocates = |it: &Statement| matches!(it.operation, Operation::Allocate { .. });
    let continuations = || function.continuations.values();
    if !(continuations().any(|block| block.arguments().iter().any(is_traced))
        && continuations().any(|block| block.statements.iter().any(allocates)))
    {
        return Unboxed::default();
    }
    let folder = Folder { function, definitions: &Definitions::new(function), surroundings };
    let mut webs = Webs::new(function, may_copy);
    for (parameter, argument) in passed(function) {
        webs.enter(folder, parameter, argument);
    }
    if !webs.webs.values().any(|web| web.saves && !web.is_spoiled) {
        return Unboxed::default();
    }
    webs.find_whole_uses(function);
    let mut unboxed = Unboxed::default();
    for (label, continuation) in function.continuations.iter() {
        for &parameter in &continuation.parameters {
            let web = webs.of(parameter);
            let Web { blueprint: Some(blueprint), saves: true, is_spoiled: false, .. } = web else {
                continue;
            };
            let site = function[parameter].span;
            let is_permitted = web.is_permitted.filter(|_| web.is_optional).unwrap_or_else(|| {
                web.is_needed_whole || report.permits("parameters unboxed", site)
            });
            web.is_permitted = Some(is_permitted);
            if !is_permitted {
                continue;
            }
            if let Some(name) = function[parameter].name {
                report.remark(site, || match web.is_needed_whole {
                    true => format!("`{name}` keeps its box: it is needed whole"),
                    false => {
                        format!("`{name}` is passed as its fields: {}", blueprint.fields().len())
                    }
                });
            }
            if !web.is_needed_whole {
                let list =
                    if web.is_optional { &mut unboxed.options } else { &mut unboxed.records };
                list.push((label, parameter, Blueprint::clone(blueprint)));
            }
        }
    }
    unboxed
}

/// Each argument of each jump, after its parameter.
fn passed(function: &Function) -> impl Iterator<Item = (Variable, Value)> {
    let jumps = function.continuations.values().filter_map(|block| match &block.transfer {
        Transfer::Jump { target, arguments } => Some((&function[*target].parameters, arguments)),
        _ => None,
    });
    jumps.flat_map(|(parameters, values)| parameters.iter().copied().zip(values.iter().copied()))
}

struct Webs {
    /// The join that binds each variable that is in a web.
    joins: Table<Variable, Option<ContinuationId>>,
    partition: Partition<Variable>,
    /// Each web is stored at the first of its variables.
    webs: Table<Variable, Web>,
    may_copy: bool,
}

impl Webs {
    fn new(function: &Function, may_copy: bool) -> Self {
        let mut webs = Self {
            may_copy,
            joins: Table::new(&function.variables, None),
            partition: Partition::new(function.variables.len()),
            webs: Table::new(&function.variables, Web::default()),
        };
        for continuation in function.continuations.values() {
            if let Transfer::Jump { target, .. } = continuation.transfer {
                function[target].parameters.iter().for_each(|&p| webs.joins[p] = Some(target));
            }
        }
        for (parameter, argument) in passed(function) {
            if let Some(member) = webs.member(argument) {
                webs.partition.unite(parameter, member);
            }
        }
        webs
    }

    fn member(&self, value: Value) -> Option<Variable> {
        value.variable().filter(|&variable| self.joins[variable].is_some())
    }

    fn of(&mut self, variable: Variable) -> &mut Web {
        &mut self.webs[self.partition.class(variable)]
    }

    fn enter(&mut self, folder: Folder<'_>, parameter: Variable, argument: Value) {
        if self.member(argument).is_some() {
            return;
        }
        let (function, web) = (folder.function, self.of(parameter));
        if let Some(blueprint) = Blueprint::of(folder, argument) {
            web.saves |= !argument.is_constant();
            web.is_spoiled |=
                **web.blueprint.get_or_insert_with(|| Box::new(blueprint.clone())) != blueprint;
        } else if optional::is_absent(argument) {
            web.is_optional = true;
        } else {
            // Any value of a type with one layout can be taken apart on the way in.
            let is_product = |variable: Variable| function[variable].product;
            web.is_spoiled |=
                !(argument.variable().is_some_and(is_product) && is_product(parameter));
        }
    }

    fn find_whole_uses(&mut self, function: &Function) {
        let predecessors = Predecessors::new(function);
        let loops = Loops::new(&predecessors, &Dominators::new(&predecessors));
        for (label, continuation) in function.continuations.iter() {
            for Statement { result, operation, .. } in &continuation.statements {
                if let (Operation::Load { address, .. }, Some(result)) = (operation, result) {
                    self.load(*address, function[*result].representation);
                } else {
                    operation.for_each_operand(|value| self.use_whole(value, label, &loops));
                }
            }
            let transfer = &continuation.transfer;
            transfer.for_each_operand(|value| match transfer {
                Transfer::Jump { .. } => {}
                _ if optional::only_tests(transfer) => {}
                // This will fold.
                Transfer::Switch { .. }
                    if self.member(value).is_some_and(|it| !self.of(it).is_optional) => {}
                _ => self.use_whole(value, label, &loops),
            });
        }
    }

    /// Code that never runs may load a field that the record lacks, and then needs something to load from.
    fn load(&mut self, address: Address, held: Representation) {
        if let Some(web) = self.member(address.base).map(|member| self.of(member)) {
            let lacks_it = |blueprint: &Blueprint| blueprint.position(address, held).is_none();
            web.is_needed_whole |=
                web.is_optional && web.blueprint.as_deref().is_some_and(lacks_it);
        }
    }

    fn use_whole(&mut self, value: Value, label: ContinuationId, loops: &Loops) {
        let Some(member) = self.member(value) else { return };
        let around = self.joins[member].and_then(|join| loops.innermost(join));
        let can_rebuild = self.may_copy && around.is_some_and(|it| !loops.contains(it, label));
        let web = self.of(member);
        web.is_needed_whole |= web.is_optional || !can_rebuild;
    }
}

fn unbox(function: &mut Function, unboxed: &[(ContinuationId, Variable, Blueprint)]) {
    let predecessors = Predecessors::new(function);
    for group in unboxed.chunk_by(|one, other| one.0 == other.0) {
        let join = group[0].0;
        let mut blueprints = group.iter().peekable();
        let old_parameters = take(&mut function[join].parameters);
        let blueprints: Vec<_> = (old_parameters.iter())
            .map(|&parameter| Some(&blueprints.next_if(|it| it.1 == parameter)?.2))
            .collect();
        for source in predecessors.of(join) {
            let mut arguments = Values::new();
            for (argument, blueprint) in
                take(function[source].arguments_mut()).into_iter().zip(&blueprints)
            {
                match blueprint {
                    None => arguments.push(argument),
                    Some(blueprint) => {
                        blueprint.take_apart(function, source, argument, &mut arguments)
                    }
                }
            }
            *function[source].arguments_mut() = arguments;
        }
        let mut statements = Vec::new();
        for (parameter, blueprint) in old_parameters.into_iter().zip(blueprints) {
            let Some(blueprint) = blueprint else {
                function[join].parameters.push(parameter);
                continue;
            };
            let Declaration { name, span, .. } = function[parameter];
            let declarations = blueprint.fields().map(|it| Declaration {
                name,
                span,
                ..Declaration::temporary(it)
            });
            let parts: Vec<_> = declarations.map(|it| function.variables.alloc(it)).collect();
            statements.push(Statement::bind(parameter, blueprint.allocate(&parts)));
            function[join].parameters.extend(parts);
        }
        function[join].statements.splice(..0, statements);
    }
}
