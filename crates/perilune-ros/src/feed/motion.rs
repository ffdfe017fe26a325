//! Transforms, joint states, odometry and the truth.

use bevy::prelude::*;
use glam::{DQuat, DVec3};
use perilune_core::Clock;
use perilune_frames::{Motion, Pose};
use perilune_sim::sensors::{self, Encoders, Sampled};

use super::Sent;
use crate::{
    layout::{Frame, MAP, Survey, Vehicle},
    messages::{
        self, Header, JointState, Odometry, Point, PoseWithCovariance, TFMessage, TransformStamped, Twist,
        TwistWithCovariance,
    },
    ports::{Ports, STATIC_TRANSFORMS},
};

/// The ticks between transforms, which gives the encoders' usual 30 Hz.
const TRANSFORM_TICKS: u64 = 2;
/// The variance that odometry claims for each coordinate. Filters refuse 0, and slip makes any figure a guess.
const ODOMETRY_VARIANCE: f64 = 1e-3;

pub(super) fn send(world: &World, survey: &Survey, sent: &mut Sent, ports: &mut Ports) {
    let time = world.resource::<Clock>().world;
    let (now_s, is_due) =
        (time.seconds(), sent.is_new(Entity::PLACEHOLDER, "tf", time.ticks() / TRANSFORM_TICKS));
    let mut transforms = Vec::new();
    for vehicle in &survey.vehicles {
        let (Vehicle { name, base, .. }, odom) = (vehicle, format!("{}/odom", vehicle.name));
        let held = vehicle.encoders.and_then(|prim| world.get::<Sampled<Encoders>>(prim));
        let reckoned = held.and_then(|held| held.sample.odometry).map(planar);
        if let Some(held) = held.filter(|held| sent.is_new(vehicle.body, "encoders", held.count)) {
            let [position, velocity, effort] =
                [0, 1, 2].map(|part| held.sample.joints.iter().map(|it| it[part]).collect());
            let (header, names) =
                (Header::new(held.world_s, ""), vehicle.joints.iter().map(|it| it.name.clone()).collect());
            ports.send(
                &format!("/{name}/joint_states"),
                JointState { header, name: names, position, velocity, effort },
            );
            if let Some(motion) = reckoned {
                ports.send(
                    &format!("/{name}/odom"),
                    odometry(Header::new(held.world_s, &odom), &base.name, motion, ODOMETRY_VARIANCE),
                );
            }
        }
        let Some(truth) = base.in_map(world).filter(|_| is_due) else { continue };
        ports.send(
            &format!("/{name}/ground_truth"),
            odometry(Header::new(now_s, MAP), &base.name, truth, 0.0),
        );
        // As a perfect localiser would, the map's transform takes up the odometry's drift.
        match reckoned {
            Some(Motion { pose, .. }) => transforms.extend([
                TransformStamped::new(now_s, MAP, &odom, truth.pose * pose.inverse()),
                TransformStamped::new(now_s, &odom, &base.name, pose),
            ]),
            None => transforms.push(TransformStamped::new(now_s, MAP, &base.name, truth.pose)),
        }
    }
    if !is_due {
        return;
    }
    let frames = |is_static| survey.frames.iter().filter(move |frame| frame.is_static == is_static);
    let fixed: Vec<_> = frames(true).filter_map(|frame| transform(world, frame, now_s)).collect();
    if fixed.len() != sent.static_transforms.len() || fixed.iter().zip(&sent.static_transforms).any(has_moved)
    {
        sent.static_transforms.clone_from(&fixed);
        ports.send(STATIC_TRANSFORMS, TFMessage { transforms: fixed });
    }
    transforms.extend(frames(false).filter_map(|frame| transform(world, frame, now_s)));
    if !transforms.is_empty() {
        ports.send("/tf", TFMessage { transforms });
    }
}

fn transform(world: &World, Frame { own, parent, .. }: &Frame, now_s: f64) -> Option<TransformStamped> {
    let (name, origin) = parent
        .as_ref()
        .map_or(Some((MAP, Pose::IDENTITY)), |it| Some((&*it.name, it.in_map(world)?.pose)))?;
    Some(TransformStamped::new(now_s, name, &own.name, own.in_map(world)?.pose.relative_to(origin)))
}

/// Whether a script or an edit has moved a fixed frame by more than rounding does.
fn has_moved((now, before): (&TransformStamped, &TransformStamped)) -> bool {
    let numbers = |it: &TransformStamped| {
        let (place, turn) = (&it.transform.translation, &it.transform.rotation);
        (DVec3::new(place.x, place.y, place.z), DQuat::from_xyzw(turn.x, turn.y, turn.z, turn.w))
    };
    let ((place, turn), (old_place, old_turn)) = (numbers(now), numbers(before));
    now.child_frame_id != before.child_frame_id
        || place.distance(old_place) > 1e-5
        || turn.dot(old_turn).abs() < 1.0 - 1e-10
}

fn planar(odometry: sensors::Odometry) -> Motion {
    let rotation = DQuat::from_rotation_z(odometry.yaw_deg.to_radians());
    Motion {
        pose: Pose { translation: DVec3::new(odometry.x_m, odometry.y_m, 0.0), rotation },
        velocity: rotation * DVec3::new(odometry.speed_mps, odometry.sideways_mps, 0.0),
        angular_velocity: DVec3::Z * odometry.turn_dps.to_radians(),
    }
}

/// Its twist is in the child's own axes.
fn odometry(header: Header, child: &str, motion: Motion, variance: f64) -> Odometry {
    let (DVec3 { x, y, z }, into_child) = (motion.pose.translation, motion.pose.rotation.conjugate());
    let covariance =
        std::array::from_fn(|row| std::array::from_fn(|column| if row == column { variance } else { 0.0 }));
    let pose = messages::Pose { position: Point { x, y, z }, orientation: motion.pose.rotation.into() };
    let twist = Twist {
        linear: (into_child * motion.velocity).into(),
        angular: (into_child * motion.angular_velocity).into(),
    };
    Odometry {
        header,
        child_frame_id: child.to_owned(),
        pose: PoseWithCovariance { pose, covariance },
        twist: TwistWithCovariance { twist, covariance },
    }
}
