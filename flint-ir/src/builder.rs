//! Writing new code, one binding at a time.
//!
//! The builder keeps a stack of open bodies and of enclosing type binders. It gives each new
//! variable its type and its depth, so the caller supplies only terms.
//!
//! ```
//! use flint_ir::{Builder, Primitive, Program, Term, TypeId};
//!
//! let mut program = Program::default();
//! let mut builder = Builder::new(&mut program);
//! builder.begin_body();
//! let two = builder.program.constants.int(2);
//! let sum = builder.operation(Primitive::Add, &[TypeId::INT], &[two, two]);
//! let four = builder.bind("four", Term::Primitive(sum));
//! program.main = builder.end_body(Term::value(four));
//! assert_eq!(program[four].ty, TypeId::INT);
//! ```

use std::fmt;

use crate::{
    Atom, Atoms, Attributes, Binder, Binding, Body, BodyId, BuiltinException, Constraint,
    Declaration, Depth, Function, FunctionId, Inlining, Kind, Literal, Name, Operation, Primitive,
    Program, Span, Term, Type, TypeId, TypeParameter, Variable, Variables,
};

/// Appends code to a program.
pub struct Builder<'program> {
    /// The program that is being written.
    pub program: &'program mut Program,
    /// The site that new variables, operations and tails get.
    pub span: Span,
    /// The bindings of all the open bodies, outermost first.
    pub(crate) bindings: Vec<Binding>,
    /// The open bodies, outermost first.
    open: Vec<OpenBody>,
    binders: Vec<Binder>,
    /// The names of the parameters of `binders`.
    names: Vec<Vec<Name>>,
}

struct OpenBody {
    /// Where in the builder's bindings it starts.
    start: usize,
    /// The body whose place it takes, if any.
    former: Option<BodyId>,
}

impl<'program> Builder<'program> {
    /// A builder with no open body, outside every abstraction.
    pub fn new(program: &'program mut Program) -> Self {
        let (bindings, open, binders, names) = Default::default();
        Self { program, span: Span::NONE, bindings, open, binders, names }
    }

    /// The depth of the place that is being written.
    #[inline]
    pub fn depth(&self) -> Depth {
        Depth::new(self.binders.len())
    }

    /// The type of an operand, as it is written here.
    pub fn type_of(&mut self, atom: impl Into<Atom>) -> TypeId {
        self.program.type_at(atom.into(), self.depth())
    }

    /// A type that is written here, for a remark or an error.
    pub fn display_type(&self, ty: TypeId) -> impl fmt::Display {
        self.program.types.display(ty, &self.names)
    }

    /// The least kind of a type that is written here.
    pub fn kind_of(&self, ty: TypeId) -> Kind {
        self.program.types.kind(ty, &self.binders)
    }

    /// What is known of a type that is written here, if it is a variable.
    pub fn constraint_of(&self, ty: TypeId) -> Option<Constraint> {
        let Type::Variable(variable) = self.program.types[ty] else { return None };
        Some(self.program.types.constraint(variable, &self.binders))
    }

    /// A new variable for the caller to bind at this depth.
    pub fn variable(&mut self, name: impl Into<Name>, ty: TypeId) -> Variable {
        let declaration = Declaration {
            name: name.into(),
            qualified: None,
            attributes: Attributes::NONE,
            span: self.span,
            ty,
            depth: self.depth(),
        };
        self.program.variables.alloc(declaration)
    }

    /// A new variable with the names and the site of `model`.
    pub fn variable_like(&mut self, model: Variable, ty: TypeId) -> Variable {
        let declaration = Declaration { ty, depth: self.depth(), ..self.program[model] };
        self.program.variables.alloc(declaration)
    }

    /// Appends a binding of variables that the caller has made.
    pub fn push(&mut self, variables: impl IntoIterator<Item = Variable>, term: Term) {
        self.bindings.push(Binding { variables: variables.into_iter().collect(), term });
    }

    /// Appends a whole binding.
    #[inline]
    pub fn append(&mut self, binding: Binding) {
        self.bindings.push(binding);
    }

    /// Appends a term that has one result, and names it.
    ///
    /// # Panics
    ///
    /// As [`bind_all`](Self::bind_all) does, and if the term has not exactly one result.
    pub fn bind(&mut self, name: impl Into<Name>, term: Term) -> Variable {
        let variables = self.bind_all(name, term);
        assert_eq!(variables.len(), 1, "`bind` takes a term with one result");
        variables[0]
    }

    /// Appends a term, and names its results.
    ///
    /// # Panics
    ///
    /// If the term's operands do not settle its [result types](Program::result_types). Make the
    /// variables for such a term yourself, and [`push`](Self::push) it.
    pub fn bind_all(&mut self, name: impl Into<Name>, term: Term) -> Variables {
        let name = name.into();
        let types = self.program.result_types(&term, self.depth());
        let types = types.expect("the caller gives the result types of a term that holds bodies");
        let variables: Variables = types.into_iter().map(|ty| self.variable(name, ty)).collect();
        self.bindings.push(Binding { variables: Variables::from_slice(&variables), term });
        variables
    }

    /// A primitive with its type arguments and operands.
    pub fn operation(
        &mut self,
        primitive: Primitive,
        types: &[TypeId],
        operands: &[Atom],
    ) -> Operation {
        Operation {
            primitive,
            types: self.program.types.list(types),
            operands: Atoms::from_slice(operands),
            span: self.span,
        }
    }

    /// Adds a check, which raises `exception` unless the test holds.
    pub fn require(&mut self, test: Operation, exception: BuiltinException) {
        let then = self.body(|_| Term::values(&[]));
        let otherwise = self.body(|builder| {
            let tag = builder.program.constants.intern(Literal::Tag(exception));
            let operands = [tag.into(), Atom::UNIT];
            let make = builder.operation(Primitive::ExceptionMake, &[TypeId::UNIT], &operands);
            let exception = builder.bind("exception", Term::Primitive(make)).into();
            Term::Raise { exception, span: builder.span }
        });
        self.push([], Term::Branch { test, then, otherwise });
    }

    /// Opens a body inside the current one. Bindings go to it until it ends.
    #[inline]
    pub fn begin_body(&mut self) {
        self.open.push(OpenBody { start: self.bindings.len(), former: None });
    }

    /// Ends the innermost open body. A term that cannot be a tail is bound and returned.
    pub fn end_body(&mut self, tail: Term) -> BodyId {
        let tail = self.as_tail(tail);
        let OpenBody { start, former } = self.open.pop().expect("a body ends only after it begins");
        let id = former.unwrap_or_else(|| self.program.bodies.alloc(Body::default()));
        self.program.tail_sites[id] = self.span;
        let (body, count) = (&mut self.program[id], self.bindings.len() - start);
        if !(count..=2 * count).contains(&body.bindings.capacity()) {
            body.bindings = Vec::with_capacity(count);
        }
        body.bindings.extend(self.bindings.drain(start..));
        body.tail = tail;
        id
    }

    /// Offers the innermost open body the place of one that has been emptied, and says whether it
    /// took it. Code that is rewritten where it stands stays in order in memory.
    pub(crate) fn offer_place(&mut self, emptied: BodyId) -> bool {
        self.open.last_mut().is_some_and(|open| *open.former.get_or_insert(emptied) == emptied)
    }

    /// Runs `build` with [`span`](Self::span) set to `site`.
    pub fn at<T>(&mut self, site: Span, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, site);
        let built = build(self);
        self.span = outer;
        built
    }

    /// The body that `build` writes and gives the tail of.
    pub fn body(&mut self, build: impl FnOnce(&mut Self) -> Term) -> BodyId {
        self.begin_body();
        let tail = build(self);
        self.end_body(tail)
    }

    /// A function, for the caller to bind with [`Term::Functions`].
    pub fn function(
        &mut self,
        parameters: impl IntoIterator<Item = Variable>,
        body: BodyId,
    ) -> FunctionId {
        let parameters = parameters.into_iter().collect();
        self.program.functions.alloc(Function {
            parameters,
            body,
            inlining: Inlining::Automatic,
            forbids_allocation: false,
        })
    }

    /// Appends a group of one function, bound to a variable that the caller has made.
    pub fn define(
        &mut self,
        variable: Variable,
        parameters: impl IntoIterator<Item = Variable>,
        body: BodyId,
    ) {
        let function = self.function(parameters, body);
        self.push([variable], Term::Functions([function].into_iter().collect()));
    }

    /// Goes under the binder of an abstraction or an `unpack`, in order to write its body.
    pub fn enter_binder(&mut self, parameters: &[TypeParameter]) {
        self.binders.push(self.program.types.binder_of(parameters));
        self.names.push(parameters.iter().map(|parameter| parameter.name).collect());
    }

    /// Comes out from under the innermost binder.
    pub fn leave_binder(&mut self) -> Binder {
        self.names.pop();
        self.binders.pop().expect("a binder is left only after it is entered")
    }

    /// Opens the body of an abstraction over `parameters`.
    pub fn begin_abstraction(&mut self, parameters: &[TypeParameter]) {
        self.enter_binder(parameters);
        self.begin_body();
    }

    /// Ends the innermost abstraction, which yields `results`, and binds it.
    pub fn end_abstraction(
        &mut self,
        name: impl Into<Name>,
        parameters: Vec<TypeParameter>,
        results: &[Atom],
    ) -> Variable {
        let types: Vec<_> = results.iter().map(|&result| self.type_of(result)).collect();
        let body = self.end_body(Term::Return(results.into()));
        let forall =
            Type::Forall { binder: self.leave_binder(), results: self.program.types.list(&types) };
        let ty = self.program.types.intern(forall);
        let variable = self.variable(name, ty);
        self.push([variable], Term::Abstraction { parameters, body });
        variable
    }

    /// The term that packs `contents` as the existential type `ty`, hiding `witnesses`.
    pub fn pack(&mut self, ty: TypeId, witnesses: &[TypeId], contents: impl Into<Atom>) -> Term {
        Term::Pack { ty, witnesses: self.program.types.list(witnesses), contents: contents.into() }
    }

    /// The term that opens `package`, and calls its hidden types `name`. `build` gets the contents,
    /// writes the body and gives its tail.
    pub fn unpack(
        &mut self,
        package: Atom,
        name: impl Into<Name>,
        build: impl FnOnce(&mut Self, Atom) -> Term,
    ) -> Term {
        let (ty, name) = (self.type_of(package), name.into());
        let (binder, ty) = self.program.types.package_parts(ty);
        let hidden = self.program.types[binder].iter();
        let parameters: Vec<_> =
            hidden.map(|&constraint| TypeParameter { name, constraint }).collect();
        self.enter_binder(&parameters);
        let contents = self.variable("contents", ty);
        let body = self.body(|builder| build(builder, contents.into()));
        self.leave_binder();
        Term::Unpack { package, parameters, contents, body }
    }

    #[inline]
    pub(crate) fn as_tail(&mut self, term: Term) -> Term {
        if term.can_be_tail() { term } else { Term::values(&self.bind_all("result", term)) }
    }
}
