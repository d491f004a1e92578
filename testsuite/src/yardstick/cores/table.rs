//! The best timing of each run, and the table of their ratios.

use std::collections::BTreeMap;
use std::fmt;

use crate::yardstick::results::{MEGABYTE, Setback, geometric_mean};

/// One way to build a program and run it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lane {
    Sequential,
    One,
    /// A worker for each core.
    All,
    /// Several for each.
    Crowd,
    /// MPL, with a worker for each core.
    Mpl,
}

#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub seconds: f64,
    pub peak_bytes: f64,
    pub shares: Shares,
}

/// Percentages. A summary has the last two only if there were several workers.
#[derive(Clone, Copy)]
pub(super) struct Shares {
    collecting: Option<f64>,
    idle: Option<f64>,
    waiting: Option<f64>,
}

impl Shares {
    /// From the text of `gc-summary`.
    pub fn read(summary: &str) -> Self {
        let after = |label| summary.split_once(label)?.1.split_once('%')?.0.trim().parse().ok();
        Self {
            collecting: after("time collecting:"),
            idle: after("with no task:"),
            waiting: after("waiting in collections:"),
        }
    }
}

pub(super) struct Row {
    program: String,
    outcomes: BTreeMap<Lane, Result<Timing, Setback>>,
}

impl Row {
    pub fn new(program: &str) -> Self {
        Self { program: program.into(), outcomes: BTreeMap::new() }
    }

    /// Keeps a setback, or else the quickest run.
    pub fn record(&mut self, lane: Lane, outcome: Result<Timing, Setback>) {
        let kept = self.outcomes.entry(lane).or_insert(outcome);
        if kept.is_ok_and(|best| !outcome.is_ok_and(|new| new.seconds >= best.seconds)) {
            *kept = outcome;
        }
    }

    pub fn has_failed(&self, lane: Lane) -> bool {
        self.outcomes.get(&lane).is_some_and(Result::is_err)
    }

    fn timing(&self, lane: Lane) -> Option<Timing> {
        self.outcomes.get(&lane)?.ok()
    }

    fn time_ratio(&self, above: Lane, below: Lane) -> Option<f64> {
        Some(self.timing(above)?.seconds / self.timing(below)?.seconds)
    }
}

pub(super) struct Table {
    pub cores: usize,
    /// The number of workers in [`Lane::Crowd`].
    pub crowd: usize,
    pub rows: Vec<Row>,
}

struct Column {
    heading: String,
    /// A ratio has two decimal places and a mean.
    is_ratio: bool,
    figure: fn(&Row) -> Option<f64>,
}

impl Table {
    /// Whether nothing went wrong, unless with MPL.
    pub fn is_complete(&self) -> bool {
        self.setbacks().all(|(_, lane, _)| lane == Lane::Mpl)
    }

    fn setbacks(&self) -> impl Iterator<Item = (&str, Lane, Setback)> {
        self.rows.iter().flat_map(|Row { program, outcomes }| {
            outcomes.iter().filter_map(move |(&lane, it)| Some((&**program, lane, it.err()?)))
        })
    }

    /// Those in which some program has a figure.
    fn columns(&self) -> Vec<Column> {
        use Lane::{All, Crowd, Mpl, One, Sequential};
        let Self { cores, crowd, rows } = self;
        let column =
            |heading: &str, is_ratio, figure| Column { heading: heading.into(), is_ratio, figure };
        let mut columns = vec![
            column("Sequential, ms", false, |row| Some(1000.0 * row.timing(Sequential)?.seconds)),
            column("1 worker ÷ sequential", true, |row| row.time_ratio(One, Sequential)),
            column(&format!("Speed-up on {cores}"), true, |row| row.time_ratio(One, All)),
            column(&format!("{crowd} workers ÷ {cores}"), true, |row| row.time_ratio(Crowd, All)),
            column("Time ÷ MPL", true, |row| row.time_ratio(All, Mpl)),
            column("Peak ÷ MPL", true, |row| {
                Some(row.timing(All)?.peak_bytes / row.timing(Mpl)?.peak_bytes)
            }),
            column("Peak, MB", false, |row| Some(row.timing(All)?.peak_bytes / MEGABYTE)),
            column("Collecting, %", false, |row| row.timing(All)?.shares.collecting),
            column("Idle, %", false, |row| row.timing(All)?.shares.idle),
            column("Waiting in collections, %", false, |row| row.timing(All)?.shares.waiting),
        ];
        columns.retain(|column| rows.iter().any(|row| (column.figure)(row).is_some()));
        columns
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.columns();
        let line = |cell: &dyn Fn(&Column) -> Option<String>| -> String {
            columns
                .iter()
                .map(|it| cell(it).map_or(" |".into(), |text| format!(" {text} |")))
                .collect()
        };
        writeln!(out, "| Program |{}", line(&|column| Some(column.heading.clone())))?;
        writeln!(out, "|---|{}", "--:|".repeat(columns.len()))?;
        for row in &self.rows {
            let cell = |column: &Column| {
                Some(format!("{:.*}", if column.is_ratio { 2 } else { 0 }, (column.figure)(row)?))
            };
            writeln!(out, "| {} |{}", row.program, line(&cell))?;
        }
        let mean = |column: &Column| {
            let mean = geometric_mean(self.rows.iter().filter_map(column.figure));
            column.is_ratio.then(|| format!("{mean:.2}"))
        };
        writeln!(out, "| **geometric mean** |{}", line(&mean))?;
        self.setbacks().try_for_each(|(program, lane, setback)| {
            writeln!(out, "\n{program}: {lane} {setback}.")
        })
    }
}

/// A line that shows the progress.
impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let times = self.outcomes.iter().map(|(lane, outcome)| match outcome {
            Ok(timing) => format!("{lane} {:.3} s", timing.seconds),
            Err(setback) => format!("{lane} {setback}"),
        });
        write!(out, "{}: {}", self.program, times.collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Lane {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Sequential => "sequential flintc",
            Self::One => "flintc on one worker",
            Self::All => "flintc on all cores",
            Self::Crowd => "flintc with extra workers",
            Self::Mpl => "MPL",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_are_of_the_best_rounds_and_leave_out_what_went_wrong() {
        let shares = Shares::read(
            "time collecting: 12% of 80 ms; longest pause 9 us\n\
             their time with no task: 3.2%; waiting in collections: 0.9%\n",
        );
        let row = |program, seconds: [f64; 5]| {
            let mut row = Row::new(program);
            let lanes = [Lane::Sequential, Lane::One, Lane::All, Lane::Crowd, Lane::Mpl];
            for (lane, seconds) in lanes.into_iter().zip(seconds) {
                for seconds in [seconds + 1.0, seconds, seconds + 2.0] {
                    row.record(
                        lane,
                        Ok(Timing { seconds, peak_bytes: seconds * MEGABYTE, shares }),
                    );
                }
            }
            row
        };
        let rows = vec![row("a", [4.0, 4.0, 2.0, 3.0, 8.0]), row("b", [2.0, 8.0, 1.0, 1.0, 1.0])];
        let mut table = Table { cores: 2, crowd: 8, rows };
        table.rows[1].record(Lane::Mpl, Err(Setback::Differs));
        assert!(table.is_complete());
        assert_eq!(
            table.to_string().lines().skip(2).collect::<Vec<_>>(),
            [
                "| a | 4000 | 1.00 | 2.00 | 1.50 | 0.25 | 0.25 | 2 | 12 | 3 | 1 |",
                "| b | 2000 | 4.00 | 8.00 | 1.00 | | | 1 | 12 | 3 | 1 |",
                "| **geometric mean** | | 2.00 | 4.00 | 1.22 | 0.25 | 0.25 | | | | |",
                "",
                "b: MPL prints something else.",
            ]
        );
        table.rows[0].record(Lane::Crowd, Err(Setback::Fails));
        assert!(!table.is_complete());
    }
}
