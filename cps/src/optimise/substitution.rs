//! Replacing variables by values.

use crate::{Function, Table, Value, Variable};

/// The value that replaces each variable. A replacement may itself be replaced later.
pub struct Substitution {
    values: Table<Variable, Option<Value>>,
    is_empty: bool,
}

impl Substitution {
    /// One that replaces nothing yet.
    pub fn new(function: &Function) -> Self {
        Self { values: Table::new(&function.variables, None), is_empty: true }
    }

    /// Whether it replaces nothing.
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Whether it replaces this variable.
    pub fn replaces(&self, variable: Variable) -> bool {
        self.get(variable.into()).is_some()
    }

    /// Replaces a variable. The binding of `value` must dominate that of `variable`.
    pub fn insert(&mut self, variable: Variable, value: Value) {
        let value = self.resolve(value);
        // In a loop that has just been cut off, a variable can be defined by itself alone.
        if value != variable.into() {
            self.values[variable] = Some(value);
            self.is_empty = false;
        }
    }

    /// What a value comes to in the end.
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

    /// Changes an operand to what it comes to.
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
