//! The parts of a description.

use serde::Serialize;

/// The bodies, colliders, joints and vehicles that physics reads from a scene, each in the order of
/// the prims. It prints as short tables, and as nothing if it is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// The dynamic bodies.
    pub bodies: Vec<Body>,
    /// The enabled colliders, whether they move or not.
    pub colliders: Vec<Collider>,
    /// The enabled joints.
    pub joints: Vec<Joint>,
    /// Each assembly of bodies that has a joint that turns, whether it can be driven or not.
    pub vehicles: Vec<Vehicle>,
}

impl Description {
    /// Whether the scene has no body, collider or joint.
    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty() && self.colliders.is_empty() && self.joints.is_empty()
    }
}

/// A dynamic body, and its mass properties.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Body {
    /// The path of the body's prim.
    pub path: String,
    /// The path of the main body of its assembly, which is its own if it has no joint.
    pub main_body: String,
    /// The body's origin in the site frame, as authored.
    pub position_m: [f64; 3],
    /// The body's axes in the site frame, as authored.
    pub rotation: [f64; 4],
    /// The body's mass.
    pub mass_kg: f64,
    /// The centre of mass, in the body's axes.
    pub centre_of_mass_m: [f64; 3],
    /// The inertia tensor about the centre of mass, in the body's axes.
    pub inertia_kg_m2: [[f64; 3]; 3],
}

/// A shape that bodies can touch.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Collider {
    /// The path of the shape's prim.
    pub path: String,
    /// The path of the dynamic or kinematic body that owns the collider, if one does.
    pub body: Option<String>,
    /// What is simulated: `box`, `sphere`, `capsule`, `cylinder`, `cone`, `hull`, `hulls` or `triangles`.
    pub shape: String,
    /// The path of the collider's physics material. With none, it has the ground's friction.
    pub material: Option<String>,
    /// The coefficient of friction at rest.
    pub static_friction: f64,
    /// The coefficient of friction while sliding.
    pub dynamic_friction: f64,
    /// The share of its speed that an impact gives back.
    pub restitution: f64,
}

/// A joint between two bodies, or between a body and the world.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Joint {
    /// The path of the joint's prim.
    pub path: String,
    /// The prim's USD type, such as `PhysicsRevoluteJoint`.
    #[serde(rename = "type")]
    pub type_name: String,
    /// The joint's frames on `physics:body0` and on `physics:body1`.
    pub ends: [JointEnd; 2],
    /// The coordinates that the joint leaves free, and a distance that it holds.
    pub axes: Vec<Axis>,
    /// The force that breaks the joint, if any does.
    pub break_force_n: Option<f64>,
    /// The torque that breaks the joint, if any does.
    pub break_torque_nm: Option<f64>,
}

/// Where a joint is fixed to one of its two bodies.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointEnd {
    /// The path of the body, or of the static prim that stands for one. There is none for the world.
    pub body: Option<String>,
    /// The anchor, in the site frame.
    pub position_m: [f64; 3],
    /// The joint's axes at this end, in the site frame.
    pub rotation: [f64; 4],
}

/// One coordinate of a joint: an angle in degrees, or a length in metres.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Axis {
    /// USD's name for the coordinate, such as `angular`, `linear` or `rotZ`.
    pub name: String,
    /// Whether the coordinate is an angle.
    pub is_angular: bool,
    /// The axis in the site frame. A distance and a cone have none.
    pub direction: Option<[f64; 3]>,
    /// The least value that the coordinate may take, if it has one.
    pub lower_limit: Option<f64>,
    /// The greatest value that the coordinate may take, if it has one. For a cone it is the wider half angle.
    pub upper_limit: Option<f64>,
    /// The coordinate's drive, if it has one.
    pub drive: Option<JointDrive>,
    /// Where the coordinate is put as a run starts, if the joint has a state.
    pub start_position: Option<f64>,
    /// How fast the coordinate changes as a run starts, per second, if the joint has a state.
    pub start_velocity: Option<f64>,
    /// How fast the coordinate may change, per second, if there is a limit.
    pub max_speed: Option<f64>,
    /// The inertia that moves with the coordinate alone, in kg m² or kg.
    pub armature: f64,
    /// The friction for each newton that the joint bears, and for each newton metre.
    pub friction_per_load: [f64; 2],
    /// The force or torque of friction at rest, with no load.
    pub static_friction: f64,
    /// The force or torque of friction in motion, with no load.
    pub dynamic_friction: f64,
    /// The force or torque of friction for each degree or metre a second.
    pub viscous_friction: f64,
}

/// A spring and a damper on one coordinate of a joint, which counts in degrees or metres.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointDrive {
    /// Whether the gains give an acceleration of the coordinate, rather than newtons or newton metres.
    pub is_acceleration: bool,
    /// The gain for each degree or metre from the target position.
    pub stiffness: f64,
    /// The gain for each degree or metre a second from the target velocity.
    pub damping: f64,
    /// What the spring pulls toward.
    pub target_position: f64,
    /// What the damper pulls toward, per second.
    pub target_velocity: f64,
    /// The greatest force or torque of the drive, if it has one.
    pub max_effort: Option<f64>,
}

/// An assembly of bodies, as the `Drive` command sees it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Vehicle {
    /// The path of the assembly's main body.
    pub chassis: String,
    /// The mass of all the assembly's bodies.
    pub mass_kg: f64,
    /// Why the assembly cannot be driven, as `cause; remedy`. It then has no wheels and no forward.
    pub problem: Option<String>,
    /// The way that the vehicle drives, in the chassis's axes.
    pub forward: Option<[f64; 3]>,
    /// The vehicle's up, in the chassis's axes.
    pub up: Option<[f64; 3]>,
    /// The driven wheels.
    pub wheels: Vec<Wheel>,
    /// The other joints that turn.
    pub rejected: Vec<RejectedJoint>,
}

/// A driven wheel of a vehicle.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Wheel {
    /// The path of the wheel's body.
    pub body: String,
    /// The path of the joint that the wheel spins on.
    pub axle: String,
    /// The path of the joint that steers the wheel, if one does.
    pub steering: Option<String>,
    /// The wheel's radius.
    pub radius_m: f64,
    /// The axle's anchor, in the chassis's axes.
    pub hub_m: [f64; 3],
}

/// A joint of a vehicle that turns, but is not a driven axle.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RejectedJoint {
    /// The path of the joint's prim.
    pub path: String,
    /// Everything that keeps the joint from being an axle.
    pub reason: String,
}
