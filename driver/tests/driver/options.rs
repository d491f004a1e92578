//! No option is silently ignored.

use crate::Project;

fn project() -> Project {
    let project = Project::with(&[("a.sml", "val x = 1"), ("a.flint", "return")]);
    project.output("flintc opt a.flint --passes convert -o a.cps");
    project
}

/// Each command ends with the one option that it cannot obey.
#[track_caller]
fn assert_named(commands: &[&str], status: i32, severity: &str) {
    let project = project();
    for command in commands {
        let flag = command.split([' ', '=']).rfind(|word| word.starts_with('-')).unwrap();
        let words = format!("{severity}: `{flag}` has no effect");
        project.assert_fails(&format!("flintc {command}"), status, &words);
    }
}

#[test]
fn an_option_that_would_change_the_program_is_refused() {
    let commands = [
        "run a.flint --exn-history",
        "run a.flint --main X.y",
        "a.cps --default-type int32",
        "run - < a.cps --as-mlton",
        "mlton a.flint -default-type int32",
        "interpret a.sml --runtime gc-summary",
        "interpret a.sml -l m",
        "opt a.sml --static",
        "explore a.sml --runtime gc-summary",
        "files a.sml --export-header a.h",
        "lex a.lex --path-var A=b",
    ];
    assert_named(&commands, 2, "error");
}

#[test]
fn any_other_is_a_warning() {
    let commands = [
        "check a.sml -O 1",
        "check a.sml --link-option=x",
        "check a.sml --stats",
        "check a.sml --dump-ir",
        "files a.sml --time-passes",
        "passes --fuel 1",
        "interpret a.flint --specialize shape",
        "interpret a.flint --remarks",
        "opt a.flint --passes derive -O 0",
        "run a.cps --specialize shape",
        "run a.flint --show-sites",
    ];
    assert_named(&commands, 0, "warning");
    let project = project();
    project.assert_fails("flintc a.flint -O0 --remarks=inline", 0, "`inline` has no remarks");
    project.assert_fails("flintc a.flint --dump-ir=parse", 0, "`parse` was not dumped");
}

#[test]
fn an_option_that_is_obeyed_gets_no_message() {
    let project = project();
    for command in [
        "a.flint --remarks=inline --show-basis --runtime gc-summary",
        "run a.cps -O1 --verify --disable-pass peel",
        "interpret --optimised a.flint -O1 --validate --specialize shape",
        "passes -O1 --specialize shape",
        "check a.sml --default-type int32 --dump-ir=parse",
        "mlton -link-opt -lm -runtime gc-summary -default-type int32 -stop f a.sml",
    ] {
        let ran = project.run(&format!("flintc {command}"));
        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""), "{command}");
    }
}

#[test]
fn piped_cps_takes_the_passes_that_a_file_does() {
    let project = project();
    project.output("flintc opt - --passes sweep < a.cps");
    project.assert_fails("flintc opt - --passes derive < a.cps", 2, "derive");
}

#[test]
fn a_pass_is_turned_on_and_given_options_by_name() {
    let text =
        "fun f x = print (Int.toString (x * x + x))\nval () = app (fn k => (f k; f 1)) [1, 2]";
    let project = Project::with(&[("a.sml", text)]);
    let remarks =
        |options: &str| project.run(&format!("flintc a.sml --remarks=inline {options}")).stderr;
    assert!(remarks("-O1").contains("it did not run"));
    assert!(
        remarks("-O1 --enable-pass inline --pass-option inline.small=200")
            .contains("the budget of 203")
    );
    assert!(project.output("flintc passes --all -O1").contains("inline 2           (off)"));
    for (option, complaint) in [
        ("inline.large=1", "the pass `inline` has no option `large`; the choices are small"),
        ("inline.small=x", "`x` is no value for `inline.small`"),
        ("derive.small=1", "the pass `derive` has no options"),
        ("asm.small=1", "the step `asm` has no options"),
        ("inlin.small=1", "there is no pass `inlin`"),
        ("inline", "expected PASS.OPTION=VALUE"),
    ] {
        project.assert_fails(&format!("flintc a.sml --pass-option {option}"), 2, complaint);
    }
}
