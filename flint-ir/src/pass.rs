//! What a pass is, and how it reports what it did.

use crate::{Diagnostic, Program, Span};

/// A transformation of a program in the IR `P`.
///
/// A pass never prints and holds no state between runs. Whoever runs it does the timing, the
/// dumping and the checking.
pub trait Pass<P = Program>: Send + Sync {
    /// The name on the command line.
    fn name(&self) -> &'static str;

    /// One line of help.
    fn description(&self) -> &'static str;

    /// Transforms a well-formed program into one that behaves the same.
    ///
    /// # Errors
    ///
    /// If the program is beyond a stated limit. It is then left in no particular state.
    fn run(&self, program: &mut P, report: &mut Report) -> Result<(), Diagnostic>;
}

/// What one run of a pass has to say: remarks on its decisions, and counts of its rewrites.
#[derive(Clone, Debug, Default)]
pub struct Report {
    remarks: Option<Vec<Remark>>,
    counts: Vec<(&'static str, u64)>,
}

/// A decision and its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// The source that the decision is about.
    pub span: Span,
    /// The outcome and the reason.
    pub message: String,
}

impl Report {
    /// A report that collects remarks. The default one only counts.
    pub fn with_remarks() -> Self {
        Self { remarks: Some(Vec::new()), counts: Vec::new() }
    }

    /// An empty report that collects what this one does, for work on another thread.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self { remarks: self.remarks.as_ref().map(|_| Vec::new()), counts: Vec::new() }
    }

    /// Adds everything that a [fork](Self::fork) has collected.
    pub fn join(&mut self, fork: Self) {
        if let Some(remarks) = &mut self.remarks {
            remarks.extend(fork.remarks.into_iter().flatten());
        }
        fork.counts.into_iter().for_each(|(event, amount)| self.add(event, amount));
    }

    /// Whether remarks are collected, and so whether facts that only they need are worth keeping.
    pub fn wants_remarks(&self) -> bool {
        self.remarks.is_some()
    }

    /// Explains a decision. The text is built only if remarks are collected.
    pub fn remark(&mut self, span: Span, message: impl FnOnce() -> String) {
        if let Some(remarks) = &mut self.remarks {
            remarks.push(Remark { span, message: message() });
        }
    }

    /// Counts one more `event`.
    pub fn count(&mut self, event: &'static str) {
        self.add(event, 1);
    }

    /// Counts `amount` more of `event`.
    pub fn add(&mut self, event: &'static str, amount: u64) {
        match self.counts.iter_mut().find(|(known, _)| *known == event) {
            Some((_, total)) => *total += amount,
            None => self.counts.push((event, amount)),
        }
    }

    /// The remarks, in the order of the source.
    pub fn remarks(&self) -> Vec<&Remark> {
        let mut remarks: Vec<_> = self.remarks.iter().flatten().collect();
        remarks.sort_by_key(|remark| remark.span.start);
        remarks
    }

    /// Each event with its count, in the order of first occurrence.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.counts.iter().copied()
    }
}
