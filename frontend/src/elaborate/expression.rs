//! Expressions and matches (Definition, rules 1 to 14).
//!
//! Derived forms are typed directly, so that messages speak of what the user wrote.

use flint_ir::{Diagnostic, Span};
use smallvec::SmallVec;

use super::Elaborator;
use super::environment::{Status, ValueEntry};
use super::lookup::Reference;
use super::mismatch::Demand;
use super::nesting::EnclosingRule;
use super::pattern::PatternVariables;
use crate::syntax::ast::{self, ExtensionKind, Identifier};
use crate::syntax::fixity::{self, Resolved};
use crate::typed::{
    Expression, ExpressionId, ExpressionKind, Foreign, Match, MatchId, Rule, Subject, Value,
};
use crate::types::{Primitive, TypeId, TypeList};

/// A type that several phrases must share, with the phrase that set it.
#[derive(Clone, Copy)]
pub(super) struct Common {
    pub ty: TypeId,
    pub origin: Span,
}

impl Elaborator {
    pub(super) fn expression(&mut self, expression: &ast::Expression) -> ExpressionId {
        use ast::ExpressionKind as Syntax;
        let span = expression.span;
        let (kind, ty) = match &expression.kind {
            // Rule 1.
            Syntax::Literal(literal) => return self.literal_expression(literal, span),
            Syntax::Path(path) => return self.identifier(path.into()),
            &Syntax::Bare(name) => return self.identifier(Identifier { name, span }.into()),
            Syntax::Flat(items) => {
                return match fixity::resolve(items, &|name| self.fixity(name)) {
                    Ok(resolved) => self.resolved_expression(&resolved, 0),
                    Err(error) => {
                        self.report(error);
                        self.guessing(|elaborator| _ = elaborator.expressions(items));
                        self.error_expression(span)
                    }
                };
            }
            Syntax::Missing => return self.error_expression(span),
            // Rules 3 and 6.
            Syntax::Record(fields) => {
                let field = |field: &ast::Field<_>| {
                    let value = self.expression(&field.value);
                    self.record_label(field.label, field.label_span, self.type_of(value));
                    (field.label, value)
                };
                let fields: Box<[_]> = fields.iter().map(field).collect();
                let types = fields.iter().map(|&(label, value)| (label, self.type_of(value)));
                let ty = self.types.record(types.collect());
                (ExpressionKind::Record(fields), ty)
            }
            Syntax::Tuple(components) => {
                let components = self.expressions(components);
                return self.tuple(components, span);
            }
            Syntax::List(elements) => {
                let (elements, element) = self.elements(elements);
                (ExpressionKind::List(elements), self.types.list_of(element))
            }
            Syntax::Vector(elements) => {
                let (elements, element) = self.elements(elements);
                (
                    ExpressionKind::Vector(elements),
                    self.types.primitive(Primitive::Vector, &[element]),
                )
            }
            &Syntax::Selector(label) => {
                let field = self.types.unknown();
                let record = self.types.flexible(vec![(label, field)], span);
                self.record_selector(label, span, field, record);
                (ExpressionKind::Selector(label), self.types.function(record, field))
            }
            Syntax::Sequence(parts) => {
                let parts = self.expressions(parts);
                let (&last, discarded) = parts.split_last().expect("a sequence has parts");
                self.note_discarded(discarded);
                (ExpressionKind::Sequence(parts), self.type_of(last))
            }
            Syntax::Let(declarations, body) => {
                let outer = std::mem::replace(&mut self.context.scope_start, span.start);
                let elaborated = self.let_expression(declarations, body);
                self.context.scope_start = outer;
                self.record_scope_after(span);
                elaborated
            }
            // Rule 9.
            Syntax::Typed(inner, annotation) => {
                let (inner, expected) = (self.expression(inner), self.ty(annotation));
                self.require(inner, expected, Demand::Annotation(annotation.span));
                self.tree.expressions[inner].ty = expected;
                return inner;
            }
            Syntax::AndAlso(left, right) => {
                let [left, right] =
                    [left, right].map(|side| self.condition(side, "an operand of `andalso`"));
                (ExpressionKind::AndAlso(left, right), self.types.bool())
            }
            Syntax::OrElse(left, right) => {
                let [left, right] =
                    [left, right].map(|side| self.condition(side, "an operand of `orelse`"));
                (ExpressionKind::OrElse(left, right), self.types.bool())
            }
            // Rule 10.
            Syntax::Handle(body, rules) => {
                let body = self.expression(body);
                let (exn, result) = (self.types.exn(), self.common(body));
                let argument = Some((exn, Demand::Fixed("a handler's pattern")));
                let (handler, ..) = self.rules(rules, span, argument, Some(result));
                self.check_match(Subject::Handler(handler), None);
                (ExpressionKind::Handle(body, handler), result.ty)
            }
            // Rule 11.
            Syntax::Raise(exception) => {
                let (exception, exn) = (self.expression(exception), self.types.exn());
                self.require(exception, exn, Demand::Fixed("the operand of `raise`"));
                (ExpressionKind::Raise(exception), self.types.unknown())
            }
            Syntax::If(condition, then, otherwise) => {
                let condition = self.condition(condition, "the condition of `if`");
                let (then, otherwise) = (self.expression(then), self.expression(otherwise));
                let Common { ty, origin } = self.common(then);
                self.require(otherwise, ty, Demand::Same("the branches of this `if`", origin));
                (ExpressionKind::If(condition, then, otherwise), ty)
            }
            Syntax::While(condition, body) => {
                let condition = self.condition(condition, "the condition of `while`");
                let body = self.expression(body);
                self.note_discarded(&[body]);
                (ExpressionKind::While(condition, body), TypeId::UNIT)
            }
            Syntax::Case(subject, rules) => {
                let subject = self.expression(subject);
                let Common { ty, origin } = self.common(subject);
                let last = rules.last().map(|rule| (&rule.body, None));
                let (rules, _, result) =
                    self.rules(rules, span, Some((ty, Demand::Subject(origin))), None);
                self.check_match(Subject::Match(rules), last);
                (ExpressionKind::Case(subject, rules), result)
            }
            // Rule 12.
            Syntax::Fn(rules) => {
                let last = rules.last().map(|rule| (&rule.body, None));
                let (rules, argument, result) = self.rules(rules, span, None, None);
                self.check_match(Subject::Match(rules), last);
                (ExpressionKind::Fn(rules), self.types.function(argument, result))
            }
            Syntax::Extension(extension) => return self.extension(extension, span),
        };
        self.add_expression(kind, ty, span)
    }

    /// Rule 2, for a value that has been looked up.
    pub(super) fn value_expression(&mut self, entry: ValueEntry, span: Span) -> ExpressionId {
        let expression = self.error_expression(span);
        self.use_value(expression, entry);
        expression
    }

    /// Makes `expression` a new instance of `entry`.
    pub(super) fn use_value(&mut self, expression: ExpressionId, entry: ValueEntry) {
        let (ty, mut arguments) = self.types.instantiate(entry.scheme);
        if let Some(instance) = entry.identity.instance {
            arguments = self.apply_instance(instance, arguments);
        }
        let value = entry.identity.value;
        let node = &mut self.tree.expressions[expression];
        (node.kind, node.ty) = (ExpressionKind::Value(value, arguments), ty);
        match value {
            Value::Variable(variable) => self.siblings.note_use(variable, expression),
            Value::Overloaded(operator) => self.note_operator(expression, operator, arguments),
            Value::Constructor(_) | Value::Exception(_) if entry.status == Status::Variable => {
                self.disguised_constructors.extend([expression]);
            }
            Value::Variants(overload) => self.note_variants(expression, overload, arguments),
            _ => {}
        }
    }

    /// Whether evaluating `expression` can have no effect (Definition, section 4.7).
    pub(super) fn is_nonexpansive(&self, expression: ExpressionId) -> bool {
        match &self.tree.expressions[expression].kind {
            ExpressionKind::Literal(_)
            | ExpressionKind::Value(..)
            | ExpressionKind::Selector(_)
            | ExpressionKind::Fn(_)
            | ExpressionKind::Primitive(_)
            | ExpressionKind::Import { .. } => true,
            ExpressionKind::Record(fields) => {
                fields.iter().all(|field| self.is_nonexpansive(field.1))
            }
            ExpressionKind::Tuple(parts)
            | ExpressionKind::List(parts)
            | ExpressionKind::Vector(parts) => parts.iter().all(|&part| self.is_nonexpansive(part)),
            &ExpressionKind::Apply(function, argument) => {
                let head = &self.tree.expressions[function].kind;
                matches!(
                    head,
                    ExpressionKind::Value(Value::Constructor(_) | Value::Exception(_), _)
                ) && !self.disguised_constructors.contains_key(&function)
                    && self.is_nonexpansive(argument)
            }
            _ => false,
        }
    }

    pub(super) fn add_expression(
        &mut self,
        kind: ExpressionKind,
        ty: TypeId,
        span: Span,
    ) -> ExpressionId {
        self.tree.expressions.alloc(Expression { kind, ty, span })
    }

    pub(super) fn error_expression(&mut self, span: Span) -> ExpressionId {
        self.add_expression(
            ExpressionKind::Value(Value::Formal, TypeList::EMPTY),
            TypeId::ERROR,
            span,
        )
    }

    pub(super) fn type_of(&self, expression: ExpressionId) -> TypeId {
        self.tree.expressions[expression].ty
    }

    pub(super) fn common(&self, expression: ExpressionId) -> Common {
        let Expression { ty, span, .. } = self.tree.expressions[expression];
        Common { ty, origin: span }
    }

    fn expressions(&mut self, expressions: &[ast::Expression]) -> Box<[ExpressionId]> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    fn identifier(&mut self, reference: Reference<'_>) -> ExpressionId {
        match self.look_up_value(reference) {
            Some(entry) => {
                let expression = self.value_expression(entry, reference.span);
                self.record_instance(reference.span, self.type_of(expression));
                expression
            }
            None => self.error_expression(reference.span),
        }
    }

    /// `following` is the number of arguments that it is applied to.
    fn resolved_expression(
        &mut self,
        resolved: &Resolved<'_, ast::Expression>,
        following: usize,
    ) -> ExpressionId {
        let (function, argument) = match resolved {
            Resolved::Atom(expression) => return self.expression(expression),
            &Resolved::Identifier(identifier) => return self.identifier(identifier.into()),
            Resolved::Apply(parts, _) => (
                self.resolved_expression(&parts[0], following + 1),
                self.resolved_expression(&parts[1], 0),
            ),
            Resolved::Infix(operator, operands, span) => {
                let operands =
                    operands.each_ref().map(|operand| self.resolved_expression(operand, 0));
                (self.identifier((*operator).into()), self.tuple(operands.into(), *span))
            }
            Resolved::Pair(..) => unreachable!("only a function's clause has a pair"),
        };
        let result = self.application(function, argument, following);
        self.add_expression(ExpressionKind::Apply(function, argument), result, resolved.span())
    }

    /// Rule 8. Returns the type of the result.
    fn application(
        &mut self,
        function: ExpressionId,
        argument: ExpressionId,
        following: usize,
    ) -> TypeId {
        let ty = self.type_of(function);
        if let Some((parameter, result)) = self.types.as_function(ty) {
            let fits = self.require(argument, parameter, Demand::Argument { function, following });
            // The mistake may be in how the arguments are grouped, and then the result means nothing.
            return if fits { result } else { TypeId::ERROR };
        }
        let result = self.types.unknown();
        let wanted = self.types.function(self.type_of(argument), result);
        if let Err(conflict) = self.types.unify(wanted, ty) {
            // In `a != b`, an unbound operator has been reported, and is no argument at all.
            self.report_about(&[ty, wanted], |elaborator| {
                elaborator.not_function(function, argument, wanted, conflict)
            });
            return TypeId::ERROR;
        }
        result
    }

    fn tuple(&mut self, components: Box<[ExpressionId]>, span: Span) -> ExpressionId {
        let types: SmallVec<[_; 8]> = components.iter().map(|&part| self.type_of(part)).collect();
        let ty = self.types.tuple(&types);
        self.add_expression(ExpressionKind::Tuple(components), ty, span)
    }

    /// The elements of a list or vector, and their type.
    fn elements(&mut self, elements: &[ast::Expression]) -> (Box<[ExpressionId]>, TypeId) {
        let elements = self.expressions(elements);
        let Some((&first, others)) = elements.split_first() else {
            return (elements, self.types.unknown());
        };
        let Common { ty, origin } = self.common(first);
        for &element in others {
            self.require(element, ty, Demand::Same("these elements", origin));
        }
        (elements, ty)
    }

    fn condition(&mut self, condition: &ast::Expression, role: &'static str) -> ExpressionId {
        let (condition, bool) = (self.expression(condition), self.types.bool());
        self.require(condition, bool, Demand::Fixed(role));
        condition
    }

    /// Rule 4.
    fn let_expression(
        &mut self,
        declarations: &[ast::Declaration],
        body: &ast::Expression,
    ) -> (ExpressionKind, TypeId) {
        let (scope, output) = (self.context.scope.mark(), self.context.output.len());
        let (start, generated) = (self.types.tick(), self.context.generated.len());
        self.declarations(declarations);
        let declarations = self.context.output.split_off(output).into();
        let body = self.expression(body);
        let mut ty = self.type_of(body);
        if self.context.generated.len() > generated
            && let Err(conflict) = self.types.confine(ty, start)
        {
            self.report_about(&[ty], |elaborator| elaborator.escape_from_let(body, conflict));
            ty = TypeId::ERROR;
        }
        self.context.generated.truncate(generated);
        self.context.scope.undo(scope);
        (ExpressionKind::Let(declarations, body), ty)
    }

    /// Rules 13 and 14. The first rule sets whichever types are not given. Returns both types too.
    fn rules(
        &mut self,
        rules: &[ast::Rule],
        span: Span,
        mut argument: Option<(TypeId, Demand)>,
        mut result: Option<Common>,
    ) -> (MatchId, TypeId, TypeId) {
        let phrases = match result {
            Some(_) => "this handler and its expression",
            None => "the results of these rules",
        };
        let mut elaborated = Vec::with_capacity(rules.len());
        let (mut stray, mut lost, mut has_gone_astray) = (None, None, false);
        for (index, rule) in rules.iter().enumerate() {
            let (scope, span) = (self.context.scope.mark(), rule.pattern.span);
            let mut variables = PatternVariables::default();
            let pattern = self.pattern(&rule.pattern, &mut variables);
            let found = self.tree.patterns[pattern].ty;
            if let Some((expected, demand)) = argument.filter(|_| !has_gone_astray) {
                stray = stray.or_else(|| self.stray_rule((rules, index), expected, found));
                let demand = stray.map_or(demand, Demand::Stray);
                has_gone_astray =
                    !self.require_pattern(pattern, expected, demand) && stray.is_some();
            }
            let demand = Demand::Same("the patterns of these rules", span);
            let (matched, _) = *argument.get_or_insert((found, demand));
            // The rules after a stray one are as wrong as it is, and need no messages of their own.
            if has_gone_astray {
                self.types.poison(found);
            }
            self.bind_variables(&variables, TypeList::EMPTY);
            self.record_scope_after(span);
            let outer = self.context.enclosing_rule.replace(EnclosingRule::new(rule, matched));
            let body = self.expression(&rule.body);
            let own = std::mem::replace(&mut self.context.enclosing_rule, outer);
            lost = own.and_then(|own| own.stray);
            match result {
                Some(_) if has_gone_astray => {}
                Some(Common { ty, origin }) => {
                    self.require(
                        body,
                        ty,
                        stray.map_or(Demand::Same(phrases, origin), Demand::Stray),
                    );
                }
                None => result = Some(self.common(body)),
            }
            self.context.scope.undo(scope);
            elaborated.push(Rule { patterns: Box::new([pattern]), body, span });
        }
        self.record_scope_after(span);
        let ((argument, _), result) = argument.zip(result).expect("a match has a rule");
        let rules = Match { rules: elaborated.into(), span, stray: stray.or(lost) };
        (self.tree.matches.alloc(rules), argument, result.ty)
    }

    /// Notes a use of one of MLton's keywords, and refuses it unless its annotation allows it.
    pub(super) fn admit_extension(
        &mut self,
        keyword: &str,
        span: Span,
        (annotation, is_allowed): (&str, bool),
    ) {
        if !is_allowed && !self.context.is_library {
            let help = format!(
                "put this file inside `ann \"{annotation} true\" in ... end` in an ML Basis file"
            );
            self.report(
                Diagnostic::error(span, format!("`{keyword}` is not allowed here")).with_help(help),
            );
        }
        self.has_extensions |= !self.context.is_library;
    }

    fn extension(&mut self, extension: &ast::Extension, span: Span) -> ExpressionId {
        let ty = self.ty(&extension.ty);
        let annotations = &self.context.annotations;
        let (keyword, is_allowed, annotation) = match extension.kind {
            ExtensionKind::Primitive => ("_prim", annotations.allow_prim, "allowPrim"),
            ExtensionKind::Import => ("_import", annotations.allow_ffi, "allowFFI"),
            ExtensionKind::Export => ("_export", annotations.allow_ffi, "allowFFI"),
            ExtensionKind::Symbol => ("_symbol", annotations.allow_ffi, "allowFFI"),
            ExtensionKind::Address => ("_address", annotations.allow_ffi, "allowFFI"),
        };
        self.admit_extension(keyword, span, (annotation, is_allowed));
        let (is_pure, is_defined) = self.attributes(extension, keyword);
        let kind = match (extension.kind, extension.name) {
            (ExtensionKind::Primitive, Some(name)) => ExpressionKind::Primitive(name),
            (ExtensionKind::Import, Some(symbol)) => ExpressionKind::Import { symbol, is_pure },
            (ExtensionKind::Import, None) => ExpressionKind::Foreign(Foreign::Indirect { is_pure }),
            (ExtensionKind::Symbol, name) => {
                ExpressionKind::Foreign(Foreign::Symbol { name, is_defined })
            }
            (ExtensionKind::Address, Some(name)) => ExpressionKind::Foreign(Foreign::Address(name)),
            (ExtensionKind::Export, Some(name)) => ExpressionKind::Foreign(Foreign::Export(name)),
            (_, None) => unreachable!("the parser allows `*` only after `_import` and `_symbol`"),
        };
        // The types of the others may be opaque here, so lowering checks them.
        if extension.kind == ExtensionKind::Primitive
            && self.types.as_function(ty).is_none()
            && !self.types.is_error(ty)
        {
            self.error(
                extension.ty.span,
                format!("the type of `{keyword}` must be a function type"),
            );
        }
        self.add_expression(kind, ty, span)
    }

    /// Whether the attributes include `pure` and `alloc`. The rest make no difference here: every
    /// symbol is found at run time, and any impure call may call back.
    fn attributes(&mut self, extension: &ast::Extension, keyword: &str) -> (bool, bool) {
        use ExtensionKind::{Export, Import, Symbol};
        let has =
            |wanted| extension.attributes.iter().any(|attribute| attribute.name.as_str() == wanted);
        for attribute in &extension.attributes {
            match (attribute.name.as_str(), extension.kind) {
                ("pure" | "impure" | "reentrant" | "inline", Import)
                | ("cdecl" | "stdcall", Import | Export)
                | ("external" | "private" | "public", _) => {}
                ("alloc", Symbol) if extension.name.is_some() => {}
                (other, _) => {
                    self.error(attribute.span, format!("`{keyword}` has no attribute `{other}`"))
                }
            }
        }
        (has("pure") && !has("reentrant"), has("alloc"))
    }
}
