//! Starting, stopping, and messages that are wrong.

use flint_language_server::Ending;
use serde_json::{Value, json};

use crate::Editor;

fn code(answer: Result<Value, Value>) -> i64 {
    answer.unwrap_err()["code"].as_i64().unwrap()
}

#[test]
fn requests_have_their_turn() {
    let mut editor = Editor::uninitialised(&[]);
    assert_eq!(code(editor.request("shutdown", Value::Null)), -32002);
    assert_eq!(code(editor.request("initialize", json!(1))), -32602);
    editor.open("early.sml", "val x = y");
    editor.initialise(json!({}), Value::Null);
    assert_eq!(editor.problems(), "");
    assert_eq!(code(editor.request("initialize", json!({ "capabilities": {} }))), -32600);
    editor.result("shutdown", Value::Null);
    assert_eq!(code(editor.request("workspace/symbol", json!({ "query": "" }))), -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.ending(), Ending::Orderly);
}

#[test]
fn an_exit_without_a_shutdown_is_abrupt() {
    let mut editor = Editor::with(&[]);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.ending(), Ending::Abrupt);
}

#[test]
fn what_is_malformed_gets_an_error_and_the_server_goes_on() {
    let mut editor = Editor::on("val x = 1");
    for (body, id, code) in [
        ("{ nonsense", Value::Null, -32700),
        ("", Value::Null, -32700),
        ("17", Value::Null, -32600),
        (r#"{"id": "a", "method": 3}"#, json!("a"), -32600),
        (r#"{"id": 900}"#, json!(900), -32600),
    ] {
        editor.send(&body);
        let response = editor.receive(|message| message.get("error").is_some());
        assert_eq!((&response["id"], &response["error"]["code"]), (&id, &json!(code)), "{body}");
    }
    assert_eq!(code(editor.request("no/such", Value::Null)), -32601);
    assert_eq!(code(editor.ask("hover", "main.sml", json!({ "position": -1 }))), -32602);
    let far = json!({ "position": { "line": u32::MAX, "character": u32::MAX } });
    assert_eq!(code(editor.ask("hover", "absent.sml", far.clone())), -32602);
    assert_eq!(editor.ask("hover", "main.sml", far), Ok(Value::Null));
    editor.notify("textDocument/didChange", json!([]));
    editor.change("absent.sml", Value::Null, "");
    assert_eq!(editor.hover("main.sml", "^x"), "val x : int");
    assert_eq!(editor.heard.len(), 2, "each bad notification should be shown");
}

#[test]
fn a_request_that_is_cancelled_while_it_waits_is_dropped() {
    let mut editor = Editor::with(&[]);
    // No pipe holds this much. So the server is stuck in its first response until we read it, and
    // has received the cancellation by the time that the last message is written.
    let long = "x".repeat(2 << 20);
    editor.send(&json!({ "id": "long", "method": long }));
    for id in ["dropped", "kept"] {
        editor.send(&json!({ "id": id, "method": "workspace/symbol", "params": { "query": "" } }));
    }
    editor.notify("$/cancelRequest", json!({ "id": "dropped" }));
    editor.notify(&long, Value::Null);
    assert_eq!(editor.receive(|message| message["id"] == "dropped")["error"]["code"], -32800);
    assert_eq!(editor.receive(|message| message["id"] == "kept")["result"], json!([]));
}
