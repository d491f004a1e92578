//! Printing a hash of a value of any type.

use super::Writer;
use super::types::{Head, Kind, Number, Type, fields};

impl Writer {
    /// A statement that observes something in scope.
    pub(super) fn observation(&mut self, size: usize) -> String {
        let (subject, ty) = self.subject(size);
        format!("(see {})", self.hashed(&subject, &ty))
    }

    pub(super) fn top_level_observation(&mut self, value: &str, ty: &Type) -> String {
        format!("val () = see {} handle exn => caught exn", self.hashed(value, ty))
    }

    /// A `Word64.word` that depends on the value. It calls functions, and forces streams a little.
    pub(super) fn hashed(&mut self, value: &str, ty: &Type) -> String {
        let element = |writer: &mut Self| writer.hash(&ty.parts[0]);
        let function = match &ty.head {
            Head::Bool => "hashBool".into(),
            Head::Char => return self.hashed(&format!("(ord {value})"), &Type::INT),
            Head::String => "hashString".into(),
            Head::Exn => return format!("(hashString (exnName {value}))"),
            Head::Count | Head::Number(Number::INT) => "Word64.fromInt".into(),
            Head::Number(Number { structure, kind }) => match kind {
                Kind::Int(_) => return format!("(Word64.fromInt ({structure}.toInt {value}))"),
                Kind::IntInf => "hashBig".into(),
                Kind::Word(_) => format!("{structure}.toLarge"),
                Kind::Real(_) => return format!("(hashReal ({structure}.toLarge {value}))"),
            },
            Head::Tuple | Head::Record => {
                let names: Vec<_> = ty.parts.iter().map(|_| self.fresh("h")).collect();
                let hashes = names.iter().zip(&ty.parts).map(|(name, ty)| self.hashed(name, ty));
                let sum = hashes.reduce(|sum, hash| format!("{sum} * 0w31 + {hash}"));
                let sum = sum.as_deref().unwrap_or("0w0 : Word64.word");
                return format!("(case {value} of {} => {sum})", fields(&ty.head, "=", names));
            }
            Head::Function => {
                let call = format!("({value} {})", self.inert_leaf(&ty.parts[0]));
                return self.hashed(&call, &ty.parts[1]);
            }
            Head::Ref => return self.hashed(&format!("(!{value})"), &ty.parts[0]),
            Head::List => format!("hashList {}", element(self)),
            Head::Array => format!("hashArray {}", element(self)),
            Head::Vector => format!("hashVector {}", element(self)),
            Head::Option => format!("hashOption {}", element(self)),
            Head::Stream => format!("hashStream {}", element(self)),
            Head::Label => return format!("(hashBool (isSome {value}))"),
            Head::Named(named) if ty.parts.is_empty() => named.hash.clone(),
            Head::Named(named) => format!("{} {}", named.hash, element(self)),
        };
        format!("({function} {value})")
    }

    /// The function that [`Self::hashed`] applies.
    fn hash(&mut self, ty: &Type) -> String {
        let name = self.fresh("h");
        format!("(fn {name} => {})", self.hashed(&name, ty))
    }

    /// Declares the function that [`Self::hashed`] names for a datatype.
    pub(super) fn datatype_hash(&mut self, ty: &Type) -> String {
        let hash = |ty: &Type| match &ty.head {
            Head::Named(named) => named.hash.clone(),
            _ => panic!("a datatype and its parameter have names"),
        };
        let head = [ty].into_iter().chain(&ty.parts).map(hash).collect::<Vec<_>>().join(" ");
        let constructors = self.scope.constructors(ty);
        let clauses = constructors.iter().enumerate().map(|(index, constructor)| {
            let name = &constructor.name;
            match &constructor.argument {
                Some(ty) => {
                    format!("{head} ({name} h) = mix (0w{index}, {})", self.hashed("h", ty))
                }
                None => format!("{head} {name} = 0w{index} : Word64.word"),
            }
        });
        format!("fun {}", clauses.collect::<Vec<_>>().join("\n  | "))
    }
}
