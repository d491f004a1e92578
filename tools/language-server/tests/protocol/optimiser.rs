//! Remarks and listings, from an optimiser that only pretends.

use std::fs;
use std::path::Path;

use flint_frontend::Options;
use flint_frontend::service::Place;
use flint_language_server::{Form, Optimiser, Remark};
use serde_json::{Value, json};

use crate::{Editor, each};

/// It remarks on each `+`, and panics when it is asked for CPS.
pub struct Mock;

impl Optimiser for Mock {
    fn remarks(&self, root: &Path, _: &Options) -> Result<Vec<Remark>, String> {
        let remark = |(start, _)| Remark {
            place: Place { path: root.into(), range: start..start + 1 },
            pass: "fold",
            message: "folded".into(),
        };
        Ok(fs::read_to_string(root).unwrap().match_indices('+').map(remark).collect())
    }

    fn listing(&self, _: &Path, _: &Options, function: &str, form: Form) -> Result<String, String> {
        assert!(form != Form::Cps, "on purpose");
        Ok(format!("{form:?} of {function}"))
    }
}

#[test]
fn remarks_go_with_an_edit_and_come_back_with_a_save() {
    let mut editor = Editor::with(&[("main.sml", "\u{FEFF}val a = 1 + 2\r\n")]);
    editor.open("main.sml", "val a = 1 + 2\n");
    let file = json!([editor.uri("main.sml")]);
    editor.command("flintc.showRemarks", file.clone()).unwrap();
    assert_eq!(editor.problems(), "main.sml:0:10-11 folded\n");

    editor.change("main.sml", Value::Null, "val ab = 1 + 2");
    assert_eq!(editor.problems(), "");
    let refusal = editor.command("flintc.showRemarks", file.clone()).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().starts_with("save "));
    editor.write("main.sml", "val ab = 1 + 2");
    editor.tell("didSave", "main.sml");
    editor.receive(|message| message["params"]["diagnostics"][0]["severity"] == 4);
    assert_eq!(editor.problems(), "main.sml:0:11-12 folded\n");

    editor.command("flintc.hideRemarks", file).unwrap();
    assert_eq!(editor.problems(), "");
}

#[test]
fn a_listing_is_a_file_and_a_panic_fails_one_request() {
    let mut editor = Editor::uninitialised(&[("main.sml", "structure S = struct fun f x = x end")]);
    editor.initialise(json!({ "window": { "showDocument": { "support": true } } }), Value::Null);
    editor.visit("main.sml");
    let context = json!({ "context": { "diagnostics": [] } });
    let actions = editor.at("codeAction", "main.sml", "= ^x", context).unwrap();
    let mut run = |title: &str| {
        let index = each(&actions, "title").iter().position(|it| *it == title).unwrap();
        editor.request("workspace/executeCommand", actions[index]["command"].clone())
    };
    assert_eq!(run("Show the CPS of `S.f`").unwrap_err()["code"], -32603);
    let uri = &run("Show the machine code of `S.f`").unwrap()["uri"];
    let path = uri.as_str().unwrap().strip_prefix("file://").unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "Machine of S.f");
    assert_eq!(editor.heard[0]["method"], "window/showDocument");
    assert_eq!(editor.heard[0]["params"]["uri"], *uri);
}
