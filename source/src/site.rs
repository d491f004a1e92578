//! Where code was written, and the calls through which it has been inlined.
//!
//! A site is a [`Span`] with a [`Scope`]. Inlining a function makes one new scope for each that its
//! body has, which points to the old one and to the call. So its cost follows neither the number of
//! sites nor the length of their chains, which are spelled out only when someone asks for the
//! [frames](Sources::frames). No optimisation looks at a site. The one pass that does, `callers`,
//! asks only whether code is the user's, to keep a frame for backtraces.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::{Name, Sources, Span};

/// The body of one source function, as it was written or at the end of one chain of inlined calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scope(u32);

impl Scope {
    /// The code that lies in no function.
    pub const TOP_LEVEL: Self = Self(0);
}

/// One link of a site's chain: a place, and the source function that it is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Frame {
    /// The place. It has no scope.
    pub span: Span,
    /// The qualified name of the function, unless the place is at the top level.
    pub function: Option<Name>,
    /// Where that function is defined, if this is known. It tells namesakes apart.
    pub definition: Span,
}

impl Frame {
    /// What a report calls the code that lies in no function.
    pub const TOP_LEVEL: &str = "(top level)";
    /// The same, as an identifier for debuggers.
    pub const TOP_LEVEL_SYMBOL: &str = "top_level";
}

/// How many frames a [chain](Sources::chain) has at most. To spell out every site in full could take
/// quadratic time and space, and debuggers recurse along what they are given.
const LONGEST_CHAIN: u32 = 64;

/// By the qualified name of each top-level value of the library, the name that programs have for it.
pub(crate) type PublicNames = Arc<HashMap<Name, Option<Name>>>;

/// Every scope but the top level, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scopes(Vec<Entry>);

#[derive(Clone, Copy, Debug)]
struct Entry {
    kind: Kind,
    /// The scope of the outermost frame.
    host: Scope,
    /// The outermost call, unless the code has not been inlined.
    outermost: Span,
    /// How many frames a site in this scope has.
    length: u32,
    /// A scope whose frames are the innermost of this one's: all, or at least [`LONGEST_CHAIN`].
    start: Scope,
    /// Whether the user wrote any of the calls in the chain.
    has_user_call: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Function { name: Name, definition: Span },
    Inlined { code: Scope, call: Span },
}

impl Scopes {
    fn get(&self, scope: Scope) -> Option<&Entry> {
        Some(&self.0[(scope.0 as usize).checked_sub(1)?])
    }

    /// The top level has none.
    pub(crate) fn kind(&self, scope: Scope) -> Option<Kind> {
        self.get(scope).map(|entry| entry.kind)
    }

    fn next(&self) -> Scope {
        Scope(u32::try_from(self.0.len() + 1).expect("there are fewer than 2^32 scopes"))
    }

    fn length(&self, scope: Scope) -> u32 {
        self.get(scope).map_or(1, |entry| entry.length)
    }

    fn start(&self, scope: Scope) -> Scope {
        self.get(scope).map_or(scope, |entry| entry.start)
    }

    fn outermost(&self, site: Span) -> Span {
        self.get(site.scope).map_or(site, |entry| entry.outermost.or(site))
    }

    fn has_user_call(&self, scope: Scope) -> bool {
        self.get(scope).is_some_and(|entry| entry.has_user_call)
    }
}

impl Sources {
    /// A new scope, for the body of the source function with this qualified name.
    pub fn function_scope(&mut self, name: Name) -> Scope {
        self.function_scope_at(name, Span::NONE)
    }

    /// The same, for a function whose `definition` is known.
    pub fn function_scope_at(&mut self, name: Name, definition: Span) -> Scope {
        let host = self.scopes.next();
        let kind = Kind::Function { name, definition: definition.unscoped() };
        self.scopes.0.push(Entry {
            kind,
            host,
            outermost: Span::NONE,
            length: 1,
            start: host,
            has_user_call: false,
        });
        host
    }

    /// A new scope, for the code of another once it has been inlined at a call.
    pub fn inlined_scope(&mut self, code: Scope, call: Span) -> Scope {
        let (scope, host) = (self.scopes.next(), self.host(call));
        let has_user_call = self.scopes.has_user_call(code) || self.is_users(call);
        let scopes = &mut self.scopes;
        let (kind, outermost) = (Kind::Inlined { code, call }, scopes.outermost(call));
        let length = scopes.length(code).saturating_add(scopes.length(call.scope));
        let start = if scopes.length(code) < LONGEST_CHAIN { scope } else { scopes.start(code) };
        scopes.0.push(Entry { kind, host, outermost, length, start, has_user_call });
        scope
    }

    /// The scope of a site's outermost frame: the function that the code has ended up in.
    pub fn host(&self, site: Span) -> Scope {
        self.scopes.get(site.scope).map_or(Scope::TOP_LEVEL, |entry| entry.host)
    }

    /// Whether the user wrote this code, or any call through which it has been inlined.
    pub fn is_users(&self, site: Span) -> bool {
        self.scopes.has_user_call(site.scope) || (site != Span::NONE && !self.is_library(site))
    }

    /// Whether any link of a site is written in a function that [answers to](Name::answers_to) `name`,
    /// or in one that is local to such a function.
    pub fn is_written_in(&self, site: Span, name: &str) -> bool {
        let (first, inner) = (format!("{name}."), format!(".{name}."));
        self.frames(site).filter_map(|frame| frame.function).any(|function| {
            function.answers_to(name)
                || function.as_str().starts_with(&first)
                || function.as_str().contains(&inner)
        })
    }

    /// The innermost place of a site that the user wrote, or else the site's own.
    pub fn users_place(&self, site: Span) -> Span {
        let frames = self.frames(if self.is_users(site) { site } else { Span::NONE });
        frames
            .map(|frame| frame.span)
            .find(|&place| !self.is_library(place))
            .unwrap_or(site.unscoped())
    }

    /// The place itself, and then each call through which it has been inlined, innermost first.
    pub fn frames(&self, site: Span) -> impl Iterator<Item = Frame> {
        self.frames_through(site, |scope| scope)
    }

    /// The [frames](Self::frames) for a report, at a bounded cost. Of very many, it has the innermost
    /// ones and the outermost.
    pub fn chain(&self, site: Span) -> impl Iterator<Item = Frame> {
        let is_cut = self.scopes.length(site.scope) > LONGEST_CHAIN;
        let inner = self.frames_through(site, |scope| self.scopes.start(scope));
        let outermost = if is_cut { self.scopes.outermost(site) } else { Span::NONE };
        inner.take(LONGEST_CHAIN as usize - usize::from(is_cut)).chain(self.frames(outermost))
    }

    /// Says what programs call each top-level value of the library, if they can name it at all.
    pub fn set_public_names(&mut self, names: impl Iterator<Item = (Name, Option<Name>)>) {
        self.public_names = Arc::new(names.collect());
    }

    /// What a program would call the function of a frame. The library's private functions have no
    /// such name, and its local ones have that of the function around them.
    pub fn public_name(&self, frame: Frame) -> Option<Name> {
        let own = frame.function.filter(|_| self.is_library(frame.span));
        let outer = |name: &Name| Some(Name::new(name.as_str().rsplit_once('.')?.0));
        let known = std::iter::successors(own, outer).find_map(|it| self.public_names.get(&it));
        known.copied().unwrap_or(frame.function)
    }

    /// The name of a frame's function for a report that lists every function: the public one, if
    /// it has one of its own.
    pub fn reported_name(&self, frame: Frame) -> Option<Name> {
        let own = frame.function.filter(|_| self.is_library(frame.span));
        own.and_then(|it| *self.public_names.get(&it)?).or(frame.function)
    }

    /// Reads each scope as the one that `shorten` gives for it.
    fn frames_through(
        &self,
        site: Span,
        shorten: impl Fn(Scope) -> Scope,
    ) -> impl Iterator<Item = Frame> {
        let mut waiting = Vec::from_iter((site != Span::NONE).then_some(site));
        std::iter::from_fn(move || {
            let mut site = waiting.pop()?;
            let (function, definition) = loop {
                match self.scopes.kind(shorten(site.scope)) {
                    Some(Kind::Inlined { code, call }) => {
                        waiting.push(call);
                        site.scope = code;
                    }
                    Some(Kind::Function { name, definition }) => break (Some(name), definition),
                    None => break (None, Span::NONE),
                }
            };
            Some(Frame { span: site.unscoped(), function, definition })
        })
    }
}

/// Gives the code of a function the sites that it has once it takes the place of a call.
///
/// A function nested in that code keeps its own sites, unless it is only a part of the same source
/// function, as a join point is. Code with no site, such as a wrapper's, gets that of the call.
#[derive(Debug)]
pub struct Relocation {
    call: Span,
    /// The host of the code, unless that lies in no source function.
    host: Option<Scope>,
    moved: HashMap<Scope, Scope>,
}

impl Relocation {
    /// For the code that has the site `inside`. There is nothing to do for a call that has no site,
    /// or one that stays within a source function.
    pub fn new(sources: &Sources, inside: Span, call: Span) -> Option<Self> {
        let host = sources.host(inside);
        (call != Span::NONE && (inside == Span::NONE || host != sources.host(call))).then(|| {
            let host = Some(host).filter(|&host| host != Scope::TOP_LEVEL);
            Self { call, host, moved: HashMap::new() }
        })
    }

    /// Whether a nested function, whose code has this site, is part of what is inlined.
    pub fn covers(&self, sources: &Sources, site: Span) -> bool {
        Some(sources.host(site)) == self.host
    }

    /// The new site for an old one.
    pub fn apply(&mut self, sources: &mut Sources, site: Span) -> Span {
        if site == Span::NONE {
            return self.call;
        }
        if !self.covers(sources, site) {
            return site;
        }
        let moved = self.moved.entry(site.scope);
        site.within(*moved.or_insert_with(|| sources.inlined_scope(site.scope, self.call)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Origin;

    fn chain(sources: &Sources, site: Span) -> Vec<(u32, &'static str)> {
        let link = |frame: Frame| (frame.span.start, frame.function.map_or("", Name::as_str));
        sources.frames(site).map(link).collect()
    }

    fn inline(sources: &mut Sources, site: Span, call: Span) -> Span {
        Relocation::new(sources, site, call).map_or(site, |mut it| it.apply(sources, site))
    }

    #[test]
    fn a_chain_is_the_same_from_the_inside_out_and_from_the_outside_in() {
        let mut sources = Sources::default();
        sources.add("basis.sml", &b"library"[..], Origin::Library);
        sources.add("main.sml", &b"the user's own"[..], Origin::User);
        let [inner, outer] = [(1, "inner"), (2, "outer")].map(|(start, name)| {
            Span::new(start, start + 1).within(sources.function_scope(name.into()))
        });
        let top = Span::new(10, 11);

        let partly = inline(&mut sources, inner, outer);
        let upward = inline(&mut sources, partly, top);
        let call = inline(&mut sources, outer, top);
        let downward = inline(&mut sources, inner, call);
        assert_eq!(chain(&sources, upward), [(1, "inner"), (2, "outer"), (10, "")]);
        assert_eq!(chain(&sources, downward), chain(&sources, upward));
        assert!(
            sources.is_users(upward) && sources.is_users(downward) && !sources.is_users(partly)
        );
    }

    #[test]
    fn a_long_chain_keeps_its_innermost_frames_and_its_outermost() {
        for length in [63, 64, 65, 500] {
            let mut sources = Sources::default();
            let mut site = |at| Span::new(at, at + 1).within(sources.function_scope("f".into()));
            let sites: Vec<_> = (1..=length).map(&mut site).collect();
            let upward = sites.iter().copied().reduce(|it, call| inline(&mut sources, it, call));
            let downward =
                sites.into_iter().rev().reduce(|call, it| inline(&mut sources, it, call));
            let wanted: Vec<_> = (1..length.min(LONGEST_CHAIN)).chain([length]).collect();
            for site in [upward, downward].map(Option::unwrap) {
                assert_eq!(Vec::from_iter(sources.chain(site).map(|it| it.span.start)), wanted);
            }
        }
    }

    #[test]
    fn a_jump_adds_no_frame_and_a_wrapper_takes_the_site_of_its_call() {
        let mut sources = Sources::default();
        let scope = sources.function_scope("f".into());
        let [join, jump] = [1, 2].map(|start| Span::new(start, 9).within(scope));
        assert_eq!(inline(&mut sources, join, jump), join);
        assert_eq!(inline(&mut sources, Span::NONE, jump), jump);
    }
}
