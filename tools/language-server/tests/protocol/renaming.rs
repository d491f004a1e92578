//! A rename changes every program that it touches, or says which one it cannot.

use serde_json::{Value, json};

use crate::{BASIS, Editor};

const LIBRARY: &str = "structure L = struct fun f x = let val y = x in y end end";
const USER: &str = "structure B = struct val x = L.f 2 val y = x end";

/// `l.sml` is open, and `b.sml` uses it. An ML Basis file starts with the Basis.
fn with(descriptions: &[(&str, &str)]) -> Editor {
    let mut editor = Editor::with(&[("l.sml", LIBRARY), ("b.sml", USER)]);
    for (name, text) in descriptions {
        editor.write(name, [if name.ends_with(".mlb") { BASIS } else { "" }, text].join(" "));
    }
    editor.visit("l.sml");
    editor
}

/// The files that would change, or the reason for a refusal.
fn rename(editor: &mut Editor, context: &str, new: &str) -> String {
    match editor.at("rename", "l.sml", context, json!({ "newName": new })) {
        Ok(edit) => {
            let uris = edit["changes"].as_object().unwrap().keys();
            let mut names: Vec<_> = uris.map(|uri| uri.replace(&editor.uri(""), "")).collect();
            names.sort();
            names.join(" ")
        }
        Err(error) => error["message"].as_str().unwrap().replace(editor.root.to_str().unwrap(), ""),
    }
}

#[track_caller]
fn assert_refused(editor: &mut Editor, start: &str) {
    let answer = rename(editor, "^f x", "g");
    assert!(answer.starts_with(start), "{answer}");
}

#[test]
fn programs_of_both_kinds_are_changed() {
    let mut editor = with(&[("a.mlb", "l.sml"), ("b.cm", "Group is $/basis.cm l.sml b.sml")]);
    assert_eq!(rename(&mut editor, "^f x", "g"), "b.sml l.sml");
    assert_eq!(editor.heard, [Value::Null; 0]);
}

#[test]
fn a_broken_description_that_may_have_the_file_is_named() {
    for text in
        ["l.sml b.sml $(X)/y.sml", "$(X)/l.sml b.sml", "$(X)/a.mlb b.sml", "end l.sml b.sml"]
    {
        assert_refused(&mut with(&[("a.mlb", "l.sml"), ("b.mlb", text)]), "in `/b.mlb`, errors");
    }
    let mut apart = with(&[("a.mlb", "l.sml"), ("b.mlb", "$(X)/y.sml other/l.sml")]);
    assert_eq!(rename(&mut apart, "^f x", "g"), "l.sml");
}

#[test]
fn a_cm_twin_that_cannot_be_checked_earns_a_warning() {
    let mut editor = with(&[("a.mlb", "l.sml b.sml"), ("a.cm", "Group is l.sml b.sml absent.sml")]);
    assert_eq!(rename(&mut editor, "^f x", "g"), "b.sml l.sml");
    let [warning] = &editor.heard[..] else { panic!("{:?}", editor.heard) };
    assert_eq!(warning["params"]["type"], 2);
    assert!(warning["params"]["message"].as_str().unwrap().contains("a.cm`"));
}

#[test]
fn unsaved_descriptions_count() {
    let mut editor = with(&[("a.mlb", "l.sml"), ("b.mlb", "")]);
    assert_eq!(rename(&mut editor, "^f x", "g"), "l.sml");
    editor.open("b.mlb", "l.sml b.sml");
    assert_eq!(rename(&mut editor, "^f x", "g"), "b.sml l.sml");
    editor.tell("didClose", "b.mlb");
    editor.open("new.mlb", "l.sml b.sml");
    assert_eq!(rename(&mut editor, "^f x", "g"), "b.sml l.sml");

    let mut editor = with(&[("a.mlb", "b.mlb"), ("b.mlb", "l.sml b.sml")]);
    editor.open("a.mlb", "l.sml");
    assert_eq!(rename(&mut editor, "^f x", "g"), "b.sml l.sml");
}

#[test]
fn a_member_that_no_export_needs_is_not_left_behind() {
    let library = ("a.cm", "Library structure L is $/basis.cm l.sml b.sml");
    let mut editor = with(&[library]);
    assert_refused(&mut editor, "in `/a.cm`, `/b.sml` may use");
    assert_eq!(rename(&mut editor, "f ^x", "z"), "l.sml");
    assert_eq!(rename(&mut editor, "val ^y", "z"), "l.sml");
    let mut editor = with(&[library, ("b.cm", "Library structure B is $/basis.cm l.sml b.sml")]);
    assert_eq!(rename(&mut editor, "^f x", "g"), "b.sml l.sml");
}

#[test]
fn a_file_that_its_description_cannot_reach_is_not_loose() {
    let mut editor = with(&[("a.mlb", "$(D)/l.sml $(D)/b.sml")]);
    let problems = editor.problems();
    assert!(problems.starts_with("a.mlb:0:27-37 the path variable `D` is not"), "{problems}");
    assert!(problems.contains("l.sml:0:0-0 types are not checked"), "{problems}");
    assert_refused(&mut editor, "in `/a.mlb`, errors");
}

#[test]
fn the_entry_point_keeps_its_name() {
    let text =
        "structure Main = struct fun main (_ : string, _ : string list) = OS.Process.success end
        structure Other = struct val main = Main.main end";
    let mut editor = Editor::uninitialised(&[("l.sml", text)]);
    editor.initialise(json!({}), json!({ "main": "Main.main" }));
    for (context, new) in [("fun ^main", "go"), ("^Main =", "Go"), ("^Other", "Main")] {
        let answer = rename(&mut editor, context, new);
        assert!(answer.contains("the setting `main`"), "{answer}");
    }
    assert_eq!(rename(&mut editor, "val ^main", "go"), "l.sml");
}
