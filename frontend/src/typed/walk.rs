//! The one traversal of the typed tree.

use super::{
    Declaration, ExpressionId, ExpressionKind, MatchId, PatternId, PatternKind, Tree, VariableId,
};

#[derive(Clone, Copy)]
pub(crate) enum Node<'a> {
    Declaration(&'a Declaration),
    Expression(ExpressionId),
    Pattern(PatternId),
}

impl Tree {
    /// Visits each of the `pending` nodes and all that lies inside them, in no particular order.
    pub(crate) fn walk<'a>(&'a self, pending: &mut Vec<Node<'a>>, mut visit: impl FnMut(Node<'a>)) {
        while let Some(node) = pending.pop() {
            visit(node);
            match node {
                Node::Declaration(&Declaration::Val { pattern, expression, .. }) => {
                    pending.extend([Node::Pattern(pattern), Node::Expression(expression)]);
                }
                Node::Declaration(Declaration::Functions { functions, .. }) => {
                    functions.iter().for_each(|&(_, rules)| self.add_rules(rules, pending));
                }
                Node::Declaration(Declaration::Exception(..)) => {}
                Node::Expression(expression) => self.add_parts(expression, pending),
                Node::Pattern(it) => {
                    pending.extend(self.patterns[it].kind.parts().map(Node::Pattern))
                }
            }
        }
    }

    /// Visits the variables that a declaration binds. Those of an or-pattern come more than once.
    pub(crate) fn for_each_bound(
        &self,
        declaration: &Declaration,
        mut visit: impl FnMut(VariableId),
    ) {
        match declaration {
            &Declaration::Val { pattern, .. } => self.for_each_variable(pattern, visit),
            Declaration::Functions { functions, .. } => functions.iter().for_each(|it| visit(it.0)),
            Declaration::Exception(..) => {}
        }
    }

    pub(crate) fn for_each_variable(&self, pattern: PatternId, mut visit: impl FnMut(VariableId)) {
        self.walk_pattern(pattern, &mut |kind| {
            if let PatternKind::Variable(variable) | PatternKind::Layered(variable, _) = *kind {
                visit(variable);
            }
        });
    }

    fn add_rules(&self, rules: MatchId, pending: &mut Vec<Node<'_>>) {
        for rule in &self.matches[rules].rules {
            pending.extend(rule.patterns.iter().copied().map(Node::Pattern));
            pending.push(Node::Expression(rule.body));
        }
    }

    fn add_parts<'a>(&'a self, expression: ExpressionId, pending: &mut Vec<Node<'a>>) {
        use ExpressionKind::*;
        let mut add = |parts: &[_]| pending.extend(parts.iter().copied().map(Node::Expression));
        match self.expressions[expression].kind {
            Literal(_) | Value(..) | Selector(_) | Primitive(_) | Import { .. } | Foreign(_) => {}
            Record(ref fields) => fields.iter().for_each(|field| add(&[field.1])),
            Tuple(ref parts) | List(ref parts) | Vector(ref parts) | Sequence(ref parts) => {
                add(parts)
            }
            Let(ref declarations, body) => {
                add(&[body]);
                pending.extend(declarations.iter().map(Node::Declaration));
            }
            Apply(one, other) | AndAlso(one, other) | OrElse(one, other) | While(one, other) => {
                add(&[one, other]);
            }
            Fn(rules) => self.add_rules(rules, pending),
            Case(subject, rules) | Handle(subject, rules) => {
                add(&[subject]);
                self.add_rules(rules, pending);
            }
            Raise(exception) => add(&[exception]),
            If(condition, then, otherwise) => add(&[condition, then, otherwise]),
        }
    }
}
