//! Joints, solved inside Avian's substeps.
//!
//! Avian's own joints are positional, take one pass each, and have motors whose gains are shares of
//! a substep: a rocker-bogie on them sags, creeps and can blow up. Here the joints of a mechanism
//! and its contacts with the ground form one linear system, which each substep solves directly.
//! Drives are implicit springs and dampers in physical units, and so are stable at any gain.

mod envelope;
mod freedom;
mod geometry;
mod graph;
mod mechanism;
mod rows;
mod supports;
mod systems;

pub use self::{
    freedom::{Coordinate, Freedom, Joint, Motor},
    graph::Joints,
    systems::plugin,
};
