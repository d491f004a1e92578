//! What a pass is, and how it reports what it did.

mod configured;
mod option;

use std::str::FromStr;
use std::sync::Arc;

pub use self::configured::{BadOption, Configured};
pub use self::option::{OptionInfo, PassOption};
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

    /// The [options](PassOption) that it reads.
    fn options(&self) -> Vec<OptionInfo> {
        Vec::new()
    }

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
    /// How many rewrites may be permitted, if there is a limit.
    fuel: Option<u64>,
    permitted: u64,
    last_permitted: Option<(&'static str, Span)>,
    /// The options that have been set. Where one repeats, the first counts.
    options: Vec<(&'static str, Arc<str>)>,
}

/// A decision and its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// The source that the decision is about.
    pub span: Span,
    /// If that is a call, the definition of its function. Otherwise [`Span::NONE`].
    pub callee: Span,
    /// The outcome and the reason.
    pub message: String,
}

impl Report {
    /// A report that collects remarks. The default one only counts.
    pub fn with_remarks() -> Self {
        Self { remarks: Some(Vec::new()), ..Self::default() }
    }

    /// Limits how many rewrites are [permitted](Self::permits).
    #[must_use]
    pub fn with_fuel(self, fuel: Option<u64>) -> Self {
        Self { fuel, ..self }
    }

    /// The value of one of the pass's options.
    ///
    /// # Panics
    ///
    /// If the option's default is not of its type.
    pub fn option<T: FromStr<Err: ToString>>(&self, option: &PassOption<T>) -> T {
        let OptionInfo { name, default, .. } = option.info();
        let given = self.options.iter().find(|(given, _)| *given == name);
        let value = given.map_or(default, |(_, value)| value).parse();
        value.unwrap_or_else(|_| panic!("the default of the option `{name}` should be of its type"))
    }

    /// Asks leave for an optional rewrite at `span`, and counts it as an `event` if it is given.
    /// Ask last, when nothing else stands in the rewrite's way. Leave is refused only once the fuel
    /// has run out, which lets a search find the one rewrite that is wrong.
    pub fn permits(&mut self, event: &'static str, span: Span) -> bool {
        if self.fuel.is_some_and(|fuel| fuel <= self.permitted) {
            return false;
        }
        self.permitted += 1;
        self.last_permitted = Some((event, span));
        self.count(event);
        true
    }

    /// How many rewrites have been permitted.
    pub fn permitted(&self) -> u64 {
        self.permitted
    }

    /// The event and the span of the last rewrite that was permitted.
    pub fn last_permitted(&self) -> Option<(&'static str, Span)> {
        self.last_permitted
    }

    /// Whether the fuel is limited. It must then be spent in one order, and so on one thread.
    pub fn has_limited_fuel(&self) -> bool {
        self.fuel.is_some()
    }

    /// An empty report that collects what this one does, for work on another thread. It has no
    /// [limit on fuel](Self::has_limited_fuel).
    #[must_use]
    pub fn fork(&self) -> Self {
        Self {
            remarks: self.remarks.as_ref().map(|_| Vec::new()),
            options: self.options.clone(),
            ..Self::default()
        }
    }

    /// Adds everything that a [fork](Self::fork) has collected.
    pub fn join(&mut self, fork: Self) {
        if let Some(remarks) = &mut self.remarks {
            remarks.extend(fork.remarks.into_iter().flatten());
        }
        self.permitted += fork.permitted;
        self.last_permitted = fork.last_permitted.or(self.last_permitted);
        fork.counts.into_iter().for_each(|(event, amount)| self.add(event, amount));
    }

    /// Whether remarks are collected, and so whether facts that only they need are worth keeping.
    pub fn wants_remarks(&self) -> bool {
        self.remarks.is_some()
    }

    /// Explains a decision. The text is built only if remarks are collected.
    pub fn remark(&mut self, span: Span, message: impl FnOnce() -> String) {
        self.remark_on_call(span, Span::NONE, message);
    }

    /// Explains a decision about a call of the function that is defined at `callee`.
    pub fn remark_on_call(&mut self, span: Span, callee: Span, message: impl FnOnce() -> String) {
        if let Some(remarks) = &mut self.remarks {
            remarks.push(Remark { span, callee, message: message() });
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
