//! Chooses the regions of one function, and says why the other candidates have none.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fmt;

use flint_ir::{Report, Sources, Span};
use hashbrown::HashMap;

use super::escape::{Analysis, Class, Facts, GLOBAL, Summaries, Target, may_be_long};
use super::extent::{Extent, Obstacle, Position, Request, Search};
use crate::{
    ContinuationId, Dominators, Function, FunctionId, Loops, Operation, Predecessors, RegionKind,
    Representation, Table, Transfer, Variable,
};

#[derive(Default)]
pub(super) struct Plan {
    pub regions: Vec<Region>,
    verdicts: Vec<Verdict>,
}

pub(super) struct Region {
    pub kind: RegionKind,
    pub begin: Position,
    /// As in its [`Extent`].
    parts: BTreeMap<ContinuationId, Option<Position>>,
    /// What is put in it, if it is plain.
    pub members: Vec<Member>,
    hands_over: bool,
    site: Span,
}

/// A sequence for a plain region.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub position: Position,
    /// The result of the call before, or none for the allocation at this position.
    pub adopted: Option<Variable>,
}

/// Code that may allocate in bulk.
#[derive(Clone, Copy)]
struct Candidate {
    subject: Subject,
    position: Position,
    site: Span,
    /// The header of the innermost loop that repeats it.
    level: Option<ContinuationId>,
    /// The class of what it gives.
    class: Option<Class>,
    member: Option<Member>,
    /// Whether it may allocate more than that one sequence, or lead to a table of rows.
    wants_total: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Sequence,
    Call,
    /// A call that gives nothing large, and may leave its temporaries behind.
    Leftovers,
    Loop,
}

struct Verdict {
    subject: Subject,
    site: Span,
    outcome: Result<RegionKind, Obstacle>,
    /// Whether a total region is open around it.
    is_enclosed: bool,
    /// The site of an [`Obstacle::Store`].
    culprit: Span,
}

impl Region {
    pub fn ends(&self) -> impl Iterator<Item = Position> {
        self.parts.values().flatten().copied()
    }
}

impl Plan {
    /// Puts the regions in the order of their beginnings. No total one may end after an older one has,
    /// so the older stays open on such a path, which is always right.
    fn nest(&mut self) {
        self.regions.sort_by_key(|region| region.begin);
        let mut older_ends = BTreeMap::<ContinuationId, Vec<(Position, usize)>>::new();
        for newer in 0..self.regions.len() {
            let (older, [region, ..]) = self.regions.split_at_mut(newer) else { continue };
            for (&label, &end) in region.parts.iter().filter(|_| region.kind == RegionKind::Total) {
                let ends = older_ends.entry(label).or_default();
                let is_inside = |at| region.begin < at && end.is_none_or(|end| at < end);
                for (_, index) in ends.extract_if(.., |&mut (at, _)| is_inside(at)) {
                    older[index].parts.insert(label, None);
                }
                ends.extend(end.map(|end| (end, newer)));
            }
        }
    }

    pub fn has_plain_region(&self) -> bool {
        self.regions.iter().any(|region| region.kind == RegionKind::Plain)
    }

    /// Whether a tail call leaves one of its regions for the caller to end.
    pub fn hands_over(&self) -> bool {
        self.regions.iter().any(|region| region.hands_over)
    }

    /// Keeps the regions that the report permits. Each is right by itself.
    pub fn submit(&mut self, report: &mut Report) {
        self.regions.retain(|region| match region.kind {
            RegionKind::Plain => report.permits("plain regions", region.site),
            RegionKind::Total => report.permits("total regions", region.site),
        });
    }
}

/// Makes one remark for each place in the source. Inlining may give a place many candidates, and the
/// one that fares worst speaks for them all.
pub(super) fn explain(plans: &Table<FunctionId, Plan>, sources: &Sources, report: &mut Report) {
    let (mut chosen, mut numbers) = (Vec::new(), HashMap::new());
    let verdicts = plans.values().flat_map(|plan| &plan.verdicts);
    for verdict in verdicts.filter(|it| sources.is_users(it.site)) {
        let [site, culprit] = [verdict.site, verdict.culprit].map(|it| sources.users_place(it));
        // The library keeps what it has made, as `print` may.
        if culprit == site && site != Span::NONE {
            continue;
        }
        let start = (site != Span::NONE).then_some(site.start);
        match numbers.get(&start).filter(|_| start.is_some()) {
            None => {
                numbers.insert(start, chosen.len());
                chosen.push((site, culprit, verdict));
            }
            Some(&number) if verdict.is_worse_than(chosen[number].2) => {
                chosen[number] = (site, culprit, verdict);
            }
            Some(_) => {}
        }
    }
    for (site, culprit, verdict) in chosen {
        let place = sources.locate(culprit).map_or(String::new(), |place| format!(", at {place}"));
        report.remark(site, || format!("{verdict}{place}"));
    }
}

/// The function `has_known_callers` if each of them can end a region after it.
pub(super) fn plan(
    id: FunctionId,
    function: &Function,
    summaries: &Summaries,
    has_known_callers: bool,
) -> Plan {
    if !summaries.of(id).is_promising {
        return Plan::default();
    }
    let analysis = summaries.analyse(function);
    let predecessors = Predecessors::new(function);
    let dominators = Dominators::new(&predecessors);
    let loops = Loops::new(&predecessors, &dominators);
    let lives = Lives::new(function, &analysis);
    let candidates = candidates(summaries, &lives, &loops);
    if candidates.is_empty() {
        return Plan::default();
    }
    let outlives =
        |it: &Candidate| it.member.and(it.class).map(|class| lives.of_object(class, it.level));
    let sequences: Vec<_> = candidates.iter().map(outlives).collect();
    let eligible = candidates.iter().zip(&sequences).filter(|(_, life)| **life == Some(Ok(())));
    let plain_holds = lives.plain_holds(eligible.map(|(candidate, _)| candidate));
    let total_holds = lives.total_holds();
    let writes = lives.writes();
    let mut search = LazyCell::new(|| {
        let can_hold = |variable| total_holds[variable].is_some();
        Search::new(function, &analysis.births, (&predecessors, &dominators), can_hold)
    });

    let mut planner = Planner::new(function);
    for (candidate, life) in candidates.iter().zip(sequences) {
        let mut find = |request| search.as_mut().ok_or(Obstacle::TooComplex)?.extent(&request);
        let total = candidate.wants_total.then(|| {
            planner.place(RegionKind::Total, candidate, candidate.position, || {
                lives.of_result(candidate)?;
                let (seed, holds, writes) = (candidate.position, &total_holds, &writes[..]);
                find(Request { kind: RegionKind::Total, seed, holds, writes, may_hand_over: false })
            })
        });
        // What a callee allocates is in a total region already, and gains nothing by adoption.
        let member = candidate.member.filter(|it| it.adopted.is_none() || total != Some(Ok(())));
        let plain = member.zip(life).map(|(Member { position: seed, .. }, life)| {
            life?;
            planner.place(RegionKind::Plain, candidate, seed, || {
                let may_hand_over = has_known_callers;
                let extent = find(Request {
                    kind: RegionKind::Plain,
                    seed,
                    holds: &plain_holds,
                    writes: &[],
                    may_hand_over,
                })?;
                // Otherwise the sequences of all the iterations would pile up.
                let is_same_loop = loops.innermost(extent.begin.label) == candidate.level;
                if is_same_loop { Ok(extent) } else { Err(Obstacle::Carried) }
            })
        });
        planner.judge(candidate, plain, total);
    }
    planner.plan.nest();
    planner.plan
}

fn candidates(summaries: &Summaries, lives: &Lives<'_>, loops: &Loops) -> Vec<Candidate> {
    let Lives { function, analysis, .. } = *lives;
    let class = |variable| analysis.frame.of(variable).map(|it| analysis.classes.name(it));
    // A fresh object that its loop may hand to the next iteration is one of many.
    let accumulation = |made: Candidate| {
        let (header, made_class) = (made.level?, made.class?);
        let (position, level) = (Position::head(header), loops.outer(header));
        let is_passed = function[header].parameters.iter().any(|&it| class(it) == Some(made_class));
        let is_kept =
            is_passed || lives.of_object(made_class, made.level) == Err(Obstacle::Carried);
        let subject = Subject::Loop;
        is_kept.then_some(Candidate {
            subject,
            position,
            level,
            member: None,
            wants_total: true,
            ..made
        })
    };
    let mut found = Vec::new();
    for (label, continuation) in function.continuations.iter() {
        let mut here = Candidate {
            subject: Subject::Sequence,
            position: Position::head(label),
            site: function.span,
            level: loops.innermost(label),
            class: None,
            member: None,
            wants_total: false,
        };
        for (index, statement) in continuation.statements.iter().enumerate() {
            here.position = Position::before(label, index);
            (here.site, here.class) =
                (statement.span.or(here.site), statement.result.and_then(class));
            if let Operation::Allocate { .. } | Operation::AllocateSequence { .. } =
                statement.operation
            {
                found.extend(accumulation(here));
            }
            if let Operation::AllocateSequence { element, length } = statement.operation
                && may_be_long(element, length)
            {
                let member = Some(Member { position: here.position, adopted: None });
                let wants_total = element == Representation::Traced;
                found.push(Candidate { member, wants_total, ..here });
            }
        }
        let Transfer::Call { ref call, next, handler } = continuation.transfer else { continue };
        let Some(callee) = call.callee.known().map(|it| summaries.of(it)) else { continue };
        let results = &function[next].parameters;
        let long = results.iter().zip(callee.gives_long(results.len())).find(|(_, long)| *long);
        let adopted = long.map(|(&result, _)| result);
        let call = Candidate {
            subject: if callee.gives_bulk() { Subject::Call } else { Subject::Leftovers },
            position: Position::of_transfer(function, label),
            site: continuation.span.or(here.site),
            class: adopted.into_iter().chain(results.iter().copied()).find_map(class),
            member: adopted.map(|_| Member { position: Position::before(next, 0), adopted }),
            wants_total: callee.wants_total(handler.is_some()),
            ..here
        };
        found.extend((call.wants_total || call.member.is_some()).then_some(call));
        if !callee.leaks() && callee.gives_fresh(results.len()) {
            found.extend(accumulation(call));
        }
    }
    found.sort_by_key(|candidate| candidate.position);
    found.dedup_by_key(|candidate| candidate.position);
    found
}

/// How long the objects of each class can be reached.
struct Lives<'a> {
    function: &'a Function,
    analysis: &'a Analysis<'a>,
    /// Where the first variable that can reach them is bound.
    first_holders: Table<Class, Option<Position>>,
    /// How they can be reached once the function is over.
    exits: Table<Class, Option<Obstacle>>,
}

impl<'a> Lives<'a> {
    fn new(function: &'a Function, analysis: &'a Analysis<'a>) -> Self {
        let Analysis { frame, classes, births, .. } = analysis;
        let mut first_holders = Table::filled(classes.count(), None);
        first_holders[GLOBAL] = Some(Position::START);
        for (variable, &birth) in births.iter() {
            for class in frame.of(variable).into_iter().flat_map(|it| classes.reached_from(it)) {
                let first = first_holders[class].get_or_insert(birth);
                *first = birth.min(*first);
            }
        }
        let mut exits = Table::filled(classes.count(), None);
        let ways = (frame.inputs().map(|class| (class, Obstacle::InArgument)))
            .chain(frame.results().map(|class| (class, Obstacle::Returned)))
            .chain([(Some(frame.exception()), Obstacle::Raised)]);
        exits[GLOBAL] = Some(Obstacle::Global);
        for (class, obstacle) in ways {
            for class in class.into_iter().flat_map(|it| classes.reached_from(it)) {
                exits[class].get_or_insert(obstacle);
            }
        }
        Self { function, analysis, first_holders, exits }
    }

    /// Whether an object dies in the call that makes it, and in the iteration of the loop at `level`.
    fn of_object(&self, class: Class, level: Option<ContinuationId>) -> Result<(), Obstacle> {
        let is_carried = |header| self.first_holders[class] <= Some(Position::head(header));
        match self.exits[class] {
            Some(obstacle) => Err(obstacle),
            None if level.is_some_and(is_carried) => Err(Obstacle::Carried),
            None => Ok(()),
        }
    }

    /// Most of what is built is returned, and this finds that out with no search.
    fn of_result(&self, candidate: &Candidate) -> Result<(), Obstacle> {
        let exit = candidate.class.and_then(|class| self.exits[class]);
        exit.filter(|&exit| exit == Obstacle::Returned).map_or(Ok(()), Err)
    }

    /// A variable holds the plain regions that begin before a sequence that it may reach.
    fn plain_holds<'b>(
        &self,
        members: impl Iterator<Item = &'b Candidate>,
    ) -> Table<Variable, Option<Position>> {
        let Analysis { frame, classes, births, .. } = self.analysis;
        let mut last = Table::filled(classes.count(), None);
        for (class, member) in members.filter_map(|it| it.class.zip(it.member)) {
            last[class] = Some(member.position).max(last[class]);
        }
        let holds =
            |variable| classes.reached_from(frame.of(variable)?).map(|it| last[it]).max()?;
        births.keys().map(holds).collect()
    }

    /// A variable that may reach a fresh object holds the total regions that begin before it is bound.
    /// So does a vector, which could not outlive the call that ends one.
    fn total_holds(&self) -> Table<Variable, Option<Position>> {
        let Analysis { frame, classes, births, .. } = self.analysis;
        let can_hold = |variable| match frame.of(variable) {
            Some(class) => classes.reaches(class, Facts::FRESH),
            None => self.function.is_vector(variable.into()),
        };
        births.iter().map(|(variable, &birth)| can_hold(variable).then_some(birth)).collect()
    }

    /// A total region allows a store if no variable from before it can reach the object.
    fn writes(&self) -> Vec<(Position, Position)> {
        let since = |target| match target {
            Target::Since(position) => position,
            Target::Among(class) => {
                self.first_holders[self.analysis.classes.name(class)].unwrap_or(Position::START)
            }
        };
        self.analysis.writes.iter().map(|&(position, target)| (position, since(target))).collect()
    }
}

struct Planner<'a> {
    function: &'a Function,
    plan: Plan,
    /// For plain and for total regions, the latest that has a part of each continuation.
    covers: [Table<ContinuationId, Option<Cover>>; 2],
}

#[derive(Clone, Copy)]
struct Cover {
    region: usize,
    end: Option<Position>,
    level: Option<ContinuationId>,
}

impl<'a> Planner<'a> {
    fn new(function: &'a Function) -> Self {
        let covers = [(); 2].map(|()| Table::new(&function.continuations, None));
        Self { function, plan: Plan::default(), covers }
    }

    /// Gives a candidate the region that is open at `seed` in the same iteration, or else a new one.
    fn place(
        &mut self,
        kind: RegionKind,
        candidate: &Candidate,
        seed: Position,
        find: impl FnOnce() -> Result<Extent, Obstacle>,
    ) -> Result<(), Obstacle> {
        let Candidate { level, site, .. } = *candidate;
        let cover = self.covers[kind as usize][seed.label];
        let cover = cover.filter(|cover| cover.level == level && self.is_open(cover, seed));
        let (regions, covers) = (&mut self.plan.regions, &mut self.covers[kind as usize]);
        let region = if let Some(cover) = cover {
            cover.region
        } else {
            let (Extent { begin, parts, hands_over }, region) = (find()?, regions.len());
            parts
                .iter()
                .for_each(|(&label, &end)| covers[label] = Some(Cover { region, end, level }));
            regions.push(Region { kind, begin, parts, members: Vec::new(), hands_over, site });
            region
        };
        regions[region].members.extend(candidate.member.filter(|_| kind == RegionKind::Plain));
        Ok(())
    }

    fn is_open(&self, cover: &Cover, at: Position) -> bool {
        self.plan.regions[cover.region].begin <= at && cover.end.is_none_or(|end| at < end)
    }

    fn judge(
        &mut self,
        &Candidate { subject, site, position, .. }: &Candidate,
        plain: Option<Result<(), Obstacle>>,
        total: Option<Result<(), Obstacle>>,
    ) {
        let outcome = match (plain, total) {
            (_, Some(Ok(()))) => Ok(RegionKind::Total),
            (Some(outcome), _) => outcome.map(|()| RegionKind::Plain),
            (None, Some(Err(obstacle))) => Err(obstacle),
            (None, None) => unreachable!("a candidate is tried for some kind of region"),
        };
        let cover = self.covers[RegionKind::Total as usize][position.label];
        let is_enclosed = cover.is_some_and(|cover| self.is_open(&cover, position));
        // Nobody expects a region for what a function is there to build.
        if matches!(
            (subject, outcome),
            (Subject::Leftovers, Err(_)) | (Subject::Call | Subject::Loop, Err(Obstacle::Returned))
        ) {
            return;
        }
        let culprit = match outcome {
            Err(Obstacle::Store(at)) => {
                at.statement(self.function).map_or(self.function[at.label].span, |it| it.span)
            }
            _ => Span::NONE,
        };
        self.plan.verdicts.push(Verdict { subject, site, outcome, is_enclosed, culprit });
    }
}

impl Verdict {
    /// A region of its own is best, then the region around it, and then the collector.
    fn is_worse_than(&self, other: &Self) -> bool {
        let rank = |it: &Self| it.outcome.is_err().then_some(!it.is_enclosed);
        rank(self) > rank(other)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = match self.subject {
            Subject::Sequence => "this array or string",
            Subject::Call => "what this call makes",
            Subject::Leftovers => "what this call leaves behind",
            Subject::Loop => "what this loop makes",
        };
        let reason = match self.outcome {
            Err(Obstacle::Returned | Obstacle::Carried) if self.subject != Subject::Sequence => {
                "it, or something newer, may outlive its call or its iteration"
            }
            Ok(RegionKind::Plain) => return write!(formatter, "{subject} goes in a region"),
            Ok(RegionKind::Total) => {
                let rest = "with all else that is allocated while it lives";
                return write!(formatter, "{subject} goes in a region, {rest}");
            }
            Err(Obstacle::Returned) => "it may be returned",
            Err(Obstacle::Raised) => "it may be part of an exception",
            Err(Obstacle::InArgument) => "it may be stored in an argument, or be mixed up with one",
            Err(Obstacle::Global) => "it may reach a top-level value or an unknown function",
            Err(Obstacle::Carried) => "it may outlive an iteration",
            Err(Obstacle::TailCall) => "it is passed to a tail call",
            Err(Obstacle::Store(_)) => "an older object may be given a pointer while it lives",
            Err(Obstacle::TooComplex) => "its function is too large to search",
        };
        let heir = if self.is_enclosed { "the region around it" } else { "the collector" };
        write!(formatter, "{subject} is left to {heir}: {reason}")
    }
}
