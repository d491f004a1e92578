//! Guesses at the slip behind a type error.

use flint_ir::Diagnostic;

use super::Elaborator;
use super::mismatch::Demand;
use super::overloading::describe;
use crate::syntax::ast::Label;
use crate::typed::{ExpressionId, ExpressionKind, Value};
use crate::types::{
    Class, ConstructorInfo, Datatype, DatatypeId, Definition, Primitive, Scheme, TypeFunction,
    TypeId, View,
};

const OTHER_FIELDS: &str = "to ignore the other fields, end the pattern with `...`";

impl Elaborator {
    /// Each pair is an expected type and the one that was found: of the whole phrase, and of the part
    /// of it that is to blame.
    pub(super) fn hint(
        &self,
        demand: Demand,
        whole: [TypeId; 2],
        part: [TypeId; 2],
    ) -> Option<String> {
        let ([expected, found], [wanted, actual]) = (whole, part);
        let would_do = |ty| self.types.might_unify(ty, wanted);
        if let Demand::Argument { function, following } = demand
            && let Some(help) = (self.operator_hint(function, found).map(String::from))
                .or_else(|| self.currying_hint(function, following, whole))
        {
            return Some(help);
        }
        let is_argument = matches!(demand, Demand::Argument { .. });
        let help = match (demand, self.types.view(actual)) {
            (Demand::Binding(_), _) if self.has_fewer_labels(expected, found) => OTHER_FIELDS,
            (Demand::Subject(_), _) if self.has_fewer_labels(found, expected) => OTHER_FIELDS,
            // The other hints are about expressions, and these may concern a pattern.
            (
                Demand::Subject(_)
                | Demand::Constructor(..)
                | Demand::Same(..)
                | Demand::Recursion(_),
                _,
            ) => return None,
            (_, View::Primitive(Primitive::Ref, &[contents])) if would_do(contents) => {
                "to read a `ref`, write `!` before it"
            }
            (_, View::Function(argument, result)) if would_do(result) => match is_argument
                && found == actual
            {
                _ if self.types.are_equal(argument, TypeId::UNIT) => {
                    "this function lacks its argument: write `f ()`"
                }
                true => "this function lacks an argument; to pass on its result, write `f (g x)`",
                false => "this function lacks an argument",
            },
            (_, View::Datatype(datatype, &[contents]))
                if self.is_option(datatype) && would_do(contents) =>
            {
                "this may be `NONE`: take it apart with `case`, or use `valOf`"
            }
            _ if is_argument && found != actual && self.types.are_equal(actual, TypeId::UNIT) => {
                "application binds more tightly than any operator: `f a ^ b` is `(f a) ^ b`"
            }
            _ => self.conversion_hint(wanted, actual)?,
        };
        Some(help.into())
    }

    /// Notices one of the Basis's operators in the place of another.
    fn operator_hint(&self, function: ExpressionId, operands: TypeId) -> Option<&'static str> {
        let ExpressionKind::Value(value, _) = self.tree.expressions[function].kind else {
            return None;
        };
        let &[left, right] = self.types.as_record(operands)?.1 else { return None };
        let name = match value {
            Value::Overloaded(operator) => describe(operator).0,
            Value::Equal | Value::NotEqual => "=",
            Value::Constructor(it) if it.datatype == self.types.builtin.list_datatype => "::",
            Value::Variable(variable) if self.is_built_in(self.tree.variables[variable].span) => {
                self.tree.variables[variable].name.as_str()
            }
            _ => return None,
        };
        let classes = [left, right].map(|operand| self.types.class_of(operand));
        let element = |ty| match self.types.view(ty) {
            View::Datatype(datatype, &[element])
                if datatype == self.types.builtin.list_datatype =>
            {
                Some(element)
            }
            _ => None,
        };
        let holds = |list, item| element(list).is_some_and(|own| self.types.might_unify(own, item));
        Some(match (name, self.types.view(left)) {
            ("/", _) if classes.contains(&Some(Class::INT)) => {
                "divide integers with `div`, or convert them with `real`"
            }
            ("div", _) if classes == [Some(Class::REAL); 2] => "divide reals with `/`",
            ("+", _) if classes == [Some(Class::STRING); 2] => "join strings with `^`",
            ("+" | "^" | "::", _)
                if element(left).is_some() && self.types.might_unify(left, right) =>
            {
                "join lists with `@`"
            }
            ("::" | "@", _) if holds(left, right) => {
                "to add an element at the end, write `list @ [x]`"
            }
            ("@", _) if holds(right, left) => "to add an element at the front, write `x :: list`",
            ("-", View::Function(..)) => "a negative number is written with `~`, as in `f ~1`",
            ("=", View::Primitive(Primitive::Ref, &[contents]))
                if self.types.might_unify(contents, right) =>
            {
                "to read a `ref`, write `!` before it; to assign to it, use `:=`"
            }
            (":=", _) if self.types.might_unify(left, right) && classes[0].is_some() => {
                "only a `ref` can be assigned to: declare it as `val x = ref ...`"
            }
            _ => return None,
        })
    }

    fn conversion_hint(&self, wanted: TypeId, actual: TypeId) -> Option<&'static str> {
        Some(match (self.types.class_of(wanted)?, self.types.class_of(actual)?) {
            (Class::INT, Class::REAL) | (Class::REAL, Class::INT) => {
                "integers and reals do not mix: convert with `real`, or with `floor` or `round`"
            }
            (Class::STRING, Class::INT) => "convert an integer with `Int.toString`",
            (Class::STRING, Class::REAL) => "convert a real with `Real.toString`",
            (Class::STRING, Class::CHAR) => "convert a character with `str`",
            (Class::CHAR, Class::STRING) => "a character is written `#\"a\"`",
            _ => return None,
        })
    }

    /// Says why `ty`, which messages show as `shown`, does not admit equality, or what to do.
    pub(super) fn equality_hint(&self, error: Diagnostic, ty: TypeId, shown: &str) -> Diagnostic {
        match self.types.view(ty) {
            View::Parameter { .. } => {
                error.with_help(format!("to allow only types that do, write `'{shown}`"))
            }
            View::Datatype(datatype, _) => {
                let Datatype { span, parameters, ref constructors, .. } =
                    *self.types.datatype(datatype);
                let is_obstacle = |name| {
                    let function = TypeFunction::Name(name);
                    !self.types.function_admits_equality(function)
                        && self.types.implementation(function) != Some(datatype)
                };
                let is_to_blame = |constructor: &&ConstructorInfo| {
                    constructor.argument.is_some_and(|body| {
                        let needed =
                            self.types.names_needed_for_equality(Scheme { parameters, body });
                        needed.is_none_or(|names| names.into_iter().any(is_obstacle))
                    })
                };
                match constructors.iter().find(is_to_blame) {
                    Some(ConstructorInfo { name, .. }) => self.with_user_label(
                        error,
                        span,
                        format!("what its constructor `{name}` holds cannot be compared"),
                    ),
                    None => error,
                }
            }
            _ if self.types.class_of(ty) == Some(Class::REAL) => {
                error.with_help("compare reals with `Real.==`")
            }
            _ => error,
        }
    }

    fn is_option(&self, datatype: DatatypeId) -> bool {
        let Datatype { name, span, .. } = *self.types.datatype(datatype);
        name.as_str() == "option" && self.is_built_in(span)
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
