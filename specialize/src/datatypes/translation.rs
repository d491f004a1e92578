//! What each type becomes when datatypes are specialised.

use flint_ir::{
    Constructor, DatatypeId, Kind, Program, Report, Term, Type, TypeId, TypeList, Types,
    strongly_connected_components,
};
use hashbrown::{HashMap, HashSet};

use crate::explain::conjoin;
use crate::exposure::{exposed_datatypes, inspected_type};

/// How the values of a type are built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Representation {
    /// With constructors, if it is a datatype at all.
    Declared,
    /// As the record of its one constructor's fields.
    Record,
    /// As the one field of its one constructor.
    Field,
}

pub(super) struct Translation {
    /// The datatypes that keep their declarations.
    pinned: HashSet<DatatypeId>,
    /// For each instance of another datatype, the constructors that are built, in order.
    built: HashMap<TypeId, Vec<u32>>,
    erased: HashMap<TypeId, Representation>,
    /// The types that are instances of a datatype that is not pinned.
    instances: HashSet<TypeId>,
    translated: HashMap<TypeId, TypeId>,
    /// The instances that have been met, each with its new declaration unless it is erased.
    met: Vec<(TypeId, Option<DatatypeId>)>,
}

impl Translation {
    pub(super) fn new(program: &mut Program) -> Self {
        let mut survey = Survey::default();
        program.walk(program.main, &mut |variables, term| survey.term(program, variables, term));
        let mut pinned = exposed_datatypes(program, survey.inspected);
        pinned.extend(survey.pinned);
        let types = &mut program.types;
        let is_free = |ty: TypeId| matches!(types[ty], Type::Data(id, _) if !pinned.contains(&id));

        survey.built.sort_unstable();
        survey.built.dedup();
        let mut built: HashMap<_, Vec<_>> = HashMap::new();
        for &(ty, constructor) in survey.built.iter().filter(|&&(ty, _)| is_free(ty)) {
            built.entry(ty).or_default().push(constructor);
        }
        let alone =
            survey.built.iter().filter(|(ty, _)| built.get(ty).is_some_and(|all| all.len() == 1));
        let alone: Vec<_> =
            alone.map(|&(ty, only)| (ty, types.constructor_fields(ty, only))).collect();
        let erased = erasable(types, &pinned, &alone, survey.is_polymorphic);
        let (instances, translated, met) = Default::default();
        Self { pinned, built, erased, instances, translated, met }
    }

    pub(super) fn representation(&self, ty: TypeId) -> Representation {
        self.erased.get(&ty).copied().unwrap_or(Representation::Declared)
    }

    /// Where a constructor stands in the new declaration of `ty`, which has been translated or is
    /// built. One that is never built stands nowhere.
    pub(super) fn position(&self, ty: TypeId, constructor: u32) -> Option<u32> {
        match self.built.get(&ty) {
            Some(built) => built.binary_search(&constructor).ok().map(|position| position as u32),
            None => (!self.instances.contains(&ty)).then_some(constructor),
        }
    }

    /// How many constructors `ty` is left with, if it gets a new declaration.
    pub(super) fn count(&self, ty: TypeId) -> Option<usize> {
        self.built.get(&ty).map(Vec::len)
    }

    pub(super) fn translate(&mut self, types: &mut Types, ty: TypeId) -> TypeId {
        if let Some(&known) = self.translated.get(&ty) {
            return known;
        }
        let translated = match types[ty] {
            Type::Data(datatype, _) if !self.pinned.contains(&datatype) => {
                self.instances.insert(ty);
                self.translate_instance(types, ty, datatype)
            }
            _ => {
                let mut parts = types.parts(ty);
                parts.iter_mut().for_each(|part| *part = self.translate(types, *part));
                types.with_parts(ty, &parts)
            }
        };
        self.translated.insert(ty, translated);
        translated
    }

    fn translate_instance(
        &mut self,
        types: &mut Types,
        ty: TypeId,
        datatype: DatatypeId,
    ) -> TypeId {
        let representation = self.representation(ty);
        if representation == Representation::Declared {
            // Its constructors come later, so that a long chain of datatypes is no deep recursion.
            let declaration = types.declare(types[datatype].name, types[datatype].span, Vec::new());
            self.met.push((ty, Some(declaration)));
            return types.data(declaration, &[]);
        }
        self.met.push((ty, None));
        let fields = types.constructor_fields(ty, self.built[&ty][0]);
        let fields = self.translate_list(types, fields);
        match representation {
            Representation::Field => types[fields][0],
            _ => types.intern(Type::Record(fields)),
        }
    }

    fn translate_list(&mut self, types: &mut Types, list: TypeList) -> TypeList {
        types.map_list(list, |types, ty| self.translate(types, ty))
    }

    /// Writes the constructors of the pinned and the new declarations.
    pub(super) fn finish(mut self, program: &mut Program, report: &mut Report) {
        let types = &mut program.types;
        let mut pinned: Vec<_> = self.pinned.iter().copied().collect();
        pinned.sort_unstable();
        for datatype in pinned {
            for position in 0..types[datatype].constructors.len() {
                let fields =
                    self.translate_list(types, types[datatype].constructors[position].fields);
                types[datatype].constructors[position].fields = fields;
            }
        }
        let mut done = 0;
        while let Some(&(ty, declaration)) = self.met.get(done) {
            done += 1;
            let Type::Data(original, _) = program.types[ty] else {
                unreachable!("it is an instance")
            };
            let built = self.built.get(&ty).cloned().unwrap_or_default();
            self.explain(program, report, ty, original, &built);
            let (Some(declaration), types) = (declaration, &mut program.types) else { continue };
            for constructor in built {
                let name = types[original].constructors[constructor as usize].name;
                let fields = types.constructor_fields(ty, constructor);
                let fields = self.translate_list(types, fields);
                types[declaration].constructors.push(Constructor { name, fields });
            }
        }
    }

    fn explain(
        &self,
        program: &Program,
        report: &mut Report,
        ty: TypeId,
        original: DatatypeId,
        built: &[u32],
    ) {
        let datatype = &program.types[original];
        let unbuilt = datatype.constructors.len() - built.len();
        if unbuilt > 0 {
            report.add("constructors removed", unbuilt as u64);
            report.remark(datatype.span, || {
                let unbuilt = datatype
                    .constructors
                    .iter()
                    .zip(0..)
                    .filter(|(_, at)| built.binary_search(at).is_err());
                let names = conjoin(unbuilt.map(|(it, _)| format!("`{}`", it.name)), ", ", " and ");
                format!("`{}` loses {names}: never built", program.display_type(ty))
            });
        }
        let becomes = match self.representation(ty) {
            Representation::Declared => return report.count("declarations made"),
            Representation::Record => "a record",
            Representation::Field => "its one field",
        };
        report.count("datatypes erased");
        report.remark(datatype.span, || {
            format!("`{}` becomes {becomes}: it has one constructor", program.display_type(ty))
        });
    }
}

/// What one walk over the program finds.
#[derive(Default)]
struct Survey {
    inspected: Vec<TypeId>,
    built: Vec<(TypeId, u32)>,
    /// The datatypes that are used at a type variable.
    pinned: HashSet<DatatypeId>,
    seen: HashSet<TypeId>,
    is_polymorphic: bool,
}

impl Survey {
    fn term(&mut self, program: &Program, variables: &[flint_ir::Variable], term: &Term) {
        let types = &program.types;
        variables.iter().for_each(|&variable| self.pin(types, program[variable].ty));
        program.for_each_body(term, |binders, _| {
            binders.iter().for_each(|&binder| self.pin(types, program[binder].ty));
        });
        self.inspected.extend(inspected_type(program, term));
        match *term {
            Term::Construct { ty, constructor, .. } => self.built.push((ty, constructor)),
            Term::Instantiate { types: arguments, .. } => {
                self.is_polymorphic = true;
                types[arguments].iter().for_each(|&argument| self.pin(types, argument));
            }
            _ => {}
        }
    }

    fn pin(&mut self, types: &Types, ty: TypeId) {
        if !self.seen.insert(ty) {
            return;
        }
        types.parts(ty).into_iter().for_each(|part| self.pin(types, part));
        if let Type::Data(datatype, _) = types[ty]
            && !types.is_closed(ty)
            && self.pinned.insert(datatype)
        {
            let fields = types[datatype].constructors.iter().flat_map(|it| &types[it.fields]);
            fields.for_each(|&field| self.pin(types, field));
        }
    }
}

/// Of the instances that have one constructor, with these fields: those that do not contain
/// themselves, other than through a datatype that stays.
fn erasable(
    types: &Types,
    pinned: &HashSet<DatatypeId>,
    alone: &[(TypeId, TypeList)],
    must_stay_boxed: bool,
) -> HashMap<TypeId, Representation> {
    let mut nodes: Vec<TypeId> = alone.iter().map(|&(ty, _)| ty).collect();
    let mut numbers: HashMap<TypeId, usize> = nodes.iter().copied().zip(0..).collect();
    let mut graph: Vec<Vec<usize>> = Vec::new();
    while let Some(&ty) = nodes.get(graph.len()) {
        let parts = match (alone.get(graph.len()), types[ty]) {
            (Some(&(_, fields)), _) => types.to_vec(fields),
            (None, Type::Data(datatype, _)) if !pinned.contains(&datatype) => Default::default(),
            (None, _) => types.parts(ty),
        };
        let mut number = |part| {
            *numbers.entry(part).or_insert_with(|| {
                nodes.push(part);
                nodes.len() - 1
            })
        };
        graph.push(parts.into_iter().map(&mut number).collect());
    }
    let mut erased = HashMap::new();
    for component in strongly_connected_components(&graph) {
        if let [node] = component[..]
            && let Some(&(ty, fields)) = alone.get(node)
            && !graph[node].contains(&node)
        {
            let is_field = matches!(types[fields], [only] if !must_stay_boxed || types.kind(only, &[]) == Kind::Box);
            erased
                .insert(ty, if is_field { Representation::Field } else { Representation::Record });
        }
    }
    erased
}
