//! What each action asks of the compiler, and what then happens to the result.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use flint_ir::{Ending, Interpreter, PrintOptions, SystemHost};

use super::arguments::{Action, Settings};
use super::messages::Messages;
use super::{CONVERT, mlton, status};
use crate::error::describe;
use crate::{Compiler, Error, Executable, Input, Pipeline};

const SOURCE_EXTENSIONS: [&str; 6] = ["sml", "sig", "fun", "mlb", "flint", "cps"];

/// What is left to do once the compiler has finished and its reports are out.
pub(super) enum Made<'a> {
    Nothing,
    Text(String),
    File(Executable, PathBuf),
    Process(Executable, Vec<&'a OsStr>),
    Interpreted(Box<flint_ir::Program>, Vec<&'a OsStr>),
}

pub(super) fn make<'a>(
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

pub(super) fn deliver(made: Made<'_>, messages: Messages) -> Result<u8, Error> {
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
pub(super) fn output_path(files: &[PathBuf], given: Option<&Path>) -> Result<PathBuf, Error> {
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
