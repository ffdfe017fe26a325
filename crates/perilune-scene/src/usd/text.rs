//! Text layers. One pass respells what Pixar's parser accepts and openusd's refuses or misreads,
//! keeping every line where it was.

use std::borrow::Cow;

use openusd::usda::parser::Parser;

use super::layer::RawLayer;
use super::lifted::{LIFTED_DEFAULT, LIFTED_SPLINE, Lifted};
use crate::limits;

/// Stands around the hexadecimal code of a letter that openusd's lexer does not know.
const ESCAPED_LETTER: &str = "__U__";

/// Parses a usda layer, or says on which line it is wrong.
pub(super) fn read(source: &str) -> Result<RawLayer, String> {
    let source = source.trim_start_matches(' ');
    if !source.starts_with("#usda ") {
        return Err("this is not a USD file: a text layer starts with the line `#usda 1.0`".to_owned());
    }
    let mut respeller = Respeller::new(source);
    if let Err(problem) = respeller.run() {
        return Err(format!("line {}: {problem}", source[..respeller.at].matches('\n').count() + 1));
    }
    let mut parser = Parser::new(&respeller.out);
    match parser.parse() {
        Ok(specs) => {
            Ok(RawLayer { specs: specs.into_iter().collect(), lifted: respeller.lifted, is_text: true })
        }
        Err(error) => {
            let line = parser.last_error_highlight().map_or(1, |place| place.line);
            let shown: String =
                source.lines().nth(line - 1).unwrap_or_default().trim().chars().take(100).collect();
            let cause = match error.root_cause().to_string() {
                cause if cause.contains("Logos") => "a character that USD does not allow here".to_owned(),
                cause if cause.contains("Unexpected end") => {
                    "the file ends before its brackets are closed".to_owned()
                }
                cause => cause,
            };
            Err(format!("line {line}: syntax error at or before `{shown}`: {cause}"))
        }
    }
}

/// Restores the letters of a property name that [`read`] escaped.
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

struct Respeller<'a> {
    source: &'a str,
    at: usize,
    out: String,
    lifted: Vec<Lifted>,
    /// The last two tokens, the latest first.
    previous: [&'a str; 2],
    depth: usize,
    /// The length of the innermost tuples of the type last named.
    tuple_length: usize,
    /// The numbers so far in the open tuple. openusd fills a short one with uninitialised memory.
    numbers_in_tuple: Option<usize>,
}

impl<'a> Respeller<'a> {
    fn new(source: &'a str) -> Self {
        let mut out = String::with_capacity(source.len());
        out.push_str("#usda 1.0\r");
        let previous = [""; 2];
        Self {
            source,
            at: 0,
            out,
            lifted: Vec::new(),
            previous,
            depth: 0,
            tuple_length: 0,
            numbers_in_tuple: None,
        }
    }

    fn run(&mut self) -> Result<(), String> {
        while let Some(token) = self.next_token()? {
            match token.as_bytes() {
                [b'0'..=b'9' | b'-' | b'+', ..] | [b'.', _, ..] | b"inf" | b"nan" => self.number(token),
                // openusd reads no asset path as a time sample, but the attribute's type restores it.
                [b'@', ..] if self.previous[0] == ":" => {
                    self.out.push_str(&format!("{:?}", token.trim_matches('@')))
                }
                [b'"' | b'\'' | b'@' | b'<', ..] => self.out.push_str(token),
                [mark] if mark.is_ascii_punctuation() && *mark != b'_' => self.punctuation(token)?,
                _ => self.word(token)?,
            }
            self.previous = [token, self.previous[0]];
        }
        Ok(())
    }

    /// Copies blanks, drops comments, and returns what follows them.
    fn next_token(&mut self) -> Result<Option<&'a str>, String> {
        loop {
            let rest = &self.source[self.at..];
            let run = |belongs: fn(&u8) -> bool| {
                rest.bytes().position(|byte| !belongs(&byte)).unwrap_or(rest.len())
            };
            let (length, is_token) = match rest.as_bytes() {
                [] => return Ok(None),
                [blank, ..] if blank.is_ascii_whitespace() => (run(u8::is_ascii_whitespace), false),
                [b'#', ..] | [b'/', b'/', ..] => (run(|byte| !matches!(byte, b'\n' | b'\r')), false),
                [b'/', b'*', ..] => (enclosed_length(rest, "/*", "*/")?, false),
                [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] | [b'@', b'@', b'@', ..] => {
                    (enclosed_length(rest, &rest[..3], &rest[..3])?, true)
                }
                [b'"' | b'\'' | b'@', ..] => (enclosed_length(rest, &rest[..1], &rest[..1])?, true),
                [b'<', ..] => (enclosed_length(rest, "<", ">")?, true),
                [b'0'..=b'9' | b'-' | b'+', ..] | [b'.', b'0'..=b'9', ..] => {
                    (run(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+')), true)
                }
                [letter, ..] if is_letter(letter) => (run(|byte| is_letter(byte) || *byte == b':'), true),
                _ => (1, true),
            };
            self.at += length;
            if is_token {
                return Ok(Some(&rest[..length]));
            }
            self.keep_lines(&rest[..length]);
        }
    }

    fn keep_lines(&mut self, dropped: &str) {
        self.out.push(' ');
        self.out.extend(dropped.bytes().filter(|&byte| byte == b'\n').map(char::from));
    }

    fn number(&mut self, token: &str) {
        self.numbers_in_tuple = self.numbers_in_tuple.map(|count| count + 1);
        match token.split_once('.') {
            _ if self.previous == ["=", "active"] => {
                self.out.push_str(if token == "0" { "false" } else { "true" })
            }
            // As a sample, openusd takes no infinity; the type restores it from text.
            _ if token.ends_with("inf") && self.previous[0] == ":" => {
                self.out.push_str(&format!("{token:?}"))
            }
            Some(("", fraction)) => self.out.push_str(&format!("0.{fraction}")),
            Some((whole, fraction)) if !fraction.starts_with(|digit: char| digit.is_ascii_digit()) => {
                self.out.push_str(&format!("{whole}.0{fraction}"));
            }
            _ => self.out.push_str(token),
        }
    }

    fn punctuation(&mut self, mark: &str) -> Result<(), String> {
        match mark {
            "(" | "[" | "{" if self.depth >= limits::NESTING => {
                return Err(format!("brackets nest deeper than the limit of {}", limits::NESTING));
            }
            "(" | "[" | "{" => {
                self.depth += 1;
                let opens_tuple = mark == "(" && matches!(self.previous[0], "=" | "[" | "(" | "," | ":");
                self.numbers_in_tuple = opens_tuple.then_some(0);
            }
            ")" | "]" | "}" => {
                self.depth = self.depth.saturating_sub(1);
                if let Some(count) = self.numbers_in_tuple.take().filter(|&count| count != self.tuple_length)
                {
                    return Err(format!(
                        "{count} numbers in brackets, where the type takes {}",
                        self.tuple_length
                    ));
                }
            }
            _ => {}
        }
        self.out.push_str(mark);
        Ok(())
    }

    fn word(&mut self, word: &str) -> Result<(), String> {
        let upcoming = self.source[self.at..].trim_ascii_start();
        let names_a_type = !upcoming.starts_with(['=', '.', '(', ')', '"']);
        if names_a_type && let Some(length) = tuple_length(word) {
            self.tuple_length = length;
        }
        match (self.previous[0], word) {
            ("=", "True") => self.out.push_str("true"),
            ("=", "False") => self.out.push_str("false"),
            ("=", "AnimationBlock") => self.lift(Lifted::AnimationBlock),
            ("=", "edit") => {
                let tokens = self.bracketed_tokens()?;
                self.lift(Lifted::text_array_edit(&tokens));
            }
            (".", "spline") => {
                let dot_at = self.out.rfind('.').unwrap_or(self.out.len());
                self.out.truncate(dot_at);
                self.out.push('=');
                let tokens = self.bracketed_tokens()?;
                self.lift(Lifted::text_spline(&tokens));
            }
            // openusd takes this list only whole.
            (_, "append" | "prepend" | "add") if upcoming.starts_with("inactiveIds") => {}
            (_, "varying") if upcoming.starts_with("rel ") => {}
            (_, "uint" | "uint64") if upcoming.starts_with('[') => self.out.push_str("int64"),
            (_, "pathExpression") if names_a_type => self.out.push_str("string"),
            _ if word.is_ascii() => self.out.push_str(word),
            _ => self.escape_letters(word)?,
        }
        Ok(())
    }

    fn escape_letters(&mut self, word: &str) -> Result<(), String> {
        for letter in word.chars() {
            match letter {
                _ if letter.is_ascii() => self.out.push(letter),
                _ if letter.is_alphanumeric() => {
                    self.out.push_str(&format!("{ESCAPED_LETTER}{:x}{ESCAPED_LETTER}", letter as u32))
                }
                _ => {
                    return Err(format!(
                        "`{letter}` (U+{:04X}) is not USD; retype it as a plain quote, space or minus",
                        letter as u32
                    ));
                }
            }
        }
        Ok(())
    }

    /// Takes the tokens up to the end of the next bracketed group out of the text.
    fn bracketed_tokens(&mut self) -> Result<Vec<&'a str>, String> {
        let (mut tokens, mut depth) = (Vec::new(), 0_usize);
        while let Some(token) = self.next_token()? {
            tokens.push(token);
            match token {
                "{" | "[" => depth += 1,
                "}" | "]" if depth <= 1 => return Ok(tokens),
                "}" | "]" => depth -= 1,
                _ => {}
            }
        }
        Err("the file ends before its brackets are closed".to_owned())
    }

    /// Replaces the last `=` with metadata that points to a value kept aside.
    fn lift(&mut self, lifted: Lifted) {
        if let Some(at) = self.out.rfind('=') {
            let (field, value) = if matches!(lifted, Lifted::Spline(_)) {
                (LIFTED_SPLINE, "")
            } else {
                (LIFTED_DEFAULT, "= None")
            };
            self.out.replace_range(at..=at, &format!(" ({field} = {}) {value}", self.lifted.len()));
            self.lifted.push(lifted);
        }
    }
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

/// The length of the innermost tuples of a type such as `color3f`; 1 for a scalar type.
fn tuple_length(type_name: &str) -> Option<usize> {
    let (stem, suffix) = type_name.split_at(type_name.find(['2', '3', '4']).unwrap_or(type_name.len()));
    match (stem, suffix.as_bytes()) {
        ("quath" | "quatf" | "quatd", []) => Some(4),
        ("int" | "half" | "float" | "double", []) => Some(1),
        ("int" | "half" | "float" | "double", [length])
        | ("point" | "normal" | "vector" | "color" | "texCoord" | "matrix" | "frame", [length, _]) => {
            Some(usize::from(length - b'0'))
        }
        _ => None,
    }
}
