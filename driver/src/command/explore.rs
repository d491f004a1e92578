//! `flintc explore`: one HTML page that shows what every pass did.
//!
//! This side watches the compilation and makes a record of it. The scripts in `pages/explorer` show
//! the record, and `pages/explorer/record.js` gives its shape.

mod changes;
mod listing;
mod places;
mod record;

use std::io;
use std::path::PathBuf;

use clap::Args;
use flint_ir::{Diagnostic, Sources};

use self::record::Record;
use super::arguments::Settings;
use super::pages::{Page, module};
use crate::ledger::Role;
use crate::{Compiler, Error, Input, Observer, Step};

#[derive(Args, Debug, PartialEq)]
pub(super) struct Explore {
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The page to write [default: the last FILE with the extension .html]
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,
}

const PAGE: Page = Page {
    body: include_str!("pages/explorer/page.html"),
    style: include_str!("pages/explorer/style.css"),
    modules: &[
        module!("explorer/main.js"),
        module!("explorer/code.js"),
        module!("explorer/lists.js"),
        module!("explorer/listing.js"),
        module!("explorer/panel.js"),
        module!("explorer/record.js"),
        module!("explorer/steps.js"),
    ],
};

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
        let record = Record::new(&compiler.pipeline, settings.show_basis);
        let mut recorder = Recorder { outer, record };
        let (frontend, pipeline) = (compiler.frontend.clone(), compiler.pipeline.clone());
        let Compiler { verify, validate, fuel, bisect, .. } = *compiler;
        let observer: Option<&mut dyn Observer> = Some(&mut recorder);
        let result = Compiler {
            frontend,
            pipeline,
            verify,
            validate,
            fuel,
            bisect,
            observer,
            linkage: compiler.linkage.clone(),
            ledger: compiler.ledger.clone(),
            remarks: true,
            ..Compiler::new()
        }
        .compile(Input::Files(&self.files));
        // The steps up to a wrong one are what its author most wants to see.
        if let Some(record) = recorder.record.finish(result.as_ref().err()) {
            let page = PAGE.render(&format!("{} - flintc explore", last.display()), &record);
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
        self.record.start(name);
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
