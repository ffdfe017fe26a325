//! What a robot senses: IMUs, encoders and odometry, lidars, altimeters, Sun sensors, star trackers and cameras.
//!
//! Each sensor is a prim with attributes. It samples at its own rate of world time, on the first tick at or after
//! each period, and holds the sample until the next. Scripts, Python, telemetry and ROS all read that one
//! [`Sampled`] component. Noise is off by default, and is a pure function of a seed, the prim's path and the
//! sample's number. Programs use these through the `perilune` crate.

mod altimeter;
mod attitude;
mod detector;
mod encoders;
mod fields;
mod imager;
mod imu;
mod isaac;
mod lidar;
mod noise;
mod ranging;
mod sampling;
mod solids;

use bevy::prelude::*;
use perilune_core::{AppExt, SimAppExt};

pub use self::lidar::SaveScan;
#[doc(hidden)]
pub use self::{
    altimeter::Altimeter,
    attitude::{StarTracker, SunSensor},
    detector::Detector,
    encoders::{Encoders, Odometry},
    fields::fields_m,
    imager::{Darkroom, Exposure, Imager, Pixels, take_image},
    imu::Imu,
    lidar::{Lidar, scan_of},
    sampling::{SampleSensors, Sampled, Sensor},
};

/// The families of `perilune:*` attributes that sensors read.
const FAMILIES: [&str; 10] = [
    "altimeter",
    "detector",
    "encoders",
    "imager",
    "imu",
    "lidar",
    "ros",
    "sensor",
    "starTracker",
    "sunSensor",
];

/// Adds every kind of sensor to an app that has the core and physics.
#[doc(hidden)]
pub fn plugin(app: &mut App) {
    let is_ours = |name: &&str| name.split(':').nth(1).is_some_and(|family| FAMILIES.contains(&family));
    let names: Vec<_> =
        perilune_scene::PROPERTY_TYPES.iter().map(|(name, _)| *name).filter(is_ours).collect();
    sampling::add::<Imu>(app);
    sampling::add::<Encoders>(app);
    sampling::add::<Lidar>(app);
    sampling::add::<Altimeter>(app);
    sampling::add::<SunSensor>(app);
    sampling::add::<StarTracker>(app);
    sampling::add::<Imager>(app);
    app.declare_attributes(&names)
        .init_scene_resource::<solids::Shapes>()
        .add_plugins((sampling::plugin, imu::plugin))
        .add_command::<SaveScan>()
        .add_function("imu", sampling::query::<Imu>)
        .add_function("encoders", encoders::query_joints)
        .add_function("odometry", encoders::query_odometry)
        .add_function("lidar", lidar::query)
        .add_function("altimeter", sampling::query::<Altimeter>)
        .add_function("sun_sensor", sampling::query::<SunSensor>)
        .add_function("star_tracker", sampling::query::<StarTracker>)
        .add_function("imager", imager::query);
}
