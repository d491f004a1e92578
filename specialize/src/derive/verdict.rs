//! From what an abstraction's instances pass, to what becomes of it.

use flint_ir::{Constraint, Depth, Kind, Name, Placed, Program, TypeParameter};

use crate::explain::{Use, conjoin};

/// What the instances seen so far pass for one type parameter. Each new instance can only raise
/// it: `Unused` < `Exact` < `Boxed` < `Top`. An unboxed type skips `Boxed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bound {
    /// No instance yet.
    Unused,
    /// Always this type, which is in scope at the definition.
    Exact(Placed, Kind),
    /// Always some type of kind `box`, or a constructor of such.
    Boxed,
    /// Nothing to gain.
    Top,
}

impl Bound {
    /// The bound that one argument sets for an abstraction that is defined at `definition`.
    pub(super) fn of(argument: Placed, kind: Kind, definition: Depth) -> Self {
        match kind {
            _ if argument.depth() <= definition => Self::Exact(argument, kind),
            _ if kind.is_boxed() => Self::Boxed,
            _ => Self::Top,
        }
    }

    /// The least bound that covers both.
    pub(super) fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unused, bound) | (bound, Self::Unused) => bound,
            _ if self == other => self,
            _ if self.is_boxed() && other.is_boxed() => Self::Boxed,
            _ => Self::Top,
        }
    }

    fn is_boxed(self) -> bool {
        match self {
            Self::Unused | Self::Boxed => true,
            Self::Exact(_, kind) => kind.is_boxed(),
            Self::Top => false,
        }
    }
}

/// What becomes of one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// It goes, and this type takes its place.
    Replaced(Placed),
    /// It stays, perhaps with a narrower kind.
    Kept(TypeParameter),
}

impl Fate {
    fn of(parameter: TypeParameter, bound: Bound) -> Self {
        match bound {
            Bound::Exact(ty, _) => Self::Replaced(ty),
            Bound::Boxed => {
                let kind = parameter.constraint.kind.boxed();
                let constraint = Constraint { kind, ..parameter.constraint };
                Self::Kept(TypeParameter { constraint, ..parameter })
            }
            Bound::Unused | Bound::Top => Self::Kept(parameter),
        }
    }

    pub(super) fn kept(&self) -> Option<TypeParameter> {
        match *self {
            Self::Kept(parameter) => Some(parameter),
            Self::Replaced(_) => None,
        }
    }
}

/// What becomes of an abstraction, with the fate of each parameter where any changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// Every parameter goes, and the abstraction with them.
    Full(Vec<Fate>),
    /// Some parameters go.
    Partial(Vec<Fate>),
    /// None goes, but some narrow to `box`.
    Narrow(Vec<Fate>),
    /// Its instances differ in every parameter.
    Unchanged,
    /// It may have instances that we cannot see.
    Escapes,
    /// It has no use at all. Contraction will remove it.
    Dead,
}

impl Verdict {
    /// `bounds` is empty if there is no instance.
    pub(super) fn decide(parameters: &[TypeParameter], bounds: &[Bound], escapes: bool) -> Self {
        if escapes {
            return Self::Escapes;
        }
        if bounds.is_empty() {
            return Self::Dead;
        }
        let fates: Vec<_> = parameters
            .iter()
            .zip(bounds)
            .map(|(&parameter, &bound)| Fate::of(parameter, bound))
            .collect();
        let kept: Vec<_> = fates.iter().filter_map(Fate::kept).collect();
        if kept.is_empty() {
            Self::Full(fates)
        } else if kept.len() < parameters.len() {
            Self::Partial(fates)
        } else if kept != parameters {
            Self::Narrow(fates)
        } else {
            Self::Unchanged
        }
    }

    pub(super) fn fates(&self, parameters: &[TypeParameter]) -> Vec<Fate> {
        match self {
            Self::Full(fates) | Self::Partial(fates) | Self::Narrow(fates) => fates.clone(),
            Self::Unchanged | Self::Escapes | Self::Dead => {
                parameters.iter().copied().map(Fate::Kept).collect()
            }
        }
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Full(_) => "full",
            Self::Partial(_) => "partial",
            Self::Narrow(_) => "narrow",
            Self::Unchanged => "unchanged",
            Self::Escapes => "escapes",
            Self::Dead => "dead",
        }
    }

    pub(super) fn explain(
        &self,
        program: &Program,
        name: Name,
        parameters: &[TypeParameter],
        uses: &[Use],
    ) -> String {
        match self {
            Self::Escapes => return format!("`{name}` stays polymorphic: it escapes"),
            Self::Dead => return format!("`{name}` is never used"),
            _ => {}
        }
        let fates = self.fates(parameters);
        let clauses =
            parameters.iter().zip(fates).enumerate().map(|(position, (parameter, fate))| {
                let variable = parameter.name;
                let seen = Use::summarize(program, uses, position..position + 1);
                match fate {
                    Fate::Replaced(_) => format!("loses `'{variable}`: always used at {seen}"),
                    Fate::Kept(kept) if kept == *parameter => {
                        format!("stays polymorphic in `'{variable}`: used at {seen}")
                    }
                    Fate::Kept(TypeParameter { constraint: Constraint { kind, .. }, .. }) => {
                        format!("narrows `'{variable}` to {kind}: used at {seen}")
                    }
                }
            });
        format!("`{name}` {}", conjoin(clauses, "; ", "; "))
    }
}
