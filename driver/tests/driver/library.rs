use std::io;

use flintc::ir::{self, Diagnostic, Pass, Report, Term};
use flintc::{Bug, Compiler, Error, Executable, Input, Level, Observer, Pipeline, Step, cps};

use crate::HELLO;

const INPUT: Input<'_> = Input::Text { name: "hello.sml", text: HELLO.as_bytes() };

/// A pass on either IR, made from a function.
struct Custom<P>(&'static str, fn(&mut P));

impl<P> Pass<P> for Custom<P> {
    fn name(&self) -> &'static str {
        self.0
    }

    fn description(&self) -> &'static str {
        "a test's pass"
    }

    fn run(&self, program: &mut P, _: &mut Report) -> Result<(), Diagnostic> {
        self.1(program);
        Ok(())
    }
}

#[derive(Default)]
struct Names(Vec<&'static str>);

impl Observer for Names {
    fn finished(&mut self, step: &Step<'_>) -> io::Result<()> {
        self.0.push(step.name);
        Ok(())
    }
}

fn output(executable: &Executable) -> Vec<u8> {
    executable.load().unwrap().command().output().unwrap().stdout
}

fn bug_of(pass: fn(&mut ir::Program)) -> Box<Bug> {
    let mut compiler = Compiler::new();
    compiler.validate = true;
    compiler.pipeline.lambda.insert_after("clone", Custom("planted", pass)).unwrap();
    match compiler.compile(INPUT) {
        Err(Error::Bug(bug)) => bug,
        other => panic!("expected a bug, found {other:?}"),
    }
}

#[test]
fn the_stages_alone_make_what_they_make_together() {
    let mut compiler = Compiler::new();
    let mut program = compiler.lower(INPUT).unwrap();
    compiler.run_lambda_passes(&mut program).unwrap();
    let mut converted = compiler.convert(&program).unwrap();
    compiler.run_cps_passes(&mut converted).unwrap();
    let executable = compiler.emit(&converted).unwrap();
    assert_eq!(output(&executable), b"hello\n");
    assert_eq!(executable, compiler.compile(INPUT).unwrap());
}

#[test]
fn passes_are_inserted_removed_and_reordered_on_either_ir() {
    let mut names = Names::default();
    let mut compiler = Compiler::new();
    compiler.observer = Some(&mut names);
    let Pipeline { lambda, cps, .. } = &mut compiler.pipeline;
    lambda.reorder(["lcontract", "inline", "derive", "clone", "equality", "lcontract"]).unwrap();
    lambda.remove("inline").unwrap();
    lambda.insert_before("lcontract", Custom("first", |_| {})).unwrap();
    lambda.insert_after("lcontract", Custom("last", |_| {})).unwrap();
    cps.insert_after("close", Custom("closed", |p: &mut cps::Program| assert!(p.is_closed())))
        .unwrap();
    assert!(lambda.remove("inline").unwrap_err().to_string().contains("first, lcontract, derive"));

    assert_eq!(output(&compiler.compile(INPUT).unwrap()), b"hello\n");
    let steps = names.0.join(" ");
    assert!(
        steps.starts_with("lower first lcontract derive clone equality lcontract last convert")
    );
    assert!(steps.contains(" close closed ") && steps.ends_with(" asm link"), "{steps}");
}

#[test]
fn a_pipeline_that_leaves_polymorphism_is_refused() {
    let mut compiler = Compiler::new();
    compiler.pipeline = Pipeline::standard(Level::O0, Default::default());
    compiler.pipeline.lambda.retain(|_| false);
    assert!(matches!(compiler.compile(INPUT), Err(Error::Refused { .. })));
}

#[test]
fn a_pass_that_panics_is_named() {
    let bug = bug_of(|_| panic!("on purpose"));
    assert_eq!(bug.diagnostic.message, "the pass `planted` panicked: on purpose");
}

#[test]
fn a_pass_that_breaks_the_rules_is_named_and_its_input_kept() {
    let bug = bug_of(|program| {
        let main = program.main;
        program[main].bindings.clear();
    });
    assert!(
        bug.diagnostic.message.starts_with("the pass `planted` made a program that the checker")
    );
    assert_eq!(ir::interpret(&ir::parse(&bug.input.unwrap()).unwrap()).stdout, b"hello\n");
}

#[test]
fn a_pass_that_changes_the_behaviour_is_named() {
    let bug = bug_of(|program| {
        let main = program.main;
        program[main].tail = Term::values(&[]);
    });
    assert!(bug.diagnostic.message.starts_with("the pass `planted` changed what the program does"));
    assert_eq!(bug.diagnostic.notes[..2], [r#"before: "hello\n""#, " after: nothing"]);
}

/// No type in the source is past the front end's limit, but each instance is deeper than the last.
#[test]
fn instances_of_ever_deeper_types_are_refused() {
    let each = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let source = format!(
        "type 'a t0 = 'a list {} fun f0 x = ref [x] {} val () = ignore (f60 0)",
        each(12, |i| format!("type 'a t{} = 'a t{i} t{i}\n", i + 1)),
        each(60, |i| format!("fun f{} (_ : 'a) = ignore (f{i} ([] : 'a t12))\n", i + 1)),
    );
    let input = Input::Text { name: "deep.sml", text: source.as_bytes() };
    let error = Compiler::new().compile(input).unwrap_err().to_string();
    assert!(error.contains("too deep a type") && error.contains("deep.sml:"), "{error}");
}

#[test]
fn a_pass_stands_after_the_nth_run_at_every_level_and_can_be_off() {
    for (level, before) in [(Level::O2, "lcontract"), (Level::O0, "equality")] {
        let mut passes = Pipeline::standard(level, Default::default()).lambda;
        passes.insert_after_nth("lcontract", 2, Custom("mine", |_| ())).unwrap();
        let names: Vec<_> = passes.iter().map(Pass::name).collect();
        let place = names.iter().position(|&name| name == "mine").unwrap();
        assert_eq!((names[place - 1], names[..place].contains(&"datatypes")), (before, false));

        passes.turn_off("mine").unwrap();
        assert!(!passes.contains("mine"));
        passes.reorder(["mine"]).unwrap();
        assert!(passes.contains("mine"));
        let error = passes.insert_after_nth("mine", 2, Custom("other", |_| ())).unwrap_err();
        assert_eq!(error.to_string(), "`mine` has runs 1 to 1, and no run 2");
    }
}
