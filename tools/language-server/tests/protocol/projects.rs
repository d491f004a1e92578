//! Finding a file's project, and following changes to it.

use serde_json::{Value, json};

use crate::{BASIS, Editor, each};

/// A library, and two programs that use it.
fn nested() -> Editor {
    Editor::with(&[
        ("lib/lib.mlb", &format!("{BASIS} first.sml second.sml")),
        ("lib/first.sml", "val size = 1"),
        ("lib/second.sml", "val twice = size + size"),
        ("app/app.mlb", "../lib/lib.mlb main.sml"),
        ("app/main.sml", "val n : int = size"),
        ("test/all.mlb", "../lib/lib.mlb test.sml"),
        ("test/test.sml", "val other = 1 val t = size"),
        ("app/loose.sml", "val n = twice"),
    ])
}

/// The files that have diagnostics.
fn faulty(editor: &mut Editor) -> Vec<String> {
    let root = editor.uri("");
    editor.settle().keys().map(|uri| uri.replace(&root, "")).collect()
}

#[test]
fn a_file_is_checked_in_the_outermost_project_and_before_later_files() {
    let mut editor = nested();
    editor.visit("lib/first.sml");
    assert_eq!(editor.problems(), "");
    let version = editor.change("lib/first.sml", Value::Null, "val size = 1.0");
    let first = editor.receive(|message| message["method"] == "textDocument/publishDiagnostics");
    assert_eq!(first["params"]["version"], version);
    assert_eq!(faulty(&mut editor), ["app/main.sml"]);
    editor.tell("didClose", "lib/first.sml");
    assert_eq!(editor.problems(), "");
}

#[test]
fn a_loose_file_joins_the_project_that_comes_to_name_it() {
    let mut editor = nested();
    editor.visit("app/loose.sml");
    assert_eq!(faulty(&mut editor), ["app/loose.sml"]);
    editor.open("app/app.mlb", "../lib/lib.mlb main.sml loose.sml");
    assert_eq!(editor.problems(), "");
    editor.tell("didClose", "app/app.mlb");
    assert_eq!(faulty(&mut editor), ["app/loose.sml"]);
    editor.write("app/app.mlb", "../lib/lib.mlb loose.sml");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.problems(), "");
}

#[test]
fn a_broken_description_keeps_its_files_and_says_that_they_are_not_checked() {
    let mut editor = nested();
    editor.visit("app/main.sml");
    editor.open("app/app.mlb", "../lib/lib.mlb local in in main.sml");
    assert_eq!(faulty(&mut editor), ["app/app.mlb", "app/main.sml"]);
    assert!(editor.problems().contains("app/main.sml:0:0-0 types are not checked"));
    editor.change("app/app.mlb", Value::Null, "../lib/lib.mlb main.sml");
    assert_eq!(editor.problems(), "");
}

#[test]
fn a_save_finds_what_has_changed_on_the_disk() {
    let mut editor = nested();
    editor.visit("app/main.sml");
    assert_eq!(editor.problems(), "");
    editor.write("lib/first.sml", "val size = 1.0");
    editor.tell("didSave", "app/main.sml");
    assert_eq!(faulty(&mut editor), ["app/main.sml"]);
}

#[test]
fn a_rename_reaches_every_program_that_shares_a_file() {
    let mut editor = nested();
    editor.visit("app/main.sml");
    let mut rename = |new| editor.at("rename", "app/main.sml", "^size", json!({ "newName": new }));
    assert!(rename("other").unwrap_err()["message"].as_str().unwrap().contains("all.mlb"));
    let edit = rename("count").unwrap();
    editor.apply(&edit);
    assert_eq!(editor.read("lib/second.sml"), "val twice = count + count");
    assert_eq!(editor.read("test/test.sml"), "val other = 1 val t = count");
}

#[test]
fn a_cm_file_is_a_project() {
    let mut editor = Editor::with(&[
        ("sources.cm", "Group is $/basis.cm b.sml a.sml"),
        ("a.sml", "structure A = struct val answer = 1 end"),
        ("b.sml", "structure B = struct val y = A.answer end"),
    ]);
    editor.visit("b.sml");
    assert_eq!(editor.hover("b.sml", "A.^answer"), "val answer : int");
    let found = editor.result("workspace/symbol", json!({ "query": "answer" }));
    assert_eq!(each(&found, "containerName"), ["A"]);
}

#[test]
fn an_error_in_an_action_is_shown_in_its_lexer() {
    let lexer = "type lexresult = int\nfun eof () = 0\n%%\n%%\n. => (missing);\n";
    let mut editor = Editor::with(&[("p.mlb", &format!("{BASIS} a.lex")), ("a.lex", lexer)]);
    editor.visit("p.mlb");
    assert!(editor.problems().starts_with("a.lex:4:6-13 "), "{}", editor.problems());
}

#[test]
fn settings_give_path_variables_and_mlton_mode() {
    let mut editor = Editor::uninitialised(&[
        ("p.mlb", &format!("{BASIS} $(WHERE)/a.sml main.sml")),
        ("x/a.sml", "val a = 1"),
        ("main.sml", "val b : Int32.int = a"),
    ]);
    editor.initialise(json!({}), json!({ "asMLton": true }));
    editor.visit("main.sml");
    assert_eq!(faulty(&mut editor), ["main.sml", "p.mlb"]);
    assert!(editor.heard[0]["params"]["message"].as_str().unwrap().contains("`asMLton`"));
    for (as_mlton, expected) in [(false, &["main.sml"][..]), (true, &[])] {
        let settings = json!({ "pathVariables": { "WHERE": "x" }, "asMlton": as_mlton });
        editor.notify(
            "workspace/didChangeConfiguration",
            json!({ "settings": { "flintc": settings } }),
        );
        assert_eq!(faulty(&mut editor), expected);
    }
}

#[test]
fn later_settings_override_the_first_one_by_one() {
    let mut editor = Editor::uninitialised(&[
        ("p.mlb", &format!("{BASIS} $(WHERE)/a.sml main.sml")),
        ("x/a.sml", "val a = 1"),
        ("main.sml", "val b : Int32.int = a"),
    ]);
    editor.initialise(json!({}), json!({ "pathVariables": { "WHERE": "x" } }));
    editor.visit("main.sml");
    for (settings, expected) in [
        (json!({ "asMlton": true }), &[][..]),
        (json!({ "pathVariables": {} }), &["main.sml", "p.mlb"]),
        (Value::Null, &["main.sml"]),
    ] {
        let params = json!({ "settings": { "flintc": settings } });
        editor.notify("workspace/didChangeConfiguration", params);
        assert_eq!(faulty(&mut editor), expected);
    }
}

#[test]
fn a_change_to_a_path_map_or_an_included_description_is_seen() {
    for (name, text) in [("paths.map", "D .."), (".hidden/part.mlb", "../first.sml ../main.sml")] {
        let mut editor = Editor::uninitialised(&[
            ("p.mlb", ".hidden/part.mlb"),
            (".hidden/part.mlb", "../first.sml $(D)/main.sml"),
            ("paths.map", "D nowhere"),
            ("first.sml", "val a = 1"),
            ("main.sml", "val b = a"),
        ]);
        editor.initialise(json!({}), json!({ "pathMaps": ["paths.map"] }));
        editor.visit("main.sml");
        assert_eq!(faulty(&mut editor), ["main.sml"]);
        editor.write(name, text);
        editor.tell("didSave", "main.sml");
        assert_eq!(editor.problems(), "");
    }
}

#[test]
fn a_missing_file_is_seen_when_it_appears() {
    let mut editor = Editor::with(&[("p.mlb", "first.sml main.sml"), ("main.sml", "val b = a")]);
    editor.visit("main.sml");
    assert_eq!(faulty(&mut editor), ["main.sml", "p.mlb"]);
    editor.write("first.sml", "val a = 1");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.problems(), "");
}

#[test]
fn a_search_for_references_checks_again_only_after_a_change() {
    let mut editor =
        Editor::uninitialised(&[("p.mlb", "a.sml b.sml"), ("a.sml", "val a = 1"), ("b.sml", "")]);
    let refreshes = json!({ "workspace": { "inlayHint": { "refreshSupport": true } } });
    editor.initialise(refreshes, Value::Null);
    editor.visit("a.sml");
    editor.settle();
    for (text, count) in [("", 0), ("val b = a", 1)] {
        editor.heard.clear();
        editor.write("b.sml", text);
        let uses = json!({ "context": { "includeDeclaration": false } });
        let found = editor.at("references", "a.sml", "^a =", uses).unwrap();
        editor.settle();
        assert_eq!((editor.places(&found).len(), editor.heard.len()), (count, count));
    }
}

#[test]
fn a_path_in_a_description_leads_to_its_file() {
    let mut editor = nested();
    let found = editor.at("definition", "app/app.mlb", "../l^ib/", json!({})).unwrap();
    assert_eq!(editor.places(&found), ["lib/lib.mlb:0:0-0"]);
}
