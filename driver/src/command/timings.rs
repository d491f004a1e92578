//! `--time-passes` and `--time-trace`.

use std::fs;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use serde_json::{Value, json};

use crate::{Stage, Step};

pub(super) struct Timings {
    origin: Instant,
    /// The processor time of all threads when the last step was recorded.
    processor: Duration,
    steps: Vec<Measured>,
}

struct Measured {
    stage: Stage,
    row: Row,
    phases: Vec<Row>,
}

/// The measurements of a step, of a part of one, or of several in a row.
#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    start: Duration,
    end: Duration,
    elapsed: Duration,
    /// These two are sampled between steps, so a part has neither.
    processor: Option<Duration>,
    peak_megabytes: Option<u64>,
    size: Option<usize>,
}

impl Timings {
    pub(super) fn new() -> Self {
        Self { origin: Instant::now(), processor: processor_time(), steps: Vec::new() }
    }

    pub(super) fn record(&mut self, step: &Step<'_>) {
        let timed = |name, start: Instant, elapsed| {
            let start = start - self.origin;
            let (processor, peak_megabytes, size) = (None, None, None);
            Row { name, start, end: start + elapsed, elapsed, processor, peak_megabytes, size }
        };
        let row = Row {
            processor: Some(processor_time() - self.processor),
            peak_megabytes: peak_kilobytes().map(|kilobytes| kilobytes >> 10),
            size: step.product.size(),
            ..timed(step.name, step.start, step.elapsed)
        };
        let phases = step.phases.iter().map(|phase| timed(phase.name, phase.start, phase.elapsed));
        self.steps.push(Measured { stage: step.stage, row, phases: phases.collect() });
        self.processor = processor_time();
    }

    /// Each stage followed by its steps and their parts, with how deep each is nested.
    fn outline(&self) -> Vec<(usize, Row)> {
        let mut rows = Vec::new();
        for steps in self.steps.chunk_by(|one, other| one.stage == other.stage) {
            let name = match steps[0].stage {
                Stage::FrontEnd => "front end",
                Stage::Lambda => "lambda",
                Stage::Cps => "cps",
                Stage::BackEnd => "back end",
            };
            rows.extend(total(name, steps).map(|row| (0, row)));
            for step in steps {
                rows.push((1, step.row));
                rows.extend(step.phases.iter().map(|&row| (2, row)));
            }
        }
        rows
    }

    pub(super) fn table(&self) -> String {
        let Some(whole) = total("total", &self.steps) else { return String::new() };
        let mut table = format!("{:22}   wall ms    cpu ms  share  peak MB       size\n", "pass");
        for (depth, row) in self.outline().into_iter().chain([(0, whole)]) {
            let line = format!(
                "{:22}{:10.1}{:>10}{:6.0}%{:>9}{:>11}",
                "  ".repeat(depth) + row.name,
                row.elapsed.as_secs_f64() * 1e3,
                cell(row.processor.map(|time| format!("{:.1}", time.as_secs_f64() * 1e3))),
                row.elapsed.div_duration_f64(whole.elapsed) * 100.0,
                cell(row.peak_megabytes),
                cell(row.size),
            );
            table += line.trim_end();
            table.push('\n');
        }
        table
    }

    /// The steps in Chrome's trace event format: a slice for each, and a counter for memory.
    pub(super) fn trace(&self) -> Value {
        let microseconds = |time: Duration| time.as_micros() as u64;
        let slices = self.outline().into_iter().map(|(_, row)| {
            let (start, end) = (microseconds(row.start), microseconds(row.end));
            json!({
                "name": row.name, "ph": "X", "pid": 1, "tid": 1, "ts": start, "dur": end - start,
                "args": { "size": row.size, "cpu us": row.processor.map(microseconds) },
            })
        });
        let counters = self.steps.iter().map(|Measured { row, .. }| {
            json!({
                "name": "peak memory", "ph": "C", "pid": 1, "ts": microseconds(row.end),
                "args": { "MB": row.peak_megabytes },
            })
        });
        json!({ "traceEvents": slices.chain(counters).collect::<Value>() })
    }
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn total(name: &'static str, steps: &[Measured]) -> Option<Row> {
    let sum = steps.iter().map(|step| step.row).reduce(|sum, row| Row {
        start: sum.start,
        elapsed: sum.elapsed + row.elapsed,
        processor: sum.processor.zip(row.processor).map(|(sum, more)| sum + more),
        ..row
    })?;
    Some(Row { name, size: None, ..sum })
}

fn processor_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

fn peak_kilobytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    line.split_whitespace().next()?.parse().ok()
}
