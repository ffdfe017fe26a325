//! `cmd_vel` and joint commands, which become the same commands that scripts send.

use std::collections::BTreeMap;

use bevy::prelude::*;
use perilune_core::{Clock, TypedCommand, Warnings};
use perilune_frames::{Code, Diagnostic};
use perilune_sim::physics::{Drive, SetJointTarget};

use crate::{
    layout::{Joint, Survey, Vehicle},
    live::Live,
    messages::{JointState, Twist, TwistStamped},
};

/// A speed holds for this much world time after its command, as in ROS's `diff_drive_controller`.
const TIMEOUT_S: f64 = 0.5;

/// When each commanded speed lapses, by its vehicle's name and, for a joint, its place among the vehicle's.
#[derive(Resource, Default)]
pub(crate) struct Deadlines(BTreeMap<(String, Option<usize>), f64>);

fn drive(world: &mut World, vehicle: &Vehicle, twist: &Twist) -> Result<(), Diagnostic> {
    Drive {
        path: vehicle.path.to_string(),
        speed_mps: twist.linear.x,
        turn_dps: twist.angular.z.to_degrees(),
    }
    .execute(world)
}

fn aim(
    world: &mut World,
    joint: &Joint,
    position: Option<f64>,
    velocity: Option<f64>,
) -> Result<(), Diagnostic> {
    let convert = |value: f64| if joint.axis.is_angular { value.to_degrees() } else { value };
    let (position, velocity, axis) =
        (position.map(convert), velocity.map(convert), joint.axis.name.map(str::to_owned));
    SetJointTarget { path: joint.path.to_string(), position, velocity, axis }.execute(world)
}

pub(crate) fn obey(world: &mut World, survey: &Survey, live: &mut Live) {
    for vehicle in
        survey.vehicles.iter().filter(|vehicle| world.get_entity(vehicle.body).is_ok()).collect::<Vec<_>>()
    {
        if let Err(problem) = obey_one(world, vehicle, live) {
            // A refusal quotes its number, so a stream of them would each be new.
            let said = format!("a ROS command to /{} was ignored", vehicle.name);
            let mut warnings = world.resource_mut::<Warnings>();
            if warnings.all().iter().filter(|line| line.starts_with(&said)).count() < 5 {
                warnings.add(Diagnostic::new(Code::Ignored, format!("{said}: {problem}")));
            }
        }
    }
}

fn obey_one(world: &mut World, vehicle: &Vehicle, live: &mut Live) -> Result<(), Diagnostic> {
    let (now_s, name) = (world.resource::<Clock>().world.seconds(), &vehicle.name);
    let renew = |world: &mut World, joint| {
        world.resource_mut::<Deadlines>().0.insert((name.clone(), joint), now_s + TIMEOUT_S)
    };
    let mut deadlines = world.resource_mut::<Deadlines>();
    let lapsed: Vec<_> =
        deadlines.0.extract_if(.., |(owner, _), at_s| owner == name && *at_s <= now_s).collect();
    for ((_, joint), _) in lapsed {
        match joint.and_then(|place| vehicle.joints.get(place)) {
            Some(joint) => aim(world, joint, None, Some(0.0))?,
            None => drive(world, vehicle, &Twist::default())?,
        }
    }
    if vehicle.has_wheels {
        let stamped =
            live.take::<TwistStamped>(&format!("/{name}/cmd_vel_stamped"))?.pop().map(|it| it.twist);
        if let Some(twist) = live.take::<Twist>(&format!("/{name}/cmd_vel"))?.pop().or(stamped) {
            drive(world, vehicle, &twist)?;
            renew(world, None);
        }
    }
    if vehicle.joints.is_empty() {
        return Ok(());
    }
    for command in live.take::<JointState>(&format!("/{name}/joint_commands"))? {
        if command.effort.iter().any(|effort| effort.abs() > 0.0) {
            return Err(Diagnostic::new(Code::Unsupported, "it gives efforts; give positions or velocities"));
        }
        for (index, wanted) in command.name.iter().enumerate() {
            let unknown = || {
                Diagnostic::new(
                    Code::UnknownName,
                    format!("it has no joint {wanted:?}; joint_states names them"),
                )
            };
            let place = vehicle.joints.iter().position(|joint| joint.name == *wanted).ok_or_else(unknown)?;
            let [position, velocity] = [&command.position, &command.velocity]
                .map(|all| all.get(index).copied().filter(|it| !it.is_nan()));
            aim(world, &vehicle.joints[place], position, velocity)?;
            velocity.and_then(|_| renew(world, Some(place)));
        }
    }
    Ok(())
}
