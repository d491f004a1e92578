//! The front end of an interactive top level: phrases in, and an open program for each.
//!
//! One elaborator lives on. A phrase is [read](TopLevel::read), then [prepared](TopLevel::prepare),
//! which gives the program to run, and is then [concluded](TopLevel::conclude) by how that ended.
//!
//! Only what has an effect runs when it is declared. Functions are compiled when a phrase needs
//! them, as a part of that phrase's program. So a call is optimised with all that it reaches, as in a
//! build, and only state has to keep a fixed layout. The `ledger` says how.
//!
//! ```
//! use flint_frontend::top_level::{Answer, Ending, Manner, TopLevel};
//! use flint_frontend::{Input, Options};
//!
//! let mut top_level = TopLevel::new(Options::default());
//! let first = top_level.first_phrase();
//! top_level.conclude(first, Ending::Finished);
//!
//! let phrases = top_level.read(Input::Text { name: "stdin", text: b"fun twice x = (x, x)" });
//! let manner = Manner { width: Some(80), is_typed: true };
//! let prepared = top_level.prepare(&phrases.unwrap()[0], manner).unwrap();
//! assert!(prepared.program.is_none());
//! assert!(matches!(&prepared.answers[0], Answer::Value { ty, .. } if ty == "'a -> 'a * 'a"));
//! ```

mod ledger;

use std::ops::Range;
use std::rc::Rc;

use flint_ir::{Diagnostic, Name, Program, Sources, Span};
use hashbrown::HashMap;

use self::ledger::{Ledger, Plan, Purpose};
use crate::elaborate::{Declared, Elaborator, Goal, Held};
use crate::lower::{self, lower_phrase};
use crate::service::Interrupter;
use crate::syntax::ast::{BasisDeclaration, Project};
use crate::syntax::{self, Store};
use crate::typed::{ExpressionId, Showing};
use crate::{Input, Options, curtail_warnings};

/// The state of a top level, apart from its process.
///
/// It stays on the thread that made it, which should be [a deep one](flint_ir::on_deep_stack).
pub struct TopLevel {
    elaborator: Elaborator,
    ledger: Ledger,
    /// What each name in scope holds.
    scope: HashMap<(u8, Name), Vec<Held>>,
    /// `TopLevel.uncaught`
    uncaught: ExpressionId,
    /// As it was when the library had so many declarations.
    showing: (usize, Showing),
    /// How many programs have been made.
    programs: u32,
    /// How many unknown types have been frozen, each with a name of its own.
    frozen: usize,
}

/// Declarations that succeed or fail as one.
pub struct Phrase {
    project: Rc<Project>,
    groups: Option<Range<usize>>,
    warnings: Vec<Diagnostic>,
}

/// How a phrase has come, and how it is to be answered.
#[derive(Clone, Copy, Debug)]
pub struct Manner {
    /// The width in which values are laid out. Without one there are no answers.
    pub width: Option<usize>,
    /// Whether it comes from the prompt, where the same functions are called again and again.
    pub is_typed: bool,
}

/// A phrase that has been elaborated. It must be [concluded](TopLevel::conclude) before the next.
#[non_exhaustive]
pub struct Prepared {
    /// What must run, if anything must.
    pub program: Option<Program>,
    /// What that says when it has finished.
    pub number: u32,
    /// What the phrase declares, in order.
    pub answers: Vec<Answer>,
    /// What is doubtful in it.
    pub warnings: Vec<Diagnostic>,
    declared: Option<Declared>,
    holdings: Vec<((u8, Name), Vec<Held>)>,
    plan: Plan,
}

/// One thing that a phrase declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// A variable.
    Value {
        /// Its name.
        name: String,
        /// Its value.
        value: Shown,
        /// Its type.
        ty: String,
    },
    /// The lines that specify anything else.
    Other(Vec<String>),
}

/// What is known of a value before its phrase runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// There is nothing more to say of it.
    Function,
    /// The program sends its text.
    Awaited,
}

/// How far the program of a phrase has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It has not run, or has stopped before the phrase's own code.
    Unbegun,
    /// It has stopped in the phrase's own code.
    Unfinished,
    /// It has run to its end, or there was none.
    Finished,
}

type Refusable<T> = Result<T, Vec<Diagnostic>>;

impl TopLevel {
    /// A top level with the whole library in scope. Its [first phrase](Self::first_phrase) comes next.
    pub fn new(options: Options) -> Self {
        let mut elaborator = Elaborator::new(options, Goal::Compile, Sources::default());
        let uncaught = elaborator.begin_session();
        let (ledger, scope, showing) = Default::default();
        Self { elaborator, ledger, scope, uncaught, showing, programs: 0, frozen: 0 }
    }

    /// Has elaboration give up for as long as `interrupter` is raised. The phrase is then refused.
    pub fn heed(&mut self, interrupter: Option<Interrupter>) {
        self.elaborator.interrupter = interrupter;
    }

    /// What the spans of diagnostics refer to.
    pub fn sources(&self) -> &Sources {
        &self.elaborator.sources
    }

    /// What every other phrase needs: the printer, and the report of an exception.
    pub fn first_phrase(&mut self) -> Prepared {
        let unit = self.elaborator.unit();
        let code = [self.elaborator.showing(unit, 0), self.call("TopLevel", "start")];
        self.library_phrase(&code)
    }

    /// What follows a phrase that has failed while it ran. It puts the library's state in order.
    pub fn recovery_phrase(&mut self) -> Prepared {
        let code = self.call("Recovery", "closeSections");
        self.library_phrase(&[code])
    }

    /// What ends a program: it runs the actions of `OS.Process.atExit`, and exits.
    pub fn last_phrase(&mut self) -> Prepared {
        let code = self.call("Finish", "normally");
        self.library_phrase(&[code])
    }

    /// Reads and parses. That gives one phrase, except that an SML file which mentions `use` has one
    /// up to each top-level semicolon, so that each can see what the one before has loaded.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or parsed.
    pub fn read(&mut self, input: Input<'_>) -> Refusable<Vec<Phrase>> {
        let (options, mut warnings) = (self.elaborator.options().clone(), Vec::new());
        let sources = &mut self.elaborator.sources;
        let project =
            Rc::new(syntax::load(input, &options, &mut Store::default(), sources, &mut warnings));
        if warnings.iter().any(Diagnostic::is_error) {
            return Err(warnings);
        }
        let parts = match project.root[..] {
            [_, BasisDeclaration::Program(only)] if project.programs[only].mentions_use => {
                (0..project.programs[only].groups.len()).map(|it| Some(it..it + 1)).collect()
            }
            _ => vec![None],
        };
        let phrase = |groups| Phrase {
            project: project.clone(),
            groups,
            warnings: std::mem::take(&mut warnings),
        };
        Ok(parts.into_iter().map(phrase).collect())
    }

    /// Elaborates and lowers a phrase.
    ///
    /// # Errors
    ///
    /// If it has any, or has been interrupted. Nothing has then changed.
    pub fn prepare(&mut self, phrase: &Phrase, manner: Manner) -> Refusable<Prepared> {
        let mut declared = self.elaborate(phrase)?;
        let code =
            manner.width.map_or(Vec::new(), |width| self.elaborator.showings(&declared, width));
        let warnings = [phrase.warnings.clone(), std::mem::take(&mut declared.warnings)].concat();
        let purpose = if manner.is_typed { Purpose::Typed } else { Purpose::Loaded };
        let mut prepared = self.lower(Some(declared), &code, purpose)?;
        prepared.warnings.splice(..0, warnings);
        curtail_warnings(&mut prepared.warnings);
        if let (Some(declared), Some(_)) = (&prepared.declared, manner.width) {
            prepared.answers = self.elaborator.answers(declared);
        }
        Ok(prepared)
    }

    /// Keeps the bindings of a phrase that has finished, and discards those of any other.
    pub fn conclude(&mut self, prepared: Prepared, ending: Ending) {
        self.ledger.record(prepared.plan, ending);
        for (name, holding) in prepared.holdings {
            let dropped = match ending {
                Ending::Finished => self.scope.insert(name, holding).unwrap_or_default(),
                _ => holding,
            };
            self.ledger.release(dropped);
        }
        if let Some(declared) = prepared.declared.filter(|_| ending != Ending::Finished) {
            self.elaborator.discard(&declared);
        }
    }

    /// How many slots have been given out, and which have been released since the last call.
    pub fn take_slots(&mut self) -> (u32, Vec<u32>) {
        self.ledger.take_slots()
    }

    /// The type of a phrase that is an expression. Nothing is run.
    ///
    /// # Errors
    ///
    /// If it has any, or is a declaration.
    pub fn type_of(&mut self, phrase: &Phrase) -> Refusable<String> {
        self.elaborator.supposing(|elaborator| {
            let declared = elaborator.add_phrase(&phrase.project, phrase.groups.clone())?;
            elaborator.type_of_result(&declared).ok_or_else(no_expression)
        })
    }

    /// A program, not to be run, that has all the code for the value of an expression. Nothing changes.
    ///
    /// # Errors
    ///
    /// As for [`type_of`](Self::type_of).
    pub fn exhibit(&mut self, phrase: &Phrase) -> Refusable<Program> {
        // All is undone, since an annotation may settle a type that an earlier phrase left open.
        let (supposition, ledger) = (self.elaborator.suppose(), self.ledger.clone());
        let program = self.elaborate(phrase).and_then(|declared| {
            let result = self.elaborator.result(&declared).ok_or_else(no_expression)?;
            let prepared = self.lower(Some(declared), &[result], Purpose::Exhibited)?;
            prepared.program.ok_or_else(no_expression)
        });
        self.elaborator.roll_back(supposition);
        (self.ledger, self.showing) = (ledger, Default::default());
        program
    }

    /// The lines that specify whatever has a name such as `List` or `List.map`.
    pub fn specifications(&mut self, path: &str) -> Vec<String> {
        let (qualifiers, name) = split(path);
        self.elaborator.supposing(|it| it.specify(&qualifiers, Name::new(name)))
    }

    /// The names in scope that start like `path`, sorted. That of a structure ends with a dot.
    pub fn completions(&mut self, path: &str) -> Vec<String> {
        let (qualifiers, start) = split(path);
        let names = self.elaborator.supposing(|it| it.names_after(&qualifiers)).into_iter();
        let spell = |(name, is_structure): (Name, bool)| {
            let rest = name.as_str().strip_prefix(start)?;
            Some([path, rest, if is_structure { "." } else { "" }].concat())
        };
        let mut found: Vec<_> = names.filter_map(spell).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    fn elaborate(&mut self, phrase: &Phrase) -> Refusable<Declared> {
        let declared = self.elaborator.add_phrase(&phrase.project, phrase.groups.clone());
        declared.map_err(|mut diagnostics| {
            curtail_warnings(&mut diagnostics);
            diagnostics
        })
    }

    /// A call of a function of the library that takes and gives `()`.
    fn call(&mut self, structure: &str, name: &str) -> ExpressionId {
        let unit = self.elaborator.unit();
        self.elaborator.library_call(structure, name, unit)
    }

    fn library_phrase(&mut self, code: &[ExpressionId]) -> Prepared {
        self.lower(None, code, Purpose::Typed).expect("the Basis has no errors")
    }

    /// Makes the program that runs what has been `declared`, and then evaluates some more `code`.
    fn lower(
        &mut self,
        declared: Option<Declared>,
        code: &[ExpressionId],
        purpose: Purpose,
    ) -> Refusable<Prepared> {
        let holdings = declared.as_ref().map_or(Vec::new(), |it| self.elaborator.holdings(it));
        let (tree, declarations) = (&self.elaborator.tree, self.elaborator.declarations_so_far());
        let own = self.ledger.enter(tree, &self.elaborator.types, declarations);
        holdings.iter().for_each(|(_, holding)| self.ledger.retain(holding.clone()));
        let keeps_all = declared.is_some() && self.elaborator.has_extensions();
        let mut plan = self.ledger.plan(tree, own, keeps_all, (code, self.uncaught), purpose);
        // Code takes a type that is still unknown for `unit`. Either that code leaves no trace, as when
        // it only shows `ref []`, or no later phrase may settle the type.
        let (mut warnings, variables) = (Vec::new(), self.ledger.variables(&plan));
        if purpose != Purpose::Exhibited && self.elaborator.has_unknowns(&variables) {
            match plan.has_effects {
                true => warnings = self.elaborator.freeze_unknowns(&variables, &mut self.frozen),
                false => self.ledger.withhold(&mut plan),
            }
        }
        let (answers, number) = (Vec::new(), self.programs);
        let mut prepared =
            Prepared { program: None, number, answers, warnings, declared, holdings, plan };
        if prepared.plan.has_work {
            match self.program(&prepared.plan, code, purpose) {
                Ok(program) => prepared.program = Some(program),
                Err(errors) => {
                    self.conclude(prepared, Ending::Unbegun);
                    return Err(errors);
                }
            }
        }
        Ok(prepared)
    }

    fn program(
        &mut self,
        plan: &Plan,
        code: &[ExpressionId],
        purpose: Purpose,
    ) -> Refusable<Program> {
        if !self.ledger.has_slots() {
            let message = "this session has bound too many values: start another";
            return Err(vec![Diagnostic::error(Span::NONE, message)]);
        }
        let library = self.elaborator.declarations_so_far()[0].len();
        if self.showing.0 != library {
            self.showing = (library, self.elaborator.publish_library());
        }
        let parts = self.elaborator.parts_for_lowering();
        let [earlier, own] = [&plan.earlier, &plan.own]
            .map(|places| places.iter().map(|place| place.among(parts.declarations)).collect());
        let is_exhibit = purpose == Purpose::Exhibited;
        let phrase = lower::Phrase {
            number: self.programs,
            imports: &plan.imports,
            exports: &plan.exports,
            earlier,
            own,
            conclusions: if is_exhibit { &[] } else { code },
            exhibit: code.first().copied().filter(|_| is_exhibit),
            uncaught: self.uncaught,
            takes_interrupts: self.ledger.takes_interrupts,
        };
        self.programs += 1;
        lower_phrase(
            &phrase,
            (parts.tree, parts.types),
            &self.showing.1,
            parts.options,
            parts.sources,
        )
    }
}

fn no_expression() -> Vec<Diagnostic> {
    vec![Diagnostic::error(Span::NONE, "expected an expression")]
}

/// The qualifiers of a long name, and the rest.
fn split(path: &str) -> (Vec<Name>, &str) {
    let mut parts = path.split('.');
    let last = parts.next_back().unwrap_or_default();
    (parts.map(Name::new).collect(), last)
}
