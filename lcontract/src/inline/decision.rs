//! Whether to inline one call, and why.

use flint_ir::{Inlining, PassOption, Program, Variable};

use super::cost::{CEILING, Summary};

/// A body that costs this much more than the call is always worth a copy: the call's own price
/// includes saving every live register, which the cost of a call does not show.
pub(super) const SMALL: PassOption<u8> =
    PassOption::new("small", "14", "copy any body that costs at most this much more than its call");

/// A dearer body is copied if all its copies together add no more than this.
const FEW_COPIES: usize = 240;

/// The dearest body that is copied for the sake of a known function among the arguments, which
/// then turns indirect calls into direct ones or into straight code.
const HIGHER_ORDER: usize = 300;

/// Copies nest no deeper than this. Each level can multiply the code.
const DEEPEST_COPY: u32 = 8;

pub(super) struct Callee {
    pub(super) summary: Summary,
    /// How often it is mentioned, if that is known.
    pub(super) uses: Option<u32>,
    pub(super) inlining: Inlining,
}

/// What matters about the place of a call.
pub(super) struct Site {
    pub(super) arguments: usize,
    /// Whether a parameter that the callee applies gets a function whose definition is known.
    pub(super) passes_known_function: bool,
    /// Whether the call is top-level code.
    pub(super) runs_once: bool,
    pub(super) copies_open: u32,
    pub(super) allowance: usize,
    /// The value of [`SMALL`].
    pub(super) small: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decision {
    Marked,
    Small { cost: usize, budget: usize },
    FewCopies { cost: usize, uses: u32 },
    KnownFunction { cost: usize },

    Forbidden,
    Recursive,
    UsedOnce,
    TooLarge { cost: usize, budget: usize },
    TooDeep,
    AllowanceSpent,
}

impl Decision {
    pub(super) fn decide(callee: &Callee, site: &Site) -> Self {
        const {
            assert!(
                HIGHER_ORDER <= CEILING && FEW_COPIES <= CEILING && (u8::MAX as usize) < CEILING
            )
        };
        let cost = callee.summary.cost;
        let call = 2 + site.arguments;
        // Top-level code gains only from what a copy lets later passes see.
        let budget = if site.runs_once { call + site.small / 2 } else { call + site.small };
        let adds_little =
            |uses: u32| (uses as usize).saturating_sub(1) * (cost - call) <= FEW_COPIES;
        match callee.uses {
            _ if callee.inlining == Inlining::Never => Self::Forbidden,
            _ if callee.summary.is_recursive => Self::Recursive,
            _ if site.copies_open >= DEEPEST_COPY => Self::TooDeep,
            _ if cost <= call => Self::Small { cost, budget },
            _ if cost > site.allowance => Self::AllowanceSpent,
            _ if callee.inlining == Inlining::Always => Self::Marked,
            _ if cost <= budget => Self::Small { cost, budget },
            Some(1) if site.copies_open == 0 => Self::UsedOnce,
            _ if site.passes_known_function && cost <= HIGHER_ORDER => Self::KnownFunction { cost },
            _ if site.passes_known_function => Self::TooLarge { cost, budget: HIGHER_ORDER },
            Some(uses @ 2..) if site.copies_open == 0 && !site.runs_once && adds_little(uses) => {
                Self::FewCopies { cost, uses }
            }
            _ => Self::TooLarge { cost, budget },
        }
    }

    pub(super) fn inlines(self) -> bool {
        matches!(
            self,
            Self::Marked | Self::Small { .. } | Self::FewCopies { .. } | Self::KnownFunction { .. }
        )
    }

    pub(super) fn explain(self, program: &Program, function: Variable) -> String {
        let reason = match self {
            Self::Marked => "it is marked `inline`".to_owned(),
            Self::Small { cost, budget } => {
                format!("it costs {cost}, within the budget of {budget}")
            }
            Self::FewCopies { cost, uses } => format!("it costs {cost} and has only {uses} uses"),
            Self::KnownFunction { cost } => format!("it gets a known function, and costs {cost}"),
            Self::Forbidden => "it is marked `noinline`".to_owned(),
            Self::Recursive => "it is recursive".to_owned(),
            Self::UsedOnce => "no other use is left, so contraction will move it here".to_owned(),
            Self::TooLarge { cost, budget } => {
                format!("it costs {cost}, over the budget of {budget}")
            }
            Self::TooDeep => format!("the call is already inside {DEEPEST_COPY} copies"),
            Self::AllowanceSpent => "the program has grown as much as one run allows".to_owned(),
        };
        // Names repeat, those of anonymous functions above all.
        let (name, span) = (program[function].qualified_name(), program[function].span);
        let place = program.sources.locate(span).filter(|_| !program.sources.is_library(span));
        let place = place.map(|at| format!(" (line {})", at.line)).unwrap_or_default();
        format!("`{name}`{place} is {}inlined: {reason}", if self.inlines() { "" } else { "not " })
    }
}
