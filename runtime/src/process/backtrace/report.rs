//! Turns points of code into the lines of a backtrace. Nothing here allocates.

use core::fmt::{self, Display};

use flint_abi::{FrameId, Place, PlaceId, Places, TextId};

use super::folded::{Folded, Item, LONGEST_CYCLE};
use crate::process::output::Text;
use crate::process::program;

/// How many lines are shown at each end of a long backtrace.
const SHOWN: usize = 20;

/// What happened at the first point of a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    Raise,
    /// The list only carries on from an earlier one.
    Call,
    /// The program could not go on.
    Halt,
}

/// The calls in the user's code that led to a failure, innermost first.
pub(in crate::process) struct Backtrace {
    places: Places<'static>,
    lines: Folded<Line, 0>,
    count: u32,
    /// That of the next line.
    verb: Verb,
    /// The outermost function of the library since the last line.
    library: Option<TextId>,
    /// The last point so far. The next list may start in the same frame, and share inlined calls.
    held: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Line {
    verb: Verb,
    place: PlaceId,
    library: Option<TextId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verb {
    Raised,
    RaisedAgain,
    Stopped,
    Called,
}

impl Backtrace {
    pub(super) fn new() -> Self {
        let (places, lines) = (program::places(), Folded::new());
        Self { places, lines, count: 0, verb: Verb::Raised, library: None, held: None }
    }

    pub(super) fn add_calls(&mut self, start: Start, calls: impl Iterator<Item = u32>) {
        if !self.places.index.is_empty() {
            let mut points = Folded::<u32, 0>::new();
            calls.for_each(|point| points.push(point));
            self.add(start, points.finish());
        }
    }

    pub(super) fn add(&mut self, start: Start, items: &[Item<u32>]) {
        match (start, items) {
            (Start::Raise, &[Item::One(point), ..]) => self.raise(point),
            (Start::Halt, _) => self.verb = Verb::Stopped,
            _ => {}
        }
        for (position, &item) in items.iter().enumerate() {
            self.release(None);
            match item {
                Item::One(point) => self.held = Some(point),
                Item::Cycle { period, times } => {
                    self.cycle(&items[position - usize::from(period)..position], times);
                }
                Item::Gap(frames) => self.lines.skip(frames),
            }
        }
    }

    /// A raise after the first has a line, unless it is the library's.
    fn raise(&mut self, point: u32) {
        self.release(Some(point));
        let place = self.places.frames(point).next().map(|(_, place)| self.places.place(place));
        if self.count > 0 && place.is_some_and(|place| place.position.is_some()) {
            (self.verb, self.library) = (Verb::RaisedAgain, None);
        }
    }

    /// Adds the frames of the point that is held, but for those which the `next` has too.
    fn release(&mut self, next: Option<u32>) {
        let places = self.places;
        let is_shared = |frame: FrameId| {
            next.is_some_and(|next| places.frames(next).skip(1).any(|(other, _)| other == frame))
        };
        let frames = self.held.take().into_iter().flat_map(|point| places.frames(point));
        for (_, place) in frames.take_while(|&(frame, _)| !is_shared(frame)) {
            match places.place(place) {
                Place { function, position: None } => self.library = function,
                _ => {
                    self.lines.push(Line { verb: self.verb, place, library: self.library.take() });
                    (self.verb, self.count) = (Verb::Called, self.count + 1);
                }
            }
        }
    }

    /// Spells out enough rounds for the lines to show their own cycle, and counts the others.
    fn cycle(&mut self, round: &[Item<u32>], times: u32) {
        let (spelled, mut lines) = (times.min(LONGEST_CYCLE as u32), 0);
        for _ in 0..spelled {
            let before = self.count;
            self.add(Start::Call, round);
            self.release(None);
            lines = self.count - before;
        }
        self.lines.repeat(lines, times - spelled);
    }

    /// The text for people.
    pub fn lines(&mut self) -> impl Display {
        self.release(None);
        self.lines.finish();
        self.lines.shorten(SHOWN);
        let (places, items) = (self.places, self.lines.finish());
        let is_repeat = |first: &Item<Line>, next: &Item<Line>| match (first, next) {
            (Item::One(_), Item::Cycle { period: 1, .. }) => true,
            _ => matches!(first, Item::One(_)) && first == next,
        };
        fmt::from_fn(move |f| {
            items.chunk_by(is_repeat).try_for_each(|run| match (run[0], run[run.len() - 1]) {
                (Item::One(line), Item::Cycle { times, .. }) => {
                    line.write(places, u64::from(times) + run.len() as u64 - 1, f)
                }
                (Item::One(line), _) => line.write(places, run.len() as u64, f),
                (Item::Cycle { period, times }, _) => {
                    let plural = if times == 1 { "" } else { "s" };
                    writeln!(f, "  ... the last {period} calls, {times} more time{plural}")
                }
                (Item::Gap(frames), _) => writeln!(f, "  ... at least {frames} more calls"),
            })
        })
    }

    /// The position of each line, with a NUL after it.
    pub(super) fn places(&mut self) -> impl Display {
        self.release(None);
        let (places, items) = (self.places, self.lines.finish());
        let lines = move |(at, item): (usize, &Item<Line>)| match *item {
            Item::Cycle { period, times } => (&items[at - usize::from(period)..at], times),
            _ => (&items[at..=at], 1),
        };
        fmt::from_fn(move |f| {
            let rounds = items.iter().enumerate().map(lines);
            let mut all = rounds.flat_map(|(round, times)| (0..times).flat_map(move |_| round));
            all.try_for_each(|item| match item {
                Item::One(line) => write!(f, "{}\0", line.position(places)),
                _ => Ok(()),
            })
        })
    }
}

impl Line {
    fn write(self, places: Places<'_>, times: u64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.verb {
            Verb::Raised => "raised at",
            Verb::RaisedAgain => "raised again at",
            Verb::Stopped => "stopped at",
            Verb::Called => "called from",
        };
        write!(f, "  {verb} {}", self.position(places))?;
        for (joint, name) in [(" in", places.place(self.place).function), (", via", self.library)] {
            name.map_or(Ok(()), |name| write!(f, "{joint} {}", Text(places.text(name))))?;
        }
        if times > 1 { writeln!(f, " ({times} times)") } else { writeln!(f) }
    }

    fn position(self, places: Places<'_>) -> impl Display {
        fmt::from_fn(move |f| {
            places.place(self.place).position.map_or(Ok(()), |(path, line, column)| {
                write!(f, "{}:{line}:{column}", Text(places.text(path)))
            })
        })
    }
}
