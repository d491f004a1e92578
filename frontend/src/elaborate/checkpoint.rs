//! Takes the elaborator back to where it was before a step, exactly.
//!
//! A checkpoint copies next to nothing: it has a position in each [`Journal`], and the end of the
//! scope if the step is to cut that back. The sources of library files stay, so that their spans
//! stay good, but a library file that an undone step has asked for is elaborated again.

use super::limits::Work;
use super::scope::{Mark, Suffix};
use super::{Elaborator, Step};
use crate::journal::Journal;
use crate::types::Moment;

pub(super) struct Checkpoint {
    types: Moment,
    positions: Vec<usize>,
    scope: Suffix,
    outer_scopes: usize,
    errors: (usize, usize),
    has_given_up: bool,
    has_extensions: bool,
    tracks_uses: bool,
    work: Work,
}

impl Elaborator {
    /// Takes a step that [`Self::roll_back`] can undo.
    pub(crate) fn step_after_checkpoint(&mut self, step: &Step) {
        self.checkpoint(self.untouched_by(step));
        self.step(step);
    }

    /// How many checkpoints there are to go back to.
    pub(crate) fn depth(&self) -> usize {
        self.checkpoints.len()
    }

    /// Goes back through the checkpoints, until only `depth` of them are left.
    pub(crate) fn roll_back(&mut self, depth: usize) {
        while self.depth() > depth
            && let Some(checkpoint) = self.checkpoints.pop()
        {
            let scope = &mut self.context.scope;
            if self.outer_scopes.len() < checkpoint.outer_scopes {
                self.outer_scopes.push(std::mem::take(scope));
            } else if let Some(outer) = self.outer_scopes.drain(checkpoint.outer_scopes..).next() {
                *scope = outer;
            }
            scope.put_back(checkpoint.scope);
            let mut positions = checkpoint.positions.into_iter();
            self.for_each_journal(&mut |journal| {
                journal.rewind(positions.next().expect("the journals are the same"));
            });
            self.types.go_back(checkpoint.types);
            (self.error_count, self.reported_errors) = checkpoint.errors;
            self.has_given_up = checkpoint.has_given_up;
            self.has_extensions = checkpoint.has_extensions;
            self.usage.is_tracking = checkpoint.tracks_uses;
            self.work = checkpoint.work;
            self.whereabouts.take_back_amendments(&mut self.diagnostics, self.checkpoints.len());
        }
    }

    /// What comes after this must leave the scope as it is up to `untouched`.
    pub(super) fn checkpoint(&mut self, untouched: Mark) {
        let mut positions = Vec::new();
        self.for_each_journal(&mut |journal| positions.push(journal.position()));
        self.checkpoints.push(Checkpoint {
            types: self.types.moment(),
            positions,
            scope: self.context.scope.suffix(untouched),
            outer_scopes: self.outer_scopes.len(),
            errors: (self.error_count, self.reported_errors),
            has_given_up: self.has_given_up,
            has_extensions: self.has_extensions,
            tracks_uses: self.usage.is_tracking,
            work: self.work,
        });
    }

    /// Names every field, so that Rust finds this place when one is added.
    fn for_each_journal(&mut self, visit: &mut dyn FnMut(&mut dyn Journal)) {
        #[rustfmt::skip]
        let Self {
            tree, library, context, diagnostics, flaws, excused, bases, marks, replicas,
            match_checks, usage, whereabouts, stand_ins, obstacles, overloads,
            disguised_constructors, restricted, left_open, record,
            // A checkpoint has these itself.
            types: _, outer_scopes: _, error_count: _, reported_errors: _, has_given_up: _,
            has_extensions: _, work: _,
            // These are the same after each step as before it.
            options: _, goal: _, interrupter: _, module_depth: _, siblings: _,
            sources: _, checkpoints: _,
        } = self;
        let journals: [&mut dyn Journal; _] = [
            &mut tree.variables,
            &mut tree.exceptions,
            &mut tree.expressions,
            &mut tree.patterns,
            &mut tree.matches,
            &mut context.output,
            &mut context.generated,
            diagnostics,
            flaws,
            excused,
            bases,
            marks,
            replicas,
            match_checks,
            &mut obstacles.0,
            overloads,
            disguised_constructors,
            restricted,
            left_open,
        ];
        (journals.into_iter())
            .chain(library.journals())
            .chain(usage.journals())
            .chain(whereabouts.journals())
            .chain(stand_ins.journals())
            .chain(record.iter_mut().flat_map(|record| record.journals()))
            .for_each(visit);
    }
}
