//! The site's soil and its patches, from their USD attributes.

use std::{ops::RangeInclusive, sync::Arc};

use bevy::prelude::*;
use perilune_core::{Mission, PrimRef, SitePose, Warnings, choice, number_within};
use perilune_frames::{Code, Diagnostic};
use perilune_terrain::soil::{Patch, Soil, SoilMap};

use super::SiteSoil;

const NAME: &str = "perilune:soil";
const RADIUS: &str = "perilune:soil:radius";
pub(super) const GROUSERS: &str = "perilune:wheel:grousers";
pub(super) const GROUSER_HEIGHT: &str = "perilune:wheel:grouserHeight";
pub(super) const PAD: &str = "perilune:pad";

type Parameter = (&'static str, RangeInclusive<f64>, fn(&mut Soil) -> &mut f64);
const PARAMETERS: [Parameter; 9] = [
    ("perilune:soil:exponent", 0.2..=2.0, |soil| &mut soil.exponent),
    ("perilune:soil:cohesiveModulus", -1e9..=1e9, |soil| &mut soil.cohesive_modulus),
    ("perilune:soil:frictionalModulus", -1e10..=1e10, |soil| &mut soil.frictional_modulus),
    ("perilune:soil:cohesion", 0.0..=1e6, |soil| &mut soil.cohesion_pa),
    ("perilune:soil:frictionAngle", 1.0..=60.0, |soil| &mut soil.friction_angle_deg),
    ("perilune:soil:shearModulus", 1e-4..=0.5, |soil| &mut soil.shear_modulus_m),
    ("perilune:soil:density", 100.0..=10_000.0, |soil| &mut soil.density_kg_m3),
    ("perilune:soil:rutStiffening", 1.0..=10.0, |soil| &mut soil.rut_stiffening),
    ("perilune:soil:rutStrengthening", 1.0..=10.0, |soil| &mut soil.rut_strengthening),
];

#[rustfmt::skip]
pub(crate) const ATTRIBUTES: &[&str] = &[
    NAME, RADIUS, GROUSERS, GROUSER_HEIGHT, PAD,
    "perilune:soil:exponent", "perilune:soil:cohesiveModulus", "perilune:soil:frictionalModulus",
    "perilune:soil:cohesion", "perilune:soil:frictionAngle", "perilune:soil:shearModulus",
    "perilune:soil:density", "perilune:soil:rutStiffening", "perilune:soil:rutStrengthening",
];

/// On a prim that is the centre of a disc of other soil.
#[derive(Component)]
pub(crate) struct SoilPatch {
    pub soil: Soil,
    radius_m: f64,
}

/// Reads the soil of the site's root, and of the patches that have just appeared.
pub(crate) fn adopt(
    mut commands: Commands,
    prims: Query<(Entity, &PrimRef), Added<PrimRef>>,
    mission: Res<Mission>,
    (mut site_soil, mut warnings): (ResMut<SiteSoil>, ResMut<Warnings>),
) -> Result<(), Diagnostic> {
    let is_root = |prim: &PrimRef| {
        Arc::ptr_eq(&prim.scene, &mission.scene)
            && mission.scene.site.as_ref().is_some_and(|site| site.prim == prim.id)
    };
    let names_soil = |prim: &PrimRef| {
        prim.attribute_names().any(|name| name.starts_with(NAME) && ATTRIBUTES.contains(&name))
    };
    let (roots, patches): (Vec<_>, Vec<_>) =
        prims.iter().filter(|(_, prim)| names_soil(prim)).partition(|(_, prim)| is_root(prim));
    for (_, root) in roots {
        site_soil.0 = read(root, None)?.map(|soil| SoilMap::new(soil, Vec::new()));
        let unused =
            |name: &&str| *name == RADIUS || (site_soil.0.is_none() && name.starts_with("perilune:soil:"));
        if let Some(name) = root.attribute_names().find(unused) {
            let why = if name == RADIUS {
                "the site's own soil has no edge; move it to a prim beneath"
            } else {
                "the ground is rigid; set perilune:soil to lunar"
            };
            warnings.add(root.attribute_diagnostic(
                Code::Ignored,
                name,
                format!("{name} has no effect, as {why}"),
            ));
        }
    }
    for (entity, prim) in patches {
        let refusal = |code, problem: &str| prim.attribute_diagnostic(code, NAME, problem);
        if mission.site.is_none() {
            return Err(refusal(
                Code::Missing,
                "soil needs a site; set perilune:site:latitude and :longitude",
            ));
        }
        let radius_m = number_within(prim, RADIUS, 0.01..=1e6)?.ok_or_else(|| {
            let problem = format!("a soil that is not on the site's root is a patch, which has no size; set `double {RADIUS}`, or move {NAME} to the root");
            refusal(Code::Missing, &problem)
        })?;
        let Some(around) = &site_soil.0 else {
            // An error here would keep a scene from being tried on rigid ground.
            warnings.add(refusal(Code::Ignored, "the patch of soil has no effect, as the ground is rigid; set perilune:soil on the site's root"));
            continue;
        };
        let soil = read(prim, Some(*around.base()))?.ok_or_else(|| {
            refusal(
                Code::Unsupported,
                "a patch cannot be rigid; lay a static collider there, such as a flat Cube",
            )
        })?;
        commands.entity(entity).insert(SoilPatch { soil, radius_m });
    }
    Ok(())
}

/// The soil that a prim names, or else the one that it `inherits`, with its own parameters.
fn read(prim: &PrimRef, inherits: Option<Soil>) -> Result<Option<Soil>, Diagnostic> {
    let [lunar, grc_1, grc_3] = Soil::NAMED.map(|(name, soil)| (name, Some(soil)));
    let named =
        prim.text(NAME)?.map(|_| choice(prim, NAME, [("rigid", None), lunar, grc_1, grc_3])).transpose()?;
    let Some(mut soil) = named.unwrap_or(inherits) else { return Ok(None) };
    for (name, range, field) in PARAMETERS {
        if let Some(value) = number_within(prim, name, range)? {
            *field(&mut soil) = value;
        }
    }
    Ok(Some(soil))
}

/// Keeps the map's patches where their prims are.
pub(crate) fn place_patches(patches: Query<(&SoilPatch, Ref<SitePose>)>, mut site_soil: ResMut<SiteSoil>) {
    let Some(map) = &site_soil.0 else { return };
    if map.patches().len() != patches.iter().len() || patches.iter().any(|(_, pose)| pose.is_changed()) {
        let placed = patches
            .iter()
            .map(|(patch, pose)| Patch::new(pose.now.pose.translation, patch.radius_m, patch.soil));
        site_soil.0 = Some(SoilMap::new(*map.base(), placed.collect()));
    }
}
