//! A spinning lidar, which sees the ground and whatever is drawn on it.
//!
//! A sample holds where everything was, and its rays are cast only if someone reads it.

mod files;
mod pattern;
mod relief;

use std::sync::{Mutex, OnceLock, PoisonError};

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Mission, PrimRef};
use perilune_frames::{Diagnostic, Pose};
use serde::Serialize;

pub use self::files::SaveScan;
use self::{pattern::Pattern, relief::Relief};
use crate::{
    isaac,
    ranging::Ranging,
    sampling::{Adoption, Moment, Sampled, Sensor, Stamped, Surroundings, find},
    solids::{Placed, Shapes},
};

/// A prim with `perilune:lidar:channels`, or one of Isaac Sim's.
pub struct Lidar {
    /// Where its rays point.
    pub pattern: Pattern,
    /// How far they see.
    pub ranging: Ranging,
    relief: Mutex<Relief>,
}

/// One turn of a [`Lidar`], all taken at one moment.
pub struct Scan {
    pose: Pose,
    placed: Vec<Placed>,
    ranges_m: OnceLock<Vec<f64>>,
}

impl Sensor for Lidar {
    type Sample = Scan;
    const FAMILY: &'static str = "lidar";

    fn usual_rate_hz(prim: &PrimRef, _: Entity, _: &Surroundings) -> Result<Option<f64>, Diagnostic> {
        let own = prim.number(pattern::CHANNELS)?.map(|_| isaac::LidarDefaults::default());
        Ok(isaac::lidar(prim)?.or(own).map(|usual| usual.rate_hz))
    }

    fn read(at: Adoption, _: &mut dyn FnMut(&str, &str)) -> Result<Self, Diagnostic> {
        let usual = isaac::lidar(at.prim)?.unwrap_or_default();
        let ranging = Ranging::read(at.prim, "perilune:lidar:", usual.span_m, at.rate_hz)?;
        Ok(Self { pattern: Pattern::read(at.prim, usual)?, ranging, relief: Mutex::default() })
    }

    fn measure(&self, at: &Moment, _: Option<&Scan>, around: &Surroundings) -> Scan {
        Scan { pose: at.pose, placed: around.solids.around(at, &around.poses), ranges_m: OnceLock::new() }
    }
}

impl Sampled<Lidar> {
    /// The range of each ray of the latest scan, by channel from the lowest and then by azimuth. NaN is no return.
    pub fn ranges_m(&self, world: &World) -> &[f64] {
        self.sample.ranges_m.get_or_init(|| {
            let (Lidar { pattern, ranging, relief }, Scan { pose, placed, .. }) =
                (&self.sensor, &self.sample);
            let (mission, [near_m, far_m]) = (world.resource::<Mission>(), ranging.span_m);
            let mut relief = relief.lock().unwrap_or_else(PoisonError::into_inner);
            let on_ground = |direction: &DVec3| {
                relief.cast(mission, pose.translation, pose.rotation * *direction, ranging.span_m)
            };
            let mut ranges_m: Vec<_> =
                pattern.directions.iter().map(on_ground).map(|it| it.unwrap_or(f64::NAN)).collect();
            for solid in world.resource::<Shapes>().solids(placed, far_m) {
                for ray in pattern.toward(solid.centre_m, solid.radius_m) {
                    let hit_m = solid.cast(pattern.directions[ray], [near_m, ranges_m[ray].min(far_m)]);
                    ranges_m[ray] = hit_m.unwrap_or(ranges_m[ray]);
                }
            }
            ranging.blur(&mut ranges_m, self.count);
            ranges_m
        })
    }

    /// The returns of the latest scan in the prim's axes, each after its channel's number.
    pub fn points_m<'a>(&'a self, world: &World) -> impl Iterator<Item = (usize, DVec3)> + use<'a> {
        let Pattern { directions, samples, .. } = &self.sensor.pattern;
        let rays = self.ranges_m(world).iter().zip(directions).enumerate();
        rays.filter(|(_, (range_m, _))| !range_m.is_nan())
            .map(move |(ray, (range_m, along))| (ray / samples, *along * *range_m))
    }
}

/// The returns of the latest scan of the lidar at `path`, in its prim's axes.
pub fn scan_of(world: &World, path: &str) -> Result<Vec<DVec3>, Diagnostic> {
    Ok(find::<Lidar>(world, path)?.1.points_m(world).map(|(_, point_m)| point_m).collect())
}

#[derive(Serialize)]
pub(crate) struct ScanSummary {
    rays: usize,
    returns: usize,
    nearest_m: Option<f64>,
    nearest_point_m: Option<[f64; 3]>,
}

pub(crate) fn query(world: &mut World, (path,): (String,)) -> Result<Stamped<ScanSummary>, Diagnostic> {
    let ((_, held), points_m) = (find::<Lidar>(world, &path)?, scan_of(world, &path)?);
    let nearest = points_m.iter().copied().min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let (rays, returns) = (held.sensor.pattern.directions.len(), points_m.len());
    let sample = ScanSummary {
        rays,
        returns,
        nearest_m: nearest.map(DVec3::length),
        nearest_point_m: nearest.map(Into::into),
    };
    Ok(Stamped { world_s: held.world_s, sample })
}
