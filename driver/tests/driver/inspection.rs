use std::fs;

use crate::Project;

fn project() -> Project {
    let source = r#"fun twice f x = f (f x)
                    fun unused x = x + 1
                    val () = print (twice (fn text => text ^ "!") "hello")"#;
    Project::with(&[("p.sml", source)])
}

#[test]
fn a_dump_shows_the_users_code_even_if_unused_and_the_basis_on_request() {
    let project = project();
    let dump = project.output("flintc p.sml --dump-ir=lower");
    assert!(dump.starts_with("; after lower\n") && dump.matches("; after").count() == 1);
    assert!(dump.contains("fn unused") && !dump.contains("sys.write"), "{dump}");
    assert!(project.output("flintc p.sml --dump-ir=lower --show-basis").contains("sys.write"));

    let one = project.output("flintc p.sml -O0 --dump-function twice");
    assert!(one.contains("; after asm\ntwice:") && !one.contains("unused"), "{one}");
    assert!(!one.contains('\x1b'));
    assert!(project.output("flintc p.sml --dump-ir=lower --color=always").contains('\x1b'));
}

#[test]
fn a_directory_gets_a_numbered_file_for_each_step() {
    let project = project();
    let files = project.output("flintc p.sml -O0 --dump-dir dumps && ls dumps");
    assert!(files.starts_with("01-lower.flint\n02-derive.flint\n"), "{files}");
    assert!(files.contains("-convert.cps\n") && files.ends_with("-asm.s\n"), "{files}");
    project.assert_fails("flintc p.sml --dump-dir p.sml/dumps", 1, "cannot write `p.sml/dumps`");
}

#[test]
fn opt_prints_a_program_that_runs() {
    let script = "flintc opt p.sml --passes lcontract,derive > a.flint && flintc opt a.flint > b.flint \
                  && flintc interpret a.flint && flintc run b.flint";
    assert_eq!(project().output(script), "hello!!hello!!");
}

#[test]
fn commands_read_either_language_from_a_pipe() {
    let script = "flintc opt - < p.sml | flintc opt - -o p.flint && flintc run - < p.flint";
    assert_eq!(project().output(script), "hello!!");
}

#[test]
fn a_dump_that_cannot_be_made_is_a_warning() {
    let project = project();
    project.assert_fails("flintc check p.sml --dump-ir=derive", 0, "`derive` was not dumped");
    project.assert_fails(
        "flintc p.sml --dump-function absent",
        0,
        "no dump has a function `absent`",
    );
    assert_eq!(project.run("flintc p.sml --dump-ir=derive --dump-function twice -O0").stderr, "");
}

#[test]
fn a_disabled_pass_does_not_run() {
    let project = project();
    let runs_inline = |flags| {
        let statistics = project.output(&format!("flintc p.sml --stats {flags} 2>&1"));
        statistics.lines().any(|line| line.starts_with("inline: "))
    };
    assert!(runs_inline("") && !runs_inline("--disable-pass inline"));
}

#[test]
fn the_table_and_the_trace_cover_every_pass() {
    let project = project();
    let table = project.output("flintc p.sml --time-passes --time-trace trace.json 2>&1");
    let trace: serde_json::Value =
        serde_json::from_slice(&fs::read(project.path("trace.json")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    for line in project.output("flintc passes").lines().chain(["elaborate"]) {
        let name = line.split(' ').next().unwrap();
        assert!(table.contains(&format!("  {name} ")), "{name}\n{table}");
        assert!(events.iter().any(|event| event["name"] == name && event["dur"].is_u64()));
    }
}

#[test]
fn a_reader_that_stops_early_causes_no_message() {
    let ran = project().run("flintc p.sml --dump-ir --show-basis | head -n 1");
    assert_eq!(ran.stderr, "");
}

#[test]
fn an_inlined_function_is_found_in_the_library_loop_that_holds_it() {
    let program = "
        fun isOdd n = n mod 2 = 1
        val numbers = List.tabulate (length (CommandLine.arguments ()) + 9, fn i => 3 * i)
        val () = print (Int.toString (hd numbers + hd (List.filter isOdd numbers)))";
    let project = Project::with(&[("p.sml", program)]);
    let listing = project.output("flintc p.sml --dump-ir=asm --dump-function isOdd");
    assert!(listing.contains("List.filter.loop:"), "{listing}");
    assert!(listing.contains("; p.sml:2: fun isOdd n = n mod 2 = 1"), "{listing}");
    let whole = project.output("flintc p.sml --dump-ir=schedule");
    assert!(
        whole.contains("function List.filter.loop") && !whole.contains("function Finish."),
        "{whole}"
    );
}
