//! A robot as plain data, in URDF's axes (x forward, y left, z up) and SI units.

use std::{path::PathBuf, rc::Rc};

use glam::{DMat3, DVec3};
use perilune_frames::Pose;

use crate::{meshes::Part, sensors::Sensor};

#[derive(Default)]
pub struct Robot {
    pub name: String,
    /// The root comes first, and each link of URDF's tree after its parent.
    pub links: Vec<Link>,
    pub joints: Vec<Joint>,
}

impl Robot {
    pub fn link(&self, name: &str) -> Option<usize> {
        self.links.iter().position(|link| link.name == name)
    }

    pub fn joint(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }
}

pub struct Link {
    pub name: String,
    /// In the root's frame, with every joint at zero.
    pub pose: Pose,
    pub inertial: Inertial,
    pub visuals: Vec<Solid>,
    pub colliders: Vec<Solid>,
    pub friction: Option<f64>,
    pub sensors: Vec<Sensor>,
}

/// Mass properties in some frame. The inertia is about the centre of mass.
#[derive(Clone, Copy)]
pub struct Inertial {
    pub mass_kg: f64,
    pub centre_m: DVec3,
    pub inertia_kg_m2: DMat3,
}

impl Inertial {
    pub const NONE: Self = Self { mass_kg: 0.0, centre_m: DVec3::ZERO, inertia_kg_m2: DMat3::ZERO };

    /// The same, seen from the frame in which its own has this pose.
    pub fn moved(self, pose: Pose) -> Self {
        let turn = DMat3::from_quat(pose.rotation);
        let inertia_kg_m2 = turn * self.inertia_kg_m2 * turn.transpose();
        Self { centre_m: pose.transform_point(self.centre_m), inertia_kg_m2, ..self }
    }

    /// Of both together, by the parallel axis theorem.
    pub fn with(self, other: Self) -> Self {
        let mass_kg = self.mass_kg + other.mass_kg;
        if mass_kg == 0.0 {
            return self;
        }
        let centre_m = (self.centre_m * self.mass_kg + other.centre_m * other.mass_kg) / mass_kg;
        let about_centre = |part: Self| {
            let arm = part.centre_m - centre_m;
            let outer = DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
            part.inertia_kg_m2 + (DMat3::IDENTITY * arm.length_squared() - outer) * part.mass_kg
        };
        Self { mass_kg, centre_m, inertia_kg_m2: about_centre(self) + about_centre(other) }
    }
}

#[derive(Clone)]
pub struct Solid {
    /// In its link's frame.
    pub pose: Pose,
    pub shape: Shape,
    pub look: Look,
}

/// A colour and an image to draw a surface with, as far as they are given.
#[derive(Clone, Default, PartialEq)]
pub struct Look {
    /// Linear RGBA.
    pub colour: Option<[f64; 4]>,
    pub texture: Option<PathBuf>,
}

impl Look {
    /// From a colour as it is shown on a screen.
    pub fn from_srgb([red, green, blue, alpha]: [f64; 4]) -> Self {
        let linear = |it: f64| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) };
        let [red, green, blue] = [red, green, blue].map(|part| linear(part.clamp(0.0, 1.0)));
        Self { colour: Some([red, green, blue, alpha.clamp(0.0, 1.0)]), texture: None }
    }
}

/// Cylinders and capsules lie along z.
#[derive(Clone)]
pub enum Shape {
    Box(DVec3),
    Sphere(f64),
    Cylinder {
        radius_m: f64,
        length_m: f64,
    },
    Capsule {
        radius_m: f64,
        length_m: f64,
    },
    Mesh {
        parts: Rc<[Part]>,
        scale: DVec3,
    },
    /// A glTF file that is only drawn, which the scene's own importer reads.
    Model {
        file: PathBuf,
        scale: DVec3,
    },
}

impl Solid {
    /// Points of its link's frame whose convex hull is nearly its own.
    pub fn outline(&self) -> Vec<DVec3> {
        let ring = |radius_m: f64| {
            (0..32)
                .map(move |step| (f64::from(step) / 32.0 * std::f64::consts::TAU).sin_cos())
                .map(move |(sin, cos)| DVec3::new(cos, sin, 0.0) * radius_m)
        };
        let ball = |radius_m: f64| {
            ring(radius_m).flat_map(|it| [it, DVec3::new(it.x, 0.0, it.y), DVec3::new(0.0, it.x, it.y)])
        };
        let ends = |point: DVec3, length_m: f64| [-0.5, 0.5].map(|side| point + DVec3::Z * side * length_m);
        let points: Vec<_> = match self.shape {
            Shape::Box(size) => {
                let corner =
                    |bits: u8| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
                (0..8).map(|bits| corner(bits) * size).collect()
            }
            Shape::Sphere(radius_m) => ball(radius_m).collect(),
            Shape::Cylinder { radius_m, length_m } => {
                ring(radius_m).flat_map(|it| ends(it, length_m)).collect()
            }
            Shape::Capsule { radius_m, length_m } => {
                ball(radius_m).flat_map(|it| ends(it, length_m)).collect()
            }
            Shape::Mesh { ref parts, scale } => {
                parts.iter().flat_map(|part| &part.positions).map(|it| it.as_dvec3() * scale).collect()
            }
            Shape::Model { .. } => Vec::new(),
        };
        points.into_iter().map(|point| self.pose.transform_point(point)).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Fixed,
    Hinge,
    Slide,
    Ball,
    /// It holds nothing.
    Floating,
}

/// What a controller sets of a joint.
#[derive(Clone, Copy, PartialEq)]
pub enum Interface {
    Position,
    Velocity,
    Effort,
}

/// Keeps a joint at `multiplier` times another's position, plus `offset`.
#[derive(Clone)]
pub struct Mimic {
    pub leader: String,
    pub multiplier: f64,
    pub offset: f64,
}

#[derive(Clone)]
pub struct Joint {
    pub name: String,
    pub kind: Kind,
    /// The places of the parent and the child among the links.
    pub links: [usize; 2],
    /// A point on the axis, and its direction, in the root's frame.
    pub origin_m: DVec3,
    pub axis: DVec3,
    pub limit: Option<[f64; 2]>,
    /// These two are given only if they are above 0.
    pub effort: Option<f64>,
    pub velocity: Option<f64>,
    pub damping: f64,
    pub friction: f64,
    /// A spring's stiffness, and the position at which it is slack.
    pub spring: Option<[f64; 2]>,
    pub mimic: Option<Mimic>,
    pub interface: Option<Interface>,
    /// Whether its child already hangs from another joint.
    pub closes_loop: bool,
}
