//! The options of a pass.

use std::marker::PhantomData;
use std::str::FromStr;

/// An option whose value is a `T`. A pass [lists](super::Pass::options) its options, and
/// [reads](super::Report::option) them from its report, so the pass itself still has no state.
///
/// ```
/// use flint_ir::{Diagnostic, OptionInfo, Pass, PassOption, Program, Report};
///
/// const LIMIT: PassOption<usize> = PassOption::new("limit", "1000", "the largest program to count");
///
/// struct Measure;
///
/// impl Pass for Measure {
///     # fn name(&self) -> &'static str { "measure" }
///     # fn description(&self) -> &'static str { "count terms" }
///     fn options(&self) -> Vec<OptionInfo> {
///         vec![LIMIT.info()]
///     }
///
///     fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
///         report.add("terms", program.size().min(report.option(&LIMIT)) as u64);
///         Ok(())
///     }
/// }
/// ```
///
/// On the command line that is `--pass-option measure.limit=50`, and in Rust
/// [`Configured`](super::Configured).
#[derive(Debug)]
pub struct PassOption<T> {
    info: OptionInfo,
    value: PhantomData<fn() -> T>,
}

/// What can be known of a [`PassOption`] without its type.
#[derive(Clone, Copy, Debug)]
pub struct OptionInfo {
    /// The name on the command line, after that of the pass.
    pub name: &'static str,
    /// The text of the value that it has unless it is set.
    pub default: &'static str,
    /// One line of help.
    pub description: &'static str,
    pub(super) check: fn(&str) -> Result<(), String>,
}

impl<T: FromStr<Err: ToString>> PassOption<T> {
    /// An option whose values are whatever `T` parses.
    pub const fn new(name: &'static str, default: &'static str, description: &'static str) -> Self {
        let check = |text: &str| text.parse::<T>().map(drop).map_err(|error| error.to_string());
        Self { info: OptionInfo { name, default, description, check }, value: PhantomData }
    }

    /// The option, for a pass's list.
    pub const fn info(&self) -> OptionInfo {
        self.info
    }
}
