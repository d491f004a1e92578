//! The traversal that passes are written with.
//!
//! A pass implements [`Rewrite`] and overrides the hooks for what it changes. The [`Rewriter`]
//! takes each body apart and builds it again, in order, and does the bookkeeping on the way:
//!
//! - Operands reach a hook with [replacements](Rewriter::replace) made.
//! - Types reach a hook as they are written at the place being built. Code that moves across a
//!   binder carries a pending [`Substitution`], which is applied as the code is visited, once.
//! - A [copy](Rewriter::splice_copy) gets variables of its own.
//! - New code gets the site of the term that is being rewritten. A body that is [spliced](Rewriter::splice)
//!   in the place of a call has that call added to its sites.
//! - A pass can [defer](Rewriter::defer) a definition until it has seen the whole of its scope.
//! - A pass that says how one type maps to another has that [carried](Rewriter::convert) through
//!   variables, terms and datatypes.
//!
//! This pass turns `x * 2` into `x + x`:
//!
//! ```
//! use flint_ir::{Atom, Literal, Primitive, Program, Rewrite, Rewriter, Term};
//!
//! struct Double;
//!
//! impl Rewrite for Double {
//!     fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
//!         if let Term::Primitive(operation) = &term
//!             && operation.primitive == Primitive::Multiply
//!             && let [x, Atom::Constant(factor)] = operation.operands[..]
//!             && let Literal::Int(_, 2) = rewriter.program.constants[factor]
//!         {
//!             let ty = rewriter.type_of(x);
//!             return Term::Primitive(rewriter.operation(Primitive::Add, &[ty], &[x, x]));
//!         }
//!         rewriter.descend(self, term)
//!     }
//! }
//!
//! let mut program = Program::default();
//! Rewriter::run(&mut program, &mut Double);
//! ```

mod conversion;
mod revision;

use std::mem;
use std::ops::{Deref, DerefMut};

use self::conversion::Conversion;
pub use self::conversion::TypeConverter;
pub use self::revision::Revision;
use crate::{
    Atom, Binding, Body, BodyId, Builder, Depth, Function, FunctionId, Program, Relocation, Span,
    Substitution, Term, TypeId, TypeList, TypeParameter, Variable, VariableMap, Variables,
};

/// The hooks of a pass. Each defaults to keeping the code as it is.
pub trait Rewrite: Sized {
    /// Rewrites a term, bound or in a tail. The hook may append bindings, and gives the term that
    /// stands for the results. The bodies inside `term` have not been visited: pass it to
    /// [`Rewriter::descend`] to keep them.
    fn term(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        rewriter.descend(self, term)
    }

    /// Rewrites a binding, appending what takes its place.
    fn binding(&mut self, rewriter: &mut Rewriter, binding: Binding) {
        rewriter.keep(self, binding);
    }

    /// Rewrites a body, on entry to which `binders` are bound.
    fn body(&mut self, rewriter: &mut Rewriter, binders: &[Variable], body: BodyId) -> BodyId {
        let _ = binders;
        rewriter.nested(self, |pass, rewriter| rewriter.splice(pass, body))
    }

    /// Appends the bindings for a place that was [deferred](Rewriter::defer) under `key`.
    fn resume(&mut self, rewriter: &mut Rewriter, key: Variable) {
        let _ = (rewriter, key);
        panic!("a pass that defers a place must say how to resume it");
    }

    /// Says whether a rewritten binding stays. A body's bindings are offered last first, each
    /// once all of its scope is final. It appends nothing.
    fn retain(&mut self, rewriter: &mut Rewriter, binding: &Binding) -> bool {
        let _ = (rewriter, binding);
        true
    }

    /// Says what a type becomes, in a pass that [`Rewriter::convert`] runs. The parts of `ty` have
    /// not been converted: pass it to [`TypeConverter::descend`] to keep its outermost node.
    ///
    /// The answer holds wherever the type is written. So where there is polymorphism, it must not
    /// matter whether a type variable is replaced before the conversion or after.
    fn convert_type(&mut self, converter: &mut TypeConverter, ty: TypeId) -> TypeId {
        converter.descend(self, ty)
    }
}

/// Rebuilds a program under the direction of a [`Rewrite`]. It is also the [`Builder`] of the new
/// code.
pub struct Rewriter<'program> {
    builder: Builder<'program>,
    /// What the type variables of the code being read stand for.
    substitution: Substitution,
    replacements: VariableMap<Option<Atom>>,
    /// While a copy is made: the replacements to put back afterwards, so that a body can be
    /// copied again, even from within a copy of itself.
    overwritten: Option<Vec<(Variable, Option<Atom>)>>,
    /// The site of the call that a hook has been given, until any other code is read.
    call: Option<Span>,
    /// For the sites of the copy that is being made, if it takes the place of a call.
    relocation: Option<Relocation>,
    deferred: Vec<Deferred>,
    /// The final bindings of each body that is being settled, last first.
    settled: Vec<Binding>,
    /// Present if the pass converts types.
    conversion: Option<Conversion>,
}

/// A place in an open body to come back to.
struct Deferred {
    key: Variable,
    position: usize,
    substitution: Substitution,
}

impl<'program> Rewriter<'program> {
    /// Rewrites a whole program.
    pub fn run(program: &mut Program, pass: &mut impl Rewrite) {
        Rewriter::new(program).rewrite_main(pass);
    }

    fn new(program: &'program mut Program) -> Self {
        Self {
            builder: Builder::new(program),
            substitution: Substitution::identity(Depth::TOP),
            replacements: VariableMap::default(),
            overwritten: None,
            call: None,
            relocation: None,
            deferred: Vec::new(),
            settled: Vec::new(),
            conversion: None,
        }
    }

    fn rewrite_main(&mut self, pass: &mut impl Rewrite) {
        let main = self.program.main;
        self.program.main = pass.body(self, &[], main);
    }

    /// Rewrites a binding's term and appends it. A copy becomes a replacement instead.
    pub fn keep(&mut self, pass: &mut impl Rewrite, binding: Binding) {
        match pass.term(self, binding.term) {
            Term::Return(atoms) => self.replace_all(&binding.variables, &atoms),
            term => self.builder.bindings.push(Binding { variables: binding.variables, term }),
        }
    }

    /// Rewrites the bodies inside a term, and [converts](Self::convert) the types that it mentions.
    pub fn descend(&mut self, pass: &mut impl Rewrite, mut term: Term) -> Term {
        if self.conversion.is_some() {
            self.convert_term(pass, &mut term);
        }
        match &mut term {
            Term::Switch { arms, default, .. } => {
                for arm in arms {
                    arm.body = self.enter(pass, &mut arm.fields, arm.body);
                }
                *default = default.map(|body| pass.body(self, &[], body));
            }
            Term::Branch { then, otherwise, .. } => {
                *then = pass.body(self, &[], *then);
                *otherwise = pass.body(self, &[], *otherwise);
            }
            Term::Handle { body, exception, handler } => {
                *body = pass.body(self, &[], *body);
                *handler = self.enter(pass, std::slice::from_mut(exception), *handler);
            }
            Term::Functions(functions) => {
                for function in functions {
                    *function = self.descend_function(pass, *function);
                }
            }
            Term::Abstraction { parameters, body } => {
                *body = self.enter_under_binder(pass, parameters, &mut [], *body);
            }
            Term::Unpack { parameters, contents, body, .. } => {
                let contents = std::slice::from_mut(contents);
                *body = self.enter_under_binder(pass, parameters, contents, *body);
            }
            Term::Return(_)
            | Term::Call { .. }
            | Term::Raise { .. }
            | Term::Unreachable
            | Term::Record(_)
            | Term::Select { .. }
            | Term::Construct { .. }
            | Term::Primitive(_)
            | Term::Instantiate { .. }
            | Term::Pack { .. } => {}
        }
        term
    }

    /// Rewrites one function.
    pub fn descend_function(&mut self, pass: &mut impl Rewrite, id: FunctionId) -> FunctionId {
        let function @ Function { parameters, .. } = &self.program[id];
        let mut function = Function { parameters: Variables::from_slice(parameters), ..*function };
        let program = &*self.builder.program;
        let suspended = self
            .relocation
            .take_if(|it| !it.covers(&program.sources, program.site_within(function.body)));
        function.body = self.enter(pass, &mut function.parameters, function.body);
        self.relocation = suspended.or(self.relocation.take());
        if self.is_copying() {
            return self.program.functions.alloc(function);
        }
        self.program[id] = function;
        id
    }

    /// Brings `binders` into the new code, and rewrites the body that they are bound in.
    pub fn enter(
        &mut self,
        pass: &mut impl Rewrite,
        binders: &mut [Variable],
        body: BodyId,
    ) -> BodyId {
        for binder in binders.iter_mut() {
            *binder = self.declare(*binder);
        }
        self.convert_variables(pass, binders);
        pass.body(self, binders, body)
    }

    /// As [`enter`](Self::enter), for a body that stays under a binder of these `parameters`.
    fn enter_under_binder(
        &mut self,
        pass: &mut impl Rewrite,
        parameters: &[TypeParameter],
        binders: &mut [Variable],
        body: BodyId,
    ) -> BodyId {
        self.within_binder(parameters, |rewriter| {
            let (outer, depth) = (rewriter.substitution, rewriter.depth());
            let inner = rewriter.program.types.extend_unchanged(outer, parameters.len(), depth);
            rewriter.under(inner, |rewriter| rewriter.enter(pass, binders, body))
        })
    }

    /// Builds a body: `build` appends its bindings and gives its tail, and then its deferred
    /// places are resumed.
    pub fn nested<P: Rewrite>(
        &mut self,
        pass: &mut P,
        build: impl FnOnce(&mut P, &mut Self) -> Term,
    ) -> BodyId {
        let (start, mark) = (self.builder.bindings.len(), self.deferred.len());
        let (outer, call) = (self.span, self.call.take());
        self.begin_body();
        let tail = build(pass, self);
        let tail = self.as_tail(tail);
        self.settle(pass, start, mark, P::retain);
        let body = self.end_body(tail);
        (self.span, self.call) = (outer, call);
        body
    }

    /// Rewrites the bindings of `body` into the open body, and gives its rewritten tail.
    pub fn splice(&mut self, pass: &mut impl Rewrite, body: BodyId) -> Term {
        let program = &*self.builder.program;
        let inlined = self
            .call
            .take()
            .and_then(|call| Relocation::new(&program.sources, program.site_within(body), call));
        match inlined {
            Some(relocation) if self.is_copying() => {
                let outer = self.relocation.replace(relocation);
                let tail = self.read(pass, body);
                self.relocation = outer;
                return tail;
            }
            // A pass may put some of it aside, so this cannot wait until that is read.
            Some(relocation) => self.program.relocate(body, relocation),
            None => {}
        }
        self.read(pass, body)
    }

    fn read(&mut self, pass: &mut impl Rewrite, body: BodyId) -> Term {
        let tail_site = self.relocated(self.program.tail_sites[body]);
        let Body { mut bindings, mut tail } =
            if self.is_copying() { self.program[body].clone() } else { self.take(body) };
        let is_replaced = !self.is_copying() && self.builder.offer_place(body);
        for mut binding in bindings.drain(..) {
            self.update(&mut binding.term);
            for variable in &mut binding.variables {
                *variable = self.declare(*variable);
            }
            self.convert_variables(pass, &binding.variables);
            self.arrive(&binding.term, self.program.site_of(&binding).or(self.span));
            pass.binding(self, binding);
        }
        if is_replaced {
            self.program[body].bindings = bindings;
        }
        self.update(&mut tail);
        self.arrive(&tail, tail.span().or(tail_site));
        let tail = pass.term(self, tail);
        self.call = None;
        tail
    }

    /// Notes which term a hook is about to get.
    #[inline]
    fn arrive(&mut self, term: &Term, site: Span) {
        self.span = site;
        self.call = matches!(term, Term::Call { .. }).then(|| term.span());
    }

    #[inline]
    fn relocated(&mut self, site: Span) -> Span {
        let sources = &mut self.builder.program.sources;
        self.relocation.as_mut().map_or(site, |relocation| relocation.apply(sources, site))
    }

    /// As [`splice`](Self::splice), but `body` stays as it is and the new code has variables of
    /// its own. Its type variables mean what `substitution` says, and `binders` stand for `values`.
    /// Places that are deferred within the copy are resumed when it ends.
    pub fn splice_copy(
        &mut self,
        pass: &mut impl Rewrite,
        body: BodyId,
        substitution: Substitution,
        (binders, values): (&[Variable], &[Atom]),
    ) -> Term {
        let outer = self.overwritten.replace(Vec::new());
        let mark = self.deferred.len();
        self.replace_all(binders, values);
        let tail = self.under(substitution, |rewriter| rewriter.splice(pass, body));
        let start =
            self.deferred.get(mark).map_or(self.builder.bindings.len(), |first| first.position);
        self.settle(pass, start, mark, |_, _, _| true);
        let overwritten = mem::replace(&mut self.overwritten, outer);
        for (variable, replacement) in overwritten.into_iter().flatten().rev() {
            self.replacements[variable] = replacement;
        }
        tail
    }

    /// Removes a body from the program, for the caller to drop or to put somewhere else.
    #[inline]
    pub fn take(&mut self, body: BodyId) -> Body {
        mem::take(&mut self.program[body])
    }

    /// Marks the current place. When the rest of the open body has been rewritten, the pass is
    /// [resumed](Rewrite::resume) here, under the present substitution. Later places come first.
    pub fn defer(&mut self, key: Variable) {
        let position = self.builder.bindings.len();
        self.deferred.push(Deferred { key, position, substitution: self.substitution });
    }

    /// Makes the code that is still to be read say `atom` for `variable`.
    ///
    /// ```
    /// # use flint_ir::{Binding, Rewrite, Rewriter};
    /// struct Same;
    ///
    /// impl Rewrite for Same {
    ///     fn binding(&mut self, rewriter: &mut Rewriter, binding: Binding) {
    ///         rewriter.replace(binding.variables[0], binding.variables[0].into());
    ///         rewriter.keep(self, binding);
    ///     }
    /// }
    ///
    /// let mut program = flint_ir::parse("let x = neg(1)  return x")?;
    /// Rewriter::run(&mut program, &mut Same);
    /// assert_eq!(program.to_string(), "let x = neg[int](1)\nreturn x\n");
    /// # Ok::<(), flint_ir::ParseError>(())
    /// ```
    #[inline]
    pub fn replace(&mut self, variable: Variable, atom: Atom) {
        // A variable that stood for itself would be resolved for ever.
        let replacement = Some(atom).filter(|&atom| atom != variable.into());
        let old = mem::replace(&mut self.replacements[variable], replacement);
        if let Some(overwritten) = &mut self.overwritten {
            overwritten.push((variable, old));
        }
    }

    /// [`replace`](Self::replace) for each pair.
    pub fn replace_all(&mut self, variables: &[Variable], atoms: &[Atom]) {
        assert_eq!(variables.len(), atoms.len(), "each variable is replaced by one operand");
        for (&variable, &atom) in variables.iter().zip(atoms) {
            self.replace(variable, atom);
        }
    }

    /// Runs `read` with each of `variables` replaced, and then puts back what they stood for. This is
    /// how a variable gets another name in one function or one arm only.
    pub fn replace_within<T>(
        &mut self,
        variables: &[Variable],
        atoms: &[Atom],
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer: Vec<_> = variables.iter().map(|&variable| self.replacements[variable]).collect();
        self.replace_all(variables, atoms);
        let result = read(self);
        for (&variable, replacement) in variables.iter().zip(outer) {
            self.replacements[variable] = replacement;
        }
        result
    }

    /// What the new code says for an operand of the old.
    #[inline]
    pub fn resolve(&self, mut atom: Atom) -> Atom {
        while let Some(replacement) = atom.variable().and_then(|old| self.replacements[old]) {
            atom = replacement;
        }
        atom
    }

    /// What the type variables of the code being read stand for. Keep it with any code that is
    /// put aside, and read that code [`under`](Self::under) it.
    pub fn substitution(&self) -> Substitution {
        self.substitution
    }

    /// Reads code under another substitution.
    pub fn under<T>(&mut self, substitution: Substitution, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.substitution, substitution);
        let result = read(self);
        self.substitution = outer;
        result
    }

    /// The substitution for the body of an abstraction that was met under `outer`, and whose
    /// parameters become `arguments`, which are written here.
    pub fn instantiation(&mut self, outer: Substitution, arguments: TypeList) -> Substitution {
        let depth = self.depth();
        self.program.types.extend(outer, arguments, depth)
    }

    /// The substitution for the body of an `unpack` that is met here, if its package is known to hide
    /// `witnesses`, which are written at `packed_at`.
    pub fn revelation(&mut self, witnesses: TypeList, packed_at: Depth) -> Substitution {
        let outer = self.substitution;
        self.program.types.extend(outer, witnesses, packed_at)
    }

    /// Runs `write` under a new binder, or right here if there are no `parameters`.
    pub fn within_binder<T>(
        &mut self,
        parameters: &[TypeParameter],
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if parameters.is_empty() {
            return write(self);
        }
        self.enter_binder(parameters);
        let result = write(self);
        self.leave_binder();
        result
    }

    /// Brings a variable of the old code into the new, to be bound here.
    #[inline]
    pub fn declare(&mut self, variable: Variable) -> Variable {
        let ty = self.substitute(self.program[variable].ty);
        if self.is_copying() {
            return self.declare_copy(variable, ty);
        }
        let depth = self.depth();
        let declaration = &mut self.program[variable];
        (declaration.ty, declaration.depth) = (ty, depth);
        variable
    }

    fn declare_copy(&mut self, variable: Variable, ty: TypeId) -> Variable {
        let copy = self.variable_like(variable, ty);
        self.program[copy].span = self.relocated(self.program[copy].span);
        self.replace(variable, copy.into());
        copy
    }

    /// Prepares a variable of the new code to be bound further out, at `depth`, where its type
    /// must be in scope.
    pub fn hoist(&mut self, variable: Variable, depth: Depth) {
        let ty = self.program.type_at(variable.into(), depth);
        let declaration = &mut self.program[variable];
        (declaration.ty, declaration.depth) = (ty, depth);
    }

    #[inline]
    fn is_copying(&self) -> bool {
        self.overwritten.is_some()
    }

    #[inline]
    fn substitute(&mut self, ty: TypeId) -> TypeId {
        let (substitution, depth) = (self.substitution, self.depth());
        self.program.types.apply(substitution, ty, depth)
    }

    /// Brings the term's own operands, types and site up to date.
    #[inline(always)]
    fn update(&mut self, term: &mut Term) {
        if let Some(site) = term.span_mut() {
            *site = self.relocated(*site);
        }
        term.for_each_operand_mut(|atom| *atom = self.resolve(*atom));
        let (substitution, depth) = (self.substitution, self.depth());
        if substitution != Substitution::identity(depth) {
            let types = &mut self.builder.program.types;
            term.map_types(types, |types, ty| types.apply(substitution, ty, depth));
        }
    }

    /// Goes back through the bindings from `start` on, resuming the places deferred since `mark`.
    fn settle<P: Rewrite>(
        &mut self,
        pass: &mut P,
        start: usize,
        mark: usize,
        retain: impl Fn(&mut P, &mut Rewriter, &Binding) -> bool,
    ) {
        let (outer, site) = (self.settled.len(), self.span);
        loop {
            let place = if self.deferred.len() > mark { self.deferred.pop() } else { None };
            let position = place.as_ref().map_or(start, |place| place.position);
            self.sift(position, |rewriter, binding| retain(pass, rewriter, binding));
            let Some(Deferred { key, substitution, .. }) = place else { break };
            self.settled.extend(self.builder.bindings.drain(position..).rev());
            (self.span, self.call) = (self.program[key].span, None);
            self.under(substitution, |rewriter| pass.resume(rewriter, key));
        }
        self.span = site;
        if self.settled.len() > outer {
            self.builder.bindings.extend(self.settled.drain(outer..).rev());
        }
    }

    /// Drops the bindings from `start` on that `retain` refuses. It sees the last first.
    fn sift(&mut self, start: usize, mut retain: impl FnMut(&mut Self, &Binding) -> bool) {
        let mut bindings = mem::take(&mut self.builder.bindings);
        let mut first_kept = bindings.len();
        for position in (start..bindings.len()).rev() {
            if retain(self, &bindings[position]) {
                first_kept -= 1;
                if first_kept != position {
                    bindings.swap(position, first_kept);
                }
            }
        }
        if first_kept > start {
            bindings.drain(start..first_kept);
        }
        let appended = mem::replace(&mut self.builder.bindings, bindings);
        assert!(appended.is_empty(), "`retain` appends nothing");
    }
}

impl<'program> Deref for Rewriter<'program> {
    type Target = Builder<'program>;

    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl DerefMut for Rewriter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}
