//! The signals that bodies publish.

use bevy::prelude::*;
use perilune_core::{Instant, SignalId, Signals, SitePose};
use perilune_frames::Pose;

use super::state::{Body, Dynamics, Physics};

const QUANTITIES: [&str; 9] = ["x_m", "y_m", "z_m", "qx", "qy", "qz", "qw", "speed_mps", "tilt_deg"];

#[derive(Component)]
pub(super) struct Recorded([SignalId; QUANTITIES.len()]);

pub(super) fn add(world: &mut World, prim: Entity, path: &str) {
    let mut signals = world.resource_mut::<Signals>();
    let recorded = Recorded(QUANTITIES.map(|quantity| signals.add(path, quantity)));
    world.entity_mut(prim).insert(recorded);
}

impl Dynamics {
    /// The angle between a body's own up and the vertical, if it had this pose in the site frame.
    pub fn tilt_deg(&self, body: &Body, pose: Pose) -> f64 {
        let (own, vertical) = (pose.rotation * body.up, self.spaces.gravity.up(pose.translation));
        own.cross(vertical).length().atan2(own.dot(vertical)).to_degrees()
    }
}

pub(super) fn publish(
    bodies: Query<(Entity, &Recorded, &SitePose)>,
    (physics, instant): (Res<Physics>, Res<Instant>),
    mut signals: ResMut<Signals>,
) {
    let Some(dynamics) = &physics.0 else { return };
    for (prim, recorded, site_pose) in &bodies {
        let Some(body) = dynamics.places.get(&prim).map(|place| &dynamics.bodies[*place]) else { continue };
        let pose = site_pose.at(instant.share);
        let ([x, y, z], [qx, qy, qz, qw]) = (pose.translation.to_array(), pose.rotation.to_array());
        let values =
            [x, y, z, qx, qy, qz, qw, site_pose.now.velocity.length(), dynamics.tilt_deg(body, pose)];
        recorded.0.into_iter().zip(values).for_each(|(signal, value)| signals.set(signal, value));
    }
}
