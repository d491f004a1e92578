//! Runs the system's C compiler, to make a stub that has the program's C in it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};

use flint_codegen_x64::elf::{self, Image};
use flint_source::{Diagnostic, FileKind, Sources};

use super::libraries::{Libraries, is_shared};
use super::{Linkage, check_imports, header, is_source, statically};
use crate::Error;
use crate::error::describe;
use crate::files::Scratch;
use crate::ledger::Ledger;

pub(super) struct Toolchain<'a> {
    linkage: &'a Linkage,
    /// The compiler's name, and perhaps arguments.
    compiler: OsString,
    /// The file or the option for whose sake it runs.
    reason: &'a OsStr,
    ledger: &'a Ledger,
    scratch: Scratch,
}

impl<'a> Toolchain<'a> {
    pub(super) fn new(
        linkage: &'a Linkage,
        reason: &'a OsStr,
        ledger: &'a Ledger,
    ) -> Result<Self, Error> {
        Ok(Self { linkage, compiler: linkage.compiler(), reason, ledger, scratch: Scratch::new()? })
    }

    pub(super) fn link(
        &self,
        image: &mut Image,
        libraries: &Libraries,
        sources: &Sources,
    ) -> Result<Vec<u8>, Error> {
        for (name, text) in header::INCLUDES {
            self.write(name, text.as_bytes())?;
        }
        let runtime = self.write("runtime.o", flint_runtime::OBJECT)?;
        let (program, stub) = (self.path("program.o"), self.path("stub"));
        let imports = image.imports.clone();
        let start = if libraries.is_static { flint_runtime::STATIC_START } else { "" };
        let glue = self.write("program.s", (elf::glue(image) + start).as_bytes())?;
        self.run(self.command().arg("-c").arg(glue).arg("-o").arg(&program))?;
        let files = self.linkage.files.iter().filter(|file| !is_shared(file)).enumerate();
        let mut objects = Vec::new();
        for (index, file) in files {
            let object = self.object(index, file)?;
            if libraries.is_static {
                statically::check_object(&object, file)?;
            }
            objects.push(object);
        }

        let mut command = self.command();
        command.arg("-no-pie").args(flint_runtime::PLACEMENT.split(' '));
        if libraries.is_static {
            command.args(statically::OPTIONS);
        }
        // An id would be that of the stub alone, and `perf` caches symbols by it. A library that no
        // import mentions may be wanted for its constructors, or by `dlsym`.
        command.args(["-Wl,--build-id=none", "-Wl,--no-as-needed", "-Wl,--trace"]);
        command
            .args([runtime, program])
            .arg("-Wl,--start-group")
            .args(objects)
            .arg("-Wl,--end-group");
        // The trace has no scripts, but older linkers have no such option.
        let rule = self.path("stub.d");
        let lists = [
            "-Xlinker".as_ref(),
            "--dependency-file".as_ref(),
            "-Xlinker".as_ref(),
            rule.as_os_str(),
        ];
        if succeeds(self.command().args(lists).arg("-Wl,--version")) {
            command.args(lists);
        }
        for (index, word) in libraries.words.iter().enumerate() {
            match Path::new(word) {
                file if is_source(file) && file.is_file() => {
                    command.arg(self.object(self.linkage.files.len() + index, file)?)
                }
                _ => command.arg(word),
            };
        }
        command.args(&self.linkage.compiler_options);
        for directory in &libraries.run_path {
            command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(directory);
        }
        let named = self.linkage.files.iter().map(|file| file.as_os_str());
        let mut named = named.chain(libraries.words.iter().map(OsString::as_os_str));
        let has_cpp = named.any(|file| FileKind::of(file) == Some(FileKind::CPlusPlus));
        command.arg("-Wl,--as-needed").args(has_cpp.then_some("-lstdc++"));
        command.args(["-lm", "-o"]).arg(&stub);

        let (status, messages) = self.run_linker(&mut command, libraries.is_static)?;
        // The glue leaves odd names to be looked for at the start, which a static program cannot do.
        check_imports(&imports, sources, |import| {
            let is_missing = (!status.success() && is_undefined(&import.name, &messages))
                || (libraries.is_static && image.imports.contains(import));
            let message = format!("no C symbol `{}` in the C files or libraries", import.name);
            is_missing.then(|| Diagnostic::error(import.span, message))
        })?;
        self.require_success(status)?;
        // Each file is also a target on a line of its own, where GNU ld escapes nothing.
        for line in fs::read(rule).unwrap_or_default().split(|&byte| byte == b'\n') {
            let file = line.strip_suffix(b":").map(|name| Path::new(OsStr::from_bytes(name)));
            file.into_iter().try_for_each(|file| self.ledger.note_input(file))?;
        }
        Ok(fs::read(stub)?)
    }

    /// Notes the files that the linker reads, and shows and returns whatever else it says.
    fn run_linker(
        &self,
        command: &mut Command,
        is_static: bool,
    ) -> Result<(ExitStatus, String), Error> {
        // The messages are read, so they must not be translated.
        command.env("LANGUAGE", "C").stdout(Stdio::piped()).stderr(Stdio::piped());
        let output = self.output(command)?;
        let mut messages = String::from_utf8_lossy(&output.stderr).into_owned();
        for line in output.stdout.split_inclusive(|&byte| byte == b'\n') {
            match traced_file(line.trim_ascii_end()) {
                file if file.exists() => self.ledger.note_input(file)?,
                // An option has asked the linker to say this.
                _ => messages += &String::from_utf8_lossy(line),
            }
        }
        if is_static {
            messages = statically::correct_messages(&messages);
        }
        _ = io::stderr().write_all(messages.as_bytes());
        Ok((output.status, messages))
    }

    /// Compiles `file`, unless it is ready for the linker.
    fn object(&self, index: usize, file: &Path) -> Result<PathBuf, Error> {
        // With this, no name is taken for an option.
        let file = &Path::new(if file.as_os_str().as_bytes().starts_with(b"-") { "." } else { "" })
            .join(file);
        let mut command = self.command();
        match FileKind::of(file) {
            Some(FileKind::C) => command.arg("-O2"),
            Some(FileKind::CPlusPlus) => command.args(["-O2", "-x", "c++"]),
            Some(FileKind::Assembly) => command.args(&self.linkage.assembler_options),
            _ => return Ok(file.into()),
        };
        let (object, rule) = (self.path(&format!("{index}.o")), self.path(&format!("{index}.d")));
        command.args(&self.linkage.compiler_options).arg("-idirafter").arg(self.scratch.path());
        // Only the assembler knows of `.include` and `.incbin`, and not every one will tell.
        let assembled = self.path(&format!("{index}.as.d"));
        let lists = [
            "-Xassembler".as_ref(),
            "--MD".as_ref(),
            "-Xassembler".as_ref(),
            assembled.as_os_str(),
        ];
        let nothing = ["-c", "-x", "assembler", "/dev/null", "-o"];
        if succeeds(self.command().args(lists).args(nothing).arg(&object)) {
            command.args(lists);
        }
        command.args(["-MD", "-MF"]).arg(&rule).arg("-c").arg(file).arg("-o").arg(&object);
        self.run(&mut command)?;
        // A file that is not preprocessed gets no rule from the compiler.
        let rules = [rule, assembled].map(|rule| fs::read(rule).unwrap_or_default());
        for included in words_of_rule(&rules.concat()) {
            self.ledger.note_included(&included)?;
        }
        Ok(object)
    }

    fn command(&self) -> Command {
        let words = self.compiler.as_bytes().split(u8::is_ascii_whitespace);
        let mut words = words.filter(|word| !word.is_empty()).map(OsStr::from_bytes);
        let mut command = Command::new(words.next().expect("a blank name is never chosen"));
        command.args(words).stdout(Stdio::inherit()).stderr(Stdio::inherit());
        command
    }

    fn run(&self, command: &mut Command) -> Result<(), Error> {
        self.require_success(self.output(command)?.status)
    }

    fn output(&self, command: &mut Command) -> Result<Output, Error> {
        let compiler = self.compiler.display();
        command.output().map_err(|error| {
            Error::message(format!(
                "`{}` needs a C compiler, and `{compiler}` cannot be run: {}",
                self.reason.display(),
                describe(&error)
            ))
        })
    }

    fn require_success(&self, status: ExitStatus) -> Result<(), Error> {
        let compiler = self.compiler.display();
        match status {
            status if status.success() => Ok(()),
            status => Err(Error::message(format!("the C compiler `{compiler}` failed ({status})"))),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf, Error> {
        fs::write(self.path(name), bytes)?;
        Ok(self.path(name))
    }
}

/// Tries options out, in silence.
fn succeeds(command: &mut Command) -> bool {
    command.stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|it| it.success())
}

/// Whether GNU ld or lld says that nothing defines `name`.
fn is_undefined(name: &str, messages: &str) -> bool {
    messages.contains(&format!("undefined reference to `{name}'"))
        || messages.contains(&format!("undefined symbol: {name}\n"))
}

/// The file in a line of a linker's `--trace`. Some linkers add the member of an archive.
fn traced_file(line: &[u8]) -> &Path {
    let member = line.iter().rposition(|&byte| byte == b'(').filter(|_| line.ends_with(b")"));
    OsStr::from_bytes(&line[..member.unwrap_or(line.len())]).as_ref()
}

/// The names in a rule that a C compiler writes for Make.
fn words_of_rule(mut rule: &[u8]) -> Vec<PathBuf> {
    let (mut words, mut word) = (Vec::new(), Vec::new());
    loop {
        rule = match rule {
            [b'\\', byte @ (b' ' | b'#'), rest @ ..] | [b'$', byte @ b'$', rest @ ..] => {
                word.push(*byte);
                rest
            }
            [b'\\', b'\n', rest @ ..] | [b' ' | b'\n', rest @ ..] => {
                words.push(OsString::from_vec(std::mem::take(&mut word)).into());
                rest
            }
            [byte, rest @ ..] => {
                word.push(*byte);
                rest
            }
            [] => return words,
        };
    }
}
