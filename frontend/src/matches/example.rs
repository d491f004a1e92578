//! Writes out the values that no rule matches, as patterns.

use dashu_int::{IBig, UBig};
use hashbrown::{HashMap, HashSet};

use super::{Decision, Head, Node, NodeId, PlaceId, Places, Step};
use crate::syntax::ast::{Label, Literal};
use crate::typed::Tree;
use crate::types::{Constructor, DatatypeId, Primitive, Types, View};

/// How to write a pattern. The default is for a message.
#[derive(Default)]
pub(super) struct Wording<'a> {
    /// What the rules write before the constructors of each datatype, such as `Token.`.
    pub qualifiers: HashMap<DatatypeId, &'a str>,
    pub is_parameter: bool,
    /// If it must compile: the constructors that need no path, and whether each is infix.
    pub in_scope: Option<&'a HashMap<Constructor, bool>>,
}

impl Wording<'_> {
    fn qualifier(&self, constructor: Constructor) -> &str {
        self.qualifiers.get(&constructor.datatype).unwrap_or(&"")
    }

    /// Whether it is not known how to name `constructor`, because something else has its name.
    fn is_hidden(&self, constructor: Constructor, types: &Types) -> bool {
        self.in_scope.is_some_and(|all| !all.contains_key(&constructor))
            && self.qualifier(constructor).is_empty()
            && constructor.datatype != types.builtin.list_datatype
    }
}

/// Follows the first `limit` paths to failure, and describes the values that take each.
pub(super) fn missing_cases(
    tree: &Tree,
    types: &Types,
    decision: &Decision<'_>,
    (roots, ignore_exceptions): (usize, bool),
    wording: &Wording<'_>,
    limit: usize,
) -> Vec<String> {
    let failing = failing_nodes(decision, ignore_exceptions);
    let places = decision.places();
    let context =
        if roots == 1 && !wording.is_parameter { Context::Anywhere } else { Context::Argument };
    let (mut cases, mut path) = (Vec::new(), Vec::new());
    let is_hidden = |(_, fact): &(_, Fact<'_, '_>)| matches!(*fact, Fact::Is(Head::Constructor(it)) if wording.is_hidden(it, types));
    // Each node to visit, with the length of the path to the switch that leads there, and its fact.
    let mut pending = vec![(decision.root, 0, None)];
    while cases.len() < limit
        && let Some((node, length, fact)) = pending.pop()
    {
        path.truncate(length);
        path.extend(fact);
        match &decision[node] {
            _ if !failing.contains(&node) => {}
            Node::Switch { place, arms, default } => {
                let default = counted_default(arms, *default, ignore_exceptions);
                let others = default.into_iter().flat_map(|default| {
                    other_facts(types, arms, limit).into_iter().map(move |fact| (fact, default))
                });
                let listed = arms.iter().map(|&(head, target)| (Fact::Is(head), target));
                let branches = others.chain(listed).rev();
                pending.extend(branches.map(|(fact, to)| (to, path.len(), Some((*place, fact)))));
            }
            // One rule takes this case and all the rest.
            _ if path.iter().any(is_hidden) => {
                cases.push(vec!["_"; roots].join(" "));
                break;
            }
            _ => {
                let mut example = Example { tree, types, places, wording, facts: HashMap::new() };
                path.iter().for_each(|&(place, fact)| example.learn(place, fact));
                let parts = (0..roots as u32).map(|root| example.show(Step::Root(root), context));
                cases.push(parts.collect::<Vec<_>>().join(" "));
            }
        }
    }
    cases
}

/// The ways to take the default of a switch. One example is enough for a message, and a rule for
/// constants must cover them all.
fn other_facts<'path, 'tree>(
    types: &Types,
    arms: &'path Arms<'tree>,
    limit: usize,
) -> Vec<Fact<'path, 'tree>> {
    match arms[0].0 {
        _ if limit == 1 => vec![Fact::IsNoneOf(arms)],
        Head::Constructor(sibling) => {
            let taken: HashSet<_> = arms.iter().map(|&(head, _)| head).collect();
            let count = types.datatype(sibling.datatype).constructors.len() as u32;
            let all = (0..count).map(|index| Head::Constructor(Constructor { index, ..sibling }));
            all.filter(|head| !taken.contains(head)).take(limit).map(Fact::Is).collect()
        }
        _ => vec![Fact::Anything],
    }
}

fn failing_nodes<'tree>(
    decision: &Decision<'tree>,
    ignore_exceptions: bool,
) -> HashSet<NodeId<'tree>> {
    let mut failing = HashSet::new();
    for (id, node) in decision.nodes() {
        let fails = match node {
            Node::Fail => true,
            Node::Leaf { .. } => false,
            Node::Switch { arms, default, .. } => {
                let default = counted_default(arms, *default, ignore_exceptions);
                arms.iter().map(|(_, target)| target).chain(&default).any(|to| failing.contains(to))
            }
        };
        if fails {
            failing.insert(id);
        }
    }
    failing
}

fn counted_default<'tree>(
    arms: &Arms<'tree>,
    default: Option<NodeId<'tree>>,
    ignore_exceptions: bool,
) -> Option<NodeId<'tree>> {
    default.filter(|_| !(ignore_exceptions && matches!(arms[0].0, Head::Exception(_))))
}

type Arms<'tree> = [(Head<'tree>, NodeId<'tree>)];

/// What the path says about a place.
#[derive(Clone, Copy)]
enum Fact<'path, 'tree> {
    Is(Head<'tree>),
    IsNoneOf(&'path Arms<'tree>),
    Anything,
    /// It is a record or a `ref`, and there is a fact about one of its parts.
    Inside,
}

/// Where a pattern stands, which decides whether it needs parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Context {
    Anywhere,
    BeforeCons,
    Argument,
}

struct Example<'path, 'tree> {
    tree: &'path Tree,
    types: &'path Types,
    places: &'path Places<'tree>,
    wording: &'path Wording<'path>,
    facts: HashMap<PlaceId<'tree>, Fact<'path, 'tree>>,
}

impl<'path, 'tree> Example<'path, 'tree> {
    fn learn(&mut self, place: PlaceId<'tree>, fact: Fact<'path, 'tree>) {
        self.facts.insert(place, fact);
        for outer in self.places.ancestry(place).skip(1) {
            if self.facts.try_insert(outer, Fact::Inside).is_err() {
                break;
            }
        }
    }

    fn show(&self, step: Step<'tree>, context: Context) -> String {
        let known =
            self.places.find(step).and_then(|place| Some((place, *self.facts.get(&place)?)));
        let Some((place, fact)) = known else { return "_".to_owned() };
        match fact {
            Fact::Is(head) => self.show_head(place, head, context),
            Fact::IsNoneOf(arms) => self.show_other(place, arms, context),
            Fact::Anything => "_".to_owned(),
            Fact::Inside => match self.view(place) {
                View::Record(labels, _) => self.show_record(place, labels),
                _ => self.show_applied("ref", Step::Contents(place), context),
            },
        }
    }

    fn view(&self, place: PlaceId<'tree>) -> View<'_> {
        self.places[place].ty.map_or(View::Formal, |ty| self.types.view(ty))
    }

    fn show_head(&self, place: PlaceId<'tree>, head: Head<'tree>, context: Context) -> String {
        let payload = Step::Payload(place, head);
        let (name, argument) = match head {
            Head::Constructor(constructor)
                if constructor.datatype == self.types.builtin.list_datatype =>
            {
                return self.show_list(constructor, payload, context);
            }
            Head::Constructor(constructor) => {
                let info = self.types.constructor(constructor);
                let qualifier = self.wording.qualifier(constructor);
                let is_infix =
                    self.wording.in_scope.is_some_and(|all| all.get(&constructor) == Some(&true));
                let op = if is_infix && qualifier.is_empty() { "op " } else { "" };
                (format!("{op}{qualifier}{}", info.name), info.argument)
            }
            Head::Exception(exception) => {
                let info = &self.tree.exceptions[exception];
                (info.name.to_string(), info.argument)
            }
            Head::Literal(literal) => return show_literal(literal),
            Head::Character(code) => return show_literal(&Literal::Char(code)),
            Head::Length(length) => {
                let show = |index| self.show(Step::Element(place, index), Context::Anywhere);
                return format!("#[{}]", (0..length).map(show).collect::<Vec<_>>().join(", "));
            }
        };
        match argument {
            Some(_) => self.show_applied(&name, payload, context),
            None => name,
        }
    }

    fn show_applied(&self, name: &str, argument: Step<'tree>, context: Context) -> String {
        let text = format!("{name} {}", self.show(argument, Context::Argument));
        if context == Context::Argument { format!("({text})") } else { text }
    }

    fn show_list(
        &self,
        constructor: Constructor,
        payload: Step<'tree>,
        context: Context,
    ) -> String {
        if self.types.constructor(constructor).argument.is_none() {
            return "[]".to_owned();
        }
        let text = self.places.find(payload).map_or("_ :: _".to_owned(), |cell| {
            let first = self.show(Step::Field(cell, 0), Context::BeforeCons);
            format!("{first} :: {}", self.show(Step::Field(cell, 1), Context::Anywhere))
        });
        if context >= Context::BeforeCons { format!("({text})") } else { text }
    }

    fn show_record(&self, place: PlaceId<'tree>, labels: &[Label]) -> String {
        let fields = (0..labels.len() as u32)
            .map(|index| self.show(Step::Field(place, index), Context::Anywhere));
        if labels.len() > 1 && labels.last() == Some(&Label::Number(labels.len() as u32)) {
            return format!("({})", fields.collect::<Vec<_>>().join(", "));
        }
        let telling = labels.iter().zip(fields).filter(|(_, field)| field != "_");
        let mut rows: Vec<_> = telling.map(|(label, field)| format!("{label} = {field}")).collect();
        if rows.len() < labels.len() {
            rows.push("...".to_owned());
        }
        format!("{{{}}}", rows.join(", "))
    }

    /// Shows the simplest head that no arm has.
    fn show_other(&self, place: PlaceId<'tree>, arms: &Arms<'tree>, context: Context) -> String {
        let taken: HashSet<_> = arms.iter().map(|&(head, _)| head).collect();
        let candidate = |index| match arms[0].0 {
            Head::Constructor(sibling) => Head::Constructor(Constructor { index, ..sibling }),
            Head::Character(_) if index < 256 => Head::Character((index + u32::from(b'a')) % 256),
            Head::Character(_) => Head::Character(index),
            _ => Head::Length(index),
        };
        let mut indices = 0..=arms.len() as u32;
        let shown = match arms[0].0 {
            Head::Exception(_) => return "_".to_owned(),
            Head::Constructor(_) | Head::Character(_) | Head::Length(_) => indices
                .find(|&index| !taken.contains(&candidate(index)))
                .map(|index| self.show_head(place, candidate(index), context)),
            Head::Literal(sample) => indices
                .map(|index| self.nth_literal(place, sample, index))
                .find(|literal| !taken.contains(&Head::Literal(literal)))
                .map(|literal| show_literal(&literal)),
        };
        shown.expect("there are more candidates than arms")
    }

    /// Counts through the values of a type without repeating any before all have come.
    fn nth_literal(&self, place: PlaceId<'tree>, sample: &Literal, index: u32) -> Literal {
        match (sample, self.view(place)) {
            (Literal::Int(_), View::Primitive(Primitive::Int(bits), _)) => {
                let spare = 64 - u32::from(bits);
                Literal::Int(IBig::from(i64::from(index) << spare >> spare))
            }
            (Literal::Int(_), _) => Literal::Int(IBig::from(index)),
            (Literal::Word(_), _) => Literal::Word(UBig::from(index)),
            _ if index == 0 => Literal::String([].into()),
            _ => Literal::String(index.to_string().bytes().map(u32::from).collect()),
        }
    }
}

fn show_literal(literal: &Literal) -> String {
    match literal {
        Literal::Int(value) => value.to_string().replace('-', "~"),
        Literal::Word(value) => format!("0w{value}"),
        Literal::Real(digits) => digits.replace('-', "~"),
        Literal::Char(code) => format!("#\"{}\"", escape(*code)),
        Literal::String(codes) => {
            format!("\"{}\"", codes.iter().copied().map(escape).collect::<String>())
        }
    }
}

fn escape(code: u32) -> String {
    match u8::try_from(code) {
        Ok(byte @ (b'"' | b'\\')) => format!("\\{}", char::from(byte)),
        Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
        Ok(byte) => format!("\\{byte:03}"),
        Err(_) => format!("\\U{code:08X}"),
    }
}
