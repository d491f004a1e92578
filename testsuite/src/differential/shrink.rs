//! Makes SML text smaller while it stays interesting.
//!
//! A declaration is removed, and an expression gives way to a constant or to one within it. Nothing
//! here knows about types: a candidate that is ill typed is refused, and so is not interesting.

use std::io;
use std::time::Instant;

use flintc::frontend::Options;

use crate::phrases::{Phrase, Sort, phrases};

/// One of these has most types.
const CONSTANTS: [&str; 8] = ["()", "0", "0w0", "true", "false", "[]", "0.0", "(raise Div)"];

/// How many of the expressions within another are tried in its place, longest first.
const PARTS_TRIED: usize = 5;

pub(super) fn shrink(
    mut text: String,
    deadline: Instant,
    is_interesting: impl Fn(&str) -> io::Result<bool>,
) -> io::Result<String> {
    loop {
        let length = text.len();
        for sort in [Sort::Declaration, Sort::Expression] {
            let (mut all, mut position) = (of_sort(&text, sort), 0);
            'phrases: while position < all.len() {
                for candidate in candidates(&text, &all[position..]) {
                    if Instant::now() >= deadline {
                        return Ok(text);
                    } else if is_interesting(&candidate)? {
                        text = candidate;
                        all = of_sort(&text, sort);
                        continue 'phrases;
                    }
                }
                position += 1;
            }
        }
        if text.len() == length {
            return Ok(text
                .lines()
                .filter(|line| !line.trim().is_empty())
                .flat_map(|line| [line, "\n"])
                .collect());
        }
    }
}

/// Declarations come last first, so that uses go before what they use. Expressions come before those
/// within them.
fn of_sort(text: &str, sort: Sort) -> Vec<Phrase> {
    let mut all = phrases(text.as_bytes(), &Options::default()).unwrap_or_default();
    all.retain(|phrase| phrase.sort == sort);
    if sort == Sort::Declaration {
        all.sort_by_key(|phrase| (std::cmp::Reverse(phrase.range.end), phrase.range.start));
    }
    all
}

/// The shorter texts in which the first phrase has changed.
fn candidates(text: &str, phrases: &[Phrase]) -> Vec<String> {
    let Phrase { sort, range } = &phrases[0];
    let mut replacements = vec![String::new()];
    if *sort == Sort::Expression {
        let within = phrases[1..].iter().take_while(|part| part.range.end <= range.end);
        let mut parts: Vec<_> = within.map(|part| &text[part.range.clone()]).collect();
        parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
        let parts = parts
            .into_iter()
            .take(PARTS_TRIED)
            .map(|part| if part.contains(' ') { format!("({part})") } else { part.into() });
        replacements = CONSTANTS.map(String::from).into_iter().chain(parts).collect();
    }
    replacements.retain(|replacement| replacement.len() < range.len());
    let replace = |new: &String| [&text[..range.start], new, &text[range.end..]].concat();
    replacements.iter().map(replace).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn shrinking_leaves_what_matters() {
        let text = "val a = 1\nval b = if a > 0 then (f a, culprit 7) else raise E\nfun c x = x\n";
        let is_interesting = |text: &str| Ok(text.contains("culprit"));
        let shrunk =
            shrink(text.into(), Instant::now() + Duration::from_secs(3600), is_interesting);
        assert_eq!(shrunk.unwrap().replace(['(', ')'], ""), "val b = culprit\n");
    }
}
