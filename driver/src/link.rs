//! The C that a program is linked with.
//!
//! Shared libraries need only their names in the executable, and the static C library is in a stub
//! already, so flintc does those alone. Anything more is the business of the system's C compiler, which
//! links it with the runtime into a stub.

mod header;
mod libraries;
mod mentions;
mod statically;
mod toolchain;

use std::borrow::Cow;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use flint_codegen_x64::elf::{Image, ImportedSymbol};
use flint_source::{Diagnostic, FileKind, Sources};

pub(crate) use self::header::{BANNER, header};
use self::libraries::Libraries;
use self::mentions::Mentions;
use self::toolchain::Toolchain;
use crate::Error;
use crate::ledger::{Ledger, Role};

/// Options that ask the linker for something other than our executable, at a fixed address.
const UNSUPPORTED: [&str; 7] = ["-o", "-shared", "-pie", "-static-pie", "-r", "-m32", "-mx32"];

/// What a program needs of C, apart from the C and mathematics libraries.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Linkage {
    /// Whether the executable is to need no shared library. The linker option `-static` says so too.
    pub is_static: bool,
    /// Libraries, as `-l` names them.
    pub libraries: Vec<String>,
    /// Where to look for them first.
    pub directories: Vec<PathBuf>,
    /// C, C++, assembly and object files, archives and shared libraries.
    pub files: Vec<PathBuf>,
    /// The C compiler's command, as words that spaces separate. The default is `$CC`, or `cc`.
    pub compiler: Option<OsString>,
    /// Further words for the C compiler, whenever it runs.
    pub compiler_options: Vec<String>,
    /// Further words for it when it assembles one of the files.
    pub assembler_options: Vec<OsString>,
    /// Further words for it when it links. They follow the files and the libraries.
    pub linker_options: Vec<OsString>,
    /// Where to write a header that declares the program's exports, before C is compiled.
    pub header: Option<PathBuf>,
}

impl Linkage {
    /// Whether a file is for the C compiler, by its extension.
    pub fn takes(file: &Path) -> bool {
        is_source(file) || FileKind::of(file) == Some(FileKind::Binary)
    }

    /// Enters what a link would read and write, as far as that is known without running anything.
    pub(crate) fn enter_files(&self, ledger: &Ledger) -> io::Result<()> {
        let (mentions, libraries) = (Mentions::of(self), Libraries::find(self));
        self.header.iter().try_for_each(|path| ledger.claim(Role::Header, path))?;
        self.files.iter().chain(&libraries.paths).try_for_each(|path| ledger.note_input(path))?;
        mentions.read.iter().try_for_each(|path| ledger.note_included(path))?;
        mentions.written.iter().try_for_each(|path| ledger.claim(Role::Listing, path))
    }

    /// The C compiler's name, and perhaps arguments.
    fn compiler(&self) -> OsString {
        let chosen = self.compiler.clone().or_else(|| env::var_os("CC"));
        chosen.filter(|it| !it.as_bytes().trim_ascii().is_empty()).unwrap_or("cc".into())
    }

    /// Returns the stub for `image`, and tells `image` what it must know of C to run in that one.
    pub(crate) fn prepare(
        &self,
        image: &mut Image,
        sources: &Sources,
        ledger: &Ledger,
    ) -> Result<Cow<'static, [u8]>, Error> {
        if let Some(option) =
            self.linker_options.iter().find(|&word| UNSUPPORTED.iter().any(|it| word == it))
        {
            return Err(Error::message(format!(
                "the link option `{}` is not supported",
                option.display()
            )));
        }
        let libraries = Libraries::find(self);
        if libraries.is_static {
            statically::refuse_loading(image, &libraries, sources)?;
        }
        libraries.check_run_path()?;
        match libraries.need_for_linker(self) {
            Some(reason) => {
                let toolchain = Toolchain::new(self, reason, ledger)?;
                toolchain.link(image, &libraries, sources).map(Cow::Owned)
            }
            None if libraries.is_static => statically::bind(image, sources).map(Cow::Borrowed),
            None => {
                (image.libraries, image.run_path) = (libraries.names, libraries.run_path);
                Ok(Cow::Borrowed(flint_runtime::STUB))
            }
        }
    }
}

/// Whether the C compiler makes an object of a file.
fn is_source(file: &Path) -> bool {
    matches!(FileKind::of(file), Some(FileKind::C | FileKind::CPlusPlus | FileKind::Assembly))
}

/// Fails, at a place that uses it, for each import that `objection` has something to say against.
fn check_imports(
    imports: &[ImportedSymbol],
    sources: &Sources,
    objection: impl Fn(&ImportedSymbol) -> Option<Diagnostic>,
) -> Result<(), Error> {
    let mut diagnostics: Vec<_> = imports.iter().filter_map(objection).collect();
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    if diagnostics.is_empty() {
        return Ok(());
    }
    Err(Error::Refused { diagnostics, sources: sources.clone() })
}
