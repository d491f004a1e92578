//! How functions nest before closure conversion, and which variable each free one stands for.

use crate::{Callee, FunctionId, Operation, Program, Value, Variable, id, position};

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
    /// The number of each function's first variable.
    starts: Vec<u32>,
    globals: Vec<Global>,
    definitions: Vec<Option<Definition>>,
    defined: Vec<Option<FunctionId>>,
    /// The functions, each after its parent.
    pub outside_in: Vec<FunctionId>,
    escapes: Vec<bool>,
}

impl Nesting {
    pub fn new(program: &Program) -> Self {
        let mut starts = vec![0];
        for function in program.functions.values() {
            starts.push(starts[starts.len() - 1] + function.variables.len() as u32);
        }
        let count = starts[starts.len() - 1];
        let mut nesting = Self {
            starts,
            globals: (0..count).collect(),
            definitions: vec![None; program.functions.len()],
            defined: vec![None; count as usize],
            outside_in: Vec::new(),
            escapes: vec![false; count as usize],
        };
        for (owner, function) in program.functions.iter() {
            for free in &function.free {
                let local = nesting.starts[position(owner)] as usize + position(free.local);
                nesting.globals[local] =
                    nesting.starts[position(free.owner)] + position(free.variable) as u32;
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
                    self.definitions[position(function)] = Some(Definition { parent, closure });
                    self.defined[closure as usize] = Some(function);
                }
            }
            let mut escape = |value: Value| {
                if let Some(variable) = value.variable() {
                    let global = self.global(parent, variable);
                    self.escapes[global as usize] = true;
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
        let count = self.definitions.len();
        let children: Vec<_> = (0..count)
            .filter_map(|child| Some((position(self.definitions[child]?.parent) as u32, id(child))))
            .collect();
        let children = crate::graph::Lists::group(count, &children);
        self.outside_in = (0..count).filter(|&f| self.definitions[f].is_none()).map(id).collect();
        let mut next = 0;
        while let Some(&parent) = self.outside_in.get(next) {
            self.outside_in.extend(children.of(position(parent)));
            next += 1;
        }
    }

    /// The bound on [`Global`]s.
    pub fn count(&self) -> usize {
        self.globals.len()
    }

    pub fn global(&self, function: FunctionId, variable: Variable) -> Global {
        self.globals[self.starts[position(function)] as usize + position(variable)]
    }

    /// The function that binds a variable, and the variable there.
    pub fn local(&self, global: Global) -> (FunctionId, Variable) {
        let owner = self.starts.partition_point(|&start| start <= global) - 1;
        (id(owner), id((global - self.starts[owner]) as usize))
    }

    pub fn is_bound_in(&self, global: Global, function: FunctionId) -> bool {
        (self.starts[position(function)]..self.starts[position(function) + 1]).contains(&global)
    }

    /// Where a function is defined. `main` is nowhere, and neither is a function that is closed.
    pub fn definition(&self, function: FunctionId) -> Option<Definition> {
        self.definitions[position(function)]
    }

    /// The function whose closure a variable is bound to.
    pub fn function(&self, global: Global) -> Option<FunctionId> {
        self.defined[global as usize]
    }

    /// Whether a pointer is used other than to call it as a known function, or to load or store
    /// through it.
    pub fn escapes(&self, global: Global) -> bool {
        self.escapes[global as usize]
    }
}
