//! Requires phrases to have types, and explains it when they do not.
//!
//! A message points at the smallest phrase that is to blame, marks the place that set the expected
//! type, and shows both types with the differing parts underlined.

use flint_ir::{Diagnostic, Name, Span};

use super::Elaborator;
use super::expression::Common;
use super::overloading::describe;
use crate::syntax::ast::{Identifier, Label};
use crate::typed::{ExpressionId, ExpressionKind, Pattern, PatternId, StrayRule, Value};
use crate::types::{Class, Conflict, Primitive, TypeId, View};

/// An abbreviation that stands for no more characters than this is explained where it is named.
const SHORT_EXPANSION: usize = 30;

/// Why a phrase must have a certain type.
#[derive(Clone, Copy)]
pub(super) enum Demand {
    /// The language fixes the type of a phrase in this role.
    Fixed(&'static str),
    /// These phrases must agree, and the first is at this span.
    Same(&'static str, Span),
    Annotation(Span),
    /// It is the argument of this function, and this many more follow it.
    Argument {
        function: ExpressionId,
        following: usize,
    },
    /// It is part of a rule that seems meant for an outer match.
    Stray(StrayRule),
    /// It is the argument of a constructor in a pattern: the use, and the declaration.
    Constructor(Span, Span),
    /// It is a pattern for the subject of a `case`.
    Subject(Span),
    /// It is bound to this pattern.
    Binding(Span),
    /// It is part of this function, whose recursive uses came first.
    Recursion(Identifier),
}

impl Elaborator {
    /// Says whether the expression has the type, or can be given it.
    pub(super) fn require(
        &mut self,
        expression: ExpressionId,
        expected: TypeId,
        demand: Demand,
    ) -> bool {
        let found = self.type_of(expression);
        self.record_expectation(expression, expected, demand);
        let Err(conflict) = self.types.unify(expected, found) else { return true };
        self.report_about(&[expected, found], |elaborator| {
            let (culprit, wanted) = elaborator.blame(expression, expected, conflict);
            let Common { ty, origin } = elaborator.common(culprit);
            elaborator.mismatch((origin, wanted, ty), (expected, found), conflict, demand)
        });
        false
    }

    pub(super) fn require_pattern(
        &mut self,
        pattern: PatternId,
        expected: TypeId,
        demand: Demand,
    ) -> bool {
        let Pattern { ty, span, .. } = self.tree.patterns[pattern];
        self.record_pattern_expectation(pattern, expected);
        let fits = self.require_type(span, ty, expected, demand);
        // Patterns that agree with an unknown type need not agree with each other.
        if !fits || (self.error_count > 0 && self.types.have_error(&[ty, expected])) {
            self.flaws.push(span);
        }
        fits
    }

    pub(super) fn require_type(
        &mut self,
        span: Span,
        found: TypeId,
        expected: TypeId,
        demand: Demand,
    ) -> bool {
        let Err(conflict) = self.types.unify(expected, found) else { return true };
        self.report_about(&[expected, found], |elaborator| {
            elaborator.mismatch((span, expected, found), (expected, found), conflict, demand)
        });
        false
    }

    pub(super) fn not_function(
        &mut self,
        function: ExpressionId,
        argument: ExpressionId,
        wanted: TypeId,
        conflict: Conflict,
    ) -> Diagnostic {
        let Common { ty, origin } = self.common(function);
        let is_bracketed = matches!(self.tree.expressions[argument].kind, ExpressionKind::List(_));
        let argument = self.common(argument).origin;
        let shown = self.printer(&[ty]).show(ty);
        let error = match (conflict, &self.tree.expressions[function].kind) {
            (Conflict::Mismatch, ExpressionKind::Apply(..)) => {
                Diagnostic::error(argument, "this function is given too many arguments")
                    .with_label(argument, "this is one too many")
                    .with_label(origin, format!("this already has type `{shown}`"))
            }
            (Conflict::Mismatch, _) => {
                Diagnostic::error(origin, "this is not a function, but it is given an argument")
                    .with_label(origin, format!("this has type `{shown}`"))
                    .with_label(argument, "this is taken as its argument")
            }
            _ => {
                let error = Diagnostic::error(origin, "this cannot be applied to its argument");
                self.explain(error, conflict, ("expected", wanted), ("found", ty))
            }
        };
        let help = "a new line does not end an expression: in a body write `(a; b)`, and between \
                    declarations write `val () = b`";
        let starts_line = self.line_before(argument).trim_ascii().is_empty();
        match (self.types.view(ty), is_bracketed) {
            _ if starts_line => error.with_help(help),
            (View::Primitive(Primitive::Array, _), true) => {
                error.with_help("take an element with `Array.sub (a, i)`")
            }
            (View::Primitive(Primitive::Vector, _), true) => {
                error.with_help("take an element with `String.sub (s, i)` or `Vector.sub (v, i)`")
            }
            _ => error,
        }
    }

    pub(super) fn escape_from_let(&mut self, body: ExpressionId, conflict: Conflict) -> Diagnostic {
        let Conflict::NameEscapes(name) = conflict else {
            unreachable!("only a type name can be younger than a `let` and outlive its declaration")
        };
        let Common { ty, origin } = self.common(body);
        let mut printer = self.printer(&[ty]);
        let (shown, local) = (printer.show(ty), printer.name(name));
        Diagnostic::error(
            origin,
            format!("the type `{local}` would escape the `let` that declares it"),
        )
        .with_label(origin, format!("the result has type `{shown}`"))
        .with_label(self.types.name(name).span, "declared here")
    }

    /// Adds two captioned types to `error`, and says what keeps them apart.
    pub(super) fn explain(
        &mut self,
        error: Diagnostic,
        conflict: Conflict,
        first: (&str, TypeId),
        second: (&str, TypeId),
    ) -> Diagnostic {
        let types = [first.1, second.1];
        let contrast = self.printer(&types).contrast(first, second);
        self.explain_conflict(error.with_note(contrast), conflict, types)
    }

    fn explain_conflict(
        &mut self,
        mut error: Diagnostic,
        conflict: Conflict,
        types: [TypeId; 2],
    ) -> Diagnostic {
        let names = self.declared_names(&types);
        let mut printer = self.printer(&types);
        // Showing the types first gives their variables the same names as elsewhere in the message.
        types.iter().for_each(|&ty| _ = printer.show(ty));
        match conflict {
            Conflict::Circular => error.with_note("a type cannot contain itself"),
            Conflict::NotEquality(part) => {
                let shown = printer.show(part);
                let error = error.with_note(format!("`{shown}` does not admit equality"));
                self.equality_hint(error, part, &shown)
            }
            Conflict::VariableEscapes(variable) => {
                let variable = printer.show(variable);
                error.with_note(format!("`{variable}` must stand for any type, but here it meets a type that is not polymorphic"))
            }
            Conflict::NameEscapes(name) => {
                let note = format!(
                    "the type `{}` would be used outside the scope of its declaration",
                    printer.name(name)
                );
                self.with_user_label(
                    error.with_note(note),
                    self.types.name(name).span,
                    "declared here",
                )
            }
            Conflict::Mismatch => {
                let shown: Vec<_> = names.iter().map(|&name| (printer.name(name), name)).collect();
                let twins = shown.iter().find_map(|(text, hidden)| {
                    let plain = text.strip_prefix("?.")?;
                    let (_, visible) = shown.iter().find(|(other, _)| other == plain)?;
                    Some((plain, [hidden, visible].map(|&name| self.types.name(name).span)))
                });
                if let Some((text, [hidden, visible])) = twins {
                    error = error.with_note(format!("two different types are called `{text}`"));
                    if hidden == visible {
                        error = self.with_user_label(
                            error,
                            hidden,
                            "each use of this makes a new type",
                        );
                    } else {
                        error = self.with_user_label(error, hidden, format!("this is `?.{text}`"));
                        error = self.with_user_label(error, visible, format!("this is `{text}`"));
                    }
                } else if let Some((text, hidden)) =
                    shown.iter().find(|(text, _)| text.starts_with('?'))
                {
                    let caption = format!("this is `{text}`, which has no name here");
                    error = self.with_user_label(error, self.types.name(*hidden).span, caption);
                }
                match self.default_type_hint(types) {
                    Some(help) => error.with_help(help),
                    None => error,
                }
            }
        }
    }

    /// Follows a mismatch into the one component of a tuple or record that has it, and to the end
    /// of a `let` or a sequence. Returns that phrase, and the type that it should have had.
    fn blame(
        &self,
        mut expression: ExpressionId,
        mut expected: TypeId,
        conflict: Conflict,
    ) -> (ExpressionId, TypeId) {
        loop {
            let wanted = self.types.as_record(expected);
            let same_labels = wanted.zip(self.types.as_record(self.type_of(expression)));
            let wanted =
                same_labels.filter(|(wanted, own)| wanted.0 == own.0).map(|(wanted, _)| wanted);
            let parts: Vec<_> = match (&self.tree.expressions[expression].kind, wanted) {
                (&ExpressionKind::Let(_, body), _) => vec![(body, expected)],
                (ExpressionKind::Sequence(parts), _) => vec![(parts[parts.len() - 1], expected)],
                _ if !matches!(conflict, Conflict::Mismatch) => Vec::new(),
                (ExpressionKind::Tuple(parts), Some((_, types))) => {
                    parts.iter().copied().zip(types.iter().copied()).collect()
                }
                (ExpressionKind::Record(fields), Some((labels, types))) => {
                    let pair = |(label, value): &(_, _)| {
                        Some((*value, types[labels.binary_search(label).ok()?]))
                    };
                    fields.iter().filter_map(pair).collect()
                }
                _ => Vec::new(),
            };
            let mut wrong = parts
                .into_iter()
                .filter(|&(part, ty)| !self.types.are_equal(self.type_of(part), ty));
            match (wrong.next(), wrong.next()) {
                (Some(part), None) => (expression, expected) = part,
                _ => return (expression, expected),
            }
        }
    }

    /// `part` is the phrase to blame, with the type that it should have and the one that it has.
    fn mismatch(
        &mut self,
        part: (Span, TypeId, TypeId),
        (expected, found): (TypeId, TypeId),
        conflict: Conflict,
        demand: Demand,
    ) -> Diagnostic {
        let (span, wanted, actual) = part;
        if let Demand::Argument { function, .. } = demand
            && let Some(error) = self.refused_operand(span, function, [expected, found], conflict)
        {
            return error;
        }
        let mut printer = self.printer(&[expected, found]);
        let [whole, _] = [expected, found].map(|ty| printer.show(ty));
        let contrast = printer.contrast(("expected", wanted), ("found", actual));
        let (wanted, actual) = (printer.show(wanted), printer.show(actual));
        let is_short = wanted.len() + actual.len() <= 60;
        let forms = [part.1, part.2].map(|ty| printer.expansion(ty));
        let in_full = |name: &str, form: &Option<String>| match form {
            Some(form) if form.len() <= SHORT_EXPANSION => format!("`{name}` (= {form})"),
            _ => format!("`{name}`"),
        };
        let (wanted_in_full, actual_in_full) =
            (in_full(&wanted, &forms[0]), in_full(&actual, &forms[1]));
        let is_all_said = forms.iter().flatten().all(|form| form.len() <= SHORT_EXPANSION);
        let this_is = |subject: &str| match whole.len() <= 40 {
            true => format!("{subject} `{whole}`"),
            false => "the expected type comes from here".into(),
        };

        let error = |message: &str| Diagnostic::error(span, message);
        let mut error = match demand {
            Demand::Fixed(role) => error(&format!("{role} must have type `{whole}`")),
            Demand::Same(phrases, first) => error(&format!("{phrases} have different types"))
                .with_label(first, this_is("this has type")),
            Demand::Annotation(annotation) => {
                error("this does not have the type of its annotation")
                    .with_label(annotation, "expected because of this")
            }
            Demand::Stray(stray) => {
                stray.explain(error("this rule does not fit the match that it is part of"))
            }
            Demand::Argument { function, .. } => {
                self.wrong_argument(span, function, this_is("this takes"))
            }
            Demand::Constructor(name, declaration) => {
                let error = error("this constructor is given an argument of the wrong type");
                self.with_user_label(
                    error.with_label(name, this_is("this takes")),
                    declaration,
                    "declared here",
                )
            }
            Demand::Subject(subject) => {
                error("this pattern does not have the type of the value that it matches")
                    .with_label(subject, this_is("this has type"))
            }
            Demand::Binding(pattern) => {
                error("this expression does not have the type of its pattern")
                    .with_label(pattern, this_is("this has type"))
            }
            Demand::Recursion(Identifier { name, span }) => {
                error(&format!("this does not agree with a recursive use of `{name}`"))
                    .with_label(span, "a function has only one type within its own declaration")
            }
        };
        if is_short && wanted != actual {
            error = error
                .with_label(span, format!("expected {wanted_in_full}, found {actual_in_full}"));
        }
        // The label says it all if the types have no parts to compare.
        if !is_short || wanted == actual || !is_all_said || contrast.contains('^') {
            error = error.with_note(contrast);
        }
        error.help = error.help.or_else(|| self.hint(demand, [expected, found], [part.1, part.2]));
        self.explain_conflict(error, conflict, [expected, found])
    }

    /// `=` and `#label` take types that cannot be written, so their errors have words of their own.
    fn refused_operand(
        &mut self,
        span: Span,
        function: ExpressionId,
        types: [TypeId; 2],
        conflict: Conflict,
    ) -> Option<Diagnostic> {
        let record = self
            .types
            .as_record(types[1])
            .map(|(labels, fields)| (labels.to_vec(), fields.to_vec()));
        let (labels, fields) = record?;
        match (&self.tree.expressions[function].kind, conflict) {
            (
                ExpressionKind::Value(Value::Equal | Value::NotEqual, _),
                Conflict::NotEquality(_),
            ) => {
                let mut printer = self.printer(&types);
                let [_, _, operand] = [types[0], types[1], fields[0]].map(|ty| printer.show(ty));
                let error = Diagnostic::error(
                    span,
                    format!("values of type `{operand}` cannot be compared for equality"),
                );
                Some(self.explain_conflict(error, conflict, types))
            }
            (&ExpressionKind::Selector(label), _) if !labels.contains(&label) => {
                let ty = self.printer(&types).show(types[1]);
                let error = Diagnostic::error(span, format!("this has no field `{label}`"))
                    .with_label(span, format!("this has type `{ty}`"));
                let name = |label: &Label| Name::new(&label.to_string());
                Some(match name(&label).nearest(labels.iter().map(name)) {
                    Some(near) => {
                        let edit = (self.common(function).origin, format!("#{near}"));
                        let error = error.with_fix(format!("Change to `#{near}`"), vec![edit]);
                        error.with_help(format!("did you mean `#{near}`?"))
                    }
                    None => error,
                })
            }
            _ => None,
        }
    }

    fn wrong_argument(&self, span: Span, function: ExpressionId, takes: String) -> Diagnostic {
        let mut head = function;
        while let ExpressionKind::Apply(inner, _) = self.tree.expressions[head].kind {
            head = inner;
        }
        let (origin, head) = (self.common(function).origin, &self.tree.expressions[head]);
        let name = match (&head.kind, self.sources.file(head.span)) {
            (ExpressionKind::Value(..) | ExpressionKind::Selector(_), Some(file)) => {
                format!("`{}`", String::from_utf8_lossy(&file.text()[file.range(head.span)]))
            }
            _ => "this function".into(),
        };
        let error =
            Diagnostic::error(span, format!("{name} is given an argument of the wrong type"));
        match head.kind {
            ExpressionKind::Value(Value::Overloaded(operator), _) => {
                error.with_note(format!("{name} works on {}", members(describe(operator).1)))
            }
            ExpressionKind::Value(Value::Variable(variable), _) => {
                let declaration = self.tree.variables[variable].span;
                let error = error.with_label(origin, takes);
                let error = self.with_user_label(error, declaration, "declared here");
                if !self.restricted.contains_key(&variable) {
                    return error;
                }
                error
                    .with_note(format!("by the value restriction, {name} has only one type"))
                    .with_help("to make it polymorphic, declare it with `fun` and a parameter")
            }
            _ => error.with_label(origin, takes),
        }
    }
}

/// The types in `class`, in words.
fn members(class: Class) -> String {
    let all = [
        (Class::INT, "integers"),
        (Class::WORD, "words"),
        (Class::REAL, "reals"),
        (Class::CHAR, "characters"),
        (Class::STRING, "strings"),
    ];
    let names: Vec<_> =
        all.into_iter().filter(|&(basic, _)| class.contains(basic)).map(|(_, name)| name).collect();
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
