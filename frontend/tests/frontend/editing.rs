//! Real programs are cut and damaged at random. Nothing panics, and a session that has seen any run
//! of edits and questions answers as a new one does, and finds what a check does.

use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::Path;

use fastrand::Rng;
use flint_frontend::{Input, Options, check};

use crate::rendered;
use crate::service::{Editor, STACKS};

const PROGRAMS: [&str; 4] = ["ordered-map.sml", "inference.sml", "streams.sml", "rationals.sml"];

/// Each leaves something for a later file to settle, to use or to explain.
const ENTANGLED: [(&str, &str); 3] = [
    (
        "early.sml",
        "structure Cell = struct val list = ref [] val unused = 1 end
         val pending = ref NONE
         infix 5 +++
         fun {x, y} +++ (other : {x : int, y : int}) = {x = x + #x other, y = y}
         abstype secret = Secret of int with fun hide n = Secret n end",
    ),
    (
        "late.sml",
        "val () = Cell.list := [Date.Jan]
         val () = pending := SOME (Word8.fromInt 1)
         val sum = {x = 1, y = 2} +++ {x = 3, y = 4}
         structure Wide = struct open Pile val secret = hide 1 end
         fun describe Date.Jan = Wide.size Wide.empty",
    ),
    (
        "root.mlb",
        r#"BASIS all.mlb
           basis Early = let in bas ann "warnUnused true" in early.sml end end end
           local ordered-map.sml in inference.sml end
           open Early
           ann "forceUsed" in streams.sml end
           local late.sml in end
           rationals.sml"#,
    ),
];

const SCRAPS: [&str; 24] = [
    "(", ")", "let", "in", "end", "val", "fun", "=", "=>", "|", "\"", "(*", ",", ".", ";",
    "struct", "sig", "open", "1", "x", "#", "case", "local", "\n",
];

type Files = Vec<(&'static str, String)>;

#[test]
fn a_session_answers_as_a_new_one_after_any_edits() {
    let rounds = std::env::var("FLINT_EDIT_ROUNDS").map_or(12, |count| count.parse().unwrap());
    flint_ir::on_deep_stack(|| edit(rounds)).unwrap();
}

fn edit(rounds: u64) {
    let originals = originals();
    let (mut files, mut editor) = (originals.clone(), Editor::new(&originals));
    editor.session.analyse().unwrap();
    assert!(editor.session.diagnostics().iter().all(|it| !it.is_error()), "{}", editor.messages());
    for seed in 0..rounds {
        let rng = &mut Rng::with_seed(seed);
        for _ in 0..rng.usize(1..5) {
            let index = rng.usize(..files.len());
            let (name, text) = &mut files[index];
            *text = damaged(text, rng);
            editor.set(name, text);
            // These leave the session part of the way through.
            answers(&mut editor, &files[rng.usize(..files.len())], rng, false);
        }
        let mut fresh = Editor::new(&files);
        let [edited, new] = [&mut editor, &mut fresh].map(|editor| {
            editor.session.analyse().unwrap();
            let rng = &mut Rng::with_seed(seed);
            editor.messages()
                + &files.iter().map(|file| answers(editor, file, rng, true)).collect::<String>()
        });
        assert!(
            edited == new,
            "seed {seed}: {:?}",
            edited.lines().zip(new.lines()).find(|(a, b)| a != b)
        );
        assert_same_as_a_check(&mut fresh, &files, seed);

        for ((name, text), (_, original)) in files.iter_mut().zip(&originals) {
            if name.ends_with(".mlb") || rng.bool() {
                text.clone_from(original);
                editor.set(name, text);
            }
        }
    }
}

/// The root comes first.
fn originals() -> Files {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testsuite/benchmarks");
    let programs = PROGRAMS.map(|name| (name, fs::read_to_string(folder.join(name)).unwrap()));
    let written =
        ENTANGLED.into_iter().rev().chain(STACKS).map(|(name, text)| (name, text.to_owned()));
    written.chain(programs).collect()
}

fn damaged(text: &str, rng: &mut Rng) -> String {
    let mut stretch = |longest: usize| -> Range<usize> {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        start..text.floor_char_boundary(start + rng.usize(..=longest))
    };
    let (short, long, other) = (stretch(6), stretch(200), stretch(40));
    let (range, new) = match rng.u8(..8) {
        0 => (long.start..text.len(), ""),
        1 => (long, ""),
        2 => (short.start..short.start, &text[other]),
        3 | 4 => (short, ""),
        _ => (short, SCRAPS[rng.usize(..SCRAPS.len())]),
    };
    [&text[..range.start], new, &text[range.end..]].join(if rng.bool() { " " } else { "" })
}

/// Asks everything at some places in a file.
fn answers(
    editor: &mut Editor,
    (name, text): &(&str, String),
    rng: &mut Rng,
    is_final: bool,
) -> String {
    let (path, mut all) = (editor.path(name), String::new());
    let session = &mut editor.session;
    writeln!(all, "{:?}\n{:?}", session.mentions(&path), session.symbols(&path)).unwrap();
    writeln!(all, "{:?}\n{:?}", session.signatures(&path), session.binders(&path, 0..600)).unwrap();
    for _ in 0..3 {
        let offset = rng.usize(..text.len() + 2);
        writeln!(
            all,
            "{:?}\n{:?}",
            session.hover(&path, offset),
            session.declaration(&path, offset)
        )
        .unwrap();
        if is_final {
            writeln!(all, "{:?}", session.definitions(&path, offset)).unwrap();
            writeln!(
                all,
                "{:?}\n{:?}",
                session.references(&path, offset),
                session.renaming(&path, offset)
            )
            .unwrap();
        }
    }
    writeln!(all, "{:?}", session.completions(&path, rng.usize(..text.len() + 2))).unwrap();
    editor.relative(&all)
}

/// A check reports matches last, and stops after so many errors.
fn assert_same_as_a_check(editor: &mut Editor, files: &Files, seed: u64) {
    for (name, _) in files {
        let path = editor.path(name);
        if let Some(text) = editor.session.text(&path) {
            fs::write(path, text).unwrap();
        }
    }
    let checked = editor
        .relative(&rendered(&check(Input::Files(&[editor.path(files[0].0)]), &Options::default())));
    let sorted = |text: &str| {
        let mut lines: Vec<_> =
            text.lines().filter(|it| !it.is_empty()).map(String::from).collect();
        lines.sort();
        lines
    };
    if !checked.contains("stopping after") {
        assert_eq!(sorted(&editor.messages()), sorted(&checked), "seed {seed}");
    }
}
