//! A flight rule as it is written: `COLUMN>VALUE`.

use std::{fmt, str::FromStr};

use perilune_frames::{Code, Diagnostic};
use serde::{Serialize, Serializer};

/// A flight rule: a bound that one recorded quantity must keep to throughout a run.
///
/// It is written as the column, then `>`, `>=`, `<` or `<=`, then a number in the column's unit.
///
/// ```
/// let limit: perilune_core::Limit = "/Site/Battery.charge > 0.25".parse()?;
/// assert_eq!((limit.column(), limit.margin(0.75)), ("/Site/Battery.charge", 0.5));
/// assert!(!limit.allows(0.25));
/// # Ok::<(), perilune_frames::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    column: String,
    is_floor: bool,
    allows_equal: bool,
    bound: f64,
}

impl Limit {
    /// The `<prim path>.<quantity>` that it bounds.
    pub fn column(&self) -> &str {
        &self.column
    }

    /// How far a value is inside the bound, in the column's unit. It is negative outside.
    pub fn margin(&self, value: f64) -> f64 {
        if self.is_floor { value - self.bound } else { self.bound - value }
    }

    /// Whether a value keeps to the rule.
    pub fn allows(&self, value: f64) -> bool {
        self.margin(value) > 0.0 || (self.allows_equal && value == self.bound)
    }

    /// The end of a range of values that has the less margin.
    pub(super) fn worse(&self, [least, greatest]: [f64; 2]) -> f64 {
        if self.is_floor { least } else { greatest }
    }

    pub(super) fn on_column(self, column: String) -> Self {
        Self { column, ..self }
    }
}

impl FromStr for Limit {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let refuse = |problem: &str| Diagnostic::new(Code::Malformed, format!("the rule `{text}` {problem}"));
        let Some((column, rest)) = text.split_once(['>', '<']) else {
            return Err(refuse(
                "has no > or <; write it as '/Site/Battery.charge>0.3', with the quotes in a shell",
            ));
        };
        if rest.contains(['>', '<']) {
            return Err(refuse("has two comparisons; give each bound as a rule of its own"));
        }
        let (is_floor, name) = (text[column.len()..].starts_with('>'), column.trim());
        if name.is_empty() || name.parse::<f64>().is_ok() {
            return Err(refuse("does not begin with a column; write it as /Site/Battery.charge>0.3"));
        }
        let number = rest.strip_prefix('=');
        let bound = number.unwrap_or(rest).trim().parse().ok().filter(|bound: &f64| bound.is_finite());
        let bound = bound.ok_or_else(|| {
            refuse(
                "does not end in a number; give one in the column's own unit, such as 0.3 for a share of 30%",
            )
        })?;
        Ok(Self { column: name.to_owned(), is_floor, allows_equal: number.is_some(), bound })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, equal) = (if self.is_floor { ">" } else { "<" }, if self.allows_equal { "=" } else { "" });
        write!(f, "{}{sign}{equal}{}", self.column, self.bound)
    }
}

impl Serialize for Limit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
