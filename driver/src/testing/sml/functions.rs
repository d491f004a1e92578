//! Functions: anonymous, polymorphic, and recursive on a count or on a value.

use super::Writer;
use super::patterns::Cover;
use super::scope::Constructor;
use super::types::{Class, Head, Type};

impl Writer {
    pub(super) fn lambda(&mut self, parameter: &Type, result: &Type, size: usize) -> String {
        self.deferred(|writer| {
            if size > 4 && writer.one_in(4) {
                let rules = writer.rules(parameter, result, size);
                return format!("((fn {rules}) : {parameter} -> {result})");
            }
            format!("(fn {} => {})", writer.parameter(parameter), writer.expression(result, size))
        })
    }

    /// A `fun` declaration. Its last variable in scope is the function.
    pub(super) fn function(&mut self, size: usize) -> String {
        let name = self.fresh("f");
        let (generics, (clauses, ty)) = self.deferred(|writer| {
            let count = writer.choose(&[0, 0, 0, 1, 1, 2]);
            let generics: Vec<_> = (0..count).map(|_| writer.type_variable()).collect();
            let function = match writer.random.u8(..5) {
                0 | 1 => writer.counted(&name, &generics, size),
                2 => writer.structural(&name, &generics, size),
                _ => writer.plain(&name, &generics, size),
            };
            (generics, function)
        });
        let names: Vec<_> = generics.iter().map(Type::to_string).collect();
        let binder =
            if names.is_empty() { String::new() } else { format!("({}) ", names.join(", ")) };
        let ty = generics.iter().rfold(ty, |ty, generic| Type::function(generic.clone(), ty));
        self.scope.bind_generic(&name, ty, generics);
        format!("fun {binder}{clauses}")
    }

    /// A function takes a witness of each of its type variables first, so its body can make one.
    fn type_variable(&mut self) -> Type {
        let (class, stem) =
            self.choose(&[(Class::Any, "'a"), (Class::Any, "'a"), (Class::Equality, "''a")]);
        let (name, witness) = (self.fresh(stem), self.fresh("w"));
        let variable = Type::variable(name, class, Some(witness));
        self.scope.types.push(variable.clone());
        variable
    }

    fn plain(&mut self, name: &str, generics: &[Type], size: usize) -> (String, Type) {
        let parameters = self.several(1, 3, |writer| writer.type_mentioning(generics));
        let result = self.type_mentioning(generics);
        let mut covers = vec![Cover::Partial; self.choose(&[0, 0, 1, 3])];
        covers.push(Cover::Total);
        let clauses = covers.iter().map(|&cover| {
            self.scoped(|writer| {
                let patterns = parameters
                    .iter()
                    .map(|ty| format!("({} : {ty})", writer.pattern(ty, cover, 3)));
                let patterns = patterns.collect::<Vec<_>>().join(" ");
                let body = writer.expression(&result, size / covers.len());
                format!("{} {patterns} : {result} = {body}", head(name, generics))
            })
        });
        let clauses = clauses.collect::<Vec<_>>().join("\n  | ");
        (
            clauses,
            parameters.into_iter().rfold(result, |ty, parameter| Type::function(parameter, ty)),
        )
    }

    /// One function, or two that call each other, which count down.
    fn counted(&mut self, name: &str, generics: &[Type], size: usize) -> (String, Type) {
        let (state, result) = (self.type_mentioning(generics), self.type_mentioning(generics));
        let mut names = vec![name.to_owned()];
        names.extend(self.one_in(4).then(|| self.fresh("f")));
        let size = size / names.len();
        let functions = names.iter().zip(names.iter().rev()).map(|(caller, callee)| {
            self.scoped(|writer| {
                let (counter, pattern) = (writer.binder(&Type::INT), writer.parameter(&state));
                let (base, next) = (writer.expression(&result, size / 4), writer.expression(&state, size / 3));
                let call = format!("({} ({counter} - 1, {next}))", head(callee, generics));
                let step = writer.around(&call, &result, size / 3);
                let caller = head(caller, generics);
                format!("{caller} ({counter}, {pattern}) : {result} = if {counter} <= 0 then {base} else {step}")
            })
        });
        let functions = functions.collect::<Vec<_>>().join("\nand ");
        (functions, Type::function(Type::new(Head::Tuple, [Type::COUNT, state]), result))
    }

    /// A recursive call in one of the places that the optimiser tells apart.
    fn around(&mut self, call: &str, ty: &Type, size: usize) -> String {
        match self.random.u8(..6) {
            0 | 1 if ty.head == Head::List => self.fill(&format!("$ :: {call}"), &ty.parts, size),
            0 => self.fill(&format!("$; {call}"), &[Type::UNIT], size),
            1 => self.fill(&format!("if $ then {call} else $"), &[Type::BOOL, ty.clone()], size),
            2 => format!("({call} handle {})", self.rules(&Type::EXN, ty, size)),
            3 => call.into(),
            _ => format!(
                "(let val {} = {call} in {} end)",
                self.parameter(ty),
                self.expression(ty, size)
            ),
        }
    }

    /// A function with a clause for each constructor of a list or a datatype, which recurs on the
    /// fields of the same type.
    fn structural(&mut self, name: &str, generics: &[Type], size: usize) -> (String, Type) {
        let (mut subject, result) = (self.any_type(), self.type_mentioning(generics));
        let mut constructors = self.scope.constructors(&subject);
        if constructors.is_empty() {
            let element = self.type_mentioning(generics);
            subject = Type::new(Head::List, [element.clone()]);
            let cell = Some(Type::new(Head::Tuple, [element, subject.clone()]));
            let constructor = |name: &str, argument| Constructor { name: name.into(), argument };
            constructors = vec![constructor("nil", None), constructor("op ::", cell)];
        }
        let head = head(name, generics);
        let clauses = constructors.iter().map(|constructor| {
            self.scoped(|writer| {
                let outside = writer.scope.variables.len();
                let pattern = writer.constructed(constructor, Self::fields_bound);
                let mut calls = String::new();
                let fields = writer.scope.variables[outside..].to_vec();
                for field in fields {
                    if field.ty == subject {
                        calls +=
                            &format!("val {} = {head} {} ", writer.binder(&result), field.name);
                    }
                }
                let body = writer.expression(&result, size / constructors.len());
                format!("{head} ({pattern} : {subject}) : {result} = let {calls}in {body} end")
            })
        });
        (clauses.collect::<Vec<_>>().join("\n  | "), Type::function(subject, result))
    }

    fn fields_bound(&mut self, ty: &Type) -> String {
        if ty.head != Head::Tuple {
            return self.binder(ty);
        }
        format!("({})", ty.parts.iter().map(|ty| self.binder(ty)).collect::<Vec<_>>().join(", "))
    }

    fn parameter(&mut self, ty: &Type) -> String {
        format!("({} : {ty})", self.pattern(ty, Cover::Total, 2))
    }

    /// A type that often holds one of these.
    pub(super) fn type_mentioning(&mut self, types: &[Type]) -> Type {
        let Some(ty) = self.random.choice(types).cloned() else { return self.any_type() };
        match self.random.u8(..10) {
            0..3 => ty,
            3 | 4 => Type::new(
                self.choose(&[Head::List, Head::Option, Head::Ref, Head::Array, Head::Vector]),
                [ty],
            ),
            5 | 6 => Type::new(Head::Tuple, [self.type_within(1), ty]),
            7 => Type::function(ty, self.type_within(1)),
            _ => self.any_type(),
        }
    }
}

/// A function's name and its witnesses, as a clause starts and as a recursive call does.
fn head(name: &str, generics: &[Type]) -> String {
    let witness = |ty: &Type| match &ty.head {
        Head::Named(named) => Some(format!(" ({} : {ty})", named.witness.as_ref()?)),
        _ => None,
    };
    name.to_owned() + &generics.iter().filter_map(witness).collect::<String>()
}
