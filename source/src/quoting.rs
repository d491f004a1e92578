//! Strings in quotes, as `escape_ascii` writes them.

/// The bytes in double quotes, with an escape for each that is not printable ASCII.
pub fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii())
}

/// The bytes of the string at the start of `text`, and the length of its spelling.
///
/// # Errors
///
/// If it has a bad escape, or does not end.
pub fn unquote(text: &[u8]) -> Result<(Vec<u8>, usize), &'static str> {
    let (mut bytes, mut rest) = (Vec::new(), &text[1..]);
    let digit = |byte: u8| char::from(byte).to_digit(16).ok_or("this string has a bad escape");
    loop {
        let (byte, length) = match *rest {
            [] => return Err("this string does not end"),
            [b'"', ..] => return Ok((bytes, text.len() - rest.len() + 1)),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte @ (b'\\' | b'\'' | b'"'), ..] => (byte, 2),
            [b'\\', b'x', high, low, ..] => ((16 * digit(high)? + digit(low)?) as u8, 4),
            [b'\\', ..] => return Err("this string has a bad escape"),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
