//! Files as people save them.

use flint_frontend::{Options, check};

use crate::{input, output, summarised};

const PROGRAM: &str = "(* café *) val text = \"a\\\n   \\b\"\nval () = print text\n";

/// `text` with other line ends, blanks and encodings.
fn variants(text: &str) -> Vec<Vec<u8>> {
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{FEFF}{text}"),
        text.trim_end().into(),
        text.replace("val ", "val\t"),
        text.replace("val ", "val\x0C"),
    ];
    let latin_1 = text.chars().map(|character| character as u8).collect();
    texts.into_iter().map(String::into_bytes).chain([latin_1]).collect()
}

#[test]
fn every_variant_runs_the_same() {
    for variant in variants(PROGRAM) {
        assert_eq!(output(input(&variant), &Options::default()), "ab", "{variant:?}");
    }
}

#[test]
fn every_variant_has_its_errors_in_the_same_places() {
    for variant in variants("(* é *) val a = b\nval c = d\n") {
        let errors = summarised(&check(input(&variant), &Options::default()));
        assert_eq!(errors, "1:17: unbound value `b`\n2:9: unbound value `d`\n", "{variant:?}");
    }
}

#[test]
fn utf_8_in_a_string_is_its_bytes() {
    let source = r#"val () = print ("é" ^ Int.toString (size "é"))"#;
    assert_eq!(output(input(source), &Options::default()), "é2");
}

#[test]
fn utf_16_is_refused_by_name() {
    let text: Vec<u8> = "\u{FEFF}val x = 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let errors = summarised(&check(input(&text), &Options::default()));
    assert_eq!(errors, "1:1: this file is in UTF-16\n");
}

#[test]
fn what_cannot_be_seen_is_named() {
    let errors = |text: &[u8]| summarised(&check(input(text), &Options::default()));
    assert_eq!(errors("val\u{A0}x = 1".as_bytes()), "1:4: unexpected no-break space\n");
    assert_eq!(errors(b"\x7FELF\x02\0\0\0"), "`test.sml` is not a text file\n");
}
