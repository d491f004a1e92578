//! Fusion: a chain of the Basis's list, vector and string functions becomes one loop.
//!
//! ```text
//! before                                       after
//! foldl op+ 0                                  fun loop (i, sum) =
//!   (map square                                  if i >= n then sum else
//!     (List.filter odd                           let val x = g i in
//!       (List.tabulate (n, g))))                   loop (i + 1, if odd x then square x + sum else sum)
//!                                                end
//! ```
//!
//! Each call is a [`Link`]: a source, some stages and a sink. Where one's
//! result has no use but to be another's source, the two join end to end, and the sequence between
//! them is never built. The loop stands where the last call stood, and calls the same functions on
//! the same values, but in another order. [`verdict`] decides whether that could be seen.
//!
//! The functions are known by their qualified names, so the pass runs first, before any is inlined.
//! It reads the program a few times and rewrites only the bodies that have a chain.

mod chain;
mod code;
mod emit;
mod verdict;

use std::collections::BTreeMap;

use flint_ir::{Definitions, Diagnostic, Pass, Place, Program, Report, Revision, expose_calls};
use hashbrown::HashSet;

use self::chain::{Chain, Link, Operations};
use self::verdict::{Judge, Refusal};

/// The most calls in one loop. Each is compared with every other, and a longer chain is cut.
const LONGEST_CHAIN: usize = 16;

/// Makes one loop of a chain of list, vector and string functions, where nothing can tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fuse;

impl Pass for Fuse {
    fn name(&self) -> &'static str {
        "fuse"
    }

    fn description(&self) -> &'static str {
        "make one loop of a chain of list, vector and string functions"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let operations = Operations::new();
        let definitions =
            expose_calls(program, report, |program, function| operations.knows(program, function));
        let chains = choose(program, &definitions, &operations, report);
        let mut revision = Revision::new(program, &definitions);
        chains.iter().for_each(|chain| emit::emit(chain, &mut revision));
        revision.finish();
        Ok(())
    }
}

/// From the last call of each body back: the longest chain that ends there and can be fused.
fn choose(
    program: &Program,
    definitions: &Definitions,
    operations: &Operations,
    report: &mut Report,
) -> Vec<Chain> {
    let recognise =
        |(place, term)| Some((place, operations.link(program, definitions, place, term)?));
    let links: BTreeMap<Place, Link> = definitions.terms(program).filter_map(recognise).collect();
    let (mut judge, mut chains) = (Judge::new(program, definitions), Vec::new());
    let mut fused = HashSet::new();
    for last in links.values().rev() {
        if fused.contains(&last.place) {
            continue;
        }
        let (candidates, mut refusal) = upstream(definitions, &links, last.clone());
        let (mut first, mut chain) = (0, None);
        while chain.is_none() && first + 1 < candidates.len() {
            match judge.fuse(&candidates[first..]) {
                Ok(joined) => chain = Some(joined),
                Err(reason) => {
                    (refusal, first) = (Some((candidates[first].label, reason)), first + 1)
                }
            }
        }
        let members = &candidates[first..];
        if let Some((producer, reason)) = refusal {
            let consumer = &members[0];
            report.remark(consumer.place.outermost_span(program), || {
                format!(
                    "`{}` is not fused with the `{producer}` before it: {reason}",
                    consumer.label
                )
            });
        }
        let site = members[members.len() - 1].place.outermost_span(program);
        if let Some(chain) = chain.filter(|_| report.permits("chains fused", site)) {
            report.add("sequences not built", members.len() as u64 - 1);
            report.remark(site, || {
                let labels: Vec<_> =
                    members.iter().map(|link| format!("`{}`", link.label)).collect();
                format!("one loop does {}", labels.join(", then "))
            });
            fused.extend(members.iter().map(|link| link.place));
            chains.push(chain);
        }
    }
    chains
}

/// The calls that lead to `last`, each feeding only the next, and why the one before them does not.
fn upstream(
    definitions: &Definitions,
    links: &BTreeMap<Place, Link>,
    last: Link,
) -> (Vec<Link>, Option<(&'static str, Refusal)>) {
    let mut found = vec![last];
    while let Some(input) = found[0].input()
        && let Some(producer) = definitions.place(input).and_then(|place| links.get(&place))
        && producer.is_producer()
        && found.len() < LONGEST_CHAIN
    {
        match Refusal::to_join(definitions, producer, input, &found[0]) {
            Some(reason) => return (found, Some((producer.label, reason))),
            None => found.insert(0, producer.clone()),
        }
    }
    (found, None)
}
