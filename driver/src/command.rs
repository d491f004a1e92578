//! The command line, which `docs/command-line.md` describes.

mod arguments;
mod dump;
mod explore;
mod highlight;
mod json;
mod libraries;
mod messages;
mod mlton;
mod progress;
mod reduce;
mod reporter;
mod timings;

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fmt, fs};

use clap::Parser;
use flint_ir::{Ending, Interpreter, Pass, PrintOptions, SystemHost};

use self::arguments::{Action, Arguments, DumpFormat, Settings};
use self::messages::Messages;
use self::reduce::Reduce;
use self::reporter::Reporter;
use crate::error::describe;
use crate::{Compiler, Error, Executable, Input, Level, Pipeline, UnknownPass, stack};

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

const SOURCE_EXTENSIONS: [&str; 6] = ["sml", "sig", "fun", "mlb", "flint", "cps"];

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
        let words: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
        let is_link = words.first().is_some_and(|name| Path::new(name).ends_with("mlton"));
        let action = match &words[..] {
            [_, rest @ ..] if is_link => mlton::parse(rest),
            [_, first, rest @ ..] if first == "mlton" => mlton::parse(rest),
            _ => Arguments::try_parse_from(&words).and_then(Arguments::into_action).map_err(
                |error| {
                    _ = error.print();
                    if error.use_stderr() { status::USAGE } else { status::SUCCESS }
                },
            ),
        };
        action
            .map_or_else(|status| status, |(action, settings)| self.obey(&action, &settings))
            .into()
    }

    fn obey(&self, action: &Action, settings: &Settings) -> u8 {
        let messages = Messages::new(settings);
        let pipeline = match self.pipeline_for(action, settings) {
            Ok(pipeline) => pipeline,
            Err(mistake) => {
                messages.failure(&Error::message(mistake.0));
                return status::USAGE;
            }
        };
        stack::start_workers(settings.jobs.map(usize::from));
        let result = stack::deep(|| {
            let mut reporter = Reporter::new(settings, messages)?;
            let mut compiler = Compiler {
                frontend: settings.frontend_options(),
                pipeline,
                verify: settings.verify,
                validate: settings.validate,
                fuel: settings.fuel,
                bisect: true,
                remarks: settings.remarks.is_some(),
                runtime_options: settings.runtime.clone(),
                observer: Some(&mut reporter),
            };
            if settings.dump_ir.iter().flatten().any(|name| name == PARSE) {
                compiler.parse(Input::Files(action.files()))?;
            }
            let made = make(action, &mut compiler, settings)?;
            reporter.finish()?;
            deliver(made, messages)
        });
        result.unwrap_or_else(|error| messages.failure(&error))
    }

    fn pipeline(&self, level: Level, settings: &Settings) -> Result<Pipeline, UnknownPass> {
        let mut pipeline = Pipeline::standard(level, settings.specialize.into());
        self.customisations.iter().try_for_each(|change| change(&mut pipeline))?;
        Ok(pipeline)
    }

    /// The pipeline that the options describe, once every pass that they name is known to exist.
    fn pipeline_for(&self, action: &Action, settings: &Settings) -> Result<Pipeline, Mistake> {
        let every = self.pipeline(Level::O2, settings)?;
        let mut names = vec![PARSE, "lower"];
        names.extend(every.lambda.distinct().map(Pass::name));
        names.push(CONVERT);
        names.extend(every.cps.distinct().map(Pass::name));
        names.push("asm");
        let mut mentioned = settings.named_passes();
        if let Some(name) = mentioned.find(|name| !names.contains(name)) {
            return Err(UnknownPass::new(name, names).into());
        }

        let is_partial = settings.dump_diff || settings.dump_function.is_some();
        if is_partial && settings.dump_format == Some(DumpFormat::Json) {
            let message =
                "JSON dumps are whole, so `--dump-diff` and `--dump-function` do not apply";
            return Err(Mistake(message.into()));
        }

        let mut pipeline = match action {
            Action::Optimise { passes: Some(passes), files }
            | Action::Reduce(Reduce { passes: Some(passes), files, .. }) => {
                chosen(every, passes, files)?
            }
            _ => self.pipeline(settings.level(), settings)?,
        };
        let required = Pipeline::standard(Level::O0, settings.specialize.into());
        for name in &settings.disable_pass {
            let in_lambda = pipeline.lambda.contains(name) && !required.lambda.contains(name);
            let in_cps = pipeline.cps.contains(name) && !required.cps.contains(name);
            let is_required = required.lambda.contains(name)
                || required.cps.contains(name)
                || [PARSE, "lower", CONVERT, "asm"].contains(&name.as_str());
            if is_required && !in_lambda && !in_cps {
                return Err(Mistake(format!("the pass `{name}` is required")));
            }
            pipeline.lambda.retain(|pass| !(in_lambda && pass.name() == name));
            pipeline.cps.retain(|pass| !(in_cps && pass.name() == name));
        }
        Ok(pipeline)
    }
}

/// The pipeline of `opt --passes`: lambda passes, then perhaps `convert` and CPS passes. A
/// `.cps` file has been converted already.
fn chosen(
    mut pipeline: Pipeline,
    names: &[String],
    files: &[PathBuf],
) -> Result<Pipeline, Mistake> {
    let is_cps = files.iter().all(|file| file.extension().is_some_and(|it| it == "cps"));
    let names = is_cps.then_some(CONVERT).into_iter().chain(names.iter().map(String::as_str));
    let mut names = names.filter(|name| !name.is_empty());
    let lambda: Vec<_> = names.by_ref().take_while(|&name| name != CONVERT).collect();
    let is_early = |name: &&&str| pipeline.cps.contains(name) && !pipeline.lambda.contains(name);
    if let Some(name) = lambda.iter().find(is_early) {
        return Err(Mistake(format!("`{name}` is a pass on CPS, so `{CONVERT}` must come first")));
    }
    pipeline.lambda.reorder(lambda)?;
    pipeline.cps.reorder(names)?;
    Ok(pipeline)
}

/// A command line that parses but cannot be obeyed.
struct Mistake(String);

impl From<UnknownPass> for Mistake {
    fn from(error: UnknownPass) -> Self {
        Self(error.to_string())
    }
}

/// What is left to do once the compiler has finished and its reports are out.
enum Made<'a> {
    Nothing,
    Text(String),
    File(Executable, PathBuf),
    Process(Executable, Vec<&'a std::ffi::OsStr>),
    Interpreted(Box<flint_ir::Program>, Vec<&'a std::ffi::OsStr>),
}

fn make<'a>(
    action: &'a Action,
    compiler: &mut Compiler<'_>,
    settings: &Settings,
) -> Result<Made<'a>, Error> {
    Ok(match action {
        Action::Compile { files, output } => {
            let output = output_path(files, output.as_deref())?;
            Made::File(compiler.compile(Input::Files(files))?, output)
        }
        Action::Run(run) => Made::Process(compiler.compile(Input::Files(&run.files))?, run.words()),
        Action::Check { files } => {
            compiler.check(Input::Files(files))?;
            Made::Nothing
        }
        Action::Interpret { run, optimised } => {
            let mut program = compiler.lower(Input::Files(&run.files))?;
            if *optimised {
                compiler.optimise(&mut program)?;
            }
            Made::Interpreted(Box::new(program), run.words())
        }
        Action::Optimise { files, passes } => {
            if let Some(mut program) = compiler.read_cps(Input::Files(files))? {
                compiler.close(&mut program)?;
                return Ok(Made::Text(program.listing().as_file().to_string()));
            }
            compiler.frontend.keep_unused = true;
            let mut program = compiler.lower(Input::Files(files))?;
            compiler.optimise(&mut program)?;
            if passes.iter().flatten().any(|name| name == CONVERT) {
                let mut program = compiler.convert(&program)?;
                compiler.close(&mut program)?;
                Made::Text(program.listing().as_file().to_string())
            } else {
                Made::Text(program.display(&PrintOptions::default().with_version(true)).to_string())
            }
        }
        Action::Explore(explore) => explore.run(compiler, settings).map(|()| Made::Nothing)?,
        Action::Reduce(reduce) => Made::Text(reduce.run(compiler)?),
        Action::Passes => Made::Text(pass_list(&compiler.pipeline).to_string()),
        Action::Files { files } => Made::Text(mlton::source_files(files, &compiler.frontend)?),
    })
}

fn deliver(made: Made<'_>, messages: Messages) -> Result<u8, Error> {
    match made {
        Made::Nothing => {}
        Made::Text(text) => io::stdout().write_all(text.as_bytes())?,
        Made::File(executable, path) => executable.write(&path).map_err(|error| {
            Error::message(format!("cannot write `{}`: {}", path.display(), describe(&error)))
        })?,
        Made::Process(executable, words) => {
            let error = match executable.load() {
                Ok(loaded) => loaded.command().arg0(words[0]).args(&words[1..]).exec(),
                Err(error) => error,
            };
            return Err(Error::message(format!("cannot run the program: {}", describe(&error))));
        }
        Made::Interpreted(program, words) => {
            let ending = Interpreter::new(&program).run(&mut SystemHost::new(words));
            if let Ending::Stuck(error) = &ending {
                messages.diagnostic(error, &program.sources);
            }
            return Ok(ending.exit_status());
        }
    }
    Ok(status::SUCCESS)
}

/// With no `-o`, the last file names the executable.
fn output_path(files: &[PathBuf], given: Option<&Path>) -> Result<PathBuf, Error> {
    let last = files.last().expect("the parser should demand a file");
    let output = given.map_or_else(|| last.with_extension(""), Path::to_owned);
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    // An ML Basis file may name the source, so the extension counts too.
    let is_source = |file| {
        output.extension().is_some_and(|end| SOURCE_EXTENSIONS.iter().any(|source| end == *source))
            || files.iter().any(|path| identity(path) == Some(file))
    };
    if identity(&output).is_some_and(is_source) {
        let message = format!("the executable would replace the source `{}`", output.display());
        return Err(Error::message(message + "; name another with `-o`"));
    }
    Ok(output)
}

fn pass_list(pipeline: &Pipeline) -> impl fmt::Display {
    fmt::from_fn(move |formatter| {
        let lambda = pipeline.lambda.iter().map(|pass| (pass.name(), pass.description()));
        let cps = pipeline.cps.iter().map(|pass| (pass.name(), pass.description()));
        [("lower", "parse, type-check and translate SML to the lambda IR")]
            .into_iter()
            .chain(lambda)
            .chain([(CONVERT, "translate the lambda IR to CPS")])
            .chain(cps)
            .chain([("asm", "select instructions, allocate registers and emit machine code")])
            .try_for_each(|(name, help)| writeln!(formatter, "{name:18} {help}"))
    })
}
