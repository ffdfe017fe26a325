//! The statements of a PDS3 label.

use crate::DemProblem;

/// The objects that describe the image and its place.
pub(super) const IMAGE: Option<&str> = Some("IMAGE");
pub(super) const MAP: Option<&str> = Some("IMAGE_MAP_PROJECTION");

/// A label's `KEY = value` statements, each under its innermost object.
pub(super) struct Label(Vec<Statement>);

struct Statement {
    object: String,
    key: String,
    value: String,
}

/// A number and its `<unit>`, in capitals.
pub(super) struct Quantity {
    pub number: f64,
    pub unit: String,
}

impl Label {
    pub fn parse(text: &str) -> Self {
        let (mut statements, mut objects) = (Vec::new(), Vec::new());
        let mut lines = logical_lines(text).into_iter().peekable();
        while let Some(line) = lines.next() {
            let (key, value) = line.split_once('=').unwrap_or((&line, ""));
            let (key, mut value) = (key.trim().to_uppercase(), value.trim().to_owned());
            if value.is_empty() && line.contains('=') {
                value = lines.next_if(|next| !next.contains('=')).unwrap_or_default().trim().to_owned();
            }
            match key.as_str() {
                "END" => break,
                "OBJECT" | "GROUP" => objects.push(unquoted(&value).to_uppercase()),
                "END_OBJECT" | "END_GROUP" => drop(objects.pop()),
                _ => statements.push(Statement {
                    object: objects.last().cloned().unwrap_or_default(),
                    key,
                    value,
                }),
            }
        }
        Self(statements)
    }

    /// A value without its quotes, from the named object or, given None, from anywhere.
    /// `N/A`, `UNK` and `NULL` count as absent.
    pub fn text(&self, object: Option<&str>, key: &str) -> Option<&str> {
        let statement =
            self.0.iter().find(|it| it.key == key && object.is_none_or(|object| it.object == object))?;
        Some(unquoted(&statement.value)).filter(|value| !["N/A", "UNK", "NULL", ""].contains(value))
    }

    pub fn quantity(&self, object: Option<&str>, key: &str) -> Result<Option<Quantity>, DemProblem> {
        let parse = |value| Quantity::parse(value).ok_or_else(|| not_a_number(key, value));
        self.text(object, key).map(parse).transpose()
    }

    pub fn number(&self, object: Option<&str>, key: &str) -> Result<Option<f64>, DemProblem> {
        Ok(self.quantity(object, key)?.map(|quantity| quantity.number))
    }

    /// A whole number below 2³¹, or the default if it is absent.
    pub fn count(
        &self,
        object: Option<&str>,
        key: &str,
        default: Option<usize>,
    ) -> Result<usize, DemProblem> {
        match self.number(object, key)? {
            Some(number) if number.fract() == 0.0 && (0.0..2e9).contains(&number) => Ok(number as usize),
            Some(number) => {
                Err(DemProblem::Label(format!("gives {key} = {number}, which is not a count; correct it")))
            }
            None => default.ok_or_else(|| missing(key)),
        }
    }
}

impl Quantity {
    pub fn parse(value: &str) -> Option<Self> {
        let (number, unit) = value.split_once('<').unwrap_or((value, ""));
        let number = unquoted(number).parse().ok().filter(|number: &f64| number.is_finite())?;
        Some(Self { number, unit: unit.trim().trim_end_matches('>').trim().to_uppercase() })
    }
}

pub(super) fn missing(key: &str) -> DemProblem {
    DemProblem::Label(format!("has no {key}; add it, or download the label again"))
}

pub(super) fn not_a_number(key: &str, value: &str) -> DemProblem {
    DemProblem::Label(format!("gives {key} = {value}, which is not a number; correct it"))
}

/// The members of a list such as `("A", "B")`, or a lone value, without their quotes.
pub(super) fn items(value: &str) -> impl Iterator<Item = &str> {
    value.trim_matches(['(', ')', '{', '}']).split(',').map(unquoted)
}

fn unquoted(value: &str) -> &str {
    value.trim().trim_matches(['"', '\'']).trim()
}

/// Lines without comments, joined where a quotation or a list runs on.
fn logical_lines(text: &str) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    let (mut quoted, mut depth) = (false, 0_usize);
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '"' => quoted = !quoted,
            _ if quoted => {}
            '/' if letters.next_if_eq(&'*').is_some() => {
                while letters.next().is_some_and(|letter| letter != '*' || letters.next_if_eq(&'/').is_none())
                {
                }
                continue;
            }
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            '\n' | '\r' if depth == 0 => {
                lines.push(std::mem::take(&mut line));
                continue;
            }
            _ => {}
        }
        line.push(letter);
    }
    lines.push(line);
    lines.retain(|line| !line.trim().is_empty());
    lines
}
