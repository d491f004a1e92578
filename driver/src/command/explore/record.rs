//! The record of a compilation, in the shape that `pages/explorer/record.js` gives.
//!
//! Most lines survive most passes, so each distinct line is stored once and a step lists their
//! numbers. Each step's list is packed by itself, and the lines in batches, so the page unpacks only
//! what it shows.

use flint_ir::{Name, Sources, Span, Term};
use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::changes;
use super::listing::Listing;
use super::places::{Place, Places};
use crate::command::pages::pack;
use crate::command::pass_list;
use crate::{Error, Pipeline, Product, Step};

/// How many distinct lines are packed together: enough to compress well.
const BATCH: usize = 4096;

pub(super) struct Record {
    shows_basis: bool,
    descriptions: HashMap<&'static str, &'static str>,
    places: Places,
    /// Each function of the source, by its qualified name.
    functions: IndexSet<(Name, Place)>,
    /// The distinct lines, without their indentation.
    texts: IndexSet<String>,
    steps: Vec<Value>,
    previous: Option<Listing>,
    /// The step that has started and has made no program so far.
    unfinished: Option<&'static str>,
}

impl Record {
    pub(super) fn new(pipeline: &Pipeline, shows_basis: bool) -> Self {
        Self {
            shows_basis,
            descriptions: pass_list::descriptions(pipeline).collect(),
            places: Places::new(shows_basis),
            functions: IndexSet::new(),
            texts: IndexSet::new(),
            steps: Vec::new(),
            previous: None,
            unfinished: None,
        }
    }

    pub(super) fn start(&mut self, name: &'static str) {
        // What a check finds is the fault of the step before it.
        if !matches!(name, "verify" | "validate") {
            self.unfinished = Some(name);
        }
    }

    pub(super) fn add(&mut self, step: &Step<'_>) {
        let (Some(listing), Some(sources)) =
            (Listing::of(step.product, self.shows_basis), step.product.sources())
        else {
            return;
        };
        if self.steps.is_empty() {
            self.places.read(sources);
            self.find_functions(step.product, sources);
        }
        let previous = self.previous.take().filter(|previous| previous.form == listing.form);
        let changes = previous.map(|previous| changes::between(&previous.lines, &listing.lines));
        let (remarks, hidden) = self.remarks(step, sources);
        let entry = json!({
            "name": step.name,
            "description": self.description(step.name),
            "form": listing.form.name(),
            "size": step.product.size(),
            "milliseconds": step.elapsed.as_secs_f64() * 1e3,
            "counts": step.report.counts().filter(|count| count.1 > 0).collect::<Vec<_>>(),
            "remarks": remarks,
            "hiddenRemarks": hidden,
            "changeCount": changes.as_ref().map(Vec::len),
            "listing": self.packed(&listing, &changes.unwrap_or_default(), sources),
        });
        self.steps.push(entry);
        (self.previous, self.unfinished) = (Some(listing), None);
    }

    /// The page's data, unless the compilation failed with nothing to show, as when a file is missing.
    pub(super) fn finish(mut self, error: Option<&Error>) -> Option<Value> {
        let place = error.and_then(|error| self.place_of(error));
        if self.steps.is_empty() && place.is_none() {
            return None;
        }
        if let Some(name) = self.unfinished.filter(|_| error.is_some()) {
            self.steps.push(json!({
                "name": name,
                "description": self.description(name),
                "form": self.previous.as_ref().map_or("lambda", |listing| listing.form.name()),
                "size": null,
                "milliseconds": 0,
                "counts": [],
                "remarks": [],
                "hiddenRemarks": 0,
                "changeCount": null,
                "listing": null,
            }));
        }
        let texts = Vec::from_iter(self.texts);
        let (files, sites) = self.places.finish();
        let functions = self.functions.iter().map(|(name, place)| (name.as_str(), place));
        Some(json!({
            "files": files,
            "functions": functions.collect::<Vec<_>>(),
            "steps": self.steps,
            "batchSize": BATCH,
            "batches": texts.par_chunks(BATCH).map(|it| pack(&json!(it))).collect::<Vec<_>>(),
            "sites": pack(&sites),
            "failure": error.map(|error| json!({ "message": error.to_string(), "place": place })),
        }))
    }

    fn description(&self, step: &str) -> &'static str {
        self.descriptions.get(step).copied().unwrap_or_default()
    }

    fn find_functions(&mut self, product: Product<'_>, sources: &Sources) {
        let mut define = |name: Name, span: Span| {
            if self.places.shows(span, sources) {
                self.functions.extend(self.places.place(span, sources).map(|place| (name, place)));
            }
        };
        match product {
            Product::Lambda(program) => program.walk(program.main, &mut |variables, term| {
                let functions = variables.iter().filter(|_| matches!(term, Term::Functions(_)));
                functions.for_each(|&it| define(program[it].qualified_name(), program[it].span));
            }),
            Product::Cps(program) => {
                program.functions.values().for_each(|it| define(it.name, it.span));
            }
            _ => {}
        }
    }

    /// The distinct remarks that the page shows, and how many others there are.
    fn remarks(&mut self, step: &Step<'_>, sources: &Sources) -> (Vec<Value>, usize) {
        let (mut shown, mut hidden) = (IndexSet::new(), HashSet::new());
        for remark in step.report.remarks() {
            let spans = [remark.span, remark.callee];
            let [place, callee] = spans.map(|span| self.places.place(span, sources));
            // A call in the library of one of the user's functions is the user's concern.
            if self.shows_basis || spans.iter().any(|&span| self.places.shows(span, sources)) {
                shown.insert((place, callee, &remark.message));
            } else {
                hidden.insert((place, callee, &remark.message));
            }
        }
        let entry = |(place, callee, message)| json!({ "place": place, "callee": callee, "message": message });
        (shown.into_iter().map(entry).collect(), hidden.len())
    }

    fn packed(
        &mut self,
        listing: &Listing,
        changes: &[changes::Change],
        sources: &Sources,
    ) -> String {
        let lines = || listing.lines.iter();
        let indents = lines().map(|line| line.text.len() - line.text.trim_start().len());
        let texts = lines().map(|line| self.texts.insert_full(line.text.trim_start().into()).0);
        let mut known = HashMap::new();
        let sites = lines().map(|line| {
            *known.entry(line.site).or_insert_with(|| self.places.site(line.site, sources))
        });
        let changes = changes.iter().map(|(old, new)| [old.start, old.end, new.start, new.end]);
        pack(&json!({
            "indents": indents.collect::<Value>(),
            "texts": differences(texts),
            "sites": differences(sites),
            "changes": changes.collect::<Value>(),
        }))
    }

    fn place_of(&mut self, error: &Error) -> Option<Place> {
        let (diagnostic, sources) = match error {
            Error::Refused { diagnostics, sources } => {
                (diagnostics.iter().find(|it| it.is_error())?, sources)
            }
            Error::Bug(bug) => (&bug.diagnostic, &bug.sources),
            Error::Io(_) => return None,
        };
        self.places.read(sources);
        self.places.place(sources.users_place(diagnostic.span), sources)
    }
}

/// Each number less the one before. Neighbouring lines have neighbouring numbers, so these pack well.
fn differences(numbers: impl Iterator<Item = usize>) -> Value {
    let mut previous = 0;
    numbers.map(|number| number as i64 - std::mem::replace(&mut previous, number as i64)).collect()
}
