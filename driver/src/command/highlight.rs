//! Colours dumps for a terminal. The three notations share their comments, strings and numbers, so
//! one scanner serves them all.

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "and", "call", "chunk", "cont", "data", "else", "fn", "function", "handle", "if", "jump", "let",
    "raise", "return", "slot", "static", "switch", "tail", "tfn", "then", "try", "type",
    "unreachable",
];

#[derive(Clone, Copy)]
pub(super) enum Style {
    Faint = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Magenta = 35,
    Cyan = 36,
}

pub(super) fn code(mut text: &str) -> String {
    let mut painted = String::new();
    while !text.is_empty() {
        let (length, style) = token(text);
        paint(&mut painted, &text[..length], style);
        text = &text[length..];
    }
    painted
}

pub(super) fn difference(text: &str) -> String {
    let mut painted = String::new();
    for line in text.lines() {
        let style = match line.as_bytes() {
            [b'+', ..] => Some(Style::Green),
            [b'-', ..] => Some(Style::Red),
            [b'@', ..] => Some(Style::Cyan),
            [b';', ..] => Some(Style::Faint),
            _ => None,
        };
        paint(&mut painted, line, style);
        painted.push('\n');
    }
    painted
}

/// The length and the style of the token at the start of `text`.
fn token(text: &str) -> (usize, Option<Style>) {
    let is_word = |character: char| character.is_alphanumeric() || "_.'".contains(character);
    let until = |end: Option<usize>| end.unwrap_or(text.len());
    match text.chars().next() {
        Some(';') => (until(text.find('\n')), Some(Style::Faint)),
        Some('"') => {
            let mut is_escaped = true;
            let end = text.find(|character| {
                let ends = !is_escaped && character == '"';
                is_escaped = !is_escaped && character == '\\';
                ends
            });
            (until(end.map(|end| end + 1)), Some(Style::Green))
        }
        Some(first) if is_word(first) => {
            let word = &text[..until(text.find(|character| !is_word(character)))];
            let keyword = KEYWORDS.contains(&word).then_some(Style::Magenta);
            (word.len(), if first.is_ascii_digit() { Some(Style::Yellow) } else { keyword })
        }
        other => (other.map_or(0, char::len_utf8), None),
    }
}

pub(super) fn paint(painted: &mut String, text: &str, style: Option<Style>) {
    match style {
        Some(style) => *painted += &format!("\x1b[{}m{text}\x1b[0m", style as u8),
        None => *painted += text,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_string_hides_keywords_and_comments() {
        let painted = super::code(r#"let letter = f("\"; if", 1) ; é"#).replace('\x1b', "");
        assert_eq!(painted, r#"[35mlet[0m letter = f([32m"\"; if"[0m, [33m1[0m) [2m; é[0m"#);
    }
}
