//! Closure conversion: makes every function independent of those around it.
//!
//! ```text
//! before                              after
//! add = closure add                   add = allocate {0: code add, 8: n}
//! scale = closure scale               call scale(x, k)
//! call scale(x)                       return add
//! return add
//!                                     function add(y) closure c:
//! function add(y) [n]: ..               n = load [c + 8]
//! function scale(y) [k]: ..           function scale(y, k): ..
//! ```
//!
//! Each strongly connected group of functions shares one flat block, so recursion needs no cycle in
//! the heap, and a function gets to its siblings by arithmetic. A group that never escapes has no
//! block at all while its free variables fit in registers: its callers pass them as arguments.
//! [`groups`] makes these decisions, once [`bundles`] has dealt with very deep nesting.
//!
//! A function loads what it needs on entry and then drops its closure, so a closure keeps nothing
//! alive for longer than it would be alive anyway. Sinking moves the loads toward their uses, but
//! never past a call.

mod bundles;
mod groups;

use std::mem::take;

use flint_ir::{Diagnostic, Pass, Report};
use hashbrown::HashMap;

use self::groups::{Groups, Strategy};
use crate::nesting::{Global, Nesting};
use crate::{
    Callee, Declaration, Function, FunctionId, Operation, Program, Representation, Statement,
    Value, Variable, parallel,
};

/// Converts closures, and lays them out.
#[derive(Clone, Copy, Debug)]
pub struct Close;

impl Pass<Program> for Close {
    fn name(&self) -> &'static str {
        "close"
    }

    fn description(&self) -> &'static str {
        "pass free variables as arguments, or lay them out in closures"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let mut nesting = Nesting::new(program);
        if bundles::bundle(program, &nesting, report) {
            nesting = Nesting::new(program);
        }
        let groups = Groups::new(program, &nesting, report)?;
        parallel::for_each(&mut program.functions, |owner, function| {
            let available = HashMap::new();
            Closer { nesting: &nesting, groups: &groups, owner, function, available }.run();
        });
        Ok(())
    }
}

/// Rewrites one function.
struct Closer<'a> {
    nesting: &'a Nesting,
    groups: &'a Groups,
    owner: FunctionId,
    function: &'a mut Function,
    /// The variable that holds each value from outside.
    available: HashMap<Global, Variable>,
}

impl Closer<'_> {
    /// Makes each free variable available under the first name that the function gives it.
    fn claim_free_variables(&mut self) {
        let mut aliases = HashMap::new();
        for free in take(&mut self.function.free) {
            let global = self.nesting.global(self.owner, free.local);
            let first = *self.available.entry(global).or_insert(free.local);
            if first != free.local {
                aliases.insert(free.local, first);
            }
        }
        if !aliases.is_empty() {
            self.function.for_each_operand_mut(|value| {
                if let Some(&first) = value.variable().and_then(|it| aliases.get(&it)) {
                    *value = first.into();
                }
            });
        }
    }

    fn run(mut self) {
        self.claim_free_variables();
        let mut statements = self.receive();
        for label in self.function.labels() {
            let mut old = take(&mut self.function[label].statements).into_iter().peekable();
            while let Some(statement) = old.next() {
                if let Operation::Closure(first) = statement.operation {
                    while old
                        .next_if(|next| matches!(next.operation, Operation::Closure(_)))
                        .is_some()
                    {}
                    let start = statements.len();
                    self.build(first, &mut statements);
                    statements[start..].iter_mut().for_each(|built| built.span = statement.span);
                } else {
                    statements.push(statement);
                }
            }
            let mut transfer = take(&mut self.function[label].transfer);
            if let Some(call) = transfer.call_mut()
                && let Callee::Known(callee) = call.callee
                && let Some(group) = self.groups.of(callee)
                && let Strategy::Arguments = group.strategy
            {
                call.closure = None;
                call.arguments.extend(group.captured.iter().map(|&(global, _)| self.value(global)));
            }
            self.function[label].transfer = transfer;
            self.function[label].statements = take(&mut statements);
        }
    }

    /// Binds the function's free variables, and gives the statements that must come first.
    fn receive(&mut self) -> Vec<Statement> {
        let Some(group) = self.groups.of(self.owner) else { return Vec::new() };
        let captured = group.captured.iter();
        let Strategy::Block(block) = &group.strategy else {
            for &(global, declaration) in captured {
                let parameter = self.declare(global, declaration);
                self.function[Function::ENTRY].parameters.push(parameter);
            }
            return Vec::new();
        };
        let closure = self.function.temporary(Representation::Traced);
        self.function.closure = Some(closure);
        let own = block.offset_of(self.owner);
        let mut statements = Vec::new();
        for &global in self.groups.needed_by(self.owner) {
            let (declaration, operation) =
                match group.captured.binary_search_by_key(&global, |c| c.0) {
                    Ok(index) => {
                        let load =
                            Operation::select(closure.into(), block.value_offset(index) - own);
                        (group.captured[index].1, load)
                    }
                    Err(_) => {
                        let sibling = self.nesting.function(global).expect("the rest are siblings");
                        let offset = block.offset_of(sibling) - own;
                        let operation = Operation::Sibling { closure: closure.into(), offset };
                        (Declaration::temporary(Representation::Traced), operation)
                    }
                };
            statements.push(Statement::bind(self.declare(global, declaration), operation));
        }
        statements
    }

    /// Allocates the blocks of the functions that are defined along with `first`.
    fn build(&mut self, first: FunctionId, statements: &mut Vec<Statement>) {
        for group in self.groups.defined_with(first) {
            let Strategy::Block(block) = &group.strategy else { continue };
            let record = block.record(group.captured.iter().map(|&(global, _)| self.value(global)));
            let variable = |global| self.nesting.local(global).1;
            let start = variable(group.members[0].1);
            statements.push(Statement::bind(start, Operation::Allocate { record, pointer_tag: 0 }));
            for &(member, global) in &group.members[1..] {
                let sibling =
                    Operation::Sibling { closure: start.into(), offset: block.offset_of(member) };
                statements.push(Statement::bind(variable(global), sibling));
            }
        }
    }

    fn declare(&mut self, global: Global, declaration: Declaration) -> Variable {
        *self.available.entry(global).or_insert_with(|| self.function.variables.alloc(declaration))
    }

    fn value(&self, global: Global) -> Value {
        match self.nesting.local(global) {
            (owner, variable) if owner == self.owner => variable.into(),
            _ => self.available[&global].into(),
        }
    }
}
