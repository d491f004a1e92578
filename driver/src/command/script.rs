//! The command line of a script, whose first line is `#!/usr/bin/env -S flintc run`.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The commands that give arguments to a program.
const RUNNERS: [&str; 4] = ["run", "interpret", "profile", "coverage"];

/// Puts `--` after the first script among the words, since all that follows is the script's.
pub(super) fn set_arguments_apart(words: &[OsString]) -> Vec<OsString> {
    let own = words.iter().enumerate().take_while(|(_, word)| *word != "--");
    let mut operands = own.skip_while(|(_, word)| !RUNNERS.iter().any(|it| word == it)).skip(1);
    match operands.find(|(_, word)| is_script(word.as_ref())) {
        Some((script, _)) => [&words[..=script], &["--".into()], &words[script + 1..]].concat(),
        None => words.to_vec(),
    }
}

/// A pipe can be read only once, so it is taken for none.
fn is_script(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(8).read_to_end(&mut start)).is_ok()
        && flint_source::is_script(&start)
}
