//! Every pass keeps sites, on real programs. The lowered program says which are right: it has each
//! place of the source with its function, and shows what each direct call runs.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use flint_ir::{Frame, Name, PrintOptions, Program, Sources, Span, Term};
use flintc::{Compiler, Input, Observer, Product, Step};

fn benchmarks() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benchmarks");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "sml"));
    paths.sort();
    paths
}

/// `FLINT_SITES` names another program to try.
#[test]
fn every_pass_keeps_sites() {
    let paths = std::env::var_os("FLINT_SITES").map_or_else(benchmarks, |path| vec![path.into()]);
    let mut auditor = Auditor::default();
    for path in paths {
        let mut compiler = Compiler::new();
        compiler.observer = Some(&mut auditor);
        compiler.compile(Input::Files(&[path])).unwrap();
    }
    let Auditor { instructions, with_site, links, faults, .. } = auditor;
    assert!(faults.is_empty(), "{faults:#?}");
    println!("{with_site} of {instructions} instructions have a site; {links} links were checked");
    assert!(100 * with_site >= 99 * instructions && links > 1000);
}

#[test]
fn sites_and_names_survive_both_text_forms() {
    struct Reader(usize);

    /// What a pass can see of each line's site.
    fn seen(lines: Vec<(String, Span)>, sources: &Sources) -> Vec<String> {
        let link = |frame: Frame| {
            let place = sources.locate(frame.span).unwrap();
            format!(" {place} {:?} {}", frame.function, sources.is_library(frame.span))
        };
        let show =
            |(text, site)| sources.frames(site).map(link).fold(text, |all: String, it| all + &it);
        lines.into_iter().map(show).collect()
    }

    impl Observer for Reader {
        fn finished(&mut self, step: &Step<'_>) -> io::Result<()> {
            let (before, after) = match step.product {
                Product::Lambda(program) if matches!(step.name, "lower" | "inline") => {
                    let options = PrintOptions::default().with_sites(true);
                    let again = flint_ir::parse(&program.display(&options).to_string()).unwrap();
                    [program, &again].map(|it| seen(it.lines(&options), &it.sources)).into()
                }
                Product::Cps(program) if step.name == "calls" => {
                    let text = program.listing().as_file().with_sites(true).to_string();
                    let again = flintc::cps::parse(&text).unwrap();
                    let code = |it: &flintc::cps::Program| {
                        let mut lines = it.listing().lines();
                        lines.retain(|(text, _)| !text.starts_with("  k"));
                        seen(lines, &it.sources)
                    };
                    (code(program), code(&again))
                }
                _ => return Ok(()),
            };
            assert_eq!(before.len(), after.len());
            before.iter().zip(&after).for_each(|(before, after)| assert_eq!(before, after));
            self.0 += 1;
            Ok(())
        }
    }

    let mut reader = Reader(0);
    let mut compiler = Compiler::new();
    compiler.observer = Some(&mut reader);
    compiler.compile(Input::Files(&benchmarks()[1..2])).unwrap();
    assert_eq!(reader.0, 4);
}

#[test]
fn names_are_qualified_where_they_are_first_bound() {
    let text = b"
        functor Make () = struct fun insert x = let fun walk y = [x, y] in walk end end
        structure Outer = struct structure Inner = Make () end
        structure Alias = Outer.Inner
        val basis = List.map
        structure List = struct fun map x = x + 1 end
        val () = app (print o Int.toString) (basis List.map (Alias.insert 1 2))";
    let program = Compiler::new().lower(Input::Text { name: "names.sml", text }).unwrap();
    let (mut own, mut library) = (Vec::new(), Vec::new());
    program.walk(program.main, &mut |variables, term| {
        for &variable in variables.iter().filter(|_| matches!(term, Term::Functions(_))) {
            match program.library_name(variable) {
                Some(name) => library.push(name.as_str()),
                None => own.push(program[variable].qualified_name().as_str()),
            }
        }
    });
    assert_eq!(own, ["Outer.Inner.insert", "Outer.Inner.insert.walk", "List.map"]);
    assert!(library.contains(&"List.map"), "{library:?}");
}

#[derive(Default)]
struct Auditor {
    /// The places of calls, raises and primitives in the lowered program.
    places: HashSet<Frame>,
    /// The places of calls, each with the source function that it runs if that is plain to see.
    calls: HashMap<Frame, Option<Name>>,
    /// The wrong chains, each with the step that it first appeared after.
    faults: BTreeMap<String, String>,
    links: usize,
    instructions: usize,
    with_site: usize,
}

impl Auditor {
    fn learn(&mut self, program: &Program) {
        let frame = |site| program.sources.frames(site).next();
        let mut callees = HashMap::new();
        (self.places, self.calls) = Default::default();
        program.walk(program.main, &mut |variables, term| {
            self.places.extend(frame(term.span()));
            match *term {
                Term::Functions(ref functions) => {
                    for (&variable, &function) in variables.iter().zip(functions) {
                        let inside = frame(program.site_within(program[function].body));
                        callees.insert(variable, inside.and_then(|frame| frame.function));
                    }
                }
                Term::Call { function, span, .. } => {
                    let callee = function.variable().and_then(|it| *callees.get(&it)?);
                    if let Some(frame) = frame(span) {
                        let known = self.calls.entry(frame).or_insert(callee);
                        *known = known.filter(|_| *known == callee);
                    }
                }
                _ => {}
            }
        });
    }

    /// Each link of a chain is a place of the source, and calls the function of the link before.
    fn audit(&mut self, step: &str, site: Span, sources: &Sources) {
        let frames: Vec<_> = sources.frames(site).collect();
        for pair in frames.windows(2) {
            self.links += 1;
            let is_right = |callee: &Option<Name>| callee.is_none() || *callee == pair[0].function;
            if !self.calls.get(&pair[1]).is_some_and(is_right) {
                let place = sources.locate(pair[1].span).unwrap();
                let fault = format!("{place} does not call {:?}", pair[0].function);
                self.faults.entry(fault).or_insert_with(|| step.into());
            }
        }
    }
}

impl Observer for Auditor {
    fn finished(&mut self, step: &Step<'_>) -> io::Result<()> {
        match step.product {
            Product::Lambda(program) if step.name == "lower" => self.learn(program),
            Product::Lambda(program) => {
                program.for_each_site(program.main, &mut |site| {
                    self.audit(step.name, site, &program.sources)
                });
            }
            Product::Cps(program) => {
                for site in program.functions.values().flat_map(|function| function.sites()) {
                    self.audit(step.name, site, &program.sources);
                }
            }
            Product::Machine(program, image) => {
                for (line, site) in flint_codegen_x64::disassembly_lines(program, image, |_| true) {
                    let has_site = site != Span::NONE;
                    self.instructions += usize::from(line.starts_with("    "));
                    self.with_site += usize::from(line.starts_with("    ") && has_site);
                }
                let calls = program.functions.values().flat_map(|it| it.continuations.values());
                for site in calls.filter(|it| it.transfer.call().is_some()).map(|it| it.span) {
                    let Some(frame) = program.sources.frames(site).next() else { continue };
                    let place = program.sources.locate(site).unwrap();
                    let is_definition =
                        || program.functions.values().any(|it| it.span.unscoped() == frame.span);
                    if !self.places.contains(&frame) && !is_definition() {
                        self.faults.insert(format!("{place} is no call"), step.name.into());
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}
