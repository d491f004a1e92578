//! Where exceptions come from. A traced exception has a third field, with the instructions whose
//! frames it has left, and a fourth with the original.

use std::fmt::Write;

use super::Machine;
use crate::evaluate::value::{Species, Value};
use crate::interpreter::code::Address;

/// How many instructions an exception keeps, so that raising it again and again takes no more space.
const MOST_KEPT: usize = 1000;

/// How many lines a backtrace has at most.
const MOST_LINES: usize = 40;

impl Machine<'_, '_> {
    /// `exn.trace`
    pub(super) fn traced(&mut self, exception: &Value) -> Value {
        let mut way = way_of(exception);
        way.extend(self.left.drain(..).take(MOST_KEPT - way.len()));
        let way = Value::string(Vec::from_iter(way.into_iter().flat_map(Address::to_le_bytes)));
        let fields =
            exception.fields()[..2].iter().cloned().chain([way, exception.original().clone()]);
        Value::block(Species::Exception, fields.collect())
    }

    /// `exn.backtrace`
    pub(super) fn backtrace(&self, exception: &Value, as_places: bool) -> Value {
        if !self.state.limits.has_backtraces {
            return Value::string(&[][..]);
        }
        let sources = self.sources;
        let sites = way_of(exception).into_iter().map(|at| self.code.sites[at as usize].span);
        let frames = sites.flat_map(|site| sources.chain(site));
        let frames: Vec<_> = frames.filter(|frame| !sources.is_library(frame.span)).collect();
        let mut text = String::new();
        for run in frames.chunk_by(|one, other| !as_places && one == other) {
            let Some(place) = sources.locate(run[0].span) else { continue };
            if as_places {
                _ = write!(text, "{place}\0");
            } else if text.lines().count() < MOST_LINES {
                let verb = if text.is_empty() { "raised at" } else { "called from" };
                let function = run[0].function.map(|name| format!(" in {name}"));
                let times = (run.len() > 1).then(|| format!(" ({} times)", run.len()));
                let [function, times] = [function, times].map(Option::unwrap_or_default);
                _ = writeln!(text, "  {verb} {place}{function}{times}");
            }
        }
        Value::string(text.as_bytes())
    }
}

fn way_of(exception: &Value) -> Vec<Address> {
    let Some(way) = exception.fields().get(2) else { return Vec::new() };
    way.bytes().as_chunks().0.iter().copied().map(Address::from_le_bytes).collect()
}
