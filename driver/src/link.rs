//! The C that a program is linked with.
//!
//! A shared library is found now and loaded when the program starts. Source and object files go
//! through the system's C compiler into one library, which becomes part of the executable.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use flint_codegen_x64::elf::{Library, Symbol};

use crate::Error;
use crate::error::describe;
use crate::files::{self, Kind, Scratch};

/// The parts of the C library, which every program has.
const BUILT_IN: [&str; 6] = ["c", "m", "dl", "pthread", "rt", "util"];

/// Where the system's loader looks, and so where a library can be named without its path.
const SYSTEM_DIRECTORIES: [&str; 6] = [
    "/usr/lib/x86_64-linux-gnu",
    "/lib/x86_64-linux-gnu",
    "/usr/lib64",
    "/lib64",
    "/usr/lib",
    "/lib",
];

/// What a program needs of C, apart from the C and mathematics libraries.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Linkage {
    /// Shared libraries, as `-l` names them.
    pub libraries: Vec<String>,
    /// Where to look for them first.
    pub directories: Vec<PathBuf>,
    /// C, assembly, object and archive files.
    pub files: Vec<PathBuf>,
    /// Further words for the C compiler, if there are such files.
    pub compiler_options: Vec<String>,
    /// Where to write a header that declares the program's exports, before C is compiled.
    pub header: Option<PathBuf>,
}

impl Linkage {
    /// Whether a file is for the C compiler, by its extension.
    pub fn takes(file: &Path) -> bool {
        file.extension()
            .is_some_and(|extension| ["c", "s", "o", "a"].iter().any(|known| extension == *known))
    }

    /// The libraries to load, each after those that it may need.
    pub(crate) fn resolve(&self, exports: &[Symbol]) -> Result<Vec<Library>, Error> {
        let named = self.libraries.iter().rev().filter(|name| !BUILT_IN.contains(&name.as_str()));
        let mut libraries = Vec::new();
        for name in named {
            match self.find(name) {
                Some(name) => libraries.push(Library { name, contents: None }),
                // It may be an archive, which the C compiler can find.
                None if !self.files.is_empty() => {}
                None => {
                    return Err(Error::message(format!(
                        "cannot find the shared library `lib{name}.so`; `-L` names a directory to search"
                    )));
                }
            }
        }
        if let Some(first) = self.files.first() {
            let name = first.file_name().unwrap_or_default().to_string_lossy().into_owned();
            libraries.push(Library { name, contents: Some(self.compile(first, exports)?) });
        }
        Ok(libraries)
    }

    /// Takes `libNAME.so`, or if that is missing or is a script for a linker, `libNAME.so.N`.
    fn find(&self, name: &str) -> Option<String> {
        let plain = format!("lib{name}.so");
        let in_directory = |directory: &Path| {
            let mut names: Vec<_> = (fs::read_dir(directory).ok()?.flatten())
                .filter_map(|entry| entry.file_name().into_string().ok())
                .filter(|file| {
                    file.strip_prefix(&plain)
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                })
                .collect();
            names.sort_by_key(|file| (file.len(), std::cmp::Reverse(file.clone())));
            names.into_iter().find(|file| is_elf(&directory.join(file)))
        };
        let by_path = self
            .directories
            .iter()
            .map(PathBuf::as_path)
            .chain([Path::new("/usr/local/lib")])
            .find_map(|directory| {
                let path = std::path::absolute(directory.join(in_directory(directory)?)).ok()?;
                path.into_os_string().into_string().ok()
            });
        by_path.or_else(|| {
            SYSTEM_DIRECTORIES.iter().find_map(|directory| in_directory(directory.as_ref()))
        })
    }

    fn compile(&self, first: &Path, exports: &[Symbol]) -> Result<Vec<u8>, Error> {
        let compiler = env::var_os("CC").unwrap_or_else(|| OsString::from("cc"));
        let directory = Scratch::new()?;
        let library = directory.path().join("library.so");
        let mut command = Command::new(&compiler);
        command.args(["-shared", "-fPIC", "-O2", "-o"]).arg(&library);
        // What these files define, they use, even if the C library has something of the same name.
        command.arg("-Wl,-Bsymbolic");
        // Likewise what the program defines, which it offers under a second name for this purpose.
        command.args(exports.iter().map(|export| format!("-Wl,--wrap={}", export.name)));
        // Nothing in C mentions what the program imports, so no member of an archive may be left out.
        command.arg("-Wl,--whole-archive").args(&self.files).arg("-Wl,--no-whole-archive");
        for directory in &self.directories {
            command.arg("-L").arg(directory);
        }
        command.args(self.libraries.iter().map(|name| format!("-l{name}"))).arg("-lm");
        let compiler = compiler.display();
        match command.args(&self.compiler_options).status() {
            Ok(status) if status.success() => Ok(fs::read(library)?),
            Ok(status) => {
                Err(Error::message(format!("the C compiler `{compiler}` failed ({status})")))
            }
            Err(error) => Err(Error::message(format!(
                "`{}` needs a C compiler, and `{compiler}` cannot be run: {}",
                first.display(),
                describe(&error)
            ))),
        }
    }

    /// Writes the header, if one is wanted. It has the type names and macros of MLton's.
    pub(crate) fn write_header(&self, declarations: &[String]) -> Result<(), Error> {
        let Some(path) = &self.header else { return Ok(()) };
        let mut text = String::from(HEADER_START);
        for (family, ty, widths) in [
            ("Int", "int", &[8, 16, 32, 64][..]),
            ("Word", "uint", &[8, 16, 32, 64]),
            ("Char", "uint", &[8, 16, 32]),
        ] {
            for bits in widths {
                _ = writeln!(text, "typedef {ty}{bits}_t {family}{bits}, {family}{bits}_t;");
            }
        }
        text += HEADER_MIDDLE;
        declarations.iter().for_each(|declaration| _ = writeln!(text, "{declaration}"));
        files::replace(path, (text + HEADER_END).as_bytes(), Kind::Text).map_err(|error| {
            Error::message(format!("cannot write `{}`: {}", path.display(), describe(&error)))
        })
    }
}

fn is_elf(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read =
        fs::File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut magic));
    read.is_ok() && magic == *b"\x7fELF"
}

const HEADER_START: &str = "\
/* Written by flintc. */
#pragma once
#include <stdint.h>

/* The program finds every symbol by name when it starts, so none may be hidden. */
#define PRIVATE
#define PUBLIC
#define EXTERNAL

";

const HEADER_MIDDLE: &str = "\
typedef float Real32, Real32_t;
typedef double Real64, Real64_t;
typedef int32_t Bool, Bool_t;
typedef unsigned char *Pointer, *Objptr, *String8, *String8_t, *NullString8, *NullString8_t;
typedef void *CPointer;
#define Array(element) Pointer
#define Ref(element) Pointer
#define Vector(element) Pointer

#ifdef __cplusplus
extern \"C\" {
#endif
";

const HEADER_END: &str = "\
#ifdef __cplusplus
}
#endif
";
