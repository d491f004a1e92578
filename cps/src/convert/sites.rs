//! Sites during conversion. A function that becomes a continuation is in effect inlined at its
//! first call, so its sites gain that call.

use flint_ir::{Relocation, Scope, Sources, Span};

/// Which contified function some code is part of, if any.
#[derive(Clone, Copy, Default)]
pub(super) struct Inlined(Option<usize>);

pub(super) struct Sites {
    pub sources: Sources,
    /// That of the code being converted.
    pub inlined: Inlined,
    /// The source function of the function being converted.
    host: Scope,
    relocations: Vec<Relocation>,
}

impl Sites {
    pub fn new(sources: Sources) -> Self {
        Self { sources, inlined: Inlined(None), host: Scope::TOP_LEVEL, relocations: Vec::new() }
    }

    /// Starts on the function whose own code has this site.
    pub fn begin_function(&mut self, inside: Span) {
        (self.host, self.inlined) = (self.sources.host(inside), Inlined(None));
        self.relocations.clear();
    }

    /// The site in CPS for one in the code being converted.
    pub fn place(&mut self, site: Span) -> Span {
        self.inlined.0.map_or(site, |index| self.relocations[index].apply(&mut self.sources, site))
    }

    /// For the body of a contified function, which has the site `inside`.
    pub fn inline(&mut self, inside: Span, call: Span) -> Inlined {
        match self.sources.host(inside) {
            _ if inside == Span::NONE => {}
            host if host == self.sources.host(call) => return self.inlined,
            host if host == self.host => return Inlined(None),
            _ => {}
        }
        let call = self.place(call);
        Inlined(Relocation::new(&self.sources, inside, call).map(|relocation| {
            self.relocations.push(relocation);
            self.relocations.len() - 1
        }))
    }
}
