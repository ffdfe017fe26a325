//! Python's values to and from the JSON that commands and queries speak, and problems as exceptions.

use perilune::{Code, Diagnostic};
use pyo3::{
    IntoPyObjectExt,
    prelude::*,
    types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple},
};
use serde::Serialize;
use serde_json::{Map, Number, Value};

/// No command has fields nested deeper, and a list may hold itself.
const DEEPEST: usize = 32;

pub fn invalid(problem: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Code::InvalidValue, problem)
}

pub fn json(value: impl Serialize) -> Result<Value, Diagnostic> {
    serde_json::to_value(value).map_err(invalid)
}

/// The package's exception for a problem.
pub fn exception(py: Python<'_>, problem: &Diagnostic) -> PyErr {
    let made = || py.import("perilune._problems")?.call_method1("error", (fields(py, problem)?,));
    made().map_or_else(|error| error, PyErr::from_value)
}

/// Passes warnings to Python's `warnings`, which may raise one.
pub fn warn(py: Python<'_>, warnings: &[Diagnostic]) -> PyResult<()> {
    if warnings.is_empty() {
        return Ok(());
    }
    let listed = warnings.iter().map(|warning| fields(py, warning)).collect::<PyResult<Vec<_>>>()?;
    py.import("perilune._problems")?.call_method1("warn", (listed,)).map(drop)
}

fn fields<'py>(py: Python<'py>, problem: &Diagnostic) -> PyResult<Bound<'py, PyAny>> {
    to_python(py, &json(problem).unwrap_or_default())
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into_bound_py_any(py),
            None => number.as_f64().into_bound_py_any(py),
        },
        Value::String(text) => text.into_bound_py_any(py),
        Value::Array(items) => {
            items.iter().map(|item| to_python(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Object(entries) => {
            let map = PyDict::new(py);
            entries.iter().try_for_each(|(key, item)| map.set_item(key, to_python(py, item)?))?;
            Ok(map.into_any())
        }
    }
}

/// The entries of a dictionary, less those that are `None`.
pub fn to_fields(map: &Bound<'_, PyDict>) -> PyResult<Map<String, Value>> {
    entries(map, DEEPEST)
}

pub fn to_arguments(name: &str, arguments: &Bound<'_, PyTuple>) -> PyResult<Vec<Value>> {
    let mut list: Vec<_> =
        arguments.iter().map(|item| convert(name, &item, DEEPEST)).collect::<PyResult<_>>()?;
    while list.pop_if(|last| last.is_null()).is_some() {}
    Ok(list)
}

fn entries(map: &Bound<'_, PyDict>, depth: usize) -> PyResult<Map<String, Value>> {
    let entry = |(key, item): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
        let key = key.str()?.to_cow()?.into_owned();
        convert(&key, &item, depth).map(|value| (key, value))
    };
    map.iter().filter(|(_, item)| !item.is_none()).map(entry).collect()
}

fn convert(name: &str, value: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    let py = value.py();
    let refuse = |problem: &str| exception(py, &invalid(format!("`{name}` {problem}")));
    let depth = depth.checked_sub(1).ok_or_else(|| refuse("is nested too deep"))?;
    Ok(if value.is_none() {
        Value::Null
    } else if let Ok(flag) = value.cast::<PyBool>() {
        flag.is_true().into()
    } else if let Ok(number) = value.cast::<PyFloat>() {
        // JSON would make it null, and so a field that was left out.
        Number::from_f64(number.value())
            .ok_or_else(|| refuse(&format!("must be finite, not {value}")))?
            .into()
    } else if value.is_instance_of::<PyInt>() {
        value.extract::<i64>().map_err(|_| refuse("is too large"))?.into()
    } else if let Ok(text) = value.cast::<PyString>() {
        text.to_cow()?.into_owned().into()
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        value.try_iter()?.map(|item| convert(name, &item?, depth)).collect::<PyResult<_>>()?
    } else if let Ok(map) = value.cast::<PyDict>() {
        entries(map, depth)?.into()
    } else {
        convert(name, &py.import("perilune._arguments")?.call_method1("plain", (name, value))?, depth)?
    })
}
