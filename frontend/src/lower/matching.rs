//! Writes the code for a decision graph.
//!
//! A node or a rule that is reached one way is written in place. One that is reached several ways
//! becomes a local function, a *join*, which CPS turns into a label. A rule's join takes the rule's
//! variables. A node's join takes the constructor arguments that it needs from switches above it.
//!
//! We write the root first and the joins afterwards, since the first jump to a join shows the types
//! of its parameters. All of them are then bound just ahead of the root's switch.

use std::collections::BTreeMap;
use std::rc::Rc;

use flint_ir::{
    Arm, Atom, Atoms, BuiltinException, Diagnostic, Primitive, Span, Term, Type, TypeId, TypeVec,
    Variable, Variables,
};
use hashbrown::HashMap;
use la_arena::ArenaMap;

use super::places::{Fetched, Subject};
use super::{Lowerer, call};
use crate::matches::{Bindings, DEPTH_LIMIT, Decision, Head, Node, NodeId, PlaceId, Step};
use crate::typed::{MatchId, PatternId, PatternKind, Rule, VariableId};

/// What happens if no rule matches.
#[derive(Clone, Copy)]
pub(super) enum Failure {
    Raise(BuiltinException, Span),
    /// A handler passes the exception on.
    Propagate {
        exception: Atom,
        is_traced: bool,
    },
}

/// What happens if one does.
#[derive(Clone, Copy)]
pub(super) enum Success<'m, 'tree> {
    Evaluate(&'tree [Rule]),
    /// Gives the values of these variables, which are sorted. If the leaves are numbered, the
    /// number of the leaf follows.
    Yield {
        variables: &'m [VariableId],
        leaves: Option<&'m HashMap<NodeId<'tree>, i64>>,
    },
}

struct Emission<'m, 'tree> {
    decision: &'m Decision<'tree>,
    fetched: Fetched<'m, 'tree>,
    success: Success<'m, 'tree>,
    failure: Failure,
    results: &'m [TypeId],
    node_uses: ArenaMap<NodeId<'tree>, usize>,
    rule_uses: Vec<usize>,
    needs: HashMap<NodeId<'tree>, Rc<[PlaceId<'tree>]>>,
    /// The joins that have been jumped to, and are still to be written.
    joins: BTreeMap<Target<'tree>, Join>,
}

/// Ordered so that each can jump only to lesser ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Target<'tree> {
    Rule(usize),
    Node(NodeId<'tree>),
}

struct Join {
    function: Variable,
    parameters: Variables,
    /// For a rule, the variable that each parameter is.
    variables: Vec<VariableId>,
}

impl<'a> Lowerer<'a> {
    /// Matches `subjects` against `rules`, whose bodies have the type `result`.
    pub(super) fn rules(
        &mut self,
        rules: MatchId,
        subjects: Vec<Subject>,
        result: TypeId,
        failure: Failure,
    ) -> Term {
        let (rules, span) = (&*self.tree.matches[rules].rules, self.tree.matches[rules].span);
        let first = &rules[0];
        if first.patterns.iter().all(|&pattern| self.is_simple(pattern)) {
            for (&pattern, subject) in first.patterns.iter().zip(subjects) {
                self.bind_simple(pattern, subject);
            }
            return self.rule_body(first, failure);
        }
        let Some(decision) = self.decide(rules.iter().map(|rule| &*rule.patterns), span) else {
            return Term::Unreachable;
        };
        self.emit(&decision, subjects, Success::Evaluate(rules), failure, &[result])
    }

    fn rule_body(&mut self, rule: &Rule, failure: Failure) -> Term {
        if let Failure::Propagate { exception, is_traced: false } = failure {
            self.begin_handler_rule(rule, exception);
        }
        self.term(rule.body)
    }

    /// Whether a pattern is a variable or a wildcard.
    pub(super) fn is_simple(&self, pattern: PatternId) -> bool {
        matches!(self.tree.patterns[pattern].kind, PatternKind::Wildcard | PatternKind::Variable(_))
    }

    pub(super) fn bind_simple(&mut self, pattern: PatternId, subject: Subject) {
        if let PatternKind::Variable(variable) = self.tree.patterns[pattern].kind {
            let atom = match subject {
                Subject::Whole(atom) => atom,
                Subject::Fields(fields) => self.bind(super::expression::record(fields)),
            };
            self.define(variable, atom);
        }
    }

    pub(super) fn decide<'rule>(
        &mut self,
        rules: impl Iterator<Item = &'rule [PatternId]>,
        span: Span,
    ) -> Option<Decision<'a>> {
        let decision = Decision::compact(self.tree, self.types, rules);
        if decision.is_none() {
            let note = format!(
                "a rule may test {DEPTH_LIMIT} parts of a value, and its or-patterns may bind \
                 their variables in about 100000 ways"
            );
            let error =
                Diagnostic::error(span, "a rule of this match passes the limit on its size");
            self.errors.push(error.with_note(note));
        }
        decision
    }

    /// The code for `decision`, which gives values of the types `results`.
    pub(super) fn emit<'m>(
        &mut self,
        decision: &'m Decision<'a>,
        subjects: Vec<Subject>,
        success: Success<'m, 'a>,
        failure: Failure,
        results: &'m [TypeId],
    ) -> Term {
        let (node_uses, rule_uses) = decision.uses();
        let fetched = Fetched::new(decision.places(), subjects);
        let (needs, joins) = Default::default();
        let emission = &mut Emission {
            decision,
            fetched,
            success,
            failure,
            results,
            node_uses,
            rule_uses,
            needs,
            joins,
        };
        let root = self.node(emission, decision.root);
        let mut written = Vec::new();
        while let Some((target, join)) = emission.joins.pop_last() {
            let body =
                self.scope(emission, |lowerer, emission| lowerer.join(emission, target, &join));
            written.push((join, body));
        }
        for (join, body) in written.into_iter().rev() {
            self.builder.define(join.function, join.parameters, body);
        }
        root
    }

    fn scope<'m>(
        &mut self,
        emission: &mut Emission<'m, 'a>,
        build: impl FnOnce(&mut Self, &mut Emission<'m, 'a>) -> Term,
    ) -> flint_ir::BodyId {
        let mark = emission.fetched.mark();
        let body = self.body(|lowerer| build(lowerer, emission));
        emission.fetched.undo(mark);
        body
    }

    /// Follows an edge to `node`.
    fn edge(&mut self, emission: &mut Emission<'_, 'a>, node: NodeId<'a>) -> Term {
        if emission.node_uses[node] == 1 || !matches!(emission.decision[node], Node::Switch { .. })
        {
            return self.node(emission, node);
        }
        let needs = emission.needs(node);
        let arguments =
            needs.iter().map(|&place| self.fetch(&mut emission.fetched, place)).collect();
        self.jump(emission, Target::Node(node), arguments, Vec::new())
    }

    fn node(&mut self, emission: &mut Emission<'_, 'a>, node: NodeId<'a>) -> Term {
        let decision = emission.decision;
        match &decision[node] {
            Node::Fail => match emission.failure {
                Failure::Raise(exception, span) => self.raise_builtin(exception, span),
                Failure::Propagate { exception, .. } => self.reraise(exception),
            },
            Node::Leaf { rule, chosen } => {
                self.leaf(emission, node, *rule, decision.bindings(*rule, chosen))
            }
            Node::Switch { place, arms, default } => self.switch(emission, *place, arms, *default),
        }
    }

    fn leaf(
        &mut self,
        emission: &mut Emission<'_, 'a>,
        node: NodeId<'a>,
        rule: usize,
        mut bindings: Bindings<'a>,
    ) -> Term {
        if let Success::Yield { variables, .. } = emission.success {
            bindings.retain(|(variable, _)| variables.binary_search(variable).is_ok());
        }
        let mut values: Atoms =
            bindings.iter().map(|&(_, place)| self.fetch(&mut emission.fetched, place)).collect();
        let variables = bindings.into_iter().map(|(variable, _)| variable);
        match emission.success {
            Success::Yield { leaves, .. } => {
                let constants = &mut self.builder.program.constants;
                values.extend(leaves.map(|leaves| constants.int(leaves[&node])));
                Term::Return(values)
            }
            Success::Evaluate(rules) => {
                if emission.rule_uses[rule] > 1 && !self.is_trivial(rules[rule].body) {
                    return self.jump(emission, Target::Rule(rule), values, variables.collect());
                }
                variables.zip(values).for_each(|(variable, value)| self.define(variable, value));
                self.rule_body(&rules[rule], emission.failure)
            }
        }
    }

    fn jump(
        &mut self,
        emission: &mut Emission<'_, 'a>,
        target: Target<'a>,
        arguments: Atoms,
        variables: Vec<VariableId>,
    ) -> Term {
        let join = emission.joins.entry(target).or_insert_with(|| {
            let types: TypeVec = arguments.iter().map(|&atom| self.builder.type_of(atom)).collect();
            let ty = self.ir_types().function(&types, emission.results);
            let parameter = |ty| self.builder.variable(self.names.value, ty);
            let parameters = types.into_iter().map(parameter).collect();
            Join { function: self.builder.variable("join", ty), parameters, variables }
        });
        call(join.function, arguments, self.builder.span)
    }

    fn join(&mut self, emission: &mut Emission<'_, 'a>, target: Target<'a>, join: &Join) -> Term {
        match (target, emission.success) {
            (Target::Node(node), _) => {
                for (&place, &parameter) in emission.needs(node).iter().zip(&join.parameters) {
                    emission.fetched.insert(place, Subject::Whole(parameter.into()));
                }
                self.node(emission, node)
            }
            (Target::Rule(rule), Success::Evaluate(rules)) => {
                for (&variable, &parameter) in join.variables.iter().zip(&join.parameters) {
                    self.define(variable, parameter.into());
                }
                self.rule_body(&rules[rule], emission.failure)
            }
            (Target::Rule(_), Success::Yield { .. }) => unreachable!("a yield is never shared"),
        }
    }

    fn switch(
        &mut self,
        emission: &mut Emission<'_, 'a>,
        place: PlaceId<'a>,
        arms: &[(Head<'a>, NodeId<'a>)],
        default: Option<NodeId<'a>>,
    ) -> Term {
        let mut scrutinee = self.fetch(&mut emission.fetched, place);
        let ty = self.builder.type_of(scrutinee);
        match (arms[0].0, self.builder.program.types[ty]) {
            (Head::Length(_), Type::Vector(element)) => {
                scrutinee = self.perform(Primitive::VectorLength, &[element], &[scrutinee]);
            }
            (Head::Literal(_), Type::IntInf | Type::Vector(_)) => {
                let mut follow =
                    |node| self.scope(emission, |this, emission| this.edge(emission, node));
                let case = |&(head, target)| match head {
                    Head::Literal(key) => (key, follow(target)),
                    _ => unreachable!("the heads of one switch are of one kind"),
                };
                let cases: Vec<_> = arms.iter().map(case).collect();
                let default = follow(default.expect("no match lists every string or integer"));
                return self.search(scrutinee, &cases, default);
            }
            _ => {}
        }
        let arm = |&(head, target): &(Head<'a>, NodeId<'a>)| {
            let (pattern, fields) = self.arm_head(scrutinee, head);
            let body = self.scope(emission, |lowerer, emission| {
                lowerer.note_payload(&mut emission.fetched, place, head, &fields);
                lowerer.edge(emission, target)
            });
            Arm { pattern, fields, body }
        };
        let mut arms: Vec<_> = arms.iter().map(arm).collect();
        let mut default = default
            .map(|node| self.scope(emission, |lowerer, emission| lowerer.edge(emission, node)));
        // The IR wants a default even if every integer of the width has an arm.
        if default.is_none() && matches!(self.builder.program.types[ty], Type::Int(_)) {
            default = arms.pop().map(|arm| arm.body);
        }
        Term::Switch { scrutinee, arms, default }
    }
}

impl<'tree> Emission<'_, 'tree> {
    /// The places that the code of `node` reads and cannot reach from the roots: constructor
    /// arguments, or their fields, that switches above it have found.
    fn needs(&mut self, node: NodeId<'tree>) -> Rc<[PlaceId<'tree>]> {
        if let Some(needs) = self.needs.get(&node) {
            return needs.clone();
        }
        let decision = self.decision;
        let mut needs = Vec::new();
        match &decision[node] {
            Node::Fail => {}
            Node::Leaf { rule, chosen } => {
                let mut bindings = decision.bindings(*rule, chosen);
                if let Success::Yield { variables, .. } = self.success {
                    bindings.retain(|(variable, _)| variables.binary_search(variable).is_ok());
                }
                needs.extend(bindings.iter().filter_map(|&(_, place)| Some(self.anchor(place)?.0)));
            }
            switch @ Node::Switch { place, .. } => {
                for successor in switch.successors() {
                    let later = self.needs(successor);
                    let is_found_here =
                        |need| self.anchor(need).is_some_and(|pair| pair.1 == *place);
                    needs.extend(later.iter().filter(|&&need| !is_found_here(need)));
                }
                needs.extend(self.anchor(*place).map(|pair| pair.0));
            }
        }
        needs.sort_unstable();
        needs.dedup();
        self.needs.entry(node).or_insert(needs.into()).clone()
    }

    /// The constructor argument, or field of one, from which `place` is reached without a switch.
    /// With it comes the place of the constructor.
    fn anchor(&self, place: PlaceId<'tree>) -> Option<(PlaceId<'tree>, PlaceId<'tree>)> {
        let places = self.decision.places();
        let constructed = |place| match places[place].step {
            Step::Payload(parent, _) => Some(parent),
            _ => None,
        };
        places.ancestry(place).find_map(|place| match places[place].step {
            Step::Field(record, _) => Some((place, constructed(record)?)),
            _ => Some((place, constructed(place)?)),
        })
    }
}
