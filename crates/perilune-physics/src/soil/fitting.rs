//! Finds which colliders are wheels and pads, hands them from Avian's ground to the soil, and refuses
//! those that the soil cannot bear.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use avian3d::parry::shape::{SharedShape, TypedShape};
use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{PrimRef, Warnings, number_within};
use perilune_frames::{Code, Diagnostic};
use perilune_terrain::soil::{Soil, SoilMap, Wheel, WheelOnSoil};

use super::{
    SiteSoil,
    authoring::{GROUSER_HEIGHT, GROUSERS, PAD, SoilPatch},
};
use crate::{
    footing::{Footing, Pad, Roller, Shape},
    standing::extremes,
    state::{Body, Dynamics, Physics},
    wheels::{LEVEL, Tread},
};

/// Soles that are within this height of the lowest, and lean less than this cosine, are taken for pads.
const SAME_HEIGHT_M: f64 = 0.03;
const FLAT: f64 = 0.98;
/// A box that rests on its own bottom is no lander.
const FEWEST_PADS: usize = 3;

/// Fits the wheels and pads of the bodies that have just appeared.
pub(crate) fn fit(
    added: Query<(Entity, &PrimRef), Added<PrimRef>>,
    prims: Query<&PrimRef>,
    (site_soil, patches): (Res<SiteSoil>, Query<(&PrimRef, &SoilPatch)>),
    (mut physics, mut warnings): (ResMut<Physics>, ResMut<Warnings>),
) -> Result<(), Diagnostic> {
    let (Some(map), Some(dynamics)) = (&site_soil.0, physics.0.as_deref_mut()) else { return Ok(()) };
    let before = dynamics.engine.footings().len();
    dynamics.fit_wheels_to_soil(&prims, |prim| added.contains(prim))?;
    let mut pads = Vec::new();
    for group in 0..dynamics.groups.len() {
        pads.extend(dynamics.fit_pads(group, &prims, |prim| added.contains(prim))?);
    }
    for (entity, prim) in &added {
        let is_wheel = || {
            dynamics
                .engine
                .footings()
                .iter()
                .any(|it| it.prim == entity && matches!(it.shape, Shape::Wheel(_)))
        };
        if let Some(name) =
            prim.attribute_names().find(|name| [GROUSERS, GROUSER_HEIGHT].contains(name) && !is_wheel())
        {
            let problem = format!(
                "{name} has no effect here; put it on a round rigid body that turns freely on a level PhysicsRevoluteJoint"
            );
            warnings.add(prim.attribute_diagnostic(Code::Ignored, name, problem));
        }
        if prim.flag(PAD)? == Some(true) && !pads.contains(&entity) {
            let problem = format!(
                "{PAD} has no effect here; put it on a Cylinder or a Cube that is a collider of a dynamic body"
            );
            warnings.add(prim.attribute_diagnostic(Code::Ignored, PAD, problem));
        }
    }
    if dynamics.engine.footings().len() > before {
        dynamics.regroup();
        let radius_m = |footing: &Footing| width_and_radius_m(footing).1;
        let smallest_m = dynamics.engine.footings().iter().map(radius_m).fold(f64::INFINITY, f64::min);
        dynamics.ground.add_rocks(&mut dynamics.engine, smallest_m / 2.0);
    }
    let patches = patches.iter().map(|(prim, patch)| (format!("the soil of {}", prim.path), patch.soil));
    for (name, soil) in [("the site's soil".to_owned(), *map.base())].into_iter().chain(patches) {
        dynamics
            .engine
            .footings()
            .iter()
            .try_for_each(|footing| check_modulus(footing, &name, &soil, &prims))?;
    }
    dynamics.engine.footings()[before..]
        .iter()
        .try_for_each(|footing| dynamics.check_bearing(footing, map, &prims))
}

fn width_and_radius_m(footing: &Footing) -> (f64, f64) {
    match &footing.shape {
        Shape::Wheel(roller) => (roller.wheel.width_m, roller.wheel.radius_m),
        Shape::Pad(pad) => (pad.width_m, pad.width_m / 2.0),
    }
}

fn blame(footing: &Footing, prims: &Query<&PrimRef>, problem: String) -> Diagnostic {
    match prims.get(footing.prim) {
        Ok(prim) => prim.diagnostic(Code::InvalidValue, problem),
        Err(_) => Diagnostic::new(Code::InvalidValue, problem),
    }
}

fn check_modulus(
    footing: &Footing,
    name: &str,
    soil: &Soil,
    prims: &Query<&PrimRef>,
) -> Result<(), Diagnostic> {
    let (width_m, _) = width_and_radius_m(footing);
    if soil.modulus(width_m) > 0.0 {
        return Ok(());
    }
    let remedy = match -soil.cohesive_modulus / soil.frictional_modulus {
        least_m if soil.frictional_modulus > 0.0 => {
            format!("make it wider than {least_m:.3} m, or raise perilune:soil:cohesiveModulus")
        }
        _ => "raise perilune:soil:frictionalModulus".to_owned(),
    };
    let modulus = soil.modulus(width_m);
    let problem = format!(
        "for a width of {width_m:.3} m the modulus kc / b + kphi of {name} is {modulus:.0}, and a negative or zero one bears no load; {remedy}"
    );
    Err(blame(footing, prims, problem))
}

impl Dynamics {
    /// A wheel on soil is a round body on a level hinge with no limits, whether or not anything drives it.
    fn fit_wheels_to_soil(
        &mut self,
        prims: &Query<&PrimRef>,
        is_new: impl Fn(Entity) -> bool,
    ) -> Result<(), Diagnostic> {
        let mut found: Vec<Footing> = Vec::new();
        let hinges = self
            .engine
            .joints()
            .all
            .iter()
            .filter(|joint| joint.hinge().is_some_and(|hinge| hinge.limit.is_none()));
        for joint in hinges.filter(|joint| is_new(joint.prim)) {
            // Of two round bodies, the wheel is the one further from the main body.
            let rank = |body: &Body| {
                self.groups[body.group].bodies.iter().position(|place| self.bodies[*place].id == body.id)
            };
            let ends = [0, 1].into_iter().filter_map(|side| {
                let (body, frame) =
                    (self.bodies.iter().find(|body| body.id == joint.bodies[side])?, joint.frames[side]);
                let (axis, up) = (
                    body.motion.pose.rotation * frame.rotation * DVec3::X,
                    self.spaces.gravity.up(body.motion.pose.translation),
                );
                let may_be =
                    axis.dot(up).abs() < LEVEL && (rank(body) > Some(0) || self.groups[body.group].anchored);
                Some((body, frame, Tread::of(&self.engine, body.id, frame).filter(|_| may_be)?))
            });
            let Some((body, frame, tread)) = ends.max_by_key(|(body, ..)| rank(body)) else { continue };
            if self.engine.footings().iter().chain(&found).all(|footing| footing.body != body.id) {
                let wheel = Wheel::new(tread.radius_m, tread.width_m);
                let wheel = prims.get(body.prim).map_or(Ok(wheel), |prim| with_grousers(wheel, prim))?;
                let roller = Box::new(Roller::new(wheel, frame.rotation * DVec3::X));
                found.push(Footing::new(
                    body.id,
                    body.prim,
                    frame.transform_point(DVec3::X * tread.middle_m),
                    Shape::Wheel(roller),
                ));
            }
        }
        for footing in found {
            self.engine.hand_to_soil(footing.body, |_| true);
            self.engine.footings_mut().push(footing);
        }
        Ok(())
    }

    /// Pads are three or more flat soles at the bottom of an assembly, or whatever the scene marks. Returns
    /// their colliders' prims.
    fn fit_pads(
        &mut self,
        group: usize,
        prims: &Query<&PrimRef>,
        is_new: impl Fn(Entity) -> bool,
    ) -> Result<Vec<Entity>, Diagnostic> {
        let up = self.spaces.gravity.up(self.root(group).motion.pose.translation);
        let root = self.root(group).motion.pose;
        // A lander that has been leant onto a slope, or that starts in a turn, has its feet along its own down.
        let own_up = root.rotation.conjugate() * up;
        let up = root.rotation
            * DVec3::AXES[own_up.abs().max_position()]
            * own_up[own_up.abs().max_position()].signum();
        let (mut soles, mut lowest_m) = (Vec::new(), f64::INFINITY);
        for body in self.groups[group].bodies.iter().map(|place| &self.bodies[*place]) {
            let is_wheel = self
                .engine
                .footings()
                .iter()
                .any(|it| it.body == body.id && matches!(it.shape, Shape::Wheel(_)));
            for (collider, offset, shape) in self.engine.colliders_of(body.id) {
                let pose = body.motion.pose * offset;
                let bottom = extremes(shape, pose, -up).into_iter().map(|point_m| point_m.dot(up));
                let bottom_m = bottom.fold(f64::INFINITY, f64::min);
                lowest_m = lowest_m.min(bottom_m);
                let sole = Sole::of(shape, pose.rotation.conjugate() * -up)
                    .filter(|_| !is_wheel && is_new(collider));
                let marked = prims.get(collider).map_or(Ok(None), |prim| prim.flag(PAD))?;
                soles.extend(
                    sole.map(|sole| ((body.id, body.prim), collider, offset, sole, bottom_m, marked)),
                );
            }
        }
        let stands = |sole: &Sole, bottom_m: f64| sole.flatness > FLAT && bottom_m < lowest_m + SAME_HEIGHT_M;
        let has_feet =
            soles.iter().filter(|(.., sole, bottom_m, _)| stands(sole, *bottom_m)).count() >= FEWEST_PADS;
        soles.retain(|(.., sole, bottom_m, marked)| marked.unwrap_or(has_feet && stands(sole, *bottom_m)));
        for ((id, prim), collider, offset, sole, ..) in &soles {
            self.engine.hand_to_soil(*id, |prim| prim == *collider);
            let quarter = |point_m| {
                Footing::new(
                    *id,
                    *prim,
                    offset.transform_point(point_m),
                    Shape::Pad(Pad::new(sole.area_m2 / 4.0, sole.width_m)),
                )
            };
            self.engine.footings_mut().extend(sole.quarters_m.map(quarter));
        }
        Ok(soles.iter().map(|(_, collider, ..)| *collider).collect())
    }

    fn check_bearing(
        &self,
        footing: &Footing,
        map: &SoilMap,
        prims: &Query<&PrimRef>,
    ) -> Result<(), Diagnostic> {
        let Some((Shape::Wheel(roller), place)) = Some(&footing.shape).zip(self.places.get(&footing.prim))
        else {
            return Ok(());
        };
        let (at_m, body) = (self.bodies[*place].motion.pose.translation, &self.bodies[*place]);
        let gravity_mps2 = self.spaces.gravity.at(at_m).length();
        let load_n = footing.mass_kg * gravity_mps2;
        let law = WheelOnSoil::new(roller.wheel, &map.at(at_m), gravity_mps2);
        if self.groups[body.group].anchored || law.sinkage_m(load_n, 0.0).is_some() {
            return Ok(());
        }
        let problem = format!(
            "under its share of the weight, {load_n:.0} N, the wheel would be buried to its axle; use larger or wider wheels, less mass, or a firmer soil"
        );
        Err(blame(footing, prims, problem))
    }
}

fn with_grousers(wheel: Wheel, prim: &PrimRef) -> Result<Wheel, Diagnostic> {
    let count = number_within(prim, GROUSERS, 0.0..=1000.0)?;
    let height_m = number_within(prim, GROUSER_HEIGHT, 0.0..=wheel.radius_m / 2.0)?;
    let missing = |name| {
        prim.attribute_diagnostic(
            Code::Missing,
            name,
            format!("the wheel has grousers but no {name}; give it a value"),
        )
    };
    match (count, height_m) {
        (Some(count), Some(height_m)) => Ok(wheel.with_grousers(count.round() as u32, height_m)),
        (Some(count), None) if count > 0.0 => Err(missing(GROUSER_HEIGHT)),
        (None, Some(height_m)) if height_m > 0.0 => Err(missing(GROUSERS)),
        _ => Ok(wheel),
    }
}

/// The flat face of a collider that looks most nearly down, in the collider's own axes.
struct Sole {
    /// The centroids of its four quarters.
    quarters_m: [DVec3; 4],
    area_m2: f64,
    width_m: f64,
    /// The cosine of its lean.
    flatness: f64,
}

impl Sole {
    fn of(shape: &SharedShape, down: DVec3) -> Option<Self> {
        let (axis, half_m, share_of_box, centroid) = match shape.as_typed_shape() {
            TypedShape::Cylinder(it) => {
                (1, DVec3::new(it.radius, it.half_height, it.radius), PI / 4.0, 0.6 * FRAC_1_SQRT_2)
            }
            TypedShape::Cuboid(it) => (down.abs().max_position(), it.half_extents, 1.0, 0.5),
            _ => return None,
        };
        let [along, across] = [1, 2].map(|next| DVec3::AXES[(axis + next) % 3] * half_m);
        let middle_m = DVec3::AXES[axis] * half_m * down[axis].signum();
        Some(Self {
            quarters_m: [along + across, along - across, across - along, -along - across]
                .map(|corner| middle_m + corner * centroid),
            area_m2: 4.0 * share_of_box * along.length() * across.length(),
            width_m: 2.0 * along.length().min(across.length()),
            flatness: down[axis].abs(),
        })
    }
}
