//! Counts what the collector does, for `gc-messages`, `gc-summary` and `sys.measure`.

use alloc::string::String;
use core::ffi::c_int;
use core::fmt::{self, Write};

use crate::options::Options;
use crate::process::output::{Size, Text, fail, report, write_at_exit};
use crate::process::system;
use crate::process::workers::times::{self, Wait};
use crate::process::workers::{self, forks};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Generation {
    Minor,
    Major,
}

/// One collection. Sizes are in bytes.
pub(super) struct Collection {
    pub generation: Generation,
    /// How much had been allocated in the nursery.
    pub young: usize,
    /// That, and in a major collection the old generation.
    pub examined: usize,
    pub copied: usize,
    /// The sizes afterwards.
    pub old: usize,
    pub nursery: usize,
    pub nanoseconds: u64,
}

#[derive(Default)]
struct Totals {
    collections: u64,
    examined: usize,
    kept: usize,
    copied: usize,
    nanoseconds: u64,
}

pub(super) struct Statistics {
    /// All bytes allocated, but for those now in the nursery.
    pub allocated: usize,
    minor: Totals,
    major: Totals,
    last_live: usize,
    most_live: usize,
    longest_pause: u64,
    started: u64,
    pub messages: bool,
    pub summary: bool,
    summary_descriptor: c_int,
}

impl Statistics {
    pub fn new(options: &Options) -> Self {
        Self {
            allocated: 0,
            minor: Totals::default(),
            major: Totals::default(),
            last_live: 0,
            most_live: 0,
            longest_pause: 0,
            started: system::now(),
            messages: options.messages,
            summary: options.summary,
            summary_descriptor: options.summary_file.as_deref().map_or(libc::STDERR_FILENO, create),
        }
    }

    pub fn record(&mut self, collection: Collection) {
        let Collection { generation, young, examined, copied, old, nursery, nanoseconds } =
            collection;
        let (name, totals) = match generation {
            Generation::Minor => ("minor", &mut self.minor),
            Generation::Major => {
                self.last_live = old;
                self.most_live = self.most_live.max(old);
                ("major", &mut self.major)
            }
        };
        totals.collections += 1;
        totals.examined += examined;
        totals.kept += if generation == Generation::Major { old } else { copied };
        totals.copied += copied;
        totals.nanoseconds += nanoseconds;
        self.allocated += young;
        self.longest_pause = self.longest_pause.max(nanoseconds);
        if self.messages {
            report(format_args!(
                "[gc] {name}: copied {} in {} us; old generation {}, nursery {}",
                Size(copied),
                nanoseconds / 1000,
                Size(old),
                Size(nursery),
            ));
        }
    }

    fn nanoseconds(&self) -> u64 {
        self.minor.nanoseconds + self.major.nanoseconds
    }

    /// Those of `sys.measure`'s figures that are about past collections.
    pub fn measure(&self, which: i64) -> u64 {
        match which {
            4 => self.nanoseconds(),
            6 => self.last_live as u64,
            7 => self.most_live as u64,
            8 => self.minor.collections,
            9 => self.major.collections,
            10 => self.minor.nanoseconds,
            11 => self.minor.examined as u64,
            12 => self.minor.kept as u64,
            13 => self.major.examined as u64,
            14 => self.major.kept as u64,
            _ => 0,
        }
    }

    pub fn report_summary(&self, allocated: usize, freed_by_regions: usize) {
        if !self.summary {
            return;
        }
        let mut summary = String::new();
        let mut report = |line: fmt::Arguments| _ = writeln!(summary, "{line}");
        report(format_args!("bytes allocated: {allocated}"));
        if freed_by_regions > 0 {
            report(format_args!("bytes freed by regions: {freed_by_regions}"));
        }
        report(format_args!("most bytes live: {}", self.most_live));
        for (name, totals) in [("minor", &self.minor), ("major", &self.major)] {
            report(format_args!(
                "{name} collections: {}, copying {} in {} ms",
                totals.collections,
                Size(totals.copied),
                totals.nanoseconds / 1_000_000,
            ));
        }
        let elapsed = (system::now() - self.started).max(1);
        report(format_args!(
            "time collecting: {}% of {} ms; longest pause {} us",
            100 * self.nanoseconds() / elapsed,
            elapsed / 1_000_000,
            self.longest_pause / 1000,
        ));
        if let workers @ 2.. = workers::all().len() {
            let percent = |wait| 100.0 * times::total(wait) as f64 / times::available() as f64;
            report(format_args!(
                "workers: {workers}, with {} forks offered and {} stolen",
                forks::measure(2),
                forks::measure(3),
            ));
            report(format_args!(
                "their time with no task: {:.1}%; waiting in collections: {:.1}%",
                percent(Wait::Work),
                percent(Wait::Collection),
            ));
        }
        write_at_exit(self.summary_descriptor, summary.as_bytes());
    }
}

/// The file is made at the start, since the program may change its directory or its user.
fn create(path: &[u8]) -> c_int {
    let flags = libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC | libc::O_CLOEXEC;
    match system::open_path(path, flags, 0o666) {
        descriptor @ 0.. => descriptor as c_int,
        _ => fail(format_args!("cannot write the gc-summary-file `{}`", Text(path))),
    }
}
