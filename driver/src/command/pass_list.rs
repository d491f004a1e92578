//! The text of `flintc passes`.

use flint_ir::OptionInfo;

use super::CONVERT;
use crate::{Passes, Pipeline};

/// The steps that are no passes, with their descriptions.
const TRANSLATIONS: [(&str, &str); 3] = [
    ("lower", "parse, type-check and translate SML to the lambda IR"),
    (CONVERT, "translate the lambda IR to CPS"),
    ("asm", "select instructions, allocate registers and emit machine code"),
];

pub(super) fn list(pipeline: &Pipeline, is_whole: bool) -> String {
    let [lower, convert, asm] = TRANSLATIONS.map(|(name, description)| row(name, description));
    [lower, rows(&pipeline.lambda, is_whole), convert, rows(&pipeline.cps, is_whole), asm].concat()
}

/// The name of each step that makes a program, and a line on what it does.
pub(super) fn descriptions(
    pipeline: &Pipeline,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    let lambda = pipeline.lambda.iter().map(|pass| (pass.name(), pass.description()));
    let cps = pipeline.cps.iter().map(|pass| (pass.name(), pass.description()));
    lambda.chain(cps).chain(TRANSLATIONS)
}

fn rows<P>(passes: &Passes<P>, is_whole: bool) -> String {
    if !is_whole {
        return passes.iter().map(|pass| row(pass.name(), pass.description())).collect();
    }
    let mut text = String::new();
    for (place, (pass, is_on)) in passes.all().enumerate() {
        let name = pass.name();
        let runs_within =
            |count| passes.all().take(count).filter(|(it, _)| it.name() == name).count();
        let run = runs_within(place + 1);
        let title = if runs_within(usize::MAX) > 1 { format!("{name} {run}") } else { name.into() };
        text +=
            &row(&title, &format!("{}{}", if is_on { "" } else { "(off) " }, pass.description()));
        for OptionInfo { name: option, default, description, .. } in pass.options() {
            if run == 1 {
                text += &row("", &format!("  {name}.{option}={default}: {description}"));
            }
        }
    }
    text
}

fn row(name: &str, description: &str) -> String {
    format!("{name:18} {description}\n")
}
