//! Feeds a program to the top level, one declaration at a time.

use std::io::{self, Write};
use std::ops::Range;

use flintc::Input;
use flintc::frontend::{self, Options};
use tempfile::NamedTempFile;

/// Has flintc print only what the program does, and warnings that can be told from that.
pub(crate) const COMMAND: [&str; 3] = ["repl", "--quiet", "--message-format=json"];

/// Where each top-level declaration is. A text that does not parse has none.
pub(crate) fn declarations(text: &[u8], options: &Options) -> Vec<Range<usize>> {
    let outcome = frontend::parse(Input::Text { name: "program.sml", text }, options);
    let declarations = outcome.syntax.iter().flat_map(|file| &file.children);
    declarations.filter_map(|it| Some(outcome.sources.file(it.span)?.range(it.span))).collect()
}

/// A file that has the text with a semicolon after each declaration.
pub(crate) fn one_at_a_time(text: &[u8], options: &Options) -> io::Result<NamedTempFile> {
    let (mut file, mut start) = (NamedTempFile::new()?, 0);
    for Range { end, .. } in declarations(text, options) {
        file.write_all(&[&text[start..end], b";"].concat())?;
        start = end;
    }
    file.write_all(&text[start..]).map(|()| file)
}

/// What is left of the output of [`COMMAND`] without flintc's warnings.
pub(crate) fn without_warnings(output: &[u8]) -> Vec<u8> {
    let find =
        |line: &[u8], text: &str| line.windows(text.len()).position(|it| it == text.as_bytes());
    let kept = output.split_inclusive(|&byte| byte == b'\n').flat_map(|line| {
        let start = find(line, r#""severity":"warning""#).and_then(|_| find(line, r#"{"help":"#));
        &line[..start.unwrap_or(line.len())]
    });
    kept.copied().collect()
}
