//! The variables of text kernels. Whatever CSPICE loads is accepted, with the same values.
//!
//! ANISE's reader takes a malformed number for 0, ignores `+=` and drops a body that has no GM.

use std::{collections::BTreeMap, f64::consts::PI};

use perilune_frames::BodyId;

/// SPICE reads no further along a line.
const LINE_WIDTH: usize = 132;

#[derive(Clone, Debug, PartialEq)]
enum Value {
    Number(f64),
    /// A quoted string, or an `@` date.
    Text(String),
}

/// Named lists of values. A later assignment replaces an earlier one.
#[derive(Default)]
pub(super) struct Pool {
    variables: BTreeMap<String, Vec<Value>>,
}

/// What one kernel held.
#[derive(Default)]
pub(super) struct Reading {
    pub assignments: usize,
    /// What SPICE accepts, though its writer cannot have meant it, each with its line.
    pub doubts: Vec<(usize, String)>,
}

#[derive(PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Quoted(String),
    Assign { append: bool },
    Open,
    Close,
}

impl Pool {
    /// Adds the assignments in a kernel's data blocks.
    pub(super) fn read(&mut self, text: &str) -> Result<Reading, String> {
        let mut reading = Reading::default();
        let mut tokens = data_tokens(text, &mut reading.doubts).into_iter().peekable();
        while let Some((line, token)) = tokens.next() {
            let (name, append) = match (token, tokens.next()) {
                (Token::Word(name), Some((_, Token::Assign { append }))) => (name.to_owned(), append),
                (Token::Quoted(name), Some((_, Token::Assign { append }))) => (format!("'{name}'"), append),
                _ => {
                    return Err(format!(
                        "line {line}: expected NAME = VALUE, or \\begintext before a comment"
                    ));
                }
            };
            let mut values = Vec::new();
            if tokens.next_if(|(_, token)| *token == Token::Open).is_some() {
                while let Some(token) = tokens.next_if(|(_, token)| *token != Token::Close) {
                    values.push(value(&name, token)?);
                }
                if tokens.next().is_none() {
                    reading
                        .doubts
                        .push((line, format!("the list of {name} has no `)`; is the file truncated?")));
                }
            } else {
                let first = tokens.next().ok_or_else(|| format!("line {line}: {name} has no value"))?;
                let same_line = first.0;
                values.push(value(&name, first)?);
                while let Some(token) = tokens.next_if(|(line, _)| *line == same_line) {
                    if token.1 != Token::Close {
                        values.push(value(&name, token)?);
                    }
                }
            }
            let variable = self.variables.entry(name).or_default();
            if !append {
                variable.clear();
            }
            variable.extend(values);
            reading.assignments += 1;
        }
        Ok(reading)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.variables.contains_key(name)
    }

    /// The object that a NAIF id, a name from `NAIF_BODY_NAME`, or a built-in name stands for.
    pub(super) fn object_named(&self, name: &str) -> Option<BodyId> {
        let plain = |name: &str| {
            name.to_uppercase().replace(['-', '_'], " ").split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let wanted = plain(name);
        let given = self.values("NAIF_BODY_NAME").zip(self.numbers("NAIF_BODY_CODE"));
        let given =
            given.filter(|(known, _)| matches!(known, Value::Text(known) if plain(known) == wanted)).last();
        given.map(|(_, id)| BodyId(id as i32)).or_else(|| match wanted.as_str() {
            "SSB" | "SOLAR SYSTEM BARYCENTER" => Some(BodyId::BARYCENTRE),
            "EMB" | "EARTH MOON BARYCENTER" => Some(BodyId(3)),
            other => match other.strip_suffix(" BARYCENTER") {
                Some(planet) => planet.parse().ok().map(|BodyId(id)| BodyId(id / 100)),
                None => name.parse().ok(),
            },
        })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.keys().map(String::as_str)
    }

    /// A variable's numbers: none if it is not set.
    pub(super) fn numbers(&self, name: &str) -> Vec<f64> {
        self.values(name)
            .filter_map(|value| if let Value::Number(number) = value { Some(*number) } else { None })
            .collect()
    }

    pub(super) fn number(&self, name: &str) -> Option<f64> {
        self.numbers(name).first().copied()
    }

    pub(super) fn integer(&self, name: &str) -> Option<i32> {
        self.number(name).map(|number| number as i32)
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.values(name)
            .find_map(|value| if let Value::Text(text) = value { Some(text.trim()) } else { None })
    }

    /// Removes a variable and gives its strings, each that ends in `+` joined to the next.
    pub(super) fn take_texts(&mut self, name: &str) -> Vec<String> {
        let mut texts: Vec<String> = Vec::new();
        for value in self.variables.remove(name).unwrap_or_default() {
            let Value::Text(text) = value else { continue };
            match texts.last_mut().filter(|last| last.ends_with('+')) {
                Some(last) => last.replace_range(last.len() - 1.., text.trim_end()),
                None => texts.push(text.trim_end().to_owned()),
            }
        }
        texts
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &Value> + use<'_> {
        self.variables.get(name).into_iter().flatten()
    }
}

fn value(name: &str, (line, token): (usize, Token<'_>)) -> Result<Value, String> {
    match token {
        Token::Quoted(text) => Ok(Value::Text(text)),
        Token::Word(date) if date.starts_with('@') => Ok(Value::Text(date.to_owned())),
        Token::Word(word) => number(word)
            .map(Value::Number)
            .ok_or_else(|| format!("line {line}: `{word}` in {name} is not a number or a 'string'")),
        _ => Err(format!("line {line}: {name} needs a value, or a list of them in one pair of brackets")),
    }
}

/// A number as SPICE reads it: `D` marks an exponent too, and `PI`, `E3` and `1E` are all numbers.
fn number(word: &str) -> Option<f64> {
    if let Ok(plain) = word.parse::<f64>() {
        return plain.is_finite().then_some(plain);
    }
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let sign = if word.starts_with('-') { -1.0 } else { 1.0 };
    if unsigned.eq_ignore_ascii_case("PI") {
        return Some(sign * PI);
    }
    let (mantissa, exponent) =
        unsigned.split_once(['E', 'e', 'D', 'd']).filter(|_| !unsigned.starts_with(['+', '-']))?;
    let (has_mantissa, has_exponent) = (!["", "."].contains(&mantissa), !["", "+", "-"].contains(&exponent));
    let whole = format!(
        "{}e{}",
        if has_mantissa { mantissa } else { "1" },
        if has_exponent { exponent } else { "0" }
    );
    whole
        .parse()
        .ok()
        .filter(|size: &f64| size.is_finite() && (has_mantissa || has_exponent))
        .map(|size| sign * size)
}

/// The tokens between `\begindata` and `\begintext`, each with its line number.
fn data_tokens<'a>(text: &'a str, doubts: &mut Vec<(usize, String)>) -> Vec<(usize, Token<'a>)> {
    let is_separator = |c: char| c.is_whitespace() || c == ',';
    let (mut tokens, mut in_data) = (Vec::new(), false);
    for (line, content) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        if let marker @ ("\\begindata" | "\\begintext") = content.trim() {
            in_data = marker == "\\begindata";
            continue;
        }
        let content = content.trim_end();
        let mut unread = content.trim_start_matches(is_separator);
        while in_data && !unread.is_empty() {
            let (token, rest) = next_token(unread);
            // Values past SPICE's margin were meant to be read, but anything else there is a remark.
            if content.len() - unread.len() >= LINE_WIDTH
                && matches!(token, Token::Word(word) if value("", (line, Token::Word(word))).is_err())
            {
                break;
            }
            unread = rest.trim_start_matches(is_separator);
            if token == Token::Close {
                if unread.contains('=')
                    || unread
                        .trim_start_matches(['(', ' ', '-', '\''])
                        .starts_with(|c: char| c.is_ascii_digit())
                {
                    doubts.push((
                        line,
                        format!(
                            "`{unread}` follows a `)`, and is ignored as in SPICE; give it a line of its own"
                        ),
                    ));
                }
                unread = "";
            }
            tokens.push((line, token));
        }
    }
    tokens
}

fn next_token(text: &str) -> (Token<'_>, &str) {
    let symbols = [
        ("(", Token::Open),
        (")", Token::Close),
        ("=", Token::Assign { append: false }),
        ("+=", Token::Assign { append: true }),
    ];
    if let Some(found) =
        symbols.into_iter().find_map(|(symbol, token)| Some((token, text.strip_prefix(symbol)?)))
    {
        return found;
    }
    if let Some(mut rest) = text.strip_prefix('\'') {
        let mut string = String::new();
        loop {
            // The end of the line closes a string too, and published frame kernels rely on it.
            let (part, after) = rest.split_once('\'').unwrap_or((rest, ""));
            string.push_str(part);
            // A doubled quote is one quote.
            let Some(more) = after.strip_prefix('\'') else { return (Token::Quoted(string), after) };
            string.push('\'');
            rest = more;
        }
    }
    let end = text.find(|c: char| c.is_whitespace() || ",()=".contains(c)).unwrap_or(text.len());
    let appends = text[..end].ends_with('+') && text[end..].starts_with('=');
    let (word, rest) = text.split_at(end - usize::from(appends));
    (Token::Word(word), rest)
}
