//! The sites of a program's code: reading them, and changing many at once.

use smallvec::SmallVec;

use crate::{
    Binding, BodyId, FunctionId, Name, Program, Relocation, Scope, Sources, Span, Term, Variable,
    Variables,
};

impl Program {
    /// Where a binding's term comes from.
    #[inline]
    pub fn site_of(&self, Binding { variables, term }: &Binding) -> Span {
        term.span().or(variables.first().map_or(Span::NONE, |&first| self[first].span))
    }

    /// The qualified name of a variable that a built-in library defines. The user may have a `List.map`
    /// too, so this is the name to test for.
    pub fn library_name(&self, variable: Variable) -> Option<Name> {
        let declaration = self[variable];
        self.sources.is_library(declaration.span).then(|| declaration.qualified_name())
    }

    /// Where a body's tail comes from.
    pub fn tail_site(&self, body: BodyId) -> Span {
        self[body].tail.span().or(self.tail_sites[body])
    }

    /// A site in a body's own code, which tells the source function that it is part of. A wrapper
    /// that a pass has made has none.
    pub fn site_within(&self, body: BodyId) -> Span {
        let mut bound = self[body].bindings.iter().map(|binding| binding.term.span());
        match self.tail_site(body) {
            Span::NONE => bound.find(|&site| site != Span::NONE).unwrap_or(Span::NONE),
            site => site,
        }
    }

    /// Replaces a body's tail by the term of its last binding, which keeps its site.
    pub fn make_tail_of_last_binding(&mut self, body: BodyId) {
        let last = self[body].bindings.pop().expect("there is a last binding");
        self.tail_sites[body] = self.site_of(&last).or(self.tail_sites[body]);
        self[body].tail = last.term;
    }

    /// Visits the site of every term in a body, at any nesting.
    pub fn for_each_site(&self, body: BodyId, visit: &mut impl FnMut(Span)) {
        self[body].bindings.iter().for_each(|binding| visit(self.site_of(binding)));
        visit(self.tail_site(body));
        for term in self[body].terms() {
            self.for_each_body(term, |_, inner| self.for_each_site(inner, visit));
        }
    }

    /// Gives each function that `is_source` a [`Scope`] with its qualified name, and puts the sites
    /// of its code in that. Any other function is a part of the one around it.
    pub fn assign_scopes(&mut self, is_source: impl Fn(Variable) -> bool) {
        let mut nested = Vec::new();
        self.map_own_sites(self.main, &mut |_, site| site, &mut nested);
        let mut waiting: Vec<_> = nested.drain(..).map(|it| (it, Scope::TOP_LEVEL)).collect();
        while let Some(((variable, function), outer)) = waiting.pop() {
            let (name, definition) = (self[variable].qualified_name(), self[variable].span);
            let scope = match is_source(variable) {
                true => self.sources.function_scope_at(name, definition),
                false => outer,
            };
            self.map_function_sites(function, &mut |_, site| site.within(scope), &mut nested);
            waiting.extend(nested.drain(..).map(|inner| (inner, scope)));
        }
    }

    /// Changes every site in the program.
    pub(crate) fn map_sites(&mut self, map: impl Fn(Span) -> Span) {
        let mut nested = Vec::new();
        self.map_own_sites(self.main, &mut |_, site| map(site), &mut nested);
        while let Some((_, function)) = nested.pop() {
            self.map_function_sites(function, &mut |_, site| map(site), &mut nested);
        }
    }

    /// Changes the sites of a function's body as it moves to a call.
    pub(crate) fn relocate(&mut self, body: BodyId, mut relocation: Relocation) {
        let mut nested = Vec::new();
        self.map_own_sites(body, &mut |sources, site| relocation.apply(sources, site), &mut nested);
        while let Some((_, function)) = nested.pop() {
            if relocation.covers(&self.sources, self.site_within(self[function].body)) {
                let map = &mut |sources: &mut _, site| relocation.apply(sources, site);
                self.map_function_sites(function, map, &mut nested);
            }
        }
    }

    fn map_function_sites(
        &mut self,
        function: FunctionId,
        map: &mut impl Map,
        nested: &mut Nested,
    ) {
        for &parameter in &self.functions[function].parameters {
            let site = &mut self.variables[parameter].span;
            *site = map(&mut self.sources, *site);
        }
        self.map_own_sites(self[function].body, map, nested);
    }

    /// Leaves aside the functions in a body, and adds them to `nested`.
    fn map_own_sites(&mut self, body: BodyId, map: &mut impl Map, nested: &mut Nested) {
        let mut code = std::mem::take(&mut self[body]);
        let bindings = code.bindings.iter_mut().map(|it| (&it.variables[..], &mut it.term));
        for (variables, term) in bindings.chain([(&[][..], &mut code.tail)]) {
            if let Some(site) = term.span_mut() {
                *site = map(&mut self.sources, *site);
            }
            let (mut binders, mut inner) = (Variables::new(), SmallVec::<[_; 4]>::new());
            match term {
                Term::Functions(functions) => {
                    nested.extend(variables.iter().copied().zip(functions.iter().copied()))
                }
                _ => self.for_each_body(term, |bound, body| {
                    binders.extend_from_slice(bound);
                    inner.push(body);
                }),
            }
            for &variable in variables.iter().chain(&binders) {
                let site = &mut self.variables[variable].span;
                *site = map(&mut self.sources, *site);
            }
            inner.into_iter().for_each(|body| self.map_own_sites(body, map, nested));
        }
        self.tail_sites[body] = map(&mut self.sources, self.tail_sites[body]);
        self[body] = code;
    }
}

type Nested = Vec<(Variable, FunctionId)>;

trait Map: FnMut(&mut Sources, Span) -> Span {}

impl<F: FnMut(&mut Sources, Span) -> Span> Map for F {}
