//! What is particular to a static executable.
//!
//! Nothing can be looked up as it runs, so every import is bound or refused here. An image has only
//! the imports of the code that was kept, so one that nothing reaches is never refused.

use std::fs;
use std::path::Path;

use flint_codegen_x64::elf::{self, Image};
use flint_source::{Diagnostic, Sources, Span};
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSymbol};

use super::check_imports;
use super::libraries::Libraries;
use crate::Error;

/// These link, but work only beside the shared libraries of the very glibc that they came from.
const LOADERS: [&str; 5] = ["dlopen", "dlmopen", "dlsym", "dlvsym", "iconv_open"];

/// What the C compiler is told, when it links.
pub(super) const OPTIONS: [&str; 2] = ["-static", "-Wl,--trace-symbol=dlopen"];

/// Returns the static stub, having bound the imports of `image` to it.
pub(super) fn bind(image: &mut Image, sources: &Sources) -> Result<&'static [u8], Error> {
    let stub = flint_runtime::STATIC_STUB.map_err(|reason| {
        let message = "a static executable needs `libc.a` and `libm.a` of glibc 2.34 or later, \
                       which could not be linked when flintc was built";
        let diagnostic = Diagnostic::error(Span::NONE, message).with_note(reason).with_help(
            "install them (`libc6-dev` or `glibc-static`), and then install flintc again",
        );
        Error::refused(diagnostic, sources)
    })?;
    elf::bind_imports(stub, image);
    check_imports(&image.imports, sources, |import| {
        let message = format!("the static runtime has no C symbol `{}`", import.name);
        Some(Diagnostic::error(import.span, message).with_help(
            "name the C file or archive that has it; for the rest of the C library, that is `-l:libc.a`",
        ))
    })?;
    Ok(stub)
}

/// Refuses shared libraries, and imports of the functions that load them.
pub(super) fn refuse_loading(
    image: &Image,
    libraries: &Libraries,
    sources: &Sources,
) -> Result<(), Error> {
    if let Some(name) = libraries.names.first() {
        let name = name.display();
        return Err(Error::message(format!(
            "a static executable cannot use the shared library `{name}`"
        )));
    }
    check_imports(&image.imports, sources, |import| {
        let name = import.name.as_str();
        LOADERS.contains(&name).then(|| Diagnostic::error(import.span, needs_loading(name)))
    })
}

/// Refuses an object, which is `file` or was compiled from it, that uses one of those functions.
///
/// An archive passes, since many a library has a `dlopen` for plug-ins that the program never asks for.
pub(super) fn check_object(object: &Path, file: &Path) -> Result<(), Error> {
    // The linker explains a file that cannot be read.
    let bytes = fs::read(object).unwrap_or_default();
    let Ok(object) = ElfFile64::<LittleEndian>::parse(&*bytes) else { return Ok(()) };
    let undefined = object.symbols().filter(ObjectSymbol::is_undefined);
    match undefined.filter_map(|symbol| symbol.name().ok()).find(|name| LOADERS.contains(name)) {
        Some(name) => Err(Error::message(format!("{}: {}", file.display(), needs_loading(name)))),
        None => Ok(()),
    }
}

fn needs_loading(name: &str) -> String {
    format!("a static executable cannot use `{name}`, which needs shared libraries")
}

/// Corrects what the linker says when it is given [`OPTIONS`].
///
/// glibc warns of each function that it takes to need shared libraries, at the first use. For look-ups
/// that is untrue after [`flint_runtime::STATIC_START`], and the first `dlopen` is the runtime's, which a
/// static program never reaches. So those warnings go, and the trace tells which archives deserve one.
pub(super) fn correct_messages(messages: &str) -> String {
    let mut kept: Vec<String> = Vec::new();
    for line in messages.lines() {
        if line.contains("in statically linked applications requires") {
            // The line before may say in which function.
            kept.pop_if(|heading| heading.ends_with(":\n"));
        } else if let Some(member) = line.strip_suffix("): reference to dlopen") {
            kept.push(format!("{member}): warning: {}\n", needs_loading("dlopen")));
        } else if !(line.ends_with("reference to dlopen") || line.ends_with("definition of dlopen"))
        {
            kept.push(format!("{line}\n"));
        }
    }
    kept.concat()
}
