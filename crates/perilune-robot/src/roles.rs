//! Tells what each joint is for, from its axis, the wheels beneath it and its transmission.

use glam::DVec3;

use crate::{
    Notes,
    bodies::Assembly,
    model::{Kind, Mimic},
    wheels::{LEVEL, Stance, Wheel},
};

/// An axis is upright if its upward part is more than this.
const UPRIGHT: f64 = 0.8;
/// A wheel whose axle trails its swivel by more than this share of its radius is a caster.
const CASTER_TRAIL: f64 = 0.2;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    DrivenWheel,
    IdleWheel,
    Steering,
    /// It moves freely, as a rocker, a bogie or a caster does.
    Passive,
    Spring,
    /// A drive holds it where it starts, until it is told otherwise.
    Servo,
}

/// Each joint's role, or none for one that does not move along an axis. A rocker gains its differential.
pub fn assign(assembly: &mut Assembly, stance: &Stance, notes: &mut Notes) -> Vec<Option<Role>> {
    let count = assembly.robot.joints.len();
    let (mut carried, mut in_loop) = (vec![Vec::<Wheel>::new(); count], vec![false; count]);
    for wheel in &stance.wheels {
        assembly.joints_above(wheel.body).skip(1).for_each(|joint| carried[joint].push(*wheel));
    }
    for closing in (0..count).filter(|joint| assembly.robot.joints[*joint].closes_loop) {
        let [first, second] =
            assembly.ends(closing).map(|body| assembly.joints_above(body).collect::<Vec<_>>());
        let on_one_side =
            first.iter().chain(&second).filter(|it| !(first.contains(it) && second.contains(it)));
        on_one_side.chain([&closing]).for_each(|joint| in_loop[*joint] = true);
    }
    let joints = &assembly.robot.joints;
    let is_caster = |place: usize| match (&joints[place], &carried[place][..]) {
        (joint, [wheel]) if joint.axis.dot(stance.up).abs() > UPRIGHT && joint.interface.is_none() => {
            (wheel.hub_m - joint.origin_m).dot(wheel.axis.cross(stance.up)).abs()
                > CASTER_TRAIL * wheel.radius_m
        }
        _ => false,
    };
    let names_its_motors = stance.wheels.iter().any(|wheel| joints[wheel.joint].interface.is_some());
    let role = |place: usize| {
        let (joint, wheels) = (&joints[place], &carried[place]);
        let (is_hinge, is_powered) = (joint.kind == Kind::Hinge, joint.interface.is_some());
        let uprightness = joint.axis.dot(stance.up).abs();
        // A beam balances on its pivot only if it has wheels on both sides.
        let side = |wheel: &Wheel| (wheel.hub_m - joint.origin_m).dot(joint.axis.cross(stance.up));
        let is_beam = wheels.iter().any(|it| side(it) > 0.0) && wheels.iter().any(|it| side(it) < 0.0);
        Some(match stance.wheels.iter().find(|wheel| wheel.joint == place) {
            _ if !is_hinge && joint.kind != Kind::Slide => return None,
            Some(wheel) if assembly.joints_above(wheel.body).any(is_caster) => Role::IdleWheel,
            Some(_) if is_powered || joint.mimic.is_some() || !names_its_motors => Role::DrivenWheel,
            Some(_) => Role::IdleWheel,
            None if is_caster(place) => Role::Passive,
            None if is_hinge
                && uprightness > UPRIGHT
                && wheels.len() == 1
                && (is_powered || !in_loop[place]) =>
            {
                Role::Steering
            }
            None if joint.mimic.is_some() => Role::Passive,
            None if is_powered => Role::Servo,
            None if joint.spring.is_some() => Role::Spring,
            None if in_loop[place] || (is_hinge && uprightness < LEVEL && is_beam) => Role::Passive,
            None if joint.effort.is_none() && stance.wheels.is_empty() => Role::Passive,
            None => Role::Servo,
        })
    };
    let roles: Vec<_> = (0..count).map(role).collect();
    let words = [
        (Role::DrivenWheel, "driven wheels"),
        (Role::IdleWheel, "wheels that roll freely"),
        (Role::Steering, "steering"),
        (Role::Passive, "joints with no drive"),
        (Role::Spring, "springs"),
        (Role::Servo, "joints that a drive holds still"),
    ];
    for (role, what) in words {
        notes.infer(
            what,
            joints.iter().zip(&roles).filter(|(_, it)| **it == Some(role)).map(|(it, _)| &*it.name),
        );
    }
    let is_loose = |place: &usize| {
        let leads = |other: &crate::model::Joint| {
            other.mimic.as_ref().is_some_and(|it| it.leader == joints[*place].name)
        };
        roles[*place] == Some(Role::Passive)
            && !in_loop[*place]
            && joints[*place].mimic.is_none()
            && !joints.iter().any(leads)
    };
    let rockers: Vec<_> = (0..count)
        .filter(is_loose)
        .filter(|it| assembly.ends(*it)[0] == 0 && carried[*it].len() > 1)
        .collect();
    if let [left, right] = rockers[..]
        && carried[left].len() + carried[right].len() == stance.wheels.len()
    {
        close_differential(assembly, [left, right], stance.up.cross(stance.forward), notes);
    }
    free_wheels(assembly, &roles, notes);
    roles
}

/// Couples two rockers that bear the whole body, which would otherwise swing on them.
fn close_differential(
    assembly: &mut Assembly,
    [first, second]: [usize; 2],
    across: DVec3,
    notes: &mut Notes,
) {
    let joints = &mut assembly.robot.joints;
    let [a, b] = [first, second].map(|place| joints[place].axis.dot(across));
    if a.abs().min(b.abs()) > UPRIGHT {
        joints[second].mimic =
            Some(Mimic { leader: joints[first].name.clone(), multiplier: -(a * b).signum(), offset: 0.0 });
        notes.infer("rockers joined by a differential", [&*joints[first].name, &*joints[second].name]);
    }
}

/// Takes from wheels and steering what would keep `Drive` from setting each by itself.
fn free_wheels(assembly: &mut Assembly, roles: &[Option<Role>], notes: &mut Notes) {
    let (mut limited, mut coupled) = (Vec::new(), Vec::new());
    for (joint, role) in assembly.robot.joints.iter_mut().zip(roles) {
        if matches!(role, Some(Role::DrivenWheel | Role::IdleWheel)) && joint.limit.take().is_some() {
            limited.push(joint.name.clone());
        }
        // Exporters write limits of 0 and 0 for a joint that nobody gave any.
        if *role == Some(Role::Steering) && joint.limit.take_if(|limit| *limit == [0.0; 2]).is_some() {
            limited.push(joint.name.clone());
        }
        if matches!(role, Some(Role::DrivenWheel | Role::Steering)) && joint.mimic.take().is_some() {
            coupled.push(joint.name.clone());
        }
    }
    notes.infer("wheels and steering freed of their limits", limited.iter().map(String::as_str));
    notes.infer(
        "wheels and steering that mimic others, driven by themselves",
        coupled.iter().map(String::as_str),
    );
}
