//! Comparing values within a tolerance.

use serde_json::Value;

/// The most of a value that a message shows.
const SHOWN_CHARS: usize = 200;

/// Where two values first differ, with what was expected and found there; `None` if they agree.
/// Numbers agree within `tolerance`, arrays and maps entry by entry, and all else exactly.
pub(crate) fn difference(actual: &Value, expected: &Value, tolerance: f64) -> Option<String> {
    let (path, actual, expected) = first_difference(actual, expected, tolerance)?;
    let place = if path.is_empty() { path } else { format!(" at {path}") };
    let (mut actual_text, mut expected_text) = (show(actual), show(expected));
    if let (Some(actual), Some(expected), true) = (actual.as_f64(), expected.as_f64(), tolerance > 0.0) {
        expected_text += &format!(" ± {}", Value::from(tolerance));
        actual_text += &format!(" (off by {:.3e})", actual - expected);
    }
    Some(format!("the values differ{place}\n  expected: {expected_text}\n    actual: {actual_text}"))
}

fn first_difference<'a>(
    actual: &'a Value,
    expected: &'a Value,
    tolerance: f64,
) -> Option<(String, &'a Value, &'a Value)> {
    let within = |step: &dyn Fn() -> String, actual, expected| {
        first_difference(actual, expected, tolerance)
            .map(|(path, actual, expected)| (step() + path.as_str(), actual, expected))
    };
    let agree = match (actual, expected) {
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            let mut pairs = actual.iter().zip(expected).enumerate();
            return pairs
                .find_map(|(index, (actual, expected))| within(&|| format!("[{index}]"), actual, expected));
        }
        (Value::Object(actual), Value::Object(expected))
            if actual.len() == expected.len() && actual.keys().all(|key| expected.contains_key(key)) =>
        {
            return actual
                .iter()
                .find_map(|(key, actual)| within(&|| format!("[{key:?}]"), actual, expected.get(key)?));
        }
        _ => match (actual.as_f64(), expected.as_f64()) {
            (Some(actual), Some(expected)) => (actual - expected).abs() <= tolerance,
            _ => actual == expected,
        },
    };
    (!agree).then(|| (String::new(), actual, expected))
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
