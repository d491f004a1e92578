//! How functions nest before closure conversion, and which variable each free one stands for.

use std::ops::Range;

use crate::graph::Lists;
use crate::{Callee, FunctionId, Operation, Program, Table, Value, Variable, id, position};

/// A variable of the whole program: a number that it shares with every free variable that stands
/// for it.
pub(crate) type Global = u32;

/// Where a nested function is defined.
#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub parent: FunctionId,
    /// The result of its [`Operation::Closure`].
    pub closure: Global,
}

pub(crate) struct Nesting {
    /// The numbers of each function's variables.
    ranges: Table<FunctionId, Range<Global>>,
    globals: Table<Global, Global>,
    definitions: Table<FunctionId, Option<Definition>>,
    defined: Table<Global, Option<FunctionId>>,
    /// The functions, each after its parent.
    pub outside_in: Vec<FunctionId>,
    escapes: Table<Global, bool>,
}

impl Nesting {
    pub fn new(program: &Program) -> Self {
        let mut count = 0;
        let ranges = program.functions.values().map(|function| {
            let start = count;
            count += function.variables.len() as Global;
            start..count
        });
        let ranges = ranges.collect();
        let mut nesting = Self {
            ranges,
            globals: (0..count).collect(),
            definitions: Table::new(&program.functions, None),
            defined: Table::filled(count as usize, None),
            outside_in: Vec::new(),
            escapes: Table::filled(count as usize, false),
        };
        for (owner, function) in program.functions.iter() {
            for free in &function.free {
                let local = nesting.number(owner, free.local);
                nesting.globals[local] = nesting.number(free.owner, free.variable);
            }
            nesting.scan(program, owner);
        }
        nesting.order();
        nesting
    }

    fn scan(&mut self, program: &Program, parent: FunctionId) {
        for continuation in program[parent].continuations.values() {
            for statement in &continuation.statements {
                if let (&Operation::Closure(function), Some(result)) =
                    (&statement.operation, statement.result)
                {
                    let closure = self.global(parent, result);
                    self.definitions[function] = Some(Definition { parent, closure });
                    self.defined[closure] = Some(function);
                }
            }
            let mut escape = |value: Value| {
                if let Some(variable) = value.variable() {
                    let global = self.global(parent, variable);
                    self.escapes[global] = true;
                }
            };
            for statement in &continuation.statements {
                match statement.operation {
                    Operation::Load { address, .. } => {
                        address.index.into_iter().for_each(&mut escape)
                    }
                    Operation::Store { value, .. } => escape(value),
                    ref operation => operation.for_each_operand(&mut escape),
                }
            }
            match continuation.transfer.call() {
                Some(call) if call.callee != Callee::Unknown => {
                    call.arguments.iter().copied().for_each(escape);
                }
                _ => continuation.transfer.for_each_operand(escape),
            }
        }
    }

    fn order(&mut self) {
        let functions = self.definitions.keys();
        let with_parent = |child| Some((self.definition(child)?.parent, child));
        let children: Vec<_> = functions.clone().filter_map(with_parent).collect();
        let children = Lists::group(self.definitions.len(), &children);
        self.outside_in = functions.filter(|&it| self.definition(it).is_none()).collect();
        let mut next = 0;
        while let Some(&parent) = self.outside_in.get(next) {
            self.outside_in.extend(children.of(parent));
            next += 1;
        }
    }

    /// The free variables of each function together with those nested in it, in increasing order.
    pub fn free_variables(&self, program: &Program) -> Table<FunctionId, Vec<Global>> {
        let mut sets = Table::new(&program.functions, Vec::new());
        for &function in self.outside_in.iter().rev() {
            let mut set = std::mem::take(&mut sets[function]);
            set.extend(program[function].free.iter().map(|free| self.global(function, free.local)));
            set.sort_unstable();
            set.dedup();
            if let Some(Definition { parent, .. }) = self.definition(function) {
                sets[parent].extend(set.iter().filter(|&&it| !self.is_bound_in(it, parent)));
            }
            sets[function] = set;
        }
        sets
    }

    /// The bound on [`Global`]s.
    pub fn count(&self) -> usize {
        self.globals.len()
    }

    pub fn global(&self, function: FunctionId, variable: Variable) -> Global {
        self.globals[self.number(function, variable)]
    }

    fn number(&self, function: FunctionId, variable: Variable) -> Global {
        self.ranges[function].start + position(variable) as Global
    }

    /// The function that binds a variable, and the variable there.
    pub fn local(&self, global: Global) -> (FunctionId, Variable) {
        let owner = id(self.ranges.values().as_slice().partition_point(|it| it.end <= global));
        (owner, id((global - self.ranges[owner].start) as usize))
    }

    pub fn is_bound_in(&self, global: Global, function: FunctionId) -> bool {
        self.ranges[function].contains(&global)
    }

    /// Where a function is defined. `main` is nowhere, and neither is a function that is closed.
    pub fn definition(&self, function: FunctionId) -> Option<Definition> {
        self.definitions[function]
    }

    /// The function whose closure a variable is bound to.
    pub fn function(&self, global: Global) -> Option<FunctionId> {
        self.defined[global]
    }

    /// Whether a pointer is used other than to call it as a known function, or to load or store
    /// through it.
    pub fn escapes(&self, global: Global) -> bool {
        self.escapes[global]
    }
}
