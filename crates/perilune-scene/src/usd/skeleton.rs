//! A layer with nothing but its prims and arcs, which is all that openusd is asked to compose.

use std::io::Cursor;

use openusd::sdf::{self, SpecData, Value as Usd};
use openusd::usdc::CrateWriter;

use super::layer::{Layer, PrimSpec};
use super::raw::{ARC_FIELDS, shapes_composition};

pub(super) fn has_arcs(spec: &PrimSpec) -> bool {
    spec.data.fields.iter().any(|(field, _)| ARC_FIELDS.contains(&field.as_str()))
}

/// The skeleton of `layer`, as a usdc file.
pub(super) fn write(layer: &Layer) -> Result<Vec<u8>, String> {
    let specs = layer.spec_by_path.iter().map(|(path, &index)| {
        let data = &layer.specs[index].data;
        let mut fields: Vec<_> =
            data.fields.iter().filter(|(field, _)| shapes_composition(field)).cloned().collect();
        for (field, value) in &mut fields {
            if let ("inheritPaths", Usd::PathListOp(classes)) = (field.as_str(), value) {
                let needed = |class: sdf::Path| (!is_implied(layer, path, &class)).then_some(class);
                *classes = std::mem::take(classes).filter_map(needed);
            }
        }
        (path.clone(), SpecData { ty: data.ty, fields })
    });
    let mut bytes = Cursor::new(Vec::new());
    CrateWriter::write(&sdf::Data::from_specs(specs.collect()), &mut bytes)
        .map_err(|error| error.to_string())?;
    Ok(bytes.into_inner())
}

/// Whether `prim` already inherits `class` through an ancestor, as Isaac Sim's clones do.
/// openusd recurses for ever on such a pair.
fn is_implied(layer: &Layer, prim: &sdf::Path, class: &sdf::Path) -> bool {
    prim.strict_ancestors().any(|ancestor| {
        let spec = layer.spec_by_path.get(&ancestor).map(|&index| &layer.specs[index]);
        let Some(Usd::PathListOp(classes)) = spec.and_then(|spec| spec.data.get("inheritPaths")) else {
            return false;
        };
        classes.iter().any(|outer| prim.replace_prefix(&ancestor, outer).as_ref() == Some(class))
    })
}
