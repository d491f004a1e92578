use crate::Project;

fn project() -> Project {
    let source = r#"val () = print (Int.toString (valOf Int.precision) ^ " ")
                    val () = print (String.concatWith "," (CommandLine.arguments ()))"#;
    Project::with(&[("p.mlb", "$(SML_LIB)/basis/basis.mlb $(WHERE)/p.sml"), ("src/p.sml", source)])
}

#[test]
fn a_link_named_mlton_takes_its_flags_and_defaults() {
    let project = project();
    let script = "ln -s $(command -v flintc) mlton && \
                  ./mlton @MLton ram-slop 0.7 -- -mlb-path-var 'WHERE src' -output a p.mlb && \
                  ./a @MLton max-heap 1g -- x y";
    assert_eq!(project.output(script), "32 x,y");
    assert_eq!(project.output("./mlton -default-type int64 src/p.sml && src/p"), "64 ");
    assert!(project.output("./mlton").starts_with("MLton 20"));
}

#[test]
fn path_variables_name_the_target_and_the_default_types() {
    let project = Project::with(&[("p.mlb", "$(TARGET_OS)-$(DEFAULT_INT)-$(DEFAULT_WORD).sml")]);
    let files = project.output("flintc mlton -default-type intinf -stop f p.mlb");
    assert!(files.ends_with("linux-intinf-word32.sml\n"), "{files}");
}

#[test]
fn runtime_options_are_built_in() {
    let script = "flintc mlton -runtime stop src/p.sml && src/p @MLton x --";
    assert_eq!(project().output(script), "32 @MLton,x,--");
}

#[test]
fn the_collectors_summary_can_go_to_a_file() {
    let project = project();
    let ran = project.run("flintc mlton src/p.sml && src/p @MLton gc-summary-file summary --");
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (0, "32 ", ""));
    assert!(project.output("cat summary").starts_with("bytes allocated: "));
    project.assert_fails("src/p @MLton gc-summary-file absent/summary --", 1, "`absent/summary`");
    project.assert_fails("src/p @MLton gc-summary-file /dev/full --", 1, "write to /dev/full");
}

#[test]
fn stopping_early_writes_no_executable() {
    let project = project();
    project.output("echo 'WHERE src' > map");
    let files = project.output("flintc mlton -mlb-path-map map -stop f p.mlb");
    assert!(files.lines().any(|line| line == "src/p.sml"), "{files}");
    assert_eq!(
        project.output("flintc mlton -mlb-path-map map -stop tc p.mlb && ls"),
        "map\np.mlb\nsrc\n"
    );
    assert!(project.output("flintc mlton -show path-map").starts_with("SML_LIB /"));
}

#[test]
fn tuning_gets_a_note_and_the_rest_is_refused_by_name() {
    let project = project();
    let tuned = "flintc mlton -inline 9 -target-llvm-llc-opt linux -g -inline 1 -native-split 5 -stop tc src/p.sml";
    project.assert_fails(tuned, 0, "no effect in flintc: -inline, -llvm-llc-opt, -native-split\n");
    project.assert_fails("flintc mlton -fast true src/p.sml", 1, "unknown flag `-fast`");
    project.assert_fails("flintc mlton -stop o src/p.sml", 1, "`-stop o` is not supported");
    for (flag, words) in [
        ("-profile drop", "`-profile drop` is not supported"),
        (
            "-const 'MLton.detectOverflow false'",
            "`-const MLton.detectOverflow false` is not supported",
        ),
        ("-const 'Exn.keepHistory yes'", "invalid value"),
        ("-default-ann 'warnUnsued true'", "unknown annotation \"warnUnsued true\""),
        ("-runtime show-sources", "`show-sources` is not supported"),
    ] {
        project.assert_fails(&format!("flintc mlton {flag} src/p.sml"), 1, words);
    }
    project.assert_fails("flintc mlton src/p.sml -output", 1, "`-output` needs a value");
    project.assert_fails("flintc mlton -mlb-path-var WHERE p.mlb", 1, "invalid value `WHERE`");
}

#[test]
fn listings_are_written_beside_the_executable_and_replace_no_source() {
    let project = Project::with(&[("p.sml", "fun id x = x\nval () = print (id \"ran\")")]);
    let script = "flintc mlton -show-def-use u.txt -show-basis b.txt p.sml && ./p";
    assert_eq!(project.output(script), "ran");
    let uses = "variable id p.sml 1.5 \"'a -> 'a\"\n    p.sml 2.17\n";
    assert!(project.output("cat u.txt").contains(uses));
    assert_eq!(project.output("cat b.txt"), "val id: 'a -> 'a (* @ p.sml 1.5-1.6 *)\n");
    project.assert_fails("flintc mlton -stop tc -show-basis p.sml p.sml", 1, "replace the source");
    project.assert_fails("echo return > r.flint; flintc check --types r.flint", 1, "needs SML");
    for file in ["-", "/dev/stdin"] {
        let script = format!("cat p.sml | flintc check --types {file}");
        assert_eq!(project.output(&script), "val id : 'a -> 'a\n");
    }
}
