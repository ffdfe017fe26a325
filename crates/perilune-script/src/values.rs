//! Rhai's values to and from the JSON that commands and queries speak.

use std::collections::BTreeSet;

use rhai::{Array, Dynamic, Map};
use serde_json::Value;

use crate::lockstep::Answer;

/// No command has fields nested deeper, and the simulation's stack is not a script's.
const DEEPEST: usize = 32;

/// An integer or a float.
pub(crate) fn as_number(value: &Dynamic) -> Option<f64> {
    value.as_float().ok().or_else(|| value.as_int().ok().map(|integer| integer as f64))
}

/// A finite number that is not negative, for the parameter called `name`.
pub(crate) fn amount(name: &str, value: &Dynamic) -> Answer<f64> {
    let amount = as_number(value).filter(|number| (0.0..f64::INFINITY).contains(number));
    amount.ok_or_else(|| format!("{name} must be a number, 0 or more, not {value:?}").into())
}

/// Unlike serde, this refuses NaN and infinity, which would become null and so a field left out.
pub(crate) fn to_json(name: &str, value: &Dynamic) -> Answer<Value> {
    convert(name, value.flatten_clone(), DEEPEST)
}

/// Converts a query's argument. A vector's NaN or infinity becomes null, which the query refuses or answers with nothing.
pub(crate) fn to_query_json(name: &str, value: &Dynamic) -> Answer<Value> {
    let Ok(vector) = value.as_array_ref() else { return to_json(name, value) };
    vector
        .iter()
        .map(|item| item.as_float().map_or_else(|_| to_json(name, item), |number| Ok(number.into())))
        .collect()
}

fn convert(name: &str, value: Dynamic, depth: usize) -> Answer<Value> {
    let depth = depth.checked_sub(1).ok_or_else(|| format!("{name} is nested more than {DEEPEST} deep"))?;
    Ok(if value.is_unit() {
        Value::Null
    } else if let Ok(flag) = value.as_bool() {
        flag.into()
    } else if let Ok(integer) = value.as_int() {
        integer.into()
    } else if let Ok(number) = value.as_float() {
        serde_json::Number::from_f64(number)
            .ok_or_else(|| format!("{name} must be finite, not {number}"))?
            .into()
    } else if value.is_string() || value.is_char() {
        value.to_string().into()
    } else if value.is_array() {
        value.cast::<Array>().into_iter().map(|item| convert(name, item, depth)).collect::<Answer<_>>()?
    } else if value.is_map() {
        let entries = value.cast::<Map>().into_iter();
        let converted =
            entries.map(|(key, item)| Ok((key.to_string(), convert(&format!("`{key}`"), item, depth)?)));
        Value::Object(converted.collect::<Answer<_>>()?)
    } else {
        return Err(format!("{name} must be a number, text, a flag, an array or a map").into());
    })
}

/// Also notes the keys of its maps.
pub(crate) fn from_json(value: Value, keys: &mut BTreeSet<String>) -> Dynamic {
    match value {
        Value::Null => Dynamic::UNIT,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or(f64::NAN).into(), Dynamic::from)
        }
        Value::String(text) => text.into(),
        Value::Array(items) => {
            Dynamic::from_array(items.into_iter().map(|item| from_json(item, keys)).collect())
        }
        Value::Object(entries) => {
            let mut map = Map::new();
            for (key, item) in entries {
                map.insert(key.as_str().into(), from_json(item, keys));
                keys.insert(key);
            }
            Dynamic::from_map(map)
        }
    }
}
