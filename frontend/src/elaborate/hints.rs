//! Guesses at the slip behind a type error.

use super::Elaborator;
use super::mismatch::Demand;
use crate::syntax::ast::Label;
use crate::typed::{ExpressionId, ExpressionKind, Operator, Value};
use crate::types::{Class, Definition, Primitive, TypeId, View};

const OTHER_FIELDS: &str = "to ignore the other fields, end the pattern with `...`";

impl Elaborator<'_> {
    /// Each pair is an expected type and the one that was found: of the whole phrase, and of the part
    /// of it that is to blame.
    pub(super) fn hint(
        &self,
        demand: Demand,
        whole: [TypeId; 2],
        part: [TypeId; 2],
    ) -> Option<String> {
        let ([expected, found], actual) = (whole, self.types.view(part[1]));
        let would_do = |ty| self.types.could_agree(ty, part[0]);
        let help = match (demand, actual) {
            (_, View::Primitive(Primitive::Ref, &[contents])) if would_do(contents) => {
                "to read a `ref`, write `!` before it"
            }
            (Demand::Binding(_), _) if self.has_fewer_labels(expected, found) => OTHER_FIELDS,
            (Demand::Subject(_), _) if self.has_fewer_labels(found, expected) => OTHER_FIELDS,
            (Demand::Argument { function, following }, _) => {
                match (&self.tree.expressions[function].kind, actual) {
                    (ExpressionKind::Value(Value::Overloaded(Operator::Divide), _), _)
                        if self.has_integer_operand(found) =>
                    {
                        "divide integers with `div`, or convert them with `real`"
                    }
                    (_, View::Function(_, result)) if would_do(result) => {
                        "this function lacks an argument; to pass on its result, write `f (g x)`"
                    }
                    _ if found != part[1] && self.types.are_equal(part[1], TypeId::UNIT) => {
                        "application binds more tightly than any operator: `f a ^ b` is `(f a) ^ b`"
                    }
                    _ => return self.currying_hint(function, following, whole),
                }
            }
            _ => return None,
        };
        Some(help.into())
    }

    fn has_integer_operand(&self, operands: TypeId) -> bool {
        let operands = self.types.as_record(operands).map_or(&[][..], |(_, operands)| operands);
        operands.iter().any(|&operand| self.types.class_of(operand) == Some(Class::INT))
    }

    fn has_fewer_labels(&self, pattern: TypeId, value: TypeId) -> bool {
        let records = self.types.as_record(pattern).zip(self.types.as_record(value));
        records.is_some_and(|((own, _), (all, _))| {
            let is_there =
                |label: &Label| matches!(label, Label::Name(_)) && all.binary_search(label).is_ok();
            (1..all.len()).contains(&own.len()) && own.iter().all(is_there)
        })
    }

    /// Notices a tuple given to a curried function, or the reverse.
    fn currying_hint(
        &self,
        function: ExpressionId,
        following: usize,
        [expected, found]: [TypeId; 2],
    ) -> Option<String> {
        let tuple = |ty| match self.types.as_record(ty)? {
            (labels @ [_, .., Label::Number(last)], components) => {
                (*last as usize == labels.len()).then(|| (labels.len(), components[0]))
            }
            _ => None,
        };
        let result = |&ty: &TypeId| match self.types.view(ty) {
            View::Function(_, result) => Some(result),
            _ => None,
        };
        let is_named = matches!(self.tree.expressions[function].kind, ExpressionKind::Value(..));
        let arity = std::iter::successors(Some(self.type_of(function)), result).count() - 1;
        match (tuple(expected), tuple(found)) {
            _ if !is_named => None,
            (_, Some((width, first)))
                if width + following <= arity && self.types.might_unify(expected, first) =>
            {
                Some(format!("it takes its {arity} arguments one at a time, not as a tuple"))
            }
            (Some((width, first)), _)
                if following + 1 >= width && self.types.might_unify(first, found) =>
            {
                Some(format!("it takes its {width} arguments as one tuple, in parentheses"))
            }
            _ => None,
        }
    }

    /// Programs written for MLton often assume that `int` is `Int32.int`, and `word` `Word32.word`.
    pub(super) fn default_type_hint(&self, types: [TypeId; 2]) -> Option<String> {
        let names = self.types.clashing_names(types[0], types[1])?;
        let [Definition::Primitive(one), Definition::Primitive(other)] =
            names.map(|name| self.types.name(name).definition)
        else {
            return None;
        };
        let builtin = &self.types.builtin;
        let (class, option) =
            [(one, other), (other, one)].into_iter().find_map(|(default, other)| match other {
                Primitive::Int(bits @ (32 | 64)) if default == builtin.int => {
                    Some(("int", format!("int{bits}")))
                }
                Primitive::Word(bits @ (32 | 64)) if default == builtin.word => {
                    Some(("word", format!("word{bits}")))
                }
                _ => None,
            })?;
        let default = if class == "int" { builtin.int } else { builtin.word };
        Some(format!(
            "`{class}` is `{}.{class}` here; `--default-type {option}` would make these types the same",
            default.structure()?
        ))
    }
}
