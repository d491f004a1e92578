//! The automaton of a random pattern accepts just what the pattern means.

use std::collections::BTreeSet;

use fastrand::Rng;
use flint_source::{Origin, Sources};

use super::{Automaton, Specification};

const LONGEST: usize = 5;

/// The strings over `abc` that a pattern matches, up to the length [`LONGEST`].
type Language = BTreeSet<String>;

fn concatenate(first: &Language, second: &Language) -> Language {
    let pairs = first.iter().flat_map(|a| second.iter().map(move |b| format!("{a}{b}")));
    pairs.filter(|text| text.len() <= LONGEST).collect()
}

fn repeat(body: &Language, least: usize, most: usize) -> Language {
    let empty = Language::from([String::new()]);
    let powers = std::iter::successors(Some(empty), |power| Some(concatenate(power, body)));
    powers.take(most + 1).skip(least).flatten().collect()
}

fn pattern(random: &mut Rng, depth: usize) -> (String, Language) {
    if depth == 0 {
        let atoms =
            [("a", "a"), (r"\098", "b"), ("[^a]", "b c"), ("[a-b]", "a b"), ("\"ca\"", "ca")];
        let (text, strings) = atoms[random.usize(..atoms.len())];
        return (text.into(), strings.split(' ').map(Into::into).collect());
    }
    let depths = [depth - 1, random.usize(..depth)];
    let [(left, first), (right, second)] = depths.map(|depth| pattern(random, depth));
    match random.usize(..8) {
        0 => (format!("({left})*"), repeat(&first, 0, LONGEST)),
        1 => (format!("({left})+"), repeat(&first, 1, LONGEST)),
        2 => (format!("({left})?"), repeat(&first, 0, 1)),
        3 => (format!("({left}){{2,3}}"), repeat(&first, 2, 3)),
        4 | 5 => (format!("({left} | {right})"), &first | &second),
        _ => (format!("{left} {right}"), concatenate(&first, &second)),
    }
}

#[test]
fn an_automaton_accepts_the_languages_of_its_rules() {
    let random = &mut Rng::with_seed(1);
    let all = repeat(&["a", "b", "c"].map(String::from).into(), 0, LONGEST);
    for _ in 0..200 {
        let rules = [pattern(random, 4), pattern(random, 2)];
        let text = format!("%% %% {} => (); {} => ();", rules[0].0, rules[1].0);
        let file = Sources::default().add("test", text.clone().into_bytes(), Origin::User).unwrap();
        let automaton = Automaton::new(&Specification::parse(&file, &mut Vec::new()).unwrap());
        let Automaton { classes, states, starts } = automaton.unwrap();
        for input in &all {
            let step = |state: usize, byte| states[state].moves[classes[usize::from(byte)]];
            let expected: Vec<_> = (0..2).filter(|&rule| rules[rule].1.contains(input)).collect();
            assert_eq!(states[input.bytes().fold(starts[0][0], step)].accepts, expected, "{text}");
        }
    }
}
