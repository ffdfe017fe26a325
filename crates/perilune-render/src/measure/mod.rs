//! What a still can measure besides the four [`Layer`]s, and the work on it that the CPU does.

mod optics;
mod sunlight;

use glam::{DQuat, UVec2, Vec2, Vec3};

pub use self::{optics::Optics, sunlight::trace_sunlight};
use crate::Layer;

/// The ids of synthetic rocks in [`Quantity::Instance`] have this bit, and 30 of their own.
pub const ROCK_INSTANCE: u32 = 1 << 30;

/// What each pixel of a drawing holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// What a [`Picture`](crate::Picture) of that layer does.
    Layer(Layer),
    /// The share of the Sun past objects and other bodies, as an f32 whose sign is set where an object is seen.
    Unshaded,
    /// The prim layer's id, with one for each rock.
    Instance,
    /// The surface's normal in the camera's axes; see [`unfold_normal`].
    Normal,
    /// The spectral radiance at 643 nm in W/m²/sr/µm, as an f32.
    Radiance(Hapke),
}

impl Quantity {
    /// Its number in `frame.wgsl`.
    pub(crate) fn code(self) -> u32 {
        match self {
            Self::Layer(layer) => layer as u32,
            Self::Instance => Layer::Prim as u32,
            Self::Unshaded => 4,
            Self::Normal => 5,
            Self::Radiance(_) => 6,
        }
    }

    /// Whether a pixel is the mean of the light over it, and not one value at its centre.
    pub(crate) fn is_light(self) -> bool {
        matches!(self, Self::Layer(Layer::Colour) | Self::Radiance(_))
    }
}

/// A soil in Hapke's model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hapke {
    /// The single-scattering albedo w, the lobes' b and c, and the height of the opposition surge.
    pub(crate) scattering: [f32; 4],
    pub(crate) surge_width: f32,
}

impl Hapke {
    /// The highlands' medians at 643 nm in the maps of Sato et al. (2014).
    pub const HIGHLANDS: Self = Self { scattering: [0.430, 0.229, 0.416, 1.645], surge_width: 0.071 };
    /// Those of Mare Tranquillitatis.
    pub const MARE: Self = Self { scattering: [0.208, 0.259, 0.112, 2.059], surge_width: 0.061 };
    /// The mean slope below the scale of a pixel, which those maps hold the same everywhere.
    pub(crate) const ROUGHNESS_DEG: f32 = 23.657;
}

/// One drawing of a frame.
#[derive(Clone, Copy, Debug)]
pub struct Drawing {
    /// What is measured.
    pub quantity: Quantity,
    /// From the frame's axes to those of the camera, where the frame is one of several that a wide lens needs.
    pub turn: DQuat,
}

impl From<Layer> for Drawing {
    fn from(layer: Layer) -> Self {
        Self { quantity: Quantity::Layer(layer), turn: DQuat::IDENTITY }
    }
}

/// A drawing, read back row by row from the top.
pub struct Measured {
    /// Its width and height.
    pub size: UVec2,
    /// Each pixel's quantity.
    pub numbers: Vec<u32>,
    /// Each pixel's depth, or 0 for the sky. Colour and radiance have none.
    pub depths_m: Vec<f32>,
}

/// The unit vector in a pixel of [`Quantity::Normal`], which holds it folded onto an octahedron (Meyer et al., 2010).
pub fn unfold_normal(bits: u32) -> Vec3 {
    let flat = Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16)) / f32::from(i16::MAX);
    let z = 1.0 - flat.abs().element_sum();
    (flat - flat.signum() * (-z).max(0.0)).extend(z).normalize()
}
