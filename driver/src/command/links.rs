//! The names under which flintc stands in for MLton's commands.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, fs, io};

use crate::error::cannot_write;

/// Each link's name, and the command of flintc that it stands for.
const LINKS: [(&str, &str); 3] = [("mlton", "mlton"), ("mllex", "lex"), ("mlyacc", "yacc")];

/// If the first of `words` is one of the links, the same command line as flintc's own.
pub(super) fn spell_out(mut words: Vec<OsString>) -> Vec<OsString> {
    let is_called = |link| words.first().is_some_and(|name| Path::new(name).ends_with(link));
    if let Some((_, command)) = LINKS.into_iter().find(|&(link, _)| is_called(link)) {
        words.splice(..1, ["flintc".into(), command.into()]);
    }
    words
}

/// Makes all the links in `folder`, or none if one would replace anything but a link to a flintc.
pub(super) fn make(folder: &Path) -> io::Result<()> {
    let flintc = env::current_exe()?;
    let links = LINKS.map(|(name, _)| folder.join(name));
    let is_ours = |link: &Path| {
        fs::read_link(link).is_ok_and(|target| target.file_name() == flintc.file_name())
    };
    if let Some(other) = links.iter().find(|it| it.symlink_metadata().is_ok() && !is_ours(it)) {
        let message = format!("`{}` exists, and is not a link to flintc", other.display());
        return Err(io::Error::other(message));
    }
    fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    links.iter().try_for_each(|link| {
        let cleared = if is_ours(link) { fs::remove_file(link) } else { Ok(()) };
        cleared.and_then(|()| symlink(&flintc, link)).map_err(|error| cannot_write(link, &error))
    })
}
