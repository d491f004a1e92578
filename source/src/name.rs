//! Interned identifiers.
//!
//! The table is global and only grows, so a [`Name`] is four bytes, compares in one instruction
//! and needs no context to be read. Files are lexed in parallel, so the number inside a name
//! differs from run to run: order follows the text, and the number is never shown.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroU32;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use hashbrown::HashMap;

/// An identifier from a source file or from IR text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(NonZeroU32);

type Table = HashMap<&'static str, Name>;

static NAMES: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);

/// Chunk `k` holds the texts of names `2^k..2^(k+1)`. Chunks never move, so reading takes no lock.
static TEXTS: [OnceLock<Box<[OnceLock<&'static str>]>>; 32] = [const { OnceLock::new() }; 32];

thread_local! {
    /// The names that this thread has met, which keeps parallel lexers off the global lock.
    static SEEN: RefCell<Table> = RefCell::default();
}

impl Name {
    /// The name with this text.
    pub fn new(text: &str) -> Self {
        SEEN.with_borrow_mut(|seen| {
            if let Some(&name) = seen.get(text) {
                return name;
            }
            let name = Self::intern(text);
            seen.insert(name.as_str(), name);
            name
        })
    }

    /// The text of the name.
    pub fn as_str(self) -> &'static str {
        self.slot().get().expect("a name's text is stored before the name is handed out")
    }

    /// The name without the structures and functions that qualify it: `map` for `List.map`.
    #[must_use]
    pub fn unqualified(self) -> Self {
        match self.as_str().rsplit_once('.') {
            Some((owner, own)) if !owner.is_empty() && !own.is_empty() => Self::new(own),
            _ => self,
        }
    }

    /// The name as a member of `owner`, if there is one.
    ///
    /// An owner whose own name is very long gives only its start, or deep nesting would take
    /// quadratic space.
    #[must_use]
    pub fn within(self, owner: Option<Self>) -> Self {
        const LONGEST_OWNER: usize = 200;
        let Some(mut owner) = owner.map(Self::as_str) else { return self };
        if owner.len() > LONGEST_OWNER {
            owner = owner.rsplit_once('.').map_or(owner, |(start, _)| start);
        }
        Self::new(&format!("{owner}.{self}"))
    }

    /// Whether `suffix` is this qualified name, or its last parts.
    pub fn answers_to(self, suffix: &str) -> bool {
        self.as_str()
            .strip_suffix(suffix)
            .is_some_and(|owner| owner.is_empty() || owner.ends_with('.'))
    }

    /// The candidate that this name is most likely a misspelling of.
    pub fn nearest(self, candidates: impl IntoIterator<Item = Name>) -> Option<Name> {
        let text = self.as_str();
        let tolerance = (text.len() / 3).min(4);
        let score = |candidate: Name| {
            let other = candidate.as_str();
            let distance = match other.eq_ignore_ascii_case(text) {
                true => 0,
                false if other.len().abs_diff(text.len()) > tolerance || text.len() > 100 => {
                    return None;
                }
                false => strsim::osa_distance(text, other),
            };
            (distance <= tolerance && candidate != self).then_some((distance, candidate))
        };
        candidates.into_iter().filter_map(score).min().map(|(_, candidate)| candidate)
    }

    fn intern(text: &str) -> Self {
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&name) = names.get(text) {
            return name;
        }
        let number = u32::try_from(names.len() + 1).ok().and_then(NonZeroU32::new);
        let name = Self(number.expect("there are fewer than 2^32 names"));
        let text = *name.slot().get_or_init(|| Box::leak(text.into()));
        names.insert(text, name);
        name
    }

    fn slot(self) -> &'static OnceLock<&'static str> {
        let chunk = self.0.ilog2();
        let first = 1 << chunk;
        let slots =
            TEXTS[chunk as usize].get_or_init(|| (0..first).map(|_| OnceLock::new()).collect());
        &slots[(self.0.get() - first) as usize]
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.as_str().cmp(other.as_str()) }
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), formatter)
    }
}
