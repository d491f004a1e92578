//! A pass with one of its options set.

use std::fmt;
use std::sync::Arc;

use super::{OptionInfo, Pass, Report};
use crate::Diagnostic;

/// A pass with one of its [options](super::PassOption) set. Nest these to set several.
pub struct Configured<P> {
    pass: Arc<dyn Pass<P>>,
    option: &'static str,
    value: Arc<str>,
}

impl<P> Configured<P> {
    /// The pass, with `value` for the option that is called `name`.
    ///
    /// # Errors
    ///
    /// If it has no such option, or the value is not of the option's type.
    pub fn new(pass: Arc<dyn Pass<P>>, name: &str, value: &str) -> Result<Self, BadOption> {
        let (options, owner) = (pass.options(), pass.name());
        let Some(option) = options.iter().find(|option| option.name == name) else {
            let names: Vec<_> = options.iter().map(|option| option.name).collect();
            return Err(BadOption(match names.join(", ").as_str() {
                "" => format!("the pass `{owner}` has no options"),
                names => {
                    format!("the pass `{owner}` has no option `{name}`; the choices are {names}")
                }
            }));
        };
        (option.check)(value).map_err(|reason| {
            BadOption(format!("`{value}` is no value for `{owner}.{name}`: {reason}"))
        })?;
        Ok(Self { option: option.name, value: value.into(), pass })
    }
}

impl<P> Pass<P> for Configured<P> {
    fn name(&self) -> &'static str {
        self.pass.name()
    }

    fn description(&self) -> &'static str {
        self.pass.description()
    }

    fn options(&self) -> Vec<OptionInfo> {
        self.pass.options()
    }

    fn run(&self, program: &mut P, report: &mut Report) -> Result<(), Diagnostic> {
        report.options.push((self.option, Arc::clone(&self.value)));
        let result = self.pass.run(program, report);
        report.options.pop();
        result
    }
}

/// Why an option cannot be set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadOption(String);

impl fmt::Display for BadOption {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for BadOption {}
