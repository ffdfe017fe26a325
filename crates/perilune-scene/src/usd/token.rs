//! Cuts usda text into tokens, and spells names and strings for openusd's lexer.

use std::borrow::Cow;

/// Stands around the hexadecimal code of a letter that openusd's lexer does not know.
const ESCAPED_LETTER: &str = "__U__";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    /// White space or a comment.
    #[default]
    Blank,
    Number,
    /// A string, an asset path or a prim path.
    Quoted,
    Word,
    Mark,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

/// The token that `rest` starts with; none at the end.
pub(super) fn first(rest: &str) -> Result<Option<Token<'_>>, String> {
    let run = |belongs: fn(&u8) -> bool| rest.bytes().position(|byte| !belongs(&byte)).unwrap_or(rest.len());
    let (kind, length) = match rest.as_bytes() {
        [] => return Ok(None),
        [blank, ..] if blank.is_ascii_whitespace() => (Kind::Blank, run(u8::is_ascii_whitespace)),
        [b'#', ..] | [b'/', b'/', ..] => (Kind::Blank, run(|byte| !matches!(byte, b'\n' | b'\r'))),
        [b'/', b'*', ..] => (Kind::Blank, enclosed_length(rest, "/*", "*/")?),
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] | [b'@', b'@', b'@', ..] => {
            (Kind::Quoted, enclosed_length(rest, &rest[..3], &rest[..3])?)
        }
        [b'"' | b'\'' | b'@', ..] => (Kind::Quoted, enclosed_length(rest, &rest[..1], &rest[..1])?),
        [b'<', ..] => (Kind::Quoted, enclosed_length(rest, "<", ">")?),
        [b'0'..=b'9' | b'-' | b'+', ..] | [b'.', b'0'..=b'9', ..] => {
            (Kind::Number, run(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+')))
        }
        [letter, ..] if is_letter(letter) => (Kind::Word, run(|byte| is_letter(byte) || *byte == b':')),
        _ => (Kind::Mark, 1),
    };
    let text = &rest[..length];
    Ok(Some(Token { kind: if matches!(text, "inf" | "nan") { Kind::Number } else { kind }, text }))
}

fn is_letter(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

/// The length of the string, path or comment at the start of `text`.
fn enclosed_length(text: &str, open: &str, close: &str) -> Result<usize, String> {
    let bytes = text.as_bytes();
    let (has_escapes, is_one_line) = (open.starts_with(['"', '\'']), open.len() == 1);
    let mut at = open.len();
    while let Some(&byte) = bytes.get(at) {
        match byte {
            _ if bytes[at..].starts_with(close.as_bytes()) => return Ok(at + close.len()),
            b'\\' if has_escapes => at += 2,
            b'\n' if is_one_line => break,
            _ => at += 1,
        }
    }
    Err(format!("this `{open}` is never closed"))
}

/// A name in ASCII alone.
pub(super) fn escape_name(name: &str) -> Result<String, String> {
    let escape = |letter: char| match letter {
        _ if letter.is_ascii() => Ok(letter.to_string()),
        _ if letter.is_alphanumeric() => Ok(format!("{ESCAPED_LETTER}{:x}{ESCAPED_LETTER}", letter as u32)),
        _ => Err(format!(
            "`{letter}` (U+{:04X}) is not USD; retype it as a plain quote, space or minus",
            letter as u32
        )),
    };
    name.chars().map(escape).collect()
}

/// Undoes [`escape_name`].
pub(super) fn unescape_name(name: &str) -> Cow<'_, str> {
    if !name.contains(ESCAPED_LETTER) {
        return name.into();
    }
    let pieces = name.split(ESCAPED_LETTER).enumerate().map(|(index, piece)| {
        let letter = u32::from_str_radix(piece, 16).ok().and_then(char::from_u32).filter(|_| index % 2 == 1);
        letter.map_or_else(|| piece.to_owned(), String::from)
    });
    pieces.collect()
}

/// Resolves a string's backslash escapes, which openusd leaves in.
pub(super) fn unescape_string(text: &str) -> Cow<'_, str> {
    if !text.contains(['\\', '\r']) {
        return text.into();
    }
    let text = text.replace("\r\n", "\n");
    let mut letters = text.chars();
    let mut plain = String::new();
    while let Some(letter) = letters.next() {
        plain.push(match (letter == '\\').then(|| letters.next()).flatten() {
            None => letter,
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some(escaped) => escaped,
        });
    }
    plain.into()
}
