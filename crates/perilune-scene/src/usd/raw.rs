//! What the readers of both formats produce: openusd's specs, by path.

use std::collections::HashMap;

use openusd::sdf::{self, SpecData, Value as Usd};

use super::lifted::Lifted;

/// A layer as its format's reader leaves it.
pub(super) struct RawLayer {
    pub specs: HashMap<sdf::Path, SpecData>,
    pub lifted: Vec<Lifted>,
    pub is_text: bool,
    pub unportable_line: Option<usize>,
}

/// Whether a scene depends on the field. The rest, such as `customData`, need not be decoded.
pub(super) fn is_wanted_field(name: &str) -> bool {
    #[rustfmt::skip]
    const FIELDS: [&str; 20] = [
        "default", "typeName", "timeSamples", "spline", "targetPaths", "connectionPaths", "interpolation",
        "bindMaterialAs", "active", "instanceable", "apiSchemas", "clips", "upAxis", "metersPerUnit",
        "kilogramsPerUnit", "startTimeCode", "endTimeCode", "fallbackPrimTypes", "inactiveIds", "propertyChildren",
    ];
    FIELDS.contains(&name) || shapes_composition(name)
}

pub(super) const ARC_FIELDS: [&str; 5] =
    ["references", "payload", "inheritPaths", "specializes", "variantSetNames"];

/// Whether a field belongs in a skeleton. `instanceable` does not: openusd loses the children of
/// nested instances, and class overrides inside them.
pub(super) fn shapes_composition(field: &str) -> bool {
    #[rustfmt::skip]
    const FIELDS: [&str; 13] = [
        "specifier", "primChildren", "primOrder", "variantSelection", "variantSetChildren", "variantChildren",
        "subLayers", "subLayerOffsets", "layerRelocates", "defaultPrim", "timeCodesPerSecond", "framesPerSecond",
        "expressionVariables",
    ];
    FIELDS.contains(&field) || ARC_FIELDS.contains(&field)
}

pub(super) fn as_text(value: &Usd) -> Option<&str> {
    match value {
        Usd::Token(token) => Some(token),
        Usd::String(text) => Some(text),
        Usd::AssetPath(path) => Some(path.as_str()),
        _ => None,
    }
}

pub(super) fn as_number(value: &Usd) -> Option<f64> {
    match *value {
        Usd::Double(number) => Some(number),
        Usd::Float(number) => Some(number.into()),
        Usd::Int(number) => Some(number.into()),
        Usd::Int64(number) => Some(number as f64),
        _ => None,
    }
}
