//! `over`s that meet no prim. USD passes over them, but one with our attributes is nearly always misspelt.

use openusd::sdf::Specifier;
use perilune_frames::Code;
use perilune_frames::text::did_you_mean;

use super::layer::Layer;
use super::tree::Node;
use crate::error::Warnings;
use crate::{PrimId, Scene};

/// Each hint searches the prims beside the `over`, so only this many get one.
const MOST_HINTS: usize = 8;

/// `undefined` holds the `over`s and classes that were left out, with their parents.
pub(super) fn warn_of_overs(scene: &Scene, undefined: &[(Node, Option<PrimId>)], warnings: &mut Warnings) {
    let strays = undefined.iter().filter(|(node, _)| {
        node.sites.iter().all(|site| site.spec().specifier() == Specifier::Over)
            && node.sites.iter().any(|site| overrides_our_properties(&site.layer, site.spec))
    });
    for (count, (node, parent)) in strays.enumerate() {
        let hint = if count < MOST_HINTS {
            let beside = scene.prims.iter().filter(|prim| prim.defined && prim.parent == *parent);
            did_you_mean(node.path.rsplit('/').next().unwrap_or_default(), beside.map(|prim| prim.name()))
        } else {
            String::new()
        };
        warnings.add(
            Code::Ignored,
            &node.path,
            format!("this `over` matches no defined prim, so what it sets is ignored{hint}"),
        );
    }
}

/// Whether a spec is an `over` with a `perilune:*` property, on itself or on an `over` inside it.
fn overrides_our_properties(layer: &Layer, spec: usize) -> bool {
    let spec = &layer.specs[spec];
    spec.specifier() == Specifier::Over
        && (spec.properties.iter().any(|property| property.name.starts_with("perilune:"))
            || spec.children.iter().any(|(_, child)| overrides_our_properties(layer, *child)))
}
