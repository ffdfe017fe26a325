//! An inertial measurement unit: specific force and spin, averaged over each sample's period.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{PrimRef, SitePose, Step, Tick, TickSet};
use perilune_frames::Diagnostic;
use perilune_physics::Gravity;
use serde::Serialize;

use crate::{
    isaac,
    noise::Noise,
    sampling::{Adoption, Moment, Sampled, Sensor, Surroundings, if_flagged},
};

const COLUMNS: [&str; 6] = ["ax_mps2", "ay_mps2", "az_mps2", "gx_dps", "gy_dps", "gz_dps"];

/// A prim with `perilune:imu`, or one of Isaac Sim's.
pub struct Imu {
    accelerometer: Noise,
    gyro: Noise,
    gravity: Gravity,
    /// Its velocity in the site frame as the last step ended.
    velocity_mps: DVec3,
    /// What the steps so far have added up to.
    totals: Totals,
}

/// The changes of velocity and of angle in the prim's own axes, as a real unit sums them, and the time taken.
#[derive(Clone, Copy, Default)]
struct Totals {
    velocity_mps: DVec3,
    angle_rad: DVec3,
    seconds: f64,
}

/// One sample of an [`Imu`], in its prim's axes.
#[derive(Clone, Copy, Serialize)]
pub struct ImuSample {
    /// The specific force: 0 in free fall, and gravity's strength upward at rest.
    pub acceleration_mps2: [f64; 3],
    /// The spin against the stars.
    pub angular_velocity_dps: [f64; 3],
    #[serde(skip)]
    totals: Totals,
}

impl Imu {
    /// The variances of a sample's acceleration and of its spin, in SI units.
    pub fn variances(&self) -> [f64; 2] {
        [self.accelerometer.variance(), self.gyro.variance() * 1f64.to_radians().powi(2)]
    }
}

impl Sensor for Imu {
    type Sample = ImuSample;
    const FAMILY: &'static str = "imu";

    fn usual_rate_hz(prim: &PrimRef, _: Entity, _: &Surroundings) -> Result<Option<f64>, Diagnostic> {
        Ok(isaac::imu_rate_hz(prim)?.or(if_flagged::<Self>(prim, 60.0)?))
    }

    fn read(at: Adoption, add: &mut dyn FnMut(&str, &str)) -> Result<Self, Diagnostic> {
        COLUMNS.iter().for_each(|quantity| add(&at.prim.path, quantity));
        // Data sheets give white noise as a density.
        let noise = |prefix| {
            let mut noise = Noise::read(at.prim, prefix, at.rate_hz)?;
            noise.white *= at.rate_hz.sqrt();
            Ok::<_, Diagnostic>(noise)
        };
        Ok(Self {
            accelerometer: noise("perilune:imu:accelerometer")?,
            gyro: noise("perilune:imu:gyro")?,
            gravity: Gravity::new(&at.around.mission)?,
            velocity_mps: at.around.poses.site_pose(at.entity).now.velocity,
            totals: Totals::default(),
        })
    }

    fn measure(&self, at: &Moment, last: Option<&ImuSample>, around: &Surroundings) -> ImuSample {
        let (totals, before) = (self.totals, last.map_or(self.totals, |last| last.totals));
        let (into_prim, seconds) =
            (at.pose.rotation.conjugate(), (totals.seconds - before.seconds).max(1e-9));
        let site = around.mission.site.and_then(|site| Some((site.pose, at.sky.body(site.body)?)));
        let site_spin = site.map_or(DVec3::ZERO, |(site, body)| {
            (body.pose * site).rotation.conjugate() * body.angular_velocity
        });
        let mut lineage = std::iter::once(at.entity).chain(around.parents.iter_ancestors(at.entity));
        let mut field = self.gravity.at(at.pose.translation);
        // Away from the site a body moves in an inertial frame, so the site's turning shows in its velocity.
        if lineage.find_map(|link| around.mechanisms.is_at_site(link)) == Some(false) {
            let arm_m = at.pose.translation - self.gravity.centre_m.unwrap_or_default();
            field -= site_spin.cross(2.0 * self.velocity_mps + site_spin.cross(arm_m));
        }
        let force = match around.poses.is_flying(at.entity) {
            true => DVec3::ZERO,
            false => (totals.velocity_mps - before.velocity_mps) / seconds - into_prim * field,
        };
        let spin = (totals.angle_rad - before.angle_rad) / seconds + into_prim * site_spin;
        ImuSample {
            acceleration_mps2: self.accelerometer.apply_to_vector(force, at.count).into(),
            angular_velocity_dps: self.gyro.apply_to_vector(spin.map(f64::to_degrees), at.count).into(),
            totals,
        }
    }

    fn columns(sample: &ImuSample) -> Vec<f64> {
        [sample.acceleration_mps2, sample.angular_velocity_dps].concat()
    }
}

fn integrate(mut units: Query<(&SitePose, &mut Sampled<Imu>)>, step: Res<Step>) {
    for (pose, mut held) in units.iter_mut().filter(|_| step.ticks > 0) {
        let Imu { velocity_mps, totals, .. } = &mut held.sensor;
        let change_mps = pose.now.velocity - std::mem::replace(velocity_mps, pose.now.velocity);
        let turn = pose.before.rotation.conjugate() * pose.now.pose.rotation;
        totals.velocity_mps += pose.now.pose.rotation.conjugate() * change_mps;
        // glam's own conversion drops angles under 2e-8.
        let (axis, sine) = (turn.xyz() * turn.w.signum()).normalize_and_length();
        totals.angle_rad += axis * 2.0 * sine.atan2(turn.w.abs());
        totals.seconds += step.seconds();
    }
}

pub(crate) fn plugin(app: &mut App) {
    let is_needed =
        any_with_component::<Sampled<Imu>>.and_then(|run: Res<perilune_core::Run>| !run.has_ended());
    app.add_systems(Tick, integrate.after(TickSet::Poses).before(TickSet::Instruments).run_if(is_needed));
}
