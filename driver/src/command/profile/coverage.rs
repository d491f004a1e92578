//! What ran and what did not: a table by file, and a tracefile as `geninfo(1)` of LCOV describes it.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use crate::profile::recording::Recording;

/// The most runs of lines that the table names for one file.
const MOST_GAPS: usize = 8;

#[derive(Default)]
pub(super) struct File<'a> {
    /// How often each line that has code has run.
    lines: BTreeMap<usize, u64>,
    /// Each with its line and its calls.
    functions: Vec<(&'a str, usize, u64)>,
    /// The line and the count of each way out of each choice.
    choices: Vec<Vec<(usize, u64)>>,
}

type Files<'a> = BTreeMap<&'a str, File<'a>>;

pub(super) fn tally(recording: &Recording) -> Files<'_> {
    let (legend, counters) = (&recording.legend, recording.counters());
    let mut files: Vec<_> = legend.files.iter().map(|_| File::default()).collect();
    for count in &legend.coverage.lines {
        let runs = files[count.place.file].lines.entry(count.place.line).or_default();
        *runs = count.value(&counters).max(*runs);
    }
    for (name, calls) in &legend.coverage.functions {
        files[calls.place.file].functions.push((name, calls.place.line, calls.value(&counters)));
    }
    for arms in &legend.coverage.choices {
        // A generator's choice may have arms in the user's specification.
        let first = arms[0].place;
        let arms = arms.iter().map(|arm| {
            (
                if arm.place.file == first.file { arm.place } else { first }.line,
                arm.value(&counters),
            )
        });
        files[first.file].choices.push(arms.collect());
    }
    legend.files.iter().map(|file| &*file.path).zip(files).collect()
}

impl File<'_> {
    /// For lines, branches and functions: how many have run, and how many there are.
    fn scores(&self) -> [(usize, usize); 3] {
        fn score(counts: impl Iterator<Item = u64>) -> (usize, usize) {
            counts.fold((0, 0), |(hit, all), count| (hit + usize::from(count > 0), all + 1))
        }
        [
            score(self.lines.values().copied()),
            score(self.choices.iter().flatten().map(|arm| arm.1)),
            score(self.functions.iter().map(|function| function.2)),
        ]
    }

    /// The lines that never ran, as in `3, 10-14`.
    fn gaps(&self) -> String {
        let lines: Vec<_> = self.lines.iter().map(|(&line, &count)| (line, count == 0)).collect();
        let runs = lines.chunk_by(|one, next| one.1 == next.1).filter(|run| run[0].1);
        let spell = |(index, run): (usize, &[(usize, bool)])| match run {
            _ if index == MOST_GAPS => "...".into(),
            [(first, _), .., (last, _)] => format!("{first}-{last}"),
            _ => run[0].0.to_string(),
        };
        runs.take(MOST_GAPS + 1).enumerate().map(spell).collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn table(files: &Files<'_>) -> String {
    let cells = |scores: [(usize, usize); 3]| {
        scores.map(|(hit, all)| match (1000 * hit).checked_div(all) {
            // Rounding down keeps 100% for a file that lacks nothing.
            Some(share) => format!("{}.{}% of {all}", share / 10, share % 10),
            None => "-".into(),
        })
    };
    let heading = ["lines", "branches", "functions"].map(String::from);
    let mut rows = vec![(heading, "file", "never run".to_owned())];
    rows.extend(files.iter().map(|(&path, file)| (cells(file.scores()), path, file.gaps())));
    if files.len() > 1 {
        let sums = files.values().map(File::scores).fold([(0, 0); 3], |sums, scores| {
            std::array::from_fn(|at| (sums[at].0 + scores[at].0, sums[at].1 + scores[at].1))
        });
        rows.push((cells(sums), "(all)", String::new()));
    }
    let cell = rows.iter().flat_map(|row| &row.0).map(String::len).max().unwrap_or(0);
    let paths = rows.iter().map(|row| row.1.chars().count()).max().unwrap_or(0);
    let line = |([lines, branches, functions], path, gaps): &([String; 3], &str, String)| {
        let line =
            format!("{lines:>cell$}  {branches:>cell$}  {functions:>cell$}  {path:paths$}  {gaps}");
        line.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

pub(super) fn lcov(files: &Files<'_>) -> String {
    let mut text = String::new();
    for (path, file) in files {
        let [lines, branches, functions] = file.scores();
        // The format has no escapes, and a line break would start another record.
        _ = writeln!(text, "TN:\nSF:{}", path.replace(['\n', '\r'], "?"));

        let mut namesakes = HashMap::new();
        for &(name, line, calls) in &file.functions {
            // A name must be unique in its file, and one in SML has no spaces.
            let name = match *namesakes.entry(name).and_modify(|count| *count += 1).or_insert(1) {
                1 => name.to_owned(),
                count => format!("{name} ({count})"),
            };
            _ = writeln!(text, "FN:{line},{name}\nFNDA:{calls},{name}");
        }
        _ = writeln!(text, "FNF:{}\nFNH:{}", functions.1, functions.0);

        // Viewers show a choice on one line, and number the choices of each line from zero.
        let mut blocks = HashMap::new();
        for arms in &file.choices {
            let line = arms.iter().map(|arm| arm.0).min().expect("a choice has arms");
            let block = *blocks.entry(line).and_modify(|block| *block += 1).or_insert(0);
            let was_reached = arms.iter().any(|arm| arm.1 > 0)
                || file.lines.get(&line).is_some_and(|&runs| runs > 0);
            for (branch, (_, count)) in arms.iter().enumerate() {
                let taken = if was_reached { count.to_string() } else { "-".into() };
                _ = writeln!(text, "BRDA:{line},{block},{branch},{taken}");
            }
        }
        _ = writeln!(text, "BRF:{}\nBRH:{}", branches.1, branches.0);

        file.lines.iter().for_each(|(line, count)| _ = writeln!(text, "DA:{line},{count}"));
        _ = writeln!(text, "LF:{}\nLH:{}\nend_of_record", lines.1, lines.0);
    }
    text
}
