//! Sees to it that no option is silently ignored.
//!
//! Each option needs some work to be done, and each command does some, depending on its input. An
//! option whose work is not done is an error if the user would get another program than the one
//! asked for, and otherwise a warning.

use flint_ir::{Diagnostic, Span};
use flint_source::FileKind;

use super::CONVERT;
use super::arguments::{Action, Settings};

/// These need a link, or all of a program at once.
const NOT_AT_THE_PROMPT: [&str; 7] = [
    "--main",
    "--specialize",
    "--validate",
    "--static",
    "--cc-option",
    "--link-option",
    "--export-header",
];

/// What a command must do for an option to have an effect.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    /// Finding SML's files.
    Loading,
    Elaboration,
    /// Taking any step that can be timed.
    Steps,
    /// Having a program in an IR.
    Ir,
    /// The same, or a step to dump by name.
    Dumping,
    /// Running or listing passes.
    Passes,
    /// The same for those that a level selects.
    StandardPasses,
    /// The same for those on the lambda IR.
    LambdaPasses,
    /// Running passes.
    Rewriting,
    /// Running passes where the reporter sees them.
    Reporting,
    /// Dumping or explaining code, with or without the Basis Library's.
    Showing,
    Printing,
    Linking,
    /// Making an executable that is kept or run.
    Executable,
}

/// What `flag` needs, or `None` if it holds for every command. MLton's names are here too.
fn need(flag: &str) -> Option<Work> {
    Some(match flag {
        "--default-type" | "--default-ann" | "--path-var" | "--path-map" | "--sml-lib"
        | "--as-mlton" | "-default-type" | "-default-ann" | "-mlb-path-var" | "-mlb-path-map" => {
            Work::Loading
        }
        "--main" | "--exn-history" | "--export-header" | "-show-basis" | "-show-def-use" => {
            Work::Elaboration
        }
        "--time-passes" | "--time-trace" => Work::Steps,
        "--dump-ir" | "--dump-format" | "--dump-dir" => Work::Dumping,
        "--verify" | "--stats" | "--dump-function" | "--dump-diff" => Work::Ir,
        "--disable-pass" | "--enable-pass" | "--pass-option" => Work::Passes,
        "-O" => Work::StandardPasses,
        "--specialize" => Work::LambdaPasses,
        "--validate" | "--fuel" => Work::Rewriting,
        "--remarks" => Work::Reporting,
        "--show-basis" => Work::Showing,
        "--show-sites" => Work::Printing,
        "--static" | "-l" | "-L" | "--cc-option" | "--link-option" => Work::Linking,
        "--cpu" | "--runtime" | "--strip" => Work::Executable,
        _ => return None,
    })
}

/// A message for each option that would have no effect. `ir` is the kind of an input that is no SML.
pub(super) fn idle_options(
    action: &Action,
    settings: &Settings,
    ir: Option<FileKind>,
) -> Vec<Diagnostic> {
    // These only describe a build, so they may be given all its options.
    let describes =
        matches!(action, Action::Check { .. } | Action::Files { .. } | Action::Passes { .. });
    let message = |flag: &String| {
        if matches!(action, Action::Repl(_)) && NOT_AT_THE_PROMPT.contains(&flag.as_str()) {
            let text =
                format!("`{flag}` is for whole programs, and the top level does not take it");
            return Some(Diagnostic::error(Span::NONE, text));
        }
        let work = need(flag).filter(|&work| !does(work, action, settings, ir))?;
        let (reason, is_error) = match work {
            Work::Loading | Work::Elaboration => ("no SML is compiled", !describes),
            Work::Linking | Work::Executable => ("no executable is made", !describes),
            Work::Steps | Work::Ir | Work::Dumping => ("no step makes a program to inspect", false),
            Work::Passes | Work::Rewriting | Work::Reporting => {
                ("no pass is run on the program", false)
            }
            Work::StandardPasses => ("no pass is chosen by level", false),
            Work::LambdaPasses => ("no lambda pass is run", false),
            Work::Showing | Work::Printing => ("nothing is dumped", false),
        };
        let text = format!("`{flag}` has no effect here, since {reason}");
        let mut message = match is_error || flag == "--export-header" {
            true => Diagnostic::error(Span::NONE, text),
            false => Diagnostic::warning(Span::NONE, text),
        };
        if let Some(kind) = ir.filter(|_| does(work, action, settings, None)) {
            message = message.with_note(format!("the input is {}", kind.description()));
        }
        Some(message)
    };
    settings.given.iter().filter_map(message).collect()
}

fn does(work: Work, action: &Action, settings: &Settings, ir: Option<FileKind>) -> bool {
    use Action::{Check, Compile, Explore, Files, Interpret, Optimise, Passes, PathMap};
    use Action::{Coverage, Lsp, Profile, Reduce, Repl, Run};
    let does = |work| does(work, action, settings, ir);
    let (chosen, is_reducing) = match action {
        Optimise { passes, .. } => (passes.as_ref(), false),
        Reduce(reduce) => (reduce.passes.as_ref(), reduce.test.is_none()),
        _ => (None, false),
    };
    match work {
        Work::Loading => {
            does(Work::Elaboration) || matches!(action, Files { .. } | Lsp { .. } | PathMap)
        }
        Work::Elaboration => does(Work::Steps) && ir.is_none(),
        Work::Steps => does(Work::Ir) || matches!(action, Check { .. }),
        Work::Ir => {
            does(Work::Linking)
                || matches!(action, Optimise { .. } | Interpret { .. } | Reduce(_))
                || (matches!(action, Check { .. }) && ir.is_some())
        }
        Work::Dumping => {
            does(Work::Ir)
                || (does(Work::Steps) && settings.dump_ir.iter().any(|it| !it.is_empty()))
        }
        Work::Passes => {
            does(Work::Reporting) || is_reducing || matches!(action, Passes { .. } | Lsp { .. })
        }
        Work::StandardPasses => does(Work::Passes) && chosen.is_none(),
        Work::Rewriting => does(Work::Reporting) || is_reducing,
        Work::LambdaPasses => {
            does(Work::Passes)
                && ir != Some(FileKind::Cps)
                && chosen.is_none_or(|names| names.first().is_some_and(|name| name != CONVERT))
        }
        Work::Reporting => {
            does(Work::Linking)
                || matches!(
                    action,
                    Optimise { .. }
                        | Interpret { optimised: true, .. }
                        | Interpret { after: Some(_), .. }
                )
        }
        Work::Showing => {
            does(Work::Printing)
                || settings.remarks.is_some()
                || matches!(action, Explore(_) | Profile(_))
        }
        Work::Printing => settings.wants_dumps() || matches!(action, Optimise { .. } | Reduce(_)),
        Work::Linking => does(Work::Executable) || matches!(action, Explore(_)),
        Work::Executable => {
            matches!(action, Compile { .. } | Run(_) | Repl(_) | Profile(_) | Coverage(_))
                && action.recording().is_none()
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command};

    use super::super::arguments::{Settings, flag};
    use super::need;

    #[test]
    fn every_option_says_what_it_needs() {
        let grammar = Settings::augment_args(Command::new("flintc"));
        let flags = grammar.get_arguments().filter_map(flag);
        let universal: Vec<_> = flags.filter(|flag| need(flag).is_none()).collect();
        assert_eq!(universal, ["--jobs", "--message-format", "--color"]);
    }
}
