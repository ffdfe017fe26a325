//! Turns an [`Override`] into the strongest opinion on its attribute.

use super::layer::Layer;
use super::property::PropertySpec;
use super::text;
use crate::{Asset, LoadOptions, Override};

/// Reads the override's value as `authored_type` or, with none, as the type that it looks like.
pub(super) fn spec(
    change: &Override,
    authored_type: Option<&str>,
    options: &LoadOptions,
) -> Result<PropertySpec, String> {
    let type_name = authored_type.unwrap_or_else(|| apparent_type(&change.value));
    let source =
        format!("#usda 1.0\nover \"Prim\" {{\n{type_name} value = {}\n}}", literal(&change.value, type_name));
    // A path on the command line counts from the working folder.
    let anchor = Asset::File("override".into());
    let layer = text::read(&source).and_then(|raw| Layer::from_raw(raw, &anchor, options));
    match layer.as_ref().ok().and_then(|layer| layer.spec_at("/Prim")).map(|prim| prim.properties.as_slice())
    {
        Some([spec]) => Ok(PropertySpec { name: change.attribute.as_str().into(), ..spec.clone() }),
        _ => Err(format!("the override `{change}` does not hold a `{type_name}`")),
    }
}

fn apparent_type(value: &str) -> &'static str {
    let numbers =
        value.trim_matches(['(', ')', '[', ']']).split(',').map(|number| number.trim().parse::<f64>());
    match numbers.collect::<Result<Vec<_>, _>>().map(|numbers| numbers.len()) {
        Ok(_) if value.starts_with('[') => "double[]",
        Ok(1) => "double",
        Ok(2) => "double2",
        Ok(3) => "double3",
        Ok(4) => "quatd",
        _ if ["true", "false"].contains(&value.to_lowercase().as_str()) => "bool",
        _ if value.starts_with('@') => "asset",
        _ if value.starts_with("[@") => "asset[]",
        _ if value.starts_with('[') => "string[]",
        _ => "string",
    }
}

/// Puts back the marks that a shell makes awkward to type.
fn literal(value: &str, type_name: &str) -> String {
    match type_name {
        "string" | "token" if !value.starts_with(['"', '\'']) => format!("{value:?}"),
        "asset" if !value.starts_with('@') => format!("@{value}@"),
        _ if value.starts_with(['"', '\'', '[']) => value.to_owned(),
        _ if let Some(element) = type_name.strip_suffix("[]") => {
            format!(
                "[{}]",
                value.split(',').map(|part| literal(part.trim(), element)).collect::<Vec<_>>().join(", ")
            )
        }
        _ if value.contains(',') && !value.starts_with(['(', '@']) => format!("({value})"),
        _ => value.to_owned(),
    }
}
