//! The table of a profile, for a terminal.

use std::fmt::Write;

use flint_abi::profile::Measure;

use crate::profile::calls::{Frame, Tree};
use crate::profile::recording::Recording;

/// With fewer samples of time than this, the shares are mostly chance.
const FEW_SAMPLES: u64 = 25;

pub(super) fn render(recording: &Recording, tree: &Tree, most_rows: usize) -> String {
    let (legend, whole) = (&recording.legend, tree.total());
    let mut weights = tree.rows(legend);
    weights.retain(|&(frame, _)| frame != Frame::Omitted);
    // The collector has its row however little it did.
    if legend.measure == Measure::Time && weights.iter().all(|it| it.0 != Frame::Collector) {
        weights.push((Frame::Collector, Default::default()));
    }
    let is_shown = |&(rank, &(frame, _)): &_| rank < most_rows || frame == Frame::Collector;
    let share = |weight: u64| format!("{:.1}%", 100.0 * weight as f64 / whole.max(1) as f64);
    let rows = weights.iter().enumerate().filter(is_shown).map(|(_, &(frame, weight))| {
        let place = frame.place(legend).map(|place| legend.spell(place)).unwrap_or_default();
        let name = frame.name(legend).to_owned();
        [share(weight.own), share(weight.total), name, place, amount(legend.measure, weight.own)]
    });
    let unit = if legend.measure == Measure::Time { "time" } else { "bytes" };
    let heading = ["self", "total", "function", "place", unit].map(String::from);
    let rows: Vec<_> = [heading].into_iter().chain(rows).collect();

    let [names, places] = [2, 3].map(|at| rows.iter().map(|row| row[at].chars().count()).max());
    let (names, places) = (names.unwrap_or(0), places.unwrap_or(0));
    let mut text = summary(recording, whole) + "\n";
    for [own, total, name, place, amount] in &rows {
        _ = writeln!(text, "{own:>6} {total:>6}  {name:names$}  {place:places$} {amount:>9}");
    }
    if let more @ 1.. = weights.len() + 1 - rows.len() {
        _ = writeln!(text, "and {more} more; `--rows` sets how many are printed");
    }
    if legend.measure == Measure::Time && recording.samples < FEW_SAMPLES {
        text += "note: the run was too short for these shares to be trusted\n";
    }
    text
}

/// One line that says what was measured, and how much of it there was.
pub(super) fn summary(recording: &Recording, whole: u64) -> String {
    let Recording { legend, samples, .. } = recording;
    let plural = if *samples == 1 { "" } else { "s" };
    let whole = amount(legend.measure, whole);
    format!("{}: {whole} in {samples} sample{plural}", title(legend.measure))
}

pub(super) fn title(measure: Measure) -> &'static str {
    match measure {
        Measure::Time => "processor time",
        Measure::Allocation => "allocation",
        Measure::Live => "live data at the peak",
        Measure::Counts => "counts",
    }
}

fn amount(measure: Measure, weight: u64) -> String {
    let scaled = |unit: u64| weight as f64 / unit as f64;
    match (measure, weight) {
        (Measure::Time, ..1_000_000_000) => format!("{:.0} ms", scaled(1_000_000)),
        (Measure::Time, _) => format!("{:.2} s", scaled(1_000_000_000)),
        (_, ..0x400) => format!("{weight} B"),
        (_, ..0x10_0000) => format!("{:.1} KB", scaled(1 << 10)),
        (_, ..0x4000_0000) => format!("{:.1} MB", scaled(1 << 20)),
        _ => format!("{:.2} GB", scaled(1 << 30)),
    }
}
