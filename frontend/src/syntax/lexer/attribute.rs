//! Attributes, `(*@name*)` and `(*@name text*)`. Any other comment that starts with `@` is ordinary.

use flint_ir::{Attributes, Name};

use super::{Scanner, is_blank};
use crate::syntax::ast::Attribute;

impl Scanner<'_> {
    /// The comment from `start` to here, if it is an attribute or nearly one.
    pub(super) fn attribute(&self, start: usize) -> Option<Attribute> {
        let body = self.text[start..self.position].strip_prefix(b"(*@")?.strip_suffix(b"*)")?;
        let name = Attributes::name_in(body.trim_ascii_start())?;
        let text = &body.trim_ascii_start()[name.len()..];
        let is_well_formed =
            body.starts_with(name.as_bytes()) && text.first().is_none_or(|&it| is_blank(it));
        // Line ends are the same to a pass, however the file was saved.
        let text =
            String::from_utf8_lossy(text.trim_ascii()).replace("\r\n", "\n").replace('\r', "\n");
        Some(Attribute { name: Name::new(name), text, is_well_formed, span: self.span_from(start) })
    }
}
