//! Turns the syntax tree of IR text into a program: binds its names, names the operands that are
//! not atoms, and works out the types that the text leaves out.
//!
//! It refuses only what it cannot make sense of. Other type errors are the checker's to find, so
//! that the checker can be tested with text.

use super::lexer::Identifier;
use super::syntax::{self, Head, TermKind};
use super::type_resolver::{Scopes, TypeResolver, infer_arguments};
use super::{Reading, counted, fail, unknown};
use crate::check::{TermSpans, escape};
use crate::{
    Arm, Atom, Atoms, Binder, BodyId, Builder, BuiltinException, Constant, Constraint, FunctionId,
    Literal, Name, Operation, Pattern, Primitive, Program, Span, Term, Type, TypeId, TypeList,
    TypeParameter, TypeVec, Variable, Variables,
};

pub(super) fn resolve(file: &syntax::File, text_length: usize) -> Reading<(Program, TermSpans)> {
    let mut program = Program::default();
    let (main, spans) = resolve_into(&mut program, file, text_length)?;
    program.main = main;
    Ok((program, spans))
}

/// Adds the file's datatypes and its body to a program.
pub(super) fn resolve_into(
    program: &mut Program,
    file: &syntax::File,
    text_length: usize,
) -> Reading<(BodyId, TermSpans)> {
    let types = TypeResolver::new(&mut program.types, file, text_length)?;
    let mut values = Scopes::new();
    for &exception in BuiltinException::ALL {
        let tag = program.constants.intern(Literal::Tag(exception));
        values.bind(exception.name().into(), Some(tag.into()));
    }
    let mut spans = TermSpans::new();
    let mut resolver =
        Resolver { builder: Builder::new(program), types, values, spans: &mut spans };
    let (body, _) = resolver.body(&file.main, "result".into())?;
    Ok((body, spans))
}

/// The types of a term's results, or `None` if it never returns.
type Results = Option<TypeVec>;

struct Resolver<'a> {
    builder: Builder<'a>,
    types: TypeResolver,
    /// `None` stands for a function whose type is not known until its body has been read.
    values: Scopes<Option<Atom>>,
    spans: &'a mut TermSpans,
}

/// Bodies and bindings.
impl Resolver<'_> {
    /// `name` is for the value of a tail that has to be bound first.
    fn body(&mut self, body: &syntax::Body, name: Name) -> Reading<(BodyId, Results)> {
        let outside = self.values.mark();
        let (start, mut spans) = (self.builder.bindings.len(), Vec::new());
        self.builder.begin_body();
        for binding in &body.bindings {
            match binding {
                syntax::Binding::Let(variables, term) => {
                    self.bind(variables, term)?;
                    spans.push((self.builder.bindings.len() - 1, term.span));
                }
                syntax::Binding::Functions(group) => self.functions(group)?,
                syntax::Binding::Abstraction(abstraction) => self.abstraction(abstraction)?,
            }
        }
        let (mut tail, results) = self.term(&body.tail)?;
        if !tail.can_be_tail() {
            let types = results.iter().flatten();
            let variables = types.map(|&ty| self.variable(name, body.tail.span, ty));
            let variables: Variables = variables.collect::<Reading<_>>()?;
            spans.push((self.builder.bindings.len(), body.tail.span));
            self.builder.push(variables.clone(), tail);
            tail = Term::values(&variables);
        }
        self.values.restore(outside);
        spans.push((self.builder.bindings.len(), body.tail.span));
        self.builder.span = body.tail.span;
        let id = self.builder.end_body(tail);
        self.spans.extend(spans.into_iter().map(|(position, span)| ((id, position - start), span)));
        Ok((id, results))
    }

    /// A body with `variables` in scope under `names`.
    fn body_with(
        &mut self,
        names: impl IntoIterator<Item = Identifier>,
        types: &[TypeId],
        body: &syntax::Body,
    ) -> Reading<(Variables, BodyId, Results)> {
        let outside = self.values.mark();
        let variables = names.into_iter().zip(types).map(|(name, &ty)| self.declare(name, ty));
        let variables = variables.collect::<Reading<_>>()?;
        let (body, results) = self.body(body, "result".into())?;
        self.values.restore(outside);
        Ok((variables, body, results))
    }

    fn bind(
        &mut self,
        names: &[(Identifier, Option<syntax::Type>)],
        source: &syntax::Term,
    ) -> Reading<()> {
        let (term, results) = self.term(source)?;
        if let Some(results) = results.as_ref().filter(|results| results.len() != names.len()) {
            let (given, named) = (counted(results.len(), "result"), counted(names.len(), "name"));
            return fail(source.span, format!("this gives {given}, but is bound to {named}"));
        }
        let mut variables = Variables::new();
        for (position, (name, stated)) in names.iter().enumerate() {
            let ty = match (stated, &results) {
                (Some(stated), _) => self.types.ty(&mut self.builder.program.types, stated)?,
                (None, Some(results)) => results[position],
                (None, None) => {
                    return fail(name.span, "this needs a type, because its term never returns");
                }
            };
            variables.push(self.declare(*name, ty)?);
        }
        self.builder.push(variables, term);
        Ok(())
    }

    fn functions(&mut self, group: &[(Identifier, syntax::Function)]) -> Reading<()> {
        let mut stated = Vec::new();
        for (name, function) in group {
            let parameters = self.parameter_types(function)?;
            let variable = match &function.results {
                Some(results) => {
                    let results = self.type_list(results)?;
                    let ty = self.intern(Type::Function { parameters, results });
                    Some(self.declare(*name, ty)?)
                }
                None => {
                    self.values.bind(name.spelling, None);
                    None
                }
            };
            stated.push(variable);
        }
        let (mut variables, mut functions) = (Variables::new(), Vec::new());
        for ((name, function), stated) in group.iter().zip(stated) {
            let (function, ty) = self.function(function, name.span)?;
            variables.push(stated.map_or_else(|| self.declare(*name, ty), Ok)?);
            functions.push(function);
        }
        self.builder.push(variables, Term::Functions(functions.into()));
        Ok(())
    }

    fn parameter_types(&mut self, function: &syntax::Function) -> Reading<TypeList> {
        let table = &mut self.builder.program.types;
        let types = function.parameters.iter().map(|(_, ty)| self.types.ty(table, ty));
        let types: TypeVec = types.collect::<Reading<_>>()?;
        Ok(table.list(&types))
    }

    fn function(&mut self, source: &syntax::Function, span: Span) -> Reading<(FunctionId, TypeId)> {
        let parameters = self.parameter_types(source)?;
        let names = source.parameters.iter().map(|&(name, _)| name);
        let types = self.builder.program.types.to_vec(parameters);
        let (variables, body, found) = self.body_with(names, &types, &source.body)?;
        let results = self.results(source.results.as_deref(), found, span)?;
        let function = self.builder.function(variables, body);
        self.builder.program[function].inlining = source.mark.inlining;
        self.builder.program[function].forbids_allocation = source.mark.forbids_allocation;
        Ok((function, self.intern(Type::Function { parameters, results })))
    }

    fn abstraction(&mut self, source: &syntax::Abstraction) -> Reading<()> {
        let parameters = self.enter_binder(&source.parameters);
        let (body, found) = self.body(&source.body, source.name.name)?;
        let results = self.results(source.results.as_deref(), found, source.name.span)?;
        let binder = self.builder.leave_binder();
        self.types.leave();
        let ty = self.intern(Type::Forall { binder, results });
        let variable = self.declare(source.name, ty)?;
        self.builder.push([variable], Term::Abstraction { parameters, body });
        Ok(())
    }

    fn enter_binder(&mut self, source: &[(Identifier, Constraint)]) -> Vec<TypeParameter> {
        let parameter =
            |&(name, constraint): &(Identifier, _)| TypeParameter { name: name.name, constraint };
        let parameters: Vec<_> = source.iter().map(parameter).collect();
        self.types.enter(&mut self.builder.program.types, source);
        self.builder.enter_binder(&parameters);
        parameters
    }

    fn results(
        &mut self,
        stated: Option<&[syntax::Type]>,
        found: Results,
        span: Span,
    ) -> Reading<TypeList> {
        match (stated, found) {
            (Some(stated), _) => self.type_list(stated),
            (None, Some(found)) => Ok(self.builder.program.types.list(&found)),
            (None, None) => fail(span, "this needs `-> RESULTS`, because its body never returns"),
        }
    }

    fn declare(&mut self, name: Identifier, ty: TypeId) -> Reading<Variable> {
        let variable = self.variable(name.name, name.span, ty)?;
        self.builder.program[variable].attributes = name.attributes;
        self.values.bind(name.spelling, Some(variable.into()));
        Ok(variable)
    }

    fn variable(&mut self, name: Name, span: Span, ty: TypeId) -> Reading<Variable> {
        self.types.limit(&self.builder.program.types, ty, span)?;
        self.builder.span = span;
        let variable = self.builder.variable(name.unqualified(), ty);
        self.builder.program[variable].qualified = (name.unqualified() != name).then_some(name);
        Ok(variable)
    }

    fn type_list(&mut self, list: &[syntax::Type]) -> Reading<TypeList> {
        self.types.list(&mut self.builder.program.types, list)
    }

    fn intern(&mut self, node: Type) -> TypeId {
        self.builder.program.types.intern(node)
    }
}

/// Terms.
impl Resolver<'_> {
    fn term(&mut self, source: &syntax::Term) -> Reading<(Term, Results)> {
        let span = source.span;
        let term = match &*source.kind {
            TermKind::Literal(literal) => {
                Term::value(self.builder.program.constants.intern(literal.clone()))
            }
            TermKind::Use { head, types, operands } => {
                self.use_of(head, types.as_deref(), operands.as_deref(), span)?
            }
            TermKind::Record(fields) => Term::Record(self.operands(fields)?),
            TermKind::Select(record, field) => {
                let record = self.operand(record)?;
                match self.node(record) {
                    Type::Record(fields) if (*field as usize) < self.length(fields) => {}
                    _ => return self.unfit(record, span, &format!("has no field {field}")),
                }
                Term::Select { record, field: *field }
            }
            TermKind::Call(function, arguments) => {
                let function = self.operand(function)?;
                let Type::Function { .. } = self.node(function) else {
                    return self.unfit(function, span, "cannot be called");
                };
                Term::Call { function, arguments: self.operands(arguments)?, span }
            }
            TermKind::Lambda(function) => {
                let (function, ty) = self.function(function, span)?;
                return Ok((Term::Functions(vec![function].into()), Some(vec![ty].into())));
            }
            TermKind::Return(values) => Term::Return(self.operands(values)?),
            TermKind::Raise(exception) => Term::Raise { exception: self.operand(exception)?, span },
            TermKind::Unreachable => Term::Unreachable,
            TermKind::If(test, then, otherwise) => return self.conditional(test, then, otherwise),
            TermKind::Switch(scrutinee, arms) => return self.switch(scrutinee, arms),
            TermKind::Try(body, exception, handler) => {
                let (body, results) = self.body(body, "result".into())?;
                let (bound, handler, other) =
                    self.body_with([*exception], &[TypeId::EXN], handler)?;
                let term = Term::Handle { body, exception: bound[0], handler };
                return Ok((term, results.or(other)));
            }
            TermKind::Pack { witnesses, contents, ty } => {
                self.pack(witnesses, contents, ty, span)?
            }
            TermKind::Unpack { package, hidden, contents, body } => {
                return self.unpack(package, hidden, *contents, body);
            }
        };
        let results = self.builder.program.result_types(&term, self.builder.depth());
        Ok((term, results))
    }

    fn pack(
        &mut self,
        witnesses: &[syntax::Type],
        contents: &syntax::Term,
        stated: &syntax::Type,
        span: Span,
    ) -> Reading<Term> {
        let ty = self.types.ty(&mut self.builder.program.types, stated)?;
        let Type::Exists { binder, .. } = self.builder.program.types[ty] else {
            return fail(stated.span, "the type of a package starts with `exists`");
        };
        let witnesses = self.arguments_for(binder, witnesses, span)?;
        Ok(Term::Pack { ty, witnesses, contents: self.operand(contents)? })
    }

    fn unpack(
        &mut self,
        source: &syntax::Term,
        hidden: &[Identifier],
        contents: Identifier,
        body: &syntax::Body,
    ) -> Reading<(Term, Results)> {
        let package = self.operand(source)?;
        let Type::Exists { binder, contents: ty } = self.node(package) else {
            return self.unfit(package, source.span, "cannot be unpacked");
        };
        let constraints = &self.builder.program.types[binder];
        if constraints.len() != hidden.len() {
            let (count, named) = (counted(constraints.len(), "type"), hidden.len());
            return self.unfit(package, source.span, &format!("hides {count}, not {named}"));
        }
        let hidden: Vec<_> = hidden.iter().copied().zip(constraints.iter().copied()).collect();
        let parameters = self.enter_binder(&hidden);
        let (bound, id, mut results) = self.body_with([contents], &[ty], body)?;
        for result in results.iter_mut().flatten() {
            let outside = self.builder.program.types.outside_binder(*result);
            *result = outside
                .ok_or_else(|| escape(body.tail.span, self.builder.display_type(*result)))?;
        }
        self.builder.leave_binder();
        self.types.leave();
        Ok((Term::Unpack { package, parameters, contents: bound[0], body: id }, results))
    }

    /// One type or constructor for each parameter of `binder`.
    fn arguments_for(
        &mut self,
        binder: Binder,
        arguments: &[syntax::Type],
        span: Span,
    ) -> Reading<TypeList> {
        let table = &mut self.builder.program.types;
        let parameters = table[binder].to_vec();
        let arguments = self.types.arguments(table, arguments, &parameters)?;
        self.type_arguments(Some(arguments), parameters.len(), &[], &[], span)
    }

    fn operands(&mut self, operands: &[syntax::Term]) -> Reading<Atoms> {
        operands.iter().map(|operand| self.operand(operand)).collect()
    }

    fn operand(&mut self, source: &syntax::Term) -> Reading<Atom> {
        let (term, results) = self.term(source)?;
        self.atom(term, results, source.span)
    }

    fn atom(&mut self, term: Term, results: Results, span: Span) -> Reading<Atom> {
        let Some(&[ty]) = results.as_deref() else {
            return fail(span, "an operand must give exactly one value");
        };
        if let Term::Return(atoms) = &term {
            return Ok(atoms[0]);
        }
        let variable = self.variable("t".into(), span, ty)?;
        self.builder.push([variable], term);
        Ok(variable.into())
    }

    /// A variable hides a constructor or a primitive, except in `name[types](operands)`.
    fn use_of(
        &mut self,
        head: &Head,
        types: Option<&[syntax::Type]>,
        operands: Option<&[syntax::Term]>,
        span: Span,
    ) -> Reading<Term> {
        let operands = operands.map(|operands| self.operands(operands)).transpose()?;
        let name = match *head {
            Head::Identifier(name) => name,
            Head::Primitive(primitive) => {
                return self.primitive(primitive, types, operands, span);
            }
        };
        if self.values.get(name.spelling).is_none() || (types.is_some() && operands.is_some()) {
            if let Some((datatype, constructor)) = self.types.constructor(name.spelling) {
                let table = &self.builder.program.types;
                if table[TypeId::BOOL] == Type::Data(datatype, TypeList::EMPTY)
                    && (types.is_none() && operands.is_none())
                {
                    return Ok(Term::value(Constant::boolean(constructor == 1)));
                }
                let parameters: Vec<_> = table[datatype].constraints().collect();
                let declared = table[datatype].constructors[constructor as usize].fields;
                let (declared, fields) = (table.to_vec(declared), operands.unwrap_or_default());
                let table = &mut self.builder.program.types;
                let types =
                    types.map(|it| self.types.arguments(table, it, &parameters)).transpose()?;
                let types =
                    self.type_arguments(types, parameters.len(), &declared, &fields, span)?;
                let ty = self.intern(Type::Data(datatype, types));
                return Ok(Term::Construct { ty, constructor, fields });
            }
            if let Some(primitive) = Primitive::from_name(name.spelling.as_str()) {
                return self.primitive(primitive, types, operands, span);
            }
        }
        let mut value = self.lookup(name)?;
        if let Some(types) = types {
            let Type::Forall { binder, .. } = self.node(value) else {
                return self.unfit(value, name.span, "takes no type arguments");
            };
            let types = self.arguments_for(binder, types, span)?;
            let term = Term::Instantiate { abstraction: value, types };
            if operands.is_none() {
                return Ok(term);
            }
            let results = self.builder.program.result_types(&term, self.builder.depth());
            value = self.atom(term, results, name.span)?;
        }
        match (operands, self.node(value)) {
            (None, _) => Ok(Term::value(value)),
            (Some(arguments), Type::Function { .. }) => {
                Ok(Term::Call { function: value, arguments, span })
            }
            (Some(_), _) => self.unfit(value, name.span, "cannot be called"),
        }
    }

    fn lookup(&self, name: Identifier) -> Reading<Atom> {
        let spelling = name.spelling;
        match self.values.get(spelling) {
            Some(Some(atom)) => Ok(atom),
            Some(None) => {
                fail(name.span, format!("`{spelling}` is recursive, so it needs `-> RESULTS`"))
            }
            None => {
                let primitives = Primitive::ALL.iter().map(|primitive| primitive.name().into());
                let known = self.values.names().chain(self.types.constructor_names());
                unknown(name, format!("there is no `{spelling}` here"), known.chain(primitives))
            }
        }
    }

    fn primitive(
        &mut self,
        primitive: Primitive,
        types: Option<&[syntax::Type]>,
        operands: Option<Atoms>,
        span: Span,
    ) -> Reading<Term> {
        let types = types.map(|types| self.type_list(types)).transpose()?;
        let Some(operands) = operands else {
            return fail(span, format!("the primitive `{}` needs its operands", primitive.name()));
        };
        let types = types.or_else(|| self.field_types(primitive, &operands));
        let count = primitive.signature().classes.len();
        let is_foreign = matches!(primitive, Primitive::Foreign { .. });
        let table = &mut self.builder.program.types;
        let mut patterns = TypeVec::new();
        if types.is_none() && !is_foreign {
            let parameters = table.parameters(count);
            patterns = table.primitive_operands(primitive, parameters);
        }
        let types = self.type_arguments(types, count, &patterns, &operands, span)?;
        let table = &self.builder.program.types;
        if is_foreign && !matches!(table[table[types][0]], Type::Function { .. }) {
            return fail(span, "the type argument of `foreign` must be a function type");
        }
        Ok(Term::Primitive(Operation { primitive, types, operands, span }))
    }

    /// The types of an object and of the field that a primitive names.
    fn field_types(&mut self, primitive: Primitive, operands: &[Atom]) -> Option<TypeList> {
        let &[object, position, ..] = operands else { return None };
        let object = primitive.names_field().then(|| self.builder.type_of(object))?;
        let program = &mut *self.builder.program;
        let field = *program.types.parts(object).get(program.field_position(position)?)?;
        Some(program.types.list(&[object, field]))
    }

    /// The `count` type arguments that are stated, or else that the operands show.
    fn type_arguments(
        &mut self,
        stated: Option<TypeList>,
        count: usize,
        patterns: &[TypeId],
        operands: &[Atom],
        span: Span,
    ) -> Reading<TypeList> {
        let list = stated.or_else(|| {
            let actual: TypeVec = operands.iter().map(|&atom| self.builder.type_of(atom)).collect();
            let table = &mut self.builder.program.types;
            infer_arguments(table, count, patterns, &actual).map(|found| table.list(&found))
        });
        match list {
            Some(list) if self.length(list) == count => Ok(list),
            _ => fail(span, format!("this needs {} in `[]`", counted(count, "type argument"))),
        }
    }

    /// A primitive test makes a branch, and any other condition a switch.
    fn conditional(
        &mut self,
        source: &syntax::Term,
        then: &syntax::Body,
        otherwise: &syntax::Body,
    ) -> Reading<(Term, Results)> {
        let test = match self.term(source)? {
            (Term::Primitive(test), _) if test.primitive.is_test() => Ok(test),
            (term, results) => Err(self.atom(term, results, source.span)?),
        };
        let (then, results) = self.body(then, "result".into())?;
        let (otherwise, other) = self.body(otherwise, "result".into())?;
        let term = match test {
            Ok(test) => Term::Branch { test, then, otherwise },
            Err(scrutinee) if self.builder.type_of(scrutinee) == TypeId::BOOL => {
                let arms = [(1, then), (0, otherwise)].map(|(constructor, body)| Arm {
                    pattern: Pattern::Constructor(constructor),
                    fields: Variables::new(),
                    body,
                });
                Term::Switch { scrutinee, arms: arms.into(), default: None }
            }
            Err(other) => return self.unfit(other, source.span, "is no condition"),
        };
        Ok((term, results.or(other)))
    }

    fn switch(
        &mut self,
        scrutinee: &syntax::Term,
        sources: &[syntax::Arm],
    ) -> Reading<(Term, Results)> {
        let scrutinee = self.operand(scrutinee)?;
        let (mut arms, mut default, mut results) = (Vec::new(), None, None);
        for source in sources {
            if default.is_some() {
                return fail(source.span, "the arm `_` must be the last");
            }
            let (pattern, names, types) = match &source.pattern {
                syntax::Pattern::Default => (None, Vec::new(), TypeVec::new()),
                syntax::Pattern::Literal(literal) => {
                    let constant = self.builder.program.constants.intern(literal.clone());
                    (Some(Pattern::Int(constant)), Vec::new(), TypeVec::new())
                }
                syntax::Pattern::Named(name, fields) => {
                    let (pattern, types) = self.pattern(scrutinee, *name)?;
                    let ignored = Identifier { spelling: "_".into(), name: "_".into(), ..*name };
                    let names = fields.clone().unwrap_or_else(|| vec![ignored; types.len()]);
                    if names.len() != types.len() {
                        let wanted = counted(types.len(), "field");
                        return fail(name.span, format!("`{}` has {wanted}", name.spelling));
                    }
                    (Some(pattern), names, types)
                }
            };
            let (fields, body, found) = self.body_with(names, &types, &source.body)?;
            results = results.or(found);
            match pattern {
                Some(pattern) => arms.push(Arm { pattern, fields, body }),
                None => default = Some(body),
            }
        }
        Ok((Term::Switch { scrutinee, arms, default }, results))
    }

    /// What `name` matches in a switch on `scrutinee`, and the types of its fields.
    fn pattern(&mut self, scrutinee: Atom, name: Identifier) -> Reading<(Pattern, TypeVec)> {
        match (self.node(scrutinee), self.types.constructor(name.spelling)) {
            (Type::Exn, _) => {
                let tag = self.lookup(name)?;
                match self.node(tag) {
                    Type::Tag(payload) => Ok((Pattern::Exception(tag), vec![payload].into())),
                    _ => self.unfit(tag, name.span, "is no exception tag"),
                }
            }
            (Type::Data(wanted, _), Some((datatype, constructor))) if wanted == datatype => {
                let ty = self.builder.type_of(scrutinee);
                let table = &mut self.builder.program.types;
                let fields = table.constructor_fields(ty, constructor);
                Ok((Pattern::Constructor(constructor), table.to_vec(fields)))
            }
            _ => {
                self.unfit(scrutinee, name.span, &format!("has no constructor `{}`", name.spelling))
            }
        }
    }

    fn node(&mut self, atom: Atom) -> Type {
        let ty = self.builder.type_of(atom);
        self.builder.program.types[ty]
    }

    fn length(&self, list: TypeList) -> usize {
        self.builder.program.types[list].len()
    }

    fn unfit<T>(&mut self, atom: Atom, span: Span, complaint: &str) -> Reading<T> {
        let ty = self.builder.type_of(atom);
        let ty = self.builder.display_type(ty);
        fail(span, format!("a value of type `{ty}` {complaint}"))
    }
}
