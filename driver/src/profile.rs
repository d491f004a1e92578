//! Builds programs that record a profile, and reads what they record.
//!
//! ```text
//! compiler ─▶ executable ─ run ─▶ recording (addresses, counters) ─┐
//!     └─────▶ legend (what those mean) ────────────────────────────┴─▶ tree of calls, or coverage
//! ```
//!
//! [`flint_abi::profile`] is the contract with the runtime. A program that runs alone carries its legend
//! and writes it ahead of its recording, so that the file can be read with nothing else at hand.

pub(crate) mod calls;
pub(crate) mod legend;
pub(crate) mod recording;

use flint_abi::profile::{COUNTERS, Measure, RECORDS};
use flint_codegen_x64::HeapChecks;
use flint_codegen_x64::elf::{Image, ProfileRequest};
use flint_frontend::Coverage;
use flint_ir::Sources;

use self::legend::Legend;
use crate::compiler::kind_of_text;
use crate::{Error, Input};

/// A compilation's part in a profile.
pub(crate) struct Profiling {
    measure: Measure,
    /// The file that the program is to record in, unless it will run alone.
    path: Option<String>,
    /// Lowering gives this.
    pub coverage: Option<Coverage>,
    /// Emission gives this.
    pub legend: Option<Legend>,
}

impl Profiling {
    pub(crate) fn new(
        measure: Measure,
        path: Option<String>,
        input: Input<'_>,
    ) -> Result<Self, Error> {
        if let Some(kind) = kind_of_text(input)?.filter(|_| measure == Measure::Counts) {
            let kind = kind.description();
            return Err(Error::message(format!("coverage needs SML, and the input is {kind}")));
        }
        Ok(Self { measure, path, coverage: None, legend: None })
    }

    /// For [`flint_frontend::Options::counters`].
    pub(crate) fn counters(&self) -> Option<i64> {
        (self.measure == Measure::Counts).then_some(COUNTERS)
    }

    pub(crate) fn heap_checks(&self) -> HeapChecks {
        match self.measure {
            Measure::Time | Measure::Counts => HeapChecks::Merged,
            Measure::Allocation | Measure::Live => HeapChecks::Each,
        }
    }

    /// Makes the legend for an image, and says what its program is to do.
    pub(crate) fn request(&mut self, image: &Image, sources: &Sources) -> ProfileRequest {
        let legend = Legend::new(self.measure, image, sources, self.coverage.as_ref());
        let request = ProfileRequest {
            measure: self.measure,
            counter_bytes: counter_bytes(&legend) as u32,
            path: self.path.clone().unwrap_or_default(),
            preface: if self.path.is_none() { recording::preface(&legend) } else { String::new() },
        };
        self.legend = Some(legend);
        request
    }
}

/// The size of each process's block of counters.
fn counter_bytes(legend: &Legend) -> usize {
    (8 * legend.coverage.counters as usize).max(1).next_multiple_of(RECORDS)
}
