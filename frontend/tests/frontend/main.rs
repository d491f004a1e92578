//! The front end, through its public interface. What programs do when they run is tested in
//! `testsuite/programs/language`.

mod annotations;
mod basis_files;
mod diagnostics;
mod dialects;
mod editing;
mod equality;
mod lowering;
mod matches;
mod messages;
mod recovery;
mod scale;
mod service;
mod texts;
mod traces;

use flint_frontend::{Input, Options, Outcome};
use flint_ir::Program;

fn input(source: &(impl AsRef<[u8]> + ?Sized)) -> Input<'_> {
    Input::Text { name: "test.sml", text: source.as_ref() }
}

/// Options with these annotations in force everywhere.
fn annotated(annotations: &[&str]) -> Options {
    let mut options = Options::default();
    options.default_annotations = annotations.iter().map(|&text| text.into()).collect();
    options
}

fn rendered(outcome: &Outcome) -> String {
    let render = |diagnostic: &flint_ir::Diagnostic| diagnostic.render(&outcome.sources, false);
    outcome.diagnostics.iter().map(render).collect::<Vec<_>>().join("\n")
}

/// Each diagnostic in one line: its place, its message and its notes.
fn summarised(outcome: &Outcome) -> String {
    let line = |diagnostic: &flint_ir::Diagnostic| {
        let place = outcome.sources.locate(diagnostic.span);
        let place = place.map_or(String::new(), |at| format!("{}:{}: ", at.line, at.column));
        let notes = diagnostic.notes.iter().filter(|note| !note.contains('\n'));
        let notes: String = notes.map(|note| format!("; {note}")).collect();
        format!("{place}{}{notes}\n", diagnostic.message)
    };
    outcome.diagnostics.iter().map(line).collect()
}

/// The program that `outcome` must have, which the IR's checker must accept.
#[track_caller]
fn accepted(outcome: Outcome) -> Program {
    assert!(!outcome.has_errors(), "{}", rendered(&outcome));
    let program = outcome.program.expect("a program without errors is lowered");
    if let Err(error) = flint_ir::check(&program) {
        panic!("{}", error.render(&program.sources, false));
    }
    program
}

/// What a program writes to standard output, and then to standard error.
#[track_caller]
fn output(input: Input<'_>, options: &Options) -> String {
    let program = accepted(flint_frontend::compile(input, options));
    let mut host = flint_ir::CapturingHost::default();
    let ending = flint_ir::Interpreter::new(&program).run(&mut host);
    assert!(ending.is_complete(), "{ending:?}");
    String::from_utf8_lossy(&[host.stdout, host.stderr].concat()).into_owned()
}
