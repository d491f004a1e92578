//! Runs the examples in the README and in `docs/`, so that they show what flintc does.
//!
//! Each page gets a scratch directory, with a link to `examples`. A fence whose info string has `file=NAME` writes that file
//! there. In a `console` fence, each `$ ` line runs under `sh`, and the lines after it are what it
//! should print, where a line `...` stands for any lines. `UPDATE_DOCS=1` rewrites the outputs that
//! differ.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

#[test]
fn examples_print_what_the_pages_say() {
    let (mut commands, mut differences) = (0, String::new());
    for page in pages() {
        let written = fs::read_to_string(&page).unwrap();
        let mut session = Session { directory: tempfile::tempdir().unwrap(), commands: 0 };
        symlink(root().join("examples"), session.directory.path().join("examples")).unwrap();
        let current = session.replay(&written);
        commands += session.commands;
        if current != written && env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&page, current).unwrap();
        } else if current != written {
            let diff = similar::TextDiff::from_lines(&written, &current);
            differences += &format!("{}\n{}\n", page.display(), diff.unified_diff());
        }
    }
    assert!(commands > 0, "no page has an example");
    assert!(differences.is_empty(), "{differences}Run with UPDATE_DOCS=1 to accept the output.");
}

#[test]
fn links_lead_to_files() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
        for link in prose.flat_map(|part| part.split("](").skip(1)) {
            let target = link.split([')', '#']).next().unwrap();
            let exists = target.contains("://") || page.with_file_name(target).exists();
            assert!(exists, "{} links to {target}", page.display());
        }
    }
}

#[test]
fn an_ellipsis_stands_for_any_lines() {
    assert!(matches(&["a", "...", "d"], &["a", "b", "c", "d"]));
    assert!(matches(&["a", "..."], &["a"]));
    assert!(!matches(&["a", "...", "c"], &["a", "c", "d"]));
    assert!(!matches(&["a"], &["a", "b"]));
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages() -> Vec<PathBuf> {
    let root = root();
    let mut pages = vec![root.join("README.md")];
    pages.extend(fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path()));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.sort();
    pages
}

struct Session {
    directory: tempfile::TempDir,
    commands: usize,
}

impl Session {
    /// The page with the output that its commands give now.
    fn replay(&mut self, page: &str) -> String {
        let mut replayed = Vec::new();
        let mut lines = page.lines();
        while let Some(line) = lines.next() {
            replayed.push(line.to_owned());
            let Some(info) = line.strip_prefix("```") else { continue };
            let block: Vec<_> = lines.by_ref().take_while(|&line| line != "```").collect();
            if let Some(name) = info.split(' ').find_map(|word| word.strip_prefix("file=")) {
                let path = self.directory.path().join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, block.join("\n") + "\n").unwrap();
            }
            if info == "console" {
                for exchange in block.chunk_by(|_, line| !line.starts_with("$ ")) {
                    replayed.extend(self.exchange(exchange[0], &exchange[1..]));
                }
            } else {
                replayed.extend(block.into_iter().map(str::to_owned));
            }
            replayed.push("```".to_owned());
        }
        replayed.join("\n") + "\n"
    }

    /// A command's line, and then `expected` if that is what it prints, or else what it does print.
    fn exchange(&mut self, line: &str, expected: &[&str]) -> Vec<String> {
        let command = line.strip_prefix("$ ").expect("a console block starts with a command");
        let tools = PathBuf::from(env!("CARGO_BIN_EXE_flintc")).with_file_name("");
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([tools].into_iter().chain(env::split_paths(&inherited)));
        let output = Command::new("sh")
            .args(["-c", &format!("exec 2>&1\n{command}")])
            .env("PATH", path.unwrap())
            .current_dir(self.directory.path())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        self.commands += 1;
        let printed = String::from_utf8_lossy(&output.stdout);
        let printed: Vec<_> = printed.lines().map(str::trim_end).collect();
        let shown = if matches(expected, &printed) { expected } else { &printed };
        [line].iter().chain(shown).map(|&line| line.to_owned()).collect()
    }
}

fn matches(expected: &[&str], printed: &[&str]) -> bool {
    match expected {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skip| matches(rest, &printed[skip..])),
        [line, rest @ ..] => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}
