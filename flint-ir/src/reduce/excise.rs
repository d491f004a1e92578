//! Cuts terms out of a program, and patches the holes.
//!
//! A variable whose binding is cut out goes *missing*. A term that calls or inspects a missing
//! value is cut out too, and any other mention gets a stand-in of the right type. There always is
//! one: at worst, the result of `unreachable`.

use hashbrown::HashSet;

use super::forward::Keep;
use crate::{
    Atom, Atoms, BodyId, Builder, BuiltinException, Constant, Literal, Primitive, Program,
    Rewriter, Term, Type, TypeId, TypeVec, Variable,
};

#[derive(Clone, Copy)]
pub(super) enum Excision {
    Remove(Filler),
    /// Replaces a switch, a branch or a handler by its body at this position.
    KeepArm(usize),
}

/// What kind of stand-in is tried first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Filler {
    Constant,
    Variable,
}

/// A term, by its body and its position there. The tail comes after the bindings.
type Site = (BodyId, usize);

/// How many of the nearest variables are considered as stand-ins.
const NEARBY: usize = 200;

/// How deep a stand-in is built.
const LEVELS: usize = 4;

impl Excision {
    /// The sites in the order of the text.
    pub(super) fn sites(self, program: &Program) -> Vec<Site> {
        let mut sites = Vec::new();
        self.collect(program, program.main, &mut sites);
        sites
    }

    fn collect(self, program: &Program, body: BodyId, sites: &mut Vec<Site>) {
        for (position, term) in program[body].terms().enumerate() {
            let applies = match self {
                Self::Remove(_) => true,
                Self::KeepArm(index) => arm(program, term, index).is_some(),
            };
            sites.extend(applies.then_some((body, position)));
            program.for_each_body(term, |_, inner| self.collect(program, inner, sites));
        }
    }

    pub(super) fn apply(self, program: &mut Program, sites: &HashSet<Site>) {
        let main = program.main;
        let mut surgeon = Surgeon {
            builder: Builder::new(program),
            excision: self,
            sites,
            missing: HashSet::new(),
            scope: Vec::new(),
            is_inert: false,
        };
        surgeon.body(&[], main, &[]);
        Rewriter::run(program, &mut Keep);
    }
}

fn arm(program: &Program, term: &Term, index: usize) -> Option<(Vec<Variable>, BodyId)> {
    let mut arms = Vec::new();
    if term.can_be_tail() && term.type_parameters().is_empty() {
        program.for_each_body(term, |binders, body| arms.push((binders, body)));
    }
    arms.get(index).map(|&(binders, body)| (binders.to_vec(), body))
}

struct Surgeon<'a> {
    builder: Builder<'a>,
    excision: Excision,
    sites: &'a HashSet<Site>,
    missing: HashSet<Variable>,
    scope: Vec<Variable>,
    /// Whether this is the body of an abstraction, outside its functions.
    is_inert: bool,
}

impl Surgeon<'_> {
    fn body(&mut self, binders: &[Variable], id: BodyId, results: &[TypeId]) {
        let (mark, start) = (self.scope.len(), self.builder.bindings.len());
        self.scope.extend(binders);
        let tail = self.splice(id, results);
        self.builder.program[id] =
            crate::Body { bindings: self.builder.bindings.split_off(start), tail };
        self.scope.truncate(mark);
    }

    fn splice(&mut self, id: BodyId, results: &[TypeId]) -> Term {
        let body = std::mem::take(&mut self.builder.program[id]);
        let tail_site = (id, body.bindings.len());
        for (position, binding) in body.bindings.into_iter().enumerate() {
            let types: TypeVec =
                binding.variables.iter().map(|&each| self.builder.type_of(each)).collect();
            match self.term((id, position), binding.term, &types) {
                Some(term) => {
                    self.scope.extend(&binding.variables);
                    self.builder.push(binding.variables, term);
                }
                None => self.missing.extend(binding.variables),
            }
        }
        self.term(tail_site, body.tail, results).unwrap_or_else(|| self.give(results, LEVELS))
    }

    /// What is left of a term whose results have these types.
    fn term(&mut self, site: Site, mut term: Term, types: &[TypeId]) -> Option<Term> {
        if self.sites.contains(&site) {
            let Excision::KeepArm(index) = self.excision else { return None };
            let (binders, body) = arm(self.builder.program, &term, index)?;
            self.missing.extend(binders);
            return Some(self.splice(body, types));
        }
        if term.head().is_some_and(|head| self.is_missing(head)) {
            return None;
        }
        term.for_each_operand_mut(|atom| {
            if self.is_missing(*atom) {
                let ty = self.builder.type_of(*atom);
                *atom =
                    self.stand_in(ty, LEVELS).unwrap_or_else(|| self.emit(ty, Term::Unreachable));
            }
        });
        let mut bodies = Vec::new();
        self.builder
            .program
            .for_each_body(&term, |binders, body| bodies.push((binders.to_vec(), body)));
        for (index, (binders, body)) in bodies.into_iter().enumerate() {
            match &term {
                Term::Functions(_) => {
                    let results = self.builder.program.types.function_parts(types[index]).1;
                    let results = self.builder.program.types.to_vec(results);
                    self.inertly(false, |surgeon| surgeon.body(&binders, body, &results));
                }
                Term::Abstraction { parameters, .. } => {
                    let results = self.builder.program.types.parts(types[0]);
                    self.builder.enter_binder(parameters);
                    self.inertly(true, |surgeon| surgeon.body(&[], body, &results));
                    self.builder.leave_binder();
                }
                Term::Unpack { parameters, .. } => {
                    let table = &mut self.builder.program.types;
                    let results: TypeVec = types.iter().map(|&ty| table.under_binder(ty)).collect();
                    self.builder.enter_binder(parameters);
                    self.body(&binders, body, &results);
                    self.builder.leave_binder();
                }
                _ => self.body(&binders, body, types),
            }
        }
        Some(term)
    }

    fn inertly<T>(&mut self, is_inert: bool, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_inert, is_inert);
        let result = write(self);
        self.is_inert = outer;
        result
    }

    fn is_missing(&self, atom: Atom) -> bool {
        atom.variable().is_some_and(|variable| self.missing.contains(&variable))
    }
}

/// Stand-ins.
impl Surgeon<'_> {
    fn give(&mut self, types: &[TypeId], levels: usize) -> Term {
        self.stand_ins(types, levels).map_or(Term::Unreachable, Term::Return)
    }

    fn stand_ins(&mut self, types: &[TypeId], levels: usize) -> Option<Atoms> {
        types.iter().map(|&ty| self.stand_in(ty, levels)).collect()
    }

    fn stand_in(&mut self, ty: TypeId, levels: usize) -> Option<Atom> {
        let constant = self.constant(ty).map(Atom::from);
        if constant.is_some() && !matches!(self.excision, Excision::Remove(Filler::Variable)) {
            return constant;
        }
        let mut nearby = self.scope.iter().rev().take(NEARBY).copied();
        let variable = nearby.find(|&variable| self.builder.type_of(variable) == ty);
        variable.map(Atom::from).or(constant).or_else(|| self.build(ty, levels.checked_sub(1)?))
    }

    fn constant(&mut self, ty: TypeId) -> Option<Constant> {
        let literal = match (ty, self.builder.program.types[ty]) {
            (TypeId::UNIT, _) => Literal::Unit,
            (TypeId::BOOL, _) => Literal::Bool(false),
            (TypeId::STRING, _) => Literal::String(Box::default()),
            (TypeId::UNIT_TAG, _) => Literal::Tag(BuiltinException::Match),
            (_, Type::Int(width)) => Literal::Int(width, 0),
            (_, Type::Real(width)) => Literal::Real(width, 0),
            (_, Type::IntInf) => Literal::IntInf(0.into()),
            _ => return None,
        };
        Some(self.builder.program.constants.intern(literal))
    }

    fn build(&mut self, ty: TypeId, levels: usize) -> Option<Atom> {
        let types = &mut self.builder.program.types;
        let parts = types.parts(ty);
        let (primitive, arguments, operands) = match types[ty] {
            Type::Record(_) => {
                let fields = self.stand_ins(&parts, levels)?;
                return Some(self.emit(ty, Term::Record(fields)));
            }
            Type::Data(id, _) => {
                let constructors = (0..).zip(&types[id].constructors);
                let constructor = constructors.min_by_key(|(_, each)| types[each.fields].len())?.0;
                let fields = types.constructor_fields(ty, constructor);
                let fields = types.to_vec(fields);
                let fields = self.stand_ins(&fields, levels)?;
                return Some(self.emit(ty, Term::Construct { ty, constructor, fields }));
            }
            Type::Function { parameters, .. } => {
                let (parameters, results) = parts.split_at(types[parameters].len());
                return Some(self.function(ty, parameters, results, levels));
            }
            Type::Exists { binder, .. } => {
                let arities: Vec<_> = types[binder].iter().map(|it| it.kind.arity()).collect();
                let unit = |arity| match arity as u32 {
                    0 => TypeId::UNIT,
                    arity => types.intern(Type::Lambda { arity, body: TypeId::UNIT }),
                };
                let witnesses: TypeVec = arities.into_iter().map(unit).collect();
                let witnesses = types.list(&witnesses);
                let held = types.packed(ty, witnesses);
                let contents = self.stand_in(held, levels)?;
                return Some(self.emit(ty, Term::Pack { ty, witnesses, contents }));
            }
            Type::Exn => (
                Primitive::ExceptionMake,
                &[TypeId::UNIT][..],
                &[TypeId::UNIT_TAG, TypeId::UNIT][..],
            ),
            _ if self.is_inert => return None,
            Type::Ref(_) => (Primitive::RefNew, &parts[..], &parts[..]),
            Type::Object { .. } => (Primitive::ObjectNew, &[ty][..], &parts[..]),
            Type::Tag(_) => (Primitive::TagNew, &parts[..], &[TypeId::STRING][..]),
            Type::Array(_) => (Primitive::ArrayNew, &parts[..], &[TypeId::INT, parts[0]][..]),
            Type::Vector(element) => {
                (Primitive::ArrayFreeze, &parts[..], &[types.intern(Type::Array(element))][..])
            }
            _ => return None,
        };
        let operands = self.stand_ins(operands, levels)?;
        let operation = self.builder.operation(primitive, arguments, &operands);
        Some(self.emit(ty, Term::Primitive(operation)))
    }

    fn function(
        &mut self,
        ty: TypeId,
        parameters: &[TypeId],
        results: &[TypeId],
        levels: usize,
    ) -> Atom {
        let mark = self.scope.len();
        let parameters: Vec<_> =
            parameters.iter().map(|&ty| self.builder.variable("x", ty)).collect();
        self.scope.extend(&parameters);
        self.builder.begin_body();
        let tail = self.inertly(false, |surgeon| surgeon.give(results, levels));
        let body = self.builder.end_body(tail);
        self.scope.truncate(mark);
        let function = self.builder.function(parameters, body);
        self.emit(ty, Term::Functions([function].into_iter().collect()))
    }

    fn emit(&mut self, ty: TypeId, term: Term) -> Atom {
        let variable = self.builder.variable("any", ty);
        self.builder.push([variable], term);
        self.scope.push(variable);
        variable.into()
    }
}
