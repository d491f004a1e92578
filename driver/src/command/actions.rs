//! What each action asks of the compiler, and what then happens to the result.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use flint_ir::{Ending, Form, Interpreter, SystemHost};
use flint_lex_yacc::{FirstPosition, Generator};

use super::arguments::{Action, Settings};
use super::generate::Generation;
use super::input::refuse_foreign;
use super::messages::Messages;
use super::profile::{Job, Request};
use super::reduce::Reduce;
use super::{CONVERT, PARSE, links, listings, lsp, output, status};
use crate::compiler::kind_of_text;
use crate::error::describe;
use crate::ledger::{Ledger, Role};
use crate::profile::Profiling;
use crate::{Compiler, Error, Executable, Input};

/// What is left to do once the compiler has finished and its reports are out.
pub(super) enum Made<'a> {
    Nothing,
    Status(u8),
    Text(String),
    Lines(Vec<OsString>),
    TextFile(String, &'a Path),
    Generated(Generation),
    File(Executable, PathBuf),
    Process(Executable, Vec<&'a OsStr>),
    Profiled(Box<Job<'a>>),
    Interpreted(Either, Vec<&'a OsStr>),
}

/// A program in one of the IRs.
pub(super) enum Either {
    Lambda(Box<flint_ir::Program>),
    Cps(Box<flint_cps::Program>),
}

pub(super) fn make<'a>(
    action: &'a Action,
    input: Input<'_>,
    compiler: &mut Compiler<'_>,
    settings: &Settings,
    messages: Messages<'_>,
) -> Result<Made<'a>, Error> {
    if !matches!(action, Action::Lex { .. } | Action::Yacc { .. }) && action.recording().is_none() {
        action.files().iter().try_for_each(|file| refuse_foreign(file, &compiler.frontend))?;
    }
    claim_outputs(action, compiler, settings)?;
    if settings.dump_ir.iter().flatten().any(|name| name == PARSE) && kind_of_text(input)?.is_none()
    {
        compiler.parse(input)?;
    }
    Ok(match action {
        Action::Compile { files, output } => {
            let last = files.last().ok_or_else(|| Error::message("no SML file is named"))?;
            let path = output.clone().unwrap_or_else(|| last.with_extension(""));
            compiler.ledger.claim(Role::Executable, &path)?;
            let profiling = settings.profile.map(|measure| Profiling::new(measure, None, input));
            compiler.profiling = profiling.transpose()?;
            let executable = compiler.compile(input)?;
            listings::write(input, compiler, settings)?;
            Made::File(executable, path)
        }
        Action::Run(run) => Made::Process(compiler.compile(input)?, run.words()),
        Action::Profile(profile) => {
            Made::Profiled(Request::Profile(profile).prepare(input, compiler, settings)?)
        }
        Action::Coverage(coverage) => {
            Made::Profiled(Request::Coverage(coverage).prepare(input, compiler, settings)?)
        }
        Action::Check { types: true, .. } if kind_of_text(input)?.is_some() => {
            return Err(Error::message("`--types` needs SML, and the input is IR text"));
        }
        Action::Check { types, .. } => {
            compiler.check(input)?;
            listings::write(input, compiler, settings)?;
            if *types { Made::Text(listings::types(input, compiler)) } else { Made::Nothing }
        }
        Action::Interpret { run, optimised, after } => {
            let converts = after.as_deref() == Some(CONVERT)
                || after.iter().any(|it| compiler.pipeline.cps.knows(it));
            let program = transform(compiler, input, *optimised || after.is_some(), converts)?;
            Made::Interpreted(program, run.words())
        }
        Action::Optimise { passes, output, .. } => {
            let converts = passes.iter().flatten().any(|name| name == CONVERT);
            compiler.frontend.keep_unused = true;
            let text = match transform(compiler, input, true, converts)? {
                Either::Lambda(program) => program.to_text(settings.show_sites),
                Either::Cps(program) => program.to_text(settings.show_sites),
            };
            match output {
                Some(path) => Made::TextFile(text, path),
                None => Made::Text(text),
            }
        }
        Action::Explore(explore) => explore.run(compiler, settings).map(|()| Made::Nothing)?,
        Action::Reduce(reduce) => Made::Text(reduce.run(compiler)?),
        Action::Repl(repl) => Made::Status(repl.run(compiler, settings, messages)?),
        Action::Lsp { .. } => Made::Status(lsp::serve(compiler)?),
        &Action::Passes { all } => Made::Text(super::pass_list::list(&compiler.pipeline, all)),
        Action::Files { files } => {
            let paths = flint_frontend::source_files(files, &compiler.frontend)?;
            paths.iter().try_for_each(|path| compiler.ledger.note_input(path))?;
            Made::Lines(paths.into_iter().map(Into::into).collect())
        }
        Action::Lex { files } => {
            let generator = Generator::Lex(FirstPosition::Zero);
            Made::Generated(Generation::run(generator, files, &compiler.ledger)?)
        }
        Action::Yacc { files } => {
            Made::Generated(Generation::run(Generator::Yacc, files, &compiler.ledger)?)
        }
        Action::Links { folder } => links::make(folder).map(|()| Made::Nothing)?,
        Action::PathMap => {
            let variables = flint_frontend::path_variables(&compiler.frontend)?.into_iter();
            Made::Lines(
                variables.map(|(name, value)| [name.into(), value].join(" ".as_ref())).collect(),
            )
        }
    })
}

/// Claims the outputs that options name, before any is written.
fn claim_outputs(
    action: &Action,
    compiler: &Compiler<'_>,
    settings: &Settings,
) -> Result<(), Error> {
    let Compiler { ledger, linkage, .. } = compiler;
    let (result, prints) = match action {
        Action::Optimise { output, .. } | Action::Reduce(Reduce { output, .. }) => {
            (output.as_deref(), output.is_none())
        }
        Action::Check { types, .. } => (None, *types),
        Action::Compile { .. } | Action::Explore(_) => (None, false),
        Action::Lex { .. } | Action::Yacc { .. } | Action::Links { .. } => (None, false),
        _ => (None, true),
    };
    let prints = prints || (settings.wants_dumps() && settings.dump_dir.is_none());
    for (role, path) in [
        (Role::StandardOutput, prints.then_some("/dev/stdout".as_ref())),
        (Role::Result, result),
        (Role::Header, linkage.header.as_deref()),
        (Role::Trace, settings.time_trace.as_deref()),
        (Role::Basis, settings.basis_listing.as_deref()),
        (Role::Uses, settings.use_listing.as_deref()),
    ] {
        path.into_iter().try_for_each(|path| ledger.claim(role, path))?;
    }
    Ok(())
}

pub(super) fn deliver(
    made: Made<'_>,
    messages: Messages<'_>,
    ledger: &Ledger,
) -> Result<u8, Error> {
    match made {
        Made::Status(status) => return Ok(status),
        Made::Nothing => {}
        Made::Text(text) => output::print(&text)?,
        Made::Lines(lines) => {
            lines.iter().try_for_each(|line| output::print([line.as_bytes(), b"\n"].concat()))?;
        }
        Made::TextFile(text, path) => ledger.write(Role::Result, path, text)?,
        Made::Generated(generation) => generation.deliver(messages, ledger)?,
        Made::File(executable, path) => {
            ledger.write(Role::Executable, &path, executable.bytes())?
        }
        Made::Process(executable, words) => {
            let error = match executable.load() {
                Ok(loaded) => loaded.command().arg0(words[0]).args(&words[1..]).exec(),
                Err(error) => error,
            };
            return Err(Error::message(format!("cannot run the program: {}", describe(&error))));
        }
        Made::Profiled(job) => return job.finish(ledger),
        Made::Interpreted(Either::Lambda(it), words) => {
            return Ok(interpret(&*it, words, messages));
        }
        Made::Interpreted(Either::Cps(it), words) => return Ok(interpret(&*it, words, messages)),
    }
    Ok(status::SUCCESS)
}

/// Gives the program's exit status.
fn interpret(program: &impl Form, words: Vec<&OsStr>, messages: Messages) -> u8 {
    let ending = Interpreter::new(program).run(&mut SystemHost::new(words));
    if let Ending::Stuck(error) = &ending {
        messages.diagnostic(error, program.sources());
    }
    ending.exit_status()
}

/// Reads a program, and takes it through the passes on its IR and, if it `converts`, on CPS.
fn transform(
    compiler: &mut Compiler<'_>,
    input: Input<'_>,
    runs_passes: bool,
    converts: bool,
) -> Result<Either, Error> {
    let mut program = match compiler.read_cps(input)? {
        Some(program) => program,
        None => {
            let mut program = compiler.lower(input)?;
            if runs_passes {
                compiler.run_lambda_passes(&mut program)?;
            }
            if !converts {
                return Ok(Either::Lambda(Box::new(program)));
            }
            compiler.convert(&program)?
        }
    };
    if runs_passes {
        compiler.run_cps_passes(&mut program)?;
    }
    Ok(Either::Cps(Box::new(program)))
}
