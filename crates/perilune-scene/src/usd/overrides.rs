//! Turns an [`Override`] into the strongest opinion on its property.

use super::layer::Layer;
use super::property::PropertySpec;
use super::text;
use crate::attributes::PROPERTY_TYPES;
use crate::{Asset, LoadOptions, Override};

/// What usda writes in place of a type, for a relationship.
const RELATIONSHIP: &str = "rel";

/// Reads the override's value as the property's authored type, or else as the type that Perilune
/// reads the property as. With neither, it is read as the type that it looks like.
pub(super) fn spec(
    change: &Override,
    authored: Option<&PropertySpec>,
    options: &LoadOptions,
) -> Result<PropertySpec, String> {
    let authored =
        authored.map(|spec| if spec.type_name.is_empty() { RELATIONSHIP } else { &spec.type_name });
    let ours =
        PROPERTY_TYPES.iter().find(|(name, _)| *name == change.attribute).map(|&(_, type_name)| type_name);
    // One asset would take in a whole list, commas and all.
    let authored = authored.filter(|&authored| (authored, ours) != ("asset", Some("asset[]")));
    let type_name = authored.or(ours).unwrap_or_else(|| apparent_type(&change.value));
    read_as(type_name, change, options).or_else(|| read_as(ours?, change, options)).ok_or_else(|| {
        match type_name {
            RELATIONSHIP => {
                format!("the override `{change}` does not hold the paths of prims; start each with `/`")
            }
            _ => format!("the override `{change}` does not hold a `{type_name}`"),
        }
    })
}

fn read_as(type_name: &str, change: &Override, options: &LoadOptions) -> Option<PropertySpec> {
    let source = format!(
        "#usda 1.0\nover \"Prim\" {{\n{type_name} value = {}\n}}",
        literal(&change.value, type_name)?
    );
    // A path on the command line counts from the working folder.
    let anchor = Asset::File("override".into());
    let layer = Layer::from_raw(text::read(&source).ok()?, &anchor, options).ok()?;
    let [spec] = layer.spec_at("/Prim")?.properties.as_slice() else { return None };
    Some(PropertySpec { name: change.attribute.as_str().into(), ..spec.clone() })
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

/// Puts back the marks that a shell makes awkward to type. It gives none for a value that openusd
/// would take, but as something else.
fn literal(value: &str, type_name: &str) -> Option<String> {
    Some(match type_name {
        "string" | "token" if !value.starts_with(['"', '\'']) => format!("{value:?}"),
        "asset" if !value.starts_with('@') && value.contains('@') => format!("@@@{value}@@@"),
        "asset" if !value.starts_with('@') => format!("@{value}@"),
        _ if value == "None" && type_name != RELATIONSHIP => value.to_owned(),
        "bool" => match value.to_lowercase().as_str() {
            "true" | "1" => "true".to_owned(),
            "false" | "0" => "false".to_owned(),
            _ => return None,
        },
        "int" | "int64"
            if let Some(whole) = value.parse::<f64>().ok().filter(|number| number.fract() == 0.0) =>
        {
            format!("{whole:.0}")
        }
        RELATIONSHIP => list(value.trim_start_matches("None"), |path| {
            let path = path.trim_matches(['<', '>']);
            path.starts_with('/').then(|| format!("<{path}>"))
        })?,
        // Commas may lie inside elements that have their marks.
        _ if type_name.ends_with("[]")
            && value.trim_start_matches(['[', ' ']).starts_with(['"', '\'', '@', '(']) =>
        {
            if value.starts_with('[') { value.to_owned() } else { format!("[{value}]") }
        }
        _ if let Some(element) = type_name.strip_suffix("[]") => list(value, |part| literal(part, element))?,
        _ if value.contains(',') && !value.starts_with(['(', '@', '"', '\'']) => {
            format!("({})", value.trim_matches(['[', ']']))
        }
        _ => value.to_owned(),
    })
}

/// Spells each of the elements between commas, and puts them in square brackets.
fn list(value: &str, element: impl Fn(&str) -> Option<String>) -> Option<String> {
    let inner = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(value);
    let parts = inner.split(',').map(str::trim).filter(|part| !part.is_empty());
    Some(format!("[{}]", parts.map(element).collect::<Option<Vec<_>>>()?.join(", ")))
}
