//! The laws, `--validate` and `reduce` on CPS, against passes that are wrong.
//!
//! A bug is planted in one of flintc's passes by telling it a lie about the program, so that the real
//! pass makes the rewrites that it would if it had that bug.

use flintc::cps::{
    self, Comparison, Function, Mutability, Operation, Peel, Program, Ranges, Redundancy,
    Representation, Sink, Test, Transfer,
};
use flintc::ir::{Diagnostic, Form, Pass, Report};
use flintc::testing::{Generator, Law, laws};
use flintc::{Compiler, Error, Input};

use crate::Project;

/// A pass that is run between a lie and the undoing of that lie.
struct Misled<P>(P, fn(&mut Function, bool));

impl<P: Pass<Program>> Pass<Program> for Misled<P> {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn description(&self) -> &'static str {
        self.0.description()
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        program.functions.values_mut().for_each(|function| self.1(function, true));
        self.0.run(program, report)?;
        program.functions.values_mut().for_each(|function| self.1(function, false));
        Ok(())
    }
}

/// No integer is negative or large.
fn integers_are_lengths(function: &mut Function, is_lying: bool) {
    for declaration in function.variables.values_mut() {
        declaration.is_length = is_lying && declaration.representation == Representation::INT;
    }
}

/// No store changes what a load reads.
fn memory_is_immutable(function: &mut Function, is_lying: bool) {
    for statement in function.continuations.values_mut().flat_map(|it| &mut it.statements) {
        if let Operation::Load { mutability, .. } = &mut statement.operation {
            *mutability = if is_lying { Mutability::Immutable } else { Mutability::Mutable };
        }
    }
}

/// A pass from outside, which takes `<=` for `<`.
struct Strict;

impl Pass<Program> for Strict {
    fn name(&self) -> &'static str {
        "strict"
    }

    fn description(&self) -> &'static str {
        "make comparisons strict"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        for block in program.functions.values_mut().flat_map(|it| it.continuations.values_mut()) {
            if let Transfer::Branch { test: Test::Compare(comparison, ..), .. } =
                &mut block.transfer
                && *comparison == Comparison::LessOrEqual
                && report.permits("comparisons made strict", block.span)
            {
                *comparison = Comparison::Less;
            }
        }
        Ok(())
    }
}

/// The law must be broken at a rewrite, and the program that it shows be small and still show that.
#[track_caller]
fn assert_caught(pass: &dyn Pass<Program>, law: Law<'_, Program>, most: usize) {
    let message = law.check().unwrap_err().to_string();
    let blame = format!("the pass `{}` changed what the program does", pass.name());
    assert!(message.contains(&blame) && message.contains("goes wrong at rewrite"), "{message}");
    let mut program = cps::parse(&message[message.find("cps 1\n").unwrap()..]).unwrap();
    assert!(program.size() <= most, "{message}");
    let before = laws::behaviour(&program);
    pass.run(&mut program, &mut Report::default()).unwrap();
    assert!(before.is_some() && laws::behaviour(&program) != before, "{message}");
}

#[test]
fn a_bug_in_ranges_is_caught_and_reduced() {
    let pass = Misled(Ranges, integers_are_lengths);
    assert_caught(&pass, Law::soundness(&pass).after("peel"), 10);
}

#[test]
fn a_bug_in_redundancy_is_caught_and_reduced() {
    let pass = Misled(Redundancy, memory_is_immutable);
    assert_caught(&pass, Law::soundness(&pass).after("exceptions"), 12);
}

#[test]
fn a_bug_in_sink_is_caught_and_reduced() {
    let pass = Misled(Sink, memory_is_immutable);
    assert_caught(&pass, Law::soundness(&pass).after("holes"), 10);
}

#[test]
fn a_bug_in_peel_is_caught_and_reduced() {
    let pass = Misled(Peel, memory_is_immutable);
    assert_caught(&pass, Law::soundness(&pass).after("redundancy"), 15);
}

#[test]
fn a_bug_in_an_outside_pass_is_caught_and_reduced_on_sml() {
    assert_caught(&Strict, Law::soundness(&Strict).on_generated_sml(), 5);
}

#[test]
fn a_bug_before_closure_conversion_is_caught_and_reduced() {
    assert_caught(&Strict, Law::soundness(&Strict).after("convert"), 5);
}

#[test]
fn a_law_fails_if_the_pass_never_fires() {
    let idle = Law::soundness(&cps::Close).with_cases(5).check().unwrap_err().to_string();
    assert!(idle.starts_with("`close` never fired: it changed 0 of 5 programs"), "{idle}");

    let derive = Law::soundness(&flintc::specialize::Derive);
    let monomorphic = derive.on_generated_ir(Generator::default().with_escapes(false));
    let idle = monomorphic.after("equality").with_cases(5).check().unwrap_err().to_string();
    assert!(idle.starts_with("`derive` never fired"), "{idle}");
}

const SUM: &str = "
    fun sum (a : int array, k) =
      let fun go (i, s) = if i <= k then go (i + 1, s + Array.sub (a, i) * Array.length a) else s
      in go (0, 0) handle Subscript => ~1 end
    val sums = ref [sum]
    val () = app (fn f => print (Int.toString (f (Array.array (4, 10), 3)))) (!sums)";

#[test]
fn a_law_runs_on_the_programs_of_a_folder() {
    let project = Project::with(&[
        ("good/sum.sml", SUM),
        ("good/part.sml", "val () = print (Int.toString whole)"),
        ("good/first.sml", "val whole = 1"),
        ("good/whole.mlb", "$(SML_LIB)/basis/basis.mlb first.sml part.sml"),
        ("good/idle.cps", "chunk main()\nreturn ()"),
        ("good/notes.txt", "no program"),
        ("bad/a.sml", "val x = y"),
        ("native/a.flint", "let a = c.address(\"puts\")  if le(a, 0) then sys.exit(1) else return"),
    ]);
    let check = |pass: &dyn Pass<Program>, folder| {
        Law::soundness(pass).on_folder(project.path(folder)).check()
    };
    let tally = check(&Ranges, "good").unwrap();
    assert_eq!((tally.programs, tally.compared), (3, 2));
    assert_caught(&Strict, Law::soundness(&Strict).on_folder(project.path("good")), 8);
    for (folder, complaint) in [
        ("bad", "a.sml` cannot be compiled:\nerror: unbound value `y`"),
        ("native", "none of those runs to an end"),
        ("missing", "cannot read"),
    ] {
        let message = check(&Strict, folder).unwrap_err().to_string();
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn validation_names_a_pass_on_cps_and_its_rewrite() {
    let mut compiler = Compiler::new();
    (compiler.validate, compiler.bisect) = (true, true);
    compiler.pipeline.cps.insert_after("sink", Strict).unwrap();
    let result = compiler.compile(Input::Text { name: "sum.sml", text: SUM.as_bytes() });
    let Err(Error::Bug(bug)) = result else { panic!("the pass is not blamed") };
    assert_eq!(bug.step, "strict");
    assert!(cps::Program::from_text(bug.input.as_ref().unwrap()).is_ok());
    let message = Error::Bug(bug).to_string();
    assert!(message.contains("goes wrong at rewrite"), "{message}");
}

#[test]
fn a_program_is_interpreted_after_any_step() {
    let project = Project::with(&[("sum.sml", SUM)]);
    project.output("flintc opt sum.sml --passes derive,clone,equality,convert -o sum.cps");
    for rest in
        ["sum.sml --after ranges", "sum.cps", "sum.cps --after close", "--optimised sum.cps"]
    {
        assert_eq!(project.output(&format!("flintc interpret {rest}")), "160", "{rest}");
    }
    let steps = project.run("flintc interpret sum.cps --after close --time-passes").stderr;
    assert!(steps.contains("close") && !steps.contains("simplify"), "{steps}");
    project.assert_fails("flintc interpret sum.cps --after inline", 2, "no pass `inline` here");
}

#[test]
fn fuel_is_spent_in_one_order_whatever_the_threads() {
    let project = Project::with(&[("sum.sml", SUM)]);
    project.output("flintc opt sum.sml --passes derive,clone,equality,convert,close -o sum.cps");
    let after = |options: &str| {
        project.output(&format!("flintc opt sum.cps --passes simplify,ranges,sink {options}"))
    };
    assert_eq!(after("--fuel 40 --jobs 1"), after("--fuel 40 --jobs 4"));
    assert_ne!(after("--fuel 40"), after("--fuel 80"));
    assert_eq!(after("--fuel 1000000"), after("--jobs 4"));
}

#[test]
fn a_command_is_kept_succeeding_on_cps() {
    let project = Project::with(&[("a.sml", "val () = print (Int.toString (hd (tl [1])))")]);
    project.output("flintc opt a.sml --passes lcontract,derive,clone,equality,convert -o a.cps");
    project
        .output("flintc reduce a.cps --test 'flintc interpret {} 2>&1 | grep -q Empty' -o b.cps");
    let reduced = cps::parse(&project.output("cat b.cps")).unwrap();
    assert!(reduced.size() <= 12, "{reduced}");
}
