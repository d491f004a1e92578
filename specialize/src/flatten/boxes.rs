//! Which tuples need their box.
//!
//! Every variable and slot of a record type is a *place*, with a place for each field that is a
//! record in turn. Values move along edges between places, and three facts spread over that graph:
//!
//! - **Fresh** goes forwards from where a tuple is built. A slot that nothing fresh reaches gains
//!   nothing from flattening, since its tuples are in the heap already. A tuple that is built around a
//!   new ref, and is stored somewhere, is not fresh: it stays whole to [take in](crate::FlattenData) the ref.
//! - **Needs a box** goes backwards from where a tuple is stored or otherwise used whole, so that
//!   the box is made once, where it was before.
//! - **Has a box** goes forwards from where a tuple is loaded, or gets a box for another reason.
//!
//! A need stops at a function's results unless they may have a box: a caller that builds the tuple
//! does only what the callee would have done, and other callers are spared. Likewise it
//! stops at a parameter that is needed whole only on some paths, if every caller builds the tuple
//! just to pass it. A loop that stores its last state then allocates once, not at every step.

mod graph;

use std::mem::replace;

use flint_ir::{Census, Program};
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::flow::{Flow, Slot};
use crate::reshape::Layout;

/// One tuple is spread into no more values than this, so that a call's arguments stay in registers.
const WIDEST: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decision {
    Spread { width: usize },
    Shared,
    TooWide { limit: usize },
    NeverFresh,
    NeededWhole,
}

type PlaceId = usize;

#[derive(Default)]
struct Place {
    /// One for each field: its place, if it is a record. There are none if the record is too wide.
    fields: Option<Vec<Option<PlaceId>>>,
    receivers: SmallVec<[PlaceId; 2]>,
    senders: SmallVec<[PlaceId; 2]>,
    is_result: bool,
    /// For a parameter: whether the callee may build the tuple in its callers' stead.
    can_rebuild: bool,
    is_fresh: bool,
    needs_box: bool,
    has_box: bool,
}

enum Event {
    Needs(PlaceId),
    Has(PlaceId),
}

pub(super) struct Boxes {
    places: Vec<Place>,
    slots: HashMap<Slot, PlaceId>,
}

impl Boxes {
    pub(super) fn new(program: &Program, flow: &Flow, census: &Census) -> Self {
        let (mut boxes, fresh, mut events) = graph::build(program, flow, census);
        boxes.spread_freshness(fresh);
        let stale = boxes.places.iter().enumerate().filter(|(_, place)| !place.is_fresh);
        events.extend(stale.map(|(id, _)| Event::Has(id)));
        boxes.settle(events);
        boxes
    }

    /// The layouts of the slots that are spread.
    pub(super) fn layouts(&self) -> HashMap<Slot, Layout> {
        let layouts = self.slots.iter().map(|(&slot, &place)| (slot, self.layout(Some(place))));
        layouts.filter(|(_, layout)| *layout != Layout::Whole).collect()
    }

    /// What becomes of the record in a slot, which is `None` if its row is fixed.
    pub(super) fn decision(&self, slot: Option<Slot>) -> Decision {
        let Some(slot) = slot else { return Decision::Shared };
        let Some(&id) = self.slots.get(&slot) else { return Decision::NeverFresh };
        match &self.places[id] {
            Place { fields: None, .. } => Decision::TooWide { limit: WIDEST },
            Place { is_fresh: false, .. } => Decision::NeverFresh,
            Place { needs_box: true, .. } => Decision::NeededWhole,
            _ => Decision::Spread { width: self.layout(Some(id)).width() },
        }
    }

    fn layout(&self, place: Option<PlaceId>) -> Layout {
        match place.map(|id| &self.places[id]) {
            Some(Place { fields: Some(fields), is_fresh: true, needs_box: false, .. }) => {
                Layout::Spread(fields.iter().map(|&field| self.layout(field)).collect())
            }
            _ => Layout::Whole,
        }
    }

    fn spread_freshness(&mut self, mut waiting: Vec<PlaceId>) {
        while let Some(id) = waiting.pop() {
            if !replace(&mut self.places[id].is_fresh, true) {
                waiting.extend(&self.places[id].receivers);
            }
        }
    }

    fn settle(&mut self, mut events: Vec<Event>) {
        while let Some(event) = events.pop() {
            let (Event::Needs(id) | Event::Has(id)) = event;
            let flag = match event {
                Event::Needs(_) => &mut self.places[id].needs_box,
                Event::Has(_) => &mut self.places[id].has_box,
            };
            if replace(flag, true) {
                continue;
            }
            let place = &self.places[id];
            let fields = place.fields.iter().flatten().flatten().copied();
            if let Event::Needs(_) = event {
                let must_give = |&sender: &PlaceId| {
                    let Place { is_result, has_box, can_rebuild, .. } = self.places[sender];
                    !can_rebuild && (!is_result || has_box)
                };
                events.extend(
                    place.senders.iter().copied().filter(must_give).chain(fields).map(Event::Needs),
                );
                events.push(Event::Has(id));
            } else {
                events.extend(place.receivers.iter().copied().chain(fields).map(Event::Has));
                if place.is_result
                    && place.receivers.iter().any(|&receiver| self.places[receiver].needs_box)
                {
                    events.push(Event::Needs(id));
                }
            }
        }
    }
}
