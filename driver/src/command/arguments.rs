//! The grammar of the command line. The doc comments here are its `--help`.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use flint_abi::profile::Measure;
use flint_frontend::{DefaultTypes, ExceptionTrace, PathDefinition};

use super::explore::Explore;
use super::profile::{Coverage, Profile};
use super::reduce::Reduce;
use super::repl::Repl;
use super::{libraries, status};
use crate::{Level, Linkage, Specialization};

/// Gives what to do, or the exit status if all is done already.
pub(super) fn parse(words: &[OsString]) -> Result<(Action, Settings), u8> {
    // This one would be read as `-o utput`.
    let parsed = if words.iter().take_while(|&word| word != "--").any(|word| word == "-output") {
        let message = "`-output` is MLton's flag: use `-o`, or `flintc mlton` for all its flags";
        Err(Arguments::command().error(ErrorKind::UnknownArgument, message))
    } else {
        Arguments::command().try_get_matches_from(command_first(words)).and_then(|matches| {
            let mut arguments = Arguments::from_arg_matches(&matches)?;
            let matches = matches.subcommand().map_or(&matches, |(_, matches)| matches);
            arguments.settings.path_definitions = path_definitions(matches);
            arguments.settings.given = given_flags(matches);
            Ok(arguments)
        })
    };
    parsed.and_then(Arguments::into_action).map_err(|error| {
        _ = error.print();
        if error.use_stderr() { status::USAGE } else { status::SUCCESS }
    })
}

/// Moves the command before its options. Given on both sides of it, an option would keep only the
/// later values.
fn command_first(words: &[OsString]) -> Vec<OsString> {
    let (grammar, mut words) = (Arguments::command().ignore_errors(true), words.to_vec());
    let command = (2..words.len()).find(|&index| {
        grammar.find_subcommand(&words[index]).is_some()
            && grammar.clone().try_get_matches_from(&words[..index]).is_ok_and(|before| {
                let is_absent = |name| before.get_raw(name).is_none();
                before.subcommand().is_none() && is_absent("files") && is_absent("output")
            })
            && (grammar.clone().try_get_matches_from(&words[..=index]))
                .is_ok_and(|matches| matches.subcommand().is_some())
    });
    command.into_iter().for_each(|index| words[1..=index].rotate_right(1));
    words
}

/// The values of `--path-var` and `--path-map`, in the order in which they were given.
fn path_definitions(matches: &ArgMatches) -> Vec<PathDefinition> {
    let placed = |name| {
        let values = matches.get_many::<PathDefinition>(name).into_iter().flatten();
        matches.indices_of(name).into_iter().flatten().zip(values)
    };
    let definitions: BTreeMap<_, _> =
        placed("path_definitions").chain(placed("path_maps")).collect();
    definitions.into_values().cloned().collect()
}

fn given_flags(matches: &ArgMatches) -> Vec<String> {
    let grammar = Settings::augment_args(clap::Command::new("flintc"));
    let is_given = |option: &&Arg| {
        matches.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    grammar.get_arguments().filter(is_given).filter_map(flag).collect()
}

/// An option's name, as it is typed.
pub(super) fn flag(option: &Arg) -> Option<String> {
    let long = option.get_long().map(|name| format!("--{name}"));
    long.or_else(|| option.get_short().map(|letter| format!("-{letter}")))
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
    /// .sml, .sig, .fun, .mlb, .cm, .lex and .grm files, or one .flint or .cps file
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
    /// Read declarations and expressions at a prompt, and run each
    Repl(Repl),
    /// Run a program, and say where its time or its memory goes
    Profile(Profile),
    /// Run a program, and count its lines and branches
    Coverage(Coverage),
    /// Type-check a program
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Print the types and signatures of what each SML file declares
        #[arg(long)]
        types: bool,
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
        /// Run the passes on the program's IR first: the lambda passes, unless it is CPS
        #[arg(long)]
        optimised: bool,
        /// Run the pipeline first, as far as the last run of this pass, which may be one on CPS
        #[arg(long, value_name = "PASS", conflicts_with = "optimised")]
        after: Option<String>,
    },
    /// Write a web page that shows what every pass did
    Explore(Explore),
    /// Shrink a program, keeping it well typed, while a test succeeds or a pass fails
    Reduce(Reduce),
    /// Serve an editor, by the Language Server Protocol
    Lsp {
        /// Use standard input and output, as is done in any case
        #[arg(long)]
        stdio: bool,
    },
    /// List the passes in the order in which they run
    Passes {
        /// Also list those that are off, number the runs, and show each pass's options
        #[arg(long)]
        all: bool,
    },
    /// List the files that a program is made of
    Files {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Generate FILE.sml from an ML-Lex specification
    Lex {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Generate FILE.sig and FILE.sml from an ML-Yacc grammar
    Yacc {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Make links named mlton, mllex and mlyacc, which stand in for those commands
    Links {
        /// The folder to make them in
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    #[command(skip)]
    PathMap,
}

impl Action {
    pub(super) fn files(&self) -> &[PathBuf] {
        match self {
            Self::Compile { files, .. }
            | Self::Check { files, .. }
            | Self::Optimise { files, .. }
            | Self::Files { files }
            | Self::Lex { files }
            | Self::Yacc { files }
            | Self::Run(Run { files, .. })
            | Self::Profile(Profile { run: Run { files, .. }, .. })
            | Self::Coverage(Coverage { run: Run { files, .. }, .. })
            | Self::Interpret { run: Run { files, .. }, .. }
            | Self::Explore(Explore { files, .. })
            | Self::Repl(Repl { files, .. })
            | Self::Reduce(Reduce { files, .. }) => files,
            Self::Lsp { .. } | Self::Passes { .. } | Self::Links { .. } | Self::PathMap => &[],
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
            | Self::Check { files, .. }
            | Self::Files { files }
            | Self::Explore(Explore { files, .. })
            | Self::Profile(Profile { run: Run { files, .. }, .. })
            | Self::Coverage(Coverage { run: Run { files, .. }, .. })
            | Self::Run(Run { files, .. })
                if !files.iter().all(|file| Linkage::takes(file)) =>
            {
                files.extract_if(.., |file| Linkage::takes(file)).collect()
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
    /// The names of those that are on the command line.
    #[arg(skip)]
    pub given: Vec<String>,
    /// What int, word or real means: int32, int64, intinf, word32, word64, real32 or real64
    #[arg(long, global = true, help_heading = LANGUAGE, value_name = "TYPE,...")]
    #[arg(value_delimiter = ',', value_parser = default_type)]
    pub default_type: Vec<String>,
    /// An ML Basis annotation that holds everywhere, such as 'warnUnused true'
    #[arg(long, global = true, help_heading = LANGUAGE, value_name = "ANNOTATION")]
    #[arg(value_parser = annotation)]
    pub default_ann: Vec<String>,
    /// Call this function with the command line, and exit with its result, as ml-build does
    #[arg(long, global = true, help_heading = LANGUAGE, value_name = "STRUCTURE.FUNCTION")]
    #[arg(value_parser = long_name)]
    pub main: Option<String>,
    /// Define $(NAME) for ML Basis files, and the anchor $NAME for CM files
    #[arg(long = "path-var", global = true, help_heading = LANGUAGE, value_name = "NAME=VALUE")]
    #[arg(value_parser = OsStringValueParser::new().try_map(path_variable))]
    pub path_definitions: Vec<PathDefinition>,
    /// Read path variables from a file, with a name and a value on each line
    #[arg(long = "path-map", global = true, help_heading = LANGUAGE, value_name = "FILE")]
    #[arg(value_parser = OsStringValueParser::new().map(|it| PathDefinition::Map(it.into())))]
    // Parsing merges these into the definitions.
    path_maps: Vec<PathDefinition>,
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
    /// Run passes that are off
    #[arg(long, global = true, help_heading = CODE, value_name = "PASS,...", value_delimiter = ',')]
    pub enable_pass: Vec<String>,
    /// Set an option of a pass; `passes --all` lists them
    #[arg(long, global = true, help_heading = CODE, value_name = "PASS.OPTION=VALUE")]
    #[arg(value_parser = pass_setting)]
    pub pass_option: Vec<PassSetting>,
    /// Keep the backtraces of exceptions even with --as-mlton
    #[arg(long, global = true, help_heading = CODE)]
    pub exn_history: bool,
    /// Leave out all that a running program does not need: symbols, source places and paths
    #[arg(long, global = true, help_heading = CODE)]
    pub strip: bool,
    /// The oldest processor that the executable must run on
    #[arg(long, global = true, help_heading = CODE, value_name = "LEVEL", default_value = "x86-64")]
    pub cpu: Cpu,
    /// Build run-time options into the executable, such as 'max-heap 1g'
    #[arg(long, global = true, help_heading = CODE, value_name = "OPTIONS")]
    pub runtime: Vec<String>,
    /// What MLton's `-profile` has the executable record.
    #[arg(skip)]
    pub profile: Option<Measure>,
    /// Make an executable that needs no shared library
    #[arg(long = "static", global = true, help_heading = C)]
    pub is_static: bool,
    /// Link with libNAME.so or libNAME.a, or for :FILE with that file
    #[arg(short = 'l', global = true, help_heading = C, value_name = "NAME")]
    pub libraries: Vec<String>,
    /// Look here first for libraries
    #[arg(short = 'L', global = true, help_heading = C, value_name = "DIR")]
    pub library_directories: Vec<PathBuf>,
    /// Pass a word to the C compiler, if it runs
    #[arg(long, global = true, help_heading = C, value_name = "WORD", allow_hyphen_values = true)]
    pub cc_option: Vec<String>,
    /// Have the C compiler link the program, and pass it this word
    #[arg(long, global = true, help_heading = C, value_name = "WORD", allow_hyphen_values = true)]
    pub link_option: Vec<OsString>,
    #[arg(skip)]
    pub assembler_options: Vec<OsString>,
    #[arg(skip)]
    pub c_compiler: Option<OsString>,
    #[arg(skip)]
    pub basis_listing: Option<PathBuf>,
    #[arg(skip)]
    pub use_listing: Option<PathBuf>,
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
    /// Include the Basis Library's code in dumps, remarks and profiles
    #[arg(long, global = true, help_heading = INSPECTION)]
    pub show_basis: bool,
    /// End each line of IR with its site, in a form that flintc reads back
    #[arg(long, global = true, help_heading = INSPECTION)]
    pub show_sites: bool,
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
        let lists =
            self.dump_ir.iter().chain(&self.remarks).chain([&self.disable_pass, &self.enable_pass]);
        lists.flatten().chain(self.pass_option.iter().map(|it| &it.pass)).map(String::as_str)
    }

    pub(super) fn frontend_options(&self) -> flint_frontend::Options {
        let mut options = flint_frontend::Options::default();
        if self.as_mlton {
            options.follow_mlton();
        }
        if self.exn_history {
            options.exception_trace = ExceptionTrace::History;
        }
        for name in &self.default_type {
            options.default_types.set(name).expect("the parser should have checked the name");
        }
        options.entry_point.clone_from(&self.main);
        options.keep_unused = self.wants_dumps();
        options.default_annotations.clone_from(&self.default_ann);
        options.path_definitions.clone_from(&self.path_definitions);
        options.library_path = libraries::search_path(&self.sml_lib);
        options
    }

    pub(super) fn linkage(&self, files: Vec<PathBuf>) -> Linkage {
        Linkage {
            is_static: self.is_static,
            libraries: self.libraries.clone(),
            directories: self.library_directories.clone(),
            files,
            compiler: self.c_compiler.clone(),
            compiler_options: self.cc_option.clone(),
            assembler_options: self.assembler_options.clone(),
            linker_options: self.link_option.clone(),
            header: self.export_header.clone(),
        }
    }
}

pub(super) fn default_type(name: &str) -> Result<String, String> {
    DefaultTypes::default().set(name).map(|()| name.into()).map_err(|error| error.to_string())
}

pub(super) fn annotation(text: &str) -> Result<String, String> {
    flint_frontend::check_annotation(text).map(|()| text.into())
}

fn long_name(text: &str) -> Result<String, &'static str> {
    let is_name = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphabetic())
            && part.chars().all(|it| it.is_ascii_alphanumeric() || "_'".contains(it))
    };
    text.split('.').all(is_name).then(|| text.into()).ok_or("expected a name such as Main.main")
}

fn path_variable(text: OsString) -> Result<PathDefinition, &'static str> {
    let text = text.as_bytes();
    let sign = text.iter().position(|&byte| byte == b'=').ok_or("expected NAME=VALUE")?;
    let (name, value) = (String::from_utf8_lossy(&text[..sign]), &text[sign + 1..]);
    Ok(PathDefinition::Variable(name.into(), OsStr::from_bytes(value).into()))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub(super) enum Mode {
    /// A copy for each type
    #[default]
    Full,
    /// One copy for all pointer types, where that saves much code
    Shape,
    /// One copy for all pointer types, always
    AllShapes,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub(super) enum Cpu {
    /// Any. Vector loops still run where the processor has AVX2
    #[default]
    #[value(name = "x86-64")]
    Baseline,
    /// One with AVX2 and BMI2
    #[value(name = "x86-64-v3")]
    V3,
    /// The higher of those two that this machine is
    Native,
}

impl From<Cpu> for crate::Processor {
    fn from(cpu: Cpu) -> Self {
        match cpu {
            Cpu::Baseline => Self::Baseline,
            Cpu::V3 => Self::V3,
            Cpu::Native => Self::native(),
        }
    }
}

impl From<Mode> for Specialization {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Full => Self::Full,
            Mode::Shape => Self::Shape,
            Mode::AllShapes => Self::AllShapes,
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

#[derive(Clone, Debug)]
pub(super) struct PassSetting {
    pub pass: String,
    pub option: String,
    pub value: String,
}

fn pass_setting(text: &str) -> Result<PassSetting, &'static str> {
    let parts = text.split_once('=').and_then(|(name, value)| Some((name.split_once('.')?, value)));
    let ((pass, option), value) = parts.ok_or("expected PASS.OPTION=VALUE")?;
    Ok(PassSetting { pass: pass.into(), option: option.into(), value: value.into() })
}
