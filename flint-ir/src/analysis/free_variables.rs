//! The variables that each function takes from outside itself.

use crate::{BodyId, Function, FunctionId, Program, SideTable, Term, Variable, VariableMap};

/// The free variables of every function. The members of its own group count as free.
#[derive(Clone, Debug, Default)]
pub struct FreeVariables {
    free: SideTable<Function, Vec<Variable>>,
    /// How many functions enclose each variable's binding.
    level: VariableMap<u32>,
}

impl FreeVariables {
    /// Analyses a whole program, in time proportional to it and to the answer.
    pub fn new(program: &Program) -> Self {
        let mut analysis = Self::default();
        analysis.collect(program, program.main, 0, &mut Vec::new());
        analysis
    }

    /// The free variables of a function, in ascending order.
    pub fn of(&self, function: FunctionId) -> &[Variable] {
        &self.free[function]
    }

    fn collect(&mut self, program: &Program, body: BodyId, level: u32, free: &mut Vec<Variable>) {
        for binding in &program[body].bindings {
            binding.variables.iter().for_each(|&variable| self.level[variable] = level);
        }
        for term in program[body].terms() {
            term.for_each_operand(|atom| {
                free.extend(atom.variable().filter(|&variable| self.level[variable] < level));
            });
            if let Term::Functions(functions) = term {
                for &function in functions {
                    self.collect_function(program, function, level + 1);
                    free.extend(
                        self.free[function].iter().filter(|&&inner| self.level[inner] < level),
                    );
                }
            } else {
                program.for_each_body(term, |binders, inner| {
                    binders.iter().for_each(|&binder| self.level[binder] = level);
                    self.collect(program, inner, level, free);
                });
            }
        }
    }

    fn collect_function(&mut self, program: &Program, function: FunctionId, level: u32) {
        program[function].parameters.iter().for_each(|&parameter| self.level[parameter] = level);
        let mut free = Vec::new();
        self.collect(program, program[function].body, level, &mut free);
        free.sort_unstable();
        free.dedup();
        self.free[function] = free;
    }
}
