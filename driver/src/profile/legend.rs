//! What the addresses and counters of a recording stand for, with the source text to show them in.

use std::collections::{BTreeMap, HashMap};

use flint_abi::profile::Measure;
use flint_codegen_x64::elf::Image;
use flint_ir::{Name, Origin, Sources, Span};
use flint_source::{Frame, SourceFile};
use serde::{Deserialize, Serialize};

/// Its parts refer to each other by index.
#[derive(Serialize, Deserialize)]
pub(crate) struct Legend {
    #[serde(with = "MeasureName")]
    pub measure: Measure,
    pub files: Vec<File>,
    pub functions: Vec<Function>,
    sites: Vec<Site>,
    /// Each address at which the site changes, in increasing order.
    code: Vec<(u32, Option<usize>)>,
    pub coverage: Coverage,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Measure")]
enum MeasureName {
    Time,
    Allocation,
    Live,
    Counts,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct File {
    pub path: String,
    pub is_library: bool,
    pub lines: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Function {
    pub name: String,
    pub definition: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Place {
    pub file: usize,
    pub line: usize,
}

/// A line, the function that it is written in, and the earlier site at which that was inlined.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Site {
    function: usize,
    place: Place,
    caller: Option<usize>,
}

/// [`flint_frontend::Coverage`], by line.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Coverage {
    pub counters: u32,
    pub lines: Vec<Count>,
    pub functions: Vec<(String, Count)>,
    pub choices: Vec<Vec<Count>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Count {
    pub place: Place,
    added: Vec<u32>,
    subtracted: Option<u32>,
}

impl Legend {
    pub(super) fn new(
        measure: Measure,
        image: &Image,
        sources: &Sources,
        coverage: Option<&flint_frontend::Coverage>,
    ) -> Self {
        let (files, functions, sites, code, counts) = Default::default();
        let legend = Self { measure, files, functions, sites, code, coverage: counts };
        let (files, functions, sites, chains) = Default::default();
        let mut writer = Writer { sources, legend, files, functions, sites, chains };
        match coverage {
            Some(coverage) => writer.legend.coverage = writer.coverage(coverage),
            None => {
                let code = image.sites.iter().map(|&(address, site)| (address, writer.chain(site)));
                writer.legend.code = code.collect();
            }
        }
        writer.legend
    }

    /// The functions that the instruction at an address lies in, and its place in each. The outermost
    /// comes first.
    pub(super) fn frames(&self, address: u32) -> Vec<(usize, Place)> {
        let earlier = &self.code[..self.code.partition_point(|&(start, _)| start <= address)];
        let innermost = earlier.last().and_then(|&(_, site)| Some(self.sites[site?]));
        let sites = std::iter::successors(innermost, |site| Some(self.sites[site.caller?]));
        let mut frames: Vec<_> = sites.map(|site| (site.function, site.place)).collect();
        frames.reverse();
        frames
    }

    /// `FILE:LINE`
    pub(crate) fn spell(&self, place: Place) -> String {
        format!("{}:{}", self.files[place.file].path, place.line)
    }

    /// Whether every index is in range, as it need not be in a file that has been damaged.
    pub(super) fn is_sound(&self) -> bool {
        let Coverage { counters, lines, functions, choices } = &self.coverage;
        let has = |place: Place| place.file < self.files.len();
        let called = functions.iter().map(|(_, calls)| calls);
        let mut counts = lines.iter().chain(called).chain(choices.iter().flatten());
        counts
            .all(|it| has(it.place) && it.added.iter().chain(&it.subtracted).all(|n| n < counters))
            && choices.iter().all(|arms| !arms.is_empty())
            && self.functions.iter().all(|function| has(function.definition))
            && self.code.iter().all(|&(_, site)| site < Some(self.sites.len()))
            && self.sites.iter().enumerate().all(|(index, site)| {
                has(site.place) && site.function < self.functions.len() && site.caller < Some(index)
            })
    }
}

impl Count {
    /// A program that is killed may have counted a test and not yet its outcome, never the reverse.
    pub(crate) fn value(&self, counters: &[u64]) -> u64 {
        let value = |&counter: &u32| counters[counter as usize];
        let sum = self.added.iter().map(value).fold(0, u64::saturating_add);
        sum.saturating_sub(self.subtracted.as_ref().map_or(0, value))
    }
}

struct Writer<'a> {
    sources: &'a Sources,
    legend: Legend,
    files: BTreeMap<&'a str, usize>,
    /// By name, file and definition.
    functions: HashMap<(Option<Name>, usize, Span), usize>,
    sites: HashMap<Site, usize>,
    chains: HashMap<Span, Option<usize>>,
}

impl<'a> Writer<'a> {
    fn chain(&mut self, site: Span) -> Option<usize> {
        if let Some(&known) = self.chains.get(&site) {
            return known;
        }
        let frames: Vec<_> = self.sources.chain(site).collect();
        let innermost =
            frames.into_iter().rfold(None, |caller, it| self.site(it, caller).or(caller));
        *self.chains.entry(site).or_insert(innermost)
    }

    fn site(&mut self, frame: Frame, caller: Option<usize>) -> Option<usize> {
        let place = self.place(frame.span)?;
        let definition = self.place(frame.definition).unwrap_or(place);
        let Legend { functions, sites, .. } = &mut self.legend;
        let key = (frame.function, definition.file, frame.definition);
        let function = *self.functions.entry(key).or_insert_with(|| {
            let name = self.sources.reported_name(frame);
            let name = name.map_or(Frame::TOP_LEVEL, Name::as_str).into();
            functions.push(Function { name, definition });
            functions.len() - 1
        });
        // What has no definition is placed at its first line of code.
        functions[function].definition = functions[function].definition.min(definition);
        let site = Site { function, place, caller };
        Some(*self.sites.entry(site).or_insert_with(|| {
            sites.push(site);
            sites.len() - 1
        }))
    }

    /// Generated code is placed where its directives say, as in messages.
    fn place(&mut self, span: Span) -> Option<Place> {
        let (holder, location) = (self.sources.file(span)?, self.sources.locate(span)?);
        let (sources, files) = (self.sources, &mut self.legend.files);
        let file = *self.files.entry(location.path).or_insert_with(|| {
            let is_named = |file: &&SourceFile| file.path() == location.path;
            let text = Some(holder).filter(is_named).or_else(|| sources.files().find(is_named));
            files.push(File {
                path: location.path.into(),
                is_library: holder.origin() == Origin::Library,
                lines: text.into_iter().flat_map(SourceFile::quoted_lines).collect(),
            });
            files.len() - 1
        });
        Some(Place { file, line: location.line })
    }

    fn coverage(&mut self, coverage: &flint_frontend::Coverage) -> Coverage {
        let mut count = |count: &flint_frontend::Count| Count {
            place: self.place(count.span).expect("only code in a file is counted"),
            added: count.added.clone(),
            subtracted: count.subtracted,
        };
        Coverage {
            counters: coverage.counters,
            lines: coverage.lines.iter().map(&mut count).collect(),
            functions: (coverage.functions.iter())
                .map(|(name, calls)| (name.to_string(), count(calls)))
                .collect(),
            choices: (coverage.choices.iter())
                .map(|arms| arms.iter().map(&mut count).collect())
                .collect(),
        }
    }
}
