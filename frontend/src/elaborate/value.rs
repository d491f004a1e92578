//! `val`, `val rec` and `fun` (Definition, rules 15, 25 and 26), and the value restriction.
//!
//! The bindings of `val x = a and y = b` cannot see each other, so each becomes a declaration of
//! its own, with its own copy of the explicit type variables.

use flint_ir::{Diagnostic, Name, Span};

use super::Elaborator;
use super::binding::Binding;
use super::declaration::is_reserved;
use super::environment::{Namespace, Status, ValueEntry};
use super::expression::Common;
use super::mismatch::Demand;
use super::pattern::PatternVariables;
use super::ty::Unguarded;
use crate::syntax::ast::{self, Identifier};
use crate::syntax::fixity::{self, ResolvedFunction};
use crate::typed::{
    Declaration, ExpressionKind, Match, MatchId, Pattern, PatternId, PatternKind, Rule, Subject,
    Variable, VariableId,
};
use crate::types::{Time, TypeId, TypeList};

/// Values that have been elaborated, and are not yet in scope.
type Entries = Vec<(Name, ValueEntry)>;

/// A function of a `fun` declaration, whose clauses are still to be elaborated.
struct Function<'tree> {
    syntax: ResolvedFunction<'tree>,
    variable: VariableId,
    parameters: Vec<TypeId>,
    result: TypeId,
    span: Span,
}

impl Elaborator {
    /// Rule 15.
    pub(super) fn value_declaration(
        &mut self,
        listed: &[Identifier],
        plain: &[ast::ValueBinding],
        recursive: &[ast::ValueBinding],
    ) {
        let unguarded = Unguarded::of_values(plain.iter().chain(recursive));
        let scoped = self.scoped_type_variables(listed, unguarded);
        let mut entries = Entries::new();
        for ast::ValueBinding { attributes, pattern, expression } in plain {
            entries.extend(self.value_binding(
                &scoped,
                attributes,
                expression,
                |elaborator, variables| elaborator.pattern(pattern, variables),
            ));
        }
        if !recursive.is_empty() {
            entries.extend(self.recursive_bindings(&scoped, recursive));
        }
        if plain.len() + recursive.len() > 1 {
            let names = entries.iter().map(|&(name, entry)| Identifier { name, span: entry.span });
            self.require_distinct("variable", names);
        }
        self.declare_values(entries);
    }

    /// `do e`, which is `val () = e`.
    pub(super) fn do_declaration(&mut self, expression: &ast::Expression) {
        let scoped = self.scoped_type_variables(&[], Unguarded::of_expression(expression));
        self.value_binding(&scoped, &[], expression, |elaborator, _| {
            let (kind, span) = (PatternKind::Wildcard, Span::NONE);
            elaborator.tree.patterns.alloc(Pattern { kind, ty: TypeId::UNIT, span })
        });
    }

    /// `e;` at top level, which is `val it = e;`.
    pub(super) fn top_level_expression(&mut self, expression: &ast::Expression) {
        let scoped = self.scoped_type_variables(&[], Unguarded::of_expression(expression));
        let it =
            ast::Pattern { kind: ast::PatternKind::Bare(Name::new("it")), span: expression.span };
        let pattern = |elaborator: &mut Self, variables: &mut _| elaborator.pattern(&it, variables);
        for (name, entry) in self.value_binding(&scoped, &[], expression, pattern) {
            self.context.scope.bind(name, Binding::Value(entry));
        }
    }

    /// The derived form `fun` (Definition, appendix A).
    pub(super) fn function_declaration(
        &mut self,
        listed: &[Identifier],
        bindings: &[ast::FunctionBinding],
    ) {
        let scoped = self.scoped_type_variables(listed, Unguarded::of_functions(bindings));
        let (start, scope) = (self.types.tick(), self.context.scope.mark());
        let explicit = self.new_type_variables(&scoped);
        let functions: Vec<_> =
            bindings.iter().filter_map(|binding| self.function_head(binding)).collect();
        self.require_distinct("function", functions.iter().map(|function| function.syntax.name));
        bindings.iter().for_each(|binding| self.record_extent(binding.span, bindings.len()));
        let is_complete = functions.len() == bindings.len();
        if !is_complete {
            self.open_error_structure();
        }
        for function in &functions {
            let (name, entry) = self.variable_entry(function.variable, TypeList::EMPTY);
            self.context.scope.bind(name, Binding::Value(entry));
        }
        self.siblings.watch(functions.iter().map(|function| function.variable));
        let group = self.with_type_variables(&explicit, |elaborator| {
            functions
                .iter()
                .map(|function| (function.variable, elaborator.clauses(function)))
                .collect()
        });
        self.context.scope.undo(scope);
        let parameters = self.emit_functions(group, start, &explicit);
        let entry = |function: &Function<'_>| {
            self.variable_entry(function.variable, parameters[&function.variable])
        };
        self.declare_values(functions.iter().map(entry).collect());
        if !is_complete {
            self.open_error_structure();
        }
    }

    /// Rule 25.
    fn value_binding(
        &mut self,
        scoped: &[Name],
        attributes: &[ast::Attribute],
        expression: &ast::Expression,
        pattern: impl FnOnce(&mut Self, &mut PatternVariables) -> PatternId,
    ) -> Entries {
        let start = self.types.tick();
        let explicit = self.new_type_variables(scoped);
        let mut variables = PatternVariables::default();
        let (expression, pattern) = self.with_type_variables(&explicit, |elaborator| {
            let earlier_errors = elaborator.error_count;
            let pattern = pattern(elaborator, &mut variables);
            // `val f x = x` is meant as a function, so its body may use the pattern's names.
            let scope = elaborator.context.scope.mark();
            if elaborator.error_count > earlier_errors {
                elaborator.open_error_structure();
            }
            let expression = elaborator.expression(expression);
            elaborator.context.scope.undo(scope);
            (expression, pattern)
        });
        let Pattern { ty, span, .. } = self.tree.patterns[pattern];
        let demand = match span {
            Span::NONE => Demand::Fixed("the operand of `do`"),
            _ => Demand::Binding(span),
        };
        self.require(expression, ty, demand);
        if !matches!(
            self.tree.patterns[pattern].kind,
            PatternKind::Wildcard | PatternKind::Variable(_)
        ) {
            self.check_match(Subject::Binding(pattern), None);
        }

        let is_function = matches!(self.tree.expressions[expression].kind, ExpressionKind::Fn(_));
        variables.bound.iter().for_each(|&variable| self.attach(attributes, variable, is_function));
        if variables.bound.is_empty() {
            self.misplaced(attributes);
        }

        let mut parameters = TypeList::EMPTY;
        if !variables.bound.is_empty() && self.is_nonexpansive(expression) {
            parameters = self.types.generalize(&[ty], start);
        } else if !explicit.is_empty() {
            self.refuse_explicit_variables(&variables, start, self.common(expression).origin);
        } else if let [variable] = variables.bound[..] {
            self.note_restriction(variable, start);
        }
        self.retire_unbound(&explicit, parameters);
        let span = span.to(self.common(expression).origin);
        let declaration = Declaration::Val {
            parameters,
            structure: self.context.structure,
            pattern,
            expression,
            span,
            is_dispensable: false,
        };
        self.context.output.push(declaration);
        variables.bound.iter().map(|&variable| self.variable_entry(variable, parameters)).collect()
    }

    /// Remembers, for messages, a variable that the value restriction has kept monomorphic.
    fn note_restriction(&mut self, variable: VariableId, start: Time) {
        let Variable { name, ty, .. } = self.tree.variables[variable];
        let is_function = self.types.as_function(ty).is_some();
        let is_top_level =
            self.context.scope_start == 0 && self.wants_warnings() && name.as_str() != "it";
        if (is_function || is_top_level) && self.types.has_unknown(ty, start) {
            self.restricted.extend(is_function.then_some(variable));
            self.left_open.extend(is_top_level.then_some(variable));
        }
    }

    /// Warns of each top-level variable whose type nothing has settled.
    pub(super) fn report_undetermined(&mut self) {
        for variable in self.left_open.clone() {
            let Variable { name, span, ty, .. } = self.tree.variables[variable];
            if self.error_count == 0 && self.types.has_unknown(ty, Time::default()) {
                let ty = self.printer(&[ty]).show(ty);
                let message = format!("nothing determines the type of `{name}`");
                let warning = Diagnostic::warning(span, message)
                    .with_label(span, format!("this has type `{ty}`"))
                    .with_note(
                        "by the value restriction it is not polymorphic, so `unit` is assumed",
                    );
                self.report(warning);
            }
        }
    }

    /// The side condition of rule 15: a type variable must be generalised where it is scoped.
    fn refuse_explicit_variables(
        &mut self,
        variables: &PatternVariables,
        start: Time,
        expression: Span,
    ) {
        for &variable in &variables.bound {
            let Variable { name, span, ty, .. } = self.tree.variables[variable];
            if let Some(&explicit) = self.types.parameters_in(&[ty], start).first()
                && !self.types.have_error(&[ty])
            {
                let mut printer = self.printer(&[ty]);
                let (ty, explicit) = (printer.show(ty), printer.show(explicit));
                let error = Diagnostic::error(span, format!("`{name}` cannot be polymorphic in `{explicit}`"))
                    .with_label(span, format!("this would have type `{ty}`"))
                    .with_label(expression, "but this is not a value")
                    .with_note("by the value restriction, only a constant, variable, `fn`, or data built from these is generalised");
                self.report(error);
                self.tree.variables[variable].ty = TypeId::ERROR;
            }
        }
    }

    /// Rule 26.
    fn recursive_bindings(&mut self, scoped: &[Name], bindings: &[ast::ValueBinding]) -> Entries {
        let (start, scope) = (self.types.tick(), self.context.scope.mark());
        let explicit = self.new_type_variables(scoped);
        // Each name, and the function that it is bound to. In `f as g` two names share one.
        let mut names = Vec::new();
        let group = self.with_type_variables(&explicit, |elaborator| {
            let mut head = |binding: &ast::ValueBinding| {
                elaborator.recursive_head(&binding.pattern, &mut names)
            };
            let functions: Vec<_> = bindings.iter().map(&mut head).collect();
            for (name, entry) in elaborator.alias_entries(&names, |_| TypeList::EMPTY) {
                elaborator.context.scope.bind(name, Binding::Value(entry));
            }
            elaborator.siblings.watch(functions.iter().copied());
            let body = |(binding, function)| {
                Some((function, elaborator.recursive_body(binding, function)?))
            };
            bindings.iter().zip(functions).filter_map(body).collect()
        });
        self.context.scope.undo(scope);
        let parameters = self.emit_functions(group, start, &explicit);
        // A binding that is no `fn` has been reported, and left out of the group.
        self.alias_entries(&names, |function| {
            parameters.get(&function).copied().unwrap_or(TypeList::EMPTY)
        })
    }

    fn recursive_head(
        &mut self,
        pattern: &ast::Pattern,
        names: &mut Vec<(Identifier, VariableId)>,
    ) -> VariableId {
        let mut variables = PatternVariables::default();
        variables.rebinds_constructors = true;
        let pattern = self.pattern(pattern, &mut variables);
        let Pattern { ty, span, .. } = self.tree.patterns[pattern];
        let function = variables.bound.first().copied();
        let function = function
            .unwrap_or_else(|| self.tree.variables.alloc(Variable::new(Name::new("_"), span, ty)));
        self.tree.variables[function].ty = ty;
        for variable in variables.bound {
            let Variable { name, span, .. } = self.tree.variables[variable];
            self.report_rebound_constructor(Identifier { name, span }, "val rec");
            names.push((Identifier { name, span }, function));
        }
        function
    }

    /// The annotation `valrecConstr`. Anywhere else, the name would be a pattern.
    fn report_rebound_constructor(&mut self, Identifier { name, span }: Identifier, keyword: &str) {
        if self.wants_warnings() && self.is_constructor(name) && !is_reserved(name) {
            let message = format!("`{keyword}` makes a variable of the constructor `{name}`");
            self.report_as(self.context.annotations.rebound_constructors, span, message);
        }
    }

    fn recursive_body(
        &mut self,
        binding: &ast::ValueBinding,
        function: VariableId,
    ) -> Option<MatchId> {
        self.attach(&binding.attributes, function, true);
        let expression = self.expression(&binding.expression);
        let ExpressionKind::Fn(rules) = self.tree.expressions[expression].kind else {
            self.error(binding.expression.span, "the right-hand side of `val rec` must be a `fn`");
            self.tree.variables[function].ty = TypeId::ERROR;
            return None;
        };
        self.require(
            expression,
            self.tree.variables[function].ty,
            Demand::Binding(binding.pattern.span),
        );
        Some(rules)
    }

    fn alias_entries(
        &self,
        names: &[(Identifier, VariableId)],
        parameters: impl Fn(VariableId) -> TypeList,
    ) -> Entries {
        let entry = |&(Identifier { name, span }, function): &_| {
            (name, ValueEntry { span, ..self.variable_entry(function, parameters(function)).1 })
        };
        names.iter().map(entry).collect()
    }

    fn function_head<'tree>(
        &mut self,
        binding: &'tree ast::FunctionBinding,
    ) -> Option<Function<'tree>> {
        let resolved = fixity::resolve_function(binding, &|name| self.fixity(name));
        let Ok(syntax) = resolved.map_err(|error| self.report(error)) else {
            self.guessing(|elaborator| elaborator.unresolved_clauses(binding));
            return None;
        };
        self.require_bindable(syntax.name, Status::Variable);
        self.report_rebound_constructor(syntax.name, "fun");
        let parameters: Vec<_> =
            syntax.clauses[0].parameters.iter().map(|_| self.types.unknown()).collect();
        let result = self.types.unknown();
        let ty = parameters
            .iter()
            .rfold(result, |result, &parameter| self.types.function(parameter, result));
        let Identifier { name, span } = syntax.name;
        let variable = self.tree.variables.alloc(Variable::new(name, span, ty));
        self.attach(&binding.attributes, variable, true);
        Some(Function { syntax, variable, parameters, result, span: binding.span })
    }

    /// Finds what the names mean in clauses whose heads make no sense.
    fn unresolved_clauses(&mut self, binding: &ast::FunctionBinding) {
        for clause in &binding.clauses {
            let (scope, mut variables) = (self.context.scope.mark(), PatternVariables::default());
            clause.head.iter().for_each(|item| _ = self.pattern(item, &mut variables));
            self.bind_variables(&variables, TypeList::EMPTY);
            self.record_scope(clause.body.span.start);
            self.expression(&clause.body);
            self.context.scope.undo(scope);
        }
    }

    fn clauses(&mut self, function: &Function<'_>) -> MatchId {
        let (name, first) = (function.syntax.name, &function.syntax.clauses[0]);
        let was_used = self.usage.is_used(Namespace::Value, name.span);
        let mut result_demand = Demand::Recursion(name);
        let mut rules = Vec::new();
        for clause in &function.syntax.clauses {
            let (scope, is_first) = (self.context.scope.mark(), rules.is_empty());
            let mut variables = PatternVariables::default();
            let mut patterns = Vec::new();
            for (index, parameter) in clause.parameters.iter().enumerate() {
                let pattern = self.resolved_pattern(parameter, &mut variables);
                let demand = match is_first {
                    true => Demand::Recursion(name),
                    false => Demand::Same(
                        "the parameters of these clauses",
                        first.parameters[index].span(),
                    ),
                };
                self.require_pattern(pattern, function.parameters[index], demand);
                patterns.push(pattern);
            }
            if let Some(annotation) = clause.result {
                let ty = self.ty(annotation);
                self.require_type(annotation.span, ty, function.result, result_demand);
                result_demand = Demand::Annotation(annotation.span);
            }
            if !is_first {
                self.record_repetition(clause.name, function.variable);
            }
            self.bind_variables(&variables, TypeList::EMPTY);
            self.record_scope_after(clause.span);
            let body = self.expression(clause.body);
            self.require(body, function.result, result_demand);
            if let Demand::Recursion(_) = result_demand {
                let Common { origin, .. } = self.common(body);
                result_demand = Demand::Same("the results of these clauses", origin);
            }
            self.context.scope.undo(scope);
            rules.push(Rule { patterns: patterns.into(), body, span: clause.span });
        }
        if !was_used {
            self.usage.forget_use(Namespace::Value, name.span);
        }
        let rules = self.tree.matches.alloc(Match {
            rules: rules.into(),
            span: function.span,
            stray: None,
        });
        let last = function.syntax.clauses.last().map(|clause| (clause.body, Some(name.name)));
        self.check_match(Subject::Match(rules), last);
        rules
    }

    /// An explicit type variable that is in no variable's type can be any type at all.
    pub(super) fn retire_unbound(&mut self, explicit: &[(Name, TypeId)], parameters: TypeList) {
        for (_, variable) in explicit {
            if !self.types.list(parameters).contains(variable) {
                self.types.retire(*variable);
            }
        }
    }

    fn declare_values(&mut self, entries: Entries) {
        entries.into_iter().for_each(|(name, entry)| self.declare(name, Binding::Value(entry)));
    }
}
