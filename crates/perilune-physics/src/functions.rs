//! The functions through which scripts read physics.

use bevy::prelude::*;
use glam::{DQuat, DVec3};
use perilune_core::{Frames, Mission, PrimIndex, PrimRef, SitePose};
use perilune_frames::{AzEl, Code, Diagnostic, FrameId, Motion, Pose};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    bridge,
    hit::Hit,
    journey::Journey,
    query::{CastShape, GridSpatialQuery},
    removal::forget_lost,
    state::Physics,
    target::with_target,
};

fn name_of(world: &World, prim: Option<Entity>) -> &str {
    prim.map_or("ground", |prim| world.get::<PrimRef>(prim).map_or("", |prim| &prim.path))
}

pub(super) fn body(world: &mut World, (path,): (String,)) -> Result<Value, Diagnostic> {
    with_target(world, &path, |target| {
        let (dynamics, frames) = (&*target.dynamics, target.world.resource::<Frames>());
        let body = &dynamics.bodies[target.body()?];
        let parts = || dynamics.groups[body.group].bodies.iter().map(|place| &dynamics.bodies[*place]);
        let touches: Vec<_> = parts()
            .filter(|part| part.frame == dynamics.spaces.active)
            .flat_map(|part| dynamics.engine.touches(part.id))
            .collect();
        let touching: std::collections::BTreeSet<_> =
            touches.iter().map(|(prim, _)| name_of(target.world, *prim)).collect();
        let (Motion { pose, velocity, .. }, inertia) =
            (dynamics.site_motion(frames, body), body.mass.inertia_kg_m2);
        Ok(json!({
            "path": &*body.path,
            "mass_kg": body.mass.mass_kg,
            "total_mass_kg": parts().map(|part| part.mass.mass_kg).sum::<f64>(),
            "propellant_kg": parts().map(|part| part.mass.mass_kg - part.dry_mass.mass_kg).sum::<f64>(),
            "centre_of_mass_m": body.mass.centre_m.to_array(),
            "inertia_kg_m2": [inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z],
            "speed_mps": velocity.length(),
            "tilt_deg": dynamics.tilt_deg(body, pose),
            "gravity_mps2": dynamics.spaces.gravity.at(pose.translation).to_array(),
            "frame": dynamics.spaces.name(body.frame),
            "frame_position_m": body.motion.pose.translation.to_array(),
            "frame_velocity_mps": body.motion.velocity.to_array(),
            "touching": touching,
            "contact_force_n": touches.iter().map(|(_, force_n)| *force_n).sum::<DVec3>().to_array(),
            "resting": dynamics.rest.is_resting(),
        }))
    })
}

pub(super) fn vehicle(world: &mut World, (path,): (String,)) -> Result<Value, Diagnostic> {
    with_target(world, &path, |target| {
        let (dynamics, (index, place)) = (&*target.dynamics, target.vehicle()?);
        let (vehicle, chassis, mission) =
            (&dynamics.vehicles[index], &dynamics.bodies[place], target.world.resource::<Mission>());
        let (pose, [speed_mps, turn_rad_s]) =
            (dynamics.site_motion(target.world.resource(), chassis).pose, vehicle.rates(chassis.motion));
        // Near a pole, north at the vehicle is not the site's north.
        let here = mission.site.zip(mission.geodetic(pose.translation));
        let to_local = here
            .map_or(DQuat::IDENTITY, |(site, here)| here.place.local_axes().conjugate() * site.pose.rotation);
        let unmoved = Journey::default();
        let journey = target.world.get::<Journey>(chassis.prim).unwrap_or(&unmoved);
        let wheel_states = dynamics.read_wheels(&vehicle.layout, journey).map(|(body, reading)| {
            let mut state = json!(reading);
            state["path"] = json!(&*body.path);
            state
        });
        let axles = vehicle
            .layout
            .wheels
            .iter()
            .filter_map(|wheel| dynamics.engine.joints().get(wheel.axle.joint)?.hinge());
        Ok(json!({
            "path": &*chassis.path,
            "wheels": vehicle.layout.wheels.len(),
            "speed_mps": speed_mps,
            "turn_dps": turn_rad_s.to_degrees(),
            "heading_deg": AzEl::from_local(to_local * pose.rotation * vehicle.layout.forward).azimuth_deg,
            "odometer_m": vehicle.odometer_m,
            "encoder_m": journey.encoder_m(),
            "slip": journey.slip,
            "stuck": journey.is_stuck(),
            "powered": axles.into_iter().any(|axle| !axle.supply.is_cut),
            "wheel_states": wheel_states.collect::<Vec<_>>(),
            "waypoints_left": vehicle.route.as_ref().map_or(0, |route| route.points_m.len()),
            "waypoint_distance_m": vehicle.to_waypoint(pose, dynamics.spaces.gravity.up(pose.translation)).map_or(0.0, DVec3::length),
        }))
    })
}

#[derive(Deserialize)]
pub(super) struct JointArguments(String, #[serde(default)] Option<String>);

pub(super) fn joint(
    world: &mut World,
    JointArguments(path, axis): JointArguments,
) -> Result<Value, Diagnostic> {
    with_target(world, &path, |target| {
        let is_joint =
            target.world.get::<PrimRef>(target.prim).is_some_and(|prim| prim.type_name.ends_with("Joint"));
        let Some(joint) = target.dynamics.engine.joints().get(target.prim) else {
            return if is_joint {
                Ok(json!({ "intact": false }))
            } else {
                Err(target.error("is not a joint"))
            };
        };
        let [force_n, torque_nm] = joint.load();
        let mut reading = json!({ "intact": true, "force_n": force_n, "torque_nm": torque_nm });
        if let Some(freedom) = target.freedom(axis.as_deref())?.map(|place| &joint.freedoms[place]) {
            let [position, velocity, effort] = target.dynamics.read_freedom(joint, freedom);
            (reading["position"], reading["velocity"], reading["effort"]) =
                (json!(position), json!(velocity), json!(effort));
        }
        Ok(reading)
    })
}

/// A part of a vector. JSON turns a number that is not finite into null.
type Loose = [Option<f64>; 3];

#[derive(Deserialize)]
pub(super) struct RayArguments(Loose, Loose, Option<f64>, #[serde(default)] Option<String>);

#[derive(Deserialize)]
pub(super) struct ShapeArguments(CastShape, Loose, Loose, Option<f64>, #[serde(default)] Option<String>);

pub(super) fn raycast(
    world: &mut World,
    RayArguments(origin, direction, max_m, frame): RayArguments,
) -> Result<Value, Diagnostic> {
    cast(world, None, [origin, direction], max_m, frame)
}

pub(super) fn shapecast(
    world: &mut World,
    ShapeArguments(shape, origin, direction, max_m, frame): ShapeArguments,
) -> Result<Value, Diagnostic> {
    cast(world, Some(shape), [origin, direction], max_m, frame)
}

type CastRequest = (FrameId, Option<CastShape>, Pose, DVec3, f64);

fn cast(
    world: &mut World,
    shape: Option<CastShape>,
    ray: [Loose; 2],
    max_m: Option<f64>,
    frame: Option<String>,
) -> Result<Value, Diagnostic> {
    forget_lost(world);
    let _ = world.run_system_cached(bridge::follow);
    let (frame, base) = find_frame(world, frame.as_deref().unwrap_or("site"))?;
    let [origin, direction] = ray.map(|vector| DVec3::from(vector.map(|part| part.unwrap_or(f64::NAN))));
    let request = (
        frame,
        shape,
        base * Pose::from_translation(origin),
        base.rotation * direction,
        max_m.unwrap_or(f64::INFINITY),
    );
    let run =
        |In((frame, shape, start, direction, max_m)): In<CastRequest>, query: GridSpatialQuery| match shape {
            Some(shape) => query.cast_shape(frame, shape, start, direction, max_m),
            None => query.cast_ray(frame, start.translation, direction, max_m),
        };
    let hit: Option<Hit> =
        world.run_system_cached_with(run, request).map_err(|error| Diagnostic::new(Code::Other, error))?;
    Ok(hit.map_or(Value::Null, |hit| {
        json!({
            "prim": name_of(world, hit.prim),
            "distance_m": hit.distance_m,
            "point_m": base.inverse_transform_point(hit.point_m).to_array(),
            "normal": (base.rotation.conjugate() * hit.normal).to_array(),
        })
    }))
}

/// A frame of the tree, and the pose in it of the axes that `name` stands for.
fn find_frame(world: &World, name: &str) -> Result<(FrameId, Pose), Diagnostic> {
    let (frames, body) = (world.resource::<Frames>(), world.resource::<Mission>().site.map(|site| site.body));
    match (name, body) {
        ("site", _) => Ok((frames.site, Pose::IDENTITY)),
        ("fixed", Some(body)) => Ok((frames.fixed(body)?, Pose::IDENTITY)),
        ("inertial", Some(body)) => Ok((frames.inertial(body)?, Pose::IDENTITY)),
        _ if name.starts_with('/') => {
            let prim = world.resource::<PrimIndex>().require(name)?;
            Ok((frames.site, world.get::<SitePose>(prim).map_or(Pose::IDENTITY, |pose| pose.now.pose)))
        }
        _ => Err(Diagnostic::new(
            Code::UnknownName,
            format!("`{name}` is not a frame; use a prim's path, site, or at a site fixed or inertial"),
        )),
    }
}

pub(super) fn physics_frame(world: &mut World, (): ()) -> Result<String, Diagnostic> {
    Ok(world
        .resource::<Physics>()
        .0
        .as_ref()
        .map_or("site", |dynamics| dynamics.spaces.name(dynamics.spaces.active))
        .to_owned())
}
