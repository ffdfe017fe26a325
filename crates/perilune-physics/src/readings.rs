//! What sensors read of physics.

use bevy::{ecs::system::SystemParam, prelude::*};
use glam::DVec3;

use crate::state::Physics;

/// Read-only access to joints and wheels.
#[derive(SystemParam)]
pub struct Mechanisms<'w> {
    physics: Res<'w, Physics>,
}

/// One free axis of a joint.
#[derive(Clone, Copy, PartialEq)]
pub struct JointAxis {
    /// The joint's prim.
    pub joint: Entity,
    /// USD's name for the axis, if the joint has several.
    pub name: Option<&'static str>,
    /// Whether it turns, and does not slide.
    pub is_angular: bool,
    place: usize,
}

/// A wheel as odometry knows it, in its chassis's frame.
pub struct RollingWheel {
    /// Its axle.
    pub axle: JointAxis,
    /// Where its hub was at the start.
    pub hub_m: DVec3,
    /// How far it rolls, and which way, for each radian of its axle.
    pub roll_m: DVec3,
}

impl Mechanisms<'_> {
    /// The free axes of all the joints of the assembly that a body is in.
    pub fn axes(&self, body: Entity) -> Vec<JointAxis> {
        let Some((dynamics, body)) = self.physics.0.as_deref().and_then(|it| Some((it, it.body_of(body)?)))
        else {
            return Vec::new();
        };
        let (ids, mut axes) = (dynamics.ids(body.group), Vec::new());
        for joint in
            dynamics.engine.joints().all.iter().filter(|joint| joint.bodies.iter().any(|id| ids.contains(id)))
        {
            let free = joint
                .freedoms
                .iter()
                .enumerate()
                .filter(|(_, it)| !it.is_locked() && !matches!(it.name, "cone" | "distance"));
            let is_alone = free.clone().count() == 1;
            axes.extend(free.map(|(place, freedom)| JointAxis {
                joint: joint.prim,
                name: (!is_alone).then_some(freedom.name),
                is_angular: freedom.coordinate.is_angular(),
                place,
            }));
        }
        axes
    }

    /// An axis's position, velocity and drive effort, in SI units and radians, unless its joint has gone.
    pub fn read(&self, axis: JointAxis) -> Option<[f64; 3]> {
        let dynamics = self.physics.0.as_deref()?;
        let joint = dynamics.engine.joints().get(axis.joint)?;
        let freedom = joint.freedoms.get(axis.place)?;
        let reading = joint.read(freedom, joint.bodies.map(|body| dynamics.engine.motion(body)));
        Some([
            reading.position,
            if dynamics.rest.is_resting() { 0.0 } else { reading.rate },
            freedom.effort(),
        ])
    }

    /// A vehicle's wheels as they now point, and the point that it turns about.
    pub fn wheels(&self, chassis: Entity, axes: &[JointAxis]) -> Option<(Vec<RollingWheel>, DVec3)> {
        let dynamics = self.physics.0.as_deref()?;
        let layout =
            dynamics.vehicles.iter().map(|it| &it.layout).find(|layout| layout.chassis == chassis)?;
        let to_chassis = dynamics.body_of(chassis)?.motion.pose.rotation.conjugate();
        let wheels = layout.wheels.iter().filter_map(|wheel| {
            let axle = *axes
                .iter()
                .find(|it| it.joint == wheel.axle.joint && it.name.is_none_or(|it| it == "angular"))?;
            let spin =
                to_chassis * wheel.axle.pose(&dynamics.engine)?.rotation * DVec3::X * wheel.axle.sign();
            Some(RollingWheel {
                axle,
                hub_m: wheel.hub_m,
                roll_m: spin.cross(layout.up).normalize_or_zero() * wheel.radius_m,
            })
        });
        Some((wheels.collect(), layout.middle_m))
    }

    /// The prims of all the bodies of the assembly that a body is in, the main one first.
    pub fn bodies(&self, body: Entity) -> Vec<Entity> {
        let group = self.physics.0.as_deref().and_then(|it| Some((it, &it.groups[it.body_of(body)?.group])));
        group.map_or_else(Vec::new, |(all, group)| {
            group.bodies.iter().map(|place| all.bodies[*place].prim).collect()
        })
    }

    /// Whether a prim is a dynamic body, and if so whether it moves in the site frame.
    pub fn is_at_site(&self, body: Entity) -> Option<bool> {
        let dynamics = self.physics.0.as_deref()?;
        Some(dynamics.body_of(body)?.frame == dynamics.spaces.site)
    }
}
