//! Profiles in the formats of other tools.

use std::collections::HashMap;
use std::fmt::Write;

use flint_abi::profile::Measure;
use serde_json::{Value, json};

use crate::profile::calls::{Frame, Tree};
use crate::profile::legend::Legend;

/// A line for each stack, as `flamegraph.pl` and `inferno` read them: the frames from the oldest,
/// with semicolons between, and then a weight in microseconds or bytes.
pub(super) fn folded(legend: &Legend, tree: &Tree) -> String {
    let mut text = String::new();
    let label = |frame: Frame| match frame {
        Frame::Code { line: Some(place), .. } => {
            // A path may hold anything, and the format has no escapes.
            let place = legend.spell(place).replace(|it: char| it == ';' || it.is_control(), "_");
            format!("{} ({place})", frame.name(legend))
        }
        _ => frame.name(legend).to_owned(),
    };
    for_each_stack(legend, tree, label, |stack, weight| {
        _ = writeln!(text, "{} {weight}", stack.join(";"));
    });
    text
}

/// A sampled profile in speedscope's own format.
pub(super) fn speedscope(legend: &Legend, tree: &Tree, program: &str) -> String {
    let (mut frames, mut numbers) = (Vec::new(), HashMap::new());
    let number = |frame: Frame| {
        *numbers.entry(frame).or_insert_with(|| {
            let name = frame.name(legend);
            frames.push(frame.place(legend).map_or(json!({ "name": name }), |place| {
                json!({ "name": name, "file": legend.files[place.file].path, "line": place.line })
            }));
            frames.len() - 1
        })
    };
    let (mut samples, mut weights) = (Vec::<Value>::new(), Vec::new());
    for_each_stack(legend, tree, number, |stack, weight| {
        samples.push(stack.into());
        weights.push(weight);
    });
    let profile = json!({
        "type": "sampled",
        "name": format!("{program}: {}", super::table::title(legend.measure)),
        "unit": if legend.measure == Measure::Time { "microseconds" } else { "bytes" },
        "startValue": 0,
        "endValue": weights.iter().sum::<u64>(),
        "samples": samples,
        "weights": weights,
    });
    let file = json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": concat!("flintc@", env!("CARGO_PKG_VERSION")),
        "name": program,
        "shared": { "frames": frames },
        "profiles": [profile],
    });
    format!("{file}\n")
}

/// Visits each stack that has a weight of its own.
fn for_each_stack<T>(
    legend: &Legend,
    tree: &Tree,
    mut label: impl FnMut(Frame) -> T,
    mut visit: impl FnMut(&[T], u64),
) {
    let unit = if legend.measure == Measure::Time { 1000 } else { 1 };
    let mut stack = Vec::new();
    for (depth, call) in tree.preorder() {
        stack.truncate(depth);
        stack.push(label(call.frame));
        if call.weight.own > 0 {
            visit(&stack, call.weight.own.div_ceil(unit));
        }
    }
}
