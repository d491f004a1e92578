//! Declarations. Each adds what it declares to the scope.

use super::Writer;
use super::patterns::Cover;
use super::scope::Constructor;
use super::types::{Class, Head, Named, Type};

/// The size of a top-level declaration.
const SIZE: usize = 18;

impl Writer {
    pub(super) fn program(&mut self, parts: usize) -> Vec<String> {
        let mut declarations = Vec::new();
        for _ in 0..self.random.usize(1..=parts) {
            declarations.extend(self.several(0, 1, Self::definition));
            if self.one_in(10) {
                declarations.extend(self.modules(SIZE));
            } else {
                declarations.extend(self.top_level_declarations(SIZE));
            }
        }
        declarations.extend(self.observations_of_cells());
        declarations
    }

    /// Declarations that observe what has been stored, to end a program with.
    pub(super) fn observations_of_cells(&mut self) -> Vec<String> {
        let mut declarations = Vec::new();
        for variable in self.scope.variables.clone() {
            if matches!(variable.ty.head, Head::Ref | Head::Array) {
                declarations.push(self.top_level_observation(&variable.name, &variable.ty));
            }
        }
        declarations
    }

    /// A declaration that raises nothing, and then some that observe it.
    pub(super) fn top_level_declarations(&mut self, size: usize) -> Vec<String> {
        match self.random.u8(..10) {
            0..2 => vec![format!(
                "val () = {} handle exn => caught exn",
                self.expression(&Type::UNIT, size)
            )],
            2..5 => {
                let ty = self.any_type();
                let (value, name) = (self.safe_expression(&ty, size), self.binder(&ty));
                vec![format!("val {name} : {ty} = {value}"), self.top_level_observation(&name, &ty)]
            }
            _ => {
                let mut declarations = vec![self.function(size)];
                declarations.extend(self.calls_of_latest(size / 3));
                declarations
            }
        }
    }

    /// Observes what the latest variable gives, once or at several instances.
    pub(super) fn calls_of_latest(&mut self, size: usize) -> Vec<String> {
        let function = self.scope.variables.last().expect("a variable was just bound").clone();
        self.several(1, 2, |writer| {
            let (call, ty) = writer.use_fully(&function, size);
            writer.top_level_observation(&call, &ty)
        })
    }

    pub(super) fn safe_expression(&mut self, ty: &Type, size: usize) -> String {
        let (value, fallback) = (self.expression(ty, size), self.inert_leaf(ty));
        format!("({value} handle exn => (caught exn; {fallback}))")
    }

    pub(super) fn local_declaration(&mut self, size: usize) -> String {
        match self.random.u8(..20) {
            0..4 => self.definition(),
            4..8 => {
                let declaration = self.function(size);
                let function = self.scope.variables.last().expect("the function is bound").clone();
                let (call, ty) = self.use_fully(&function, size / 2);
                let result = self.binder(&ty);
                format!(
                    "{declaration} val {result} = {call} val () = see {}",
                    self.hashed(&result, &ty)
                )
            }
            _ => {
                let (value, ty) = self.subject(size);
                let cover = if self.one_in(16) { Cover::Partial } else { Cover::Total };
                format!("val {} : {ty} = {value}", self.pattern(&ty, cover, 2))
            }
        }
    }

    /// A declaration that computes nothing much, and is there for others to use.
    pub(super) fn definition(&mut self) -> String {
        match self.random.u8(..7) {
            0..3 => self.datatype(),
            3 => self.exception_declaration(),
            _ => self.cell(),
        }
    }

    /// A ref or an array, for statements to assign to.
    fn cell(&mut self) -> String {
        let mut element = self.type_within(1);
        let mut head = self.choose(&[Head::Ref, Head::Ref, Head::Array]);
        if self.dialect.continuations && self.one_in(3) {
            (head, element) = (Head::Ref, Type::new(Head::Label, [element]));
        }
        let ty = Type::new(head, [element]);
        let value = self.inertly(|writer| writer.construction(&ty, 0));
        format!("val {} = {value}", self.binder(&ty))
    }

    fn exception_declaration(&mut self) -> String {
        let (name, argument) = (self.fresh("E"), (!self.one_in(3)).then(|| self.type_within(1)));
        let exception = Constructor { name, argument };
        let text = format!("exception {}", describe(&exception));
        self.scope.exceptions.push(exception);
        text
    }

    /// A datatype, and the function that hashes it.
    pub(super) fn datatype(&mut self) -> String {
        let (name, class) = (self.fresh("t"), self.choose(&[Class::Any, Class::Equality]));
        let parameter = self.one_in(3).then(|| {
            let (name, hash) = (self.fresh("'p"), "hashParameter".into());
            Type::named(Named { name, class, hash, witness: None })
        });
        let named = Named { hash: format!("hash_{name}"), name, class, witness: None };
        let ty = Type { parts: parameter.into_iter().collect(), ..Type::named(named) };
        let count = self.choose(&[1, 2, 2, 3, 3, 4, 6]);
        let constructors: Vec<_> =
            (0..count).map(|index| self.constructor(&ty, index > 0)).collect();
        let descriptions: Vec<_> = constructors.iter().map(describe).collect();
        self.scope.declare_datatype(&ty, constructors);
        format!("datatype {ty} = {}\n{}", descriptions.join(" | "), self.datatype_hash(&ty))
    }

    fn constructor(&mut self, datatype: &Type, may_recur: bool) -> Constructor {
        let mut recursions = if may_recur { 2 } else { 0 };
        let mut parts = self.several(0, 3, |writer| match writer.random.u8(..8) {
            0..3 if recursions > 0 => {
                recursions -= 1;
                let head = writer.choose(&[None, None, None, Some(Head::List), Some(Head::Option)]);
                head.map_or(datatype.clone(), |head| Type::new(head, [datatype.clone()]))
            }
            0..5 if !datatype.parts.is_empty() => datatype.parts[0].clone(),
            _ => writer.type_in(datatype.class()),
        });
        let argument =
            if parts.len() < 2 { parts.pop() } else { Some(Type::new(Head::Tuple, parts)) };
        Constructor { name: self.fresh("C"), argument }
    }
}

fn describe(Constructor { name, argument }: &Constructor) -> String {
    argument.as_ref().map_or(name.clone(), |ty| format!("{name} of {ty}"))
}
