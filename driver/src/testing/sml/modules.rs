//! Signatures, structures and functors.
//!
//! Every signature has one type `t`, with a value `witness` and a function `hash`, so that code
//! which does not know the type can still make and observe one.

use std::fmt;

use super::Writer;
use super::types::{Class, Head, Named, Type};

#[derive(Clone)]
struct Signature {
    /// How `values` mention `t`.
    ty: Type,
    values: Vec<(String, Type)>,
}

/// A structure's body, and the type that it takes for `t` unless that is its own.
struct Body {
    text: String,
    public: Option<Type>,
}

impl Writer {
    /// A signature and a structure, and perhaps a functor that is applied to one or two such.
    pub(super) fn modules(&mut self, size: usize) -> Vec<String> {
        let (name, signature) = (self.fresh("SIG"), self.signature(&[]));
        let mut declarations = vec![format!("signature {name} = {signature}")];
        let mut structures = Vec::new();
        for _ in 0..self.choose(&[1, 1, 2]) {
            let (structure, body) = (self.fresh("S"), self.body(&signature, size));
            let (ascription, ty) = match body.public {
                Some(ty) if self.random.bool() => (format!(": {name}"), ty),
                Some(ty) if self.random.bool() => (format!(":> {name} where type t = {ty}"), ty),
                _ => (format!(":> {name}"), self.abstract_type(&structure, &signature)),
            };
            declarations.push(format!("structure {structure} {ascription} = {}", body.text));
            declarations.extend(self.open(
                &structure,
                &signature,
                &[(signature.ty.clone(), ty.clone())],
                size,
            ));
            structures.push((structure, ty));
        }
        if !self.one_in(3) {
            declarations.extend(self.functor(&name, &signature, &structures, size));
        }
        declarations
    }

    fn functor(
        &mut self,
        name: &str,
        takes: &Signature,
        arguments: &[(String, Type)],
        size: usize,
    ) -> Vec<String> {
        let (functor, parameter) = (self.fresh("F"), self.fresh("X"));
        let (formal, gives, body) = self.scoped(|writer| {
            let formal = writer.abstract_type(&parameter, takes);
            for (value, ty) in &takes.values {
                let ty = ty.substitute(&[(takes.ty.clone(), formal.clone())]);
                writer.scope.bind(&format!("{parameter}.{value}"), &ty);
            }
            let gives = writer.signature(std::slice::from_ref(&formal));
            let body = writer.body(&gives, size);
            (formal, gives, body.text)
        });
        let mut declarations =
            vec![format!("functor {functor} ({parameter} : {name}) :> {gives} = {body}")];
        for (argument, actual) in arguments {
            let result = self.fresh("S");
            declarations.push(format!("structure {result} = {functor} ({argument})"));
            let own = self.abstract_type(&result, &gives);
            let types = [(gives.ty.clone(), own), (formal.clone(), actual.clone())];
            declarations.extend(self.open(&result, &gives, &types, size));
        }
        declarations
    }

    fn signature(&mut self, others: &[Type]) -> Signature {
        let class = self.choose(&[Class::Any, Class::Equality]);
        let ty = Type::variable("t".into(), class, None);
        let types = [others, std::slice::from_ref(&ty)].concat();
        let values = self.several(1, 2, |writer| {
            let mut ty = writer.type_mentioning(&types);
            if !writer.one_in(4) {
                ty = Type::function(writer.type_mentioning(&types), ty);
            }
            (writer.fresh("v"), ty)
        });
        Signature { ty, values }
    }

    fn body(&mut self, signature: &Signature, size: usize) -> Body {
        let public = (!self.one_in(3)).then(|| self.type_in(signature.ty.class()));
        self.scoped(|writer| {
            let mut lines = writer.several(0, 1, Self::definition);
            if writer.one_in(3) {
                lines.extend(writer.top_level_declarations(size / 2));
            }
            let ty = public.clone().unwrap_or_else(|| {
                lines.push(writer.datatype());
                writer.type_in(signature.ty.class())
            });
            lines.push(format!("type t = {ty}"));
            lines.push(format!("val witness : t = {}", writer.safe_expression(&ty, 2)));
            lines.push(format!("fun hash (x : t) : Word64.word = {}", writer.hashed("x", &ty)));
            for (name, specified) in &signature.values {
                let actual = specified.substitute(&[(signature.ty.clone(), ty.clone())]);
                let value = match &actual.parts[..] {
                    [parameter, result] if actual.head == Head::Function => {
                        writer.lambda(parameter, result, size / 2)
                    }
                    _ => writer.safe_expression(&actual, size / 3),
                };
                lines.push(format!("val {name} : {specified} = {value}"));
                writer.scope.bind(name, &actual);
            }
            Body { text: format!("struct\n  {}\nend", lines.join("\n  ")), public }
        })
    }

    /// Brings a structure's `t` into scope as a new type.
    fn abstract_type(&mut self, structure: &str, signature: &Signature) -> Type {
        let ty = Type::named(Named {
            name: format!("{structure}.t"),
            class: signature.ty.class(),
            hash: format!("{structure}.hash"),
            witness: Some(format!("{structure}.witness")),
        });
        self.scope.types.push(ty.clone());
        ty
    }

    /// Brings a structure's values into scope, and observes each.
    fn open(
        &mut self,
        structure: &str,
        signature: &Signature,
        types: &[(Type, Type)],
        size: usize,
    ) -> Vec<String> {
        let mut declarations = Vec::new();
        for (value, ty) in &signature.values {
            self.scope.bind(&format!("{structure}.{value}"), &ty.substitute(types));
            declarations.extend(self.calls_of_latest(size / 4));
        }
        declarations
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keyword = if self.ty.class() == Class::Equality { "eqtype" } else { "type" };
        write!(formatter, "sig {keyword} t val witness : t val hash : t -> Word64.word")?;
        self.values.iter().try_for_each(|(name, ty)| write!(formatter, " val {name} : {ty}"))?;
        formatter.write_str(" end")
    }
}
