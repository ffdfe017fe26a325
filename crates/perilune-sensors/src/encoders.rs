//! Joint encoders, and the odometry that a vehicle's wheels give.

use std::sync::Arc;

use bevy::prelude::*;
use glam::{DMat2, DVec2};
use perilune_core::PrimRef;
use perilune_frames::{Code, Diagnostic};
use perilune_physics::JointAxis;
use serde::Serialize;

use crate::{
    noise::Noise,
    sampling::{Adoption, Moment, Sensor, Stamped, Surroundings, find, if_flagged},
};

const RATE_HZ: f64 = 30.0;
const ODOMETRY_COLUMNS: [&str; 3] = ["odom_x_m", "odom_y_m", "odom_yaw_deg"];

/// The encoders of an assembly's joints. Every vehicle has them, and `perilune:encoders` gives them columns.
pub struct Encoders {
    /// Each free axis, with its joint's path.
    pub axes: Vec<(JointAxis, Arc<str>)>,
    /// The assembly's main body.
    pub body: Entity,
    noise: Noise,
}

/// One sample of an assembly's [`Encoders`].
pub struct EncoderSample {
    /// Each axis's position, velocity and effort, in SI units and radians. They are NaN once its joint has gone.
    pub joints: Vec<[f64; 3]>,
    /// For a vehicle.
    pub odometry: Option<Odometry>,
    units: Arc<[f64]>,
    world_s: f64,
}

/// Where a vehicle's wheels say that its main body has gone, on a plane. It drifts as they slip.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Odometry {
    /// How far ahead of its start, as it then faced.
    pub x_m: f64,
    /// How far to the left of that.
    pub y_m: f64,
    /// How far it has turned to the left, counting whole turns.
    pub yaw_deg: f64,
    /// Its speed ahead.
    pub speed_mps: f64,
    /// Its speed to the left, which it has in a turn if its origin is not the point that it turns about.
    pub sideways_mps: f64,
    /// Its turn rate to the left.
    pub turn_dps: f64,
}

impl Sensor for Encoders {
    type Sample = EncoderSample;
    const FAMILY: &'static str = "encoders";

    fn usual_rate_hz(
        prim: &PrimRef,
        entity: Entity,
        around: &Surroundings,
    ) -> Result<Option<f64>, Diagnostic> {
        let vehicle = around.assemblies.0.get(&entity).filter(|it| it.body == entity && it.forward.is_some());
        // A prim above a vehicle that has the flag has its encoders, in place of the main body.
        let stands_for_it = |above: Entity| {
            let is_flagged = around
                .prims
                .get(above)
                .is_ok_and(|it| matches!(if_flagged::<Self>(it, RATE_HZ), Ok(Some(_))));
            is_flagged && around.assemblies.0.get(&above).is_some_and(|it| it.body == entity)
        };
        let is_implied = vehicle.is_some() && !around.parents.iter_ancestors(entity).any(stands_for_it);
        Ok(if_flagged::<Self>(prim, RATE_HZ)?.or(is_implied.then_some(RATE_HZ)))
    }

    fn read(
        Adoption { entity, prim, rate_hz, around, .. }: Adoption,
        add: &mut dyn FnMut(&str, &str),
    ) -> Result<Self, Diagnostic> {
        let own = around.assemblies.0.get(&entity).map_or(entity, |assembly| assembly.body);
        let Some(&body) = around.mechanisms.bodies(own).first() else {
            let problem = "perilune:encoders is on no dynamic body; move it to one, or to a prim that holds one vehicle";
            return Err(prim.diagnostic(Code::WrongKind, problem));
        };
        let named = |axis: JointAxis| Some((axis, around.prims.get(axis.joint).ok()?.path.clone()));
        let axes: Vec<_> = around.mechanisms.axes(body).into_iter().filter_map(named).collect();
        if if_flagged::<Self>(prim, rate_hz)?.is_some() {
            for (axis, path) in &axes {
                let own = axis.name.map(|name| format!("{name}_")).unwrap_or_default();
                add(path, &format!("{own}encoder_{}", if axis.is_angular { "deg" } else { "m" }));
            }
            if around.assemblies.0.get(&body).is_some_and(|it| it.forward.is_some()) {
                ODOMETRY_COLUMNS.iter().for_each(|quantity| add(&prim.path, quantity));
            }
        }
        Ok(Self { axes, body, noise: Noise::read(prim, "perilune:encoders:", rate_hz)? })
    }

    fn measure(&self, at: &Moment, last: Option<&EncoderSample>, around: &Surroundings) -> EncoderSample {
        let read = |((axis, _), place): (&(JointAxis, _), u64)| {
            let [position, velocity, effort] = around.mechanisms.read(*axis).unwrap_or([f64::NAN; 3]);
            let counted = || self.noise.apply(position.to_degrees(), place, at.count).to_radians();
            [if axis.is_angular { counted() } else { position }, velocity, effort]
        };
        let joints: Vec<_> = self.axes.iter().zip(0..).map(read).collect();
        let unit = |(axis, _): &(JointAxis, _)| if axis.is_angular { 1f64.to_degrees() } else { 1.0 };
        let units = last.map_or_else(|| self.axes.iter().map(unit).collect(), |last| last.units.clone());
        EncoderSample { odometry: self.reckon(at, &joints, last, around), joints, units, world_s: at.world_s }
    }

    fn columns(sample: &EncoderSample) -> Vec<f64> {
        let positions =
            sample.joints.iter().zip(&*sample.units).map(|([position, ..], unit)| position * unit);
        positions.chain(sample.odometry.iter().flat_map(|it| [it.x_m, it.y_m, it.yaw_deg])).collect()
    }
}

impl Encoders {
    /// Dead reckoning: the advance and the turn that best explain how far each wheel has rolled, by least squares.
    fn reckon(
        &self,
        at: &Moment,
        joints: &[[f64; 3]],
        last: Option<&EncoderSample>,
        around: &Surroundings,
    ) -> Option<Odometry> {
        let assembly = around.assemblies.0.get(&self.body)?;
        let (forward, up) = (assembly.forward?, assembly.up);
        let Some((last, Some(before))) = last.map(|last| (last, last.odometry)) else {
            return Some(Odometry::default());
        };
        let axes: Vec<_> = self.axes.iter().map(|(axis, _)| *axis).collect();
        let (wheels, middle_m) = around.mechanisms.wheels(self.body, &axes)?;
        let (mut normal, mut sums) = (DMat2::IDENTITY * 1e-12, DVec2::ZERO);
        for wheel in wheels {
            let place = axes.iter().position(|axis| *axis == wheel.axle)?;
            let (heading, radius_m) = wheel.roll_m.normalize_and_length();
            let row = DVec2::new(heading.dot(forward), heading.dot(up.cross(wheel.hub_m - middle_m)));
            normal += DMat2::from_cols(row * row.x, row * row.y);
            sums += row * radius_m * (joints[place][0] - last.joints[place][0]);
        }
        let [advance_m, turn_rad] =
            Some(normal.inverse() * sums).filter(|it| it.is_finite()).unwrap_or_default().to_array();
        let moved = forward * advance_m - up.cross(middle_m) * turn_rad;
        let moved = DVec2::new(moved.dot(forward), moved.dot(up.cross(forward)));
        let step_m = DVec2::from_angle(before.yaw_deg.to_radians() + turn_rad / 2.0).rotate(moved);
        let seconds = at.world_s - last.world_s;
        Some(Odometry {
            x_m: before.x_m + step_m.x,
            y_m: before.y_m + step_m.y,
            yaw_deg: before.yaw_deg + turn_rad.to_degrees(),
            speed_mps: moved.x / seconds,
            sideways_mps: moved.y / seconds,
            turn_dps: turn_rad.to_degrees() / seconds,
        })
    }
}

#[derive(Serialize)]
pub(crate) struct JointReadings {
    joints: Vec<JointReading>,
}

#[derive(Serialize)]
struct JointReading {
    path: String,
    axis: Option<&'static str>,
    position: f64,
    velocity: f64,
    effort: f64,
}

pub(crate) fn query_joints(
    world: &mut World,
    (path,): (String,),
) -> Result<Stamped<JointReadings>, Diagnostic> {
    let (_, held) = find::<Encoders>(world, &path)?;
    let readings = held.sensor.axes.iter().zip(&held.sample.joints).zip(&*held.sample.units);
    let joints = readings.map(|(((axis, path), &[position, velocity, effort]), unit)| JointReading {
        path: path.to_string(),
        axis: axis.name,
        position: position * unit,
        velocity: velocity * unit,
        effort,
    });
    Ok(Stamped { world_s: held.world_s, sample: JointReadings { joints: joints.collect() } })
}

pub(crate) fn query_odometry(world: &mut World, (path,): (String,)) -> Result<Stamped<Odometry>, Diagnostic> {
    let (_, held) = find::<Encoders>(world, &path)?;
    let no_wheels =
        || Diagnostic::new(Code::WrongKind, format!("{path} is no vehicle; `perilune inspect` says why"));
    Ok(Stamped { world_s: held.world_s, sample: held.sample.odometry.ok_or_else(no_wheels)? })
}
