//! Puts a fast loop, with vectors if it can, in front of a checked one.
//!
//! ```text
//! before                                 after
//!     jump k1(0)                             count = min(n, length)
//! k1(i): if i < n then k2 else k5            if count < 4 or no vectors then jump k1(0)
//! k2: if i <u length then k3 else fail   k6(t): v = load [a + t * 8 + 8]
//! k3: x = load [a + i * 8 + 8]               store [a + t * 8 + 8], vector.mul(v, v)
//!     store [a + i * 8 + 8], mul(x, x)       if t + 8 <= count then k6(t + 4) else k1(t + 4)
//!     jump k1(i + 1)                     k1(i): ..as before..
//! ```
//!
//! The fast loop runs only iterations that would go all the way round, and the old loop does the
//! rest: the last few, and the one that leaves or raises. So it needs no exits of its own, and an
//! exception comes at the same iteration, after the same stores.
//!
//! 1. [`body`] runs one iteration symbolically, which gives [`terms`] for what it stores, what it
//!    passes on and when it leaves.
//! 2. [`plan`] finds the induction variables. A test that is invariant, or [`affine`] in the number of
//!    the iteration, becomes a requirement on the count. So does what keeps loads and stores apart.
//! 3. [`vectors`] writes the new body if every term has a vector form. A test on data is made in all
//!    lanes before any store, and if one fails, the old loop takes over from the first. Otherwise
//!    [`scalars`] copies the body without its settled tests, if that saves enough.
//! 4. [`guard`] writes the tests that come first.
//!
//! If an innermost loop cannot have vectors, the [loop around it](body::Inner) may. A way round that
//! makes a call counts as a way out.
//!
//! This is the one pass that runs loads early. [`body`] says when that is safe.

mod affine;
mod body;
mod draft;
mod extent;
mod fast;
mod guard;
mod plan;
mod scalars;
mod separation;
mod terms;
mod vectors;

use std::fmt;

use flint_ir::{Diagnostic, Pass, Primitive, Report, Sources, Span};

use self::draft::{build, build_vectors};
pub(super) use self::extent::uses_elements;
use self::extent::{around, uses_element, without_calls};
use super::fold::{Definitions, Folder};
use super::peel::innermost_loops;
use super::simplify::shrink;
use super::{Surroundings, each_function};
use crate::{
    Continuation, ContinuationId, Dominators, Function, Loops, Predecessors, Program, Table,
    Transfer, Variable,
};

/// The most statements and transfers in a loop that is looked at. A nine-point stencil with all
/// its checks has about 130.
const LARGEST: usize = 250;

/// Vectorises innermost loops, or tests once for what they check on every iteration.
#[derive(Clone, Copy, Debug)]
pub struct FastLoops;

impl Pass<Program> for FastLoops {
    fn name(&self) -> &'static str {
        "loops"
    }

    fn description(&self) -> &'static str {
        "vectorise loops, or test once before them for what they check each time round"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let (sources, is_shared) = (std::mem::take(&mut program.sources), program.forks());
        let outcome =
            each_function(self.name(), program, report, |function, surroundings, report| {
                improve(function, surroundings, is_shared, &sources, report);
            });
        program.sources = sources;
        outcome
    }
}

/// A loop with one header, and what is known of the function around it.
#[derive(Clone, Copy)]
struct Loop<'a> {
    /// In order, from the header.
    members: &'a [ContinuationId],
    /// Those of them that make a loop within it, if any do.
    inner: &'a [ContinuationId],
    predecessors: &'a Predecessors,
    dominators: &'a Dominators,
    definitions: &'a Definitions,
    is_number: &'a Table<Variable, bool>,
    surroundings: Surroundings<'a>,
    /// Whether other tasks may use memory meanwhile, so that no store may be added or repeated.
    is_shared: bool,
}

impl<'a> Loop<'a> {
    fn header(self) -> ContinuationId {
        self.members[0]
    }

    fn contains(self, label: ContinuationId) -> bool {
        self.members.binary_search(&label).is_ok()
    }

    fn entries(self) -> impl Iterator<Item = ContinuationId> {
        self.predecessors.of(self.header()).filter(move |&source| source < self.header())
    }

    fn latches(self) -> impl Iterator<Item = ContinuationId> {
        self.predecessors.of(self.header()).filter(move |&source| self.contains(source))
    }

    fn size(self, function: &Function) -> usize {
        self.members.iter().map(|&member| function[member].statements.len() + 1).sum()
    }

    /// That of its last access to an element, which tells apart the loops that one `for` makes.
    fn site(self, function: &Function) -> Span {
        let continuations = self.members.iter().map(|&member| &function[member]);
        let access =
            continuations.clone().flat_map(|it| &it.statements).rfind(|it| uses_element(it));
        let first = continuations.flat_map(Continuation::sites).next();
        access.map_or(Span::NONE, |it| it.span).or(first.unwrap_or(Span::NONE))
    }

    fn folder(self, function: &'a Function) -> Folder<'a> {
        Folder { function, definitions: self.definitions, surroundings: self.surroundings }
    }
}

#[derive(Clone, Copy)]
enum Verdict {
    Vectorised { lanes: u32 },
    VectorisedAround { lanes: u32 },
    Streamlined { saved: usize, because: Obstacle },
    Kept(Obstacle),
}

impl Verdict {
    /// What the rewrite is counted as, if there is one.
    fn event(self) -> Option<&'static str> {
        match self {
            Self::Vectorised { .. } => Some("loops vectorised"),
            Self::VectorisedAround { .. } => Some("nests vectorised"),
            Self::Streamlined { .. } => Some("loops streamlined"),
            Self::Kept(_) => None,
        }
    }
}

/// Why a loop cannot have a fast version of some kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Obstacle {
    Calls,
    TooLarge { size: usize },
    Tangled,
    Uncounted,
    Allocates,
    Pointers,
    Scattered,
    Overlap,
    Shared,
    RealOrder,
    Recurrence,
    Unsupported(Primitive),
    NoGain,
}

type Attempt<T> = Result<T, Obstacle>;

fn improve(
    function: &mut Function,
    surroundings: Surroundings<'_>,
    is_shared: bool,
    sources: &Sources,
    report: &mut Report,
) {
    if !function
        .continuations
        .iter()
        .any(|(label, it)| matches!(it.transfer, Transfer::Jump { target, .. } if target <= label))
    {
        return;
    }
    let (survey, mut entrances) = (Survey::new(function, surroundings, is_shared), Vec::new());
    for members in &innermost_loops(function, &survey.loops) {
        let site = survey.the_loop(members).site(function);
        let (verdict, entrance) = survey.best(function, members);
        if !verdict.event().is_none_or(|event| report.permits(event, site)) {
            continue;
        }
        entrances.extend(entrance.map(|it| (it, site)));
        // The library's loops that only wait or print are of no interest to their callers.
        let is_idle = matches!(verdict, Verdict::Kept(Obstacle::Calls | Obstacle::Uncounted));
        let mut sites = members.iter().flat_map(|&it| function[it].sites());
        if report.wants_remarks() && (!is_idle || sites.any(|it| !sources.is_library(it))) {
            report.remark(sources.users_place(site), || format!("this loop {verdict}"));
        }
    }
    for &(Entrance { header, entry }, site) in &entrances {
        function[entry].span = site;
        for source in survey.the_loop(&[header]).entries() {
            function[source].transfer.for_each_successor_mut(|target| *target = entry);
        }
    }
    if entrances.is_empty() {
        survey.discard_drafts(function)
    } else {
        shrink(function, surroundings)
    }
}

/// The continuation that can take the place of a loop's header, for those who enter.
#[derive(Clone, Copy)]
struct Entrance {
    header: ContinuationId,
    entry: ContinuationId,
}

/// What is known of a function, before any fast loop is written.
pub(super) struct Survey<'a> {
    predecessors: Predecessors,
    dominators: Dominators,
    loops: Loops,
    definitions: Definitions,
    is_number: Table<Variable, bool>,
    labels: usize,
    surroundings: Surroundings<'a>,
    is_shared: bool,
}

impl<'a> Survey<'a> {
    pub fn new(function: &Function, surroundings: Surroundings<'a>, is_shared: bool) -> Self {
        let predecessors = Predecessors::new(function);
        let dominators = Dominators::new(&predecessors);
        Self {
            loops: Loops::new(&predecessors, &dominators),
            predecessors,
            dominators,
            definitions: Definitions::new(function),
            is_number: body::numbers(function),
            labels: function.continuations.len(),
            surroundings,
            is_shared,
        }
    }

    /// Whether an innermost loop would be vectorised as it is. It finds out by trying.
    pub fn gets_vectors(&self, function: &mut Function, members: &[ContinuationId]) -> bool {
        let (verdict, _) = self.best(function, members);
        self.discard_drafts(function);
        matches!(verdict, Verdict::Vectorised { .. } | Verdict::VectorisedAround { .. })
    }

    fn discard_drafts(&self, function: &mut Function) {
        function.renumber(&function.labels().take(self.labels).collect::<Vec<_>>());
        if function.variables.len() > self.is_number.len() {
            function.variables =
                function.variables.values().take(self.is_number.len()).copied().collect();
        }
    }

    fn the_loop<'s>(&'s self, members: &'s [ContinuationId]) -> Loop<'s> {
        let Self { predecessors, dominators, definitions, is_number, .. } = self;
        let (surroundings, is_shared) = (self.surroundings, self.is_shared);
        Loop {
            members,
            inner: &[],
            predecessors,
            dominators,
            definitions,
            is_number,
            surroundings,
            is_shared,
        }
    }

    /// Writes the best fast loop that there is for an innermost one.
    fn best(
        &self,
        function: &mut Function,
        members: &[ContinuationId],
    ) -> (Verdict, Option<Entrance>) {
        let the_loop = self.the_loop(members);
        let (verdict, entrance) = match build(function, the_loop) {
            Ok((verdict, entrance)) => (verdict, Some(entrance)),
            Err(obstacle) => (Verdict::Kept(obstacle), None),
        };
        let (Verdict::Kept(because) | Verdict::Streamlined { because, .. }) = verdict else {
            return (verdict, entrance);
        };
        let better = match because {
            Obstacle::Calls => without_calls(function, the_loop).and_then(|members| {
                let (lanes, entrance) = build_vectors(function, self.the_loop(&members))?;
                Some((Verdict::Vectorised { lanes }, Some(entrance)))
            }),
            Obstacle::RealOrder | Obstacle::Recurrence | Obstacle::Scattered => {
                around(function, &self.loops, the_loop).and_then(|around| {
                    let nest = Loop { inner: members, ..self.the_loop(&around) };
                    let (lanes, entrance) = build_vectors(function, nest)?;
                    Some((Verdict::VectorisedAround { lanes }, Some(entrance)))
                })
            }
            _ => None,
        };
        better.unwrap_or((verdict, entrance))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vectorised { lanes } => {
                write!(out, "is vectorised: {lanes} iterations run at once")
            }
            Self::VectorisedAround { lanes } => {
                write!(out, "is vectorised across the loop around it: {lanes} of them run at once")
            }
            Self::Streamlined { saved, because } => write!(
                out,
                "is not vectorised: {because}; one test before it saves {saved} operations each time round"
            ),
            Self::Kept(because) => write!(out, "is not vectorised: {because}"),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Calls => "it makes a call",
            Self::TooLarge { size } => {
                return write!(out, "it has {size} operations, and the limit is {LARGEST}");
            }
            Self::Tangled => "it holds another loop, or vectors",
            Self::Uncounted => "nothing before it tells how often it goes round",
            Self::Allocates => "it allocates",
            Self::Pointers => "it works on values that are not plain numbers",
            Self::Scattered => "an index does not go up or down by one",
            Self::Overlap => "an iteration may read or write what one just before it wrote",
            Self::Shared => "it stores under a test, and another task may use the same place",
            Self::RealOrder => "it accumulates a real, and another order could give another result",
            Self::Recurrence => "each iteration needs a value from the one before",
            Self::Unsupported(primitive) => {
                return write!(out, "`{}` has no vector form here", primitive.name());
            }
            Self::NoGain => "vectors would not be faster",
        })
    }
}
