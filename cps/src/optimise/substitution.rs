//! Replacing variables by values.

use crate::{Function, Table, Value, Variable};

/// The value that replaces each variable. A replacement may itself be replaced later.
pub(super) struct Substitution {
    values: Table<Variable, Option<Value>>,
    is_empty: bool,
}

impl Substitution {
    pub fn new(function: &Function) -> Self {
        Self { values: Table::new(&function.variables, None), is_empty: true }
    }

    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    pub fn replaces(&self, variable: Variable) -> bool {
        self.get(variable.into()).is_some()
    }

    /// The binding of `value` must dominate that of `variable`.
    pub fn insert(&mut self, variable: Variable, value: Value) {
        let value = self.resolve(value);
        // In a loop that has just been cut off, a variable can be defined by itself alone.
        if value != variable.into() {
            self.values[variable] = Some(value);
            self.is_empty = false;
        }
    }

    pub fn resolve(&mut self, mut value: Value) -> Value {
        let mut end = value;
        while let Some(next) = self.get(end) {
            end = next;
        }
        while let (Value::Variable(variable), Some(next)) = (value, self.get(value)) {
            self.values[variable] = Some(end);
            value = next;
        }
        end
    }

    pub fn apply(&mut self, value: &mut Value) {
        if self.get(*value).is_some() {
            *value = self.resolve(*value);
        }
    }

    /// A variable that was declared after the substitution was made is never replaced.
    fn get(&self, value: Value) -> Option<Value> {
        *self.values.get(value.variable()?)?
    }
}
