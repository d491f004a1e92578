//! Damages real programs at random, and asks at random places. Nothing may panic, and at the end
//! the answers must be those of a server that has seen only the last texts.

use std::path::Path;
use std::{env, fs};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::client::{position, range};
use crate::{BASIS, Editor};

const QUESTIONS: [&str; 12] = [
    "hover",
    "declaration",
    "definition",
    "references",
    "prepareRename",
    "rename",
    "completion",
    "documentSymbol",
    "semanticTokens/full",
    "semanticTokens/range",
    "inlayHint",
    "codeAction",
];

const SCRAPS: [&str; 16] = [
    "(", ")", "(*", "\"", " end ", " let ", " struct ", " fun ", " | ", ".", "#", "{", "é", "😀",
    "\r", "\r\n",
];

const NAMES: [&str; 4] = ["0.sml", "1.sml", "2.sml", "all.mlb"];

#[test]
fn after_any_edits_the_answers_are_those_of_a_fresh_server() {
    let programs = programs();
    let cases = env::var("FLINT_EDITOR_CASES").map_or(6, |count| count.parse().unwrap());
    for seed in 0..cases {
        println!("seed {seed}");
        case(&mut Rng::with_seed(seed), &programs);
    }
}

fn case(random: &mut Rng, programs: &[String]) {
    let mut texts: Vec<_> = (0..3).map(|_| random.choice(programs).unwrap().clone()).collect();
    texts.push(format!("{BASIS}\n0.sml\nlocal 1.sml in 2.sml end\n"));
    let files: Vec<_> = NAMES.into_iter().zip(texts.iter().map(String::as_str)).collect();
    let mut edited = Editor::with(&files);
    NAMES.iter().for_each(|name| edited.visit(name));
    for _ in 0..random.usize(1..12) {
        // A damaged description hides all else, so that is rare.
        let file = if random.u8(..20) == 0 { 3 } else { random.usize(..3) };
        damage(random, &mut edited, NAMES[file], &mut texts[file]);
        for _ in 0..random.usize(..4) {
            let (what, name, params) = question(random, &texts);
            answer(&mut edited, what, name, params);
        }
    }

    let mut fresh = Editor::in_folder(&edited.root);
    fresh.initialise(json!({}), Value::Null);
    NAMES.iter().zip(&texts).for_each(|(name, text)| _ = fresh.open(name, text));
    assert_eq!(comparable(json!(edited.settle())), comparable(json!(fresh.settle())));
    for _ in 0..24 {
        let (what, name, params) = question(random, &texts);
        let [one, other] = [&mut edited, &mut fresh].map(|editor| {
            editor.settle();
            answer(editor, what, name, params.clone())
        });
        assert_eq!(one, other, "{what} in {name}: {params}");
    }
    assert_eq!(edited.heard, [Value::Null; 0], "a panic in the background is shown as a message");
}

fn programs() -> Vec<String> {
    let suite = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testsuite");
    let folders =
        ["benchmarks", "programs/language"].map(|it| fs::read_dir(suite.join(it)).unwrap());
    let mut paths: Vec<_> = folders.into_iter().flatten().map(|it| it.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "sml"));
    paths.sort();
    paths.iter().filter_map(|path| fs::read_to_string(path).ok()).collect()
}

/// Cuts the text short, or replaces a little of it by nothing, a scrap, or another part of it.
fn damage(random: &mut Rng, editor: &mut Editor, name: &str, text: &mut String) {
    let (start, other) = (place(random, text), place(random, text));
    let mut after = |start: usize| boundary(text, start + random.usize(..40));
    let (near, copy) = (after(start), &text[other..after(other)]);
    let (end, new) = match random.u8(..8) {
        0 => (text.len(), ""),
        1 | 2 => (near, ""),
        3 | 4 => (start, copy),
        _ => (start, random.choice(SCRAPS).unwrap()),
    };
    let (range, new) = (range(text, start, end), new.to_owned());
    text.replace_range(start..end, &new);
    match random.u8(..4) {
        0 => editor.change(name, Value::Null, text),
        _ => editor.change(name, range, &new),
    };
}

fn place(random: &mut Rng, text: &str) -> usize {
    boundary(text, random.usize(..=text.len()))
}

/// The nearest offset that is not after `offset`, and that has a position.
fn boundary(text: &str, offset: usize) -> usize {
    let offset = text.floor_char_boundary(offset);
    offset - usize::from(text[..offset].ends_with('\r') && text[offset..].starts_with('\n'))
}

fn question(random: &mut Rng, texts: &[String]) -> (&'static str, &'static str, Value) {
    let file = random.usize(..texts.len());
    let (text, offset) = (&texts[file], place(random, &texts[file]));
    let params = json!({
        "position": position(text, offset),
        "range": range(text, offset, text.len()),
        "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 },
        "newName": "x",
    });
    (random.choice(QUESTIONS).unwrap(), NAMES[file], params)
}

fn answer(editor: &mut Editor, what: &str, name: &str, params: Value) -> String {
    comparable(editor.ask(what, name, params).unwrap_or_else(|error| {
        assert_eq!(error["code"], -32803, "only a refusal will do for {what}: {error}");
        error
    }))
}

/// Without the names of the folders that each server exports the Basis to.
fn comparable(value: Value) -> String {
    let text = value.to_string();
    let mut parts = text.split("flintc-lsp-");
    parts.next().into_iter().chain(parts.map(|part| &part[part.find('/').unwrap()..])).collect()
}
