//! The questions about a [record](super::record) that need types or environments.
//!
//! To answer one may realise a structure or elaborate a Basis file. That is all undone afterwards,
//! so no question changes the answer to another.

use std::cmp::Reverse;

use flint_ir::{Name, Span};
use hashbrown::HashSet;

use super::binding::Binding;
use super::description::{LINE_LIMIT, Style, Writer};
use super::environment::{Namespace, Status, StructureEntry, ValueEntry};
use super::record::{Meaning, Occurrence};
use super::scope::{Event, Layer, Snapshot};
use super::vocabulary::Candidate;
use super::{Context, Elaborator};
use crate::service::{Completion, NameKind, Role, covers};
use crate::syntax::ast::{Identifier, Label};
use crate::types::{Printer, TypeId, TypeList, View};

/// How many completions are given with their types, which are slow to put into words.
const DETAIL_LIMIT: usize = 200;

pub(super) const NAMESPACES: [Namespace; 5] = [
    Namespace::Value,
    Namespace::Type,
    Namespace::Structure,
    Namespace::Signature,
    Namespace::Functor,
];

impl Elaborator {
    /// What `occurrence` names, unless it is unbound. A parameter is a variable like any other.
    pub(crate) fn kind(&self, occurrence: &Occurrence) -> Option<NameKind> {
        Some(match &occurrence.meaning {
            Meaning::Bound(binding) | Meaning::Parameter(binding) => self.kind_of(binding),
            &Meaning::Listed(namespace) => kind_in(namespace),
            Meaning::Label => NameKind::Field,
            Meaning::TypeVariable => NameKind::TypeVariable,
            Meaning::Unbound => return None,
        })
    }

    /// What `occurrence` names, as a specification, and its type here if that is a different one.
    pub(crate) fn describe(&mut self, occurrence: &Occurrence) -> Option<(String, Option<String>)> {
        // Where a structure is declared, its types have no paths through later ones.
        let declared = match occurrence.binding() {
            Some(Binding::Structure(entry)) => {
                self.record().occurrences.iter().find(|it| it.span == entry.span)
            }
            _ => None,
        };
        let surroundings = |span| self.generalisers(span).around(span);
        let here = surroundings(occurrence.span);
        let there = occurrence.binding().map_or(Vec::new(), |it| surroundings(it.span()));
        self.inquire(&declared.unwrap_or(occurrence).scope.clone(), |elaborator| {
            let (name, candidates) = (occurrence.name, &mut None);
            let mut show = |ty, around: &[TypeId]| {
                elaborator.printer_within(around, ty, candidates).in_full().show(ty)
            };
            let instance = occurrence.instance.map(|ty| show(ty, &here));
            let Some(binding) = occurrence.binding() else {
                return instance.map(|ty| (format!("{name} : {ty}"), None));
            };
            let general = occurrence.general_type().map(|ty| show(ty, &there));
            let mut writer = Writer::new(elaborator, Style::Brief);
            writer.surroundings = there;
            let lines = writer.describe(name, binding);
            Some((lines.join("\n"), instance.filter(|it| Some(it) != general.as_ref())))
        })
    }

    /// The general type of each occurrence that defines a value. They are all in one file.
    pub(crate) fn general_types(&mut self, occurrences: &[Occurrence]) -> Vec<Option<String>> {
        let Some(first) = occurrences.first() else { return Vec::new() };
        let (generalisers, mut all) = (self.generalisers(first.span), Vec::new());
        for run in
            occurrences.chunk_by(|one, next| one.scope.for_types().is(next.scope.for_types()))
        {
            self.inquire(run[0].scope.for_types(), |elaborator| {
                let candidates = &mut None;
                all.extend(run.iter().map(|occurrence| {
                    let (ty, around) =
                        (occurrence.general_type()?, generalisers.around(occurrence.span));
                    Some(elaborator.printer_within(&around, ty, candidates).show(ty))
                }));
            });
        }
        all
    }

    /// What can follow `qualifiers` at the start of `place`. Those that start with `prefix` have types.
    pub(crate) fn completions(
        &mut self,
        place: Span,
        qualifiers: &[Name],
        prefix: &str,
    ) -> Vec<Completion> {
        self.inquire(&self.scope_at(place), |elaborator| {
            let mut found = match qualifiers {
                [] => elaborator.all_in_scope(prefix),
                [first, rest @ ..] => elaborator.members(*first, rest).unwrap_or_default(),
            };
            found.sort_by_key(|&(name, namespace, _)| (name, namespace as u8));
            let (candidates, mut details) = (&mut None, 0..DETAIL_LIMIT);
            let completion = |(name, namespace, binding): (Name, _, Option<Binding>)| {
                let kind = binding.as_ref().map_or(kind_in(namespace), |it| elaborator.kind_of(it));
                let ty = match binding {
                    Some(Binding::Value(entry)) if name.as_str().starts_with(prefix) => {
                        let ty = details.next().map(|_| entry.scheme.body);
                        ty.map(|ty| elaborator.printer_among(&[ty], candidates).show(ty))
                    }
                    _ => None,
                };
                Completion { name: name.to_string(), kind, ty }
            };
            found.into_iter().map(completion).collect()
        })
    }

    /// The fields of the innermost selector or record around `place`, as far as its type is known.
    pub(crate) fn fields(&mut self, place: Span) -> Vec<Completion> {
        let around = |(span, _): &&(Span, _)| span.start < place.start && place.start <= span.end;
        let labelled: Vec<_> = self.record().labelled.iter().filter(around).copied().collect();
        let innermost = labelled.iter().map(|(span, _)| span.start).max();
        let records = labelled.iter().filter(|(span, _)| Some(span.start) == innermost);
        let Some((labels, types)) = records.rev().find_map(|&(_, ty)| self.types.as_record(ty))
        else {
            return Vec::new();
        };
        let fields: Vec<(Label, TypeId)> =
            labels.iter().copied().zip(types.iter().copied()).collect();
        self.inquire(&self.scope_at(place), |elaborator| {
            let candidates = &mut None;
            let completion = |(label, ty): (Label, _)| {
                let ty = Some(elaborator.printer_among(&[ty], candidates).show(ty));
                Completion { name: label.to_string(), kind: NameKind::Field, ty }
            };
            fields.into_iter().map(completion).collect()
        })
    }

    /// The specifications of what the file at `span` leaves in scope, if it has been elaborated.
    pub(crate) fn signatures(&mut self, span: Span) -> Option<String> {
        let [before, after] = self.record().files.iter().find(|file| file.0 == span)?.1.clone();
        Some(self.inquire(&after, |elaborator| {
            let mut bindings = in_force(after.since(&before), elaborator);
            let mut writer = Writer::new(elaborator, Style::Full);
            bindings.retain(
                |(_, it)| !matches!(it, Binding::Value(it) if it.status == Status::Constructor),
            );
            let lines = bindings.iter().flat_map(|(name, binding)| writer.describe(*name, binding));
            lines.map(|line| line + "\n").collect()
        }))
    }

    /// All that is in scope after the latest step, apart from the libraries that are built in, as
    /// `-show-basis` has it: each entry's lines, and where it is declared.
    pub(crate) fn basis(&mut self) -> Vec<(Vec<String>, Span)> {
        let scope = self.context.scope.snapshot();
        self.inquire(&scope, |elaborator| {
            let mut bindings = in_force(scope.since(&Snapshot::default()), elaborator);
            let (mut writer, mut entries) = (Writer::new(elaborator, Style::Mlton), Vec::new());
            bindings.retain(|(_, binding)| binding.namespace() != Namespace::Fixity);
            sort_as_mlton(&mut bindings);
            for outermost in bindings {
                let (mut pending, mut written) = (vec![(outermost, Span::NONE)], 0);
                while written < LINE_LIMIT
                    && let Some(((name, binding), implementation)) = pending.pop()
                {
                    let lines = writer.describe(name, &binding);
                    written += lines.len();
                    entries.push((lines, implementation.or(binding.span())));
                    let Binding::Structure(StructureEntry { structure, .. }) = binding else {
                        continue;
                    };
                    let mut components = writer.elaborator.components(&structure);
                    sort_as_mlton(&mut components);
                    pending.extend(components.into_iter().rev().map(|(own, binding)| {
                        let implementation = structure.implementation_of(binding.namespace(), own);
                        ((own.within(Some(name)), binding), implementation.unwrap_or(Span::NONE))
                    }));
                }
            }
            entries
        })
    }

    /// A printer for `ty` that calls type variables what they are called in the `surroundings`.
    pub(super) fn printer_within(
        &mut self,
        surroundings: &[TypeId],
        ty: TypeId,
        candidates: &mut Option<Vec<Candidate>>,
    ) -> Printer<'_> {
        let mut printer = self.printer_among(&[surroundings, &[ty]].concat(), candidates);
        surroundings.iter().for_each(|&outer| _ = printer.show(outer));
        printer
    }

    /// Those of the file that has `place`.
    fn generalisers(&self, place: Span) -> Generalisers {
        let Some(file) = self.sources.file(place) else { return Generalisers(Vec::new()) };
        let (file, record) = (file.span(0..file.text().len()), self.record());
        let mut phrases: Vec<_> = record.phrases.iter().filter(|&&it| covers(file, it)).collect();
        phrases.sort_by_key(|phrase| (phrase.start, Reverse(phrase.end)));
        let generaliser = |occurrence: &Occurrence| {
            let Binding::Value(ValueEntry { scheme, status, .. }) = occurrence.binding()? else {
                return None;
            };
            if *status != Status::Variable || scheme.parameters == TypeList::EMPTY {
                return None;
            }
            let name = occurrence.span;
            let begun = &phrases[..phrases.partition_point(|it| it.start <= name.start)];
            let declaration = begun.iter().rfind(|it| covers(***it, name))?;
            Some((Span::new(name.end, declaration.end), scheme.body))
        };
        let defined = record
            .occurrences
            .iter()
            .filter(|it| it.role == Role::Definition && covers(file, it.span));
        let mut all: Vec<_> = defined.filter_map(generaliser).collect();
        all.sort_by_key(|(rest, _)| rest.start);
        Generalisers(all)
    }

    fn inquire<T>(&mut self, scope: &Snapshot, ask: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.depth();
        self.checkpoint(self.context.scope.mark());
        self.work.environments = Default::default();
        self.work.environments.resume();
        let inner = Context { scope: scope.scope(&mut self.types), ..Context::default() };
        let outer = (std::mem::replace(&mut self.context, inner), self.record.take());
        let answer = ask(self);
        (self.context, self.record) = outer;
        self.roll_back(depth);
        answer
    }

    /// A name that starts at `place` knows its scope. Elsewhere it is the latest that has begun.
    fn scope_at(&self, place: Span) -> Snapshot {
        let record = self.record();
        let Some(file) = self.sources.file(place) else { return Snapshot::default() };
        let is_here = |it: &&Occurrence| it.span.start == place.start && !it.is_label();
        let before = file.text()[..file.range(place).start].iter().rev();
        let offset = place.start - before.take_while(|&byte| b" \t".contains(byte)).count() as u32;
        let has_begun = |(start, _): &&(u32, _)| (file.span(0..0).start..=offset).contains(start);
        let latest = || Some(&record.scopes.iter().filter(has_begun).max_by_key(|it| it.0)?.1);
        let exact = record.occurrences.iter().find(is_here).map(|it| &it.scope);
        exact.or_else(latest).cloned().unwrap_or_default()
    }

    /// A Basis file is elaborated only for a value that may be the one being written.
    fn all_in_scope(&mut self, prefix: &str) -> Vec<(Name, Namespace, Option<Binding>)> {
        let mut all = Vec::new();
        for namespace in NAMESPACES {
            for name in self.names_in_scope(namespace).into_iter().collect::<HashSet<_>>() {
                let is_likely = !prefix.is_empty() && name.as_str().starts_with(prefix);
                let binding = match namespace {
                    Namespace::Value if is_likely => {
                        self.find(namespace, Identifier { name, span: Span::NONE })
                    }
                    Namespace::Value => self.peek(namespace, name),
                    _ => None,
                };
                all.push((name, namespace, binding));
            }
        }
        all
    }

    pub(super) fn members(
        &mut self,
        first: Name,
        rest: &[Name],
    ) -> Option<Vec<(Name, Namespace, Option<Binding>)>> {
        let root = self.find(Namespace::Structure, Identifier { name: first, span: Span::NONE });
        let Binding::Structure(root) = root? else { return None };
        let structure =
            rest.iter().try_fold(&root.structure, |it, &name| it.find_substructure(name))?;
        let components = self.components(structure).into_iter();
        Some(components.map(|(name, binding)| (name, binding.namespace(), Some(binding))).collect())
    }

    fn kind_of(&self, binding: &Binding) -> NameKind {
        let Binding::Value(entry) = binding else { return kind_in(binding.namespace()) };
        match (entry.status, self.types.view(entry.scheme.body)) {
            (Status::Constructor, _) => NameKind::Constructor,
            (Status::Exception, _) => NameKind::Exception,
            (Status::Variable, View::Function(..)) => NameKind::Function,
            (Status::Variable, _) => NameKind::Variable,
        }
    }
}

/// The polymorphic variables of a file: the rest of the declaration after each name, and its type.
struct Generalisers(Vec<(Span, TypeId)>);

impl Generalisers {
    /// The types whose variables may occur at `place`, outermost first.
    fn around(&self, place: Span) -> Vec<TypeId> {
        self.0.iter().filter(|(rest, _)| covers(*rest, place)).map(|&(_, ty)| ty).collect()
    }
}

impl Occurrence {
    fn general_type(&self) -> Option<TypeId> {
        match self.binding()? {
            Binding::Value(entry) => Some(entry.scheme.body),
            _ => None,
        }
    }
}

fn kind_in(namespace: Namespace) -> NameKind {
    match namespace {
        Namespace::Value | Namespace::Fixity => NameKind::Function,
        Namespace::Type => NameKind::Type,
        Namespace::Structure => NameKind::Structure,
        Namespace::Signature => NameKind::Signature,
        Namespace::Functor => NameKind::Functor,
        Namespace::Basis => NameKind::Basis,
    }
}

/// The bindings that `events`, which are latest first, leave in force. They are earliest first.
pub(super) fn in_force<'a>(
    events: impl Iterator<Item = &'a Event>,
    elaborator: &mut Elaborator,
) -> Vec<(Name, Binding)> {
    let mut all = Vec::new();
    for event in events {
        let start = all.len();
        match event {
            Event::Bind(name, binding) => all.push((*name, binding.clone())),
            Event::Open(Layer::Structure(opened)) => all.extend(elaborator.components(opened)),
            Event::Open(Layer::Exports(exports)) => {
                all.extend(exports.iter().map(|(name, binding)| (name, binding.clone())));
            }
            Event::Open(Layer::Library(_)) => {}
        }
        all[start..].reverse();
    }
    let mut seen = HashSet::new();
    all.retain(|(name, binding)| seen.insert((binding.namespace(), *name)));
    all.reverse();
    all
}

fn sort_as_mlton(bindings: &mut [(Name, Binding)]) {
    use Namespace::*;
    let order = [Type, Value, Signature, Structure, Functor, Basis];
    bindings.sort_by_key(|(name, it)| (order.iter().position(|&own| own == it.namespace()), *name));
}
