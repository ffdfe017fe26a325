//! The messages of IMUs, lidars, altimeters, attitude sensors and batteries.

use std::f64::consts::FRAC_PI_2;

use bevy::prelude::*;
use glam::{DQuat, DVec3};
use perilune_core::{Clock, refresh_signals};
use perilune_sim::{
    power::Battery,
    sensors::{self, Altimeter, Lidar, Sampled, Sensor, StarTracker, SunSensor},
};

use super::{Sent, images};
use crate::{
    layout::{BODY_AXES, Device, Placed},
    messages::{
        BatteryState, Header, Imu, LaserScan, PointCloud2, PointField, QuaternionStamped, Range,
        Vector3Stamped,
    },
    ports::Ports,
};

const BATTERY_TICKS: u64 = 60;

/// A `Range` looks along its frame's x, and an altimeter along its prim's down.
fn beam(frame: &Placed) -> Placed {
    frame.turned("beam", BODY_AXES * DQuat::from_rotation_y(FRAC_PI_2))
}

/// A scan's azimuths count about its frame's z, and one of Isaac Sim's lidars may spin about another axis.
fn spin(frame: &Placed, lidar: &Lidar) -> Option<Placed> {
    (lidar.pattern.axes != DQuat::IDENTITY).then(|| frame.turned("scan", lidar.pattern.axes * BODY_AXES))
}

/// The frames that a device's messages use besides its own.
pub(crate) fn extra_frames(world: &World, frame: &Placed) -> Vec<Placed> {
    let beam = world.get::<Sampled<Altimeter>>(frame.prim).map(|_| beam(frame));
    let spin = world.get::<Sampled<Lidar>>(frame.prim).and_then(|held| spin(frame, &held.sensor));
    [beam, spin, images::optical(world, frame)].into_iter().flatten().collect()
}

/// A prim's sensor of one kind, if it has a sample that has not been sent.
pub(super) fn fresh<'a, S: Sensor>(
    world: &'a World,
    prim: Entity,
    sent: &mut Sent,
) -> Option<&'a Sampled<S>> {
    world.get::<Sampled<S>>(prim).filter(|held| sent.is_new(prim, S::FAMILY, held.count))
}

pub(super) fn send(world: &mut World, Device { topic, frame }: &Device, sent: &mut Sent, ports: &mut Ports) {
    let own = |vector: [f64; 3]| BODY_AXES.conjugate() * DVec3::from(vector);
    if let Some(held) = fresh::<sensors::Imu>(world, frame.prim, sent) {
        let [force, spin] = held.sensor.variances().map(|it| [it, 0.0, 0.0, 0.0, it, 0.0, 0.0, 0.0, it]);
        let message = Imu {
            header: Header::new(held.world_s, &frame.name),
            orientation: DQuat::IDENTITY.into(),
            // REP 145's mark of a unit that gives no orientation.
            orientation_covariance: [-1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            angular_velocity: own(held.sample.angular_velocity_dps.map(f64::to_radians)).into(),
            angular_velocity_covariance: spin,
            linear_acceleration: own(held.sample.acceleration_mps2).into(),
            linear_acceleration_covariance: force,
        };
        ports.send(&format!("{topic}/data"), message);
    }
    if let Some(held) = fresh::<Lidar>(world, frame.prim, sent) {
        send_scan(world, held, topic, &spin(frame, &held.sensor).unwrap_or_else(|| frame.clone()), ports);
    }
    if let Some(held) = fresh::<Altimeter>(world, frame.prim, sent) {
        let ([min_range, max_range], header) =
            (held.sensor.0.span_m.map(|it| it as f32), Header::new(held.world_s, &beam(frame).name));
        let range = held.sample.range_m.map_or(f32::INFINITY, |it| it as f32);
        const INFRARED: u8 = 1;
        ports.send(
            &format!("{topic}/range"),
            Range { header, radiation_type: INFRARED, min_range, max_range, range, ..default() },
        );
    }
    if let Some((world_s, toward)) =
        fresh::<SunSensor>(world, frame.prim, sent).and_then(|it| Some((it.world_s, it.sample.direction?)))
    {
        ports.send(
            &format!("{topic}/direction"),
            Vector3Stamped { header: Header::new(world_s, &frame.name), vector: own(toward).into() },
        );
    }
    if let Some((world_s, turn)) =
        fresh::<StarTracker>(world, frame.prim, sent).and_then(|it| Some((it.world_s, it.sample.rotation?)))
    {
        let quaternion = (DQuat::from_array(turn) * BODY_AXES).into();
        ports.send(
            &format!("{topic}/attitude"),
            QuaternionStamped { header: Header::new(world_s, "J2000"), quaternion },
        );
    }
    let time = world.resource::<Clock>().world;
    if world.get::<Battery>(frame.prim).is_some()
        && sent.is_new(frame.prim, "battery", time.ticks() / BATTERY_TICKS)
    {
        refresh_signals(world);
        if let Some(battery) = world.get::<Battery>(frame.prim) {
            ports.send(&format!("{topic}/state"), battery_state(Header::new(time.seconds(), ""), battery));
        }
    }
}

fn send_scan(world: &World, held: &Sampled<Lidar>, topic: &str, frame: &Placed, ports: &mut Ports) {
    const FLOAT32: u8 = 7;
    const UINT16: u8 = 4;
    const POINT_BYTES: u32 = 16;
    let (header, Lidar { pattern, ranging, .. }) = (Header::new(held.world_s, &frame.name), &held.sensor);
    let (points, scan) = (format!("{topic}/points"), format!("{topic}/scan"));
    if ports.wants::<PointCloud2>(&points) {
        let point = |(channel, point_m): (usize, DVec3)| {
            let [x, y, z] = (frame.axes.conjugate() * point_m).as_vec3().to_array().map(f32::to_le_bytes);
            [x, y, z, u32::from(channel as u16).to_le_bytes()]
        };
        let data: Vec<u8> = held.points_m(world).flat_map(point).flatten().collect();
        let fields = [("x", 0, FLOAT32), ("y", 4, FLOAT32), ("z", 8, FLOAT32), ("ring", 12, UINT16)];
        let fields = fields
            .map(|(name, offset, datatype)| PointField { name: name.into(), offset, datatype, count: 1 })
            .into();
        let (row_step, header) = (data.len() as u32, header.clone());
        let (width, point_step) = (row_step / POINT_BYTES, POINT_BYTES);
        let cloud = PointCloud2 {
            header,
            height: 1,
            width,
            fields,
            is_bigendian: false,
            point_step,
            row_step,
            data,
            is_dense: true,
        };
        ports.send_large(&points, row_step as usize, cloud);
    }
    if pattern.directions.len() == pattern.samples && ports.wants::<LaserScan>(&scan) {
        let ([angle_min, angle_increment], [range_min, range_max]) =
            (pattern.azimuths_rad.map(|it| it as f32), ranging.span_m.map(|it| it as f32));
        let ranges = held
            .ranges_m(world)
            .iter()
            .map(|it| if it.is_nan() { f32::INFINITY } else { *it as f32 })
            .collect();
        let (angle_max, scan_time) =
            (angle_min + angle_increment * (pattern.samples - 1) as f32, held.rate_hz.recip() as f32);
        ports.send(
            &scan,
            LaserScan {
                header,
                angle_min,
                angle_max,
                angle_increment,
                scan_time,
                range_min,
                range_max,
                ranges,
                ..default()
            },
        );
    }
}

/// A battery here has energy but no voltage, so what ROS counts in volts and amperes is unmeasured.
fn battery_state(header: Header, battery: &Battery) -> BatteryState {
    const CHARGING: u8 = 1;
    const DISCHARGING: u8 = 2;
    const NOT_CHARGING: u8 = 3;
    const FULL: u8 = 4;
    let power_supply_status = match battery.net_w() {
        net_w if net_w < 0.0 => DISCHARGING,
        _ if battery.charge() >= 1.0 => FULL,
        net_w if net_w > 0.0 => CHARGING,
        _ => NOT_CHARGING,
    };
    let [voltage, temperature, current, charge, capacity, design_capacity] = [f32::NAN; 6];
    let percentage = battery.charge() as f32;
    BatteryState {
        header,
        voltage,
        temperature,
        current,
        charge,
        capacity,
        design_capacity,
        percentage,
        power_supply_status,
        present: true,
        ..default()
    }
}
