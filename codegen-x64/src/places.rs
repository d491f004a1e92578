//! Makes the table from which the runtime writes backtraces.
//!
//! A backtrace shows the user's code. Of the library's, it names only the function that the user's
//! code called, if that has a public name, so that is all that the table keeps.

use flint_abi::{FrameId, Place, PlaceId, PlaceTable, TextId};
use flint_ir::{Frame, Name, Scope, Sources, Span};
use hashbrown::HashMap;

use crate::elf::Image;

/// The places of an image's safepoints and marks.
pub(crate) fn tabulate(image: &Image, sources: &Sources) -> PlaceTable {
    let mut points: Vec<_> =
        image.safepoints.iter().chain(&image.marks).map(|it| it.return_address).collect();
    points.sort_unstable();

    let table = PlaceTable::at(image.origin.places);
    let (texts, places, frames, scopes) = Default::default();
    let mut writer = Writer { sources, table, texts, places, frames, scopes };
    let locate = |point: u32| Some((point, writer.site(image.site_at(point - 1))?));
    let points: Vec<_> = points.into_iter().filter_map(locate).collect();
    writer.table.points(&points);
    writer.table
}

struct Writer<'a> {
    sources: &'a Sources,
    table: PlaceTable,
    texts: HashMap<&'a str, TextId>,
    /// By function and start, which is left out for the library.
    places: HashMap<(Option<Name>, Option<u32>), PlaceId>,
    frames: HashMap<(PlaceId, Option<FrameId>), FrameId>,
    /// A frame of each scope's code, and the calls around it.
    scopes: HashMap<Scope, (Frame, Chain)>,
}

#[derive(Clone, Copy, Default)]
struct Chain {
    innermost: Option<FrameId>,
    is_in_library: bool,
}

impl<'a> Writer<'a> {
    fn site(&mut self, site: Span) -> Option<FrameId> {
        let (mut frame, calls) = match self.scopes.get(&site.scope()) {
            _ if site == Span::NONE => return None,
            Some(&known) => known,
            None => {
                let links: Vec<_> = self.sources.chain(site).collect();
                let calls =
                    (links[1..].iter()).rfold(Chain::default(), |outer, it| self.link(*it, outer));
                *self.scopes.entry(site.scope()).or_insert((links[0], calls))
            }
        };
        frame.span = site;
        self.link(frame, calls).innermost
    }

    fn link(&mut self, link: Frame, outer: Chain) -> Chain {
        let Frame { span, function, .. } = link;
        let is_in_library = self.sources.is_library(span);
        if span == Span::NONE || is_in_library && (outer.is_in_library || function.is_none()) {
            return outer;
        }
        let function = self.sources.public_name(link);
        let place = self.place(function, (!is_in_library).then_some(span));
        let frame = self.frames.entry((place, outer.innermost));
        let frame = *frame.or_insert_with(|| self.table.frame(place, outer.innermost));
        Chain { innermost: Some(frame), is_in_library }
    }

    fn place(&mut self, function: Option<Name>, span: Option<Span>) -> PlaceId {
        let key = (function, span.map(|span| span.start));
        self.places.get(&key).copied().unwrap_or_else(|| {
            let function = function.map(|name| self.text(name.as_str()));
            let location = span.and_then(|span| self.sources.locate(span));
            let position =
                location.map(|it| (self.text(it.path), it.line as u32, it.column as u32));
            *self.places.entry(key).or_insert(self.table.place(Place { function, position }))
        })
    }

    fn text(&mut self, text: &'a str) -> TextId {
        *self.texts.entry(text).or_insert_with(|| self.table.text(text))
    }
}
