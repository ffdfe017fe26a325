//! Authored lights, from UsdLux and from glTF's `KHR_lights_punctual`.

use glam::DQuat;

/// A light at its prim's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// In the prim's converted axes, light travels along `aim * -Z`.
    pub aim: DQuat,
    /// The light's shape.
    pub kind: LightKind,
    /// Linear RGB, colour temperature included.
    pub colour: [f32; 3],
    /// Lux for a distant light and candela for the others, exposure included.
    pub intensity: f64,
    /// Whether the light casts shadows.
    pub shadows: bool,
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Parallel rays from far away.
    Distant {
        /// The source's angular diameter.
        angle_deg: f64,
    },
    /// A ball that shines every way.
    Sphere {
        /// The ball's radius.
        radius_m: f64,
    },
    /// A ball that shines in a cone.
    Spot {
        /// The ball's radius.
        radius_m: f64,
        /// The angle from the axis at which the light starts to fade.
        inner_angle_deg: f64,
        /// The angle from the axis at which it is gone, at most 90.
        outer_angle_deg: f64,
    },
}
