//! `flintc lsp` as a process, with the real optimiser. The server's own tests cover the rest.

#[path = "../../../tools/language-server/tests/protocol/client.rs"]
mod client;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use self::client::Client;
use crate::Project;

const PROGRAM: &str = "\
fun double x = x + x
functor Make () = struct fun count 0 = 0 | count n = double (count (n - 1)) + n end
structure Counter = Make ()
val () = print (Int.toString (Counter.count (length (CommandLine.arguments ()))))
val small : Int32.int = length []
";

#[test]
fn an_editor_sees_remarks_and_code() {
    let project = Project::with(&[("main.sml", PROGRAM)]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_flintc"));
    let (mut client, mut server) =
        Client::spawn(command.args(["lsp", "--stdio", "--as-mlton"]), &project.path(""));
    client.initialise(json!({}), Value::Null);
    client.open("main.sml", PROGRAM);
    assert!(client.settle().is_empty());

    let uri = client.uri("main.sml");
    client.command("flintc.showRemarks", json!([uri])).unwrap();
    let remarks = &client.settle()[&uri];
    let is_of_the_call = |remark: &Value| {
        remark["range"]["start"]["line"] == 1 && remark["message"].to_string().contains("double")
    };
    assert!(remarks.as_array().unwrap().iter().any(is_of_the_call), "{remarks:#}");

    for (command, part) in [("Lambda", "count"), ("Cps", "count"), ("MachineCode", "ret")] {
        let shown = client.command(&format!("flintc.show{command}"), json!([uri, "Make.count"]));
        let path = shown.unwrap()["uri"].as_str().unwrap().replace("file://", "");
        assert!(fs::read_to_string(path).unwrap().contains(part));
        assert!(client.command(&format!("flintc.show{command}"), json!([uri, "absent"])).is_err());
    }
    client.finish();
    assert!(server.wait().unwrap().success());
}

#[test]
fn the_end_of_the_input_stops_the_server() {
    let ran = Project::with(&[]).run("flintc lsp < /dev/null");
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (1, "", ""));
}
