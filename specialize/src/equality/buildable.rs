//! Which constructors a program can build, at the instances of its non-regular datatypes.
//!
//! In `datatype 'a t = A of 'a | B of ('a * 'a) t`, the type `int t` has infinitely many component
//! types, so equality cannot follow every constructor. But with no polymorphic recursion a program
//! builds only finitely many instances, and following those is enough. A regular datatype has
//! finitely many components, and is not looked at.

use flint_ir::{
    Atom, BodyId, Census, DatatypeId, Program, Term, Type, TypeId, TypeList, Types, Variable,
    strongly_connected_components,
};
use hashbrown::{HashMap, HashSet};

pub(super) struct Buildable {
    non_regular: HashSet<DatatypeId>,
    /// Instances with their constructors. What lies under `ref` and `array` is blanked, since
    /// shared code may compare such values without knowing it.
    built: HashSet<Built>,
    /// Whether an abstraction that builds some escapes, or some are built at a hidden type, so that `built` may miss instances.
    is_incomplete: bool,
    blanked: HashMap<TypeId, TypeId>,
}

type Built = (TypeId, u32);

impl Buildable {
    pub(super) fn new(program: &mut Program) -> Self {
        let non_regular = non_regular_datatypes(&program.types);
        let mut buildable = Self {
            non_regular,
            built: HashSet::new(),
            is_incomplete: false,
            blanked: HashMap::new(),
        };
        if !buildable.non_regular.is_empty() {
            let mut types = std::mem::take(&mut program.types);
            let mut search = Search {
                program,
                census: Census::new(program),
                non_regular: &buildable.non_regular,
                types: &mut types,
                by_abstraction: HashMap::new(),
                is_incomplete: false,
            };
            let mut built = HashSet::new();
            search.body(program.main, &mut built);
            buildable.is_incomplete = search.is_incomplete;
            for (ty, constructor) in built {
                let ty = buildable.blank(&mut types, ty);
                buildable.built.insert((ty, constructor));
            }
            program.types = types;
        }
        buildable
    }

    /// Whether it is known how the values of `ty` are built, so that code can take them apart.
    pub(super) fn is_known(&mut self, types: &mut Types, ty: TypeId) -> bool {
        match types[ty] {
            Type::Variable(_) | Type::Apply(..) | Type::Lambda { .. } => false,
            // At a type variable, the value may have been built at whatever that stands for.
            Type::Data(datatype, _) if self.non_regular.contains(&datatype) => {
                let blanked = self.blank(types, ty);
                !self.is_incomplete && types.is_closed(blanked)
            }
            _ => true,
        }
    }

    /// The constructors that a value of type `ty` may have.
    pub(super) fn constructors(&mut self, types: &mut Types, ty: TypeId) -> Vec<u32> {
        let Type::Data(datatype, _) = types[ty] else { panic!("only a datatype has constructors") };
        let all = 0..types[datatype].constructors.len() as u32;
        if !self.non_regular.contains(&datatype) {
            return all.collect();
        }
        let ty = self.blank(types, ty);
        all.filter(|&constructor| self.built.contains(&(ty, constructor))).collect()
    }

    fn blank(&mut self, types: &mut Types, ty: TypeId) -> TypeId {
        if let Some(&known) = self.blanked.get(&ty) {
            return known;
        }
        let is_cell = matches!(types[ty], Type::Ref(_) | Type::Array(_));
        let mut parts = types.parts(ty);
        for part in &mut parts {
            *part = if is_cell { TypeId::UNIT } else { self.blank(types, *part) };
        }
        let blanked = types.with_parts(ty, &parts);
        self.blanked.insert(ty, blanked);
        blanked
    }
}

/// Collects what each abstraction builds, in terms of its parameters, and instantiates that at
/// each of its uses.
struct Search<'a> {
    program: &'a Program,
    census: Census,
    non_regular: &'a HashSet<DatatypeId>,
    types: &'a mut Types,
    by_abstraction: HashMap<Variable, (TypeId, Vec<u32>)>,
    is_incomplete: bool,
}

impl Search<'_> {
    fn body(&mut self, body: BodyId, built: &mut HashSet<Built>) {
        let program = self.program;
        for binding in &program[body].bindings {
            match binding.term {
                Term::Construct { ty, constructor, .. } => {
                    if matches!(self.types[ty], Type::Data(id, _) if self.non_regular.contains(&id))
                    {
                        built.insert((ty, constructor));
                    }
                }
                Term::Abstraction { ref parameters, body } => {
                    let mut inside = HashSet::new();
                    self.body(body, &mut inside);
                    let mut inside: Vec<_> = inside.into_iter().collect();
                    inside.sort_unstable();
                    let variable = binding.variables[0];
                    self.is_incomplete |= !inside.is_empty() && self.census.escapes(variable);
                    // As the results of a quantifier, the types are shifted and instantiated whole.
                    let (instances, constructors): (Vec<_>, _) = inside.into_iter().unzip();
                    let (binder, results) =
                        (self.types.binder_of(parameters), self.types.list(&instances));
                    let forall = self.types.intern(Type::Forall { binder, results });
                    self.by_abstraction.insert(variable, (forall, constructors));
                }
                Term::Instantiate { abstraction: Atom::Variable(of), types } => {
                    self.instantiate(of, types, &binding.variables, built);
                }
                ref term => self.inside(term, built),
            }
        }
        self.inside(&program[body].tail, built);
    }

    fn inside(&mut self, term: &Term, built: &mut HashSet<Built>) {
        let Term::Unpack { body, .. } = *term else {
            return self.program.for_each_body(term, |_, inner| self.body(inner, built));
        };
        let mut inside = HashSet::new();
        self.body(body, &mut inside);
        let mut inside: Vec<_> = inside.into_iter().collect();
        inside.sort_unstable();
        for (ty, constructor) in inside {
            match self.types.outside_binder(ty) {
                Some(ty) => _ = built.insert((ty, constructor)),
                None => self.is_incomplete = true,
            }
        }
    }

    fn instantiate(
        &mut self,
        of: Variable,
        arguments: TypeList,
        results: &[Variable],
        built: &mut HashSet<Built>,
    ) {
        let (Some((forall, constructors)), Some(&result)) =
            (self.by_abstraction.get(&of), results.first())
        else {
            return;
        };
        let forall = self.types.shift(*forall, self.program[of].depth, self.program[result].depth);
        let instances = self.types.instance(forall, arguments);
        built.extend(self.types[instances].iter().copied().zip(constructors.iter().copied()));
    }
}

/// The datatypes that mention one of their own recursive group at an argument that is built from
/// their parameters, and those that hand a type function to another, which may apply it to such.
fn non_regular_datatypes(types: &Types) -> HashSet<DatatypeId> {
    let number = |datatype: DatatypeId| datatype.into_raw().into_u32() as usize;
    let mentions: Vec<Vec<(DatatypeId, TypeList)>> = types
        .datatypes()
        .map(|(_, datatype)| {
            let fields = datatype.constructors.iter().flat_map(|it| &types[it.fields]);
            let (mut waiting, mut seen): (Vec<_>, _) = (fields.copied().collect(), HashSet::new());
            let mut mentions = Vec::new();
            while let Some(ty) = waiting.pop() {
                if !types.is_closed(ty) && seen.insert(ty) {
                    waiting.extend(types.parts(ty));
                    if let Type::Data(other, arguments) = types[ty] {
                        mentions.push((other, arguments));
                    }
                }
            }
            mentions
        })
        .collect();
    let graph: Vec<Vec<_>> = mentions
        .iter()
        .map(|list| list.iter().map(|&(other, _)| number(other)).collect())
        .collect();
    let grows = |&ty: &TypeId| !types.is_closed(ty) && !matches!(types[ty], Type::Variable(_));
    let mut non_regular = with_type_functions(types);
    for group in strongly_connected_components(&graph) {
        let inner = group.iter().flat_map(|&member| &mentions[member]);
        let inner: Vec<_> =
            inner.filter(|(other, _)| group.binary_search(&number(*other)).is_ok()).collect();
        if inner.iter().any(|&&(_, arguments)| types[arguments].iter().any(grows)) {
            non_regular.extend(inner.iter().map(|&&(other, _)| other));
        }
    }
    non_regular
}

fn with_type_functions(types: &Types) -> HashSet<DatatypeId> {
    if types.datatypes().all(|(_, datatype)| datatype.arities.iter().all(|&arity| arity == 0)) {
        return HashSet::new();
    }
    let mut has_one: Vec<bool> = Vec::new();
    for (ty, node) in types.iter() {
        let in_parts = types.parts(ty).iter().any(|part| has_one[part.index()]);
        has_one.push(in_parts || matches!(node, Type::Lambda { .. }));
    }
    let holders = types.datatypes().filter(|(_, datatype)| {
        datatype.constructors.iter().flat_map(|it| &types[it.fields]).any(|it| has_one[it.index()])
    });
    holders.map(|(id, _)| id).collect()
}
