//! Resolves the flat runs that the parser leaves, once fixities are known.
//!
//! ```text
//! f x :: g y z @ w      becomes      (f x) :: (((g y) z) @ w)
//! ```
//!
//! Application binds tighter than any operator, and the rest is operator-precedence parsing with
//! an explicit stack (Definition, section 2.6).

use flint_ir::{Diagnostic, Name, Span};

use super::ast::{
    Clause, Expression, ExpressionKind, Fixity, FunctionBinding, Identifier, Pattern, PatternKind,
    Type,
};

/// Gives a flat run of expressions or patterns its structure.
pub(crate) fn resolve<'tree, T: Item>(
    items: &'tree [T],
    fixity: &impl Fn(Name) -> Fixity,
) -> Result<Resolved<'tree, T>, Diagnostic> {
    // Left operands with their operators, in order of rising precedence.
    let mut waiting: Vec<(Resolved<'tree, T>, Operator)> = Vec::new();
    let mut operand: Option<Resolved<'tree, T>> = None;
    for item in items {
        let Some(operator) = Operator::of(item, fixity) else {
            let argument = Resolved::leaf(item);
            operand = Some(match operand {
                Some(function) => Resolved::apply(function, argument),
                None => argument,
            });
            continue;
        };
        let mut left = operand.take().ok_or_else(|| missing_operand(operator.name, "left"))?;
        while let Some(&(_, earlier)) = waiting.last()
            && earlier.binds_before(operator)?
            && let Some((outer, _)) = waiting.pop()
        {
            left = Resolved::infix(outer, earlier.name, left);
        }
        waiting.push((left, operator));
    }
    let Some(last) = operand else {
        let (_, operator) = waiting.last().expect("a flat run is never empty");
        return Err(missing_operand(operator.name, "right"));
    };
    let combine =
        |right, (left, operator): (_, Operator)| Resolved::infix(left, operator.name, right);
    Ok(waiting.into_iter().rev().fold(last, combine))
}

/// Finds the name and parameters in each clause of a function, and checks that the clauses agree
/// (Definition, appendix B).
pub(crate) fn resolve_function<'tree>(
    function: &'tree FunctionBinding,
    fixity: &impl Fn(Name) -> Fixity,
) -> Result<ResolvedFunction<'tree>, Diagnostic> {
    let mut first: Option<(Identifier, usize)> = None;
    let mut clauses = Vec::with_capacity(function.clauses.len());
    for clause in &function.clauses {
        let (name, parameters) = resolve_head(&clause.head, fixity)?;
        let span = clause.head[0].span.to(clause.head[clause.head.len() - 1].span);
        let (expected, arity) = *first.get_or_insert((name, parameters.len()));
        if name.name != expected.name {
            let message = format!(
                "this clause defines `{}`, but the first defines `{}`",
                name.name, expected.name
            );
            return Err(Diagnostic::error(name.span, message));
        }
        if parameters.len() != arity {
            let plural = if parameters.len() == 1 { "" } else { "s" };
            let message = format!(
                "this clause of `{}` has {} parameter{plural}, but the first has {arity}",
                name.name,
                parameters.len()
            );
            let help = "a constructor and its argument need parentheses, as in `f (SOME x)`";
            let error = Diagnostic::error(span, message);
            let has_constructor =
                [&function.clauses[0], clause].into_iter().any(has_bare_constructor);
            return Err(if has_constructor { error.with_help(help) } else { error });
        }
        let (result, body) = (clause.result.as_ref(), &clause.body);
        clauses.push(ResolvedClause { name: name.span, parameters, result, body, span });
    }
    let (name, _) = first.expect("a function has a clause");
    Ok(ResolvedFunction { name, clauses })
}

/// Whether a name with a capital, and something after it, stand among the parameters of `clause`.
fn has_bare_constructor(clause: &Clause) -> bool {
    clause.head[..clause.head.len() - 1].iter().skip(1).any(|item| {
        matches!(item.kind, PatternKind::Bare(name) if name.as_str().starts_with(char::is_uppercase))
    })
}

/// A flat run with its structure.
#[derive(Debug)]
pub(crate) enum Resolved<'tree, T> {
    /// Any item but a bare identifier.
    Atom(&'tree T),
    Identifier(Identifier),
    /// A function or constructor, and its argument.
    Apply(Box<[Self; 2]>, Span),
    /// An operator, and its left and right operands.
    Infix(Identifier, Box<[Self; 2]>, Span),
    /// The first parameter of a clause `left name right`. It occurs nowhere else.
    Pair(Box<[Self; 2]>, Span),
}

#[derive(Debug)]
pub(crate) struct ResolvedFunction<'tree> {
    pub name: Identifier,
    /// All have the same number of parameters, which is at least one.
    pub clauses: Vec<ResolvedClause<'tree>>,
}

#[derive(Debug)]
pub(crate) struct ResolvedClause<'tree> {
    pub name: Span,
    pub parameters: Vec<Resolved<'tree, Pattern>>,
    pub result: Option<&'tree Type>,
    pub body: &'tree Expression,
    /// Covers the name and the parameters.
    pub span: Span,
}

/// What flat runs are made of.
pub(crate) trait Item {
    fn span(&self) -> Span;

    /// The item as an identifier, if it is one that a fixity declaration can affect.
    fn bare(&self) -> Option<Identifier>;
}

impl Item for Expression {
    fn span(&self) -> Span {
        self.span
    }

    fn bare(&self) -> Option<Identifier> {
        match self.kind {
            ExpressionKind::Bare(name) => Some(Identifier { name, span: self.span }),
            _ => None,
        }
    }
}

impl Item for Pattern {
    fn span(&self) -> Span {
        self.span
    }

    fn bare(&self) -> Option<Identifier> {
        match self.kind {
            PatternKind::Bare(name) => Some(Identifier { name, span: self.span }),
            _ => None,
        }
    }
}

impl<'tree, T: Item> Resolved<'tree, T> {
    pub(crate) fn span(&self) -> Span {
        match self {
            Self::Atom(item) => item.span(),
            Self::Identifier(identifier) => identifier.span,
            Self::Apply(_, span) | Self::Infix(_, _, span) | Self::Pair(_, span) => *span,
        }
    }

    fn leaf(item: &'tree T) -> Self {
        item.bare().map_or(Self::Atom(item), Self::Identifier)
    }

    fn apply(function: Self, argument: Self) -> Self {
        let span = function.span().to(argument.span());
        Self::Apply(Box::new([function, argument]), span)
    }

    fn infix(left: Self, operator: Identifier, right: Self) -> Self {
        let span = left.span().to(right.span());
        Self::Infix(operator, Box::new([left, right]), span)
    }
}

#[derive(Clone, Copy)]
struct Operator {
    name: Identifier,
    precedence: u8,
    associates_right: bool,
}

impl Operator {
    fn of(item: &impl Item, fixity: &impl Fn(Name) -> Fixity) -> Option<Self> {
        let name = item.bare()?;
        match fixity(name.name) {
            Fixity::Nonfix => None,
            Fixity::Left(precedence) => Some(Self { name, precedence, associates_right: false }),
            Fixity::Right(precedence) => Some(Self { name, precedence, associates_right: true }),
        }
    }

    /// Whether `b` belongs to this operator in `a self b later c`.
    fn binds_before(self, later: Self) -> Result<bool, Diagnostic> {
        if self.precedence != later.precedence {
            return Ok(self.precedence > later.precedence);
        }
        if self.associates_right == later.associates_right {
            return Ok(!self.associates_right);
        }
        let message = format!(
            "`{}` and `{}` have the same precedence, but associate in opposite directions",
            self.name.name, later.name.name
        );
        Err(Diagnostic::error(self.name.span.to(later.name.span), message))
    }
}

/// Reads `a f b`, `(a f b) c ...` or `f a ...`.
fn resolve_head<'tree>(
    head: &'tree [Pattern],
    fixity: &impl Fn(Name) -> Fixity,
) -> Result<(Identifier, Vec<Resolved<'tree, Pattern>>), Diagnostic> {
    let parameter = |item: &'tree Pattern| match Operator::of(item, fixity) {
        Some(operator) => Err(misplaced_operator(operator.name)),
        None => Ok(Resolved::leaf(item)),
    };
    let infix_form = |items: &'tree [Pattern]| {
        let [left, middle, right] = items else { return None };
        let name = Operator::of(middle, fixity)?.name;
        let operands = Box::new([parameter(left).ok()?, parameter(right).ok()?]);
        Some((name, vec![Resolved::Pair(operands, left.span.to(right.span))]))
    };
    if let Some(resolved) = infix_form(head) {
        return Ok(resolved);
    }

    let (first, rest) = head.split_first().expect("a clause has a head");
    let named = |name, span| Some((Identifier { name, span }, Vec::new()));
    let start = match &first.kind {
        PatternKind::Flat(items) => infix_form(items),
        PatternKind::Path(path) if path.qualifiers.is_empty() => named(path.name, path.span),
        PatternKind::Bare(name) => parameter(first).map(|_| named(*name, first.span))?,
        _ => None,
    };
    let (name, mut parameters) = start
        .ok_or_else(|| Diagnostic::error(first.span, "expected the name of the function here"))?;
    for item in rest {
        parameters.push(parameter(item)?);
    }
    if parameters.is_empty() {
        let message = format!("the function `{}` has no parameter", name.name);
        return Err(Diagnostic::error(name.span, message));
    }
    Ok((name, parameters))
}

fn missing_operand(operator: Identifier, side: &str) -> Diagnostic {
    let message = format!("the infix operator `{}` has no {side} operand", operator.name);
    let help = match (operator.name.as_str(), side) {
        ("-", "left") => "a number is negated with `~`".to_owned(),
        (name, _) => format!("to use it as an ordinary identifier, write `op {name}`"),
    };
    Diagnostic::error(operator.span, message).with_help(help)
}

fn misplaced_operator(operator: Identifier) -> Diagnostic {
    let message = format!("`{}` is infix, so it cannot stand here", operator.name);
    let help = format!("write `(a {0} b)` for a pattern, or `op {0}` for the name", operator.name);
    Diagnostic::error(operator.span, message).with_help(help)
}
