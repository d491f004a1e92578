//! What each variable of the lambda program stands for, in whichever function mentions it.

use flint_ir::{self as lambda, Atom};

use super::Converter;
use crate::{ContinuationId, Declaration, Free, FunctionId, Value, Values, Variable, Variables};

/// What a variable of the lambda program has become.
#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Unbound,
    /// A constant, or a variable of this function.
    Value(FunctionId, Value),
    /// A function that becomes a continuation.
    Label(lambda::FunctionId),
    /// The values of an abstraction. They are [sealed](Converter::seal) only where it escapes.
    Several(Box<[Meaning]>),
}

impl Converter<'_> {
    /// A continuation that binds these variables.
    pub(super) fn label(&mut self, variables: &[lambda::Variable]) -> ContinuationId {
        let parameters = self.parameters(variables);
        self.emitter.function.continuation(&parameters)
    }

    pub(super) fn parameters(&mut self, variables: &[lambda::Variable]) -> Variables {
        let declare = |&variable: &lambda::Variable| {
            let declaration = self.layouts.erase(&self.source[variable]);
            let parameter = self.emitter.function.variables.alloc(declaration);
            self.meanings[variable] = Meaning::Value(self.owner, parameter.into());
            parameter
        };
        variables.iter().map(declare).collect()
    }

    /// Gives `variable` its value, which takes the variable's name if it has none.
    pub(super) fn bind(&mut self, variable: lambda::Variable, value: Value) {
        let mut meaning = Meaning::Value(self.owner, value);
        if let Value::Variable(local) = value {
            let function = &mut self.emitter.function;
            // Locals are declared in increasing order.
            if let Ok(index) = function.free.binary_search_by_key(&local, |free| free.local) {
                let Free { owner, variable, .. } = function.free[index];
                meaning = Meaning::Value(owner, variable.into());
            } else if function[local].name.is_none() {
                let erased = self.layouts.erase(&self.source[variable]);
                function[local] = Declaration { is_length: function[local].is_length, ..erased };
            }
        }
        self.meanings[variable] = meaning;
    }

    pub(super) fn meaning(&mut self, atom: Atom) -> Meaning {
        match atom {
            Atom::Variable(variable) => self.meanings[variable].clone(),
            Atom::Constant(constant) => Meaning::Value(self.owner, self.constant(constant)),
        }
    }

    pub(super) fn values(&mut self, atoms: &[Atom]) -> Values {
        atoms.iter().map(|&atom| self.value(atom)).collect()
    }

    /// An operand of the current function.
    pub(super) fn value(&mut self, atom: Atom) -> Value {
        let meaning = self.meaning(atom);
        self.realise(meaning)
    }

    pub(super) fn realise(&mut self, meaning: Meaning) -> Value {
        match meaning {
            Meaning::Value(owner, Value::Variable(variable)) if owner != self.owner => {
                self.alias(owner, variable).into()
            }
            Meaning::Value(_, value) => value,
            Meaning::Several(parts) => {
                let parts: Values = parts.into_iter().map(|part| self.realise(part)).collect();
                self.seal(&parts)
            }
            Meaning::Label(_) => unreachable!("a contified function is only ever called"),
            Meaning::Unbound => unreachable!("a variable is bound before it is used"),
        }
    }

    /// The free variable that stands for a variable of an enclosing function.
    fn alias(&mut self, owner: FunctionId, variable: Variable) -> Variable {
        *self.aliases.entry((owner, variable)).or_insert_with(|| {
            let function = &mut self.emitter.function;
            let local = function.variables.alloc(self.functions[owner][variable]);
            function.free.push(Free { local, owner, variable });
            local
        })
    }
}
