//! Changes to a text that know nothing of its language but what words and symbols look like.

use std::ops::Range;

use fastrand::Rng;

/// What lexers and readers of numbers tend to get wrong.
const AWKWARD: &[&[u8]] = &[
    b"\"",
    b"#\"",
    b"\\",
    b"\\^",
    b"\\u12",
    b"\\999",
    b"\\\n",
    b"(*",
    b"*)",
    b"(*)",
    b"'",
    b"_",
    b".",
    b"...",
    b"$(",
    b"~",
    b"-",
    b"#",
    b"@",
    b"\n",
    b"\r\n",
    b"\t",
    b"\0",
    b"\xFF",
    b"\xC3",
    b"\xC3\xA9",
    b"\xE6\xBC\xA2",
    b"\xEF\xBB\xBF",
    b"\xE2\x80\xAE",
    b"0x",
    b"0w",
    b"0wx",
    b"1e",
    b"1e999999999999",
    b"0.0e~999",
];

const NUMBERS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "7",
    "8",
    "63",
    "64",
    "127",
    "128",
    "255",
    "256",
    "65535",
    "65536",
    "2147483647",
    "2147483648",
    "4294967295",
    "4294967296",
    "4611686018427387904",
    "9223372036854775807",
    "9223372036854775808",
    "18446744073709551615",
    "18446744073709551616",
];

/// Makes one change to `parent`, or a few. Some bring in a part of `donor`.
pub(super) fn mutate(parent: &[u8], donor: &[u8], random: &mut Rng) -> Vec<u8> {
    let (mut text, donor) = (parent.to_vec(), split(donor));
    for _ in 0..[1, 1, 1, 2, 2, 4][random.usize(..6)] {
        let mut tokens = split(&text);
        text = match random.u8(..8) {
            0 => change_lines(&text, random),
            1 => change_bytes(text, random),
            _ => {
                change_tokens(&mut tokens, &donor, random);
                tokens.concat()
            }
        };
    }
    text
}

/// Deletes runs of lines, and then of tokens, for as long as `is_interesting` holds.
pub(super) fn shrink(mut text: Vec<u8>, is_interesting: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    // A run of tokens is often balanced at one length only, so the short lengths are all tried.
    let lengths = [256, 64, 32, 16, 8, 6, 5, 4, 3, 2, 1];
    for cut in [lines, split] {
        for length in lengths {
            let mut start = 0;
            while let mut parts = cut(&text)
                && start + length <= parts.len()
            {
                parts.drain(start..start + length);
                let shorter = parts.concat();
                if is_interesting(&shorter) {
                    text = shorter;
                } else {
                    start += length.div_ceil(4);
                }
            }
        }
    }
    text
}

fn change_tokens<'a>(tokens: &mut Vec<&'a [u8]>, donor: &[&'a [u8]], random: &mut Rng) {
    if tokens.is_empty() {
        return tokens.extend(donor);
    }
    let here = random.usize(..tokens.len());
    match random.u8(..12) {
        0 => drop(tokens.drain(run(tokens.len(), 6, random))),
        1 => drop(tokens.splice(here..here, tokens[run(tokens.len(), 12, random)].to_vec())),
        2 => drop(tokens.splice(here..here, donor[run(donor.len(), 12, random)].to_vec())),
        3 => {
            let there = random.usize(..tokens.len());
            tokens.swap(here, there);
        }
        4 => tokens.truncate(here),
        5 => {
            let repeated = tokens[here..tokens.len().min(here + random.usize(1..4))].to_vec();
            tokens.splice(here..here, repeated.repeat(1 << random.u8(1..9)));
        }
        6 => {
            let is_number = |token: &&mut &[u8]| token[0].is_ascii_digit();
            if let Some(number) = tokens[here..].iter_mut().find(is_number) {
                *number = NUMBERS[random.usize(..NUMBERS.len())].as_bytes();
            }
        }
        // A word for a word, or a symbol for a symbol, tends to keep the syntax whole.
        choice => {
            let nearby = &tokens[here.saturating_sub(60)..tokens.len().min(here + 20)];
            let others = if choice == 7 { donor } else { nearby };
            let is_alike = |other: &&&[u8]| class(other[0]) == class(tokens[here][0]);
            let alike: Vec<_> = others.iter().filter(is_alike).copied().collect();
            tokens[here] = random.choice(alike).unwrap_or(tokens[here]);
        }
    }
}

/// In IR text a line is a binding, so these changes often get as far as the checker and beyond.
fn change_lines(text: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut lines = lines(text);
    let (chosen, here) = (run(lines.len(), 3, random), random.usize(..=lines.len()));
    match random.u8(..3) {
        0 => drop(lines.drain(chosen)),
        1 => drop(lines.splice(here..here, lines[chosen].to_vec())),
        _ => lines[chosen].reverse(),
    }
    lines.concat()
}

fn change_bytes(mut text: Vec<u8>, random: &mut Rng) -> Vec<u8> {
    let here = random.usize(..=text.len());
    match (random.u8(..4), text.get_mut(here)) {
        (0, Some(byte)) => *byte ^= 1 << random.u8(..8),
        (1, Some(_)) => drop(text.remove(here)),
        _ => drop(text.splice(here..here, AWKWARD[random.usize(..AWKWARD.len())].to_vec())),
    }
    text
}

/// Up to `most` neighbours among `count` items.
fn run(count: usize, most: usize, random: &mut Rng) -> Range<usize> {
    let start = random.usize(..=count);
    start..count.min(start + random.usize(1..=most))
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Splits a text into words, runs of symbols, runs of blanks and single other bytes.
fn split(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|&one, &next| class(one) != Class::Other && class(one) == class(next)).collect()
}

#[derive(PartialEq)]
enum Class {
    Word,
    Symbol,
    Blank,
    Other,
}

fn class(byte: u8) -> Class {
    match byte {
        _ if byte.is_ascii_alphanumeric() || b"_'.".contains(&byte) => Class::Word,
        _ if b"!%&$#+-/:<=>?@~^|*".contains(&byte) => Class::Symbol,
        _ if byte.is_ascii_whitespace() => Class::Blank,
        _ => Class::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_leaves_what_matters() {
        let text = b"val a = 1\nval b = (f x, culprit y)\nval c = 3\n".to_vec();
        let shrunk = shrink(text, |text| String::from_utf8_lossy(text).contains("culprit"));
        assert_eq!(shrunk, b"culprit");
    }
}
