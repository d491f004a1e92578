//! The checker: decides whether a program is well formed and well typed, by the rules in
//! `docs/ir.md`.
//!
//! It makes one traversal, and passes down the types that each body must give. It trusts nothing
//! that a pass can get wrong: each type is found to be in scope before anything shifts it, and each
//! body to be unvisited before it is entered.

mod equality;
mod formation;

use hashbrown::{HashMap, HashSet};

use self::formation::{Flaw, Formation};
use crate::text::counted;
use crate::{
    Arm, Atom, Binder, BodyId, Constraint, Depth, Diagnostic, Effects, FunctionId, Literal, Name,
    Operation, Pattern, Primitive, Program, Span, Term, Type, TypeClass, TypeId, TypeList,
    TypeParameter, TypeVec, Variable,
};

/// Checks a program. The time is linear in its size.
///
/// # Errors
///
/// At the first term that breaks a rule. The notes show the term, and both types of a mismatch.
#[allow(clippy::result_large_err, reason = "it is returned once, as every pass returns its error")]
pub fn check(program: &Program) -> Result<(), Diagnostic> {
    check_with_spans(program, &TermSpans::new()).map_err(|error| *error)
}

/// Where terms stand in IR text, by their body and their position there, the tail being last. A
/// program itself has spans only for variables, calls and raises.
pub(crate) type TermSpans = HashMap<(BodyId, usize), Span>;

pub(crate) fn check_with_spans(program: &Program, spans: &TermSpans) -> Checked {
    let start = program.sources.files().next().map_or(Span::NONE, |file| file.span(0..0));
    let mut checker = Checker {
        program,
        spans,
        formation: Formation::new(program.types.clone()),
        scopes: vec![Scope::Ahead; program.variables.len()],
        in_scope: Vec::new(),
        owned_bodies: vec![false; program.bodies.len()],
        owned_functions: vec![false; program.functions.len()],
        parameter_names: Vec::new(),
        is_inert: false,
        destination: Depth::TOP,
        site: Site { variables: &[], term: &program[program.main].tail, span: start },
    };
    checker.body(&[], program.main, None)
}

/// The error for a result of an `unpack` whose type, as it is shown, mentions a hidden one.
pub(crate) fn escape(span: Span, ty: impl std::fmt::Display) -> Diagnostic {
    let message = format!("a hidden type escapes from its `unpack`, in the result type `{ty}`");
    Diagnostic::error(span, message).with_help("use the value here, or `pack` it again")
}

type Checked<T = ()> = Result<T, Box<Diagnostic>>;

/// The types that a term must give. The program's own results may be any.
type Wanted<'a> = Option<&'a [TypeId]>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Ahead,
    Open,
    Closed,
}

/// What is being checked, for the error.
#[derive(Clone, Copy)]
struct Site<'a> {
    variables: &'a [Variable],
    term: &'a Term,
    /// The term's span, or else the last that was met.
    span: Span,
}

struct Checker<'a> {
    program: &'a Program,
    spans: &'a TermSpans,
    formation: Formation,
    scopes: Vec<Scope>,
    in_scope: Vec<Variable>,
    owned_bodies: Vec<bool>,
    owned_functions: Vec<bool>,
    parameter_names: Vec<Vec<Name>>,
    /// Whether this is the body of an abstraction, outside its functions.
    is_inert: bool,
    /// The depth at which the results of the term are received. It is less than the term's own
    /// within an `unpack`.
    destination: Depth,
    site: Site<'a>,
}

/// Bodies and variables.
impl<'a> Checker<'a> {
    fn body(&mut self, entry: &[Variable], id: BodyId, wanted: Wanted<'_>) -> Checked {
        if std::mem::replace(&mut self.owned_bodies[index(id)], true) {
            return self.fail("a body has two owners");
        }
        let (body, outside, site) = (&self.program[id], self.in_scope.len(), self.site);
        self.bind(entry)?;
        let destination = std::mem::replace(&mut self.destination, self.formation.depth());
        for (position, binding) in body.bindings.iter().enumerate() {
            self.visit((id, position), &binding.variables, &binding.term);
            let types = self.declared_types(&binding.variables)?;
            let is_recursive = matches!(binding.term, Term::Functions(_));
            self.bind(if is_recursive { &binding.variables } else { &[] })?;
            self.term(&binding.term, Some(&types))?;
            self.bind(if is_recursive { &[] } else { &binding.variables })?;
        }
        self.destination = destination;
        self.visit((id, body.bindings.len()), &[], &body.tail);
        if !body.tail.can_be_tail() {
            return self.fail("this term cannot be a tail");
        }
        self.term(&body.tail, wanted)?;
        for variable in self.in_scope.drain(outside..) {
            self.scopes[index(variable)] = Scope::Closed;
        }
        self.site = site;
        Ok(())
    }

    fn visit(&mut self, place: (BodyId, usize), variables: &'a [Variable], term: &'a Term) {
        let span = match (term, variables) {
            (Term::Call { span, .. } | Term::Raise { span, .. }, _) => *span,
            (_, [first, ..]) => self.program[*first].span,
            _ => Span::NONE,
        };
        let span = if span == Span::NONE { self.site.span } else { span };
        let span = self.spans.get(&place).copied().unwrap_or(span);
        self.site = Site { variables, term, span };
    }

    /// The types of variables that are about to be bound here.
    fn declared_types(&mut self, variables: &[Variable]) -> Checked<TypeVec> {
        let here = self.formation.depth();
        let mut types = TypeVec::new();
        for &variable in variables {
            let declaration = self.program[variable];
            if declaration.depth != here {
                let (name, declared) = (self.program.label(variable), declaration.depth.binders());
                let bound = here.binders();
                return self.fail(format!(
                    "`{name}` is declared at depth {declared}, but bound at {bound}"
                ));
            }
            if let Err(flaw) = self.formation.check(declaration.ty) {
                let (name, ty) = (self.program.label(variable), self.show(declaration.ty));
                return self.fail(format!("`{name}` has the type `{ty}`, in which {flaw}"));
            }
            types.push(declaration.ty);
        }
        Ok(types)
    }

    fn bind(&mut self, variables: &[Variable]) -> Checked {
        for &variable in variables {
            if std::mem::replace(&mut self.scopes[index(variable)], Scope::Open) != Scope::Ahead {
                return self.fail(format!("`{}` is bound twice", self.program.label(variable)));
            }
            self.in_scope.push(variable);
        }
        Ok(())
    }

    fn type_of(&mut self, atom: Atom) -> Checked<TypeId> {
        let Atom::Variable(variable) = atom else { return Ok(self.program.declared_type(atom)) };
        let declaration = self.program[variable];
        if self.scopes[index(variable)] != Scope::Open {
            return self.fail(format!("`{}` is not in scope", self.program.label(variable)));
        }
        let here = self.formation.depth();
        Ok(self.formation.types.shift(declaration.ty, declaration.depth, here))
    }

    fn types_of(&mut self, atoms: &[Atom]) -> Checked<TypeVec> {
        atoms.iter().map(|&atom| self.type_of(atom)).collect()
    }
}

/// Terms.
impl Checker<'_> {
    fn term(&mut self, term: &Term, wanted: Wanted<'_>) -> Checked {
        if self.is_inert && !Effects::GUARDED.contains(term.own_effects()) {
            return self.fail("the body of an abstraction cannot have effects");
        }
        let results = match term {
            Term::Return(values) => self.types_of(values)?,
            Term::Call { function, arguments, .. } => {
                let ty = self.type_of(*function)?;
                let Type::Function { parameters, results } = self.formation.types[ty] else {
                    return self.unfit(ty, "cannot be called");
                };
                self.operands("argument", &self.list(parameters), arguments)?;
                self.list(results)
            }
            Term::Switch { scrutinee, arms, default } => {
                return self.switch(*scrutinee, arms, *default, wanted);
            }
            Term::Branch { test, then, otherwise } => {
                if !test.primitive.is_test() {
                    return self.fail(format!("`{}` is not a test", test.primitive.name()));
                }
                self.operation(test)?;
                self.body(&[], *then, wanted)?;
                return self.body(&[], *otherwise, wanted);
            }
            Term::Handle { body, exception, handler } => {
                let declared = self.declared_types(&[*exception])?;
                self.agree("exception", &[TypeId::EXN], &declared)?;
                self.body(&[], *body, wanted)?;
                return self.body(&[*exception], *handler, wanted);
            }
            Term::Raise { exception, .. } => {
                return self.operands("operand", &[TypeId::EXN], &[*exception]);
            }
            Term::Unreachable => return Ok(()),
            Term::Record(fields) => {
                let fields = self.types_of(fields)?;
                TypeVec::from_slice(&[self.formation.types.record(&fields)])
            }
            Term::Select { record, field } => {
                let ty = self.type_of(*record)?;
                let found = match self.formation.types[ty] {
                    Type::Record(fields) => self.formation.types[fields].get(*field as usize),
                    _ => None,
                };
                let Some(&found) = found else {
                    return self.unfit(ty, &format!("has no field {field}"));
                };
                TypeVec::from_slice(&[found])
            }
            Term::Construct { ty, constructor, fields } => {
                self.well_formed(*ty)?;
                let declared = self.fields(*ty, *constructor)?;
                self.operands("field", &declared, fields)?;
                TypeVec::from_slice(&[*ty])
            }
            Term::Primitive(operation) => self.operation(operation)?.into_iter().collect(),
            Term::Functions(functions) => {
                return self.functions(functions, wanted.unwrap_or_default());
            }
            Term::Abstraction { parameters, body } => {
                return self.abstraction(parameters, *body, wanted.unwrap_or_default());
            }
            Term::Instantiate { abstraction, types } => self.instance(*abstraction, *types)?,
            Term::Pack { ty, witnesses, contents } => {
                self.pack(*ty, *witnesses, *contents)?;
                TypeVec::from_slice(&[*ty])
            }
            Term::Unpack { package, parameters, contents, body } => {
                return self.unpack(*package, parameters, *contents, *body, wanted);
            }
        };
        if self.destination < self.formation.depth() {
            results.iter().try_for_each(|&result| self.stays_hidden(result))?;
        }
        wanted.map_or(Ok(()), |wanted| self.agree("result", wanted, &results))
    }

    fn functions(&mut self, functions: &[FunctionId], types: &[TypeId]) -> Checked {
        if functions.is_empty() || functions.len() != types.len() {
            let (defined, bound) = (counted(functions.len(), "function"), types.len());
            return self.fail(format!("a group of {defined} is bound to {bound} variables"));
        }
        let was_inert = std::mem::replace(&mut self.is_inert, false);
        for ((&id, &ty), &variable) in functions.iter().zip(types).zip(self.site.variables) {
            if std::mem::replace(&mut self.owned_functions[index(id)], true) {
                return self.fail("a function has two owners");
            }
            let Type::Function { parameters, results } = self.formation.types[ty] else {
                return self.unfit(ty, "cannot be a function");
            };
            self.site.span = self.program[variable].span;
            let function = &self.program[id];
            let declared = self.declared_types(&function.parameters)?;
            self.agree("parameter", &self.list(parameters), &declared)?;
            self.body(&function.parameters, function.body, Some(&self.list(results)))?;
        }
        self.is_inert = was_inert;
        Ok(())
    }

    fn abstraction(
        &mut self,
        parameters: &[TypeParameter],
        body: BodyId,
        types: &[TypeId],
    ) -> Checked {
        let &[ty] = types else { return self.fail("an abstraction is bound to one variable") };
        let own = self.formation.types.binder_of(parameters);
        let results = match self.formation.types[ty] {
            Type::Forall { binder, results } if binder == own => self.list(results),
            _ => return self.unfit(ty, "cannot be an abstraction over these parameters"),
        };
        let was_inert = std::mem::replace(&mut self.is_inert, true);
        self.under(parameters, |checker| {
            checker.destination = checker.formation.depth();
            checker.body(&[], body, Some(&results))
        })?;
        self.is_inert = was_inert;
        Ok(())
    }

    fn under(
        &mut self,
        parameters: &[TypeParameter],
        check: impl FnOnce(&mut Self) -> Checked,
    ) -> Checked {
        let (binder, destination) = (self.formation.types.binder_of(parameters), self.destination);
        self.formation.enter(binder);
        self.parameter_names.push(parameters.iter().map(|parameter| parameter.name).collect());
        check(self)?;
        self.parameter_names.pop();
        self.formation.leave();
        self.destination = destination;
        Ok(())
    }

    fn pack(&mut self, ty: TypeId, witnesses: TypeList, contents: Atom) -> Checked {
        self.well_formed(ty)?;
        let Type::Exists { binder, .. } = self.formation.types[ty] else {
            return self.unfit(ty, "cannot be a package");
        };
        self.arguments_for(binder, witnesses)?;
        let declared = self.formation.types.packed(ty, witnesses);
        self.operands("operand", &[declared], &[contents])
    }

    fn unpack(
        &mut self,
        package: Atom,
        parameters: &[TypeParameter],
        contents: Variable,
        body: BodyId,
        wanted: Wanted<'_>,
    ) -> Checked {
        let ty = self.type_of(package)?;
        let types = &mut self.formation.types;
        let own = types.binder_of(parameters);
        let held = match types[ty] {
            Type::Exists { binder, contents } if binder == own => contents,
            Type::Exists { .. } => return self.unfit(ty, "does not hide these parameters"),
            _ => return self.unfit(ty, "cannot be unpacked"),
        };
        let wanted: Option<TypeVec> =
            wanted.map(|wanted| wanted.iter().map(|&ty| types.under_binder(ty)).collect());
        self.under(parameters, |checker| {
            let declared = checker.declared_types(&[contents])?;
            checker.agree("unpacked value", &[held], &declared)?;
            checker.body(&[contents], body, wanted.as_deref())
        })
    }

    fn stays_hidden(&mut self, result: TypeId) -> Checked {
        let here = self.formation.depth();
        if self.formation.types.place(result, here).depth() <= self.destination {
            return Ok(());
        }
        Err(self.in_term(escape(self.site.span, self.show(result))))
    }

    fn instance(&mut self, abstraction: Atom, arguments: TypeList) -> Checked<TypeVec> {
        let ty = self.type_of(abstraction)?;
        let Type::Forall { binder, results } = self.formation.types[ty] else {
            return self.unfit(ty, "takes no type arguments");
        };
        self.arguments_for(binder, arguments)?;
        let results = self.formation.types.instantiate(results, arguments);
        Ok(self.list(results))
    }

    fn operation(&mut self, operation: &Operation) -> Checked<Option<TypeId>> {
        let Operation { primitive, types, ref operands, .. } = *operation;
        if self.is_inert && primitive.is_structural() {
            let name = primitive.name();
            return self.fail(format!(
                "the body of an abstraction cannot use `{name}`, which becomes a call"
            ));
        }
        let classes = primitive.signature().classes;
        for (argument, &class) in
            self.type_arguments(types, classes.len())?.into_iter().zip(classes)
        {
            self.belongs(argument, class)?;
        }
        let declared = self.formation.types.primitive_operands(primitive, types);
        self.operands("operand", &declared, operands)?;
        if primitive.names_field() {
            self.field(operation)?;
        }
        Ok(self.formation.types.primitive_result(primitive, types))
    }

    /// Checks the position that a primitive on an object names.
    fn field(&mut self, operation: &Operation) -> Checked {
        let types = &self.formation.types;
        let [object, stated] = types[operation.types][..] else { unreachable!("it has two types") };
        let Type::Object { fixed, .. } = types[object] else { unreachable!("it takes an object") };
        let Some(position) = self.program.field_position(operation.operands[1]) else {
            return self.fail("the position of a field must be a constant".to_owned());
        };
        let (is_fixed, name) = (position < types[fixed].len(), operation.primitive.name());
        let flaw = match types.parts(object).get(position) {
            None => "does not exist".to_owned(),
            Some(_) if is_fixed != (operation.primitive == Primitive::ObjectSelect) => {
                format!(
                    "is {}, so `{name}` cannot use it",
                    if is_fixed { "fixed" } else { "mutable" }
                )
            }
            Some(&field) if field != stated => format!("is no `{}`", self.show(stated)),
            Some(_) => return Ok(()),
        };
        self.fail(format!("field {position} of `{}` {flaw}", self.show(object)))
    }

    fn switch(
        &mut self,
        scrutinee: Atom,
        arms: &[Arm],
        default: Option<BodyId>,
        wanted: Wanted<'_>,
    ) -> Checked {
        let ty = self.type_of(scrutinee)?;
        let is_exhaustive = match self.formation.types[ty] {
            Type::Data(datatype, _) => {
                arms.len() >= self.formation.types[datatype].constructors.len()
            }
            Type::Int(_) | Type::Exn => false,
            _ => return self.unfit(ty, "cannot be switched on"),
        };
        if !is_exhaustive && default.is_none() {
            return self.fail("this switch needs a default arm");
        }
        let mut seen = HashSet::with_capacity(arms.len());
        for arm in arms {
            let fields = self.pattern(ty, arm.pattern)?;
            // Two variables may hold the same tag, so tags cannot be asked to differ.
            if ty != TypeId::EXN && !seen.insert(arm.pattern) {
                return self.fail("two arms of this switch match the same value");
            }
            let declared = self.declared_types(&arm.fields)?;
            self.agree("field", &fields, &declared)?;
            self.body(&arm.fields, arm.body, wanted)?;
        }
        default.map_or(Ok(()), |default| self.body(&[], default, wanted))
    }

    /// The types of the fields that a pattern finds in a value of type `ty`.
    fn pattern(&mut self, ty: TypeId, pattern: Pattern) -> Checked<TypeVec> {
        match pattern {
            Pattern::Constructor(constructor) => self.fields(ty, constructor),
            Pattern::Int(constant) => match self.program.constants[constant] {
                Literal::Int(width, _) if TypeId::int(width) == ty => Ok(TypeVec::new()),
                ref other => {
                    let own = self.show(other.ty());
                    self.unfit(ty, &format!("cannot be matched against `{other}`, of type `{own}`"))
                }
            },
            Pattern::Exception(tag) => {
                self.agree("scrutinee", &[TypeId::EXN], &[ty])?;
                let tag = self.type_of(tag)?;
                match self.formation.types[tag] {
                    Type::Tag(payload) => Ok(TypeVec::from_slice(&[payload])),
                    _ => self.unfit(tag, "is no exception tag"),
                }
            }
        }
    }

    fn fields(&mut self, ty: TypeId, constructor: u32) -> Checked<TypeVec> {
        let types = &mut self.formation.types;
        match types[ty] {
            Type::Data(id, _) if (constructor as usize) < types[id].constructors.len() => {
                let fields = types.constructor_fields(ty, constructor);
                Ok(self.list(fields))
            }
            _ => self.unfit(ty, &format!("has no constructor {constructor}")),
        }
    }
}

/// Types.
impl Checker<'_> {
    fn well_formed(&mut self, ty: TypeId) -> Checked {
        let outcome = self.formation.check(ty);
        outcome.or_else(|flaw| self.flawed(ty, &flaw))
    }

    fn flawed(&self, ty: TypeId, flaw: &Flaw) -> Checked {
        self.fail(format!("in the type `{}`, {flaw}", self.show(ty)))
    }

    fn type_arguments(&mut self, arguments: TypeList, count: usize) -> Checked<TypeVec> {
        let arguments = self.list(arguments);
        if arguments.len() != count {
            let (wanted, found) = (counted(count, "type argument"), arguments.len());
            return self.fail(format!("expected {wanted}, but found {found}"));
        }
        for &argument in &arguments {
            let outcome = self.formation.check_argument(argument);
            outcome.or_else(|flaw| self.flawed(argument, &flaw))?;
        }
        Ok(arguments)
    }

    fn arguments_for(&mut self, binder: Binder, arguments: TypeList) -> Checked {
        let constraints = self.formation.types[binder].to_vec();
        let arguments = self.type_arguments(arguments, constraints.len())?;
        arguments.into_iter().zip(constraints).try_for_each(|(ty, wanted)| self.meets(ty, wanted))
    }

    fn meets(&mut self, ty: TypeId, constraint: Constraint) -> Checked {
        let (kind, wanted) = (self.formation.kind(ty), constraint.kind);
        if !kind.is_subkind_of(wanted) {
            let mut error = self.error(format!("`{}` is not of kind `{wanted}`", self.show(ty)));
            if kind.arity() + wanted.arity() > 0 {
                error.notes.push(format!("its kind: {kind}"));
            }
            return Err(error);
        }
        if constraint.equality && !self.formation.admits_equality(ty) {
            return self.fail(format!("`{}` does not admit equality", self.show(ty)));
        }
        Ok(())
    }

    fn belongs(&mut self, ty: TypeId, class: TypeClass) -> Checked {
        let types = &self.formation.types;
        let is_number = |ty: TypeId| matches!(types[ty], Type::Int(_) | Type::Real(_));
        let is_passed_to_c = |&ty: &TypeId| match types[ty] {
            Type::Vector(element) | Type::Array(element) | Type::Ref(element) => is_number(element),
            _ => is_number(ty),
        };
        let (belongs, description) = match class {
            TypeClass::Any => return self.meets(ty, Constraint::ANY),
            TypeClass::Equality => {
                return self.meets(ty, Constraint { equality: true, ..Constraint::ANY });
            }
            TypeClass::Integer => (matches!(types[ty], Type::Int(_)), "an integer type"),
            TypeClass::Float => (matches!(types[ty], Type::Real(_)), "a real type"),
            TypeClass::Number => (is_number(ty), "an integer or real type"),
            TypeClass::Object => {
                let belongs =
                    matches!(types[ty], Type::Object { mutable, .. } if mutable != TypeList::EMPTY);
                (belongs, "the type of an object")
            }
            TypeClass::CFunction => {
                let belongs = matches!(types[ty], Type::Function { parameters, results }
                    if types[parameters].iter().all(is_passed_to_c)
                        && types[results].len() <= 1
                        && types[results].iter().copied().all(is_number));
                (belongs, "the type of a C function")
            }
        };
        if belongs {
            Ok(())
        } else {
            self.fail(format!("`{}` is not {description}", self.show(ty)))
        }
    }

    fn list(&self, list: TypeList) -> TypeVec {
        self.formation.types.to_vec(list)
    }
}

/// Comparisons and errors.
impl Checker<'_> {
    fn operands(&mut self, role: &str, declared: &[TypeId], operands: &[Atom]) -> Checked {
        let actual = self.types_of(operands)?;
        self.agree(role, declared, &actual)
    }

    fn agree(&self, role: &str, expected: &[TypeId], actual: &[TypeId]) -> Checked {
        if expected.len() != actual.len() {
            let (expected, actual) = (counted(expected.len(), role), actual.len());
            return self.fail(format!("expected {expected}, but found {actual}"));
        }
        let Some(position) = expected.iter().zip(actual).position(|(one, other)| one != other)
        else {
            return Ok(());
        };
        let message = match expected.len() {
            1 => format!("the {role} has the wrong type"),
            _ => format!("{role} {} has the wrong type", position + 1),
        };
        let (expected, actual) = (self.show(expected[position]), self.show(actual[position]));
        let mut error = self.error(message);
        error.notes.extend([format!("expected: {expected}"), format!("  actual: {actual}")]);
        if expected == actual {
            error.notes.push("they differ in datatypes of one name, or in a part not shown".into());
        }
        Err(error)
    }

    fn unfit<T>(&self, ty: TypeId, complaint: &str) -> Checked<T> {
        self.fail(format!("a value of type `{}` {complaint}", self.show(ty)))
    }

    fn fail<T>(&self, message: impl Into<String>) -> Checked<T> {
        Err(self.error(message.into()))
    }

    #[cold]
    fn error(&self, message: String) -> Box<Diagnostic> {
        self.in_term(Diagnostic::error(self.site.span, message))
    }

    fn in_term(&self, error: Diagnostic) -> Box<Diagnostic> {
        let Site { variables, term, .. } = self.site;
        let term = self.program.describe(variables, term, &self.parameter_names);
        Box::new(error.with_note(format!("      in: {term}")))
    }

    fn show(&self, ty: TypeId) -> String {
        self.formation.types.display(ty, &self.parameter_names).to_string()
    }
}

fn index<T>(id: la_arena::Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}
