//! `--dump-ir`, and the options that shape it.

use std::fs;
use std::io;
use std::time::Duration;

use flint_frontend::SyntaxNode;
use flint_ir::{Name, PrintOptions};
use similar::TextDiff;

use super::arguments::{DumpFormat, Settings};
use super::reporter::selects;
use super::{highlight, json, output};
use crate::error::cannot_write;
use crate::ledger::{Ledger, Role};
use crate::{Product, Step};

/// After this long, a diff settles for being correct rather than short.
const DIFF_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Dumps<'a> {
    settings: &'a Settings,
    ledger: &'a Ledger,
    /// How many steps have had a product. It numbers the files.
    count: usize,
    /// The last product, if diffs are wanted.
    previous: Option<Listing>,
    /// The steps that have been dumped, and whether any dump had something in it.
    shown: Vec<&'static str>,
    has_content: bool,
}

struct Listing {
    step: &'static str,
    extension: &'static str,
    text: String,
}

impl<'a> Dumps<'a> {
    pub(super) fn new(settings: &'a Settings, ledger: &'a Ledger) -> io::Result<Option<Self>> {
        if let Some(folder) = &settings.dump_dir {
            fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
        }
        Ok(settings.wants_dumps().then_some(Self {
            settings,
            ledger,
            count: 0,
            previous: None,
            shown: Vec::new(),
            has_content: false,
        }))
    }

    pub(super) fn after(&mut self, step: &Step<'_>) -> io::Result<()> {
        self.count += usize::from(!matches!(step.product, Product::Nothing | Product::Syntax(..)));
        let is_selected = selects(self.settings.dump_ir.as_deref().unwrap_or_default(), step.name);
        if !is_selected && !self.settings.dump_diff {
            return Ok(());
        }
        if self.settings.dump_format == Some(DumpFormat::Json) {
            let Some(document) = json::document(step) else { return Ok(()) };
            return self.show(step.name, "json", &format!("{document}\n"));
        }
        let Some(listing) = self.listing(step) else { return Ok(()) };
        if is_selected {
            self.has_content |= !listing.text.trim().is_empty();
            match self.previous.as_ref().filter(|old| old.extension == listing.extension) {
                Some(old) => self.show(step.name, "diff", &difference(old, &listing))?,
                None => self.show(step.name, listing.extension, &listing.text)?,
            }
        }
        self.previous = self.settings.dump_diff.then_some(listing);
        Ok(())
    }

    /// What was asked for by name and never shown.
    pub(super) fn omissions(&self) -> Vec<String> {
        let steps = self.settings.dump_ir.iter().flatten();
        let steps = steps.filter(|name| !self.shown.contains(&name.as_str())).map(|name| {
            format!("`{name}` was not dumped: it did not run, or has no dump in this format")
        });
        let function =
            self.settings.dump_function.iter().filter(|_| !self.has_content).map(|name| {
                format!(
                    "no dump has a function `{name}`; if there was one, it is inlined or unused"
                )
            });
        steps.chain(function).collect()
    }

    fn listing(&self, step: &Step<'_>) -> Option<Listing> {
        let (only, basis) = (self.settings.dump_function.as_deref(), self.settings.show_basis);
        let is_drawn = self.settings.dump_format == Some(DumpFormat::Dot);
        if is_drawn && !matches!(step.product, Product::Cps(_)) {
            return None;
        }
        let (extension, text) = match step.product {
            Product::Nothing => return None,
            Product::Syntax(files, _) => {
                let mut text = String::new();
                files.iter().for_each(|file| outline(file, 0, &mut text));
                ("tree", text)
            }
            Product::Lambda(program) => {
                let options = PrintOptions::default()
                    .with_library(basis || only.is_some())
                    .with_sites(self.settings.show_sites);
                ("flint", program.display(&options.with_function(only.map(Name::new))).to_string())
            }
            Product::Cps(program) => {
                let listing = self.selection(program).with_sites(self.settings.show_sites);
                if is_drawn { ("dot", listing.graphviz()) } else { ("cps", listing.to_string()) }
            }
            Product::Machine(program, image) => {
                let selection = self.selection(program);
                ("s", flint_codegen_x64::disassemble(program, image, |it| selection.shows(it)))
            }
        };
        Some(Listing { step: step.name, extension, text })
    }

    fn selection<'p>(&'p self, program: &'p flint_cps::Program) -> flint_cps::Listing<'p> {
        match &self.settings.dump_function {
            Some(name) => program.listing().only(name),
            None if self.settings.show_basis => program.listing(),
            None => program.listing().without_library(),
        }
    }

    fn show(&mut self, step: &'static str, extension: &str, text: &str) -> io::Result<()> {
        self.shown.push(step);
        if let Some(folder) = &self.settings.dump_dir {
            let path = folder.join(format!("{:02}-{step}.{extension}", self.count));
            return self.ledger.write(Role::Dump, &path, text);
        }
        let text = match (extension, text) {
            ("json" | "dot", _) => return output::print(text),
            ("diff", "") => format!("; after {step}: no change\n\n"),
            _ => format!("; after {step}\n{text}\n"),
        };
        let text = match self.settings.color.applies_to(&io::stdout()) {
            true if extension == "diff" => highlight::difference(&text),
            true => highlight::code(&text),
            false => text,
        };
        output::print(&text)
    }
}

/// A line for each node, indented by its depth as far as that helps.
fn outline(node: &SyntaxNode, depth: usize, text: &mut String) {
    let name = node.text.as_ref().map_or(String::new(), |name| format!(" {name}"));
    *text += &format!("{:1$}{2}{name}\n", "", 2 * depth.min(48), node.kind);
    node.children.iter().for_each(|child| outline(child, depth + 1, text));
}

fn difference(old: &Listing, new: &Listing) -> String {
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(&old.text, &new.text);
    diff.unified_diff().header(old.step, new.step).to_string()
}
