//! `reduce`, `explore`, `--fuel` and the dumps that are meant for tools.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLINTC: &str = env!("CARGO_BIN_EXE_flintc");
const SCHEMA: &str = include_str!("../../docs/toolkit.md");

const TWICE: &str = "fun twice f x = f (f x)
val n = twice (fn n => n * n) (length (CommandLine.arguments ()))
val () = print (twice (fn s => s ^ \"</script><b id='bold'>\") (Int.toString n))
";

struct Scratch(TempDir);

impl Scratch {
    fn with(name: &str, text: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join(name), text).unwrap();
        Self(directory)
    }

    fn attempt(&self, arguments: &[&str]) -> Output {
        Command::new(FLINTC).args(arguments).current_dir(self.0.path()).output().unwrap()
    }

    #[track_caller]
    fn run(&self, arguments: &[&str]) -> String {
        let output = self.attempt(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn reduce_keeps_a_command_succeeding() {
    let scratch =
        Scratch::with("a.flint", "fn f(x: int) = div(7, sub(x, x))  let y = neg(2)  f(y)");
    let test = format!("{FLINTC} interpret {{}} 2>&1 | grep -q 'exception: Div'");
    fs::write(scratch.0.path().join("b.flint"), "; an earlier reduction").unwrap();
    assert_eq!(scratch.run(&["reduce", "a.flint", "--test", &test, "-o", "b.flint"]), "");
    let reduced = scratch.read("b.flint");
    assert!(
        reduced.starts_with("flint 1\n\nlet result = div[int](7, 0)  ;@2\nreturn 0"),
        "{reduced}"
    );
    assert!(
        reduced.contains(r#";@2 = user "a.flint" 1:16-1:33 "div(7, sub(x, x))" in "f" from 1"#),
        "{reduced}"
    );
}

#[test]
fn reduce_says_why_it_cannot_start() {
    let scratch = Scratch::with("a.flint", "return 1");
    for (arguments, complaint) in [
        (&["reduce", "a.flint", "--test", "false"][..], "the test does not succeed"),
        (&["reduce", "a.flint", "--test", "echo sorry >&2; false"], "it said: sorry"),
        (&["reduce", "a.flint", "--test", "true", "-o", "a.flint"], "would replace the source"),
        (&["reduce", "a.flint"], "no pass goes wrong"),
    ] {
        let output = scratch.attempt(arguments);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(complaint), "{output:?}");
    }
}

#[test]
fn fuel_is_shared_by_the_passes() {
    let scratch = Scratch::with("a.flint", "add(add(add(1, 2), 3), 4)");
    for (fuel, left) in [("0", 3), ("2", 1), ("3", 0)] {
        let text =
            scratch.run(&["opt", "a.flint", "--passes", "lcontract,lcontract", "--fuel", fuel]);
        assert_eq!(text.matches("add").count(), left, "{text}");
    }
}

#[test]
fn an_unrelated_edit_changes_no_line_of_a_dump() {
    let dump = |source: &str| {
        let arguments = ["a.sml", "-O0", "--dump-ir=lower,convert", "--dump-function", "area"];
        Scratch::with("a.sml", source).run(&arguments)
    };
    let area = "fun area (x : int, y) = x * y + x * x  val _ = map area [(1, 2)]";
    assert_eq!(
        dump(&format!("val x = (1 + 2, 3 * 4)  fun other y = y + #1 x  {area}")),
        dump(area)
    );
}

#[test]
fn json_gives_every_form_with_spans_and_documented_words() {
    let scratch = Scratch::with("a.sml", TWICE);
    let lines =
        scratch.run(&["a.sml", "--dump-format=json", "--dump-ir=parse,lower,convert,close"]);
    let dumps: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let heads: Vec<_> = dumps.iter().map(|dump| json!([dump["version"], dump["form"]])).collect();
    assert_eq!(json!(heads), json!([[1, "syntax"], [1, "lambda"], [1, "cps"], [1, "cps"]]));

    let start = json!({ "line": 1, "column": 5, "offset": 4 });
    let clause = &dumps[0]["program"]["files"][0]["children"][0]["children"][0]["children"][0];
    assert_eq!((&clause["kind"], &clause["span"]["start"]), (&json!("clause"), &start));
    let variables = dumps[1]["program"]["variables"].as_array().unwrap();
    let twice = variables.iter().find(|variable| variable["name"] == "twice").unwrap();
    assert_eq!((&twice["span"]["file"], &twice["span"]["start"]), (&json!("a.sml"), &start));
    let ty = twice["type"].as_u64().unwrap() as usize;
    assert_eq!(dumps[1]["program"]["types"][ty]["kind"], "forall");

    let (mut pending, mut words): (Vec<_>, _) = (dumps.iter().collect(), BTreeSet::new());
    while let Some(value) = pending.pop() {
        pending.extend(value.as_array().into_iter().flatten());
        for (key, value) in value.as_object().into_iter().flatten() {
            words
                .extend([key.as_str()].into_iter().chain(value.as_str().filter(|_| key == "kind")));
            pending.push(value);
        }
    }
    words.retain(|word| !SCHEMA.contains(&format!("`{word}`")));
    assert_eq!(words, BTreeSet::new(), "the schema does not mention these");
}

#[test]
fn only_cps_is_drawn() {
    let scratch = Scratch::with("a.sml", TWICE);
    let text = scratch.run(&["a.sml", "--dump-format=dot", "--dump-ir=lower,convert,asm"]);
    assert!(text.starts_with("digraph") && text.matches("digraph").count() == 1, "{text}");
}

/// What the page does is tested in a browser, by `browser/explorer.test.js`.
#[test]
fn the_explorer_writes_one_page_in_which_source_stays_text() {
    let scratch = Scratch::with("<i>&.sml", TWICE);
    scratch.run(&["explore", "<i>&.sml", "-o", "a.html"]);
    let page = scratch.read("a.html");
    assert!(!page.contains("<b id='bold'") && !page.contains("<i>") && !page.contains("://"));

    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let record: Value = serde_json::from_str(data).unwrap();
    assert_eq!(record["files"][0]["lines"], json!(TWICE.lines().collect::<Vec<_>>()));
    let steps = record["steps"].as_array().unwrap();
    let clone = steps.iter().find(|step| step["name"] == "clone").unwrap();
    assert!(clone["changeCount"].as_u64().unwrap() > 0);
    assert_eq!(clone["remarks"][0]["place"], json!([0, 1]));
    assert!(clone["remarks"][0]["message"].as_str().unwrap().contains("`twice`"));
}

#[test]
fn the_explorer_keeps_an_earlier_page_when_it_has_nothing_to_show() {
    let scratch = Scratch::with("a.html", "earlier");
    assert_eq!(scratch.attempt(&["explore", "a.sml"]).status.code(), Some(1));
    assert_eq!(scratch.read("a.html"), "earlier");
}
