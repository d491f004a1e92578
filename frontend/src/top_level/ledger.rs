//! Decides what each phrase runs, copies, imports and exports, and when a value can be let go.
//!
//! A top-level variable reaches a later phrase in one of two ways:
//!
//! - **Its declaration is copied** into that phrase's program, if running it again changes nothing
//!   and gives an equal value. So it is for functions, and for all that is polymorphic. A copy is
//!   specialised, inlined and flattened with its user, as in a build.
//! - **Its value is stored** in a slot, at the layout that its type has by declaration. So it must
//!   be for state, for the tags of exceptions and for whatever was computed.
//!
//! A declaration with effects runs in its own phrase. Any other waits until a phrase needs it, and
//! so do the library's, which exist only for the sake of their variables.
//!
//! Copies take time to compile, so a [heavy](HEAVY) function is stored too, once there is reason to
//! think that it will be wanted again.
//!
//! A stored value is a root for as long as a later phrase could import it: while a name in scope
//! holds it, or a declaration that could still be copied. Declarations only use earlier ones, so
//! counting the holders is exact. Code that has been compiled keeps what it needs by itself.

use std::collections::BTreeSet;
use std::ops::Range;

use flint_abi::session::SLOT_COUNT;
use flint_ir::{Effects, Primitive};
use hashbrown::{HashMap, HashSet};

use super::Ending;
use crate::elaborate::Held;
use crate::lower::Phrase;
use crate::typed::{
    Declaration, ExpressionId, ExpressionKind, Node, PatternKind, Tree, Value, VariableId,
};
use crate::types::{self, TypeList, Types, View};

/// A declaration is heavy if it has this many nodes, with the light ones that it uses. Less takes a
/// millisecond or two to compile, and may be worth inlining.
const HEAVY: u32 = 200;

/// A function that a typed phrase names is stored the first time if it brings in this many nodes.
const HUGE: u32 = 3000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Typed,
    /// Its program stores no functions, which would then be optimised less.
    Loaded,
    /// Its program is only looked at, so it copies all that it can.
    Exhibited,
}

/// Where a declaration is. This is the order in which they run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Place {
    Library(usize),
    User(usize),
}

impl Place {
    pub fn among<T>(self, [library, user]: [&[T]; 2]) -> &T {
        match self {
            Self::Library(position) => &library[position],
            Self::User(position) => &user[position],
        }
    }
}

#[derive(Clone)]
pub(super) struct Ledger {
    /// The library's, and the user's.
    entries: [Vec<Entry>; 2],
    items: HashMap<Held, Item>,
    /// The library's declarations that are wanted for their effects, and have not run.
    overdue: Vec<Place>,
    /// Whether code has been compiled that names a function to take interrupts.
    pub takes_interrupts: bool,
    slots: u32,
    released: Vec<u32>,
}

/// What is known of a declaration.
#[derive(Clone)]
struct Entry {
    binds: Box<[Held]>,
    uses: Box<[Held]>,
    size: u32,
    /// Whether it runs as soon as it can, be it needed or not.
    is_due: bool,
    is_monomorphic: bool,
    has_been_compiled: bool,
    traits: Traits,
    /// How many of its items are held, and would be got by lowering it.
    wanted: u32,
}

#[derive(Clone)]
struct Item {
    place: Place,
    is_copied: bool,
    slot: Option<u32>,
    /// The library's are not counted, since they stay in scope.
    holders: u32,
}

/// What one program is made of.
#[derive(Default)]
pub(super) struct Plan {
    pub has_work: bool,
    /// Whether any of the user's code runs for its effects.
    pub has_effects: bool,
    pub imports: Vec<(Held, u32)>,
    pub exports: HashMap<Held, u32>,
    pub earlier: Vec<Place>,
    pub own: Vec<Place>,
}

impl Default for Ledger {
    fn default() -> Self {
        let (entries, items, overdue, takes_interrupts, released) = Default::default();
        Self { entries, items, overdue, takes_interrupts, slots: Phrase::RESERVED_SLOTS, released }
    }
}

impl Ledger {
    /// Takes note of the declarations that are new, and says which of the user's those are.
    pub fn enter(&mut self, tree: &Tree, types: &Types, all: [&[Declaration]; 2]) -> Range<usize> {
        let [library, user] = [0, 1].map(|part| self.entries[part].len()..all[part].len());
        for place in library.map(Place::Library).chain(user.clone().map(Place::User)) {
            self.add(tree, types, place, place.among(all));
        }
        user
    }

    fn add(&mut self, tree: &Tree, types: &Types, place: Place, declaration: &Declaration) {
        let Survey { uses, size, mut traits } =
            self.survey(tree, vec![Node::Declaration(declaration)]);
        let binds = Held::bound_by(tree, declaration);
        let is_library = matches!(place, Place::Library(_));
        traits.has_state |= uses.iter().any(|it| self.entry(self.items[it].place).traits.has_state);
        let (mut is_due, mut read) = (tree.has_effect(declaration), HashSet::new());
        let (is_monomorphic, is_copied) = match *declaration {
            Declaration::Exception(..) => (true, false),
            Declaration::Functions { parameters, .. } => (parameters == TypeList::EMPTY, true),
            Declaration::Val { parameters: TypeList::EMPTY, pattern, expression, .. } => {
                // To get a part of a value by a copy would keep the whole alive.
                let takes_apart = tree.patterns[pattern].kind.parts().next().is_some();
                is_due |= takes_apart;
                // The library computes only what is quick, such as `Int.maxInt`.
                let is_constant = is_library && !traits.has_state;
                (true, is_constant || !takes_apart && is_repeatable(tree, types, expression))
            }
            Declaration::Val { pattern, .. } => {
                tree.walk_pattern(pattern, &mut |kind| {
                    if let PatternKind::Ref(contents) = *kind {
                        tree.for_each_variable(contents, |it| _ = read.insert(Held::Variable(it)));
                    }
                });
                (false, true)
            }
        };
        is_due &= !is_library || binds.is_empty();
        self.overdue.extend((is_due && is_library).then_some(place));
        for &held in &binds {
            let is_copied = is_copied && !read.contains(&held);
            self.items.insert(held, Item { place, is_copied, slot: None, holders: 0 });
        }
        self.entries[usize::from(!is_library)].push(Entry {
            binds: binds.into(),
            uses: uses.into(),
            size,
            is_due,
            is_monomorphic,
            has_been_compiled: false,
            traits,
            wanted: 0,
        });
    }

    fn survey<'a>(&self, tree: &'a Tree, mut code: Vec<Node<'a>>) -> Survey {
        let mut survey = Survey::default();
        tree.walk(&mut code, |node| {
            survey.size += 1;
            let held = match node {
                Node::Pattern(pattern) => match tree.patterns[pattern].kind {
                    PatternKind::Exception(exception, _) => Some(Held::Exception(exception)),
                    _ => None,
                },
                Node::Expression(expression) => {
                    survey.traits.note(&tree.expressions[expression].kind);
                    match tree.expressions[expression].kind {
                        ExpressionKind::Value(value, _) => Held::of(value),
                        _ => None,
                    }
                }
                Node::Declaration(_) => None,
            };
            let is_top_level = held.is_some_and(|held| self.items.contains_key(&held));
            survey.uses.extend(held.filter(|_| is_top_level));
            survey.traits.has_state |=
                matches!(node, Node::Declaration(Declaration::Exception(..))) && survey.size > 1;
        });
        survey.uses.sort_unstable();
        survey.uses.dedup();
        survey
    }

    /// Plans the program that runs what is due among the phrase's `own` declarations, or all of
    /// them, then some more `code`, and `uncaught` if that fails.
    pub fn plan(
        &mut self,
        tree: &Tree,
        own: Range<usize>,
        keeps_all: bool,
        (code, uncaught): (&[ExpressionId], ExpressionId),
        purpose: Purpose,
    ) -> Plan {
        let first = Place::User(own.start);
        let mut due: Vec<_> =
            own.map(Place::User).filter(|&it| keeps_all || self.entry(it).is_due).collect();
        if due.is_empty() && code.is_empty() {
            return Plan::default();
        }
        let has_effects = !due.is_empty();
        due.extend(&self.overdue);
        let expressions = code.iter().chain([&uncaught]);
        let mut named =
            self.survey(tree, expressions.map(|&it| Node::Expression(it)).collect()).uses;
        named.extend(due.iter().flat_map(|&place| &self.entry(place).uses));
        let (mut places, mut imports) = self.select(&due, &named, purpose);
        let has =
            |wanted: fn(Traits) -> bool| places.iter().any(|&it| wanted(self.entry(it).traits));
        let has_weak_pointers = has(|traits| traits.has_weak_pointers);
        if !self.takes_interrupts && purpose != Purpose::Exhibited && has(|it| it.takes_interrupts)
        {
            self.begin_polling();
            (places, imports) = self.select(&due, &named, purpose);
        }

        let mut stored = BTreeSet::new();
        if purpose == Purpose::Typed {
            stored = self.worth_storing(&places, &named);
        }
        let bound = places.iter().flat_map(|&place| &self.entry(place).binds);
        stored.extend(bound.filter(|&held| {
            let Item { place, is_copied, .. } = self.items[held];
            // A weak pointer could tell two copies apart.
            let is_watched =
                has_weak_pointers && place >= Place::User(0) && self.entry(place).is_monomorphic;
            !is_copied || is_watched
        }));
        stored.retain(|held| {
            let Item { place, slot, holders, .. } = self.items[held];
            purpose != Purpose::Exhibited
                && slot.is_none()
                && (holders > 0 || place < Place::User(0))
        });
        let exports: HashMap<_, _> = stored.into_iter().zip(self.slots..).collect();
        self.slots += exports.len() as u32;
        let (earlier, own) = places.into_iter().partition(|&place| place < first);
        Plan { has_work: true, has_effects, imports, exports, earlier, own }
    }

    /// All code polls from here on, so the library's functions that are stored are compiled again.
    fn begin_polling(&mut self) {
        self.takes_interrupts = true;
        let functions =
            self.items.values_mut().filter(|it| it.is_copied && it.place < Place::User(0));
        self.released.extend(functions.filter_map(|item| item.slot.take()));
    }

    /// The user's variables that a plan binds.
    pub fn variables(&self, plan: &Plan) -> Vec<VariableId> {
        let places = plan.earlier.iter().chain(&plan.own).filter(|&&place| place >= Place::User(0));
        let variable = |&held| if let Held::Variable(it) = held { Some(it) } else { None };
        places.flat_map(|&place| &self.entry(place).binds).filter_map(variable).collect()
    }

    /// Has a plan without effects leave none of the user's values behind.
    pub fn withhold(&self, plan: &mut Plan) {
        plan.exports.retain(|held, _| self.items[held].place < Place::User(0));
    }

    /// The declarations to lower and the slots to import, for those that are `due` and what is `needed`.
    fn select(
        &self,
        due: &[Place],
        needed: &[Held],
        purpose: Purpose,
    ) -> (BTreeSet<Place>, Vec<(Held, u32)>) {
        let (mut places, mut imports) = (BTreeSet::from_iter(due.iter().copied()), BTreeSet::new());
        let mut needed = needed.to_vec();
        while let Some(held) = needed.pop() {
            let Item { place, is_copied, slot, .. } = self.items[&held];
            let slot = match purpose {
                Purpose::Exhibited if is_copied => None,
                // Its slot may be gone, if the code that uses it has been stored.
                Purpose::Exhibited if !places.contains(&place) => Some(0),
                _ => slot,
            };
            if let Some(slot) = slot {
                imports.insert((held, slot));
            } else if places.insert(place) {
                needed.extend(&self.entry(place).uses);
            }
        }
        (places, imports.into_iter().collect())
    }

    /// The outermost heavy values among those that are copied. The user's are first compiled as one
    /// whole, and stored only from the second time, unless that would take long.
    fn worth_storing(&self, places: &BTreeSet<Place>, named: &[Held]) -> BTreeSet<Held> {
        let copied = |held: &Held| Some(self.items[held].place).filter(|it| places.contains(it));
        // With and without the heavy ones that it uses. What two parts share counts twice.
        let mut weights: HashMap<Place, (u32, u32)> = HashMap::new();
        for &place in places {
            let Entry { size, ref uses, .. } = *self.entry(place);
            let weight =
                uses.iter().filter_map(copied).fold((size, size), |(whole, light), part| {
                    let (more, own) = weights[&part];
                    let is_apart = own >= HEAVY && self.entry(part).is_monomorphic;
                    (
                        whole.saturating_add(more),
                        light.saturating_add(if is_apart { 0 } else { own }),
                    )
                });
            weights.insert(place, weight);
        }
        let total: u32 = places.iter().map(|&place| self.entry(place).size).sum();
        let (mut stored, mut opened) = (BTreeSet::new(), HashSet::new());
        let mut pending: Vec<_> = named.iter().map(|&held| (held, true)).collect();
        while let Some((held, is_named)) = pending.pop() {
            let Some(place) = copied(&held) else { continue };
            let (entry, (whole, light)) = (self.entry(place), weights[&place]);
            let is_familiar = entry.has_been_compiled || place < Place::User(0);
            let is_worth = light >= HEAVY && is_familiar || is_named && whole.min(total) >= HUGE;
            if is_worth && entry.is_monomorphic {
                stored.insert(held);
            } else if opened.insert(place) {
                pending
                    .extend(entry.uses.iter().map(|&it| (it, is_named && !entry.is_monomorphic)));
            }
        }
        stored
    }

    /// Notes how far the program for a plan has got.
    pub fn record(&mut self, plan: Plan, ending: Ending) {
        if plan.has_work && ending != Ending::Unbegun {
            self.overdue.clear();

            for &place in plan.earlier.iter().chain(&plan.own) {
                self.entry_mut(place).has_been_compiled = true;
            }
        }
        let mut dropped = Vec::new();
        for (held, slot) in plan.exports {
            let place = self.items[&held].place;
            let is_own = plan.own.first().is_some_and(|&first| first <= place);
            if ending == Ending::Finished || ending == Ending::Unfinished && !is_own {
                self.give_up_source(held, &mut dropped);
                self.item_mut(held).slot = Some(slot);
            } else {
                self.released.push(slot);
            }
        }
        self.release(dropped);
    }

    /// Adds a holder to each item.
    pub fn retain(&mut self, mut pending: Vec<Held>) {
        while let Some(held) = pending.pop() {
            let Some(item) = self.counted(held) else { continue };
            item.holders += 1;
            if item.holders == 1
                && let Some(source) = self.source(held)
            {
                source.wanted += 1;
                pending.extend(source.uses.iter().filter(|_| source.wanted == 1));
            }
        }
    }

    /// Takes a holder from each item.
    pub fn release(&mut self, mut pending: Vec<Held>) {
        while let Some(held) = pending.pop() {
            let Some(item) = self.counted(held) else { continue };
            item.holders -= 1;
            if item.holders == 0 {
                self.give_up_source(held, &mut pending);
                let slot = self.item_mut(held).slot.take();
                self.released.extend(slot);
            }
        }
    }

    /// For an item that was held until now: adds what its declaration then has no need of.
    fn give_up_source(&mut self, held: Held, dropped: &mut Vec<Held>) {
        if let Some(source) = self.source(held) {
            source.wanted -= 1;
            dropped.extend(source.uses.iter().filter(|_| source.wanted == 0));
        }
    }

    /// The user's declaration that would be lowered to get an item.
    fn source(&mut self, held: Held) -> Option<&mut Entry> {
        let &mut Item { place, is_copied, slot, .. } = self.counted(held)?;
        Some(self.entry_mut(place)).filter(|entry| slot.is_none() && (is_copied || !entry.is_due))
    }

    pub fn has_slots(&self) -> bool {
        self.slots <= SLOT_COUNT
    }

    pub fn take_slots(&mut self) -> (u32, Vec<u32>) {
        (self.slots, std::mem::take(&mut self.released))
    }

    fn counted(&mut self, held: Held) -> Option<&mut Item> {
        self.items.get_mut(&held).filter(|item| item.place >= Place::User(0))
    }

    fn item_mut(&mut self, held: Held) -> &mut Item {
        self.items.get_mut(&held).expect("every top-level variable has been entered")
    }

    fn entry(&self, place: Place) -> &Entry {
        place.among([&self.entries[0], &self.entries[1]])
    }

    fn entry_mut(&mut self, place: Place) -> &mut Entry {
        match place {
            Place::Library(position) => &mut self.entries[0][position],
            Place::User(position) => &mut self.entries[1][position],
        }
    }
}

#[derive(Default)]
struct Survey {
    /// The top-level ones, each once.
    uses: Vec<Held>,
    size: u32,
    traits: Traits,
}

/// What some code has.
#[derive(Clone, Copy, Default)]
struct Traits {
    /// Anything that makes, reads or changes what has an identity. For an entry, in all that it uses.
    has_state: bool,
    has_weak_pointers: bool,
    takes_interrupts: bool,
}

impl Traits {
    fn note(&mut self, expression: &ExpressionKind) {
        const STATE: Effects = Effects::READS.union(Effects::WRITES).union(Effects::GENERATES);
        match *expression {
            ExpressionKind::Primitive(name) => {
                let primitive = Primitive::from_name(name.as_str());
                self.has_state |= primitive.is_some_and(|it| it.effects().intersects(STATE));
                self.has_weak_pointers |= primitive == Some(Primitive::WeakNew);
                self.takes_interrupts |= primitive == Some(Primitive::ControlOnInterrupt);
            }
            ExpressionKind::Value(Value::Ref, _)
            | ExpressionKind::Import { .. }
            | ExpressionKind::Foreign(_) => {
                self.has_state = true;
            }
            _ => {}
        }
    }
}

/// Whether an expression that has given a value would quickly give an equal one again. Arithmetic
/// counts, so that `val size = 1024 * 1024` is a constant in later phrases.
fn is_repeatable(tree: &Tree, types: &Types, expression: ExpressionId) -> bool {
    use ExpressionKind::*;
    let is_repeatable = |&part: &ExpressionId| is_repeatable(tree, types, part);
    match &tree.expressions[expression].kind {
        Record(fields) => fields.iter().all(|field| is_repeatable(&field.1)),
        Tuple(parts) | List(parts) | Vector(parts) => parts.iter().all(is_repeatable),
        Apply(function, argument) => {
            let is_harmless = match tree.expressions[*function].kind {
                Value(self::Value::Constructor(_) | self::Value::Exception(_), _) => true,
                Value(self::Value::Overloaded(_), operand) => matches!(
                    types.view(types.list(operand)[0]),
                    View::Primitive(types::Primitive::Int(_) | types::Primitive::Word(_), _)
                ),
                _ => false,
            };
            is_harmless && is_repeatable(argument)
        }
        _ => tree.is_pure(expression),
    }
}
