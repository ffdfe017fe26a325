//! The signals that bodies publish.

use bevy::prelude::*;
use glam::DVec3;
use perilune_frames::Pose;

use super::state::Physics;
use crate::{Instant, SignalId, Signals, SitePose};

const QUANTITIES: [&str; 9] = ["x_m", "y_m", "z_m", "qx", "qy", "qz", "qw", "speed_mps", "tilt_deg"];

#[derive(Component)]
pub(super) struct Recorded([SignalId; QUANTITIES.len()]);

pub(super) fn add(world: &mut World, prim: Entity, path: &str) {
    let mut signals = world.resource_mut::<Signals>();
    let recorded = Recorded(QUANTITIES.map(|quantity| signals.add(path, quantity)));
    world.entity_mut(prim).insert(recorded);
}

/// The angle between a pose's own up and the vertical.
pub(super) fn tilt_deg(pose: Pose, vertical: DVec3) -> f64 {
    let own = pose.rotation * DVec3::Y;
    own.cross(vertical).length().atan2(own.dot(vertical)).to_degrees()
}

pub(super) fn publish(
    bodies: Query<(&Recorded, &SitePose)>,
    (physics, instant): (Res<Physics>, Res<Instant>),
    mut signals: ResMut<Signals>,
) {
    let Some(live) = &physics.0 else { return };
    for (recorded, site_pose) in &bodies {
        let pose = site_pose.at(instant.share);
        let ([x, y, z], [qx, qy, qz, qw]) = (pose.translation.to_array(), pose.rotation.to_array());
        let values = [
            x,
            y,
            z,
            qx,
            qy,
            qz,
            qw,
            site_pose.now.velocity.length(),
            tilt_deg(pose, live.spaces.gravity.up(pose.translation)),
        ];
        recorded.0.into_iter().zip(values).for_each(|(signal, value)| signals.set(signal, value));
    }
}
