//! Explains an unbound name that the program does declare: too late, or out of sight.

use flint_ir::{Diagnostic, Name, Span};
use hashbrown::HashMap;

use super::Elaborator;
use super::binding::Binding;
use super::environment::Namespace;
use super::exports::Exports;
use super::scope::{Event, Layer, Mark};

#[derive(Default)]
pub(super) struct Whereabouts {
    /// Top-level modules, and whatever a `local` has hidden.
    declared: HashMap<(Namespace, Name), Span>,
    /// The imports that a `local` has hidden. They are searched only when there is an error.
    hidden: Vec<Exports>,
    /// The diagnostics about each unbound name, by position, that a later declaration may explain.
    unexplained: HashMap<(Namespace, Name), Vec<usize>>,
}

impl Whereabouts {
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

impl Elaborator<'_> {
    /// Notes that what was bound from `start` to `end` is about to be hidden.
    pub(super) fn note_hidden(&mut self, start: Mark, end: Mark) {
        if !self.wants_warnings() {
            return;
        }
        for event in self.context.scope.events_between(start, end) {
            match event {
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
        let Some(errors) = self.whereabouts.unexplained.get_mut(&(namespace, name)) else { return };
        errors.retain(|&position| {
            let error = &mut self.diagnostics[position];
            if error.span.start < self.context.scope_start {
                return true;
            }
            let [here, there] =
                [error.span, span].map(|span| self.sources.file(span).map(|file| file.path()));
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
            error.labels.push((span, caption.into()));
            error.help = Some(help);
            false
        });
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
                if !self.has_given_up {
                    self.whereabouts.unexplained.entry(key).or_default().push(position);
                }
            }
        }
    }
}
