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
    steps: Vec<(Stage, Row)>,
}

/// The measurements of a step, or of several in a row.
#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    start: Duration,
    end: Duration,
    elapsed: Duration,
    processor: Duration,
    peak_megabytes: u64,
    size: Option<usize>,
}

impl Timings {
    pub(super) fn new() -> Self {
        Self { origin: Instant::now(), processor: processor_time(), steps: Vec::new() }
    }

    pub(super) fn record(&mut self, step: &Step<'_>) {
        let start = step.start - self.origin;
        let row = Row {
            name: step.name,
            start,
            end: start + step.elapsed,
            elapsed: step.elapsed,
            processor: processor_time() - self.processor,
            peak_megabytes: peak_kilobytes().unwrap_or(0) >> 10,
            size: step.product.size(),
        };
        self.steps.push((step.stage, row));
        self.processor = processor_time();
    }

    /// Each stage followed by its steps, with how deep each is nested.
    fn outline(&self) -> Vec<(usize, Row)> {
        let mut rows = Vec::new();
        for steps in self.steps.chunk_by(|(one, _), (other, _)| one == other) {
            let name = match steps[0].0 {
                Stage::FrontEnd => "front end",
                Stage::Lambda => "lambda",
                Stage::Cps => "cps",
                Stage::BackEnd => "back end",
            };
            rows.extend(total(name, steps).map(|row| (0, row)));
            rows.extend(steps.iter().map(|&(_, row)| (1, row)));
        }
        rows
    }

    pub(super) fn table(&self) -> String {
        let Some(whole) = total("total", &self.steps) else { return String::new() };
        let mut table = format!("{:22}   wall ms    cpu ms  share  peak MB       size\n", "pass");
        for (depth, row) in self.outline().into_iter().chain([(0, whole)]) {
            let line = format!(
                "{:22}{:10.1}{:10.1}{:6.0}%{:9}{:>11}",
                "  ".repeat(depth) + row.name,
                row.elapsed.as_secs_f64() * 1e3,
                row.processor.as_secs_f64() * 1e3,
                row.elapsed.div_duration_f64(whole.elapsed) * 100.0,
                row.peak_megabytes,
                row.size.map(|size| size.to_string()).unwrap_or_default(),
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
                "args": { "size": row.size, "cpu us": microseconds(row.processor) },
            })
        });
        let counters = self.steps.iter().map(|(_, row)| {
            json!({
                "name": "peak memory", "ph": "C", "pid": 1, "ts": microseconds(row.end),
                "args": { "MB": row.peak_megabytes },
            })
        });
        json!({ "traceEvents": slices.chain(counters).collect::<Value>() })
    }
}

fn total(name: &'static str, steps: &[(Stage, Row)]) -> Option<Row> {
    let sum = steps.iter().map(|&(_, row)| row).reduce(|sum, row| Row {
        start: sum.start,
        elapsed: sum.elapsed + row.elapsed,
        processor: sum.processor + row.processor,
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
