//! Overloaded constants and operators (Definition, appendix E), and everything else that is settled
//! only when a declaration ends.
//!
//! The Definition leaves it to the implementation how much context may resolve an overloading or
//! a flexible record. As in MLton, it is the longest run of core declarations at the level of a
//! structure or a file that no top-level semicolon interrupts, unless the annotation `resolveScope`
//! chooses another.

use dashu_int::IBig;
use flint_ir::{Diagnostic, Span};

use super::Elaborator;
use crate::syntax::ast::{Literal, Report, ResolveScope};
use crate::typed::{
    Expression, ExpressionId, ExpressionKind, Operator, Pattern, PatternId, PatternKind,
};
use crate::types::{Class, Primitive, TypeId, TypeList, UnresolvedRecord, View};

/// Each overloaded operator, with its name and the class of its operands.
pub(super) const OPERATORS: [(Operator, &str, Class); 12] = [
    (Operator::Add, "+", Class::NUMBER),
    (Operator::Subtract, "-", Class::NUMBER),
    (Operator::Multiply, "*", Class::NUMBER),
    (Operator::Divide, "/", Class::REAL),
    (Operator::Div, "div", Class::WORD_OR_INT),
    (Operator::Mod, "mod", Class::WORD_OR_INT),
    (Operator::Negate, "~", Class::NUMBER),
    (Operator::Abs, "abs", Class::REAL_OR_INT),
    (Operator::Less, "<", Class::NUMBER_OR_TEXT),
    (Operator::LessOrEqual, "<=", Class::NUMBER_OR_TEXT),
    (Operator::Greater, ">", Class::NUMBER_OR_TEXT),
    (Operator::GreaterOrEqual, ">=", Class::NUMBER_OR_TEXT),
];

/// The name of `operator`, and the class of its operands.
pub(super) fn describe(operator: Operator) -> (&'static str, Class) {
    let row = OPERATORS.iter().find(|row| row.0 == operator).expect("the table has every operator");
    (row.1, row.2)
}

/// What waits for the end of the declaration.
#[derive(Default)]
pub(super) struct Pending {
    /// Each constant, with the unknown that decides its range: for a string, its element type.
    literals: Vec<(Constant, TypeId)>,
    /// Each use of an operator, with the type of its operands.
    operators: Vec<(ExpressionId, Operator, TypeId)>,
    /// Each use of a name that `_overload` declares, with the place of that in the list.
    pub variants: Vec<(ExpressionId, u32)>,
    /// Expressions whose values are thrown away, if an annotation wants them to be `unit`.
    discarded: Vec<(ExpressionId, Report)>,
    /// The number of errors when the declaration began.
    earlier_errors: usize,
}

#[derive(Clone, Copy)]
enum Constant {
    Expression(ExpressionId),
    Pattern(PatternId),
}

impl Elaborator {
    pub(super) fn literal_expression(&mut self, literal: &Literal, span: Span) -> ExpressionId {
        let (ty, unknown) = self.literal_type(literal);
        let expression = self.add_expression(ExpressionKind::Literal(literal.clone()), ty, span);
        self.context.pending.literals.push((Constant::Expression(expression), unknown));
        expression
    }

    pub(super) fn literal_pattern(&mut self, literal: &Literal, span: Span) -> PatternId {
        let (ty, unknown) = self.literal_type(literal);
        let kind = PatternKind::Literal(literal.clone());
        let pattern = self.tree.patterns.alloc(Pattern { kind, ty, span });
        self.context.pending.literals.push((Constant::Pattern(pattern), unknown));
        pattern
    }

    /// Confines the one type argument of a use of `operator` to its class.
    pub(super) fn note_operator(
        &mut self,
        expression: ExpressionId,
        operator: Operator,
        arguments: TypeList,
    ) {
        let operand = self.types.list(arguments)[0];
        self.types.overload(operand, describe(operator).1);
        self.context.pending.operators.push((expression, operator, operand));
    }

    pub(super) fn note_discarded(&mut self, expressions: &[ExpressionId]) {
        let report = self.context.annotations.sequence_non_unit;
        if report != Report::Ignore && self.wants_warnings() {
            self.context.pending.discarded.extend(expressions.iter().map(|&part| (part, report)));
        }
    }

    /// Notes the end of a phrase of this class, which may end the context.
    pub(super) fn end_phrase(&mut self, class: ResolveScope) {
        if class >= self.context.annotations.resolve_scope {
            self.settle();
        }
    }

    /// Starts a file, whose first context owes nothing to the errors before it.
    pub(super) fn begin_file(&mut self) {
        self.context.pending.earlier_errors = self.error_count;
    }

    /// Elaborates a phrase that is a context of its own, inside another that goes on after it.
    pub(super) fn settling<T>(&mut self, elaborate: impl FnOnce(&mut Self) -> T) -> T {
        let inner = Pending { earlier_errors: self.error_count, ..Pending::default() };
        let outer = std::mem::replace(&mut self.context.pending, inner);
        self.types.suspend_records();
        let result = elaborate(self);
        self.settle();
        self.types.resume_records();
        self.context.pending = outer;
        result
    }

    /// Ends the context for flexible records.
    pub(super) fn settle_records(&mut self) {
        // An error may be the only reason why a record's labels are not known.
        let is_clean =
            self.error_count == self.context.pending.earlier_errors && self.excused.is_empty();
        for record in self.types.resolve_records() {
            if is_clean || record.missing.is_some() {
                self.report(unresolved_record(record));
            }
        }
    }

    /// Ends the context for overloading and for flexible records.
    fn settle(&mut self) {
        self.settle_records();
        let variants = std::mem::take(&mut self.context.pending.variants);
        for uses in self.around_operators(variants) {
            uses.into_iter()
                .for_each(|(expression, overload)| self.choose_variant(expression, overload));
            for (expression, operator, operand) in
                std::mem::take(&mut self.context.pending.operators)
            {
                self.types.apply_default(operand);
                self.choose_implementation(expression, operator, operand);
            }
        }
        let Pending { literals, discarded, .. } = std::mem::take(&mut self.context.pending);
        for (constant, ty) in literals {
            self.types.apply_default(ty);
            self.check_range(constant, ty);
        }
        for (expression, report) in discarded {
            let Expression { ty, span, .. } = self.tree.expressions[expression];
            if !matches!(self.types.view(ty), View::Record([], _)) && !self.types.have_error(&[ty])
            {
                let ty = self.printer(&[ty]).show(ty);
                self.report_as(report, span, format!("this value of type `{ty}` is thrown away"));
            }
        }
        self.context.pending.earlier_errors = self.error_count;
    }

    /// The type of `literal`, and the unknown in it.
    fn literal_type(&mut self, literal: &Literal) -> (TypeId, TypeId) {
        let unknown = self.types.unknown();
        let class = match literal {
            Literal::Int(_) => Class::INT,
            Literal::Word(_) => Class::WORD,
            Literal::Real(_) => Class::REAL,
            Literal::Char(_) | Literal::String(_) => Class::CHAR,
        };
        self.types.overload(unknown, class);
        match literal {
            Literal::String(_) => (self.types.primitive(Primitive::Vector, &[unknown]), unknown),
            _ => (unknown, unknown),
        }
    }

    /// Replaces an operator by the Basis's function, at a type for which there is no primitive.
    fn choose_implementation(
        &mut self,
        expression: ExpressionId,
        operator: Operator,
        operand: TypeId,
    ) {
        if !self.is_emitting() {
            return;
        }
        let structure = match self.types.view(operand) {
            View::Primitive(
                Primitive::Int(8 | 16 | 32 | 64) | Primitive::Word(8 | 16 | 32 | 64),
                _,
            ) => None,
            View::Primitive(narrow @ (Primitive::Int(_) | Primitive::Word(_)), _) => {
                narrow.structure()
            }
            View::Primitive(Primitive::Vector, &[element]) => {
                self.types.apply_default(element);
                let is_wide =
                    matches!(self.types.view(element), View::Primitive(Primitive::WideChar, _));
                is_wide.then(|| "WideString".into())
            }
            _ => None,
        };
        if let Some(structure) = structure {
            let span = self.tree.expressions[expression].span;
            let function = self.library_value(&structure, describe(operator).0, span);
            if let ExpressionKind::Value(value, arguments) = self.tree.expressions[function].kind {
                self.tree.expressions[expression].kind = ExpressionKind::Value(value, arguments);
            }
        }
    }

    fn check_range(&mut self, constant: Constant, ty: TypeId) {
        let View::Primitive(primitive, _) = self.types.view(ty) else { return };
        let (literal, whole, span) = match constant {
            Constant::Expression(id) => match &self.tree.expressions[id] {
                Expression { kind: ExpressionKind::Literal(literal), ty, span } => {
                    (literal, *ty, *span)
                }
                _ => unreachable!("a pending constant is a literal"),
            },
            Constant::Pattern(id) => match &self.tree.patterns[id] {
                Pattern { kind: PatternKind::Literal(literal), ty, span } => (literal, *ty, *span),
                _ => unreachable!("a pending constant is a literal"),
            },
        };
        if let Some(range) = violated_range(literal, primitive) {
            let ty = self.printer(&[whole]).show(whole);
            let error =
                Diagnostic::error(span, format!("this constant is out of range for `{ty}`"));
            self.report(error.with_note(range));
        }
    }
}

/// The range of `primitive`, in words, if `literal` is outside it.
fn violated_range(literal: &Literal, primitive: Primitive) -> Option<String> {
    let characters = |codes: &[u32]| {
        let greatest = if primitive == Primitive::Char { u8::MAX.into() } else { i32::MAX as u32 };
        codes
            .iter()
            .any(|&code| code > greatest)
            .then(|| format!("the greatest character code is {greatest}"))
    };
    match (literal, primitive) {
        (Literal::Int(value), Primitive::Int(bits)) => {
            let bound = 1_i128 << (bits - 1);
            let fits = (IBig::from(-bound)..IBig::from(bound)).contains(value);
            (!fits).then(|| format!("the range is ~{bound} to {}", bound - 1))
        }
        (Literal::Word(value), Primitive::Word(bits)) => {
            let greatest = u64::MAX >> (64 - bits);
            (*value > greatest.into()).then(|| format!("the greatest word is 0wx{greatest:X}"))
        }
        (Literal::Real(digits), Primitive::Real32) => digits
            .parse()
            .is_ok_and(f32::is_infinite)
            .then(|| format!("the greatest real is {:E}", f32::MAX)),
        (Literal::Real(digits), Primitive::Real64) => digits
            .parse()
            .is_ok_and(f64::is_infinite)
            .then(|| format!("the greatest real is {:E}", f64::MAX)),
        (&Literal::Char(code), _) => characters(&[code]),
        (Literal::String(codes), _) => characters(codes),
        _ => None,
    }
}

fn unresolved_record(UnresolvedRecord { span, missing }: UnresolvedRecord) -> Diagnostic {
    match missing {
        Some(label) => {
            Diagnostic::error(span, "this flexible record is used with different sets of labels")
                .with_note(format!("one use needs the label `{label}`, and another lacks it"))
        }
        None => Diagnostic::error(span, "the other labels of this record cannot be inferred")
            .with_help("give the record's type in an annotation"),
    }
}
