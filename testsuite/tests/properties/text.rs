//! The text forms, mostly on the test programs: real code has names and types that no generator makes.

use std::fs;
use std::path::{Path, PathBuf};

use flint_ir::PrintOptions;
use flint_ir::testing::laws::Violation;
use flint_ir::testing::{Generator, assert_for_all};
use flintc::{Compiler, Error, Input, Observer, Product, Step};

/// Each program is read back after a few of the steps, and each step is covered by some programs.
#[test]
fn text_round_trips_after_some_passes() {
    let programs = programs();
    let sample = programs.iter().step_by(programs.len().div_ceil(12));
    sample.enumerate().for_each(|(index, path)| round_trip(path, index, 12));
}

#[test]
#[ignore = "it takes minutes"]
fn text_round_trips_after_every_pass() {
    programs().iter().for_each(|path| round_trip(path, 0, 1));
}

#[test]
fn generated_cps_round_trips_after_every_pass() {
    assert_for_all(Generator::default().with_escapes(false), 15, |program| {
        let mut reader = Reader { path: Path::new("generated"), count: 0, period: 1 };
        let (mut compiler, mut program) = (Compiler::new(), program.clone());
        let optimised = compiler.run_lambda_passes(&mut program);
        compiler.observer = Some(&mut reader);
        let converted = optimised.and_then(|()| compiler.convert(&program));
        let closed = converted.and_then(|mut converted| compiler.run_cps_passes(&mut converted));
        closed.map_err(|error| Violation::new(error.to_string()))
    });
}

fn programs() -> Vec<PathBuf> {
    let mut pending = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("programs")];
    let mut found = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "sml")
            && path.with_extension("ok").exists()
        {
            found.push(path);
        }
    }
    found.sort();
    assert!(!found.is_empty());
    found
}

fn round_trip(path: &Path, count: usize, period: usize) {
    let mut reader = Reader { path, count, period };
    let mut compiler = Compiler::new();
    compiler.observer = Some(&mut reader);
    match compiler.compile(Input::Files(&[path.to_owned()])) {
        // Some programs need flags of their own.
        Ok(_) | Err(Error::Refused { .. }) => {}
        Err(error) => panic!("{}: {error}", path.display()),
    }
}

struct Reader<'a> {
    path: &'a Path,
    count: usize,
    period: usize,
}

impl Observer for Reader<'_> {
    fn finished(&mut self, step: &Step<'_>) -> std::io::Result<()> {
        self.count += 1;
        if !self.count.is_multiple_of(self.period) {
            return Ok(());
        }
        let name = format!("{} after {}", self.path.display(), step.name);
        let (text, again) = match step.product {
            Product::Lambda(program) => {
                let options = PrintOptions::default().with_version(true);
                let text = program.display(&options).to_string();
                let again = flint_ir::parse_and_check(&name, text.clone().into_bytes()).unwrap();
                assert_eq!(again.size(), program.size(), "{name}");
                (text, again.display(&options).to_string())
            }
            Product::Cps(program) => {
                let text = program.listing().as_file().to_string();
                let again = flintc::cps::parse_file(&name, text.clone().into_bytes()).unwrap();
                flintc::cps::check(&again).unwrap();
                (text, again.listing().as_file().to_string())
            }
            _ => return Ok(()),
        };
        assert!(
            text == again,
            "{name}\n{}",
            similar::TextDiff::from_lines(&text, &again).unified_diff()
        );
        Ok(())
    }
}
