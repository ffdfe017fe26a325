//! Text layers. One pass respells what Pixar's parser accepts and openusd's refuses or misreads,
//! keeping every line where it was.

use openusd::usda::parser::Parser;
use perilune_frames::Code;

use super::lifted::{LIFTED_DEFAULT, LIFTED_SPLINE, Lifted};
use super::raw::RawLayer;
use super::token::{self, Kind, Token};
use crate::error::Problem;
use crate::limits;

const UNCLOSED: &str = "the file ends before its brackets are closed";

pub(super) fn has_header(source: &str) -> bool {
    source.trim_ascii_start().starts_with("#usda")
}

/// Parses a usda layer, or says on which line it is wrong.
pub(super) fn read(source: &str) -> Result<RawLayer, Problem> {
    if !has_header(source) {
        return Err("this is not a USD file: a text layer starts with the line `#usda 1.0`".into());
    }
    let line_at = |offset: usize| source[..offset].matches('\n').count() + 1;
    let mut respeller =
        Respeller { source, out: String::with_capacity(source.len()), ..Respeller::default() };
    respeller.run().map_err(|problem| problem.on_line(line_at(respeller.at)))?;

    let mut parser = Parser::new(&respeller.out);
    let specs = parser.parse().map_err(|error| {
        let line = parser.last_error_highlight().map_or(1, |place| place.line);
        let shown: String =
            source.lines().nth(line - 1).unwrap_or_default().trim().chars().take(100).collect();
        let cause = match error.root_cause().to_string() {
            cause if cause.contains("Logos") || cause == "()" => {
                "a character that USD does not allow here".to_owned()
            }
            cause => cause,
        };
        Problem::from(format!("syntax error at or before `{shown}`: {cause}")).on_line(line)
    })?;
    let unportable_line = respeller.first_run_on.map(line_at);
    Ok(RawLayer { specs, lifted: respeller.lifted, is_text: true, unportable_line })
}

/// What an open bracket holds.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    PrimBody,
    Metadata,
    /// So many numbers so far. openusd fills a short tuple with uninitialised memory.
    Tuple(usize),
    Other,
}

#[derive(Default)]
struct Respeller<'a> {
    source: &'a str,
    at: usize,
    out: String,
    lifted: Vec<Lifted>,
    /// The last two tokens, the latest first.
    previous: [Token<'a>; 2],
    is_on_previous_line: bool,
    open_groups: Vec<Group>,
    /// The length of the innermost tuples of the type last named, if that is a numeric one.
    tuple_length: Option<usize>,
    /// Where a statement first runs into the next, which openusd allows and Pixar does not.
    first_run_on: Option<usize>,
}

impl<'a> Respeller<'a> {
    fn run(&mut self) -> Result<(), Problem> {
        // The file's own header goes with the comments, whichever version it names.
        self.out.push_str("#usda 1.0\r");
        while let Some(token) = self.next_token()? {
            if self.is_on_previous_line && self.first_run_on.is_none() && self.runs_on(token) {
                self.first_run_on = Some(self.at);
            }
            match token.kind {
                Kind::Number => self.number(token.text),
                Kind::Word => self.word(token.text)?,
                Kind::Mark => self.mark(token.text)?,
                // openusd reads few asset paths that are not defaults. A sample's type restores it.
                _ if token.text.starts_with('@')
                    && (self.previous[0].text == ":" || self.is_at_unknown_metadata()) =>
                {
                    self.out.push_str(&format!("{:?}", token.text.trim_matches('@')));
                }
                _ => self.out.push_str(token.text),
            }
            self.previous = [token, self.previous[0]];
        }
        if self.open_groups.is_empty() { Ok(()) } else { Err(UNCLOSED.into()) }
    }

    /// Drops comments and blanks, keeping their line breaks, and returns what follows them.
    fn next_token(&mut self) -> Result<Option<Token<'a>>, String> {
        self.is_on_previous_line = true;
        while let Some(token) = token::first(&self.source[self.at..])? {
            self.at += token.text.len();
            if token.kind != Kind::Blank {
                return Ok(Some(token));
            }
            self.out.push(' ');
            for _ in token.text.bytes().filter(|&byte| byte == b'\n') {
                self.out.push('\n');
                self.is_on_previous_line = false;
            }
        }
        Ok(None)
    }

    fn runs_on(&self, token: Token<'_>) -> bool {
        let [last, before] = self.previous;
        let ends_value = matches!(last.kind, Kind::Number | Kind::Quoted)
            || matches!(last.text, ")" | "}")
            || last.text == "]" && before.text != "[";
        let closes_prim = token.text == "}" && self.open_groups.last() == Some(&Group::PrimBody);
        token.kind == Kind::Word && ends_value || closes_prim && !matches!(last.text, "{" | ";")
    }

    fn is_where_a_type_belongs(&self) -> bool {
        let [last, before] = self.previous;
        let follows_statement = matches!(last.kind, Kind::Number | Kind::Quoted)
            || matches!(last.text, "{" | "}" | ")" | ";" | "uniform" | "custom")
            || last.text == "]" && before.text != "["
            || last.kind == Kind::Word && before.text == "=";
        follows_statement && self.open_groups.last() == Some(&Group::PrimBody)
    }

    fn is_at_unknown_metadata(&self) -> bool {
        self.open_groups.last() == Some(&Group::Metadata)
            && self.previous[0].text == "="
            && !matches!(self.previous[1].text, "references" | "payload")
    }

    fn number(&mut self, number: &str) {
        if let Some(Group::Tuple(count)) = self.open_groups.last_mut() {
            *count += 1;
        }
        match number.split_once('.') {
            _ if self.is_at_unknown_metadata() && self.previous[1].text == "active" => {
                self.out.push_str(if number == "0" { "false" } else { "true" });
            }
            // As a sample, openusd takes no infinity. The type restores it from text.
            _ if number.ends_with("inf") && self.previous[0].text == ":" => {
                self.out.extend(["\"", number, "\""])
            }
            Some(("", fraction)) => self.out.extend(["0.", fraction]),
            Some((whole, fraction)) if !fraction.starts_with(|digit: char| digit.is_ascii_digit()) => {
                self.out.extend([whole, ".0", fraction])
            }
            _ => self.out.push_str(number),
        }
    }

    fn mark(&mut self, mark: &str) -> Result<(), Problem> {
        match (self.previous[0].text, mark) {
            (_, "(" | "[" | "{") if self.open_groups.len() >= limits::NESTING => {
                return Err(Problem::new(
                    Code::Limit,
                    format!("brackets nest deeper than the limit of {}", limits::NESTING),
                ));
            }
            (_, "(") if self.is_at_unknown_metadata() => {
                self.out.push_str("None");
                self.take_group(1)?;
                return Ok(());
            }
            ("=" | "[" | "(" | "," | ":", "(") => {
                // A matrix holds only its rows.
                if let Some(outer @ Group::Tuple(_)) = self.open_groups.last_mut() {
                    *outer = Group::Other;
                }
                self.open_groups.push(Group::Tuple(0));
            }
            (_, "(") => self.open_groups.push(Group::Metadata),
            (_, "[") | ("=", "{") => self.open_groups.push(Group::Other),
            (_, "{") => self.open_groups.push(Group::PrimBody),
            (_, ")" | "]" | "}") => match (self.open_groups.pop(), self.tuple_length) {
                (Some(Group::Tuple(count)), Some(length)) if count != length => {
                    return Err(format!("{count} numbers in brackets, where the type takes {length}").into());
                }
                _ => {}
            },
            _ => {}
        }
        self.out.push_str(mark);
        Ok(())
    }

    fn word(&mut self, word: &str) -> Result<(), String> {
        let upcoming = self.source[self.at..].trim_ascii_start();
        // openusd would blame the token before it, which is on an earlier line.
        if upcoming.starts_with('=') && self.is_where_a_type_belongs() {
            return Err(format!("`{word}` has no type; write one before it, such as `double` or `bool`"));
        }
        let may_be_type =
            !upcoming.starts_with(['=', '.', '(', ')', ',', '}']) && self.previous[0].text != "=";
        let word = if may_be_type { known_type_name(word, upcoming.starts_with('[')) } else { word };
        if may_be_type {
            self.tuple_length = tuple_length(word);
        }
        match (self.previous[0].text, word) {
            ("=", "True") => self.out.push_str("true"),
            ("=", "False") => self.out.push_str("false"),
            ("=", "AnimationBlock") => self.lift('=', Lifted::AnimationBlock),
            ("=", "edit") => {
                let tokens = self.take_group(0)?;
                self.lift('=', Lifted::text_array_edit(&tokens));
            }
            (".", "spline") => {
                let tokens = self.take_group(0)?;
                self.lift('.', Lifted::text_spline(&tokens));
            }
            // openusd takes this list only whole.
            (_, "append" | "prepend" | "add") if upcoming.starts_with("inactiveIds") => {}
            (_, "varying") if upcoming.starts_with("rel ") => {}
            _ if word.is_ascii() => self.out.push_str(word),
            _ => self.out.push_str(&token::escape_name(word)?),
        }
        Ok(())
    }

    /// Takes tokens out of the text until the open brackets, or else the next, are closed.
    fn take_group(&mut self, mut depth: usize) -> Result<Vec<&'a str>, String> {
        let mut tokens = Vec::new();
        while let Some(Token { text, .. }) = self.next_token()? {
            tokens.push(text);
            match text {
                "{" | "[" | "(" => depth += 1,
                "}" | "]" | ")" if depth <= 1 => return Ok(tokens),
                "}" | "]" | ")" => depth -= 1,
                _ => {}
            }
        }
        Err(UNCLOSED.to_owned())
    }

    /// Replaces the last `mark` with metadata that points to a value kept aside.
    fn lift(&mut self, mark: char, lifted: Lifted) {
        if let Some(at) = self.out.rfind(mark) {
            let (field, value) = if mark == '.' { (LIFTED_SPLINE, "") } else { (LIFTED_DEFAULT, "= None") };
            self.out.replace_range(at..=at, &format!(" ({field} = {}) {value}", self.lifted.len()));
            self.lifted.push(lifted);
        }
    }
}

/// A type that openusd knows for one that it does not, such as the names of USD's first releases.
fn known_type_name(name: &str, is_array: bool) -> &str {
    match name {
        "uint" | "uint64" if is_array => "int64",
        "pathExpression" => "string",
        "Vec2f" => "float2",
        "Vec3f" | "PointFloat" | "NormalFloat" | "VectorFloat" | "ColorFloat" => "float3",
        "Vec4f" => "float4",
        "Vec2d" => "double2",
        "Vec3d" => "double3",
        "Vec4d" => "double4",
        "Quath" => "quath",
        "Quatf" => "quatf",
        "Quatd" => "quatd",
        "Matrix4d" => "matrix4d",
        name => name,
    }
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
