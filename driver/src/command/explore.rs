//! `flintc explore`: one HTML page that shows what every pass did.
//!
//! The page is `explore/page.html` with the record of the compilation inside it, as JSON. Most
//! lines survive most passes, so each distinct line is stored once and a step lists their numbers.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use flint_ir::{Diagnostic, Origin, PrintOptions, Sources, Span};
use serde_json::{Value, json};
use similar::{Algorithm, DiffTag};

use super::arguments::Settings;
use crate::ledger::Role;
use crate::{Compiler, Error, Input, Observer, Product, Step};

#[derive(Args, Debug, PartialEq)]
pub(super) struct Explore {
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The page to write [default: the last FILE with the extension .html]
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,
}

const PAGE: &str = include_str!("explore/page.html");

/// What the record replaces in the page.
const PLACEHOLDER: &str = "\"RECORD\"";

/// After this long, a diff settles for being correct rather than short.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);

impl Explore {
    pub(super) fn run(
        &self,
        compiler: &mut Compiler<'_>,
        settings: &Settings,
    ) -> Result<(), Error> {
        let last = self.files.last().expect("the parser should demand a file");
        let output = self.output.clone().unwrap_or_else(|| last.with_extension("html"));
        compiler.ledger.claim(Role::Result, &output)?;
        let outer = compiler.observer.take();
        let mut recorder = Recorder {
            outer,
            record: Record { shows_basis: settings.show_basis, ..Record::default() },
        };
        let (frontend, pipeline) = (compiler.frontend.clone(), compiler.pipeline.clone());
        let Compiler { verify, validate, fuel, .. } = *compiler;
        let observer: Option<&mut dyn Observer> = Some(&mut recorder);
        let result = Compiler {
            frontend,
            pipeline,
            verify,
            validate,
            fuel,
            observer,
            linkage: compiler.linkage.clone(),
            ledger: compiler.ledger.clone(),
            remarks: true,
            ..Compiler::new()
        }
        .compile(Input::Files(&self.files));
        // The steps up to a wrong one are what its author most wants to see.
        if !recorder.record.steps.is_empty() {
            let page = recorder.record.page(&last.display().to_string());
            compiler.ledger.write(Role::Result, &output, page)?;
        }
        result.map(drop)
    }
}

struct Recorder<'a> {
    outer: Option<&'a mut dyn Observer>,
    record: Record,
}

impl Observer for Recorder<'_> {
    fn starting(&mut self, name: &'static str) {
        self.outer.iter_mut().for_each(|outer| outer.starting(name));
    }

    fn finished(&mut self, step: &Step<'_>) -> io::Result<()> {
        self.record.add(step);
        self.outer.iter_mut().try_for_each(|outer| outer.finished(step))
    }

    fn warning(&mut self, warning: &Diagnostic, sources: &Sources) {
        self.outer.iter_mut().for_each(|outer| outer.warning(warning, sources));
    }
}

#[derive(Default)]
struct Record {
    shows_basis: bool,
    /// The lines of the user's files, each file after a heading. They are counted from one.
    source: Vec<Value>,
    /// For the start of each of those files, the row of its heading.
    headings: HashMap<u32, usize>,
    texts: Vec<String>,
    numbers: HashMap<String, usize>,
    /// The form and the lines of the last step.
    previous: (&'static str, Vec<usize>),
    steps: Vec<Value>,
}

impl Record {
    fn add(&mut self, step: &Step<'_>) {
        let (Some((form, lines)), Some(sources)) =
            (self.listing(step.product), step.product.sources())
        else {
            return;
        };
        if self.steps.is_empty() {
            self.read(sources);
        }
        // A line with no span of its own, such as `else`, goes with the line above it.
        let mut row = 0;
        let mut origin = |(text, span): &(String, Span)| {
            if *span != Span::NONE || !text.starts_with(' ') {
                row = self.row(*span, sources);
            }
            row
        };
        let origins: Vec<_> = lines.iter().map(&mut origin).collect();
        let lines: Vec<_> = lines.into_iter().map(|(text, _)| self.number(text)).collect();
        let changes = (self.previous.0 == form).then(|| changes(&self.previous.1, &lines));

        let mut seen = HashSet::new();
        let remarks = step.report.remarks().into_iter();
        let remarks: Vec<_> = remarks
            .map(|remark| (self.row(remark.span, sources), &remark.message))
            .filter(|&remark| remark.0 != 0 && seen.insert(remark))
            .collect();
        self.steps.push(json!({
            "name": step.name,
            "form": form,
            "size": step.product.size(),
            "milliseconds": step.elapsed.as_secs_f64() * 1e3,
            "counts": step.report.counts().filter(|count| count.1 > 0).collect::<Vec<_>>(),
            "remarks": remarks,
            "lines": lines,
            "origins": origins,
            "changes": changes,
        }));
        self.previous = (form, lines);
    }

    fn listing(&self, product: Product<'_>) -> Option<(&'static str, Vec<(String, Span)>)> {
        Some(match product {
            Product::Lambda(program) => {
                ("lambda", program.lines(&PrintOptions::default().with_library(self.shows_basis)))
            }
            Product::Cps(program) => {
                let listing = if self.shows_basis {
                    program.listing()
                } else {
                    program.listing().without_library()
                };
                ("cps", listing.lines())
            }
            Product::Machine(program, image) => {
                let is_shown = |function: &flint_cps::Function| {
                    self.shows_basis || function.is_users(&program.sources)
                };
                ("asm", flint_codegen_x64::disassembly_lines(program, image, is_shown))
            }
            Product::Syntax(..) | Product::Nothing => return None,
        })
    }

    fn read(&mut self, sources: &Sources) {
        for file in sources.files().filter(|file| file.origin() == Origin::User) {
            self.source.push(json!([0, file.path()]));
            self.headings.insert(file.span(0..0).start, self.source.len());
            self.source.extend((1..).zip(file.quoted_lines()).map(|line: (usize, _)| json!(line)));
        }
    }

    /// The row of the source at which a span starts, or zero if that is not shown.
    fn row(&self, span: Span, sources: &Sources) -> usize {
        let row = sources.file(span).and_then(|file| {
            let heading = self.headings.get(&file.span(0..0).start)?;
            Some(heading + file.line_and_column(file.range(span).start).0)
        });
        row.unwrap_or(0)
    }

    fn number(&mut self, text: String) -> usize {
        *self.numbers.entry(text).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            self.texts.len() - 1
        })
    }

    fn page(self, title: &str) -> String {
        let fields = [
            ("title", json!(title)),
            ("source", self.source.into()),
            ("texts", self.texts.into()),
            ("steps", self.steps.into()),
        ];
        // With no `<` in it, nothing in the record can end the script that holds it.
        let record = fields.into_iter().collect::<Value>().to_string().replace('<', "\\u003c");
        PAGE.replacen(PLACEHOLDER, &record, 1)
    }
}

/// Each run of lines that differs: where it starts and how long it is, before and then after.
fn changes(before: &[usize], after: &[usize]) -> Vec<[usize; 4]> {
    let deadline = Some(Instant::now() + DIFF_PATIENCE);
    let operations =
        similar::capture_diff_slices_deadline(Algorithm::Patience, before, after, deadline);
    let differing =
        operations.iter().map(|each| each.as_tag_tuple()).filter(|each| each.0 != DiffTag::Equal);
    differing.map(|(_, old, new)| [old.start, old.len(), new.start, new.len()]).collect()
}
