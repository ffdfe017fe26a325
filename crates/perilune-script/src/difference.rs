//! Comparing values within a tolerance.

use std::fmt::Write;

use serde_json::Value;

/// The most of a value that a message shows.
const SHOWN_CHARS: usize = 200;

/// The most differences that a message lists.
const SHOWN_DIFFERENCES: usize = 12;

/// A place in two values, with what was found there and what was expected.
type Difference<'a> = (String, &'a Value, &'a Value);

/// Where two values differ, with what was expected and found in each place; `None` if they agree.
/// Numbers agree within `tolerance`, arrays and maps entry by entry, and all else exactly.
pub(crate) fn difference(actual: &Value, expected: &Value, tolerance: f64) -> Option<String> {
    let mut found = Vec::new();
    collect(&mut String::new(), actual, expected, tolerance, &mut found);
    let describe = |(index, (path, actual, expected)): (usize, &Difference)| {
        let lead = if index == 0 { "the values differ" } else { "\nand" };
        let place = if path.is_empty() { String::new() } else { format!(" at {path}") };
        let (mut actual_text, mut expected_text) = (show(actual), show(expected));
        if let (Some(actual), Some(expected), true) = (actual.as_f64(), expected.as_f64(), tolerance > 0.0) {
            expected_text += &format!(" ± {}", Value::from(tolerance));
            actual_text += &format!(" (off by {:.3e})", actual - expected);
        }
        format!("{lead}{place}\n  expected: {expected_text}\n    actual: {actual_text}")
    };
    let listed = found.iter().take(SHOWN_DIFFERENCES).enumerate().map(describe);
    let unlisted = found.len().checked_sub(SHOWN_DIFFERENCES).filter(|count| *count > 0);
    (!found.is_empty())
        .then(|| listed.chain(unlisted.map(|count| format!("\nand in {count} more"))).collect())
}

fn collect<'a>(
    path: &mut String,
    actual: &'a Value,
    expected: &'a Value,
    tolerance: f64,
    found: &mut Vec<Difference<'a>>,
) {
    let mut within = |step: std::fmt::Arguments, actual, expected| {
        let length = path.len();
        // Writing to a string cannot fail.
        let _ = path.write_fmt(step);
        collect(path, actual, expected, tolerance, found);
        path.truncate(length);
    };
    match (actual, expected) {
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
                within(format_args!("[{index}]"), actual, expected);
            }
        }
        (Value::Object(actual), Value::Object(expected))
            if actual.len() == expected.len() && actual.keys().all(|key| expected.contains_key(key)) =>
        {
            actual.iter().for_each(|(key, actual)| within(format_args!("[{key:?}]"), actual, &expected[key]));
        }
        _ => {
            let numbers = actual.as_f64().zip(expected.as_f64());
            if !numbers
                .map_or(actual == expected, |(actual, expected)| (actual - expected).abs() <= tolerance)
            {
                found.push((path.clone(), actual, expected));
            }
        }
    }
}

/// A long array or map shows its size or its keys, which are what must differ.
fn show(value: &Value) -> String {
    let text = value.to_string();
    match value {
        _ if text.len() <= SHOWN_CHARS => text,
        Value::Array(items) => format!("an array of {}", items.len()),
        Value::Object(entries) => format!("a map of {:?}", entries.keys().collect::<Vec<_>>()),
        _ => text.chars().take(SHOWN_CHARS).chain(['…']).collect(),
    }
}
