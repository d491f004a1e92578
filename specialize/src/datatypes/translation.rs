//! What each type becomes when datatypes are specialised.

use flint_ir::{
    Constructor, DatatypeId, Kind, Program, Report, Term, Type, TypeConverter, TypeId, TypeList,
    Types, strongly_connected_components,
};
use hashbrown::{HashMap, HashSet};

use crate::explain::conjoin;
use crate::exposure::{crossing_instances, inspected_datatypes, inspected_type};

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
    pinned: Pinned,
    /// For each instance of another datatype, the constructors that are built, in order.
    built: HashMap<TypeId, Vec<u32>>,
    erased: HashMap<TypeId, Representation>,
    /// The types that are instances of a datatype that is not pinned.
    instances: HashSet<TypeId>,
    /// The same in the order in which they were met, each with its datatype.
    met: Vec<(TypeId, DatatypeId)>,
}

/// What keeps its declaration.
struct Pinned {
    datatypes: HashSet<DatatypeId>,
    /// What other phrases can see. The other instances of the same datatypes are free.
    crossing: HashSet<TypeId>,
}

impl Pinned {
    /// The datatype of an instance that may change. One with a variable is part of a declaration
    /// that stays.
    fn free(&self, types: &Types, ty: TypeId) -> Option<DatatypeId> {
        let Type::Data(datatype, _) = types[ty] else { return None };
        let stays = self.datatypes.contains(&datatype) || self.crossing.contains(&ty);
        (!stays && types.is_closed(ty)).then_some(datatype)
    }
}

impl Translation {
    pub(super) fn new(program: &mut Program) -> Self {
        let mut survey = Survey::default();
        program.walk(program.main, &mut |variables, term| survey.term(program, variables, term));
        let crossing = program.crossing_types();
        let (crossing, excess) = crossing_instances(&mut program.types, crossing);
        let mut datatypes = inspected_datatypes(program, [survey.inspected, excess].concat());
        datatypes.extend(survey.pinned);
        let pinned = Pinned { datatypes, crossing };
        let types = &mut program.types;
        let is_free = |ty: TypeId| pinned.free(types, ty).is_some();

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
        let (instances, met) = Default::default();
        Self { pinned, built, erased, instances, met }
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

    pub(super) fn translate(&mut self, converter: &mut TypeConverter, ty: TypeId) -> TypeId {
        let types = &mut *converter.types;
        let Some(original) = self.pinned.free(types, ty) else {
            return converter.descend(self, ty);
        };
        self.instances.insert(ty);
        self.met.push((ty, original));
        let constructors = self.built(ty).iter().map(|&position| Constructor {
            name: types[original].constructors[position as usize].name,
            fields: types.constructor_fields(ty, position),
        });
        let constructors: Vec<_> = constructors.collect();
        let unconverted = match self.representation(ty) {
            Representation::Field => {
                return converter.convert(self, converter.types[constructors[0].fields][0]);
            }
            Representation::Record => types.intern(Type::Record(constructors[0].fields)),
            Representation::Declared => {
                let own = types.declare(types[original].name, types[original].span, Vec::new());
                types[own].constructors = constructors;
                types.data(own, &[])
            }
        };
        converter.descend(self, unconverted)
    }

    fn built(&self, ty: TypeId) -> &[u32] {
        self.built.get(&ty).map_or(&[], Vec::as_slice)
    }

    /// Says what has become of each instance.
    pub(super) fn explain(&self, program: &Program, report: &mut Report) {
        for &(ty, original) in &self.met {
            self.explain_instance(program, report, ty, original);
        }
    }

    fn explain_instance(
        &self,
        program: &Program,
        report: &mut Report,
        ty: TypeId,
        original: DatatypeId,
    ) {
        let built = self.built(ty);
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
            Term::Instantiate { types: arguments, .. }
            | Term::Pack { witnesses: arguments, .. } => {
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
    pinned: &Pinned,
    alone: &[(TypeId, TypeList)],
    must_stay_boxed: bool,
) -> HashMap<TypeId, Representation> {
    let mut nodes: Vec<TypeId> = alone.iter().map(|&(ty, _)| ty).collect();
    let mut numbers: HashMap<TypeId, usize> = nodes.iter().copied().zip(0..).collect();
    let mut graph: Vec<Vec<usize>> = Vec::new();
    while let Some(&ty) = nodes.get(graph.len()) {
        let parts = match alone.get(graph.len()) {
            Some(&(_, fields)) => types.to_vec(fields),
            None if pinned.free(types, ty).is_some() => Default::default(),
            None => types.parts(ty),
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
