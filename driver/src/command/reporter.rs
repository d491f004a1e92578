//! The observer behind the inspection options.

use std::collections::HashSet;
use std::io;

use flint_ir::{Diagnostic, Sources, Span};

use super::arguments::{Action, Settings};
use super::dump::Dumps;
use super::messages::{self, Messages};
use super::progress::Progress;
use super::timings::Timings;
use crate::ledger::{Ledger, Role};
use crate::{Observer, Product, Step};

pub(super) struct Reporter<'a> {
    settings: &'a Settings,
    messages: Messages<'a>,
    ledger: &'a Ledger,
    dumps: Option<Dumps<'a>>,
    timings: Option<Timings>,
    progress: Progress,
    /// The size after the last step, for `--stats`.
    size: Option<usize>,
    /// The remarks that have been printed. Copies of one function often meet the same fate, and a
    /// pass that runs again often decides the same.
    remarked: HashSet<(u32, String)>,
    /// The passes that `--remarks` names, until they run.
    awaited: Vec<&'a String>,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(
        action: &Action,
        settings: &'a Settings,
        messages: Messages<'a>,
        ledger: &'a Ledger,
    ) -> io::Result<Self> {
        let is_timed = settings.time_passes || settings.time_trace.is_some();
        Ok(Self {
            settings,
            messages,
            ledger,
            dumps: Dumps::new(settings, ledger)?,
            timings: is_timed.then(Timings::new),
            progress: Progress::new(action, settings),
            size: None,
            remarked: HashSet::new(),
            awaited: settings.remarks.iter().flatten().collect(),
        })
    }

    /// Reports on the compilation as a whole.
    pub(super) fn finish(self) -> io::Result<()> {
        drop(self.progress);
        let unrun =
            self.awaited.iter().map(|name| format!("`{name}` has no remarks: it did not run"));
        for omission in self.dumps.iter().flat_map(Dumps::omissions).chain(unrun) {
            self.messages
                .diagnostic(&Diagnostic::warning(Span::NONE, omission), &Sources::default());
        }
        let Some(timings) = self.timings else { return Ok(()) };
        if self.settings.time_passes {
            messages::print(&timings.table());
        }
        match &self.settings.time_trace {
            Some(path) => self.ledger.write(Role::Trace, path, timings.trace().to_string()),
            None => Ok(()),
        }
    }

    fn remarks(&mut self, step: &Step<'_>) {
        let Some(sources) = step.product.sources() else { return };
        for remark in step.report.remarks() {
            let is_users = sources.file(remark.span).is_some() && !sources.is_library(remark.span);
            if (is_users || self.settings.show_basis)
                && self.remarked.insert((remark.span.start, remark.message.clone()))
            {
                self.messages.remark(step.name, remark, sources);
            }
        }
    }

    fn statistics(&mut self, step: &Step<'_>) {
        let Some(size) = step.product.size() else { return };
        let name = step.name;
        let mut text = match (self.size.replace(size), step.product) {
            (_, Product::Machine(..)) => format!("{name}: {size} bytes\n"),
            (Some(before), _) => format!("{name}: {before} -> {size} terms\n"),
            (None, _) => format!("{name}: {size} terms\n"),
        };
        text.extend(step.report.counts().map(|(event, count)| format!("{count:10}  {event}\n")));
        messages::print(&text);
    }
}

impl Observer for Reporter<'_> {
    fn starting(&mut self, name: &'static str) {
        self.progress.show(name);
    }

    fn finished(&mut self, step: &Step<'_>) -> io::Result<()> {
        self.progress.hide();
        if let Some(timings) = &mut self.timings {
            timings.record(step);
        }
        if self.settings.remarks.as_ref().is_some_and(|names| selects(names, step.name)) {
            self.awaited.retain(|&name| name != step.name);
            self.remarks(step);
        }
        if self.settings.stats {
            self.statistics(step);
        }
        self.dumps.as_mut().map_or(Ok(()), |dumps| dumps.after(step))
    }

    fn warning(&mut self, warning: &Diagnostic, sources: &Sources) {
        self.progress.hide();
        self.messages.diagnostic(warning, sources);
    }
}

/// An option that names no pass means all of them.
pub(super) fn selects(names: &[String], pass: &str) -> bool {
    names.is_empty() || names.iter().any(|name| name == pass)
}
