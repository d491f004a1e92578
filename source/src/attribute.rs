//! What a programmer has said about a binding, for whichever pass cares.

use std::fmt;

use crate::{Name, quoted, unquote};

/// The attributes of one binding, in the order of the source.
///
/// SML writes one as a comment, `(*@name*)` or `(*@name text*)`. Both IRs write it as `@name` or
/// `@name("text")`, and that spelling is also what is interned, so a set is as small as a [`Name`].
///
/// ```
/// # use flint_source::Attributes;
/// let attributes = Attributes::NONE.with("hot", "").with("unroll", "4");
/// assert_eq!(attributes.get("unroll").as_deref(), Some("4"));
/// assert_eq!(attributes.to_string(), r#"@hot @unroll("4")"#);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(Option<Name>);

impl Attributes {
    /// The empty set.
    pub const NONE: Self = Self(None);

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.0.is_none()
    }

    /// Whether one has this name.
    pub fn has(self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The text of the first with this name, which may be empty.
    pub fn get(self, name: &str) -> Option<String> {
        self.iter().find(|&(found, _)| found == name).map(|(_, text)| text)
    }

    /// Each name with its text.
    pub fn iter(self) -> impl Iterator<Item = (&'static str, String)> {
        let mut rest = self.0.map_or("", Name::as_str).as_bytes();
        std::iter::from_fn(move || next(&mut rest).expect("an interned spelling is well formed"))
    }

    /// These and one more.
    ///
    /// # Panics
    ///
    /// If `name` is not [a whole name](Self::name_in).
    #[must_use]
    pub fn with(self, name: &str, text: &str) -> Self {
        let mut all: Vec<(&str, _)> = self.iter().collect();
        all.push((name, text.into()));
        all.into_iter().collect()
    }

    /// The name that `text` starts with: an ASCII letter, and then letters, digits, `_`, `-` and `.`.
    pub fn name_in(text: &[u8]) -> Option<&str> {
        let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
        let name = &text[..text.iter().take_while(belongs).count()];
        str::from_utf8(name).ok().filter(|_| name.first().is_some_and(u8::is_ascii_alphabetic))
    }

    /// The attributes at the start of some IR text, and the length of them and the blanks after them.
    ///
    /// # Errors
    ///
    /// If one is malformed.
    pub fn read(text: &[u8]) -> Result<(Self, usize), &'static str> {
        let mut rest = text;
        let attributes = std::iter::from_fn(|| next(&mut rest).transpose());
        Ok((attributes.collect::<Result<_, _>>()?, text.len() - rest.len()))
    }
}

fn next<'a>(rest: &mut &'a [u8]) -> Result<Option<(&'a str, String)>, &'static str> {
    const MALFORMED: &str = "an attribute is `@name` or `@name(\"text\")`";
    let Some(after) = rest.strip_prefix(b"@") else { return Ok(None) };
    let name = Attributes::name_in(after).ok_or(MALFORMED)?;
    let (mut after, mut text) = (&after[name.len()..], Vec::new());
    if after.starts_with(b"(\"") {
        let length;
        (text, length) = unquote(&after[1..])?;
        after = after[1 + length..].strip_prefix(b")").ok_or(MALFORMED)?;
    }
    *rest = after.trim_ascii_start();
    Ok(Some((name, String::from_utf8_lossy(&text).into())))
}

impl<'a> FromIterator<(&'a str, String)> for Attributes {
    fn from_iter<I: IntoIterator<Item = (&'a str, String)>>(attributes: I) -> Self {
        let spell = |(name, text): (&str, String)| {
            assert!(Self::name_in(name.as_bytes()) == Some(name), "`{name}` names no attribute");
            match text.as_bytes() {
                [] => format!("@{name}"),
                text => format!("@{name}({})", quoted(text)),
            }
        };
        let spellings: Vec<_> = attributes.into_iter().map(spell).collect();
        Self((!spellings.is_empty()).then(|| Name::new(&spellings.join(" "))))
    }
}

impl fmt::Display for Attributes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.map_or("", Name::as_str))
    }
}
