//! Every kind of file, as people save it.

use std::fs;

use crate::{HELLO, Project};

#[test]
fn marks_and_line_ends_change_nothing_in_any_kind_of_file() {
    let project = Project::with(&[
        ("src/p.sml", &format!("(* one *)\n{HELLO}\n")),
        ("p.MLB", "(*) one\n$(SML_LIB)/basis/basis.mlb\n$(WHERE)/p.sml\n"),
        ("map", "WHERE $(TOP)\n\nTOP src\n"),
    ]);
    project.output("flintc opt src/p.sml -o p.flint && flintc opt p.flint --passes derive,clone,equality,convert -o p.cps");
    let names = ["src/p.sml", "p.MLB", "map", "p.flint", "p.cps"];
    let texts = names.map(|name| fs::read_to_string(project.path(name)).unwrap());
    for (mark, end) in [("\u{FEFF}", "\r\n"), ("", "\r")] {
        for (name, text) in names.iter().zip(&texts) {
            fs::write(project.path(name), mark.to_owned() + &text.replace('\n', end)).unwrap();
        }
        for input in [
            "--path-map map p.MLB",
            "p.flint",
            "p.cps",
            "- < p.flint",
            "- < p.cps",
            "- < src/p.sml",
        ] {
            assert_eq!(
                project.output(&format!("flintc run {input}")),
                "hello\n",
                "{input} {end:?}"
            );
        }
        let page = project.output("flintc explore src/p.sml -o /dev/stdout");
        assert!(page.contains(r#"["(* one *)","val"#), "{end:?}");
    }
}

#[test]
fn utf_16_is_named_in_every_kind_of_file() {
    let project = Project::with(&[("p.sml", HELLO)]);
    for (name, before) in
        [("u.mlb", ""), ("u.flint", ""), ("u.cps", ""), ("map", "p.sml --path-map")]
    {
        fs::write(project.path(name), b"\xFF\xFEa\0 \0b\0").unwrap();
        project.assert_fails(&format!("flintc check {before} {name}"), 1, "is in UTF-16");
    }
}

#[test]
fn paths_are_bytes() {
    let script = r#"
        e=$(printf '\351') && mkdir caf$e && cp p.sml caf$e/$e.sml && echo "MAPPED caf$e" > map &&
        echo "\$(SML_LIB)/basis/basis.mlb caf$e/$e.sml \"caf$e/$e.sml\" \$(MAPPED)/$e.sml \$(GIVEN)/$e.sml" > p.mlb &&
        flintc run --path-map map --path-var GIVEN=caf$e p.mlb &&
        cat $(flintc mlton -mlb-path-map map -mlb-path-var "GIVEN caf$e" -stop f p.mlb | tail -1)"#;
    assert_eq!(Project::with(&[("p.sml", HELLO)]).output(script), "hello\n".repeat(4) + HELLO);
}

#[test]
fn a_file_for_another_tool_gets_one_message() {
    for (name, kind) in [("a.c", "a C source"), ("a.CPS", "a program in CPS")] {
        let ran = Project::with(&[(name, "Group is\n%%"), ("p.mlb", name)]).run("flintc run p.mlb");
        assert_eq!((ran.status, ran.stderr.matches("error").count()), (1, 1), "{ran:#?}");
        assert!(ran.stderr.contains(&format!("`{name}` is {kind}")), "{ran:#?}");
    }
}

#[test]
fn the_last_definition_of_a_path_variable_wins() {
    let project = Project::with(&[("p.mlb", "$(V).sml"), ("map", "V mapped")]);
    for (options, winner) in [
        ("files --path-var V=given --path-map map", "mapped"),
        ("files --path-map map --path-var V=given", "given"),
        ("--path-var V=given files --path-var W=other", "given"),
        ("--path-var W=files --path-var V=given files --path-map map", "mapped"),
        ("mlton -stop f -mlb-path-var 'V given' -mlb-path-map map", "mapped"),
        ("mlton -stop f -mlb-path-map map -mlb-path-var 'V given'", "given"),
    ] {
        assert_eq!(
            project.output(&format!("flintc {options} p.mlb")),
            format!("p.mlb\n{winner}.sml\n")
        );
    }
    let options = "-mlb-path-var 'V given' -mlb-path-map map -mlb-path-var 'SML_LIB /$(V)'";
    let shown =
        project.output(&format!("flintc mlton {options} -show path-map | grep '^V\\|^SML'"));
    assert_eq!(shown, "SML_LIB /mapped\nV mapped\n");
}
