//! The command line, which `docs/command-line.md` describes.

mod actions;
mod arguments;
mod dump;
mod explore;
mod generate;
mod highlight;
mod input;
mod json;
mod libraries;
mod links;
mod listings;
mod lsp;
mod messages;
mod mlton;
mod output;
mod pages;
mod pass_list;
mod profile;
mod progress;
mod reduce;
mod relevance;
mod repl;
mod reporter;
mod script;
mod selection;
mod timings;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use flint_ir::{Diagnostic, Sources};

use self::arguments::{Action, Settings};
use self::input::Source;
use self::messages::Messages;
use self::reporter::Reporter;
use crate::compiler::kind_of_text;
use crate::ledger::Ledger;
use crate::{Compiler, Error, Pipeline, UnknownPass, stack};

/// The exit statuses, apart from those of a program that is run.
mod status {
    pub(super) const SUCCESS: u8 = 0;
    pub(super) const REFUSED: u8 = 1;
    pub(super) const USAGE: u8 = 2;
    pub(super) const BUG: u8 = 101;
}

/// The step between the two IRs, as `--passes` and `--dump-ir` name it.
const CONVERT: &str = "convert";

/// The step whose product is the syntax tree. It runs only if `--dump-ir` names it.
const PARSE: &str = "parse";

type Customisation = Box<dyn Fn(&mut Pipeline) -> Result<(), UnknownPass> + Send + Sync>;

/// The whole of `flintc`, around a pipeline that the caller may change.
#[derive(Default)]
pub struct CommandLine {
    customisations: Vec<Customisation>,
}

impl CommandLine {
    /// The command line with the standard pipeline.
    pub fn new() -> Self {
        Self::default()
    }

    /// Applies `change` to the pipeline that `-O` and `--specialize` choose. Every option that
    /// names a pass then knows the passes that it adds.
    #[must_use]
    pub fn customise(
        mut self,
        change: impl Fn(&mut Pipeline) -> Result<(), UnknownPass> + Send + Sync + 'static,
    ) -> Self {
        self.customisations.push(Box::new(change));
        self
    }

    /// Obeys the process's arguments, and gives its exit status.
    pub fn main(&self) -> ExitCode {
        self.main_with(env::args_os())
    }

    /// Obeys `arguments`, of which the first is the command's name. For `run`, the compiled program
    /// replaces this process.
    pub fn main_with(&self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
        let words = links::spell_out(arguments.into_iter().map(Into::into).collect());
        let request = match &words[..] {
            [_, first, rest @ ..] if first == "mlton" => mlton::parse(rest),
            _ => arguments::parse(&script::set_arguments_apart(&words)),
        };
        ExitCode::from(match request {
            Ok((action, settings)) => {
                let command = words.first().map_or("flintc".into(), |it| it.to_string_lossy());
                self.obey(action, &settings, Messages::new(&command, &settings))
            }
            Err(status) => status,
        })
    }

    fn obey(&self, mut action: Action, settings: &Settings, messages: Messages<'_>) -> u8 {
        let c_files = action.take_c_files();
        let action = &action;
        let ledger = Ledger::default();
        let source = Source::of(action, settings, &ledger);
        let (ir, source) = match source.and_then(|it| Ok((kind_of_text(it.input())?, it))) {
            Ok(found) => found,
            Err(error) => return messages.failure(&error),
        };
        let idle = relevance::idle_options(action, settings, ir);
        idle.iter().for_each(|message| messages.diagnostic(message, &Sources::default()));
        if idle.iter().any(Diagnostic::is_error) {
            return status::USAGE;
        }
        let pipeline = match selection::pipeline(action, settings, ir, &self.customisations) {
            Ok(pipeline) => pipeline,
            Err(mistake) => {
                messages.failure(&Error::message(mistake.0));
                return status::USAGE;
            }
        };
        stack::start_workers(settings.jobs.map(usize::from));
        let result = stack::deep(|| {
            let linkage = settings.linkage(c_files);
            let mut reporter = Reporter::new(action, settings, messages, &ledger)?;
            let mut compiler = Compiler {
                frontend: settings.frontend_options(),
                pipeline,
                verify: settings.verify,
                validate: settings.validate,
                fuel: settings.fuel,
                bisect: true,
                remarks: settings.remarks.is_some(),
                runtime_options: settings.runtime.clone(),
                strip: settings.strip,
                processor: settings.cpu.into(),
                linkage,
                ledger: ledger.clone(),
                profiling: None,
                observer: Some(&mut reporter),
                has_warned_of_validation: false,
                sources: Sources::default(),
            };
            let made = actions::make(action, source.input(), &mut compiler, settings, messages)?;
            reporter.finish()?;
            actions::deliver(made, messages, &ledger)
        });
        result.unwrap_or_else(|error| messages.failure(&error))
    }
}
