//! A profile as one HTML page: a flame graph, the functions, and the source with each line's share.
//!
//! `pages/profiler/profile.js` describes the data.

use std::collections::{BTreeMap, HashMap};

use flint_abi::profile::Measure;
use serde_json::{Value, json};

use super::table;
use crate::command::pages::{Page, module};
use crate::profile::calls::{Frame, Tree};
use crate::profile::legend::Place;
use crate::profile::recording::Recording;

const PAGE: Page = Page {
    body: include_str!("../pages/profiler/page.html"),
    style: include_str!("../pages/profiler/style.css"),
    modules: &[
        module!("profiler/main.js"),
        module!("profiler/flames.js"),
        module!("profiler/profile.js"),
    ],
};

/// The flame graph has the heaviest calls, up to about this many.
const MOST_CALLS: usize = 100_000;

pub(super) fn render(
    recording: &Recording,
    functions: &Tree,
    lines: &Tree,
    program: &str,
) -> String {
    let legend = &recording.legend;
    let mut heaviest_lines = HashMap::new();
    for (frame, _) in lines.weights(|frame| frame) {
        heaviest_lines.entry(frame.without_line()).or_insert(frame.place(legend));
    }
    let weights = functions.rows(legend);
    let frames = weights.iter().map(|&(frame, weight)| {
        let pair = |place: Option<Place>| place.map(|Place { file, line }| [file, line]);
        let kind = match frame.place(legend) {
            Some(place) if legend.files[place.file].is_library => "library",
            Some(_) => "user",
            None => "system",
        };
        json!({
            "name": frame.name(legend), "kind": kind, "own": weight.own, "total": weight.total,
            "place": pair(frame.place(legend)), "heaviest": pair(heaviest_lines[&frame]),
        })
    });

    let numbers: HashMap<Frame, usize> = weights.iter().map(|it| it.0).zip(0..).collect();
    let mut totals: Vec<_> = functions.calls.iter().map(|call| call.weight.total).collect();
    totals.sort_unstable_by(|one, other| other.cmp(one));
    let negligible = totals.get(MOST_CALLS).copied().unwrap_or(0);
    let calls = functions.preorder().filter(|(_, call)| call.weight.total > negligible);
    let calls = calls.map(|(depth, call)| json!([depth, numbers[&call.frame], call.weight.total]));

    let mut annotations = vec![BTreeMap::new(); legend.files.len()];
    for (place, weight) in lines.weights(|frame| frame.place(legend)) {
        if let Some(Place { file, line }) = place {
            annotations[file].insert(line, [weight.own, weight.total]);
        }
    }
    let files = legend.files.iter().zip(annotations).map(|(file, weights)| {
        let is_shown = !(file.lines.is_empty() || file.is_library && weights.is_empty());
        json!({ "path": file.path, "lines": is_shown.then_some(&file.lines), "weights": weights })
    });

    let data = json!({
        "program": program,
        "summary": table::summary(recording, lines.total()),
        "unit": if legend.measure == Measure::Time { "nanoseconds" } else { "bytes" },
        "whole": lines.total(),
        "frames": frames.collect::<Value>(),
        "calls": calls.collect::<Value>(),
        "files": files.collect::<Value>(),
    });
    PAGE.render(&format!("{program}: {}", table::title(legend.measure)), &data)
}
