//! Attributes, `(*@name*)` and `(*@name text*)`. Any other comment that starts with `@` is ordinary.

use flint_ir::{Attributes, Name};

use super::{Scanner, is_blank};
use crate::syntax::ast::Attribute;

impl Scanner<'_> {
    /// The comment from `start` to here, if it is an attribute.
    pub(super) fn attribute(&self, start: usize) -> Option<Attribute> {
        let body = self.text[start..self.position].strip_prefix(b"(*@")?.strip_suffix(b"*)")?;
        let name = Attributes::name_in(body)?;
        let text =
            Some(&body[name.len()..]).filter(|it| it.first().is_none_or(|&it| is_blank(it)))?;
        // Line ends are the same to a pass, however the file was saved.
        let text =
            String::from_utf8_lossy(text.trim_ascii()).replace("\r\n", "\n").replace('\r', "\n");
        Some(Attribute { name: Name::new(name), text, span: self.span_from(start) })
    }
}
