//! The variables of text kernels.
//!
//! ANISE's reader takes a malformed number for 0, ignores `+=` and drops a body that has no GM.

use std::collections::BTreeMap;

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

#[derive(PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Quoted(String),
    Assign { append: bool },
    Open,
    Close,
}

impl Pool {
    /// Adds the assignments in a kernel's data blocks, and counts them.
    pub(super) fn read(&mut self, text: &str) -> Result<usize, String> {
        let mut tokens = data_tokens(text)?.into_iter().peekable();
        let mut count = 0;
        while let Some((line, token)) = tokens.next() {
            let (Token::Word(name), Some((_, Token::Assign { append }))) = (token, tokens.next()) else {
                return Err(format!("line {line}: expected NAME = VALUE, or \\begintext before a comment"));
            };
            let mut values = Vec::new();
            if tokens.next_if(|(_, token)| *token == Token::Open).is_some() {
                loop {
                    match tokens.next() {
                        Some((_, Token::Close)) => break,
                        Some(token) => values.push(value(name, token)?),
                        None => {
                            return Err(format!(
                                "line {line}: the list of {name} has no `)`; is the file truncated?"
                            ));
                        }
                    }
                }
            } else {
                let first = tokens.next().ok_or_else(|| format!("line {line}: {name} has no value"))?;
                let same_line = first.0;
                values.push(value(name, first)?);
                while let Some(token) = tokens.next_if(|(line, _)| *line == same_line) {
                    values.push(value(name, token)?);
                }
            }
            let variable = self.variables.entry(name.to_owned()).or_default();
            if !append {
                variable.clear();
            }
            variable.extend(values);
            count += 1;
        }
        Ok(count)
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
        Token::Word(word) => {
            let number =
                word.replace(['D', 'd'], "e").parse::<f64>().ok().filter(|number| number.is_finite());
            number
                .map(Value::Number)
                .ok_or_else(|| format!("line {line}: `{word}` in {name} is not a number or a 'string'"))
        }
        _ => Err(format!("line {line}: {name} needs a value, or a list of them in one pair of brackets")),
    }
}

/// The tokens between `\begindata` and `\begintext`, each with its line number.
fn data_tokens(text: &str) -> Result<Vec<(usize, Token<'_>)>, String> {
    let (mut tokens, mut in_data) = (Vec::new(), false);
    for (line, content) in (1..).zip(text.lines()) {
        let mut unread = content.trim();
        if let "\\begindata" | "\\begintext" = unread {
            in_data = unread == "\\begindata";
            continue;
        }
        while in_data && !unread.is_empty() {
            let (token, rest) =
                next_token(unread).ok_or_else(|| format!("line {line}: a string has no closing quote"))?;
            tokens.push((line, token));
            unread = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        }
    }
    Ok(tokens)
}

fn next_token(text: &str) -> Option<(Token<'_>, &str)> {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
    let symbols = [
        ("(", Token::Open),
        (")", Token::Close),
        ("=", Token::Assign { append: false }),
        ("+=", Token::Assign { append: true }),
    ];
    if let Some(found) =
        symbols.into_iter().find_map(|(symbol, token)| Some((token, text.strip_prefix(symbol)?)))
    {
        return Some(found);
    }
    if let Some(mut rest) = text.strip_prefix('\'') {
        let mut string = String::new();
        loop {
            let (part, after) = rest.split_once('\'')?;
            string.push_str(part);
            // A doubled quote is one quote.
            let Some(more) = after.strip_prefix('\'') else { return Some((Token::Quoted(string), after)) };
            string.push('\'');
            rest = more;
        }
    }
    let end = text.find(|c: char| c.is_whitespace() || ",()=".contains(c)).unwrap_or(text.len());
    let appends = text[..end].ends_with('+') && text[end..].starts_with('=');
    let (word, rest) = text.split_at(end - usize::from(appends));
    Some((Token::Word(word), rest))
}
