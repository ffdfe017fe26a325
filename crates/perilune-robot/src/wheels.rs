//! Finds a robot's wheels by their shape and place, and from them which way is up and forward.

use glam::{DMat3, DQuat, DVec3};
use perilune_frames::{Code, Diagnostic, Pose};

use crate::{
    Notes,
    bodies::{Assembly, WORLD},
    model::{Kind, Look, Shape, Solid},
};

/// An axis is level if its upward part is less than this.
pub const LEVEL: f64 = 0.5;
/// A wheel's reach from its axis varies by less than this share, all the way round.
const ROUNDNESS: f64 = 0.12;

/// A body that is round about the hinge that it hangs from.
#[derive(Clone, Copy)]
pub struct Wheel {
    pub body: usize,
    pub joint: usize,
    /// In the root link's frame.
    pub hub_m: DVec3,
    pub axis: DVec3,
    pub radius_m: f64,
    width_m: f64,
}

/// How a robot stands. Directions are in the root link's frame.
pub struct Stance {
    /// There are none, or at least two.
    pub wheels: Vec<Wheel>,
    pub up: DVec3,
    pub forward: DVec3,
    /// The root link's pose when the robot stands upright on the origin and faces x.
    pub root: Pose,
    /// Whether it stays fixed to the world, as an arm does.
    pub is_anchored: bool,
}

pub fn find(assembly: &mut Assembly, notes: &mut Notes) -> Result<Stance, Diagnostic> {
    let outlines: Vec<_> = (0..assembly.bodies.len()).map(|body| assembly.outline(body, false)).collect();
    if outlines.iter().all(Vec::is_empty) {
        let problem = "no link has a collider, so the robot would fall through the ground; give its links <collision> elements";
        return Err(Diagnostic::new(Code::Missing, problem));
    }
    let round: Vec<_> =
        outlines.iter().enumerate().filter_map(|(body, it)| as_wheel(assembly, body, it)).collect();
    let lowest_m =
        |up: DVec3| outlines.iter().flatten().map(|point| point.dot(up)).fold(f64::INFINITY, f64::min);
    let rolling = |up: DVec3| {
        let lowest_m = lowest_m(up);
        let rolls =
            |it: &&Wheel| it.axis.dot(up).abs() < LEVEL && it.hub_m.dot(up) < lowest_m + 1.9 * it.radius_m;
        (up, round.iter().filter(rolls).copied().collect::<Vec<_>>())
    };
    // Of equals the last wins, so z is up unless another way puts more wheels on the ground.
    let ways = [DVec3::NEG_X, DVec3::X, DVec3::NEG_Y, DVec3::Y, DVec3::NEG_Z, DVec3::Z].map(rolling);
    let score = |(up, wheels): &(DVec3, Vec<Wheel>)| {
        wheels.len() * usize::from(wheels.len() > if *up == DVec3::Z { 1 } else { 2 })
    };
    let has_world = assembly.robot.links[0].name == WORLD
        && assembly.robot.joints.iter().all(|it| it.kind != Kind::Floating);
    let Some((up, wheels)) = ways.into_iter().filter(|way| score(way) > 0).max_by_key(score) else {
        let held = if has_world { "stays fixed to the world" } else { "is free" };
        notes.inferred.push(format!(
            "it is no vehicle, having no two round links on level axles at its foot, and {held}"
        ));
        return Ok(Stance {
            wheels: Vec::new(),
            up: DVec3::Z,
            forward: DVec3::X,
            root: Pose::IDENTITY,
            is_anchored: has_world,
        });
    };
    let rolls = wheels[0].axis.cross(up);
    let along = DVec3::AXES[rolls.abs().max_position()];
    let forward =
        if up.x == 0.0 && wheels.iter().any(|it| it.axis.x.abs() < LEVEL) { DVec3::X } else { along };
    let turn = DQuat::from_mat3(&DMat3::from_cols(forward, up.cross(forward), up).transpose());
    let foot_m = wheels.iter().map(|it| it.hub_m.dot(up) - it.radius_m).fold(f64::INFINITY, f64::min);
    if has_world {
        notes.inferred.push("it has wheels, so it is freed from the world".to_owned());
    }
    if (up, forward) != (DVec3::Z, DVec3::X) {
        notes.inferred.push(format!(
            "by its wheels, its up is {up} and its forward {forward}, so it is turned upright"
        ));
    }
    true_colliders(assembly, &wheels, notes);
    Ok(Stance { wheels, up, forward, root: Pose::new(DVec3::NEG_Z * foot_m, turn), is_anchored: false })
}

fn as_wheel(assembly: &Assembly, body: usize, colliders: &[DVec3]) -> Option<Wheel> {
    let place = assembly.bodies[body].joint?;
    let joint = &assembly.robot.joints[place];
    let is_leaf =
        assembly.bodies.iter().filter_map(|it| it.joint).all(|other| assembly.ends(other)[0] != body);
    if joint.kind != Kind::Hinge || !is_leaf {
        return None;
    }
    let outline = if colliders.is_empty() { &assembly.outline(body, true) } else { colliders };
    let reach_m =
        |along: DVec3| outline.iter().map(|it| (*it - joint.origin_m).dot(along)).fold(f64::MIN, f64::max);
    let (across, up) = joint.axis.any_orthonormal_pair();
    let around = (0..16).map(|step| (f64::from(step) * std::f64::consts::TAU / 16.0).sin_cos());
    let reaches_m: Vec<_> = around.map(|(sin, cos)| reach_m(across * cos + up * sin)).collect();
    let radius_m = reaches_m.iter().copied().fold(0.0, f64::max);
    let [behind_m, ahead_m] = [-joint.axis, joint.axis].map(reach_m);
    reaches_m.iter().all(|reach_m| *reach_m > (1.0 - ROUNDNESS) * radius_m).then(|| Wheel {
        body,
        joint: place,
        hub_m: joint.origin_m + joint.axis * (ahead_m - behind_m) / 2.0,
        axis: joint.axis,
        radius_m,
        width_m: ahead_m + behind_m,
    })
}

/// Gives a cylinder to each wheel whose collider is a mesh, on whose facets it would hop, or is missing.
fn true_colliders(assembly: &mut Assembly, wheels: &[Wheel], notes: &mut Notes) {
    let mut changed = Vec::new();
    for wheel in wheels {
        let (links, all) = (&assembly.bodies[wheel.body].links, &mut assembly.robot.links);
        let shapes: Vec<_> =
            links.iter().flat_map(|link| &all[*link].colliders).map(|it| &it.shape).collect();
        if shapes.is_empty() || shapes.iter().any(|shape| matches!(shape, Shape::Mesh { .. })) {
            links.iter().for_each(|link| all[*link].colliders.clear());
            let (link, pose) =
                (&mut all[links[0]], Pose::new(wheel.hub_m, DQuat::from_rotation_arc(DVec3::Z, wheel.axis)));
            let shape = Shape::Cylinder {
                radius_m: wheel.radius_m,
                length_m: wheel.width_m.max(0.1 * wheel.radius_m),
            };
            link.colliders.push(Solid { pose: pose.relative_to(link.pose), shape, look: Look::default() });
            changed.push(wheel.body);
        }
    }
    notes.infer(
        "wheels that collide as the cylinder around their mesh",
        changed.iter().map(|it| assembly.name(*it)),
    );
}
