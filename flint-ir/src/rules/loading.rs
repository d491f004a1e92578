//! Rules as code in a program's own arenas, where `main` does not reach them. There they share its
//! types and constants, so matching compares ids and a replacement is an ordinary copy.

use hashbrown::{HashMap, HashSet};

use crate::text::{RuleText, infer_arguments};
use crate::{
    Atom, Body, BodyId, Constraint, DatatypeId, Diagnostic, Name, Origin, Program, Rewrite,
    Rewriter, Span, Term, Type, TypeConverter, TypeId, TypeParameter, Variable, Variables,
};

pub(super) struct Loaded {
    pub(super) rules: Vec<Rule>,
    /// The functions that the text declares, and whether each is a library's.
    pub(super) functions: HashMap<Variable, bool>,
}

pub(super) struct Rule {
    pub(super) name: Name,
    pub(super) span: Span,
    pub(super) types: Vec<TypeParameter>,
    pub(super) parameters: Variables,
    pub(super) pattern: BodyId,
    pub(super) replacement: BodyId,
}

impl Loaded {
    /// Finds the rules in the body that their text [reads as](RuleText).
    pub(super) fn new(program: &Program, body: BodyId, text: &RuleText) -> Self {
        let (declarations, rules): (Vec<_>, Vec<_>) =
            program[body].bindings.iter().partition(|it| matches!(it.term, Term::Unreachable));
        let functions =
            declarations.iter().map(|it| it.variables[0]).zip(text.libraries()).collect();
        let rules = rules.into_iter().map(|binding| {
            let (types, definition) = match &binding.term {
                Term::Abstraction { parameters, body } => {
                    (parameters.clone(), &program[*body].bindings[0].term)
                }
                term => (Vec::new(), term),
            };
            let Term::Functions(functions) = definition else {
                unreachable!("a rule is a function")
            };
            let function = &program[functions[0]];
            let Term::Switch { arms, .. } = &program[function.body].tail else {
                unreachable!("its sides are arms")
            };
            let declaration = program[binding.variables[0]];
            let (name, span, parameters) =
                (declaration.qualified_name(), declaration.span, function.parameters.clone());
            Rule { name, span, types, parameters, pattern: arms[0].body, replacement: arms[1].body }
        });
        Self { rules: rules.collect(), functions }
    }

    /// Reads the rules into a program, with its datatypes for theirs.
    pub(super) fn link(program: &mut Program, text: &RuleText) -> Result<Self, String> {
        let count = program.types.datatypes().len();
        let rules = text.read_into(program);
        let own: Vec<_> = program.types.datatypes().skip(count).map(|(id, _)| id).collect();
        let mut linking = Linking(
            own.iter().filter_map(|&id| Some((id, counterpart(program, count, id)?))).collect(),
        );
        own.iter().for_each(|&id| program.types[id].span = Span::NONE);
        let main = std::mem::replace(&mut program.main, rules);
        Rewriter::convert(program, &mut linking);
        let rules = std::mem::replace(&mut program.main, main);
        let types = &program.types;
        let differs = |&&id: &&DatatypeId| {
            linking.0.get(&id).is_some_and(|&theirs| {
                !types[id].constructors.is_empty()
                    && types[id].constructors != types[theirs].constructors
            })
        };
        match own.iter().find(differs) {
            Some(&id) => Err(format!(
                "the constructors of the program's `{}` have other fields",
                types[id].name
            )),
            None => Ok(Self::new(program, rules, text)),
        }
    }

    /// Whether a function of the program is one that the text declares.
    pub(super) fn names(&self, program: &Program, function: Variable) -> bool {
        self.functions.keys().any(|&declared| self.stands_for(program, declared, function))
    }

    pub(super) fn stands_for(
        &self,
        program: &Program,
        declared: Variable,
        function: Variable,
    ) -> bool {
        program[declared].qualified_name() == program[function].qualified_name()
            && (!self.functions[&declared] || program.library_name(function).is_some())
    }
}

/// The datatype, among the program's first `count`, that one of the rules' stands for.
fn counterpart(program: &Program, count: usize, id: DatatypeId) -> Option<DatatypeId> {
    let own = &program.types[id];
    let names = own.constructors.iter().map(|it| it.name);
    let candidates = program.types.datatypes().take(count).filter(|(_, theirs)| {
        (theirs.name, theirs.parameters.len()) == (own.name, own.parameters.len())
            && (own.constructors.is_empty()
                || theirs.constructors.iter().map(|it| it.name).eq(names.clone()))
    });
    let is_users =
        |span| program.sources.file(span).is_some_and(|file| file.origin() == Origin::User);
    candidates.min_by_key(|(_, theirs)| is_users(theirs.span)).map(|(id, _)| id)
}

/// Puts the program's datatypes for those of the rules.
struct Linking(HashMap<DatatypeId, DatatypeId>);

impl Rewrite for Linking {
    fn convert_type(&mut self, converter: &mut TypeConverter, ty: TypeId) -> TypeId {
        let ty = converter.descend(self, ty);
        match converter.types[ty] {
            Type::Data(own, arguments) if self.0.contains_key(&own) => {
                converter.types.intern(Type::Data(self.0[&own], arguments))
            }
            _ => ty,
        }
    }
}

impl Rule {
    /// The last term of the pattern, which gives its results, and how many bindings come before it.
    pub(super) fn root<'p>(&self, program: &'p Program) -> (&'p Term, usize) {
        let Body { bindings, tail } = &program[self.pattern];
        match (bindings.split_last(), tail) {
            (Some((last, earlier)), Term::Return(results))
                if results.iter().copied().eq(last.variables.iter().map(|&it| it.into())) =>
            {
                (&last.term, earlier.len())
            }
            _ => (tail, bindings.len()),
        }
    }

    /// What keeps a well-typed rule from being used.
    pub(super) fn mistake(&self, program: &Program, rules: &[Self]) -> Option<Diagnostic> {
        let error = |span, message: String| Some(Diagnostic::error(span, message));
        if rules.iter().find(|other| other.name == self.name)?.span != self.span {
            return error(self.span, format!("there is already a rule `{}`", self.name));
        }
        let (root, count) = self.root(program);
        let inner = &program[self.pattern].bindings[..count];
        let mut used = HashSet::new();
        let terms = inner
            .iter()
            .map(|it| (&it.term, program.site_of(it)))
            .chain([(root, program.tail_site(self.pattern))]);
        for (term, span) in terms {
            if !matches!(
                term,
                Term::Call { .. }
                    | Term::Instantiate { .. }
                    | Term::Primitive(_)
                    | Term::Record(_)
                    | Term::Construct { .. }
                    | Term::Select { .. }
            ) {
                return error(
                    span,
                    "a pattern can only call, instantiate, construct, select or apply a primitive"
                        .into(),
                );
            }
            term.for_each_operand(|atom| _ = used.insert(atom));
        }
        let is_operand = |variables: &[Variable]| matches!(*variables, [only] if used.contains(&Atom::from(only)));
        if let Some(loose) = inner.iter().find(|binding| !is_operand(&binding.variables)) {
            return error(
                program.site_of(loose).or(self.span),
                "this must give one value, for the rest of the pattern to use".into(),
            );
        }
        if let Some(&unused) = self.parameters.iter().find(|&&it| !is_operand(&[it])) {
            return error(
                program[unused].span,
                format!("`{}` does not occur in the pattern", program[unused].name),
            );
        }
        if let Some(parameter) = self.types.iter().find(|it| it.constraint != Constraint::ANY) {
            return error(
                self.span,
                format!(
                    "a rule's type parameter, as `{}` is, can have no constraint",
                    parameter.name
                ),
            );
        }
        let variables = program[self.pattern].bindings.iter().flat_map(|it| &it.variables);
        let types: Vec<_> =
            self.parameters.iter().chain(variables).map(|&it| program[it].ty).collect();
        if infer_arguments(&program.types, self.types.len(), &types, &types).is_none() {
            return error(
                self.span,
                format!("the pattern of `{}` does not settle all its type parameters", self.name),
            );
        }
        None
    }
}
