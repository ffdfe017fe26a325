//! Where a lidar's rays point.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DQuat, DVec3};
use perilune_core::{PrimRef, number_within};
use perilune_frames::{Code, Diagnostic};

use crate::isaac::LidarDefaults;

pub(super) const CHANNELS: &str = "perilune:lidar:channels";
/// The most rays in one scan.
const MOST_RAYS: f64 = 2_097_152.0;

/// A grid of rays. Azimuth counts to the left of forward, as in ROS.
pub struct Pattern {
    /// Unit vectors in the prim's axes, by channel from the lowest and then by azimuth.
    pub directions: Vec<DVec3>,
    /// The rays of each channel.
    pub samples: usize,
    /// The first azimuth and the step between them.
    pub azimuths_rad: [f64; 2],
    /// The turn from a lidar that spins about +Y and faces -Z to the prim's axes.
    pub axes: DQuat,
    /// In order.
    elevations_rad: Vec<f64>,
}

impl Pattern {
    pub(super) fn read(prim: &PrimRef, usual: LidarDefaults) -> Result<Self, Diagnostic> {
        let angle =
            |name: &str, most: f64| number_within(prim, &format!("perilune:lidar:{name}"), -most..=most);
        let channels = number_within(prim, CHANNELS, 1.0..=MOST_RAYS)?.map(f64::round);
        let samples =
            number_within(prim, "perilune:lidar:samples", 1.0..=MOST_RAYS)?.unwrap_or(usual.samples).round();
        let (first, last) = (angle("minAzimuth", 360.5)?, angle("maxAzimuth", 360.5)?);
        let [first, last] = [first.unwrap_or(usual.azimuths[0]), last.unwrap_or(usual.azimuths[1])];
        let (lowest, highest) = (angle("minElevation", 90.0)?, angle("maxElevation", 90.0)?);
        let is_even = channels.or(lowest).or(highest).is_some();
        let [lowest, highest] =
            [lowest.or(usual.elevations.first().copied()), highest.or(usual.elevations.last().copied())]
                .map(Option::unwrap_or_default);
        let channels = channels.unwrap_or(usual.elevations.len() as f64);
        if !(1.0..=MOST_RAYS).contains(&(channels * samples)) {
            let problem = format!(
                "it has {channels} channels of {samples} samples; give it from 1 to {MOST_RAYS} rays"
            );
            return Err(prim.diagnostic(Code::Limit, problem));
        }
        if !(lowest <= highest && (0.0..=360.5).contains(&(last - first))) {
            let problem = "its least elevation or azimuth is above its greatest, or it spans more than a turn; correct them";
            return Err(prim.diagnostic(Code::InvalidValue, problem));
        }
        let share = |channel: usize| if channels > 1.0 { channel as f64 / (channels - 1.0) } else { 0.5 };
        let even = (0..channels as usize).map(|channel| lowest + (highest - lowest) * share(channel));
        let elevations_rad: Vec<_> = if is_even { even.collect() } else { usual.elevations }
            .into_iter()
            .map(f64::to_radians)
            .collect();
        // A whole turn ends where it began, so it has no ray at its last azimuth.
        let gaps = if last - first > 359.5 { samples } else { (samples - 1.0).max(1.0) };
        let [first, step] = [first, (last - first) / gaps].map(f64::to_radians);
        let ring = |elevation: &f64| {
            let ahead = DVec3::new(0.0, elevation.sin(), -elevation.cos());
            (0..samples as usize)
                .map(move |sample| usual.axes * DQuat::from_rotation_y(first + step * sample as f64) * ahead)
        };
        let directions = elevations_rad.iter().flat_map(ring).collect();
        Ok(Self {
            directions,
            samples: samples as usize,
            azimuths_rad: [first, step],
            axes: usual.axes,
            elevations_rad,
        })
    }

    /// The numbers of the rays that may meet a ball.
    pub(super) fn toward(&self, centre_m: DVec3, radius_m: f64) -> impl Iterator<Item = usize> + use<> {
        let (centre, distance_m) = (self.axes.conjugate() * centre_m).normalize_and_length();
        let (elevation, azimuth) = (centre.y.asin(), (-centre.x).atan2(-centre.z));
        let reach = if radius_m < distance_m { (radius_m / distance_m).asin() } else { PI };
        let [low, high] =
            [-reach, reach].map(|side| self.elevations_rad.partition_point(|it| *it < elevation + side));
        let width =
            if elevation.abs() + reach < FRAC_PI_2 { (reach.sin() / elevation.cos()).asin() } else { PI };
        let ([first, step], samples) = (self.azimuths_rad, self.samples);
        let start = (azimuth - width - first).rem_euclid(TAU);
        // The span may wrap past the first azimuth.
        let runs = [start - TAU, start].map(|start| match step > 0.0 {
            true => {
                (start / step).ceil() as usize..(((start + 2.0 * width) / step + 1.0) as usize).min(samples)
            }
            false => 0..samples,
        });
        (low..high).flat_map(move |channel| {
            runs.clone().into_iter().flatten().map(move |sample| channel * samples + sample)
        })
    }
}
