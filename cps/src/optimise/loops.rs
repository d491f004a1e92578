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
//! If an innermost loop cannot have vectors, the [loop around it](body::Inner) may.
//!
//! This is the one pass that runs loads early. [`body`] says when that is safe.

mod affine;
mod body;
mod fast;
mod guard;
mod plan;
mod scalars;
mod terms;
mod vectors;

use std::fmt;

use flint_ir::{Diagnostic, Pass, Primitive, Report, Sources, Span};

use self::body::{Body, Caution};
use self::fast::Fast;
use self::plan::Plan;
use super::fold::{Definitions, Folder};
use super::peel::innermost_loops;
use super::simplify::shrink;
use super::{Surroundings, each_function};
use crate::{
    Continuation, ContinuationId, Dominators, Function, Loops, Operation, Predecessors, Program,
    Statement, Table, Transfer, Value, Values, Variable, Variables,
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
        let sources = std::mem::take(&mut program.sources);
        let outcome =
            each_function(self.name(), program, report, |function, surroundings, report| {
                improve(function, surroundings, &sources, report);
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
        let is_access = |statement: &&Statement| matches!(statement.operation, Operation::Load { address, .. } | Operation::Store { address, .. } if address.index.is_some());
        let access = continuations.clone().flat_map(|it| &it.statements).rfind(is_access);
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
    RealOrder,
    Recurrence,
    Unsupported(Primitive),
    NoGain,
}

type Attempt<T> = Result<T, Obstacle>;

fn improve(
    function: &mut Function,
    surroundings: Surroundings<'_>,
    sources: &Sources,
    report: &mut Report,
) {
    let predecessors = &Predecessors::new(function);
    if !function.labels().any(|label| predecessors.is_loop_header(label)) {
        return;
    }
    let (dominators, definitions) = (&Dominators::new(predecessors), &Definitions::new(function));
    let (loops, labels) = (Loops::new(predecessors, dominators), function.continuations.len());
    let (is_number, mut entrances) = (&body::numbers(function), Vec::new());
    for members in &innermost_loops(function, &loops) {
        let the_loop = Loop {
            members,
            inner: &[],
            predecessors,
            dominators,
            definitions,
            is_number,
            surroundings,
        };
        let (site, outcome) = (the_loop.site(function), build(function, the_loop));
        let mut adopt = |the_loop: Loop<'_>, entry, event| {
            report
                .permits(event, site)
                .then(|| entrances.extend(the_loop.entries().map(|it| (it, entry, site))))
        };
        let mut verdict = match outcome {
            Ok((verdict @ Verdict::Vectorised { .. }, entry)) => {
                adopt(the_loop, entry, "loops vectorised").map(|()| verdict)
            }
            Ok((verdict, entry)) => adopt(the_loop, entry, "loops streamlined").map(|()| verdict),
            Err(obstacle) => Some(Verdict::Kept(obstacle)),
        };
        if let Some(Verdict::Kept(because) | Verdict::Streamlined { because, .. }) = verdict
            && matches!(because, Obstacle::RealOrder | Obstacle::Recurrence | Obstacle::Scattered)
            && let Some(around) = around(function, &loops, the_loop)
            && let nest = (Loop { members: &around, inner: members, ..the_loop })
            && let Ok((Verdict::Vectorised { lanes }, entry)) = build(function, nest)
        {
            verdict = adopt(nest, entry, "nests vectorised")
                .map(|()| Verdict::VectorisedAround { lanes });
        }
        // The library's loops that only wait or print are of no interest to their callers.
        let is_idle =
            |it: &Verdict| matches!(it, Verdict::Kept(Obstacle::Calls | Obstacle::Uncounted));
        if let Some(verdict) = verdict.filter(|_| report.wants_remarks()) {
            let mut sites = members.iter().flat_map(|&it| function[it].sites());
            if !is_idle(&verdict) || sites.any(|it| !sources.is_library(it)) {
                report.remark(sources.users_place(site), || format!("this loop {verdict}"));
            }
        }
    }
    for &(source, entry, site) in &entrances {
        function[entry].span = site;
        function[source].transfer.for_each_successor_mut(|target| *target = entry);
    }
    if entrances.is_empty() {
        function.renumber(&function.labels().take(labels).collect::<Vec<_>>());
    } else {
        shrink(function, surroundings);
    }
}

/// The part of the enclosing loop that lies on a way round it through this one, unless it is large.
fn around(function: &Function, loops: &Loops, inner: Loop<'_>) -> Option<Vec<ContinuationId>> {
    let outer = loops.outer(inner.header())?;
    let mut members = vec![outer];
    for goes_forward in [true, false] {
        let mut pending = vec![inner.header()];
        while let Some(label) = pending.pop() {
            let mut neighbours = Vec::new();
            if goes_forward {
                function[label].transfer.for_each_successor(|it| neighbours.push(it));
            } else {
                neighbours.extend(inner.predecessors.of(label));
            }
            for neighbour in neighbours {
                if loops.contains(outer, neighbour) && !members.contains(&neighbour) {
                    members.push(neighbour);
                    pending.push(neighbour);
                }
            }
            if members.len() > LARGEST {
                return None;
            }
        }
    }
    members.sort_unstable();
    Some(members)
}

/// Turns away the loops that are not worth a closer look, which are most.
fn screen(function: &Function, the_loop: Loop<'_>) -> Attempt<()> {
    let mut is_tangled = false;
    for &member in the_loop.members {
        let continuation = &function[member];
        let calls = continuation.statements.iter().any(|statement| match statement.operation {
            Operation::Primitive { primitive, .. } => !Operation::is_arithmetic(primitive),
            Operation::Load { .. } | Operation::Store { .. } => false,
            Operation::Allocate { .. } | Operation::Cast(_) => false,
            _ => true,
        });
        if calls || continuation.transfer.call().is_some() {
            return Err(Obstacle::Calls);
        }
        is_tangled |= continuation.bound().any(|it| function.is_vector(it.into()));
        continuation.for_each_operand(|it| is_tangled |= function.is_vector(it));
        continuation.transfer.for_each_successor(|target| {
            let closes = target == the_loop.header() || the_loop.inner.first() == Some(&target);
            is_tangled |= target <= member && !closes && the_loop.contains(target);
        });
    }
    match the_loop.size(function) {
        size if size > LARGEST => Err(Obstacle::TooLarge { size }),
        _ if is_tangled => Err(Obstacle::Tangled),
        _ => Ok(()),
    }
}

/// Writes a fast loop that nothing leads to yet. Returns the continuation that can take the place
/// of the header for those who enter.
fn build(function: &mut Function, the_loop: Loop<'_>) -> Attempt<(Verdict, ContinuationId)> {
    screen(function, the_loop)?;
    let originals = function[the_loop.header()].parameters.clone();
    let parameters: Variables = originals.iter().map(|&it| function.copy(it)).collect();
    let start = |(place, &parameter)| {
        let mut passed = the_loop.entries().map(|it| function[it].arguments()[place]);
        let first = passed.next().filter(|&first| passed.all(|other| other == first));
        first.unwrap_or(Value::Variable(parameter))
    };
    let starts: Values = parameters.iter().enumerate().map(start).collect();
    let plan =
        |function: &Function, caution| Plan::new(Body::new(function, the_loop, &starts, caution)?);

    let bold = plan(function, Caution::Bold)?;
    let attempt = |function: &mut Function, mut plan: Plan, write: Writer| {
        let mut fast = Fast::new(function, the_loop.header());
        let gain = write(&mut fast, the_loop, &mut plan)?;
        Ok((gain, fast.finish(plan, &parameters)))
    };
    let because = match attempt(function, bold.clone(), vectors::write) {
        Ok((lanes, entry)) => return Ok((Verdict::Vectorised { lanes: lanes as u32 }, entry)),
        Err(obstacle) if the_loop.inner.is_empty() => obstacle,
        Err(obstacle) => return Err(obstacle),
    };
    let streamlined = match attempt(function, bold, scalars::write) {
        Err(Obstacle::Overlap) => {
            plan(function, Caution::Timid).and_then(|plan| attempt(function, plan, scalars::write))
        }
        outcome => outcome,
    };
    let (saved, entry) = streamlined.map_err(|_| because)?;
    Ok((Verdict::Streamlined { saved, because }, entry))
}

/// Writes the body of a fast loop, and gives a measure of the gain.
type Writer = fn(&mut Fast<'_>, Loop<'_>, &mut Plan) -> Attempt<usize>;

impl Function {
    fn jump(&mut self, from: ContinuationId, target: ContinuationId, arguments: Values) {
        self[from].transfer = Transfer::Jump { target, arguments };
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
            Self::RealOrder => "it accumulates a real, and another order would round differently",
            Self::Recurrence => "each iteration needs a value from the one before",
            Self::Unsupported(primitive) => {
                return write!(out, "`{}` has no vector form here", primitive.name());
            }
            Self::NoGain => "vectors would not be faster",
        })
    }
}
