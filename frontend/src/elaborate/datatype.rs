//! Datatypes, declared or specified (Definition, rules 17 to 19, 28, 29, 71, 72, 81 and 82).

use std::rc::Rc;

use flint_ir::Name;
use hashbrown::HashMap;

use super::Elaborator;
use super::binding::Binding;
use super::components::WORTH_SHARING;
use super::environment::{ConstructorEntry, Status, Structure, StructureBuilder, TypeEntry};
use super::scope::Event;
use crate::journal::JournalMap;
use crate::syntax::ast::{self, Identifier, TypeKind};
use crate::typed::Value;
use crate::types::{
    Constructor, ConstructorInfo, DatatypeId, Definition, Equality, Scheme, Time, TypeFunction,
    TypeId, TypeName, Types,
};

/// A constructor holds a wider tuple or record whole, because each match of it would name every field.
const WIDEST_SPREAD: usize = 64;

/// One datatype of a recursive group.
struct Member<'tree> {
    syntax: &'tree ast::DatatypeBinding,
    name: TypeName,
    datatype: DatatypeId,
    parameters: Vec<(Name, TypeId)>,
}

/// The large datatypes that have been replicated, by the address of their constructors.
pub(super) type Replicas = JournalMap<*const [ConstructorEntry], Replica>;

pub(super) struct Replica {
    /// Keeps the address from being used again.
    _original: Rc<[ConstructorEntry]>,
    constructors: Rc<[ConstructorEntry]>,
    /// Has the constructors as its values, so that opening it binds them all.
    structure: Structure,
}

impl Elaborator {
    /// Rule 17. Returns the new type names.
    pub(super) fn datatype_declaration(&mut self, datatypes: &ast::Datatypes) -> Vec<TypeName> {
        let type_names = datatypes.bindings.iter().map(|binding| binding.name);
        self.require_distinct(
            "type",
            type_names.chain(datatypes.withtype.iter().map(|binding| binding.name)),
        );
        let constructors = datatypes.bindings.iter().flat_map(|binding| &binding.constructors);
        self.require_distinct("constructor", constructors.map(|constructor| constructor.name));

        let names = self.datatypes(datatypes);
        self.context.generated.extend(&names);
        names
    }

    /// Binds a group of datatypes and their constructors, and returns the new type names.
    /// The abbreviations of `withtype` can see the datatypes and be seen by them.
    pub(super) fn datatypes(&mut self, datatypes: &ast::Datatypes) -> Vec<TypeName> {
        let members: Vec<_> =
            datatypes.bindings.iter().map(|binding| self.begin_datatype(binding)).collect();
        let at_once = if datatypes.is_sequential { 1 } else { usize::MAX };
        datatypes.withtype.chunks(at_once).for_each(|bindings| self.abbreviations(bindings));
        let entries: Vec<_> = members.iter().map(|member| self.constructors(member)).collect();
        self.maximize_equality(&members);
        self.capture_type_variables(&members);
        for (member, constructors) in members.iter().zip(entries) {
            for constructor in constructors.iter() {
                self.declare(constructor.name, Binding::Value(constructor.as_value()));
            }
            let (function, constructors) = (TypeFunction::Name(member.name), Some(constructors));
            let span = member.syntax.name.span;
            let entry = TypeEntry { function, constructors, is_origin: true, span };
            self.define(member.syntax.name, Binding::Type(entry));
        }
        members.iter().map(|member| member.name).collect()
    }

    /// Rules 18 and 72.
    pub(super) fn replication(&mut self, name: Identifier, original: &ast::Path) {
        let Some(mut entry) = self.look_up_type(original.into()) else {
            self.open_error_structure();
            let entry = TypeEntry::abbreviation(TypeFunction::Error, name.span);
            return self.define(name, Binding::Type(entry));
        };
        if let Some(constructors) = &mut entry.constructors {
            *constructors = self.bind_replicated(constructors, entry.function);
        }
        let entry = TypeEntry { is_origin: false, span: name.span, ..entry };
        self.define(name, Binding::Type(entry));
    }

    /// Rule 19. Outside, the types have neither constructors nor equality.
    pub(super) fn abstype(&mut self, datatypes: &ast::Datatypes, body: &[ast::Declaration]) {
        let mark = self.context.scope.mark();
        let names = self.datatype_declaration(datatypes);
        // The abstract types go beneath the concrete ones, which are then hidden as by `local`.
        let concrete = self.context.scope.take(mark);
        for event in &concrete {
            if let Event::Bind(name, Binding::Type(entry)) = event {
                let entry = TypeEntry::abbreviation(entry.function, entry.span);
                self.context.scope.bind(*name, Binding::Type(entry));
            }
        }
        let start = self.context.scope.mark();
        self.context.scope.replay(concrete, &mut self.types);
        let end = self.context.scope.mark();
        self.declarations(body);
        self.context.scope.hide(start, end, &mut self.types);
        for name in names {
            if let Definition::Datatype(datatype) = self.types.name(name).definition {
                self.types.datatype_mut(datatype).is_abstract = true;
            }
            if !self.options.mlton_equality {
                self.types.set_equality(name, Equality::Never);
            }
        }
    }

    /// Binds the constructors of a replica of the datatype `function`, and returns them.
    fn bind_replicated(
        &mut self,
        original: &Rc<[ConstructorEntry]>,
        function: TypeFunction,
    ) -> Rc<[ConstructorEntry]> {
        if original.len() <= WORTH_SHARING {
            let constructors = implemented(original, function, &self.types);
            for constructor in constructors.iter() {
                self.context.scope.bind(constructor.name, Binding::Value(constructor.as_value()));
            }
            return constructors;
        }
        let replica = self.replicas.get_or_insert_with(Rc::as_ptr(original), || {
            self.work.components += original.len();
            let constructors = implemented(original, function, &self.types);
            let mut builder = StructureBuilder::default();
            constructors.iter().for_each(|entry| builder.add_value(entry.name, entry.as_value()));
            Replica { _original: Rc::clone(original), constructors, structure: builder.finish() }
        });
        let (constructors, structure) = (replica.constructors.clone(), replica.structure.clone());
        self.open(structure);
        constructors
    }

    fn begin_datatype<'tree>(&mut self, syntax: &'tree ast::DatatypeBinding) -> Member<'tree> {
        let Identifier { name: spelling, span } = syntax.name;
        let parameters = self.type_parameters(&syntax.parameters);
        let list = self.parameter_list(&parameters);
        let datatype = self.types.new_datatype(spelling, span, list);
        let (equality, definition) = (Equality::IfArgumentsDo, Definition::Datatype(datatype));
        let name = self.types.new_name(spelling, span, parameters.len(), equality, definition);
        let entry = TypeEntry::abbreviation(TypeFunction::Name(name), span);
        self.context.scope.bind(spelling, Binding::Type(entry));
        Member { syntax, name, datatype, parameters }
    }

    /// Rules 29 and 82.
    fn constructors(&mut self, member: &Member<'_>) -> Rc<[ConstructorEntry]> {
        let Member { datatype, .. } = *member;
        let parameters = self.types.datatype(datatype).parameters;
        let arguments = self.types.list(parameters).to_vec();
        let result = self.types.apply(member.name, &arguments);
        let elaborate = |(syntax, index): (&ast::ConstructorBinding, u32)| {
            let Identifier { name, span } = syntax.name;
            self.require_bindable(syntax.name, Status::Constructor);
            let written = syntax.argument.as_ref();
            let argument = self.with_type_variables(&member.parameters, |elaborator| {
                written.map(|ty| elaborator.ty(ty))
            });
            let is_spread = written.is_some_and(|ty| match &ty.kind {
                TypeKind::Tuple(fields) => fields.len() <= WIDEST_SPREAD,
                TypeKind::Record(fields) => fields.len() <= WIDEST_SPREAD,
                _ => false,
            });
            self.types.datatype_mut(datatype).constructors.push(ConstructorInfo {
                name,
                argument,
                is_spread,
            });
            let body = argument.map_or(result, |argument| self.types.function(argument, result));
            let (scheme, constructor) =
                (Scheme { parameters, body }, Constructor { datatype, index });
            ConstructorEntry { name, scheme, value: Value::Constructor(constructor), span }
        };
        member.syntax.constructors.iter().zip(0..).map(elaborate).collect()
    }

    /// Lets as many of the group admit equality as can (Definition, section 4.9). All start out
    /// admitting it, and a loss spreads to those that depend on it.
    fn maximize_equality(&mut self, members: &[Member<'_>]) {
        let mut dependents: HashMap<TypeName, Vec<TypeName>> = HashMap::new();
        let mut losers = Vec::new();
        for member in members {
            let arguments = self.arguments(member);
            let parameters = self.types.datatype(member.datatype).parameters;
            let needs = |body| self.types.names_needed_for_equality(Scheme { parameters, body });
            let needed = arguments.into_iter().map(needs).collect::<Option<Vec<_>>>();
            let mut admits = needed.is_some()
                && (self.options.mlton_equality
                    || self.context.mode.allows_equality(member.syntax.name.span));
            for &name in needed.iter().flatten().flatten() {
                admits &= self.types.name(name).equality != Equality::Never;
                dependents.entry(name).or_default().push(member.name);
            }
            if let Some(needed) = needed
                && self.options.mlton_equality
                && self.context.mode.is_checking()
            {
                self.obstacles.record(member.name, needed.concat());
            }
            if !admits {
                losers.push(member.name);
            }
        }
        while let Some(loser) = losers.pop() {
            self.types.set_equality(loser, Equality::Never);
            self.context.mode.note_no_equality(self.types.name(loser).span);
            losers.extend(dependents.remove(&loser).into_iter().flatten());
        }
    }

    /// Records which type variables of enclosing declarations the group depends on.
    fn capture_type_variables(&mut self, members: &[Member<'_>]) {
        if self.context.type_variables.is_empty() {
            return;
        }
        let arguments: Vec<_> = members.iter().flat_map(|member| self.arguments(member)).collect();
        let mut mentioned = self.types.parameters_in(&arguments, Time::default());
        let mut names = Vec::new();
        self.types.for_each_name(&arguments, |name| names.push(name));
        for name in names {
            if let Definition::Datatype(datatype) = self.types.name(name).definition {
                mentioned.extend(self.types.captured(datatype));
            }
        }
        let mut enclosing = self.context.type_variables.clone();
        enclosing.retain(|(_, variable)| mentioned.contains(variable));
        let enclosing = self.parameter_list(&enclosing);
        members
            .iter()
            .for_each(|member| self.types.datatype_mut(member.datatype).enclosing = enclosing);
    }

    fn arguments(&self, member: &Member<'_>) -> Vec<TypeId> {
        let constructors = &self.types.datatype(member.datatype).constructors;
        constructors.iter().filter_map(|constructor| constructor.argument).collect()
    }
}

/// If a datatype has passed through a signature, its constructors are the specification's. Gives
/// them the values of the datatype that implements it.
fn implemented(
    constructors: &Rc<[ConstructorEntry]>,
    function: TypeFunction,
    types: &Types,
) -> Rc<[ConstructorEntry]> {
    let is_specified = |&datatype: &DatatypeId| !matches!(constructors[0].value, Value::Constructor(own) if own.datatype == datatype);
    let implemented = types.implementation(function).filter(is_specified).and_then(|datatype| {
        let actual = &types.datatype(datatype).constructors;
        let indices: HashMap<_, _> = actual.iter().map(|actual| actual.name).zip(0..).collect();
        let implement = |specified: &ConstructorEntry| {
            let constructor = Constructor { datatype, index: *indices.get(&specified.name)? };
            Some(ConstructorEntry { value: Value::Constructor(constructor), ..*specified })
        };
        constructors.iter().map(implement).collect()
    });
    implemented.unwrap_or_else(|| Rc::clone(constructors))
}
