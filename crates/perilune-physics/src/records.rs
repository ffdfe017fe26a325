//! The signals that bodies publish.

use std::sync::Arc;

use bevy::prelude::*;
use perilune_core::{
    Assemblies, Instant, Mission, PrimIndex, PrimPoses, PrimRef, SignalId, Signals, SitePose, Warnings,
};
use perilune_frames::{Code, Diagnostic, Pose};

use super::{
    journey::Journey,
    state::{Body, Dynamics, Physics},
};

pub(super) const EXTRAS: &str = "perilune:record";
const QUANTITIES: [&str; 9] = ["x_m", "y_m", "z_m", "qx", "qy", "qz", "qw", "speed_mps", "tilt_deg"];
const WHEEL_QUANTITIES: [&str; 5] = ["slip", "sinkage_m", "load_n", "torque_nm", "encoder_m"];

#[derive(Component)]
pub(super) struct Recorded([SignalId; QUANTITIES.len()]);

/// What else a body has been asked to record.
#[derive(Component, Default)]
pub(super) struct Extras {
    place: Option<[SignalId; 3]>,
    velocity: Option<[SignalId; 6]>,
    odometer: Option<[SignalId; 2]>,
    /// These two go by their prims' paths, which they keep through a removal and its undoing.
    joints: Vec<(Arc<str>, usize, [SignalId; 3])>,
    wheels: Vec<(Arc<str>, [SignalId; WHEEL_QUANTITIES.len()])>,
}

pub(super) fn add(world: &mut World, prim: Entity, path: &str) {
    let mut signals = world.resource_mut::<Signals>();
    let recorded = Recorded(QUANTITIES.map(|quantity| signals.add(path, quantity)));
    world.entity_mut(prim).insert(recorded);
}

/// Reads `perilune:record` on a body, or on a prim that holds one assembly and so stands for its main body.
pub(super) fn adopt_extras(
    mut commands: Commands,
    added: Query<(Entity, &PrimRef), Added<PrimRef>>,
    prims: Query<&PrimRef>,
    (physics, assemblies): (Res<Physics>, Res<Assemblies>),
    (mut signals, mut warnings): (ResMut<Signals>, ResMut<Warnings>),
) -> Result<(), Diagnostic> {
    for (entity, prim) in &added {
        let Some(kinds) = prim.texts(EXTRAS)? else { continue };
        let complaint = |code, problem: String| prim.attribute_diagnostic(code, EXTRAS, problem);
        let main = assemblies.0.get(&entity).map_or(entity, |assembly| assembly.body);
        let found = physics.0.as_deref().and_then(|dynamics| Some((dynamics, dynamics.body_of(main)?)));
        let (dynamics, body) = found.ok_or_else(|| {
            complaint(
                Code::WrongKind,
                format!(
                    "{EXTRAS} is on no dynamic body; move it to one, or to a prim that holds one vehicle"
                ),
            )
        })?;
        let layout =
            dynamics.vehicles.iter().map(|vehicle| &vehicle.layout).find(|layout| layout.chassis == main);
        let (mut extras, mut add) =
            (Extras::default(), |path: &str, quantity: &str| signals.add(path, quantity));
        for kind in kinds {
            match (kind.trim().to_lowercase().as_str(), layout) {
                ("place", _) => {
                    extras.place =
                        Some(["latitude_deg", "longitude_deg", "height_m"].map(|it| add(&body.path, it)))
                }
                ("velocity", _) => {
                    extras.velocity = Some(
                        ["vx_mps", "vy_mps", "vz_mps", "wx_dps", "wy_dps", "wz_dps"]
                            .map(|it| add(&body.path, it)),
                    )
                }
                ("odometer", Some(_)) => {
                    extras.odometer = Some(["odometer_m", "encoder_m"].map(|it| add(&body.path, it)))
                }
                ("wheels", Some(layout)) => {
                    let wheels = layout.wheels.iter().filter_map(|wheel| dynamics.body_of(wheel.body));
                    extras.wheels = wheels
                        .map(|wheel| (wheel.path.clone(), WHEEL_QUANTITIES.map(|it| add(&wheel.path, it))))
                        .collect();
                }
                ("odometer" | "wheels", None) => {
                    let problem = format!(
                        "{EXTRAS} asks for `{kind}`, which only a vehicle has; `perilune inspect` says why this is none"
                    );
                    warnings.add(complaint(Code::Ignored, problem));
                }
                ("joints", _) => extras.joints = joint_signals(dynamics, body, &prims, &mut add),
                _ => {
                    return Err(complaint(
                        Code::InvalidValue,
                        format!("{EXTRAS} has `{kind}`; use place, velocity, odometer, joints or wheels"),
                    ));
                }
            }
        }
        commands.entity(main).insert(extras);
    }
    Ok(())
}

/// A position, a velocity and an effort for each free axis of each joint of a body's assembly.
fn joint_signals(
    dynamics: &Dynamics,
    body: &Body,
    prims: &Query<&PrimRef>,
    add: &mut impl FnMut(&str, &str) -> SignalId,
) -> Vec<(Arc<str>, usize, [SignalId; 3])> {
    let (ids, mut found) = (dynamics.ids(body.group), Vec::new());
    for joint in
        dynamics.engine.joints().all.iter().filter(|joint| joint.bodies.iter().any(|end| ids.contains(end)))
    {
        let Ok(PrimRef { path, .. }) = prims.get(joint.prim) else { continue };
        let free: Vec<_> =
            joint.freedoms.iter().enumerate().filter(|(_, freedom)| !freedom.is_locked()).collect();
        for (place, freedom) in &free {
            let axis = if free.len() > 1 { format!("{}_", freedom.name) } else { String::new() };
            let quantities = match freedom.coordinate.is_angular() {
                true => ["position_deg", "velocity_dps", "effort_nm"],
                false => ["position_m", "velocity_mps", "effort_n"],
            };
            found.push((
                path.clone(),
                *place,
                quantities.map(|quantity| add(path, &format!("{axis}{quantity}"))),
            ));
        }
    }
    found
}

impl Dynamics {
    /// The angle between a body's own up and the vertical, if it had this pose in the site frame.
    pub fn tilt_deg(&self, body: &Body, pose: Pose) -> f64 {
        let (own, vertical) = (pose.rotation * body.up, self.spaces.gravity.up(pose.translation));
        own.cross(vertical).length().atan2(own.dot(vertical)).to_degrees()
    }

    /// A body's quantities, if it had this pose and speed.
    fn quantities(&self, prim: Entity, pose: Pose, speed_mps: f64) -> Option<[f64; QUANTITIES.len()]> {
        let body = &self.bodies[*self.places.get(&prim)?];
        let ([x, y, z], [qx, qy, qz, qw]) = (pose.translation.to_array(), pose.rotation.to_array());
        Some([x, y, z, qx, qy, qz, qw, speed_mps, self.tilt_deg(body, pose)])
    }
}

pub(super) fn publish(
    bodies: Query<(Entity, &Recorded, &SitePose)>,
    (physics, instant, poses): (Res<Physics>, Res<Instant>, PrimPoses),
    mut signals: ResMut<Signals>,
) {
    let Some(dynamics) = &physics.0 else { return };
    for (prim, recorded, site_pose) in &bodies {
        let pose = poses.pose(prim, &instant.sky, instant.share);
        let speed_mps =
            poses.speed_on_route_mps(prim, &instant.sky).unwrap_or(site_pose.now.velocity.length());
        let Some(values) = dynamics.quantities(prim, pose, speed_mps) else { continue };
        recorded.0.into_iter().zip(values).for_each(|(signal, value)| signals.set(signal, value));
    }
}

/// A jolt may last a single tick, so the extremes and the flight rules hear of every one. What a route
/// carries is left to the visits, which do not depend on the rate.
pub(super) fn publish_tick(
    bodies: Query<(Entity, &Recorded, &SitePose)>,
    (physics, poses): (Res<Physics>, PrimPoses),
    mut signals: ResMut<Signals>,
) {
    let Some(dynamics) = &physics.0 else { return };
    for (prim, recorded, SitePose { now, .. }) in bodies.iter().filter(|(prim, ..)| !poses.is_aboard(*prim)) {
        let Some(values) = dynamics.quantities(prim, now.pose, now.velocity.length()) else { continue };
        recorded.0.into_iter().zip(values).for_each(|(signal, value)| signals.set(signal, value));
    }
}

pub(super) fn publish_extras(
    bodies: Query<(Entity, &Extras, &SitePose, Option<&Journey>)>,
    (physics, mission, instant, index): (Res<Physics>, Res<Mission>, Res<Instant>, Res<PrimIndex>),
    poses: PrimPoses,
    mut signals: ResMut<Signals>,
) {
    let Some(dynamics) = &physics.0 else { return };
    let mut set = |ids: &[SignalId], values: &[f64]| {
        ids.iter().zip(values).for_each(|(id, value)| signals.set(*id, *value))
    };
    for (prim, extras, pose, journey) in &bodies {
        if let Some(ids) = &extras.place {
            let at = mission.geodetic(poses.pose(prim, &instant.sky, instant.share).translation);
            set(
                ids,
                &at.map_or([f64::NAN; 3], |at| [at.place.latitude_deg, at.place.longitude_deg, at.height_m]),
            );
        }
        if let Some(ids) = &extras.velocity {
            set(
                ids,
                &[pose.now.velocity.to_array(), pose.now.angular_velocity.to_array().map(f64::to_degrees)]
                    .concat(),
            );
        }
        for (path, place, ids) in &extras.joints {
            let joint = index.get(path).and_then(|joint| dynamics.engine.joints().get(joint));
            set(
                ids,
                &joint.map_or([f64::NAN; 3], |joint| dynamics.read_freedom(joint, &joint.freedoms[*place])),
            );
        }
        let Some((vehicle, journey)) =
            dynamics.vehicles.iter().find(|vehicle| vehicle.layout.chassis == prim).zip(journey)
        else {
            continue;
        };
        extras.odometer.iter().for_each(|ids| set(ids, &[vehicle.odometer_m, journey.encoder_m()]));
        for (body, wheel) in dynamics.read_wheels(&vehicle.layout, journey).take(extras.wheels.len()) {
            for (_, ids) in extras.wheels.iter().filter(|(path, _)| *path == body.path) {
                set(ids, &[wheel.slip, wheel.sinkage_m, wheel.load_n, wheel.torque_nm, wheel.encoder_m]);
            }
        }
    }
}
