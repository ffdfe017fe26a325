//! Everything in one picture. Positions are in the camera's space.

use std::{fmt, str::FromStr, sync::Arc};

use glam::{Affine3A, DVec3};
use perilune_frames::{BodyId, Code, Diagnostic, Pose};
use perilune_scene::Light;
use perilune_terrain::soil::Tracks;
use serde::{Deserialize, Serialize};

use crate::{Drape, Ground, Lens, Model, Sky, Tile, ground::Ruts};

/// Everything in one picture, in the camera's own space, ready for a [`Renderer`](crate::Renderer).
#[derive(Clone)]
pub struct Frame {
    /// The camera's projection and the picture's size.
    pub lens: Lens,
    /// Which layer is drawn, and how it is exposed.
    pub look: Look,
    /// The Sun, the stars and the other bodies.
    pub sky: Sky,
    /// The body that is drawn with its relief.
    pub ground: Option<GroundView>,
    /// Meshes and shapes.
    pub objects: Vec<Object>,
    /// Lights besides the Sun. The 16 that are brightest at the camera are used.
    pub lamps: Vec<Lamp>,
    /// Lines drawn over the picture, hidden by what stands in front of them.
    pub lines: Vec<Line>,
}

/// The choices that do not change what is in a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// The quantity shown.
    pub layer: Layer,
    /// Stops above the automatic exposure.
    pub exposure_ev: f32,
    /// Whether stars are drawn.
    pub stars: bool,
    /// Samples along each side of a pixel, 1 to 4. Only colour takes more than one.
    pub samples: u32,
    /// The side of each of the objects' shadow maps.
    pub shadow_texels: u32,
}

impl Default for Look {
    fn default() -> Self {
        Self { layer: Layer::Colour, exposure_ev: 0.0, stars: true, samples: 1, shadow_texels: 2048 }
    }
}

/// The quantity that a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Layer {
    /// What a camera would see.
    #[default]
    Colour,
    /// The share of the Sun's disc that each surface sees.
    Sun,
    /// Metres along the camera's axis.
    Depth,
    /// Which prim is seen.
    Prim,
}

/// A name that is not a [`Layer`]'s.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a layer: choose colour, sun, depth or prim")]
pub struct UnknownLayer(String);

impl From<UnknownLayer> for Diagnostic {
    fn from(error: UnknownLayer) -> Self {
        Self::new(Code::UnknownName, &error).with_origin(error)
    }
}

impl FromStr for Layer {
    type Err = UnknownLayer;

    fn from_str(name: &str) -> Result<Self, UnknownLayer> {
        match name.trim().to_lowercase().as_str() {
            "colour" | "color" => Ok(Self::Colour),
            "sun" => Ok(Self::Sun),
            "depth" => Ok(Self::Depth),
            "prim" => Ok(Self::Prim),
            _ => Err(UnknownLayer(name.to_owned())),
        }
    }
}

impl TryFrom<String> for Layer {
    type Error = UnknownLayer;

    fn try_from(name: String) -> Result<Self, UnknownLayer> {
        name.parse()
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Colour => "colour",
            Self::Sun => "sun",
            Self::Depth => "depth",
            Self::Prim => "prim",
        })
    }
}

/// The ground and where the camera is over it.
#[derive(Clone)]
pub struct GroundView {
    /// The body that the ground belongs to, which decides its colours.
    pub body: BodyId,
    /// The sampled heights and rocks.
    pub ground: Arc<Ground>,
    /// The camera in the body's fixed frame.
    pub camera: Pose,
    /// The transform to the camera's space of each of [`Ground::tiles`], in their order.
    pub tile_placements: Vec<Affine3A>,
}

impl GroundView {
    /// A body's ground seen from `camera`, with every tile placed straight from its f64 pose.
    pub fn new(body: BodyId, ground: Arc<Ground>, camera: Pose) -> Self {
        let place = |tile: &Arc<Tile>| tile.pose().relative_to(camera).to_affine().as_affine3a();
        Self { body, tile_placements: ground.tiles().iter().map(place).collect(), ground, camera }
    }

    /// Presses wheel tracks into the ground. `site` is the pose of their frame in the body's fixed one.
    pub fn press_tracks(&mut self, tracks: &Tracks, site: Pose) {
        if let Some(ruts) = Ruts::near(&self.ground, tracks, site) {
            Arc::make_mut(&mut self.ground).ruts = Some(Arc::new(ruts));
        }
    }

    /// Gives the ground the texture of soil in the colour layer, which synthetic ground has anyway.
    pub fn add_soil_texture(&mut self) {
        if !self.ground.has_texture {
            Arc::make_mut(&mut self.ground).has_texture = true;
        }
    }

    /// Tints the ground with a square of values.
    #[doc(hidden)]
    pub fn drape(&mut self, drape: Arc<Drape>) {
        Arc::make_mut(&mut self.ground).drape = Some(drape);
    }
}

/// A model, placed in the camera's space.
#[derive(Clone)]
pub struct Object {
    /// What is drawn.
    pub model: Arc<Model>,
    /// From the model's axes to the camera's.
    pub placement: Affine3A,
    /// The number that the prim layer reports for this object.
    pub id: u32,
    /// Whether the object is tinted as selected.
    pub highlighted: bool,
}

/// A light other than the Sun, placed in the camera's space.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    /// The light's kind, colour and intensity.
    pub light: Light,
    /// The pose of the light's prim in the camera's space.
    pub pose: Pose,
}

/// A line through points, drawn over a picture.
#[derive(Clone, Debug)]
pub struct Line {
    /// The line's points in the camera's space. They stay f64 until they are clipped to the view.
    pub points: Vec<DVec3>,
    /// Linear red, green, blue and opacity.
    pub colour: [f32; 4],
}
