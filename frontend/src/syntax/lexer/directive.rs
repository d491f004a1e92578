//! MLton's line directives, `(*#line 12.5 "file"*)`. The column and the file are optional, and one
//! that is malformed is an ordinary comment.

use std::path::Path;

use flint_source::LineDirective;

use super::{Scanner, is_blank};

impl Scanner<'_> {
    /// The comment from `start` to here, if it is a directive.
    pub(super) fn line_directive(&self, start: usize) -> Option<LineDirective> {
        let body = self.text[start..self.position].strip_prefix(b"(*#line")?.strip_suffix(b"*)")?;
        let body = String::from_utf8_lossy(body);
        let is_space = |character| u8::try_from(character).is_ok_and(is_blank);
        let body = body.strip_prefix(is_space)?.trim_matches(is_space);
        let (place, path) = match body.split_once(is_space) {
            Some((place, quoted)) => {
                let name = quoted.trim_matches(is_space).strip_prefix('"')?.strip_suffix('"')?;
                (place, Path::new(self.file.path()).parent()?.join(name).display().to_string())
            }
            None => {
                (body, self.directives.last().map_or(self.file.path(), |last| &last.path).into())
            }
        };
        let (line, column) = place.split_once('.').unwrap_or((place, "1"));
        let (line, column) = (line.parse().ok()?, column.parse().ok()?);
        Some(LineDirective { range: start..self.position, path, line, column })
    }
}
