//! A stage's metadata, which only its root layer sets.

use std::f64::consts::FRAC_1_SQRT_2;
use std::rc::Rc;

use openusd::sdf::Value as Usd;
use perilune_frames::{Code, Diagnostic};

use super::layer::Layer;
use super::tree::Node;
use crate::error::{Problem, Warnings};
use crate::xform::is_xformable;
use crate::{Prim, Scene, UpAxis};

/// What USD assumes of a stage that does not say.
const CENTIMETRES: f64 = 0.01;

pub(super) fn read_metadata(
    scene: &mut Scene,
    layer: &Layer,
    warnings: &mut Warnings,
) -> Result<(), Diagnostic> {
    let root = layer.root();
    let positive = |field: &str| match root.number(field) {
        Some(number) if !(number.is_finite() && number > 0.0) => {
            Err(Problem::new(Code::InvalidValue, format!("`{field}` is {number}; it must be above 0"))
                .in_file(&layer.asset))
        }
        number => Ok(number),
    };
    scene.meters_per_unit = positive("metersPerUnit")?.unwrap_or(CENTIMETRES);
    scene.kilograms_per_unit = positive("kilogramsPerUnit")?.unwrap_or(1.0);
    if let Some(rate) = positive(if root.data.contains("timeCodesPerSecond") {
        "timeCodesPerSecond"
    } else {
        "framesPerSecond"
    })? {
        scene.time_codes_per_second = rate;
    }
    scene.start_time_code = root.number("startTimeCode").filter(|code| code.is_finite());
    scene.end_time_code = root.number("endTimeCode").filter(|code| code.is_finite());
    scene.default_prim = root.text("defaultPrim").map(|name| format!("/{}", name.trim_start_matches('/')));
    scene.up_axis = up_axis(layer).unwrap_or_else(|| {
        if let Some(other) = root.text("upAxis") {
            warnings.add_for_file(
                Code::InvalidValue,
                &layer.asset,
                format!("`upAxis` is \"{other}\", which is neither \"Y\" nor \"Z\"; Y is used"),
            );
        }
        UpAxis::Y
    });
    Ok(())
}

fn up_axis(layer: &Layer) -> Option<UpAxis> {
    match layer.root().text("upAxis")? {
        "Y" | "y" => Some(UpAxis::Y),
        "Z" | "z" => Some(UpAxis::Z),
        _ => None,
    }
}

/// The prim's type or, if that is unknown, the stand-in that the root layer names for it.
pub(super) fn type_name<'a>(node: &'a Node, root: &'a Layer) -> &'a str {
    let authored = node.sites.iter().find_map(|site| site.spec().text("typeName")).unwrap_or_default();
    match root.root().data.get("fallbackPrimTypes") {
        Some(Usd::Dictionary(fallbacks)) if !is_xformable(authored) => match fallbacks.get(authored) {
            Some(Usd::TokenVec(types)) => {
                types.iter().find(|name| is_xformable(name)).map_or(authored, |name| name)
            }
            _ => authored,
        },
        _ => authored,
    }
}

/// USD never converts what it composes, so a metre asset in a centimetre stage is 100 times too small.
pub(super) fn warn_of_other_axes(scene: &Scene, node: &Node, prim: &Prim, warnings: &mut Warnings) {
    if prim.value(crate::attributes::LATITUDE).is_some()
        && node.sites.iter().all(|site| site.layer.root().number("metersPerUnit").is_none())
        && scene.meters_per_unit == CENTIMETRES
    {
        warnings.add_for_file(Code::Doubtful, &scene.source, "it has no `metersPerUnit`, so USD reads its lengths as centimetres; write `metersPerUnit = 1` for metres");
    }
    // Omniverse corrects such an asset with ops of this name.
    if prim.ops.ops.iter().any(|op| op.name.ends_with(":unitsResolve")) {
        return;
    }
    let Some(site) =
        node.sites.iter().find(|site| site.by_own_arc && !Rc::ptr_eq(&site.layer, &node.sites[0].layer))
    else {
        return;
    };
    let placed = || {
        let above = prim.parent.into_iter().flat_map(|parent| scene.ancestry(parent));
        above.fold(prim.ops.matrix(None), |inner, id| scene.prim(id).ops.matrix(None) * inner)
    };
    let is_stood_up = |up: UpAxis| {
        let turned = placed().transform_vector3(up.direction()).normalize_or_zero();
        turned.dot(scene.up_axis.direction()) > FRAC_1_SQRT_2
    };
    // An asset's own parts share its axes, and it is the asset that needs turning.
    let outer =
        node.sites.first().filter(|outer| outer.mapping.is_some()).and_then(|outer| up_axis(&outer.layer));
    let up = up_axis(&site.layer).filter(|&up| up != scene.up_axis && Some(up) != outer && !is_stood_up(up));
    if let Some(up) = up {
        let angle = if up == UpAxis::Z { -90 } else { 90 };
        warnings.add(Code::Doubtful, &prim.path, format!(
            "{} has upAxis = \"{up}\", unlike the stage, and USD does not convert it; give the prim `double xformOp:rotateX = {angle}` and `uniform token[] xformOpOrder = [\"xformOp:rotateX\"]`, with any other ops listed first",
            site.layer.asset
        ));
    }
    let is_scale = |units: f64, scale: f64| (units / scene.meters_per_unit / scale - 1.0).abs() <= 1e-6;
    let units = site.layer.root().number("metersPerUnit");
    if let Some(units) =
        units.filter(|&units| !is_scale(units, 1.0) && !is_scale(units, placed().x_axis.length()))
    {
        warnings.add(Code::Doubtful, &prim.path, format!(
            "{} has metersPerUnit = {units}, unlike the stage, and USD does not convert it; scale the prim by {} if that is not yet done",
            site.layer.asset,
            units / scene.meters_per_unit
        ));
    }
}

/// Other USD programs leave out a layer that they cannot parse, and so would show another scene.
pub(super) fn warn_of_unportable_layers(node: &Node, root: &Rc<Layer>, warnings: &mut Warnings) {
    let is_top_level = node.path.rfind('/') == Some(0);
    for site in
        node.sites.iter().filter(|site| (site.by_own_arc || is_top_level) && !Rc::ptr_eq(&site.layer, root))
    {
        if let Some(line) = site.layer.unportable_line {
            let layer = &site.layer.asset;
            warnings.add(Code::Malformed, &node.path, format!("other USD programs leave out {layer}, as its line {line} lacks a `;` or a line break after a statement"));
        }
    }
}
