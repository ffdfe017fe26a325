//! Warns of `perilune:*` attributes that nothing reads, which are nearly always misspelt.

use bevy::prelude::*;
use perilune_frames::text::did_you_mean;

use crate::{Adopt, PrimRef, SimAppExt, SimError, Warnings};

#[derive(Resource, Default)]
pub(crate) struct KnownAttributes(pub(crate) Vec<&'static str>);

fn warn_of_unknown(
    prims: Query<&PrimRef, Added<PrimRef>>,
    known: Res<KnownAttributes>,
    mut warnings: ResMut<Warnings>,
) {
    for prim in &prims {
        for name in prim.attribute_names() {
            if name.starts_with("perilune:") && !known.0.contains(&name) {
                let problem =
                    format!("`{name}` is not an attribute, and is ignored{}", did_you_mean(name, &known.0));
                warnings.push(SimError::at(prim, problem).to_string());
            }
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_attributes(perilune_scene::ATTRIBUTES).add_systems(Adopt, warn_of_unknown);
}
