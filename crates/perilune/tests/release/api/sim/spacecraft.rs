//! `perilune::sim::spacecraft` in release 0.1.

use std::{fmt::Debug, sync::Arc};

use bevy::{
    ecs::{component::Mutable, system::SystemParam},
    prelude::{Component, Entity},
};
use glam::DVec3;
use perilune::{
    frames::{Pose, ReferenceFrame},
    sim::{SimCommand, spacecraft::*},
    sky::{Epoch, SkySample, trajectory::Trajectory},
};

literals! {
    ShowTrajectory { path: String, body: String, fixed: bool }
}

fields! {
    Spacecraft { drawn_in: ReferenceFrame }
}

traits! {
    ShowTrajectory: Clone, Debug, SimCommand;
    Spacecraft: Component<Mutability = Mutable>;
    Whereabouts<'static, 'static>: SystemParam;
}

members! {
    Spacecraft {
        trajectory: fn(&Spacecraft) -> &Arc<Trajectory>,
        drawn_path: fn(&Spacecraft, Epoch) -> Vec<(Epoch, DVec3)>,
    }
}

fn whereabouts_pose(whereabouts: &Whereabouts<'_, '_>, entity: Entity, sky: &SkySample, share: f64) -> Pose {
    Whereabouts::pose(whereabouts, entity, sky, share)
}

fn whereabouts_is_aboard(whereabouts: &Whereabouts<'_, '_>, entity: Entity) -> bool {
    Whereabouts::is_aboard(whereabouts, entity)
}
