//! What a phrase may mention.

use std::collections::HashMap;
use std::rc::Rc;

use super::Writer;
use super::types::{Head, Type};

#[derive(Default)]
pub(super) struct Scope {
    pub variables: Vec<Rc<Variable>>,
    /// The named types. The parts of a datatype are its parameters.
    pub types: Vec<Type>,
    pub exceptions: Vec<Constructor>,
    /// The continuations whose `callcc` is sure not to have returned, with what each takes.
    pub escapes: Vec<(String, Type)>,
    /// The functions that any task may call, since they mention nothing mutable.
    pub shareable: Vec<String>,
    /// Every datatype so far, by its name, which is never used again.
    datatypes: HashMap<String, (Type, Vec<Constructor>)>,
}

pub(super) struct Variable {
    pub name: String,
    pub ty: Type,
    /// The type variables in `ty` that each use may choose.
    pub generics: Vec<Type>,
}

#[derive(Clone)]
pub(super) struct Constructor {
    pub name: String,
    pub argument: Option<Type>,
}

impl Scope {
    pub fn bind(&mut self, name: &str, ty: &Type) {
        let ty = if *ty == Type::COUNT { Type::INT } else { ty.clone() };
        self.bind_generic(name, ty, Vec::new());
    }

    pub fn bind_generic(&mut self, name: &str, ty: Type, generics: Vec<Type>) {
        self.variables.push(Rc::new(Variable { name: name.into(), ty, generics }));
    }

    /// The first constructor must not be recursive.
    pub fn declare_datatype(&mut self, ty: &Type, constructors: Vec<Constructor>) {
        let Head::Named(named) = &ty.head else { panic!("a datatype has a name") };
        self.datatypes.insert(named.name.clone(), (ty.clone(), constructors));
        self.types.push(ty.clone());
    }

    /// The constructors of this instance of a datatype. Any other type has none.
    pub fn constructors(&self, instance: &Type) -> Vec<Constructor> {
        let Head::Named(named) = &instance.head else { return Vec::new() };
        let Some((ty, constructors)) = self.datatypes.get(&named.name) else { return Vec::new() };
        let substitution: Vec<_> = ty.parts.iter().cloned().zip(instance.parts.clone()).collect();
        let instantiate = |Constructor { name, argument }: &Constructor| Constructor {
            name: name.clone(),
            argument: argument.as_ref().map(|ty| ty.substitute(&substitution)),
        };
        constructors.iter().map(instantiate).collect()
    }
}

impl Writer {
    /// Forgets what `write` declares.
    pub(super) fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let Scope { variables, types, exceptions, escapes, .. } = &self.scope;
        let marks = (variables.len(), types.len(), exceptions.len(), escapes.len());
        let result = write(self);
        self.scope.variables.truncate(marks.0);
        self.scope.types.truncate(marks.1);
        self.scope.exceptions.truncate(marks.2);
        self.scope.escapes.truncate(marks.3);
        result
    }

    /// As `scoped`, for the body of a function, which may run after any `callcc` has returned.
    pub(super) fn deferred<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let escapes = std::mem::take(&mut self.scope.escapes);
        let result = self.scoped(write);
        self.scope.escapes = escapes;
        result
    }

    /// A variable, and more often than not one of the last few.
    pub(super) fn recent_variable(&mut self) -> Option<Rc<Variable>> {
        let window = self.choose(&[2, 5, usize::MAX]).min(self.scope.variables.len());
        let back = self.random.usize(..window.max(1));
        self.scope.variables.iter().rev().nth(back).cloned()
    }
}
