//! Runs program tests, fuzzes flintc, and compares it with other compilers.

use std::env;
use std::process::ExitCode;

use clap::Parser;
use flint_testsuite::{differential, fuzz, latency, programs, scaling, yardstick};

/// Tests and measures flintc.
#[derive(Parser)]
#[command(name = "flint-suite")]
enum Action {
    /// Run programs and compare what they print with the files beside them
    Run(programs::Suite),
    /// Feed one part of flintc damaged copies of the project's own test programs
    Fuzz(fuzz::Campaign),
    /// Generate programs, and compare their native runs with the interpreter's
    Generate(differential::Campaign),
    /// Measure what ten times the program costs the compiler, for each awkward kind of program
    Scale(scaling::Scaling),
    /// Build programs with flintc and its peers, and compare speed, memory and size
    Compare(yardstick::Yardstick),
    /// Measure how soon the top level answers, and how fast what it has loaded runs
    Prompt(latency::Latency),
    /// Measure what programs that fork gain from more workers, and compare them with MPL's
    Cores(yardstick::Cores),
}

fn main() -> ExitCode {
    // This executable is also the compiler under test, so the two are always of one build.
    if env::args_os().nth(1).is_some_and(|word| word == "flintc") {
        return flintc::CommandLine::new().main_with(env::args_os().skip(1));
    }
    let has_passed = match Action::parse() {
        Action::Run(suite) => suite.run(),
        Action::Fuzz(campaign) => campaign.run(),
        Action::Generate(campaign) => campaign.run(),
        Action::Scale(scaling) => scaling.run(),
        Action::Compare(yardstick) => yardstick.run(),
        Action::Prompt(latency) => latency.run(),
        Action::Cores(cores) => cores.run(),
    };
    match has_passed {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
