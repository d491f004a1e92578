//! The limits on how far a program may grow while it is elaborated.
//!
//! Functors, signatures and polymorphism can each double a program with every line. So each kind of
//! growth is counted, and its limit is low enough to be reached in seconds and within 2 GB.

use flint_ir::Span;

use super::Elaborator;
use super::environment::Structure;
use super::footprint::Share;
use crate::service::Interrupter;
use crate::syntax::NESTING_LIMIT;
use crate::types;

/// The most expressions and type names that a program may have once its functors are expanded.
const SIZE_LIMIT: usize = 12_000_000;

/// The most tokens that may be elaborated again. The dearest, the parameters of a curried function,
/// would exhaust 2 GB of address space at twice this.
const REPETITION_LIMIT: usize = 4_000_000;

/// The most structures that may be made or compared.
const STRUCTURE_LIMIT: usize = 10_000_000;

/// The most components of structures that may be copied or compared.
const COMPONENT_LIMIT: usize = 20_000_000;

/// The most memory that the environments of structures and signatures may take at one time.
const ENVIRONMENT_LIMIT_MEGABYTES: usize = 640;

/// A record keeps every environment that was ever bound, where a build frees most of them.
const RECORD_ALLOWANCE: usize = 4;

/// The tallest that a structure may be. Walking one recurses on its height, as does dropping it.
const HEIGHT_LIMIT: u32 = NESTING_LIMIT;

/// The work so far that the length of the source does not bound.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    /// Of the functor bodies that were expanded, and the source files that were named again.
    pub repeated_tokens: usize,
    pub structures: usize,
    pub components: usize,
    pub environments: Share,
}

impl Elaborator {
    /// Whether to go on. If a limit has been passed, blames the declaration at `span`.
    pub(super) fn is_within_limits(&mut self, span: Span) -> bool {
        self.work.components += self.context.scope.take_copy_count();
        self.has_given_up |= self.interrupter.as_ref().is_some_and(Interrupter::is_raised);
        let allowance = if self.record.is_some() { RECORD_ALLOWANCE } else { 1 };
        let megabytes = ENVIRONMENT_LIMIT_MEGABYTES * allowance;
        let excess = if self.has_given_up {
            return false;
        } else if self.types.is_too_deep() {
            format!("a type here is nested more than {} levels deep", types::DEPTH_LIMIT)
        } else if self.types.has_too_many_parameters() {
            format!("a declaration here has more than {} type variables", types::PARAMETER_LIMIT)
        } else if self.types.is_exhausted() {
            format!("the program's types have grown to more than {} nodes", types::NODE_LIMIT)
        } else if self.tree.expressions.len() + self.types.name_count() > SIZE_LIMIT {
            format!("the program has grown to more than {SIZE_LIMIT} expressions and type names")
        } else if self.work.repeated_tokens > REPETITION_LIMIT {
            format!(
                "functor applications and repeated files add more than {REPETITION_LIMIT} tokens"
            )
        } else if self.work.structures > STRUCTURE_LIMIT {
            format!("the program has grown to more than {STRUCTURE_LIMIT} structures")
        } else if self.work.components > COMPONENT_LIMIT {
            format!("more than {COMPONENT_LIMIT} components of structures are copied or matched")
        } else if self.work.environments.bytes() >> 20 > megabytes {
            format!("the program's structures take more than {megabytes} MB")
        } else {
            return true;
        };
        self.give_up(span, format!("{excess}, the limit"));
        false
    }

    /// `structure`, which has just been built at `span`, unless it passes a limit.
    pub(super) fn admit(&mut self, structure: Structure, span: Span) -> Structure {
        if structure.height() > HEIGHT_LIMIT {
            let message =
                format!("structures are nested more than {HEIGHT_LIMIT} levels deep, the limit");
            self.give_up(span, message);
        }
        if self.is_within_limits(span) { structure } else { Structure::error() }
    }
}
