//! The ML Basis annotations that bear on elaboration.

use crate::syntax::ast::{Annotation, Report, ResolveScope};

/// The annotations in force. The defaults are MLton's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Annotations {
    pub allow_ffi: bool,
    pub allow_overload: bool,
    pub allow_prim: bool,
    pub dead_code: bool,
    pub resolve_scope: ResolveScope,
    pub rebound_constructors: Report,
    pub warn_unused: bool,
    pub sequence_non_unit: Report,
    pub matches: MatchReports,
    pub bindings: MatchReports,
    pub handlers: MatchReports,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct MatchReports {
    pub nonexhaustive: Report,
    pub redundant: Report,
    pub ignore_missing_exceptions: bool,
}

impl Default for Annotations {
    fn default() -> Self {
        let warn = MatchReports {
            nonexhaustive: Report::Warn,
            redundant: Report::Warn,
            ignore_missing_exceptions: false,
        };
        Self {
            allow_ffi: false,
            allow_overload: false,
            allow_prim: false,
            dead_code: false,
            resolve_scope: ResolveScope::Strdec,
            rebound_constructors: Report::Warn,
            warn_unused: false,
            sequence_non_unit: Report::Ignore,
            matches: warn,
            bindings: warn,
            handlers: MatchReports {
                nonexhaustive: Report::Ignore,
                ignore_missing_exceptions: true,
                ..warn
            },
        }
    }
}

impl Annotations {
    pub(super) fn with(mut self, annotations: &[Annotation]) -> Self {
        for &annotation in annotations {
            match annotation {
                Annotation::AllowFfi(allow) => self.allow_ffi = allow,
                Annotation::AllowOverload(allow) => self.allow_overload = allow,
                Annotation::AllowPrim(allow) => self.allow_prim = allow,
                Annotation::DeadCode(is_on) => self.dead_code = is_on,
                Annotation::ResolveScope(scope) => self.resolve_scope = scope,
                Annotation::ValrecConstr(report) => self.rebound_constructors = report,
                Annotation::WarnUnused(warn) => self.warn_unused = warn,
                Annotation::SequenceNonUnit(report) => self.sequence_non_unit = report,
                Annotation::NonexhaustiveMatch(report) => self.matches.nonexhaustive = report,
                Annotation::NonexhaustiveBind(report) => self.bindings.nonexhaustive = report,
                Annotation::NonexhaustiveRaise(report) => self.handlers.nonexhaustive = report,
                Annotation::RedundantMatch(report) => self.matches.redundant = report,
                Annotation::RedundantBind(report) => self.bindings.redundant = report,
                Annotation::RedundantRaise(report) => self.handlers.redundant = report,
                Annotation::IgnoreNonexhaustiveExnMatch(ignore) => {
                    self.matches.ignore_missing_exceptions = ignore
                }
                Annotation::IgnoreNonexhaustiveExnBind(ignore) => {
                    self.bindings.ignore_missing_exceptions = ignore
                }
                Annotation::IgnoreNonexhaustiveExnRaise(ignore) => {
                    self.handlers.ignore_missing_exceptions = ignore
                }
                // This acts once, on what the declarations export.
                Annotation::ForceUsed => {}
            }
        }
        self
    }
}
