//! Explains an unbound name that the program does declare: too late, or out of sight.

use flint_ir::{Diagnostic, Name, Span};

use super::Elaborator;
use super::binding::Binding;
use super::environment::Namespace;
use super::exports::Exports;
use super::scope::{Event, Layer, Mark};
use crate::journal::{Journal, JournalMap};

#[derive(Default)]
pub(super) struct Whereabouts {
    /// Top-level modules, and whatever a `local` has hidden.
    declared: JournalMap<(Namespace, Name), Span>,
    /// The imports that a `local` has hidden. They are searched only when there is an error.
    hidden: Vec<Exports>,
    /// The diagnostics about each unbound name, by position, that a later declaration may explain.
    unexplained: JournalMap<(Namespace, Name), Vec<usize>>,
    /// Each diagnostic that has been amended: after how many checkpoints, where, and from what.
    amended: Vec<(usize, usize, Diagnostic)>,
}

impl Whereabouts {
    pub(super) fn journals(&mut self) -> [&mut dyn Journal; 3] {
        [&mut self.declared, &mut self.hidden, &mut self.unexplained]
    }

    /// For when the diagnostics have been taken away.
    pub(super) fn forget_errors(&mut self) {
        self.amended.clear();
    }

    /// Undoes the amendments that were made after more than `depth` checkpoints.
    pub(super) fn take_back_amendments(&mut self, diagnostics: &mut [Diagnostic], depth: usize) {
        while let Some((_, position, original)) = self.amended.pop_if(|entry| entry.0 > depth) {
            if let Some(diagnostic) = diagnostics.get_mut(position) {
                *diagnostic = original;
            }
        }
    }

    fn declaration(&self, (namespace, name): (Namespace, Name)) -> Option<Span> {
        self.declared.get(&(namespace, name)).copied().or_else(|| {
            self.hidden
                .iter()
                .rev()
                .find_map(|exports| exports.get(namespace, name))
                .map(Binding::span)
        })
    }
}

impl Elaborator {
    /// Notes that what was bound from `start` to `end` is about to be hidden.
    pub(super) fn note_hidden(&mut self, start: Mark, end: Mark) {
        if !self.wants_warnings() {
            return;
        }
        for event in self.context.scope.events_between(start, end) {
            match event {
                Event::Bind(_, Binding::Basis(..) | Binding::Fixity(..)) => {}
                Event::Bind(name, binding) => {
                    self.whereabouts.declared.insert((binding.namespace(), *name), binding.span());
                }
                Event::Open(Layer::Exports(exports)) => {
                    self.whereabouts.hidden.push(exports.clone())
                }
                Event::Open(Layer::Structure(_) | Layer::Library(_)) => {}
            }
        }
    }

    /// Notes a declaration, and amends the errors about uses of it that came too early.
    pub(super) fn note_declared(&mut self, name: Name, binding: &Binding) {
        if !self.wants_warnings() {
            return;
        }
        let (namespace, span) = (binding.namespace(), binding.span());
        let is_module = !matches!(namespace, Namespace::Value | Namespace::Type);
        if is_module && self.context.scope_start == 0 {
            self.whereabouts.declared.insert((namespace, name), span);
        }
        if self.whereabouts.unexplained.is_empty() {
            return;
        }
        let key = (namespace, name);
        let Some(mut errors) = self.whereabouts.unexplained.get(&key).cloned() else { return };
        errors.retain(|&position| {
            let error = &mut self.diagnostics[position];
            let [here, there] =
                [error.span, span].map(|span| self.sources.file(span).map(|file| file.path()));
            let start = self.context.scope_start;
            if start > 0 && (here != there || error.span.start < start) {
                return true;
            }
            let (caption, help) = match (here, there, namespace) {
                (Some(here), Some(there), _) if here != there => {
                    ("declared here, in a later file", format!("put `{there}` before `{here}`"))
                }
                (.., Namespace::Value) if span.start < error.span.start => (
                    "not in scope in its own declaration",
                    "declare a recursive function with `fun` or `val rec`".into(),
                ),
                _ if span.start < error.span.start => return false,
                _ if is_module => ("declared here, later", "move its declaration up".into()),
                _ => (
                    "declared here, later",
                    "move its declaration up or, if each needs the other, join them with `and`"
                        .into(),
                ),
            };
            self.whereabouts.amended.push((self.checkpoints.len(), position, error.clone()));
            error.labels.push((span, caption.into()));
            (error.help, error.fix) = (Some(help), None);
            false
        });
        self.whereabouts.unexplained.insert(key, errors);
    }

    /// Reports an unbound name, and says where it is declared if that is known now or later.
    pub(super) fn report_with_whereabouts(&mut self, error: Diagnostic, key: (Namespace, Name)) {
        let position = self.diagnostics.len();
        match self.whereabouts.declaration(key) {
            Some(span) if span != Span::NONE && !self.sources.is_library(span) => {
                let help = "a `local` hides it, or the ML Basis or CM file does not import it";
                self.report(
                    error.with_label(span, "declared here, but not in scope").with_help(help),
                );
            }
            _ => {
                self.report(error);
                if !self.has_given_up && position < self.diagnostics.len() {
                    let earlier = self.whereabouts.unexplained.get(&key).into_iter().flatten();
                    let errors = earlier.copied().chain([position]).collect();
                    self.whereabouts.unexplained.insert(key, errors);
                }
            }
        }
    }
}
