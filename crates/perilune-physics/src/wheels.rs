//! Finds which bodies of an assembly are wheels, and says why the others are not.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::{DQuat, DVec3};
use perilune_frames::Pose;

use super::{
    engine::Engine,
    joint::{Coordinate, Freedom, Joint, Motor},
    parts::to_parry,
};

/// An axis is level if its upward part is less than this, and upright if it is more than that.
pub const LEVEL: f64 = 0.5;
const UPRIGHT: f64 = 0.8;
const STEERING: Coordinate = Coordinate::Turn(2);
/// How many joints a message names for each reason.
const JOINTS_SHOWN: usize = 8;

/// An axis that a joint turns about, and which of its ends is the one away from the chassis.
#[derive(Clone, Copy)]
pub struct Pivot {
    pub joint: Entity,
    outer: usize,
    /// X, or Z for the steering that a PhysX vehicle's wheel has in the same joint as its axle.
    coordinate: Coordinate,
}

impl Pivot {
    pub fn sign(self) -> f64 {
        if self.outer == 1 { 1.0 } else { -1.0 }
    }

    /// The joint's frame on its inner body, whose X is the axis.
    pub fn pose(self, engine: &Engine) -> Option<Pose> {
        let joint = engine.joints().get(self.joint)?;
        let frame = engine.motion(joint.bodies[1 - self.outer]).pose * joint.frames[1 - self.outer];
        let turn = match own_steering(joint) {
            None => return Some(frame),
            Some(_) if self.coordinate == STEERING => DQuat::from_rotation_arc(DVec3::X, DVec3::Z),
            Some(steering) => DQuat::from_rotation_z(steering.position),
        };
        Some(Pose::new(frame.translation, frame.rotation * turn))
    }

    /// The joint's frame in its outer body.
    pub fn outer_frame(self, joint: &Joint) -> Pose {
        joint.frames[self.outer]
    }

    pub fn motor(self, engine: &mut Engine) -> Option<(&mut Motor, Option<[f64; 2]>)> {
        let freedoms = &mut engine.joints_mut().get_mut(self.joint)?.freedoms;
        let hinge = freedoms.iter_mut().find(|freedom| freedom.coordinate == self.coordinate)?;
        Some((hinge.motor.as_mut()?, hinge.limit))
    }
}

fn own_steering(joint: &Joint) -> Option<&Freedom> {
    joint.freedoms.iter().find(|freedom| freedom.name == "steering")
}

pub struct Wheel {
    /// The prim of the body that turns.
    pub body: Entity,
    pub axle: Pivot,
    pub steering: Option<Pivot>,
    pub radius_m: f64,
    /// In the chassis's frame, at the start.
    pub hub_m: DVec3,
}

/// A vehicle's wheels and axes.
pub struct Layout {
    pub chassis: Entity,
    pub wheels: Vec<Wheel>,
    /// These three are in the chassis's frame. It turns about `middle_m`.
    pub forward: DVec3,
    pub up: DVec3,
    pub middle_m: DVec3,
}

/// What a search of one assembly for wheels found.
pub struct Survey {
    /// There is none unless the assembly is free and has two wheels.
    pub layout: Option<Layout>,
    /// The joints that pass for axles.
    pub axles: Vec<Entity>,
    /// Each other joint that can turn, and why it is not an axle.
    pub rejected: Vec<(Entity, String)>,
    /// The joints that hold the assembly to something that is not dynamic.
    pub anchors: Vec<Entity>,
}

impl Survey {
    /// A wheel is a round body on a level revolute joint that has a drive and no limits. It steers
    /// if what it hangs from is on an upright revolute joint whose drive is stiff.
    ///
    /// `members` are each body's prim and its id in the engine, the main body first and each other
    /// after the one that it hangs from. `forward` is the scene's hint.
    pub fn new(
        engine: &Engine,
        members: &[(Entity, Entity)],
        vertical: DVec3,
        forward: Option<DVec3>,
    ) -> Self {
        let (chassis, pose) = (members[0].0, engine.motion(members[0].1).pose);
        let ranks: EntityHashMap<usize> =
            members.iter().enumerate().map(|(rank, (_, id))| (*id, rank)).collect();
        let nearest_axis =
            |to: DVec3| DVec3::AXES[to.abs().max_position()] * to[to.abs().max_position()].signum();
        let up = nearest_axis(pose.rotation.conjugate() * vertical);
        let (mut pivots, mut anchors) = (Vec::<(Pivot, &Joint, Pose)>::new(), Vec::new());
        for joint in &engine.joints().all {
            match joint.bodies.map(|body| ranks.get(&body)) {
                [Some(first), Some(second)] => {
                    let pivot = Pivot {
                        joint: joint.prim,
                        outer: usize::from(second > first),
                        coordinate: Coordinate::Turn(0),
                    };
                    pivots.extend(pivot.pose(engine).map(|frame| (pivot, joint, frame.relative_to(pose))));
                }
                [None, None] => {}
                _ => anchors.push(joint.prim),
            }
        }
        let uprightness = |frame: &Pose| (frame.rotation * DVec3::X).dot(up).abs();
        let steering_of = |mut body: Entity| {
            // A sprung strut may lie between the steering and the axle.
            let is_strut = |joint: &Joint| joint.freedoms.iter().any(|freedom| freedom.name == "linear");
            if let Some((strut, joint, _)) =
                pivots.iter().find(|(it, joint, _)| joint.bodies[it.outer] == body && is_strut(joint))
            {
                body = joint.bodies[1 - strut.outer];
            }
            let is_stiff = |joint: &Joint| {
                joint.hinge().and_then(|hinge| hinge.motor).is_some_and(|motor| motor.stiffness > 0.0)
            };
            let found = pivots.iter().find(|(pivot, joint, frame)| {
                joint.bodies[pivot.outer] == body && uprightness(frame) > UPRIGHT && is_stiff(joint)
            });
            found.map(|(pivot, ..)| *pivot)
        };
        let (mut wheels, mut rejected, mut across) = (Vec::new(), Vec::new(), DVec3::X);
        for (axle, joint, frame) in pivots.iter().filter(|(_, joint, _)| joint.can_turn()) {
            match judge(engine, joint, axle.outer, uprightness(frame)) {
                Ok(radius_m) => {
                    let body = members[ranks[&joint.bodies[axle.outer]]].0;
                    let own = own_steering(joint).map(|_| Pivot { coordinate: STEERING, ..*axle });
                    let steering = own.or_else(|| steering_of(joint.bodies[1 - axle.outer]));
                    wheels.push(Wheel { body, axle: *axle, steering, radius_m, hub_m: frame.translation });
                    across = frame.rotation * DVec3::X;
                }
                Err(reason) => rejected.push((joint.prim, reason)),
            }
        }
        let axles = wheels.iter().map(|wheel| wheel.axle.joint).collect();
        let layout = (wheels.len() >= 2 && anchors.is_empty()).then(|| {
            // Of the two ways that the wheels roll, forward is the nearer to -Z, or else to +X.
            let (rolling, hint) =
                (across.cross(up).normalize(), forward.unwrap_or(DVec3::new(1.0, 0.1, -2.0)));
            let fixed: Vec<_> = wheels.iter().filter(|wheel| wheel.steering.is_none()).collect();
            let about = if fixed.is_empty() { wheels.iter().collect() } else { fixed };
            let middle_m = about.iter().map(|wheel| wheel.hub_m).sum::<DVec3>() / about.len() as f64;
            Layout { chassis, wheels, forward: rolling * rolling.dot(hint).signum(), up, middle_m }
        });
        Self { layout, axles, rejected, anchors }
    }

    /// Why the assembly is not a vehicle, as `cause; remedy`. `path_of` names a prim.
    pub fn problem(&self, path_of: impl Fn(Entity) -> String) -> String {
        let list = |joints: &[Entity]| {
            let shown: Vec<_> = joints.iter().take(JOINTS_SHOWN).map(|joint| path_of(*joint)).collect();
            match joints.len() - shown.len() {
                0 => shown.join(", "),
                hidden => format!("{} and {hidden} more", shown.join(", ")),
            }
        };
        let mut causes = Vec::new();
        if !self.anchors.is_empty() {
            causes.push(format!("it is fixed to the world by {}", list(&self.anchors)));
        }
        if self.axles.len() >= 2 {
            return format!(
                "{}; remove that joint, or set physics:jointEnabled to false on it",
                causes.concat()
            );
        }
        match self.axles[..] {
            [axle] => causes.push(format!("only {} is an axle", path_of(axle))),
            _ if self.rejected.is_empty() => {
                causes.push("no two of its bodies are joined by a joint that turns".into())
            }
            _ => {}
        }
        let mut reasons: Vec<(&str, Vec<Entity>)> = Vec::new();
        for (joint, reason) in &self.rejected {
            match reasons.iter_mut().find(|(known, _)| known == reason) {
                Some((_, joints)) => joints.push(*joint),
                None => reasons.push((reason, vec![*joint])),
            }
        }
        causes.extend(reasons.iter().map(|(reason, joints)| format!("{} ({reason})", list(joints))));
        let remedy = "it needs two or more round bodies, each on a PhysicsRevoluteJoint with a level axle, a drive and no limits. An asset with another upAxis must be turned upright";
        format!("{}; {remedy}", causes.join(", "))
    }
}

/// The radius of the wheel at a joint's `outer` end, or everything that keeps the joint from being an axle.
fn judge(engine: &Engine, joint: &Joint, outer: usize, uprightness: f64) -> Result<f64, String> {
    let hinge = joint.hinge().ok_or("not a PhysicsRevoluteJoint")?;
    let radius_m = Tread::of(engine, joint.bodies[outer], joint.frames[outer]).map(|tread| tread.radius_m);
    let mut faults = Vec::new();
    if hinge.motor.is_none() {
        faults.push("no PhysicsDriveAPI:angular".to_owned());
    }
    if let Some([low, high]) = hinge.limit {
        faults.push(format!("limited from {:.0} to {:.0} degrees", low.to_degrees(), high.to_degrees()));
    }
    if uprightness >= LEVEL {
        faults.push(format!("axis {:.0} degrees from level", uprightness.min(1.0).asin().to_degrees()));
    }
    match radius_m {
        Some(radius_m) if faults.is_empty() => return Ok(radius_m),
        Some(_) => {}
        None if engine.colliders(joint.bodies[outer]).is_empty() => {
            faults.push("no collider on its body".into())
        }
        None => faults.push("its body is not round about the axis".into()),
    }
    Err(faults.join(", "))
}

/// The cylinder that a round body fills.
pub struct Tread {
    pub radius_m: f64,
    pub width_m: f64,
    /// How far along the axle its middle is from the joint.
    pub middle_m: f64,
}

impl Tread {
    /// Of a body that is round about the X axis of `frame`.
    pub fn of(engine: &Engine, body: Entity, frame: Pose) -> Option<Self> {
        let boxes = engine
            .shapes(body)
            .map(|(offset, shape)| shape.compute_aabb(&to_parry(offset.relative_to(frame))));
        let (low, high) =
            boxes.map(|bounds| (bounds.mins, bounds.maxs)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let extents = [-low.y, high.y, -low.z, high.z];
        let radius_m = extents.iter().sum::<f64>() / 4.0;
        let is_round = extents.iter().all(|extent| (extent - radius_m).abs() < 0.15 * radius_m);
        is_round.then_some(Self { radius_m, width_m: high.x - low.x, middle_m: low.x.midpoint(high.x) })
    }
}
