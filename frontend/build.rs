//! Embeds the sources of the Basis and the other libraries, with an index of their modules.
//!
//! A file exports a module if a line of it starts with `structure`, `signature` or `functor`. The
//! index lets the elaborator leave a file unread until a program names something in it.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut paths = Vec::new();
    for folder in ["basis", "libraries"] {
        println!("cargo::rerun-if-changed={folder}");
        collect(Path::new(folder), &mut paths)?;
    }
    paths.sort();

    let mut index = String::from("[\n");
    for path in paths {
        let exports: String = fs::read_to_string(&path)?.lines().filter_map(export).collect();
        let path = path.display();
        let text = format!(r#"include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/{path}"))"#);
        writeln!(index, r#"File {{ path: "{path}", text: {text}, exports: &[{exports}] }},"#)
            .expect("writing to a string succeeds");
    }
    index.push(']');
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(folder.join("basis_index.rs"), index)
}

fn collect(folder: &Path, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, paths)?;
        } else if path.extension().is_some_and(|extension| extension == "sml" || extension == "sig")
        {
            paths.push(path);
        }
    }
    Ok(())
}

/// The index entry for the module that `line` declares, as Rust.
fn export(line: &str) -> Option<String> {
    let (keyword, rest) = line.split_once(' ')?;
    let kind = match keyword {
        "structure" => "Structure",
        "signature" => "Signature",
        "functor" => "Functor",
        _ => return None,
    };
    let is_separator = |character: char| !character.is_alphanumeric() && !"_'".contains(character);
    let name = rest.trim_start().split(is_separator).next()?;
    Some(format!("(ModuleKind::{kind}, {name:?}), "))
}
