//! The time offset of a reference or payload that several sublayers restate.
//!
//! USD times such an arc by the strongest layer that states it. openusd passes over a layer that leaves
//! time unchanged, and so takes the offset and the rate of a weaker one.

use std::rc::Rc;

use openusd::pcp::{ArcType, Node};
use openusd::sdf::{self, LayerOffset, Value as Usd};

use super::layer::Layer;
use super::library::Library;

/// The offset that USD gives the arc from `holder` in `stack` to `node`, whose first layer is `target`.
pub(super) fn time_offset(
    (stack, holder): (&[(Rc<Layer>, LayerOffset)], &sdf::Path),
    (target, node): (&Rc<Layer>, &Node),
    library: &Library,
) -> LayerOffset {
    let (prim, reported) = (node.path(), node.map_to_parent().time_offset());
    let is_target = |layer: &Layer, asset: &str, prim_path: &sdf::Path| {
        let named = || library.layer(&library.enter(asset, library.options.locate(asset, &layer.asset)));
        let default_prim = || format!("/{}", target.root().text("defaultPrim").unwrap_or_default()).into();
        prim.has_prefix(&if prim_path.is_empty() { default_prim() } else { prim_path.clone() })
            && (asset.is_empty() || named().is_ok_and(|named| Rc::ptr_eq(&named, target)))
    };
    // Each statement of the arc, strongest first, as it is authored and as its layer times it.
    let mut statements = Vec::new();
    for (layer, sublayer_offset) in stack {
        for (asset, prim_path, authored) in stated_arcs(layer, holder, node.arc()) {
            if is_target(layer, asset, prim_path) {
                let scale = if asset.is_empty() { 1.0 } else { rate(layer) / rate(target) };
                let timed =
                    sublayer_offset.concatenate(&authored.concatenate(&LayerOffset::scale_only(scale)));
                statements.push((authored, timed));
            }
        }
    }
    let taken = statements.iter().find(|(_, timed)| *timed == reported);
    let strongest = taken.and_then(|(taken, _)| statements.iter().find(|(authored, _)| authored == taken));
    strongest.map_or(reported, |&(_, timed)| timed)
}

/// The asset, the prim and the offset of each arc of one kind that a layer states at `holder`.
fn stated_arcs<'a>(
    layer: &'a Layer,
    holder: &sdf::Path,
    kind: ArcType,
) -> Vec<(&'a str, &'a sdf::Path, LayerOffset)> {
    let mut arcs = Vec::new();
    for (_, value) in layer.spec_at(holder.as_str()).iter().flat_map(|spec| &spec.data.fields) {
        let payload =
            |arc: &'a sdf::Payload| (&*arc.asset_path, &arc.prim_path, arc.layer_offset.unwrap_or_default());
        match (kind, value) {
            (ArcType::Reference, Usd::ReferenceListOp(list)) => {
                arcs.extend(list.iter().map(|arc| (&*arc.asset_path, &arc.prim_path, arc.layer_offset)))
            }
            (ArcType::Payload, Usd::PayloadListOp(list)) => arcs.extend(list.iter().map(payload)),
            (ArcType::Payload, Usd::Payload(arc)) => arcs.push(payload(arc)),
            _ => {}
        }
    }
    arcs
}

/// A layer's time codes in a second.
fn rate(layer: &Layer) -> f64 {
    let root = layer.root();
    root.number("timeCodesPerSecond").or(root.number("framesPerSecond")).unwrap_or(24.0)
}
