//! Poses, frames and geodesy against closed forms.

mod geodesy;
mod inputs;
mod plumbing;
mod poses;
mod tree;

use glam::{DQuat, DVec3};
use perilune_frames::{Motion, Pose};
use proptest::{prelude::*, test_runner::RngSeed};

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(301), failure_persistence: None, ..ProptestConfig::default() }
}

fn vector(size: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-size..size).prop_map(DVec3::from)
}

fn pose(size: f64) -> impl Strategy<Value = Pose> {
    (vector(size), vector(3.0)).prop_map(|(at, turn)| Pose::new(at, DQuat::from_scaled_axis(turn)))
}

fn motion(size: f64) -> impl Strategy<Value = Motion> {
    (pose(size), vector(10.0), vector(0.5)).prop_map(|(pose, velocity, angular_velocity)| Motion {
        pose,
        velocity,
        angular_velocity,
    })
}
