//! Whatever is done to a source file, the compiler refuses it with a message, or compiles it with
//! every checker content. `FLINT_CORPUS` names another folder of programs to start from.

use std::path::{Path, PathBuf};
use std::{env, fs};

use flint_ir::testing::config;
use flintc::{Compiler, Error, Input};
use proptest::prelude::*;
use proptest::sample::{Index, select};

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn programs_survive(seed in select(corpus()), edits in edits()) {
        let text = mutate(&fs::read(seed)?, &edits);
        survives(Input::Text { name: "mutant.sml", text: &text }, &text)?;
    }

    #[test]
    fn basis_files_survive(edits in edits()) {
        let (folder, text) = (tempfile::tempdir()?, mutate(BASIS_FILE.as_bytes(), &edits));
        let root = [folder.path().join("mutant.mlb")];
        fs::write(&root[0], &text)?;
        fs::write(folder.path().join("a.sml"), MODULES)?;
        survives(Input::Files(&root), &text)?;
    }
}

const BASIS_FILE: &str = r#"$(SML_LIB)/basis/basis.mlb (* comment *)
    basis A = let a.sml in bas structure T = S and S functor G = F signature I end end
      and B = bas "a.sml" ; ./a.sml end
    local open A B in ann "warnUnused true" "forceUsed" in structure S = T a.sml end end
    basis C = A open C functor F = G"#;

const MODULES: &str =
    "signature I = sig end structure S = struct end functor F (X : I) = X structure U = F (S)";

fn corpus() -> Vec<PathBuf> {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs/language");
    let entries = fs::read_dir(env::var_os("FLINT_CORPUS").map_or(own, PathBuf::from)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "sml"));
    paths.sort();
    paths
}

fn survives(input: Input<'_>, text: &[u8]) -> Result<(), TestCaseError> {
    let mut compiler = Compiler::new();
    compiler.verify = true;
    compiler.frontend.default_annotations.push("allowSuccessorML true".into());
    compiler.frontend.keep_unused = true;
    let text = String::from_utf8_lossy(text);
    match (compiler.check(input), compiler.compile(input)) {
        (Ok(()), Ok(_)) => {}
        (Err(refusal @ Error::Refused { .. }), Err(Error::Refused { .. })) => {
            prop_assert!(!refusal.to_string().is_empty());
        }
        // Expanding functors must find nothing that checking them did not.
        (checked, compiled) => {
            let [checked, compiled] =
                [checked.err(), compiled.err()].map(|error| error.map(|error| error.to_string()));
            prop_assert!(false, "{text}\ncheck: {checked:?}\ncompile: {compiled:?}");
        }
    }
    Ok(())
}

/// A change at one piece of a text.
#[derive(Clone, Debug)]
enum Edit {
    Delete {
        count: usize,
    },
    Insert {
        from: Index,
        count: usize,
    },
    Swap(Index),
    Replace(&'static [u8]),
    /// Takes the first piece of the same look from this far back. This tends to keep the syntax
    /// whole, and so reaches the later stages.
    Imitate {
        distance: usize,
    },
}

fn edits() -> impl Strategy<Value = Vec<(Index, Edit)>> {
    const PIECES: &[&[u8]] = &[b"_ ", b"[] ", b"(raise Div) ", b"'a ", b"\"", b"\xFF"];
    let edit = prop_oneof![
        1 => (1..6_usize).prop_map(|count| Edit::Delete { count }),
        1 => (any::<Index>(), 1..12_usize).prop_map(|(from, count)| Edit::Insert { from, count }),
        1 => any::<Index>().prop_map(Edit::Swap),
        2 => select(PIECES).prop_map(Edit::Replace),
        5 => (1..60_usize).prop_map(|distance| Edit::Imitate { distance }),
    ];
    prop::collection::vec((any::<Index>(), edit), 1..3)
}

fn mutate(text: &[u8], edits: &[(Index, Edit)]) -> Vec<u8> {
    let mut pieces = pieces(text);
    for (place, edit) in edits {
        let length = pieces.len();
        if length == 0 {
            break;
        }
        let (here, run) =
            (place.index(length), |start: usize, count| start..length.min(start + count));
        match *edit {
            Edit::Delete { count } => drop(pieces.drain(run(here, count))),
            Edit::Insert { from, count } => {
                let copy = pieces[run(from.index(length), count)].to_vec();
                pieces.splice(here..here, copy);
            }
            Edit::Swap(other) => pieces.swap(here, other.index(length)),
            Edit::Replace(piece) => pieces[here] = piece,
            Edit::Imitate { distance } => {
                let look = |piece: &[u8]| {
                    (piece[0].is_ascii_lowercase(), class(piece[0]), piece.trim_ascii().len() / 3)
                };
                let mut earlier = pieces[here.saturating_sub(distance)..].iter();
                pieces[here] = earlier.find(|piece| look(piece) == look(pieces[here])).unwrap();
            }
        }
    }
    pieces.concat()
}

/// Splits a text into words, runs of symbols and single other bytes, each with its trailing blanks.
fn pieces(text: &[u8]) -> Vec<&[u8]> {
    let are_joined = |&one: &u8, &next: &u8| {
        next.is_ascii_whitespace() || (class(one) != Class::Other && class(one) == class(next))
    };
    text.chunk_by(are_joined).collect()
}

#[derive(PartialEq)]
enum Class {
    Word,
    Symbol,
    Other,
}

fn class(byte: u8) -> Class {
    match byte {
        _ if byte.is_ascii_alphanumeric() || b"_'.".contains(&byte) => Class::Word,
        _ if b"!%&$#+-/:<=>?@~^|*".contains(&byte) => Class::Symbol,
        _ => Class::Other,
    }
}
