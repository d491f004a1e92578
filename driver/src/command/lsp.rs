//! `flintc lsp`: the language server, with this compiler as its optimiser.

use std::collections::HashSet;
use std::io::{self, BufReader};
use std::path::Path;

use flint_frontend::Options;
use flint_frontend::service::Place;
use flint_ir::{Name, Origin, PrintOptions};
use flint_language_server::{Ending, Form, Optimiser, Remark};

use super::status;
use crate::{Compiler, Error, Input, Observer, Pipeline, Step};

/// Serves the editor at the other end of standard input and output, and gives the exit status.
pub(super) fn serve(compiler: &Compiler<'_>) -> io::Result<u8> {
    let (input, output) = (BufReader::new(io::stdin()), io::stdout());
    let (options, optimiser) = (compiler.frontend.clone(), Builds(compiler.pipeline.clone()));
    Ok(match flint_language_server::serve(input, output, options, optimiser)? {
        Ending::Orderly => status::SUCCESS,
        Ending::Abrupt => status::REFUSED,
    })
}

struct Builds(Pipeline);

impl Optimiser for Builds {
    fn remarks(&self, root: &Path, options: &Options) -> Result<Vec<Remark>, String> {
        let mut collector = Collector::default();
        let mut compiler =
            Compiler { remarks: true, observer: Some(&mut collector), ..self.compiler(options) };
        let built = lambda(&mut compiler, root).and_then(|it| cps(&mut compiler, &it));
        built.map_err(|error| error.to_string())?;
        Ok(collector.remarks)
    }

    fn listing(
        &self,
        root: &Path,
        options: &Options,
        function: &str,
        form: Form,
    ) -> Result<String, String> {
        let mut compiler = self.compiler(options);
        compiler.frontend.keep_unused = true;
        let listing = listing(&mut compiler, root, function, form);
        listing.map_err(|error| error.to_string())?.ok_or_else(|| {
            format!("`{function}` has no code: it is not declared, is unused, or is optimised away")
        })
    }
}

impl Builds {
    fn compiler<'a>(&self, options: &Options) -> Compiler<'a> {
        Compiler { frontend: options.clone(), pipeline: self.0.clone(), ..Compiler::new() }
    }
}

fn lambda(compiler: &mut Compiler<'_>, root: &Path) -> Result<flint_ir::Program, Error> {
    let mut program = compiler.lower(Input::Files(&[root.into()]))?;
    compiler.run_lambda_passes(&mut program)?;
    Ok(program)
}

fn cps(
    compiler: &mut Compiler<'_>,
    program: &flint_ir::Program,
) -> Result<flint_cps::Program, Error> {
    let mut program = compiler.convert(program)?;
    compiler.run_cps_passes(&mut program)?;
    Ok(program)
}

fn listing(
    compiler: &mut Compiler<'_>,
    root: &Path,
    function: &str,
    form: Form,
) -> Result<Option<String>, Error> {
    let program = lambda(compiler, root)?;
    if form == Form::Lambda {
        return Ok(most_qualified(function, |name| {
            let options = PrintOptions::default().with_library(true);
            program.display(&options.with_function(Some(Name::new(name)))).to_string()
        }));
    }
    let program = cps(compiler, &program)?;
    if form == Form::Cps {
        return Ok(most_qualified(function, |name| program.listing().only(name).to_string()));
    }
    let image = flint_codegen_x64::generate(&program);
    let image = image.map_err(|error| Error::message(error.to_string()))?;
    Ok(most_qualified(function, |name| {
        let selection = program.listing().only(name);
        flint_codegen_x64::disassemble(&program, &image, |it| selection.shows(it))
    }))
}

/// The listing for the longest end of `function` that has one. What a functor declares is named
/// after the structures that are made from it, and not after the functor.
fn most_qualified(function: &str, list: impl Fn(&str) -> String) -> Option<String> {
    let ends = std::iter::successors(Some(function), |name| Some(name.split_once('.')?.1));
    ends.map(list).find(|listing| !listing.trim().is_empty())
}

/// Keeps the remarks on the user's code, each once.
#[derive(Default)]
struct Collector {
    remarks: Vec<Remark>,
    seen: HashSet<(u32, String)>,
}

impl Observer for Collector {
    fn finished(&mut self, step: &Step<'_>) -> io::Result<()> {
        let Some(sources) = step.product.sources() else { return Ok(()) };
        for flint_ir::Remark { span, message, .. } in step.report.remarks() {
            if let Some(file) = sources.file(*span).filter(|file| file.origin() == Origin::User)
                && self.seen.insert((span.start, message.clone()))
            {
                let place = Place { path: file.path().into(), range: file.range(*span) };
                self.remarks.push(Remark { place, pass: step.name, message: message.clone() });
            }
        }
        Ok(())
    }
}
