//! What physics reads from a scene, as data: see [`describe`].
//!
//! Everything is in metres, kilograms, seconds and degrees, with Y up, whatever the stage's own axes
//! and units. A rotation is a quaternion with its real part last.

mod build;
mod table;
mod types;

pub use self::{
    build::describe,
    types::{Axis, Body, Collider, Description, Joint, JointDrive, JointEnd, RejectedJoint, Vehicle, Wheel},
};
