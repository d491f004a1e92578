//! How the printer spells names and constants.
//!
//! Many variables have the same name. Each gets the lowest suffix that no variable in its way
//! holds, and each function starts afresh with only the variables that it mentions. So a suffix depends
//! on the code nearby, and not on ids or on the rest of the program.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use hashbrown::{HashMap, HashSet};

use super::lexer::{KEYWORDS, is_plain_name};
use super::type_resolver::{NAMED_TYPES, WRAPPERS};
use crate::{BuiltinException, IntWidth, Literal, Name, Primitive, RealWidth};

/// A name as it is printed: `x`, `x#2` or `` `::` ``.
#[derive(Clone, Copy)]
pub(super) struct Label {
    name: Name,
    /// From one, which is not shown.
    suffix: u32,
    is_quoted: bool,
}

/// The labels that are in use in one name space.
pub(super) struct Labels {
    is_built_in: fn(&str) -> bool,
    current: Numbering,
    /// The constructors' labels, which no function may use for anything else.
    constructors: HashSet<(Name, u32)>,
}

/// The labels of one function, or of the top level.
#[derive(Default)]
pub(super) struct Numbering {
    suffixes: HashMap<Name, Suffixes>,
    /// Those of the variables that it takes from outside.
    inherited: HashSet<(Name, u32)>,
}

struct Suffixes {
    highest: u32,
    /// Those up to `highest` that nothing holds.
    free: BTreeSet<u32>,
    is_quoted: bool,
}

impl Labels {
    /// For variables and constructors.
    pub(super) fn of_values() -> Self {
        let is_built_in = |text: &str| {
            // `unpack` is a keyword only before a name, but could be the name that follows itself.
            matches!(text, "true" | "false" | "unpack")
                || BuiltinException::ALL.iter().any(|exception| exception.name() == text)
                || (text.contains('.') && Primitive::from_name(text).is_some())
        };
        Self { is_built_in, current: Numbering::default(), constructors: HashSet::new() }
    }

    /// For datatypes and type variables.
    pub(super) fn of_types() -> Self {
        let is_built_in = |text: &str| {
            NAMED_TYPES.iter().any(|&(name, _)| name == text)
                || WRAPPERS.iter().any(|&(name, _)| name == text)
        };
        Self { is_built_in, current: Numbering::default(), constructors: HashSet::new() }
    }

    pub(super) fn claim(&mut self, name: Name) -> Label {
        let Numbering { suffixes, inherited } = &mut self.current;
        let suffixes = suffixes.entry(name).or_insert_with(|| {
            let text = name.as_str();
            let is_quoted =
                !is_plain_name(text) || KEYWORDS.contains(&text) || (self.is_built_in)(text);
            Suffixes { highest: 0, free: BTreeSet::new(), is_quoted }
        });
        let suffix = suffixes.free.pop_first().unwrap_or_else(|| {
            let is_taken = |label| inherited.contains(&label) || self.constructors.contains(&label);
            suffixes.highest += 1;
            while is_taken((name, suffixes.highest)) {
                suffixes.highest += 1;
            }
            suffixes.highest
        });
        Label { name, suffix, is_quoted: suffixes.is_quoted }
    }

    /// A constructor is written as a primitive or the default arm is, so it must not look like one.
    pub(super) fn claim_constructor(&mut self, name: Name) -> Label {
        let mut label = self.claim(name);
        self.constructors.insert((name, label.suffix));
        label.is_quoted |= name.as_str() == "_" || Primitive::from_name(name.as_str()).is_some();
        label
    }

    pub(super) fn release(&mut self, label: Label) {
        self.free(label).insert(label.suffix);
    }

    /// Takes back a label that was released.
    pub(super) fn reclaim(&mut self, label: Label) {
        self.free(label).remove(&label.suffix);
    }

    /// Starts the numbering of a function that mentions these labels, and gives the one to go back to.
    pub(super) fn enter(&mut self, inherited: impl Iterator<Item = Label>) -> Numbering {
        let inherited = inherited.map(|label| (label.name, label.suffix)).collect();
        std::mem::replace(&mut self.current, Numbering { inherited, ..Numbering::default() })
    }

    pub(super) fn leave(&mut self, outer: Numbering) {
        self.current = outer;
    }

    /// The labels of an ill-formed program need not come from this numbering.
    fn free(&mut self, label: Label) -> &mut BTreeSet<u32> {
        let fresh = Suffixes { highest: 0, free: BTreeSet::new(), is_quoted: label.is_quoted };
        &mut self.current.suffixes.entry(label.name).or_insert(fresh).free
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_quoted {
            write_quoted(formatter, self.name.as_str().as_bytes(), b'`')?;
        } else {
            formatter.write_str(self.name.as_str())?;
        }
        if self.suffix > 1 { write!(formatter, "#{}", self.suffix) } else { Ok(()) }
    }
}

/// The literal as IR text writes it.
impl fmt::Display for Literal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Unit => formatter.write_str("()"),
            Self::Bool(value) => write!(formatter, "{value}"),
            Self::Int(IntWidth::W64, value) => write!(formatter, "{value}"),
            Self::Int(width, value) => write!(formatter, "{value}i{}", width.bits()),
            Self::Real(RealWidth::W32, bits) => match f32::from_bits(bits as u32) {
                real if real.is_finite() => write!(formatter, "{real:?}r32"),
                _ => write!(formatter, "{bits:#x}r32"),
            },
            Self::Real(RealWidth::W64, bits) => match f64::from_bits(bits) {
                real if real.is_finite() => write!(formatter, "{real:?}"),
                _ => write!(formatter, "{bits:#x}r64"),
            },
            Self::IntInf(ref value) => write!(formatter, "{value}n"),
            Self::String(ref bytes) => write_quoted(formatter, bytes, b'"'),
            Self::Tag(exception) => formatter.write_str(exception.name()),
        }
    }
}

pub(super) fn write_quoted(out: &mut impl Write, bytes: &[u8], quote: u8) -> fmt::Result {
    out.write_char(quote.into())?;
    for &byte in bytes {
        match byte {
            b'\n' => out.write_str("\\n")?,
            b'\t' => out.write_str("\\t")?,
            _ if byte == quote || byte == b'\\' => write!(out, "\\{}", char::from(byte))?,
            b' '..=b'~' => out.write_char(byte.into())?,
            _ => write!(out, "\\x{byte:02x}")?,
        }
    }
    out.write_char(quote.into())
}
