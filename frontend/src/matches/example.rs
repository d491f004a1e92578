//! Writes out a value that no rule matches, as a pattern.

use dashu_int::{IBig, UBig};
use hashbrown::{HashMap, HashSet};

use super::{Decision, Head, Node, NodeId, PlaceId, Places, Step};
use crate::syntax::ast::{Label, Literal};
use crate::typed::Tree;
use crate::types::{Constructor, Primitive, Types, View};

/// Follows a path to failure, if there is one, and describes the values that take it.
pub(super) fn missing_case(
    tree: &Tree,
    types: &Types,
    decision: &Decision<'_>,
    roots: usize,
    ignore_exceptions: bool,
) -> Option<String> {
    let failing = failing_nodes(decision, ignore_exceptions);
    let mut node = Some(decision.root).filter(|root| failing.contains(root))?;
    let places = decision.places();
    let mut example = Example { tree, types, places, facts: HashMap::new() };
    while let Node::Switch { place, arms, default } = &decision[node] {
        let other = counted_default(arms, *default, ignore_exceptions);
        let other = other.map(|default| (Fact::IsNoneOf(arms), default));
        let listed = arms.iter().map(|&(head, target)| (Fact::Is(head), target));
        let (fact, next) = other.into_iter().chain(listed).find(|(_, to)| failing.contains(to))?;
        example.facts.insert(*place, fact);
        for outer in places.ancestry(*place).skip(1) {
            if example.facts.try_insert(outer, Fact::Inside).is_err() {
                break;
            }
        }
        node = next;
    }
    let context = if roots == 1 { Context::Anywhere } else { Context::Argument };
    let parts: Vec<_> =
        (0..roots as u32).map(|root| example.show(Step::Root(root), context)).collect();
    Some(parts.join(" "))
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
    facts: HashMap<PlaceId<'tree>, Fact<'path, 'tree>>,
}

impl<'tree> Example<'_, 'tree> {
    fn show(&self, step: Step<'tree>, context: Context) -> String {
        let known =
            self.places.find(step).and_then(|place| Some((place, *self.facts.get(&place)?)));
        let Some((place, fact)) = known else { return "_".to_owned() };
        match fact {
            Fact::Is(head) => self.show_head(place, head, context),
            Fact::IsNoneOf(arms) => self.show_other(place, arms, context),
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
                (info.name, info.argument)
            }
            Head::Exception(exception) => {
                let info = &self.tree.exceptions[exception];
                (info.name, info.argument)
            }
            Head::Literal(literal) => return show_literal(literal),
            Head::Character(code) => return show_literal(&Literal::Char(code)),
            Head::Length(length) => {
                let show = |index| self.show(Step::Element(place, index), Context::Anywhere);
                return format!("#[{}]", (0..length).map(show).collect::<Vec<_>>().join(", "));
            }
        };
        match argument {
            Some(_) => self.show_applied(name.as_str(), payload, context),
            None => name.to_string(),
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
