//! Whatever is done to a program, the front end refuses it or makes well-typed code.
//!
//! The quick run is part of the tests. `FUZZ_ROUNDS=1000000` makes a long one, and `FUZZ_SEED`
//! another. `FUZZ_CORPUS` names another folder of programs. A failure prints the mutant.

use std::path::{Path, PathBuf};
use std::{env, fs, panic};

use flint_frontend::{Input, check, compile};

use crate::{accepted, annotated, input, rendered};

/// SplitMix64.
pub(crate) struct Random(pub u64);

impl Random {
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().expect("it should be a number"))
}

/// Splits a text into words, runs of symbols and single other bytes, each with its trailing blanks.
fn pieces(text: &[u8]) -> Vec<&[u8]> {
    let class = |byte: &u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"_'.".contains(byte) => Some(0),
        _ if b"!%&$#+-/:<=>?@~^|*".contains(byte) => Some(1),
        _ => None,
    };
    text.chunk_by(|one, next| {
        next.is_ascii_whitespace() || (class(one).is_some() && class(one) == class(next))
    })
    .collect()
}

/// Changes a few pieces. Most mutations keep the syntax, so as to reach the later stages.
fn mutate(text: &[u8], random: &mut Random) -> Vec<u8> {
    let mut pieces = pieces(text);
    for _ in 0..=random.below(2) {
        let [here, there] = [(); 2].map(|()| random.below(pieces.len()));
        let run = |start: usize, length: usize| start..pieces.len().min(start + 1 + length);
        match random.below(8) {
            0 => drop(pieces.drain(run(here, random.below(6)))),
            1 => drop(pieces.splice(here..here, pieces[run(there, random.below(12))].to_vec())),
            2 => pieces.swap(here, there),
            3 => {
                pieces[here] =
                    [&b"_ "[..], b"[] ", b"(raise Div) ", b"\xFF", b"\"", b"'a "][random.below(6)]
            }
            _ => {
                let kind = |piece: &[u8]| {
                    (
                        piece[0].is_ascii_lowercase(),
                        piece[0].is_ascii_uppercase(),
                        piece.trim_ascii().len() / 3,
                    )
                };
                let near = &pieces[run(here.saturating_sub(random.below(60)), 80)];
                if let Some(&like) = near.iter().find(|piece| kind(piece) == kind(pieces[here])) {
                    pieces[here] = like;
                }
            }
        }
    }
    pieces.concat()
}

fn survives(input: Input<'_>, mutant: &[u8]) {
    let attempt = panic::catch_unwind(|| {
        let mut options = annotated(&["allowSuccessorML true"]);
        options.keep_unused = true;
        let outcome = compile(input, &options);
        // Expanding functors must find nothing that checking them did not.
        assert_eq!(
            outcome.has_errors(),
            check(input, &options).has_errors(),
            "{}",
            rendered(&outcome)
        );
        rendered(&outcome);
        if !outcome.has_errors() {
            accepted(outcome);
        }
    });
    assert!(attempt.is_ok(), "the mutant was:\n{}", String::from_utf8_lossy(mutant));
}

#[test]
fn mutated_programs_never_break_the_front_end() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testsuite/programs/language");
    let folder = env::var_os("FUZZ_CORPUS").map_or(own, PathBuf::from);
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "sml"));
    paths.sort();
    let seeds: Vec<_> = paths.iter().map(|path| fs::read(path).unwrap()).collect();
    let random = &mut Random(setting("FUZZ_SEED", 1));
    for _ in 0..setting("FUZZ_ROUNDS", 300) {
        let mutant = mutate(&seeds[random.below(seeds.len())], random);
        survives(input(&mutant), &mutant);
    }
}

#[test]
fn mutated_basis_files_never_break_the_front_end() {
    let seed = br#"$(SML_LIB)/basis/basis.mlb (* comment *)
        basis A = let a.sml in bas structure T = S and S functor G = F signature I end end
          and B = bas "a.sml" ; ./a.sml end
        local open A B in ann "warnUnused true" "forceUsed" in structure S = T a.sml end end
        basis C = A open C functor F = G"#;
    let folder = tempfile::TempDir::new().unwrap();
    let source =
        "signature I = sig end structure S = struct end functor F (X : I) = X structure U = F (S)";
    fs::write(folder.path().join("a.sml"), source).unwrap();
    let (root, random) = ([folder.path().join("main.mlb")], &mut Random(setting("FUZZ_SEED", 1)));
    for _ in 0..setting("FUZZ_ROUNDS", 100) {
        let mutant = mutate(seed, random);
        fs::write(&root[0], &mutant).unwrap();
        survives(Input::Files(&root), &mutant);
    }
}
