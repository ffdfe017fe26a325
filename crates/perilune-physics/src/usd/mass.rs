//! A body's mass properties, by the rules of Pixar's `ComputeMassProperties`.
//!
//! Each collider gets its mass from its volume and density, unless its own `PhysicsMassAPI` says
//! otherwise. The body sums its colliders, and then its own `PhysicsMassAPI` overrides the sum.

use std::collections::BTreeMap;

use avian3d::parry::mass_properties::MassProperties;
use glam::{DMat3, DQuat, DVec3};
use perilune_frames::{Code, Diagnostic};
use perilune_scene::PrimId;

use super::{
    inertia::{combined, diagonalise, from_tensor, shifted, turned},
    notes::Notes,
    stage::Stage,
};
use crate::parts::{MassSpec, to_parry};

/// USD's default, that of water.
const DEFAULT_DENSITY_KG_M3: f64 = 1000.0;
/// A body with nothing to take its mass from is a ball of 1 kg and this radius.
const BARE_RADIUS_M: f64 = 0.1;
/// A product of inertia below this share of the moments is rounding, in files of single precision.
const NEGLIGIBLE: f64 = 1e-6;

pub const ATTRIBUTES: [&str; 5] = [
    "physics:mass",
    "physics:density",
    "physics:centerOfMass",
    "physics:diagonalInertia",
    "physics:principalAxes",
];

/// The mass of one shape in its body's axes, and the prim whose `PhysicsCollisionAPI` covers it.
pub type ShapeMass = (PrimId, MassProperties);

/// A collider's own density comes first, then its body's, and then its material's.
pub fn density_kg_m3(
    stage: &Stage,
    [collider, body]: [PrimId; 2],
    material: Option<f64>,
) -> Result<f64, Diagnostic> {
    let [own, bodys] = [collider, body].map(|id| stage.attributes(id).positive("physics:density"));
    Ok(own?
        .or(bodys?)
        .map(|density| density * stage.density_unit())
        .or(material)
        .unwrap_or(DEFAULT_DENSITY_KG_M3))
}

/// What one prim says of its mass, in its rigid frame.
struct Authored {
    mass_kg: Option<f64>,
    centre_m: Option<DVec3>,
    moments_kg_m2: Option<DVec3>,
    /// The axes of those moments, as columns.
    axes: Option<DMat3>,
    /// The prim's own axes as the stage has them, as columns.
    own_axes: DMat3,
}

impl Authored {
    fn read(stage: &Stage, id: PrimId, notes: &mut Notes) -> Result<Self, Diagnostic> {
        let (scene, node, prim) = (stage.scene, stage.node(id), stage.attributes(id));
        let moments = prim.vector("physics:diagonalInertia")?.filter(|moments| *moments != DVec3::ZERO);
        if let Some(moments) = moments.filter(|moments| moments.min_element() <= 0.0 || !moments.is_finite())
        {
            let remedy = "make all three positive, or all zero to derive them";
            return Err(prim.invalid("physics:diagonalInertia", moments, remedy));
        }
        let axes = |turn: DQuat| {
            let [x, y, z] = DVec3::AXES.map(|axis| scene.convert_direction(node.orient(turn) * axis));
            DMat3::from_cols(x, y, z)
        };
        // The schema's fallback, which exporters write out, is minus infinity.
        let centre = prim.vector("physics:centerOfMass")?.filter(|centre| centre.is_finite());
        let authored = Self {
            mass_kg: prim.positive("physics:mass")?.map(|mass| mass * scene.kilograms_per_unit),
            centre_m: centre.map(|centre| node.pose.stretch * scene.convert_point(centre)),
            moments_kg_m2: moments
                .map(|moments| moments * (scene.kilograms_per_unit * scene.meters_per_unit.powi(2))),
            axes: prim.rotation("physics:principalAxes")?.map(axes),
            own_axes: axes(DQuat::IDENTITY),
        };
        // A material keeps its density under the same name.
        let has_density =
            prim.positive("physics:density")?.is_some() && !node.prim.has_api("PhysicsMaterialAPI");
        if (has_density || authored.mass_kg.is_some() || authored.shapes_inertia())
            && !node.prim.has_api("PhysicsMassAPI")
        {
            let problem = "its mass attributes are honoured here, but other programs ignore them without their schema; apply PhysicsMassAPI";
            notes.add(node.prim, Code::Doubtful, problem);
        }
        Ok(authored)
    }

    fn shapes_inertia(&self) -> bool {
        self.centre_m.is_some() || self.moments_kg_m2.is_some() || self.axes.is_some()
    }

    /// A collider's mass properties, from those that its shapes give it in the same frame.
    fn override_collider(&self, derived: MassProperties) -> MassProperties {
        let (axes, centre_m) =
            (self.axes.unwrap_or(self.own_axes), self.centre_m.unwrap_or(derived.local_com));
        let inertia = match self.moments_kg_m2 {
            Some(moments) => turned(DMat3::from_diagonal(moments), axes),
            None => {
                let inertia = turned(derived.reconstruct_inertia_matrix(), axes * self.own_axes.transpose());
                shifted(inertia, derived.mass(), centre_m - derived.local_com)
            }
        };
        from_tensor(centre_m, derived.mass(), inertia)
    }
}

/// The mass properties of a dynamic body that has these shapes.
pub fn read(
    stage: &Stage,
    id: PrimId,
    shapes: &[ShapeMass],
    notes: &mut Notes,
) -> Result<MassSpec, Diagnostic> {
    let authored = Authored::read(stage, id, notes)?;
    // A body that is its own only collider says nothing as a collider that it does not say as a body.
    let is_simple = shapes.iter().all(|(collider, _)| *collider == id);
    let sum = match is_simple {
        true => shapes.iter().fold(MassProperties::default(), |sum, (_, shape)| combined(sum, *shape)),
        false => sum_colliders(stage, id, shapes, notes)?,
    };
    let has_shapes = sum.mass() > 0.0;
    if !has_shapes && authored.mass_kg.is_none() {
        let problem = "the body has no mass and no enabled collider, so it is given 1 kg; set physics:mass";
        notes.add(stage.node(id).prim, Code::Doubtful, problem);
    }
    let bare = MassProperties::new(DVec3::ZERO, 1.0, DVec3::splat(0.4 * BARE_RADIUS_M * BARE_RADIUS_M));
    let derived = if has_shapes { sum } else { bare };
    let (mass_kg, centre_m) =
        (authored.mass_kg.unwrap_or(derived.mass()), authored.centre_m.unwrap_or(derived.local_com));
    let offset_m = if has_shapes { centre_m - derived.local_com } else { DVec3::ZERO };
    let inertia =
        shifted(derived.reconstruct_inertia_matrix() * (mass_kg / derived.mass()), mass_kg, offset_m);

    // Of the moments and their axes, the one that is not authored is the colliders'.
    let (derived_moments, derived_axes) =
        diagonalise(turned(inertia, authored.own_axes.transpose()), NEGLIGIBLE);
    let is_complete = authored.mass_kg.is_some() && authored.centre_m.is_some();
    let inertia_kg_m2 = match (authored.moments_kg_m2, authored.axes) {
        (Some(moments), Some(axes)) => turned(DMat3::from_diagonal(moments), axes),
        (Some(moments), None) if is_simple || is_complete => {
            turned(DMat3::from_diagonal(moments), authored.own_axes)
        }
        (Some(moments), None) => turned(DMat3::from_diagonal(moments), authored.own_axes * derived_axes),
        (None, Some(axes)) if axes != authored.own_axes * derived_axes => {
            turned(DMat3::from_diagonal(derived_moments), axes)
        }
        (None, _) => inertia,
    };
    Ok(MassSpec { mass_kg, centre_m, inertia_kg_m2 })
}

/// Sums a body's shapes. Those of a group are one collider, and share its mass by their own.
fn sum_colliders(
    stage: &Stage,
    body: PrimId,
    shapes: &[ShapeMass],
    notes: &mut Notes,
) -> Result<MassProperties, Diagnostic> {
    let mut totals_kg: BTreeMap<PrimId, f64> = BTreeMap::new();
    shapes.iter().for_each(|(collider, shape)| *totals_kg.entry(*collider).or_default() += shape.mass());
    let mut colliders = BTreeMap::new();
    for collider in totals_kg.keys() {
        colliders.insert(*collider, (Authored::read(stage, *collider, notes)?, MassProperties::default()));
    }
    let mut sum = MassProperties::default();
    for &(collider, mut shape) in shapes.iter().filter(|(_, shape)| shape.mass() > 0.0) {
        let Some((authored, own_sum)) = colliders.get_mut(&collider) else { continue };
        if let Some(mass_kg) = authored.mass_kg {
            shape.set_mass(mass_kg * (shape.mass() / totals_kg[&collider]), true);
        }
        let total = if authored.shapes_inertia() { own_sum } else { &mut sum };
        *total = combined(*total, shape);
    }
    for (collider, (authored, own_sum)) in colliders.iter().filter(|(_, (_, own_sum))| own_sum.mass() > 0.0) {
        let offset = stage.node(*collider).pose.now.pose.relative_to(stage.node(body).pose.now.pose);
        let own = authored.override_collider(own_sum.transform_by(&to_parry(offset.inverse())));
        sum = combined(sum, own.transform_by(&to_parry(offset)));
    }
    Ok(sum)
}
