//! The measurements, their ratios, and the tables that show them.

use std::fmt;

pub(super) const MEGABYTE: f64 = (1 << 20) as f64;

/// What one compiler made of one program.
pub(super) type Outcome = Result<Figures, Setback>;

#[derive(Clone, Copy)]
pub(super) struct Figures {
    pub run_seconds: f64,
    pub peak_bytes: f64,
    pub compile_seconds: f64,
    pub file_bytes: f64,
}

impl Figures {
    fn columns(self) -> [f64; 4] {
        [self.run_seconds, self.peak_bytes, self.compile_seconds, self.file_bytes]
    }
}

#[derive(Clone, Copy)]
pub(super) enum Setback {
    DoesNotCompile,
    Fails,
    Differs,
}

pub(super) struct Results {
    /// The first is flintc.
    pub contenders: Vec<String>,
    /// Each program's name, with an outcome for each contender.
    pub rows: Vec<(String, Vec<Outcome>)>,
}

impl Results {
    pub(super) fn new<'a>(contenders: impl Iterator<Item = &'a str>) -> Self {
        Self { contenders: contenders.map(Into::into).collect(), rows: Vec::new() }
    }

    /// Adds a program, and gives a line that shows the progress.
    pub(super) fn add(&mut self, program: &str, outcomes: Vec<Outcome>) -> String {
        let times = self.contenders.iter().zip(&outcomes).map(|(name, outcome)| match outcome {
            Ok(figures) => format!("{name} {:.2} s", figures.run_seconds),
            Err(setback) => format!("{name} {setback}"),
        });
        let line = format!("{program}: {}", times.collect::<Vec<_>>().join(", "));
        self.rows.push((program.into(), outcomes));
        line
    }

    pub(super) fn is_complete(&self) -> bool {
        self.rows.iter().all(|(_, outcomes)| outcomes[0].is_ok())
    }

    /// For each program, flintc's figures divided by the peer's, if both have any.
    pub(super) fn ratios(&self, peer: usize) -> impl Iterator<Item = Option<[f64; 4]>> {
        self.rows.iter().map(move |(_, outcomes)| {
            let (ours, theirs) = (outcomes[0].ok()?.columns(), outcomes[peer].ok()?.columns());
            Some(std::array::from_fn(|column| ours[column] / theirs[column]))
        })
    }

    /// The geometric mean of each column of ratios, and the number of programs in it.
    pub(super) fn means(&self, peer: usize) -> Option<([f64; 4], usize)> {
        let ratios: Vec<_> = self.ratios(peer).flatten().collect();
        let mean = |column: usize| geometric_mean(ratios.iter().map(|row| row[column]));
        (!ratios.is_empty()).then(|| (std::array::from_fn(mean), ratios.len()))
    }
}

pub(super) fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    let logarithms: Vec<_> = values.map(f64::ln).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RULE: &str = "|---|--:|--:|--:|--:|";
        let cells = |values: [f64; 4]| values.map(|value| format!("{value:.2}")).join(" | ");
        writeln!(out, "| flintc | Run, s | Peak, MB | Compile, s | Size, MB |\n{RULE}")?;
        for (program, outcomes) in &self.rows {
            match outcomes[0].map(Figures::columns) {
                Ok([run, peak, compile, size]) => {
                    let values = [run, peak / MEGABYTE, compile, size / MEGABYTE];
                    writeln!(out, "| {program} | {} |", cells(values))?;
                }
                Err(setback) => writeln!(out, "| {program} | {setback} | | | |")?,
            }
        }
        for (peer, name) in self.contenders.iter().enumerate().skip(1) {
            writeln!(out, "\n| flintc ÷ {name} | Run | Peak | Compile | Size |\n{RULE}")?;
            for ((program, outcomes), ratios) in self.rows.iter().zip(self.ratios(peer)) {
                match (ratios, outcomes[peer]) {
                    (Some(ratios), _) => writeln!(out, "| {program} | {} |", cells(ratios))?,
                    (None, Err(setback)) => {
                        writeln!(out, "| {program} | {name} {setback} | | | |")?
                    }
                    (None, Ok(_)) => writeln!(out, "| {program} | | | | |")?,
                }
            }
            if let Some((means, count)) = self.means(peer) {
                writeln!(out, "| **geometric mean of {count}** | {} |", cells(means))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Setback {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::DoesNotCompile => "does not compile it",
            Self::Fails => "fails",
            Self::Differs => "prints something else",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn means_are_geometric_and_leave_out_what_either_side_lacks() {
        let taking = |run_seconds| {
            Ok(Figures { run_seconds, peak_bytes: 1.0, compile_seconds: 1.0, file_bytes: 1.0 })
        };
        let mut results = Results::new(["flintc", "peer"].into_iter());
        results.add("a", vec![taking(1.0), taking(8.0)]);
        results.add("b", vec![taking(4.0), taking(2.0)]);
        results.add("c", vec![taking(9.0), Err(Setback::Differs)]);
        assert!(results.is_complete());
        results.add("d", vec![Err(Setback::Fails), taking(9.0)]);
        assert!(!results.is_complete());

        let table = results.to_string();
        assert!(table.contains("| c | peer prints something else |"), "{table}");
        assert!(table.ends_with("| **geometric mean of 2** | 0.50 | 1.00 | 1.00 | 1.00 |\n"));
    }
}
