//! The grammar of the command line. The doc comments here are its `--help`.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use flint_frontend::{DefaultTypes, ExceptionTrace};

use super::explore::Explore;
use super::reduce::Reduce;
use super::{libraries, status};
use crate::{Level, Specialization};

/// Gives what to do, or the exit status if all is done already.
pub(super) fn parse(words: &[OsString]) -> Result<(Action, Settings), u8> {
    // This one would be read as `-o utput`.
    let parsed = if words.iter().take_while(|&word| word != "--").any(|word| word == "-output") {
        let message = "`-output` is MLton's flag: use `-o`, or `flintc mlton` for all its flags";
        Err(Arguments::command().error(ErrorKind::UnknownArgument, message))
    } else {
        Arguments::try_parse_from(words)
    };
    parsed.and_then(Arguments::into_action).map_err(|error| {
        _ = error.print();
        if error.use_stderr() { status::USAGE } else { status::SUCCESS }
    })
}

/// An optimising whole-program compiler for Standard ML.
#[derive(Parser)]
#[command(
    name = "flintc",
    version,
    arg_required_else_help = true,
    subcommand_negates_reqs = true,
    args_override_self = true,
    override_usage = "flintc [OPTIONS] <FILE>... [-o <EXE>]\n       flintc <COMMAND> [OPTIONS] ...",
    after_help = "`flintc mlton ARGS...` takes MLton's flags and defaults, as does a link named `mlton`."
)]
struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// .sml, .sig, .fun and .mlb files, or one .flint or .cps file
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The executable to write [default: the last FILE without its extension]
    #[arg(short, long, value_name = "EXE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

impl Arguments {
    fn into_action(self) -> Result<(Action, Settings), clap::Error> {
        let Self { action, files, output, settings } = self;
        if action.is_some() && (output.is_some() || !files.is_empty()) {
            let message = "files and `-o` cannot come before a command";
            return Err(Self::command().error(ErrorKind::ArgumentConflict, message));
        }
        Ok((action.unwrap_or(Action::Compile { files, output }), settings))
    }
}

#[derive(Subcommand, Debug, PartialEq)]
pub(super) enum Action {
    #[command(skip)]
    Compile { files: Vec<PathBuf>, output: Option<PathBuf> },
    /// Compile a program and run it
    Run(Run),
    /// Type-check a program
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Run passes on a program and print its IR
    #[command(name = "opt")]
    Optimise {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Lambda passes, then perhaps `convert` and CPS passes [default: the lambda pipeline]
        #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
        passes: Option<Vec<String>>,
        /// The file to write [default: standard output]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Run a program on the reference interpreter
    Interpret {
        #[command(flatten)]
        run: Run,
        /// Run the lambda passes first
        #[arg(long)]
        optimised: bool,
    },
    /// Write a web page that shows what every pass did
    Explore(Explore),
    /// Shrink a program, keeping it well typed, while a test succeeds or a pass fails
    Reduce(Reduce),
    /// List the passes in the order in which they run
    Passes,
    /// List the files that a program is made of
    Files {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
}

impl Action {
    pub(super) fn files(&self) -> &[PathBuf] {
        match self {
            Self::Compile { files, .. }
            | Self::Check { files }
            | Self::Optimise { files, .. }
            | Self::Files { files }
            | Self::Run(Run { files, .. })
            | Self::Interpret { run: Run { files, .. }, .. }
            | Self::Explore(Explore { files, .. })
            | Self::Reduce(Reduce { files, .. }) => files,
            Self::Passes => &[],
        }
    }
}

#[derive(Args, Debug, PartialEq)]
pub(super) struct Run {
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

impl Run {
    /// The program's name, which is that of its last file, and then its arguments.
    pub(super) fn words(&self) -> Vec<&OsStr> {
        let name = self.files.last().map(|path| path.as_os_str());
        name.into_iter().chain(self.arguments.iter().map(OsString::as_os_str)).collect()
    }
}

impl Action {
    /// Removes the files that are for the C compiler, unless there are no others.
    pub(super) fn take_c_files(&mut self) -> Vec<PathBuf> {
        match self {
            Self::Compile { files, .. }
            | Self::Check { files }
            | Self::Files { files }
            | Self::Run(Run { files, .. })
                if !files.iter().all(|file| crate::Linkage::takes(file)) =>
            {
                files.extract_if(.., |file| crate::Linkage::takes(file)).collect()
            }
            _ => Vec::new(),
        }
    }
}

const LANGUAGE: &str = "Language";
const CODE: &str = "Code generation";
const C: &str = "Linking with C";
const INSPECTION: &str = "Inspection";
const MESSAGES: &str = "Messages";

/// The options that every action takes.
#[derive(Args, Debug, Default)]
pub(super) struct Settings {
    /// What int, word or real means: int32, int64, intinf, word32, word64, real32 or real64
    #[arg(long, global = true, help_heading = LANGUAGE, value_name = "TYPE,...")]
    #[arg(value_delimiter = ',', value_parser = default_type)]
    pub default_type: Vec<String>,
    /// An ML Basis annotation that holds everywhere, such as 'warnUnused true'
    #[arg(long, global = true, help_heading = LANGUAGE, value_name = "ANNOTATION")]
    pub default_ann: Vec<String>,
    /// Define $(NAME) for ML Basis files
    #[arg(long, global = true, help_heading = LANGUAGE, value_name = "NAME=VALUE")]
    #[arg(value_parser = path_variable)]
    pub path_var: Vec<(String, String)>,
    /// Read path variables from a file, with a name and a value on each line
    #[arg(long, global = true, help_heading = LANGUAGE, value_name = "FILE")]
    pub path_map: Vec<PathBuf>,
    /// Look here first for libraries under $(SML_LIB)
    #[arg(long, global = true, help_heading = LANGUAGE, value_name = "DIR")]
    pub sml_lib: Vec<PathBuf>,
    /// Take MLton's defaults, and follow it where it departs from the Definition
    #[arg(long, global = true, help_heading = LANGUAGE)]
    pub as_mlton: bool,

    /// How hard to optimise: 0, 1 or 2 [default: 2]
    #[arg(short = 'O', global = true, help_heading = CODE, value_name = "LEVEL")]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=2))]
    pub level: Option<u8>,
    /// How much polymorphic code to copy
    #[arg(long, global = true, help_heading = CODE, value_name = "MODE")]
    #[arg(value_enum, default_value_t)]
    pub specialize: Mode,
    /// Leave out optional passes
    #[arg(long, global = true, help_heading = CODE, value_name = "PASS,...", value_delimiter = ',')]
    pub disable_pass: Vec<String>,
    /// Let an uncaught exception list the calls that led to it, at some cost in speed
    #[arg(long, global = true, help_heading = CODE)]
    pub exn_history: bool,
    /// Build run-time options into the executable, such as 'max-heap 1g'
    #[arg(long, global = true, help_heading = CODE, value_name = "OPTIONS")]
    pub runtime: Vec<String>,
    /// Load the shared library libNAME.so when the program starts
    #[arg(short = 'l', global = true, help_heading = C, value_name = "NAME")]
    pub libraries: Vec<String>,
    /// Look here first for shared libraries
    #[arg(short = 'L', global = true, help_heading = C, value_name = "DIR")]
    pub library_directories: Vec<PathBuf>,
    /// Pass a word to the C compiler, which runs only if a FILE is .c, .s, .o or .a
    #[arg(long, global = true, help_heading = C, value_name = "WORD", allow_hyphen_values = true)]
    pub cc_option: Vec<String>,
    /// Write a C header that declares the program's exports
    #[arg(long, global = true, help_heading = C, value_name = "FILE")]
    pub export_header: Option<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, global = true, help_heading = CODE, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// Run the checker after every pass
    #[arg(long, global = true, help_heading = INSPECTION)]
    pub verify: bool,
    /// Run the interpreter after every lambda pass, and name one that changes the behaviour
    #[arg(long, global = true, help_heading = INSPECTION)]
    pub validate: bool,
    /// Let the passes make only this many optional rewrites
    #[arg(long, global = true, help_heading = INSPECTION, value_name = "N")]
    pub fuel: Option<u64>,
    /// Print the program after these passes, or after all
    #[arg(long, global = true, help_heading = INSPECTION, value_name = "PASS,...")]
    #[arg(value_delimiter = ',', num_args = 0.., require_equals = true)]
    pub dump_ir: Option<Vec<String>>,
    /// The form of dumps [default: text]
    #[arg(long, global = true, help_heading = INSPECTION, value_name = "FORMAT", value_enum)]
    pub dump_format: Option<DumpFormat>,
    /// Dump only the functions with this name
    #[arg(long, global = true, help_heading = INSPECTION, value_name = "NAME")]
    pub dump_function: Option<String>,
    /// Dump what each pass changed, as a diff
    #[arg(long, global = true, help_heading = INSPECTION)]
    pub dump_diff: bool,
    /// Write each dump to a file in this directory
    #[arg(long, global = true, help_heading = INSPECTION, value_name = "DIR")]
    pub dump_dir: Option<PathBuf>,
    /// Explain the decisions of these passes, or of all
    #[arg(long, global = true, help_heading = INSPECTION, value_name = "PASS,...")]
    #[arg(value_delimiter = ',', num_args = 0.., require_equals = true)]
    pub remarks: Option<Vec<String>>,
    /// Include the Basis Library's code in dumps and remarks
    #[arg(long, global = true, help_heading = INSPECTION)]
    pub show_basis: bool,
    /// Print what each pass did, and the program's size before and after
    #[arg(long, global = true, help_heading = INSPECTION)]
    pub stats: bool,
    /// Print the time, peak memory and program size of each pass
    #[arg(long, global = true, help_heading = INSPECTION)]
    pub time_passes: bool,
    /// Write the same as a trace that Perfetto opens
    #[arg(long, global = true, help_heading = INSPECTION, value_name = "FILE")]
    pub time_trace: Option<PathBuf>,

    /// The form of errors, warnings and remarks
    #[arg(long, global = true, help_heading = MESSAGES, value_name = "FORMAT")]
    #[arg(value_enum, default_value_t)]
    pub message_format: MessageFormat,
    /// When to use colour
    #[arg(long, global = true, help_heading = MESSAGES, value_name = "WHEN", alias = "colour")]
    #[arg(value_enum, default_value_t)]
    pub color: Colour,
}

impl Settings {
    pub(super) fn level(&self) -> Level {
        match self.level {
            Some(0) => Level::O0,
            Some(1) => Level::O1,
            _ => Level::O2,
        }
    }

    /// Any of the options that shape dumps also asks for them.
    pub(super) fn wants_dumps(&self) -> bool {
        self.dump_ir.is_some()
            || self.dump_function.is_some()
            || self.dump_dir.is_some()
            || self.dump_format.is_some()
            || self.dump_diff
    }

    /// The passes that the options mention.
    pub(super) fn named_passes(&self) -> impl Iterator<Item = &str> {
        let lists = self.dump_ir.iter().chain(&self.remarks).chain([&self.disable_pass]);
        lists.flatten().map(String::as_str)
    }

    pub(super) fn frontend_options(&self) -> flint_frontend::Options {
        let mut options = flint_frontend::Options::default();
        if self.as_mlton {
            options.default_types = DefaultTypes::MLTON;
            options.mlton_equality = true;
            options.exception_trace = ExceptionTrace::Off;
        }
        if self.exn_history {
            options.exception_trace = ExceptionTrace::History;
        }
        for name in &self.default_type {
            options.default_types.set(name).expect("the parser should have checked the name");
        }
        options.keep_unused = self.wants_dumps();
        options.default_annotations.clone_from(&self.default_ann);
        options.path_variables.clone_from(&self.path_var);
        options.path_maps.clone_from(&self.path_map);
        options.library_path = libraries::search_path(&self.sml_lib);
        options
    }
}

pub(super) fn default_type(name: &str) -> Result<String, String> {
    DefaultTypes::default().set(name).map(|()| name.into()).map_err(|error| error.to_string())
}

fn path_variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(super) enum Mode {
    /// A copy for each type
    #[default]
    Full,
    /// All pointer types share a copy
    Shape,
}

impl From<Mode> for Specialization {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Full => Self::Full,
            Mode::Shape => Self::Shape,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum MessageFormat {
    #[default]
    Human,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum DumpFormat {
    Text,
    /// The whole program after each step, as one line of JSON
    Json,
    /// A graph of each function for Graphviz, after the steps on CPS
    Dot,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(super) enum Colour {
    #[default]
    Auto,
    Always,
    Never,
}

impl Colour {
    pub(super) fn applies_to(self, stream: &impl IsTerminal) -> bool {
        match self {
            Self::Always => true,
            Self::Never => false,
            Self::Auto => {
                is_capable_terminal(stream) && env::var_os("NO_COLOR").is_none_or(|v| v.is_empty())
            }
        }
    }
}

/// Whether escape sequences that are written to `stream` will be obeyed.
pub(super) fn is_capable_terminal(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb")
}
