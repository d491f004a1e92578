//! Measures a language server as its user feels it: `latency FLINTC PROJECT [EDITS [OPTION...]]`.
//!
//! The server has the folder of the `.mlb` or `.cm` file for its workspace, and finds the project
//! itself. First the project's last source is opened, which needs all the others checked. Then
//! sources are picked at random. In each a line is typed, a letter at a time, and names are hovered
//! over. Every letter waits for its diagnostics, and finds the server busy with the later files.

#[path = "../tests/protocol/client.rs"]
mod client;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, fs};

use fastrand::Rng;
use flint_source::FileKind;
use serde_json::{Value, json};

use client::{Client, position, range};

const TYPED: &str = "val _ = 1;";
const HOVERS: usize = 10;

fn main() -> ExitCode {
    let words: Vec<_> = env::args().skip(1).collect();
    let (Some([flintc, project]), Ok(edits)) =
        (words.first_chunk(), words.get(2).map_or(Ok(500), |count| count.parse::<usize>()))
    else {
        eprintln!("usage: latency FLINTC PROJECT [EDITS [OPTION...]]");
        return ExitCode::from(2);
    };
    let (project, options) =
        (fs::canonicalize(project).unwrap(), words.get(3..).unwrap_or_default());
    let sources = sources(Command::new(flintc).arg("files").arg(&project).args(options));
    let (last, last_text) = sources.last().expect("the project should have sources");

    let start = Instant::now();
    let (mut client, mut server) =
        Client::spawn(Command::new(flintc).arg("lsp").args(options), project.parent().unwrap());
    client.initialise(json!({}), Value::Null);
    let version = client.open(last, last_text);
    await_diagnostics(&mut client, version);
    println!("first answer  {:.2?}", start.elapsed());
    let all = client.settle().into_values().flat_map(|all| all.as_array().unwrap().clone());
    assert_eq!(
        all.filter(|it| it["severity"] == 1).count(),
        0,
        "the project should have no errors"
    );

    let (mut random, mut checks, mut hovers) = (Rng::with_seed(0), Vec::new(), Vec::new());
    let rounds = edits.div_ceil(TYPED.len()).max(1);
    let mut resident = Vec::new();
    for round in 0..rounds {
        let (name, text) = random.choice(&sources).unwrap();
        client.open(name, text);
        client.settle();
        for (index, letter) in TYPED.char_indices() {
            let start = Instant::now();
            let version = client.change(name, range(TYPED, index, index), &letter.to_string());
            await_diagnostics(&mut client, version);
            checks.push(start.elapsed());
        }
        client.change(name, range(TYPED, 0, TYPED.len()), "");
        client.settle();
        hovers.extend((0..HOVERS).filter_map(|_| hover(&mut client, name, text, &mut random)));
        if name != last {
            client.tell("didClose", name);
        }
        if (round + 1) % rounds.div_ceil(10) == 0 {
            resident.push(megabytes(server.id(), "VmRSS:"));
        }
    }
    report("diagnostics ", checks);
    report("hover       ", hovers);
    println!(
        "memory        {} MB at the peak; on the way {resident:?}",
        megabytes(server.id(), "VmHWM:")
    );
    client.finish();
    if server.wait().unwrap().success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The path and the text of each SML file that `listing` prints.
fn sources(listing: &mut Command) -> Vec<(String, String)> {
    let output = listing.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let read = |path: PathBuf| Some((path.to_str()?.into(), fs::read_to_string(&path).ok()?));
    let listed = String::from_utf8_lossy(&output.stdout);
    let paths = listed.lines().map(Path::new).filter(|it| FileKind::of(it) == Some(FileKind::Sml));
    paths.filter_map(|path| read(fs::canonicalize(path).ok()?)).collect()
}

fn await_diagnostics(client: &mut Client, version: i64) {
    client.receive(|message| message["params"]["version"] == version);
}

/// The time of a hover over a random word, if that is a name.
fn hover(client: &mut Client, name: &str, text: &str, random: &mut Rng) -> Option<Duration> {
    let letters: Vec<_> = text.match_indices(char::is_alphabetic).collect();
    let params = json!({ "position": position(text, random.choice(letters)?.0) });
    let start = Instant::now();
    let answer = client.ask("hover", name, params).unwrap();
    (!answer.is_null()).then(|| start.elapsed())
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |percent: usize| times.get(times.len().saturating_sub(1) * percent / 100).copied();
    if let [Some(median), Some(most), Some(worst)] = [50, 95, 100].map(at) {
        println!(
            "{what}  median {median:.1?}, 95% {most:.1?}, worst {worst:.1?}, of {}",
            times.len()
        );
    }
}

fn megabytes(process: u32, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() / 1024
}
