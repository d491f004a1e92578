//! The files that options for the C compiler, the assembler and the linker name.
//!
//! Those tools have too many options to know. So whatever could be the name of a file is taken for
//! an input, unless it is the value of one of the few options that write.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::Linkage;

/// The options whose value is a file to write, without their hyphens.
#[rustfmt::skip]
const WRITERS: [&str; 13] = [
    "o", "output", "Map", "MF", "MJ", "MD", "aux-info", "dependency-file", "out-implib",
    "print-archive-stats", "print-symbol-counts", "reproduce", "why-extract",
];

/// How deep response files are followed, since one may name itself.
const RESPONSE_DEPTH: usize = 4;

#[derive(Default)]
pub(super) struct Mentions {
    pub read: Vec<PathBuf>,
    pub written: Vec<PathBuf>,
    /// Whether the last word was an option that writes the next.
    awaits_output: bool,
}

impl Mentions {
    pub(super) fn of(linkage: &Linkage) -> Self {
        let compiler = linkage.compiler();
        let words = (compiler.as_bytes().split(u8::is_ascii_whitespace))
            .chain(linkage.compiler_options.iter().map(String::as_bytes))
            .chain(linkage.assembler_options.iter().map(|word| word.as_bytes()))
            .chain(linkage.linker_options.iter().map(|word| word.as_bytes()));
        let mut mentions = Self::default();
        words.for_each(|word| mentions.add(word, 0));
        mentions
    }

    fn add(&mut self, word: &[u8], depth: usize) {
        match word {
            b"-Xlinker" | b"-Xassembler" | b"-Xpreprocessor" => {}
            // Unlike the preprocessor, the compiler takes no file after these.
            b"-MD" | b"-MMD" => {}
            _ if let Some(file) =
                word.strip_prefix(b"-Wp,-MD,").or(word.strip_prefix(b"-Wp,-MMD,")) =>
            {
                self.written.push(path(file));
            }
            [b'-', b'W', b'l' | b'a' | b'p', b',', list @ ..] => {
                list.split(|&byte| byte == b',').for_each(|word| self.add(word, depth));
            }
            [b'@', name @ ..] if depth < RESPONSE_DEPTH => {
                self.add_input(name);
                let text = fs::read(path(name)).unwrap_or_default();
                let words = shlex::bytes::split(&text).unwrap_or_default();
                words.iter().for_each(|word| self.add(word.trim_ascii(), depth + 1));
            }
            _ if std::mem::take(&mut self.awaits_output) => self.written.push(path(word)),
            [b'-', b'-', option @ ..] | [b'-', option @ ..] => self.add_option(option),
            _ => self.add_input(word),
        }
    }

    fn add_option(&mut self, option: &[u8]) {
        let mut parts = option.splitn(2, |&byte| byte == b'=');
        let (name, value) = (parts.next().unwrap_or_default(), parts.next());
        let writes = WRITERS.iter().any(|it| it.as_bytes() == name);
        match value {
            Some(value) if writes || is_writing_family(name) => self.written.push(path(value)),
            Some(value) => self.add_input(value),
            None if writes => self.awaits_output = true,
            None => match name {
                [b'M', b'F', file @ ..] => self.written.push(path(file)),
                [b'T', script @ ..] => self.add_input(script),
                _ => {}
            },
        }
    }

    /// An earlier executable is no input, though a symbol or a macro may share its name.
    fn add_input(&mut self, name: &[u8]) {
        let (path, mut magic) = (path(name), [0; 4]);
        if path.is_file() {
            _ = File::open(&path).and_then(|mut file| file.read_exact(&mut magic));
            self.read
                .extend((magic != object::elf::ELFMAG || Linkage::takes(&path)).then_some(path));
        }
    }
}

/// Whether `-NAME=FILE` writes a listing of the assembler's, or a report of GCC's.
fn is_writing_family(name: &[u8]) -> bool {
    let is_listing =
        name.starts_with(b"a") && name[1..].iter().all(|letter| b"cdghlmns".contains(letter));
    is_listing || name.starts_with(b"fdump-") || name.starts_with(b"fopt-info")
}

fn path(name: &[u8]) -> PathBuf {
    OsStr::from_bytes(name).into()
}
