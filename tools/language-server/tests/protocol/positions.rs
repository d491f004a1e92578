//! Line ends, marks, encodings and the spelling of URIs.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::client::range;
use crate::{BASIS, Editor};

#[test]
fn a_file_on_the_disk_has_the_positions_that_the_editor_will_give_it() {
    let files: [(&[u8], _, _); 5] = [
        (b"\r\n\r\nval x = 1", "2:4-5", "2:4-5"),
        (b"\r\rval x = 1", "2:4-5", "2:4-5"),
        ("\u{FEFF}val x = 1".as_bytes(), "0:4-5", "0:4-5"),
        ("(*é😀*)val x = 1".as_bytes(), "0:11-12", "0:14-15"),
        (b"(*\xE9\xA3*)val x = 1", "0:10-11", "0:12-13"),
    ];
    for encoding in ["utf-16", "utf-8"] {
        let mut editor = Editor::uninitialised(&[("p.mlb", "a.sml b.sml"), ("b.sml", "val y = x")]);
        let capabilities = json!({ "general": { "positionEncodings": [encoding] } });
        let agreed = editor.initialise(capabilities, Value::Null);
        assert_eq!(agreed["capabilities"]["positionEncoding"], encoding);
        for (bytes, in_utf16, in_utf8) in files {
            editor.write("a.sml", bytes);
            editor.visit("b.sml");
            let found = editor.at("definition", "b.sml", "^x", json!({})).unwrap();
            let expected = if encoding == "utf-8" { in_utf8 } else { in_utf16 };
            assert_eq!(editor.places(&found), [format!("a.sml:{expected}")]);
        }
    }
}

#[test]
fn edits_count_what_the_editor_has_sent() {
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("\u{FEFF}val a = b{end}(*😀*) val c = d");
        let mut editor = Editor::on(&text);
        let places = |editor: &mut Editor| {
            let problems = editor.problems();
            problems
                .lines()
                .map(|line| line.split(' ').next().unwrap().into())
                .collect::<Vec<String>>()
        };
        assert_eq!(places(&mut editor), ["main.sml:0:9-10", "main.sml:1:15-16"]);
        for name in ['d', 'b'] {
            let start = text.find(name).unwrap();
            editor.change("main.sml", range(&text, start, start + 1), "1");
        }
        assert_eq!(editor.problems(), "");
    }
}

#[test]
fn answers_use_the_editors_names_for_files() {
    let project = format!("{BASIS} \"a b#.sml\" main.sml");
    let real = Editor::with(&[
        ("real/p.mlb", &project),
        ("real/a b#.sml", "val x = 1"),
        ("real/main.sml", "val y = x"),
    ]);
    symlink("real", real.root.join("link")).unwrap();
    let mut editor = Editor::in_folder(&real.root.join("link"));
    editor.initialise(json!({}), Value::Null);
    editor.visit("main.sml");
    let found = editor.at("definition", "main.sml", "^x", json!({})).unwrap();
    assert_eq!(editor.places(&found), ["a%20b%23.sml:0:4-5"]);
}

#[test]
fn a_document_need_not_be_a_file() {
    let mut editor = Editor::with(&[]);
    let item =
        json!({ "uri": "untitled:One", "languageId": "sml", "version": 1, "text": "val a = b" });
    editor.notify("textDocument/didOpen", json!({ "textDocument": item }));
    assert!(editor.problems().starts_with("untitled:One:0:8-9 "));
}
