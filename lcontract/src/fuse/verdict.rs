//! Whether some calls can be one loop.
//!
//! The loop runs each function on one element before any on the next, and all of them after whatever
//! stood between the calls. So each must be able to [wait](Summary::can_wait_for) for all that came
//! later. Two that do checked arithmetic can: if either overflows, the loop raises `Overflow`, and
//! nothing shows which did. Any other exception of a later function is [held back](guarded) until the
//! earlier ones have seen every element, so one of theirs still wins. `Size` needs no care, since its test stays where `tabulate` was.
//!
//! A call that waits also keeps its input and its function alive, where the program kept only its
//! result. That [`Surplus`] limits what may allocate meanwhile.

use std::fmt;

use flint_ir::{Atom, Conflict, Definitions, Effects, Program, Retention, Summaries, Summary};

use super::chain::{Chain, Link, Sink, Source, Stage};

/// Why two calls stay apart.
#[derive(Clone, Copy, Debug)]
pub(super) enum Refusal {
    Shared,
    Elsewhere,
    /// The functions that are given to these two calls cannot be interleaved.
    Interleaving(&'static str, &'static str, Conflict),
    /// The function that is given to this call cannot wait for other code.
    Waiting(&'static str, Conflict),
    /// The function that is given to this call cannot run on the last element first.
    Reversal(&'static str, Conflict),
    /// What this call reads would outlive it, while the function given to that one allocates, or else
    /// other code.
    Retention(&'static str, Option<&'static str>),
    TwoSources,
    NoEnd,
    NoPositions,
    NoLength,
    Flattening,
    EarlyAllocation,
    Continuations,
}

impl Refusal {
    /// What keeps the sequence `between` two calls from being left out, whatever they do.
    pub(super) fn to_join(
        definitions: &Definitions,
        producer: &Link,
        between: Atom,
        consumer: &Link,
    ) -> Option<Self> {
        if between.variable().is_some_and(|it| definitions.census().uses(it) > 1) {
            Some(Self::Shared)
        } else {
            (producer.place.body != consumer.place.body).then_some(Self::Elsewhere)
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self {
            Self::Shared => "the sequence has another use",
            Self::Elsewhere => "the sequence is made outside this function or branch",
            Self::Interleaving(first, second, conflict) => {
                &format!("of the functions given to `{first}` and `{second}`, {conflict}")
            }
            Self::Waiting(label, conflict) => &format!(
                "of the function given to `{label}` and the code that follows that, {conflict}"
            ),
            Self::Reversal(label, conflict) => {
                &format!("the loop would run backwards, and of two calls by `{label}`, {conflict}")
            }
            Self::Retention(first, Some(second)) => &format!(
                "what `{first}` reads would be kept alive while the function given to `{second}` allocates"
            ),
            Self::Retention(label, None) => &format!(
                "what `{label}` reads would be kept alive while the code that follows it allocates"
            ),
            Self::TwoSources => "the elements on one side of `@` would skip some stages",
            Self::NoEnd => "the loop would have to start from the end of the sequence",
            Self::NoPositions => "the loop would not know the positions of the elements",
            Self::NoLength => "the loop would not know how long its result is",
            Self::Flattening => "building a list from lists needs them whole",
            Self::EarlyAllocation => {
                "the result would be allocated before a call that may fail or recurse"
            }
            Self::Continuations => "a continuation could return into the half-built result",
        };
        formatter.write_str(reason)
    }
}

/// What some calls keep alive while they wait, beyond the size of the sequence that they would have built.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Surplus {
    /// No more than a constant for each of its elements, so anything may allocate.
    Proportional,
    /// Cells of the source that give no element. The chain's own functions may allocate, but not the
    /// code between its calls, where any number of other chains could come to wait as well.
    Cells,
    /// Whatever a closure or an element can reach, so nothing may allocate.
    Unbounded,
}

pub(super) struct Judge<'a> {
    definitions: &'a Definitions,
    summaries: Summaries<'a>,
    retention: Retention<'a>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(program: &'a Program, definitions: &'a Definitions) -> Self {
        Self {
            definitions,
            summaries: Summaries::new(program, definitions),
            retention: Retention::new(program, definitions),
        }
    }

    /// Joins calls, each of which reads what the one before gives.
    pub(super) fn fuse(&mut self, links: &[Link]) -> Result<Chain, Refusal> {
        let body = links[0].place.body;
        let mut summary = |link: &Link| match link.callback() {
            Some(callback) => self.summaries.of_call(callback.function, body),
            None => Summary::default(),
        };
        let summaries: Vec<_> = links.iter().map(&mut summary).collect();
        let earlier =
            summaries[..links.len() - 1].iter().copied().fold(Summary::default(), Summary::join);
        let links = &guarded(links, &summaries);
        let (first, last) = (&links[0], &links[links.len() - 1]);
        let chain = Chain {
            places: links.iter().map(|link| link.place).collect(),
            source: match (first.source, first.sink) {
                (Source::List(front), Sink::List { rest: Some(back) }) => {
                    Source::Append(front, back)
                }
                (source, _) => source,
            },
            stages: links.iter().filter_map(|link| link.stage).collect(),
            sink: last.sink,
            stops_early: earlier.effects.is_droppable(),
            guards: links.iter().filter_map(|link| link.callback()?.guard).collect(),
        };
        has_loop(links, &chain)?;
        self.keeps_order(links, &summaries, &chain)?;
        self.can_fill(&chain, earlier.join(summaries[links.len() - 1]))?;
        Ok(chain)
    }

    fn keeps_order(
        &mut self,
        links: &[Link],
        summaries: &[Summary],
        chain: &Chain,
    ) -> Result<(), Refusal> {
        let (last, is_count) =
            (&links[links.len() - 1], matches!(chain.source, Source::Count { .. }));
        let mut surplus = Surplus::Proportional;
        for (index, (link, &own)) in links.iter().zip(summaries).enumerate().take(links.len() - 1) {
            if let Some(stage) = link.stage {
                surplus = surplus.max(self.surplus(chain.source, stage));
            }
            // A count and some numbers take no more space than the first cell of the list did.
            let holds_little = is_count && surplus == Surplus::Proportional;
            let can_wait_for = |mut later: Summary| {
                later.reenters &= !holds_little;
                own.can_wait_for(later)
            };
            for (other, &later) in links.iter().zip(summaries).skip(index + 1) {
                let is_guarded = other.callback().is_some_and(|it| it.guard.is_some());
                can_wait_for(if is_guarded { later.caught() } else { later })
                    .map_err(|conflict| Refusal::Interleaving(link.label, other.label, conflict))?;
                if later.allocates && surplus == Surplus::Unbounded {
                    return Err(Refusal::Retention(link.label, Some(other.label)));
                }
            }
            let between = self.summaries.between(link.place, last.place, &chain.places);
            can_wait_for(between).map_err(|conflict| Refusal::Waiting(link.label, conflict))?;
            if between.allocates && surplus != Surplus::Proportional {
                return Err(Refusal::Retention(link.label, None));
            }
            if let Sink::Fold { is_from_right: true, .. } = chain.sink {
                own.commutes_with(own)
                    .map_err(|conflict| Refusal::Reversal(link.label, conflict))?;
            }
        }
        Ok(())
    }

    /// A vector is allocated first and then filled, while the functions do `all` that they may.
    fn can_fill(&self, chain: &Chain, all: Summary) -> Result<(), Refusal> {
        if !matches!(chain.sink, Sink::Vector | Sink::Array) {
            return Ok(());
        }
        if all.effects.contains(Effects::WRITES)
            && self.definitions.census().captures_continuations()
        {
            return Err(Refusal::Continuations);
        }
        let is_harmless = match chain.source {
            // The list would have grown only for as long as its function returned.
            Source::Count { is_length: false, .. } => all.effects.is_droppable() && !all.reenters,
            _ => chain.keeps_length() || !all.reenters,
        };
        if is_harmless { Ok(()) } else { Err(Refusal::EarlyAllocation) }
    }

    /// What one stage adds to the surplus of a chain that starts at `source`.
    fn surplus(&self, source: Source, stage: Stage) -> Surplus {
        if let Stage::Map(callback) | Stage::Filter(callback) | Stage::MapPartial(callback) = stage
            && !self.retention.holds_little(callback.function)
        {
            return Surplus::Unbounded;
        }
        let (Source::List(input) | Source::Append(input, _) | Source::Vector(input)) = source
        else {
            return Surplus::Proportional;
        };
        match stage {
            Stage::Flatten => Surplus::Cells,
            _ if !self.retention.has_bounded_elements(input) => Surplus::Unbounded,
            Stage::Map(_) => Surplus::Proportional,
            Stage::Filter(_) | Stage::MapPartial(_) => Surplus::Cells,
        }
    }
}

/// Guards each function whose exception could otherwise overtake what an earlier one does. The loop
/// cannot be taken up again from inside a list of lists, so nothing there has a guard.
fn guarded(links: &[Link], summaries: &[Summary]) -> Vec<Link> {
    let (mut links, mut stages) = (links.to_vec(), 0);
    for (index, link) in links.iter_mut().enumerate() {
        if let Some(Stage::Flatten) = link.stage {
            break;
        }
        let raising = Summary::raising(summaries[index].raises);
        let overtakes =
            summaries[..index].iter().any(|earlier| earlier.commutes_with(raising).is_err());
        link.callback_mut()
            .into_iter()
            .for_each(|callback| callback.guard = overtakes.then_some(stages));
        stages += usize::from(link.stage.is_some());
    }
    links
}

/// Checks that there is a loop for a chain at all.
fn has_loop(links: &[Link], chain: &Chain) -> Result<(), Refusal> {
    let is_indexable = matches!(chain.source, Source::Count { .. } | Source::Vector(_));
    let is_flattened = chain.stages.iter().any(|stage| matches!(stage, Stage::Flatten));
    let mut has_positions = is_indexable;
    for (index, link) in links.iter().enumerate() {
        if link.callback().is_some_and(|it| it.is_indexed) && !has_positions {
            return Err(Refusal::NoPositions);
        }
        if matches!(link.sink, Sink::List { rest: Some(_) })
            && (1..links.len() - 1).contains(&index)
        {
            return Err(Refusal::TwoSources);
        }
        has_positions &= matches!(link.stage, None | Some(Stage::Map(_)));
    }
    // Without positions, a loop backwards first reverses its list. That must be no longer than the
    // one that `foldr` would have reversed.
    let (can_turn, has_bound) = match chain.source {
        Source::Count { .. } => (!is_flattened, chain.keeps_length()),
        Source::Vector(_) => (!is_flattened, !is_flattened),
        Source::List(_) => (chain.keeps_length(), !is_flattened),
        Source::Append(..) => (false, false),
    };
    match chain.sink {
        Sink::Fold { is_from_right: true, .. } if !can_turn => Err(Refusal::NoEnd),
        Sink::Vector | Sink::Array if !has_bound => Err(Refusal::NoLength),
        Sink::List { .. } if is_flattened => Err(Refusal::Flattening),
        _ => Ok(()),
    }
}
