//! Patterns (Definition, rules 32 to 43).

use flint_ir::{Diagnostic, Name, Span};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Namespace, Status, ValueEntry};
use super::lookup::Reference;
use super::mismatch::Demand;
use super::naming::with_suggestion;
use crate::journal::{Journal, JournalMap};
use crate::syntax::ast::{self, Identifier, Label};
use crate::syntax::fixity::{self, Resolved};
use crate::typed::{
    Exception, ExceptionId, Pattern, PatternId, PatternKind, Value, Variable, VariableId,
};
use crate::types::{Constructor, DatatypeId, Primitive, Scheme, TypeId, TypeList};

/// The variables of a pattern, or of all the parameters of a clause.
#[derive(Default)]
pub(super) struct PatternVariables {
    /// In source order. Of an or-pattern, only one alternative's are here.
    pub bound: Vec<VariableId>,
    /// Every variable met, and whether it is in `bound`.
    by_name: HashMap<Name, (VariableId, bool)>,
    /// In `val rec`, an identifier is a variable even if a constructor has its name (rule 26).
    pub rebinds_constructors: bool,
}

/// What the match warnings are told about constructors, in code that will not be lowered.
///
/// There a constructor may come from a specification. Two specifications of one datatype can list
/// its constructors in different orders, and one specification of an exception can stand for the
/// different exceptions of two structures.
#[derive(Default)]
pub(super) struct StandIns {
    /// The first datatype met with each set of constructors, and its constructors in that order.
    by_constructors: JournalMap<Vec<(Name, bool)>, Vec<Constructor>>,
    constructors: JournalMap<DatatypeId, Vec<Constructor>>,
    exceptions: JournalMap<(ExceptionId, Vec<Name>), ExceptionId>,
}

impl StandIns {
    pub(super) fn journals(&mut self) -> [&mut dyn Journal; 3] {
        [&mut self.by_constructors, &mut self.constructors, &mut self.exceptions]
    }
}

impl Elaborator {
    pub(super) fn pattern(
        &mut self,
        pattern: &ast::Pattern,
        variables: &mut PatternVariables,
    ) -> PatternId {
        use ast::PatternKind as Syntax;
        let span = pattern.span;
        let (kind, ty) = match &pattern.kind {
            // Rule 32.
            Syntax::Wildcard => (PatternKind::Wildcard, self.types.unknown()),
            // Rule 33.
            Syntax::Literal(literal) => return self.literal_pattern(literal, span),
            Syntax::Path(path) => return self.identifier_pattern(path.into(), variables),
            &Syntax::Bare(name) => {
                return self.identifier_pattern(Identifier { name, span }.into(), variables);
            }
            Syntax::Flat(items) => match fixity::resolve(items, &|name| self.fixity(name)) {
                Ok(resolved) => return self.resolved_pattern(&resolved, variables),
                Err(error) => {
                    self.report(error);
                    self.open_error_structure();
                    (PatternKind::Wildcard, TypeId::ERROR)
                }
            },
            // Rules 36, 38 and 39.
            Syntax::Record { fields, flexible } => {
                let field = |field: &ast::Field<_>| {
                    let value = self.pattern(&field.value, variables);
                    self.record_label(field.label, field.label_span, self.tree.patterns[value].ty);
                    (field.label, value)
                };
                let fields: Box<[_]> = fields.iter().map(field).collect();
                let types =
                    fields.iter().map(|&(label, field)| (label, self.tree.patterns[field].ty));
                let ty = match flexible {
                    true => self.types.flexible(types.collect(), span),
                    false => self.types.record(types.collect()),
                };
                (PatternKind::Record(fields), ty)
            }
            Syntax::Tuple(components) => {
                let components: SmallVec<[_; 8]> =
                    components.iter().map(|component| self.pattern(component, variables)).collect();
                return self.tuple_pattern(&components, span);
            }
            Syntax::List(elements) => {
                let (elements, element) = self.element_patterns(elements, variables);
                (PatternKind::List(elements), self.types.list_of(element))
            }
            Syntax::Vector(elements) => {
                let (elements, element) = self.element_patterns(elements, variables);
                (PatternKind::Vector(elements), self.types.primitive(Primitive::Vector, &[element]))
            }
            // Rule 42.
            Syntax::Typed(inner, annotation) => {
                let inner = self.pattern(inner, variables);
                self.annotate_pattern(inner, annotation);
                return inner;
            }
            // Rule 43.
            Syntax::Layered { variable, ty, pattern } => {
                if !variables.rebinds_constructors && self.find_constructor(variable.name).is_some()
                {
                    let name = variable.name;
                    self.error(
                        variable.span,
                        format!("`{name}` is a constructor, so `as` cannot bind it"),
                    );
                }
                let (variable, inner) =
                    (self.variable(*variable, variables), self.pattern(pattern, variables));
                if let Some(annotation) = ty {
                    self.annotate_pattern(inner, annotation);
                }
                let Variable { ty, span: origin, .. } = self.tree.variables[variable];
                self.require_pattern(inner, ty, Demand::Same("these alternatives", origin));
                (PatternKind::Layered(variable, inner), ty)
            }
            Syntax::Or(alternatives) => self.alternatives(alternatives, variables),
        };
        self.tree.patterns.alloc(Pattern { kind, ty, span })
    }

    pub(super) fn resolved_pattern(
        &mut self,
        resolved: &Resolved<'_, ast::Pattern>,
        variables: &mut PatternVariables,
    ) -> PatternId {
        let span = resolved.span();
        let mut pair = |elaborator: &mut Self, parts: &[Resolved<'_, _>; 2]| {
            let parts = parts.each_ref().map(|part| elaborator.resolved_pattern(part, variables));
            elaborator.tuple_pattern(&parts, span)
        };
        match resolved {
            Resolved::Atom(pattern) => self.pattern(pattern, variables),
            &Resolved::Identifier(name) => self.identifier_pattern(name.into(), variables),
            Resolved::Pair(parts, _) => pair(self, parts),
            Resolved::Infix(operator, operands, _) => {
                let argument = pair(self, operands);
                self.constructed_pattern((*operator).into(), Some(argument), span)
            }
            Resolved::Apply(parts, _) => {
                let argument = self.resolved_pattern(&parts[1], variables);
                match &parts[0] {
                    &Resolved::Identifier(name) => {
                        self.constructed_pattern(name.into(), Some(argument), span)
                    }
                    Resolved::Atom(ast::Pattern { kind: ast::PatternKind::Path(path), .. }) => {
                        self.constructed_pattern(path.into(), Some(argument), span)
                    }
                    other => {
                        let mut error = Diagnostic::error(
                            other.span(),
                            "only a constructor can be applied in a pattern",
                        );
                        if let Resolved::Apply(..) = other {
                            error = error.with_note(
                                "a constructor takes one argument, which may be a tuple",
                            );
                        }
                        self.report(error);
                        self.open_error_structure();
                        self.error_pattern(Some(argument), span)
                    }
                }
            }
        }
    }

    /// Brings a pattern's variables into scope, each generalised over `parameters`.
    pub(super) fn bind_variables(&mut self, variables: &PatternVariables, parameters: TypeList) {
        for &variable in &variables.bound {
            let (name, entry) = self.variable_entry(variable, parameters);
            self.bind_parameter(name, Binding::Value(entry));
        }
    }

    pub(super) fn variable_entry(
        &self,
        variable: VariableId,
        parameters: TypeList,
    ) -> (Name, ValueEntry) {
        let Variable { name, span, ty, .. } = self.tree.variables[variable];
        let (scheme, identity) =
            (Scheme { parameters, body: ty }, Value::Variable(variable).into());
        (name, ValueEntry { scheme, status: Status::Variable, identity, span })
    }

    /// Rules 34 and 35.
    fn identifier_pattern(
        &mut self,
        reference: Reference<'_>,
        variables: &mut PatternVariables,
    ) -> PatternId {
        let Reference { qualifiers, name, span } = reference;
        if !qualifiers.is_empty()
            || (!variables.rebinds_constructors && self.find_constructor(name).is_some())
        {
            return self.constructed_pattern(reference, None, span);
        }
        if self.may_be_lost(name) && name.as_str().starts_with(char::is_uppercase) {
            self.flaws.push(span);
        }
        let variable = self.variable(Identifier { name, span }, variables);
        let ty = self.tree.variables[variable].ty;
        self.tree.patterns.alloc(Pattern { kind: PatternKind::Variable(variable), ty, span })
    }

    fn variable(&mut self, identifier: Identifier, variables: &mut PatternVariables) -> VariableId {
        let Identifier { name, span } = identifier;
        self.require_bindable(identifier, Status::Variable);
        let variable = match variables.by_name.get(&name) {
            Some(&(earlier, false)) => {
                self.record_repetition(span, earlier);
                earlier
            }
            earlier => {
                let ty = self.types.unknown();
                let variable = self.tree.variables.alloc(Variable::new(name, span, ty));
                if let Some(&(earlier, _)) = earlier {
                    let first = self.tree.variables[earlier].span;
                    // The name may be that of a constructor which an earlier error has hidden.
                    if !self.may_be_lost(name) {
                        self.report_repetition("variable", name, span, first);
                    }
                    return variable;
                }
                variable
            }
        };
        variables.by_name.insert(name, (variable, true));
        variables.bound.push(variable);
        variable
    }

    /// Rules 35 and 41.
    fn constructed_pattern(
        &mut self,
        reference: Reference<'_>,
        argument: Option<PatternId>,
        span: Span,
    ) -> PatternId {
        let Some(entry) = self.look_up_constructor(reference) else {
            return self.error_pattern(argument, span);
        };
        let (instance, _) = self.types.instantiate(entry.scheme);
        self.record_instance(reference.span, instance);
        let ty = match (self.types.as_function(instance), argument) {
            (Some((parameter, result)), Some(argument)) => {
                self.require_pattern(
                    argument,
                    parameter,
                    Demand::Constructor(reference.span, entry.span),
                );
                result
            }
            (None, None) => instance,
            (function, _) => {
                let fault =
                    if function.is_some() { "needs an argument" } else { "takes no argument" };
                if !self.types.is_error(instance) {
                    let mut error =
                        Diagnostic::error(span, format!("the constructor `{reference}` {fault}"));
                    if function.is_some() {
                        error = error.with_help(format!("write `({reference} _)` to match any"));
                    }
                    self.report(error);
                }
                return self.error_pattern(argument, span);
            }
        };
        let kind = match (entry.identity.value, argument) {
            (Value::Constructor(constructor), _) => {
                PatternKind::Constructor(self.constructor_stand_in(constructor), argument)
            }
            (Value::Exception(exception), _) => {
                PatternKind::Exception(self.exception_stand_in(exception, reference), argument)
            }
            (Value::Ref, Some(argument)) => PatternKind::Ref(argument),
            // The constructor did not match its specification.
            _ => {
                self.flaws.push(span);
                PatternKind::Wildcard
            }
        };
        self.tree.patterns.alloc(Pattern { kind, ty, span })
    }

    fn look_up_constructor(&mut self, reference: Reference<'_>) -> Option<ValueEntry> {
        let Reference { qualifiers, name, span } = reference;
        if !qualifiers.is_empty() {
            let entry = self.look_up_value(reference)?;
            if entry.status != Status::Variable {
                return Some(entry);
            }
        } else if self.is_constructor(name) {
            return self.look_up_value(reference);
        } else {
            self.record_unbound(Identifier { name, span });
            if self.may_be_lost(name) {
                return None;
            }
        }
        let mut error = Diagnostic::error(span, format!("`{reference}` is not a constructor"));
        let mut candidates = self.names_in_scope(Namespace::Value);
        candidates.retain(|&name| qualifiers.is_empty() && self.is_constructor(name));
        if self.line_before(span).trim_ascii() == b"val"
            && name.as_str().starts_with(char::is_lowercase)
        {
            error = error.with_help("a function with parameters is declared with `fun`");
        } else if let Some(near) = name.nearest(candidates) {
            error = with_suggestion(error, span, name, near);
        }
        self.report(error);
        None
    }

    fn error_pattern(&mut self, argument: Option<PatternId>, span: Span) -> PatternId {
        self.flaws.push(span);
        if let Some(argument) = argument {
            self.types.poison(self.tree.patterns[argument].ty);
        }
        self.tree.patterns.alloc(Pattern { kind: PatternKind::Wildcard, ty: TypeId::ERROR, span })
    }

    fn annotate_pattern(&mut self, pattern: PatternId, annotation: &ast::Type) {
        let expected = self.ty(annotation);
        self.require_pattern(pattern, expected, Demand::Annotation(annotation.span));
        self.tree.patterns[pattern].ty = expected;
    }

    fn tuple_pattern(&mut self, components: &[PatternId], span: Span) -> PatternId {
        let types: SmallVec<[_; 8]> =
            components.iter().map(|&part| self.tree.patterns[part].ty).collect();
        let fields = (1..).map(Label::Number).zip(components.iter().copied()).collect();
        let ty = self.types.tuple(&types);
        self.tree.patterns.alloc(Pattern { kind: PatternKind::Record(fields), ty, span })
    }

    fn element_patterns(
        &mut self,
        elements: &[ast::Pattern],
        variables: &mut PatternVariables,
    ) -> (Box<[PatternId]>, TypeId) {
        let elements: Box<[_]> =
            elements.iter().map(|element| self.pattern(element, variables)).collect();
        let ty = self.common_pattern_type(&elements, "these elements");
        (elements, ty)
    }

    fn common_pattern_type(&mut self, patterns: &[PatternId], phrases: &'static str) -> TypeId {
        let Some((&first, others)) = patterns.split_first() else { return self.types.unknown() };
        let Pattern { ty, span, .. } = self.tree.patterns[first];
        for &other in others {
            self.require_pattern(other, ty, Demand::Same(phrases, span));
        }
        ty
    }

    /// An or-pattern of Successor ML. Each alternative reuses the variables of those before it.
    fn alternatives(
        &mut self,
        alternatives: &[ast::Pattern],
        variables: &mut PatternVariables,
    ) -> (PatternKind, TypeId) {
        let start = variables.bound.len();
        let (mut patterns, mut sets) = (Vec::new(), Vec::new());
        for alternative in alternatives {
            patterns.push(self.pattern(alternative, variables));
            let mut own = variables.bound.split_off(start);
            for &variable in &own {
                variables.by_name.insert(self.tree.variables[variable].name, (variable, false));
            }
            own.sort_unstable();
            sets.push(own);
        }
        let mut all = sets.concat();
        all.sort_unstable();
        all.dedup();
        for (own, alternative) in sets.iter().zip(alternatives) {
            if let Some(&missing) = all.iter().find(|variable| own.binary_search(variable).is_err())
            {
                let Variable { name, span, .. } = self.tree.variables[missing];
                let message = format!("this alternative does not bind `{name}`");
                self.report(
                    Diagnostic::error(alternative.span, message)
                        .with_label(span, "but this one does"),
                );
            }
        }
        for variable in all {
            variables.by_name.insert(self.tree.variables[variable].name, (variable, true));
            variables.bound.push(variable);
        }
        let ty = self.common_pattern_type(&patterns, "these alternatives");
        (PatternKind::Or(patterns.into()), ty)
    }

    fn constructor_stand_in(&mut self, constructor: Constructor) -> Constructor {
        if self.is_emitting() {
            return constructor;
        }
        let Constructor { datatype, index } = constructor;
        let stand_ins = self.stand_ins.constructors.get_or_insert_with(datatype, || {
            let own = &self.types.datatype(datatype).constructors;
            let key =
                |index: u32| (own[index as usize].name, own[index as usize].argument.is_some());
            let mut order: Vec<_> = (0..own.len() as u32).collect();
            order.sort_by_key(|&index| key(index));
            let keys = order.iter().map(|&index| key(index)).collect();
            let sorted = || order.iter().map(|&index| Constructor { datatype, index }).collect();
            let first = self.stand_ins.by_constructors.get_or_insert_with(keys, sorted);
            let mut stand_ins = first.clone();
            for (&index, &stand_in) in order.iter().zip(first) {
                stand_ins[index as usize] = stand_in;
            }
            stand_ins
        });
        stand_ins[index as usize]
    }

    fn exception_stand_in(
        &mut self,
        exception: ExceptionId,
        reference: Reference<'_>,
    ) -> ExceptionId {
        if self.is_emitting() || reference.qualifiers.is_empty() {
            return exception;
        }
        let key = (exception, reference.qualifiers.to_vec());
        *self.stand_ins.exceptions.get_or_insert_with(key, || {
            let copy = Exception { ..self.tree.exceptions[exception] };
            self.tree.exceptions.alloc(copy)
        })
    }
}
