//! The sites of a function's code.

use flint_ir::{Relocation, Sources, Span};

use super::{Continuation, Function};

impl Continuation {
    /// The sites of its statements and then of its transfer, where they have one.
    pub fn sites(&self) -> impl Iterator<Item = Span> {
        let all = self.statements.iter().map(|statement| statement.span).chain([self.span]);
        all.filter(|&site| site != Span::NONE)
    }
}

impl Function {
    /// The sites of its statements and transfers.
    pub fn sites(&self) -> impl Iterator<Item = Span> {
        self.continuations.values().flat_map(Continuation::sites)
    }

    /// Whether any of its code is the user's, or was inlined at a call that is. So is what a pass has
    /// made from nothing.
    pub fn is_users(&self, sources: &Sources) -> bool {
        let mut sites = self.sites().chain([self.span]).filter(|&it| it != Span::NONE).peekable();
        sites.peek().is_none() || sites.any(|site| sources.is_users(site))
    }

    /// Adds a call to every site, as a copy of the function is about to take that call's place.
    pub fn relocate(&mut self, call: Span, sources: &mut Sources) {
        let inside = self.sites().next().unwrap_or(Span::NONE);
        if let Some(mut relocation) = Relocation::new(sources, inside, call) {
            self.map_sites(|site| relocation.apply(sources, site));
        }
    }

    /// Changes the sites of its code and of its variables.
    pub(crate) fn map_sites(&mut self, mut map: impl FnMut(Span) -> Span) {
        let declared = self.variables.values_mut().map(|declaration| &mut declaration.span);
        let code = self.continuations.values_mut().flat_map(|continuation| {
            continuation
                .statements
                .iter_mut()
                .map(|it| &mut it.span)
                .chain([&mut continuation.span])
        });
        declared.chain(code).for_each(|site| *site = map(*site));
    }
}
